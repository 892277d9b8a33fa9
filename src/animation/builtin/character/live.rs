//! A character that is told what to do as it goes. All its state is in its model, so it rewinds
//! with the scene.

use glam::Vec2;

use super::ClipMotion;
use crate::animation::{Animation, AnimationObject, Frame, FrameState, Moment, ScoreBuilder};
use crate::error::{Error, Result, ensure_finite, ensure_size};
use crate::event::Signal;
use crate::graphics::rig::{Order, Track, Travel};
use crate::graphics::{Model, NameOrIndex, RootStep};
use crate::scene::{GraphicObject, Handle, Property, Scene};
use crate::time::{Length, Time};

impl Handle<Model> {
    /// The endless stepper that moves on the clips which are [started](ClipMotion::start) on this
    /// model, sends their markers, applies their root motion and swings its springs. Play it once.
    ///
    /// A scripted clip takes over the whole body for as long as it plays. The model then goes back
    /// to its live clip, with the fade that the scripted one had.
    pub fn live(self) -> Animation {
        Animation::new(Live { model: self, signals: Vec::new() })
    }

    /// How fast the live whole-body clip plays. Below zero, it plays backward from where it is.
    /// Each clip starts with its own.
    pub fn rate(self) -> Property<f32> {
        self.track_property("pose.rate", |track| track.rate, |track, rate| track.rate = rate)
    }

    /// The parameter of the live whole-body blend. It carries over from clip to clip.
    pub fn parameter(self) -> Property<f32> {
        let set = |track: &mut Track, x| track.parameter.x = x;
        self.track_property("pose.parameter.x", |track| track.parameter.x, set)
    }

    /// The point in the live whole-body [blend of two dimensions](Self::blend_2d). Its x is the
    /// [`parameter`](Self::parameter).
    pub fn parameter_2d(self) -> Property<Vec2> {
        let get = move |scene: &Scene| {
            Some(scene.get(self)?.live_track().map_or(Vec2::ZERO, |track| track.parameter))
        };
        Property::new(self, "pose.parameter", get, move |scene, point| {
            change(self, scene, |model| {
                ensure_finite("a blend's parameter", &point.to_array())?;
                model.live_track_mut().into_iter().for_each(|track| track.parameter = point);
                Ok(())
            });
        })
    }

    /// How fast time passes for all its live clips, overlays, fades and springs: 0 is a hit stop.
    /// It stays through changes of clip, and cannot be negative.
    pub fn time_scale(self) -> Property<f32> {
        let get = move |scene: &Scene| Some(scene.get(self)?.orders().time_scale);
        Property::new(self, "time scale", get, move |scene, scale| {
            change(self, scene, |model| {
                ensure_size("a character's time scale", scale)?;
                model.adjust().1.orders.time_scale = scale;
                Ok(())
            });
        })
    }

    /// Fades out every live overlay of `clip`, and forgets those that are queued.
    pub fn release(self, scene: &mut Scene, clip: impl Into<NameOrIndex>) {
        change(self, scene, |model| {
            let clip = model.find_clip(clip)? as u32;
            model
                .release(None, |one| one.track.source.stops().iter().any(|stop| stop.clip == clip));
            Ok(())
        });
    }

    /// The way that root motion would have taken its node since the last call, for a model
    /// [`with_manual_root_motion`](Model::with_manual_root_motion). On any other it is a mistake.
    pub fn take_root_step(self, scene: &mut Scene) -> RootStep {
        let (from, mut step) = (scene.transform(self).unwrap_or_default(), RootStep::default());
        change(self, scene, |model| {
            let problem = "applies its own root motion; make it `with_manual_root_motion`";
            step =
                model.take_root_step(&from).ok_or_else(|| Error::invalid("the model", problem))?;
            Ok(())
        });
        step
    }

    fn track_property(
        self,
        name: &'static str,
        get: fn(&Track) -> f32,
        set: fn(&mut Track, f32),
    ) -> Property<f32> {
        let get = move |scene: &Scene| Some(scene.get(self)?.live_track().map_or(0.0, get));
        Property::new(self, name, get, move |scene, value| {
            if !value.is_finite() {
                scene.fail_not_finite(self.id(), name);
            } else if let Some(track) = scene.get_mut(self).and_then(Model::live_track_mut) {
                set(track, value);
            }
        })
    }
}

