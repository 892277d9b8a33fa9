//! Export, checked by decoding what it writes.
#![cfg(feature = "export")]

mod animations;
mod failures;
mod frames;
mod images;
mod several;
mod sharing;
mod sheets;
mod video;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use kinora::export::{Export, Frames};
use kinora::prelude::*;
use kinora::{Error, Result};
use tempfile::{TempDir, tempdir};

type Pixels = Vec<[u8; 4]>;

/// A stage on which a unit is a pixel, with the origin at the bottom left.
fn stage(width: u32, height: u32) -> Stage {
    let mut stage = Stage::new();
    stage.set_size(width, height);
    let frustum = stage.frustum();
    *stage.get_mut(frustum).unwrap() =
        Frustum::off_center_orthographic(0.0, width as f32, 0.0, height as f32, 0.1, 100.0);
    stage
}

/// A gold square of side 8, whose left edge goes from 0 to 30 in a second.
fn slider(mut stage: Stage) -> Stage {
    let square = stage.add(Rectangle::new(8.0, 8.0).fill(GOLD).at(4.0, 8.0, 0.0));
    stage.play(square.x().to(34.0).over(1.0).ease(Ease::Linear));
    stage
}

const WIDTH: usize = 48;
const HEIGHT: usize = 16;

fn once() -> Engine {
    Engine::new(slider(stage(WIDTH as u32, HEIGHT as u32))).unwrap()
}

fn looped(fps: f64) -> Engine {
    let mut stage = stage(WIDTH as u32, HEIGHT as u32);
    stage.set_frame_rate(FrameRate::new(fps).unwrap());
    let mut engine = Engine::new(slider(stage)).unwrap();
    engine.set_looping(true);
    engine
}

/// Where the slider's square starts in a frame.
fn left_edge(frame: &[[u8; 4]]) -> usize {
    frame[8 * WIDTH..].iter().position(|pixel| pixel[0] > 200 && pixel[3] > 200).unwrap()
}

fn split(bytes: &[u8], pixels: usize) -> Vec<Pixels> {
    assert_eq!(bytes.len() % (pixels * 4), 0);
    bytes.as_chunks().0.chunks(pixels).map(<[_]>::to_vec).collect()
}

/// A folder to export into.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn export<'a>(&self, name: &str) -> Export<'a> {
        Export::new(self.path(name)).unwrap()
    }

    /// Everything in it, hidden files too.
    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

/// The frames as they are before any encoding.
fn raw(engine: &mut Engine, options: impl FnOnce(Export) -> Export) -> Result<Vec<Pixels>> {
    let folder = Folder::new();
    let frames = options(folder.export("x.rgba")).run(engine)?.frames();
    let bytes = fs::read(folder.path("x.rgba")).unwrap();
    Ok(split(&bytes, bytes.len() / 4 / frames as usize))
}

fn read_png(path: &Path) -> (usize, Pixels) {
    let image = Image::open(path).unwrap();
    (image.width() as usize, image.pixels().as_chunks().0.to_vec())
}

/// What a program prints, given `path` in the place of `@` among its arguments.
fn output_of(program: &str, arguments: &str, path: &Path) -> Vec<u8> {
    let arguments =
        arguments.split(' ').map(|word| if word == "@" { path.as_os_str() } else { word.as_ref() });
    let output = Command::new(program).args(arguments).output().expect(program);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn ffprobe(path: &Path) -> serde_json::Value {
    let arguments = "-v error -count_frames -show_streams -show_format -show_packets -of json @";
    serde_json::from_slice(&output_of("ffprobe", arguments, path)).unwrap()
}

fn ffmpeg_frames(path: &Path, decoder: &str, pixels: usize) -> Vec<Pixels> {
    let arguments =
        format!("-v error -c:v {decoder} -i @ -vsync passthrough -f rawvideo -pix_fmt rgba -");
    split(&output_of("ffmpeg", &arguments, path), pixels)
}

/// Takes the colour from clear pixels, where decoders differ.
fn cleaned(mut frames: Vec<Pixels>) -> Vec<Pixels> {
    frames.iter_mut().flatten().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = [0; 4]);
    frames
}
