//! Programs that `kinora web` builds, in headless Chromium, against what is drawn natively.
//!
//! The programs are in `tests/platforms`, and what is done to them in `tests/browser/player.js`.
//! `KINORA_PICTURES` names a folder in which to keep the pages and their screenshots.
#![cfg(all(unix, feature = "cli", feature = "gltf"))]

#[path = "../window/difference.rs"]
mod difference;
#[path = "../window/finished.rs"]
mod finished;
#[path = "../window/gallery.rs"]
mod gallery;
#[path = "../platforms/src/pieces.rs"]
mod pieces;
#[path = "../support/mod.rs"]
mod support;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Mutex, MutexGuard, PoisonError};

use difference::Difference;
use kinora::draw::DrawList;
use kinora::import::{Asset, Preview};
use kinora::prelude::*;
use kinora::render::CpuRenderer;
use tempfile::TempDir;

const KINORA: &str = env!("CARGO_BIN_EXE_kinora");

/// Chromium's software driver rounds vertices to a sixteenth of a pixel, where Mesa and the CPU
/// renderer keep more. So more samples on edges fall the other way than between those two.
const SWIFTSHADER: Difference = Difference { mean: 0.2, outliers: 0.008 };

/// The most that a site may weigh, in gzipped bytes.
const VIEWER_CEILING: usize = 800_000;
const HELLO_CEILING: usize = 1_500_000;

fn root(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn succeeded(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output
}

/// What `kinora web` wrote. Tests take turns, as a browser uses every core.
struct Site {
    folder: TempDir,
    said: String,
    _turn: MutexGuard<'static, ()>,
}

impl Site {
    /// Builds a program from the `current` folder, within its package.
    fn build_in(current: &str, program: &str, output: &str, flags: &[&str]) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = std::env::var_os("KINORA_PICTURES");
        let mut folder = tempfile::Builder::new();
        let folder = folder.prefix(program).disable_cleanup(kept.is_some());
        let folder = folder.tempdir_in(kept.map_or(std::env::temp_dir(), PathBuf::from)).unwrap();
        fs::copy(root("Cargo.lock"), root("tests/platforms/Cargo.lock")).unwrap();
        let mut web = Command::new(root(".ci/cross"));
        web.args([KINORA, "web", "--features=web", "--bin", program]).args(flags);
        web.arg("-o").arg(folder.path().join(output));
        let output = succeeded(web.current_dir(root("tests/platforms").join(current)));
        let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into();
        Self { folder, said, _turn: turn }
    }

    fn build(program: &str) -> Self {
        Self::build_in("", program, "", &[])
    }

    fn visit(&self, scenario: &str, arguments: &[&dyn AsRef<OsStr>]) {
        let mut node = Command::new("node");
        node.arg(root("tests/browser/player.js")).arg(scenario).arg(self.folder.path());
        succeeded(node.args(arguments));
    }

    fn screenshot(&self, name: &str) -> Image {
        Image::open(self.folder.path().join(format!("{name}.png"))).unwrap()
    }

    fn file(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(name)).unwrap()
    }

    /// The bytes of the whole site, by the system's gzip.
    fn gzipped(&self) -> usize {
        let files = fs::read_dir(self.folder.path()).unwrap().map(|entry| entry.unwrap().path());
        succeeded(Command::new("gzip").arg("-9c").args(files)).stdout.len()
    }
}

fn native(mut engine: Engine, frame: u64) -> Image {
    let [width, height] = engine.scene().size();
    let mut list = DrawList::new(width, height);
    engine.seek_frame(frame).unwrap();
    engine.draw_with(&mut list, &View::default());
    CpuRenderer::new().image(&list).unwrap()
}

fn piece(name: &str, frame: u64) -> Image {
    native(pieces::build(name, &root("tests/platforms")).unwrap(), frame)
}

/// The CPU renderer's bound between processors.
fn assert_same(found: &[u8], expected: &Image) {
    assert_eq!(found.len(), expected.pixels().len());
    let gaps = || found.iter().zip(expected.pixels()).map(|(a, b)| a.abs_diff(*b));
    let (most, count) = (gaps().max().unwrap(), gaps().filter(|&gap| gap > 0).count());
    assert!(most <= 1 && count <= found.len() / 1000, "{count} bytes differ, by up to {most}");
}

#[test]
#[ignore = "needs the wasm32 target or micromamba, Chromium, and `npm install` in tests/browser"]
fn the_player_obeys_keys_and_fingers_and_shows_the_native_frame() {
    let site = Site::build("probe");
    let packed = site.said.lines().filter_map(|line| line.strip_prefix("Packed "));
    let packed: Vec<_> = packed.filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(
        packed,
        ["../fuzz/seeds/sound/tone.ogg", "models/triangle.bin", "models/triangle.gltf"]
    );
    site.visit("keys", &[]);
    let expected = piece("talk", 32);
    assert_same(&site.file("talk-32.rgba"), &expected);
    let difference = Difference::between(&site.screenshot("talk-32"), &expected);
    assert!(difference.is_tolerable(), "{difference:?}");
    assert!(!Difference::between(&piece("talk", 25), &expected).is_tolerable());
    site.visit("touch", &[]);
}

#[test]
#[ignore = "needs the wasm32 target or micromamba, Chromium, and `npm install` in tests/browser"]
fn players_share_a_page_rest_out_of_sight_and_draw_without_webgl() {
    let site = Site::build("probe");
    site.visit("several", &[]);
    for name in ["cpu-32", "lost-32"] {
        assert_same(site.screenshot(name).pixels(), &piece("talk", 32));
    }
}

