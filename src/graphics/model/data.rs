//! What all instances of a model share.

use std::collections::HashMap;
use std::ops::Range;

use glam::Affine3A;

use super::Clip;
use super::baked::Baked;
use super::curve::Owner;
use super::drawing::Scratch;
use super::fixtures::{Lamp, ModelCamera};
use super::pose::Locals;
use crate::draw::{Material, Mesh};
use crate::error::Warning;
use crate::math::{Aabb, Transform};

/// One node of a [`Model`](super::Model): a joint, or a place for meshes, a camera or a light.
#[derive(Clone, Debug)]
pub struct ModelNode {
    pub(crate) name: Option<String>,
    pub(crate) parent: Option<usize>,
    pub(crate) rest: Transform,
    pub(crate) is_joint: bool,
    /// Its place in a pose, where parents come before their children.
    pub(crate) slot: usize,
    /// Its morph weights among a pose's values.
    pub(crate) weights: Range<usize>,
    /// The value that says whether it is shown, if its file can hide it.
    pub(super) visibility: Option<usize>,
}

impl ModelNode {
    /// Its name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The index of its parent, unless it is a root.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// Its placement within its parent when no clip plays.
    pub fn rest(&self) -> Transform {
        self.rest
    }

    /// Whether a skin counts it among its joints.
    pub fn is_joint(&self) -> bool {
        self.is_joint
    }
}

/// A mesh on a node.
#[derive(Clone)]
pub(crate) struct Part {
    pub node: usize,
    pub mesh: Mesh,
    pub material: usize,
    pub skin: Option<usize>,
    /// Its place within its node, if it is one of several copies there.
    pub instance: Option<Affine3A>,
}

impl Part {
    /// Its transform, given its node's.
    #[inline]
    pub fn placed(&self, node: &Affine3A) -> Affine3A {
        self.instance.map_or(*node, |instance| *node * instance)
    }
}

/// One of the sets of materials that a file offers.
#[derive(Clone)]
pub(crate) struct Variant {
    pub name: Option<String>,
    /// A part, and the mesh and material that it has in this variant. Every variant lists the same
    /// parts.
    pub parts: Vec<(usize, Mesh, usize)>,
}

#[derive(Clone)]
pub(crate) struct Skin {
    pub joints: Vec<usize>,
    /// From the mesh to each joint. Until the model is built, empty stands for the rest pose.
    pub inverse_binds: Vec<Affine3A>,
    /// The places in `joints` of those that move some vertex, found when the model is built.
    pub used: Vec<usize>,
}

/// One of a file's scenes.
#[derive(Clone)]
pub(crate) struct SubScene {
    pub name: Option<String>,
    pub roots: Vec<usize>,
}

#[derive(Clone, Default)]
pub(crate) struct ModelData {
    pub nodes: Vec<ModelNode>,
    pub parts: Vec<Part>,
    pub materials: Vec<Material>,
    pub variants: Vec<Variant>,
    pub skins: Vec<Skin>,
    pub cameras: Vec<ModelCamera>,
    pub lamps: Vec<Lamp>,
    pub scenes: Vec<SubScene>,
    pub clips: Vec<Clip>,
    pub warnings: Vec<Warning>,

    /// The node in each slot: the shallowest first, so that neighbours seldom wait on each other.
    pub(super) order: Vec<usize>,
    /// For each slot, one more than its parent's slot; zero for a root.
    pub(super) parents: Vec<u32>,
    /// For each node, whether it is in the chosen scene.
    pub(super) in_scene: Vec<bool>,
    pub(super) rest: Locals,
    /// As a pose's matrices.
    pub(super) rest_matrices: Vec<Affine3A>,
    /// The box around the nodes' origins at rest.
    pub(super) rest_bounds: Option<Aabb>,
    /// Where each owner's numbers lie among a pose's values.
    pub(super) values: HashMap<Owner, Range<usize>>,
    /// For each skin, where its matrices start among those of all skins.
    pub(super) skin_starts: Vec<usize>,
    pub(super) scratch: Scratch,
}

impl ModelData {
    #[inline]
    pub(super) fn baked(&self, clip: usize) -> &Baked {
        let clip = &self.clips[clip];
        clip.baked.get_or_init(|| Baked::new(&clip.curves, &self.rest))
    }

    /// Adds a variant that so far changes nothing.
    pub fn add_variant(&mut self, name: Option<String>) {
        self.variants.push(Variant { name, parts: Vec::new() });
    }

    /// Does now what would otherwise allocate on the clip's first frame.
    pub fn prepare(&self, clip: usize) {
        self.baked(clip);
    }

    /// For each slot, whether it holds one of `roots` or a descendant of one.
    pub fn subtrees(&self, roots: &[usize]) -> Vec<bool> {
        let mut inside = vec![false; self.nodes.len()];
        for &root in roots {
            inside[self.nodes[root].slot] = true;
        }
        for (slot, &parent) in self.parents.iter().enumerate() {
            inside[slot] |= parent > 0 && inside[parent as usize - 1];
        }
        inside
    }

    /// Shows one scene, or every node if there is no such scene.
    pub(super) fn choose_scene(&mut self, scene: usize) {
        let inside = self.scenes.get(scene).map(|scene| self.subtrees(&scene.roots));
        let is_inside = |node: &ModelNode| inside.as_ref().is_none_or(|inside| inside[node.slot]);
        self.in_scene = self.nodes.iter().map(is_inside).collect();
        for camera in &mut self.cameras {
            camera.node = camera.carriers.iter().copied().find(|&node| self.in_scene[node]);
        }
    }

    /// Where a node's parent is in the model at rest.
    pub(super) fn rest_parent(&self, node: usize) -> &Affine3A {
        &self.rest_matrices[self.parents[self.nodes[node].slot] as usize]
    }
}
