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

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::super::Stage;
    use super::super::playback::EventBuffer;
    use super::*;
    use crate::math::color::WHITE;
    use crate::scene::Property;

    /// A property of the leaving and of the entering layer, at a time in a transition.
    fn at<T: 'static>(
        transition: &Transition,
        seconds: f64,
        property: impl Fn(LayerId) -> Property<T>,
    ) -> [T; 2] {
        let (mut stage, out) = (Stage::new(), &mut EventBuffer::default());
        let layers = ["leaving", "entering"].map(|name| LayerId::from(stage.add_layer(name)));
        stage.play(transition.between(layers[0], layers[1]));
        stage.open(out).unwrap();
        stage.playback.advance(seconds.into(), &mut stage.scene, out);
        stage.show();
        layers.map(|layer| property(layer).read(&stage).unwrap())
    }

    fn is_near(seen: impl Into<Vec2>, expected: [f32; 2]) -> bool {
        seen.into().abs_diff_eq(expected.into(), 0.003)
    }

    #[test]
    fn the_leaving_layer_is_hidden_at_the_end_and_put_back_as_it_was() {
        assert_eq!(at(&Transition::cut(), 0.0, LayerId::visible), [false, true]);
        assert_eq!(at(&Transition::overlap(4.0), 3.9, LayerId::visible), [true, true]);
        assert_eq!(at(&Transition::overlap(4.0), 4.0, LayerId::visible), [false, true]);
        assert_eq!(at(&Transition::fade(4.0), 4.0, LayerId::opacity), [1.0, 1.0]);
        assert_eq!(at(&Transition::spin(4.0), 4.0, LayerId::zoom), [1.0, 1.0]);
    }

    #[test]
    fn a_fade_goes_through_nothing_and_a_cross_fade_does_not() {
        let fade = Transition::fade(4.0);
        assert!(is_near(at(&fade, 1.0, LayerId::opacity), [0.5, 0.0]));
        assert!(is_near(at(&fade, 3.0, LayerId::opacity), [0.0, 0.5]));
        assert!(is_near(at(&Transition::cross_fade(4.0), 2.0, LayerId::opacity), [0.5, 0.5]));
    }

    #[test]
    fn a_cross_fade_to_a_background_leaves_the_scene_behind_it_opaque() {
        let mut stage = Stage::new();
        let [leaving, entering] =
            ["leaving", "entering"].map(|name| LayerId::from(stage.add_layer(name)));
        stage.add_to(entering, Background::new(WHITE));
        let mut fade = CrossFade { leaving, entering, duration: 4.0.into(), covers: false };
        Motion::bind(&mut fade, &stage).unwrap();
        fade.apply(2.0.into(), &mut stage);
        assert!(is_near([leaving, entering].map(|own| own.opacity().get(&stage)), [1.0, 0.5]));
    }

    #[test]
    fn a_wipe_and_a_slide_go_along_the_nearest_axis() {
        let [leaving, entering] = at(&Transition::wipe(4.0, vec2(3.0, 1.0)), 2.0, LayerId::clip);
        assert!(is_near(leaving.min, [0.5, 0.0]) && is_near(entering.max, [0.5, 1.0]));
        let [leaving, entering] =
            at(&Transition::slide(4.0, vec2(1.0, -3.0)), 2.0, LayerId::offset);
        assert!(is_near(leaving, [0.0, -0.5]) && is_near(entering, [0.0, 0.5]));
    }

    #[test]
    fn a_spin_shrinks_one_scene_away_before_the_other_grows() {
        let spin = Transition::spin(4.0);
        assert_eq!(at(&spin, 1.0, LayerId::zoom), [0.875, 0.0]);
        assert_eq!(at(&spin, 3.0, LayerId::zoom), [0.0, 0.875]);
        assert!(is_near(at(&spin, 1.0, LayerId::angle).map(Angle::as_degrees), [22.5, 0.0]));
    }
}
