//! The two inner loops of posing, compiled for each instruction set and chosen at run time.
//!
//! Every version is the same source, made of separately rounded sums and products, so all give
//! the same bytes.
#![allow(unsafe_code, reason = "calls functions that need AVX2, after detecting it")]

use glam::{Affine3A, Mat3A, Vec3A};

use super::lanes::{Block, Lanes, WIDTH};

/// One moving part of one block. Its numbers for a stretch of time lie together in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Strip {
    pub block: usize,
    pub part: Moving,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Moving {
    /// A start and a change.
    Position,
    /// A start, the unit quaternion at a right angle to it that it turns towards, and how far.
    Rotation,
    /// A start and a change.
    Scale,
}

impl Moving {
    /// How many [`Lanes`] it has in a row.
    pub const fn size(self) -> usize {
        if matches!(self, Self::Rotation) { 9 } else { 6 }
    }
}

macro_rules! dispatch {
    ($(#[$doc:meta])* $name:ident = $portable:ident($($argument:ident: $kind:ty),*)) => {
        $(#[$doc])*
        #[inline]
        pub(super) fn $name($($argument: $kind),*) {
            #[cfg(target_arch = "x86_64")]
            if is_x86_feature_detected!("avx2") {
                #[target_feature(enable = "avx2")]
                fn wide($($argument: $kind),*) {
                    $portable($($argument),*)
                }
                // SAFETY: the processor has just been seen to have AVX2.
                return unsafe { wide($($argument),*) };
            }
            $portable($($argument),*)
        }
    };
}

dispatch! {
    /// Writes into `locals` where each of `strips` is, a fraction `t` of the way through `row`.
    sample = sample_portable(strips: &[Strip], row: &[Lanes], t: f32, locals: &mut [Block])
}

dispatch! {
    /// Fills `matrices[1..]` with each node's placement in the model. `parents` index `matrices`,
    /// whose first is the model's own, and each parent comes before its children.
    compose = compose_portable(locals: &[Block], parents: &[u32], matrices: &mut [Affine3A])
}

#[inline(always)]
fn sample_portable(strips: &[Strip], mut row: &[Lanes], t: f32, locals: &mut [Block]) {
    let t = Lanes::splat(t);
    for strip in strips {
        let block = &mut locals[strip.block];
        let keys;
        (keys, row) = row.split_at(strip.part.size());
        match strip.part {
            Moving::Position => slide(&mut block.position, keys, t),
            Moving::Scale => slide(&mut block.scale, keys, t),
            Moving::Rotation => {
                let (sine, cosine) = sin_cos(keys[8] * t);
                for i in 0..4 {
                    block.rotation[i] = keys[i] * cosine + keys[4 + i] * sine;
                }
            }
        }
    }
}

#[inline(always)]
fn slide(values: &mut [Lanes; 3], keys: &[Lanes], t: Lanes) {
    for i in 0..3 {
        values[i] = keys[i] + keys[3 + i] * t;
    }
}

/// Taylor series, good to single precision up to a right angle, which is as far as unit
/// quaternions lie apart on the short way round.
#[inline(always)]
fn sin_cos(x: Lanes) -> (Lanes, Lanes) {
    const SINE: [f32; 6] = [-2.505211e-8, 2.755732e-6, -1.984127e-4, 8.333334e-3, -1.0 / 6.0, 1.0];
    const COSINE: [f32; 7] =
        [2.087676e-9, -2.755732e-7, 2.480159e-5, -1.388889e-3, 1.0 / 24.0, -0.5, 1.0];
    let square = x * x;
    (horner(SINE, square) * x, horner(COSINE, square))
}

#[inline(always)]
fn horner<const N: usize>(coefficients: [f32; N], x: Lanes) -> Lanes {
    let mut sum = Lanes::splat(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum * x + Lanes::splat(coefficient);
    }
    sum
}

#[inline(always)]
fn compose_portable(locals: &[Block], parents: &[u32], matrices: &mut [Affine3A]) {
    let mut next = 1;
    for (block, parents) in locals.iter().zip(parents.chunks(WIDTH)) {
        let [x, y, z] = basis(block);
        for (lane, &parent) in (0..WIDTH).zip(parents) {
            let parent = matrices[parent as usize];
            let turn = |column: &[Lanes; 3]| {
                parent.matrix3.x_axis * Vec3A::splat(column[0].0[lane])
                    + parent.matrix3.y_axis * Vec3A::splat(column[1].0[lane])
                    + parent.matrix3.z_axis * Vec3A::splat(column[2].0[lane])
            };
            matrices[next] = Affine3A {
                matrix3: Mat3A::from_cols(turn(&x), turn(&y), turn(&z)),
                translation: turn(&block.position) + parent.translation,
            };
            next += 1;
        }
    }
}

/// The columns of each node's rotation and scale.
#[inline(always)]
fn basis(block: &Block) -> [[Lanes; 3]; 3] {
    let ([x, y, z, w], [sx, sy, sz]) = (block.rotation, block.scale);
    let (x2, y2, z2, one) = (x + x, y + y, z + z, Lanes::splat(1.0));
    let (xx, xy, xz, yy, yz, zz) = (x * x2, x * y2, x * z2, y * y2, y * z2, z * z2);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    [
        [(one - (yy + zz)) * sx, (xy + wz) * sx, (xz - wy) * sx],
        [(xy - wz) * sy, (one - (xx + zz)) * sy, (yz + wx) * sy],
        [(xz + wy) * sz, (yz - wx) * sz, (one - (xx + yy)) * sz],
    ]
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::*;
    use crate::math::Random;

    #[test]
    fn the_series_hold_up_to_a_right_angle() {
        for step in 0..=100 {
            let x = step as f32 / 100.0 * std::f32::consts::FRAC_PI_2;
            let (sine, cosine) = sin_cos(Lanes::splat(x));
            assert!((sine.0[0] - x.sin()).abs() < 3e-7 && (cosine.0[7] - x.cos()).abs() < 3e-7);
        }
    }

    #[test]
    fn every_instruction_set_gives_the_same_bytes() {
        let mut random = Random::new(1);
        let row: [Lanes; 21] = from_fn(|_| Lanes(from_fn(|_| random.between(-1.0..1.0))));
        let strips = [Moving::Position, Moving::Rotation, Moving::Scale]
            .map(|part| Strip { block: 0, part });
        let parents = [0, 1, 1, 2, 4, 3, 6];
        let (mut chosen, mut portable) = ([Block::ZERO], [Block::ZERO]);
        sample(&strips, &row, 0.37, &mut chosen);
        sample_portable(&strips, &row, 0.37, &mut portable);
        assert_eq!(chosen, portable);

        let mut matrices = [[Affine3A::IDENTITY; 8]; 2];
        compose(&chosen, &parents, &mut matrices[0]);
        compose_portable(&portable, &parents, &mut matrices[1]);
        assert_eq!(matrices[0], matrices[1]);
        assert_ne!(matrices[0][7], Affine3A::IDENTITY);
    }
}
