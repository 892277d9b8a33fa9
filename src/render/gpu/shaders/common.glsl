// The start of every shader. Data lives in tables: textures of four words a texel, read by address.
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp usampler2D;

#define PI 3.14159265

// Rewritten for each drawing: lights, gradients and a record for each instance.
uniform usampler2D u_frame;

ivec2 place(int address) {
    return ivec2(address & ((1 << TABLE_SHIFT) - 1), address >> TABLE_SHIFT);
}

ivec4 frame_ints(int address) { return ivec4(texelFetch(u_frame, place(address), 0)); }
vec4 frame(int address) { return uintBitsToFloat(texelFetch(u_frame, place(address), 0)); }

// Which corner of the unit square a vertex is, of the six that make two triangles.
vec2 corner(int vertex) {
    int bit = vertex % 6;
    return vec2((0x16 >> bit) & 1, (0x34 >> bit) & 1);
}

// The direction of a vector of any length, or zero.
vec3 unit(vec3 v) {
    float longest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    return longest > 1e-30 ? normalize(v / longest) : vec3(0.0);
}
