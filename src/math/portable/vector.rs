//! glam's NEON code fuses multiplications with additions, sums four lanes in another order, and
//! multiplies by a reciprocal where its SSE2 code divides. These twins do what the SSE2 code does,
//! using only operations that work lane by lane, so they stay SIMD code everywhere.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Mat3A, Quat, Vec3A, Vec3Swizzles, Vec4, Vec4Swizzles};

/// For [`Vec4`] and [`Quat`].
pub(crate) trait PortableVec4: Copy + Into<Vec4> {
    fn portable_normalize(self) -> Self;

    #[inline]
    fn portable_dot(self, other: Self) -> f32 {
        let products = self.into() * other.into();
        let pairs = products + products.zwxy();
        pairs.x + pairs.y
    }

    #[inline]
    fn portable_length(self) -> f32 {
        self.portable_dot(self).sqrt()
    }

    #[inline]
    fn portable_try_normalize(self) -> Option<Self> {
        let reciprocal = self.portable_length().recip();
        (reciprocal.is_finite() && reciprocal > 0.0).then(|| self.portable_normalize())
    }
}

impl PortableVec4 for Vec4 {
    #[inline]
    fn portable_normalize(self) -> Self {
        self / self.portable_length()
    }
}

impl PortableVec4 for Quat {
    #[inline]
    fn portable_normalize(self) -> Self {
        Self::from_vec4(Vec4::from(self).portable_normalize())
    }
}

/// For [`Vec3A`]. `Vec3` has no SIMD code, and needs none of this.
pub(crate) trait PortableVec3 {
    fn portable_cross(self, other: Self) -> Self;
    fn portable_normalize(self) -> Self;
}

impl PortableVec3 for Vec3A {
    #[inline]
    fn portable_normalize(self) -> Self {
        self / self.length()
    }

    #[inline]
    fn portable_cross(self, other: Self) -> Self {
        (self.zxy() * other - other.zxy() * self).zxy()
    }
}

pub(crate) trait PortableQuat {
    /// `self * vector`. Clippy cannot refuse that operator, so look out for it.
    fn rotate<V: From<Vec3A> + Into<Vec3A>>(self, vector: V) -> V;
    /// Whether its length is 1, but for rounding.
    fn is_unit(&self) -> bool;
    fn portable_slerp(self, end: Self, t: f32) -> Self;
    /// The part of a slerp that is the same for every `t`: the sign that brings `end` nearer, and
    /// the angle to it, which is zero if it is lost in rounding.
    fn arc_to(self, end: Self) -> [f32; 2];
    /// The rest of a slerp, given the [`arc_weights`].
    fn weighted(self, end: Self, weights: [f32; 2]) -> Self;
    fn portable_angle_between(self, other: Self) -> f32;
}

impl PortableQuat for Quat {
    #[inline]
    fn rotate<V: From<Vec3A> + Into<Vec3A>>(self, vector: V) -> V {
        let (vector, axis, w) = (vector.into(), Vec3A::from_vec4(self.into()), self.w);
        let along = vector * (w * w - axis.dot(axis)) + axis * (vector.dot(axis) * 2.0);
        V::from(along + axis.portable_cross(vector) * (w * 2.0))
    }

    #[inline]
    fn is_unit(&self) -> bool {
        (self.portable_dot(*self) - 1.0).abs() < 4.0 * f32::EPSILON
    }

    #[inline]
    fn portable_slerp(self, end: Self, t: f32) -> Self {
        self.weighted(end, arc_weights(self.arc_to(end), t))
    }

    #[inline]
    fn arc_to(self, end: Self) -> [f32; 2] {
        let cosine = self.portable_dot(end);
        let angle = if cosine.abs() > 1.0 - f32::EPSILON { 0.0 } else { turn_angle(cosine) * 0.5 };
        [if cosine < 0.0 { -1.0 } else { 1.0 }, angle]
    }

    #[inline]
    fn weighted(self, end: Self, [own, other]: [f32; 2]) -> Self {
        Self::from_vec4((Vec4::from(end) * other + Vec4::from(self) * own).portable_normalize())
    }

