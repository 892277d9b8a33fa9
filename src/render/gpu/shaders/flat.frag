uniform sampler2D u_map0, u_map1, u_map2, u_map3, u_map4, u_map5, u_map6, u_map7;
uniform usampler2D u_pictures;
out vec4 o_color;

#ifdef PATHS
// The share of this pixel that the path covers: the winding number, integrated exactly over a
// square of one pixel that is turned to lie along the path's x axis. `outline.rs` has sorted the
// edges into horizontal bands, rightmost first to within `header.w`, so few of them are read.
float coverage(vec2 dx, vec2 dy) {
    vec2 along_x = vec2(dx.x, dy.x), along_y = vec2(dx.y, dy.y);
    float height = max(length(along_y), 1e-20);
    vec2 up = along_y / height;
    float width = max(abs(along_x.x * up.y - along_x.y * up.x), 1e-20);
    float slant = dot(along_x, up);
    float left = v_local.x - 0.5 * (width + abs(slant));

    vec4 header = shape(v_paint.z);
    float bottom = header.x, thickness = header.y, last = header.z - 1.0;
    vec2 span = (v_local.y + vec2(-0.5, 0.5) * height - bottom) / thickness;
    ivec2 bands = ivec2(clamp(span, 0.0, last));
    float area = 0.0;
    for (int band = bands.x; band <= bands.y; band++) {
        vec2 slice = (bottom + vec2(band, band + 1) * thickness - v_local.y) / height;
        float low = band == bands.x ? -0.5 : slice.x, high = band == bands.y ? 0.5 : slice.y;
        ivec4 run = shape_ints(v_paint.z + 1 + band);
        for (int i = run.x; i < run.y; i++) {
            vec4 edge = shape(i);
            if (max(edge.x, edge.z) < left - header.w) break;
            vec2 y = (edge.yw - v_local.y) / height;
            vec2 inside = clamp(y, min(low, high), high);
            if (inside.x == inside.y) continue;
            vec2 x = (edge.xz - v_local.x - slant * y) / width + 0.5;
            x = x.x + (x.y - x.x) * ((inside - y.x) / (y.y - y.x));
            x = vec2(min(x.x, x.y), max(x.x, x.y));
            vec2 held = clamp(x, 0.0, 1.0);
            float share = 0.5 * (held.x + held.y);
            if (x.y - x.x > 1e-3) {
                share = (share * (held.y - held.x) + max(x.y - max(x.x, 1.0), 0.0)) / (x.y - x.x);
            }
            area += share * (inside.y - inside.x);
        }
    }
    return v_paint.w == 1 ? abs(area - 2.0 * round(0.5 * area)) : min(abs(area), 1.0);
}
#endif

#ifdef GRADIENTS
// Two rows that place a point relative to the gradient; its shape; then each stop in two texels.
vec4 gradient() {
    vec4 row0 = frame(v_paint.y), row1 = frame(v_paint.y + 1), form = frame(v_paint.y + 2);
    vec2 p = vec2(dot(row0.xyz, vec3(v_local, 1.0)), dot(row1.xyz, vec3(v_local, 1.0)));
    float t = dot(p, form.xy);
    if (v_paint.x == PAINT_RADIAL) {
        // The t for which p lies on the circle of radius t around t times the centre.
        float room = 1.0 - dot(form.xy, form.xy);
        t = (sqrt(t * t + dot(p, p) * room) - t) / room;
    }
    if (row0.w == 1.0) t = fract(t);
    if (row0.w == 2.0) t = abs(t - 2.0 * round(0.5 * t));
    t = clamp(t, 0.0, 1.0);
    vec4 color = frame(v_paint.y + 4);
    float before = frame(v_paint.y + 3).x;
    for (int i = 1; i < int(row1.w) && t >= before; i++) {
        float offset = frame(v_paint.y + 3 + 2 * i).x;
        float share = t >= offset ? 1.0 : (t - before) / (offset - before);
        color = mix(color, frame(v_paint.y + 4 + 2 * i), share);
        before = offset;
    }
    return vec4(color.rgb, 1.0) * color.a;
}
#endif

