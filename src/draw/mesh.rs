use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::reach::Reach;
use crate::error::{Error, Result};
use crate::math::Aabb;

/// What a mesh's indices describe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Three indices each, anticlockwise when seen from the front.
    #[default]
    Triangles,
    /// Two indices each, drawn unlit with a width that is fixed on screen.
    Lines,
    /// One index each, drawn unlit with a size that is fixed on screen.
    Points,
}

/// Up to four joints that move a vertex, and the weight of each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influences {
    /// Indices into the joint matrices.
    pub joints: [u16; 4],
    /// Over all of a vertex's sets, these add up to 1.
    pub weights: [f32; 4],
}

/// Offsets that are added to a mesh in proportion to a weight. An empty list adds nothing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MorphTarget {
    /// An offset for each position.
    pub positions: Vec<Vec3>,
    /// An offset for each normal.
    pub normals: Vec<Vec3>,
}

/// The arrays of a [`Mesh`]. Each attribute is empty, or has one entry for each position.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshData {
    /// What the indices describe.
    pub topology: Topology,
    /// The vertices.
    pub positions: Vec<Vec3>,
    /// Indices into the vertices.
    pub indices: Vec<u32>,
    /// Without normals, each triangle is shaded flat, in whatever pose it has.
    pub normals: Vec<Vec3>,
    /// Tangents with their handedness in w. Without them, they follow from the coordinates.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates.
    pub uvs: [Vec<Vec2>; 2],
    /// Factors on the base colour, in linear light, with alpha.
    pub colors: Vec<Vec4>,
    /// Any number of sets of four joint influences.
    pub influences: Vec<Vec<Influences>>,
    /// Shapes that the mesh can blend towards, before it is skinned.
    pub morph_targets: Vec<MorphTarget>,
}

impl MeshData {
    /// Triangles with no other attributes.
    pub fn new(
        positions: impl IntoIterator<Item = impl Into<Vec3>>,
        indices: impl Into<Vec<u32>>,
    ) -> Self {
        let positions = positions.into_iter().map(Into::into).collect();
        Self { positions, indices: indices.into(), ..Self::default() }
    }

    fn check(&self) -> Result<()> {
        let count = self.positions.len();
        let attribute = |name: &str, len: usize, finite: bool| {
            let what = || format!("the mesh's list of {name}");
            if len != 0 && len != count {
                return Err(Error::invalid(what(), format!("has {len} for {count} vertices")));
            }
            finite.then_some(()).ok_or_else(|| Error::invalid(what(), "is not all finite"))
        };
        let vectors = |name: &str, values: &[Vec3]| {
            attribute(name, values.len(), values.iter().all(|value| value.is_finite()))
        };
        vectors("positions", &self.positions)?;
        vectors("normals", &self.normals)?;
        for (name, values) in [("tangents", &self.tangents), ("colours", &self.colors)] {
            attribute(name, values.len(), values.iter().all(|value| value.is_finite()))?;
        }
        for uvs in &self.uvs {
            attribute("texture coordinates", uvs.len(), uvs.iter().all(|uv| uv.is_finite()))?;
        }
        for set in &self.influences {
            let finite = set.iter().all(|one| Vec4::from(one.weights).is_finite());
            attribute("joint weights", set.len(), finite)?;
        }
        for target in &self.morph_targets {
            vectors("morph positions", &target.positions)?;
            vectors("morph normals", &target.normals)?;
        }
        let corners = self.topology.corners();
        if !self.indices.len().is_multiple_of(corners) {
            let problem = format!("has {}, not a multiple of {corners}", self.indices.len());
            return Err(Error::invalid("the mesh's list of indices", problem));
        }
        match self.indices.iter().find(|&&index| index as usize >= count) {
            Some(&index) => Err(Error::out_of_range("a vertex index", index.into(), count as u64)),
            None => Ok(()),
        }
    }
}

