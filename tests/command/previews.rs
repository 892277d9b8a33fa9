//! Previews from the library, and in the player.

use kinora::draw::DrawList;
use kinora::import::{Asset, Preview};
use kinora::prelude::*;
use kinora::render::CpuRenderer;

use crate::desk::Desk;

#[test]
fn the_library_frames_an_asset_as_the_command_does() {
    let desk = Desk::new();
    let asset = Asset::open(desk.path("slide.gltf")).unwrap();
    assert_eq!(asset.files(), ["slide.gltf", "slide.bin"].map(|name| desk.path(name)));
    assert_eq!(asset.clips()[0], (Some("Slide"), Time::seconds(1.0)));

    let preview = Preview::new().size(64, 36).azimuth(degrees(-20.0)).hide("Hat");
    let (mut engine, mut list) =
        (Engine::new(preview.stage(&asset).unwrap()).unwrap(), DrawList::default());
    engine.seek_frame(7).unwrap();
    engine.draw(&mut list);
    let command = desk.ok("render slide.gltf --size 64x36 --azimuth -20 --hide Hat --frame 7 -o -");
    assert!(CpuRenderer::new().render(&list).unwrap() == command);
}

#[test]
fn settings_that_make_no_sense_are_errors() {
    let asset = Asset::open(Desk::new().path("slide.gltf")).unwrap();
    let new = Preview::new;
    let nan = Color::rgb(f32::NAN, 0.0, 0.0);
    for preview in [
        new().size(0, 9),
        new().zoom(0.0),
        new().elevation(degrees(f32::NAN)),
        new().background(nan),
    ] {
        assert!(preview.stage(&asset).is_err(), "{preview:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs Xvfb and xdotool"]
fn play_opens_a_window_on_each_kind_of_file() {
    let desk = Desk::new();
    desk.write("flag.svg", crate::files::FLAG);
    let script = r#"
        for file in slide.gltf dots.aseprite flag.svg; do
            timeout 120 "$1" play $file --size 320x180 &
            window=$(timeout 100 xdotool search --sync --onlyvisible --name "$file.*kinora|kinora.*$file") || exit 1
            xdotool windowfocus --sync "$window" key q
            wait $! || exit 1
        done"#;
    desk.write("play.sh", script);
    let output = desk.shell("xvfb-run -a -s '-screen 0 640x480x24 -noreset' sh play.sh \"$0\"");
    assert!(output.status.success(), "{output:?}");
}
