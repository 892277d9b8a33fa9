//! Sound files, cues, the mix, its export, the player's sound and the edit loop.
#![cfg(feature = "cli")]

mod cues;
mod edit_loop;
mod export;
mod files;
mod live;
mod mix;
mod playing;
#[path = "../window/screen.rs"]
#[allow(dead_code, reason = "the window's own tests use the rest")]
mod screen;

use std::path::Path;
use std::process::Command;

use kinora::prelude::*;
use kinora::sound::{Mixer, Stereo};

const RATE: usize = 48_000;

/// The first `seconds` of a stage's mix.
fn mix(stage: &Stage, seconds: f64) -> Vec<Stereo> {
    let mut samples = vec![[0.0; 2]; (seconds * RATE as f64).round() as usize];
    Mixer::new(stage, RATE as u32).unwrap().read(0, &mut samples).unwrap();
    samples
}

/// A stage that plays whatever `play` makes of a sound.
fn playing<A: AnimationObject>(sound: Sound, play: impl FnOnce(Handle<Sound>) -> A) -> Stage {
    let mut stage = Stage::new();
    let sound = stage.add(sound);
    stage.play(play(sound));
    stage
}

/// A millisecond, of which only the first sample is not silent.
fn click() -> Sound {
    Sound::from_samples((0..48).map(|at| [f32::from(at == 0) * 0.9; 2]), 48_000).unwrap()
}

fn sine(hertz: f64, seconds: f64) -> f32 {
    (seconds * hertz * std::f64::consts::TAU).sin() as f32 * 0.5
}

/// The indices of the samples that are above `level` and above their neighbours within 5 ms.
fn peaks(samples: &[Stereo], level: f32) -> Vec<usize> {
    let is_peak = |&at: &usize| {
        let mut near = at.saturating_sub(240)..(at + 240).min(samples.len());
        samples[at][0] > level
            && near.all(|other| (samples[other][0], at) <= (samples[at][0], other))
    };
    (0..samples.len()).filter(is_peak).collect()
}

/// Runs ffmpeg or ffprobe, with `@` standing for each of `paths` in turn, and gives its output.
fn run(program: &str, arguments: &str, paths: &[&Path]) -> Vec<u8> {
    let (mut command, mut paths) = (Command::new(program), paths.iter());
    for word in "-v error".split(' ').chain(arguments.split_whitespace()) {
        command.arg(if word == "@" { paths.next().unwrap().as_os_str() } else { word.as_ref() });
    }
    let output = command.output().expect("ffmpeg is not installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// A file's sound as ffmpeg decodes it, in stereo at its own rate.
fn decoded(path: &Path) -> Vec<Stereo> {
    let bytes = run("ffmpeg", "-i @ -vn -ac 2 -f f32le -", &[path]);
    let values: Vec<f32> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    values.as_chunks().0.to_vec()
}
