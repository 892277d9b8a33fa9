// What a mesh's fragment sees around it: pictures, shadows, an environment and the studio. Each
// function has a twin under `cpu/shader`.
uniform usampler2D u_pictures;

// A picture is two texels: the scale and offset of its coordinates, and its area in `u_pictures`.
vec4 picture(int address, vec2 at) {
    vec4 map = frame(address);
    return bilinear_of(u_pictures, frame_ints(address + 1), at * map.xy + map.zw);
}

// A pyramid of `count` blurs, read where it has this variance.
vec4 blurred(int address, int count, vec2 at, float variance) {
    float level = clamp(0.5 * log2(variance / LEVEL_VARIANCE), 0.0, float(count - 1));
    vec4 sharper = picture(address + 2 * int(level), at);
    if (fract(level) == 0.0) return sharper;
    return mix(sharper, picture(address + 2 * int(level) + 2, at), fract(level));
}

#ifdef SHADOWS
// The least share of depths less than z that has these moments, and their summed distance from z.
vec2 casters(vec4 b, float z) {
    b = b * (1.0 - MOMENT_BIAS) + vec4(0.0, 0.375, 0.0, 0.375) * MOMENT_BIAS;
    float variance = max(b.y - b.x * b.x, 1e-9), skew = b.z - b.x * b.y, lower = skew / variance;
    float c2 = (z * z - b.y - lower * (z - b.x)) / max(b.w - b.y * b.y - lower * skew, 1e-9);
    float c1 = (z - b.x) / variance - lower * c2;
    float c0 = 1.0 - c1 * b.x - c2 * b.y;
    float q = -0.5 * (c1 + sqrt(max(c1 * c1 - 4.0 * c2 * c0, 0.0)) * (c1 < 0.0 ? -1.0 : 1.0));
    vec2 roots = clamp(vec2(q / c2, c0 / q), -1e6, 1e6);
    float near = min(roots.x, roots.y), far = max(roots.x, roots.y);
    vec2 found = vec2(0.0);
    if (far < z) {
        found = vec2(1.0 - (near * far - b.x * (near + far) + b.y) / ((z - near) * (z - far)), z - b.x);
    } else if (near < z) {
        found = vec2(1.0, z - near) * (z * far - b.x * (z + far) + b.y) / ((near - z) * (near - far));
    }
    return vec2(clamp(found.x, 0.0, 1.0), max(found.y, 0.0));
}

// A shadow's texels: four rows to the map; its bounds; its source; its cone; its share, spread,
// texel depth and widest blur; its light, search picture, first level and count of levels; and its
// sharpest blur.
#define SHADOW_TEXELS 10

vec3 towards(int shadow) {
    vec4 source = frame(shadow + 5);
    return unit(source.xyz - v_position * source.w);
}

// The share of a light that is stopped. A ground, which is not in the map, has a zero normal.
float shade(int shadow, vec3 normal) {
    vec4 p = vec4(v_position, 1.0) * mat4(frame(shadow), frame(shadow + 1), frame(shadow + 2), frame(shadow + 3));
    vec2 at = p.xy / p.w;
    vec4 bounds = frame(shadow + 4), numbers = frame(shadow + 7);
    if (p.w <= 0.0 || any(lessThanEqual(at, bounds.xy)) || any(greaterThanEqual(at, bounds.zw))) return 0.0;
    ivec4 pictures = frame_ints(shadow + 8);
    vec4 moments = picture(pictures.y, at);
    if (moments.x > 0.9999) return 0.0;
    float texel = p.w * numbers.z, slope = 0.0, widest = numbers.w;
    if (normal != vec3(0.0)) {
        float cosine = clamp(abs(dot(normal, towards(shadow))), 1e-6, 1.0);
        slope = min(sqrt(1.0 - cosine * cosine) / cosine, STEEPEST) * SLOPE_BIAS + 0.5;
    }
    float sigma = widest, stopped = 0.0, sharpest = frame(shadow + 9).x;
    for (int i = 0; i < SHADOW_READS; i++) {
        if (i > 0) moments = blurred(pictures.z, pictures.w, at, sigma * sigma);
        float held = pictures.x < 0 ? BEHIND_CASTERS : clamp(p.z - texel * slope * sigma, -1.0, BEHIND_CASTERS);
        vec2 found = casters(moments, held);
        float gap = (found.y + found.x * (p.z - held)) / (found.x + 0.002);
        sigma = clamp(gap * numbers.y / texel, sharpest, widest);
        stopped = found.x;
    }
    return clamp(stopped * 1.03 - 0.01, 0.0, 1.0);
}

float darkness() {
    float sum = 0.0;
    for (int i = 0; i < v_lights.w; i++) {
        int shadow = v_lights.z + SHADOW_TEXELS * i;
        vec4 cone = frame(shadow + 6);
        float within = clamp(cone.w - dot(cone.xyz, towards(shadow)), 0.0, 1.0);
        sum += shade(shadow, vec3(0.0)) * within * within * frame(shadow + 7).x;
    }
    return sum;
}
#endif

