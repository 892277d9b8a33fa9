//! The outline of a stroke.

use kurbo::{BezPath, PathEl};

use super::Path;
use crate::draw::{Cap, Join, Stroke};
use crate::error::Error;

/// More dashes than this along one path are a mistake, and would take minutes to outline.
const MOST_DASHES: f64 = 100_000.0;

impl Path {
    /// The area that `stroke` covers along this path, to be filled by the non-zero rule.
    ///
    /// As in SVG, a contour or a dash of no length shows its caps.
    #[must_use]
    pub fn stroked(&self, stroke: &Stroke) -> Self {
        Self::checked(|| {
            self.check()?;
            stroke.check()?;
            if stroke.width == 0.0 {
                return Ok(Self::default());
            }
            let width = f64::from(stroke.width);
            let size = self.bounds().size().as_dvec2().max_element() + width;
            let tolerance = (width * 2e-3).clamp(size * 1e-6, size * 1e-4);
            let mut style = kurbo::Stroke::new(width)
                .with_caps(match stroke.cap {
                    Cap::Butt => kurbo::Cap::Butt,
                    Cap::Round => kurbo::Cap::Round,
                    Cap::Square => kurbo::Cap::Square,
                })
                .with_join(match stroke.join {
                    Join::Miter => kurbo::Join::Miter,
                    Join::Round => kurbo::Join::Round,
                    Join::Bevel => kurbo::Join::Bevel,
                })
                .with_miter_limit(stroke.miter_limit.into());
            let period: f64 = stroke.dashes.iter().map(|&dash| f64::from(dash)).sum();
            if period > 0.0 {
                if f64::from(self.length()) / period * stroke.dashes.len() as f64 > MOST_DASHES {
                    let problem = format!("has more than {MOST_DASHES} dashes");
                    return Err(Error::invalid("the stroke", problem));
                }
                let dashes = stroke.dashes.iter().map(|&dash| f64::from(dash).max(period * 1e-6));
                let offset = f64::from(stroke.dash_offset).rem_euclid(2.0 * period);
                style = style.with_dashes(offset, dashes);
            }
            let curve = with_dots(&self.0.curve, tolerance * 0.1);
            Ok(Self::from_curve(kurbo::stroke(curve, &style, &Default::default(), tolerance)))
        })
    }
}

/// Gives each contour of no length a little, so that it has a direction for its caps.
fn with_dots(curve: &BezPath, nudge: f64) -> impl Iterator<Item = PathEl> {
    let contours = curve.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
    contours.flat_map(move |contour| {
        let dot = contour[0].end_point().filter(|&start| {
            let stays = |element: &PathEl| match *element {
                PathEl::MoveTo(a) | PathEl::LineTo(a) => a == start,
                PathEl::QuadTo(a, b) => [a, b] == [start; 2],
                PathEl::CurveTo(a, b, c) => [a, b, c] == [start; 3],
                PathEl::ClosePath => true,
            };
            contour.len() > 1 && contour.iter().all(stays)
        });
        let kept = if dot.is_some() { &contour[..1] } else { contour };
        kept.iter().copied().chain(dot.map(|start| PathEl::LineTo(start + (nudge, 0.0))))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::FillRule::NonZero;
    use crate::math::Rect;

    fn line() -> Path {
        Path::polyline([[0.0, 0.0], [10.0, 0.0]])
    }

    #[test]
    fn caps_reach_half_a_width_beyond_the_ends() {
        let bounds = |cap| line().stroked(&Stroke::new(2.0).cap(cap)).bounds();
        assert_eq!(bounds(Cap::Butt), Rect::new([0.0, -1.0], [10.0, 1.0]));
        assert_eq!(bounds(Cap::Square), Rect::new([-1.0, -1.0], [11.0, 1.0]));
    }

    #[test]
    fn a_negative_offset_moves_dashes_forward() {
        let stroke = Stroke::new(1.0).cap(Cap::Butt).dashes([2.0]).dash_offset(-1.0);
        let outline = line().stroked(&stroke);
        let covered = [0.5, 1.5, 2.5, 3.5, 5.5].map(|x| outline.contains([x, 0.1], NonZero));
        assert_eq!(covered, [false, true, true, false, true]);
    }

    #[test]
    fn dashes_and_contours_of_no_length_are_dots() {
        let dotted = line().stroked(&Stroke::new(1.0).dashes([0.0, 2.0]));
        assert!(dotted.contains([4.3, 0.1], NonZero) && !dotted.contains([5.0, 0.1], NonZero));
        let dot = Path::polyline([[1.0, 1.0]; 2]).stroked(&Stroke::new(1.0));
        assert!(dot.contains([1.3, 1.1], NonZero));
    }

    #[test]
    fn countless_dashes_are_an_error() {
        assert!(line().stroked(&Stroke::new(1.0).dashes([1e-9])).check().is_err());
    }
}
