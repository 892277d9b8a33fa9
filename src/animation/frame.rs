use std::fmt;

use crate::error::Error;
use crate::event::Signal;
use crate::scene::Scene;
use crate::time::{Length, Time};

/// What an [`AnimationObject`](super::AnimationObject) asks for after showing its frame k.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FrameState {
    /// Call `next_frame` for k + 1. On the last frame of a known length, this is `Stop`.
    Next,
    /// Call `previous_frame` for k − 1. On frame 0, this is `Stop`.
    Previous,
    /// Stay on k, uncalled, until resumed. Its sequence waits; everything else goes on.
    Pause,
    /// Stay on k for good. A `Finished` event fires, and its sequence moves on.
    Stop,
    /// Call `rewind`, then `next_frame` for frame 0. A `Looped` event fires.
    Repeat,
}

/// One call to an animation object: where it is in its own time, and the scene to act on.
pub struct Frame<'a> {
    pub(super) scene: &'a mut Scene,
    pub(super) time: Time,
    pub(super) length: Length,
    pub(super) moment: Moment,
    /// Where signals go; `None` when the call is one that nobody hears.
    pub(super) voice: Option<&'a mut Vec<Signal>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    /// A seekable object that has not started, and holds its first value.
    Before,
    /// A seekable object, at any time.
    Exact,
    Step {
        number: u64,
        last: bool,
    },
}

impl Frame<'_> {
    /// The object's own exact time, from 0 up to its length.
    #[inline]
    pub fn time(&self) -> Time {
        self.time
    }

    /// The object's own frame number, from 0.
    pub fn number(&self) -> u64 {
        match self.moment {
            Moment::Step { number, .. } => number,
            _ if self.is_last() => self.scene.frame_rate().frames_in(self.time),
            _ => self.scene.frame_rate().frame_at(self.time),
        }
    }

    /// The time from one frame to the next.
    pub fn step(&self) -> Time {
        self.scene.frame_rate().time_of(1)
    }

    /// The object's length as the engine has it, which may have been changed from outside.
    pub fn length(&self) -> Length {
        self.length
    }

    /// How far through its length it is, in 0..=1; zero if it has no finite length.
    pub fn progress(&self) -> f32 {
        self.length.finite().map_or(0.0, |length| self.time.fraction_of(length))
    }

    /// Whether this is the last frame of a finite length.
    pub fn is_last(&self) -> bool {
        match self.moment {
            Moment::Step { last, .. } => last,
            _ => self.length.finite().is_some_and(|length| self.time >= length),
        }
    }

    /// The scene.
    #[inline]
    pub fn scene(&mut self) -> &mut Scene {
        self.scene
    }

    /// Sends a signal to the world outside, as an event of this engine frame.
    pub fn emit(&mut self, signal: impl Into<Signal>) {
        if let Some(voice) = &mut self.voice {
            voice.push(signal.into());
        }
    }

    /// Reports a failure, which the engine returns from its current call, and gives `Stop`.
    pub fn fail(&mut self, error: Error) -> FrameState {
        self.scene.fail(error);
        FrameState::Stop
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Frame")
            .field("number", &self.number())
            .field("time", &self.time)
            .finish_non_exhaustive()
    }
}
