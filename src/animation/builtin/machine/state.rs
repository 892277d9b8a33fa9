//! What a state plays.

use std::fmt;

use super::StateMachine;
use crate::animation::{
    Animation, AnimationObject, Compose, Frame, FrameState, Keyframes, Set, Stepper, Tween,
};
use crate::error::Result;
use crate::graphics::NameOrIndex;
use crate::scene::Scene;
use crate::time::{Length, Time};

/// What a state does, for one that makes use of a transition's fade or of a machine's mask. Any
/// other animation is a state as it is.
///
/// Each visit to the state has a fresh clone of the behaviour as [`bind`](Self::bind) left it.
pub trait StateBehavior: Clone + Send + Sync + 'static {
    /// Resolves names. `masks` are the joints that the machine is [masked](StateMachine::masked) to.
    ///
    /// # Errors
    ///
    /// Whatever is wrong with it. The call in which the engine takes the machine returns that.
    fn bind(&mut self, scene: &Scene, masks: &[NameOrIndex]) -> Result<()>;

    /// The machine has come to the state, by a transition with this fade.
    fn enter(&mut self, frame: &mut Frame<'_>, fade: Time);

    /// Called on each frame of the visit, the first included.
    fn next_frame(&mut self, frame: &mut Frame<'_>) {
        let _ = frame;
    }

    /// See [`AnimationObject::between_frames`].
    fn between_frames(&self, frame: &mut Frame<'_>, since: Time) {
        let _ = (frame, since);
    }

    /// The machine is going from the state, by a transition with this fade.
    fn leave(&mut self, scene: &mut Scene, fade: Time) {
        let _ = (scene, fade);
    }

    /// How far through it is: 0 at its start, and 1 at its end.
    fn progress(&self, scene: &Scene) -> f32;

    /// Whether its progress ever grows. If not, a transition that waits for that is an error.
    fn can_end(&self) -> bool {
        true
    }
}

/// A [`StateBehavior`] of any type.
pub(super) trait AnyBehavior: Send + Sync {
    fn duplicate(&self) -> Box<dyn AnyBehavior>;
    fn bind(&mut self, scene: &Scene, masks: &[NameOrIndex]) -> Result<()>;
    fn enter(&mut self, frame: &mut Frame<'_>, fade: Time);
    fn next_frame(&mut self, frame: &mut Frame<'_>);
    fn between_frames(&self, frame: &mut Frame<'_>, since: Time);
    fn leave(&mut self, scene: &mut Scene, fade: Time);
    fn progress(&self, scene: &Scene) -> f32;
    fn can_end(&self) -> bool;
}

impl<T: StateBehavior> AnyBehavior for T {
    fn duplicate(&self) -> Box<dyn AnyBehavior> {
        Box::new(self.clone())
    }

    fn bind(&mut self, scene: &Scene, masks: &[NameOrIndex]) -> Result<()> {
        StateBehavior::bind(self, scene, masks)
    }

    fn enter(&mut self, frame: &mut Frame<'_>, fade: Time) {
        StateBehavior::enter(self, frame, fade);
    }

    fn next_frame(&mut self, frame: &mut Frame<'_>) {
        StateBehavior::next_frame(self, frame);
    }

    fn between_frames(&self, frame: &mut Frame<'_>, since: Time) {
        StateBehavior::between_frames(self, frame, since);
    }

    fn leave(&mut self, scene: &mut Scene, fade: Time) {
        StateBehavior::leave(self, scene, fade);
    }

    fn progress(&self, scene: &Scene) -> f32 {
        StateBehavior::progress(self, scene)
    }

    fn can_end(&self) -> bool {
        StateBehavior::can_end(self)
    }
}

impl Clone for Box<dyn AnyBehavior> {
    fn clone(&self) -> Self {
        (**self).duplicate()
    }
}

/// What a state of a [`StateMachine`] holds. These convert to it:
///
/// | From | The state |
/// | --- | --- |
/// | a clip or a blend | starts it live, with the transition's fade; add `looping()` for a loop |
/// | a flipbook | plays it; add `looping()` for a loop |
/// | a tween, keyframes, a stepper or any [`Animation`] | plays it from its start on each visit |
/// | another machine | runs that, nested |
/// | `()` | plays nothing |
///
/// For an animation object of your own, use [`Animation::new`].
#[derive(Clone)]
pub struct MachineState(pub(super) Content);

#[derive(Clone)]
pub(super) enum Content {
    Behavior(Box<dyn AnyBehavior>),
    Machine(Box<StateMachine>),
}

impl MachineState {
    /// A state with a behaviour of your own.
    pub fn new(behavior: impl StateBehavior) -> Self {
        Self(Content::Behavior(Box::new(behavior)))
    }
}

impl fmt::Debug for MachineState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MachineState").finish_non_exhaustive()
    }
}

impl From<StateMachine> for MachineState {
    fn from(machine: StateMachine) -> Self {
        Self(Content::Machine(Box::new(machine)))
    }
}

impl From<Animation> for MachineState {
    fn from(animation: Animation) -> Self {
        let (length, is_seekable, entered) = (Length::Unknown, false, Time::ZERO);
        Self::new(Played { animation, length, is_seekable, entered, progress: 0.0, ended: false })
    }
}

impl From<()> for MachineState {
    fn from((): ()) -> Self {
        crate::animation::wait(Time::ZERO).into()
    }
}

macro_rules! plays_as_an_animation {
    ($($kind:ident)*) => {$(
        impl<T> From<$kind<T>> for MachineState
        where
            $kind<T>: AnimationObject,
        {
            fn from(object: $kind<T>) -> Self {
                Animation::new(object).into()
            }
        }
    )*};
}

plays_as_an_animation!(Tween Set Keyframes Stepper);

/// Any animation, as a state.
#[derive(Clone)]
struct Played {
    /// Unbound until the state is entered.
    animation: Animation,
    length: Length,
    is_seekable: bool,
    /// On the machine's clock.
    entered: Time,
    progress: f32,
    ended: bool,
}

impl StateBehavior for Played {
    fn bind(&mut self, scene: &Scene, _: &[NameOrIndex]) -> Result<()> {
        let mut trial = self.animation.clone();
        trial.bind(scene)?;
        (self.length, self.is_seekable) = (trial.length(), trial.is_seekable());
        Ok(())
    }

    fn enter(&mut self, frame: &mut Frame<'_>, _: Time) {
        self.entered = frame.time();
        if self.is_seekable {
            // It reads the machine's clock, where a stepper counts its own frames.
            self.animation = self.animation.clone().delay(self.entered);
        }
        if let Err(error) = self.animation.bind(frame.scene()) {
            frame.scene().fail(error);
            self.ended = true;
        }
    }

    fn next_frame(&mut self, frame: &mut Frame<'_>) {
        self.ended = self.ended || self.animation.next_frame(frame) == FrameState::Stop;
        let elapsed = frame.time() - self.entered;
        self.progress = self.length.finite().map_or(0.0, |length| elapsed.fraction_of(length));
    }

    fn between_frames(&self, frame: &mut Frame<'_>, since: Time) {
        if !self.ended {
            self.animation.between_frames(frame, since);
        }
    }

    fn progress(&self, _: &Scene) -> f32 {
        if self.ended { 1.0 } else { self.progress }
    }

    fn can_end(&self) -> bool {
        self.length != Length::Endless
    }
}
