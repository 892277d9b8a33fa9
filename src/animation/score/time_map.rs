//! How a composite's time leads to its child's.

use std::ops::Range;

use crate::time::Time;

/// The rule by which a composite plays a seekable child: a repeat, a reverse, a change of speed or
/// one of your own. Give it to [`Part::retimed`](super::Part::retimed).
///
/// The first two methods are enough for a rule under which the child's time never goes back.
///
/// ```
/// use kinora::animation::{Moment, ScoreBuilder, TimeMap};
/// use kinora::prelude::*;
///
/// /// Plays its child at four pictures a second.
/// #[derive(Clone)]
/// struct StopMotion(Animation);
///
/// struct Quantized(Time);
///
/// impl TimeMap for Quantized {
///     fn length(&self) -> Time {
///         self.0
///     }
///
///     fn inner_time(&self, time: Time) -> Time {
///         if time >= self.0 { self.0 } else { time - time.wrapped(Time::millis(250)) }
///     }
/// }
///
/// impl AnimationObject for StopMotion {
///     fn describe(&self, score: &mut ScoreBuilder) -> kinora::Result<Moment> {
///         let child = score.content(&self.0)?;
///         let length = child.length().finite().unwrap_or(Time::MAX);
///         Ok(score.adopt(child.retimed(Quantized(length))?))
///     }
/// }
///
/// let mut stage = Stage::new();
/// let dot = stage.add(Circle::new(1.0));
/// stage.play(StopMotion(Animation::new(dot.x().to(4.0))));
/// let mut engine = Engine::new(stage)?;
/// engine.seek(0.7)?;
/// assert_eq!(dot.x().get(engine.scene()), 2.0);
/// # Ok::<(), kinora::Error>(())
/// ```
pub trait TimeMap: Send + Sync + 'static {
    /// How long the composite lasts, or [`Time::MAX`] if it never ends.
    fn length(&self) -> Time;

    /// The child's time at the composite's `time`. Below zero, either is before its start.
    fn inner_time(&self, time: Time) -> Time;

    /// Reports each stretch of the child's time that is crossed within `span`, in order.
    fn cross(&self, span: TimeSpan, found: &mut dyn FnMut(Crossing<'_>)) {
        span.cross_rising(&|time| self.inner_time(time), found);
    }

    /// The times around `time` over which the child's runs at the same speed as the composite's,
    /// forward or backward, without a jump. Within them, the engine does not ask again.
    fn steady_around(&self, time: Time) -> Range<Time> {
        time..time
    }

    /// If it plays its child over and over, the time from one [restart](Crossing::is_restart) to
    /// the next.
    fn period(&self) -> Option<Time> {
        None
    }

    /// Whether it ends at its child's start, which a repeat around it then crosses only once.
    fn ends_at_start(&self) -> bool {
        false
    }

    /// If the result is still a flipbook, how long its first and last cels last, given the child's.
    fn end_cels(&self, inner: [Time; 2]) -> Option<[Time; 2]> {
        let _ = inner;
        None
    }
}

/// A stretch of time that the playhead has crossed, with both its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeSpan {
    /// Its earlier end.
    pub first: Time,
    /// Its later end.
    pub last: Time,
    /// Whether it was crossed from the later to the earlier.
    pub is_backward: bool,
}

/// A stretch of a child's time that its composite has crossed.
#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "it holds a closure")]
pub struct Crossing<'a> {
    /// The stretch.
    pub inner: TimeSpan,
    /// The composite's time at a time within the stretch.
    pub outer_time: &'a dyn Fn(Time) -> Time,
    /// Whether it starts a further pass, for which a `Looped` event fires.
    pub is_restart: bool,
}

impl TimeSpan {
    pub(crate) fn forward(first: Time, last: Time) -> Self {
        Self { first, last, is_backward: false }
    }

    /// The part of it within something that starts at `start` and lasts `length`, in that
    /// thing's own time.
    pub fn within(self, start: Time, length: Time) -> Option<Self> {
        let (first, last) = ((self.first - start).max(Time::ZERO), (self.last - start).min(length));
        (first <= last).then_some(Self { first, last, ..self })
    }

    /// The same span in a time that runs the other way, and in which `pivot` is zero.
    #[must_use]
    pub fn mirrored(self, pivot: Time) -> Self {
        Self { first: pivot - self.last, last: pivot - self.first, is_backward: !self.is_backward }
    }

    /// Reports what is crossed of an inner time that never falls.
    pub fn cross_rising(
        self,
        inner_time: &dyn Fn(Time) -> Time,
        found: &mut dyn FnMut(Crossing<'_>),
    ) {
        let first = (inner_time(self.first - Time::TICK) + Time::TICK).max(Time::ZERO);
        let inner = Self { first, last: inner_time(self.last), ..self };
        let outer_time = &|goal: Time| {
            let (mut low, mut high) = (self.first.ticks(), self.last.ticks());
            while low < high {
                let middle = low + (high - low) / 2;
                match inner_time(Time::from_ticks(middle)) >= goal {
                    true => high = middle,
                    false => low = middle + 1,
                }
            }
            Time::from_ticks(low)
        };
        if inner.first <= inner.last {
            found(Crossing { inner, outer_time, is_restart: false });
        }
    }

    /// When it enters something that starts at `start` and lasts `length`, if it does.
    pub(super) fn entry(self, start: Time, length: Time) -> Option<Time> {
        let time =
            if self.is_backward { start + (length - Time::TICK).max(Time::ZERO) } else { start };
        (self.first..=self.last).contains(&time).then_some(time)
    }
}
