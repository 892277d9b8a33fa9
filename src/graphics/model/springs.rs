//! Secondary motion: bones that lag behind the body and swing back.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3};

use super::constraint::arc;
use super::data::ModelData;
use super::pose::Pose;
use super::{Model, NameOrIndex};
use crate::error::{Error, Result, ensure_finite, ensure_size};
use crate::math::portable::{PortableFloat, PortableInverse, PortableQuat};
use crate::math::{Angle, IndirectSort, Transform, degrees};

/// How a tail, an ear or a lock of hair swings. Give it to [`Model::set_springs`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct SpringBones {
    frequency: f32,
    damping: f32,
    gravity: Vec3,
    limit: Angle,
}

impl SpringBones {
    /// Bones that swing to and fro this many times a second: 2 is floppy and 6 is stiff.
    pub fn new(frequency: f32) -> Self {
        Self { frequency, damping: 0.25, gravity: Vec3::ZERO, limit: degrees(75.0) }
    }

    /// How soon they settle. At 1 they return without overshooting; the default is 0.25.
    pub fn damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }

    /// A pull on them in the world, such as gravity or wind, in units a second squared.
    pub fn gravity(self, gravity: impl Into<Vec3>) -> Self {
        Self { gravity: gravity.into(), ..self }
    }

    /// The furthest that each bends from where the clips have it. The default is 75°.
    pub fn limit(self, limit: Angle) -> Self {
        Self { limit, ..self }
    }

    fn check(&self) -> Result<()> {
        ensure_size("a spring's frequency", self.frequency)?;
        ensure_size("a spring's damping", self.damping)?;
        ensure_size("a spring's limit", self.limit.as_radians())?;
        ensure_finite("a spring's gravity", &self.gravity.to_array())
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Bone {
    slot: usize,
    /// Its far end, in its own coordinates.
    tip: Vec3,
    settings: SpringBones,
    /// Where its tip is in the world, once it has been stepped.
    particle: Option<Particle>,
    /// How far it is bent within its parent, and how far it was on the frame before.
    bend: Quat,
    last_bend: Quat,
    /// Its place in the world, bent, for its descendants.
    world: Affine3A,
}

#[derive(Clone, Copy, Debug)]
struct Particle {
    place: Vec3,
    velocity: Vec3,
    /// Where the clips had it.
    goal: Vec3,
}

#[derive(Debug, Default)]
pub(super) struct Springs {
    /// By slot, so parents first.
    pub bones: Vec<Bone>,
}

impl Model {
    /// Makes a joint and its descendants swing as the body moves, or with `None` stops that.
    ///
    /// The model's [`live`](crate::scene::Handle::live) stepper moves them, over any clips. A bone
    /// reaches to its first child; one with no child is as long as the bone that leads to it.
    ///
    /// # Errors
    ///
    /// If it has no such joint, the joint has no length, or a setting makes no sense.
    pub fn set_springs(
        &mut self,
        joint: impl Into<NameOrIndex>,
        settings: impl Into<Option<SpringBones>>,
    ) -> Result<()> {
        let (top, settings) = (self.find_node(joint)?, settings.into());
        settings.as_ref().map_or(Ok(()), SpringBones::check)?;
        let (data, adjustments) = self.adjust();
        let (inside, bones) = (data.subtrees(&[top]), &mut adjustments.springs.bones);
        bones.retain(|bone| !inside[bone.slot]);
        let Some(settings) = settings else { return Ok(()) };
        let others = bones.len();
        for (index, node) in data.nodes.iter().enumerate().filter(|(_, node)| inside[node.slot]) {
            let children = data.nodes.iter().filter(|child| child.parent == Some(index));
            let onward = node.rest.to_affine().matrix3.portable_inverse() * node.rest.position;
            let mut tips = children.map(|child| child.rest.position).chain([onward]);
            if let Some(tip) = tips.find(|tip| tip.try_normalize().is_some()) {
                let (slot, bend, world) = (node.slot, Quat::IDENTITY, Affine3A::IDENTITY);
                let particle = None;
                bones.push(Bone { slot, tip, settings, particle, bend, last_bend: bend, world });
            }
        }
        bones.indirect_sort_by_key(|bone| bone.slot);
        match bones.len() > others {
            true => Ok(()),
            false => Err(Error::invalid(format!("joint {top}"), "has no length, so cannot swing")),
        }
    }

    /// Moves the springs on by `seconds`, with the model placed at `world`.
    pub(crate) fn step_springs(&mut self, seconds: f32, world: &Affine3A) {
        if !self.has_springs() {
            return;
        }
        // Without its springs, the model gives the pose that they are drawn towards.
        let mut bones = std::mem::take(&mut self.adjust().1.springs.bones);
        for index in 0..bones.len() {
            let (above, [bone, ..]) = bones.split_at_mut(index) else { break };
            let mut lineage = self.ancestors(self.data.order[bone.slot]).filter_map(|node| {
                let slot = self.data.nodes[node].slot;
                Some(&above[above.binary_search_by_key(&slot, |bone| bone.slot).ok()?])
            });
            let pose = self.pose();
            let to_world = lineage
                .next()
                .map_or(*world, |above| above.world * pose.matrix(above.slot).portable_inverse());
            let parent = to_world * pose.matrices[self.data.parents[bone.slot] as usize];
            bone.step(seconds, &parent, self.locals().transform(bone.slot));
        }
        self.adjust().1.springs.bones = bones;
    }

    /// Bends the springs on as they were bending, for this part of a frame.
    pub(crate) fn extrapolate_springs(&mut self, fraction: f32) {
        if self.has_springs() {
            for bone in &mut self.adjust().1.springs.bones {
                let change =
                    Quat::IDENTITY.portable_slerp(bone.bend * bone.last_bend.inverse(), fraction);
                bone.bend = change * bone.bend;
            }
        }
    }

    pub(crate) fn has_springs(&self) -> bool {
        self.adjustments.as_ref().is_some_and(|own| !own.springs.is_empty())
    }
}

impl Bone {
    fn step(&mut self, seconds: f32, parent: &Affine3A, local: Transform) {
        let unbent = *parent * local.to_affine();
        let (joint, goal) = (Vec3::from(unbent.translation), unbent.transform_point3(self.tip));
        let before = self.particle.unwrap_or(Particle { place: goal, velocity: Vec3::ZERO, goal });
        self.last_bend = self.bend;
        let mut particle = before;
        if seconds > 0.0 {
            // Implicit Euler, which is stable at any stiffness and step. Damping is relative to
            // the body, so that a steady run does not hold the bones back.
            const SUBSTEPS: u8 = 4;
            let SpringBones { frequency, damping, gravity, limit } = self.settings;
            let (stiffness, drag) = ((TAU * frequency).squared(), 2.0 * damping * TAU * frequency);
            let (step, carried) = (seconds / f32::from(SUBSTEPS), (goal - before.goal) / seconds);
            for substep in 1..=SUBSTEPS {
                let goal = before.goal + carried * step * f32::from(substep);
                let pull = (goal - particle.place) * stiffness + carried * drag + gravity;
                particle.velocity = (particle.velocity + pull * step)
                    / (1.0 + drag * step + stiffness * step * step);
                particle.place += particle.velocity * step;
            }
            let to_parent = parent.matrix3.portable_inverse();
            let bend = arc(to_parent * (goal - joint), to_parent * (particle.place - joint));
            let (axis, angle) = bend.unwrap_or_default().to_axis_angle();
            self.bend = Quat::from_axis_angle(axis, angle.min(limit.as_radians()));
            let bent = Transform { rotation: self.bend * local.rotation, ..local };
            let place = (*parent * bent.to_affine()).transform_point3(self.tip);
            particle.velocity += (place - particle.place) / seconds;
            particle = Particle { place, goal, ..particle };
        }
        let bent = Transform { rotation: self.bend * local.rotation, ..local };
        self.world = *parent * bent.to_affine();
        self.particle = Some(particle).filter(|particle| particle.velocity.is_finite());
    }
}

impl Springs {
    pub fn is_empty(&self) -> bool {
        self.bones.is_empty()
    }

    /// Bends `pose`, whose matrices are up to date before and after.
    pub fn bend(&self, data: &ModelData, pose: &mut Pose) {
        if !self.is_empty() {
            self.bones.iter().for_each(|bone| pose.turn(bone.slot, bone.bend));
            pose.recompose(data);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::ModelBuilder;
    use super::*;

    /// A stalk of one bone that stands 1 high, and its tip's x on each of 600 frames of 1/120 s.
    fn sway(settings: SpringBones, body_x: fn(f32) -> f32) -> Vec<f32> {
        let mut builder = ModelBuilder::new();
        builder.node("stalk", None, Transform { position: Vec3::Y, ..Transform::IDENTITY });
        let mut model = builder.build().unwrap();
        model.set_springs("stalk", settings).unwrap();
        let frames = (0..600).map(|frame| {
            let body = Affine3A::from_translation(Vec3::X * body_x(frame as f32 / 120.0));
            model.step_springs(1.0 / 120.0, &body);
            model.node_transform("stalk").unwrap().transform_point3(Vec3::Y).x
        });
        frames.collect()
    }

    #[test]
    fn a_bone_lags_swings_at_its_frequency_and_settles() {
        let tips = sway(SpringBones::new(2.0).damping(0.1), |time| time);
        assert!(tips[12] < -0.05, "{}", tips[12]);
        let crossings = tips[2..235].windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count();
        assert_eq!(crossings, 7);
        assert!(tips[599].abs() < 1e-3);
    }

    #[test]
    fn a_pull_bends_it_by_the_pull_over_the_stiffness_and_no_further_than_its_limit() {
        let pulled = |pull| SpringBones::new(1.0).damping(1.0).gravity([pull, 0.0, 0.0]);
        assert!((sway(pulled(2.0), |_| 0.0)[599] - 2.0 / (TAU * TAU)).abs() < 1e-3);
        assert!((sway(pulled(1e4).limit(degrees(30.0)), |_| 0.0)[599] - 0.5).abs() < 1e-4);
        assert!(
            sway(SpringBones::new(1e6), |time| time * time * 1e3).iter().all(|x| x.abs() < 0.1)
        );
    }
}
