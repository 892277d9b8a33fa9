//! Reading and setting a model's pose.

use std::sync::Arc;

use glam::{Affine3A, Vec4};

use super::adjustments::{Adjustments, put};
use super::constraint::Limb;
use super::curve::Spot;
use super::data::ModelData;
use super::playback::Playback;
use super::source::{Source, Stop};
use super::track::Track;
use super::{Constraint, Model, NameOrIndex};
use crate::error::{Error, Result, ensure_finite};
use crate::math::Transform;
use crate::math::portable::PortableVec4;
use crate::time::Time;

/// Added to a node's index, it names a socket that moves and turns with the node, and has no scale.
pub(crate) const UNSCALED: usize = 1 << 30;

/// A pose is made in steps: clips on the whole body, overlays, values that were set one by one,
/// planted feet, constraints and springs. A clip that plays on the whole body takes back the values that it
/// animates.
impl Model {
    /// Poses the whole body as `clip` has it at `time`, holding the clip's end beyond that.
    /// Whatever the clip does not animate is at rest.
    ///
    /// # Errors
    ///
    /// If it has no such clip, or the time is negative or not finite.
    pub fn set_clip(&mut self, clip: impl Into<NameOrIndex>, time: impl Into<Time>) -> Result<()> {
        let stop = Stop::new(self.find_clip(clip)?);
        let cursor = time.into().checked("the time in a clip")?;
        self.cut_to(Track { cursor, ..Track::new(Source::Clip(stop)) });
        self.adjustments.iter_mut().for_each(|own| own.orders.interrupted = None);
        Ok(())
    }

    /// The index of the clip that plays on the whole body, and the time in it. In a cross-fade it
    /// is the clip being faded to, and in a blend the one with the greater share.
    pub fn playing(&self) -> Option<(usize, Time)> {
        self.playback.current.as_ref().map(|track| track.position(&self.data))
    }

    /// Stops every clip and forgets the values that were set one by one. Constraints stay.
    pub fn reset_pose(&mut self) {
        self.playback.clone_from(&Playback::default());
        self.adjustments.iter_mut().for_each(|adjustments| adjustments.clear_pose());
        self.invalidate();
    }

    /// From a node's coordinates to the model's own, in the pose as it is now.
    ///
    /// The node's place in the world is [`Scene::world`](crate::scene::Scene::world) times this.
    ///
    /// # Errors
    ///
    /// If it has no such node.
    pub fn node_transform(&self, node: impl Into<NameOrIndex>) -> Result<Affine3A> {
        Ok(*self.pose().matrix(self.slot(node)?))
    }

    /// The [`node_transform`](Self::node_transform) of every node, by index.
    #[inline]
    pub fn node_transforms(&self) -> impl ExactSizeIterator<Item = &Affine3A> {
        let pose = self.pose();
        self.data.nodes.iter().map(|node| pose.matrix(node.slot))
    }

    /// A node's placement within its parent, in the pose as it is now.
    ///
    /// # Errors
    ///
    /// If it has no such node.
    pub fn local_transform(&self, node: impl Into<NameOrIndex>) -> Result<Transform> {
        Ok(self.locals().transform(self.slot(node)?))
    }

    /// Places a node within its parent.
    ///
    /// # Errors
    ///
    /// If it has no such node, or a number is not finite.
    pub fn set_local_transform(
        &mut self,
        node: impl Into<NameOrIndex>,
        to: Transform,
    ) -> Result<()> {
        let slot = self.slot(node)?;
        let parts = [
            (Spot::Position(slot), to.position.extend(0.0)),
            (Spot::Rotation(slot), to.rotation.into()),
            (Spot::Scale(slot), to.scale.extend(0.0)),
        ];
        ensure_finite(
            "a node's placement",
            parts.map(|(_, value)| value.to_array()).as_flattened(),
        )?;
        parts.into_iter().for_each(|(spot, value)| self.set_value(spot, value));
        Ok(())
    }

