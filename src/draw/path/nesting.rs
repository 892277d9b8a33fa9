//! Which contours of a path are holes, and in which outlines.

use kurbo::{BezPath, ParamCurve, Rect, Shape};

use super::Path;
use super::morph::{Contour, contours, join};
use crate::draw::FillRule;
use crate::math::IndirectSort;

/// A contour, with its size and direction.
pub(super) struct Ring {
    pub contour: Contour,
    pub bounds: Rect,
    pub is_clockwise: bool,
}

impl Ring {
    /// Makes a closed contour run the other way.
    pub fn reverse(&mut self) {
        if self.contour.closed {
            (self.contour, self.is_clockwise) = (self.contour.reversed(), !self.is_clockwise);
        }
    }
}

/// An outline and the holes directly inside it.
pub(super) struct Island {
    pub outline: Ring,
    pub holes: Vec<Ring>,
}

impl Island {
    pub fn reverse(&mut self) {
        self.outline.reverse();
        self.holes.iter_mut().for_each(Ring::reverse);
    }
}

/// The islands of a path that is filled by `rule`, largest first.
pub(super) fn islands(path: &Path, rule: FillRule) -> Vec<Island> {
    let measured = |contour: Contour| {
        let area = contour.filled();
        (area.area(), area, contour)
    };
    let mut found: Vec<_> = contours(&path.0.curve).into_iter().map(measured).collect();
    found.indirect_sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));

    let mut islands: Vec<Island> = Vec::new();
    // Each contour so far, with its island unless it is a hole.
    let mut larger: Vec<(Rect, BezPath, Option<usize>)> = Vec::new();
    for (signed_area, area, contour) in found {
        let (bounds, point) = (area.bounding_box(), contour.segments[0].eval(0.5));
        let ring = Ring { contour, bounds, is_clockwise: signed_area < 0.0 };
        let around = larger.iter().rfind(|(outer, area, _)| {
            ring.contour.closed && outer.contains_rect(bounds) && area.winding(point) != 0
        });
        let pierced = around.and_then(|around| around.2).filter(|&island| {
            rule == FillRule::EvenOdd || islands[island].outline.is_clockwise != ring.is_clockwise
        });
        larger.push((bounds, area, pierced.is_none().then_some(islands.len())));
        match pierced {
            Some(island) => islands[island].holes.push(ring),
            None => islands.push(Island { outline: ring, holes: Vec::new() }),
        }
    }
    islands
}

impl Path {
    /// A path that has, under either fill rule, the holes that this one has under `rule`.
    pub(crate) fn with_holes_of(&self, rule: FillRule) -> Self {
        if rule == FillRule::NonZero {
            return self.clone();
        }
        let (mut rings, mut is_changed) = (Vec::new(), false);
        for Island { outline, mut holes } in islands(self, rule) {
            for hole in holes.iter_mut().filter(|hole| hole.is_clockwise == outline.is_clockwise) {
                hole.reverse();
                is_changed = true;
            }
            rings.extend([outline].into_iter().chain(holes).map(|ring| ring.contour));
        }
        if is_changed { Self::from_curve(join(rings.into_iter())) } else { self.clone() }
    }

    /// The same area with its outlines running clockwise, so that such paths can be collected into
    /// one without cancelling each other where they overlap.
    pub(crate) fn clockwise(&self) -> Self {
        if self.0.curve.area() > 0.0 { self.reversed() } else { self.clone() }
    }

    /// The outline of all that any of `parts` covers. It fills and strokes as one shape, with no
    /// edge where they overlap, whichever way each of them runs.
    ///
    /// ```
    /// use kinora::prelude::*;
    ///
    /// let plus = Path::union([Rectangle::new(3.0, 1.0), Rectangle::new(1.0, 3.0)]);
    /// assert!((plus.length() - 12.0).abs() < 1e-4);
    /// ```
    #[cfg(feature = "text")]
    pub fn union(parts: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        let all: Self = parts.into_iter().map(|part| part.into().clockwise()).collect();
        all.without_overlaps().unwrap_or(all)
    }

