//! A clip as a motion.

use std::sync::Arc;

use glam::Vec2;

use super::options::{ClipOptions, Clips};
use super::script::Script;
use crate::animation::{Animation, Motion};
use crate::error::{Error, Result};
use crate::event::Signal;
use crate::graphics::rig::{Overlay, Owner, Playback, Target as Aim, Track};
use crate::graphics::{Channel, Model, NameOrIndex};
use crate::math::Transform;
use crate::scene::{Handle, Scene, Target};
use crate::time::Time;

/// One of a model's clips, or a blend of several, and how to play it.
///
/// Play it on a stage like any motion, or [`start`](Self::start) it on a live character. Names
/// and numbers are checked then, and a wrong name is an error that lists the right ones.
///
/// It poses the whole body, leaving at rest whatever it does not animate, unless it is made an
/// [`overlay`](Self::overlay).
///
/// ```
/// use kinora::prelude::*;
///
/// let mut builder = ModelBuilder::new();
/// let hips = builder.node("hips", None, Transform::IDENTITY);
/// for (name, stride) in [("walk", 1.0), ("run", 3.0)] {
///     let forward = Channel::linear([(0.0, Vec3::ZERO), (1.0, Vec3::Z * stride)]);
///     builder.clip(Clip::new(name).position(hips, forward));
/// }
/// let mut stage = Stage::new();
/// let hero = stage.add(builder.build()?);
/// let going = |name| hero.clip(name).root_motion("hips");
/// stage.play(going("walk").repeat(2).then(going("run").fade(0.5).forever()));
///
/// let mut engine = Engine::new(stage)?;
/// engine.seek(4.0)?; // 2 s of walking, 0.5 s in between and 1.5 s of running
/// assert!((engine.scene().position(hero).unwrap().z - 7.5).abs() < 1e-4);
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a clip does nothing until it is played or started"]
pub struct ClipMotion {
    pub(super) model: Handle<Model>,
    pub(super) options: Arc<ClipOptions>,
    pub(super) extent: Extent,
    /// Whether a general repeat is to play it as it is.
    pub(super) is_pass_of_loop: bool,
    duration: Time,
    /// Set by `bind`.
    track: Option<Track>,
    details: Option<Box<Details>>,
}

/// How much of the track a motion covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Extent {
    /// One pass, or for as long as a blend's parameter has keys.
    Pass,
    /// This many passes, or all. Their markers and `Looped` events come from a `Beat` beside it.
    Passes(Option<u32>),
    /// Passes for this long, with a `Beat` likewise.
    Span(Time),
    /// One pass after the parameter's last key. It shows nothing, and has only the markers.
    Beat,
}

/// What a clip that simply plays does not need.
#[derive(Clone, Debug)]
struct Details {
    /// None if the track alone will do.
    script: Option<Arc<Script>>,
    overlay: Option<Overlay>,
    /// Where the model was when it began.
    origin: Transform,
    markers: Vec<(Time, Signal)>,
}

impl Handle<Model> {
    /// One of the model's clips, by name or index.
    pub fn clip(self, clip: impl Into<NameOrIndex>) -> ClipMotion {
        ClipMotion::new(self, Clips::One(clip.into()))
    }

    /// Clips mixed by a [parameter](ClipMotion::parameter), each with the value at which it plays
    /// alone, in rising order: `[(0.0, "idle"), (1.5, "walk"), (4.0, "run")]`.
    ///
    /// All are always the same fraction through, and a cycle takes the mean of their durations by
    /// their shares. Feet stay in step if every clip starts on the same foot.
    pub fn blend(
        self,
        clips: impl IntoIterator<Item = (f32, impl Into<NameOrIndex>)>,
    ) -> ClipMotion {
        let clips = clips.into_iter().map(|(at, clip)| (Vec2::X * at, clip.into()));
        ClipMotion::new(self, Clips::Line(clips.collect()))
    }

    /// Clips mixed by a [point](ClipMotion::parameter_2d) in a plane, such as a velocity for
    /// strafing, each with the point at which it plays alone:
    /// `[([0.0, 0.0], "idle"), ([0.0, 2.0], "ahead"), ([2.0, 0.0], "right")]`.
    ///
    /// They may lie anywhere. Shares change gradually, and the clips keep in step as in
    /// [`blend`](Self::blend).
    pub fn blend_2d(
        self,
        clips: impl IntoIterator<Item = (impl Into<Vec2>, impl Into<NameOrIndex>)>,
    ) -> ClipMotion {
        let clips = clips.into_iter().map(|(at, clip)| (at.into(), clip.into()));
        ClipMotion::new(self, Clips::Plane(clips.collect()))
    }
}

