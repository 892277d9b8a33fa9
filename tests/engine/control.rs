//! Orders from steppers and edits, skipping to an end, time scales, and what goes with a removal.

use crate::*;

#[test]
fn a_stepper_and_an_edit_start_and_cancel_animations_and_a_rewind_undoes_that() {
    let mut stage = Stage::new();
    let node = stage.add(Composite);
    let started = stage.value(None);
    stage.play(
        step(move |frame| {
            let id = frame.play(node.x().by(10.0).over(frames(10)));
            started.write(frame.scene(), Some(id));
            FrameState::Stop
        })
        .delay(frames(2)),
    );
    stage.play(
        edit_frame(move |frame| {
            let id = started.get(frame.scene()).unwrap();
            frame.cancel(id);
        })
        .delay(frames(5))
        .then(wait(1.0)),
    );
    let mut engine = Engine::new(stage).unwrap();
    assert_eq!(trace(&mut engine, node, 6), [0.0, 0.0, 0.0, 1.0, 2.0, 3.0, 3.0]);
    engine.rewind();
    assert_eq!(trace(&mut engine, node, 4), [3.0, 3.0, 2.0, 1.0, 0.0]);
}

#[test]
fn finishing_runs_all_of_one_animation_at_once_and_nothing_else() {
    for is_silent in [false, true] {
        let mut stage = Stage::new();
        let [actor, bystander] = [(); 2].map(|()| stage.add(Composite));
        let cutscene = stage.play(
            sequence((
                actor.x().to(10.0).over(5.0),
                marker("line"),
                wait_for_key(),
                creep(actor).frames(3),
                edit(move |scene| scene.scale(actor, 2.0)),
                actor.x().by(1.0).action(3, "step").repeat(2).accumulate(),
            ))
            .with(actor.y().to(1.0).forever()),
        );
        stage.play(creep(bystander));
        let mut engine = Engine::new(stage).unwrap();
        engine.advance(frames(4)).unwrap();
        engine
            .edit(
                move |stage| {
                    if is_silent { stage.finish_silently(cutscene) } else { stage.finish(cutscene) }
                },
            )
            .unwrap();
        engine.advance(frames(1)).unwrap();
        let events: Vec<_> =
            heard(&mut engine).into_iter().filter(|event| event != "Looped@5").collect();
        let expected = ["line@5", "Part@5", "step@5", "step@5", "Finished@5"];
        assert_eq!(events, expected[if is_silent { 4 } else { 0 }..]);
        assert_eq!(
            [x(&engine, actor), actor.scale_x().get(engine.scene()), x(&engine, bystander)],
            [15.0, 2.0, 6.0]
        );
        assert!(!engine.stage().is_running(cutscene));
        engine.seek_frame(3).unwrap();
        assert_eq!(x(&engine, actor), 0.2);
    }
}

#[test]
fn a_time_scale_slows_motions_and_steppers_and_scales_within_each_other_multiply() {
    let mut stage = Stage::new();
    let [moved, stepped, hurried, menu] = [(); 4].map(|()| stage.add(Composite));
    let (folder, layer) = (stage.add_folder("world"), stage.add_layer("actors"));
    stage.reparent(layer, folder);
    stage.play_on(layer, moved.x().to(60.0).over(frames(60)).mark(frames(3), "three"));
    stage.play_on(layer, creep(stepped));
    let fast = stage.play_on(layer, creep(hurried));
    stage.play(creep(menu));
    let (world, own) = (stage.time_scale(folder), stage.time_scale_of(fast));
    world.write(&mut stage, 0.5);
    own.write(&mut stage, 4.0);
    stage.play(world.set(0.0).delay(frames(10)));

    let mut engine = Engine::new(stage).unwrap();
    engine.advance(frames(8)).unwrap();
    assert_eq!([moved, stepped, hurried, menu].map(|node| x(&engine, node)), [4.0, 5.0, 17.0, 9.0]);
    assert_eq!(heard(&mut engine), ["three@6"]);
    engine.seek_frame(40).unwrap();
    assert_eq!([moved, stepped, menu].map(|node| x(&engine, node)), [5.0, 6.0, 41.0]);
    engine.seek_frame(3).unwrap();
    assert_eq!(x(&engine, moved), 1.5);
}

