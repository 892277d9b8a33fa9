// From a material and its maps to a fragment. The maps are in the order of `maps_of` in `mesh.rs`.
// `MAPn` reads map n, and is all ones where the material has none.
out vec4 o_color;

vec2 uv_of(int map, vec4 uvs) {
    vec4 u = u_batch[MAP_ROWS + 2 * map];
    vec3 uv = vec3(u.w == 0.0 ? uvs.xy : uvs.zw, 1.0);
    return vec2(dot(u.xyz, uv), dot(u_batch[MAP_ROWS + 2 * map + 1].xyz, uv));
}

vec4 read(sampler2D image, int map) {
    vec2 even = uv_of(map, v_even_uvs);
    return textureGrad(image, uv_of(map, v_uvs), dFdx(even), dFdy(even));
}

vec3 to_eye() { return BACKWARD.w == 1.0 ? BACKWARD.xyz : unit(-v_position); }

#ifdef LIT
// The normal of the front.
vec3 smooth_normal(float side) {
#ifdef NORMALS
    return unit(v_normal);
#else
    vec3 n = unit(cross(unit(dFdx(v_position)), unit(dFdy(v_position))));
    return n * (dot(n, to_eye()) < 0.0 ? -side : side);
#endif
}

vec3 bent(vec3 n, int map, vec3 texel, float scale) {
#ifdef TANGENTS
    vec3 t = unit(v_tangent.xyz - n * dot(n, v_tangent.xyz));
    vec3 b = cross(n, t) * (v_tangent.w < 0.0 ? -1.0 : 1.0);
#else
    vec3 dx = dFdx(v_position), dy = dFdy(v_position);
    vec2 uv = uv_of(map, v_even_uvs), ux = dFdx(uv), uy = dFdy(uv);
    float turn = sign(ux.x * uy.y - ux.y * uy.x);
    vec3 t = (dx * uy.y - dy * ux.y) * turn;
    vec3 b = (dx * uy.x - dy * ux.x) * turn;
    t = unit(t - n * dot(n, t));
    b = unit(b - n * dot(n, b));
#endif
    vec3 bump = texel * 2.0 - 1.0;
    return unit((t * bump.x + b * bump.y) * scale + n * bump.z);
}

// A finish is six texels after the instance's record.
#define REFLECTANCE_AND_SPECULAR frame(v_record + 8)
#define SHEEN_AND_ROUGHNESS frame(v_record + 9)
#define ABSORPTION_AND_THICKNESS frame(v_record + 10)
#define COAT_ROUGHNESS_AND_SCALE frame(v_record + 11)
#define TRANSMISSION_ETA_AND_FROSTING frame(v_record + 12)
#define BACKDROP_AND_COUNT frame_ints(v_record + 13)

#ifdef BACKDROP
// The colour and alpha of glass that itself gives off `light`.
vec4 see_through(Surface s, vec3 light, vec3 tint, float thickness) {
    vec3 numbers = TRANSMISSION_ETA_AND_FROSTING.xyz;
    float eta = numbers.y, nv = facing(s.base, s.to_eye);
    float inward = sqrt(max(1.0 - (1.0 - nv * nv) * eta * eta, 0.0));
    vec3 exit = v_position + (s.base.normal * (nv * eta - inward) - s.to_eye * eta) * thickness;
    vec4 clip = TO_CLIP * vec4(exit + EYE, 1.0);
    vec2 at = (clip.xy / max(clip.w, 1e-20) * vec2(1.0, -1.0) + 1.0) * PIXELS.xy + u_drawing[1].xy;
    float sigma = (s.base.roughness * s.base.roughness - MIN_ROUGHNESS * MIN_ROUGHNESS) * numbers.z;
    vec4 behind = blurred(BACKDROP_AND_COUNT.x, BACKDROP_AND_COUNT.y, at, sigma * sigma + LEVEL_VARIANCE);

    vec3 seen = untone(behind.rgb);
    vec3 color = tone(light * EXPOSURE + seen * tint) + (behind.rgb - tone(seen)) * tint;
    float empty = 1.0 - behind.a, clear = least(tint);
    color = max(color + (tint - clear) * empty, 0.0);
    float alpha = clamp(max(1.0 - clear * empty, peak(color)), 1e-6, 1.0);
    return vec4(color / alpha, alpha);
}
#endif

