//! Places along a path, by distance.

use glam::Vec2;
use kurbo::{BezPath, ParamCurve, ParamCurveArclen, PathSeg};

use super::morph::{Contour, append, contours};
use super::{Path, to_point, to_vec2};
use crate::error::ensure_finite;

/// A path's segments that have any length, laid end to end.
pub(super) struct Measure {
    pieces: Vec<Piece>,
    accuracy: f64,
}

struct Piece {
    segment: PathSeg,
    /// The distances along the path at which it starts and ends.
    from: f64,
    to: f64,
    contour: usize,
    closed: bool,
}

impl Measure {
    pub(super) fn new(contours: &[Contour], size: f64) -> Self {
        let accuracy = (size * 1e-7).max(f64::MIN_POSITIVE);
        let (mut pieces, mut from) = (Vec::new(), 0.0);
        for (contour, Contour { segments, closed }) in contours.iter().enumerate() {
            for &segment in segments {
                // kurbo's closed form for a quadratic is not finite when the curve is degenerate.
                let to = from + steady(segment).arclen(accuracy);
                if to > from {
                    pieces.push(Piece { segment, from, to, contour, closed: *closed });
                    from = to;
                }
            }
        }
        Self { pieces, accuracy }
    }

    pub(super) fn length(&self) -> f64 {
        self.pieces.last().map_or(0.0, |piece| piece.to)
    }

    /// The distances at which segments start.
    pub(super) fn joints(&self) -> impl Iterator<Item = f64> {
        self.pieces.iter().map(|piece| piece.from)
    }

    fn parameter(&self, piece: &Piece, distance: f64) -> f64 {
        match distance {
            _ if distance <= piece.from => 0.0,
            _ if distance >= piece.to => 1.0,
            _ => steady(piece.segment).inv_arclen(distance - piece.from, self.accuracy),
        }
    }

    fn piece_at(&self, distance: f64) -> Option<&Piece> {
        let index = self.pieces.partition_point(|piece| piece.to <= distance);
        self.pieces.get(index).or(self.pieces.last())
    }

    pub(super) fn locate(&self, distance: f64) -> Option<(PathSeg, f64)> {
        self.piece_at(distance).map(|piece| (piece.segment, self.parameter(piece, distance)))
    }

    /// What lies between two distances, of the segment half way between them.
    pub(super) fn stretch(&self, from: f64, to: f64) -> Option<PathSeg> {
        self.piece_at((from + to) * 0.5).map(|piece| self.cut(piece, from, to))
    }

    fn cut(&self, piece: &Piece, from: f64, to: f64) -> PathSeg {
        match (self.parameter(piece, from), self.parameter(piece, to)) {
            (0.0, 1.0) => piece.segment,
            (start, end) => piece.segment.subsegment(start..end),
        }
    }
}

fn steady(segment: PathSeg) -> PathSeg {
    match segment {
        PathSeg::Quad(quad) => PathSeg::Cubic(quad.raise()),
        other => other,
    }
}

impl Path {
    fn measure(&self) -> &Measure {
        let size = self.bounds().size().as_dvec2().max_element();
        self.0.measure.get_or_init(|| Measure::new(&contours(&self.0.curve), size))
    }

    fn locate(&self, fraction: f32) -> Option<(PathSeg, f64)> {
        let fraction = if fraction.is_nan() { 0.0 } else { f64::from(fraction) };
        self.measure().locate(fraction * self.measure().length())
    }

    /// The length of all the contours, to about one part in a million.
    pub fn length(&self) -> f32 {
        self.measure().length() as f32
    }

    /// The point at this fraction of the length, so that equal steps cover equal distances. Beyond
    /// 0..=1 it is the nearer end.
    pub fn point_at(&self, fraction: f32) -> Vec2 {
        self.locate(fraction).map_or(self.bounds().min, |(segment, t)| to_vec2(segment.eval(t)))
    }

    /// The unit direction of travel at this fraction of the length: at a corner, the way out of
    /// it. On a path of no length it is +X.
    pub fn tangent_at(&self, fraction: f32) -> Vec2 {
        let Some((segment, t)) = self.locate(fraction) else { return Vec2::X };
        let curve = segment.to_cubic();
        let (ahead, behind) = (curve.subsegment(t..1.0), curve.subsegment(0.0..t));
        // Where handles lie on an end, the first point that differs gives the direction.
        let candidates = match t < 0.5 {
            true => [ahead.p1, ahead.p2, ahead.p3].map(|point| point - ahead.p0),
            false => [behind.p2, behind.p1, behind.p0].map(|point| behind.p3 - point),
        };
        let least = self.measure().accuracy * 1e-3;
        let direction = candidates.into_iter().find(|direction| direction.hypot() > least);
        direction.map_or(Vec2::X, |direction| to_vec2(direction.normalize().to_point()))
    }

    /// How far along a ray from `origin` the path crosses it for the last time, in lengths of
    /// `direction`: where an arrow that sets off from inside a shape leaves it.
    pub(crate) fn last_crossing(
        &self,
        origin: impl Into<Vec2>,
        direction: impl Into<Vec2>,
    ) -> Option<f32> {
        let (origin, direction, bounds) = (origin.into(), direction.into(), self.bounds());
        let reach =
            (origin.distance(bounds.center()) + bounds.size().length()) / direction.length();
        let end = origin + direction * reach;
        if !end.is_finite() || end == origin {
            return None;
        }
        // A ray through the very joint of two segments could miss both, so it leans a little.
        let (start, end) = (to_point(origin), to_point(end));
        let lean = (end - start).turn_90() * 1e-7;
        let rays = [lean, -lean].map(|lean| kurbo::Line::new(start, end + lean));
        let hits =
            self.0.curve.segments().flat_map(|segment| rays.map(|ray| segment.intersect_line(ray)));
        hits.flatten().map(|hit| hit.line_t as f32 * reach).reduce(f32::max)
    }

