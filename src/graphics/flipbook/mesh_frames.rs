use std::ops::Range;
use std::sync::Arc;

use super::{Cels, Tag};
use crate::draw::{Deform, Material, Mesh, MeshData, MeshPart};
use crate::error::{Error, Result, Warning};
use crate::math::Aabb;
use crate::scene::{Canvas, GraphicObject};

/// A mesh with several frames, of which one is shown. A flipbook plays them as its cels.
///
/// Every frame lies in one pair of buffers, which goes to the GPU once; showing a frame only
/// chooses offsets into them. Clones share the buffers.
///
/// ```
/// use kinora::prelude::*;
///
/// let low = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let high = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 3.0, 0.0]];
/// let flame = MeshFrames::from_vertex_runs(MeshData::new([low, high].concat(), [0, 1, 2]), 2)?;
///
/// let mut stage = Stage::new();
/// let flame = stage.add(flame.material(GOLD));
/// stage.play(flame.flipbook().over(0.5).blended().forever());
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct MeshFrames {
    reel: Arc<Reel>,
    material: Material,
    frame: usize,
    towards: Option<(usize, f32)>,
}

#[derive(Clone, Debug)]
struct Reel {
    mesh: Mesh,
    frames: Vec<(MeshPart, Option<Aabb>)>,
    /// Whether every frame has the same indices, so that its vertices match the others'.
    blends: bool,
    tags: Vec<Tag>,
}

impl MeshFrames {
    /// Vertex-based frames: one list of indices, and `frames` equal runs of vertices, one after
    /// another. The indices count from the start of a run. These frames can be blended.
    ///
    /// # Errors
    ///
    /// If there are no frames, the vertices do not divide among them, or the mesh is not valid.
    pub fn from_vertex_runs(data: MeshData, frames: usize) -> Result<Self> {
        let (vertices, indices) = counts(&data)?;
        if frames == 0 {
            return Err(no_frames());
        }
        if vertices == 0 || !(vertices as usize).is_multiple_of(frames) {
            let problem = format!("has {vertices} vertices, which do not make {frames} equal runs");
            return Err(Error::invalid("the mesh", problem));
        }
        let run = vertices / frames as u32;
        if let Some(&index) = data.indices.iter().find(|&&index| index >= run) {
            return Err(Error::out_of_range(
                "an index into a frame's run",
                index.into(),
                run.into(),
            ));
        }
        let part = |frame| MeshPart::new(0..indices, frame * run..(frame + 1) * run);
        Self::new(data, (0..frames as u32).map(part).collect(), true)
    }

    /// Index-based frames: one pool of vertices, and a run of indices for each frame, one after
    /// another. `lengths` gives the number of indices in each, and must add up to all of them.
    ///
    /// # Errors
    ///
    /// If there are no frames, the lengths do not fit the indices, or the mesh is not valid.
    pub fn from_index_runs(
        data: MeshData,
        lengths: impl IntoIterator<Item = usize>,
    ) -> Result<Self> {
        let (vertices, indices) = counts(&data)?;
        let lengths = Vec::from_iter(lengths);
        let total = lengths.iter().fold(0, |total, &length| length.saturating_add(total));
        if total != indices as usize && !lengths.is_empty() {
            let problem = format!("has {indices} indices, and its frames' runs add up to {total}");
            return Err(Error::invalid("the mesh", problem));
        }
        let (corners, mut end) = (data.topology.corners(), 0);
        let part = |(frame, length): (usize, usize)| {
            if !length.is_multiple_of(corners) {
                let problem = format!("has {length} indices, not a multiple of {corners}");
                return Err(Error::invalid(format!("frame {frame}"), problem));
            }
            end += length as u32;
            Ok(MeshPart::new(end - length as u32..end, 0..vertices))
        };
        let parts = lengths.into_iter().enumerate().map(part).collect::<Result<_>>()?;
        Self::new(data, parts, false)
    }

