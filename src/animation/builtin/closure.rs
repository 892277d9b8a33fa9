//! Animations from closures.

use std::fmt;

use crate::animation::{AnimationObject, Frame, FrameState, Motion};
use crate::scene::Scene;
use crate::time::{Length, Time};

/// A [`Motion`] from a closure, which is given a time from 0 to `duration`.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let moon = stage.add(Solid::sphere(0.3));
/// stage.play(motion(2.0, move |time, scene| {
///     let (sin, cos) = time.as_seconds().sin_cos();
///     scene.reposition(moon, [cos, sin, 0.0]);
/// }));
/// ```
pub fn motion<F>(duration: impl Into<Time>, apply: F) -> impl Motion
where
    F: Fn(Time, &mut Scene) + Clone + Send + Sync + 'static,
{
    ClosureMotion(duration.into(), apply)
}

#[derive(Clone)]
struct ClosureMotion<F>(Time, F);

impl<F: Fn(Time, &mut Scene) + Clone + Send + Sync + 'static> Motion for ClosureMotion<F> {
    fn duration(&self) -> Time {
        self.0
    }

    fn apply(&self, time: Time, scene: &mut Scene) {
        self.1(time, scene);
    }

    fn captures(&self) -> bool {
        false
    }
}

/// A stepper from a closure, which is called once a frame.
///
/// What it captures by `move` is its state: checkpoints clone it, and each further pass of a
/// repeat starts from a fresh copy.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let ball = stage.add(Solid::sphere(0.3));
/// let mut speed = 0.0;
/// stage.play(step(move |frame| {
///     speed += 0.01;
///     frame.scene().displace(ball, Vec3::X * speed);
///     FrameState::Next
/// }).frames(30));
/// ```
pub fn step<F>(next_frame: F) -> Stepper<F>
where
    F: FnMut(&mut Frame<'_>) -> FrameState + Clone + Send + Sync + 'static,
{
    Stepper {
        fresh: next_frame.clone(),
        current: next_frame,
        length: Length::Unknown,
        frames: None,
    }
}

/// What [`step`] makes. It runs until its closure stops it, unless it is given a length.
#[derive(Clone)]
#[must_use = "an animation does nothing until it is played"]
pub struct Stepper<F> {
    fresh: F,
    current: F,
    length: Length,
    frames: Option<u64>,
}

impl<F> Stepper<F> {
    /// Ends it after `duration`, with a last frame at exactly that time. [`Time::MAX`] says that
    /// it never ends.
    pub fn over(self, duration: impl Into<Time>) -> Self {
        Self { length: duration.into().into(), frames: None, ..self }
    }

    /// Ends it after this many frames.
    pub fn frames(self, count: u64) -> Self {
        Self { frames: Some(count), ..self }
    }
}

impl<F> fmt::Debug for Stepper<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stepper").finish_non_exhaustive()
    }
}

impl<F> AnimationObject for Stepper<F>
where
    F: FnMut(&mut Frame<'_>) -> FrameState + Clone + Send + Sync + 'static,
{
    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        (self.current)(frame)
    }

    fn length(&self) -> Length {
        self.length
    }

    fn frame_count(&self) -> Option<u64> {
        self.frames
    }

    fn rewind(&mut self, _: &mut Scene) {
        self.current.clone_from(&self.fresh);
    }
}
