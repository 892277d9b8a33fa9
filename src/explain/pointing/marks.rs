//! Boxes and underlines, and the verbs that point.

use glam::{Vec2, Vec3};

use super::label::is_drawn;
use crate::animation::{Tween, there_and_back};
use crate::draw::Path;
use crate::error::ensure_finite;
use crate::explain::{Attached, MoveNextTo, Region, Side};
use crate::graphics::Shape;
use crate::math::Rect;
use crate::scene::{NodeProperties, Scene};

/// A shape that `make` fits to the size of a region, with its origin at the region's middle.
fn mark(region: Region, room: f32, make: fn(Vec2, f32) -> Path) -> Attached<Shape> {
    Attached::new(Shape::new(Path::default()), move |scene, mark| {
        ensure_finite("the room round a mark", &[room]).unwrap_or_else(|error| scene.fail(error));
        region.watch(scene, mark.id(), is_drawn(mark));
        let region = region.clone();
        let rect = move |scene: &Scene| region.rect(scene, scene.parent(mark));
        let center = rect.clone();
        scene.derive(mark.position(), move |scene| {
            center(scene).map_or(Vec2::ZERO, |rect| rect.center()).extend(0.0)
        });
        scene.derive(mark.path(), move |scene| {
            rect(scene).map(|rect| make(rect.size(), room)).unwrap_or_default()
        });
    })
}

/// A rounded box that stays `padding` outside a node, a part of a text or another region. It is
/// stroked in white until it is given a paint.
///
/// ```
/// use kinora::explain::{Span, box_around, underline};
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let text = stage.add(Text::new("the same frame"));
/// let frame = stage.add(box_around(text, 0.2).stroke(CORAL, 0.05));
/// let line = stage.add(underline(text.part(Span::word("same")), 0.0));
/// stage.play(frame.draw_on().then(line.draw_on()).then(text.move_by(Vec3::Y)));
/// # Engine::new(stage)?;
/// # Ok::<(), kinora::Error>(())
/// ```
pub fn box_around(region: impl Into<Region>, padding: f32) -> Attached<Shape> {
    mark(region.into(), padding, |size, padding| {
        Path::rounded_rectangle(
            Rect::centered((size + 2.0 * padding).max(Vec2::ZERO)),
            padding.max(0.08),
        )
    })
}

/// A white line that stays `gap` below a node, a part of a text or another region.
pub fn underline(region: impl Into<Region>, gap: f32) -> Attached<Shape> {
    mark(region.into(), gap, |size, gap| {
        Path::polyline([-0.5, 0.5].map(|side| [side * size.x, -0.5 * size.y - gap]))
    })
}

/// Animations of any node that draw the eye. It is implemented for handles and ids.
pub trait PointingVerbs: NodeProperties {
    /// Swells it by a fifth about its anchor, and back, in 0.8 s, on top of any other scaling.
    fn indicate(self) -> Tween<Vec3> {
        self.scale().passing(|rest, t| *rest * (1.0 + 0.2 * there_and_back(t))).over(0.8)
    }

    /// Moves it to `gap` beyond a side of `other`, as that lies when the move starts.
    fn move_next_to(self, other: impl Into<Region>, side: Side, gap: f32) -> MoveNextTo {
        MoveNextTo::new(self.into(), other.into(), side, gap)
    }
}

impl<N: NodeProperties> PointingVerbs for N {}
