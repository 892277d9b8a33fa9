//! Arithmetic on eight pixels at once.
//!
//! Every instruction set must round alike, so the kernels use only exactly rounded operations:
//! no fused multiply-add, no approximate reciprocal and no sum across lanes.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f64x4, i32x8, mask32x8, u32x8};
use glam::{Mat3, Vec3, Vec4};

/// Like `fearless_simd::dispatch`, but on x86-64 it compiles `$work` only for AVX2 and SSE2. Eight
/// lanes gain nothing from the levels between and above those.
macro_rules! dispatch {
    ($level:expr, $s:ident => $work:expr) => {{
        let level: fearless_simd::Level = $level;
        #[cfg(target_arch = "x86_64")]
        let result = match (level.as_avx2(), level.as_sse2().expect("x86-64 includes SSE2")) {
            (Some($s), _) => $work,
            (None, $s) => $work,
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(level, $s => $work);
        result
    }};
}
pub(super) use dispatch;

pub(super) type F<S> = f32x8<S>;
pub(super) type I<S> = i32x8<S>;
pub(super) type U<S> = u32x8<S>;
pub(super) type Mask<S> = mask32x8<S>;
/// Red, green, blue and alpha.
pub(super) type Rgba<S> = [F<S>; 4];

#[inline(always)]
pub(super) fn splat<S: Simd>(s: S, value: f32) -> F<S> {
    F::splat(s, value)
}

#[inline(always)]
pub(super) fn splat4<S: Simd>(s: S, [r, g, b, a]: [f32; 4]) -> Rgba<S> {
    [splat(s, r), splat(s, g), splat(s, b), splat(s, a)]
}

#[inline(always)]
pub(super) fn scale4<S: Simd>([r, g, b, a]: Rgba<S>, factor: F<S>) -> Rgba<S> {
    [r * factor, g * factor, b * factor, a * factor]
}

#[inline(always)]
pub(super) fn mix<S: Simd>(from: F<S>, to: F<S>, t: F<S>) -> F<S> {
    from + (to - from) * t
}

#[inline(always)]
pub(super) fn mix4<S: Simd>(a: &Rgba<S>, b: &Rgba<S>, t: F<S>) -> Rgba<S> {
    [mix(a[0], b[0], t), mix(a[1], b[1], t), mix(a[2], b[2], t), mix(a[3], b[3], t)]
}

#[inline(always)]
pub(super) fn premultiply<S: Simd>([r, g, b, a]: Rgba<S>) -> Rgba<S> {
    [r * a, g * a, b * a, a]
}

/// Clamps to 0..=1.
#[inline(always)]
pub(super) fn unit<S: Simd>(value: F<S>) -> F<S> {
    value.max(0.0).min(1.0)
}

/// `a × x + b × y + c`.
#[inline(always)]
pub(super) fn linear<S: Simd>(plane: Vec3, x: F<S>, y: F<S>) -> F<S> {
    x * plane.x + (y * plane.y + plane.z)
}

/// Lanes below 2³¹ as floats.
#[inline(always)]
pub(super) fn float<S: Simd>(value: U<S>) -> F<S> {
    value.cast_signed().to_float()
}

/// The four bytes of each lane, in 0..=255.
#[inline(always)]
pub(super) fn unpack<S: Simd>(bytes: U<S>) -> Rgba<S> {
    [float(bytes & 255), float((bytes >> 8) & 255), float((bytes >> 16) & 255), float(bytes >> 24)]
}

/// sRGB in 0..=1 to linear light: a minimax fit, within 0.06 of a step of 1/255.
#[inline(always)]
pub(super) fn decode<S: Simd>(x: F<S>) -> F<S> {
    let square = x * x;
    let high = x * 0.526_519_83 + 0.560_366_1 - square * 0.116_794_55;
    let curve = x * 0.028_405_4 + 0.001_046_21 + square * high;
    x.simd_le(0.04045).select(x * (1.0 / 12.92), curve)
}

/// Linear light to sRGB in 0..=1: a minimax fit in the fourth root, within 0.06 of a step.
#[inline(always)]
pub(super) fn encode<S: Simd>(x: F<S>) -> F<S> {
    let x = unit(x);
    let root = x.sqrt();
    let curve =
        root * 0.952_581_17 - 0.071_760_3 + root.sqrt() * (root * -0.136_827_94 + 0.255_792_38);
    x.simd_le(0.003_130_8).select(x * 12.92, curve)
}

/// The base-2 logarithm of a positive number, to within 2 × 10⁻⁴.
#[inline(always)]
pub(super) fn log2<S: Simd>(x: F<S>) -> F<S> {
    let bits: U<S> = x.bitcast();
    let t = float(bits & 0x007f_ffff) * (1.0 / 8_388_608.0);
    let bend = (t * 0.080_307_3 - 0.236_693_42) * t + 0.438_073_25;
    float(bits >> 23) - 127.0 + (t + t * (1.0 - t) * bend)
}

/// A power of two, to within 10⁻⁵ of itself, for exponents within ±100.
#[inline(always)]
pub(super) fn exp2<S: Simd>(x: F<S>) -> F<S> {
    let x = x.max(-100.0).min(100.0);
    let (whole, t) = (x.floor(), x - x.floor());
    let bend = (t * 0.013_686_47 + 0.065_438_75) * t + 0.307_004_34;
    let power: F<S> = ((whole.to_int::<I<S>>() + 127) << 23).bitcast();
    (1.0 + t - t * (1.0 - t) * bend) * power
}

/// Two texels side by side.
#[inline(always)]
pub(super) fn pair<S: Simd>(s: S, first: Vec4, second: Vec4) -> F<S> {
    f32x4::load_array(s, first.to_array()).combine(f32x4::load_array(s, second.to_array()))
}

/// Some of the lanes, to be replaced in memory.
///
/// The compiler would turn a `select` there into a masked store, which AMD's processors take a dozen
/// cycles over. It cannot see that what is read from a table is a mask.
#[derive(Clone, Copy)]
pub(super) struct Stencil<S: Simd>(U<S>);

impl<S: Simd> Stencil<S> {
    /// The lanes whose bits are set in the lowest byte.
    #[inline(always)]
    pub fn of(s: S, bits: u32) -> Self {
        #[repr(align(32))]
        struct Table([[u32; 8]; 256]);
        static TABLE: Table = {
            let (mut table, mut index) = ([[0; 8]; 256], 0);
            while index < 256 * 8 {
                table[index / 8][index % 8] = u32::MAX * ((index / 8) >> (index % 8) & 1) as u32;
                index += 1;
            }
            Table(table)
        };
        Self(U::load_array(s, TABLE.0[bits as usize & 255]))
    }

    #[inline(always)]
    pub fn choose(self, new: F<S>, old: F<S>) -> F<S> {
        let (new, old): (U<S>, U<S>) = (new.bitcast(), old.bitcast());
        (old ^ ((old ^ new) & self.0)).bitcast()
    }

    #[inline(always)]
    pub fn choose4(self, new: &Rgba<S>, old: &Rgba<S>) -> Rgba<S> {
        [
            self.choose(new[0], old[0]),
            self.choose(new[1], old[1]),
            self.choose(new[2], old[2]),
            self.choose(new[3], old[3]),
        ]
    }
}

/// Eight texels as a vector for each channel.
#[inline(always)]
pub(super) fn transpose<S: Simd>(s: S, texels: &[Vec4; 8]) -> Rgba<S> {
    let [a, b, c, d, e, f, g, h] = *texels;
    let (red_green, blue_alpha) = zip(pair(s, a, e), pair(s, b, f));
    let (more_red_green, more_blue_alpha) = zip(pair(s, c, g), pair(s, d, h));
    let ((red, green), (blue, alpha)) =
        (zip_pairs(red_green, more_red_green), zip_pairs(blue_alpha, more_blue_alpha));
    [red, green, blue, alpha]
}

/// The mean of eight texels, summed in one order on every instruction set.
#[inline(always)]
pub(super) fn mean_of_lanes<S: Simd>([r, g, b, a]: Rgba<S>) -> Vec4 {
    let ((red_green, more_red_green), (blue_alpha, more_blue_alpha)) = (zip(r, g), zip(b, a));
    let (even, odd) = zip_pairs(red_green + more_red_green, blue_alpha + more_blue_alpha);
    let (left, right) = (even + odd).split();
    Vec4::from((left + right).to_array()) * 0.125
}

/// Interleaves the lanes of two vectors within each half, which takes one instruction.
#[inline(always)]
fn zip<S: Simd>(a: F<S>, b: F<S>) -> (F<S>, F<S>) {
    let ((a, c), (b, d)) = (a.split(), b.split());
    (a.zip_low(b).combine(c.zip_low(d)), a.zip_high(b).combine(c.zip_high(d)))
}

/// The same, two lanes at a time.
#[inline(always)]
fn zip_pairs<S: Simd>(a: F<S>, b: F<S>) -> (F<S>, F<S>) {
    let (a, b): (f64x4<S>, f64x4<S>) = (a.bitcast(), b.bitcast());
    let ((a, c), (b, d)) = (a.split(), b.split());
    (a.zip_low(b).combine(c.zip_low(d)).bitcast(), a.zip_high(b).combine(c.zip_high(d)).bitcast())
}

/// Eight vectors or colours.
#[derive(Clone, Copy)]
pub(super) struct V3<S: Simd> {
    pub x: F<S>,
    pub y: F<S>,
    pub z: F<S>,
}

impl<S: Simd> V3<S> {
    #[inline(always)]
    pub fn splat(s: S, value: Vec3) -> Self {
        Self { x: splat(s, value.x), y: splat(s, value.y), z: splat(s, value.z) }
    }

    #[inline(always)]
    pub fn all(value: F<S>) -> Self {
        Self { x: value, y: value, z: value }
    }

    #[inline(always)]
    pub fn rgb(&[x, y, z, _]: &Rgba<S>) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> F<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// The unit vector, or zero for zero.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * (1.0 / self.dot(self).max(1e-30).sqrt())
    }

    #[inline(always)]
    pub fn mix(self, other: Self, t: F<S>) -> Self {
        self + (other - self) * t
    }

    #[inline(always)]
    pub fn max(self, least: F<S>) -> Self {
        Self { x: self.x.max(least), y: self.y.max(least), z: self.z.max(least) }
    }

    #[inline(always)]
    pub fn min(self, most: F<S>) -> Self {
        Self { x: self.x.min(most), y: self.y.min(most), z: self.z.min(most) }
    }

    /// The greatest of its parts.
    #[inline(always)]
    pub fn peak(self) -> F<S> {
        self.x.max(self.y).max(self.z)
    }

    /// The least of its parts.
    #[inline(always)]
    pub fn least(self) -> F<S> {
        self.x.min(self.y).min(self.z)
    }

    /// `plane · (self, 1)`.
    #[inline(always)]
    pub fn plane(self, plane: Vec4) -> F<S> {
        self.x * plane.x + self.y * plane.y + (self.z * plane.z + plane.w)
    }

    /// `matrix × self`.
    #[inline(always)]
    pub fn turned(self, &Mat3 { x_axis: a, y_axis: b, z_axis: c }: &Mat3) -> Self {
        Self {
            x: self.x * a.x + self.y * b.x + self.z * c.x,
            y: self.x * a.y + self.y * b.y + self.z * c.y,
            z: self.x * a.z + self.y * b.z + self.z * c.z,
        }
    }
}

