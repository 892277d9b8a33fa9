//! Programs that end in `kinora::run`.

use std::path::Path;
use std::process::Output;

use crate::desk::{Desk, KINORA, assert_failed, errors};

pub fn example(desk: &Desk, name: &str, line: &str) -> Output {
    let program = Path::new(KINORA).with_file_name("examples").join(name);
    let mut command = desk.program(program.to_str().unwrap());
    command.env("TMPDIR", desk.path("")).args(line.split_whitespace());
    command.output().expect("`cargo build --examples` has not been run")
}

fn raw(desk: &Desk, name: &str, flags: &str) -> Vec<u8> {
    let output = example(desk, name, &format!("--size 32x18 -o - {flags}"));
    assert!(output.status.success(), "{}", errors(&output));
    output.stdout
}

const FRAME: usize = 32 * 18 * 4;

#[test]
#[ignore = "needs the examples to be built"]
fn a_program_takes_the_output_flags() {
    let desk = Desk::new();
    let frames = |flags| raw(&desk, "flipbooks", flags);
    let (forward, backward) =
        (frames("--fps 2 --frames 0..8"), frames("--fps 2 --frames 0..8 --reverse"));
    assert_eq!(forward.len(), 8 * FRAME);
    assert!(forward.chunks(FRAME).eq(backward.chunks(FRAME).rev()) && forward != backward);
    assert!(frames("--count 8") == forward);
    assert!(frames("--frame 500") == frames("--frame 9000"));
    assert_eq!(frames("--frame 0 --background red")[..4], [255, 0, 0, 255]);
    assert_eq!(frames("--frame 0 --background transparent")[3], 0);

    assert!(example(&desk, "flipbooks", "-o a.png").status.success());
    assert_eq!(desk.image("a.png").width(), 1280);
    assert_failed(&example(&desk, "flipbooks", "-o a.bmp"), 2, "gif");
    assert_failed(&example(&desk, "flipbooks", "--frames 0..2"), 2, "--output");
    assert_failed(&example(&desk, "flipbooks", "-o absent/a.gif"), 1, "absent");
    #[cfg(target_os = "linux")]
    assert_failed(&example(&desk, "flipbooks", ""), 1, "-o out.gif");
}

#[test]
#[ignore = "needs the examples to be built"]
fn a_steppers_ranges_from_separate_processes_join_to_the_same_bytes() {
    let desk = Desk::new();
    let frames = |range: &str| raw(&desk, "particles", &format!("--frames {range}"));
    let whole = frames("0..40");
    assert!(whole[..FRAME] != whole[39 * FRAME..]);
    assert!(["0..13", "13..14", "14..40"].map(frames).concat() == whole);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs the examples to be built"]
fn with_no_display_the_player_writes_a_gif_and_says_where() {
    use kinora::prelude::{Cels, Sprite};

    let desk = Desk::new();
    for (line, size) in [("--size 32x18 --fps 1", [32, 18]), ("dots.aseprite", [2, 1])] {
        let output = example(&desk, "player", line);
        assert!(output.status.success(), "{}", errors(&output));
        let said = String::from_utf8(output.stdout).unwrap();
        let gif = Sprite::open(said.trim().strip_prefix("Wrote ").unwrap()).unwrap();
        assert!(gif.size() == size && gif.cel_count() > 1);
    }
}