    fn portable_angle_between(self, other: Self) -> f32 {
        turn_angle(self.portable_dot(other))
    }
}

/// The angle of a rotation whose quaternion has this `w`, by glam's fast arc cosine.
#[inline]
#[allow(clippy::disallowed_methods, reason = "three of the four lanes that it sums are zero")]
fn turn_angle(w: f32) -> f32 {
    Quat::IDENTITY.angle_between(Quat::from_xyzw(0.0, 0.0, 0.0, w))
}

/// How much of each end a rotation has that is `t` of the way along an [arc](PortableQuat::arc_to).
#[inline(always)]
pub(crate) fn arc_weights([sign, angle]: [f32; 2], t: f32) -> [f32; 2] {
    let weight = |share: f32| if angle == 0.0 { share } else { sine(share * angle) };
    [weight(1.0 - t), weight(t) * sign]
}

/// A minimax polynomial of degree 11, whose terms are paired so that few wait on each other.
#[inline(always)]
fn sine(mut x: f32) -> f32 {
    // Only an ease that overshoots gets beyond a quarter of a turn.
    if x.abs() > FRAC_PI_2 {
        x -= TAU * (x * TAU.recip()).round_ties_even();
        x = if x.abs() <= FRAC_PI_2 { x } else { PI.copysign(x) - x };
    }
    let (square, fourth) = (x * x, (x * x) * (x * x));
    let (low, middle) = (1.0 - 0.166_666_67 * square, 8.333_331e-3 - 1.984_087_4e-4 * square);
    (low + (middle + (2.752_556_2e-6 - 2.388_985_9e-8 * square) * fourth) * fourth) * x
}

pub(crate) trait PortableMatrix {
    fn portable_determinant(&self) -> f32;
}

impl PortableMatrix for Mat3A {
    #[inline]
    fn portable_determinant(&self) -> f32 {
        self.x_axis.dot(self.y_axis.portable_cross(self.z_axis))
    }
}

pub(crate) trait PortableInverse {
    fn portable_inverse(&self) -> Self;
}

impl PortableInverse for Mat3A {
    #[inline]
    fn portable_inverse(&self) -> Self {
        let Self { x_axis: x, y_axis: y, z_axis: z } = *self;
        let rows = Self::from_cols(y.portable_cross(z), z.portable_cross(x), x.portable_cross(y));
        (rows * x.dot(rows.x_axis).recip()).transpose()
    }
}

impl PortableInverse for Affine3A {
    #[inline]
    fn portable_inverse(&self) -> Self {
        let matrix3 = self.matrix3.portable_inverse();
        Self { matrix3, translation: -(matrix3 * self.translation) }
    }
}

#[cfg(all(test, target_arch = "x86_64", not(target_feature = "fma")))]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn the_twins_give_the_bits_of_glam_on_sse2() {
        let mut random = Random::new(7);
        for _ in 0..2000 {
            let mut vector = || Vec4::from_array([(); 4].map(|()| random.between(-2.0..2.0)));
            let (a, b, c) = (vector(), vector(), vector());
            assert_eq!((a.portable_dot(b), a.portable_normalize()), (a.dot(b), a.normalize()));
            let [from, to] = [a, b].map(|vector| Quat::from_vec4(vector.normalize()));
            assert_eq!(from.rotate(c.xyz()), from * c.xyz());
            // Ours divides by the length of the sum, and glam by a sine.
            let turned = from.slerp(to, c.w * 3.0).normalize();
            assert!(from.portable_slerp(to, c.w * 3.0).abs_diff_eq(turned, 5e-7));
            assert!(from.portable_slerp(from, c.w).abs_diff_eq(from, 5e-7));
            assert_eq!(from.portable_angle_between(to), from.angle_between(to));
            let affine = Affine3A::from_scale_rotation_translation(c.xyz(), from, b.xyz());
            assert_eq!(affine.matrix3.portable_determinant(), affine.matrix3.determinant());
            assert_eq!(affine.portable_inverse(), affine.inverse());
        }
    }
}
