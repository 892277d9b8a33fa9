//! Inverse kinematics: joints that turn towards a point, after the clips have had their say.

use std::f32::consts::{FRAC_PI_6, PI};
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::data::ModelData;
use super::fabrik::fabrik;
use super::playback::eased;
use super::pose::Pose;
use crate::error::{Result, ensure_finite, ensure_size};
use crate::math::Angle;
use crate::math::portable::{PortableFloat, PortableInverse, PortableQuat};

/// Bends a [`Model`](super::Model)'s pose towards a point in the world, whatever clips play.
///
/// Set one with [`Model::constrain`](super::Model::constrain).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Constraint {
    pub(crate) target: Vec3,
    pub(crate) weight: f32,
    pub(super) reaches: bool,
    direction: Option<Vec3>,
    limit: f32,
}

impl Constraint {
    /// IK: turns the joint's parent and grandparent, or the joints of a
    /// [chain](super::Model::constrain_chain), so that the joint lands on `target`.
    ///
    /// A limb that is too short points straight at the target, and never stretches.
    pub fn reach(target: impl Into<Vec3>) -> Self {
        Self { target: target.into(), weight: 1.0, reaches: true, direction: None, limit: PI }
    }

    /// Turns the joint to face `target`: first to the side, then up or down, so it never tilts.
    pub fn look_at(target: impl Into<Vec3>) -> Self {
        Self { reaches: false, ..Self::reach(target) }
    }

    /// How much it counts, from 0 (the clips alone) to 1, which is the default.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// A direction in the model's own coordinates.
    ///
    /// For [`reach`](Self::reach) it is the way that the elbow or knee points; by default the limb
    /// bends as the clips bend it. For [`look_at`](Self::look_at) it is the way that the joint
    /// faces in the rest pose; by default +Z, the front of a glTF model.
    pub fn pointing(self, direction: impl Into<Vec3>) -> Self {
        Self { direction: Some(direction.into()), ..self }
    }

