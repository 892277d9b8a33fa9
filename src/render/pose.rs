//! Puts a mesh's vertices in the world: blended, morphed, skinned and transformed, in that order.

use std::ops::Range;

use glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec4};

use crate::draw::{DrawList, MeshDraw};
use crate::math::portable::PortableVec3;

/// The vertices of some meshes.
#[derive(Default)]
pub(super) struct Posed {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec4>,
}

/// Where one mesh's vertices start in [`Posed`]. What shading does not need is left out.
#[derive(Clone, Copy)]
pub(super) struct PoseStart {
    pub positions: usize,
    pub normals: Option<usize>,
    pub tangents: Option<usize>,
}

/// The indices that a draw uses, and the vertices that they count from.
pub(super) fn extent(draw: &MeshDraw) -> (&[u32], Range<usize>) {
    let data = draw.mesh.data();
    let wide = |range: &Range<u32>| range.start as usize..range.end as usize;
    match &draw.part {
        Some(part) => (&data.indices[wide(&part.indices)], wide(&part.vertices)),
        None => (&data.indices, 0..data.positions.len()),
    }
}

impl Posed {
    pub fn clear(&mut self) {
        self.positions.clear();
        self.normals.clear();
        self.tangents.clear();
    }

    pub fn add(&mut self, draw: &MeshDraw, list: &DrawList, lit: bool) -> PoseStart {
        let data = draw.mesh.data();
        let (_, vertices) = extent(draw);
        let smooth = lit && !data.normals.is_empty();
        let mapped = smooth && draw.material.has_normal_map() && !data.tangents.is_empty();
        let start = PoseStart {
            positions: self.positions.len(),
            normals: smooth.then_some(self.normals.len()),
            tangents: mapped.then_some(self.tangents.len()),
        };
        let positions = append(&mut self.positions, &data.positions[vertices.clone()]);
        let normals =
            append(&mut self.normals, if smooth { &data.normals[vertices.clone()] } else { &[] });
        let tangents =
            append(&mut self.tangents, if mapped { &data.tangents[vertices.clone()] } else { &[] });

        if let Some((first, t)) = draw.part.as_ref().and_then(|part| part.blend) {
            for (values, all) in [(&mut *positions, &data.positions), (normals, &data.normals)] {
                let others = all.iter().skip(first as usize);
                values.iter_mut().zip(others).for_each(|(value, &to)| *value = value.lerp(to, t));
            }
        }
        let weights = data.morph_targets.iter().zip(&list.weights[draw.weights.clone()]);
        for (target, &weight) in weights.filter(|(_, weight)| **weight != 0.0) {
            for (values, all) in [(&mut *positions, &target.positions), (normals, &target.normals)]
            {
                let offsets = all.iter().skip(vertices.start);
                values.iter_mut().zip(offsets).for_each(|(value, &by)| *value += by * weight);
            }
        }

        let joints = &list.joints[draw.joints.clone()];
        let skinned = !joints.is_empty() && !data.influences.is_empty();
        let mut transform = draw.transform;
        let mut turn = Turn::of(&transform.matrix3);
        for (index, position) in positions.iter_mut().enumerate() {
            if skinned {
                let mut skin = Affine3A::ZERO;
                for influences in data.influences.iter().map(|set| &set[vertices.start + index]) {
                    for (joint, weight) in influences.joints.into_iter().zip(influences.weights) {
                        let joint = &joints[usize::from(joint)];
                        skin.matrix3 += joint.matrix3 * weight;
                        skin.translation += joint.translation * weight;
                    }
                }
                transform = draw.transform * skin;
                if smooth {
                    turn = Turn::of(&transform.matrix3);
                }
            }
            *position = transform.transform_point3(*position);
            if let Some(normal) = normals.get_mut(index) {
                *normal = (turn.normals * Vec3A::from(*normal)).normalize_or_zero().into();
            }
            if let Some(tangent) = tangents.get_mut(index) {
                let along = transform.transform_vector3(tangent.truncate()).normalize_or_zero();
                *tangent = along.extend(tangent.w * turn.handedness);
            }
        }
        start
    }
}

fn append<'a, T: Copy>(values: &'a mut Vec<T>, more: &[T]) -> &'a mut [T] {
    let start = values.len();
    values.extend_from_slice(more);
    &mut values[start..]
}

/// What a linear map does to the directions of a surface.
struct Turn {
    /// The inverse transpose up to scale, which exists even for a map that flattens.
    normals: Mat3A,
    handedness: f32,
}

impl Turn {
    #[inline]
    fn of(&Mat3A { x_axis: x, y_axis: y, z_axis: z }: &Mat3A) -> Self {
        let cofactors =
            Mat3A::from_cols(y.portable_cross(z), z.portable_cross(x), x.portable_cross(y));
        let handedness = if x.dot(cofactors.x_axis) < 0.0 { -1.0 } else { 1.0 };
        Self { normals: cofactors * handedness, handedness }
    }
}
