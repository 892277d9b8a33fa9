use glam::Vec2;

use super::label::{add_label, is_drawn};
use crate::draw::{Paint, Path, Stroke};
use crate::error::ensure_finite;
use crate::explain::attached::AnySpawn;
use crate::explain::{Region, Side};
use crate::graphics::{Shape, Styled};
use crate::math::Rect;
use crate::math::color::WHITE;
use crate::scene::{Handle, NodeId, Scene, Spawn};

/// A curly brace along one side of something, which it follows. In a scene it is a [`Shape`].
///
/// ```
/// use kinora::explain::{Brace, Side};
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let bar = stage.add(Rectangle::new(2.0, 1.0));
/// let brace = stage.add(Brace::new(bar, Side::BOTTOM).label(Text::new("width").size(0.4)));
/// stage.play(brace.draw_on().then(bar.width().to(6.0)));
/// # Engine::new(stage)?;
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is drawn until it is added to a scene"]
pub struct Brace {
    shape: Shape,
    region: Region,
    side: Side,
    gap: f32,
    label: Option<AnySpawn>,
}

/// From the line through its ends to its tip, unless it is short.
const DEPTH: f32 = 0.28;

impl Brace {
    /// A white brace. For a corner, it spans the diagonal and points towards that corner.
    pub fn new(region: impl Into<Region>, side: Side) -> Self {
        let shape = Shape::new(Path::default()).stroke(WHITE, 0.04);
        Self { shape, region: region.into(), side, gap: 0.12, label: None }
    }

    /// Sets how far from the edge it is. By default, 0.12.
    pub fn gap(self, gap: f32) -> Self {
        Self { gap, ..self }
    }

    /// See [`Styled::stroke`].
    pub fn stroke(self, paint: impl Into<Paint>, stroke: impl Into<Stroke>) -> Self {
        Self { shape: self.shape.stroke(paint, stroke), ..self }
    }

    /// Keeps a label upright beyond its tip.
    pub fn label(self, label: impl Spawn + Clone + Send + Sync + 'static) -> Self {
        Self { label: Some(AnySpawn::new(label)), ..self }
    }
}

/// The brace for a side of `rect`, its tip, and the way that it points.
fn curl(rect: Rect, Side(side): Side, gap: f32) -> Option<(Path, [Vec2; 2])> {
    let half = rect.size() * 0.5 * side.perp();
    let (length, along) = (half.length(), half.try_normalize()?);
    let (away, depth) = (-along.perp(), DEPTH.min(length * 0.8));
    let is_corner = side.x != 0.0 && side.y != 0.0;
    let middle = if is_corner { rect.center() } else { Side(side).of(rect) } + away * gap;
    let at = |x: f32, y: f32| middle + along * x + away * y * depth;
    let bend = (depth * 0.8).min(length * 0.5);
    let path = Path::builder()
        .move_to(at(-length, 0.0))
        .quad_to(at(-length, 0.5), at(bend - length, 0.5))
        .line_to(at(-bend, 0.5))
        .quad_to(at(0.0, 0.5), at(0.0, 1.0))
        .quad_to(at(0.0, 0.5), at(bend, 0.5))
        .line_to(at(length - bend, 0.5))
        .quad_to(at(length, 0.5), at(length, 0.0));
    Some((path.build(), [at(0.0, 1.0), away]))
}

impl Spawn for Brace {
    type Object = Shape;

    fn spawn(self, scene: &mut Scene, parent: Option<NodeId>) -> Handle<Shape> {
        let Self { shape, region, side, gap, label } = self;
        ensure_finite("a brace's gap", &[gap]).unwrap_or_else(|error| scene.fail(error));
        if side == Side::CENTER {
            scene
                .fail(crate::Error::invalid("a brace", "needs a side or a corner, not the centre"));
        }
        let brace = shape.spawn(scene, parent);
        region.watch(scene, brace.id(), is_drawn(brace));
        let curled = move |scene: &Scene| curl(region.rect(scene, scene.parent(brace))?, side, gap);
        if let Some(label) = label {
            let curled = curled.clone();
            add_label(scene, brace, &label, move |scene| Some(curled(scene)?.1));
        }
        scene.derive(brace.path(), move |scene| curled(scene).unwrap_or_default().0);
        brace
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_brace_spans_its_side_and_points_away() {
        let rect = Rect::new([0.0, 0.0], [4.0, 3.0]);
        let (path, [tip, away]) = curl(rect, Side::BOTTOM, 0.1).unwrap();
        assert_eq!((path.bounds().min.x, path.bounds().max), (0.0, Vec2::new(4.0, -0.1)));
        assert!(tip.abs_diff_eq(Vec2::new(2.0, -0.1 - DEPTH), 1e-6) && away == Vec2::NEG_Y);
        let (path, [_, away]) = curl(rect, Side::TOP_LEFT, 0.0).unwrap();
        assert!(away.abs_diff_eq(Vec2::new(-0.6, 0.8), 1e-6));
        assert!((path.point_at(0.0).distance(path.point_at(1.0)) - 5.0).abs() < 1e-5);
        assert!(curl(Rect::centered([0.0, 1.0]), Side::TOP, 0.1).is_none());
    }
}
