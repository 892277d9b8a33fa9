//! An [`AnimationObject`] of any type.

use super::frame::Moment;
use super::object::MotionFacts;
use super::{AnimationObject, Frame, FrameState};
use crate::error::{Error, Result};
use crate::event::Signal;
use crate::scene::Scene;
use crate::time::{Length, Time};

/// Where an object's signals go, if anyone hears them.
pub(super) type Voice<'a> = Option<&'a mut Vec<Signal>>;

/// What an object says of itself once bound.
pub(super) struct Facts {
    pub length: Length,
    pub frame_count: Option<u64>,
    pub is_seekable: bool,
    pub is_reversible: bool,
    pub motion: Option<MotionFacts>,
}

/// A call that tells a stepper of a change in its state.
#[derive(Clone, Copy)]
pub(super) enum Notice {
    Rewind,
    Pause,
    Resume,
}

pub(super) trait AnyAnimation: Send + Sync {
    fn duplicate(&self) -> Box<dyn AnyAnimation>;
    fn bytes(&self) -> usize;
    fn bind(&mut self, scene: &Scene) -> Result<Facts>;
    fn begin(&mut self, scene: &Scene);
    /// Shows a seekable object at `time`; a negative time is before its start.
    fn show(&mut self, time: Time, scene: &mut Scene, voice: Voice);
    fn call(&mut self, frame: &mut Frame, backward: bool) -> FrameState;
    fn notify(&mut self, notice: Notice, scene: &mut Scene);
}

impl Clone for Box<dyn AnyAnimation> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}

impl<T: AnimationObject> AnyAnimation for T {
    fn duplicate(&self) -> Box<dyn AnyAnimation> {
        Box::new(self.clone())
    }

    fn bytes(&self) -> usize {
        size_of::<T>() + self.heap_bytes()
    }

    fn bind(&mut self, scene: &Scene) -> Result<Facts> {
        AnimationObject::bind(self, scene)?;
        let length = self.length();
        if let Length::Finite(time) = length
            && time < Time::ZERO
        {
            time.checked(&format!("the length of {}", std::any::type_name::<T>()))?;
        }
        Ok(Facts {
            length,
            frame_count: self.frame_count(),
            is_seekable: self.is_seekable(),
            is_reversible: self.is_reversible(),
            motion: self.motion_facts(),
        })
    }

    fn begin(&mut self, scene: &Scene) {
        AnimationObject::begin(self, scene);
    }

    fn show(&mut self, time: Time, scene: &mut Scene, voice: Voice) {
        let moment = if time < Time::ZERO { Moment::Before } else { Moment::Exact };
        let (time, length) = (time.max(Time::ZERO), self.length());
        let state = self.next_frame(&mut Frame { scene, time, length, moment, voice });
        if !matches!(state, FrameState::Next | FrameState::Stop) {
            let problem = format!("says that it is seekable, and so cannot return {state:?}");
            scene.fail(Error::invalid(std::any::type_name::<T>(), problem));
        }
    }

    fn call(&mut self, frame: &mut Frame, backward: bool) -> FrameState {
        if backward { self.previous_frame(frame) } else { self.next_frame(frame) }
    }

    fn notify(&mut self, notice: Notice, scene: &mut Scene) {
        match notice {
            Notice::Rewind => self.rewind(scene),
            Notice::Pause => self.pause(scene),
            Notice::Resume => self.resume(scene),
        }
    }
}
