//! Files that are damaged, too large, or merely saved in an unusual way.

use kinora::Error;
use kinora::import::{ImportOptions, Limit};
use kinora::prelude::*;
use serde_json::{Value, json};

use crate::writer::{Gltf, assert_vertices, bytes_of, png};

/// The kitchen sink with `value` at `pointer`, whose last step need not exist yet.
fn changed(pointer: &str, value: Value) -> Gltf {
    let mut gltf = Gltf::kitchen_sink();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    match gltf.json.pointer_mut(parent).unwrap() {
        Value::Array(items) => items[key.parse::<usize>().unwrap()] = value,
        object => object[key] = value,
    }
    gltf
}

fn message(gltf: &Gltf) -> String {
    Model::from_bytes(&gltf.glb()).unwrap_err().to_string()
}

#[test]
fn an_error_names_its_place() {
    let primitive = |rest: &str| format!("/meshes/0/primitives/0/{rest}");
    let cases = [
        (
            primitive("attributes/POSITION"),
            json!(99),
            "meshes[0].primitives[0].attributes.POSITION is 99, which is out of range",
        ),
        (
            primitive("indices"),
            json!(8),
            "accessors[8].componentType is not an unsigned integer type",
        ),
        (
            primitive("material"),
            json!(-1),
            "meshes[0].primitives[0].material is -1, which is out of range",
        ),
        (primitive("mode"), json!(7), "meshes[0].primitives[0].mode is 7, which is out of range"),
        (
            "/accessors/0/count".into(),
            json!(4),
            "accessors[0] ends at byte 48, which is out of range",
        ),
        ("/bufferViews/0/byteLength".into(), json!(1e9), "bufferViews[0] ends at byte 1000000000"),
        ("/bufferViews/0/byteStride".into(), json!(4), "accessors[0] has elements of 12 bytes"),
        ("/nodes/2/children".into(), json!([1]), "is its own ancestor"),
        (
            "/nodes/2/translation/1".into(),
            json!(1e39),
            "nodes[2].translation[1] is 1e39, which is not finite",
        ),
        ("/textures/0/source".into(), json!(4), "textures[0].source is 4, which is out of range"),
        (
            "/extensionsRequired".into(),
            json!(["ACME_fur"]),
            "the required extension ACME_fur is not supported",
        ),
        ("/asset/version".into(), json!("1.0"), "glTF version 1.0 is not supported"),
        (
            "/buffers".into(),
            json!([{ "uri": "/model.bin" }]),
            "at buffers[0].uri, the absolute reference",
        ),
    ];
    for (pointer, value, expected) in cases {
        let found = message(&changed(&pointer, value));
        assert!(found.contains(expected), "{pointer}: {found}");
    }
}

