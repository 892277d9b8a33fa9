// What the two stages of a path, an image, a picture or a finished group share. `flat.rs` writes the records.
#define PAINT_SOLID 0
#define PAINT_LINEAR 1
#define PAINT_RADIAL 2
#define PAINT_SMOOTH 3
#define PAINT_NEAREST 4
#define PAINT_PICTURE 5

// The place in the path's coordinates, or in the image's pixels.
VARYING vec2 v_local;
VARYING vec3 v_clip;
// Premultiplied. For a picture, its nearness as a plane over device coordinates.
flat VARYING vec4 v_color;
// The kind of paint; its gradient or its map; the path's edges, or -1; and 1 for the even-odd
// rule, or an image's smallest usable mipmap.
flat VARYING ivec4 v_paint;
// The part of the image that may be read. For a picture, its depth as a plane likewise.
flat VARYING vec4 v_source;
