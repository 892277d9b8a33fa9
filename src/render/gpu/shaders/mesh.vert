layout(location = 0) in uint a_record;

// Where this mesh's optional attributes start; 0 for those that it lacks.
#define UV1_START starts.x
#define TANGENT_START starts.y
#define COLOR_START starts.z
#define SKIN_START starts.w
#define VERTEX_COUNT counts.x
#define SKIN_SETS counts.y
#define MORPH_START counts.z
#define INDEX_START counts.w
#define HEADER 2

#ifdef SKINNED
// Three rows for each joint.
uniform usampler2D u_joints;
vec4 joint_row(int address) { return uintBitsToFloat(texelFetch(u_joints, place(address), 0)); }
#endif

// Morphs, skins and places the vertex with this index, sets the varyings, and gives its place.
vec4 vertex(int index) {
    int record = int(a_record);
    ivec4 starts = shape_ints(0);
    ivec4 counts = shape_ints(1);
    // The first vertex of the part, its last index, and the first vertex that it blends towards.
    ivec4 part = frame_ints(record + 6);
    // The first joint, the first morph weight, their count, and where the lights are listed.
    ivec4 deform = frame_ints(record + 7);
    index = min(index, part.y);
    int v = part.x + index;

    vec4 first = shape(HEADER + 2 * v);
    vec4 second = shape(HEADER + 2 * v + 1);
    vec3 position = first.xyz;
    vec3 normal = second.xyz;
#ifdef TWEENED
    float share = intBitsToFloat(part.w);
    position = mix(position, shape(HEADER + 2 * (part.z + index)).xyz, share);
    normal = mix(normal, shape(HEADER + 2 * (part.z + index) + 1).xyz, share);
#endif
#ifdef MORPHED
    for (int i = 0; i < deform.z; i++) {
        ivec4 entry = frame_ints(deform.y + i);
        ivec4 target = shape_ints(MORPH_START + entry.x);
        float weight = intBitsToFloat(entry.y);
        if (target.x != 0) position += weight * shape(target.x + v).xyz;
        if (target.y != 0) normal += weight * shape(target.y + v).xyz;
    }
#endif

    // Each column is a row of an affine map, which therefore applies as `vector * matrix`.
    mat3x4 world = mat3x4(frame(record), frame(record + 1), frame(record + 2));
#ifdef SKINNED
    mat3x4 skin = mat3x4(0.0);
    for (int i = 0; i < SKIN_SETS; i++) {
        int at = SKIN_START + 2 * (i * VERTEX_COUNT + v);
        ivec4 joints = deform.x + 3 * shape_ints(at);
        vec4 weights = shape(at + 1);
        for (int k = 0; k < 4; k++) {
            int joint = joints[k];
            skin += weights[k] * mat3x4(joint_row(joint), joint_row(joint + 1), joint_row(joint + 2));
        }
    }
    world = mat4(skin[0], skin[1], skin[2], vec4(0.0, 0.0, 0.0, 1.0)) * world;
#endif
    position = vec4(position, 1.0) * world;
    vec3 x = world[0].xyz, y = world[1].xyz, z = world[2].xyz;
    mat3 cofactors = mat3(cross(y, z), cross(z, x), cross(x, y));
    float handedness = dot(x, cofactors[0]) < 0.0 ? -1.0 : 1.0;

    v_position = position - EYE;
    v_normal = unit(normal * cofactors) * handedness;
    v_tangent = vec4(0.0);
#ifdef TANGENTS
    vec4 tangent = shape(TANGENT_START + v);
    v_tangent = vec4(unit(vec4(tangent.xyz, 0.0) * world), tangent.w * handedness);
#endif
    v_uvs = vec4(first.w, second.w, UV1_START != 0 ? shape(UV1_START + v).xy : vec2(0.0));
    v_even_uvs = v_uvs;
    v_color = frame(record + 3) * (COLOR_START != 0 ? shape(COLOR_START + v) : vec4(1.0));
    v_emissive = frame(record + 4);
    v_factors = frame(record + 5);
    v_lights = frame_ints(deform.w);
    v_record = record;
    return TO_CLIP * vec4(position, 1.0);
}

int index_at(int i) {
    ivec4 counts = shape_ints(1);
    return shape_ints(INDEX_START + (i >> 2))[i & 3];
}

void main() {
#if defined(POINTS)
    gl_Position = vertex(index_at(gl_VertexID / 6));
    gl_Position.xy += (corner(gl_VertexID) * 2.0 - 1.0) * PIXELS.z / PIXELS.xy * gl_Position.w;
#elif defined(LINES)
    vec2 side = corner(gl_VertexID);
    int end = gl_VertexID / 6 * 2 + int(side.x);
    vec4 there = vertex(index_at(end ^ 1));
    vec4 here = vertex(index_at(end));
    // An end behind the near plane moves up to it, or its offset would point the wrong way.
    float ahead = here.z + here.w, other = there.z + there.w;
    if (ahead < 0.0 && other > 0.0) here = mix(here, there, ahead / (ahead - other));
    vec2 along = (there.xy * here.w - here.xy * there.w) * PIXELS.xy * (1.0 - 2.0 * side.x);
    vec2 across = unit(vec3(-along.y, along.x, 0.0)).xy * (side.y * 2.0 - 1.0);
    gl_Position = here + vec4(across * PIXELS.z / PIXELS.xy * here.w, 0.0, 0.0);
#else
    gl_Position = vertex(gl_VertexID);
#endif
}
