//! Placement, bounds, angles, colour, easing, interpolation and seeded randomness.

mod angle;
mod bounds;
pub mod color;
mod random;
mod transform;

pub use angle::{Angle, degrees, radians, turns};
pub use bounds::{Aabb, Rect};
pub use color::Color;
pub use random::Random;
pub use transform::{Axis, Transform};
