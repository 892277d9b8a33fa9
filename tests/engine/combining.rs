//! Relative, passing and derived values, and who wins, against values worked out here.

use crate::*;

fn x_at<A: AnimationObject, const N: usize>(make: impl Fn(Node) -> A, times: [f64; N]) -> [f32; N] {
    let sought =
        |inside_a_loop: bool| {
            let (mut engine, node, _) = engine(|node| {
                if inside_a_loop { make(node).repeat(1) } else { Animation::new(make(node)) }
            });
            times.map(|time| {
                engine.seek(time).unwrap();
                x(&engine, node)
            })
        };
    assert_eq!(sought(false), sought(true), "alone, and inside a repeat");
    sought(false)
}

#[test]
fn a_relative_motion_adds_to_an_absolute_one_and_its_change_stays() {
    let both = |n: Node| n.x().to(6.0).over(2.0).with(n.x().by(1.0));
    assert_eq!(x_at(both, [1.0, 1.5, 2.0, 0.5]), [4.0, 5.5, 7.0, 2.0]);
}

#[test]
fn an_absolute_motion_takes_over_and_a_relative_one_adds_the_rest() {
    let both = |n: Node| n.x().by(4.0).over(2.0).with(n.x().to(0.0).over(0.5).delay(1.0));
    assert_eq!(x_at(both, [1.0, 1.25, 1.5, 2.0, 1.75]), [2.0, 1.0, 0.0, 1.0, 0.5]);
}

#[test]
fn a_shake_rides_on_a_move_in_either_order_and_leaves_nothing() {
    let goal = vec3(6.0, 1.0, 0.0);
    let places = |is_shake_first: bool| {
        let (mut engine, node, _) = engine(|n| {
            let (moving, shaking) =
                (n.move_to(goal).over(1.0).ease(Ease::Linear), n.shake(0.1, 7).over(1.0));
            if is_shake_first { shaking.with(moving) } else { moving.with(shaking) }
        });
        [0.5, 1.0].map(|time| {
            engine.seek(time).unwrap();
            engine.scene().position(node).unwrap()
        })
    };
    let [middle, end] = places(false);
    assert!(middle != goal / 2.0 && middle.distance(goal / 2.0) <= 0.1 && end == goal);
    assert_eq!(places(true), [middle, end]);
}

#[test]
fn no_start_value_or_stepper_sees_a_passing_motion() {
    let lift = |n: Node| n.x().passing(|x, _| x + 100.0).over(2.0);
    assert_eq!(x_at(|n| lift(n).with(n.x().to(4.0).delay(0.5)), [1.0, 2.0]), [102.0, 4.0]);
    let (mut engine, node, _) = engine(|n| lift(n).with(creep(n).frames(3)));
    assert_eq!(trace(&mut engine, node, 3), [101.0, 102.0, 103.0, 103.0]);
}

#[test]
fn camera_moves_together_end_where_one_after_the_other_would() {
    let end = |make: &dyn Fn(Handle<Camera>) -> Animation| {
        let mut stage = Stage::new();
        let (camera, frustum) = (stage.camera(), stage.frustum());
        stage.reposition(camera, [0.0, 0.0, 10.0]);
        stage.play(make(camera));
        let mut engine = Engine::new(stage).unwrap();
        engine.seek(9.0).unwrap();
        (
            engine.scene().transform(camera).unwrap(),
            engine.scene().get(frustum).unwrap().window(1.0, 1.0).size().y,
        )
    };
    let (orbit, dolly) =
        (|c: Handle<Camera>| c.orbit(degrees(90.0)), |c: Handle<Camera>| c.dolly(5.0).over(1.5));
    for (pose, _) in [end(&|c| orbit(c).with(dolly(c))), end(&|c| dolly(c).with(orbit(c)))] {
        assert!(pose.position.abs_diff_eq(Vec3::X * 5.0, 1e-4), "{pose:?}");
        assert!((pose.rotation * Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_X, 1e-5), "{pose:?}");
    }
    let (turned, _) = end(&|c| c.move_to([1.0, 2.0, 3.0]).with(c.look_at([10.0, 0.0, 10.0])));
    assert!(
        turned.position == vec3(1.0, 2.0, 3.0)
            && (turned.rotation * Vec3::NEG_Z).abs_diff_eq(Vec3::X, 1e-5)
    );
    let [plain, zoomed] =
        [end(&|_| wait(0.0)).1, end(&|c| c.zoom(2.0).with(c.zoom(3.0).over(2.0))).1];
    assert!((plain / zoomed - 6.0).abs() < 1e-3);
}

