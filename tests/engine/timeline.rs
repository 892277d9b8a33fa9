//! Scenes and the transitions between them.
#![cfg(feature = "cpu")]

use crate::layers::{across, picture};
use crate::*;

/// A red scene and a blue one, each with a turning solid, joined over frames 30 to 39.
fn two_scenes(transition: Transition) -> Engine {
    let mut stage = Stage::new();
    let scenes = [("red", RED), ("blue", BLUE)].map(|(name, color)| {
        let layer = stage.add_layer(name);
        stage.add_to(layer, Background::new(color));
        let solid = stage.add_to(layer, Solid::cuboid(2.0, 2.0, 2.0).at(3.0, 3.0, 0.0));
        (layer, solid.turn(Vec3::ONE, degrees(90.0)).over(frames(40)))
    });
    let [(red, first), (blue, second)] = scenes;
    stage.timeline().scene(red, first).transition(transition).scene(blue, second);
    Engine::new(stage).unwrap()
}

fn each_kind() -> [Transition; 6] {
    let time = frames(10);
    let own =
        Transition::new(time, |_, entering, time| entering.zoom().between(0.0, 1.0).over(time));
    let [wipe, slide] = [Transition::wipe, Transition::slide].map(|make| make(time, Vec2::X));
    [Transition::fade(time), Transition::cross_fade(time), wipe, slide, Transition::spin(time), own]
}

#[test]
fn the_middle_of_a_transition_is_the_same_played_stepped_back_or_sought() {
    for transition in each_kind() {
        let mut engine = two_scenes(transition.clone());
        engine.advance(frames(35)).unwrap();
        let played = picture(&mut engine);
        engine.advance(frames(10)).unwrap();
        assert_eq!(across(&mut engine), [BLUE.to_rgba8(); 3]);
        (0..10).for_each(|_| engine.step_back().unwrap());
        assert!(picture(&mut engine) == played);
        engine.seek_frame(29).unwrap();
        assert_eq!(across(&mut engine), [RED.to_rgba8(); 3]);

        let mut fresh = two_scenes(transition);
        fresh.seek_frame(35).unwrap();
        assert!(picture(&mut fresh) == played);
    }
}

#[test]
fn each_transition_looks_as_its_name_says_half_way() {
    let [red, blue, none] = [RED, BLUE, TRANSPARENT].map(Color::to_rgba8);
    let expected = [
        [none; 3],
        [[128, 0, 128, 255]; 3],
        [blue, blue, red],
        [blue, blue, red],
        [none; 3],
        [red, blue, red],
    ];
    for (transition, expected) in each_kind().into_iter().zip(expected) {
        let mut engine = two_scenes(transition);
        engine.seek_frame(35).unwrap();
        let seen = across(&mut engine);
        let near = seen
            .as_flattened()
            .iter()
            .zip(expected.as_flattened())
            .all(|(a, b)| a.abs_diff(*b) <= 1);
        assert!(near, "{seen:?} for {expected:?}");
    }
}

#[test]
fn the_order_changes_at_run_time_and_the_later_scene_stays_in_front() {
    let mut engine = two_scenes(Transition::overlap(frames(10)));
    engine.advance(frames(35)).unwrap();
    engine.revise(|stage| _ = stage.timeline().reorder(&[1, 0])).unwrap();
    assert_eq!(engine.chapters().iter().map(Mark::name).collect::<Vec<_>>(), ["blue", "red"]);
    assert_eq!((engine.frame(), across(&mut engine)[0]), (35, RED.to_rgba8()));
    assert!(engine.revise(|stage| _ = stage.timeline().reorder(&[1, 1])).is_err());
    assert_eq!(engine.frame_count(), Some(71));
}

#[test]
fn after_a_scene_that_waits_for_a_key_the_transition_starts_when_it_ends() {
    let mut stage = Stage::new();
    let [first, second] = ["first", "second"].map(|name| stage.add_layer(name));
    stage
        .timeline()
        .scene(first, wait(1.0).then(wait_for_key()))
        .transition(Transition::cross_fade(1.0))
        .scene(second, wait(2.0));
    let mut engine = Engine::new(stage).unwrap();
    engine.advance(frames(89)).unwrap();
    engine.edit(Stage::proceed).unwrap();
    engine.play_to(3.5).unwrap();
    assert!(
        engine.scene().is_visible(first)
            && (engine.scene().opacity(second).unwrap() - 0.5).abs() < 1e-6
    );
    assert_eq!(engine.chapters()[1].time(), Time::seconds(3.0));
}

#[test]
fn a_shuffle_depends_on_its_seed_alone_and_each_scene_keeps_its_own_time() {
    let order = |seed| {
        let mut stage = Stage::new();
        let node = stage.add(Composite);
        for name in ["a", "b", "c", "d", "e"] {
            let layer = stage.add_layer(name);
            stage.timeline().scene(
                layer,
                motion(1.0, move |time, scene| node.x().write(scene, time.as_seconds())),
            );
        }
        stage.timeline().shuffle(seed);
        let mut engine = Engine::new(stage).unwrap();
        engine.seek(3.25).unwrap();
        assert_eq!(x(&engine, node), 0.25);
        engine.chapters().iter().map(Mark::name).collect::<String>()
    };
    assert!(order(1) == order(1) && order(1) != order(2) && order(2).len() == 5);
}
