//! The inner loops of posing: from keys to placements, and from placements to matrices.

use glam::{Affine3A, Mat3A, Vec3A};

use super::lanes::{Block, Lanes, Rotations, WIDTH};
use super::vector::{Kernel, Vector};

/// How many blocks are sampled before their nodes are composed. Sampling a block is one long chain
/// of dependent steps, and the processor overlaps the chains of neighbours.
const BATCH: usize = 4;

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

/// Every node's placement: `still`, except for `strips`, which are `t` of the way through `row`.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub still: &'a [Block],
    /// In order.
    pub strips: &'a [Strip],
    pub row: &'a [Lanes],
    pub t: f32,
}

impl<'a> Moment<'a> {
    pub fn still(still: &'a [Block]) -> Self {
        Self { still, strips: &[], row: &[], t: 0.0 }
    }

    /// Takes the keys of the next strip, if it is this one.
    #[inline(always)]
    fn keys<const N: usize>(&mut self, block: usize, part: Moving) -> Option<&'a [Lanes; N]> {
        let (_, strips) =
            self.strips.split_first().filter(|(next, _)| **next == Strip { block, part })?;
        let (keys, row) = self.row.split_first_chunk()?;
        (self.strips, self.row) = (strips, row);
        Some(keys)
    }
}

/// The positions, rotations and scales of eight nodes.
type Parts<V> = ([V; 3], [V; 4], [V; 3]);

/// Every node's placement within its parent.
pub(super) trait Placements {
    /// Blocks are asked for in order.
    fn next<V: Vector>(&mut self, index: usize) -> Parts<V>;
}

impl Placements for Moment<'_> {
    #[inline(always)]
    fn next<V: Vector>(&mut self, index: usize) -> Parts<V> {
        let (block, t) = (&self.still[index], V::splat(self.t));
        let position = slide(&block.position, self.keys(index, Moving::Position), t);
        let rotation = turn(&block.rotation, self.keys(index, Moving::Rotation), t);
        (position, rotation, slide(&block.scale, self.keys(index, Moving::Scale), t))
    }
}

/// One clip of a blend, with its weight and the sides on which its rotations are taken.
pub(super) type Ingredient<'a> = (Moment<'a>, f32, Option<&'a [Rotations]>);

/// The weighted mean of several clips.
impl Placements for &mut [Ingredient<'_>] {
    #[inline(always)]
    fn next<V: Vector>(&mut self, index: usize) -> Parts<V> {
        let mut sum = Block::ZERO;
        for (moment, weight, sides) in self.iter_mut() {
            sum.accumulate(&block(moment.next::<V>(index)), *weight, sides.map(|all| &all[index]));
        }
        sum.normalize();
        let Block { position: [px, py, pz], rotation: [x, y, z, w], scale: [sx, sy, sz] } = &sum;
        (
            [V::load(px), V::load(py), V::load(pz)],
            [V::load(x), V::load(y), V::load(z), V::load(w)],
            [V::load(sx), V::load(sy), V::load(sz)],
        )
    }
}

#[inline(always)]
fn block<V: Vector>((position, [x, y, z, w], scale): Parts<V>) -> Block {
    let rotation = [x.store(), y.store(), z.store(), w.store()];
    Block { position: store(position), rotation, scale: store(scale) }
}

#[inline(always)]
fn slide<V: Vector>([x, y, z]: &[Lanes; 3], keys: Option<&[Lanes; 6]>, t: V) -> [V; 3] {
    match keys {
        None => [V::load(x), V::load(y), V::load(z)],
        Some([x, y, z, dx, dy, dz]) => [
            V::load(x) + V::load(dx) * t,
            V::load(y) + V::load(dy) * t,
            V::load(z) + V::load(dz) * t,
        ],
    }
}

#[inline(always)]
fn turn<V: Vector>([x, y, z, w]: &[Lanes; 4], keys: Option<&[Lanes; 9]>, t: V) -> [V; 4] {
    let Some([x, y, z, w, to_x, to_y, to_z, to_w, angle]) = keys else {
        return [V::load(x), V::load(y), V::load(z), V::load(w)];
    };
    let (sine, cosine) = sin_cos(V::load(angle) * t);
    [
        V::load(x) * cosine + V::load(to_x) * sine,
        V::load(y) * cosine + V::load(to_y) * sine,
        V::load(z) * cosine + V::load(to_z) * sine,
        V::load(w) * cosine + V::load(to_w) * sine,
    ]
}

/// Taylor series, good to single precision up to a right angle, which is as far as unit
/// quaternions lie apart on the short way round. Terms are paired so that few wait on each other.
#[inline(always)]
fn sin_cos<V: Vector>(x: V) -> (V, V) {
    const SINE: [f32; 6] = [1.0, -1.0 / 6.0, 8.333334e-3, -1.984127e-4, 2.755732e-6, -2.505211e-8];
    const COSINE: [f32; 6] =
        [-0.5, 1.0 / 24.0, -1.388889e-3, 2.480159e-5, -2.755732e-7, 2.087676e-9];
    let square = x * x;
    (polynomial(SINE, square) * x, polynomial(COSINE, square) * square + V::splat(1.0))
}

#[inline(always)]
fn polynomial<V: Vector>([a, b, c, d, e, f]: [f32; 6], x: V) -> V {
    let (low, middle) = (V::splat(a) + V::splat(b) * x, V::splat(c) + V::splat(d) * x);
    low + (middle + (V::splat(e) + V::splat(f) * x) * (x * x)) * (x * x)
}

