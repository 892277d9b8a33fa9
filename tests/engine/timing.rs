//! Time is exact, and is handed on.

use crate::*;

#[test]
fn overshooting_the_end_lands_exactly_on_it() {
    let (mut engine, node, _) = engine(|node| node.x().to(10.0));
    (0..4).for_each(|_| engine.advance(0.3).unwrap());
    assert_eq!(engine.scene().position(node).unwrap().x, 10.0);
}

#[test]
fn time_left_over_goes_to_the_next_tween() {
    let (mut engine, node, _) =
        engine(|node| node.y().to(100.0).over(0.1).then(node.x().to(100.0).over(0.1)));
    engine.advance(0.098).unwrap();
    engine.advance(0.016).unwrap();
    assert_eq!(x(&engine, node), 14.0);
}

#[test]
fn a_loop_that_is_no_whole_number_of_frames_does_not_drift() {
    let (mut engine, ..) = engine(|node| node.x().to(1.0).over(0.15).forever());
    (0..17 * 30).for_each(|_| engine.advance(frames(1)).unwrap());
    assert_eq!(heard(&mut engine).len(), 113);
}

#[test]
fn ten_short_parts_end_together_at_any_rate() {
    for fps in [11.0, 24.0, 29.97, 30.0, 60.0] {
        for steppers in [false, true] {
            let mut stage = Stage::new();
            stage.set_frame_rate(FrameRate::new(fps).unwrap());
            let node = stage.add(Composite);
            stage.play(sequence((0..10).map(|_| match steppers {
                true => Animation::new(creep(node).over(0.15)),
                false => Animation::new(node.x().by(1.0).over(0.15)),
            })));
            let mut engine = Engine::new(stage).unwrap();
            engine.advance(9.0).unwrap();
            assert_eq!(engine.length(), Length::Finite(Time::seconds(1.5)), "{fps} {steppers}");
        }
    }
}

#[test]
fn a_stepper_carries_on_from_a_tween() {
    let (mut engine, node, _) = engine(|node| node.x().to(10.0).then(creep(node).frames(10)));
    engine.advance(5.0).unwrap();
    assert_eq!(x(&engine, node), 20.0);
}

#[test]
fn a_tween_carries_on_from_a_stepper() {
    let (mut engine, node, _) =
        engine(|node| creep(node).frames(2).then(node.x().by(4.0).over(frames(2))));
    assert_eq!(trace(&mut engine, node, 4), [1.0, 2.0, 2.0, 4.0, 6.0]);
}

#[test]
fn a_delay_of_nothing_is_harmless() {
    let (mut engine, node, _) = engine(|node| wait(0.0).then(node.x().to(10.0)).delay(0.0));
    engine.advance(0.5).unwrap();
    assert_eq!(x(&engine, node), 5.0);
}

#[test]
fn an_hour_of_small_steps_lands_on_the_cel_that_one_seek_does() {
    let flipbook = |node| Cels(node, 7).speed(0.8).forever();
    let (mut stepped, node, _) = engine(flipbook);
    (0..225_000).for_each(|_| stepped.advance(Time::millis(16)).unwrap());
    let (mut sought, ..) = engine(flipbook);
    sought.seek(3600.0).unwrap();
    // 43,200 cels at 12 a second, which is 3 more than a multiple of 7.
    assert_eq!([x(&stepped, node), x(&sought, node)], [3.0; 2]);
}

#[test]
fn a_pass_has_the_frames_that_its_kind_calls_for() {
    let (mut tween, ..) = engine(|node| node.x().to(1.0));
    assert_eq!(tween.frame_count(), Some(31));
    tween.set_looping(true);
    assert_eq!(tween.frame_count(), Some(30));
    assert_eq!(engine(|node| Cels(node, 4)).0.frame_count(), Some(8));
    assert_eq!(engine(|node| node.x().set(1.0)).0.frame_count(), Some(1));
    assert_eq!(engine(|node| node.x().to(1.0).forever()).0.length(), Length::Endless);
}

