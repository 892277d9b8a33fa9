//! Real files.

use std::fs;
use std::path::{Path, PathBuf};

use kinora::prelude::Image;
use serde_json::Value;

use crate::desk::{Desk, Frame, errors};
use crate::support::corpus;

fn walk(folder: &Path, endings: &[&str]) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_wanted =
        |path: &Path| endings.iter().any(|ending| path.to_str().unwrap().ends_with(ending));
    let found =
        paths.flat_map(|path| if path.is_dir() { walk(&path, endings) } else { vec![path] });
    found.filter(|path| is_wanted(path)).collect()
}

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

fn assert_pose(found: &Value, expected: &Value, size: f64, what: &str) {
    let near = |found: &Value, expected: &Value, tolerance: &dyn Fn(usize) -> f64| {
        let (a, b) = (numbers(found), numbers(expected));
        let is_near =
            a.len() == b.len() && (0..a.len()).all(|at| (a[at] - b[at]).abs() <= tolerance(at));
        assert!(is_near, "{what}: {found}, not {expected}");
    };
    for (node, matrix) in expected["nodes"].as_object().unwrap() {
        let scale =
            numbers(matrix)[..12].iter().fold(1e-3, |most: f64, value| most.max(value.abs()));
        near(&found["nodes"][node], matrix, &|at| 1e-4 * if at < 12 { scale } else { size });
    }
    for (node, weights) in expected["weights"].as_object().into_iter().flatten() {
        near(&found["weights"][node], weights, &|_| 1e-4);
    }
    for end in ["min", "max"] {
        near(&found["bounds"][end], &expected["bounds"][end], &|_| 1e-4 * size);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn poses_and_clips_match_three_js() {
    let (desk, references) =
        (Desk::new(), walk(&corpus("gltf"), &[".expected.json", ".all-clips.json"]));
    assert!(references.len() > 50);
    for reference in references {
        let expected: Value = serde_json::from_slice(&fs::read(&reference).unwrap()).unwrap();
        let file = reference
            .with_file_name(Path::new(expected["file"].as_str().unwrap()).file_name().unwrap());
        let run = |line: &str| -> Value {
            let output = desk.command(line).arg(&file).output().unwrap();
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", errors(&output)))
        };
        let size = expected["size"].as_f64().unwrap();
        assert_pose(&run("pose --rest"), &expected["rest"], size, &format!("{file:?} at rest"));
        let clips = run("info --json")["clips"].take();
        assert_eq!(clips.as_array().unwrap().len(), expected["clipCount"]);
        for clip in expected["clips"].as_array().unwrap() {
            let found = &clips[clip["index"].as_u64().unwrap() as usize];
            assert_eq!(found["name"], clip["name"]);
            assert!(
                (found["duration"].as_f64().unwrap() - clip["duration"].as_f64().unwrap()).abs()
                    < 1e-4
            );
            for sample in clip["samples"].as_array().unwrap() {
                let line = format!("pose --clip {} --frame {}", clip["index"], sample["frame"]);
                assert_pose(&run(&line), sample, size, &format!("{file:?}, {line}"));
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_foxs_run_is_the_same_bytes_played_rewound_and_sought_on_any_number_of_threads() {
    let desk = Desk::new();
    let frames =
        |flags: &str| desk.frames(&format!("@gltf/Fox.glb --clip Run {flags}"), [320, 180]);
    let played = frames("--threads 1");
    assert_eq!(played.len(), 35);
    assert!(played.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!(frames("--threads 5"), played);
    assert!(frames("--reverse").iter().eq(played.iter().rev()));
    for (number, frame) in played.iter().enumerate() {
        assert_eq!(&frames(&format!("--frame {number} --threads {}", number % 3 + 1))[0], frame);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_file_renders() {
    let desk = Desk::new();
    let mut files =
        walk(&corpus(""), &[".glb", ".gltf", ".ase", ".aseprite", ".gif", ".svg", ".jpg"]);
    files.extend(walk(&corpus("sprites"), &[".json"]));
    assert!(files.len() > 120);
    let mut blank = Vec::new();
    for file in files {
        let line = "render --count 3 --size 96x96 --background #f0f -o -";
        let output = desk.command(line).arg(&file).output().unwrap();
        assert!(output.status.success(), "{file:?}: {}", errors(&output));
        let frames = Frame { width: 96, pixels: output.stdout.as_chunks().0.to_vec() };
        if frames.pixels.iter().all(|&pixel| pixel == [255, 0, 255, 255]) {
            blank.push(file.file_name().unwrap().to_owned());
        }
    }
    blank.sort();
    // Every pixel of this one is transparent.
    assert_eq!(blank, ["user_data.aseprite"]);
}

#[test]
#[ignore = "needs the corpus"]
fn sprites_come_out_pixel_for_pixel() {
    let desk = Desk::new();
    for reference in walk(&corpus("sprites/asefile"), &[".png"]) {
        let stem = reference.file_stem().unwrap().to_str().unwrap();
        let numbered =
            stem.rsplit_once('_').and_then(|(name, number)| Some((name, number.parse().ok()?)));
        let (name, number): (_, usize) = numbered.unwrap_or((stem, 1));
        desk.ok(&format!(
            "render @sprites/asefile/{name}.aseprite --frame {} -o a.png",
            number - 1
        ));
        let (found, expected) = (desk.image("a.png"), Image::open(&reference).unwrap());
        assert_eq!(found.pixels().len(), expected.pixels().len());
        let mut pairs = found.pixels().chunks(4).zip(expected.pixels().chunks(4));
        assert_eq!(pairs.find(|(a, b)| a != b && (a[3], b[3]) != (0, 0)), None, "{stem}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn clips_come_from_another_file_by_name_or_retargeted() {
    let desk = Desk::new();
    let pose = |line: &str| desk.json(&format!("pose {line} --frame 9"))["nodes"].clone();
    let knight = "@gltf/KayKitKnight.glb";
    let own = pose(&format!("{knight} --clip Cheer"));
    assert_eq!(pose(&format!("{knight} --clip Cheer --clips-from {knight}")), own);
    let borrowed = format!("@gltf/Mannequiny.glb --clips-from {knight} --clip");
    assert_ne!(pose(&format!("{borrowed} Cheer")), pose(&format!("{borrowed} Idle")));
    let output = desk.run(&format!("pose @gltf/BoxAnimated.glb --clips-from {knight}"));
    assert!(
        !output.status.success() && errors(&output).contains("KayKitKnight.glb: the library's")
    );
}
