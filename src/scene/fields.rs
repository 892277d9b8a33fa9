//! The short way to write the numbers that every node has.

use glam::{Vec2, Vec3};

use super::Scene;
use super::chunked::CHUNK;
use super::node::Placement;
use crate::math::Transform;

/// One of the numbers or vectors that every node has.
#[derive(Clone, Copy)]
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
    #[inline]
    pub(crate) fn fields(&mut self, chunk: usize) -> Fields<'_> {
        let placements = self.placements.chunk_mut(chunk);
        Fields { placements, first_slot: chunk * CHUNK, moved: &mut self.moved }
    }
}

impl Fields<'_> {
    /// Writes a finite number, followed for a vector by `others`, to the chunk's node `at`. A stale
    /// node, whose serial differs, is passed over.
    #[inline(always)]
    pub fn write(
        &mut self,
        at: usize,
        serial: u64,
        field: Field,
        value: f32,
        others: impl FnOnce() -> Vec2,
    ) {
        let Some(placement) = self.placements.get_mut(at).filter(|own| own.serial == serial) else {
            return;
        };
        let Transform { position, scale, .. } = &mut placement.transform;
        match field {
            Field::Position | Field::Scale => {
                let Vec2 { x: y, y: z } = others();
                *(if let Field::Scale = field { scale } else { position }) = Vec3::new(value, y, z);
            }
            Field::X => position.x = value,
            Field::Y => position.y = value,
            Field::Z => position.z = value,
            Field::ScaleX => scale.x = value,
            Field::ScaleY => scale.y = value,
            Field::ScaleZ => scale.z = value,
            Field::Opacity => return placement.opacity = value.clamp(0.0, 1.0),
        }
        if !placement.moved {
            placement.moved = true;
            self.moved.push((self.first_slot + at) as u32);
        }
    }
}
