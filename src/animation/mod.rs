//! Animation objects, motions, composites and the built-in animations.

mod builtin;
mod compose;
mod controller;
mod effects;
mod embedded;
mod erased;
mod frame;
mod object;
mod program;
mod schedule;

pub use builtin::*;
pub use compose::{
    Animation, Compose, chapter, edit, marker, parallel, sequence, stagger, wait, wait_for_key,
};
pub use controller::{AnimationController, ControllerKey, Running, TimeValue};
pub use effects::*;
pub use frame::{Frame, FrameState};
pub use object::{AnimationObject, Motion};
pub(crate) use program::Program;
pub(crate) use schedule::{Arrival, Control, Landmark, Outbox, Schedule};
