//! Changing a stage while it plays.

use crate::*;

#[test]
fn an_edit_takes_effect_on_the_next_frame_or_at_once_when_paused_on_one() {
    let (mut engine, node, _) = engine(|_| wait(9.0));
    engine.advance(frames(2)).unwrap();
    engine.edit(move |stage| stage.displace(node, Vec3::X)).unwrap();
    assert_eq!(trace(&mut engine, node, 2), [0.0, 1.0, 1.0]);
    engine.pause().unwrap();
    engine.edit(move |stage| stage.displace(node, Vec3::X)).unwrap();
    assert_eq!((engine.frame(), x(&engine, node)), (4, 2.0));
}

#[test]
fn rewinding_shows_frames_as_they_were_and_undoes_what_it_passes() {
    let (mut engine, node, _) = engine(|_| wait(9.0));
    for _ in 0..3 {
        engine.edit(move |stage| stage.displace(node, Vec3::X)).unwrap();
        engine.advance(frames(2)).unwrap();
    }
    engine.rewind();
    assert_eq!(trace(&mut engine, node, 4), [3.0, 3.0, 2.0, 2.0, 1.0]);
    engine.play();
    assert_eq!(trace(&mut engine, node, 5), [1.0; 6]);
}

#[test]
fn a_later_tween_starts_from_the_edited_scene_even_if_it_had_begun_before() {
    let (mut engine, node, _) = engine(|node| node.x().by(10.0).delay(1.0));
    engine.seek(2.0).unwrap();
    engine.seek(0.5).unwrap();
    engine.edit(move |stage| stage.displace(node, Vec3::X)).unwrap();
    engine.seek(2.0).unwrap();
    assert_eq!(x(&engine, node), 11.0);
}

#[test]
fn an_added_node_keeps_its_handle_through_replays_and_loses_it_to_a_rewind() {
    let (mut engine, ..) = engine(|_| wait(9.0));
    engine.advance(0.51).unwrap();
    let first = engine.add(Composite.at(1.0, 0.0, 0.0)).unwrap();
    assert!(!engine.scene().is_visible(first));
    engine.advance(5.0).unwrap();
    engine.seek(0.6).unwrap();
    assert!(engine.scene().is_visible(first));
    engine.seek(0.4).unwrap();
    let second = engine.add(Composite).unwrap();
    engine.advance(1.0).unwrap();
    assert!(engine.scene().get(first).is_none() && engine.scene().get(second).is_some());
}

#[test]
fn a_finished_piece_goes_on_when_an_edit_starts_more() {
    let (mut engine, node, _) = engine(|_| wait(frames(2)));
    engine.advance(9.0).unwrap();
    assert!(engine.is_finished());
    let id = engine.start(node.x().to(2.0).over(frames(2))).unwrap();
    assert_eq!(trace(&mut engine, node, 4), [0.0, 0.0, 1.0, 2.0, 2.0]);
    assert!(engine.is_finished() && !engine.stage().is_running(id));
    assert_eq!(engine.length(), Length::Finite(frames(5)));
}

#[test]
fn an_animation_is_paused_resumed_rewound_and_cancelled_from_outside() {
    let (mut engine, node, id) = engine(|node| node.x().to(100.0).over(frames(100)));
    let mut after = |control: fn(&mut Stage, AnimationId)| {
        engine.edit(move |stage| control(stage, id)).unwrap();
        trace(&mut engine, node, 3)
    };
    assert_eq!(after(Stage::pause), [0.0, 1.0, 1.0, 1.0]);
    assert_eq!(after(Stage::resume), [1.0, 1.0, 2.0, 3.0]);
    assert_eq!(after(Stage::rewind), [3.0, 0.0, 1.0, 2.0]);
    assert_eq!(after(Stage::cancel), [2.0, 3.0, 3.0, 3.0]);
    assert_eq!(heard(&mut engine), [""; 0]);
}

#[test]
fn a_range_is_lengthened_or_shortened_from_outside() {
    let finish = |make: fn(Node) -> Animation, length: u64| {
        let (mut engine, node, id) = engine(make);
        engine.advance(frames(2)).unwrap();
        engine.edit(move |stage| stage.set_length(id, frames(length))).unwrap();
        engine.advance(9.0).unwrap();
        (x(&engine, node), heard(&mut engine).join(" "))
    };
    assert_eq!(finish(|n| Animation::new(creep(n).frames(10)), 20), (20.0, "Finished@19".into()));
    assert_eq!(finish(|n| Animation::new(creep(n).frames(10)), 5), (5.0, "Finished@4".into()));
    let tween = |n: Node| Animation::new(n.x().to(10.0).over(frames(10)));
    assert_eq!(finish(tween, 5), (5.0, "Finished@5".into()));
    assert_eq!(finish(tween, 20), (10.0, "Finished@20".into()));
}

#[test]
fn a_wait_for_a_key_halts_only_its_sequence_and_export_passes_over_it() {
    let (mut engine, node, _) =
        engine(|node| wait_for_key().then(node.x().set(1.0)).with(node.y().to(30.0)));
    engine.advance(2.0).unwrap();
    assert_eq!(
        (engine.stage().is_waiting(), engine.scene().position(node)),
        (true, Some(Vec3::Y * 30.0))
    );
    engine.edit(Stage::proceed).unwrap();
    assert_eq!(trace(&mut engine, node, 1), [0.0, 1.0]);

    engine.revise(|stage| stage.skip_waits(true)).unwrap();
    engine.seek(0.0).unwrap();
    assert_eq!((x(&engine, node), engine.frame_count()), (1.0, Some(31)));
}

#[test]
fn a_mistake_in_an_edit_is_reported_once() {
    let (mut engine, node, _) = engine(|_| wait(9.0));
    assert!(engine.start(node.x().to(f32::NAN)).is_err());
    engine.edit(move |stage| stage.reposition(node, Vec3::NAN)).unwrap();
    assert!(engine.advance(0.5).is_err());
    engine.seek(0.2).unwrap();
    assert_eq!(x(&engine, node), 0.0);
}
