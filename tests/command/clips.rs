//! Choosing clips, and how much of them is shown.

use kinora::prelude::{Cels, Time};
use serde_json::{Value, json};

use crate::desk::{Desk, errors};
use crate::files::slide;

/// A desk with `m.gltf`, whose clips have these names and each slide one node for a second.
fn with_clips(clips: &[(&str, u32)]) -> Desk {
    let (desk, mut model) = (Desk::new(), slide());
    let clip = |&(name, node): &(&str, u32)| {
        let mut clip = model["animations"][0].clone();
        (clip["name"], clip["channels"][0]["target"]["node"]) = (name.into(), node.into());
        clip
    };
    model["animations"] = clips.iter().map(clip).collect();
    desk.write("m.gltf", model.to_string());
    desk
}

fn chosen(desk: &Desk, wanted: &str) -> Value {
    desk.json(&format!("render m.gltf --size 8x8 --clip {wanted} -o a.png --report -"))["inputs"][0]
        ["clip"]
        .take()
}

#[test]
fn a_name_is_matched_exactly_then_loosely_then_by_its_fallbacks() {
    let desk = with_clips(
        &["Rig|TRex_Death", "Rig|TRex_Idle_Hit", "Rig|TRex_Idle", "Walk", "walk"]
            .map(|name| (name, 0)),
    );
    let found = ["auto", "idle", "walk", "WALK", "swim,fly,death", "swim,auto"]
        .map(|name| chosen(&desk, name));
    assert_eq!(
        found,
        ["Rig|TRex_Idle", "Rig|TRex_Idle", "walk", "Walk", "Rig|TRex_Death", "Rig|TRex_Idle"]
    );
    assert_eq!(chosen(&desk, "swim,none"), Value::Null);
    desk.fails("render m.gltf --clip swim,fly -o b.png", 1, "choose from Rig|TRex_Death");
    assert!(
        errors(&desk.run("render m.gltf --size 8x8 --clip idle -o a.png"))
            .contains("Rig|TRex_Idle")
    );
    assert_eq!(chosen(&with_clips(&[("Idle", 0), ("auto", 0)]), "auto"), "auto");
}

#[test]
fn clips_of_different_objects_play_together() {
    let desk = with_clips(&[("SquareAction", 0), ("HatAction", 1)]);
    for clips in ["square+hat", "all", "auto"] {
        // The hat is the square's child, and each has gone half of three units.
        let pose = desk.json(&format!("pose m.gltf --clip {clips} --frame 15"));
        assert_eq!([&pose["nodes"]["0"][12], &pose["nodes"]["1"][12]], [&json!(1.5), &json!(3.0)]);
    }
    desk.ok("render m.gltf --clip all --strict --size 8x8 -o a.gif");
    desk.fails("render slide.gltf --clip Slide+0 --strict -o b.gif", 1, "same node");
}

#[test]
fn a_long_clip_is_capped_and_a_short_one_is_not() {
    let desk = Desk::new();
    let count = |flags: &str| desk.frames(&format!("slide.gltf {flags}"), [8, 8]).len();
    assert_eq!(
        ["--max-duration 0.5", "--max-duration 9", "--clip Hold --turntable --max-duration 1"]
            .map(count),
        [15, 30, 30]
    );
    desk.ok("render dots.aseprite --max-duration 0.25 -o a.gif");
    let sprite = desk.sprite("a.gif");
    assert_eq!((sprite.cel_count(), sprite.cel_duration(1)), (2, Time::millis(100)));
}

#[test]
fn only_what_is_still_gets_a_turntable() {
    let desk = Desk::new();
    let frames = |flags: &str| desk.frames(&format!("{flags} --strict --fps 2"), [24, 24]);
    assert!(frames("slide.gltf --turntable-stills") == frames("slide.gltf"));
    assert!(
        frames("slide.gltf --clip Hold --turntable-stills")
            == frames("slide.gltf --clip Hold --turntable")
    );
    assert!(frames("dots.aseprite --turntable-stills") == frames("dots.aseprite"));
}

#[test]
fn a_still_can_be_fitted_to_its_own_frame_beside_an_animation_that_is_not() {
    let (desk, flags) = (Desk::new(), "slide.gltf --background transparent");
    let height = |more: &str| {
        let [_, top, _, bottom] =
            desk.frames(&format!("{flags} {more}"), [100, 100])[0].extent().unwrap();
        bottom - top
    };
    assert!(height("--frame 50") < 60 && (87..=90).contains(&height("--frame 50 --fit frame")));
    desk.ok(&format!("render {flags} --size 32x32 --fit frame -o a.png -o a.gif"));
    desk.ok(&format!("render {flags} --size 32x32 -o b.png -o b.gif"));
    assert!(desk.read("a.gif") == desk.read("b.gif") && desk.read("a.png") != desk.read("b.png"));
}

#[test]
fn a_sprites_still_can_be_fitted_to_what_its_cel_shows() {
    let frames = Desk::new().frames("dots.aseprite --fit frame --frame 5", [4, 4]);
    assert_eq!(frames[0].pixels, [crate::files::DOTS[1]; 16]);
}

#[test]
#[ignore = "needs the corpus"]
fn auto_finds_a_calm_clip_in_real_models() {
    let cases = [
        ("../samples/QuaterniusEnemyExtraSmall.glb", "Flying_Idle"),
        ("gltf/QuaterniusWolf.glb", "Idle"),
        ("gltf/KayKitKnight.glb", "Idle"),
        ("gltf/RobotExpressive.glb", "Idle"),
        ("gltf/Fox.glb", "Survey"),
    ];
    for (file, calm) in cases {
        let report =
            Desk::new().json(&format!("render @{file} --clip auto --size 8x8 -o a.png --report -"));
        assert_eq!(
            report["inputs"][0]["clip"].as_str().unwrap().rsplit('|').next(),
            Some(calm),
            "{file}"
        );
    }
}