    /// A whole mesh for each frame. They must have the same topology and kinds of attribute,
    /// unless they are empty. If they have the same indices too, they can be blended.
    ///
    /// # Errors
    ///
    /// If there are no meshes, or they do not match, or one is not valid.
    pub fn from_meshes(frames: impl IntoIterator<Item = MeshData>) -> Result<Self> {
        let (mut all, mut parts, mut blends) = (MeshData::default(), Vec::<MeshPart>::new(), true);
        for (number, frame) in frames.into_iter().enumerate() {
            let what = || format!("frame {number}");
            let frame = Mesh::new(frame)
                .map_err(|error| Error::invalid(what(), format!("is not a valid mesh: {error}")))?;
            let (frame, before) = (frame.data(), counts(&all)?);
            let (vertices, _) = counts(frame)?;
            if before.0 == 0 {
                all.topology = frame.topology;
            } else if vertices > 0 && layout(frame) != layout(&all) {
                return Err(Error::invalid(
                    what(),
                    "has other attributes than the frames before it",
                ));
            }
            blends &= parts.first().is_none_or(|first| {
                first.vertices.end == vertices
                    && all.indices[widened(&first.indices)] == frame.indices
            });
            all.positions.extend(&frame.positions);
            all.indices.extend(&frame.indices);
            all.normals.extend(&frame.normals);
            all.tangents.extend(&frame.tangents);
            all.colors.extend(&frame.colors);
            all.uvs.iter_mut().zip(&frame.uvs).for_each(|(all, uvs)| all.extend(uvs));
            let after = counts(&all)?;
            parts.push(MeshPart::new(before.1..after.1, before.0..after.0));
        }
        Self::new(all, parts, blends)
    }

    fn new(data: MeshData, parts: Vec<MeshPart>, blends: bool) -> Result<Self> {
        if parts.is_empty() {
            return Err(no_frames());
        }
        let mesh = Mesh::new(data)?;
        let with_bounds = |part: MeshPart| {
            let positions = &mesh.data().positions[widened(&part.vertices)];
            let indices = &mesh.data().indices[widened(&part.indices)];
            (part, Aabb::of_points(indices.iter().map(|&index| positions[index as usize])))
        };
        let frames = parts.into_iter().map(with_bounds).collect();
        let reel = Reel { mesh, frames, blends, tags: Vec::new() }.into();
        Ok(Self { reel, material: Material::default(), frame: 0, towards: None })
    }

    /// Drawn in this material or colour.
    pub fn material(self, material: impl Into<Material>) -> Self {
        Self { material: material.into(), ..self }
    }

    /// With these tags as well.
    ///
    /// # Errors
    ///
    /// If a tag has no frames, or a frame out of range.
    pub fn with_tags(mut self, tags: impl IntoIterator<Item = Tag>) -> Result<Self> {
        let reel = Arc::make_mut(&mut self.reel);
        for tag in tags {
            tag.check(reel.frames.len())?;
            reel.tags.push(tag);
        }
        Ok(self)
    }

    /// The frame that is shown.
    pub fn cel(&self) -> usize {
        self.frame
    }

    /// The frame that is blended towards, and how far.
    fn blend(&self) -> Option<(&(MeshPart, Option<Aabb>), f32)> {
        let (next, amount) =
            self.towards.filter(|&(_, amount)| self.reel.blends && amount > 0.0)?;
        Some((self.reel.frames.get(next)?, amount.min(1.0)))
    }
}

fn no_frames() -> Error {
    Error::invalid("the mesh", "has no frames")
}

