//! Animation objects, motions, composites and the built-in animations.

mod character;
mod effects;
mod flipbook;

pub use character::*;
pub use effects::*;
pub use flipbook::*;
