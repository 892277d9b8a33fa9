// The lighting model of `shading.rs`, whose constants are defined above.
uniform sampler2D u_map0; // base colour
uniform sampler2D u_map1; // metalness and roughness
uniform sampler2D u_map2; // normals
uniform sampler2D u_map3; // occlusion
uniform sampler2D u_map4; // emission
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

vec3 decode(vec3 c) {
    return mix(pow((c + 0.055) / 1.055, vec3(2.4)), c / 12.92, lessThanEqual(c, vec3(0.04045)));
}

vec3 encode(vec3 c) {
    c = clamp(c, 0.0, 1.0);
    vec3 curve = 1.055 * pow(max(c, 1e-4), vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, c * 12.92, lessThanEqual(c, vec3(0.0031308)));
}

#ifdef LIT
float fifth(float x) { return x * x * x * x * x; }

vec3 surface_normal(vec3 to_eye) {
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec3 dx = dFdx(v_position), dy = dFdy(v_position);
#ifdef NORMALS
    vec3 n = unit(v_normal);
#else
    vec3 n = unit(cross(unit(dx), unit(dy)));
    n *= dot(n, to_eye) < 0.0 ? -side : side;
#endif
#ifdef NORMAL_MAP
#ifdef TANGENTS
    vec3 t = unit(v_tangent.xyz - n * dot(n, v_tangent.xyz));
    vec3 b = cross(n, t) * (v_tangent.w < 0.0 ? -1.0 : 1.0);
#else
    vec2 uv = uv_of(2, v_even_uvs), ux = dFdx(uv), uy = dFdy(uv);
    float turn = sign(ux.x * uy.y - ux.y * uy.x);
    vec3 t = (dx * uy.y - dy * ux.y) * turn;
    vec3 b = (dx * uy.x - dy * ux.x) * turn;
    t = unit(t - n * dot(n, t));
    b = unit(b - n * dot(n, b));
#endif
    vec3 bump = read(u_map2, 2).xyz * 2.0 - 1.0;
    n = unit((t * bump.x + b * bump.y) * v_factors.z + n * bump.z);
#endif
    return n * side;
}

vec3 shade(vec3 base) {
    float metallic = v_factors.x, roughness = v_factors.y, occlusion = 1.0;
    vec3 sum = v_emissive.rgb;
#ifdef METAL_MAP
    vec4 texel = read(u_map1, 1);
    metallic *= texel.b;
    roughness *= texel.g;
#endif
#ifdef OCCLUSION_MAP
    occlusion += v_factors.w * (read(u_map3, 3).r - 1.0);
#endif
#ifdef EMISSIVE_MAP
    sum *= decode(read(u_map4, 4).rgb);
#endif
    vec3 v = BACKWARD.w == 1.0 ? BACKWARD.xyz : unit(-v_position);
    vec3 n = surface_normal(v);
    roughness = clamp(roughness, MIN_ROUGHNESS, 1.0);
    float alpha = roughness * roughness;
    vec3 diffuse = base * (1.0 - metallic);
    vec3 f0 = mix(vec3(DIELECTRIC), base, metallic);
    float nv = max(dot(n, v), MIN_COSINE);

    // A light is three texels: colour and kind; place and range; axis and the cone's edge.
    for (int i = 0; i < v_lights.y; i++) {
        int at = v_lights.x + 3 * i;
        vec4 light = frame(at), where = frame(at + 1);
        if (light.w == 0.0) {
            vec3 sky = light.rgb, ground = where.rgb;
            vec3 matt = mix(ground, sky, 0.5 + 0.5 * n.y);
            float elevation = (2.0 * nv * n.y - v.y) / (HORIZON + roughness);
            vec3 mirrored = mix(ground, sky * SKY_GAIN, clamp(0.5 + 0.5 * elevation, 0.0, 1.0));
            vec3 fresnel = f0 + (max(f0, 1.0 - roughness) - f0) * fifth(1.0 - min(nv, 1.0));
            sum += (diffuse * matt + fresnel * mirrored) * occlusion;
            continue;
        }
        vec3 l = -where.xyz;
        float share = 1.0;
        if (light.w == 2.0) {
            vec3 offset = where.xyz - v_position;
            float squared = max(dot(offset, offset), MIN_DISTANCE_SQUARED);
            float reach = squared * where.w;
            l = offset * inversesqrt(squared);
            vec4 axis = frame(at + 2);
            float edge = clamp(axis.w - dot(l, axis.xyz), 0.0, 1.0);
            share = clamp(1.0 - reach * reach, 0.0, 1.0) / squared * edge * edge;
        }
        float nl = max(dot(n, l), 0.0);
        vec3 h = unit(l + v);
        float nh = clamp(dot(n, h), 0.0, 1.0);
        float d = alpha / (nh * nh * (alpha * alpha - 1.0) + 1.0);
        float visibility = 0.5 / (2.0 * nl * nv * (1.0 - alpha) + (nl + nv) * alpha);
        vec3 fresnel = f0 + (1.0 - f0) * fifth(1.0 - clamp(dot(v, h), 0.0, 1.0));
        sum += light.rgb * (share * nl) * (diffuse + fresnel * (d * d * visibility));
    }

    float peak = max(sum.r, max(sum.g, sum.b));
    if (peak <= KNEE) return sum;
    float room = 1.0 - KNEE;
    float tamed = 1.0 - room * room / (peak + room - KNEE);
    return mix(sum * (tamed / peak), vec3(tamed), 1.0 - 1.0 / (WHITENING * (peak - tamed) + 1.0));
}
#endif

void main() {
    vec4 color = max(v_color, 0.0);
#ifdef COLOR_MAP
    vec4 texel = read(u_map0, 0);
    color *= vec4(decode(texel.rgb), texel.a);
#endif
#ifdef LIT
    color.rgb = shade(color.rgb);
#endif
#ifdef MASKED
    if (color.a < v_emissive.w) discard;
#endif
#ifdef BLENDED
    o_color = vec4(encode(color.rgb), 1.0) * min(color.a, 1.0);
#else
    o_color = vec4(encode(color.rgb), 1.0);
#endif
}
