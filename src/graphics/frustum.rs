use glam::{Mat4, Vec2, Vec4};

use crate::error::{Error, Result, ensure_finite};
use crate::math::portable::PortableFloat;
use crate::math::{Angle, Interpolate};
use crate::scene::{Canvas, GraphicObject};

/// The volume that a [`Camera`](super::Camera) sees. Whatever lies wholly outside it is culled.
///
/// Any two frusta blend, so an animation can go from perspective to orthographic without a jump.
///
/// ```
/// use kinora::prelude::*;
///
/// let frustum = Frustum::perspective(degrees(90.0), 0.1, 100.0);
/// let window = frustum.window(2.0, 1.5);
/// assert!(window.size().abs_diff_eq(vec2(6.0, 4.0), 1e-5));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    // Each measure of the window at a distance d from the camera is `x + y * d`.
    half_height: Vec2,
    center_x: Vec2,
    center_y: Vec2,
    /// Width over height; zero to follow the picture's.
    aspect: f32,
    near: f32,
    far: f32,
}

impl Frustum {
    /// A perspective with this vertical field of view, as wide as the picture.
    pub fn perspective(field: Angle, near: f32, far: f32) -> Self {
        let valid = field.as_degrees() > 0.0 && field.as_degrees() < 180.0;
        let slope = if valid { (field.as_radians() / 2.0).portable_tan() } else { 0.0 };
        Self { half_height: Vec2::Y * slope, ..Self::orthographic(0.0, near, far) }
    }

    /// A parallel projection that shows `height` units, as wide as the picture.
    pub fn orthographic(height: f32, near: f32, far: f32) -> Self {
        let half_height = Vec2::X * height / 2.0;
        Self { half_height, center_x: Vec2::ZERO, center_y: Vec2::ZERO, aspect: 0.0, near, far }
    }

    /// A perspective through exactly this window on the near plane, which may be off centre.
    pub fn off_center(left: f32, right: f32, bottom: f32, top: f32, near: f32, far: f32) -> Self {
        Self::from_sides([left, right, bottom, top], Vec2::Y / near, near, far)
    }

    /// A parallel projection of exactly this box.
    pub fn off_center_orthographic(
        left: f32,
        right: f32,
        bottom: f32,
        top: f32,
        near: f32,
        far: f32,
    ) -> Self {
        Self::from_sides([left, right, bottom, top], Vec2::X, near, far)
    }

    fn from_sides([left, right, bottom, top]: [f32; 4], unit: Vec2, near: f32, far: f32) -> Self {
        Self {
            half_height: unit * (top - bottom) / 2.0,
            center_x: unit * (left + right) / 2.0,
            center_y: unit * (bottom + top) / 2.0,
            aspect: if right > left { (right - left) / (top - bottom) } else { -1.0 },
            near,
            far,
        }
    }

    /// The same frustum, showing things `factor` times as large.
    #[must_use]
    pub fn zoomed(self, factor: f32) -> Self {
        Self { half_height: self.half_height / factor, ..self }
    }

    /// The distance to the near plane.
    pub fn near(&self) -> f32 {
        self.near
    }

    /// The distance to the far plane.
    pub fn far(&self) -> f32 {
        self.far
    }

    /// Its left, right, bottom and top at `distance`, in a picture of this width over height.
    pub fn window(&self, distance: f32, aspect: f32) -> crate::math::Rect {
        let at = Vec2::new(1.0, distance);
        let center = Vec2::new(self.center_x.dot(at), self.center_y.dot(at));
        let half = Vec2::new(self.aspect_in(aspect), 1.0) * self.half_height.dot(at);
        crate::math::Rect::new(center - half, center + half)
    }

    /// The matrix to OpenGL clip space, for a picture of this width over height.
    pub fn projection(&self, aspect: f32) -> Mat4 {
        // Rows that act on (x, y, z, 1), where the distance is −z.
        let row = |measure: Vec2| Vec4::new(0.0, 0.0, -measure.y, measure.x);
        let half_at = |distance| self.half_height.dot(Vec2::new(1.0, distance));
        let slope = (half_at(self.far) + half_at(self.near)) / (self.far - self.near);
        let depth = Vec2::new(-half_at(self.near) - slope * self.near, slope);
        let rows = Mat4::from_cols(
            (Vec4::X - row(self.center_x)) / self.aspect_in(aspect),
            Vec4::Y - row(self.center_y),
            row(depth),
            row(self.half_height),
        );
        rows.transpose() / self.half_height.element_sum()
    }

