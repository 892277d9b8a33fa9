use std::collections::HashSet;
use std::sync::Arc;

use glam::{Affine3A, Vec4};

use super::curve::{Curve, Owner, Spot, Target};
use super::data::{ModelData, ModelNode, Part, Skin};
use super::fixtures::values_of;
use super::lanes::{Block, WIDTH};
use super::pose::Pose;
use super::{Clip, Model};
use crate::draw::{Material, Mesh};
use crate::error::{Error, Result};
use crate::math::portable::PortableInverse;
use crate::math::{Aabb, IndirectSort, Transform};

/// Makes a [`Model`] in code. Mistakes are found by [`build`](Self::build).
///
/// ```
/// use kinora::prelude::*;
///
/// let mut builder = ModelBuilder::new();
/// let hinge = builder.node("hinge", None, Transform::IDENTITY);
/// let tip = builder.node("tip", Some(hinge), Transform { position: Vec3::X, ..Transform::IDENTITY });
/// builder.mesh(hinge, Mesh::new(MeshData::new([Vec3::ZERO, Vec3::X, Vec3::Y], [0, 1, 2]))?, GOLD);
/// let swing = Channel::linear([(0.0, Quat::IDENTITY), (1.0, Quat::from_rotation_z(2.0))]);
/// builder.clip(Clip::new("swing").rotation(hinge, swing));
///
/// let mut model = builder.build()?;
/// model.set_clip("swing", 0.5)?;
/// let place = model.node_transform(tip)?.translation;
/// assert!((place.y - 1f32.sin()).abs() < 1e-6);
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct ModelBuilder {
    pub(crate) data: ModelData,
    /// The numbers that things have when no clip plays, where the default will not do.
    pub(crate) rest_values: Vec<(Owner, Vec<f32>)>,
    pub(crate) scene: usize,
}

impl ModelBuilder {
    /// A model with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a node that lies at `rest` within `parent`, and gives its index. They count from 0.
    pub fn node(&mut self, name: &str, parent: Option<usize>, rest: Transform) -> usize {
        let name = (!name.is_empty()).then(|| name.to_owned());
        let node = ModelNode {
            name,
            parent,
            rest,
            is_joint: false,
            slot: 0,
            weights: 0..0,
            visibility: None,
        };
        self.data.nodes.push(node);
        self.data.nodes.len() - 1
    }

    /// Adds a mesh that moves with `node`, in that node's coordinates.
    pub fn mesh(&mut self, node: usize, mesh: Mesh, material: impl Into<Material>) {
        self.part(node, mesh, material.into(), None);
    }

    /// Adds a skin whose joints are these nodes, and gives its index.
    ///
    /// Its meshes are given in the model's coordinates, as they lie in the rest pose.
    pub fn skin(&mut self, joints: impl IntoIterator<Item = usize>) -> usize {
        self.data.skins.push(Skin {
            joints: Vec::from_iter(joints),
            inverse_binds: Vec::new(),
            used: Vec::new(),
        });
        self.data.skins.len() - 1
    }

    /// Adds a mesh whose influences count through the joints of `skin`.
    ///
    /// It is hidden and morphed with `node`, but does not move with it.
    pub fn skinned_mesh(
        &mut self,
        node: usize,
        skin: usize,
        mesh: Mesh,
        material: impl Into<Material>,
    ) {
        self.part(node, mesh, material.into(), Some(skin));
    }

    fn part(&mut self, node: usize, mesh: Mesh, material: Material, skin: Option<usize>) {
        self.data.parts.push(Part {
            node,
            mesh,
            material: self.data.materials.len(),
            skin,
            instance: None,
        });
        self.data.materials.push(material);
    }

    /// Adds a clip. Of two channels on one property, the later counts.
    pub fn clip(&mut self, clip: Clip) {
        self.data.clips.push(clip);
    }

    /// The model.
    ///
    /// # Errors
    ///
    /// If an index is out of range, a node is its own ancestor, keys are out of order or a number
    /// is not finite.
    pub fn build(self) -> Result<Model> {
        for (index, clip) in self.data.clips.iter().enumerate() {
            for (channel, curve) in clip.curves.iter().enumerate() {
                curve.check(&channel_name(clip, index, channel))?;
            }
        }
        self.assemble()
    }

    /// As `build`, for keys that have been checked.
    pub(crate) fn assemble(self) -> Result<Model> {
        let Self { mut data, rest_values, scene } = self;
        data.sort_nodes()?;
        data.bind_skins()?;
        data.check_parts()?;
        data.lay_out_values(rest_values);
        let mut clips = std::mem::take(&mut data.clips);
        for (index, clip) in clips.iter_mut().enumerate() {
            data.resolve(clip, index)?;
        }
        data.clips = clips;
        data.choose_scene(scene);
        Ok(Model::from_data(data))
    }
}

impl std::fmt::Debug for ModelBuilder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "ModelBuilder({} nodes)", self.data.nodes.len())
    }
}