    /// The part between two fractions of the length, each limited to 0..=1. It is empty unless
    /// `start` is less than `end`. A closed contour that is kept whole stays closed.
    #[must_use]
    pub fn trimmed(&self, start: f32, end: f32) -> Self {
        if start <= 0.0 && end >= 1.0 {
            return self.clone();
        }
        Self::checked(|| {
            self.check()?;
            ensure_finite("a fraction of the path", &[start, end])?;
            let measure = self.measure();
            let [from, to] = [start, end].map(|fraction| f64::from(fraction) * measure.length());
            let mut curve = BezPath::new();
            for contour in measure.pieces.chunk_by(|a, b| a.contour == b.contour) {
                let kept = contour.iter().filter(|piece| piece.to.min(to) > piece.from.max(from));
                let (first, last) = (&contour[0], &contour[contour.len() - 1]);
                let closed = first.closed && from <= first.from && to >= last.to;
                append(&mut curve, kept.map(|piece| measure.cut(piece, from, to)), closed);
            }
            Ok(Self::from_curve(curve))
        })
    }

    /// What [`trimmed`](Self::trimmed) keeps, slid along by `offset` of the length. What passes the
    /// end comes back at the start, with no break if the path is one closed contour.
    pub(crate) fn trimmed_and_slid(&self, start: f32, end: f32, offset: f32) -> Self {
        let (offset, length) = (offset.rem_euclid(1.0), end.min(1.0) - start.max(0.0));
        if offset == 0.0 || length <= 0.0 || length >= 1.0 {
            return self.trimmed(start, end);
        }
        let start = (start.max(0.0) + offset).fract();
        let (tail, head) =
            (self.trimmed(start, start + length), self.trimmed(0.0, start + length - 1.0));
        match self.measure().pieces.last() {
            Some(Piece { contour: 0, closed: true, .. }) => {
                let mut curve = BezPath::new();
                append(&mut curve, tail.0.curve.segments().chain(head.0.curve.segments()), false);
                Self::from_curve(curve)
            }
            _ => [tail, head].into_iter().collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;
    use crate::math::Rect;

    #[test]
    fn lengths_match_their_closed_forms() {
        assert!((Path::circle(3.0).length() - 3.0 * TAU).abs() < 1e-4);
        // y = x² from 0 to 1 is (2√5 + asinh 2) / 4 long.
        let parabola = Path::builder().move_to([0.0, 0.0]).quad_to([0.5, 0.0], [1.0, 1.0]).build();
        assert!((parabola.length() - 1.478_942_9).abs() < 1e-6);
    }

    #[test]
    fn speed_is_constant_however_the_handles_bunch() {
        let start = Path::builder().move_to([0.0, 0.0]);
        let path = start.cubic_to([0.0, 0.0], [0.0, 0.0], [0.0, 10.0]).build();
        for step in 0..=10 {
            let fraction = step as f32 / 10.0;
            assert!((path.point_at(fraction).y - step as f32).abs() < 1e-4);
            assert!(path.tangent_at(fraction).abs_diff_eq(Vec2::Y, 1e-6));
        }
    }

    #[test]
    fn paths_of_no_length_have_a_place_and_a_direction() {
        let dot = Path::polyline([[2.0, 3.0], [2.0, 3.0]]);
        assert_eq!((dot.point_at(0.5), dot.tangent_at(0.5)), (Vec2::new(2.0, 3.0), Vec2::X));
        assert_eq!(Path::default().point_at(f32::NAN), Vec2::ZERO);
    }

    #[test]
    fn a_slid_trim_turns_the_corner_at_a_closed_start_and_breaks_at_an_open_one() {
        let slid = |path: Path, offset| format!("{:?}", path.trimmed_and_slid(0.0, 0.25, offset));
        assert_eq!(slid(Path::rectangle(Rect::UNIT), -0.125), "Path(M0,0.5 L0,0 L0.5,0)");
        let line = Path::polyline([[0.0, 0.0], [8.0, 0.0]]);
        assert_eq!(slid(line, 1.875), "Path(M7,0 L8,0 M0,0 L1,0)");
    }

    #[test]
    fn a_ray_leaves_a_circle_at_its_radius_whichever_way_it_goes() {
        let ring: Path = [Path::circle(1.0), Path::circle(2.0)].into_iter().collect();
        for step in 0..48 {
            let way = Vec2::from_angle(TAU * step as f32 / 48.0) * 0.5;
            assert!((ring.last_crossing(Vec2::ZERO, way).unwrap() - 4.0).abs() < 1e-4);
        }
        assert_eq!(ring.last_crossing([3.0, 0.0], Vec2::X), None);
    }

    #[test]
    fn trimming_keeps_whole_contours_closed() {
        let square = Path::rectangle(Rect::UNIT);
        let two: Path = [square.clone(), square].into_iter().collect();
        let kept = format!("{:?}", two.trimmed(0.0, 0.6875));
        assert_eq!(kept, "Path(M0,0 L1,0 L1,1 L0,1 L0,0 Z M0,0 L1,0 L1,0.5)");
        assert!(two.trimmed(0.3, 0.3).is_empty() && two.trimmed(0.6, 0.1).is_empty());
    }
}