    /// The weight of each morph target of a node's meshes, in the pose as it is now.
    ///
    /// # Errors
    ///
    /// If it has no such node.
    pub fn morph_weights(&self, node: impl Into<NameOrIndex>) -> Result<&[f32]> {
        Ok(&self.pose().locals.values[self.data.nodes[self.find_node(node)?].weights.clone()])
    }

    /// Sets the weight of one morph target of a node's meshes: 0 for none of it, 1 for all.
    ///
    /// # Errors
    ///
    /// If it has no such node or target, or the weight is not finite.
    pub fn set_morph_weight(
        &mut self,
        node: impl Into<NameOrIndex>,
        target: usize,
        weight: f32,
    ) -> Result<()> {
        let spot = self.morph_spot(self.find_node(node)?, target)?;
        ensure_finite("a morph weight", &[weight])?;
        self.set_value(spot, Vec4::splat(weight));
        Ok(())
    }

    /// Whether a node's meshes and lights are drawn: it is in the scene, and neither it nor an
    /// ancestor is hidden.
    ///
    /// # Errors
    ///
    /// If it has no such node.
    pub fn is_node_visible(&self, node: impl Into<NameOrIndex>) -> Result<bool> {
        Ok(self.surface().shown[self.find_node(node)?])
    }

    /// Shows or hides the meshes and lights of a node and its descendants. They still animate.
    ///
    /// # Errors
    ///
    /// If it has no such node.
    pub fn set_node_visible(&mut self, node: impl Into<NameOrIndex>, visible: bool) -> Result<()> {
        let node = self.find_node(node)?;
        let hidden = &mut self.adjust().1.hidden;
        hidden.retain(|&other| other != node);
        hidden.extend((!visible).then_some(node));
        Ok(())
    }

    /// Gives a joint a constraint in place of any that it had, or with `None` frees it.
    ///
    /// # Errors
    ///
    /// If it has no such joint, the constraint makes no sense, or a joint that is to reach has no
    /// grandparent.
    pub fn constrain(
        &mut self,
        joint: impl Into<NameOrIndex>,
        constraint: impl Into<Option<Constraint>>,
    ) -> Result<()> {
        let joint = joint.into();
        let end = self.find_node(joint.clone())?;
        let parent = |node: usize| self.data.nodes[node].parent;
        match constraint.into() {
            None => {
                let slot = self.data.nodes[end].slot;
                put(&mut self.adjust().1.constraints, slot, None);
                Ok(())
            }
            Some(constraint) if !constraint.reaches => {
                self.put_limb(self.chain([end])?, constraint)
            }
            Some(constraint) => {
                match parent(end).and_then(|middle| Some((parent(middle)?, middle))) {
                    Some((top, middle)) => self.constrain_chain([top, middle, end], constraint),
                    None => Err(Error::invalid(
                        format!("the joint {:?}", joint.to_string()),
                        "has no grandparent, so it is not the end of a two-bone limb",
                    )),
                }
            }
        }
    }

    /// IK over any number of joints, listed from the top down: those before the last turn so that
    /// the last [reaches](Constraint::reach) the target. The constraint belongs to the last.
    ///
    /// Joints that lie between two, such as twist bones, do not bend.
    ///
    /// # Errors
    ///
    /// If there are fewer than two joints, one does not exist or does not descend from the one
    /// before it, or the constraint is not a reach.
    pub fn constrain_chain(
        &mut self,
        joints: impl IntoIterator<Item = impl Into<NameOrIndex>>,
        constraint: Constraint,
    ) -> Result<()> {
        let chain = self.chain(joints)?;
        if chain.len() < 2 || !constraint.reaches {
            return Err(Error::invalid("a chain", "needs two or more joints, and a `reach`"));
        }
        self.put_limb(chain, constraint)
    }

