// What the two stages of a mesh share. `mesh.rs` writes the uniforms and the tables.
uniform vec4 u_batch[41];
#define TO_CLIP mat4(u_batch[0], u_batch[1], u_batch[2], u_batch[3])
// The origin from which the fragment stage measures, for precision.
#define EYE u_batch[4].xyz
#define EXPOSURE u_batch[4].w
// In w, 1 under an orthographic projection, and then in xyz the direction to the camera.
#define BACKWARD u_batch[5]
// Half the picture's size, and half the width of a line or a point, in pixels.
#define PIXELS u_batch[6]
#define TO_STUDIO mat3(u_batch[7].xyz, u_batch[8].xyz, u_batch[9].xyz)
#define TO_ENVIRONMENT mat3(u_batch[10].xyz, u_batch[11].xyz, u_batch[12].xyz)
#define ENVIRONMENT_INTENSITY u_batch[10].w
#define ENVIRONMENT_START int(u_batch[11].w)
// Two rows for each map: its transform, and in the first row's w its set of coordinates.
#define MAP_ROWS 13

VARYING vec3 v_position;
// On an edge the pixel's centre may lie outside the triangle, so attributes are read within it.
// Derivatives of those would be wrong there, and come from `v_position` and `v_even_uvs`.
centroid VARYING vec3 v_normal;
centroid VARYING vec4 v_tangent;
centroid VARYING vec4 v_uvs;
centroid VARYING vec4 v_color;
VARYING vec4 v_even_uvs;
// The emitted colour and the cutoff.
flat VARYING vec4 v_emissive;
// Metalness, roughness, the normal map's scale and the occlusion map's strength.
flat VARYING vec4 v_factors;
// Where the lights start and how many there are, and the same for the shadows.
flat VARYING ivec4 v_lights;
flat VARYING int v_record;
