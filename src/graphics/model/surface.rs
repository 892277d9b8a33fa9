//! From a pose to what is seen: skinning matrices, visibility, bounds and vertices.

use std::sync::OnceLock;

use glam::{Affine3A, Vec3, Vec3A};

use super::data::{ModelData, Part};
use super::pose::Pose;
use crate::math::Aabb;
use crate::math::portable::PortableMatrix;
use crate::math::processor::widely;

/// Swaps front and back. A skin that mirrors its mesh is drawn under this, with this undone in
/// its matrices, since renderers tell the front of a triangle by the mesh's transform alone.
const MIRROR: Affine3A = Affine3A::from_cols(Vec3A::NEG_X, Vec3A::Y, Vec3A::Z, Vec3A::ZERO);

#[derive(Default)]
pub(super) struct Surface {
    /// The matrices of every skin in turn.
    joints: Vec<Affine3A>,
    mirrored: Vec<bool>,
    /// For each node, whether it and its ancestors are shown.
    pub shown: Vec<bool>,
    bounds: OnceLock<Option<Aabb>>,
}

/// A part as it is now.
pub(super) struct Posed<'a> {
    pub part: &'a Part,
    /// To the model, after skinning.
    pub transform: Affine3A,
    pub joints: &'a [Affine3A],
    pub weights: &'a [f32],
}

impl Surface {
    pub fn update(&mut self, data: &ModelData, pose: &Pose, hidden: &[usize]) {
        self.find_shown(data, pose, hidden);
        self.bounds.take();
        self.joints.resize(data.skins.iter().map(|skin| skin.joints.len()).sum(), Affine3A::ZERO);
        self.mirrored.clear();
        for (skin, &first) in data.skins.iter().zip(&data.skin_starts) {
            let own = &mut self.joints[first..][..skin.joints.len()];
            widely(
                #[inline(always)]
                || {
                    for ((own, &node), bind) in
                        own.iter_mut().zip(&skin.joints).zip(&skin.inverse_binds)
                    {
                        *own = *pose.matrix(data.nodes[node].slot) * *bind;
                    }
                },
            );
            // It is mirrored if most of its joints are, and so not once half of them are not.
            let mirrors = |joint: usize| own[joint].matrix3.portable_determinant() < 0.0;
            let mut upright = skin.used.iter().filter(|&&joint| !mirrors(joint));
            let half = skin.used.len().div_ceil(2);
            let mirrored = half > 0 && upright.nth(half - 1).is_none();
            if mirrored {
                own.iter_mut().for_each(|joint| *joint = MIRROR * *joint);
            }
            self.mirrored.push(mirrored);
        }
    }

    fn find_shown(&mut self, data: &ModelData, pose: &Pose, hidden: &[usize]) {
        // A file hides a node by one of the pose's values.
        if hidden.is_empty() && pose.locals.values.is_empty() {
            return self.shown.clone_from(&data.in_scene);
        }
        self.shown.clear();
        self.shown.resize(data.nodes.len(), true);
        hidden.iter().for_each(|&node| self.shown[node] = false);
        for &index in &data.order {
            let node = &data.nodes[index];
            self.shown[index] &= node.parent.is_none_or(|parent| self.shown[parent])
                && node.visibility.is_none_or(|value| pose.locals.values[value] >= 0.5);
        }
        self.shown.iter_mut().zip(&data.in_scene).for_each(|(shown, inside)| *shown &= inside);
    }

    /// A box around the parts that are shown.
    pub fn bounds(&self, data: &ModelData, pose: &Pose) -> Option<Aabb> {
        let boxes = || self.parts(data, pose).filter_map(|posed| posed.bounds());
        *self.bounds.get_or_init(|| boxes().reduce(Aabb::union))
    }

    pub fn heap_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.joints[..]) + self.shown.len()
    }

    /// The parts that are shown.
    pub fn parts<'a>(
        &'a self,
        data: &'a ModelData,
        pose: &'a Pose,
    ) -> impl Iterator<Item = Posed<'a>> {
        let shown = data.parts.iter().filter(|part| self.shown[part.node]);
        shown.map(|part| {
            let node = &data.nodes[part.node];
            let weights =
                &pose.locals.values[node.weights.clone()][..part.mesh.data().morph_targets.len()];
            let (transform, joints) = match part.skin {
                Some(skin) => (
                    if self.mirrored[skin] { MIRROR } else { Affine3A::IDENTITY },
                    &self.joints[data.skin_starts[skin]..][..data.skins[skin].joints.len()],
                ),
                None => (part.placed(pose.matrix(node.slot)), &[][..]),
            };
            Posed { part, transform, joints, weights }
        })
    }
}

impl Posed<'_> {
    fn bounds(&self) -> Option<Aabb> {
        Some(self.part.mesh.posed_bounds(self.joints, self.weights)?.transformed(&self.transform))
    }

    /// Each vertex that the part's indices refer to, morphed and then skinned.
    pub fn vertices(self) -> impl Iterator<Item = Vec3> {
        let data = self.part.mesh.data();
        let mut used = vec![false; data.positions.len()];
        data.indices.iter().for_each(|&index| used[index as usize] = true);
        (0..used.len()).filter(move |&vertex| used[vertex]).map(move |vertex| {
            let mut position = data.positions[vertex];
            for (target, &weight) in data.morph_targets.iter().zip(self.weights) {
                if weight != 0.0 {
                    position += target.positions.get(vertex).copied().unwrap_or_default() * weight;
                }
            }
            if !self.joints.is_empty() {
                let sets = data.influences.iter().map(|set| set[vertex]);
                position = (sets.flat_map(|set| set.joints.into_iter().zip(set.weights)))
                    .filter(|&(_, weight)| weight != 0.0)
                    .map(|(joint, weight)| {
                        self.joints[usize::from(joint)].transform_point3(position) * weight
                    })
                    .sum();
            }
            self.transform.transform_point3(position)
        })
    }
}
