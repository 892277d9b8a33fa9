//! Flipbooks on an engine.

use kinora::prelude::*;

use crate::build::{aseprite, tag};

/// Five cels of 100 ms, with a ping-pong tag over the first three and a tag over the last three.
fn sprite() -> Sprite {
    let tags = [tag("bounce", 0, 2, 2, 0), tag("tail", 2, 4, 0, 0)];
    Sprite::from_bytes(&aseprite([1, 1], 32, 1, &[&tags, &[], &[], &[], &[]])).unwrap()
}

/// An engine at ten frames a second.
fn playing<T: Cels, A: AnimationObject>(
    object: T,
    animation: impl Fn(Flipbook<T>) -> A,
) -> (Engine, Handle<T>) {
    let mut stage = Stage::new();
    stage.set_frame_rate(FrameRate::new(10.0).unwrap());
    let handle = stage.add(object);
    stage.play(animation(handle.flipbook()));
    (Engine::new(stage).unwrap(), handle)
}

/// The cels of the first frames, which must be the same played, rewound and sought.
fn cels<A: AnimationObject>(frames: u64, animation: impl Fn(Flipbook<Sprite>) -> A) -> Vec<usize> {
    let (mut engine, sprite) = playing(sprite(), animation);
    let cel = |engine: &Engine| engine.scene().get(sprite).unwrap().cel();
    let mut played = vec![cel(&engine)];
    for _ in 1..frames {
        engine.step_forward().unwrap();
        played.push(cel(&engine));
    }
    while engine.frame() > 0 {
        engine.step_back().unwrap();
        assert_eq!(cel(&engine), played[engine.frame() as usize]);
    }
    for frame in (0..frames).map(|frame| frame * 7 % frames) {
        engine.seek_frame(frame).unwrap();
        assert_eq!(cel(&engine), played[frame as usize]);
    }
    played
}

#[test]
fn a_ping_pong_tag_over_three_cels_shows_no_end_twice() {
    assert_eq!(cels(9, |book| book.tag("bounce").forever()), [0, 1, 2, 1, 0, 1, 2, 1, 0]);
}

#[test]
fn a_tag_over_cels_2_to_4_shows_cel_4_at_250_ms() {
    let (mut engine, sprite) = playing(sprite(), |book| book.tag("tail"));
    engine.seek(0.25).unwrap();
    assert_eq!(engine.scene().get(sprite).unwrap().cel(), 4);
    assert_eq!(engine.frame_count(), Some(3));
}

#[test]
fn once_loop_reverse_and_ping_pong() {
    assert_eq!(cels(6, |book| book.only(0..3)), [0, 1, 2, 2, 2, 2]);
    assert_eq!(cels(6, |book| book.only(0..3).forever()), [0, 1, 2, 0, 1, 2]);
    assert_eq!(cels(6, |book| book.only(0..3).reverse().forever()), [2, 1, 0, 2, 1, 0]);
    assert_eq!(cels(6, |book| book.only(0..3).ping_pong().forever()), [0, 1, 2, 1, 0, 1]);
    assert_eq!(cels(4, |book| book.only(0..2).ping_pong().forever()), [0, 1, 0, 1]);
    assert_eq!(cels(3, |book| book.only([4]).ping_pong().forever()), [4, 4, 4]);
}

#[test]
fn each_timing_keeps_its_durations_in_reverse() {
    let uneven = |book: Flipbook<Sprite>| book.only(0..3).durations([0.1, 0.3, 0.2]);
    assert_eq!(cels(6, uneven), [0, 1, 1, 1, 2, 2]);
    assert_eq!(cels(6, |book| uneven(book).reverse()), [2, 2, 1, 1, 1, 0]);
    assert_eq!(cels(10, |book| uneven(book).ping_pong().forever()), [0, 1, 1, 1, 2, 2, 1, 1, 1, 0]);
    assert_eq!(cels(6, |book| book.only(0..2).over(0.6)), [0, 0, 0, 1, 1, 1]);
    assert_eq!(cels(3, |book| book.fps(20.0)), [0, 2, 4]);
}

