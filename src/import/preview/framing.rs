//! Where a camera must stand to take in a set of points.

use glam::{Quat, UVec2, Vec2, Vec3};

use crate::graphics::Frustum;
use crate::math::portable::{PortableFloat, PortableQuat};
use crate::math::{Aabb, Angle, degrees, radians};

/// The usual vertical field: a mild perspective, like a portrait lens.
pub(super) const FIELD: Angle = degrees(24.0);
/// How much of the picture's width or height the points take up.
const FILL: f32 = 0.88;

/// How the points are to be seen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outlook {
    pub azimuth: Angle,
    pub elevation: Angle,
    pub zoom: f32,
    pub field: Angle,
    pub orthographic: bool,
    /// Whether the fit must hold from every azimuth.
    pub all_round: bool,
    /// The picture's width over its height.
    pub aspect: f32,
    /// What the camera circles.
    pub center: Vec3,
    /// The point by which the model is placed.
    pub anchor: Vec3,
}

/// A camera's place, and a frustum for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Framing {
    center: Vec3,
    anchor: Vec3,
    /// From the centre, in the camera's own axes.
    eye: Vec3,
    azimuth: Angle,
    tilt: Quat,
    pub frustum: Frustum,
    /// The box around the points.
    pub(super) bounds: Aabb,
    /// In a parallel projection, half the width and height of what it must take in.
    half: Option<Vec2>,
    /// The size in pixels that would hold the points, if the picture does not.
    pub needed_size: Option<UVec2>,
}

/// Where a model lies in a picture, for an engine that will place the picture in its stead.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Layout {
    /// Its anchor, as shares of the picture's size from the top left.
    pub pivot: Option<Vec2>,
    pub pixels_per_unit: Option<f32>,
}

impl Framing {
    /// Fits the points that `visit` passes to its argument, which lie within `bounds`.
    ///
    /// Each side of a frustum is a plane with a known normal, so the closest fit follows from how
    /// far the points reach along six directions.
    pub(super) fn fit(
        outlook: Outlook,
        bounds: Aabb,
        visit: impl FnOnce(&mut dyn FnMut(Vec3)),
    ) -> Self {
        let Outlook { center, anchor, azimuth, .. } = outlook;
        let tilt = Quat::from_rotation_x(-outlook.elevation.as_radians());
        let rotation = Quat::from_rotation_y(outlook.azimuth.as_radians()) * tilt;
        let window = Vec2::new(outlook.aspect, 1.0) * FILL;
        let slope = window * (outlook.field.as_radians() / 2.0).portable_tan();
        let lean = if outlook.orthographic { Vec2::ZERO } else { slope };
        let (across, up) = (Vec3::Z * lean.x, Vec3::Z * lean.y);
        let directions =
            [across + Vec3::X, across - Vec3::X, up + Vec3::Y, up - Vec3::Y, Vec3::Z, -Vec3::Z]
                .map(|direction| rotation.rotate(direction));
        let level = directions.map(|direction| direction.with_y(0.0).length());
        let mut reach = [f32::MIN; 6];
        visit(&mut |point| {
            let point = point - center;
            let radius = point.with_y(0.0).length();
            for ((reach, direction), level) in reach.iter_mut().zip(directions).zip(level) {
                *reach = reach.max(match outlook.all_round {
                    true => direction.y * point.y + level * radius,
                    false => direction.dot(point),
                });
            }
        });
        let [right, left, top, bottom, front, back] = reach;
        let middle = Vec2::new(right - left, top - bottom) / 2.0;
        let half = Vec2::new(right + left, top + bottom) / 2.0;
        // A lone point has no size to go by.
        let size = Some(bounds.size().length()).filter(|&size| size > 0.0).unwrap_or(1.0);
        let distance = match outlook.orthographic {
            true => front + 2.0 * size,
            false => (half / slope).max_element().max(front + 0.1 * size),
        };
        // The planes leave room for the player's camera to move in and out.
        let (near, far) = ((distance - front) * 0.1, (distance + back + size) * 8.0);
        let frustum = match outlook.orthographic {
            true => Frustum::orthographic(
                (2.0 * half / window).max_element().max(size * 1e-3),
                near,
                far,
            ),
            false => Frustum::perspective(outlook.field, near, far),
        };
        let (eye, frustum) = (middle.extend(distance), frustum.zoomed(outlook.zoom));
        let half = outlook.orthographic.then_some(half);
        Self { center, anchor, eye, azimuth, tilt, frustum, bounds, half, needed_size: None }
    }

    /// The anchor, in the camera's own axes.
    fn seen_anchor(&self) -> Vec3 {
        let (position, rotation) = self.placement(Angle::ZERO);
        rotation.inverse().rotate(self.anchor - position)
    }

    fn pixels_per_unit(&self, size: Vec2) -> f32 {
        size.y / self.frustum.window(1.0, size.x / size.y).size().y
    }

