use std::collections::VecDeque;

use glam::{Vec2, Vec3Swizzles};

use crate::animation::{AnimationObject, FrameState, step};
use crate::draw::Path;
use crate::error::{Error, Result};
use crate::explain::region::relative;
use crate::graphics::{Shape, Style, Styled};
use crate::math::Aabb;
use crate::scene::{Canvas, GraphicObject, Handle, NodeId, Scene};
use crate::time::Time;

/// The line that a moving node leaves behind it, while the trail [records](Handle::record).
///
/// It works for any movement, simulated too, and has a point for each frame. Its recording is a
/// stepper, so the engine rewinds and seeks it by replaying.
///
/// ```
/// use kinora::explain::Trail;
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let dot = stage.add(Circle::new(0.1));
/// let trail = stage.add(Trail::behind(dot).fading_after(0.5).stroke(GOLD, 0.05));
/// stage.play(dot.x().to(4.0).over(2.0).with(trail.record(2.5)));
/// # Engine::new(stage)?.seek(1.0)?;
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Trail {
    node: NodeId,
    lifetime: Option<Time>,
    /// Where the node was, and when, oldest first.
    points: VecDeque<(Time, Vec2)>,
    shape: Shape,
}

impl Trail {
    /// A white trail behind a node's anchor, which stays.
    pub fn behind(node: impl Into<NodeId>) -> Self {
        Self {
            node: node.into(),
            lifetime: None,
            points: VecDeque::new(),
            shape: Shape::new(Path::default()),
        }
    }

    /// Keeps only so much of its past. It thins out towards that end.
    #[must_use]
    pub fn fading_after(self, lifetime: impl Into<Time>) -> Self {
        Self { lifetime: Some(lifetime.into()), ..self }
    }

    /// The line so far, in its own coordinates.
    pub fn path(&self) -> &Path {
        self.shape.path()
    }

    fn extend(&mut self, time: Time, point: Vec2) {
        // A recording starts afresh.
        self.points.retain(|&(then, _)| {
            then < time && self.lifetime.is_none_or(|most| time - then <= most)
        });
        self.points.push_back((time, point));
        let mut points: Vec<Vec2> = self.points.iter().map(|point| point.1).collect();
        points.dedup();
        self.shape.set_path(Path::spline(points));
    }

    /// The area of a stroke that narrows to nothing at the oldest point.
    fn tapered(&self) -> Path {
        const PIECES: u8 = 24;
        let piece = |index: u8| {
            let [from, to] = [index, index + 1].map(|end| f32::from(end) / f32::from(PIECES));
            let mut stroke = self.style().stroke.clone();
            stroke.width *= to;
            self.path().trimmed(from, to).stroked(&stroke)
        };
        (0..PIECES).map(piece).collect()
    }
}

impl Handle<Trail> {
    /// Clears it, and extends it on each frame for this long. [`Time::MAX`] is for ever.
    ///
    /// List it after any stepper that moves its node.
    pub fn record(self, duration: impl Into<Time>) -> impl AnimationObject {
        let position = move |scene: &Scene| {
            let node = scene.get(self)?.node;
            Some(
                relative(scene, node, scene.parent(self))?
                    .transform_point3(scene.pivot(node)?)
                    .xy(),
            )
        };
        let record = step(move |frame| {
            let (time, scene) = (frame.time(), frame.scene());
            if let Some((point, trail)) = position(scene).zip(scene.get_mut(self)) {
                trail.extend(time, point);
            }
            FrameState::Next
        });
        record.over(duration)
    }
}

impl GraphicObject for Trail {
    fn draw(&self, canvas: &mut Canvas) {
        match self.lifetime {
            Some(_) => canvas.fill(&self.tapered(), &self.style().stroke_paint, Default::default()),
            None => self.shape.draw(canvas),
        }
    }

    fn bounds(&self) -> Option<Aabb> {
        self.shape.bounds()
    }

    fn outline(&self) -> Option<Path> {
        self.shape.outline()
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        match self.lifetime {
            Some(lifetime) if lifetime <= Time::ZERO => {
                Err(Error::invalid("a trail's lifetime", "is not above zero"))
            }
            _ => self.shape.check(),
        }
    }

    fn heap_bytes(&self) -> usize {
        // A point, and a piece of the spline.
        self.points.len() * (size_of::<(Time, Vec2)>() + 56)
    }
}

impl Styled for Trail {
    fn style(&self) -> &Style {
        self.shape.style()
    }

    fn style_mut(&mut self) -> &mut Style {
        self.shape.style_mut()
    }
}
