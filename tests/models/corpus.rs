//! Every pose that three.js recorded for the corpus.

use std::path::{Path, PathBuf};

use kinora::glam::Mat4;
use kinora::prelude::*;
use serde_json::Value;

use crate::support::corpus;

/// Every file under `folder` whose name ends in one of `endings`, in order.
pub fn files(folder: &Path, endings: &[&str]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(files(&path, endings));
        } else if endings.iter().any(|ending| path.to_string_lossy().ends_with(ending)) {
            found.push(path);
        }
    }
    found.sort();
    found
}

fn numbers(list: &Value) -> Vec<f32> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap() as f32).collect()
}

fn by_node(map: &Value) -> impl Iterator<Item = (usize, Vec<f32>)> {
    map.as_object().into_iter().flatten().map(|(node, list)| (node.parse().unwrap(), numbers(list)))
}

fn assert_pose(model: &Model, expected: &Value, size: f32, draco: bool, what: &str) {
    for (node, matrix) in by_node(&expected["nodes"]) {
        let expected = Affine3A::from_mat4(Mat4::from_cols_slice(&matrix));
        let found = model.node_transform(node).unwrap();
        let largest = expected.matrix3.abs().to_cols_array().into_iter().fold(1e-3, f32::max);
        assert!(
            found.matrix3.abs_diff_eq(expected.matrix3, 1e-4 * largest)
                && found.translation.abs_diff_eq(expected.translation, 1e-4 * size),
            "{what}: node {node} is {found}, not {expected}"
        );
    }
    for (node, expected) in by_node(&expected["weights"]) {
        let found = model.morph_weights(node).unwrap();
        let close = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= 1e-4);
        assert!(close && found.len() == expected.len(), "{what}: {found:?}, not {expected:?}");
    }
    let (exact, quick) = (model.posed_bounds().unwrap(), model.bounds().unwrap());
    let limit = size * if draco { 1e-3 } else { 1e-4 };
    for (found, end) in [(exact.min, "min"), (exact.max, "max")] {
        let expected = Vec3::from_slice(&numbers(&expected["bounds"][end]));
        assert!(found.abs_diff_eq(expected, limit), "{what}: {end} is {found}, not {expected}");
    }
    let holds = quick.min.cmple(exact.min + limit) & quick.max.cmpge(exact.max - limit);
    assert!(holds.all(), "{what}: the bounds for culling cut into the model");
}

#[test]
#[ignore = "needs the corpus"]
fn every_expected_pose_matches() {
    let references = files(&corpus("gltf"), &[".expected.json", ".all-clips.json"]);
    assert!(references.len() >= 55, "only {} references", references.len());
    for reference in references {
        let expected: Value = serde_json::from_slice(&std::fs::read(&reference).unwrap()).unwrap();
        let name = Path::new(expected["file"].as_str().unwrap()).file_name().unwrap();
        let model = Model::open(reference.with_file_name(name)).unwrap();
        let name = name.to_string_lossy();
        let (size, draco) = (expected["size"].as_f64().unwrap() as f32, name.contains("Draco"));
        assert_eq!(model.warnings(), [], "{name}");
        assert_eq!(model.clips().len() as u64, expected["clipCount"], "{name}");
        assert_pose(&model, &expected["rest"], size, draco, &name);

        for clip in expected["clips"].as_array().unwrap() {
            let index = clip["index"].as_u64().unwrap() as usize;
            let found = &model.clips()[index];
            assert_eq!(found.name(), clip["name"].as_str(), "{name}");
            let duration = clip["duration"].as_f64().unwrap();
            assert!((found.duration().as_seconds_f64() - duration).abs() <= 1e-4, "{name}");

            let mut stage = Stage::new();
            stage.set_frame_rate(FrameRate::ratio(30, 1).unwrap());
            let handle = stage.add(model.clone());
            stage.play(handle.clip(index));
            let mut engine = Engine::new(stage).unwrap();
            for sample in clip["samples"].as_array().unwrap() {
                let frame = sample["frame"].as_u64().unwrap();
                engine.seek_frame(frame).unwrap();
                let what = format!("{name}, clip {index}, frame {frame}");
                assert_pose(engine.scene().get(handle).unwrap(), sample, size, draco, &what);
            }
        }
    }
}
