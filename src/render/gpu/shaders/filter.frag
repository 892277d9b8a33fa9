// The filters of `passes/filter.rs`, and the two ways in which a drawing becomes a picture of
// floats. `filter.rs` writes the uniforms. A picture's top row is its texture's first.
uniform vec4 u_batch[11];
uniform usampler2D u_map0, u_map1, u_map2;
uniform sampler2D u_map3;
out uvec4 o_color;

#define KIND int(u_batch[0].x)
#define NUMBERS u_batch[0].yzw
#define VECTOR u_batch[1]
#define MATRIX mat4(u_batch[1], u_batch[2], u_batch[3], u_batch[4])

vec4 read(usampler2D picture, int number, vec2 at) {
    vec4 place = u_batch[5 + 2 * number];
    return bilinear_of(picture, ivec4(u_batch[6 + 2 * number]), at * place.xy + place.zw);
}

vec4 transferred(vec4 color, bool to_srgb) {
    float alpha = clamp(color.a, 1e-12, 1.0);
    vec3 straight = clamp(color.rgb / alpha, 0.0, 1.0);
    return vec4((to_srgb ? encode(straight) : decode(straight)) * alpha, min(color.a, 1.0));
}

vec3 dodge(vec3 under, vec3 over) { return min(max(under - 1e-4, 0.0) / max(1.0 - over, 1e-4), 1.0); }

vec3 hard_light(vec3 under, vec3 over) {
    return mix(1.0 - 2.0 * (1.0 - under) * (1.0 - over), 2.0 * under * over, lessThanEqual(over, vec3(0.5)));
}

vec3 soft_light(vec3 under, vec3 over) {
    vec3 curve = ((16.0 * under - 12.0) * under + 4.0) * under;
    vec3 lighter = mix(sqrt(under), curve, lessThanEqual(under, vec3(0.25)));
    return under + (2.0 * over - 1.0) * mix(lighter - under, under * (1.0 - under), lessThanEqual(over, vec3(0.5)));
}

vec3 with_saturation(vec3 color, vec3 model) {
    return (color - least(color)) * ((peak(model) - least(model)) / max(peak(color) - least(color), 1e-3));
}

vec3 with_luminosity(vec3 color, vec3 model) {
    vec3 weights = vec3(0.3, 0.59, 0.11), chroma = color - dot(color, weights);
    float luminosity = dot(model, weights);
    float room = min(luminosity / max(-least(chroma), 1e-6), (1.0 - luminosity) / max(peak(chroma), 1e-6));
    return chroma * min(room, 1.0) + luminosity;
}

// The modes are numbered in the order of `BlendMode`.
vec3 blend(int mode, vec3 under, vec3 over) {
    switch (mode) {
        case 1: return under * over;
        case 2: return under + over - under * over;
        case 3: return hard_light(over, under);
        case 4: return min(under, over);
        case 5: return max(under, over);
        case 6: return dodge(under, over);
        case 7: return 1.0 - dodge(1.0 - under, 1.0 - over);
        case 8: return hard_light(under, over);
        case 9: return soft_light(under, over);
        case 10: return abs(under - over);
        case 11: return under + over - 2.0 * under * over;
        case 12: return with_luminosity(with_saturation(over, under), under);
        case 13: return with_luminosity(with_saturation(under, over), under);
        case 14: return with_luminosity(over, under);
        case 15: return with_luminosity(under, over);
        case 16: return min(under + over, 1.0);
    }
    return over;
}

float nearness(float radius) { return clamp(-radius / NEAR_FIELD - 1.0, 0.0, 1.0); }

