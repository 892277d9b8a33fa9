//! Sheets for game engines.

use kinora::prelude::{Cels, Sprite};
use serde_json::{Value, json};

use crate::desk::{Desk, errors};

const FLAGS: &str = "--azimuth 0 --elevation 0 --ortho --background transparent";

fn sheet(desk: &Desk, name: &str) -> Value {
    serde_json::from_slice(&desk.read(name)).unwrap()
}

/// Left, top, right and bottom of a cel's solid pixels, ends excluded.
fn extent(sprite: &Sprite, cel: usize) -> [usize; 4] {
    let image = sprite.cel_image(cel).unwrap();
    let solid = image.pixels().chunks(4).enumerate().filter(|(_, pixel)| pixel[3] > 127);
    let places = solid.map(|(at, _)| (at % image.width() as usize, at / image.width() as usize));
    places.map(|(x, y)| [x, y, x + 1, y + 1]).reduce(crate::desk::union).unwrap()
}

#[test]
fn all_clips_and_directions_share_a_scale_a_ground_line_and_a_pivot() {
    let desk = Desk::new();
    desk.ok(&format!(
        "render slide.gltf --all-clips --directions 2 --fps 4 --size 96x48 {FLAGS} -o s.json"
    ));
    let (json, sprite) = (sheet(&desk, "s.json"), desk.sprite("s.json"));
    let tags: Vec<_> = sprite.tags().iter().map(|tag| (tag.name(), tag.cels().len())).collect();
    assert_eq!(
        tags,
        [
            ("Slide_0", 4),
            ("Slide_180", 4),
            ("Hold_0", 1),
            ("Hold_180", 1),
            ("0_0", 2),
            ("0_180", 2)
        ]
    );
    let scale = json["meta"]["pixelsPerUnit"].as_f64().unwrap();
    let [x, y] = [("x", 96.0), ("y", 48.0)]
        .map(|(axis, side)| json["frames"][0]["pivot"][axis].as_f64().unwrap() * side);
    // Every clip starts with the unit square around the origin, and its hat above.
    let expected = [x - scale / 2.0, y - scale * 1.25, x + scale / 2.0, y + scale / 2.0];
    for tag in sprite.tags() {
        let found = extent(&sprite, tag.cels().next().unwrap());
        assert!(
            found.iter().zip(expected).all(|(&a, b)| (a as f64 - b).abs() < 0.8),
            "{found:?} {expected:?}"
        );
    }
}

#[test]
fn sheets_made_apart_share_a_scale_and_a_pivot_and_say_if_they_are_too_small() {
    let desk = Desk::new();
    for (clip, size, [left, top]) in [("Hold", "40x40", [5, 15]), ("Slide", "80x80", [16, 45])] {
        desk.ok(&format!("render slide.gltf --clip {clip} --scale 12 --pivot 0.275,0.75 --size {size} {FLAGS} --strict -o s.json"));
        assert_eq!(extent(&desk.sprite("s.json"), 0), [left, top, left + 12, top + 21], "{clip}");
    }
    let cut = desk.run(&format!("render slide.gltf --scale 12 --size 20x40 {FLAGS} -o s.json"));
    assert!(errors(&cut).contains("cut off; it needs 48x40"), "{}", errors(&cut));
}

#[test]
fn a_sprites_tags_are_written_out_in_their_order_of_showing() {
    let desk = Desk::new();
    desk.ok("render dots.aseprite --all-clips --strict -o s.json");
    assert_eq!(sheet(&desk, "s.json")["animations"], json!({"bounce": ["0", "1", "2", "3"]}));
    assert_eq!(
        desk.sprite("s.json").cel_image(3).unwrap().pixel(0, 0),
        Some(crate::files::DOTS[1])
    );
}

#[test]
#[ignore = "needs Chromium, and `npm install` in tests/browser"]
fn phaser_and_pixijs_play_every_frame_of_every_tag_about_its_pivot() {
    let desk = Desk::new();
    desk.ok(&format!(
        "render slide.gltf --all-clips --directions 2 --fps 4 --size 96x48 {FLAGS} -o all.json"
    ));
    desk.ok("render dots.aseprite -o plain.json --clip bounce");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/engines.js");
    let output = desk.program("node").args([script, "all", "plain"]).output().unwrap();
    assert!(output.status.success(), "{}", errors(&output));
    let seen: Value = serde_json::from_slice(&output.stdout).unwrap();
    for name in ["all", "plain"] {
        let (sprite, json) =
            (desk.sprite(&format!("{name}.json")), sheet(&desk, &format!("{name}.json")));
        let frame = |cel: usize| {
            let alphas = sprite
                .cel_image(cel)
                .unwrap()
                .pixels()
                .chunks(4)
                .zip(1..)
                .map(|(pixel, at)| u64::from(pixel[3]) * at)
                .sum::<u64>();
            json!({"ink": alphas, "pivot": json["frames"][cel]["pivot"]["y"].as_f64().map(|y| (y * 1e4).round() as i64)})
        };
        let tags =
            sprite.tags().iter().map(|tag| (tag.name(), tag.cels().map(frame).collect::<Value>()));
        let expected: Value = tags.collect();
        assert_eq!([&seen["phaser"][name], &seen["pixi"][name]], [&expected; 2], "{name}");
    }
}
