//! Feet that keep to uneven ground.

use std::fmt;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec2, Vec3, vec3};

use super::constraint::arc;
use super::data::ModelData;
use super::pose::Pose;
use super::{Constraint, Model, NameOrIndex};
use crate::error::{Error, Result};
use crate::math::portable::{PortableInverse, PortableQuat};
use crate::scene::{Handle, Property};

#[derive(Clone)]
pub(super) struct Planting {
    hips: usize,
    /// The slots of each leg's thigh, knee and foot.
    legs: Arc<[[usize; 3]]>,
    ground: Arc<dyn Fn(Vec2) -> f32 + Send + Sync>,
    weight: f32,
}

impl Model {
    /// Keeps its feet on uneven ground, whatever clips play.
    ///
    /// `ground` gives the height of the world at an x and z, and must always give the same. Clips
    /// are taken to be made for level ground at the model's y = 0. Each foot is raised or lowered
    /// by the difference, and tilted to the slope while it is down. The hips go down with the
    /// lowest foot, so that no leg has to stretch. Each leg is a thigh, a knee and a foot.
    ///
    /// ```no_run
    /// # use kinora::prelude::*;
    /// # fn rig(model: &mut Model) -> kinora::Result<()> {
    /// let legs = [["thigh.L", "knee.L", "foot.L"], ["thigh.R", "knee.R", "foot.R"]];
    /// model.plant_feet("hips", legs, |place| 0.2 * place.x.sin())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// If a joint does not exist, or does not descend from the one before it.
    pub fn plant_feet(
        &mut self,
        hips: impl Into<NameOrIndex>,
        legs: impl IntoIterator<Item = [impl Into<NameOrIndex>; 3]>,
        ground: impl Fn(Vec2) -> f32 + Send + Sync + 'static,
    ) -> Result<()> {
        let hips = hips.into();
        let legs = legs.into_iter().map(|leg| {
            let chain = self.chain([hips.clone()].into_iter().chain(leg.map(Into::into)))?;
            Ok([chain[1], chain[2], chain[3]])
        });
        let (legs, hips) = (legs.collect::<Result<_>>()?, self.slot(hips)?);
        self.adjust().1.planting =
            Some(Planting { hips, legs, ground: Arc::new(ground), weight: 1.0 });
        Ok(())
    }
}

impl Handle<Model> {
    /// How firmly its [planted feet](Model::plant_feet) keep to the ground, in 0..=1. Bring it to 0
    /// for a jump.
    pub fn planting(self) -> Property<f32> {
        let get = move |model: &Model| Some(model.adjustments.as_ref()?.planting.as_ref()?.weight);
        Property::new(
            self,
            "planting",
            move |scene| Some(get(scene.get(self)?).unwrap_or(0.0)),
            move |scene, weight: f32| match scene
                .get_mut(self)
                .and_then(|model| model.adjust().1.planting.as_mut())
            {
                Some(planting) if weight.is_finite() => planting.weight = weight,
                Some(_) => scene.fail_not_finite(self.id(), "planting"),
                None => scene.fail(Error::invalid(
                    "the model",
                    "has no planted feet; name them with Model::plant_feet",
                )),
            },
        )
    }
}

impl Planting {
    /// Bends `pose`, whose matrices are up to date before and after.
    pub fn solve(&self, data: &ModelData, world: &Affine3A, pose: &mut Pose) {
        let weight = self.weight.clamp(0.0, 1.0);
        let (from_world, floor) = (world.portable_inverse(), *world * pose.matrices[0]);
        // How far the ground under a foot lies above the level that the clips expect.
        let rise = |foot: Vec3| {
            let foot = world.transform_point3(foot);
            let level =
                floor.transform_point3(floor.portable_inverse().transform_point3(foot).with_y(0.0));
            Some(((self.ground)(Vec2::new(foot.x, foot.z)) - level.y) * weight)
                .filter(|rise| rise.is_finite())
        };
        let rises = self.legs.iter().filter_map(|leg| rise(pose.place(leg[2])));
        let Some(lowest) = rises.reduce(f32::min).filter(|_| weight > 0.0) else { return };
        let up = from_world.transform_vector3(Vec3::Y);
        let mut hips = pose.locals.transform(self.hips);
        hips.position += pose.to_parent(data, self.hips).transform_vector3(up * lowest);
        if !hips.position.is_finite() {
            return;
        }
        pose.locals.set_transform(self.hips, &hips);
        pose.recompose(data);

        for &[thigh, knee, foot] in &*self.legs {
            let (before, animated) = (*pose.matrix(foot), pose.place(foot) - up * lowest);
            let Some(rise) = rise(animated) else { continue };
            let size = world.transform_vector3(pose.place(foot) - pose.place(knee)).length();
            let lift = pose.matrices[0].portable_inverse().transform_point3(animated).y
                - data.rest_matrices[foot + 1].translation.y;
            let lift = floor.transform_vector3(Vec3::Y * lift.max(0.0)).length();
            let contact = (1.0 - 2.0 * lift / size).max(0.0) * weight;
            let slope = self.normal(world.transform_point3(animated), size * 0.1);
            let tilt = arc(up, from_world.transform_vector3(slope)).unwrap_or_default();
            let tilt = Quat::IDENTITY.portable_slerp(tilt, contact);

            let leg = [thigh, knee, foot];
            Constraint::reach(Vec3::ZERO).bend_limb(data, leg, animated + up * rise, pose);
            pose.recompose(data);
            // The foot is turned back to how the clip had it, and then tilted.
            let to_parent = pose.to_parent(data, foot);
            let wanted = to_parent * Affine3A::from_quat(tilt) * before;
            let change = wanted * (to_parent * *pose.matrix(foot)).portable_inverse();
            if change.is_finite() {
                pose.turn(foot, change.to_scale_rotation_translation().1);
                pose.recompose(data);
            }
        }
    }

