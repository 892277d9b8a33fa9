//! Which frames are written, and what is in them.

use super::*;

fn edges(engine: &mut Engine, options: impl FnOnce(Export) -> Export) -> Vec<usize> {
    raw(engine, options).unwrap().iter().map(|frame| left_edge(frame)).collect()
}

#[test]
fn a_second_played_once_is_31_frames_and_a_loop_is_30() {
    assert_eq!(edges(&mut once(), |export| export), Vec::from_iter(0..=30));
    assert_eq!(edges(&mut looped(30.0), |export| export), Vec::from_iter(0..30));
}

#[test]
fn beyond_the_end_a_loop_goes_round_and_anything_else_holds() {
    assert_eq!(edges(&mut looped(30.0), |export| export.frames(28..33)), [28, 29, 0, 1, 2]);
    assert_eq!(edges(&mut once(), |export| export.frames(28..33)), [28, 29, 30, 30, 30]);
    assert_eq!(
        edges(&mut looped(30.0), |export| export.frames(28..33).reverse(true)),
        [2, 1, 0, 29, 28]
    );
}

#[test]
fn counts_and_cels_fall_between_frames() {
    assert_eq!(
        edges(&mut looped(4.0), |export| export.frames(Frames::Count(5))),
        [0, 6, 12, 18, 24]
    );
    let cels = Frames::Cels([100, 900, 500].map(|at| (Time::millis(at), Time::millis(40))).into());
    assert_eq!(edges(&mut looped(4.0), |export| export.frames(cels)), [3, 27, 15]);
}

/// A square that a stepper pushes on, further each frame, until it stops after 7 frames.
fn stepped() -> Engine {
    let mut stage = stage(WIDTH as u32, HEIGHT as u32);
    let square = stage.add(Rectangle::new(8.0, 8.0).fill(GOLD).at(4.0, 8.0, 0.0));
    stage.play(step(move |frame| {
        let number = frame.number();
        frame.scene().displace(square, Vec3::X * number as f32);
        if number < 6 { FrameState::Next } else { FrameState::Stop }
    }));
    Engine::new(stage).unwrap()
}

#[test]
fn a_stepper_runs_until_it_stops_and_rewinds_the_same_way() {
    assert_eq!(edges(&mut stepped(), |export| export), [0, 1, 3, 6, 10, 15, 21]);
    assert_eq!(edges(&mut stepped(), |export| export.reverse(true)), [21, 15, 10, 6, 3, 1, 0]);
}

#[test]
fn ranges_from_separate_engines_join_to_the_bytes_of_one_run() {
    let parts = [0..2, 2..3, 3..7]
        .map(|range| raw(&mut stepped(), |export| export.frames(range).motion_blur(3)).unwrap());
    assert!(parts.concat() == raw(&mut stepped(), |export| export.motion_blur(3)).unwrap());
}

#[test]
fn an_endless_piece_needs_a_range() {
    let endless = || {
        let mut stage = stage(8, 8);
        let dot = stage.add(Circle::new(1.0));
        stage.play(dot.fade_in().over(1.0).forever());
        Engine::new(stage).unwrap()
    };
    assert!(raw(&mut endless(), |export| export).unwrap_err().to_string().contains("--frames"));
    assert_eq!(raw(&mut endless(), |export| export.frames(0..40)).unwrap().len(), 40);
    Folder::new().export("x.png").run(&mut endless()).unwrap();
}

#[test]
fn a_red_background_is_opaque_red_from_frame_0() {
    let mut red = stage(9, 7);
    red.add(Background::new(RED));
    let own = raw(&mut Engine::new(red).unwrap(), |export| export.background(BLUE)).unwrap();
    let given =
        raw(&mut Engine::new(stage(9, 7)).unwrap(), |export| export.background(RED)).unwrap();
    assert_eq!([own, given], [[[[255, 0, 0, 255]; 63]]; 2]);
}

#[test]
fn a_sequence_is_numbered_by_frame_or_in_reverse_from_0() {
    for (reverse, names, first) in
        [(false, ["f_09.png", "f_10.png"], 9), (true, ["f_00.png", "f_01.png"], 10)]
    {
        let folder = Folder::new();
        let report =
            folder.export("f_%02d.png").frames(9..11).reverse(reverse).run(&mut once()).unwrap();
        assert_eq!(folder.names(), names);
        assert_eq!(report.files(), names.map(|name| folder.path(name)));
        assert_eq!(left_edge(&read_png(&report.files()[0]).1), first);
    }
}

#[test]
fn a_still_is_frame_0_or_the_one_asked_for() {
    let folder = Folder::new();
    for (frames, expected) in [(Frames::All, 0), (Frames::Range(7..8), 7)] {
        folder.export("x.png").frames(frames).run(&mut once()).unwrap();
        assert_eq!(left_edge(&read_png(&folder.path("x.png")).1), expected);
    }
    let error = folder.export("x.png").frames(0..2).run(&mut once()).unwrap_err();
    assert!(matches!(&error, Error::Usage(message) if message.contains("%04d")), "{error}");
}

#[test]
fn motion_blur_smears_over_half_a_frame() {
    // At 3.75 frames a second the square moves 8 pixels a frame, and so 1 between samples.
    let frames = raw(&mut looped(3.75), |export| export.frames(1..2).motion_blur(4)).unwrap();
    let row = &frames[0][8 * WIDTH..][7..20];
    let alphas: Vec<_> = row.iter().map(|pixel| pixel[3]).collect();
    assert_eq!(alphas, [0, 64, 128, 191, 255, 255, 255, 255, 255, 191, 128, 64, 0]);
    assert!(row[1..12].iter().all(|pixel| pixel[..3] == [255, 215, 0]));
}

#[test]
fn every_format_has_the_same_bytes_on_any_number_of_threads() {
    for name in ["x.gif", "x.apng", "x.json", "x%d.png", "x.rgba"] {
        let [one, many] = [1, 5].map(|threads| {
            let folder = Folder::new();
            let report = folder.export(name).threads(threads).run(&mut looped(23.976)).unwrap();
            report.files().iter().map(|file| fs::read(file).unwrap()).collect::<Vec<_>>()
        });
        assert!(!one.is_empty() && one == many, "{name}");
    }
}

#[test]
fn progress_counts_every_frame() {
    let mut calls = Vec::new();
    let export = Folder::new();
    export
        .export("x.gif")
        .frames(0..3)
        .on_progress(|done, total| calls.push((done, total)))
        .run(&mut once())
        .unwrap();
    assert_eq!(calls, [(0, 3), (1, 3), (2, 3), (3, 3)]);
}

#[test]
fn a_saved_image_reads_back() {
    let (folder, image) = (Folder::new(), Image::new(2, 1, (1..=8).collect()).unwrap());
    image.save_png(folder.path("x.png")).unwrap();
    assert_eq!((folder.names().len(), Image::open(folder.path("x.png")).unwrap()), (1, image));
}
