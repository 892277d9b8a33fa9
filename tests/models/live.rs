//! Characters that are driven through edits.

use kinora::prelude::*;

use crate::pip;
use crate::puppet::{Show, assert_at, assert_near};

impl Show {
    pub fn order(
        &mut self,
        order: impl Fn(Handle<Model>, &mut Scene) + Send + 'static,
    ) -> &mut Self {
        let hero = self.hero;
        self.engine.edit(move |stage| order(hero, stage)).unwrap();
        self
    }
}

#[test]
fn a_fade_that_is_turned_back_does_not_jump() {
    let mut show = Show::new(Handle::live);
    show.order(|hero, scene| hero.clip("low").start_looping(scene)).after(1.0);
    show.order(|hero, scene| hero.clip("high").fade(1.0).start_looping(scene));
    assert_near(show.after(0.5).local("arm").y, 6.0);
    // Asking again on every frame must not start the fade again.
    for _ in 0..10 {
        show.order(|hero, scene| hero.clip("low").fade(1.0).start_looping(scene)).after(0.05);
    }
    assert_near(show.local("arm").y, 4.0);
    assert_near(show.after(0.5).local("arm").y, 2.0);
}

#[test]
fn a_negative_rate_plays_backward_from_where_the_clip_is() {
    let mut show = Show::new(Handle::live);
    show.order(|hero, scene| hero.clip("lift").start(scene)).after(0.75);
    show.order(|hero, scene| hero.rate().write(scene, -1.0));
    assert_near(show.after(0.25).local("arm").y, 3.0);
    assert_eq!(show.after(3.0).model().playing(), Some((5, Time::ZERO)));
}

#[test]
fn the_clip_with_the_greater_share_sends_the_markers() {
    let mut show = Show::new(Handle::live);
    show.order(|hero, scene| {
        hero.blend([(0.0, "walk"), (1.0, "run")]).root_motion("hips").start_looping(scene)
    });
    assert_eq!(show.after(1.0).signals(), "step@1 step@10 step@20");
    show.order(|hero, scene| hero.parameter().write(scene, 1.0));
    assert_eq!(show.after(1.0).signals(), "stamp@25 stamp@30 stamp@35 stamp@40");
    assert_at(show.place(), [0.0, 0.0, 5.0]);
    show.order(|hero, scene| hero.rate().write(scene, -1.0));
    assert_eq!(show.after(0.5).signals(), "stamp@45 stamp@50");
    assert_at(show.place(), [0.0, 0.0, 3.0]);
}

#[test]
fn root_motion_follows_the_steering() {
    let mut show = Show::new(Handle::live);
    show.order(|hero, scene| hero.clip("walk").root_motion("hips").start_looping(scene)).after(2.5);
    show.order(|hero, scene| scene.rotate(hero, Vec3::Y, degrees(90.0)));
    assert_at(show.after(1.0).place(), [1.0, 0.0, 2.5]);
}

#[test]
fn overlays_leave_at_their_end_or_when_released() {
    let mut show = Show::new(|hero| hero.clip("low").forever().with(hero.live()));
    show.order(|hero, scene| hero.clip("lift").masked("arm").start(scene));
    assert_near(show.after(0.5).local("arm").y, 3.0);
    assert_near(show.after(0.5).local("arm").y, 2.0);
    assert_eq!(show.signals(), "top@20");
    show.order(|hero, scene| hero.clip("high").masked("arm").fade(0.5).start_looping(scene));
    assert_eq!([show.after(5.0).local("arm").y, show.local("leg").y], [10.0, 2.0]);
    show.order(|hero, scene| hero.release(scene, "high"));
    assert_near(show.after(0.25).local("arm").y, 6.0);
    assert_near(show.after(0.3).local("arm").y, 2.0);
}

#[test]
fn a_mistake_in_an_order_comes_back_from_the_engine() {
    let mut show = Show::new(Handle::live);
    show.order(|hero, scene| hero.clip("jog").start(scene));
    assert!(show.engine.advance(0.1).unwrap_err().to_string().contains("no clip \"jog\""));
    show.order(|hero, scene| hero.rate().write(scene, f32::NAN));
    assert!(show.engine.advance(0.1).is_err());
}