// The developed colour of a lit surface, and a factor on its alpha.
vec4 lit(vec3 base, vec3 light) {
    vec4 metal_and_rough = MAP1;
    float metallic = clamp(v_factors.x * metal_and_rough.b, 0.0, 1.0), side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 v = to_eye(), front = smooth_normal(side);
    Surface s;
    s.to_eye = v;
    s.smooth_normal = front * side;
    s.diffuse = base * (1.0 - metallic);
    s.dielectric = DIELECTRIC;
    s.occlusion = 1.0 + v_factors.w * (MAP3.r - 1.0);
    s.base = Lobe(s.smooth_normal, mix(vec3(DIELECTRIC), base, metallic), 1.0, 0.0);
    s.base.roughness = clamp(v_factors.y * metal_and_rough.g, MIN_ROUGHNESS, 1.0);
#ifdef HAS_MAP2
    s.base.normal = bent(front, 2, MAP2.xyz, v_factors.z) * side;
#endif
    s.coat = s.base;
    s.sheen = vec3(0.0);
    s.sheen_roughness = 1.0;
    s.sheen_albedo = 0.0;

#ifdef FINISH
    float through = 1.0, strength = clamp(REFLECTANCE_AND_SPECULAR.w * MAP5.a, 0.0, 1.0);
    vec3 f0 = min(REFLECTANCE_AND_SPECULAR.rgb * MAP6.rgb, 1.0) * strength;
    s.dielectric = peak(f0);
#ifdef COAT
    vec4 coat = COAT_ROUGHNESS_AND_SCALE;
    coat.x = clamp(coat.x * MAP7.r, 0.0, 1.0);
    s.coat = Lobe(s.smooth_normal, vec3(DIELECTRIC * coat.x), coat.x, clamp(coat.y * MAP8.g, MIN_ROUGHNESS, 1.0));
#ifdef HAS_MAP9
    s.coat.normal = bent(front, 9, MAP9.xyz, coat.z) * side;
#endif
    through -= coat.x * mix(DIELECTRIC, 1.0, fifth(1.0 - facing(s.coat, v)));
    light *= through;
#endif
#ifdef SHEEN
    vec3 sheen = SHEEN_AND_ROUGHNESS.rgb * MAP10.rgb;
    s.sheen = sheen * through;
    s.sheen_roughness = clamp(SHEEN_AND_ROUGHNESS.w * MAP11.a, MIN_SHEEN_ROUGHNESS, 1.0);
    s.sheen_albedo = fitted(SHEEN_ALBEDO, facing(s.base, v), s.sheen_roughness);
    through *= clamp(1.0 - peak(sheen) * s.sheen_albedo, 0.0, 1.0);
#endif
    s.diffuse *= through * under(s.dielectric);
    s.base.f0 = mix(f0, base, metallic) * through;
    s.base.f90 = mix(strength, 1.0, metallic) * through;
#endif

#ifdef GLASS
    float share = clamp(TRANSMISSION_ETA_AND_FROSTING.x * MAP12.r, 0.0, 1.0);
    float thickness = ABSORPTION_AND_THICKNESS.w * MAP13.g;
    vec3 tint = entering(s) * exp2(ABSORPTION_AND_THICKNESS.rgb * thickness) * share;
    s.diffuse *= 1.0 - share;
#endif
    light += illuminate(s);
#ifdef BACKDROP
    return see_through(s, light, tint, thickness);
#else
    return vec4(develop(light), 1.0);
#endif
}
#endif

void main() {
    vec4 color = max(v_color, 0.0) * MAP0;
    vec3 emitted = v_emissive.rgb * MAP4.rgb;
    float alpha = 1.0;
#if defined(LIT)
    vec4 result = lit(color.rgb, emitted);
    color.rgb = result.rgb;
    alpha = result.a;
#elif defined(GROUND)
    color.a *= darkness();
#elif defined(SKY) && defined(ENVIRONMENT)
    color.rgb = develop(radiance(-to_eye(), v_factors.y));
#elif defined(SKY)
    color.a = 0.0;
#elif defined(GLARE)
    color.rgb = glare(color.rgb + emitted);
#else
    color.rgb += emitted;
#endif
#ifdef MASKED
    if (color.a < v_emissive.w) discard;
#endif
#ifdef THINNED
    // A thin caster covers `v_factors.x` of every 16 samples, four to each texel of its map.
    ivec2 own = ivec2(gl_FragCoord.xy) & 1, texel = (ivec2(gl_FragCoord.xy) >> 1) & 1;
    if (float(8 * (own.x ^ own.y) + 4 * own.y + 2 * (texel.x ^ texel.y) + texel.y) >= v_factors.x) discard;
#endif
#if defined(ERASER)
    alpha = 0.0;
#elif defined(BLENDED)
    alpha *= min(color.a, 1.0);
#endif
    o_color = vec4(encode(color.rgb), 1.0) * alpha;
#ifdef DEFOCUS
    o_color = inked(o_color, defocus_here());
#endif
}