/// Writes out the placements of a moment.
pub(super) struct Sample<'a>(pub Moment<'a>, pub &'a mut [Block]);

impl Kernel for Sample<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self(mut moment, blocks) = self;
        for (index, own) in blocks.iter_mut().enumerate() {
            *own = block(moment.next::<V>(index));
        }
    }
}

/// Fills `matrices[1..]` with each node's placement in the model.
pub(super) struct Compose<'a, P> {
    pub placements: P,
    /// Indices into `matrices`. Each parent comes before its children.
    pub parents: &'a [u32],
    /// The first is the model's own.
    pub matrices: &'a mut [Affine3A],
}

impl<P: Placements> Kernel for Compose<'_, P> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { mut placements, parents, matrices } = self;
        let mut batch = [[[Lanes::default(); 3]; 4]; BATCH];
        for (number, parents) in parents.chunks(BATCH * WIDTH).enumerate() {
            for (index, block) in batch.iter_mut().take(parents.len().div_ceil(WIDTH)).enumerate() {
                *block = columns(placements.next::<V>(number * BATCH + index));
            }
            let first = 1 + number * BATCH * WIDTH;
            let matrices = &mut matrices[..first + parents.len()];
            for (node, &parent) in parents.iter().enumerate() {
                let Affine3A { matrix3: basis, translation } = matrices[parent as usize];
                let ([x, y, z, position], lane) = (&batch[node / WIDTH % BATCH], node % WIDTH);
                let (x, y, z) =
                    (times(&basis, x, lane), times(&basis, y, lane), times(&basis, z, lane));
                let translation = times(&basis, position, lane) + translation;
                matrices[first + node] =
                    Affine3A { matrix3: Mat3A::from_cols(x, y, z), translation };
            }
        }
    }
}

#[inline(always)]
fn times(basis: &Mat3A, [x, y, z]: &[Lanes; 3], lane: usize) -> Vec3A {
    basis.x_axis * x.0[lane] + basis.y_axis * y.0[lane] + basis.z_axis * z.0[lane]
}

/// The four columns of each node's matrix within its parent.
#[inline(always)]
fn columns<V: Vector>((position, [x, y, z, w], [sx, sy, sz]): Parts<V>) -> [[Lanes; 3]; 4] {
    let (x2, y2, z2, one) = (x + x, y + y, z + z, V::splat(1.0));
    let (xx, xy, xz, yy, yz, zz) = (x * x2, x * y2, x * z2, y * y2, y * z2, z * z2);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    [
        store([(one - (yy + zz)) * sx, (xy + wz) * sx, (xz - wy) * sx]),
        store([(xy - wz) * sy, (one - (xx + zz)) * sy, (yz + wx) * sy]),
        store([(xz + wy) * sz, (yz - wx) * sz, (one - (xx + yy)) * sz]),
        store(position),
    ]
}

#[inline(always)]
fn store<V: Vector>([x, y, z]: [V; 3]) -> [Lanes; 3] {
    [x.store(), y.store(), z.store()]
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::super::vector::{Portable, dispatch};
    use super::*;
    use crate::math::Random;

    #[test]
    fn the_series_hold_up_to_a_right_angle() {
        for step in 0..=100 {
            let x = step as f32 / 100.0 * std::f32::consts::FRAC_PI_2;
            let (sine, cosine) = sin_cos(Portable::splat(x));
            assert!((sine.store().0[0] - x.sin()).abs() < 3e-7);
            assert!((cosine.store().0[7] - x.cos()).abs() < 3e-7);
        }
    }

    #[test]
    fn every_instruction_set_gives_the_same_bytes_in_one_pass_or_two() {
        let mut random = Random::new(1);
        let row: [Lanes; 21] = from_fn(|_| Lanes(from_fn(|_| random.between(-1.0..1.0))));
        let strips = [Moving::Position, Moving::Rotation, Moving::Scale]
            .map(|part| Strip { block: 0, part });
        let moment = Moment { still: &[Block::ZERO], strips: &strips, row: &row, t: 0.37 };
        let (mut chosen, mut portable) = ([Block::ZERO], [Block::ZERO]);
        dispatch(Sample(moment, &mut chosen));
        Sample(moment, &mut portable).run::<Portable>();
        assert_eq!(chosen, portable);

        let parents = &[0, 1, 1, 2, 4, 3, 6];
        let [mut direct, mut staged] = [[Affine3A::IDENTITY; 8]; 2];
        dispatch(Compose { placements: moment, parents, matrices: &mut direct });
        Compose { placements: Moment::still(&portable), parents, matrices: &mut staged }
            .run::<Portable>();
        assert_eq!(direct, staged);
        assert_ne!(direct[7], Affine3A::IDENTITY);

        let mut blend = [(moment, 0.25, None), (Moment { t: 0.9, ..moment }, 0.75, None)];
        let mut sum = [Block::ZERO];
        for (moment, weight, sides) in blend {
            Sample(moment, &mut portable).run::<Portable>();
            sum[0].accumulate(&portable[0], weight, sides.map(|all: &[Rotations]| &all[0]));
        }
        sum[0].normalize();
        dispatch(Compose { placements: &mut blend[..], parents, matrices: &mut direct });
        Compose { placements: Moment::still(&sum), parents, matrices: &mut staged }
            .run::<Portable>();
        assert_eq!(direct, staged);
    }
}