#[test]
fn a_bob_that_loops_rides_on_a_move() {
    let (mut engine, node, _) =
        engine(|n| n.x().to(8.0).over(4.0).with(n.x().by(1.0).over(0.5).ping_pong().forever()));
    let seen = [0.5, 2.0, 3.25, 4.5, 100.0].map(|time| {
        engine.seek(time).unwrap();
        x(&engine, node)
    });
    assert_eq!(seen, [2.0, 4.0, 7.0, 9.0, 8.0]);
}

#[test]
fn an_interrupting_tween_ends_the_other_and_by_default_it_does_not() {
    for (interrupts, end) in [(true, 20.0), (false, 50.0)] {
        let (mut engine, node, first) = engine(|n| n.x().to(50.0).over(2.0));
        let second = node.x().to(20.0).over(0.5);
        engine.advance(0.5).unwrap();
        engine.start(if interrupts { second.interrupt() } else { second }).unwrap();
        engine.advance(0.2).unwrap();
        assert_eq!(engine.stage().is_running(first), !interrupts);
        engine.advance(5.0).unwrap();
        assert_eq!(x(&engine, node), end);
    }
}

#[test]
fn a_repeat_accumulates_whether_finite_or_endless() {
    assert_eq!(x_at(|n| n.x().by(2.0).repeat(3).accumulate(), [3.0, 1.5]), [6.0, 3.0]);
    let (mut engine, node, _) = engine(|n| n.x().by(2.0).forever().accumulate());
    for time in [500.25, 3.5] {
        engine.seek(time).unwrap();
        assert_eq!(x(&engine, node), time * 2.0);
    }
}

#[test]
fn derived_values_are_sought_directly_and_seen_by_start_values_and_steppers() {
    let mut stage = Stage::new();
    let [dot, tip, chaser] = [(); 3].map(|()| stage.add(Composite));
    let t = stage.value(0.0_f32);
    stage.derive(tip.x(), move |scene| dot.x().get(scene) + 1.0);
    stage.derive(dot.x(), move |scene| t.get(scene) * 2.0);
    stage.play(t.to(100.0).over(100.0));
    let mut engine = Engine::new(stage.clone()).unwrap();
    engine.seek(50.0).unwrap();
    assert_eq!((x(&engine, tip), engine.frames_computed()), (101.0, 2));

    stage.play(step(move |frame| {
        let seen = tip.x().get(frame.scene());
        chaser.x().write(frame.scene(), seen);
        FrameState::Next
    }));
    let mut engine = Engine::new(stage).unwrap();
    engine.seek(2.0).unwrap();
    assert_eq!(x(&engine, chaser), 5.0);
}

#[test]
fn a_derived_span_hands_its_last_value_to_what_follows() {
    let following = |n: Node| {
        let span = n.x().derive(move |scene| n.y().get(scene) * 2.0).over(1.0);
        n.y().to(4.0).over(4.0).with(span.then(n.x().to(0.0)).delay(1.0))
    };
    assert_eq!(x_at(following, [0.5, 1.5, 2.5, 4.0, 1.25]), [0.0, 3.0, 2.0, 0.0, 2.5]);
}

/// A linear tween of one number, in 600ths of a second.
#[derive(Clone, Copy, Debug)]
struct Move {
    start: i64,
    end: i64,
    amount: f64,
    is_relative: bool,
}

impl Move {
    fn progress(&self, time: i64) -> f64 {
        ((time - self.start) as f64 / (self.end - self.start) as f64).clamp(0.0, 1.0)
    }
}

