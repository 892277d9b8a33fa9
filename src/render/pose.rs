//! Puts a mesh's vertices in the world: blended, morphed, skinned and transformed, in that order.

use std::ops::Range;

use glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec4};

use crate::draw::{DrawList, Influences, MeshDraw};
use crate::math::portable::PortableVec3;
use crate::math::processor::widely;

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
#[inline]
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
        let sets = if joints.is_empty() { &[] } else { &data.influences[..] };
        let mut placed = Vertices { positions, normals, tangents };
        widely(
            #[inline(always)]
            || placed.place(draw.transform, joints, sets, vertices.start),
        );
        start
    }
}

/// One mesh's part of [`Posed`]. The normals and the tangents may be empty.
struct Vertices<'a> {
    positions: &'a mut [Vec3],
    normals: &'a mut [Vec3],
    tangents: &'a mut [Vec4],
}

impl Vertices<'_> {
    /// Skins and transforms them. Their influences start at `first` in each set.
    #[inline(always)]
    fn place(
        &mut self,
        outer: Affine3A,
        joints: &[Affine3A],
        sets: &[Vec<Influences>],
        first: usize,
    ) {
        let (mut start, count) = (0, self.positions.len());
        while start < count {
            // Neighbours that the same joints move share one matrix, as all of a rigid part does.
            let (mut transform, mut end) = (outer, count);
            if !sets.is_empty() {
                end = start + 1;
                if let [set] = sets {
                    let (own, rest) = (&set[first + start], &set[first + end..first + count]);
                    end += rest.iter().take_while(|next| *next == own).count();
                }
                let mut skin = Affine3A::ZERO;
                for own in sets.iter().map(|set| &set[first + start]) {
                    for (joint, weight) in own.joints.into_iter().zip(own.weights) {
                        let joint = &joints[usize::from(joint)];
                        skin.matrix3 += joint.matrix3 * weight;
                        skin.translation += joint.translation * weight;
                    }
                }
                transform = outer * skin;
            }
            for position in &mut self.positions[start..end] {
                *position = transform.transform_point3(*position);
            }
            if let Some(normals) = self.normals.get_mut(start..end) {
                let turn = Turn::of(&transform.matrix3);
                for normal in normals {
                    *normal = unit(turn.normals * Vec3A::from(*normal)).into();
                }
                for tangent in self.tangents.get_mut(start..end).into_iter().flatten() {
                    let along = unit(transform.matrix3 * Vec3A::from_vec4(*tangent));
                    *tangent = along.extend(tangent.w * turn.handedness);
                }
            }
            start = end;
        }
    }
}

/// The unit vector, or zero.
#[inline(always)]
fn unit(vector: Vec3A) -> Vec3A {
    let scale = 1.0 / vector.dot(vector).sqrt();
    if scale.is_finite() && scale > 0.0 { vector * scale } else { Vec3A::ZERO }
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
    #[inline(always)]
    fn of(&Mat3A { x_axis: x, y_axis: y, z_axis: z }: &Mat3A) -> Self {
        let cofactors =
            Mat3A::from_cols(y.portable_cross(z), z.portable_cross(x), x.portable_cross(y));
        let handedness = if x.dot(cofactors.x_axis) < 0.0 { -1.0 } else { 1.0 };
        Self { normals: cofactors * handedness, handedness }
    }
}
