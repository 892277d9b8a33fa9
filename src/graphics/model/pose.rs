//! A pose as flat arrays.

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::curve::{Owner, Spot};
use super::data::ModelData;
use super::kernels::{Compose, Moment, Placements};
use super::lanes::{Block, Rotations, WIDTH, write};
use super::playback::Playback;
use super::vector::dispatch;
use crate::math::Transform;
use crate::math::portable::{PortableInverse, PortableVec4};
use crate::math::processor::prefetch;
use crate::time::Time;

/// Everything that clips animate: each node's placement by slot, and all other numbers.
#[derive(Debug, Default)]
pub(super) struct Locals {
    pub blocks: Vec<Block>,
    pub values: Vec<f32>,
}

impl Clone for Locals {
    fn clone(&self) -> Self {
        Self { blocks: self.blocks.clone(), values: self.values.clone() }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.blocks.clone_from(&source.blocks);
        self.values.clone_from(&source.values);
    }
}

impl Locals {
    pub fn transform(&self, slot: usize) -> Transform {
        self.blocks[slot / WIDTH].get(slot % WIDTH)
    }

    pub fn set_transform(&mut self, slot: usize, transform: &Transform) {
        self.blocks[slot / WIDTH].set(slot % WIDTH, transform);
    }

    pub fn get(&self, spot: Spot) -> Vec4 {
        match spot {
            Spot::Position(slot) => self.transform(slot).position.extend(0.0),
            Spot::Rotation(slot) => self.transform(slot).rotation.into(),
            Spot::Scale(slot) => self.transform(slot).scale.extend(0.0),
            Spot::Value(offset) => Vec4::splat(self.values[offset]),
        }
    }

    pub fn set(&mut self, spot: Spot, value: Vec4) {
        let (rows, slot): (&mut [_], _) = match spot {
            Spot::Position(slot) => (&mut self.blocks[slot / WIDTH].position, slot),
            Spot::Rotation(slot) => (&mut self.blocks[slot / WIDTH].rotation, slot),
            Spot::Scale(slot) => (&mut self.blocks[slot / WIDTH].scale, slot),
            Spot::Value(offset) => return self.values[offset] = value.x,
        };
        write(rows, slot % WIDTH, &value.to_array());
    }

    /// Becomes an empty sum of poses of this model.
    pub fn clear_sum(&mut self, data: &ModelData) {
        self.clone_from(&data.rest);
        self.blocks.fill(Block::ZERO);
        self.values.fill(0.0);
    }

    pub fn accumulate(&mut self, other: &Self, weight: f32, sides: Option<&[Rotations]>) {
        for (index, (sum, block)) in self.blocks.iter_mut().zip(&other.blocks).enumerate() {
            sum.accumulate(block, weight, sides.map(|sides| &sides[index]));
        }
        for (sum, value) in self.values.iter_mut().zip(&other.values) {
            *sum += value * weight;
        }
    }
}

#[derive(Default)]
pub(super) struct Pose {
    /// Without blocks after a [`shortcut`](Self::shortcut).
    pub locals: Locals,
    /// The model's own placement, and then each node's in the model, by slot.
    pub matrices: Vec<Affine3A>,
    /// One clip of a blend.
    ingredient: Option<Box<Locals>>,
    /// Working memory for IK on a chain.
    pub chain: Vec<(Vec3, f32)>,
    pub changes: Vec<(Transform, Quat)>,
}

impl Pose {
    /// Overwrites the locals with the weighted mean of what `playback` has playing.
    #[inline]
    pub fn sample(&mut self, data: &ModelData, playback: &Playback) {
        match playback.alone() {
            Some(track) => track.samples(data, |sample| sample.write(data, &mut self.locals)),
            None if playback.current.is_none() => self.locals.clone_from(&data.rest),
            None => self.blend(data, playback),
        }
    }

