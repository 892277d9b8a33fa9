use glam::{Mat3, Quat, Vec2, Vec3, Vec4};

use super::{Angle, Color, Rect, Transform, radians};
use crate::math::portable::{PortableQuat, PortableVec4};

/// A value that can be tweened.
pub trait Interpolate: Clone + PartialEq + Send + Sync + 'static {
    /// The value `t` of the way to `other`. An ease that overshoots takes `t` outside 0..=1.
    #[must_use]
    fn interpolate(&self, other: &Self, t: f32) -> Self;

    /// Whether it makes sense as a tween's end or a key; a NaN does not.
    fn is_valid(&self) -> bool {
        true
    }
}

/// The value at `progress`, which at 0 and 1 is exactly an end.
#[inline(always)]
pub(crate) fn blend<T: Interpolate>(start: &T, end: &T, progress: f32) -> T {
    match progress {
        0.0 => start.clone(),
        1.0 => end.clone(),
        _ => start.interpolate(end, progress),
    }
}

/// A value that can be tweened *by* an amount.
pub trait Offset: Interpolate {
    /// This value moved by `amount`.
    #[must_use]
    fn offset(&self, amount: &Self) -> Self;
}

macro_rules! linear {
    ($($type:ty: $scalar:ty),*) => {$(
        impl Interpolate for $type {
            #[inline]
            fn interpolate(&self, other: &Self, t: f32) -> Self {
                *self + (*other - *self) * <$scalar>::from(t)
            }

            fn is_valid(&self) -> bool {
                self.is_finite()
            }
        }

        impl Offset for $type {
            fn offset(&self, amount: &Self) -> Self {
                *self + *amount
            }
        }
    )*};
}

linear!(f32: f32, f64: f64, Vec2: f32, Vec3: f32, Vec4: f32, Mat3: f32);

macro_rules! rounded {
    ($($type:ty),*) => {$(
        /// Rounds to the nearest whole number.
        impl Interpolate for $type {
            fn interpolate(&self, other: &Self, t: f32) -> Self {
                (*self as f64).interpolate(&(*other as f64), t).round() as Self
            }
        }

        impl Offset for $type {
            fn offset(&self, amount: &Self) -> Self {
                self.saturating_add(*amount)
            }
        }
    )*};
}

rounded!(i32, i64, u32, usize);

/// Changes at the very end.
impl Interpolate for bool {
    fn interpolate(&self, other: &Self, t: f32) -> Self {
        if t < 1.0 { *self } else { *other }
    }
}

/// As a number, so 0° to 360° is a full turn.
impl Interpolate for Angle {
    fn interpolate(&self, other: &Self, t: f32) -> Self {
        radians(self.as_radians().interpolate(&other.as_radians(), t))
    }

    fn is_valid(&self) -> bool {
        self.as_radians().is_finite()
    }
}

impl Offset for Angle {
    fn offset(&self, amount: &Self) -> Self {
        *self + *amount
    }
}

/// At a steady rate, the short way round.
impl Interpolate for Quat {
    #[inline]
    fn interpolate(&self, other: &Self, t: f32) -> Self {
        let unit = |own: Self| if own.is_unit() { own } else { own.portable_normalize() };
        unit(*self).portable_slerp(unit(*other), t)
    }

    fn is_valid(&self) -> bool {
        self.portable_normalize().is_finite()
    }
}

/// In Oklab.
impl Interpolate for Color {
    fn interpolate(&self, other: &Self, t: f32) -> Self {
        self.mix(*other, t)
    }

    fn is_valid(&self) -> bool {
        Vec4::from(self.to_array()).is_finite()
    }
}

impl Interpolate for Rect {
    fn interpolate(&self, other: &Self, t: f32) -> Self {
        Self::new(self.min.interpolate(&other.min, t), self.max.interpolate(&other.max, t))
    }

    fn is_valid(&self) -> bool {
        self.min.is_finite() && self.max.is_finite()
    }
}

impl Interpolate for Transform {
    fn interpolate(&self, other: &Self, t: f32) -> Self {
        Self {
            position: self.position.interpolate(&other.position, t),
            rotation: self.rotation.interpolate(&other.rotation, t),
            scale: self.scale.interpolate(&other.scale, t),
        }
    }

    fn is_valid(&self) -> bool {
        self.position.is_valid() && self.rotation.is_valid() && self.scale.is_valid()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rotation_takes_the_short_way() {
        let [from, to] = [10f32, 350.0].map(|angle| Quat::from_rotation_z(angle.to_radians()));
        assert!((from.interpolate(&to, 0.5) * Vec3::X).abs_diff_eq(Vec3::X, 1e-5));
    }

    #[test]
    fn whole_numbers_round_and_do_not_wrap() {
        assert_eq!(0.interpolate(&10, 0.26), 3);
        assert_eq!(0_u32.interpolate(&10, -0.5), 0);
    }
}
