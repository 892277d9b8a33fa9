use crate::error::{Error, Result};
use crate::time::{FrameRate, Time};

/// How a flipbook was told to spend its time.
#[derive(Clone, Debug)]
pub(super) enum Pace {
    /// The object's own durations.
    Own,
    Durations(Vec<Time>),
    Total(Time),
    Fps(f64),
}

/// When each step of a flipbook starts.
#[derive(Clone, Debug)]
pub(super) enum Timing {
    /// Each step has its own duration; these are their running sums. Ticks add exactly, so looking
    /// a time up gives the step that a cursor carrying its remainder would have reached.
    Incremental { ends: Vec<Time> },
    /// `count` steps of one length, `per` of which take `span`.
    Dynamic { count: usize, per: u64, span: Time },
}

impl Timing {
    /// `own` gives the object's duration for each step.
    pub fn new(pace: &Pace, own: impl ExactSizeIterator<Item = Time>) -> Result<Self> {
        let count = own.len();
        match pace {
            Pace::Own => Self::incremental(own),
            Pace::Durations(durations) if durations.len() != count => {
                let problem = format!("has {} durations for {count} cels", durations.len());
                Err(Error::invalid("the flipbook", problem))
            }
            Pace::Durations(durations) => Self::incremental(durations.iter().copied()),
            Pace::Total(total) => {
                let span = total.checked("the flipbook's duration")?;
                Ok(Self::Dynamic { count, per: count as u64, span })
            }
            Pace::Fps(fps) => {
                let (frames, seconds) = FrameRate::new(*fps)?.as_ratio();
                Ok(Self::Dynamic {
                    count,
                    per: frames.into(),
                    span: Time::millis(1000) * seconds.into(),
                })
            }
        }
    }

    pub fn incremental(durations: impl Iterator<Item = Time>) -> Result<Self> {
        let mut end = Time::ZERO;
        let ends = durations.map(|duration| {
            end += duration.checked("the duration of a cel")?;
            Ok(end)
        });
        Ok(Self::Incremental { ends: ends.collect::<Result<_>>()? })
    }

    /// When `step` starts. The step after the last starts at the end.
    pub fn start(&self, step: usize) -> Time {
        match *self {
            Self::Incremental { ref ends } => step.checked_sub(1).map_or(Time::ZERO, |at| ends[at]),
            Self::Dynamic { per, span, .. } => {
                let ticks = step as u128 * span.ticks() as u128 / u128::from(per);
                Time::from_ticks(ticks.try_into().unwrap_or(i64::MAX))
            }
        }
    }

    /// The last step that starts at or before `time`.
    pub fn step_at(&self, time: Time) -> usize {
        match *self {
            Self::Incremental { ref ends } => {
                ends.partition_point(|&end| end <= time).min(ends.len() - 1)
            }
            Self::Dynamic { count, per, span } => {
                let after = time.ticks().max(0) as u128 + 1;
                let step = (after * u128::from(per) - 1).checked_div(span.ticks() as u128);
                step.unwrap_or(u128::MAX).min(count as u128 - 1) as usize
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timing(pace: Pace, count: usize) -> Result<Timing> {
        Timing::new(&pace, std::iter::repeat_n(Time::millis(100), count))
    }

    #[test]
    fn each_step_is_shown_from_its_start_to_the_tick_before_the_next() {
        for pace in
            [Pace::Own, Pace::Fps(11.0), Pace::Fps(29.97), Pace::Total(Time::from_ticks(1000))]
        {
            let timing = timing(pace, 13).unwrap();
            for step in 1..13 {
                assert_eq!(timing.step_at(timing.start(step)), step);
                assert_eq!(timing.step_at(timing.start(step) - Time::TICK), step - 1);
            }
            assert_eq!([Time::ZERO, Time::MAX].map(|time| timing.step_at(time)), [0, 12]);
        }
    }

    #[test]
    fn a_lookup_agrees_with_a_cursor_that_carries_its_remainder() {
        let millis = [40, 0, 250, 7, 100, 1];
        let timing = timing(Pace::Durations(millis.map(Time::millis).into()), 6).unwrap();
        let (mut cursor, mut carried) = (0, 0);
        for tick in 1..25 {
            carried += 16;
            while carried >= millis[cursor] {
                carried -= millis[cursor];
                cursor += 1;
            }
            assert_eq!(timing.step_at(Time::millis(16 * tick)), cursor);
        }
    }

    #[test]
    fn no_time_at_all_shows_the_last_step_and_bad_times_are_errors() {
        assert_eq!(timing(Pace::Total(Time::ZERO), 3).unwrap().step_at(Time::ZERO), 2);
        let (negative, nan) = (Time::millis(-1), Time::seconds(f64::NAN));
        for pace in [
            Pace::Fps(0.0),
            Pace::Total(nan),
            Pace::Durations(vec![negative]),
            Pace::Durations(vec![]),
        ] {
            assert!(timing(pace, 1).is_err());
        }
    }
}
