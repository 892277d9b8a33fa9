//! Real models under one environment, against the pictures that three.js draws of them.

use std::path::Path;

use kinora::draw::EnvironmentMap;
use kinora::import::{Asset, Preview};
use serde_json::Value;

use super::*;
use crate::support::corpus;

const BACKGROUND: f32 = 128.0;

/// The means of squares of 4×4 pixels.
fn reduced(image: &Image) -> Vec<Vec3> {
    let (across, down) = (image.width() / 4, image.height() / 4);
    let color =
        |x, y| image.pixel(x, y).map(|[r, g, b, _]| vec3(r.into(), g.into(), b.into())).unwrap();
    let mean = |n: u32| {
        (0..16).map(|k| color(n % across * 4 + k % 4, n / across * 4 + k / 4)).sum::<Vec3>() / 16.0
    };
    (0..across * down).map(mean).collect()
}

/// The mean difference of the channels, in 255ths, where the reference shows its model.
fn difference(found: &Image, reference: &Image) -> f32 {
    let pairs = reduced(found).into_iter().zip(reduced(reference));
    let shown = pairs.filter(|(_, expected)| (expected - BACKGROUND).abs().max_element() > 2.0);
    let gaps: Vec<_> =
        shown.map(|(found, expected)| (found - expected).abs().element_sum() / 3.0).collect();
    gaps.iter().sum::<f32>() / gaps.len() as f32
}

fn picture(view: &Value, folder: &Path, environment: &EnvironmentMap) -> Image {
    let number = |value: &Value| value.as_f64().unwrap() as f32;
    let point = |key: &str| Vec3::from([0, 1, 2].map(|axis| number(&view[key][axis])));
    let preview = Preview::new()
        .clip("none")
        .size(number(&view["size"][0]) as u32, number(&view["size"][1]) as u32)
        .background(Color::hex(0x808080))
        .environment(environment.clone())
        .tone_map(ToneMap::Neutral)
        .without_lights()
        .without_ground()
        .eye(point("eye"))
        .target(point("target"))
        .field_of_view(degrees(number(&view["fov"])));
    let asset = Asset::open(folder.join(view["file"].as_str().unwrap())).unwrap();
    assert_eq!(asset.warnings(), []);
    let mut list = DrawList::default();
    Engine::new(preview.stage(&asset).unwrap()).unwrap().draw(&mut list);
    CpuRenderer::new().image(&list).unwrap()
}

/// Saves a picture, if `KINORA_PICTURES` names a folder for them.
fn keep(name: &str, image: &Image) {
    if let Some(folder) = std::env::var_os("KINORA_PICTURES") {
        image.save_png(Path::new(&folder).join(format!("{name}.png"))).unwrap();
    }
}

#[test]
#[ignore = "needs the corpus"]
fn real_materials_look_as_they_do_in_three_js() {
    let folder = corpus("../samples/looks");
    let views: Vec<Value> =
        serde_json::from_slice(&std::fs::read(folder.join("views.json")).unwrap()).unwrap();
    let environment = EnvironmentMap::open(folder.join("studio.hdr")).unwrap();
    let misses = views.iter().filter(|view| {
        let (name, tolerance) =
            (view["name"].as_str().unwrap(), view["tolerance"].as_f64().unwrap());
        let found = picture(view, &folder, &environment);
        keep(name, &found);
        let difference =
            difference(&found, &Image::open(folder.join(format!("{name}.png"))).unwrap());
        println!("{name}: {difference:.2} of {tolerance}");
        f64::from(difference) > tolerance
    });
    assert_eq!(misses.map(|view| &view["name"]).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(views.len(), 11);
}