impl ClipMotion {
    fn new(model: Handle<Model>, clips: Clips) -> Self {
        let options = Arc::new(ClipOptions::new(clips));
        Self {
            model,
            options,
            extent: Extent::Pass,
            is_pass_of_loop: false,
            duration: Time::ZERO,
            track: None,
            details: None,
        }
    }

    pub(super) fn changed(mut self, change: impl FnOnce(&mut ClipOptions)) -> Self {
        change(Arc::make_mut(&mut self.options));
        self
    }

    /// Cross-fades to it from whatever is playing, which plays on meanwhile. That may be another
    /// fade, and there is no jump. An overlay fades in for this long, and out again at its end.
    pub fn fade(self, duration: impl Into<Time>) -> Self {
        self.changed(|options| options.fade = duration.into())
    }

    /// Plays it `rate` times as fast, with any fade as long as before. Below zero it plays
    /// backward, from its end.
    pub fn rate(self, rate: f32) -> Self {
        self.changed(|options| options.rate = rate)
    }

    /// Starts this far into the clip. A pass of a loop then runs from there round to there.
    pub fn starting_at(self, time: impl Into<Time>) -> Self {
        self.changed(|options| options.start = Some(time.into()))
    }

    /// A blend's parameter: a number, or keys. With keys, the blend loops until the last of them.
    pub fn parameter(self, value: impl Into<Channel<f32>>) -> Self {
        let keys = value.into().into_curve(Aim::Values(Owner::Morph(0), 0), |x| [x, 0.0]);
        self.changed(|options| options.parameter = Some(keys))
    }

    /// As [`parameter`](Self::parameter), for a blend of two dimensions.
    pub fn parameter_2d(self, point: impl Into<Channel<Vec2>>) -> Self {
        let keys = point.into().into_curve(Aim::Values(Owner::Morph(0), 0), |at| at.to_array());
        self.changed(|options| options.parameter = Some(keys))
    }

    /// Lets one of a blend's clips loop at its own pace, out of phase with the others, so that a
    /// long idle does not slow the walk that it is mixed with.
    pub fn unsynced(self, clip: impl Into<NameOrIndex>) -> Self {
        self.changed(|options| options.unsynced.push(clip.into()))
    }

    /// Makes it loop when it is started, queued or held by a state. On a stage, use
    /// [`forever`](Self::forever), [`repeat`](Self::repeat) or [`loop_for`](Self::loop_for).
    pub fn looping(self) -> Self {
        self.changed(|options| options.looping = true)
    }

    /// Takes the way that `joint` goes over the ground (X, Z and turns about Y) out of the pose,
    /// and moves the model's node along it instead, further with each pass.
    ///
    /// Name the topmost joint that the clip moves.
    pub fn root_motion(self, joint: impl Into<NameOrIndex>) -> Self {
        self.changed(|options| options.root = Some(joint.into()))
    }

    /// Makes its [root motion](Self::root_motion) take the joint's height too, as for a climb.
    pub fn with_height(self) -> Self {
        self.changed(|options| options.climbs = true)
    }

    /// Plays it over the whole-body clip, changing only what it animates, and lets go at its end.
    /// [`masked`](Self::masked), [`additive`](Self::additive), [`weight`](Self::weight) and
    /// [`hold`](Self::hold) each imply this.
    pub fn overlay(self) -> Self {
        self.changed(|options| _ = options.layering())
    }

    /// Confines the overlay to `joint` and its descendants. Each further call adds another joint.
    pub fn masked(self, joint: impl Into<NameOrIndex>) -> Self {
        self.changed(|options| options.layering().masks.push(joint.into()))
    }

    /// Adds how the clip differs from its first frame to the pose beneath. A clip that is a single
    /// pose adds how it differs from the rest pose.
    pub fn additive(self) -> Self {
        self.changed(|options| options.layering().additive = true)
    }