#[test]
fn random_play_rewinds_frame_for_frame_and_never_jumps() {
    let mut show = Show::try_new(pip::travelling().unwrap(), |_, hero| hero.live()).unwrap();
    let mut random = Random::new(9);
    let mut played = vec![show.pose()];
    for _ in 0..400 {
        let (choice, amount) = (random.below(24), random.between(0.0..2.4));
        show.order(move |hero, scene| match choice {
            0 | 1 => hero
                .blend([(0.0, "idle"), (0.8, "walk"), (2.4, "run")])
                .root_motion("hips")
                .fade(0.5)
                .start_looping(scene),
            2 => hero.clip("fall").fade(0.5).start(scene),
            3 => hero.clip("wave").masked("spine").fade(0.4).start(scene),
            4 => hero.clip("idle").additive().fade(0.4).start_looping(scene),
            5 => hero.release(scene, "idle"),
            6 => hero.rate().write(scene, amount - 1.2),
            7 => scene.rotate(hero, Vec3::Y, degrees(amount)),
            _ => {
                let now = hero.parameter().read(scene).unwrap();
                hero.parameter().write(scene, now + (amount - now) * 0.1);
            }
        });
        played.push(show.after(0.05).pose());
    }
    let hips = |pose: &[Affine3A]| pose[0].translation;
    assert!(played.windows(2).all(|pair| hips(&pair[0]).distance(hips(&pair[1])) < 0.2));
    assert!(hips(&played[400]).length() > 1.0);
    for (frame, pose) in played.iter().enumerate().rev().skip(1) {
        show.engine.step_back().unwrap();
        assert_eq!(&show.pose(), pose, "frame {frame}");
    }
}

#[test]
fn after_a_scripted_clip_a_live_character_fades_back_to_where_it_was() {
    let mut show = Show::new(Handle::live);
    show.order(|hero, scene| hero.blend([(0.0, "low"), (1.0, "lift")]).start_looping(scene));
    let cutscene = show.hero.clip("high").fade(0.2);
    show.after(0.25).engine.start(cutscene).unwrap();
    assert_near(show.after(0.5).local("arm").y, 10.0);
    show.order(|hero, scene| hero.parameter().write(scene, 1.0));
    let heights = [0.55, 0.1, 0.1].map(|time| show.after(time).local("arm").y);
    assert_near(heights[0], 10.0);
    assert_near(heights[1], (10.0 + 2.4) / 2.0);
    assert_near(heights[2], 2.8);
    assert_near(show.at(1.4).local("arm").y, heights[1]);
}

#[test]
fn no_fade_snaps_when_its_poses_pass_half_a_turn_apart() {
    let mut builder = ModelBuilder::new();
    let arm = builder.node("arm", None, Transform::IDENTITY);
    for (name, from, to) in [("left", -90f32, -90f32), ("right", 81.0, 101.0), ("up", 120.0, 0.0)] {
        let keys =
            [(0.0, from), (1.0, to)].map(|(t, at)| (t, Quat::from_rotation_z(at.to_radians())));
        builder.clip(Clip::new(name).rotation(arm, Channel::linear(keys)));
    }
    let model = builder.build().unwrap();
    let scripts: [fn(Handle<Model>) -> Animation; 3] = [
        |hero| hero.clip("left").then(hero.clip("right").fade(1.0)),
        |hero| hero.clip("left").then(hero.clip("right").fade(1.0).hold()),
        |hero| {
            let interrupted =
                hero.clip("right").fade(1.0).then_early(0.4, hero.clip("up").fade(1.0));
            hero.clip("left").then(interrupted)
        },
    ];
    for (index, script) in scripts.into_iter().enumerate() {
        let mut show = Show::try_new(model.clone(), |_, hero| script(hero)).unwrap();
        let turns: Vec<_> = (0..60)
            .map(|_| show.after(0.05).model().local_transform(arm).unwrap().rotation)
            .collect();
        let steps = turns.windows(2).map(|pair| pair[0].angle_between(pair[1]).to_degrees());
        let worst = steps.fold(0.0, f32::max);
        assert!((5.0..25.0).contains(&worst), "script {index} turns {worst} degrees in a frame");
    }
}

#[test]
fn a_somersault_with_a_lean_keeps_its_heading_and_a_spin_counts_its_turn() {
    for (axis, turns) in [(Vec3::X, 0.0), (Vec3::Z, 0.0), (Vec3::Y, 0.5)] {
        let mut builder = ModelBuilder::new();
        let hips = builder.node("hips", None, Transform::IDENTITY);
        let keys = (0..=30).map(|key| key as f32 / 30.0).map(|t| {
            let lean = 0.05 * (t * std::f32::consts::PI).sin();
            let lean = Quat::from_axis_angle(vec3(1.0, 0.0, 1.0).normalize(), lean);
            (t, lean * Quat::from_axis_angle(axis, t * std::f32::consts::TAU))
        });
        builder.clip(Clip::new("roll").rotation(hips, Channel::linear(keys)));
        let model = builder.build().unwrap();
        let mut show = Show::try_new(model, |_, hero| hero.clip(0).root_motion(hips)).unwrap();
        show.at(0.5);
        let heading = show.engine.scene().transform(show.hero).unwrap().rotation;
        assert!(heading.angle_between(Quat::from_rotation_y(turns * std::f32::consts::TAU)) < 0.01);
    }
}