    /// The furthest that it turns the joint, or swings the limb, from where the clips have it.
    ///
    /// With a limit, it lets go of a target that passes behind rather than snapping across.
    pub fn limit(self, angle: Angle) -> Self {
        Self { limit: angle.as_radians(), ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure_finite("a constraint's target", &self.target.to_array())?;
        ensure_finite("a constraint's weight", &[self.weight])?;
        ensure_finite("a constraint's direction", &self.direction.unwrap_or_default().to_array())?;
        ensure_size("a constraint's limit", self.limit)
    }

    /// The direction that is as far from `from` towards `to` as the limit allows.
    fn limited(&self, from: Vec3, to: Vec3) -> Vec3 {
        let angle = from.angle_between(to);
        if angle <= self.limit || self.limit >= PI {
            return to;
        }
        let behind = FRAC_PI_6.min(PI - self.limit);
        let allowed = self.limit * eased(((PI - angle) / behind).clamp(0.0, 1.0));
        from.cross(to)
            .try_normalize()
            .map_or(from, |axis| Quat::from_axis_angle(axis, allowed).rotate(from))
    }

    fn turn(&self, pose: &mut Pose, slot: usize, change: Quat) {
        pose.turn(slot, Quat::IDENTITY.portable_slerp(change, self.weight.clamp(0.0, 1.0)));
    }

    /// Works within the joint's parent, which takes care of any scale or mirror above it.
    fn turn_joint(
        &self,
        data: &ModelData,
        slot: usize,
        target: Vec3,
        pose: &mut Pose,
    ) -> Option<()> {
        let local = pose.locals.transform(slot);
        let from_rest =
            local.to_affine().matrix3 * data.rest_matrices[slot + 1].matrix3.portable_inverse();
        let front = (from_rest * self.direction.unwrap_or(Vec3::Z)).try_normalize()?;
        let up = (from_rest * Vec3::Y).try_normalize()?;
        let to_parent = pose.to_parent(data, slot);
        let wanted = (to_parent.transform_point3(target) - local.position).try_normalize()?;
        let wanted = self.limited(front, wanted);
        let aside = twist(up, front, wanted);
        self.turn(pose, slot, arc(aside.rotate(front), wanted)? * aside);
        Some(())
    }

    /// Opens the middle joint to the target's distance, then swings the whole limb onto it.
    pub(super) fn bend_limb(
        &self,
        data: &ModelData,
        [top, middle, end]: [usize; 3],
        target: Vec3,
        pose: &mut Pose,
    ) -> Option<()> {
        let to_parent = pose.to_parent(data, top);
        let place = |slot| to_parent.transform_point3(pose.place(slot));
        let (upper, lower) = (place(middle) - place(top), place(end) - place(middle));
        let wanted = to_parent.transform_point3(target) - place(top);
        let pole = to_parent.transform_vector3(self.direction.unwrap_or(Vec3::Z));

        let along = upper.try_normalize()?;
        let hinge = Some(along.cross(lower.try_normalize()?)).filter(|axis| axis.length() > 1e-3);
        let hinge = hinge.unwrap_or(pole.cross(along)).normalize_or(along.any_orthonormal_vector());
        let cosine = (wanted.length_squared() - upper.length_squared() - lower.length_squared())
            / (2.0 * upper.length() * lower.length());
        let bent = Quat::from_axis_angle(hinge, cosine.clamp(-1.0, 1.0).portable_acos())
            .rotate(along)
            * lower.length();

        let aim = self.limited((upper + lower).normalize_or(along), wanted.try_normalize()?);
        let mut swing = arc(upper + bent, aim)?;
        if self.direction.is_some() {
            // Across the limb, the middle joint points this way even when the limb is straight.
            swing = twist(aim, aim.cross(swing.rotate(hinge)), pole) * swing;
        }
        let to_middle = pose.to_parent(data, middle).matrix3 * to_parent.matrix3.portable_inverse();
        self.turn(pose, middle, arc(to_middle * lower, to_middle * bent)?);
        self.turn(pose, top, swing);
        Some(())
    }

    /// Finds places for the joints of a chain of any length, then turns each towards the next.
    fn bend_chain(&self, data: &ModelData, chain: &[usize], target: Vec3, pose: &mut Pose) {
        let mut places = std::mem::take(&mut pose.chain);
        places.clear();
        places.extend(chain.iter().map(|&slot| (pose.place(slot), 0.0)));
        let (top, end) = (places[0].0, places[chain.len() - 1].0);
        let wanted = (target - top).normalize_or_zero();
        let aim = self.limited((end - top).normalize_or(wanted), wanted);
        fabrik(&mut places, top + aim * top.distance(target), self.direction);

        let mut changes = std::mem::take(&mut pose.changes);
        changes.clear();
        for (pair, (wanted, _)) in chain.windows(2).zip(&places[1..]) {
            let to_parent = pose.to_parent(data, pair[0]);
            let from_joint = |to| to_parent.transform_vector3(to - pose.place(pair[0]));
            let change = arc(from_joint(pose.place(pair[1])), from_joint(*wanted));
            changes.push((pose.locals.transform(pair[0]), change.unwrap_or_default()));
            pose.turn(pair[0], change.unwrap_or_default());
            pose.recompose(data);
        }
        for (&slot, (before, change)) in chain.iter().zip(&changes) {
            pose.locals.set_transform(slot, before);
            self.turn(pose, slot, *change);
        }
        (pose.chain, pose.changes) = (places, changes);
    }
}

/// A constraint, and the slots of the joints that it works on, from the top down.
#[derive(Clone, Debug)]
pub(super) struct Limb {
    pub constraint: Constraint,
    pub chain: Arc<[usize]>,
}

impl Limb {
    /// Bends `pose`, whose matrices are up to date before and after.
    pub fn solve(&self, data: &ModelData, from_world: &Affine3A, pose: &mut Pose) {
        let Self { constraint, chain } = self;
        if constraint.weight <= 0.0 {
            return;
        }
        let target = from_world.transform_point3(constraint.target);
        match **chain {
            [joint] => _ = constraint.turn_joint(data, joint, target, pose),
            [top, middle, end] => _ = constraint.bend_limb(data, [top, middle, end], target, pose),
            _ => constraint.bend_chain(data, chain, target, pose),
        }
        pose.recompose(data);
    }
}

/// The shortest turn from one direction to another.
pub(super) fn arc(from: Vec3, to: Vec3) -> Option<Quat> {
    let (from, to) = (from.as_dvec3().try_normalize()?, to.as_dvec3().try_normalize()?);
    Some(glam::DQuat::from_rotation_arc(from, to).as_quat())
}

/// The turn about the unit `axis` that brings `from` nearest to `to`.
fn twist(axis: Vec3, from: Vec3, to: Vec3) -> Quat {
    let (from, to) = (from.reject_from_normalized(axis), to.reject_from_normalized(axis));
    Quat::from_axis_angle(axis, from.cross(to).dot(axis).portable_atan2(from.dot(to)))
}

#[cfg(test)]
mod tests {
    use super::super::{Model, ModelBuilder};
    use super::*;
    use crate::math::{Transform, degrees};

    /// A straight arm along +X, of bones 3 and 4 long, under a root of this scale.
    fn arm(scale: Vec3) -> Model {
        let mut builder = ModelBuilder::new();
        let mut parent = builder.node("root", None, Transform { scale, ..Transform::IDENTITY });
        for (name, x) in [("shoulder", 0.0), ("elbow", 3.0), ("hand", 4.0)] {
            let rest = Transform { position: Vec3::X * x, ..Transform::IDENTITY };
            parent = builder.node(name, Some(parent), rest);
        }
        builder.build().unwrap()
    }