#[test]
fn a_tweened_time_scale_holds_from_each_frame_to_the_next() {
    let mut stage = Stage::new();
    let node = stage.add(Composite);
    let slowed = stage.play(node.x().to(30.0));
    let pace = stage.time_scale_of(slowed);
    stage.play(pace.to(0.0).over(frames(4)).then(wait(1.0)));
    assert_eq!(trace(&mut Engine::new(stage).unwrap(), node, 5), [0.0, 1.0, 1.75, 2.25, 2.5, 2.5]);
}

#[test]
fn an_event_has_its_exact_time() {
    let (mut engine, ..) = engine(|_| wait(0.5).mark(0.11, "m").speed(2.0).ping_pong().delay(1.0));
    engine.advance(5.0).unwrap();
    let seen: Vec<_> = engine.events().map(|event| (event.time(), event.frame())).collect();
    assert_eq!(
        seen,
        [(Time::millis(1055), 32), (Time::millis(1445), 44), (Time::millis(1500), 45)]
    );
}

#[test]
fn a_layer_lists_its_animations_and_takes_them_into_a_paused_folder_and_out_of_the_stage() {
    let mut stage = Stage::new();
    let (node, layer, folder) =
        (stage.add(Composite), stage.add_layer("layer"), stage.add_folder("paused"));
    stage.set_paused(folder, true);
    stage.play(wait(10.0));
    let mut engine = Engine::new(stage).unwrap();
    let id = engine.start_on(layer, creep(node)).unwrap();
    assert_eq!(trace(&mut engine, node, 2), [0.0, 1.0, 2.0]);
    assert_eq!(engine.stage().playing_on(layer).collect::<Vec<_>>(), [id]);

    engine.start(edit(move |scene| scene.reparent(layer, folder))).unwrap();
    assert_eq!(trace(&mut engine, node, 2), [2.0; 3]);
    engine.edit(move |stage| stage.set_paused(folder, false)).unwrap();
    assert_eq!(trace(&mut engine, node, 3), [2.0, 3.0, 4.0, 5.0]);
    engine.edit(move |stage| stage.remove(folder)).unwrap();
    assert_eq!(trace(&mut engine, node, 2), [5.0; 3]);
    assert!(!engine.stage().is_running(id) && engine.start_on(layer, wait(1.0)).is_err());
}

#[test]
fn an_endless_animation_ends_with_the_last_of_its_nodes_and_a_finite_one_goes_on() {
    let mut stage = Stage::new();
    let [a, b] = [(); 2].map(|()| stage.add(Composite));
    let both = stage.play(a.x().to(1.0).then(b.x().to(1.0)).forever());
    let live = stage.play(a.x().to(1.0).then(edit(|_| {})).forever());
    stage.play(
        a.x()
            .to(1.0)
            .over(4.0)
            .then(marker("finite"))
            .with(a.remove().delay(0.5))
            .with(b.remove().delay(2.5)),
    );
    let mut engine = Engine::new(stage).unwrap();
    engine.advance(2.0).unwrap();
    assert_eq!([both, live].map(|id| engine.stage().is_running(id)), [true, false]);
    engine.events().count();
    engine.advance(60.0).unwrap();
    assert_eq!(heard(&mut engine), ["finite@120", "Finished@120"]);
    assert!(engine.is_finished());
}

#[test]
fn swapping_one_long_animation_for_another_leaves_nothing_behind() {
    let (mut engine, node, mut last) = engine(|_| wait(1.0));
    engine.set_history(History::window(2.0)).unwrap();
    let mut play = || {
        for _ in 0..1280 {
            engine.edit(move |stage| stage.cancel(last)).unwrap();
            last = engine.start(node.y().to(1.0).ping_pong().repeat(10_000)).unwrap();
            engine.advance(frames(1)).unwrap();
        }
        engine.history_bytes()
    };
    let [early, _, _, late] = [(); 4].map(|()| play());
    assert!(late < early * 3 / 2, "{early} and then {late}");
}

#[test]
fn a_distance_that_would_take_days_is_an_error() {
    let (mut engine, ..) = engine(|node| node.x().to(1.0).forever());
    assert!(engine.seek(Time::MAX).is_err() && engine.advance(1e9).is_err());
    engine.seek(1e9).unwrap();
    assert_eq!(engine.frame(), 30_000_000_000);
}

