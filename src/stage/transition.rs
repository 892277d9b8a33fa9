use std::fmt;
use std::sync::Arc;

use glam::Vec2;

use super::LayerId;
use crate::animation::{Animation, AnimationObject, Compose, Motion, NodeVerbs, wait};
use crate::error::Result;
use crate::graphics::Background;
use crate::math::{Angle, Ease, Rect, turns};
use crate::scene::{NodeProperties, Scene};
use crate::time::Time;

/// A short scene of its own that takes one layer away and brings in another, in front of it.
/// It acts on their finished pictures, so it works on 3D content too.
///
/// ```
/// use kinora::prelude::*;
///
/// let iris = Transition::new(1.0, |_leaving, entering, duration| {
///     entering.clip().between(Rect::new([0.5, 0.5], [0.5, 0.5]), Rect::UNIT).over(duration)
/// });
/// ```
#[derive(Clone)]
pub struct Transition {
    duration: Time,
    build: Arc<dyn Fn(LayerId, LayerId, Time) -> Animation + Send + Sync>,
}

const SMOOTH: Ease = Ease::CubicInOut;

impl Transition {
    /// A transition of your own. `build` is given the leaving layer, the entering one and the
    /// duration. Afterwards the leaving layer is hidden, and its opacity, clip, offset, angle and
    /// zoom are set back to their defaults.
    pub fn new<A: AnimationObject>(
        duration: impl Into<Time>,
        build: impl Fn(LayerId, LayerId, Time) -> A + Send + Sync + 'static,
    ) -> Self {
        let build =
            move |leaving, entering, duration| Animation::new(build(leaving, entering, duration));
        Self { duration: duration.into(), build: Arc::new(build) }
    }

    /// One scene ends and the next begins.
    pub fn cut() -> Self {
        Self::overlap(Time::ZERO)
    }

    /// Both scenes show, with no effect.
    pub fn overlap(duration: impl Into<Time>) -> Self {
        Self::new(duration, |_, _, duration| wait(duration))
    }

    /// One scene fades out, to whatever lies behind it, and then the next fades in.
    pub fn fade(duration: impl Into<Time>) -> Self {
        Self::new(duration, |leaving, entering, duration| {
            let half = duration.scaled(0.5);
            let fade_in =
                entering.opacity().between(0.0, 1.0).over(duration - half).ease(Ease::SineInOut);
            entering.opacity().set(0.0).then(leaving.fade_out().over(half)).then(fade_in)
        })
    }

    /// One scene dissolves into the next.
    pub fn cross_fade(duration: impl Into<Time>) -> Self {
        Self::new(duration, |leaving, entering, duration| CrossFade {
            leaving,
            entering,
            duration,
            covers: false,
        })
    }

    /// An edge sweeps across, along the axis nearest to `direction`, and uncovers the next scene.
    pub fn wipe(duration: impl Into<Time>, direction: impl Into<Vec2>) -> Self {
        let way = nearest_axis(direction.into());
        let edge = |side: Vec2| Rect::new(side.max(Vec2::ZERO), Vec2::ONE + side.min(Vec2::ZERO));
        Self::new(duration, move |leaving, entering, duration| {
            let sweep = |layer: LayerId, from, to| {
                layer.clip().between(from, to).over(duration).ease(SMOOTH)
            };
            // The leaving scene reaches a little under the edge, so that no seam shows.
            sweep(leaving, edge(way * -0.002), edge(way * 0.998)).with(sweep(
                entering,
                edge(-way),
                Rect::UNIT,
            ))
        })
    }

    /// The next scene pushes this one out, along the axis nearest to `direction`.
    pub fn slide(duration: impl Into<Time>, direction: impl Into<Vec2>) -> Self {
        let way = nearest_axis(direction.into());
        Self::new(duration, move |leaving, entering, duration| {
            let push = |layer: LayerId, from, to| {
                layer.offset().between(from, to).over(duration).ease(SMOOTH)
            };
            push(leaving, Vec2::ZERO, way * 0.998).with(push(entering, -way, Vec2::ZERO))
        })
    }

    /// One scene spins away into the middle, and the next spins out of it.
    pub fn spin(duration: impl Into<Time>) -> Self {
        Self::new(duration, |leaving, entering, duration| {
            let half = duration.scaled(0.5);
            let whirl = |layer: LayerId, angles: [Angle; 2], zooms: [f32; 2], time, ease: Ease| {
                let turn = layer.angle().between(angles[0], angles[1]).over(time).ease(ease);
                turn.with(layer.zoom().between(zooms[0], zooms[1]).over(time).ease(ease))
            };
            let away = whirl(leaving, [Angle::ZERO, turns(0.5)], [1.0, 0.0], half, Ease::CubicIn);
            let back = whirl(
                entering,
                [turns(-0.5), Angle::ZERO],
                [0.0, 1.0],
                duration - half,
                Ease::CubicOut,
            );
            entering.zoom().set(0.0).then(away).then(back)
        })
    }

    /// How long the two scenes overlap.
    pub fn duration(&self) -> Time {
        self.duration
    }

    /// The transition between two layers, for use outside a timeline. It shows `entering` as it
    /// starts, which should be in front, and hides `leaving` as it ends.
    pub fn between(&self, leaving: impl Into<LayerId>, entering: impl Into<LayerId>) -> Animation {
        let (leaving, entering) = (leaving.into(), entering.into());
        if self.duration == Time::ZERO {
            return leaving.hide().then(entering.show());
        }
        (entering.show())
            .then((self.build)(leaving, entering, self.duration).lasting(self.duration))
            .then(leaving.hide())
            .then(leaving.opacity().set(1.0))
            .then(leaving.clip().set(Rect::UNIT))
            .then(leaving.offset().set(Vec2::ZERO))
            .then(leaving.angle().set(Angle::ZERO))
            .then(leaving.zoom().set(1.0))
    }
}

impl fmt::Debug for Transition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Transition({})", self.duration)
    }
}

fn nearest_axis(direction: Vec2) -> Vec2 {
    direction.signum() * if direction.y.abs() > direction.x.abs() { Vec2::Y } else { Vec2::X }
}

#[derive(Clone)]
struct CrossFade {
    leaving: LayerId,
    entering: LayerId,
    duration: Time,
    /// The entering scene has a background. Fading the other as well would let what lies behind
    /// them both show through.
    covers: bool,
}

impl Motion for CrossFade {
    fn duration(&self) -> Time {
        self.duration
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        let mut ahead = vec![self.entering.0];
        while let Some(node) = ahead.pop() {
            self.covers |= scene.downcast::<Background>(node).is_some();
            ahead.extend(scene.children(node));
        }
        Ok(())
    }

    fn apply(&self, time: Time, scene: &mut Scene) {
        let progress = Ease::SineInOut.apply(time.fraction_of(self.duration));
        self.entering.opacity().write(scene, progress);
        self.leaving.opacity().write(scene, if self.covers { 1.0 } else { 1.0 - progress });
    }
}
