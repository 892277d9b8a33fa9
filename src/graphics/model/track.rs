//! One clip, or one blend of clips, and how far it has played.

use glam::Vec2;

use super::data::ModelData;
use super::pose::Locals;
use super::source::{Source, Stop, neighbours};
use super::travel::{Root, Travel};
use crate::error::{Error, Result};
use crate::event::Signal;
use crate::time::Time;

/// One pass of a blend, on its own cursor. Its synced clips are all the same fraction through.
const CYCLE: Time = Time::millis(1000);

/// The most passes whose markers one step may send.
const MOST_PASSES: i64 = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Track {
    pub source: Source,
    /// How far it has played, over all its passes.
    pub cursor: Time,
    /// The same, for the unsynced clips of a blend.
    pub unsynced_cursor: Time,
    /// Negative plays backward.
    pub rate: f32,
    pub parameter: Vec2,
    pub looping: bool,
    pub root: Option<Root>,
}

/// One clip at one time.
pub(super) struct Sample {
    pub stop: Stop,
    pub time: Time,
    pub weight: f32,
    root: Option<Root>,
}

impl Sample {
    /// Overwrites all of `locals`.
    #[inline]
    pub fn write(&self, data: &ModelData, locals: &mut Locals) {
        data.baked(self.stop.clip as usize).sample(self.time, locals);
        if let Some(root) = self.root {
            data.subtract(data.travel(&self.stop, root, self.time), root.node as usize, locals);
        }
    }
}

impl Track {
    /// `source` once, from its start.
    pub fn new(source: Source) -> Self {
        Self {
            source,
            cursor: Time::ZERO,
            unsynced_cursor: Time::ZERO,
            rate: 1.0,
            parameter: Vec2::ZERO,
            looping: false,
            root: None,
        }
    }

    /// One pass, on the cursor.
    #[inline]
    pub fn period(&self, data: &ModelData) -> Time {
        match &self.source {
            Source::Clip(stop) => data.clips[stop.clip as usize].duration,
            Source::Line(_) | Source::Plane(_) => CYCLE,
        }
    }

    /// How far the cursor goes in a second, in seconds.
    #[inline]
    pub fn pace(&self, data: &ModelData) -> f64 {
        // A pose or an unsynced clip has no say, and leaves the pace to the others.
        let seconds = |stop: &Stop| match stop.unsynced {
            true => 0.0,
            false => data.clips[stop.clip as usize].duration.as_seconds_f64(),
        };
        let cycle = match &self.source {
            Source::Clip(_) => 1.0,
            Source::Line(stops) => {
                let (low, high, share) = neighbours(stops, self.parameter.x);
                match (seconds(low), seconds(high)) {
                    (0.0, only) | (only, 0.0) => only,
                    (low, high) => low + (high - low) * f64::from(share),
                }
            }
            Source::Plane(_) => {
                let (mut sum, mut total) = (0.0, 0.0);
                self.source.shares(self.parameter, |stop, share| {
                    let share = if seconds(stop) > 0.0 { share.into() } else { 0.0 };
                    (sum, total) = (sum + seconds(stop) * share, total + share);
                });
                if total > 0.0 { sum / total } else { 0.0 }
            }
        };
        // Where only unsynced clips show, a pass lasts as long as the leading one.
        let leader = || data.clips[self.leader().clip as usize].duration.as_seconds_f64();
        let cycle = if cycle > 0.0 { cycle } else { leader() };
        if cycle > 0.0 { f64::from(self.rate) / cycle } else { 0.0 }
    }

    /// The passes completed at `cursor`, and the time in the next. A pass includes its end.
    #[inline]
    fn locate(&self, cursor: Time, period: Time) -> (i64, Time) {
        if !self.looping || period == Time::ZERO || (Time::ZERO..=period).contains(&cursor) {
            return (0, cursor.clamp(Time::ZERO, period));
        }
        let passes = (cursor - Time::TICK).ticks().div_euclid(period.ticks());
        (passes, cursor - period * passes)
    }

    /// One of a blend's unsynced clips, as a loop of its own.
    fn unsynced(&self, stop: &Stop) -> Self {
        let (source, cursor) =
            (Source::Clip(Stop { unsynced: false, ..*stop }), self.unsynced_cursor);
        Self { source, cursor, looping: true, ..*self }
    }

    /// The time in one of its clips, when the cursor is `time` into a pass.
    #[inline]
    fn time_in(&self, data: &ModelData, stop: &Stop, time: Time) -> Time {
        let duration = || data.clips[stop.clip as usize].duration;
        match self.source {
            Source::Clip(_) => time,
            _ if stop.unsynced => self.unsynced(stop).locate(self.unsynced_cursor, duration()).1,
            _ => duration().scaled(time.as_seconds_f64()),
        }
    }

    #[inline(always)]
    pub(super) fn samples(&self, data: &ModelData, mut visit: impl FnMut(Sample)) {
        let time = self.locate(self.cursor, self.period(data)).1;
        self.source.shares(self.parameter, |&stop, weight| {
            visit(Sample { stop, time: self.time_in(data, &stop, time), weight, root: self.root });
        });
    }