    /// The way that the ground faces, measured over `span` to either side of `place`. The edge of
    /// a step would read as a wall, so the gentler side counts.
    fn normal(&self, place: Vec3, span: f32) -> Vec3 {
        let height = |offset: Vec2| (self.ground)(Vec2::new(place.x, place.z) + offset * span);
        let here = height(Vec2::ZERO);
        let rise = |axis: Vec2| {
            let (ahead, behind) = (height(axis) - here, here - height(-axis));
            if ahead.abs() < behind.abs() { ahead } else { behind }
        };
        vec3(-rise(Vec2::X), span, -rise(Vec2::Y)).normalize_or(Vec3::Y)
    }
}

impl fmt::Debug for Planting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Planting").field("weight", &self.weight).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::super::ModelBuilder;
    use super::*;
    use crate::math::Transform;
    use crate::scene::GraphicObject;

    /// Legs of two bones of length 1 with bent knees, at x = ±0.5, with the ankles at y = 0.1.
    fn biped(ground: fn(Vec2) -> f32, world: Affine3A) -> Model {
        let mut builder = ModelBuilder::new();
        let at = |x, y, z| Transform { position: vec3(x, y, z), ..Transform::IDENTITY };
        let hips = builder.node("hips", None, at(0.0, 1.7, 0.0));
        let legs = [("left", 0.5), ("right", -0.5)].map(|(name, x)| {
            let thigh = builder.node("", Some(hips), at(x, 0.0, 0.0));
            let knee = builder.node("", Some(thigh), at(0.0, -0.8, 0.6));
            [thigh, knee, builder.node(name, Some(knee), at(0.0, -0.8, -0.6))]
        });
        let mut model = builder.build().unwrap();
        model.plant_feet("hips", legs, ground).unwrap();
        model.refresh(&world);
        model
    }

    #[test]
    fn on_a_slope_each_foot_lands_and_tilts_and_the_hips_follow_the_lower() {
        let world = Affine3A::from_translation(vec3(2.0, 1.0, 0.0));
        let model = biped(|place| place.x * 0.5, world);
        let joint = |name| world * model.node_transform(name).unwrap();
        for (name, place) in [("left", [2.5, 1.35]), ("right", [1.5, 0.85]), ("hips", [2.0, 2.45])]
        {
            let place = glam::vec3a(place[0], place[1], 0.0);
            assert!(joint(name).translation.abs_diff_eq(place, 1e-4), "{name}");
        }
        let normal = glam::vec3a(-0.5, 1.0, 0.0).normalize();
        assert!(joint("left").matrix3.y_axis.abs_diff_eq(normal, 1e-4));
    }

    #[test]
    fn a_foot_at_the_edge_of_a_step_stays_level_and_no_ground_changes_nothing() {
        let model = biped(|place| if place.x > 0.45 { 0.3 } else { 0.0 }, Affine3A::IDENTITY);
        let foot = model.node_transform("left").unwrap();
        assert!(foot.abs_diff_eq(Affine3A::from_translation(vec3(0.5, 0.4, 0.0)), 1e-4));
        let model = biped(|_| f32::NAN, Affine3A::IDENTITY);
        assert_eq!(model.node_transform("hips").unwrap().translation.y, 1.7);
    }
}
