//! Characters on a timeline.

use kinora::prelude::*;

use crate::pip;
use crate::puppet::{Show, assert_at, assert_near, puppet};

#[test]
fn mistakes_are_errors_when_the_engine_takes_the_stage() {
    let message = |script: fn(Handle<Model>) -> ClipMotion| {
        Show::try_new(puppet(), |_, hero| script(hero).forever()).err().unwrap().to_string()
    };
    assert_eq!(
        message(|hero| hero.clip("jog")),
        "there is no clip \"jog\"; choose from low, high, walk, run, bend, lift, pose"
    );
    assert!(
        message(|hero| hero.clip(0).masked("tail")).ends_with("choose from hips, arm, leg, hand")
    );
    assert!(message(|hero| hero.clip(0).rate(f32::NAN)).contains("rate is not finite"));
    assert!(message(|hero| hero.clip(0).fade(-1.0)).contains("fade is negative"));
    assert!(message(|hero| hero.clip(0).weight(2.0)).contains("weight is above 1"));
    assert!(message(|hero| hero.clip(0).overlay().root_motion(0)).contains("root motion"));
    assert!(message(|hero| hero.blend([(1.0, 0), (1.0, 1)])).contains("rising values"));
}

#[test]
fn a_clip_leaves_at_rest_what_the_one_before_it_moved() {
    let mut show = Show::new(|hero| hero.clip("high").then(hero.clip("lift")));
    assert_eq!((show.at(1.5).local("arm").y, show.local("leg").y), (3.0, 0.0));
}

#[test]
fn a_clip_of_no_length_loops_as_a_pose() {
    for fade in [0.0, 0.5] {
        let mut show = Show::new(|hero| hero.clip("pose").fade(fade).forever());
        assert_eq!(show.after(2.0).local("arm").y, 3.0);
    }
}

#[test]
fn a_rate_and_a_starting_time_move_through_the_clip() {
    let mut show = Show::new(|hero| hero.clip("lift").rate(-2.0));
    assert_eq!(show.engine.length(), Length::Finite(Time::millis(500)));
    assert_eq!(show.at(0.125).local("arm").y, 4.0);
    let mut show = Show::new(|hero| hero.clip("walk").starting_at(0.75).repeat(2));
    assert_near(show.at(1.5).local("leg").x, 0.25);
    assert_eq!(show.at(0.0).after(2.0).signals(), "step@5 step@15 step@25 step@35");
}

#[test]
fn both_clips_play_on_through_a_cross_fade() {
    let mut show = Show::new(|hero| hero.clip("walk").repeat(2).then(hero.clip("lift").fade(1.0)));
    assert_near(show.at(2.5).local("leg").x, 0.5 * 0.5);
    assert_near(show.local("arm").y, 0.5 * 3.0);
    assert_at(show.at(3.0).local("leg"), [0.0; 3]);
}

#[test]
fn an_interrupted_fade_does_not_jump() {
    let mut show = Show::new(|hero| {
        let up = hero.clip("high").fade(1.0).forever().lasting(0.5);
        hero.clip("low").then(up).then(hero.clip("low").fade(1.0))
    });
    assert_near(show.at(1.5).local("arm").y, 6.0);
    assert_near(show.at(1.501).local("arm").y, 6.0);
    assert_near(show.at(2.0).local("arm").y, 4.0);
    assert_near(show.at(2.5).local("arm").y, 2.0);
}

