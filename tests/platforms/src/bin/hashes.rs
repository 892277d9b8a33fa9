//! Prints a hash of the poses, the samples and each frame of many pieces, for `compare` to hold
//! equal across processors. It opens no file, so that it runs as bare WebAssembly.

#[path = "../../../window/finished.rs"]
mod finished;
#[path = "../../../window/gallery.rs"]
mod gallery;
#[path = "../../../../examples/shared/music.rs"]
mod music;

use kinora::Result;
use kinora::draw::DrawList;
use kinora::import::{Asset, Preview};
use kinora::prelude::*;
use kinora::render::CpuRenderer;
use kinora::sound::Mixer;

macro_rules! seed {
    ($path:literal) => {
        include_bytes!(concat!("../../../fuzz/seeds/", $path))
    };
}

fn main() -> Result<()> {
    for (name, build) in gallery::EXHIBITS.iter().chain(finished::EXHIBITS) {
        let mut stage = Stage::new();
        build(&mut stage);
        report(name, stage, 1)?;
    }
    let files: [(&str, &[u8]); 2] =
        [("jpeg", seed!("gltf/jpg.glb")), ("svg", seed!("svg/shapes.svg"))];
    for (name, bytes) in files {
        report(name, Preview::new().turntable().stage(&Asset::from_bytes(bytes)?)?, 30)?;
    }
    report("tweens", tweens(), 90)?;
    report("character", character()?, 90)?;

    let sounds = [
        ("music", music::music(2.0)?),
        ("vorbis", Sound::from_bytes(seed!("sound/tone.ogg"))?),
        ("mp3", Sound::from_bytes(seed!("sound/tone.mp3"))?),
        ("aac", Sound::from_bytes(seed!("sound/tone.m4a"))?),
    ];
    for (name, sound) in sounds {
        let mut stage = Stage::new();
        let sound = stage.add(sound.pan(0.3));
        stage.play(sound.play().fade_in(0.05));
        let mut samples = vec![[0.0; 2]; 22_050];
        Mixer::new(&stage, 44_100)?.read(0, &mut samples)?;
        assert!(samples.iter().any(|sample| sample[0] != 0.0));
        say(&format!("samples\t{name}\t{:016x}", hash(samples.into_iter().flatten())));
    }
    Ok(())
}

/// Eases, springs, turns, arcs, a morph, text, and a closure that calls `std`'s own functions.
fn tweens() -> Stage {
    let mut stage = Stage::new();
    stage.add(Background::new(Color::hex(0x14142b)));
    let eases = [Ease::SineInOut, Ease::ExpoOut, Ease::ElasticOut, Ease::BackIn, Ease::CircOut];
    for (row, ease) in eases.into_iter().enumerate() {
        let place = [-6.0, row as f32 * 1.4 - 3.0, 0.0];
        let star = stage.add(Polygon::star(5, 0.6, 0.3).fill(GOLD).at(place[0], place[1], 0.0));
        let cube = stage.add_to(star, Solid::cuboid(0.5, 0.5, 0.5).at(1.0, 0.0, 0.0));
        stage.play(star.x().to(5.0).over(3.0).ease(ease));
        stage.play(star.turn(vec3(0.2, 0.3, 1.0), degrees(400.0)).over(3.0).ease(ease));
        stage.play(cube.rotation().to(Quat::from_rotation_x(2.0)).over(3.0).ease(ease));
    }
    let title = stage.add(Text::new("Same bits").size(1.5).at(0.0, 3.5, 0.0));
    let ring = stage.add(Circle::new(2.0).stroke(CORAL, 0.2));
    stage.play(title.draw_on().over(2.0).with(ring.draw_on().over(3.0)));
    let dot = stage.add(Circle::new(0.3).fill(WHITE));
    stage.play(step(move |frame| {
        let t = frame.time().as_seconds_f64() as f32;
        frame
            .scene()
            .reposition(dot, [t.tan().atan2(0.7), (t / 4.0).acos() * t.sin(), t.powf(0.3)]);
        FrameState::Next
    }));
    stage.play(stage.camera().orbit(degrees(30.0)).over(3.0));
    stage
}

fn character() -> Result<Stage> {
    let mut stage = Stage::new();
    stage.add(Studio::new());
    let fox = include_bytes!(concat!(env!("KINORA_CORPUS"), "/gltf/Fox.glb"));
    let hero = stage.add(Model::from_bytes(fox)?.fit(6.0));
    stage.play(hero.clip("Walk").then(hero.clip("Run")).then(hero.clip("Survey")));
    stage.play(hero.turn(Vec3::Y, degrees(200.0)).over(3.0));
    Ok(stage)
}

/// One line for the poses of all the frames, and one with the pixels of every tenth.
fn report(name: &str, stage: Stage, frames: u64) -> Result<()> {
    let (mut engine, mut list) = (Engine::new(stage)?, DrawList::new(128, 72));
    let (mut renderer, mut values) = (CpuRenderer::new(), Vec::new());
    for frame in 0..frames {
        engine.seek_frame(frame)?;
        engine.draw_with(&mut list, &View::default());
        let scene = engine.scene();
        values.extend(scene.nodes().flat_map(|node| scene.world(node).unwrap().to_cols_array()));
        let models = scene.nodes().filter_map(|node| scene.get(scene.downcast::<Model>(node)?));
        values.extend(models.flat_map(Model::posed_vertices).flat_map(<[f32; 3]>::from));
        if frame % 10 == 0 {
            let digits: String = renderer.render(&list)?.iter().flat_map(hexadecimal).collect();
            say(&format!("pixels\t{name} {frame}\t{digits}"));
        }
    }
    say(&format!("poses\t{name}\t{:016x}", hash(values)));
    Ok(())
}

fn hexadecimal(byte: &u8) -> [char; 2] {
    [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)].into())
}

/// FNV-1a over the bits.
fn hash(values: impl IntoIterator<Item = f32>) -> u64 {
    let bytes = values.into_iter().flat_map(f32::to_le_bytes);
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

#[cfg(not(target_arch = "wasm32"))]
fn say(line: &str) {
    println!("{line}");
}

#[cfg(target_arch = "wasm32")]
fn say(line: &str) {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        fn print(text: *const u8, length: usize);
    }
    // SAFETY: the host reads the text within its length.
    unsafe { print(line.as_ptr(), line.len()) }
}