/// The rules of the manual, applied naively. `moves` are in order of their starts.
fn model(moves: &[Move], time: i64) -> f64 {
    let started = || moves.iter().enumerate().filter(|(_, one)| one.start <= time);
    let rank = |&(nth, one): &(usize, &Move)| {
        (one.end > time, if one.end > time { 0 } else { one.end }, nth)
    };
    let winner = started().filter(|(_, one)| !one.is_relative).max_by_key(rank);
    let base = winner.map_or(0.0, |(nth, one)| {
        let from = model(&moves[..nth], one.start);
        from + (one.amount - from) * one.progress(time)
    });
    let added = started().filter(|(_, one)| one.is_relative).map(|(nth, one)| match winner {
        Some((later, winner)) if later > nth => {
            one.amount * (one.progress(time) - one.progress(time.min(winner.end)))
        }
        _ => one.amount * one.progress(time),
    });
    base + added.sum::<f64>()
}

#[test]
fn random_overlapping_tweens_give_what_a_model_of_the_rules_does() {
    let time = |units: i64| Time::from_ticks(units * (Time::TICKS_PER_SECOND / 600));
    for seed in 0..600 {
        let mut random = Random::new(seed);
        let mut moves: Vec<_> = (0..1 + random.below(7))
            .map(|nth| {
                // No two end together, since ties between ends go by order of adding.
                let start = random.below(12) as i64 * 30;
                let end = start + 10 * (1 + random.below(20) as i64) + nth as i64;
                Move {
                    start,
                    end,
                    amount: random.between(-9.0..9.0).into(),
                    is_relative: random.below(2) == 0,
                }
            })
            .collect();
        moves.sort_by_key(|one| one.start);

        let mut stage = Stage::new();
        let [node, echo] = [(); 2].map(|()| stage.add(Composite));
        let tweens = moves.iter().map(|one| {
            let tween = if one.is_relative {
                node.x().by(one.amount as f32)
            } else {
                node.x().to(one.amount as f32)
            };
            tween.over(time(one.end - one.start)).delay(time(one.start))
        });
        match seed % 3 {
            0 => tweens.for_each(|tween| _ = stage.play(tween)),
            1 => _ = stage.play(parallel(tweens).with(creep(echo).frames(1))),
            _ => _ = stage.play(parallel(tweens).speed(1.0)),
        }
        stage.play(node.x().passing(|x, t| x + t).over(time(600)));
        stage.derive(echo.y(), move |scene| node.x().get(scene) * 2.0);

        let mut engine = Engine::new(stage).unwrap();
        for _ in 0..30 {
            let units = random.below(600) as i64;
            if random.below(2) == 0 {
                engine.seek(time(units))
            } else {
                engine.play_to(time(units))
            }
            .unwrap();
            let expected = model(&moves, units) + units as f64 / 600.0;
            let found = [node.x().get(engine.scene()), echo.y().get(engine.scene()) / 2.0];
            assert!(
                found.iter().all(|&x| (f64::from(x) - expected).abs() < 1e-3),
                "seed {seed} at {units}: {found:?} for {expected}"
            );
        }
    }
}

#[test]
fn a_relative_motion_adds_once_however_often_it_is_started_again() {
    // Two motions of one node are kept in a list, in which each restart leaves a stale entry.
    for restarts in 1..12 {
        let (mut engine, node, id) = engine(|n| n.y().to(1.0).with(n.x().by(2.0)));
        engine.pause().unwrap();
        engine.edit(move |stage| (0..restarts).for_each(|_| stage.rewind(id))).unwrap();
        engine.seek(0.5).unwrap();
        assert_eq!(x(&engine, node), 1.0, "after {restarts}");
    }
}

#[test]
fn a_reversed_relative_motion_holds_its_first_value_beside_another_motion() {
    let late = |n: Node| wait(1.0).then(n.x().by(2.0).reverse()).repeat(2);
    let both = |n: Node| n.y().to(1.0).over(4.0).with(late(n));
    assert_eq!(x_at(late, [0.5, 1.5, 2.5]), [2.0, 1.0, 2.0]);
    assert_eq!(x_at(both, [0.5, 1.5, 2.5]), [2.0, 1.0, 2.0]);
}

#[test]
fn a_reversed_relative_motion_starts_again_from_the_same_value_after_a_pause() {
    let (mut engine, node, id) = engine(|n| n.x().by(2.0).reverse());
    engine.advance(0.5).unwrap();
    engine.pause().unwrap();
    for order in [Stage::pause, Stage::resume, Stage::rewind] {
        engine.edit(move |stage| order(stage, id)).unwrap();
    }
    assert_eq!(x(&engine, node), 2.0);
}
