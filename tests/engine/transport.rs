//! The DVD-style controls.

use crate::*;

/// An engine whose node's x is the frame number, with a stepper on the stage or without.
fn counting(length: u64) -> [(Engine, Node, AnimationId); 2] {
    let ramp = |node: Node| node.x().to(length as f32).over(frames(length));
    [engine(ramp), engine(|node| ramp(node).with(step(|_| FrameState::Stop)))]
}

#[test]
fn each_press_doubles_the_speed_up_to_32() {
    let (mut engine, ..) = engine(|_| wait(1000.0));
    let mut speeds = |press: fn(&mut Engine)| {
        [(); 7].map(|()| {
            press(&mut engine);
            engine.transport().speed()
        })
    };
    assert_eq!(speeds(Engine::fast_forward), [2.0, 4.0, 8.0, 16.0, 32.0, 32.0, 32.0]);
    assert_eq!(speeds(Engine::rewind), [-1.0, -2.0, -4.0, -8.0, -16.0, -32.0, -32.0]);
}

#[test]
fn slow_motion_shows_exact_times_and_pausing_lands_on_a_frame() {
    for (mut engine, node, _) in counting(10) {
        engine.set_speed(0.25).unwrap();
        assert_eq!(trace(&mut engine, node, 6), [0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5]);
        engine.set_speed(-0.25).unwrap();
        assert_eq!(trace(&mut engine, node, 3), [1.5, 1.25, 1.0, 0.75]);
        engine.pause().unwrap();
        assert_eq!(trace(&mut engine, node, 1), [0.0, 0.0]);
    }
}

#[test]
fn looping_goes_round_in_both_directions() {
    for (mut engine, node, _) in counting(3) {
        engine.set_looping(true);
        assert_eq!(trace(&mut engine, node, 7), [0.0, 1.0, 2.0, 0.0, 1.0, 2.0, 0.0, 1.0]);
        assert_eq!(heard(&mut engine).iter().filter(|one| *one == "Finished@3").count(), 2);
        engine.rewind();
        assert_eq!(trace(&mut engine, node, 5), [1.0, 0.0, 2.0, 1.0, 0.0, 2.0]);
    }
}

#[test]
fn an_a_b_repeat_keeps_within_its_frames() {
    for (mut engine, node, _) in counting(10) {
        engine.set_repeat(Some(2..4)).unwrap();
        assert_eq!(trace(&mut engine, node, 6), [0.0, 1.0, 2.0, 3.0, 2.0, 3.0, 2.0]);
        engine.rewind();
        assert_eq!(trace(&mut engine, node, 3), [2.0, 3.0, 2.0, 3.0]);
        assert!(engine.set_repeat(Some(4..4)).is_err());
    }
}

#[test]
fn steps_stop_at_the_ends() {
    for (mut engine, node, _) in counting(2) {
        let mut after = |step: fn(&mut Engine) -> kinora::Result<()>| {
            [(); 3].map(|()| {
                step(&mut engine).unwrap();
                x(&engine, node)
            })
        };
        assert_eq!(after(Engine::step_forward), [1.0, 2.0, 2.0]);
        assert_eq!(after(Engine::step_back), [1.0, 0.0, 0.0]);
    }
}

#[test]
fn stop_returns_to_the_start_and_play_enters_it_afresh() {
    let (mut engine, node, _) = engine(|node| marker("start").then(node.x().to(30.0)));
    engine.advance(0.5).unwrap();
    engine.edit(move |stage| stage.set_visible(node, false)).unwrap();
    engine.advance(0.1).unwrap();
    engine.stop().unwrap();
    assert_eq!(
        (trace(&mut engine, node, 1), engine.scene().is_visible(node)),
        (vec![0.0; 2], true)
    );
    engine.play();
    engine.advance(0.1).unwrap();
    assert_eq!(heard(&mut engine), ["start@0", "start@0"]);
}

#[test]
fn chapters_are_jumped_between_and_0_is_always_one() {
    let (mut engine, ..) =
        engine(|_| wait(2.0).then(chapter("b")).then(wait(2.0)).then(chapter("c")).then(wait(2.0)));
    assert_eq!(engine.chapters().iter().map(Mark::name).collect::<Vec<_>>(), ["", "b", "c"]);
    let mut jump = |from: f64, press: fn(&mut Engine) -> kinora::Result<()>| {
        engine.seek(from).unwrap();
        press(&mut engine).unwrap();
        engine.time().as_seconds()
    };
    assert_eq!([0.0, 2.0, 5.0].map(|from| jump(from, Engine::next_chapter)), [2.0, 4.0, 5.0]);
    assert_eq!([5.0, 4.2, 1.0].map(|from| jump(from, Engine::previous_chapter)), [4.0, 2.0, 0.0]);
}

#[test]
fn it_follows_an_outside_clock_with_cues_on_beats() {
    let (mut engine, ..) = engine(|_| beats(120.0, 100));
    for clock in [0.0, 0.3, 0.52, 0.49, 0.55, 1.0, 20.2, 20.5] {
        engine.follow(clock).unwrap();
    }
    let beats: Vec<_> =
        engine.events().filter_map(|event| event.payload::<Beat>().copied()).collect();
    assert_eq!(beats, [0, 1, 2, 41].map(Beat));
}