fn widened(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// The numbers of vertices and of indices, for data that can be cut into frames.
fn counts(data: &MeshData) -> Result<(u32, u32)> {
    if !data.influences.is_empty() || !data.morph_targets.is_empty() {
        let what = "a mesh with both frames and joints or morph targets";
        return Err(Error::unsupported(what, "bake the poses into the frames"));
    }
    match (data.positions.len().try_into(), data.indices.len().try_into()) {
        (Ok(vertices), Ok(indices)) => Ok((vertices, indices)),
        _ => Err(Error::invalid("the mesh", "is too large for 32-bit offsets")),
    }
}

fn layout(data: &MeshData) -> impl PartialEq {
    let [first, second] = &data.uvs;
    let lengths =
        [data.normals.len(), data.tangents.len(), data.colors.len(), first.len(), second.len()];
    (data.topology, lengths.map(|length| length > 0))
}

impl GraphicObject for MeshFrames {
    fn draw(&self, canvas: &mut Canvas) {
        let Some((part, _)) = self.reel.frames.get(self.frame) else {
            let error =
                Error::out_of_range("the frame", self.frame as u64, self.cel_count() as u64);
            return canvas.warn(Warning::new(format!("a mesh is not drawn: {error}")));
        };
        if !part.indices.is_empty() {
            let blend = self.blend().map(|((next, _), amount)| (next.vertices.start, amount));
            let deform =
                Deform { part: Some(MeshPart { blend, ..part.clone() }), ..Deform::default() };
            canvas.deformed_mesh(&self.reel.mesh, &self.material, &deform);
        }
    }

    fn bounds(&self) -> Option<Aabb> {
        let bounds = self.reel.frames.get(self.frame)?.1?;
        Some(match self.blend() {
            Some((&(_, Some(next)), amount)) => {
                Aabb::new(bounds.min.lerp(next.min, amount), bounds.max.lerp(next.max, amount))
            }
            _ => bounds,
        })
    }

    fn needs_refresh(&self) -> bool {
        false
    }
}

impl Cels for MeshFrames {
    fn cel_count(&self) -> usize {
        self.reel.frames.len()
    }

    fn show_cel(&mut self, cel: usize, towards: Option<(usize, f32)>) {
        (self.frame, self.towards) = (cel, towards);
    }

    fn can_blend(&self) -> bool {
        self.reel.blends
    }

    fn tags(&self) -> &[Tag] {
        &self.reel.tags
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    fn triangle(height: f32) -> MeshData {
        MeshData::new([Vec3::ZERO, Vec3::X, Vec3::Y * height], [0, 1, 2])
    }

    fn two_runs() -> MeshData {
        MeshData::new([triangle(1.0).positions, triangle(3.0).positions].concat(), [0, 1, 2])
    }

    fn height(frames: &MeshFrames, cel: usize, towards: Option<(usize, f32)>) -> Option<f32> {
        let mut frames = frames.clone();
        frames.show_cel(cel, towards);
        frames.bounds().map(|bounds| bounds.max.y)
    }

    #[test]
    fn bounds_follow_the_frame_and_the_blend() {
        let runs = MeshFrames::from_vertex_runs(two_runs(), 2).unwrap();
        let whole = MeshFrames::from_meshes([triangle(1.0), triangle(3.0)]).unwrap();
        for frames in [runs, whole] {
            assert_eq!(height(&frames, 1, None), Some(3.0));
            assert_eq!(height(&frames, 0, Some((1, 0.25))), Some(1.5));
        }
    }

    #[test]
    fn runs_of_indices_may_differ_in_length_and_never_blend() {
        let data = MeshData { indices: vec![0, 1, 2, 0, 1, 2, 3, 4, 5], ..two_runs() };
        let frames = MeshFrames::from_index_runs(data, [3, 0, 6]).unwrap();
        let heights = [0, 1, 2].map(|cel| height(&frames, cel, Some((2, 0.5))));
        assert_eq!(heights, [Some(1.0), None, Some(3.0)]);
        assert!(!MeshFrames::from_meshes([triangle(1.0), two_runs()]).unwrap().can_blend());
    }

    #[test]
    fn mismatched_buffers_are_errors() {
        let with_normals = MeshData { normals: vec![Vec3::Z; 3], ..triangle(1.0) };
        let beyond = MeshData { indices: vec![0, 1, 3], ..two_runs() };
        let results = [
            MeshFrames::from_vertex_runs(two_runs(), 0),
            MeshFrames::from_vertex_runs(two_runs(), 4),
            MeshFrames::from_vertex_runs(beyond, 2),
            MeshFrames::from_index_runs(two_runs(), []),
            MeshFrames::from_index_runs(two_runs(), [3, 3]),
            MeshFrames::from_index_runs(two_runs(), [1, 2]),
            MeshFrames::from_meshes([]),
            MeshFrames::from_meshes([triangle(1.0), with_normals]),
            MeshFrames::from_meshes([
                MeshData { indices: vec![0, 1, 4], ..triangle(1.0) },
                two_runs(),
            ]),
        ];
        for (case, result) in results.into_iter().enumerate() {
            assert!(result.is_err(), "case {case}");
        }
    }
}
