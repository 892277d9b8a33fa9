use std::f64::consts::{FRAC_PI_4, TAU};

use glam::Vec2;
use kurbo::{BezPath, PathEl, Point};

use super::{Path, to_point};
use crate::error::{Error, ensure_finite, ensure_size};
use crate::math::Angle;
use crate::math::portable::PortableFloat;

/// Draws a [`Path`] piece by piece, as with a pen. [`Path::builder`] makes one.
///
/// A first piece with no move before it starts at its own first point.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PathBuilder {
    curve: BezPath,
    /// Where the current contour began.
    start: Option<Point>,
    fault: Option<Error>,
}

impl PathBuilder {
    /// Lifts the pen and starts a new contour.
    pub fn move_to(mut self, point: impl Into<Vec2>) -> Self {
        self.begin(to_point(point.into()));
        self
    }

    /// A straight line.
    pub fn line_to(mut self, point: impl Into<Vec2>) -> Self {
        let point = to_point(point.into());
        if self.resume(point) {
            self.curve.line_to(point);
        }
        self
    }

    /// A quadratic Bézier curve.
    pub fn quad_to(mut self, control: impl Into<Vec2>, end: impl Into<Vec2>) -> Self {
        let control = to_point(control.into());
        self.resume(control);
        self.curve.quad_to(control, to_point(end.into()));
        self
    }

    /// A cubic Bézier curve.
    pub fn cubic_to(
        mut self,
        first: impl Into<Vec2>,
        second: impl Into<Vec2>,
        end: impl Into<Vec2>,
    ) -> Self {
        let [first, second, end] = [first.into(), second.into(), end.into()].map(to_point);
        self.resume(first);
        self.curve.curve_to(first, second, end);
        self
    }

    /// A line to the start of a circular arc, and the arc. Angles run anticlockwise from +X, and
    /// `sweep` is limited to a full turn either way.
    pub fn arc(mut self, center: impl Into<Vec2>, radius: f32, start: Angle, sweep: Angle) -> Self {
        let angles = [start.as_radians(), sweep.as_radians()];
        let checked = ensure_size("the radius", radius).and(ensure_finite("an angle", &angles));
        if let Err(error) = checked {
            self.fault.get_or_insert(error);
            return self;
        }
        let [start, sweep] = angles.map(f64::from);
        self.elliptical(center.into(), Vec2::splat(radius), start, sweep.clamp(-TAU, TAU))
    }

    /// Cubics of 45° at most, which stay within 5e-6 of the radius.
    pub(super) fn elliptical(mut self, center: Vec2, radii: Vec2, start: f64, sweep: f64) -> Self {
        let (center, radii) = (to_point(center), radii.as_dvec2());
        let at = |angle: f64| {
            let (sin, cos) = angle.portable_sin_cos();
            let tangent = kurbo::Vec2::new(-sin * radii.x, cos * radii.y);
            (center + (cos * radii.x, sin * radii.y), tangent)
        };
        let first = at(start).0;
        let pen = self.resume(first).then(|| self.curve.current_position()).flatten();
        if pen.is_some_and(|pen| pen.distance(first) > radii.max_element() * 1e-6) {
            self.curve.line_to(first);
        }
        let count = (sweep.abs() / FRAC_PI_4 - 1e-6).ceil();
        let step = sweep / count;
        let reach = (step / 4.0).portable_tan() * 4.0 / 3.0;
        for index in 0..count as u32 {
            let angle = start + step * f64::from(index);
            let ((from, leaving), (to, arriving)) = (at(angle), at(angle + step));
            self.curve.curve_to(from + leaving * reach, to - arriving * reach, to);
        }
        self
    }

    /// Closes the contour with a line to its start.
    pub fn close(mut self) -> Self {
        let Some(start) = self.start else { return self };
        // Rounding must not leave a tiny last line, whose direction would bend a stroke's corner.
        if let Some(PathEl::CurveTo(_, handle, end)) = self.curve.elements_mut().last_mut()
            && end.distance(start) < end.distance(*handle) * 1e-4
        {
            *end = start;
        }
        if self.curve.elements().last() != Some(&PathEl::ClosePath) {
            self.curve.close_path();
        }
        self
    }

    /// The finished path.
    pub fn build(self) -> Path {
        self.fault.map_or_else(|| Path::from_curve(self.curve), Path::faulty)
    }

    fn begin(&mut self, point: Point) {
        self.curve.move_to(point);
        self.start = Some(point);
    }

    /// Makes sure that a contour is open. Returns false if the path had to begin, at `first`.
    fn resume(&mut self, first: Point) -> bool {
        let begun = self.start.is_some();
        if !begun || self.curve.elements().last() == Some(&PathEl::ClosePath) {
            self.begin(self.start.unwrap_or(first));
        }
        begun
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::degrees;

    #[test]
    fn pieces_in_any_order_make_a_well_formed_path() {
        let builder = Path::builder().close().line_to([1.0, 0.0]).line_to([2.0, 0.0]);
        let path = builder.close().close().line_to([0.0, 5.0]).build();
        assert_eq!(format!("{path:?}"), "Path(M1,0 L2,0 Z M1,0 L0,5)");
    }

    #[test]
    fn an_arc_stays_on_its_circle() {
        let path = Path::arc(2.0, degrees(90.0), degrees(-200.0));
        for step in 0..=50 {
            assert!((path.point_at(step as f32 / 50.0).length() - 2.0).abs() < 2e-5);
        }
        assert!(path.tangent_at(0.0).abs_diff_eq(Vec2::X, 1e-6));
    }
}