// The colours and the radii lie on the output's own grid.
vec4 gather(bool near) {
    ivec2 here = ivec2(gl_FragCoord.xy);
    ivec4 colors = ivec4(u_batch[6]), radii = ivec4(u_batch[8]);
    vec2 center = texel_of(u_map1, radii, here).xy;
    float own = abs(center.x), widest = (near ? center.y : own) + 0.5, total = 0.0;
    vec4 sum = vec4(0.0);
    int reach = int(min(widest, 13.0));
    for (int y = -reach; y <= reach; y++) {
        for (int x = -reach; x <= reach; x++) {
            float apart = length(vec2(x, y));
            if (apart >= widest) continue;
            float other = texel_of(u_map1, radii, here + ivec2(x, y)).x;
            float radius = near ? abs(other) : mix(min(abs(other), own), own, nearness(center.x));
            float share = near ? nearness(other) : 1.001 - nearness(other);
            float weight = clamp(radius + 0.5 - apart, 0.0, 1.0) * share / (PI * (radius * radius + 1.0 / 12.0));
            sum += texel_of(u_map0, colors, here + ivec2(x, y)) * weight;
            total += weight;
        }
    }
    return sum / max(total, near ? 1.0 : 1e-12);
}

// The depth buffer has two texels each way for each of the map's.
vec4 moments(ivec2 here) {
    float near = VECTOR.x, far = VECTOR.y;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        float stored = texelFetch(u_map3, 2 * here + ivec2(i & 1, i >> 1), 0).r;
        float away = NUMBERS.y == 1.0 ? near * far / mix(far, near, stored) : mix(near, far, stored);
        float z = stored == 1.0 ? 1.0 : clamp(away * VECTOR.z + VECTOR.w, -1.0, 1.0);
        sum += vec4(z, z * z, z * z * z, z * z * z * z);
    }
    return sum * 0.25;
}

vec4 filtered() {
    vec2 at = gl_FragCoord.xy;
    if (KIND == COLORS || KIND == MOMENTS) {
        ivec2 flipped = ivec2(at.x, NUMBERS.x - at.y);
        return KIND == COLORS ? texelFetch(u_map3, flipped, 0) : moments(flipped);
    }
    if (KIND == GATHER_FAR || KIND == GATHER_NEAR) return gather(KIND == GATHER_NEAR);
    vec4 a = read(u_map0, 0, at);
    if (KIND == GAUSSIAN || KIND == WIDEST) {
        vec2 along = NUMBERS.x == 0.0 ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
        float total = 1.0;
        for (float i = 1.0; i <= NUMBERS.y; i++) {
            vec4 before = read(u_map0, 0, at - along * i), after = read(u_map0, 0, at + along * i);
            if (KIND == WIDEST) {
                a.y = max(a.y, max(before.y, after.y));
            } else {
                float weight = exp(-0.5 * i * i / (NUMBERS.z * NUMBERS.z));
                a += (before + after) * weight;
                total += 2.0 * weight;
            }
        }
        return a / total;
    }
    if (KIND == RESAMPLE) return a;
    if (KIND == RECOLOR) return clamp(MATRIX * a, 0.0, max((MATRIX * a).a, 0.0));
    if (KIND == DECODE || KIND == ENCODE) return transferred(a, KIND == ENCODE);
    if (KIND == CONFUSION) {
        float near = a.g, far = a.r + NUMBERS.x * (1.0 - a.a);
        float radius = (near + far) * (near > 0.1 * far ? -NUMBERS.y : NUMBERS.y);
        return vec4(radius, max(-radius, 0.0), 0.0, 0.0);
    }
    vec4 b = read(u_map1, 1, at);
    if (KIND == SUM) return a * NUMBERS.x + b * NUMBERS.y;
    if (KIND == OVER) return a + b * (1.0 - a.a);
    if (KIND == HALO) return a + VECTOR * (min(NUMBERS.x * b.a, 1.0) * (1.0 - a.a));
    if (KIND == MASK) return a * (dot(VECTOR, b) + NUMBERS.x);
    if (KIND == SCREEN) return a + vec4(encode(b.rgb), peak(encode(b.rgb))) * (1.0 - a);
    if (KIND == BLEND) {
        if (a.a <= 0.0 || b.a <= 0.0) return a;
        vec3 over = clamp(a.rgb / a.a, 0.0, 1.0), under = clamp(b.rgb / b.a, 0.0, 1.0);
        return vec4(mix(over, blend(int(NUMBERS.x), under, over), b.a), 1.0) * a.a;
    }
    float radius = abs(read(u_map2, 2, at).x);
    return mix(a, b, clamp((radius - NUMBERS.x) / (NUMBERS.y - NUMBERS.x), 0.0, 1.0));
}

void main() {
    o_color = floatBitsToUint(filtered());
}
