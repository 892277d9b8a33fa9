use std::sync::Arc;

use kurbo::{BezPath, Shape};

use super::Stroke;
use crate::math::Rect;

/// Immutable lines and Bézier curves in the plane z = 0, with y up. Clones share them.
#[derive(Clone, Debug)]
pub struct Path(pub(crate) Arc<PathData>);

#[derive(Debug)]
pub(crate) struct PathData {
    pub curve: BezPath,
    pub bounds: Rect,
}

impl Path {
    pub(crate) fn from_curve(curve: BezPath) -> Self {
        let kurbo::Rect { x0, y0, x1, y1 } = curve.bounding_box();
        let bounds = Rect::new([x0 as f32, y0 as f32], [x1 as f32, y1 as f32]);
        Self(Arc::new(PathData { curve, bounds }))
    }

    /// The outline of a rectangle.
    pub fn rectangle(rect: Rect) -> Self {
        let [x0, y0, x1, y1] = [rect.min.x, rect.min.y, rect.max.x, rect.max.y].map(f64::from);
        Self::from_curve(kurbo::Rect { x0, y0, x1, y1 }.to_path(0.0))
    }

    /// The least rectangle around the path.
    pub fn bounds(&self) -> Rect {
        self.0.bounds
    }

    /// The area that `stroke` covers along this path, to be filled by the non-zero rule.
    #[must_use]
    pub fn stroked(&self, stroke: &Stroke) -> Self {
        let cap = match stroke.cap {
            super::Cap::Butt => kurbo::Cap::Butt,
            super::Cap::Round => kurbo::Cap::Round,
            super::Cap::Square => kurbo::Cap::Square,
        };
        let join = match stroke.join {
            super::Join::Miter => kurbo::Join::Miter,
            super::Join::Round => kurbo::Join::Round,
            super::Join::Bevel => kurbo::Join::Bevel,
        };
        let style = kurbo::Stroke::new(stroke.width.into())
            .with_caps(cap)
            .with_join(join)
            .with_miter_limit(stroke.miter_limit.into())
            .with_dashes(stroke.dash_offset.into(), stroke.dashes.iter().map(|&d| f64::from(d)));
        let tolerance = f64::from(self.bounds().size().max_element() + stroke.width) * 1e-4;
        Self::from_curve(kurbo::stroke(self.0.curve.iter(), &style, &Default::default(), tolerance))
    }
}
