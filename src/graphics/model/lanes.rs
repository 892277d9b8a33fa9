//! Placements stored eight nodes at a time, so that one instruction works on all eight.

use std::array::from_fn;
use std::ops::{Add, Mul};

use glam::{Quat, Vec3};

use crate::math::Transform;

pub(super) const WIDTH: usize = 8;

/// Exporters leave numbers like 1e-24 where they mean zero. The products of those are subnormal,
/// which processors take many times as long over.
const NOISE: f32 = 1e-15;

/// One number for each of eight nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(32))]
pub(super) struct Lanes(pub [f32; WIDTH]);

impl Lanes {
    #[inline(always)]
    pub const fn splat(value: f32) -> Self {
        Self([value; WIDTH])
    }
}

macro_rules! lanewise {
    ($($operator:ident $method:ident)*) => {$(
        impl $operator for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for lane in 0..WIDTH {
                    self.0[lane] = self.0[lane].$method(other.0[lane]);
                }
                self
            }
        }
    )*};
}

lanewise!(Add add Mul mul);

/// The quaternions of eight nodes.
pub(super) type Rotations = [Lanes; 4];

/// The placements of eight nodes, each within its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Block {
    pub position: [Lanes; 3],
    pub rotation: Rotations,
    pub scale: [Lanes; 3],
}

impl Block {
    pub const ZERO: Self = Self {
        position: [Lanes::splat(0.0); 3],
        rotation: [Lanes::splat(0.0); 4],
        scale: [Lanes::splat(0.0); 3],
    };

    pub fn get(&self, lane: usize) -> Transform {
        Transform {
            position: Vec3::from_array(read(&self.position, lane)),
            rotation: Quat::from_array(read(&self.rotation, lane)),
            scale: Vec3::from_array(read(&self.scale, lane)),
        }
    }

    pub fn set(&mut self, lane: usize, transform: &Transform) {
        write(&mut self.position, lane, &transform.position.to_array());
        write(&mut self.rotation, lane, &transform.rotation.to_array());
        write(&mut self.scale, lane, &transform.scale.to_array());
    }

    /// Adds `weight` times `other`. A rotation has two quaternions, and the one that is taken is
    /// that nearer `side`, or else nearer this sum.
    #[inline(always)]
    pub fn accumulate(&mut self, other: &Self, weight: f32, side: Option<&Rotations>) {
        let factor = Lanes::splat(weight);
        let signed = signs(side.unwrap_or(&self.rotation), &other.rotation) * factor;
        for axis in 0..3 {
            self.position[axis] = self.position[axis] + other.position[axis] * factor;
            self.scale[axis] = self.scale[axis] + other.scale[axis] * factor;
        }
        for axis in 0..4 {
            self.rotation[axis] = self.rotation[axis] + other.rotation[axis] * signed;
        }
    }

    /// Makes the rotations of a sum unit quaternions again.
    #[inline(always)]
    pub fn normalize(&mut self) {
        let mut inverse = dot(&self.rotation, &self.rotation);
        for square in &mut inverse.0 {
            *square = 1.0 / square.max(f32::MIN_POSITIVE).sqrt();
        }
        for part in &mut self.rotation {
            *part = *part * inverse;
        }
    }
}

/// For each of `rotations`, 1 or −1: the factor that brings it nearer `side`.
#[inline(always)]
pub(super) fn signs(side: &Rotations, rotations: &Rotations) -> Lanes {
    let mut signs = dot(side, rotations);
    for sign in &mut signs.0 {
        *sign = 1f32.copysign(*sign);
    }
    signs
}

#[inline(always)]
fn dot(a: &Rotations, b: &Rotations) -> Lanes {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
}

fn read<const N: usize>(rows: &[Lanes; N], lane: usize) -> [f32; N] {
    from_fn(|row| rows[row].0[lane])
}

pub(super) fn write(rows: &mut [Lanes], lane: usize, values: &[f32]) {
    for (row, value) in rows.iter_mut().zip(values) {
        row.0[lane] = if value.abs() < NOISE { 0.0 } else { *value };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_takes_the_short_way_between_rotations() {
        let turned = |rotation| {
            let mut block = Block::ZERO;
            block.set(5, &Transform { rotation, ..Transform::IDENTITY });
            block
        };
        let mut sum = Block::ZERO;
        sum.accumulate(&turned(Quat::IDENTITY), 0.5, None);
        sum.accumulate(&turned(-Quat::from_rotation_y(1.0)), 0.5, None);
        sum.normalize();
        assert!(sum.get(5).rotation.abs_diff_eq(Quat::from_rotation_y(0.5), 1e-6));
        assert_eq!(sum.get(5).scale, Vec3::ONE);
    }
}