#[test]
fn a_blend_keeps_its_clips_in_phase() {
    let gaits = |hero: Handle<Model>| hero.blend([(1.0, "walk"), (4.0, "run")]);
    let mut show = Show::new(|hero| gaits(hero).parameter(2.5).forever());
    // A cycle takes 0.75 s, and a third of the way through it both have the leg at a third.
    assert_near(show.at(1.75).local("leg").x, 1.0 / 3.0);
    assert_near(show.local("hips").z, 1.5 / 3.0);

    // With cycles of 1 − t/4 seconds, the phase is −4 ln(1 − t/4).
    let mut show = Show::new(|hero| {
        gaits(hero).parameter(Channel::linear([(0.0, 1.0), (2.0, 4.0)])).forever()
    });
    let phase = |time: f32| -4.0 * (1.0 - time / 4.0).ln();
    assert_near(show.at(1.5).local("leg").x, phase(1.5).fract());
    assert_near(show.at(3.1).local("leg").x, (phase(2.0) + 2.2).fract());
    // Half-cycles end at 0.47, 0.88, 1.25, 1.57, 1.86, 2.11, 2.36 and 2.61 s. The run leads from 1 s.
    let heard = "step@10 step@18 stamp@26 stamp@32 stamp@38 stamp@43 stamp@48 stamp@53";
    assert_eq!(show.at(0.05).after(2.7).signals(), heard);
}

#[test]
fn overlays_replace_or_add_within_their_masks_and_let_go() {
    let over = |overlay: fn(Handle<Model>) -> ClipMotion| {
        Show::new(move |hero| hero.clip("low").forever().with(overlay(hero).delay(1.0)))
    };
    let heights = |show: &mut Show, time| [show.at(time).local("arm").y, show.local("leg").y];
    let mut show = over(|hero| hero.clip("high").masked("arm").fade(0.2));
    let seen = [0.5, 1.1, 1.5, 1.9, 2.0].map(|time| heights(&mut show, time));
    assert_eq!(seen, [[2., 2.], [6., 2.], [10., 2.], [6., 2.], [2., 2.]]);
    assert_eq!(heights(&mut over(|hero| hero.clip("high").weight(0.25)), 1.5), [4.0, 4.0]);
    assert_eq!(heights(&mut over(|hero| hero.clip("lift").hold()), 9.0), [5.0, 2.0]);
    assert_eq!(
        heights(&mut over(|hero| hero.clip("lift").additive().weight(2.0)), 1.5),
        [6.0, 2.0]
    );
    assert_eq!(heights(&mut over(|hero| hero.clip("pose").additive().hold()), 1.5), [5.0, 2.0]);
    let mixed =
        |hero: Handle<Model>| hero.blend([(0.0, "lift"), (1.0, "high")]).parameter(0.5).weight(0.5);
    assert_near(heights(&mut over(mixed), 1.5)[0], 0.5 * 2.0 + 0.25 * 3.0 + 0.25 * 10.0);
}

#[test]
fn an_overlay_that_loops_for_a_time_fades_out_and_falls_silent() {
    let mut show = Show::new(|hero| hero.clip("walk").masked("leg").fade(0.5).loop_for(2.0));
    assert_eq!(show.after(1.75).signals(), "step@0 step@10 step@20 step@30");
    assert_near(show.local("leg").x, 0.75 / 2.0);
    assert_eq!(show.after(1.0).signals(), "");
    assert_eq!(show.local("leg").x, 0.0);
    assert_eq!(show.engine.length(), Length::Finite(Time::millis(2000)));
}

#[test]
fn an_additive_clip_does_not_pile_up_on_a_clip_that_has_ended() {
    let mut show = Show::new(|hero| hero.clip("low").then(hero.clip("lift").additive()));
    for _ in 0..30 {
        show.after(0.05);
    }
    assert_near(show.local("arm").y, 4.0);
}

#[test]
fn a_model_plays_backward_from_where_it_is() {
    let mut show = Show::new(|hero| hero.clip("lift").lasting(0.75).then(hero.backward(1.0)));
    assert_eq!([1.0, 1.25, 1.75].map(|time| show.at(time).local("arm").y), [3.0, 2.0, 1.0]);
    let mut show =
        Show::new(|hero| hero.clip("walk").root_motion("hips").repeat(3).then(hero.backward(1.5)));
    assert_at(show.at(4.5).place(), [0.0, 0.0, 1.5]);
}

