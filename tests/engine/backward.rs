//! Going backward gives what going forward gave.

use crate::*;

#[test]
fn rewinding_into_the_last_of_three_turns_leaves_the_others_done() {
    let mut stage = Stage::new();
    let nodes = [(); 3].map(|()| stage.add(Composite));
    stage.play(sequence(nodes.map(|node| node.turn(Vec3::Z, degrees(90.0)))));
    let mut engine = Engine::new(stage).unwrap();
    engine.advance(3.0).unwrap();
    engine.rewind();
    engine.advance(0.5).unwrap();
    let angle = |node| engine.scene().transform(node).unwrap().rotation.to_axis_angle().1;
    assert_eq!(nodes.map(|node| angle(node).to_degrees().round()), [90.0, 90.0, 45.0]);
}

#[test]
fn a_step_key_holds_from_either_side() {
    let (mut engine, node, _) = engine(|node| node.x().keys().step(0.0, 10.0).step(5.0, 11.0));
    for (time, expected) in [(2.5, 10.0), (5.0, 11.0), (2.5, 10.0)] {
        engine.play_to(time).unwrap();
        assert_eq!(x(&engine, node), expected);
    }
}

#[test]
fn seeking_back_over_a_later_tween_uses_the_earlier_ones_start() {
    let (mut engine, node, _) = engine(|node| node.x().to(10.0).then(node.x().to(30.0)));
    for (time, expected) in [(2.0, 30.0), (0.5, 5.0), (1.5, 20.0)] {
        engine.seek(time).unwrap();
        assert_eq!(x(&engine, node), expected);
    }
}

#[test]
fn a_set_is_undone_and_redone_even_inside_a_repeat() {
    for passes in [None, Some(2)] {
        let (mut engine, node, _) = engine(|node| {
            let once = node.x().set(5.0).delay(frames(3)).lasting(frames(10));
            passes.map_or(once.clone(), |passes| once.repeat(passes))
        });
        let base = if passes.is_some() { 10 } else { 0 };
        let seen = [2, 3, 2].map(|frame| {
            engine.seek_frame(base + frame).unwrap();
            x(&engine, node)
        });
        assert_eq!(seen, [0.0, 5.0, 0.0]);
    }
}

#[test]
fn the_dead_character_is_back_after_a_rewind() {
    let (mut engine, node, _) =
        engine(|node| Cels(node, 4).edit_on(3, move |scene| scene.remove(node)));
    engine.advance(1.0).unwrap();
    assert!(!engine.scene().contains(node));
    engine.seek_frame(5).unwrap();
    assert_eq!(x(&engine, node), 2.0);
    engine.step_forward().unwrap();
    assert!(!engine.scene().contains(node));
}
