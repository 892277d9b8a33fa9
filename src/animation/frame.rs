use std::fmt;

use super::{Animation, AnimationObject};
use crate::error::Error;
use crate::event::{AnimationId, Cue, EventKind, Signal};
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
    pub(crate) scene: &'a mut Scene,
    pub(crate) time: Time,
    pub(crate) length: Length,
    pub(crate) position: Position,
    /// Where signals go; `None` when the call is one that nobody hears.
    pub(crate) signals: Option<&'a mut Vec<Cue>>,
    /// `None` for a seekable object, which is shown in any order and so cannot give orders.
    pub(crate) host: Option<&'a mut (dyn Host + 'a)>,
}

/// What a stepper or an edit can ask of the stage that it plays on.
pub(crate) trait Host: Send + Sync {
    fn play(&mut self, animation: Animation, scene: &mut Scene) -> AnimationId;
    fn control(&mut self, animation: AnimationId, control: Control);
    /// Notes that the caller waits for a key, and says whether one has come since it last asked.
    fn wait_for_key(&mut self) -> bool;
}

/// Something done to a played animation from outside it.
#[derive(Clone, Copy)]
pub(crate) enum Control {
    Pause,
    Resume,
    Rewind,
    Cancel,
    Finish { is_silent: bool },
    SetLength(Time),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Position {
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
        match self.position {
            Position::Step { number, .. } => number,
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
        match self.position {
            Position::Step { last, .. } => last,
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
        self.pass_on(Cue::new(EventKind::Signal, signal.into()));
    }

    pub(crate) fn pass_on(&mut self, cue: Cue) {
        if let Some(signals) = &mut self.signals {
            signals.push(cue);
        }
    }

    /// Plays another animation on this one's layer, from this frame. Rewinding undoes that.
    ///
    /// This and the other orders are for steppers and edits. From a seekable object they are errors.
    ///
    /// ```
    /// use kinora::prelude::*;
    ///
    /// let mut stage = Stage::new();
    /// let bullet = stage.add(Circle::new(0.1));
    /// stage.play(step(move |frame| {
    ///     frame.scene().displace(bullet, Vec3::X);
    ///     if bullet.x().get(frame.scene()) < 5.0 {
    ///         return FrameState::Next;
    ///     }
    ///     frame.play(bullet.fade_out().then(bullet.remove()));
    ///     FrameState::Stop
    /// }));
    /// let mut engine = Engine::new(stage)?;
    /// engine.advance(1.0)?;
    /// assert!(!engine.scene().contains(bullet));
    /// # Ok::<(), kinora::Error>(())
    /// ```
    pub fn play(&mut self, animation: impl AnimationObject) -> AnimationId {
        match &mut self.host {
            Some(host) => host.play(Animation::new(animation), self.scene),
            None => self.refuse_order(),
        }
    }

    /// Ends an animation where it is, with no event.
    pub fn cancel(&mut self, animation: AnimationId) {
        self.control(animation, Control::Cancel);
    }

    /// Skips an animation to its end: see `Stage::finish`.
    pub fn finish(&mut self, animation: AnimationId) {
        self.control(animation, Control::Finish { is_silent: false });
    }

    /// Like [`finish`](Self::finish), with none of the events that it skips over.
    pub fn finish_silently(&mut self, animation: AnimationId) {
        self.control(animation, Control::Finish { is_silent: true });
    }

    /// Makes the stage wait for a key until the next call, and says whether `Stage::proceed` has
    /// been called since the last.
    pub fn wait_for_key(&mut self) -> bool {
        self.scene.skips_waits || self.host.as_mut().is_some_and(|host| host.wait_for_key())
    }

    fn control(&mut self, animation: AnimationId, control: Control) {
        match &mut self.host {
            Some(host) => host.control(animation, control),
            None => _ = self.refuse_order(),
        }
    }

    fn refuse_order(&mut self) -> AnimationId {
        let problem = "cannot play, cancel or finish animations; use a stepper or an edit";
        self.scene.fail(Error::invalid("a seekable object", problem));
        AnimationId::NONE
    }

    /// The call to make to an object that this one holds, for that object's own frame `number`.
    pub fn child(&mut self, number: u64, length: Length) -> Frame<'_> {
        let time = self.scene.frame_rate().time_of(number);
        let end = length.finite().unwrap_or(Time::MAX);
        Frame {
            scene: self.scene,
            time: time.min(end),
            length,
            position: Position::Step { number, last: time >= end },
            signals: self.signals.as_deref_mut(),
            host: self.host.as_mut().map(|host| &mut **host as &mut dyn Host),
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
