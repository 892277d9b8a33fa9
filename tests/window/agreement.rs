//! The two renderers draw the same picture.

use kinora::draw::DrawList;
use kinora::import::{Asset, Preview};
use kinora::prelude::*;
use kinora::render::CpuRenderer;

use crate::difference::{Difference, MEAN};
use crate::gallery::EXHIBITS;
use crate::headless::{Api, Headless};
use crate::{authored, finished, support::corpus};

/// A model of small triangles whose sampler picks the nearest texel, and its share. Where a triangle
/// covers part of a pixel, the driver chooses the point at which that texel is picked.
const UNFILTERED: (&str, f64) = ("gltf/CesiumMan.glb", 0.0022);

fn recorded(build: impl FnOnce(&mut Stage)) -> DrawList {
    let (mut stage, mut list) = (Stage::new(), DrawList::new(480, 270));
    build(&mut stage);
    stage.take_error().unwrap();
    stage.draw(&mut list, &View::default());
    list
}

/// Holds each list to the tolerance. `KINORA_PICTURES` names a folder to keep the pairs in.
fn compare(api: Api, lists: impl IntoIterator<Item = (String, DrawList)>) {
    let (mut gpu, mut cpu) = (Headless::new(api), CpuRenderer::new());
    let mut failures = Vec::new();
    for (name, list) in lists {
        let (expected, found) = (cpu.image(&list).unwrap(), gpu.image(&list));
        let pixels = expected.pixels().as_chunks::<4>().0;
        assert!(pixels.iter().any(|pixel| *pixel != pixels[0]), "{name} is blank");
        if let Some(folder) = std::env::var_os("KINORA_PICTURES") {
            let header = format!(
                "P7\nWIDTH {}\nHEIGHT {}\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n",
                found.width(),
                found.height()
            );
            for (side, image) in [("cpu".into(), &expected), (format!("{api:?}"), &found)] {
                let file = format!("{}.{side}.pam", name.replace([' ', '/'], "_"));
                let bytes = [header.as_bytes(), image.pixels()].concat();
                std::fs::write(std::path::Path::new(&folder).join(file), bytes).unwrap();
            }
        }
        let difference = Difference::between(&expected, &found);
        println!(
            "{api:?} {name}: mean {:.3}, outliers {:.3}%",
            difference.mean,
            difference.outliers * 100.0
        );
        let is_excused =
            name == UNFILTERED.0 && difference.mean <= MEAN && difference.outliers <= UNFILTERED.1;
        if !difference.is_tolerable() && !is_excused {
            failures.push((name, difference));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

fn gallery() -> impl Iterator<Item = (String, DrawList)> {
    EXHIBITS
        .iter()
        .chain(finished::EXHIBITS)
        .map(|&(name, build)| (name.to_owned(), recorded(build)))
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn every_drawable_agrees_on_opengl() {
    compare(Api::Core33, gallery());
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn every_drawable_agrees_on_opengl_es() {
    compare(Api::Es3, gallery());
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn every_drawable_agrees_on_opengl_3_1() {
    const VERSION: &str = "MESA_GL_VERSION_OVERRIDE";
    if std::env::var_os(VERSION).is_some() {
        return compare(Api::Gl31, gallery());
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again.args(["--ignored", "every_drawable_agrees_on_opengl_3_1"]).env(VERSION, "3.1");
    let output = again.output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
}

/// What a stage shows at `seconds`.
fn at(stage: Stage, seconds: f64) -> DrawList {
    let (mut engine, mut list) = (Engine::new(stage).unwrap(), DrawList::new(480, 270));
    engine.seek(seconds).unwrap();
    engine.draw(&mut list);
    list
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn shapes_text_and_svg_agree_half_way_through_their_effects() {
    let list = |(name, stage)| (format!("authored {name}"), at(stage, authored::MOMENT));
    compare(Api::Core33, authored::stages().map(list));
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn layers_agree_during_every_transition() {
    let transitions = [
        ("fade", Transition::fade(1.0)),
        ("cross-fade", Transition::cross_fade(1.0)),
        ("wipe", Transition::wipe(1.0, [1.0, 0.0])),
        ("slide", Transition::slide(1.0, [0.0, -1.0])),
        ("spin", Transition::spin(1.0)),
    ];
    let list = |(name, transition): (&str, _)| {
        let mut stage = Stage::new();
        let [first, second] = [(NAVY, 0.0), (TEAL, 2.0)].map(|(color, x)| {
            let layer = stage.add_layer("scene");
            stage.add_to(layer, Background::new(color));
            stage.add_to(
                layer,
                Solid::torus(3.0, 1.0).turned(Vec3::X, degrees(60.0)).at(x, 0.0, 0.0),
            );
            stage.add_to(layer, Text::new("A scene").size(2.0).fill(GOLD).at(x, 0.0, 0.0));
            layer
        });
        stage.timeline().scene(first, wait(2.0)).transition(transition).scene(second, wait(2.0));
        (name.to_owned(), at(stage, 1.35))
    };
    compare(Api::Core33, transitions.map(list));
}

fn previews(names: &[&str]) -> Vec<(String, DrawList)> {
    let list = |name: &&str| {
        let asset = Asset::open(corpus(name)).unwrap();
        let preview = Preview::new().size(480, 270).background(SILVER);
        (name.to_string(), at(preview.stage(&asset).unwrap(), 0.4))
    };
    names.iter().map(list).collect()
}

#[test]
#[ignore = "needs the corpus, EGL and Mesa"]
fn real_models_agree() {
    compare(
        Api::Core33,
        previews(&[
            "gltf/Fox.glb",
            "gltf/CesiumMan.glb",
            "gltf/BoxAnimated.glb",
            "gltf/KayKitKnight.glb",
            "gltf/RobotExpressive.glb",
            "gltf/Mannequiny.glb",
            "gltf/AnimatedMorphCube.glb",
            "gltf/MorphStressTest.glb",
            "gltf/NegativeScaleTest.glb",
            "gltf/InterpolationTest.glb",
            "gltf/MeshPrimitiveModes.gltf",
        ]),
    );
}

#[test]
#[ignore = "needs the corpus, EGL and Mesa"]
fn real_drawings_and_sprites_agree() {
    let names = [
        "svg/br.svg",
        "svg/gb.svg",
        "svg/kr.svg",
        "svg/np.svg",
        "svg/settings.svg",
        "gif/peachy_example.gif",
    ];
    compare(Api::Core33, previews(&names));
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn the_tolerance_catches_small_defects() {
    let scene = |shift: f32, gain: f32| {
        recorded(|stage| {
            stage.add(Background::new(NAVY));
            stage.add(Light::directional(WHITE, 0.7 * gain));
            stage.add(Solid::sphere(3.0).at(-4.0, 0.0, 0.0));
            stage.add(Text::new("Kinora").size(1.5).at(3.0 + shift, 0.0, 0.0));
        })
    };
    let (mut gpu, expected) =
        (Headless::new(Api::Core33), CpuRenderer::new().image(&scene(0.0, 1.0)).unwrap());
    let mut passes = |list| Difference::between(&expected, &gpu.image(&list)).is_tolerable();
    assert!(passes(scene(0.0, 1.0)));
    assert!(!passes(scene(9.0 / 270.0 / 2.0, 1.0)), "text that is half a pixel out");
    assert!(!passes(scene(0.0, 1.05)), "a light that is 5% too bright");
}