#[test]
fn markers_fire_on_every_pass_and_only_for_the_clip_being_faded_to() {
    let mut show =
        Show::new(|hero| hero.clip("walk").repeat(2).then(hero.clip("run").fade(0.5).repeat(2)));
    let heard = "step@0 step@10 step@20 step@30 stamp@40 stamp@45 stamp@50 stamp@55";
    assert_eq!(show.after(5.0).signals(), heard);
    show.engine.rewind();
    assert_eq!(show.after(1.1).signals(), "stamp@55 stamp@50 stamp@45 stamp@40");
    assert_eq!(Show::new(|hero| hero.clip("lift").repeat(2)).after(5.0).signals(), "top@20 top@40");
    assert_eq!(Show::new(|hero| hero.clip("lift").rate(-1.0)).after(5.0).signals(), "top@0");

    let mut show = Show::new(|hero| hero.clip("run").root_motion("hips").repeat(8));
    let looped = show.after(9.0).engine.events().filter(|event| event.kind() == EventKind::Looped);
    assert_eq!(looped.count(), 7);
}

#[test]
fn root_motion_adds_up_over_loops_and_leaves_the_pose_on_the_spot() {
    let mut show = Show::try_new(puppet(), |stage, hero| {
        stage.rotate(hero, Vec3::Y, degrees(90.0));
        stage.scale(hero, 2.0);
        hero.clip("walk").root_motion("hips").forever()
    })
    .unwrap();
    assert_at(show.at(100.25).place(), [200.5, 0.0, 0.0]);
    assert_at(show.local("hips"), [0.0; 3]);

    let mut show = Show::new(|hero| hero.clip("bend").root_motion("hips").forever());
    for (time, corner) in
        [(1.0, [0., 0., 1.]), (2.0, [1., 0., 1.]), (3.0, [1., 0., 0.]), (4000.0, [0.; 3])]
    {
        assert!(show.at(time).place().abs_diff_eq(corner.into(), 1e-3), "{}", show.place());
    }
}

#[test]
fn root_motion_moves_a_fitted_model_exactly_as_its_clip_does() {
    let model = pip::travelling().unwrap();
    let doubled = model.posed_bounds().unwrap().size().y * 2.0;
    let model = model.fit(doubled);
    let mut plain = Show::try_new(model.clone(), |_, hero| hero.clip("run")).unwrap();
    let mut carried = Show::try_new(model, |_, hero| hero.clip("run").root_motion("hips")).unwrap();
    // The last node holds the skinned mesh, and stays with the model.
    for (a, b) in plain.at(0.3).pose().iter().zip(carried.at(0.3).pose()).rev().skip(1) {
        assert!(a.abs_diff_eq(b, 1e-4));
    }
    assert!((carried.place().z - 0.3 * pip::RUN_SPEED * 2.0).abs() < 1e-3);
}

#[test]
fn a_joint_takes_tweens_and_carries_props() {
    let mut sword = None;
    let mut show = Show::try_new(puppet(), |stage, hero| {
        let (arm, hand) = (hero.joint(stage, "arm").unwrap(), hero.joint(stage, "hand").unwrap());
        let prop = *sword.insert(stage.add(Solid::sphere(0.1).at(1.0, 0.0, 0.0)));
        stage.attach(prop, hero, hand.index());
        stage.reposition(hero, [0.0, 0.0, 7.0]);
        let raise = arm.rotation().to(Quat::from_rotation_z(degrees(90.0).as_radians())).over(0.5);
        hero.clip("lift").with(raise).with(arm.position().to(Vec3::ZERO).over(0.25))
    })
    .unwrap();
    assert_at(
        show.at(0.75).engine.scene().world_position(sword.unwrap()).unwrap(),
        [0.0, 6.0, 7.0],
    );
    assert!(show.hero.joint(show.engine.scene(), "tail").is_err());
}

