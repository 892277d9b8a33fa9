// The lighting model of `shading.rs`, whose constants are defined above.
#ifdef LIT
// GGX with Schlick's Fresnel term: what it reflects head on, and at grazing angles.
struct Lobe {
    vec3 normal, f0;
    float f90, roughness;
};

// Each layer has already been dimmed by those above it.
struct Surface {
    vec3 to_eye, smooth_normal, diffuse, sheen;
    Lobe base, coat;
    float occlusion, dielectric, sheen_roughness, sheen_albedo;
};

float fifth(float x) { return x * x * x * x * x; }
float facing(Lobe lobe, vec3 v) { return clamp(dot(lobe.normal, v), MIN_COSINE, 1.0); }
vec3 mirrored(Lobe lobe, vec3 v) { return 2.0 * facing(lobe, v) * lobe.normal - v; }
float under(float dielectric) { return clamp((1.0 - dielectric) / (1.0 - DIELECTRIC), 1e-3, 1.0); }

float fitted(mat4 fit, float nv, float r) {
    float x = 1.0 - nv;
    return clamp(dot(fit * vec4(1.0, x, x * x, fifth(x)), vec4(1.0, r, r * r, r * r * r)), 0.0, 1.0);
}

// The factors on f0 and f90 that give what a lobe reflects of even light at the first bounce.
vec2 split_sum(Lobe lobe, vec3 v) {
    float nv = facing(lobe, v), grazing = fitted(GGX_GRAZING, nv, lobe.roughness);
    return vec2(max(fitted(GGX_ALBEDO, nv, lobe.roughness) - grazing, 0.0), grazing);
}

// The diffuse colour, less what the gloss has reflected of even light.
vec3 entering(Surface s) {
    float reflected = dot(split_sum(s.base, s.to_eye), vec2(s.dielectric, s.base.f90));
    return s.diffuse * ((1.0 - reflected) / under(s.dielectric));
}

vec3 direct(Lobe lobe, vec3 l, vec3 v) {
    float nl = max(dot(lobe.normal, l), 0.0), nv = facing(lobe, v), alpha = lobe.roughness * lobe.roughness;
    vec3 h = unit(l + v);
    float nh = clamp(dot(lobe.normal, h), 0.0, 1.0);
    float d = alpha / (nh * nh * (alpha * alpha - 1.0) + 1.0);
    float visibility = 0.5 / (2.0 * nl * nv * (1.0 - alpha) + (nl + nv) * alpha);
    return mix(lobe.f0, vec3(lobe.f90), fifth(1.0 - clamp(dot(v, h), 0.0, 1.0))) * (d * d * visibility * nl);
}

float charlie(vec3 n, vec3 l, vec3 v, float roughness) {
    float nl = clamp(dot(n, l), 0.0, 1.0), nv = clamp(dot(n, v), 0.0, 1.0), nh = dot(n, unit(l + v));
    float narrow = 1.0 / (roughness * roughness);
    return (narrow + 2.0) * pow(max(1.0 - nh * nh, 1e-4), 0.5 * narrow) * 0.125 / max(nl + nv - nl * nv, 0.05);
}

vec3 ambient(Lobe lobe, vec3 v, vec3 sky, vec3 ground) {
    vec3 direction = mirrored(lobe, v);
    float elevation = direction.y / (HORIZON + lobe.roughness);
    vec3 light = mix(ground, sky * SKY_GAIN, clamp(0.5 + 0.5 * elevation, 0.0, 1.0));
#ifdef STUDIO
    float gloss = (peak(lobe.f0) * STUDIO_METAL + STUDIO_ROUGHNESS - lobe.roughness) * 4.0;
    if (gloss > 0.0) light = mix(light, studio_radiance(direction, lobe.roughness), min(gloss, 1.0));
#endif
    vec3 grazing = max(lobe.f0, lobe.f90 * (1.0 - lobe.roughness));
    return light * mix(lobe.f0, grazing, fifth(1.0 - facing(lobe, v)));
}

#ifdef ENVIRONMENT
vec3 reflected(Lobe lobe, vec3 v) {
    vec2 factors = split_sum(lobe, v);
    float alpha = lobe.roughness * lobe.roughness, lost = 1.0 - factors.x - factors.y;
    vec3 albedo = (lobe.f0 * factors.x + lobe.f90 * factors.y) / (1.0 - lost * (lobe.f0 * 20.0 + 1.0) / 21.0);
    return albedo * radiance(mix(mirrored(lobe, v), lobe.normal, alpha * alpha), lobe.roughness);
}
#endif

// What a surface reflects of every light, and of the environment.
vec3 illuminate(Surface s) {
    vec3 n = s.base.normal, v = s.to_eye, sum = vec3(0.0), around = vec3(0.0), fuzz = s.sheen * s.sheen_albedo;
    // A light is three texels: colour and kind; place and range; axis and the cone's edge.
    for (int i = 0; i < v_lights.y; i++) {
        int at = v_lights.x + 3 * i;
        vec4 light = frame(at), where = frame(at + 1);
        if (light.w == 0.0) {
            around += (s.diffuse + fuzz) * mix(where.rgb, light.rgb, 0.5 + 0.5 * n.y);
            around += ambient(s.base, v, light.rgb, where.rgb);
#ifdef COAT
            around += ambient(s.coat, v, light.rgb, where.rgb);
#endif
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
#ifdef SHADOWS
        for (int k = 0; k < v_lights.w; k++) {
            int shadow = v_lights.z + SHADOW_TEXELS * k;
            if (frame_ints(shadow + 8).x == i) share *= 1.0 - shade(shadow, s.smooth_normal);
        }
#endif
        vec3 scattered = s.diffuse;
#ifdef SHEEN
        scattered += s.sheen * charlie(n, l, v, s.sheen_roughness);
#endif
        sum += light.rgb * share * (scattered * max(dot(n, l), 0.0) + direct(s.base, l, v));
#ifdef COAT
        sum += light.rgb * share * direct(s.coat, l, v);
#endif
    }
#ifdef ENVIRONMENT
    around += (entering(s) + fuzz) * radiance(n, 1.0) + reflected(s.base, v);
#ifdef COAT
    around += reflected(s.coat, v);
#endif
#endif
    return sum + around * s.occlusion;
}
#endif
