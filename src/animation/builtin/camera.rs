//! Moving cameras, and changing what they take in.

use glam::{Quat, Vec3};

use super::Tween;
use super::verbs::pose;
use crate::animation::{Blend, Motion};
use crate::error::{Error, Result, ensure_finite};
use crate::graphics::{Camera, Frustum};
use crate::math::portable::{PortableFloat, PortableInverse, PortableQuat};
use crate::math::{Aabb, Angle, Ease, Interpolate, IntoPosition, Transform};
use crate::scene::{Handle, NodeId, NodeProperties, Property, Scene, Target};
use crate::time::Time;

const SMOOTH: Ease = Ease::SineInOut;

/// Camera moves. Each lasts a second and eases at both ends, and positions and directions are in
/// the coordinates of the camera's parent. To track a moving node, see
/// [`aim_at`](super::NodeVerbs::aim_at) and [`follow`](super::NodeVerbs::follow).
impl Handle<Camera> {
    /// Moves to a position, direction and up.
    pub fn fly_to(
        self,
        position: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        up: impl Into<Vec3>,
    ) -> Tween<Transform> {
        let (direction, up) = (direction.into(), up.into());
        let to = Transform {
            position: position.into(),
            rotation: Transform::facing(direction, up),
            scale: Vec3::ONE,
        };
        let check = ensure_finite(
            "the camera's direction or up",
            [direction, up].map(Into::<[f32; 3]>::into).as_flattened(),
        );
        pose(self.id()).to(to).ease(SMOOTH).provided(check)
    }

    /// Turns to look at a point, with +Y up.
    pub fn look_at<Kind>(self, point: impl IntoPosition<Kind>) -> Tween<Transform> {
        let point = point.into_position();
        let turn = move |start: &Transform, t| {
            let rotation =
                start.rotation.interpolate(&Transform::facing(point - start.position, Vec3::Y), t);
            Transform { rotation, ..*start }
        };
        let write =
            move |scene: &mut Scene, to: Transform| self.rotation().write(scene, to.rotation);
        Property::new(self, "rotation", move |scene| scene.transform(self), write)
            .along(turn)
            .ease(SMOOTH)
            .provided(ensure_finite("the point to look at", &point.to_array()))
    }

    /// Circles the Y axis, anticlockwise as seen from above, turning as it goes.
    pub fn orbit(self, angle: Angle) -> Tween<Transform> {
        self.orbit_around(Vec3::ZERO, Vec3::Y, angle)
    }

    /// Circles any axis through `center`, turning as it goes.
    pub fn orbit_around(
        self,
        center: impl Into<Vec3>,
        axis: impl Into<Vec3>,
        angle: Angle,
    ) -> Tween<Transform> {
        let (center, axis) = (center.into(), axis.into().normalize());
        let swing = move |start: &Transform, t| {
            let turn = Quat::from_axis_angle(axis, (angle * t).as_radians());
            Transform {
                position: center + turn.rotate(start.position - center),
                rotation: turn * start.rotation,
                ..*start
            }
        };
        pose(self.id()).relative(swing).ease(SMOOTH)
    }

    /// Moves `distance` in the direction in which it looks.
    pub fn dolly(self, distance: f32) -> Tween<Transform> {
        let push = move |start: &Transform, t| Transform {
            position: start.position + start.rotation.rotate(Vec3::NEG_Z) * distance * t,
            ..*start
        };
        pose(self.id()).relative(push).ease(SMOOTH)
    }

    /// Makes things `factor` times as large, through the frustum that hangs from the camera.
    pub fn zoom(self, factor: f32) -> CameraMove {
        CameraMove::new(self, Aim::Zoom(factor))
    }

    /// Moves, without turning, until these nodes as they are then fill the picture with a small
    /// margin. An orthographic frustum that hangs from the camera is zoomed to match.
    pub fn fit(self, nodes: impl IntoIterator<Item = impl Into<NodeId>>) -> CameraMove {
        CameraMove::new(self, Aim::Fit(nodes.into_iter().map(Into::into).collect()))
    }
}

impl Handle<Frustum> {
    /// The whole frustum. Tween it to change the field of view or the kind of projection.
    pub fn shape(self) -> Property<Frustum> {
        Property::of(self, "shape", |frustum| *frustum, |frustum, to| *frustum = to)
    }

