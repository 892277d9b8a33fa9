//! Every example, rendered forward and in reverse.

use std::fs;

use crate::desk::{Desk, errors};
use crate::programs::example;

const FRAME: usize = 128 * 72 * 4;

/// Each example that takes the output flags, and for how many seconds it is always moving.
const PIECES: [(&str, usize); 16] = [
    ("calculus", 5),
    ("character", 2),
    ("crowd", 2),
    ("custom_objects", 2),
    ("explainer", 5),
    ("flipbooks", 2),
    ("hello", 5),
    ("narrated", 5),
    ("particles", 2),
    ("platformer", 2),
    ("player", 5),
    ("product", 4),
    ("slides", 0),
    ("sorting", 2),
    ("state_machine", 2),
    ("timeline", 2),
];

/// The next test runs the first, and the window's tests the others.
const OTHERS: [&str; 3] = ["controller", "embed_macroquad", "embed_miniquad"];

#[test]
#[ignore = "needs the examples to be built"]
fn every_example_rewinds_through_the_frames_that_it_played() {
    let desk = Desk::new();
    for (name, moving_seconds) in PIECES {
        // The crowd takes as long for a frame as the others do for a hundred.
        let rate = if name == "crowd" { 2 } else { 30 };
        let render = |flags: &str| {
            let output = example(&desk, name, &format!("--size 128x72 --fps {rate} -o - {flags}"));
            assert!(output.status.success(), "{name}: {}", errors(&output));
            output.stdout
        };
        let (forward, backward) = (render("--strict"), render("--reverse"));
        let frames: Vec<_> = forward.chunks(FRAME).collect();
        assert!(frames.len() > 2 * rate && frames.iter().any(|frame| *frame != frames[0]));
        assert!(backward.chunks(FRAME).rev().eq(frames.iter().copied()), "{name} in reverse");

        let middle = frames.len() / 2;
        assert!(render(&format!("--frame {middle}")) == frames[middle], "{name} when sought");
        let opening: Vec<_> = frames[..=moving_seconds * rate].iter().step_by(rate / 2).collect();
        assert!(opening.windows(2).all(|pair| pair[0] != pair[1]), "{name} stands still");
    }
}

#[test]
#[ignore = "needs the examples to be built"]
fn every_example_passes_its_check_and_hides_no_motion() {
    let desk = Desk::new();
    for (name, _) in PIECES {
        let output = example(&desk, name, "--check");
        let said = errors(&output);
        assert!(output.status.success() && !said.contains("never shows"), "{name}: {said}");
    }
}

#[test]
#[ignore = "needs the examples to be built"]
fn a_lower_rate_picks_frames_of_the_same_simulation() {
    let desk = Desk::new();
    let frame =
        |flags: &str| example(&desk, "particles", &format!("--size 128x72 -o - {flags}")).stdout;
    let picked = frame("--fps 1 --frame 2");
    assert!(picked.len() == FRAME && picked == frame("--frame 60"));
}

#[test]
#[ignore = "needs the examples to be built"]
fn the_controllers_timers_finish_in_order() {
    let output = String::from_utf8(example(&Desk::new(), "controller", "").stdout).unwrap();
    let places = ["toast is done", "egg is done", "tea is cancelled"].map(|s| output.find(s));
    assert!(places[0].is_some() && places.is_sorted(), "{output}");
}

#[test]
fn no_example_is_left_out() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        if let Some(name) = file.strip_suffix(".rs") {
            assert!(PIECES.iter().any(|piece| piece.0 == name) || OTHERS.contains(&name), "{name}");
        }
    }
}