    /// How much the overlay counts, in 0..=1. An additive one may go beyond 1.
    pub fn weight(self, weight: f32) -> Self {
        self.changed(|options| options.layering().weight = weight)
    }

    /// Keeps the overlay's last pose after its end.
    pub fn hold(self) -> Self {
        self.changed(|options| options.layering().hold = true)
    }

    fn measure(&self, model: &Model, track: &Track) -> Result<Time> {
        let (data, keyed) = (model.data(), self.options.keyed_until());
        let settled = Track { parameter: self.options.parameter_at(keyed), ..track.clone() };
        let pace = settled.pace(data).abs();
        let pass = if pace == 0.0 { Time::ZERO } else { track.period(data).scaled(1.0 / pace) };
        // A pose takes no time, and can still be held for ever.
        let pass =
            if pass == Time::ZERO && self.options.endless { Time::millis(1000) } else { pass };
        Ok(match self.extent {
            Extent::Passes(None) => Time::MAX,
            Extent::Span(duration) => duration.checked("the time to loop a clip for")?,
            Extent::Passes(_) if keyed > Time::ZERO => {
                let problem = "has no passes to count; use `loop_for`";
                return Err(Error::invalid("a blend whose parameter has keys", problem));
            }
            Extent::Passes(Some(passes)) => pass * passes.into(),
            Extent::Pass if keyed > Time::ZERO => keyed,
            Extent::Pass | Extent::Beat => track.remaining(data).unwrap_or(pass),
        })
    }

    fn show_overlay(&self, overlay: &Overlay, script: &Script, time: Time, scene: &mut Scene) {
        let left = if overlay.hold { Time::MAX } else { self.duration - time };
        let Some(model) = scene.get_mut(self.model).filter(|_| left > Time::ZERO) else {
            return self.withdraw(overlay, scene);
        };
        let mut playback = Playback::default();
        script.show(model.data(), time, &mut playback);
        if let Some(track) = playback.current {
            let level = time.min(left).fraction_of(overlay.fade);
            model.adjust().1.put_overlay(Overlay { track, level, ..overlay.clone() });
        }
    }

    fn withdraw(&self, overlay: &Overlay, scene: &mut Scene) {
        if let Some(model) = scene.get_mut(self.model) {
            model.adjust().1.overlays.retain(|other| !other.is(overlay));
        }
    }
}

impl Motion for ClipMotion {
    #[inline]
    fn duration(&self) -> Time {
        self.duration
    }

    #[inline]
    fn apply(&self, time: Time, scene: &mut Scene) {
        let Some(track) = self.track.as_ref().filter(|_| self.extent != Extent::Beat) else {
            return;
        };
        if let Some(Details { script: Some(script), overlay, origin, .. }) = self.details.as_deref()
        {
            match overlay {
                Some(overlay) => self.show_overlay(overlay, script, time, scene),
                None => script.perform(time, self.model, origin, scene),
            }
        } else if let Some(model) = scene.get_mut(self.model) {
            model.cut_to(Track { cursor: track.cursor + time, ..track.clone() });
        }
    }

    fn apply_before(&self, scene: &mut Scene) {
        match self.details.as_ref().and_then(|details| details.overlay.as_ref()) {
            None => self.apply(Time::ZERO, scene),
            Some(overlay) => self.withdraw(overlay, scene),
        }
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        let (model, options) = (scene.require(self.model)?, &*self.options);
        let track = options.track(model)?;
        let overlay = options.overlay(model, &track)?.filter(|_| self.extent != Extent::Beat);
        self.duration = self.measure(model, &track)?;

        let mut playback = Playback::default();
        playback.cut_to(track.clone());
        let (script, keyed) =
            (Script::new(model.data(), options.parameter.clone(), playback), options.keyed_until());
        let markers = match self.extent {
            Extent::Pass => script.markers(model.data(), Time::ZERO, self.duration)?,
            Extent::Passes(_) | Extent::Span(_) if keyed == Time::ZERO => Vec::new(),
            Extent::Passes(_) | Extent::Span(_) => {
                script.markers(model.data(), Time::ZERO, keyed.min(self.duration))?
            }
            Extent::Beat => script.markers(model.data(), keyed, keyed + self.duration)?,
        };
        let simple = options.is_memoryless()
            && options.rate == 1.0
            && matches!(options.clips, Clips::One(_));
        let (script, origin) =
            ((!simple).then(|| Arc::new(script)), scene.transform(self.model).unwrap_or_default());
        let needed = !simple || !markers.is_empty();
        self.details = needed.then(|| Box::new(Details { script, overlay, origin, markers }));
        self.track = Some(track);
        Ok(())
    }

