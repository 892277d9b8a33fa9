//! Reverse, and ping-pong, which is an animation and then its reverse.

use std::ops::Range;

use crate::animation::{
    Animation, AnimationObject, Crossing, Moment, ScoreBuilder, TimeMap, TimeSpan,
};
use crate::error::{Error, Result};
use crate::time::{Length, Time};

#[derive(Clone)]
pub(super) struct Reverse {
    pub child: Animation,
    pub is_round_trip: bool,
}

impl AnimationObject for Reverse {
    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        let composite = if self.is_round_trip { "ping_pong" } else { "reverse" };
        let child = score.content(&self.child)?;
        let whole = match (child.length(), child.end_cels()) {
            _ if !child.is_seekable() => child.stepped_backward(self.is_round_trip),
            (Length::Finite(inner), cels) if self.is_round_trip => {
                child.retimed(ThereAndBack { inner, cels })
            }
            (Length::Finite(inner), cels) => {
                child.retimed(Backward { inner, has_cels: cels.is_some() })
            }
            _ => Err(Error::Composition { composite, needs: "a child that ends" }),
        };
        Ok(score.adopt(whole?))
    }
}

struct Backward {
    inner: Time,
    has_cels: bool,
}

impl Backward {
    /// A cel covers up to its end and not including it, so a flipbook starts one tick earlier.
    fn pivot(&self) -> Time {
        self.inner - Time::from_ticks(self.has_cels.into())
    }
}

impl TimeMap for Backward {
    fn length(&self) -> Time {
        self.inner
    }

    fn inner_time(&self, time: Time) -> Time {
        (self.pivot() - time.max(Time::ZERO)).max(Time::ZERO)
    }

    fn steady_around(&self, time: Time) -> Range<Time> {
        if (Time::ZERO..self.pivot()).contains(&time) {
            Time::ZERO..self.pivot()
        } else {
            time..time
        }
    }

    fn end_cels(&self, [first, last]: [Time; 2]) -> Option<[Time; 2]> {
        Some([last, first])
    }

    fn cross(&self, span: TimeSpan, found: &mut dyn FnMut(Crossing<'_>)) {
        let mut inner = span.mirrored(self.pivot());
        if span.first == Time::ZERO {
            inner.last = self.inner;
        }
        if let Some(inner) = inner.within(Time::ZERO, self.inner) {
            let outer_time = &|time| (self.pivot() - time).max(Time::ZERO);
            found(Crossing { inner, outer_time, is_restart: false });
        }
    }
}

struct ThereAndBack {
    inner: Time,
    /// How long a flipbook's first and last cels last. The way back leaves both out.
    cels: Option<[Time; 2]>,
}

impl ThereAndBack {
    /// On the way back, the time at which the child's time would be zero.
    fn pivot(&self) -> Time {
        self.inner * 2 - self.cels.map_or(Time::ZERO, |[_, last]| last + Time::TICK)
    }
}

impl TimeMap for ThereAndBack {
    fn length(&self) -> Time {
        let [first, last] = self.cels.unwrap_or_default();
        self.inner + (self.inner - first - last).max(Time::ZERO)
    }

    fn inner_time(&self, time: Time) -> Time {
        if time < self.inner { time } else { (self.pivot() - time).max(Time::ZERO) }
    }

    fn steady_around(&self, time: Time) -> Range<Time> {
        let legs = [Time::ZERO..self.inner, self.inner..self.pivot().min(self.length())];
        legs.into_iter().find(|leg| leg.contains(&time)).unwrap_or(time..time)
    }

    fn end_cels(&self, inner: [Time; 2]) -> Option<[Time; 2]> {
        Some(inner)
    }

    fn ends_at_start(&self) -> bool {
        self.cels.is_none()
    }

    fn cross(&self, span: TimeSpan, found: &mut dyn FnMut(Crossing<'_>)) {
        // The turn is not crossed twice, and a flipbook's end is the next cycle's start.
        let short = Time::from_ticks(self.cels.is_some().into());
        if let Some(inner) = span.within(Time::ZERO, self.inner - short) {
            found(Crossing { inner, outer_time: &|time| time, is_restart: false });
        }
        let first = span.first.max(self.inner - short + Time::TICK);
        let back = TimeSpan { first, last: span.last.min(self.length() - short), ..span };
        if let Some(inner) = back.mirrored(self.pivot()).within(Time::ZERO, self.inner) {
            let outer_time = &|time| (self.pivot() - time).max(self.inner);
            found(Crossing { inner, outer_time, is_restart: false });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use crate::animation::*;
    use crate::scene::Property;

    fn two_legs(x: Property<f32>) -> Animation {
        x.clone().to(2.0).then(x.between(10.0, 20.0))
    }

    #[test]
    fn a_reverse_shows_the_same_values_last_first() {
        assert_eq!(values(|x| two_legs(x).reverse(), [0.0, 0.5, 1.5, 2.0]), [20.0, 15.0, 1.0, 0.0]);
        assert_eq!(signals(wait(1.0).mark(0.25, "m").reverse()), ["m@0.75"]);
    }

    #[test]
    fn a_ping_pong_crosses_its_turn_once() {
        assert_eq!(
            values(|x| two_legs(x).ping_pong(), [0.5, 2.0, 3.5, 4.0]),
            [1.0, 20.0, 1.0, 0.0]
        );
        let marked = wait(1.0).mark(0.0, "start").mark(1.0, "turn");
        assert_eq!(
            signals(marked.ping_pong().repeat(2)),
            ["start@0", "turn@1", "start@2", "@2", "turn@3", "start@4"]
        );
    }

    #[test]
    fn it_needs_a_child_that_ends_and_can_go_backward() {
        assert!(bound(wait(1.0).forever().reverse()).is_err());
        assert!(bound(step(|_| FrameState::Next).frames(2).ping_pong()).is_err());
    }
}
