//! A scratch folder in which to run the command.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use kinora::prelude::{Image, Sprite};
use serde_json::Value;

pub const KINORA: &str = env!("CARGO_BIN_EXE_kinora");

pub struct Desk(tempfile::TempDir);

impl Desk {
    /// A folder with `slide.gltf` and `dots.aseprite` in it.
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("slide.gltf", crate::files::slide().to_string());
        desk.write("slide.bin", crate::files::slide_buffer());
        desk.write("dots.aseprite", crate::files::dots());
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn image(&self, name: &str) -> Image {
        Image::open(self.path(name)).unwrap()
    }

    pub fn sprite(&self, name: &str) -> Sprite {
        Sprite::open(self.path(name)).unwrap()
    }

    /// The names in a folder, hidden ones too, in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `program`, to be run here with no display.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    /// `kinora` with the words of `line`. One that starts with `@` is a file of the corpus.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(KINORA);
        command.args(line.split_whitespace().map(|word| match word.strip_prefix('@') {
            Some(name) => crate::support::corpus(name),
            None => word.into(),
        }));
        command
    }

    pub fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// Runs a shell script, in which `$0` is the command.
    pub fn shell(&self, script: &str) -> Output {
        self.program("sh").args(["-c", script, KINORA]).output().unwrap()
    }

    /// The standard output of a run that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> Vec<u8> {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", errors(&output));
        output.stdout
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_slice(&self.ok(line)).unwrap()
    }

    /// The frames that `kinora render LINE` gives at this size.
    #[track_caller]
    pub fn frames(&self, line: &str, [width, height]: [usize; 2]) -> Vec<Frame> {
        let bytes = self.ok(&format!("render {line} --size {width}x{height} -o -"));
        assert!(bytes.len().is_multiple_of(width * height * 4), "{line}");
        let frame = |bytes: &[u8]| Frame { width, pixels: bytes.as_chunks().0.to_vec() };
        bytes.chunks(width * height * 4).map(frame).collect()
    }

    /// Checks that a run fails with `status`, says `message`, and leaves the folder as it was.
    #[track_caller]
    pub fn fails(&self, line: &str, status: i32, message: &str) {
        let before = self.list("");
        let output = self.run(line);
        assert_failed(&output, status, message);
        assert_eq!((self.list(""), output.stdout.len()), (before, 0), "{line}");
    }
}

pub fn errors(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

#[track_caller]
pub fn assert_failed(output: &Output, status: i32, message: &str) {
    let errors = errors(output);
    assert_eq!(output.status.code(), Some(status), "{errors}");
    assert!(errors.contains(message) && !errors.contains("panicked"), "no {message:?} in {errors}");
}

#[derive(Clone, PartialEq)]
pub struct Frame {
    pub width: usize,
    pub pixels: Vec<[u8; 4]>,
}

impl Frame {
    /// Left, top, right and bottom of what differs from the top left pixel, ends excluded.
    pub fn extent(&self) -> Option<[usize; 4]> {
        let drawn = (0..self.pixels.len()).filter(|&at| self.pixels[at] != self.pixels[0]);
        let boxes =
            drawn.map(|at| (at % self.width, at / self.width)).map(|(x, y)| [x, y, x + 1, y + 1]);
        boxes.reduce(union)
    }
}

pub fn union(a: [usize; 4], b: [usize; 4]) -> [usize; 4] {
    [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
}

impl std::fmt::Debug for Frame {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a frame drawn within {:?}", self.extent())
    }
}