/// Runs `change` on an object, and records any error in the scene.
pub(in crate::animation::builtin) fn change<T: GraphicObject>(
    object: Handle<T>,
    scene: &mut Scene,
    change: impl FnOnce(&mut T) -> Result<()>,
) {
    let found = scene.require(object).map(drop);
    if let Err(error) = found.and_then(|()| scene.get_mut(object).map_or(Ok(()), change)) {
        scene.fail(error);
    }
}

/// For use in an edit or a stepper, on a model whose [`live`](Handle::live) stepper is playing.
/// A mistake is recorded in the scene, and comes back from the engine.
impl ClipMotion {
    /// Starts it now, to play once, and forgets what was queued in its place.
    ///
    /// An overlay fades out any other that has the same mask, unless one of them is additive. One
    /// with a fade that is still playing goes on from where it is, rather than jump; see
    /// [`restart`](Self::restart).
    pub fn start(self, scene: &mut Scene) {
        self.give(scene, |model, order| model.start(order, false));
    }

    /// Starts it now, to loop. If it is looping already or is still fading out, it goes on from
    /// where it is, so this can be called on every frame and a fade can be turned back.
    pub fn start_looping(self, scene: &mut Scene) {
        self.looping().start(scene);
    }

    /// Like [`start`](Self::start), but always from its beginning, as a second attack should be.
    /// If it is playing already, it fades in over itself.
    pub fn restart(self, scene: &mut Scene) {
        self.give(scene, |model, order| model.start(order, true));
    }

    /// Starts it when the clip in its place, and any queued before it, have played. A loop gives
    /// way at the end of a pass.
    ///
    /// The whole body is one place, and each mask is another. An overlay starts early by its fade,
    /// while the one before it is fading out.
    pub fn queue(self, scene: &mut Scene) {
        self.give(scene, Model::queue);
    }

    /// Sends `signal` when it has played live to its end. One that is cut short sends nothing.
    pub fn when_done(self, signal: impl Into<Signal>) -> Self {
        self.changed(|options| options.done = Some(signal.into()))
    }

    fn give(&self, scene: &mut Scene, obey: impl FnOnce(&mut Model, Order)) {
        change(self.model, scene, |model| {
            self.options.order(model).map(|order| obey(model, order))
        });
    }
}

#[derive(Clone)]
struct Live {
    model: Handle<Model>,
    /// Empty between frames.
    signals: Vec<Signal>,
}

/// Plays a model's live clips on for `step`, and moves its node by their root motion.
fn play_on(model: Handle<Model>, scene: &mut Scene, step: Time, signals: &mut Vec<Signal>) {
    match scene.get_mut(model).map(|model| model.advance(step, signals)) {
        Some(Ok(travel)) if travel != Travel::default() => {
            let from = scene.transform(model).unwrap_or_default();
            scene.set_transform(model, travel.carry(&from));
        }
        Some(Err(error)) => scene.fail(error),
        _ => {}
    }
}

