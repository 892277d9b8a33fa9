use std::ops::Range;

use crate::animation::{
    Animation, AnimationObject, Crossing, Moment, ScoreBuilder, TimeMap, TimeSpan,
};
use crate::error::{Error, Result};
use crate::time::{Length, Time};

/// An accumulating repeat of up to this many passes is written out, and so stays seekable.
const MOST_WRITTEN_OUT: u32 = 1000;

#[derive(Clone)]
struct Repeat {
    child: Animation,
    /// `None` is for ever.
    passes: Option<u32>,
    accumulates: bool,
}

pub(super) fn of(child: impl AnimationObject, passes: Option<u32>) -> Animation {
    let generic =
        |child| Animation::new(child).inside(|child| Repeat { child, passes, accumulates: false });
    child.repeated(passes).unwrap_or_else(|| generic(child))
}

impl Animation {
    /// Makes each pass of a [`repeat`](super::Compose::repeat) or
    /// [`forever`](super::Compose::forever), which must come just before this, start from where the
    /// pass before it ended. Beyond 1,000 passes it is not seekable, and is replayed like a stepper.
    ///
    /// ```
    /// use kinora::prelude::*;
    ///
    /// let mut stage = Stage::new();
    /// let dot = stage.add(Circle::new(1.0));
    /// stage.play(dot.x().by(2.0).repeat(3).accumulate());
    /// let mut engine = Engine::new(stage)?;
    /// engine.seek(3.0)?;
    /// assert_eq!(dot.x().get(engine.scene()), 6.0);
    /// # Ok::<(), kinora::Error>(())
    /// ```
    pub fn accumulate(self) -> Self {
        match self.reopen() {
            Ok((repeat, depth)) => Self::composite(Repeat { accumulates: true, ..repeat }, depth),
            Err(_) => Self::faulty(Error::Composition {
                composite: "accumulate",
                needs: "a plain repeat or forever just before it; a looping clip adds up already",
            }),
        }
    }
}

impl AnimationObject for Repeat {
    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        let child = score.content(&self.child)?;
        let too_short = |length| length < Time::from_ticks(Time::TICKS_PER_SECOND / 100_000);
        if self.passes.is_none_or(|passes| passes > 100_000)
            && child.length().finite().is_some_and(too_short)
        {
            return Err(Error::Composition {
                composite: "an endless repeat",
                needs: "a child that takes time",
            });
        }
        let whole = match (self.passes, child.length()) {
            (Some(0), _) => return Ok(score.start()),
            (_, Length::Endless) if child.is_seekable() => child,
            (_, Length::Finite(period)) if child.is_seekable() && !self.accumulates => {
                child.retimed(Passes { period, count: self.passes })?
            }
            (Some(passes @ ..=MOST_WRITTEN_OUT), _) if child.is_seekable() => {
                let mut end = score.play(score.start(), child.clone());
                for _ in 1..passes {
                    score.looped(end);
                    end = score.play(end, child.clone());
                }
                return Ok(end);
            }
            _ => child.replayed(self.passes, self.accumulates),
        };
        Ok(score.adopt(whole))
    }
}

struct Passes {
    period: Time,
    count: Option<u32>,
}

impl TimeMap for Passes {
    fn length(&self) -> Time {
        self.count.map_or(Time::MAX, |count| self.period * count.into())
    }

    fn inner_time(&self, time: Time) -> Time {
        match time {
            _ if time < Time::ZERO => time,
            _ if time >= self.length() => self.period,
            _ => time.wrapped(self.period),
        }
    }

    fn steady_around(&self, time: Time) -> Range<Time> {
        let start = time - time.wrapped(self.period);
        if (Time::ZERO..self.length()).contains(&time) {
            start..start + self.period
        } else {
            time..time
        }
    }

    fn period(&self) -> Option<Time> {
        Some(self.period)
    }

    fn end_cels(&self, inner: [Time; 2]) -> Option<[Time; 2]> {
        Some(inner)
    }

    fn cross(&self, span: TimeSpan, found: &mut dyn FnMut(Crossing<'_>)) {
        let final_pass = self.count.map_or(i64::MAX, |count| i64::from(count) - 1);
        let pass_at = |time: Time| time.ticks().max(0).checked_div(self.period.ticks());
        // The end of one pass and the start of the next are one moment, and both are crossed.
        let first = pass_at(span.first - Time::TICK).unwrap_or(0);
        let last = pass_at(span.last).map_or(final_pass, |pass| pass.min(final_pass));
        for pass in first..=last {
            let start = self.period * pass;
            if let Some(inner) = span.within(start, self.period) {
                let is_restart = pass > 0 && inner.first == Time::ZERO;
                found(Crossing { inner, outer_time: &|time| start + time, is_restart });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use crate::animation::*;

    #[test]
    fn every_pass_starts_from_the_first_values_and_the_last_holds_its_end() {
        let twice = |x: crate::scene::Property<f32>| x.clone().by(2.0).then(x.to(8.0)).repeat(2);
        assert_eq!(values(twice, [0.5, 1.5, 2.0, 3.5, 2.5, 4.0]), [1.0, 5.0, 0.0, 5.0, 1.0, 8.0]);
    }

    #[test]
    fn accumulated_passes_go_on_from_each_other() {
        let thrice = |x: crate::scene::Property<f32>| x.by(2.0).repeat(3).accumulate().speed(1.0);
        assert_eq!(values(thrice, [3.0, 0.5, 1.5]), [6.0, 1.0, 3.0]);
        assert!(bound(wait(1.0).accumulate()).is_err());
    }

    #[test]
    fn a_pass_of_no_time_cannot_repeat_for_ever() {
        assert!(bound(marker("again").forever()).is_err());
        assert_eq!(signals(marker("m").repeat(2)), ["m@0", "@0", "m@0"]);
        assert_eq!(seconds(wait(1.0).repeat(0)), Some(0.0));
    }
}
