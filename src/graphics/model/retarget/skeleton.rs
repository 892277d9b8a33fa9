//! Measures of a model at rest.

use glam::{Affine3A, Vec3};

use super::humanoid::{Humanoid, Role, Side};
use crate::graphics::Model;

/// The nodes that count as joints: those of its skins, or else all.
pub(super) fn joints(model: &Model) -> impl Iterator<Item = usize> {
    let skinned = !model.data.skins.is_empty();
    (0..model.nodes().len()).filter(move |&node| model.nodes()[node].is_joint() || !skinned)
}

pub(super) struct Skeleton<'a> {
    pub model: &'a Model,
    pub body: Humanoid,
}

impl<'a> Skeleton<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, body: Humanoid::of(model) }
    }

    pub fn slot(&self, node: usize) -> usize {
        self.model.nodes()[node].slot
    }

    /// From a node's coordinates to the model's.
    pub fn rest(&self, node: usize) -> &Affine3A {
        &self.model.data.rest_matrices[self.slot(node) + 1]
    }

    pub fn place(&self, node: usize) -> Vec3 {
        self.rest(node).translation.into()
    }

    /// The level direction to its left, if it has a pair of limbs.
    pub fn left(&self) -> Option<Vec3> {
        [Role::Thigh, Role::UpperArm].into_iter().find_map(|limb| {
            let [left, right] = [Side::Left, Side::Right].map(|side| self.body.joint(limb(side)));
            (self.place(left?) - self.place(right?)).with_y(0.0).try_normalize()
        })
    }

    /// The way that a limb points, when it has no joint at its far end: to its first child, or else
    /// to the middle of the skin that it moves.
    pub fn direction(&self, node: usize) -> Option<Vec3> {
        let is_child = |&other: &usize| self.model.nodes()[other].parent() == Some(node);
        let children = joints(self.model).filter(is_child).map(|child| self.place(child));
        let skin = std::iter::once_with(|| {
            let add = |(sum, count), point| (sum + point, count + 1.0);
            let (sum, count) = self.skin(node).fold((Vec3::ZERO, 0.0), add);
            sum / count
        });
        children.chain(skin).find_map(|tip| (tip - self.place(node)).try_normalize())
    }

    /// The vertices that mostly follow a joint.
    fn skin(&self, node: usize) -> impl Iterator<Item = Vec3> {
        let data = &*self.model.data;
        let parts = data.parts.iter().filter_map(move |part| {
            let skin = &data.skins[part.skin?];
            let joint = skin.joints.iter().position(|&joint| joint == node)?;
            let (mesh, to_rest) = (part.mesh.data(), *self.rest(node) * skin.inverse_binds[joint]);
            let vertices = mesh.influences.first()?.iter().zip(&mesh.positions);
            let own = vertices.filter(move |(set, _)| {
                let mut weights = set.joints.into_iter().zip(set.weights);
                weights.any(|(own, weight)| usize::from(own) == joint && weight > 0.5)
            });
            Some(own.map(move |(_, &position)| to_rest.transform_point3(position)))
        });
        parts.flatten()
    }

    /// The height of the ground that it stands on: the bottom of its meshes, or else zero.
    pub fn floor(&self) -> f32 {
        let mut resting = self.model.clone();
        resting.adjustments = None;
        resting.reset_pose();
        let (scale, offset) = resting.fitted();
        resting.posed_bounds().map_or(0.0, |bounds| (bounds.min.y - offset.y) / scale)
    }
}