impl AnimationObject for Live {
    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        let step = if frame.number() == 0 { Time::ZERO } else { frame.step() };
        let scene = frame.scene();
        scene.get_mut(self.model).into_iter().for_each(Model::begin_frame);
        play_on(self.model, scene, step, &mut self.signals);
        if scene.get(self.model).is_some_and(Model::has_springs)
            && let (Some(world), Some(model)) = (scene.world(self.model), scene.get_mut(self.model))
        {
            model.refresh(&world);
            model.step_springs(step.as_seconds() * model.orders().time_scale, &world);
        }
        self.signals.drain(..).for_each(|signal| frame.emit(signal));
        FrameState::Next
    }

    fn between_frames(&self, frame: &mut Frame<'_>, since: Time) {
        let fraction = since.fraction_of(frame.step());
        play_on(self.model, frame.scene(), since, &mut Vec::new());
        if let Some(model) = frame.scene().get_mut(self.model) {
            model.extrapolate_springs(fraction);
        }
    }

    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        score.object_on(self.clone(), [self.model.id()])
    }

    fn length(&self) -> Length {
        Length::Endless
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        scene.require(self.model).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{arm, puppet};
    use super::*;

    /// Plays on for this many milliseconds, and gives the names of the signals.
    fn play(hero: Handle<Model>, scene: &mut Scene, millis: i64) -> Vec<String> {
        let mut signals = Vec::new();
        play_on(hero, scene, Time::millis(millis), &mut signals);
        signals.iter().map(|signal| signal.name().to_owned()).collect()
    }

    #[test]
    fn queued_clips_follow_without_losing_time_and_say_when_they_are_done() {
        let (mut scene, hero) = puppet();
        hero.clip("lift").when_done("first").queue(&mut scene);
        hero.clip("lift").rate(2.0).when_done("second").queue(&mut scene);
        hero.clip("low").looping().queue(&mut scene);
        assert_eq!(play(hero, &mut scene, 1250), ["top", "first"]);
        assert_eq!((arm(&scene, hero), scene.get(hero).unwrap().queued()), (3.0, 1));
        assert_eq!(play(hero, &mut scene, 9000), ["top", "second"]);
        assert_eq!(arm(&scene, hero), 2.0);
    }

    #[test]
    fn a_new_order_forgets_the_queue_and_the_signal_of_what_it_cuts_short() {
        let (mut scene, hero) = puppet();
        hero.clip("lift").when_done("done").start(&mut scene);
        hero.clip("high").queue(&mut scene);
        hero.clip("low").start(&mut scene);
        assert!(play(hero, &mut scene, 3000).is_empty());
        assert!(scene.get(hero).unwrap().body_clip().unwrap().is_finished);
        assert_eq!(arm(&scene, hero), 2.0);
    }

    #[test]
    fn a_restarted_overlay_fades_in_over_itself_and_a_started_one_goes_on() {
        let (mut scene, hero) = puppet();
        let lift = hero.clip("lift").masked("arm").fade(0.2).when_done("done");
        lift.clone().start(&mut scene);
        play(hero, &mut scene, 500);
        lift.clone().start(&mut scene);
        assert_eq!(scene.get(hero).unwrap().overlays().next().unwrap().progress, 0.5);
        lift.restart(&mut scene);
        assert_eq!(arm(&scene, hero), 3.0);
        play(hero, &mut scene, 100);
        assert!((arm(&scene, hero) - (3.4 + 1.4) / 2.0).abs() < 1e-5);
        assert!(play(hero, &mut scene, 400).is_empty());
        assert_eq!((arm(&scene, hero), scene.get(hero).unwrap().overlays().count()), (3.0, 1));
        assert_eq!(play(hero, &mut scene, 500), ["top", "done"]);
    }

    #[test]
    fn a_queued_overlay_waits_for_the_one_with_its_mask() {
        let (mut scene, hero) = puppet();
        for signal in ["first", "second"] {
            hero.clip("lift").masked("arm").when_done(signal).queue(&mut scene);
        }
        let heard: Vec<_> = (0..9).map(|_| play(hero, &mut scene, 250).join(" ")).collect();
        assert_eq!(heard, ["", "", "", "top first", "", "", "", "top second", ""]);
    }

    #[test]
    fn a_time_scale_reaches_overlays_and_outlasts_a_change_of_clip() {
        let (mut scene, hero) = puppet();
        hero.time_scale().write(&mut scene, 0.25);
        hero.clip("walk").start_looping(&mut scene);
        hero.clip("lift").overlay().start(&mut scene);
        play(hero, &mut scene, 2000);
        assert_eq!(scene.get(hero).unwrap().playing().unwrap().1, Time::millis(500));
        assert_eq!(arm(&scene, hero), 3.0);
        hero.time_scale().write(&mut scene, -1.0);
        assert!(scene.take_error().is_err());
    }

    #[test]
    fn a_rate_too_high_for_its_markers_is_an_error() {
        let (mut scene, hero) = puppet();
        for (clip, rate) in [(hero.clip("walk"), 1e12), (hero.clip("walk").overlay(), -3e38)] {
            scene.get_mut(hero).unwrap().reset_pose();
            clip.rate(rate).start_looping(&mut scene);
            assert!(play(hero, &mut scene, 33).is_empty());
            assert!(scene.take_error().unwrap_err().to_string().contains("too fast"));
        }
    }

    #[test]
    fn a_game_can_take_the_root_step_itself() {
        let (mut scene, plain) = puppet();
        let hero = scene.add(scene.get(plain).unwrap().clone().with_manual_root_motion());
        scene.rotate(hero, glam::Vec3::Y, crate::math::degrees(90.0));
        hero.clip("walk").root_motion("hips").start_looping(&mut scene);
        (0..3).for_each(|_| _ = play(hero, &mut scene, 500));
        assert!(hero.take_root_step(&mut scene).shift.abs_diff_eq([1.5, 0.0, 0.0].into(), 1e-5));
        assert_eq!(hero.take_root_step(&mut scene), RootStep::default());
        assert_eq!(scene.position(hero), Some(glam::Vec3::ZERO));
        plain.take_root_step(&mut scene);
        assert!(scene.take_error().is_err());
    }
}
