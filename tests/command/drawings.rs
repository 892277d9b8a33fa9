//! SVG.

use crate::build::{BLUE, CLEAR, RED};
use crate::desk::Desk;
use crate::files::FLAG;

#[test]
fn a_drawing_is_one_frame_at_its_own_size_or_fitted_inside() {
    let desk = Desk::new();
    desk.write("flag.svg", FLAG);
    assert_eq!(desk.ok("render flag.svg -o -"), [[RED; 4], [BLUE; 4]].concat().repeat(4).concat());
    let rows = [[CLEAR; 4], [RED, RED, BLUE, BLUE], [RED, RED, BLUE, BLUE], [CLEAR; 4]];
    assert_eq!(desk.frames("flag.svg", [4, 4])[0].pixels, rows.concat());
    assert_eq!(desk.json("info flag.svg --json")["clips"], serde_json::json!([]));
}

#[test]
fn a_flag_that_does_nothing_to_a_flat_picture_warns() {
    let desk = Desk::new();
    desk.write("flag.svg", FLAG);
    desk.ok("render flag.svg --turntable -o a.png");
    desk.fails("render flag.svg --turntable --strict -o b.png", 1, "--strict");
    desk.fails("render flag.svg --clip wave -o b.png", 1, "no clip \"wave\"");
}
