//! Materials, lights and cameras from a file, as the software renderer shows them.
#![cfg(feature = "cpu")]

use std::f32::consts::{FRAC_PI_2, PI};

use kinora::draw::DrawList;
use kinora::prelude::*;
use kinora::render::CpuRenderer;
use serde_json::{Value, json};

use crate::corpus::files;
use crate::support::corpus;
use crate::writer::Gltf;

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const NOTHING: [u8; 4] = [0; 4];

/// A square that fills the view of the file's camera, with (0, 0) at its top left.
pub fn square(material: Value) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.attribute("POSITION", "VEC3", &[-1., -1., 0., 1., -1., 0., -1., 1., 0., 1., 1., 0.]);
    gltf.attribute("TEXCOORD_0", "VEC2", &[0., 1., 1., 1., 0., 0., 1., 0.]);
    gltf.primitive()["mode"] = 5.into();
    gltf.texture(&[RED, BLUE]);
    gltf.primitive()["material"] = gltf.push("materials", material).into();
    let lens = json!({ "xmag": 7, "ymag": 1, "znear": 0.1, "zfar": 9 });
    gltf.push("cameras", json!({ "type": "orthographic", "orthographic": lens }));
    gltf.push("nodes", json!({ "camera": 0, "translation": [0, 0, 3] }));
    gltf.json["scenes"] = Value::Null;
    gltf
}

fn unlit(pbr: Value) -> Gltf {
    square(json!({ "pbrMetallicRoughness": pbr, "extensions": { "KHR_materials_unlit": {} } }))
}

pub fn picture(mut engine: Engine, side: u32) -> Image {
    let mut list = DrawList::new(side, side);
    engine.draw(&mut list);
    assert_eq!(list.warnings(), []);
    CpuRenderer::new().image(&list).unwrap()
}

/// A pixel in the top left, top right, bottom left and bottom right quarters.
pub fn quarters(gltf: &Gltf, time: f64) -> [[u8; 4]; 4] {
    let (mut stage, model) = (Stage::new(), gltf.open());
    let animated = !model.clips().is_empty();
    let model = stage.add(model);
    stage.set_camera(model, model);
    if animated {
        stage.play(model.clip(0));
    }
    let mut engine = Engine::new(stage).unwrap();
    engine.seek(time).unwrap();
    let image = picture(engine, 16);
    [(2, 2), (13, 2), (2, 13), (13, 13)].map(|(x, y)| image.pixel(x, y).unwrap())
}

#[test]
fn texture_transforms_and_coordinate_sets_place_the_picture() {
    let mapped = |info: Value| unlit(json!({ "baseColorTexture": info }));
    let moved = |change: Value| {
        mapped(json!({ "index": 0, "extensions": { "KHR_texture_transform": change } }))
    };
    assert_eq!(quarters(&mapped(json!({ "index": 0 })), 0.0), [RED, BLUE, RED, BLUE]);
    assert_eq!(quarters(&moved(json!({ "offset": [0.5, 0] })), 0.0), [BLUE, RED, BLUE, RED]);
    // The specification's matrix has u' = u cos r + v sin r.
    assert_eq!(quarters(&moved(json!({ "rotation": FRAC_PI_2 })), 0.0), [RED, RED, BLUE, BLUE]);

    let mut clamped = moved(json!({ "offset": [0.5, 0] }));
    clamped.json["samplers"][0]["wrapS"] = 33071.into();
    assert_eq!(quarters(&clamped, 0.0), [BLUE; 4]);
    let mut fourth = mapped(json!({ "index": 0, "texCoord": 3 }));
    fourth.attribute("TEXCOORD_3", "VEC2", &[1., 0., 0., 0., 1., 0., 0., 0.]);
    assert_eq!(quarters(&fourth, 0.0), [BLUE, RED, BLUE, RED]);
}

#[test]
#[cfg(feature = "webp")]
fn a_webp_texture_is_preferred_to_its_fallback() {
    let mut bytes = Vec::new();
    let encoder = image_webp::WebPEncoder::new(&mut bytes);
    encoder.encode([BLUE, RED].as_flattened(), 2, 1, image_webp::ColorType::Rgba8).unwrap();
    let mut gltf = unlit(json!({ "baseColorTexture": { "index": 0 } }));
    let view = gltf.view(&bytes);
    let image = gltf.push("images", json!({ "bufferView": view, "mimeType": "image/webp" }));
    gltf.json["textures"][0]["extensions"] = json!({ "EXT_texture_webp": { "source": image } });
    assert_eq!(quarters(&gltf, 0.0), [BLUE, RED, BLUE, RED]);
}

