//! Placement, bounds, angles, colour, easing, interpolation and seeded randomness.

mod angle;
mod bounds;
pub mod color;
mod ease;
pub(crate) mod hash;
mod interpolate;
pub(crate) mod portable;
mod position;
pub(crate) mod processor;
mod random;
mod sort;
mod spring;
mod transform;

pub use angle::{Angle, degrees, radians, turns};
pub use bounds::{Aabb, Rect};
pub use color::Color;
pub use ease::Ease;
pub(crate) use ease::NamedEase;
pub(crate) use interpolate::blend;
pub use interpolate::{Interpolate, Offset};
pub use position::IntoPosition;
pub(crate) use position::is_flat;
pub use random::Random;
pub(crate) use sort::{IndirectSort, sort_indices};
pub use spring::Spring;
pub use transform::{Axis, Transform};