    fn assert_at(model: &Model, node: &str, expected: [f32; 3]) {
        let found = Vec3::from(model.node_transform(node).unwrap().translation);
        assert!(found.abs_diff_eq(expected.into(), 1e-4), "{node} is at {found}");
    }

    #[test]
    fn a_limb_makes_a_three_four_five_triangle_towards_its_pole() {
        for scale in [Vec3::ONE, Vec3::new(-1.0, 1.0, 1.0)] {
            let mut model = arm(scale);
            model
                .constrain("hand", Constraint::reach([0.0, 5.0, 0.0]).pointing(Vec3::NEG_Z))
                .unwrap();
            assert_at(&model, "hand", [0.0, 5.0, 0.0]);
            assert_at(&model, "elbow", [0.0, 1.8, -2.4]);
        }
    }

    #[test]
    fn a_limb_neither_stretches_nor_breaks() {
        let mut model = arm(Vec3::ONE);
        model.constrain("hand", Constraint::reach([0.0, 0.0, 50.0])).unwrap();
        assert_at(&model, "hand", [0.0, 0.0, 7.0]);
        model.constrain("hand", Constraint::reach([0.0, 0.5, 0.0])).unwrap();
        assert_at(&model, "hand", [0.0, 1.0, 0.0]);
        for still in [Constraint::reach(Vec3::ZERO), Constraint::reach(Vec3::Y).weight(0.0)] {
            model.constrain("hand", still).unwrap();
            assert_at(&model, "hand", [7.0, 0.0, 0.0]);
        }
        assert!(model.constrain("shoulder", Constraint::reach(Vec3::Y)).is_err());
        assert!(model.constrain("hand", Constraint::reach(Vec3::NAN)).is_err());
    }

    /// Eight bones of length 1, straight along +X. The joints are named by number.
    fn tail() -> Model {
        let mut builder = ModelBuilder::new();
        let mut parent = builder.node("0", None, Transform::IDENTITY);
        for joint in 1..=8 {
            let rest = Transform { position: Vec3::X, ..Transform::IDENTITY };
            parent = builder.node(&joint.to_string(), Some(parent), rest);
        }
        builder.build().unwrap()
    }

    #[test]
    fn a_long_chain_reaches_whatever_is_in_range_even_straight_ahead() {
        let mut model = tail();
        for target in [[3.0, 4.0, 1.0], [5.0, 0.0, 0.0], [-2.0, 0.0, 0.0], [0.0, 7.9, 0.0]] {
            model.constrain_chain(0..=8, Constraint::reach(target)).unwrap();
            assert_at(&model, "8", target);
        }
        model.constrain_chain(0..=8, Constraint::reach([0.0, 0.0, 20.0])).unwrap();
        assert_at(&model, "3", [0.0, 0.0, 3.0]);
        model.constrain_chain(0..=8, Constraint::reach([0.0, 0.0, 20.0]).weight(0.5)).unwrap();
        assert_at(&model, "8", [32f32.sqrt(), 0.0, 32f32.sqrt()]);
        let bowed = Constraint::reach([6.0, 0.0, 0.0]).pointing(Vec3::NEG_Y);
        model.constrain_chain(0..=8, bowed).unwrap();
        assert!(model.node_transform("4").unwrap().translation.y < -2.0);
    }

    #[test]
    fn twist_bones_between_the_joints_of_a_chain_stay_straight() {
        let mut model = tail();
        let reach = Constraint::reach([0.0, 5.0, 0.0]).pointing(Vec3::NEG_Z);
        model.constrain_chain(["0", "3", "7"], reach).unwrap();
        assert_at(&model, "7", [0.0, 5.0, 0.0]);
        assert_at(&model, "1", [0.0, 0.6, -0.8]);
        let message = model.constrain_chain(["3", "1"], reach).unwrap_err().to_string();
        assert_eq!(message, "the joint \"1\" does not descend from the one before it in the chain");
        assert!(model.constrain_chain(["3"], reach).is_err());
    }

    #[test]
    fn a_look_keeps_the_head_level_and_within_its_limit() {
        let mut model = arm(Vec3::splat(2.0));
        let axes = |model: &Model| model.node_transform("shoulder").unwrap().matrix3 * 0.5;
        model.constrain("shoulder", Constraint::look_at([2.0, 2.0, 1.0])).unwrap();
        assert!(axes(&model).z_axis.abs_diff_eq(glam::vec3a(2.0, 2.0, 1.0) / 3.0, 1e-5));
        assert!(axes(&model).x_axis.y.abs() < 1e-5);
        model.constrain("shoulder", Constraint::look_at(Vec3::X).limit(degrees(30.0))).unwrap();
        assert!((axes(&model).z_axis.x - 0.5).abs() < 1e-5);
        let behind = Constraint::look_at([1e-3, 0.0, -1.0]).limit(degrees(30.0));
        model.constrain("shoulder", behind).unwrap();
        assert!(axes(&model).z_axis.x.abs() < 1e-3);
    }
}