#[test]
fn a_hand_and_a_head_follow_a_ball_while_the_body_moves() {
    let mut ball = None;
    let mut show = Show::try_new(pip::model().unwrap(), |stage, hero| {
        let ball = *ball.insert(stage.add(Solid::sphere(0.1).at(0.35, 0.8, 0.2)));
        let model = stage.get_mut(hero).unwrap();
        model.constrain("hand.L", Constraint::reach(Vec3::ZERO)).unwrap();
        model.constrain("head", Constraint::look_at(Vec3::ZERO)).unwrap();
        let follow = ["hand.L", "head"].map(|joint| hero.joint(stage, joint).unwrap().follow(ball));
        parallel(follow)
            .with(hero.clip("walk").forever())
            .with(hero.z().to(2.0).over(2.0))
            .with(ball.z().by(2.0).over(2.0))
    })
    .unwrap();
    for time in [1.5, 0.25, 2.0] {
        let scene = show.at(time).engine.scene();
        let target = scene.world_position(ball.unwrap()).unwrap();
        let hero = scene.nodes().find_map(|node| scene.downcast::<Model>(node)).unwrap();
        let [hand, head] =
            ["hand.L", "head"].map(|joint| hero.joint(scene, joint).unwrap().world(scene).unwrap());
        assert_at(hand.translation.into(), target.into());
        assert_at(
            head.matrix3.z_axis.into(),
            (target - Vec3::from(head.translation)).normalize().into(),
        );
    }
}

#[test]
fn every_frame_is_the_same_played_rewound_and_sought() {
    let new = || {
        Show::try_new(pip::travelling().unwrap(), |stage, hero| {
            let head = hero.joint(stage, "head").unwrap();
            stage
                .get_mut(hero)
                .unwrap()
                .constrain("head", Constraint::look_at([2.0, 1.0, 3.0]).weight(0.0))
                .unwrap();
            let gaits =
                hero.blend([(0.0, "idle"), (1.0, "walk"), (2.0, "run")]).root_motion("hips");
            let body = (hero.clip("walk").root_motion("hips").repeat(1))
                .then(gaits.parameter(Channel::linear([(0.0, 0.5), (0.9, 2.0)])).fade(0.4))
                .then_early(0.2, hero.clip("fall").fade(0.3).lasting(0.8))
                .then(hero.backward(0.5))
                .then(hero.clip("idle").fade(0.3).ping_pong().lasting(1.0));
            body.with(hero.clip("wave").masked("shoulder.R").fade(0.2).delay(0.3))
                .with(hero.clip("idle").additive().rate(3.0).repeat(2))
                .with(head.influence().to(1.0).over(1.0).delay(0.5))
                .with(head.scale().to(Vec3::splat(1.5)).over(0.3))
                .with(head.rotation().to(Quat::from_rotation_x(1.0)).over(0.3).delay(1.0))
        })
        .unwrap()
    };
    let mut show = new();
    let count = show.engine.frame_count().unwrap() as usize;
    let played: Vec<_> =
        (0..count).map(|frame| show.after(if frame == 0 { 0.0 } else { 0.05 }).pose()).collect();
    assert!(played.windows(2).all(|pair| pair[0] != pair[1]));
    for (frame, pose) in played.iter().enumerate().rev().skip(1) {
        show.engine.step_back().unwrap();
        assert_eq!(&show.pose(), pose, "rewound to {frame}");
    }
    let (mut sought, mut random) = (new(), Random::new(1));
    for frame in (0..100).map(|_| random.below(count)) {
        sought.engine.seek_frame(frame as u64).unwrap();
        assert_eq!(sought.pose(), played[frame], "sought {frame}");
    }
}

#[test]
fn the_planted_foot_of_our_character_stays_put() {
    for (clip, planted) in [("walk", 0.4), ("run", 0.15)] {
        let model = pip::travelling().unwrap();
        let foot = model.find_node("foot.L").unwrap();
        let mut show = Show::try_new(model, |_, hero| hero.clip(clip).root_motion("hips")).unwrap();
        let landed = show.pose()[foot].translation;
        for step in 1..=10 {
            let now = show.at(planted * f64::from(step) / 10.0).pose()[foot].translation;
            assert!(now.distance(landed) < 0.015, "{clip}: {landed} to {now}");
        }
    }
}
