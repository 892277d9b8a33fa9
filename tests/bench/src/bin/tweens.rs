//! Tweens on scene nodes, beside GSAP and the `tween` crate; and what finished ones cost.
//!
//! Every tween is a float, cubic in-out, and lasts 100 frames, so 1% end and start on each frame.

use std::hint::black_box;
use std::process::Command;

use kinora::draw::DrawList;
use kinora::prelude::*;
use kinora_bench::{cpu_seconds, report, report_memory};

const LIFE: u64 = 100;

fn frames(count: u64) -> Time {
    FrameRate::default().time_of(count)
}

/// A stage on which `count` tweens run from frame `LIFE` to frame `3 * LIFE`.
fn stage(count: u64) -> (Stage, Vec<Handle<Composite>>) {
    let mut stage = Stage::new();
    let nodes: Vec<_> = (0..count).map(|_| stage.add(Composite)).collect();
    for (index, node) in (0..).zip(&nodes) {
        let leg = |to: f32| node.x().to(to).over(frames(LIFE)).ease(Ease::CubicInOut);
        stage.play(sequence([1.0, 2.0, 3.0].map(leg)).delay(frames(index % LIFE)));
    }
    (stage, nodes)
}

/// Nanoseconds for each tween on each frame, on a first pass: start values are still to capture.
fn ours(count: u64, draw: bool) -> f64 {
    let (stage, nodes) = stage(count);
    let (mut engine, mut list) = (Engine::new(stage).unwrap(), DrawList::default());
    let mut play = || {
        for _ in 0..LIFE {
            engine.advance(frames(1)).unwrap();
            if draw {
                engine.draw(&mut list);
            }
        }
    };
    play();
    let seconds = cpu_seconds(play);
    assert_eq!(engine.scene().position(nodes[LIFE as usize / 2]), Some(Vec3::X * 1.5));
    seconds * 1e9 / (count * LIFE) as f64
}

fn tween_crate(count: u64) -> f64 {
    let start = |from: f32| tween::Tweener::cubic_in_out(from, from + 1.0, LIFE as f32);
    let mut tweens: Vec<_> = (0..count).map(|_| start(0.0)).collect();
    (0..).zip(&mut tweens).for_each(|(index, one)| _ = one.move_to((index % LIFE) as f32));
    let mut values = vec![0.0; count as usize];
    let seconds = cpu_seconds(|| {
        for _ in 0..LIFE {
            for (one, value) in tweens.iter_mut().zip(&mut values) {
                *value = one.move_by(1.0);
                if one.is_finished() {
                    *one = start(*value);
                }
            }
            black_box(&mut values);
        }
    });
    seconds * 1e9 / (count * LIFE) as f64
}

fn gsap(count: u64) -> f64 {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/gsap");
    if !std::path::Path::new(folder).join("node_modules").exists() {
        let install = Command::new("npm")
            .args(["install", "--no-package-lock", "--silent"])
            .current_dir(folder)
            .status();
        assert!(install.expect("GSAP needs npm").success());
    }
    let arguments = ["tweens.js".into(), count.to_string(), LIFE.to_string()];
    let output = Command::new("node").args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().parse().unwrap()
}

/// Nanoseconds a frame for 100 running tweens, after this many others have finished.
fn after_finished(finished: u64) -> impl FnMut() -> f64 {
    let mut stage = Stage::new();
    let nodes: Vec<_> = (0..100).map(|_| stage.add(Composite)).collect();
    for (nth, node) in (0..finished).zip(nodes.iter().cycle()) {
        stage.play(node.y().to(1.0).over(frames(1)).delay(frames(nth / 100)));
    }
    for node in nodes {
        stage.play(node.x().to(1.0).over(1e6).ease(Ease::CubicInOut).delay(40.0));
    }
    let mut engine = Engine::new(stage).unwrap();
    engine.advance(41.0).unwrap();
    move || cpu_seconds(|| (0..100_000).for_each(|_| engine.advance(frames(1)).unwrap())) * 1e4
}

fn main() {
    let count = 100_000;
    if std::env::args().any(|argument| argument == "--ours") {
        return (0..3).for_each(|_| println!("{:.2} ns", ours(count, false)));
    }
    report(
        "100,000 running tweens",
        "ns a tween",
        7,
        &mut [
            ("Kinora, Engine::advance", &mut || ours(count, false)),
            ("  and draw, with world transforms", &mut || ours(count, true)),
            ("tween crate, floats in a Vec", &mut || tween_crate(count)),
            ("GSAP, plain objects", &mut || gsap(count)),
        ],
    );
    report(
        "Ten times the size",
        "ns a tween",
        3,
        &mut [
            ("100,000 running", &mut || ours(count, false)),
            ("1,000,000 running", &mut || ours(10 * count, false)),
        ],
    );
    report_memory("a node with three tweens", count as usize, |count| {
        let mut engine = Engine::new(stage(count as u64).0).unwrap();
        engine.advance(frames(2 * LIFE)).unwrap();
        engine
    });
    report(
        "100 running tweens",
        "ns a frame",
        5,
        &mut [
            ("alone", &mut after_finished(0)),
            ("after 100,000 have finished", &mut after_finished(count)),
        ],
    );
}
