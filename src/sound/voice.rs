//! One unbroken stretch of a playback, and its samples.

use std::ops::Range;
use std::sync::Arc;

use super::resample::Filter;
use super::samples::{Reader, Samples};
use super::{Cues, Playback, Stereo};
use crate::error::Result;
use crate::time::Time;

/// How far the filter's response reaches past a playback's own ends. Keeping it makes the passes
/// of a resampled loop add up with no seam.
const RING: Time = Time::millis(4);
/// The fade that keeps a click from a playback that is cut off or taken up midway.
const DECLICK: Time = Time::millis(2);
/// Sound that goes by at more samples than this to one of the output is far above hearing.
const FASTEST: f64 = 256.0;

/// Where a playhead was at one time of the piece, and its sound's gains then.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Knot {
    pub time: Time,
    /// In the playback's own time.
    pub position: Time,
    pub gains: Stereo,
}

impl Knot {
    /// How fast the playhead moves from here to `next`.
    pub fn pace_to(&self, next: &Self) -> f64 {
        (next.position - self.position).ticks() as f64 / (next.time - self.time).ticks() as f64
    }

    /// The knot at `time` on the line through `next`. The position is exact, so it does not depend
    /// on which two knots of a line are used.
    pub fn towards(&self, next: &Self, time: Time) -> Self {
        let (rise, run, elapsed) =
            (next.position - self.position, next.time - self.time, time - self.time);
        let moved = match rise == run {
            true => elapsed.ticks(),
            false => {
                let product = i128::from(rise.ticks()) * i128::from(elapsed.ticks());
                product.div_euclid(run.ticks().into()) as i64
            }
        };
        let part = elapsed.fraction_of(run);
        let gain = |side: usize| self.gains[side] + (next.gains[side] - self.gains[side]) * part;
        Self { time, position: self.position + Time::from_ticks(moved), gains: [gain(0), gain(1)] }
    }
}

/// What a voice plays.
#[derive(Clone)]
pub(super) struct Material {
    pub playback: Playback,
    pub samples: Arc<Samples>,
    pub cues: Option<Cues>,
}

/// A playhead's path through a playback: straight lines between knots.
#[derive(Clone)]
pub(crate) struct Voice {
    pub(super) material: Material,
    /// At least two, at rising times.
    pub(super) knots: Vec<Knot>,
    /// A signal started it, so the scene does not hold its playhead.
    pub(super) is_triggered: bool,
}

impl Voice {
    pub(super) fn first(&self) -> Knot {
        self.knots[0]
    }

    pub(super) fn last(&self) -> Knot {
        self.knots[self.knots.len() - 1]
    }

    /// Extends the path. A knot that only continues the last line takes the place of its end.
    pub(super) fn push(&mut self, knot: Knot) {
        if let [.., before, last] = self.knots[..] {
            let wide = |time: Time| i128::from(time.ticks());
            let is_straight = wide(last.position - before.position) * wide(knot.time - last.time)
                == wide(knot.position - last.position) * wide(last.time - before.time);
            if is_straight && before.gains == last.gains && last.gains == knot.gains {
                self.knots.pop();
            }
        }
        self.knots.push(knot);
    }

    /// The part of it that is needed for the samples within `span`, if it sounds then.
    pub(super) fn excerpt(&self, span: &Range<Time>) -> Option<Self> {
        let (from, to) = (span.start - RING, span.end + RING);
        if self.last().time <= from || self.first().time >= to {
            return None;
        }
        let first = self.knots.partition_point(|knot| knot.time <= from).saturating_sub(1);
        let last = self.knots.partition_point(|knot| knot.time < to).min(self.knots.len() - 1);
        let knots = self.knots[first..=last].to_vec();
        Some(Self { material: self.material.clone(), knots, is_triggered: self.is_triggered })
    }

    fn is_at_edge(&self, knot: Knot) -> bool {
        knot.position == Time::ZERO || knot.position == self.material.playback.settings().duration
    }

    /// The factor at `time` for the fades at whichever of its ends are cuts.
    fn declick(&self, time: Time) -> f32 {
        let fade = |end: Knot, inside: Time| {
            if self.is_at_edge(end) { 1.0 } else { inside.fraction_of(DECLICK) }
        };
        let (first, last) = (self.first(), self.last());
        fade(first, time - first.time) * fade(last, last.time - time)
    }
}

/// How carefully samples are worked out.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Quality {
    #[default]
    Filtered,
    /// The nearest sample, which is enough to draw a waveform.
    Nearest,
}