    fn blend(&mut self, data: &ModelData, playback: &Playback) {
        let (sum, ingredient) = (&mut self.locals, self.ingredient.get_or_insert_default());
        sum.clear_sum(data);
        let mut unclaimed = 1.0;
        for (track, share, sides) in playback.ingredients() {
            track.samples(data, |sample| {
                sample.write(data, ingredient);
                sum.accumulate(ingredient, sample.weight * share, sides);
            });
            unclaimed -= share;
        }
        if unclaimed > 0.0 && playback.fade_left() > Time::ZERO {
            // The tracks' sides were chosen to go with the rest pose as it is stored.
            for (sum, rest) in sum.blocks.iter_mut().zip(&data.rest.blocks) {
                sum.accumulate(rest, unclaimed, Some(&rest.rotation));
            }
            let values = sum.values.iter_mut().zip(&data.rest.values);
            values.for_each(|(sum, rest)| *sum += rest * unclaimed);
        }
        sum.blocks.iter_mut().for_each(Block::normalize);
    }

    /// Works out the matrices from the locals, under `root`.
    pub fn compose(&mut self, data: &ModelData, root: Affine3A) {
        compose(Moment::still(&self.locals.blocks), data, root, &mut self.matrices);
    }

    /// Works out the matrices again, after a change to the locals.
    pub fn recompose(&mut self, data: &ModelData) {
        self.compose(data, self.matrices[0]);
    }

    /// Turns a node by `change`, which is in its parent's coordinates.
    pub fn turn(&mut self, slot: usize, change: Quat) {
        let rotation = (change * self.locals.transform(slot).rotation).portable_normalize();
        if rotation.is_finite() {
            self.locals.set(Spot::Rotation(slot), rotation.into());
        }
    }

    /// Where a node is in the model.
    pub fn place(&self, slot: usize) -> Vec3 {
        self.matrix(slot).translation.into()
    }

    /// From the model's coordinates to those of a node's parent.
    pub fn to_parent(&self, data: &ModelData, slot: usize) -> Affine3A {
        self.matrices[data.parents[slot] as usize].portable_inverse()
    }

    /// Goes straight from clips to matrices, where that is possible. It gives what `sample` and
    /// `compose` would, and never stores the nodes' local placements.
    #[inline]
    pub fn shortcut(&mut self, data: &ModelData, playback: &Playback, root: Affine3A) -> bool {
        prefetch(&self.matrices[..]);
        let Some(track) = playback.alone() else {
            return self.blend_directly(data, playback, root);
        };
        if track.root.is_some() {
            return false;
        }
        let (clip, time) = track.position(data);
        let Some(moment) = data.baked(clip).sample_values(time, &mut self.locals) else {
            return false;
        };
        self.locals.blocks.clear();
        compose(moment, data, root, &mut self.matrices);
        true
    }

    fn blend_directly(&mut self, data: &ModelData, playback: &Playback, root: Affine3A) -> bool {
        let (mut ingredients, mut count) = ([(Moment::still(&[]), 0.0, None); 4], 0);
        let (mut unclaimed, mut is_possible) = (1.0, true);
        for (track, share, sides) in playback.ingredients() {
            track.samples(data, |sample| {
                let moment = data.baked(sample.stop.clip as usize).whole_moment(sample.time);
                match ingredients.get_mut(count).zip(moment).filter(|_| track.root.is_none()) {
                    Some((free, moment)) => *free = (moment, sample.weight * share, sides),
                    None => is_possible = false,
                }
                count += 1;
            });
            unclaimed -= share;
        }
        if !is_possible || count == 0 || (unclaimed > 0.0 && playback.fade_left() > Time::ZERO) {
            return false;
        }
        self.locals.blocks.clear();
        compose(&mut ingredients[..count], data, root, &mut self.matrices);
        true
    }

    /// The animated numbers of a material, a camera or a light, if it has any.
    pub fn values_of(&self, data: &ModelData, owner: Owner) -> Option<&[f32]> {
        Some(&self.locals.values[data.values.get(&owner)?.clone()])
    }

    pub fn heap_bytes(&self) -> usize {
        let locals = size_of_val(&self.locals.blocks[..]) + size_of_val(&self.locals.values[..]);
        locals * (1 + usize::from(self.ingredient.is_some())) + size_of_val(&self.matrices[..])
    }

    #[inline]
    pub fn matrix(&self, slot: usize) -> &Affine3A {
        &self.matrices[slot + 1]
    }
}

#[inline]
fn compose(
    placements: impl Placements,
    data: &ModelData,
    root: Affine3A,
    matrices: &mut Vec<Affine3A>,
) {
    matrices.resize(data.parents.len() + 1, Affine3A::IDENTITY);
    matrices[0] = root;
    dispatch(Compose { placements, parents: &data.parents, matrices });
}
