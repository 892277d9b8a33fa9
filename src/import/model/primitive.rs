//! One primitive to a [`Mesh`].

use glam::{Vec2, Vec3, Vec4};

use super::accessor::Numbers;
use super::document::{Document, member};
use crate::draw::{Influences, Mesh, MeshData, MorphTarget, Topology};
use crate::error::{Error, Result};
use crate::import::source::{Json, Limit};
use crate::math::IndirectSort;

/// What a compressed primitive holds in place of its accessors' data.
#[cfg_attr(not(feature = "draco"), allow(dead_code, reason = "only Draco makes one"))]
pub(super) struct Unpacked {
    pub indices: Vec<u32>,
    pub attributes: Vec<(String, Numbers)>,
}

/// The vertices that a primitive keeps.
struct Kept {
    /// How many its accessors have.
    all: usize,
    /// Which it uses, if it shares the accessors with other primitives and uses few.
    few: Option<Vec<u32>>,
}

impl Kept {
    /// Renumbers `indices`, which are in range, if most vertices go unused.
    fn choose(indices: &mut [u32], all: usize) -> Self {
        let ends = indices.iter().min().zip(indices.iter().max());
        let span = ends.map_or(0, |(least, most)| (most - least) as usize + 1);
        if span.min(indices.len()) > all / 2 {
            return Self { all, few: None };
        }
        let mut few = indices.to_vec();
        few.indirect_sort();
        few.dedup();
        indices
            .iter_mut()
            .for_each(|index| *index = few.partition_point(|used| used < index) as u32);
        Self { all, few: Some(few) }
    }

    fn len(&self) -> usize {
        self.few.as_ref().map_or(self.all, Vec::len)
    }

    fn gather<T>(&self, numbers: &Numbers, make: impl Fn(&[f32]) -> T) -> Vec<T> {
        let element = |index| self.few.as_ref().map_or(index, |few| few[index] as usize);
        (0..self.len()).map(|index| make(numbers.get(element(index)))).collect()
    }
}

/// A primitive's attributes, or those of one of its morph targets.
struct Attributes<'d, 'a> {
    document: &'d mut Document<'a>,
    json: Json<'a>,
    unpacked: &'d [(String, Numbers)],
}

impl Attributes<'_, '_> {
    fn numbers(&mut self, name: &str, widths: &[usize]) -> Result<Option<Numbers>> {
        self.json.get(name).optional(|reference| {
            self.document.layout(reference, widths)?;
            match self.unpacked.iter().find(|(own, _)| own == name) {
                Some((_, numbers)) => Ok(numbers.clone()),
                None => self.document.numbers(reference, widths),
            }
        })
    }

    /// The attribute, if it can be read and has an element for each vertex.
    fn covering(&mut self, name: &str, widths: &[usize], kept: &Kept) -> Result<Option<Numbers>> {
        let place = self.json.get(name);
        let checked = self.numbers(name, widths).and_then(|numbers| match numbers {
            Some(numbers) if numbers.len() < kept.all => Err(place.damaged(format!(
                "has {} elements for {} vertices",
                numbers.len(),
                kept.all
            ))),
            // A weight or an offset of zero does no harm, but a normal or a colour of zero shows.
            Some(numbers) if !name.starts_with("WEIGHTS") && name != "POSITION" => {
                Ok(Some(numbers.bridged(1)))
            }
            other => Ok(other),
        });
        let checked = self.document.source.without(checked, "the attribute is left out")?;
        let Some(numbers) = checked.flatten() else { return Ok(None) };
        self.document.source.spend(place.place(), kept.len(), numbers.width * size_of::<f32>())?;
        Ok(Some(numbers))
    }

    /// The attribute for each kept vertex; empty if there is none.
    fn list<T>(
        &mut self,
        name: &str,
        width: usize,
        kept: &Kept,
        make: fn(&[f32]) -> T,
    ) -> Result<Vec<T>> {
        let numbers = self.covering(name, &[width], kept)?;
        Ok(numbers.map(|numbers| kept.gather(&numbers, make)).unwrap_or_default())
    }

