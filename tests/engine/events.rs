//! When events fire, with and without a stepper on the stage.

use crate::*;

/// Runs `check` on a stage of motions, and again with a stepper that forces checkpoints.
fn both_ways<A: AnimationObject>(make: impl Fn(Node) -> A, check: impl Fn(&mut Engine)) {
    check(&mut engine(&make).0);
    check(&mut engine(|node| make(node).with(creep(node).frames(1).repeat(1))).0);
}

fn ten_frames() -> Animation {
    wait(frames(9))
}

fn signals(engine: &mut Engine) -> Vec<String> {
    heard(engine)
        .into_iter()
        .filter(|one| !one.contains("Finished") && !one.contains("Looped"))
        .collect()
}

#[test]
fn an_action_on_the_last_frame_fires_once_however_long_the_host_ticks() {
    both_ways(
        |_| ten_frames().action(9, "last"),
        |engine| {
            (0..100).for_each(|_| engine.advance(0.016).unwrap());
            assert_eq!(heard(engine), ["last@9", "Finished@9"]);
        },
    );
}

#[test]
fn an_action_on_a_cel_fires_on_every_pass() {
    both_ways(
        |node| Cels(node, 4).action(0, "first").repeat(3),
        |engine| {
            engine.advance(10.0).unwrap();
            assert_eq!(signals(engine), ["first@0", "first@8", "first@16"]);
        },
    );
}

#[test]
fn an_action_on_frame_0_may_pause_and_does_not_fire_again_on_resuming() {
    both_ways(
        |_| ten_frames().action(0, "go"),
        |engine| {
            engine.on_event(|event, remote| {
                if event.name() == "go" {
                    remote.pause()
                }
            });
            engine.advance(5.0).unwrap();
            assert_eq!((engine.frame(), engine.transport().state()), (0, PlayState::Paused));
            engine.play();
            engine.advance(5.0).unwrap();
            assert_eq!(heard(engine), ["go@0", "Finished@9"]);
        },
    );
}

#[test]
fn rewinding_fires_once_marked_backward() {
    both_ways(
        |_| ten_frames().action(5, "five"),
        |engine| {
            engine.seek_frame(9).unwrap();
            engine.rewind();
            (0..50).for_each(|_| engine.advance(0.011).unwrap());
            assert_eq!((engine.time(), heard(engine)), (Time::ZERO, vec!["<five@5".to_owned()]));
        },
    );
}

#[test]
fn seek_is_silent_and_play_to_is_not() {
    both_ways(
        |_| ten_frames().action(2, "two"),
        |engine| {
            for frame in [1, 4, 1] {
                engine.seek_frame(frame).unwrap();
            }
            assert_eq!(heard(engine), [""; 0]);
            engine.play_to(frames(4)).unwrap();
            assert_eq!(heard(engine), ["two@2"]);
        },
    );
}

#[test]
fn a_step_fires() {
    both_ways(
        |_| ten_frames().action(3, "three"),
        |engine| {
            engine.seek_frame(2).unwrap();
            engine.pause().unwrap();
            engine.step_forward().unwrap();
            assert_eq!(heard(engine), ["three@3"]);
        },
    );
}

#[test]
fn one_advance_fires_all_that_it_crosses_in_order() {
    both_ways(
        |_| ten_frames().action(4, "c").action(2, "a").action(3, "b"),
        |engine| {
            engine.seek_frame(1).unwrap();
            engine.advance(frames(4)).unwrap();
            assert_eq!(heard(engine), ["a@2", "b@3", "c@4"]);
        },
    );
}

#[test]
fn one_advance_goes_round_any_number_of_loops() {
    both_ways(
        |node| node.x().to(1.0).forever(),
        |engine| {
            engine.advance(17.0).unwrap();
            assert_eq!(
                engine.events().filter(|event| event.kind() == EventKind::Looped).count(),
                17
            );
        },
    );
}

#[test]
fn a_last_pass_finishes_and_does_not_loop() {
    both_ways(
        |node| node.x().to(1.0).repeat(8),
        |engine| {
            engine.advance(60.0).unwrap();
            let loops = (1..8).map(|pass| format!("Looped@{}", pass * 30));
            assert_eq!(heard(engine), loops.chain(["Finished@240".into()]).collect::<Vec<_>>());
        },
    );
}

#[test]
fn turning_round_on_a_frame_does_not_enter_it_again() {
    both_ways(
        |_| ten_frames().action(5, "five"),
        |engine| {
            engine.play_to(frames(5) + Time::millis(20)).unwrap();
            engine.play_to(frames(5) + Time::millis(10)).unwrap();
            engine.pause().unwrap();
            engine.play_to(frames(6)).unwrap();
            assert_eq!(heard(engine), ["five@5"]);
        },
    );
}

#[test]
fn a_marker_between_frames_belongs_to_the_next_even_after_a_seek_past_it() {
    both_ways(
        |_| ten_frames().mark(0.11, "late"),
        |engine| {
            engine.seek(0.12).unwrap();
            assert_eq!(heard(engine), [""; 0]);
            engine.advance(0.02).unwrap();
            assert_eq!(heard(engine), ["late@4"]);
        },
    );
}

#[test]
fn payloads_are_typed_and_named_parts_report_their_ends() {
    struct Volume(u8);
    let (mut engine, _, id) = engine(|node| {
        node.x()
            .to(1.0)
            .labeled("slide")
            .then(marker(Signal::of(Volume(11))))
            .then(wait(1.0))
            .labeled("all")
    });
    engine.advance(5.0).unwrap();
    let events: Vec<_> = engine.events().collect();
    let names: Vec<_> = events.iter().map(|event| (event.name(), event.is_part())).collect();
    assert_eq!(names, [("slide", true), ("", false), ("all", false)]);
    assert_eq!(events[1].payload::<Volume>().map(|volume| volume.0), Some(11));
    assert!(
        events[1].payload::<u8>().is_none() && events.iter().all(|event| event.animation() == id)
    );
}
