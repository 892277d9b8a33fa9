// A table that is kept from frame to frame: one mesh's vertices, or the edges of all paths.
uniform usampler2D u_shape;

ivec4 shape_ints(int address) { return ivec4(texelFetch(u_shape, place(address), 0)); }
vec4 shape(int address) { return uintBitsToFloat(texelFetch(u_shape, place(address), 0)); }