    fn colors(&mut self, kept: &Kept) -> Result<Vec<Vec4>> {
        let Some(numbers) = self.covering("COLOR_0", &[3, 4], kept)? else { return Ok(Vec::new()) };
        let full = numbers.full_scale;
        Ok(kept.gather(&numbers, |color| {
            Vec3::from_slice(color).extend(*color.get(3).unwrap_or(&full)) / full
        }))
    }

    /// Every set of influences, with each vertex's weights made to add up to 1.
    fn influences(&mut self, kept: &Kept) -> Result<Vec<Vec<Influences>>> {
        let mut sets: Vec<Vec<Influences>> = Vec::new();
        loop {
            let name = format!("JOINTS_{}", sets.len());
            let joints = self.list(&name, 4, kept, Vec4::from_slice)?;
            let weights =
                self.list(&format!("WEIGHTS_{}", sets.len()), 4, kept, Vec4::from_slice)?;
            if joints.is_empty() || weights.is_empty() {
                break;
            }
            let mut set = Vec::with_capacity(joints.len());
            for (joints, weights) in joints.into_iter().zip(weights) {
                // Exporters leave any number at all in a joint that has no weight.
                let joints = Vec4::select(weights.cmpgt(Vec4::ZERO), joints, Vec4::ZERO).to_array();
                if let Some(bad) = joints.iter().find(|&&joint| f32::from(joint as u16) != joint) {
                    return Err(self
                        .json
                        .get(&name)
                        .damaged(format!("has joint {bad}, which is out of range")));
                }
                let weights = weights.max(Vec4::ZERO).into();
                set.push(Influences { joints: joints.map(|joint| joint as u16), weights });
            }
            sets.push(set);
        }
        for vertex in 0..sets.first().map_or(0, Vec::len) {
            let sum: f64 = sets.iter().flat_map(|set| set[vertex].weights).map(f64::from).sum();
            if sum == 0.0 {
                sets[0][vertex].weights[0] = 1.0;
                continue;
            }
            for weight in sets.iter_mut().flat_map(|set| &mut set[vertex].weights) {
                *weight = (f64::from(*weight) / sum) as f32;
            }
        }
        Ok(sets)
    }
}