    /// The edge of the area that a non-zero fill covers, if that differs from the path: it lacks
    /// the parts of contours that lie inside others.
    #[cfg(feature = "text")]
    pub(crate) fn without_overlaps(&self) -> Option<Self> {
        use linesweeper::{BinaryOp, FillRule::NonZero, binary_op};

        // The sweep's tolerance is absolute, so it works at one size.
        let scale = 1000.0 / f64::from(self.bounds().size().max_element());
        if !scale.is_finite() {
            return None;
        }
        let origin = super::to_point(self.bounds().min).to_vec2();
        // The sweep can go wrong where corners and crossings lie on one level, as they do on a
        // grid. A slant makes that rare, though not impossible.
        let slant = kurbo::Affine::skew(0.0, 0.012_345_7);
        let enlarge = slant * kurbo::Affine::scale(scale) * kurbo::Affine::translate(-origin);
        let closed = contours(&self.0.curve).into_iter().flat_map(|contour| contour.filled());
        let curve = enlarge * closed.collect::<BezPath>();
        let union = binary_op(&curve, &BezPath::new(), NonZero, BinaryOp::Union).ok()?;
        let edge: BezPath = union.into_contours().flat_map(|contour| contour.path).collect();
        let edge = Self::from_curve(enlarge.inverse() * edge).clockwise();
        (edge.length() < self.length() * 0.999).then_some(edge)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::FillRule::{EvenOdd, NonZero};

    #[test]
    fn a_contour_inside_another_is_a_hole_by_its_direction_or_by_the_rule() {
        let holes = |path: &Path, rule| -> Vec<usize> {
            islands(path, rule).iter().map(|island| island.holes.len()).collect()
        };
        let target: Path = [1.0, 3.0, 2.0].map(Path::circle).into_iter().collect();
        assert_eq!(holes(&target, EvenOdd), [1, 0]);
        assert_eq!(holes(&target, NonZero), [0, 0, 0]);
        assert_eq!(holes(&target.with_holes_of(EvenOdd), NonZero), [1, 0]);
    }

    #[cfg(feature = "text")]
    #[test]
    fn a_cross_of_two_bars_has_twelve_sides() {
        let bar = |size| Path::rectangle(crate::math::Rect::centered(size));
        let cross: Path = [bar([3.0, 1.0]), bar([1.0, 3.0])].into_iter().collect();
        assert!((cross.without_overlaps().unwrap().length() - 12.0).abs() < 1e-4);
        assert!(Path::circle(1.0).without_overlaps().is_none());
        let opposed = Path::union([bar([3.0, 1.0]), bar([1.0, 3.0]).reversed()]);
        assert!(opposed.contains([0.1, 0.1], NonZero) && opposed.contains([0.1, 0.1], EvenOdd));
    }

    #[cfg(feature = "text")]
    #[test]
    fn a_union_of_triangles_on_a_grid_covers_what_they_do() {
        let parts = [
            [[3, 5], [1, 1], [4, 4]],
            [[0, 1], [3, 0], [0, 4]],
            [[2, 3], [2, 0], [5, 1]],
            [[1, 2], [4, 0], [1, 3]],
            [[1, 4], [5, 2], [4, 4]],
        ];
        let parts = parts.map(|corners| Path::polygon(corners.map(|at| at.map(|x| x as f32))));
        let union = Path::union(parts.clone());
        for nth in 0..2500 {
            let at = [(nth % 50) as f32 * 0.1 + 0.0713, (nth / 50) as f32 * 0.1 + 0.0137];
            let is_covered = parts.iter().any(|part| part.contains(at, NonZero));
            assert_eq!(union.contains(at, NonZero), is_covered, "{at:?}");
        }
    }
}
