//! Random worlds of characters, constraints, ties, derived values, time scales and orders, under
//! random transport commands and any history. Every frame must equal plain forward play.

use kinora::Error;

use crate::*;

const LAST: u64 = 120;

fn arm() -> Model {
    let mut builder = ModelBuilder::new();
    let at = |x, y| Transform { position: vec3(x, y, 0.0), ..Transform::IDENTITY };
    let shoulder = builder.node("shoulder", None, at(0.0, 0.0));
    let elbow = builder.node("elbow", Some(shoulder), at(2.0, 0.2));
    builder.node("hand", Some(elbow), at(2.0, -0.2));
    let swing = Channel::linear([(0.0, Quat::IDENTITY), (0.7, Quat::from_rotation_z(1.0))]);
    builder.clip(Clip::new("swing").rotation(elbow, swing));
    builder.clip(
        Clip::new("walk").position(shoulder, Channel::linear([(0.0, Vec3::ZERO), (0.9, Vec3::Z)])),
    );
    let mut model = builder.build().unwrap();
    model.constrain("hand", Constraint::reach([2.0, 2.0, 0.0]).weight(0.7)).unwrap();
    model
}

fn world(random: &mut Random) -> Stage {
    let mut stage = Stage::new();
    let layer = stage.add_layer("world");
    let (hero, torch) = (stage.add_to(layer, arm()), stage.add(Composite));
    stage.attach(torch, hero, 2);
    // Each may depend on those before it, so that there is no circle.
    let mut nodes = vec![hero.id(), torch.id()];
    nodes.extend([(); 4].map(|()| stage.add(Composite.at(1.0, 2.0, 3.0)).id()));
    let mut ids = vec![stage.play(wait(frames(LAST)))];
    let is_live = random.below(3) > 0;
    if is_live {
        stage.play_on(layer, hero.live());
    }
    for _ in 0..12 {
        let later = 2 + random.below(4);
        let (node, source, any) =
            (nodes[later], nodes[random.below(later)], nodes[random.below(6)]);
        let (amount, length, other) =
            (random.between(-3.0..3.0), random.between(0.05..1.5), ids[random.below(ids.len())]);
        let animation = match random.below(if is_live { 18 } else { 12 }) {
            0 => node.follow(source, Vec3::Y),
            1 => Animation::new(node.aim_at(source)),
            2 => Animation::new(any.move_to(Vec3::splat(amount)).over(length)),
            3 => Animation::new(any.move_by(Vec3::X * amount).over(length)),
            4 => any.y().by(amount).over(length).ping_pong().forever(),
            5 => Animation::new(any.shake(0.5, 3).over(length)),
            6 => any
                .turn(Vec3::Y, radians(amount))
                .over(length)
                .repeat(2)
                .accumulate()
                .ease(Ease::BackOut),
            7 => Animation::new(any.x().to(amount).over(length).interrupt()),
            8 => Animation::new(
                node.z()
                    .derive(move |scene| scene.world_position(source).map_or(0.0, |at| at.x))
                    .over(length),
            ),
            9 => any
                .x()
                .to(amount)
                .with(any.move_by(Vec3::ONE))
                .with(any.shake(0.2, 1))
                .over(length)
                .repeat(2),
            10 => {
                stage.derive(node.scale_x(), move |scene| {
                    scene.world_position(source).map_or(1.0, |at| 2.0 + at.y.sin())
                });
                continue;
            }
            11 => Animation::new(hero.clip("swing").fade(0.2)),
            12 => edit(move |scene| {
                hero.clip("walk").root_motion("shoulder").fade(0.3).start_looping(scene)
            }),
            13 => edit_frame(move |frame| frame.cancel(other)),
            14 => edit_frame(move |frame| frame.finish(other)),
            15 => edit_frame(move |frame| _ = frame.play(hero.x().by(amount).over(length))),
            16 => Animation::new(stage.time_scale_of(other).to(amount.abs()).over(length)),
            _ => {
                let pace = stage.time_scale(layer);
                stage.play(pace.to(amount.abs()).over(length));
                continue;
            }
        };
        let on = if random.below(2) == 0 { layer } else { stage.default_layer() };
        ids.push(stage.play_on(on, animation.delay(random.between(0.0..2.0))));
    }
    stage.play(wait(frames(LAST)));
    stage
}

/// Starts a piece with an edit that is made while it is paused on frame 0, or with none.
fn start(stage: &Stage, is_edited: bool, history: History) -> Engine {
    let mut engine = Engine::new(stage.clone()).unwrap();
    engine.set_history(history).unwrap();
    if is_edited {
        engine.pause().unwrap();
        engine.add(Composite.at(7.0, 0.0, 0.0)).unwrap();
        engine.play();
    }
    engine
}

fn places(engine: &Engine) -> Vec<Option<Affine3A>> {
    engine.scene().nodes().map(|node| engine.scene().world(node)).collect()
}

#[test]
fn every_frame_of_a_random_world_equals_forward_play() {
    for seed in 0..200 {
        let mut random = Random::new(seed);
        let (stage, is_edited) = (world(&mut random), seed % 4 == 0);
        let mut plain = start(&stage, is_edited, History::ALL);
        let mut reference = vec![places(&plain)];
        while plain.frame() < LAST {
            plain.step_forward().unwrap();
            reference.push(places(&plain));
        }

        let history = [History::ALL, History::ALL.budget(0), History::window(0.5)][random.below(3)];
        let mut engine = start(&stage, is_edited, history);
        for turn in 0..25 {
            let (goal, earliest) = (random.below(LAST as usize) as u64, engine.earliest_frame());
            let goal = [goal, goal, earliest, 0][random.below(4)];
            let moved = match random.below(3) {
                0 => engine.seek_frame(goal),
                1 if goal >= earliest => engine.play_to(frames(goal)),
                _ => engine.seek(frames(goal) + Time::millis(11)).and_then(|()| engine.pause()),
            };
            match moved {
                Err(Error::Forgotten { .. }) => {
                    assert!(goal < earliest, "seed {seed}, turn {turn}")
                }
                moved => assert_eq!(
                    (moved.unwrap(), engine.frame()),
                    ((), goal),
                    "seed {seed}, turn {turn}"
                ),
            }
            assert_eq!(
                places(&engine),
                reference[engine.frame() as usize],
                "seed {seed}, turn {turn}"
            );
        }
    }
}

#[test]
fn a_long_sequence_of_motions_is_the_same_from_the_checkpoints_that_a_seek_leaves() {
    let (mut engine, node, _) = engine(|n| {
        let steps = sequence((0..3000).map(|_| n.x().by(1.0).over(frames(1))));
        n.x().by(3000.0).over(frames(3000)).with(steps)
    });
    let mut random = Random::new(1);
    for _ in 0..200 {
        let frame = if random.below(2) == 0 {
            random.below(3000) as u64
        } else {
            engine.frame().saturating_sub(1)
        };
        engine.seek_frame(frame).unwrap();
        assert!((x(&engine, node) - 2.0 * frame as f32).abs() < 0.5, "frame {frame}");
    }
    let sought = engine.scene().position(node);
    let frame = engine.frame();
    engine.stop().unwrap();
    engine.play_to(frames(frame)).unwrap();
    assert!(engine.history_bytes() > 0 && engine.scene().position(node) == sought);
}
