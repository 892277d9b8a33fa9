//! The pieces that a browser plays, and that the test draws natively to compare.

use std::path::Path;

use kinora::Result;
use kinora::prelude::*;

use crate::{finished, gallery};

/// Wider than a sprite's stage, so that it fills a player of its own size.
pub const SIZE: [u32; 2] = [528, 297];

pub fn names() -> impl Iterator<Item = &'static str> {
    let exhibits = gallery::EXHIBITS.iter().chain(finished::EXHIBITS);
    ["talk", "panic"].into_iter().chain(exhibits.map(|exhibit| exhibit.0))
}

/// `package` is the way from the current folder to this package's.
pub fn build(name: &str, package: &Path) -> Result<Engine> {
    let mut stage = Stage::new();
    stage.set_size(SIZE[0], SIZE[1]);
    match name {
        "talk" => talk(&mut stage, package)?,
        "panic" => _ = stage.play(wait(0.2).then(edit(|_| panic!("on purpose")))),
        _ => {
            let mut exhibits = gallery::EXHIBITS.iter().chain(finished::EXHIBITS);
            exhibits.find(|exhibit| exhibit.0 == name).unwrap().1(&mut stage);
        }
    }
    Engine::new(stage)
}

/// At 30 frames a second: a signal at frame 30, a chapter at 60, and a wait for a key at 120.
fn talk(stage: &mut Stage, package: &Path) -> Result<()> {
    stage.add(Background::new(Color::hex(0x14142b)));
    let title = stage.add(Text::new("Everywhere").size(1.6).at(0.0, 2.5, 0.0));
    let ball = stage.add(Solid::sphere(0.8).material(GOLD).at(-6.0, -2.5, 0.0));
    stage.add(Model::open(package.join("models/triangle.gltf"))?.fit(3.0));
    let tone = stage.add(Sound::open(package.join("../fuzz/seeds/sound/tone.ogg"))?);
    let hum = |time: f64| [0.25 * (time * 440.0 * std::f64::consts::TAU).sin() as f32; 2];
    let hum = stage.add(Sound::from_fn(4.0, hum)?);
    stage.play(hum.play());
    stage.play(sequence([
        chapter("One").then(title.draw_on().over(1.0)).then(marker("drawn")).then(wait(1.0)),
        chapter("<b>Two").then(ball.x().to(6.0).over(2.0)).then(wait_for_key()),
        tone.play().with(title.turn(Vec3::Z, turns(1.0)).over(1.0)),
    ]));
    Ok(())
}
