//! The short way to write the numbers that every node has.

use glam::Vec3;

use super::Scene;
use super::chunked::CHUNK;
use super::node::Placement;
use crate::math::Transform;
use crate::math::processor::prefetch;

/// One of the numbers or vectors that every node has.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Field {
    Position,
    X,
    Y,
    Z,
    Scale,
    ScaleX,
    ScaleY,
    ScaleZ,
    Opacity,
}

impl Field {
    pub fn is_vector(self) -> bool {
        matches!(self, Self::Position | Self::Scale)
    }
}

/// One chunk of a scene's nodes, open for writing.
pub(crate) struct Fields<'a> {
    placements: &'a mut [Placement],
    first_slot: usize,
    moved: &'a mut Vec<u32>,
}

impl Scene {
    /// Starts to bring into the cache those of a chunk's nodes that have a bit in `slots`.
    #[inline]
    pub(crate) fn prefetch_fields(&self, chunk: usize, mut slots: u64) {
        let placements = self.placements.chunk(chunk);
        while let Some(placement) = placements.get(slots.trailing_zeros() as usize) {
            prefetch(placement);
            slots &= slots - 1;
        }
    }

    #[inline]
    pub(crate) fn fields(&mut self, chunk: usize) -> Fields<'_> {
        let placements = self.placements.chunk_mut(chunk);
        Fields { placements, first_slot: chunk * CHUNK, moved: &mut self.moved }
    }
}

/// Each method writes finite values to the chunk's nodes from `first` on, and passes over any that
/// is stale: its serial is not the one given.
impl Fields<'_> {
    /// `field` is a single number.
    #[inline(always)]
    pub fn write_numbers(&mut self, first: usize, serials: &[u64], field: Field, values: &[f32]) {
        macro_rules! to {
            ($($part:ident).+) => {
                self.place(first, serials, values, |transform, &value| transform.$($part).+ = value)
            };
        }
        match field {
            Field::X => to!(position.x),
            Field::Y => to!(position.y),
            Field::Z => to!(position.z),
            Field::ScaleX => to!(scale.x),
            Field::ScaleY => to!(scale.y),
            Field::ScaleZ => to!(scale.z),
            _ => {
                let nodes = self.placements.iter_mut().skip(first).zip(serials).zip(values);
                for ((node, _), value) in
                    nodes.filter(|((node, serial), _)| node.serial == **serial)
                {
                    node.opacity = value.clamp(0.0, 1.0);
                }
            }
        }
    }

    /// `field` is a vector.
    #[inline(always)]
    pub fn write_vectors(
        &mut self,
        first: usize,
        serials: &[u64],
        field: Field,
        values: impl IntoIterator<Item = Vec3>,
    ) {
        self.place(first, serials, values, |transform, value| match field {
            Field::Position => transform.position = value,
            _ => transform.scale = value,
        });
    }

    #[inline(always)]
    fn place<T>(
        &mut self,
        first: usize,
        serials: &[u64],
        values: impl IntoIterator<Item = T>,
        write: impl Fn(&mut Transform, T),
    ) {
        let nodes = self.placements.get_mut(first..).unwrap_or_default();
        for (at, ((node, &serial), value)) in nodes.iter_mut().zip(serials).zip(values).enumerate()
        {
            if node.serial == serial {
                write(&mut node.transform, value);
                if !node.moved {
                    node.moved = true;
                    self.moved.push((self.first_slot + first + at) as u32);
                }
            }
        }
    }
}