#[test]
#[ignore = "needs the wasm32 target or micromamba, Chromium, and `npm install` in tests/browser"]
fn every_drawable_agrees_on_webgl() {
    let site = Site::build("probe");
    site.visit("gallery", &[]);
    let mut failures = Vec::new();
    for name in pieces::names().skip(2) {
        let (expected, found) = (piece(name, 0), site.screenshot(name));
        // The player shows checks through a picture, so only its solid pixels can be compared.
        let pairs = expected.pixels().chunks(4).zip(found.pixels().chunks(4));
        let solid = pairs.flat_map(|(native, shown)| if native[3] == 255 { shown } else { native });
        let found = Image::new(found.width(), found.height(), solid.copied().collect()).unwrap();
        let difference = Difference::between(&expected, &found);
        let is_near =
            difference.mean <= SWIFTSHADER.mean && difference.outliers <= SWIFTSHADER.outliers;
        failures.extend((!is_near).then_some((name, difference)));
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
#[ignore = "needs the wasm32 target or micromamba, Chromium, and `npm install` in tests/browser"]
fn a_file_that_was_not_packed_is_named_on_the_page() {
    Site::build_in("src", "probe", "", &[]).visit("unpacked", &[]);
}

#[test]
#[ignore = "needs the wasm32 target or micromamba, Chromium, and `npm install` in tests/browser"]
fn hello_is_small_and_plays_from_one_file() {
    let size = Site::build("hello").gzipped();
    assert!(size < HELLO_CEILING, "{size} bytes");
    let site = Site::build_in("", "hello", "one.html", &["--title", "</title>\"é\""]);
    assert_eq!(fs::read_dir(site.folder.path()).unwrap().count(), 1);
    site.visit("file", &[&"one.html"]);
}

#[test]
#[ignore = "needs the corpus, the wasm32 target or micromamba, and Chromium"]
fn the_viewer_is_small_and_opens_what_is_dropped_on_it() {
    let (site, fox) = (Site::build("viewer"), support::corpus("gltf/Fox.glb"));
    assert!(site.gzipped() < VIEWER_CEILING, "{} bytes", site.gzipped());
    let [buffer, model] =
        ["bin", "gltf"].map(|end| root(&format!("tests/platforms/models/triangle.{end}")));
    site.visit("viewer", &[&fox.canonicalize().unwrap(), &buffer, &model]);
    let stage = Preview::new().clip("Run").stage(&Asset::open(fox).unwrap()).unwrap();
    assert_same(&site.file("fox-7.rgba"), &native(Engine::new(stage).unwrap(), 7));
}

#[test]
#[ignore = "needs the wasm32 target or micromamba, Chromium, and `npm install` in tests/browser"]
fn a_macroquad_game_shows_its_character_with_either_script() {
    let site = Site::build("game");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "metadata",
        "--format-version=1",
        "--features=web",
        "--filter-platform=wasm32-unknown-unknown",
    ]);
    let metadata = succeeded(cargo.current_dir(root("tests/platforms"))).stdout;
    let metadata: serde_json::Value = serde_json::from_slice(&metadata).unwrap();
    let miniquad =
        metadata["packages"].as_array().unwrap().iter().find(|it| it["name"] == "miniquad");
    let manifest = Path::new(miniquad.unwrap()["manifest_path"].as_str().unwrap());
    site.visit("game", &[&manifest.with_file_name("js/gl.js")]);
    for name in ["game", "game with miniquad's script"] {
        let picture = site.screenshot(name);
        let count =
            |is: fn(&[u8]) -> bool| picture.pixels().chunks(4).filter(|pixel| is(pixel)).count();
        // The game's hedge, and the character's orange paint.
        let hedge = count(|pixel| pixel[..3] == [0x60, 0xa0, 0x60]);
        let paint = count(|pixel| pixel[0] > 120 && pixel[1] < pixel[0] / 5 * 3);
        assert!(hedge > 5000 && paint > 100, "{name}: {hedge} and {paint} pixels");
    }
}

#[test]
fn it_says_how_to_add_a_missing_target_and_names_a_missing_file() {
    let complaint = |flags: &[&str]| {
        let mut web = Command::new(KINORA);
        // What this compiler gives as the target's folder is not one.
        let output =
            web.arg("web").args(flags).env("RUSTC", "echo").current_dir(root("")).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(complaint(&[]).contains("`rustup target add wasm32-unknown-unknown`"));
    assert!(complaint(&["--pack", "no such folder"]).contains("no such folder"));
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu", feature = "portable-math"))]
fn the_command_neither_takes_maths_from_glibc_nor_gives_its_own_to_libraries() {
    let symbols =
        String::from_utf8(succeeded(Command::new("nm").args(["-D", KINORA])).stdout).unwrap();
    let names: Vec<_> =
        symbols.lines().filter_map(|line| line.rsplit(' ').next()?.split('@').next()).collect();
    assert!(names.contains(&"malloc"));
    let functions = "sin cos sincos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp \
        exp2 exp10 expm1 log log2 log10 log1p pow cbrt hypot erf tgamma";
    for name in functions.split(' ').flat_map(|name| [name.to_owned(), format!("{name}f")]) {
        assert!(!names.contains(&name.as_str()), "{name} is linked dynamically");
    }
}
