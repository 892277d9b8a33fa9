//! One clip, or one blend of clips, and how far it has played.

use std::sync::Arc;

use super::data::ModelData;
use super::pose::Locals;
use super::travel::Travel;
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

    /// Visits the markers that the cursor has reached since `before`, in that order, each with
    /// its place on the cursor. They are those of the clip with the greater share.
    ///
    /// One at `before` itself counts only on `starting`.
    pub fn markers_since<'a>(
        &self,
        data: &'a ModelData,
        before: Time,
        starting: bool,
        mut visit: impl FnMut(Time, &'a Arc<str>),
    ) {
        let (low, high, share) = self.neighbours();
        let clip = &data.clips[if share > 0.5 { high } else { low }.clip as usize];
        if clip.markers.is_empty() {
            return;
        }
        let (period, forward) = (self.period(data), self.cursor >= before);
        let span = before.min(self.cursor)..=before.max(self.cursor);
        let passes = match self.looping && period > Time::ZERO {
            true => [*span.start() - Time::TICK, *span.end()]
                .map(|end| end.ticks().div_euclid(period.ticks())),
            false => [0, 0],
        };
        for step in 0..=passes[1] - passes[0] {
            let pass = if forward { passes[0] + step } else { passes[1] - step };
            for index in 0..clip.markers.len() {
                let index = if forward { index } else { clip.markers.len() - 1 - index };
                let (time, name) = &clip.markers[index];
                let within = match self.source {
                    Source::Clip(_) => *time,
                    Source::Blend(_) => CYCLE.scaled(time.fraction_of(clip.duration).into()),
                };
                let place = period * pass + within;
                let own_pass = if forward { within < period } else { within > Time::ZERO };
                if span.contains(&place)
                    && (place != before || starting && (own_pass || !self.looping))
                {
                    visit(place, name);
                }
            }
        }
    }
}
