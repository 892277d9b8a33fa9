//! Animation objects, motions, composites and the built-in animations.

mod camera;
mod character;
mod closure;
mod compose;
mod controller;
mod effects;
mod embedded;
mod erased;
mod flipbook;
mod frame;
mod keyframes;
mod object;
mod program;
mod ramp;
mod schedule;

mod tween;
mod verbs;

pub use camera::CameraMove;
pub use character::*;
pub use closure::{Stepper, motion, step};
pub use compose::{
    Animation, Compose, chapter, edit, marker, parallel, sequence, stagger, wait, wait_for_key,
};
pub use controller::{AnimationController, ControllerKey, Running, TimeValue};
pub use effects::*;
pub use flipbook::*;
pub use frame::{Frame, FrameState};
pub use keyframes::Keyframes;
pub use object::{AnimationObject, Motion};
pub(crate) use program::Program;
pub(crate) use schedule::{Arrival, Control, Landmark, Outbox, Schedule};

pub use tween::{IntoValue, Set, Tween};
pub use verbs::NodeVerbs;
