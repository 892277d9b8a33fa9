//! Several files or clips in one run.

use kinora::prelude::Cels;

use crate::build;
use crate::desk::{Desk, assert_failed};
use crate::files::{FLAG, dots};

#[test]
fn every_clip_of_every_file_gets_its_own_output() {
    let desk = Desk::new();
    desk.write("flag.svg", FLAG);
    desk.ok("render slide.gltf dots.aseprite flag.svg --all-clips --size 16x8 -o out/{name}-{clip}.apng");
    let names = ["dots-bounce", "flag-all", "slide-0", "slide-Hold", "slide-Slide"];
    assert_eq!(desk.list("out"), names.map(|name| format!("{name}.apng")));
    assert_eq!(desk.sprite("out/dots-bounce.apng").cel_count(), 4);
    desk.fails("render slide.gltf dots.aseprite -o a.gif", 2, "{name}");
    desk.fails("render slide.gltf --all-clips -o {name}.gif", 2, "{clip}");
}

#[test]
fn a_folder_goes_on_past_a_bad_file_and_fails_at_the_end() {
    let desk = Desk::new();
    desk.write("in/a.glb", "not a model");
    desk.write("in/deep/B.ASE", dots());
    desk.write("in/flag.svg", FLAG);
    // None of these is something to preview.
    desk.write("in/notes.json", r#"{"title": "frames"}"#);
    desk.write("in/texture.png", build::sheet_picture());
    desk.write("in/.cache/c.ase", dots());
    let output = desk.run("render in -o out/{path}.png");
    assert_failed(&output, 1, "a.glb");
    assert_failed(&output, 1, "1 of 3");
    assert_eq!([desk.list("out"), desk.list("out/deep")].concat(), ["deep", "flag.png", "B.png"]);
}

#[test]
fn one_output_never_replaces_another_or_a_later_files_input() {
    let desk = Desk::new();
    desk.write("dots.svg", FLAG);
    assert_failed(&desk.run("render dots.aseprite dots.svg -o out/{name}.png"), 1, "{ext}");
    assert_eq!(desk.image("out/dots.png").width(), 2);

    desk.write("sheet.json", build::SHEET.replace("art/picture", "dots"));
    desk.write("dots.png", build::sheet_picture());
    assert_failed(&desk.run("render dots.aseprite sheet.json -o {name}.png"), 1, "dots.png");
    assert_eq!(desk.read("dots.png"), build::sheet_picture());
}
