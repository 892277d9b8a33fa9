//! [`Path`]: making, measuring, stroking and morphing outlines.

mod builder;
mod data;
mod measure;
mod morph;
mod nesting;
mod stroke;

use std::f64::consts::{FRAC_PI_2, TAU};
use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

use glam::{Affine2, Vec2};
use kurbo::{BezPath, Point, Shape};

pub use builder::PathBuilder;
#[cfg(feature = "svg")]
pub(crate) use data::{arc_curves, magnitudes};

use super::FillRule;
use crate::error::{Error, Result, ensure_finite, ensure_size};
use crate::math::{Angle, Rect};

/// Immutable lines and Bézier curves in the plane z = 0, with y up. Clones share them.
///
/// A path made from numbers that make no sense is empty, and keeps the reason for
/// [`check`](Self::check), which whatever takes the path calls.
///
/// ```
/// use kinora::prelude::*;
///
/// let path = Path::builder().move_to([0.0, 0.0]).line_to([3.0, 0.0]).line_to([3.0, 1.0]).build();
/// assert_eq!(path.length(), 4.0);
/// assert_eq!(path.point_at(0.5), vec2(2.0, 0.0));
/// assert_eq!(path.tangent_at(1.0), Vec2::Y);
/// ```
#[derive(Clone)]
pub struct Path(pub(crate) Arc<PathData>);

pub(crate) struct PathData {
    /// Finite, and empty or starting with a move.
    pub curve: BezPath,
    pub bounds: Rect,
    fault: Option<Box<Error>>,
    /// The rule by which it is filled, if that is known. It tells a morph what is a hole.
    fill_rule: Option<FillRule>,
    measure: OnceLock<measure::Measure>,
    pairing: morph::Cache,
}

impl Path {
    pub(crate) fn from_curve(curve: BezPath) -> Self {
        let kurbo::Rect { x0, y0, x1, y1 } = curve.bounding_box();
        let corners = [x0, y0, x1, y1].map(|value| value as f32);
        if !curve.is_finite() || corners.iter().any(|value| !value.is_finite()) {
            return Self::faulty(Error::invalid("a point of the path", "is not finite"));
        }
        let [x0, y0, x1, y1] = corners;
        Self::from_parts(curve, Rect::new([x0, y0], [x1, y1]), None)
    }

    fn from_parts(curve: BezPath, bounds: Rect, fault: Option<Box<Error>>) -> Self {
        let (measure, pairing) = Default::default();
        Self(Arc::new(PathData { curve, bounds, fault, fill_rule: None, measure, pairing }))
    }

    /// An equal path, whose morphs are made to be filled by `rule`.
    pub(crate) fn filled_by(&self, rule: FillRule) -> Self {
        let PathData { curve, bounds, fault, .. } = &*self.0;
        let (curve, fault, (measure, pairing)) = (curve.clone(), fault.clone(), Default::default());
        let fill_rule = Some(rule);
        Self(Arc::new(PathData { curve, bounds: *bounds, fault, fill_rule, measure, pairing }))
    }

    fn faulty(error: Error) -> Self {
        Self::from_parts(BezPath::new(), Rect::centered(Vec2::ZERO), Some(Box::new(error)))
    }

    /// What `make` gives, or else an empty path that keeps its error.
    pub(crate) fn checked(make: impl FnOnce() -> Result<Self>) -> Self {
        make().unwrap_or_else(Self::faulty)
    }

    /// Starts a path that is drawn piece by piece.
    pub fn builder() -> PathBuilder {
        PathBuilder::default()
    }

    /// The outline of a rectangle, anticlockwise from its least corner.
    pub fn rectangle(rect: Rect) -> Self {
        Self::polygon(rect.corners())
    }

    /// A rectangle with round corners. The radius is limited to half the shorter side.
    pub fn rounded_rectangle(rect: Rect, radius: f32) -> Self {
        Self::checked(|| {
            ensure_size("the corner radius", radius)?;
            let radius = radius.min(rect.size().min_element() * 0.5);
            if radius <= 0.0 {
                return Ok(Self::rectangle(rect));
            }
            let centers = Rect { min: rect.min + radius, max: rect.max - radius }.corners();
            let mut builder = Self::builder().move_to([centers[0].x, rect.min.y]);
            for (corner, quarter) in [(1, -1.0), (2, 0.0), (3, 1.0), (0, 2.0)] {
                let (center, start) = (centers[corner], quarter * FRAC_PI_2);
                builder = builder.elliptical(center, Vec2::splat(radius), start, FRAC_PI_2);
            }
            Ok(builder.close().build())
        })
    }