macro_rules! each_part {
    ($($operator:ident $method:ident)*) => {$(
        impl<S: Simd> $operator for V3<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let (x, y) = (self.x.$method(other.x), self.y.$method(other.y));
                Self { x, y, z: self.z.$method(other.z) }
            }
        }
    )*};
}

each_part!(Add add Sub sub Mul mul);

impl<S: Simd> Mul<F<S>> for V3<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: F<S>) -> Self {
        self * Self::all(factor)
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;
    use crate::math::color::{decode_srgb, encode_srgb};

    #[test]
    fn logarithms_and_powers_are_as_near_as_they_say() {
        for step in -2000..2000 {
            let exponent = step as f32 / 97.0;
            let (power, logarithm) = dispatch!(Level::baseline(), s => {
                (exp2(splat(s, exponent))[0], log2(splat(s, exponent.exp2()))[0])
            });
            assert!((power / exponent.exp2() - 1.0).abs() < 1e-5, "{exponent}");
            assert!((logarithm - exponent).abs() < 2e-4, "{exponent}");
        }
    }

    #[test]
    fn the_fitted_curves_follow_srgb_within_a_tenth_of_a_step() {
        for step in 0..=2550 {
            let value = step as f32 / 2550.0;
            let (decoded, encoded) = dispatch!(Level::baseline(), s => {
                (decode(splat(s, value))[0], encode(splat(s, decode_srgb(value)))[0])
            });
            assert!((encode_srgb(decoded) - value).abs() < 0.1 / 255.0, "{value}");
            assert!((encoded - value).abs() < 0.1 / 255.0, "{value}");
        }
    }
}
