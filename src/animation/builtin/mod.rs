//! The animations that come with Kinora. They use only what a user's own can.

mod camera;
mod character;
mod closure;
mod flipbook;
mod keyframes;
mod tween;
mod value;
mod verbs;

pub use camera::CameraMove;
pub use character::*;
pub use closure::{Stepper, motion, step};
pub use flipbook::*;
pub use keyframes::Keyframes;
pub use tween::{IntoValue, Set, Tween};
pub use verbs::NodeVerbs;