impl<'a> Document<'a> {
    /// The mesh of a primitive whose material reads `uv_sets`, unless it has nothing to draw.
    pub fn primitive(&mut self, json: &Json<'a>, uv_sets: [u32; 2]) -> Result<Option<Mesh>> {
        let position = json.get("attributes").get("POSITION");
        if !position.exists() {
            self.source.warn(format!("{} has no positions, and is left out", json.place()));
            return Ok(None);
        }
        let declared = self.layout(&position, &[3])?.count;
        self.source.check(Limit::Vertices, "the number of vertices", declared)?;
        let targets = json.get("targets").items()?;
        self.source.check(Limit::MorphTargets, "the number of morph targets", targets.len())?;

        #[cfg(feature = "draco")]
        let unpacked = self.decode_draco(json)?;
        #[cfg(not(feature = "draco"))]
        let unpacked = None::<Unpacked>;
        let mode = member(json, "mode", |mode| mode.index(7), 4)?;
        let (indices, mode, unpacked) = match unpacked {
            Some(Unpacked { indices, attributes }) if mode >= 4 => (Some(indices), 4, attributes),
            Some(Unpacked { attributes, .. }) => (None, mode, attributes),
            None => (json.get("indices").optional(|at| self.indices(at))?, mode, Vec::new()),
        };
        let decoded = unpacked.iter().find(|(name, _)| name == "POSITION");
        let all = decoded.map_or(declared, |(_, numbers)| numbers.len());
        let stray = indices.iter().flatten().find(|&&index| index as usize >= all);
        if let Some(&index) = stray {
            let what = format!("a vertex index in {}", json.get("indices").place());
            let error = Error::out_of_range(what, index.into(), all as u64);
            self.source.warn(format!("{error}, so what uses it is left out"));
        }
        let has_strays = stray.is_some();
        let mut attributes =
            Attributes { document: self, json: json.get("attributes"), unpacked: &unpacked };
        // Reading them first shows a count that the file cannot back, before it is relied on.
        let Some(positions) = attributes.numbers("POSITION", &[3])? else { return Ok(None) };
        let count = indices.as_ref().map_or(all, Vec::len);
        attributes.document.source.spend(json.place(), count, if mode < 5 { 8 } else { 12 })?;
        let (topology, mut indices) =
            unroll(mode, indices.unwrap_or_else(|| (0..all as u32).collect()));
        if has_strays || !positions.flawed.is_empty() {
            let is_sound =
                |&index: &u32| (index as usize) < all && !positions.is_flawed(index as usize);
            let sound =
                indices.chunks(topology.corners()).filter(|corners| corners.iter().all(is_sound));
            indices = sound.flatten().copied().collect();
        }
        if indices.is_empty() {
            return Ok(None);
        }
        let kept = Kept::choose(&mut indices, all);
        attributes.document.count(Limit::Vertices, "the number of vertices", kept.len())?;
        attributes.document.source.spend(position.place(), kept.len(), size_of::<Vec3>())?;

        let mut data = MeshData { topology, indices, ..MeshData::default() };
        data.positions = kept.gather(&positions, Vec3::from_slice);
        drop(positions);
        data.normals = attributes.list("NORMAL", 3, &kept, Vec3::from_slice)?;
        let shaded = !data.normals.is_empty();
        if shaded {
            data.tangents = attributes.list("TANGENT", 4, &kept, Vec4::from_slice)?;
        }
        for (uvs, set) in data.uvs.iter_mut().zip(uv_sets) {
            *uvs = attributes.list(&format!("TEXCOORD_{set}"), 2, &kept, Vec2::from_slice)?;
        }
        data.colors = attributes.colors(&kept)?;
        data.influences = attributes.influences(&kept)?;

        for target in targets {
            if target.members()?.any(|(name, _)| name == "COLOR_0" || name.starts_with("TEXCOORD"))
            {
                self.source.warn("morphing colours and texture coordinates is not supported");
            }
            let mut offsets = Attributes { document: self, json: target, unpacked: &[] };
            let positions = offsets.list("POSITION", 3, &kept, Vec3::from_slice)?;
            let normals = shaded.then(|| offsets.list("NORMAL", 3, &kept, Vec3::from_slice));
            data.morph_targets
                .push(MorphTarget { positions, normals: normals.transpose()?.unwrap_or_default() });
        }
        Ok(Some(Mesh::trusted(data)))
    }
}

/// The separate points, lines or triangles of one of glTF's seven modes. An unfinished one at the
/// end is dropped.
fn unroll(mode: usize, mut indices: Vec<u32>) -> (Topology, Vec<u32>) {
    let topology = match mode {
        0 => Topology::Points,
        1..=3 => Topology::Lines,
        _ => Topology::Triangles,
    };
    if mode == 2 && indices.len() > 1 {
        indices.push(indices[0]);
    }
    let strip = |(at, v): (usize, &[u32])| [v[0], v[1 + at % 2], v[2 - at % 2]];
    let unrolled = match mode {
        2 | 3 => indices.windows(2).flatten().copied().collect(),
        5 => indices.windows(3).enumerate().flat_map(strip).collect(),
        6 => indices.windows(3).flat_map(|v| [v[1], v[2], indices[0]]).collect(),
        _ => {
            indices.truncate(indices.len() - indices.len() % topology.corners());
            indices
        }
    };
    (topology, unrolled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mode_unrolls_as_the_specification_lists() {
        let expected: [&[u32]; 7] = [
            &[0, 1, 2, 3],
            &[0, 1, 2, 3],
            &[0, 1, 1, 2, 2, 3, 3, 0],
            &[0, 1, 1, 2, 2, 3],
            &[0, 1, 2],
            &[0, 1, 2, 1, 3, 2],
            &[1, 2, 0, 2, 3, 0],
        ];
        for (mode, expected) in expected.into_iter().enumerate() {
            assert_eq!(unroll(mode, vec![0, 1, 2, 3]).1, expected, "mode {mode}");
            assert!(unroll(mode, Vec::new()).1.is_empty());
        }
    }

    #[test]
    fn a_primitive_keeps_only_its_share_of_shared_vertices() {
        let mut indices = [90, 7, 40, 7];
        assert_eq!(Kept::choose(&mut indices, 100).few.unwrap(), [7, 40, 90]);
        assert_eq!(indices, [2, 0, 1, 0]);
    }
}