    /// The slots of `joints`, each of which must descend from the one before.
    pub(super) fn chain(
        &self,
        joints: impl IntoIterator<Item = impl Into<NameOrIndex>>,
    ) -> Result<Arc<[usize]>> {
        let mut above = None;
        let slots = joints.into_iter().map(Into::into).map(|joint: NameOrIndex| {
            let node = self.find_node(joint.clone())?;
            match above.replace(node).is_none_or(|above| self.descends(node, above)) {
                true => Ok(self.data.nodes[node].slot),
                false => Err(Error::invalid(
                    format!("the joint {:?}", joint.to_string()),
                    "does not descend from the one before it in the chain",
                )),
            }
        });
        slots.collect()
    }

    /// A node's parent, that one's parent, and so on.
    pub(super) fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        let parent = |&node: &usize| self.data.nodes[node].parent;
        std::iter::successors(parent(&node), parent)
    }

    pub(super) fn descends(&self, node: usize, ancestor: usize) -> bool {
        self.ancestors(node).any(|above| above == ancestor)
    }

    fn put_limb(&mut self, chain: Arc<[usize]>, constraint: Constraint) -> Result<()> {
        constraint.check()?;
        let end = chain[chain.len() - 1];
        put(&mut self.adjust().1.constraints, end, Some(Limb { constraint, chain }));
        Ok(())
    }

    fn limb(&self, node: usize) -> Option<&Limb> {
        let slot = self.data.nodes.get(node)?.slot;
        let constraints = &self.adjustments.as_ref()?.constraints;
        constraints.iter().find(|(own, _)| *own == slot).map(|(_, limb)| limb)
    }

    pub(crate) fn constraint(&self, node: usize) -> Option<Constraint> {
        self.limb(node).map(|limb| limb.constraint)
    }

    /// Changes the constraint that a joint has, keeping its chain.
    pub(crate) fn change_constraint(
        &mut self,
        node: usize,
        change: impl FnOnce(&mut Constraint),
    ) -> Result<()> {
        let Limb { mut constraint, chain } = self.limb(node).cloned().ok_or_else(|| {
            let problem = "has no constraint; give it one with Model::constrain";
            Error::invalid(format!("joint {node}"), problem)
        })?;
        change(&mut constraint);
        self.put_limb(chain, constraint)
    }

    pub(crate) fn is_hidden(&self, node: usize) -> bool {
        self.hidden().contains(&node)
    }

    pub(crate) fn slot(&self, node: impl Into<NameOrIndex>) -> Result<usize> {
        Ok(self.data.nodes[self.find_node(node)?].slot)
    }

    fn morph_spot(&self, node: usize, target: usize) -> Result<Spot> {
        let weights = &self.data.nodes[node].weights;
        weights.clone().nth(target).map(Spot::Value).ok_or_else(|| {
            let what = format!("the morph target of node {node}");
            Error::out_of_range(what, target as u64, weights.len() as u64)
        })
    }

    pub(crate) fn value(&self, spot: Spot) -> Vec4 {
        self.locals().get(spot)
    }

    pub(crate) fn set_value(&mut self, spot: Spot, value: Vec4) {
        let is_rotation = matches!(spot, Spot::Rotation(_));
        self.adjust().1.set(
            spot,
            if is_rotation { value.portable_try_normalize().unwrap_or(Vec4::W) } else { value },
        );
    }

    /// Plays `track` alone on the whole body.
    #[inline]
    pub(crate) fn cut_to(&mut self, track: Track) {
        self.interrupt();
        self.yield_to(&track.source);
        self.playback.cut_to(track);
        self.invalidate();
    }

    /// Lets the clips of `source` take back the values that they animate.
    #[inline]
    pub(crate) fn yield_to(&mut self, source: &Source) {
        if let Some(adjustments) = &mut self.adjustments {
            adjustments.yield_to(&self.data, source);
        }
    }

    pub(crate) fn playback(&self) -> &Playback {
        &self.playback
    }

    pub(crate) fn playback_mut(&mut self) -> (&ModelData, &mut Playback) {
        self.invalidate();
        (&self.data, &mut self.playback)
    }

    pub(crate) fn adjust(&mut self) -> (&ModelData, &mut Adjustments) {
        self.invalidate();
        (&self.data, self.adjustments.get_or_insert_default())
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::super::{Channel, Clip, ModelBuilder};
    use super::*;
    use crate::draw::{Influences, Mesh, MeshData, MorphTarget};
    use crate::math::color::WHITE;
    use crate::scene::{GraphicObject, Scene};

    /// A triangle whose second corner hangs from "tip", and whose third can be morphed upwards.
    fn flag() -> Model {
        let mut builder = ModelBuilder::new();
        let base = builder.node("base", None, Transform::IDENTITY);
        let tip =
            builder.node("tip", Some(base), Transform { position: Vec3::X, ..Transform::IDENTITY });
        let mut data = MeshData::new([Vec3::ZERO, Vec3::X * 2.0, Vec3::Y], [0, 1, 2]);
        let on = |joint| Influences { joints: [joint, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] };
        data.influences = vec![vec![on(0), on(1), on(0)]];
        let positions = vec![Vec3::ZERO, Vec3::ZERO, Vec3::Y];
        data.morph_targets.push(MorphTarget { positions, normals: Vec::new() });
        let skin = builder.skin([base, tip]);
        builder.skinned_mesh(tip, skin, Mesh::new(data).unwrap(), WHITE);
        let drop = Quat::from_rotation_z(-std::f32::consts::FRAC_PI_2);
        builder.clip(
            Clip::new("drop").rotation(tip, Channel::linear([(0.0, Quat::IDENTITY), (1.0, drop)])),
        );
        builder.build().unwrap()
    }

    fn assert_bounds(model: &Model, min: [f32; 3], max: [f32; 3]) {
        let (exact, quick) = (model.posed_bounds().unwrap(), model.bounds().unwrap());
        assert!(
            exact.min.abs_diff_eq(min.into(), 1e-5) && exact.max.abs_diff_eq(max.into(), 1e-5),
            "{exact:?}"
        );
        assert!(quick.min.cmple(exact.min + 1e-5).all() && quick.max.cmpge(exact.max - 1e-5).all());
    }

    #[test]
    fn vertices_follow_clips_and_morphs_within_the_quick_bounds() {
        let mut model = flag();
        assert_bounds(&model, [0.0; 3], [2.0, 1.0, 0.0]);
        model.set_clip("drop", 7.0).unwrap();
        model.set_morph_weight("tip", 0, 3.0).unwrap();
        assert_bounds(&model, [0.0, -1.0, 0.0], [1.0, 4.0, 0.0]);
        model.reset_pose();
        assert_bounds(&model.fit(8.0), [-4.0, -2.0, 0.0], [4.0, 2.0, 0.0]);
    }

    #[test]
    fn a_clip_takes_back_only_what_it_animates() {
        let mut model = flag();
        let set =
            Transform { position: Vec3::Z, rotation: Quat::from_rotation_x(1.0), scale: Vec3::ONE };
        model.set_local_transform("tip", set).unwrap();
        model.set_clip("drop", 0.0).unwrap();
        assert_eq!(
            model.local_transform("tip").unwrap(),
            Transform { rotation: Quat::IDENTITY, ..set }
        );
    }

    #[test]
    fn hiding_a_node_hides_its_descendants() {
        let mut model = flag();
        model.set_node_visible("base", false).unwrap();
        assert!(!model.is_node_visible("tip").unwrap() && model.bounds().is_none());
        model.clone_from(&flag());
        assert_eq!(model.posed_vertices().count(), 3);
    }

    #[test]
    fn bad_values_are_refused() {
        let mut model = flag();
        assert!(model.set_clip("drop", f32::NAN).is_err());
        assert!(model.set_morph_weight("tip", 1, 0.0).is_err());
        assert!(model.set_morph_weight("tip", 0, f32::NAN).is_err());
        assert!(model.clone().with_marker("drop", 1.5, "late").is_err());
        for size in [0.0, -1.0, f32::NAN] {
            let mut scene = Scene::new();
            scene.add(model.clone().fit(size));
            assert!(scene.take_error().is_err());
        }
    }
}
