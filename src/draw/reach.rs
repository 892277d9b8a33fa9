use glam::{Affine3A, Vec3};

use super::Mesh;
use crate::math::Aabb;

/// What bounds a mesh in any pose, without visiting its vertices.
pub(super) struct Reach {
    /// The box around the vertices that each joint moves. A skinned vertex is a weighted mean of
    /// points in these boxes, and so lies within their union.
    joints: Vec<(usize, Aabb)>,
    /// The greatest offset along each axis in each morph target.
    morphs: Vec<Vec3>,
}

impl Reach {
    pub fn of(data: &super::MeshData, joint_count: usize) -> Self {
        let mut boxes = vec![None::<Aabb>; joint_count];
        for (set, &position) in
            data.influences.iter().flat_map(|set| set.iter().zip(&data.positions))
        {
            let point = Aabb { min: position, max: position };
            for (joint, _) in
                set.joints.into_iter().zip(set.weights).filter(|&(_, weight)| weight != 0.0)
            {
                let around = &mut boxes[usize::from(joint)];
                *around = Some(around.map_or(point, |around| around.union(point)));
            }
        }
        let joints =
            boxes.into_iter().enumerate().filter_map(|(joint, around)| Some((joint, around?)));
        let widest =
            |offsets: &[Vec3]| offsets.iter().fold(Vec3::ZERO, |most, one| most.max(one.abs()));
        let morphs = data.morph_targets.iter().map(|target| widest(&target.positions)).collect();
        Self { joints: joints.collect(), morphs }
    }
}

impl Mesh {
    /// A box around the mesh after morphing and skinning. `joints` is empty, or has them all.
    pub(crate) fn posed_bounds(&self, joints: &[Affine3A], weights: &[f32]) -> Option<Aabb> {
        let morphs = self.0.reach.morphs.iter().zip(weights);
        let margin: Vec3 = morphs.map(|(offset, weight)| offset * weight.abs()).sum();
        let morphed = |around: Aabb| Aabb { min: around.min - margin, max: around.max + margin };
        match joints {
            [] => self.bounds().map(morphed),
            joints => (self.0.reach.joints.iter())
                .map(|&(joint, around)| morphed(around).transformed(&joints[joint]))
                .reduce(Aabb::union),
        }
    }

    /// The joints that move some vertex.
    pub(crate) fn used_joints(&self) -> impl Iterator<Item = usize> {
        self.0.reach.joints.iter().map(|&(joint, _)| joint)
    }
}
