//! Sprites and animated images.

use kinora::prelude::{Cels, Time};
use serde_json::json;

use crate::build::{self, BLUE, CLEAR, GREEN, RED};
use crate::desk::Desk;
use crate::files::DOTS;

/// The cels that the frames of `dots.aseprite` show, each checked pixel for pixel.
fn cels(desk: &Desk, flags: &str) -> Vec<usize> {
    let bytes = desk.ok(&format!("render dots.aseprite {flags} -o -"));
    let cel = |frame: &[u8]| DOTS.iter().position(|&dot| [dot, CLEAR].concat() == frame);
    bytes.chunks(8).map(|frame| cel(frame).unwrap_or_else(|| panic!("{frame:?}"))).collect()
}

#[test]
fn a_sprite_gives_one_exact_frame_a_cel() {
    let desk = Desk::new();
    assert_eq!(cels(&desk, ""), [0, 1, 2, 3]);
    assert_eq!(cels(&desk, "--once"), [0, 1, 2, 3]);
    assert_eq!(cels(&desk, "--reverse"), [3, 2, 1, 0]);
    assert_eq!(cels(&desk, "--clip bounce --frames 0..6"), [0, 1, 2, 1, 0, 1]);
    assert_eq!(cels(&desk, "--clip 0 --frame 7"), [1]);
    assert_eq!(cels(&desk, "--once --frames 2..6"), [2, 3, 3, 3]);
    desk.fails("render dots.aseprite --clip run -o a.gif", 1, "bounce");
}

#[test]
fn a_rate_resamples_and_keeps_the_speed() {
    let desk = Desk::new();
    assert_eq!(cels(&desk, "--fps 20"), [0, 0, 1, 1, 2, 2, 3, 3]);
    assert_eq!(cels(&desk, "--fps 20 --once"), [0, 0, 1, 1, 2, 2, 3, 3]);
    assert_eq!(cels(&desk, "--fps 4 --frames 0..4"), [0, 2, 1, 3]);
    assert_eq!(cels(&desk, "--count 2"), [0, 2]);
}

#[test]
fn each_cel_keeps_its_own_duration() {
    let desk = Desk::new();
    desk.write("in.gif", build::gif(&[(0, 0, 4), (1, 1, 25), (2, 2, 100)]));
    for out in ["a.gif", "b.apng", "c.json"] {
        desk.ok(&format!("render in.gif --reverse -o {out}"));
        let sprite = desk.sprite(out);
        let durations: Vec<_> =
            (0..sprite.cel_count()).map(|cel| sprite.cel_duration(cel)).collect();
        assert_eq!(durations, [1000, 250, 40].map(Time::millis), "{out}");
        assert_eq!(sprite.cel_image(0).unwrap().pixels(), [RED, GREEN, BLUE].concat(), "{out}");
        assert_eq!(sprite.cel_image(2).unwrap().pixel(1, 0).unwrap()[3], 0, "{out}");
    }
}

#[test]
fn pixel_art_is_fitted_inside_without_blur() {
    let desk = Desk::new();
    let frame = &desk.frames("dots.aseprite --frame 0 --background blue", [9, 9])[0];
    assert_eq!(frame.extent(), Some([0, 2, 4, 6]));
    assert!(frame.pixels.iter().all(|pixel| [RED, BLUE].contains(pixel)));
}

#[test]
fn trimmed_and_rotated_cels_are_drawn_in_place() {
    let desk = Desk::new();
    desk.write("sheet.json", build::SHEET);
    desk.write("sheet.png", build::sheet_picture());
    let expected =
        [[RED, GREEN, CLEAR, CLEAR], [CLEAR, CLEAR, CLEAR, BLUE], [BLUE, RED, CLEAR, CLEAR]];
    assert_eq!(desk.ok("render sheet.json -o -"), expected.concat().concat());
}

#[test]
fn tags_are_clips() {
    let info = Desk::new().json("info dots.aseprite --json");
    assert_eq!(info["clips"], json!([{"index": 0, "name": "bounce", "duration": 0.4}]));
    assert_eq!((&info["size"], &info["cels"]), (&json!([2, 1]), &json!(4)));
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_is_resampled_over_white() {
    let desk = Desk::new();
    desk.ok("render dots.aseprite --size 64x32 -o a.mp4");
    let decode = ["-v", "error", "-i", "a.mp4", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"];
    let frames = desk.program("ffmpeg").args(decode).output().unwrap().stdout;
    assert_eq!(frames.len(), 12 * 64 * 32 * 3);
    assert!(frames[60 * 3..][..3].iter().all(|&value| value > 245));
}

#[test]
fn a_sheet_keeps_the_tags_that_it_can_and_warns_of_the_rest() {
    let desk = Desk::new();
    let tags = [build::tag("tail", 1, 2, 0, 0), build::tag("back", 0, 1, 1, 0)];
    desk.write("in.ase", build::aseprite([1, 1], 32, 1, &[&tags, &[], &[]]));
    desk.fails("render in.ase --strict -o out.json", 1, "\"back\"");
    desk.ok("render in.ase -o out.json");
    assert_eq!(desk.sprite("out.json").tags(), [kinora::prelude::Tag::new("tail", 1..3)]);
}