    /// Makes things `factor` times as large, at what looks like a steady rate.
    pub fn zoom(self, factor: f32) -> Tween<Frustum> {
        self.shape().relative(move |start, t| start.zoomed(factor.portable_powf(t))).ease(SMOOTH)
    }
}

/// A camera move that also needs the camera's frustum.
#[derive(Clone, Debug)]
#[must_use = "an animation does nothing until it is played"]
pub struct CameraMove {
    camera: Handle<Camera>,
    aim: Aim,
    duration: Time,
    ease: Ease,
    frustum: Option<Handle<Frustum>>,
    /// The frustum at the start, and how much it is zoomed by the end.
    zoom: Option<(Frustum, f32)>,
    path: Option<[Vec3; 2]>,
}

#[derive(Clone, Debug)]
enum Aim {
    Zoom(f32),
    Fit(Vec<NodeId>),
}

impl CameraMove {
    const MARGIN: f32 = 1.15;

    fn new(camera: Handle<Camera>, aim: Aim) -> Self {
        Self {
            camera,
            aim,
            duration: Time::millis(1000),
            ease: SMOOTH,
            frustum: None,
            zoom: None,
            path: None,
        }
    }

    /// Sets how long it lasts.
    pub fn over(self, duration: impl Into<Time>) -> Self {
        Self { duration: duration.into(), ..self }
    }

    /// Sets how its progress follows its time.
    pub fn ease(self, ease: impl Into<Ease>) -> Self {
        Self { ease: ease.into(), ..self }
    }

    /// Works out where the camera must stand, and for a parallel projection how it must zoom.
    fn frame(
        &mut self,
        scene: &Scene,
        frustum: Frustum,
        boxes: impl Iterator<Item = Aabb>,
    ) -> Option<()> {
        let view = Camera::view_from(&scene.world(self.camera)?);
        let corners: Vec<_> =
            boxes.flat_map(|one| one.corners()).map(|c| view.transform_point3(c)).collect();
        let center = Aabb::of_points(corners.iter().copied())?.center();
        let [width, height] = scene.size().map(|side| side as f32);
        // Half the window is `base + slope × distance`.
        let [base, further] = [0.0, 1.0].map(|at| frustum.window(at, width / height).size() / 2.0);
        let slope = further - base;
        let reach = |corner: &Vec3| (*corner - center).truncate().abs() * Self::MARGIN;

        let mut shift = center.with_z(0.0);
        if slope.y > 0.0 {
            let back = |corner: &Vec3| {
                corner.z + ((reach(corner) - base) / slope).max_element().max(frustum.near())
            };
            shift.z = corners.iter().map(back).fold(f32::MIN, f32::max);
        } else {
            let widest = corners
                .iter()
                .map(|corner| (reach(corner) / base).max_element())
                .fold(0.0, f32::max);
            self.zoom = (widest > 0.0).then(|| (frustum, widest.recip()));
        }
        let to_parent = scene
            .parent(self.camera)
            .and_then(|parent| scene.world(parent))
            .unwrap_or_default()
            .portable_inverse();
        let start = scene.position(self.camera)?;
        self.path =
            Some([start, start + (to_parent * view.portable_inverse()).transform_vector3(shift)]);
        Some(())
    }
}

impl Motion for CameraMove {
    fn duration(&self) -> Time {
        self.duration
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        scene.require(self.camera)?;
        self.ease.check()?;
        self.duration.checked("the duration of a camera move")?;
        self.frustum = scene.children(self.camera).find_map(|child| scene.downcast(child));
        match &self.aim {
            _ if self.frustum.is_none() => {
                Err(Error::invalid("the camera", "has no frustum among its children"))
            }
            Aim::Zoom(factor) if !(factor.is_finite() && *factor > 0.0) => Err(Error::invalid(
                "the camera's zoom",
                format!("is {factor}, and must be above zero"),
            )),
            Aim::Fit(nodes) => match nodes.iter().find(|&&node| !scene.contains(node)) {
                Some(node) => {
                    Err(Error::Stale { what: format!("{node:?}, which the camera is to fit,") })
                }
                None => Ok(()),
            },
            Aim::Zoom(_) => Ok(()),
        }
    }