fn channel_name(clip: &Clip, index: usize, channel: usize) -> String {
    match clip.name() {
        Some(name) => format!("channel {channel} of the clip {name:?}"),
        None => format!("channel {channel} of clip {index}"),
    }
}

fn within(index: usize, count: usize, what: impl FnOnce() -> String) -> Result<usize> {
    match index < count {
        true => Ok(index),
        false => Err(Error::out_of_range(what(), index as u64, count as u64)),
    }
}

impl ModelData {
    fn sort_nodes(&mut self) -> Result<()> {
        let count = self.nodes.len();
        let mut children = vec![Vec::new(); count];
        for (index, node) in self.nodes.iter_mut().enumerate() {
            let Transform { position, rotation, scale } = node.rest;
            if !(position.is_finite() && rotation.is_finite() && scale.is_finite()) {
                return Err(Error::invalid(
                    format!("the placement of node {index}"),
                    "is not finite",
                ));
            }
            let unit = Vec4::from(rotation).as_dvec4().normalize_or(glam::DVec4::W);
            node.rest.rotation = glam::Quat::from_vec4(unit.as_vec4());
            node.slot = usize::MAX;
            match node.parent {
                None => self.order.push(index),
                Some(parent) => {
                    children[within(parent, count, || format!("the parent of node {index}"))?]
                        .push(index);
                }
            }
        }
        self.rest.blocks = vec![Block::ZERO; count.div_ceil(WIDTH)];
        while let Some(&index) = self.order.get(self.parents.len()) {
            let slot = self.parents.len();
            let parent = self.nodes[index].parent.map_or(0, |parent| self.nodes[parent].slot + 1);
            self.parents.push(parent as u32);
            self.nodes[index].slot = slot;
            self.rest.set_transform(slot, &self.nodes[index].rest);
            self.order.extend(&children[index]);
        }
        if let Some(mut node) = self.nodes.iter().position(|node| node.slot == usize::MAX) {
            // It may only hang from the cycle; this many steps up is certainly on it.
            for _ in 0..count {
                node = self.nodes[node].parent.unwrap_or(node);
            }
            return Err(Error::invalid(format!("node {node}"), "is its own ancestor"));
        }
        let mut pose = Pose::default();
        pose.locals.clone_from(&self.rest);
        pose.compose(self, Affine3A::IDENTITY);
        if let Some(slot) = pose.matrices[1..].iter().position(|matrix| !matrix.is_finite()) {
            let what = format!("the placement of node {} in the model", self.order[slot]);
            return Err(Error::invalid(what, "is not finite"));
        }
        self.rest_bounds = Aabb::of_points((0..self.nodes.len()).map(|slot| pose.place(slot)));
        self.rest_matrices = pose.matrices;
        Ok(())
    }

    fn bind_skins(&mut self) -> Result<()> {
        let (count, mut start) = (self.nodes.len(), 0);
        for (index, skin) in self.skins.iter_mut().enumerate() {
            for &joint in &skin.joints {
                self.nodes[within(joint, count, || format!("a joint of skin {index}"))?].is_joint =
                    true;
            }
            for &joint in skin.joints.iter().skip(skin.inverse_binds.len()).collect::<Vec<_>>() {
                let inverse = self.rest_matrices[self.nodes[joint].slot + 1].portable_inverse();
                if !inverse.is_finite() {
                    return Err(Error::invalid(
                        format!("the joint at node {joint}"),
                        "has no size",
                    ));
                }
                skin.inverse_binds.push(inverse);
            }
            self.skin_starts.push(start);
            start += skin.joints.len();
        }
        Ok(())
    }

    fn check_parts(&mut self) -> Result<()> {
        for (index, part) in self.parts.iter_mut().enumerate() {
            within(part.node, self.nodes.len(), || format!("the node of mesh {index}"))?;
            if let Some(skin) = part.skin {
                let skin = within(skin, self.skins.len(), || format!("the skin of mesh {index}"))?;
                let what = || format!("a joint index in the mesh of node {}", part.node);
                match part.mesh.0.joint_count.checked_sub(1) {
                    Some(last) => _ = within(last, self.skins[skin].joints.len(), what)?,
                    None => part.skin = None,
                }
                self.skins[skin].used.extend(part.mesh.used_joints());
            }
        }
        for skin in &mut self.skins {
            skin.used.indirect_sort();
            skin.used.dedup();
        }
        Ok(())
    }

    fn lay_out_values(&mut self, rest_values: Vec<(Owner, Vec<f32>)>) {
        let mut targets = vec![0; self.nodes.len()];
        for part in &self.parts {
            targets[part.node] = part.mesh.data().morph_targets.len().max(targets[part.node]);
        }
        for (node, count) in targets.into_iter().enumerate().filter(|&(_, count)| count > 0) {
            self.reserve(Owner::Morph(node), &vec![0.0; count]);
        }
        for camera in 0..self.cameras.len() {
            self.reserve(Owner::Camera(camera), &self.cameras[camera].lens.values());
        }
        for (owner, values) in rest_values {
            self.reserve(owner, &values);
            let range = self.values[&owner].clone();
            self.rest.values[range].iter_mut().zip(values).for_each(|(rest, value)| *rest = value);
        }
    }