#ifdef ENVIRONMENT
// The table starts with a texel for each level: its address, and its texels a side.
vec3 environment_level(int level, vec2 at) {
    ivec2 header = ivec2(texelFetch(ENVIRONMENT_TABLE, place(ENVIRONMENT_START + level), 0).xy);
    at *= float(header.y - 1);
    ivec2 first = min(ivec2(at), header.y - 2);
    vec3 four[4];
    for (int i = 0; i < 4; i++) {
        int address = header.x + (first.y + (i >> 1)) * header.y + first.x + (i & 1);
        four[i] = uintBitsToFloat(texelFetch(ENVIRONMENT_TABLE, place(ENVIRONMENT_START + address), 0).xyz);
    }
    vec2 share = at - vec2(first);
    return mix(mix(four[0], four[1], share.x), mix(four[2], four[3], share.x), share.y);
}

vec3 radiance(vec3 direction, float roughness) {
    vec3 d = TO_ENVIRONMENT * direction;
    vec2 at = d.xz / max(abs(d.x) + abs(d.y) + abs(d.z), 1e-30);
    if (d.y < 0.0) at = (1.0 - abs(at.yx)) * mix(vec2(1.0), vec2(-1.0), lessThan(at, vec2(0.0)));
    at = clamp(at * 0.5 + 0.5, 0.0, 1.0);
    float level = clamp(roughness, 0.0, 1.0) * (ENVIRONMENT_LEVELS - 1.0);
    vec3 light = environment_level(int(level), at);
    if (fract(level) > 0.0) light = mix(light, environment_level(int(level) + 1, at), fract(level));
    return light * ENVIRONMENT_INTENSITY;
}
#endif

#ifdef STUDIO
const vec4 SOFT_BOXES[SOFT_BOX_VECTORS] = vec4[](SOFT_BOX_LIST);

vec3 studio_radiance(vec3 direction, float roughness) {
    float soft = 2.0 * roughness * roughness + 0.02;
    vec3 seen = TO_STUDIO * direction;
    vec3 wall = mix(STUDIO_WALL, STUDIO_FLOOR, smoothstep(0.0, 1.0, seen.z * 1.4 - 0.4));
    float up = smoothstep(-0.5, 0.5, (direction.y - 0.35) / (2.0 * soft + 0.7));
    float down = smoothstep(-0.5, 0.5, -(direction.y + 0.3) / (2.0 * soft + 0.25));
    vec3 light = wall + (STUDIO_CEILING - wall) * up + (STUDIO_FLOOR - wall) * down;
    // A soft box is four vectors: its middle, its two sides and its radiance.
    for (int i = 0; i < SOFT_BOX_VECTORS; i += 4) {
        float share = clamp(dot(seen, SOFT_BOXES[i].xyz) * 3.0, 0.0, 1.0);
        for (int k = 1; k <= 2; k++) {
            vec4 side = SOFT_BOXES[i + k];
            float inside = 2.0 * min(soft, side.w);
            share *= smoothstep(0.0, inside, soft + side.w - abs(dot(seen, side.xyz))) * inside * 0.5 / soft;
        }
        light += SOFT_BOXES[i + 3].rgb * share;
    }
    return light;
}
#endif

#ifdef NEUTRAL
#define TONE_KNEE NEUTRAL_KNEE
#else
#define TONE_KNEE KNEE
#endif

vec3 tone(vec3 light) {
#ifdef NEUTRAL
    float dark = min(least(light), 2.0 * DIELECTRIC);
    light -= dark - dark * dark * (0.25 / DIELECTRIC);
#endif
    float high = peak(light), room = 1.0 - TONE_KNEE;
    if (high <= TONE_KNEE) return light;
    float tamed = 1.0 - room * room / (high + room - TONE_KNEE);
    return mix(light * (tamed / high), vec3(tamed), 1.0 - 1.0 / (WHITENING * (high - tamed) + 1.0));
}

vec3 untone(vec3 color) {
    float room = 1.0 - TONE_KNEE, held = clamp(peak(color), TONE_KNEE, BRIGHTEST_BACKDROP);
    vec3 light = color * ((room * room / (1.0 - held) + TONE_KNEE - room) / max(peak(color), TONE_KNEE));
#ifdef NEUTRAL
    float dark = clamp(least(light), 0.0, DIELECTRIC);
    light += sqrt(dark * 4.0 * DIELECTRIC) - dark;
#endif
    return light;
}

vec3 glare(vec3 light) {
    float high = max(peak(light), 1.0);
    return light * (min(high - 1.0, GLARE_RANGE) / (high * GLARE_RANGE));
}

vec3 develop(vec3 light) {
#ifdef GLARE
    return glare(light * EXPOSURE);
#else
    return tone(light * EXPOSURE);
#endif
}