#[test]
fn a_flaw_that_viewers_get_past_is_a_warning_that_names_its_place() {
    let primitive = |rest: &str| format!("/meshes/0/primitives/0/{rest}");
    let sheared = json!([1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
    let cases = [
        (
            primitive("attributes/NORMAL"),
            json!(3),
            "accessors[3].type is VEC2, but meshes[0].primitives[0].attributes.NORMAL needs VEC3",
        ),
        (
            "/accessors/0/count".into(),
            json!(2),
            "a vertex index in meshes[0].primitives[0].indices is 2",
        ),
        ("/accessors/2/count".into(), json!(2), "NORMAL has 2 elements for 3 vertices"),
        (
            "/accessors/6/sparse/count".into(),
            json!(2),
            "accessors[6].sparse.indices ends at byte 2",
        ),
        ("/cameras/0/perspective/yfov".into(), json!(60), "cameras[0].perspective.yfov is 60"),
        (
            "/animations/0/channels/0/target/node".into(),
            json!(9),
            "animations[0].channels[0].target.node is 9",
        ),
        (
            "/animations/0/samplers/1/interpolation".into(),
            json!("CUBICSPLINE"),
            "samplers[1].output has 12 numbers, where 3 keys need 36",
        ),
        (
            "/animations/0/samplers/2/input".into(),
            json!(13),
            "accessors[13] has key times out of order: 0.5 s follows 1 s",
        ),
        (
            "/accessors/7/count".into(),
            json!(1),
            "skins[0].inverseBindMatrices has 1 matrices for 2 joints",
        ),
        ("/skins/0/joints".into(), json!([1]), "a joint index in meshes[0], on nodes[0], is 1"),
        (
            "/nodes/3/children".into(),
            json!([2]),
            "nodes[3].children[0] is node 2, which is a child of node 1 too",
        ),
        ("/scene".into(), json!(1), "scene is 1, which is out of range"),
        (
            "/images/0".into(),
            json!({ "uri": "C:\\fur.png" }),
            "images[0] is left out: the absolute reference",
        ),
        ("/asset/minVersion".into(), json!("2.9"), "needs glTF 2.9"),
        ("/nodes/3/matrix".into(), sheared, "nodes[3].matrix has shear"),
        ("/nodes/1/extensions".into(), json!({"ACME_undeclared": {}}), "ACME_undeclared"),
        ("/animations/0/samplers/1/interpolation".into(), json!("BOUNCE"), "so it is linear"),
    ];
    for (pointer, value, expected) in cases {
        let found = format!("{:?}", changed(&pointer, value).open().warnings());
        assert!(found.contains(expected), "{pointer}: {found}");
    }
}

#[test]
fn any_float_of_the_buffer_may_be_nan() {
    let (clean, mut mended) = (Gltf::kitchen_sink(), 0);
    let floats = clean.json["accessors"].as_array().unwrap().iter();
    for accessor in floats.filter(|accessor| accessor["componentType"] == 5126) {
        let Some(view) = accessor["bufferView"].as_u64() else { continue };
        let view = &clean.json["bufferViews"][view as usize];
        let [start, length] =
            ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap_or(0));
        for at in (start as usize..(start + length) as usize).step_by(4) {
            let mut gltf = Gltf::kitchen_sink();
            gltf.buffer[at..at + 4].copy_from_slice(&bytes_of(&[f32::NAN]));
            let mut model = gltf.open();
            mended += usize::from(format!("{:?}", model.warnings()).contains("not finite (NaN)"));
            model.set_clip(0, 0.3).unwrap();
            assert!(model.posed_vertices().all(|vertex| vertex.is_finite()), "byte {at}");
        }
    }
    assert!(mended > 80, "{mended}");
    let mut gltf = Gltf::kitchen_sink();
    gltf.buffer[12..16].copy_from_slice(&bytes_of(&[f32::NAN]));
    assert_eq!(gltf.open().posed_vertices().count(), 0, "its one triangle has no place");
}

#[test]
fn harmless_flaws_warn_at_most() {
    let clean: Vec<_> = Gltf::kitchen_sink().open().posed_vertices().map(Into::into).collect();
    let cases = [
        ("/extensionsUsed", json!(["ACME_fur"]), Some("the extension ACME_fur")),
        ("/images/0", json!({}), Some("images[0] is left out")),
        ("/images/0/bufferView", json!(0), Some("images[0] is left out")),
        ("/textures/0", json!({}), Some("textures[0] has no image")),
        ("/animations/0/channels/0/target/path", json!("mood"), Some("animating mood")),
        ("/animations/0/channels/0/target/node", Value::Null, None),
        ("/nodes/1/rotation", json!([0, 0, 0, 2]), None),
        ("/nodes/0/weights", json!([0.25, 1, 1]), None),
        ("/nodes/1/children", json!([2, 2]), None),
        ("/scenes", Value::Null, None),
        ("/bufferViews/0/byteStride", json!(0), None),
        ("/accessors/0/count", json!(3.0), None),
        ("/asset/version", json!(2), None),
    ];
    for (pointer, value, warning) in cases {
        let model = changed(pointer, value).open();
        assert_vertices(&model, &clean);
        let warnings: Vec<_> = model.warnings().iter().map(ToString::to_string).collect();
        let as_expected =
            warning.map_or(warnings.is_empty(), |part| warnings.concat().contains(part));
        assert!(as_expected, "{pointer}: {warnings:?}");
    }
}

#[test]
fn each_limit_holds_and_names_its_flag() {
    let bytes = Gltf::kitchen_sink().glb();
    let limits = [
        (Limit::Nodes, 4, "--max-nodes"),
        (Limit::Depth, 2, "--max-depth"),
        (Limit::Vertices, 3, "--max-vertices"),
        (Limit::Keys, 7, "--max-keys"),
        (Limit::Clips, 1, "--max-clips"),
        (Limit::Joints, 2, "--max-joints"),
        (Limit::MorphTargets, 1, "--max-morph-targets"),
        (Limit::ImageSide, 1, "--max-image-side"),
    ];
    for (limit, enough, flag) in limits {
        let open = |most| Model::from_bytes_with(&bytes, &ImportOptions::new().limit(limit, most));
        assert!(open(enough).is_ok(), "{limit:?}");
        assert!(open(enough - 1).unwrap_err().to_string().ends_with(flag), "{limit:?}");
    }
    // An accessor with no view costs the file nothing, whatever its count.
    let empty = json!({ "type": "MAT4", "componentType": 5126, "count": 1u64 << 40 });
    let error = Model::from_bytes(&changed("/accessors/7", empty).glb()).unwrap_err();
    assert!(matches!(error, Error::Limit { flag: "--max-decoded-bytes", .. }), "{error}");
}

#[test]
fn files_as_people_save_them_read_as_clean_ones() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    };
    let gltf = changed("/images/0", json!({ "uri": "..\\my maps\\red.PNG" }));
    write("my maps/red.PNG", &png(&[[255, 0, 0, 255]]));
    write("café/the data.bin", &gltf.buffer);
    let text = gltf.text("the%20data.bin");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let embedded: String = gltf.buffer.iter().map(|byte| format!("%{byte:02x}")).collect();
    let forms: [Vec<u8>; 7] = [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        text.replace("5126", "5126.0").replace("\"count\": 3", "\"count\": 3e0").into(),
        gltf.text(&format!("data:application/gltf-buffer,{embedded}")).into(),
        gltf.glb(),
    ];
    let clean: Vec<_> = Gltf::kitchen_sink().open().posed_vertices().map(Into::into).collect();
    for form in forms {
        let model = Model::open(write("café/MODEL.TXT", &form)).unwrap();
        assert_eq!((model.warnings(), model.find_node("knée").unwrap()), (&[][..], 2));
        assert_vertices(&model, &clean);
    }

    let alone = write("alone/deeper/model.gltf", text.as_bytes());
    assert!(Model::open(&alone).unwrap_err().to_string().contains("the data.bin"));
    write("alone/deeper/the data.bin", &gltf.buffer);
    assert!(Model::open(&alone).unwrap().warnings()[0].to_string().contains("red.PNG"));
    let pointer = write("big.glb", b"version https://git-lfs.github.com/spec/v1\nsize 9\n");
    assert!(Model::open(pointer).unwrap_err().to_string().contains("Git LFS"));
}