/// Turns voices into samples. It holds the decoders, so each thread has its own.
#[derive(Default)]
pub(crate) struct VoiceRenderer {
    quality: Quality,
    /// The most recently used last.
    readers: Vec<Reader>,
    window: Vec<Stereo>,
}

impl VoiceRenderer {
    const MOST_READERS: usize = 64;
    /// Samples are worked out in runs of at most this many, which bounds the window.
    const RUN: usize = 512;

    pub fn new(quality: Quality) -> Self {
        Self { quality, ..Self::default() }
    }

    /// Replaces `out` with the sum of `voices` at `start` and at every `step` from it, which may be
    /// backward.
    pub fn render(
        &mut self,
        voices: &[Voice],
        start: Time,
        step: Time,
        out: &mut [Stereo],
    ) -> Result<()> {
        if step < Time::ZERO {
            let outcome = self.render(voices, start + step * (out.len() as i64 - 1), -step, out);
            out.reverse();
            return outcome;
        }
        out.fill([0.0; 2]);
        let count = out.len() as u64;
        let index_at = |time: Time| {
            let ticks = (time - start).ticks().max(0) as u64;
            ticks.div_ceil(step.ticks() as u64).min(count) as usize
        };
        for voice in voices {
            let ring = |knot: Knot, end: Knot| {
                if knot == end && voice.is_at_edge(end) { RING } else { Time::ZERO }
            };
            for line in voice.knots.windows(2) {
                let first = index_at(line[0].time - ring(line[0], voice.first()));
                let end = index_at(line[1].time + ring(line[1], voice.last()));
                for (number, run) in out[first..end].chunks_mut(Self::RUN).enumerate() {
                    let start = start + step * (first + number * Self::RUN) as i64;
                    self.add_line(voice, [line[0], line[1]], start, step, run)?;
                }
            }
        }
        Ok(())
    }

    fn add_line(
        &mut self,
        voice: &Voice,
        [from, to]: [Knot; 2],
        start: Time,
        step: Time,
        out: &mut [Stereo],
    ) -> Result<()> {
        let Material { playback, samples, .. } = &voice.material;
        let settings = playback.settings();
        let per_tick = settings.speed * f64::from(samples.rate) / Time::TICKS_PER_SECOND as f64;
        let stride = from.pace_to(&to).abs() * per_tick * step.ticks() as f64;
        if stride > FASTEST {
            return Ok(());
        }
        // At its own rate a sound is copied, and so moves by at most half a sample.
        let is_copy = (stride - 1.0).abs() < 1e-9 || self.quality == Quality::Nearest;
        let filter = Filter::new(stride);
        let knot = |index: usize| from.towards(&to, start + step * index as i64);
        let place = |at: &Knot| settings.kept.start as f64 + at.position.ticks() as f64 * per_tick;

        let ends = [place(&knot(0)), place(&knot(out.len() - 1))].map(|end| end.floor() as i64);
        let first = ends[0].min(ends[1]) - filter.reach() as i64;
        let count = ends[0].abs_diff(ends[1]) as usize + 2 * filter.reach() + 1;
        self.read(samples, first, settings.kept.clone(), count)?;

        for (index, sum) in out.iter_mut().enumerate() {
            let knot = knot(index);
            let (whole, fraction) = (place(&knot).floor(), place(&knot).rem_euclid(1.0));
            let index = (whole as i64 - first) as usize;
            let sample = match is_copy {
                // Just off a half, so that rounding errors cannot tip a tie either way.
                true => self.window[index + usize::from(fraction > 0.499_99)],
                false => filter.sample(&self.window, index, fraction),
            };
            let gain = playback.gain(knot.position) * voice.declick(knot.time);
            sum[0] += sample[0] * gain * knot.gains[0];
            sum[1] += sample[1] * gain * knot.gains[1];
        }
        Ok(())
    }

    /// Puts `count` samples in the window.
    fn read(
        &mut self,
        samples: &Arc<Samples>,
        first: i64,
        audible: Range<u64>,
        count: usize,
    ) -> Result<()> {
        let known = self.readers.iter().rposition(|reader| Arc::ptr_eq(&reader.samples, samples));
        let mut reader = known.map_or_else(|| Reader::new(samples), |at| self.readers.remove(at));
        self.window.resize(count, [0.0; 2]);
        let outcome = reader.read(first, audible, &mut self.window);
        self.readers.drain(..self.readers.len().saturating_sub(Self::MOST_READERS - 1));
        self.readers.push(reader);
        outcome
    }
}
