//! The extensions that add to a material, variants and instances.
#![cfg(feature = "cpu")]

use kinora::prelude::*;
use serde_json::{Value, json};

use crate::looks::{quarters, square};
use crate::writer::Gltf;

fn plain(color: [f32; 4]) -> Value {
    json!({ "pbrMetallicRoughness": { "baseColorFactor": color }, "extensions": { "KHR_materials_unlit": {} } })
}

#[test]
fn a_variant_changes_the_materials_that_it_maps_and_the_next_changes_them_back() {
    let mut gltf = square(plain([1.0, 0.0, 0.0, 1.0]));
    let mut mapped = plain([1.0; 4]);
    mapped["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0, "texCoord": 3 });
    gltf.attribute("TEXCOORD_3", "VEC2", &[0.75, 0.5].repeat(4));
    let mapping = json!({ "material": gltf.push("materials", mapped), "variants": [1] });
    gltf.primitive()["extensions"] = json!({ "KHR_materials_variants": { "mappings": [mapping] } });
    gltf.json["extensions"] = json!({ "KHR_materials_variants": { "variants": [{ "name": "red" }, { "name": "blue" }] } });
    let shown = |model: Model| {
        let mut stage = Stage::new();
        let model = stage.add(model);
        stage.set_camera(model, model);
        crate::looks::picture(Engine::new(stage).unwrap(), 4).pixel(0, 0).unwrap()
    };
    let blue = gltf.open().with_variant("blue").unwrap();
    let models = [gltf.open(), blue.clone(), blue.with_variant(0).unwrap()];
    assert_eq!(models.map(shown), [RED, BLUE, RED].map(Color::to_rgba8));
    assert!(gltf.open().with_variant("green").unwrap_err().to_string().contains("blue"));
}

#[test]
fn instances_are_scaled_turned_and_moved_within_their_node() {
    let mut gltf = Gltf::triangle();
    let half = 0.5_f32.sqrt();
    let attributes = json!({
        "TRANSLATION": gltf.floats("VEC3", &[0., 0., 0., 5., 0., 0.]),
        "ROTATION": gltf.floats("VEC4", &[0., 0., 0., 1., 0., 0., half, half]),
        "SCALE": gltf.floats("VEC3", &[1., 1., 1., 3., 1., 1.]),
    });
    gltf.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } });
    gltf.json["nodes"][0]["scale"] = json!([2, 2, 2]);
    let model = gltf.open();
    assert_eq!((model.posed_vertices().count(), model.nodes().len()), (6, 1));
    assert!(model.posed_bounds().unwrap().max.abs_diff_eq(vec3(10.0, 6.0, 0.0), 1e-5));

    gltf.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["SCALE"] =
        0.into();
    assert!(
        Model::from_bytes(&gltf.glb())
            .unwrap_err()
            .to_string()
            .contains("same number of instances")
    );
}

#[test]
fn specular_glossiness_wins_over_its_fallback() {
    let glossy = json!({ "diffuseTexture": { "index": 0 }, "specularFactor": [0, 0, 0], "glossinessFactor": 0 });
    let fallback = json!({ "baseColorFactor": [0, 1, 0, 1] });
    let gltf = square(
        json!({ "pbrMetallicRoughness": fallback, "extensions": { "KHR_materials_pbrSpecularGlossiness": glossy } }),
    );
    let [left, right, ..] = quarters(&gltf, 0.0);
    assert!(
        left[0] > 200 && left[1].max(left[2]) < 10 && right[2] > 200 && right[1] < 10,
        "{left:?} {right:?}"
    );
}

#[test]
fn a_clip_can_turn_a_material_to_glass() {
    let extensions = json!({ "KHR_materials_transmission": {}, "KHR_materials_ior": { "ior": 1 } });
    let mut gltf = square(
        json!({ "pbrMetallicRoughness": { "metallicFactor": 0 }, "extensions": extensions }),
    );
    gltf.animate(
        "/materials/0/extensions/KHR_materials_transmission/transmissionFactor",
        &[0., 1.],
        "SCALAR",
        &[0., 1.],
    );
    let [start, end] = [0.0, 1.0].map(|time| quarters(&gltf, time)[0][3]);
    assert!(start == 255 && end < 12, "{start} and {end}");
}

#[test]
fn a_required_material_extension_that_is_not_drawn_only_warns() {
    let mut gltf = square(
        json!({ "extensions": { "KHR_materials_iridescence": { "iridescenceFactor": 1 } } }),
    );
    gltf.json["extensionsRequired"] = json!(["KHR_materials_iridescence"]);
    let warnings = gltf.open().warnings().to_vec();
    assert!(
        matches!(&warnings[..], [only] if only.to_string().contains("KHR_materials_iridescence"))
    );
    assert_eq!(quarters(&gltf, 0.0), quarters(&square(json!({})), 0.0));
}

#[test]
fn a_light_is_exposed_for_its_peak_and_a_hidden_one_leaves_the_dark() {
    let mut gltf = square(
        json!({ "pbrMetallicRoughness": { "metallicFactor": 0, "baseColorFactor": [0.2, 0.2, 0.2, 1] } }),
    );
    gltf.json["extensions"] =
        json!({ "KHR_lights_punctual": { "lights": [{ "type": "directional", "intensity": 0 }] } });
    let lamp =
        gltf.push("nodes", json!({ "extensions": { "KHR_lights_punctual": { "light": 0 } } }));
    gltf.animate(
        "/extensions/KHR_lights_punctual/lights/0/intensity",
        &[0., 1.],
        "SCALAR",
        &[0., 50_000.],
    );
    // Its peak is dimmed to 2, so half way it gives a fifth, and a hundredth more of gloss.
    assert!(quarters(&gltf, 0.5)[0][0].abs_diff(126) <= 1, "{:?}", quarters(&gltf, 0.5));
    gltf.json["nodes"][lamp]["extensions"]["KHR_node_visibility"] = json!({ "visible": false });
    assert_eq!(quarters(&gltf, 0.5)[0], [0, 0, 0, 255]);
}

#[test]
fn a_far_plane_is_as_far_as_the_file_says() {
    for far in [json!(1e4), Value::Null] {
        let mut gltf = square(plain([1.0, 0.0, 0.0, 1.0]));
        gltf.json["cameras"][0] = json!({ "type": "perspective", "perspective": { "yfov": 1, "znear": 1e-4, "zfar": far } });
        (gltf.json["nodes"][0]["translation"], gltf.json["nodes"][0]["scale"]) =
            (json!([0, 0, -5000]), json!([9000, 9000, 1]));
        assert_eq!(quarters(&gltf, 0.0)[0], RED.to_rgba8());
    }
}