#[test]
fn a_piece_of_unknown_length_is_measured_without_moving() {
    let until_seven =
        step(|frame| if frame.number() < 7 { FrameState::Next } else { FrameState::Stop });
    let (mut engine, ..) = engine(|_| until_seven.then(chapter("two")).then(wait(frames(2))));
    assert_eq!((engine.length(), engine.measure(5).unwrap()), (Length::Unknown, Length::Unknown));
    assert_eq!(engine.measure(1000).unwrap(), Length::Finite(frames(10)));
    assert_eq!((engine.frame(), engine.chapters()[1].frame()), (0, 8));
}

#[test]
fn between_frames_motions_move_and_steppers_do_not() {
    let (mut engine, node, _) = engine(|node| node.y().to(30.0).with(creep(node)));
    engine.advance(0.05).unwrap();
    assert_eq!(engine.scene().position(node), Some(vec3(2.0, 1.5, 0.0)));
}

#[test]
fn bad_times_are_errors_that_move_nothing() {
    let (mut engine, ..) = engine(|node| node.x().to(1.0));
    assert!(engine.advance(f64::NAN).is_err() && engine.advance(-1.0).is_err());
    assert!(engine.seek(f64::INFINITY).is_err() && engine.set_speed(f64::NAN).is_err());
    assert_eq!(engine.time(), Time::ZERO);
    engine.seek_frame(u64::MAX).unwrap();
    assert_eq!(engine.frame(), 30);
}

#[test]
fn a_tween_of_a_nodes_own_field_writes_the_bits_that_one_through_closures_does() {
    fn through_closures<T: 'static>(inner: Property<T>) -> Property<T> {
        let (node, reader) = (inner.target().node(), inner.clone());
        let write = move |scene: &mut Scene, value| inner.write(scene, value);
        Property::new(node, "", move |scene| reader.read(scene), write)
    }
    let numbers: [fn(NodeId) -> Property<f32>; 7] = [
        NodeId::x,
        NodeId::y,
        NodeId::z,
        NodeId::scale_x,
        NodeId::scale_y,
        NodeId::scale_z,
        NodeId::opacity,
    ];
    let eases = [Ease::Linear, Ease::CubicInOut, Ease::BackOut, Ease::ElasticIn, Ease::BounceOut];
    let build = |plain: bool| {
        let (mut stage, mut random) = (Stage::new(), Random::new(4));
        let nodes: Vec<_> = (0..150).map(|_| stage.add(Composite).id()).collect();
        // Some nodes have one tween, some several at once, and some are removed on the way.
        for _ in 0..300 {
            let (node, ease) = (nodes[random.below(150)], eases[random.below(5)]);
            let [x, y, z, length, delay] = [(); 5].map(|()| random.between(0.01..2.0));
            let tween = match random.below(10) {
                kind @ 0..7 => {
                    let own = numbers[kind](node);
                    let property = if plain { own } else { through_closures(own) };
                    property.to(x).over(length).ease(ease).delay(delay)
                }
                kind @ 7..9 => {
                    let own = if kind == 7 { node.position() } else { node.scale() };
                    let property = if plain { own } else { through_closures(own) };
                    property.to([x, y, z]).over(length).ease(ease).delay(delay)
                }
                _ => node.remove().delay(delay + length),
            };
            stage.play(tween);
        }
        (Engine::new(stage).unwrap(), nodes)
    };
    let mut both = [true, false].map(build);
    for _ in 0..170 {
        let [plain, slow] = both.each_mut().map(|(engine, nodes)| {
            engine.advance(0.0237).unwrap();
            let state = |&node| (engine.scene().transform(node), engine.scene().opacity(node));
            nodes.iter().map(state).collect::<Vec<_>>()
        });
        assert_eq!(plain, slow);
    }
}
