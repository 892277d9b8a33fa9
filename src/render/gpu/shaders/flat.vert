layout(location = 0) in uint a_record;

void main() {
    int record = int(a_record);
    vec2 side = corner(gl_VertexID);
    vec4 quad = frame(record + 3);
    v_local = mix(quad.xy, quad.zw, side);
    gl_Position = frame(record) * v_local.x + frame(record + 1) * v_local.y + frame(record + 2);
    v_clip = gl_Position.xyw;
    v_color = frame(record + 4);
    v_paint = frame_ints(record + 5);
    v_source = vec4(0.0);
    if (v_paint.x >= PAINT_SMOOTH) {
        vec4 source = frame(record + 6);
        v_local = mix(source.xw, source.zy, side);
        v_source = frame(record + 7);
    }
}