    /// A circle around the origin, anticlockwise from +X.
    pub fn circle(radius: f32) -> Self {
        Self::ellipse([radius; 2])
    }

    /// An ellipse around the origin with these radii in x and y, anticlockwise from +X.
    pub fn ellipse(radii: impl Into<Vec2>) -> Self {
        let radii = radii.into();
        Self::checked(|| {
            radii.to_array().into_iter().try_for_each(|r| ensure_size("the radius", r))?;
            let curve = scaled_circle(radii).collect();
            Ok(Self::from_parts(curve, Rect::new(-radii, radii), None))
        })
    }

    /// The area between two circles around the origin, whose radii are finite and in order.
    pub(crate) fn ring(inner: f32, outer: f32) -> Self {
        let curve =
            scaled_circle(Vec2::splat(outer)).chain(scaled_circle(Vec2::new(inner, -inner)));
        Self::from_parts(curve.collect(), Rect::new([-outer; 2], [outer; 2]), None)
    }

    /// Part of a circle around the origin. Angles run anticlockwise from +X.
    pub fn arc(radius: f32, start: Angle, sweep: Angle) -> Self {
        Self::builder().arc(Vec2::ZERO, radius, start, sweep).build()
    }

    /// Straight lines through the points.
    pub fn polyline(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Self {
        points.into_iter().fold(Self::builder(), PathBuilder::line_to).build()
    }

    /// Straight lines through the points and back to the first.
    pub fn polygon(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Self {
        points.into_iter().fold(Self::builder(), PathBuilder::line_to).close().build()
    }

    /// A smooth curve through the points: a centripetal Catmull–Rom spline, which makes no cusps
    /// or loops between them.
    pub fn spline(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Self {
        let mut points: Vec<Vec2> = points.into_iter().map(Into::into).collect();
        points.dedup();
        let mut builder = points.iter().take(1).fold(Self::builder(), |b, &p| b.move_to(p));
        let handle = |before: Option<&Vec2>, at: Vec2, to: Vec2| {
            let before = before.copied().unwrap_or(2.0 * at - to);
            let (back, on) = (before.distance(at).sqrt(), at.distance(to).sqrt());
            let velocity = (at - before) / back - (to - before) / (back + on) + (to - at) / on;
            at + velocity * on / 3.0
        };
        for (index, pair) in points.windows(2).enumerate() {
            let first = handle(points[..index].last(), pair[0], pair[1]);
            let second = handle(points.get(index + 2), pair[1], pair[0]);
            builder = builder.cubic_to(first, second, pair[1]);
        }
        builder.build()
    }

    /// Checks that it can be drawn.
    ///
    /// # Errors
    ///
    /// If it was made from numbers that make no sense, such as NaN.
    pub fn check(&self) -> Result<()> {
        self.0.fault.as_deref().cloned().map_or(Ok(()), Err)
    }

    /// Whether the path has no lines or curves.
    pub fn is_empty(&self) -> bool {
        self.0.curve.is_empty()
    }

    /// Whether any contour is closed.
    pub(crate) fn is_closed(&self) -> bool {
        self.0.curve.elements().contains(&kurbo::PathEl::ClosePath)
    }

    /// The least rectangle around the path. That of an empty path is the origin.
    pub fn bounds(&self) -> Rect {
        self.0.bounds
    }

    /// Whether a fill by `rule` covers `point`.
    pub fn contains(&self, point: impl Into<Vec2>, rule: FillRule) -> bool {
        let point = to_point(point.into());
        let winding: i32 = (morph::contours(&self.0.curve).into_iter())
            .map(|contour| contour.filled().winding(point))
            .sum();
        match rule {
            FillRule::NonZero => winding != 0,
            FillRule::EvenOdd => winding % 2 != 0,
        }
    }

    /// The path moved, turned, scaled or sheared.
    #[must_use]
    pub fn transformed(&self, transform: Affine2) -> Self {
        Self::checked(|| {
            self.check()?;
            let parts = transform.to_cols_array();
            ensure_finite("the path's transform", &parts)?;
            Ok(Self::from_curve(kurbo::Affine::new(parts.map(f64::from)) * &self.0.curve))
        })
    }

    /// The same outline, run from its end to its start.
    #[must_use]
    pub fn reversed(&self) -> Self {
        Self::checked(|| {
            self.check()?;
            let contours = morph::contours(&self.0.curve);
            Ok(Self::from_curve(morph::join(contours.iter().rev().map(morph::Contour::reversed))))
        })
    }
}

impl Default for Path {
    /// An empty path.
    fn default() -> Self {
        Self::from_curve(BezPath::new())
    }
}

/// Joins paths into one that has the contours of them all.
impl FromIterator<Path> for Path {
    fn from_iter<I: IntoIterator<Item = Path>>(paths: I) -> Self {
        Self::checked(|| {
            let mut curve = BezPath::new();
            for path in paths {
                path.check()?;
                curve.extend(path.0.curve.iter());
            }
            Ok(Self::from_curve(curve))
        })
    }
}

impl PartialEq for Path {
    fn eq(&self, other: &Self) -> bool {
        let sound = self.0.fault.is_none() && other.0.fault.is_none();
        Arc::ptr_eq(&self.0, &other.0) || (sound && self.0.curve == other.0.curve)
    }
}

impl Path {
    /// Feeds its points to a hasher, so that equal paths hash alike wherever they lie in memory.
    pub(crate) fn hash_shape(&self, state: &mut impl std::hash::Hasher) {
        for point in self.0.curve.elements().iter().filter_map(|element| element.end_point()) {
            state.write_u64((point.x + 0.0).to_bits() ^ (point.y + 0.0).to_bits().rotate_left(32));
        }
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Path({})", self.0.curve.to_svg())
    }
}

fn scaled_circle(scale: Vec2) -> impl Iterator<Item = kurbo::PathEl> {
    static UNIT: LazyLock<Path> = LazyLock::new(|| {
        Path::builder().elliptical(Vec2::ZERO, Vec2::ONE, 0.0, TAU).close().build()
    });
    let scale = kurbo::Affine::scale_non_uniform(scale.x.into(), scale.y.into());
    UNIT.0.curve.elements().iter().map(move |&element| scale * element)
}

fn to_point(point: Vec2) -> Point {
    Point::new(point.x.into(), point.y.into())
}

fn to_vec2(point: Point) -> Vec2 {
    Vec2::new(point.x as f32, point.y as f32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::degrees;

    #[test]
    fn nonsense_gives_an_empty_path_that_says_why() {
        let reason = |path: Path| {
            assert!(path.is_empty());
            path.check().unwrap_err().to_string()
        };
        assert_eq!(reason(Path::circle(-1.0)), "the radius is negative (-1)");
        assert!(reason(Path::polygon([[0.0, 0.0], [f32::NAN, 1.0]])).contains("not finite"));
        assert!(reason(Path::arc(1.0, degrees(0.0), degrees(f32::INFINITY))).contains("angle"));
        assert!(reason(Path::circle(-1.0).reversed().trimmed(0.0, 0.5)).contains("negative"));
    }

    #[test]
    fn a_rounded_rectangle_loses_its_corners() {
        let path = Path::rounded_rectangle(Rect::centered([4.0, 2.0]), 0.5);
        let area = 8.0 - (4.0 - std::f64::consts::PI) * 0.25;
        assert!((path.0.curve.area() - area).abs() < 1e-4);
        assert!(!path.contains([1.95, 0.95], FillRule::NonZero));
        assert!(path.contains([1.95, 0.0], FillRule::NonZero));
    }

    #[test]
    fn the_fill_rule_decides_a_nested_contour() {
        let rings: Path = [Path::circle(2.0), Path::circle(1.0)].into_iter().collect();
        assert!(rings.contains([0.1, 0.1], FillRule::NonZero));
        assert!(!rings.contains([0.1, 0.1], FillRule::EvenOdd));
    }

    #[test]
    fn a_spline_passes_through_its_points_without_a_corner() {
        let path = Path::spline([[-1.0, 0.0], [0.0, 1.0], [0.0, 1.0], [1.0, 0.0]]);
        assert!(path.point_at(0.5).abs_diff_eq(Vec2::Y, 1e-4));
        assert!(path.tangent_at(0.4999).abs_diff_eq(Vec2::X, 1e-2));
        assert!(path.tangent_at(0.5001).abs_diff_eq(Vec2::X, 1e-2));
    }
}
