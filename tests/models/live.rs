//! Characters that are driven through edits.

use kinora::prelude::*;

use crate::pip;
use crate::puppet::{Show, assert_at, assert_near};

impl Show {
    fn order(&mut self, order: impl Fn(Handle<Model>, &mut Scene) + Send + 'static) -> &mut Self {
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
