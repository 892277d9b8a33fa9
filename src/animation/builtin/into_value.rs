use glam::{Vec2, Vec3};

use crate::draw::{Gradient, Paint};
use crate::math::Color;

/// What can stand for a `T`: a `T` itself, an array for a vector, a colour or gradient for a paint.
///
/// Unlike `Into`, it lets a float literal take its type from the property.
pub trait IntoValue<T> {
    /// The value.
    fn into_value(self) -> T;
}

impl<T> IntoValue<T> for T {
    fn into_value(self) -> T {
        self
    }
}

macro_rules! stands_for {
    ($($from:ty => $to:ty),*) => {$(
        impl IntoValue<$to> for $from {
            fn into_value(self) -> $to {
                self.into()
            }
        }
    )*};
}

stands_for!([f32; 2] => Vec2, [f32; 3] => Vec3, Color => Paint, Gradient => Paint);

/// A flat position has a z of zero.
impl IntoValue<Vec3> for Vec2 {
    fn into_value(self) -> Vec3 {
        self.extend(0.0)
    }
}
