//! A model's frames, cameras, facts and poses.

use kinora::prelude::{Cels, Time};
use serde_json::json;

use crate::build::RED;
use crate::desk::{Desk, errors, union};
use crate::files::slide;

const SMALL: [usize; 2] = [96, 54];

#[test]
fn a_clip_loops_unless_it_is_played_once() {
    let desk = Desk::new();
    let frames = |flags: &str| desk.frames(&format!("slide.gltf {flags}"), SMALL);
    let (pass, once) = (frames(""), frames("--once"));
    assert_eq!((pass.len(), once.len()), (30, 31));
    assert!(pass[..] == once[..30] && once[30] != once[29] && once[30] != once[0]);
    assert_eq!(frames("--frames 29..32"), [29, 0, 1].map(|frame| pass[frame].clone()));
    assert_eq!(frames("--frame 3000000007"), pass[7..8]);
    assert_eq!(frames("--once --frame 99"), once[30..]);
    assert_eq!(frames("--count 3"), [0, 10, 20].map(|frame| pass[frame].clone()));
    assert_eq!(frames("--fps 3"), frames("--count 3"));
    assert!(frames("--reverse").iter().eq(pass.iter().rev()));
    assert!(frames("--reverse --frames 28..32").iter().eq([1, 0, 29, 28].map(|at| &pass[at])));
}

#[test]
fn a_loop_that_is_no_whole_number_of_frames_wraps_by_time() {
    let desk = Desk::new();
    // At 5 a second, frame 3 is 0.1 s into the second pass of this half-second clip.
    let wrapped = desk.frames("slide.gltf --clip 0 --fps 5 --frame 3", SMALL);
    assert_eq!(wrapped, desk.frames("slide.gltf --clip 0 --fps 10 --frame 1", SMALL));
}

#[test]
fn a_name_wins_over_an_index_and_a_wrong_one_lists_the_clips() {
    let desk = Desk::new();
    let count = |clip: &str| desk.frames(&format!("slide.gltf --clip {clip}"), SMALL).len();
    assert_eq!(["Slide", "0", "1", "2"].map(count), [30, 15, 1, 15]);
    desk.fails("render slide.gltf --clip Jog -o a.gif", 1, "Slide, Hold");
    desk.fails("render slide.gltf --clip 3 -o a.gif", 1, "Slide, Hold");
}

#[test]
fn a_still_first_clip_gets_a_hint_which_is_no_warning() {
    let (desk, mut model) = (Desk::new(), slide());
    model["animations"].as_array_mut().unwrap().swap(0, 1);
    desk.write("slide.gltf", model.to_string());
    let output = desk.run("render slide.gltf --size 8x8 --strict -o a.gif");
    assert!(output.status.success() && errors(&output).contains("--clip"), "{output:?}");
    assert_eq!(errors(&desk.run("render slide.gltf --clip Hold --size 8x8 -o a.gif")), "");
}

#[test]
fn sequences_are_numbered_by_frame_or_in_reverse_from_zero() {
    let desk = Desk::new();
    desk.write("out/keep", "");
    desk.ok("render slide.gltf --size 96x54 --frames 4..6 -o out/f_%03d.png");
    desk.ok("render slide.gltf --size 96x54 --frames 4..6 --reverse -o out/r_%d.png");
    desk.ok("render slide.gltf --size 96x54 --frame 5 -o out/still.png");
    assert_eq!(
        desk.list("out"),
        ["f_004.png", "f_005.png", "keep", "r_0.png", "r_1.png", "still.png"]
    );
    assert_eq!(desk.image("out/f_005.png"), desk.image("out/r_0.png"));
    assert_eq!(desk.image("out/f_005.png"), desk.image("out/still.png"));
    assert_ne!(desk.image("out/f_005.png"), desk.image("out/f_004.png"));
}

#[test]
fn the_default_is_720p_on_a_neutral_background() {
    let desk = Desk::new();
    desk.ok("render slide.gltf -o a.png");
    let image = desk.image("a.png");
    let [red, green, blue, alpha] = image.pixel(0, 0).unwrap();
    assert_eq!((image.width(), image.height(), alpha), (1280, 720, 255));
    assert!(red.abs_diff(blue) < 20 && red.abs_diff(green) < 20);
    let corner = |color| {
        desk.frames(&format!("slide.gltf --frame 0 --background {color}"), SMALL)[0].pixels[0]
    };
    assert_eq!([corner("red"), corner("#102030")], [RED, [16, 32, 48, 255]]);
    assert_eq!(corner("transparent")[3], 0);
}