    /// Plays on for `step`, and gives the way that its root goes meanwhile.
    pub fn advance(&mut self, data: &ModelData, step: Time) -> Travel {
        let (before, period) = (self.cursor, self.period(data));
        let at_pace = |pace| if pace == 1.0 { step } else { step.scaled(pace) };
        self.cursor += at_pace(self.pace(data));
        if !self.looping {
            self.cursor = self.cursor.clamp(Time::ZERO, period);
        }
        let mut travel = self.root.map(|root| self.travel_since(data, root, before));
        if !matches!(self.source, Source::Clip(_)) {
            if let Some(travel) = &mut travel {
                self.source.shares(self.parameter, |stop, share| {
                    if stop.unsynced {
                        travel.add(self.unsynced(stop).advance(data, step), share);
                    }
                });
            }
            self.unsynced_cursor += at_pace(self.rate.into());
        }
        travel.unwrap_or_default()
    }

    /// The way that the clips which follow the cursor have gone since it was at `before`.
    fn travel_since(&self, data: &ModelData, root: Root, before: Time) -> Travel {
        let travelled = |time| {
            let mut mean = Travel::default();
            self.source.shares(self.parameter, |stop, share| {
                if !stop.unsynced {
                    mean.add(data.travel(stop, root, self.time_in(data, stop, time)), share);
                }
            });
            mean
        };
        let period = self.period(data);
        let (from, to) = (self.locate(before, period), self.locate(self.cursor, period));
        let passes = travelled(period).repeated(to.0.saturating_sub(from.0));
        travelled(from.1).inverse().then(passes).then(travelled(to.1))
    }

    /// How long until it ends, unless it loops or stands still.
    pub fn remaining(&self, data: &ModelData) -> Option<Time> {
        self.remaining_in_pass(data).filter(|_| !self.looping)
    }

    /// How long until it ends or goes round, unless it stands still.
    pub(super) fn remaining_in_pass(&self, data: &ModelData) -> Option<Time> {
        let (pace, period) = (self.pace(data), self.period(data));
        let time = self.locate(self.cursor, period).1;
        let ahead = if pace < 0.0 { time } else { period - time };
        (pace != 0.0).then(|| ahead.scaled(1.0 / pace.abs()))
    }

    /// How many passes it has played, in the direction in which it plays now.
    pub fn passes(&self, data: &ModelData) -> f64 {
        let period = self.period(data);
        if period == Time::ZERO {
            return 1.0;
        }
        let passes = self.cursor.ticks() as f64 / period.ticks() as f64;
        if self.rate < 0.0 { 1.0 - passes } else { passes }
    }

    /// The stop with the greatest share, or the first of several with the same.
    #[inline]
    fn leader(&self) -> Stop {
        let mut best = (self.source.stops()[0], 0.0);
        self.source.shares(self.parameter, |&stop, share| {
            if share > best.1 {
                best = (stop, share);
            }
        });
        best.0
    }

    /// The leading clip, and the time in it.
    #[inline]
    pub fn position(&self, data: &ModelData) -> (usize, Time) {
        let (stop, time) = (self.leader(), self.locate(self.cursor, self.period(data)).1);
        (stop.clip as usize, self.time_in(data, &stop, time))
    }

    /// Visits the leading clip's markers that it has reached since it was `before`, in that order,
    /// each with how long after that it lies.
    ///
    /// A marker right at either end belongs to the stretch that arrives there, unless `ends`
    /// says that playing starts or stops at that end.
    pub fn markers_since(
        &self,
        data: &ModelData,
        before: &Self,
        ends: Ends,
        mut visit: impl FnMut(Time, &Signal),
    ) -> Result<()> {
        let leader = self.leader();
        let clip = &data.clips[leader.clip as usize];
        if clip.markers.is_empty() {
            return Ok(());
        }
        let (track, before) = match leader.unsynced {
            true => (&self.unsynced(&leader), before.unsynced_cursor),
            false => (self, before.cursor),
        };
        let (period, forward, pace) = (track.period(data), track.rate >= 0.0, track.pace(data));
        let span = before.min(track.cursor)..=before.max(track.cursor);
        let loops = track.looping && period > Time::ZERO;
        let pass_at = |time: Time| if loops { time.ticks().div_euclid(period.ticks()) } else { 0 };
        let (first, last) = (pass_at(*span.start() - Time::TICK), pass_at(*span.end()));
        if last.saturating_sub(first) > MOST_PASSES {
            let problem = format!(
                "is {}, too fast for its markers: it would loop over {MOST_PASSES} times in a step",
                self.rate
            );
            return Err(Error::invalid(format!("the rate of {clip:?}"), problem));
        }
        for step in 0..=last - first {
            let pass = if forward { first + step } else { last - step };
            for index in 0..clip.markers.len() {
                let index = if forward { index } else { clip.markers.len() - 1 - index };
                let (time, signal) = &clip.markers[index];
                let within = match track.source {
                    Source::Clip(_) => *time,
                    _ => CYCLE.scaled(time.ticks() as f64 / clip.duration.ticks().max(1) as f64),
                };
                let place = period * pass + within;
                // At the seam of a loop, one pass is closing and the next is yet to come.
                let closes = loops && within == if forward { period } else { Time::ZERO };
                match place {
                    _ if place == before && ends.starts && !closes => visit(Time::ZERO, signal),
                    _ if place == before => {}
                    _ if place == track.cursor && ends.stops && loops && !closes => {}
                    _ if span.contains(&place) => {
                        visit((place - before).scaled(1.0 / pace), signal)
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

/// Whether playing starts at the start of a stretch, and stops at its end.
#[derive(Clone, Copy)]
pub(crate) struct Ends {
    pub starts: bool,
    pub stops: bool,
}