#[test]
fn alpha_modes_and_vertex_colours_count() {
    for (mode, alpha) in [("OPAQUE", 255), ("MASK", 0), ("BLEND", 102)] {
        let mut gltf = unlit(json!({ "baseColorFactor": [1, 1, 1, 0.4] }));
        gltf.json["materials"][0]["alphaMode"] = mode.into();
        assert_eq!(quarters(&gltf, 0.0)[0][3], alpha, "{mode}");
    }
    let mut gltf = unlit(json!({}));
    gltf.attribute("COLOR_0", "VEC3", &[0., 0., 1.].repeat(4));
    assert_eq!(quarters(&gltf, 0.0), [BLUE; 4]);
}

#[test]
fn pointers_animate_a_colour_and_the_camera() {
    let mut gltf = unlit(json!({}));
    let colour = "/materials/0/pbrMetallicRoughness/baseColorFactor";
    gltf.animate(colour, &[0., 1.], "VEC4", &[1., 0., 0., 1., 0., 0., 1., 1.]);
    gltf.animate("/nodes/1/translation", &[1., 2.], "VEC3", &[0., 0., 3., 1., 0., 3.]);
    gltf.animate("/cameras/0/orthographic/ymag", &[2., 3.], "SCALAR", &[1., 9.]);
    // Half-way in linear light is 188 in sRGB.
    assert_eq!(quarters(&gltf, 0.5), [[188, 0, 188, 255]; 4]);
    assert_eq!(quarters(&gltf, 2.0), [BLUE, NOTHING, BLUE, NOTHING]);
    assert_eq!(quarters(&gltf, 3.0), [NOTHING; 4]);
}

#[test]
fn a_mirror_keeps_the_front_in_front_skinned_or_not() {
    for skinned in [false, true] {
        for (scale, seen) in [([-1, 1, 1], [BLUE, RED, BLUE, RED]), ([1, 1, -1], [NOTHING; 4])] {
            let mut gltf = unlit(json!({ "baseColorTexture": { "index": 0 } }));
            gltf.json["nodes"][0]["scale"] = json!(scale);
            if skinned {
                gltf.attribute("JOINTS_0", "VEC4", &[0.0; 16]);
                gltf.attribute("WEIGHTS_0", "VEC4", &[1., 0., 0., 0.].repeat(4));
                gltf.json["nodes"][0]["skin"] = gltf.push("skins", json!({ "joints": [0] })).into();
            }
            assert_eq!(quarters(&gltf, 0.0), seen, "{scale:?}, skinned: {skinned}");
            gltf.json["materials"][0]["doubleSided"] = true.into();
            assert_eq!(quarters(&gltf, 0.0)[0][3], 255);
        }
    }
}

#[test]
fn lights_shine_in_their_units_and_daylight_is_exposed() {
    let lit = |light: Value, material: Value| {
        let mut gltf = square(material);
        gltf.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [light] } });
        gltf.json["nodes"][1]["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });
        quarters(&gltf, 0.0)[0]
    };
    let matt = |grey: f32| json!({ "pbrMetallicRoughness": { "metallicFactor": 0, "baseColorFactor": [grey, grey, grey, 1] } });
    let sun = |lux: f32| json!({ "type": "directional", "color": [0, 1, 0], "intensity": lux });
    // Half of white is 188 in sRGB, give or take the sheen.
    for pixel in [lit(sun(PI / 2.0), matt(1.0)), lit(sun(1e5), matt(0.25))] {
        assert!(pixel[0] == 0 && pixel[1].abs_diff(188) <= 5, "{pixel:?}");
    }
    let spot =
        |cone: f32| json!({ "type": "spot", "intensity": 15, "spot": { "outerConeAngle": cone } });
    assert!(lit(spot(1.0), matt(1.0))[0] > 120);
    assert_eq!(lit(spot(0.1), matt(1.0)), [0, 0, 0, 255]);

    let strength = json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 4 } });
    let glowing = json!({ "emissiveFactor": [0.125, 0, 0], "extensions": strength });
    assert_eq!(lit(sun(0.0), glowing), [188, 0, 0, 255]);
}

#[test]
fn a_metal_is_not_black() {
    let pixel = quarters(&square(json!({})), 0.0)[0];
    assert!(pixel[..3].iter().all(|&part| part > 100), "{pixel:?}");
}

#[test]
#[ignore = "needs the corpus"]
fn every_corpus_model_draws_something() {
    for path in files(&corpus("gltf"), &[".glb", ".gltf"]) {
        let mut stage = Stage::new();
        stage.add(Model::open(&path).unwrap().fit(6.0).turned([1.0, -1.0, 0.0], degrees(35.0)));
        let image = picture(Engine::new(stage).unwrap(), 64);
        let covered = image.pixels().chunks(4).filter(|pixel| pixel[3] > 0).count();
        assert!(covered > 30, "{}: {covered} pixels", path.display());
    }
}
