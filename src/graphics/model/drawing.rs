//! Recording a model's meshes.

use std::borrow::Cow;
use std::sync::Mutex;

use super::Model;
use super::curve::Owner;
use super::fixtures::{resized, with_values};
use super::pose::Pose;
use super::surface::Surface;
use crate::draw::Deform;
use crate::math::Color;
use crate::math::color::WHITE;
use crate::scene::Canvas;

/// Where the instances of a model take turns to be posed for drawing. It stays in the processor's
/// cache, as a pose for each of a crowd would not.
#[derive(Default)]
pub(super) struct Scratch(Mutex<(Pose, Surface)>);

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Model {
    pub(super) fn draw_parts(&self, canvas: &mut Canvas) {
        // What plays a clip will have another pose by the next frame, so nothing is worth keeping.
        let is_passing = self.playback.current.is_some() && self.surface.valid().is_none();
        match is_passing.then(|| self.data.scratch.0.try_lock()) {
            Some(Ok(mut scratch)) => {
                let (pose, surface) = &mut *scratch;
                let pose = self.pose.valid().map(Box::as_ref).unwrap_or_else(|| {
                    self.update_pose(pose);
                    pose
                });
                surface.update(&self.data, pose, self.hidden());
                self.draw_posed(canvas, pose, surface);
            }
            _ => self.draw_posed(canvas, self.pose(), self.surface()),
        }
    }

    fn draw_posed(&self, canvas: &mut Canvas, pose: &Pose, surface: &Surface) {
        for posed in surface.parts(&self.data, pose) {
            let mut material = Cow::Borrowed(&self.data.materials[posed.part.material]);
            if let Some(values) = pose.values_of(&self.data, Owner::Material(posed.part.material)) {
                material = Cow::Owned(with_values(&material, values));
            }
            if let Some(fitted) = resized(&material, self.fitted().0) {
                material = Cow::Owned(fitted);
            }
            if self.tint != WHITE {
                let Color { r, g, b, .. } = &mut material.to_mut().color;
                (*r, *g, *b) = (*r * self.tint.r, *g * self.tint.g, *b * self.tint.b);
            }
            let deform = Deform { joints: posed.joints, weights: posed.weights, part: None };
            canvas.transformed(posed.transform, |canvas| {
                canvas.deformed_mesh(&posed.part.mesh, &material, &deform);
            });
        }
    }
}