#[test]
fn a_check_names_the_frame_the_node_and_the_remedy_and_warns_of_a_hidden_motion() {
    let mut stage = Stage::new();
    let [dot, arrow] = ["dot", "arrow"].map(|name| stage.add(Circle::new(1.0).named(name)));
    stage.play(dot.x().to(1.0).with(dot.x().to(3.0)));
    let warnings = Engine::new(stage.clone()).unwrap().check(100).unwrap();
    assert!(
        matches!(&warnings[..], [only] if only.to_string().contains("never shows")),
        "{warnings:?}"
    );

    let mut racing = stage.clone();
    racing.play(motion(1.0, move |_, scene| {
        let radius = arrow.radius().get(scene);
        arrow.radius().write(scene, radius + 1.0);
    }));
    let error = Engine::new(racing).unwrap().check(100).unwrap_err().to_string();
    assert!(
        error.contains("the drawing of the Circle of node \"arrow\"")
            && error.contains("animation 2"),
        "{error}"
    );

    let calls = std::sync::Arc::new(std::sync::atomic::AtomicU32::new(0));
    stage.play(
        step(move |frame| {
            let call = calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            arrow.y().write(frame.scene(), call as f32);
            FrameState::Next
        })
        .frames(5)
        .delay(frames(7)),
    );
    let error = Engine::new(stage).unwrap().check(100).unwrap_err().to_string();
    assert!(
        error.starts_with("frame 7 ")
            && error.contains("position")
            && error.contains("shared cell"),
        "{error}"
    );
}

#[test]
fn a_bad_value_names_its_node() {
    let mut stage = Stage::new();
    stage.add(Shape::new(Path::polyline([[0.0, f32::INFINITY], [1.0, 1.0]])).named("graph"));
    let error = Engine::new(stage).unwrap_err().to_string();
    assert!(error.ends_with("is not finite, in the Shape of node \"graph\""), "{error}");
}

#[test]
fn a_new_length_takes_the_place_of_a_steppers_own_through_a_label_or_a_cut() {
    for is_cut in [false, true] {
        let (mut engine, node, id) = engine(|node| match is_cut {
            true => creep(node).lasting(frames(2)),
            false => creep(node).over(frames(2)).labeled("creep"),
        });
        engine.edit(move |stage| stage.set_length(id, frames(4))).unwrap();
        // A stepper has a frame at its very end, but is not called on the frame of a cut.
        let last = if is_cut { 4.0 } else { 5.0 };
        assert_eq!(trace(&mut engine, node, 5), [1.0, 2.0, 3.0, 4.0, last, last], "{is_cut}");
    }
}

#[test]
fn a_repeats_new_length_counts_from_its_first_pass() {
    let (mut engine, _, id) = engine(|node| creep(node).frames(3).forever());
    engine.advance(frames(4)).unwrap();
    engine.edit(move |stage| stage.set_length(id, frames(8))).unwrap();
    engine.advance(frames(20)).unwrap();
    assert_eq!(engine.frame(), 8);
}

#[test]
fn rewinding_a_paused_animation_shows_its_first_value_each_time() {
    let legs = |node: Node| sequence([1.0, 2.0].map(|to| node.x().to(to).over(frames(4))));
    let (mut engine, node, id) = engine(|node| legs(node).then(edit(|_| {})).then(legs(node)));
    for played in [14, 2, 6] {
        engine.edit(move |stage| stage.resume(id)).unwrap();
        engine.advance(frames(played)).unwrap();
        assert!(x(&engine, node) > 0.0);
        let orders = [Stage::pause, Stage::rewind];
        engine.edit(move |stage| orders.iter().for_each(|order| order(stage, id))).unwrap();
        engine.advance(frames(2)).unwrap();
        assert_eq!(x(&engine, node), 0.0, "after {played} frames");
    }
}

#[test]
fn a_reversed_relative_motion_that_is_paused_and_rewound_shows_its_whole_change() {
    let (mut engine, node, id) = engine(|node| node.x().by(4.0).over(frames(4)).reverse());
    for order in [Stage::pause, Stage::rewind] {
        engine.advance(frames(1)).unwrap();
        engine.edit(move |stage| order(stage, id)).unwrap();
    }
    engine.advance(frames(2)).unwrap();
    assert_eq!(x(&engine, node), 4.0);
}

#[test]
fn an_entrance_after_a_wait_for_a_key_is_not_held_if_a_motion_must_come_first() {
    let (engine, node, _) = engine(|node| {
        let late = wait(2.0).then(wait_for_key()).labeled("slide").then(node.x().from(5.0));
        late.with(node.x().to(1.0).delay(1.0))
    });
    assert_eq!(x(&engine, node), 0.0);
}