impl Topology {
    /// How many indices make one primitive.
    pub(crate) fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// Checked, immutable geometry. Clones share it, on the GPU too.
///
/// ```
/// use kinora::prelude::*;
///
/// let corners = [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]];
/// let sail = Mesh::new(MeshData::new(corners, [0, 1, 2]))?;
/// Scene::new().add(Solid::new(sail).material(WHITE));
/// assert!(Mesh::new(MeshData::new(corners, [0, 1, 3])).is_err());
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone)]
pub struct Mesh(pub(crate) Arc<CheckedMesh>);

pub(crate) struct CheckedMesh {
    pub data: MeshData,
    pub bounds: Option<Aabb>,
    /// One more than the greatest joint index.
    pub joint_count: usize,
    /// Whether it is known that no part of its front hides or shades another.
    pub convex: bool,
    pub(super) reach: Reach,
}

impl Mesh {
    /// A mesh of `data`.
    ///
    /// # Errors
    ///
    /// If a list has the wrong length, a number is not finite or an index is out of range.
    pub fn new(data: MeshData) -> Result<Self> {
        data.check()?;
        Ok(Self::trusted(data))
    }

    /// A mesh from data that is right by construction.
    pub(crate) fn trusted(mut data: MeshData) -> Self {
        data.influences.retain(|set| !set.is_empty());
        let bounds = Aabb::of_points(data.positions.iter().copied());
        let joints = data.influences.iter().flatten().flat_map(|one| one.joints);
        let joint_count = joints.max().map_or(0, |joint| usize::from(joint) + 1);
        let flat = bounds.is_some_and(|bounds| bounds.size().min_element() == 0.0);
        let convex = flat && joint_count == 0 && data.morph_targets.is_empty();
        let reach = Reach::of(&data, joint_count);
        Self(Arc::new(CheckedMesh { data, bounds, joint_count, convex, reach }))
    }

    /// Notes that a mesh that has just been made is convex.
    pub(crate) fn known_convex(mut self) -> Self {
        Arc::get_mut(&mut self.0).into_iter().for_each(|mesh| mesh.convex = true);
        self
    }

    /// The arrays.
    pub fn data(&self) -> &MeshData {
        &self.0.data
    }

    /// The box around the vertices before any morphing or skinning, if there are any.
    pub fn bounds(&self) -> Option<Aabb> {
        self.0.bounds
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let data = self.data();
        write!(f, "Mesh({} vertices, {} indices)", data.positions.len(), data.indices.len())
    }
}

/// How a mesh is deformed for one draw. The default draws it whole and as it is.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Deform<'a> {
    /// A matrix for each joint, from the mesh's coordinates to the object's. Empty: not skinned.
    pub joints: &'a [Affine3A],
    /// A weight for each morph target. Missing weights are zero.
    pub weights: &'a [f32],
    /// One frame of a mesh that holds several.
    pub part: Option<MeshPart>,
}

/// A run of a mesh's indices over a run of its vertices.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshPart {
    /// The indices to draw.
    pub indices: Range<u32>,
    /// The vertices that they count from and stay within.
    pub vertices: Range<u32>,
    /// The first vertex of another run as long, and how far positions and normals go towards it.
    pub blend: Option<(u32, f32)>,
}

impl MeshPart {
    /// These indices over these vertices, with no blending.
    pub fn new(indices: Range<u32>, vertices: Range<u32>) -> Self {
        Self { indices, vertices, blend: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bad_arrays_are_refused() {
        let good = MeshData::new([Vec3::ZERO, Vec3::X, Vec3::Y], [0, 1, 2]);
        assert_eq!(Mesh::new(good.clone()).unwrap().bounds().unwrap().max, Vec3::new(1., 1., 0.));
        let flaws: [fn(&mut MeshData); 4] = [
            |data| data.indices[0] = 3,
            |data| data.indices.push(0),
            |data| data.normals.push(Vec3::Z),
            |data| data.positions[1].x = f32::NAN,
        ];
        for flaw in flaws {
            let mut data = good.clone();
            flaw(&mut data);
            assert!(Mesh::new(data).is_err());
        }
    }
}