    fn begin(&mut self, scene: &Scene) {
        let Some(&frustum) = self.frustum.and_then(|frustum| scene.get(frustum)) else { return };
        match self.aim.clone() {
            Aim::Zoom(factor) => self.zoom = Some((frustum, factor)),
            Aim::Fit(nodes) => {
                _ = self.frame(scene, frustum, nodes.iter().filter_map(|&node| scene.bounds(node)))
            }
        }
    }

    fn apply(&self, time: Time, scene: &mut Scene) {
        let progress = self.ease.apply(time.fraction_of(self.duration));
        if let Some([from, to]) = self.path {
            self.camera.position().write(scene, from.lerp(to, progress));
        }
        if let Some(((start, factor), frustum)) =
            self.zoom.zip(self.frustum.and_then(|own| scene.get_mut(own)))
        {
            *frustum = start.zoomed(factor.portable_powf(progress));
        }
    }

    fn target(&self) -> Option<Target> {
        self.frustum
            .filter(|_| self.blend() == Blend::Relative)
            .map(|frustum| frustum.shape().target())
    }

    fn blend(&self) -> Blend {
        if matches!(self.aim, Aim::Zoom(_)) { Blend::Relative } else { Blend::Absolute }
    }

    fn add_change(&self, time: Time, sign: f32, scene: &mut Scene) {
        let progress = self.ease.apply(time.fraction_of(self.duration));
        if let (&Aim::Zoom(factor), Some(frustum)) =
            (&self.aim, self.frustum.and_then(|own| scene.get_mut(own)))
        {
            *frustum = frustum.zoomed(factor.portable_powf(sign * progress));
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;
    use crate::graphics::Solid;
    use crate::math::degrees;
    use crate::scene::Place;

    /// Where `point` is seen, in device coordinates, once a camera at z = 10 has made its move.
    fn seen<M: Motion>(
        frustum: Frustum,
        point: Vec3,
        make: impl FnOnce(&mut Scene, Handle<Camera>) -> M,
    ) -> Vec3 {
        let mut scene = Scene::new();
        let camera = scene.add(Camera.at(0.0, 0.0, 10.0));
        let frustum = scene.add_to(camera, frustum);
        let mut motion = make(&mut scene, camera);
        motion.bind(&scene).unwrap();
        motion.begin(&scene);
        motion.apply(motion.duration(), &mut scene);
        let eye = Camera::view_from(&scene.world(camera).unwrap()).transform_point3(point);
        (scene.get(frustum).unwrap().projection(16.0 / 9.0).project_point3(eye).with_z(0.0) * 1e3)
            .round()
            / 1e3
    }

    fn wide() -> Frustum {
        Frustum::perspective(degrees(90.0), 0.1, 100.0)
    }

    #[test]
    fn each_move_ends_where_geometry_says() {
        let half_up = vec3(0.0, 0.5, 0.0);
        assert_eq!(seen(wide(), vec3(5.0, 2.5, 0.0), |_, c| c.orbit(degrees(90.0))), half_up);
        assert_eq!(seen(wide(), Vec3::Y, |_, c| c.dolly(8.0)), half_up);
        assert_eq!(seen(wide(), Vec3::Y, |_, c| c.zoom(5.0)), half_up);
        assert_eq!(seen(wide(), Vec3::ONE, |_, c| c.look_at(Vec3::ONE)), Vec3::ZERO);
        assert_eq!(
            seen(wide(), Vec3::Z, |_, c| c.fly_to([2.0, 0.0, 0.0], Vec3::NEG_X, Vec3::Z)),
            half_up
        );
    }

    #[test]
    fn fitting_leaves_the_margin_under_either_projection() {
        for frustum in [wide(), Frustum::orthographic(1.0, 0.0, 100.0)] {
            let top = seen(frustum, vec3(20.0, 7.0, 1.0), |scene, camera| {
                camera.fit([scene.add(Solid::cuboid(2.0, 4.0, 2.0).at(20.0, 5.0, 0.0))])
            });
            assert_eq!(top, vec3(0.0, 0.87, 0.0));
        }
    }
}
