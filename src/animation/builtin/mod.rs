//! The animations that come with Kinora. They use only what a user's own can.

mod camera;
mod character;
mod closure;
mod derive;
mod effects;
mod flipbook;
mod group;
mod into_value;
mod keyframes;
mod machine;
mod set;
mod tween;
mod value;
mod verbs;

pub use camera::CameraMove;
pub use character::*;
pub use closure::{Stepper, motion, step};
pub use derive::Derive;
pub use effects::*;
pub use flipbook::*;
pub use group::{GroupFill, GroupTween};
pub use into_value::IntoValue;
pub use keyframes::Keyframes;
pub use machine::*;
pub use set::Set;
pub use tween::Tween;
pub use verbs::NodeVerbs;