#[test]
fn the_auto_camera_holds_the_whole_clip_with_a_small_margin() {
    let desk = Desk::new();
    for flags in ["", "--ortho", "--azimuth -60 --elevation 40", "--elevation 89"] {
        let frames = desk.frames(&format!("slide.gltf --once --no-ground {flags}"), [200, 100]);
        let [left, top, right, bottom] =
            frames.iter().filter_map(|f| f.extent()).reduce(union).unwrap();
        assert!(left > 3 && top > 2 && right < 197 && bottom < 98, "{flags}");
        assert!(right - left > 170 || bottom - top > 85, "{flags}");
    }
}

#[test]
fn the_auto_camera_can_be_adjusted_and_nodes_hidden() {
    let desk = Desk::new();
    let size = |flags: &str| {
        let line = format!("slide.gltf --clip Hold --ortho --elevation 0 {flags}");
        desk.frames(&line, [100, 100])[0].extent().map(|[l, t, r, b]| [r - l, b - t])
    };
    let near = |found: Option<[usize; 2]>, expected: [usize; 2]| {
        assert!(found.unwrap().iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2), "{found:?}");
    };
    // The square and its hat are 1 wide and 1.75 high.
    near(size("--azimuth 0"), [50, 88]);
    near(size("--azimuth 60"), [25, 88]);
    near(size("--azimuth 0 --zoom 0.5"), [25, 44]);
    near(size("--azimuth 0 --hide Hat"), [88, 88]);
    assert_eq!(size("--hide Hat,Square"), None);
    desk.fails("render slide.gltf --hide Cap -o a.png", 1, "Square, Hat");
}

#[test]
fn a_files_camera_is_the_default_and_keeps_its_vertical_field() {
    let (desk, mut model) = (Desk::new(), slide());
    // A field of 90° from 2 away shows 4 units of height.
    let lens = json!({"yfov": std::f64::consts::FRAC_PI_2, "znear": 0.1, "aspectRatio": 1.0});
    model["cameras"] = json!([{"name": "Lens", "type": "perspective", "perspective": lens}]);
    model["nodes"].as_array_mut().unwrap().push(json!({"camera": 0, "translation": [0, 0, 2]}));
    model["scenes"][0]["nodes"] = json!([0, 2]);
    desk.write("slide.gltf", model.to_string());
    let extent =
        |flags: &str| desk.frames(&format!("slide.gltf --frame 0 {flags}"), [160, 80])[0].extent();
    for flags in ["", "--camera Lens", "--camera 0"] {
        assert_eq!(extent(flags), Some([70, 15, 90, 50]), "{flags}");
    }
    assert_ne!(extent("--camera auto"), extent(""));
    assert_eq!(extent("--camera auto"), extent("--zoom 1"));
    desk.fails("render slide.gltf --camera Eye -o a.png", 1, "Lens");
    desk.fails("render slide.gltf --camera Lens --zoom 2 -o a.png", 2, "auto");
}

#[test]
fn a_turntable_circles_a_still_in_four_seconds() {
    let desk = Desk::new();
    let line = "slide.gltf --clip Hold --turntable --ortho --azimuth 0 --elevation 0 --fps 3";
    let frames = desk.frames(line, [100, 100]);
    let widths: Vec<_> =
        frames.iter().map(|frame| frame.extent().map_or(0, |e| e[2] - e[0])).collect();
    assert_eq!(widths.len(), 12);
    for (frame, width) in widths.into_iter().enumerate() {
        let expected = 50.3 * (frame as f32 * 30.0).to_radians().cos().abs();
        assert!((width as f32 - expected).abs() <= 2.0, "frame {frame} is {width} wide");
    }
}

#[test]
fn a_sheet_of_directions_reads_back_with_a_tag_for_each() {
    let desk = Desk::new();
    let flags = "slide.gltf --count 2 --directions 3 --background transparent";
    desk.ok(&format!("render {flags} --size 48x32 -o sheet.json"));
    let sheet = desk.sprite("sheet.json");
    let tags: Vec<Vec<_>> = sheet.tags().iter().map(|tag| tag.cels().collect()).collect();
    assert_eq!(tags, [[0, 1], [2, 3], [4, 5]]);
    assert_eq!((sheet.size(), sheet.cel_duration(5)), ([48, 32], Time::millis(500)));
    let frames = desk.frames(flags, [48, 32]);
    assert!(frames[0] != frames[2] && frames[2] != frames[4]);
    assert_eq!(desk.frames("sheet.json", [48, 32]), frames);
}

