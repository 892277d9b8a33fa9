//! Animation objects, motions, composites and the built-in animations.

#[expect(clippy::module_inception, reason = "the module's main type has a file of its own")]
mod animation;
mod builtin;
mod composite;
mod controller;
mod frame;
mod motion;
mod object;
pub(crate) mod score;

pub use animation::Animation;
pub(crate) use animation::Held;
pub use builtin::*;
pub use composite::{
    AnimationList, Compose, chapter, edit, edit_frame, marker, parallel, sequence, stagger, wait,
    wait_for_key,
};
pub use controller::{AnimationController, ControllerKey, Running, TimeValue};
pub(crate) use frame::{Control, Host, Position};
pub use frame::{Frame, FrameState};
pub use motion::{Blend, Motion};
pub use object::AnimationObject;
pub use score::{Crossing, Moment, Part, ScoreBuilder, TimeMap, TimeSpan};