    fn begin(&mut self, scene: &Scene) {
        let (Some(model), Some(track), Some(details)) =
            (scene.get(self.model), &self.track, &mut self.details)
        else {
            return;
        };
        details.origin = scene.transform(self.model).unwrap_or_default();
        if self.options.fade > Time::ZERO && self.options.layering.is_none() {
            let mut playback = model.playback().clone();
            playback.fade_to(model.data(), track.clone(), self.options.fade, false);
            let keys = self.options.parameter.clone();
            details.script = Some(Arc::new(Script::new(model.data(), keys, playback)));
        }
    }

    fn target(&self) -> Option<Target> {
        // What it fades from may have root motion.
        let moves = self.options.root.is_some() || self.options.fade > Time::ZERO;
        Some(Target::new(self.model, if moves { "" } else { "pose" }))
    }

    fn repeated(&self, passes: Option<u32>) -> Option<Animation> {
        let is_single = self.extent == Extent::Pass && !self.is_pass_of_loop;
        is_single.then(|| self.clone().looped(Extent::Passes(passes)))
    }

    fn markers(&self) -> Vec<(Time, Signal)> {
        self.details.as_ref().map(|details| details.markers.clone()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec3, vec2};

    use super::super::testing::{arm, puppet, show};
    use super::*;

    #[test]
    fn a_point_in_a_plane_mixes_the_clips_around_it() {
        let (mut scene, hero) = puppet();
        let strafing = hero.blend_2d([([0., 0.], "low"), ([2., 0.], "high"), ([0., 2.], "lift")]);
        _ = show(strafing.clone().parameter_2d(vec2(0.5, 0.0)), 0.5, &mut scene);
        assert_eq!(arm(&scene, hero), 4.0);
        let keys = Channel::linear([(0.0, Vec2::ZERO), (1.5, vec2(0.0, 3.0))]);
        _ = show(strafing.parameter_2d(keys), 0.5, &mut scene);
        assert!((arm(&scene, hero) - 2.5).abs() < 1e-4);
    }

    #[test]
    fn an_unsynced_clip_keeps_its_pace_and_leaves_the_others_theirs() {
        let (mut scene, hero) = puppet();
        let gaits =
            hero.blend([(0.0, "breathe"), (1.0, "walk")]).parameter(0.5).root_motion("hips");
        assert_eq!(show(gaits.clone(), 0.0, &mut scene).duration(), Time::millis(2000));
        assert_eq!(show(gaits.unsynced("breathe"), 0.5, &mut scene).duration(), Time::millis(1000));
        assert!((arm(&scene, hero) - 0.25).abs() < 1e-6);
        assert_eq!(scene.position(hero).unwrap().z, 0.25);
    }

    #[test]
    fn root_motion_takes_the_height_only_when_asked() {
        let (mut scene, hero) = puppet();
        let hips =
            |scene: &Scene| scene.get(hero).unwrap().local_transform("hips").unwrap().position;
        _ = show(hero.clip("climb").root_motion("hips"), 0.5, &mut scene);
        assert_eq!((scene.position(hero), hips(&scene)), (Some(Vec3::Z * 0.5), Vec3::Y));
        _ = show(hero.clip("climb").root_motion("hips").with_height(), 0.5, &mut scene);
        assert_eq!((scene.position(hero), hips(&scene)), (Some(Vec3::Y + Vec3::Z), Vec3::ZERO));
    }

    #[test]
    fn a_turn_counts_in_full_through_the_fades_into_it_and_out_of_it() {
        let (mut scene, hero) = puppet();
        let going = |clip| hero.clip(clip).root_motion("hips");
        _ = show(going("low"), 1.0, &mut scene);
        _ = show(going("turn").fade(0.3), 0.6, &mut scene);
        _ = show(going("walk").fade(0.4), 1.0, &mut scene);
        assert!((scene.transform(hero).unwrap().rotation * Vec3::Z).abs_diff_eq(Vec3::X, 1e-4));
    }
}
