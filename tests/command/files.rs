//! Small inputs whose pictures are known.

use serde_json::{Value, json};

use crate::build::{self, BLUE, CLEAR, GREEN, RED};

/// A red, unlit unit square with a smaller child above it. "Slide" takes it from x = 0 to 3 in a
/// second; "Hold" has one key; the clip named "0" takes it there in half a second.
pub fn slide() -> Value {
    let floats = |offset: u32, count: u32, kind: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind});
    let clip = |name: &str, input: u32, output: u32| {
        json!({"name": name, "samplers": [{"input": input, "output": output}],
               "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]})
    };
    json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_unlit"],
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"name": "Square", "mesh": 0, "children": [1]},
            {"name": "Hat", "mesh": 0, "translation": [0, 1, 0], "scale": [0.5, 0.5, 0.5]}
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5, "material": 0}]}],
        "materials": [{"doubleSided": true, "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]},
                       "extensions": {"KHR_materials_unlit": {}}}],
        "animations": [clip("Slide", 1, 3), clip("Hold", 4, 5), clip("0", 2, 3)],
        "accessors": [
            floats(0, 4, "VEC3"), floats(48, 2, "SCALAR"), floats(56, 2, "SCALAR"),
            floats(64, 2, "VEC3"), floats(48, 1, "SCALAR"), floats(64, 1, "VEC3")
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 88}],
        "buffers": [{"uri": "slide.bin", "byteLength": 88}]
    })
}

pub fn slide_buffer() -> Vec<u8> {
    let square = [-0.5, -0.5, 0.0, 0.5, -0.5, 0.0, -0.5, 0.5, 0.0, 0.5, 0.5, 0.0];
    let (times, places) = ([0.0, 1.0, 0.0, 0.5], [0.0, 0.0, 0.0, 3.0, 0.0, 0.0]);
    [&square[..], &times, &places].concat().into_iter().flat_map(f32::to_le_bytes).collect()
}

/// The left pixel of each cel of [`dots`]; the right one is clear.
pub const DOTS: [[u8; 4]; 4] = [RED, GREEN, BLUE, [10, 200, 30, 7]];

/// Four cels of 100 ms, two pixels by one, with a ping-pong tag "bounce" over the first three.
pub fn dots() -> Vec<u8> {
    let mut frames = DOTS.map(|dot| vec![build::cel(0, 0, 0, [2, 1], &[dot, CLEAR].concat())]);
    frames[0].splice(0..0, [build::layer(1, 0, 0, 0, 255), build::tag("bounce", 0, 2, 2, 0)]);
    build::aseprite([2, 1], 32, 1, &frames.each_ref().map(Vec::as_slice))
}

/// Red on the left and blue on the right, eight pixels by four.
pub const FLAG: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="8" height="4">
  <title>Drapeau é</title>
  <rect width="4" height="4" fill="red"/>
  <rect x="4" width="4" height="4" fill="blue"/>
</svg>"#;