#[test]
fn ranges_from_separate_runs_join_to_the_same_bytes() {
    let desk = Desk::new();
    let frames = |flags: &str| {
        desk.frames(&format!("slide.gltf --turntable --motion-blur 3 {flags}"), SMALL)
    };
    let parts = ["0..7 --threads 1", "7..8", "8..30 --threads 3"]
        .map(|part| frames(&format!("--frames {part}")));
    assert_eq!(parts.concat(), frames(""));
}

#[test]
#[cfg(unix)]
#[ignore = "needs GNU parallel"]
fn the_manuals_recipe_for_gnu_parallel_gives_the_same_files() {
    let manual = include_str!("../../docs/export.md");
    let recipe = manual.split("```sh\n").find(|block| block.contains("| parallel")).unwrap();
    let recipe = recipe.split("```").next().unwrap();
    let recipe = recipe
        .lines()
        .next()
        .unwrap()
        .replace("kinora", crate::desk::KINORA)
        .replace("fox.glb", "slide.gltf --size 32x18");
    let desk = Desk::new();
    let output = desk.shell(&format!("mkdir frames; {recipe}"));
    assert!(output.status.success(), "{}", errors(&output));
    let whole = desk.frames("slide.gltf --frames 0..1000", [32, 18]);
    assert_eq!(desk.list("frames").len(), 1000);
    for (number, frame) in whole.iter().enumerate() {
        assert!(
            desk.image(&format!("frames/{number:04}.png")).pixels() == frame.pixels.as_flattened()
        );
    }
}

#[test]
fn info_lists_clips_and_nodes() {
    let (desk, mut model) = (Desk::new(), slide());
    model["animations"][1].as_object_mut().unwrap().remove("name");
    model["nodes"][1]["name"] = "H\u{1b}[2J\u{9b}at".into();
    desk.write("slide.gltf", model.to_string());
    let info = desk.json("info slide.gltf --json");
    let clip = |index, name: Option<&str>, duration| json!({"index": index, "name": name, "duration": duration});
    assert_eq!(
        info["clips"],
        json!([clip(0, Some("Slide"), 1.0), clip(1, None, 0.0), clip(2, Some("0"), 0.5)])
    );
    assert_eq!(
        (&info["nodes"][1]["name"], &info["nodes"][1]["parent"]),
        (&model["nodes"][1]["name"], &json!(0))
    );
    for line in ["info slide.gltf", "info slide.gltf --json"] {
        let text = String::from_utf8(desk.ok(line)).unwrap();
        assert!(text.contains("Square") && !text.contains(['\u{1b}', '\u{9b}']), "{text}");
    }
}

#[test]
fn pose_gives_world_matrices_and_bounds() {
    let desk = Desk::new();
    let pose = desk.json("pose slide.gltf --frame 15");
    let hat = [0.5, 0., 0., 0., 0., 0.5, 0., 0., 0., 0., 0.5, 0., 1.5, 1., 0., 1.];
    assert_eq!(pose["nodes"]["1"], json!(hat));
    assert_eq!(pose["bounds"], json!({"min": [1.0, -0.5, 0.0], "max": [2.0, 1.25, 0.0]}));
    assert_eq!(desk.json("pose slide.gltf --fps 2 --frame 3"), pose);
    assert_eq!(desk.json("pose slide.gltf --rest")["nodes"]["1"][12], 0.0);
    assert_eq!(desk.json("pose slide.gltf --once --frame 45")["nodes"]["1"][12], 3.0);
    desk.fails("pose slide.gltf --frame 99999999999999", 2, "--frame");
    desk.fails("pose dots.aseprite", 1, "model");
}

#[test]
fn a_white_model_gets_a_dark_background() {
    let (desk, mut model) = (Desk::new(), slide());
    let corner = || desk.frames("slide.gltf --frame 0", SMALL)[0].pixels[0][1];
    assert!(corner() > 200);
    model["materials"][0]["pbrMetallicRoughness"] = json!({});
    desk.write("slide.gltf", model.to_string());
    assert!(corner() < 100);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs script, from util-linux"]
fn progress_shows_on_a_terminal_only() {
    let (desk, line) = (Desk::new(), "render slide.gltf --size 16x9 -o a.gif");
    let output = desk.shell(&format!("script -qec \"'$0' {line}\" /dev/null"));
    assert!(String::from_utf8_lossy(&output.stdout).contains("] 0/30"), "{output:?}");
    assert_eq!(errors(&desk.run(line)), "");
    let raw = desk.shell("script -qec \"'$0' render dots.aseprite -o -\" /dev/null");
    assert_eq!(raw.status.code(), Some(2));
}