    /// Moves a parallel camera so that the anchor falls on a pixel's corner: the one nearest to
    /// `pivot`, or to where it is. The scale stays unless one is given.
    pub fn on_pixel_grid(
        mut self,
        size: [u32; 2],
        scale: Option<f32>,
        pivot: Option<Vec2>,
    ) -> Self {
        let (size, down) = (UVec2::from(size).as_vec2(), Vec2::new(1.0, -1.0));
        let pixels = scale.unwrap_or(self.pixels_per_unit(size));
        self.frustum =
            Frustum::orthographic(size.y / pixels, self.frustum.near(), self.frustum.far());
        let now = size / 2.0 + self.seen_anchor().truncate() * down * pixels;
        let shift = pivot.map_or(now, |pivot| pivot * size).round() - now;
        self.eye -= (shift * down / pixels).extend(0.0);
        let needed = (2.0 * (self.half.unwrap_or_default() * pixels + shift.abs())).ceil();
        self.needed_size =
            (scale.is_some() && needed.cmpgt(size).any()).then(|| needed.max(size).as_uvec2());
        self
    }

    pub fn layout(&self, size: [u32; 2]) -> Layout {
        let size = UVec2::from(size).as_vec2();
        let seen = self.frustum.projection(size.x / size.y).project_point3(self.seen_anchor());
        let pixel = (seen.truncate() * Vec2::new(0.5, -0.5) + 0.5) * size;
        Layout {
            // Rounding errors would otherwise move it off a pixel's corner.
            pivot: Some((pixel * 64.0).round() / 64.0 / size).filter(|pivot| pivot.is_finite()),
            pixels_per_unit: self.half.map(|_| self.pixels_per_unit(size)),
        }
    }

    /// A camera at `eye` that looks at the outlook's centre, with planes that take in `bounds`.
    pub(super) fn looking(outlook: Outlook, bounds: Aabb, eye: Vec3) -> Self {
        let Outlook { center, anchor, .. } = outlook;
        let (offset, radius) = (eye - center, bounds.size().length() / 2.0);
        let (distance, reach) = (offset.length(), center.distance(bounds.center()) + radius);
        let near = ((distance - reach) * 0.1).max(radius.min(distance) * 2e-3).max(distance * 1e-4);
        let frustum = Frustum::perspective(outlook.field, near, (distance + reach) * 8.0);
        Self {
            center,
            anchor,
            eye: Vec3::Z * distance,
            azimuth: radians(offset.x.portable_atan2(offset.z)),
            tilt: Quat::from_rotation_x(-offset.y.portable_atan2(offset.with_y(0.0).length())),
            frustum: frustum.zoomed(outlook.zoom),
            bounds,
            half: None,
            needed_size: None,
        }
    }

    /// The camera's position and rotation after it has gone `further` round the centre.
    pub fn placement(&self, further: Angle) -> (Vec3, Quat) {
        let azimuth = self.azimuth.as_radians() + further.as_radians();
        let rotation = Quat::from_rotation_y(azimuth) * self.tilt;
        (self.center + rotation.rotate(self.eye), rotation)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    /// How far the points reach from the picture's middle, where its edge is 1.
    fn reach(framing: &Framing, further: Angle, aspect: f32, points: &[Vec3]) -> f32 {
        let (position, rotation) = framing.placement(further);
        let projection = framing.frustum.projection(aspect);
        let seen =
            |point: &Vec3| projection.project_point3(rotation.inverse() * (point - position));
        assert!(points.iter().all(|point| seen(point).z.abs() < 1.0));
        points.iter().map(|point| seen(point).truncate().abs().max_element()).fold(0.0, f32::max)
    }

    #[test]
    fn points_fill_the_picture_up_to_the_margin_at_any_scale() {
        let mut random = Random::new(3);
        for case in 0..64 {
            let mut vector = |range: std::ops::Range<f32>| {
                Vec3::from([(); 3].map(|()| random.between(range.clone())))
            };
            let (scale, shape) = ([1e-3, 1.0, 1e4][case % 3], vector(0.2..3.0));
            let points = [(); 30].map(|()| (vector(-1.0..1.0) * shape + 5.0) * scale);
            let bounds = Aabb::of_points(points).unwrap();
            let outlook = Outlook {
                azimuth: degrees(random.between(0.0..360.0)),
                elevation: degrees(random.between(-90.0..90.0)),
                zoom: 1.0,
                field: FIELD,
                orthographic: case & 1 != 0,
                all_round: case & 2 != 0,
                aspect: random.between(0.4..2.5),
                center: bounds.center(),
                anchor: Vec3::ZERO,
            };
            let framing = Framing::fit(outlook, bounds, |visit| points.into_iter().for_each(visit));
            let views =
                (0..if outlook.all_round { 90 } else { 1 }).map(|view| degrees(view as f32 * 4.0));
            let most = views
                .map(|view| reach(&framing, view, outlook.aspect, &points))
                .fold(0.0, f32::max);
            assert!((most - FILL).abs() < 0.01, "case {case} reaches {most}");
        }
    }
}
