//! Parts of glTF that the corpus lacks, with answers worked out by hand.

use std::f32::consts::FRAC_1_SQRT_2;

use kinora::prelude::*;
use serde_json::json;

use crate::writer::{Gltf, assert_vertices, bytes_of};

#[test]
fn nine_joints_move_one_vertex() {
    let mut gltf = Gltf::triangle();
    let joints: Vec<_> =
        (1..=9).map(|z| gltf.push("nodes", json!({ "translation": [0, 0, z] }))).collect();
    gltf.json["nodes"][0]["skin"] = gltf.push("skins", json!({ "joints": joints })).into();
    // The weights add up to 45, and the unused joints are nonsense.
    let sets = [
        ([0, 1, 2, 3], [1., 2., 3., 4.]),
        ([4, 5, 6, 7], [5., 6., 7., 8.]),
        ([8, 99, 99, 99], [9., 0., 0., 0.]),
    ];
    for (set, (joints, weights)) in sets.into_iter().enumerate() {
        gltf.primitive()["attributes"][format!("JOINTS_{set}")] =
            gltf.accessor("VEC4", 5121, 3, &joints.repeat(3)).into();
        gltf.attribute(&format!("WEIGHTS_{set}"), "VEC4", &weights.repeat(3));
    }
    let z = 285.0 / 45.0;
    assert_vertices(&gltf.open(), &[[0., 0., z], [1., 0., z], [0., 1., z]]);
}

#[test]
fn a_mesh_is_morphed_and_then_skinned_and_ignores_its_own_node() {
    let mut gltf = Gltf::triangle();
    let joint = gltf.push("nodes", json!({ "rotation": [0, 0, FRAC_1_SQRT_2, FRAC_1_SQRT_2] }));
    gltf.json["nodes"][0]["skin"] = gltf.push("skins", json!({ "joints": [joint] })).into();
    gltf.json["nodes"][0]["translation"] = json!([100, 0, 0]);
    gltf.attribute("JOINTS_0", "VEC4", &[0.0; 12]);
    gltf.attribute("WEIGHTS_0", "VEC4", &[1., 0., 0., 0.].repeat(3));
    let targets = [[4., 0., 0.], [0., 0., 2.]]
        .map(|offset| json!({ "POSITION": gltf.floats("VEC3", &offset.repeat(3)) }));
    gltf.primitive()["targets"] = json!(targets);
    gltf.json["meshes"][0]["weights"] = json!([0, 1]);
    gltf.animate("/nodes/0/weights/0", &[0., 2.], "SCALAR", &[0., 1.]);
    let mut model = gltf.open();
    model.set_clip(0, 1.0).unwrap();
    assert_eq!(model.morph_weights(0).unwrap(), [0.5, 1.0]);
    assert_vertices(&model, &[[0., 2., 2.], [0., 3., 2.], [-1., 2., 2.]]);
}

#[test]
fn strided_normalised_and_sparse_accessors_combine() {
    let mut gltf = Gltf::triangle();
    let bytes = [9, 127, 0, 0, 9, 9, 9, 9, 9, 0x80, 0x81, 0, 9, 9, 9, 9, 9, 5, 5, 5];
    let index = gltf.accessor("VEC3", 5120, 3, &bytes);
    gltf.json["bufferViews"][index]["byteStride"] = 8.into();
    let (places, values) = (gltf.view(&[2, 0]), gltf.view(&[0, 0, 127]));
    let accessor = &mut gltf.json["accessors"][index];
    (accessor["byteOffset"], accessor["normalized"]) = (1.into(), true.into());
    accessor["sparse"] = json!({
        "count": 1,
        "indices": { "bufferView": places, "componentType": 5123 },
        "values": { "bufferView": values },
    });
    gltf.primitive()["attributes"]["POSITION"] = index.into();
    assert_vertices(&gltf.open(), &[[1., 0., 0.], [-1., -1., 0.], [0., 0., 1.]]);
}

#[test]
fn a_channel_that_starts_late_holds_its_first_key() {
    let mut gltf = Gltf::triangle();
    gltf.animate("translation", &[1.5, 2.5], "VEC3", &[1., 0., 0., 2., 0., 0.]);
    let mut model = gltf.open();
    assert_eq!(model.clips()[0].duration(), Time::millis(2500));
    for (time, x) in [(0.0, 1.0), (2.0, 1.5), (2.5, 2.0)] {
        model.set_clip(0, time).unwrap();
        assert_eq!(model.node_transform(0).unwrap().translation.x, x);
    }
}

#[test]
fn the_default_scene_is_shown_and_another_can_be_chosen() {
    let mut gltf = Gltf::triangle();
    gltf.push("cameras", json!({ "type": "orthographic", "orthographic": { "ymag": 1, "xmag": 1, "znear": 0, "zfar": 9 } }));
    gltf.json["nodes"][0]["camera"] = 0.into();
    let other = gltf.push("nodes", json!({ "mesh": 0, "camera": 0, "scale": [2, 2, 2] }));
    gltf.json["scene"] = gltf.push("scenes", json!({ "name": "big", "nodes": [other] })).into();
    let model = gltf.open();
    assert_eq!(model.scenes().collect::<Vec<_>>(), [None, Some("big")]);
    assert_eq!((model.scene_nodes().collect(), model.cameras()[0].node()), (vec![1], Some(1)));
    assert_eq!(model.posed_bounds().unwrap().max.x, 2.0);
    let model = model.with_scene(0).unwrap();
    assert_eq!((model.posed_bounds().unwrap().max.x, model.cameras()[0].node()), (1.0, Some(0)));
}

