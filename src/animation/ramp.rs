//! The commonest tweens in a form that is shown without a call or a pointer to follow.

use glam::Vec3;

use crate::math::{Interpolate, NamedEase};
use crate::scene::chunked::CHUNK;
use crate::scene::{Field, NodeId, Scene};

/// A tween of a node's position, scale or opacity with a named ease, once it has begun. It writes
/// exactly what the tween itself would.
#[derive(Clone, Copy)]
pub(crate) struct Ramp {
    pub node: NodeId,
    /// A single number is in x.
    pub ends: [Vec3; 2],
    pub field: Field,
    pub ease: NamedEase,
}

impl Ramp {
    /// Whether no ease can take it to a number that is not finite.
    pub fn is_safe(&self) -> bool {
        self.ends.iter().all(|end| end.abs().cmplt(Vec3::splat(1e30)).all())
    }

    #[inline(always)]
    pub fn show(&self, fraction: f32, scene: &mut Scene) {
        let ([start, end], progress) = (self.ends, self.ease.apply(fraction));
        let (slot, serial) = (self.node.slot() as usize, [self.node.serial]);
        let (mut fields, at) = (scene.fields(slot / CHUNK), slot % CHUNK);
        match self.field.is_vector() {
            true => fields.write_vectors(at, &serial, self.field, [blend(&start, &end, progress)]),
            false => {
                fields.write_numbers(at, &serial, self.field, &[blend(&start.x, &end.x, progress)]);
            }
        }
    }
}

/// The value at `progress`, which at 0 and 1 is exactly an end.
#[inline]
pub(super) fn blend<T: Interpolate>(start: &T, end: &T, progress: f32) -> T {
    match progress {
        0.0 => start.clone(),
        1.0 => end.clone(),
        _ => start.interpolate(end, progress),
    }
}
