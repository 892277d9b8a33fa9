// Colour, and the pictures that the steps of a plan make.

// In x and y, the factors on 1/w and on -z that give defocus, and in z its offset. Then the place
// in the frame of the drawing's top left corner.
uniform vec4 u_drawing[2];

vec3 decode(vec3 c) {
    return mix(pow((c + 0.055) / 1.055, vec3(2.4)), c / 12.92, lessThanEqual(c, vec3(0.04045)));
}

vec3 encode(vec3 c) {
    c = clamp(c, 0.0, 1.0);
    vec3 curve = 1.055 * pow(max(c, 1e-4), vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, c * 12.92, lessThanEqual(c, vec3(0.0031308)));
}

float peak(vec3 c) { return max(c.r, max(c.g, c.b)); }
float least(vec3 c) { return min(c.r, min(c.g, c.b)); }

// A texel of a picture that lies in `area` of a texture: its corner and then its size.
vec4 texel_of(usampler2D pictures, ivec4 area, ivec2 at) {
    return uintBitsToFloat(texelFetch(pictures, area.xy + clamp(at, ivec2(0), area.zw - 1), 0));
}

vec4 bilinear_of(usampler2D pictures, ivec4 area, vec2 at) {
    at = clamp(at - 0.5, vec2(0.0), vec2(area.zw));
    ivec2 first = ivec2(at);
    vec2 share = at - vec2(first);
    vec4 upper = texel_of(pictures, area, first);
    if (share == vec2(0.0)) return upper;
    vec4 lower = texel_of(pictures, area, first + ivec2(0, 1));
    upper += (texel_of(pictures, area, first + ivec2(1, 0)) - upper) * share.x;
    lower += (texel_of(pictures, area, first + 1) - lower) * share.x;
    return upper + (lower - upper) * share.y;
}

// What a drawing of defocus shows for a premultiplied colour. See `Output::Defocus`.
vec4 inked(vec4 color, float defocus) {
    return vec4(clamp(vec2(defocus, -defocus), 0.0, 1.0), 0.0, 1.0) * color.a;
}

float defocus_here() {
    return dot(u_drawing[0].xyz, vec3(gl_FragCoord.w, 1.0 - 2.0 * gl_FragCoord.z, 1.0));
}
