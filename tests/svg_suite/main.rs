//! No file of resvg's test suite is drawn wrongly without a warning. A picture is right if it is like
//! the suite's own, or else like Chromium's, since the two sometimes disagree.
//!
//! ```sh
//! npm install --prefix tests/browser
//! KINORA_SVG_SUITE=resvg/crates/resvg/tests/tests cargo test --test svg_suite -- --ignored --nocapture
//! ```

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use kinora::draw::DrawList;
use kinora::import::{Asset, Preview};
use kinora::prelude::*;
use kinora::render::CpuRenderer;
use serde_json::{Value, json};

/// These are drawn as in Chromium but for a line of pixels along some edges, and so are held only to
/// a mean gap.
const ROUGH_EDGES: [&str; 4] = [
    // The saturation magnifies any rounding in the gradient.
    "filters/feColorMatrix/type=saturate-with-a-large-coefficient.svg",
    // Chromium resamples a filter's result to skew it.
    "filters/feOffset/complex-transform.svg",
    // Its last dash ends 0.1 pixels from the exact place in ours, 0.5 in resvg's and 1 in Chromium's.
    "painting/stroke-dasharray/on-a-circle.svg",
    // Chromium hints its glyphs.
    "text/font-family/bold-sans-serif.svg",
];

fn drawings(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| if path.is_dir() { drawings(&path) } else { vec![path] };
    let mut files: Vec<_> = entries.flat_map(within).collect();
    files.retain(|file| file.extension() == Some("svg".as_ref()));
    files.sort();
    files
}

/// Our picture, or `None` if there is a warning.
fn picture(file: &Path, width: u32, height: u32) -> kinora::Result<Option<Image>> {
    let asset = Asset::open(file)?;
    let mut list = DrawList::new(width, height);
    Engine::new(Preview::new().size(width, height).stage(&asset)?)?.draw(&mut list);
    let image = CpuRenderer::new().image(&list)?;
    Ok((asset.warnings().is_empty() && list.warnings().is_empty()).then_some(image))
}

/// How many blocks of 3 by 3 pixels are far apart in two pictures, and the mean gap of all of them in
/// 255ths. Colours are premultiplied.
fn gaps(a: &Image, b: &Image) -> (u32, f32) {
    assert_eq!([a.width(), a.height()], [b.width(), b.height()]);
    let channel = |image: &Image, x: u32, y: u32, channel: usize| {
        let pixel = &image.pixels()[(y * image.width() + x) as usize * 4..];
        f32::from(pixel[channel]) * if channel < 3 { f32::from(pixel[3]) / 255.0 } else { 1.0 }
    };
    let (mut far, mut total, mut blocks) = (0, 0.0, 0.0);
    for (x, y) in (0..a.height() / 3).flat_map(|y| (0..a.width() / 3).map(move |x| (x, y))) {
        let gaps = [0, 1, 2, 3].map(|index| {
            let pixels = (0..9).map(|at| (x * 3 + at % 3, y * 3 + at / 3));
            let gaps = pixels.map(|(x, y)| channel(a, x, y, index) - channel(b, x, y, index));
            (gaps.sum::<f32>() / 9.0).abs()
        });
        far += u32::from(gaps.iter().any(|&gap| gap > 48.0));
        total += gaps.iter().sum::<f32>() / 4.0;
        blocks += 1.0;
    }
    (far, total / blocks)
}

/// Whether two pictures differ by no more than the smoothing of their edges.
fn are_alike(a: &Image, b: &Image) -> bool {
    matches!(gaps(a, b), (0..=3, ..=1.0))
}

fn draw_in_chromium(jobs: Vec<Value>) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/svg.js");
    let mut node = Command::new("node").arg(script).stdin(Stdio::piped()).spawn().unwrap();
    node.stdin.take().unwrap().write_all(Value::from(jobs).to_string().as_bytes()).unwrap();
    assert!(node.wait().unwrap().success());
}

#[test]
#[ignore = "needs resvg's test suite at $KINORA_SVG_SUITE, Chromium, and `npm install` in tests/browser"]
fn no_file_is_wrong_without_a_warning() {
    let suite = std::env::var_os("KINORA_SVG_SUITE").expect("KINORA_SVG_SUITE is not set");
    let suite = fs::canonicalize(suite).unwrap();
    let files = drawings(&suite);
    assert!(files.len() >= 1700, "{} is not the whole suite", suite.display());

    // Chromium's pictures are kept between runs.
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("svg_suite");
    let (mut doubtful, mut jobs, [mut alike, mut warned, mut refused]) =
        (Vec::new(), Vec::new(), [0; 3]);
    for file in &files {
        let name = file.strip_prefix(&suite).unwrap();
        let resvg = Image::open(file.with_extension("png")).unwrap();
        let (width, height) = (resvg.width(), resvg.height());
        match picture(file, width, height) {
            Ok(None) => warned += 1,
            Ok(Some(ours)) if are_alike(&ours, &resvg) => alike += 1,
            Ok(Some(ours)) => {
                let chromium = kept.join(name).with_extension("png");
                fs::create_dir_all(chromium.parent().unwrap()).unwrap();
                let job =
                    json!({"file": file, "width": width, "height": height, "picture": chromium});
                jobs.extend((!chromium.exists()).then_some(job));
                doubtful.push((name, ours, chromium));
            }
            Err(error) => {
                refused += 1;
                println!("refused: {error}");
            }
        }
    }
    draw_in_chromium(jobs);

    let is_wrong = |(name, ours, chromium): &&(&Path, Image, PathBuf)| {
        let chromium = Image::open(chromium).unwrap();
        match ROUGH_EDGES.iter().any(|rough| name.ends_with(rough)) {
            true => gaps(ours, &chromium).1 > 0.3,
            false => !are_alike(ours, &chromium),
        }
    };
    let wrong: Vec<_> = doubtful.iter().filter(is_wrong).map(|doubt| doubt.0).collect();
    println!(
        "{alike} are like the suite's picture, and {} like Chromium's",
        doubtful.len() - wrong.len()
    );
    println!("{warned} give a warning, and {refused} are refused");
    assert!(wrong.is_empty(), "{} are wrong with no warning: {wrong:#?}", wrong.len());
    // A warning or an error for everything would pass too.
    assert!(alike * 5 > files.len() * 2 && refused < 10);
}