    fn aspect_in(&self, picture: f32) -> f32 {
        if self.aspect == 0.0 { picture } else { self.aspect }
    }
}

impl GraphicObject for Frustum {
    fn draw(&self, canvas: &mut Canvas) {
        canvas.set_projection(self.projection(canvas.aspect()));
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        ensure_finite("a plane of the frustum", &[self.near, self.far])?;
        let problem = if self.far <= self.near {
            "has its far plane no further than its near one"
        } else if self.half_height.y != 0.0 && self.near <= 0.0 && self.half_height.x == 0.0 {
            "is a perspective, so its near plane must be beyond zero"
        } else if self.half_height.min_element() < 0.0
            || self.aspect < 0.0
            || !self.projection(1.0).is_finite()
        {
            "has no width or height, or a field of view outside 0° to 180°"
        } else {
            return Ok(());
        };
        Err(Error::invalid("the frustum", problem))
    }
}

impl Interpolate for Frustum {
    fn interpolate(&self, other: &Self, t: f32) -> Self {
        let aspect = self.aspect_in(other.aspect).interpolate(&other.aspect_in(self.aspect), t);
        // An overshooting ease must not turn the volume inside out.
        let within = t.clamp(0.0, 1.0);
        let least = self.half_height.min(other.half_height) * 0.1;
        Self {
            half_height: self.half_height.interpolate(&other.half_height, t).max(least),
            center_x: self.center_x.interpolate(&other.center_x, t),
            center_y: self.center_y.interpolate(&other.center_y, t),
            aspect,
            near: self.near.interpolate(&other.near, within),
            far: self.far.interpolate(&other.far, within),
        }
    }

    fn is_valid(&self) -> bool {
        self.check().is_ok()
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;
    use crate::math::degrees;

    fn assert_projects(frustum: Frustum, point: [f32; 3], expected: [f32; 3]) {
        let found = frustum.projection(2.0).project_point3(point.into());
        assert!(found.abs_diff_eq(expected.into(), 1e-5), "{found}");
    }

    #[test]
    fn the_corners_of_each_kind_land_on_the_corners_of_clip_space() {
        let perspective = Frustum::perspective(degrees(90.0), 1.0, 10.0);
        assert_projects(perspective, [2.0, 1.0, -1.0], [1.0, 1.0, -1.0]);
        assert_projects(perspective, [-20.0, 10.0, -10.0], [-1.0, 1.0, 1.0]);
        let off_center = Frustum::off_center(0.0, 1.0, 1.0, 4.0, 2.0, 6.0);
        assert_projects(off_center, [0.0, 1.0, -2.0], [-1.0, -1.0, -1.0]);
        assert_projects(off_center, [3.0, 12.0, -6.0], [1.0, 1.0, 1.0]);
        assert_projects(Frustum::orthographic(4.0, -1.0, 3.0), [4.0, -2.0, 1.0], [1.0, -1.0, -1.0]);
        assert_projects(
            Frustum::off_center_orthographic(0., 8., 0., 2., 0., 4.),
            [8.0, 1.0, -4.0],
            [1.0, 0.0, 1.0],
        );
    }

    #[test]
    fn a_change_of_projection_keeps_the_plane_where_both_agree() {
        let (from, to) =
            (Frustum::perspective(degrees(90.0), 1.0, 9.0), Frustum::orthographic(10.0, 1.0, 9.0));
        let halfway = from.interpolate(&to, 0.5).projection(1.0);
        assert!((halfway.project_point3(vec3(0.0, 5.0, -5.0)).y - 1.0).abs() < 1e-5);
    }

    #[test]
    fn empty_volumes_are_refused() {
        for frustum in [
            Frustum::perspective(degrees(40.0), 0.0, 1.0),
            Frustum::perspective(degrees(400.0), 0.1, 1.0),
            Frustum::orthographic(1.0, 2.0, 2.0),
            Frustum::orthographic(f32::NAN, 0.0, 2.0),
            Frustum::off_center_orthographic(1.0, 1.0, 0.0, 1.0, 0.0, 1.0),
        ] {
            assert!(frustum.check().is_err(), "{frustum:?}");
        }
    }
}