    /// Gives `owner` a place among the values, unless it has one.
    fn reserve(&mut self, owner: Owner, values: &[f32]) {
        if self.values.contains_key(&owner) {
            return;
        }
        let range = self.rest.values.len()..self.rest.values.len() + values.len();
        self.rest.values.extend(values);
        match owner {
            Owner::Morph(node) => self.nodes[node].weights = range.clone(),
            Owner::Visibility(node) => self.nodes[node].visibility = Some(range.start),
            Owner::Material(_) | Owner::Camera(_) | Owner::Light(_) => {}
        }
        self.values.insert(owner, range);
    }

    fn resolve(&mut self, clip: &mut Clip, index: usize) -> Result<()> {
        let mut taken = HashSet::new();
        let mut curves = Vec::with_capacity(clip.curves.len());
        for (channel, curve) in clip.curves.iter().enumerate().rev() {
            let spot = self.spot_of(curve, || channel_name(clip, index, channel))?;
            if taken.insert((curve.target, curve.width)) {
                curves.push(Curve { spot, ..curve.clone() });
            }
        }
        curves.reverse();
        (clip.curves, clip.baked) = (Arc::new(curves), Arc::default());
        Ok(())
    }

    fn spot_of(&mut self, curve: &Curve, name: impl Fn() -> String) -> Result<Spot> {
        let slot = |node| {
            let node = within(node, self.nodes.len(), || format!("the node of {}", name()))?;
            Ok(self.nodes[node].slot)
        };
        match curve.target {
            Target::Position(node) => slot(node).map(Spot::Position),
            Target::Rotation(node) => slot(node).map(Spot::Rotation),
            Target::Scale(node) => slot(node).map(Spot::Scale),
            Target::Values(owner, first) => {
                match owner {
                    Owner::Material(index) => {
                        self.reserve(owner, &values_of(&self.materials[index]))
                    }
                    Owner::Visibility(_) => self.reserve(owner, &[1.0]),
                    Owner::Morph(node) => _ = slot(node)?,
                    Owner::Camera(_) | Owner::Light(_) => {}
                }
                let range = self.values.get(&owner).cloned().unwrap_or_default();
                let last = first.saturating_add(curve.width - 1);
                within(last, range.len(), || format!("the morph target of {}", name()))?;
                Ok(Spot::Value(range.start + first))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::super::Channel;
    use super::*;

    fn message(change: impl FnOnce(&mut ModelBuilder)) -> String {
        let mut builder = ModelBuilder::new();
        builder.node("root", None, Transform::IDENTITY);
        change(&mut builder);
        builder.build().unwrap_err().to_string()
    }

    #[test]
    fn a_broken_tree_is_an_error() {
        let child =
            |parent| move |b: &mut ModelBuilder| _ = b.node("", parent, Transform::IDENTITY);
        assert_eq!(message(child(Some(1))), "node 1 is its own ancestor");
        assert_eq!(
            message(child(Some(7))),
            "the parent of node 1 is 7, which is out of range: there are 2"
        );
        assert!(message(|builder| _ = builder.skin([3])).starts_with("a joint of skin 0 is 3"));
    }

    #[test]
    fn bad_keys_are_errors_that_name_their_channel() {
        let keyed = |node, keys: &[(f64, Vec3)]| {
            let clip = Clip::new("hop").position(node, Channel::linear(keys.iter().copied()));
            message(|builder| builder.clip(clip))
        };
        let name = "channel 0 of the clip \"hop\"";
        assert_eq!(keyed(0, &[]), format!("{name} has no keys"));
        assert_eq!(
            keyed(0, &[(1.0, Vec3::X), (0.5, Vec3::X)]),
            format!("{name} has key 1 before key 0")
        );
        assert!(keyed(0, &[(0.0, Vec3::NAN)]).contains("not finite"));
        assert!(keyed(0, &[(f64::NAN, Vec3::X)]).contains("not a finite"));
        assert!(keyed(2, &[(0.0, Vec3::X)]).contains("out of range"));
        let morph = Clip::new("").morph_weight(0, 0, Channel::step([(0.0, 1.0)]));
        assert!(
            message(|builder| builder.clip(morph)).starts_with("the morph target of channel 0")
        );
    }

    #[test]
    fn a_child_may_come_before_its_parent() {
        let mut builder = ModelBuilder::new();
        let shifted = |position| Transform { position, ..Transform::IDENTITY };
        builder.node("child", Some(1), shifted(Vec3::X));
        builder.node("parent", None, shifted(Vec3::Y));
        let place = builder.build().unwrap().node_transform("child").unwrap().translation;
        assert_eq!(place.to_array(), [1.0, 1.0, 0.0]);
    }
}