#[test]
fn pointers_animate_nodes_cameras_and_visibility() {
    let mut gltf = Gltf::triangle();
    gltf.push(
        "cameras",
        json!({ "type": "perspective", "perspective": { "yfov": 1.0, "znear": 0.5 } }),
    );
    gltf.animate("/nodes/0/scale", &[0., 1.], "VEC3", &[1., 1., 1., 3., 3., 3.]);
    gltf.animate("/cameras/0/perspective/yfov", &[0., 1.], "SCALAR", &[0.4, 1.2]);
    gltf.animate("/cameras/0/perspective/znear", &[0., 1.], "SCALAR", &[1., 3.]);
    gltf.animate("/nodes/0/extensions/KHR_node_visibility/visible", &[0., 1.], "SCALAR", &[1., 0.]);
    gltf.json["animations"][0]["samplers"][3]["interpolation"] = "STEP".into();
    gltf.animate("/extras/mood", &[0., 2.], "SCALAR", &[0., 1.]);
    let mut model = gltf.open();
    assert_eq!(model.clips()[0].duration(), Time::millis(2000));
    assert_eq!(
        model.warnings()[0].to_string(),
        "animating /extras/mood is not supported, so it stays still"
    );

    model.set_clip(0, 0.5).unwrap();
    assert_vertices(&model, &[[0., 0., 0.], [2., 0., 0.], [0., 2., 0.]]);
    let frustum = model.frustum(0).unwrap();
    assert!((frustum.window(1.0, 1.0).max.y - 0.4f32.tan()).abs() < 1e-6);
    assert_eq!(frustum.near(), 2.0);
    model.set_clip(0, 1.0).unwrap();
    assert_vertices(&model, &[]);
}

#[test]
fn nodes_as_deep_as_the_limit_need_no_recursion() {
    let mut gltf = Gltf::triangle();
    let link = |child| json!({ "children": [child], "translation": [0, 0, 1] });
    gltf.json["nodes"] = (1..4096).map(link).chain([json!({ "mesh": 0 })]).collect();
    let bytes = gltf.glb();
    let read = move || Model::from_bytes(&bytes).unwrap().posed_bounds().unwrap().max.z;
    let small_stack = std::thread::Builder::new().stack_size(128 << 10);
    assert_eq!(small_stack.spawn(read).unwrap().join().unwrap(), 4095.0);
}

#[cfg(feature = "meshopt")]
pub fn meshopt_file(version: u8) -> Gltf {
    use optimesh::{indexcodec::encode_index_buffer, vertexcodec::encode_vertex_buffer_level};

    let packed = |encode: &dyn Fn(&mut [u8]) -> usize| {
        let mut room = [0; 1024];
        let length = encode(&mut room);
        room[..length].to_vec()
    };
    let vertices = |bytes: &[u8], count, stride| {
        packed(&|room| encode_vertex_buffer_level(room, bytes, count, stride, 2, version.into()))
    };
    let mut gltf = Gltf::triangle();
    let positions = vertices(&bytes_of(&[0., 0., 0., 2., 0., 0., 0., 3., 0.]), 3, 12);
    let indices = packed(&|room| encode_index_buffer(room, &[0, 1, 2]));
    // A quarter turn clockwise about Z, with w left out: its z is negative and full scale.
    let turn = [0, 0, -2047, 2047i16].map(i16::to_le_bytes);
    let turn = vertices(turn.as_flattened(), 1, 8);

    gltf.animate("rotation", &[0.0], "VEC4", &[0.0; 4]);
    gltf.primitive()["indices"] = gltf.accessor("SCALAR", 5123, 3, &[0; 6]).into();
    let rotation = &mut gltf.json["accessors"][2];
    (rotation["componentType"], rotation["normalized"]) = (5122.into(), true.into());
    for (view, stream, mode, filter, count, stride) in [
        (0, positions, "ATTRIBUTES", "NONE", 3, 12),
        (2, turn, "ATTRIBUTES", "QUATERNION", 1, 8),
        (3, indices, "TRIANGLES", "NONE", 3, 2),
    ] {
        let packed = json!({
            "buffer": 0, "byteOffset": gltf.buffer.len(), "byteLength": stream.len(),
            "mode": mode, "filter": filter, "count": count, "byteStride": stride,
        });
        gltf.view(&stream);
        let name = ["EXT_meshopt_compression", "KHR_meshopt_compression"][usize::from(version)];
        gltf.json["extensionsRequired"] = json!([name]);
        gltf.json["bufferViews"][view] =
            json!({ "buffer": 1, "byteLength": count * stride, "extensions": { name: packed } });
    }
    gltf.json["buffers"] = json!([{ "byteLength": gltf.buffer.len() }, { "byteLength": 64 }]);
    gltf
}

#[test]
#[cfg(feature = "meshopt")]
fn both_versions_of_meshopt_decode_with_their_filters() {
    for version in [0, 1] {
        let mut model = meshopt_file(version).open();
        model.set_clip(0, 0.0).unwrap();
        assert_vertices(&model, &[[0., 0., 0.], [0., -2., 0.], [3., 0., 0.]]);
    }
}