#ifdef IMAGES
// Reads only those texels of a level that are made from the source's pixels alone.
vec4 bilinear(sampler2D map, float level) {
    float side = exp2(level);
    vec2 low = (ceil(v_source.xy / side) + 0.5) * side, high = (floor(v_source.zw / side) - 0.5) * side;
    return textureLod(map, min(max(v_local, low), high) / vec2(textureSize(map, 0)), level);
}

vec4 read(sampler2D map, vec2 dx, vec2 dy) {
    if (v_paint.x == PAINT_NEAREST) {
        // The nudge settles which pixel is read exactly between two, whatever the rounding.
        vec2 at = clamp(v_local + 1.0 / 512.0, v_source.xy, v_source.zw - 0.5);
        return texelFetch(map, ivec2(at), 0);
    }
    float detail = clamp(0.5 * log2(max(max(dot(dx, dx), dot(dy, dy)), 1.0)), 0.0, float(v_paint.w));
    float level = floor(detail), share = clamp((detail - level) * 2.0 - 0.5, 0.0, 1.0);
    return mix(bilinear(map, level), bilinear(map, ceil(detail)), share);
}

vec4 image(vec2 dx, vec2 dy) {
#ifdef MANY_IMAGES
    if (v_paint.y == 1) return read(u_map1, dx, dy);
    if (v_paint.y == 2) return read(u_map2, dx, dy);
    if (v_paint.y == 3) return read(u_map3, dx, dy);
    if (v_paint.y == 4) return read(u_map4, dx, dy);
    if (v_paint.y == 5) return read(u_map5, dx, dy);
    if (v_paint.y == 6) return read(u_map6, dx, dy);
    if (v_paint.y == 7) return read(u_map7, dx, dy);
#endif
    return read(u_map0, dx, dy);
}
#endif

void main() {
    vec2 dx = dFdx(v_local), dy = dFdy(v_local);
    vec4 color = v_color;
#ifdef PATHS
    if (v_paint.z >= 0) color *= coverage(dx, dy);
#endif
#ifdef GRADIENTS
    if (v_paint.x == PAINT_LINEAR || v_paint.x == PAINT_RADIAL) color *= gradient();
#endif
#ifdef IMAGES
    if (v_paint.x >= PAINT_SMOOTH) color *= image(dx, dy);
#endif
#ifdef GROUP
    vec2 uv = v_clip.xy / v_clip.z * 0.5 + 0.5;
    color *= textureLod(u_map0, uv, 0.0);
#endif
#ifdef GROUP_DEPTH
    // Depth is kept for one sample a pixel, which may have missed an edge that the colour shows.
    float depth = textureLod(u_map1, uv, 0.0).r;
    if (depth == 1.0) {
        vec2 pixel = 1.0 / vec2(textureSize(u_map1, 0));
        for (int i = 0; i < 9; i++) {
            depth = min(depth, textureLod(u_map1, uv + vec2(i % 3 - 1, i / 3 - 1) * pixel, 0.0).r);
        }
    }
    gl_FragDepth = depth;
#endif
#ifdef PICTURE
    vec3 device = vec3(v_clip.xy, 1.0);
    color = clamp(uintBitsToFloat(texelFetch(u_pictures, ivec2(v_local), 0)), 0.0, 1.0);
#endif
#ifdef PICTURE_DEPTH
    // It has one depth for all of a pixel's samples, and must show on a face that it lies in.
    float depth = dot(v_source.xyz, device);
    gl_FragDepth = clamp(depth - 0.5 * fwidth(depth) - 1e-6, 0.0, 1.0);
#endif
#if defined(GLARE) && !defined(GROUP)
    color.rgb = vec3(0.0);
#elif defined(DEFOCUS) && defined(PICTURE)
    color = inked(color, (u_drawing[0].x + u_drawing[0].y) * dot(v_color.xyz, device) + u_drawing[0].z);
#elif defined(DEFOCUS) && !defined(GROUP)
    color = inked(color, defocus_here());
#endif
#ifdef CUT_OUT
    if (color.a < 0.002) discard;
#endif
    o_color = color;
}
