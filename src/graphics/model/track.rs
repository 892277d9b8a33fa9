//! One clip, or one blend of clips, and how far it has played.

use std::sync::Arc;

use super::data::ModelData;
use super::pose::Locals;
use super::travel::Travel;
use crate::event::Signal;
use crate::time::Time;

/// One pass of a blend, on its own cursor. Its clips are all the same fraction through.
const CYCLE: Time = Time::millis(1000);

/// A clip, and the value of the parameter at which a blend shows it alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stop {
    pub clip: u32,
    pub at: f32,
    /// How far it turns the joint that root motion follows.
    pub turn: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    Clip(Stop),
    /// At least one, in rising order.
    Blend(Arc<[Stop]>),
}

impl Source {
    pub fn stops(&self) -> &[Stop] {
        match self {
            Self::Clip(stop) => std::slice::from_ref(stop),
            Self::Blend(stops) => stops,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Track {
    pub source: Source,
    /// How far it has played, over all its passes.
    pub cursor: Time,
    /// Negative plays backward.
    pub rate: f32,
    pub parameter: f32,
    pub looping: bool,
    /// The node whose travel moves the whole model.
    pub root: Option<u32>,
}

/// One clip at one time.
pub(super) struct Sample {
    pub stop: Stop,
    pub time: Time,
    pub weight: f32,
    root: Option<u32>,
}

impl Sample {
    /// Overwrites all of `locals`.
    #[inline]
    pub fn write(&self, data: &ModelData, locals: &mut Locals) {
        data.baked(self.stop.clip as usize).sample(self.time, locals);
        if let Some(root) = self.root {
            data.subtract(data.travel(&self.stop, root as usize, self.time), root as usize, locals);
        }
    }
}

impl Track {
    /// `source` once, from its start.
    pub fn new(source: Source) -> Self {
        Self { source, cursor: Time::ZERO, rate: 1.0, parameter: 0.0, looping: false, root: None }
    }

    /// The stops on either side of the parameter, and the share of the second.
    fn neighbours(&self) -> (&Stop, &Stop, f32) {
        let stops = self.source.stops();
        let above = stops.partition_point(|stop| stop.at <= self.parameter);
        let (low, high) = (&stops[above.saturating_sub(1)], &stops[above.min(stops.len() - 1)]);
        let share =
            if high.at > low.at { (self.parameter - low.at) / (high.at - low.at) } else { 0.0 };
        (low, high, share)
    }

    /// One pass, on the cursor.
    #[inline]
    pub fn period(&self, data: &ModelData) -> Time {
        match &self.source {
            Source::Clip(stop) => data.clips[stop.clip as usize].duration,
            Source::Blend(_) => CYCLE,
        }
    }

    /// How far the cursor goes in a second, in seconds.
    pub fn pace(&self, data: &ModelData) -> f64 {
        let Source::Blend(_) = self.source else { return self.rate.into() };
        let (low, high, share) = self.neighbours();
        let [low, high] = [low, high].map(|stop| data.clips[stop.clip as usize].duration);
        // A pose has no pace of its own, and leaves it to its neighbour.
        let seconds = match (low.as_seconds_f64(), high.as_seconds_f64()) {
            (0.0, 0.0) => return 0.0,
            (0.0, only) | (only, 0.0) => only,
            (low, high) => low + (high - low) * f64::from(share),
        };
        f64::from(self.rate) / seconds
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

    #[inline]
    pub(super) fn samples(&self, data: &ModelData, visit: impl FnMut(Sample)) {
        self.samples_at(data, self.locate(self.cursor, self.period(data)).1, visit);
    }

    #[inline]
    fn samples_at(&self, data: &ModelData, time: Time, mut visit: impl FnMut(Sample)) {
        let root = self.root;
        if let Source::Clip(stop) = self.source {
            return visit(Sample { stop, time, weight: 1.0, root });
        }
        let (low, high, share) = self.neighbours();
        for (&stop, weight) in [(low, 1.0 - share), (high, share)] {
            if weight > 0.0 {
                let time = data.clips[stop.clip as usize].duration.scaled(time.as_seconds_f64());
                visit(Sample { stop, time, weight, root });
            }
        }
    }

    /// Plays on for `step`, and gives the way that its root goes meanwhile.
    pub fn advance(&mut self, data: &ModelData, step: Time) -> Travel {
        let (before, period, pace) = (self.cursor, self.period(data), self.pace(data));
        self.cursor += if pace == 1.0 { step } else { step.scaled(pace) };
        if !self.looping {
            self.cursor = self.cursor.clamp(Time::ZERO, period);
        }
        let Some(root) = self.root else { return Travel::default() };
        let travelled = |time| {
            let mut mean = Travel::default();
            self.samples_at(data, time, |sample| {
                mean.add(data.travel(&sample.stop, root as usize, sample.time), sample.weight);
            });
            mean
        };
        let (from, to) = (self.locate(before, period), self.locate(self.cursor, period));
        let passes = travelled(period).repeated(to.0.saturating_sub(from.0));
        travelled(from.1).inverse().then(passes).then(travelled(to.1))
    }

    /// How long until it ends, unless it loops or stands still.
    pub fn remaining(&self, data: &ModelData) -> Option<Time> {
        let pace = self.pace(data);
        let ahead = if pace < 0.0 { self.cursor } else { self.period(data) - self.cursor };
        (!self.looping && pace != 0.0).then(|| ahead.scaled(1.0 / pace.abs()))
    }

    /// The clip with the greater share, or the lower of two with the same.
    fn leader(&self) -> usize {
        let (low, high, share) = self.neighbours();
        if share > 0.5 { high } else { low }.clip as usize
    }

    /// The leading clip, and the time in it.
    #[inline]
    pub fn position(&self, data: &ModelData) -> (usize, Time) {
        let time = self.locate(self.cursor, self.period(data)).1;
        match self.source {
            Source::Clip(stop) => (stop.clip as usize, time),
            Source::Blend(_) => {
                let clip = self.leader();
                (clip, data.clips[clip].duration.scaled(time.as_seconds_f64()))
            }
        }
    }

    /// Visits the leading clip's markers that the cursor has reached since `before`, in that
    /// order, each with its place on the cursor.
    ///
    /// A marker right at either end belongs to the stretch that arrives there, unless `ends`
    /// says that playing starts or stops at that end.
    pub fn markers_since(
        &self,
        data: &ModelData,
        before: Time,
        ends: Ends,
        mut visit: impl FnMut(Time, &Signal),
    ) {
        let clip = &data.clips[self.leader()];
        if clip.markers.is_empty() {
            return;
        }
        let (period, forward) = (self.period(data), self.rate >= 0.0);
        let span = before.min(self.cursor)..=before.max(self.cursor);
        let loops = self.looping && period > Time::ZERO;
        let pass_at = |time: Time| if loops { time.ticks().div_euclid(period.ticks()) } else { 0 };
        let (first, last) = (pass_at(*span.start() - Time::TICK), pass_at(*span.end()));
        for step in 0..=last - first {
            let pass = if forward { first + step } else { last - step };
            for index in 0..clip.markers.len() {
                let index = if forward { index } else { clip.markers.len() - 1 - index };
                let (time, signal) = &clip.markers[index];
                let within = match self.source {
                    Source::Clip(_) => *time,
                    Source::Blend(_) => {
                        CYCLE.scaled(time.ticks() as f64 / clip.duration.ticks().max(1) as f64)
                    }
                };
                let place = period * pass + within;
                // At the seam of a loop, one pass is closing and the next is yet to come.
                let closes = loops && within == if forward { period } else { Time::ZERO };
                let counts = match place {
                    _ if place == before => ends.starts && !closes,
                    _ if place == self.cursor && ends.stops && loops => closes,
                    _ => span.contains(&place),
                };
                if counts {
                    visit(place, signal);
                }
            }
        }
    }
}

/// Whether playing starts at the start of a stretch, and stops at its end.
#[derive(Clone, Copy)]
pub(crate) struct Ends {
    pub starts: bool,
    pub stops: bool,
}