#[test]
fn an_hour_of_small_steps_ends_on_the_same_cel_as_one_seek() {
    let [(mut stepped, a), (mut sought, b)] =
        [(); 2].map(|()| playing(sprite(), |book| book.fps(12.0).forever()));
    let steps = 225_011;
    (0..steps).for_each(|_| stepped.advance(Time::millis(16)).unwrap());
    sought.seek(Time::millis(16 * steps)).unwrap();
    // 3,600.176 s at 12 a second is cel 43,202.
    assert_eq!(
        [stepped.scene().get(a).unwrap().cel(), sought.scene().get(b).unwrap().cel()],
        [2, 2]
    );
}

#[test]
fn an_action_on_a_cel_fires_on_every_pass() {
    let fired = |animation: fn(Flipbook<Sprite>) -> Animation| {
        let (mut engine, _) = playing(sprite(), |book| animation(book.only(0..4)));
        engine.advance(9.0).unwrap();
        let signals = engine.events().filter(|event| event.kind() == EventKind::Signal);
        signals.map(|event| event.frame()).collect::<Vec<_>>()
    };
    assert_eq!(fired(|book| book.action(0, "step").repeat(3)), [0, 4, 8]);
    assert_eq!(fired(|book| book.action(1, "step").reverse()), [2]);
    assert_eq!(fired(|book| book.action(1, "step").ping_pong()), [1, 5]);
}

#[test]
fn a_blended_ping_pong_turns_round_smoothly() {
    let triangle = |height: f32| MeshData::new([Vec3::ZERO, Vec3::X, Vec3::Y * height], [0, 1, 2]);
    let frames = MeshFrames::from_meshes([1.0, 3.0, 7.0].map(triangle)).unwrap();
    let (mut engine, mesh) = playing(frames, |book| book.fps(5.0).blended().ping_pong().forever());
    let heights = (0..9).map(|frame| {
        engine.seek_frame(frame).unwrap();
        engine.scene().bounds(mesh).unwrap().max.y
    });
    assert_eq!(heights.collect::<Vec<_>>(), [1.0, 2.0, 3.0, 5.0, 7.0, 5.0, 3.0, 2.0, 1.0]);
}

#[test]
#[cfg(feature = "cpu")]
fn each_kind_of_mesh_frame_draws_as_that_mesh_alone_does() {
    let triangle = |height: f32| MeshData::new([Vec3::NEG_X, Vec3::X, Vec3::Y * height], [0, 1, 2]);
    let picture = |add: &dyn Fn(&mut Stage)| {
        let (mut stage, mut list) = (Stage::new(), kinora::draw::DrawList::new(48, 48));
        add(&mut stage);
        Engine::new(stage).unwrap().draw(&mut list);
        kinora::render::CpuRenderer::new().image(&list).unwrap()
    };
    let alone =
        |height| picture(&|stage| _ = stage.add(Solid::new(Mesh::new(triangle(height)).unwrap())));
    let pool = [triangle(2.0).positions, triangle(4.0).positions].concat();
    let kinds = [
        MeshFrames::from_vertex_runs(MeshData::new(pool.clone(), [0, 1, 2]), 2),
        MeshFrames::from_index_runs(MeshData::new(pool, [0, 1, 2, 3, 4, 5]), [3, 3]),
        MeshFrames::from_meshes([triangle(2.0), triangle(4.0)]),
    ];
    assert_ne!(alone(2.0), alone(4.0));
    for frames in kinds.map(Result::unwrap) {
        let between = if frames.can_blend() { 3.0 } else { 2.0 };
        for (cel, towards, height) in [(0, None, 2.0), (1, None, 4.0), (0, Some((1, 0.5)), between)]
        {
            let mut frames = frames.clone();
            frames.show_cel(cel, towards);
            assert_eq!(picture(&|stage| _ = stage.add(frames.clone())), alone(height));
        }
    }
}

#[test]
fn a_mistake_is_an_error_when_the_engine_takes_it() {
    let error = |animation: fn(Flipbook<Sprite>) -> Animation| {
        let mut stage = Stage::new();
        let sprite = stage.add(sprite());
        stage.play(animation(sprite.flipbook()));
        Engine::new(stage).err().unwrap().to_string()
    };
    assert!(error(|book| book.tag("walk").forever()).contains("choose from bounce, tail"));
    assert!(error(|book| book.blended().forever()).contains("can be blended"));
    assert!(error(|book| book.action(5, "late")).contains("out of range"));
}
