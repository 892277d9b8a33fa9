//! What a live sprite is playing. It is kept in the sprite, so it rewinds with the scene.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::event::Signal;
use crate::time::Time;

/// The most passes whose signals one step may send.
const MOST_PASSES: i64 = 10_000;

/// A flipbook, laid out.
#[derive(Clone, Debug)]
pub(crate) struct Reel {
    /// Each cel and when it starts, in order. There is at least one.
    pub cels: Arc<[(usize, Time)]>,
    pub duration: Time,
    pub tag: Option<usize>,
    pub looping: bool,
    /// In order of time.
    pub markers: Arc<[(Time, Signal)]>,
    pub done: Option<Signal>,
}

/// The flipbook that is playing live on a [`Sprite`](super::Sprite).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActiveFlipbook {
    /// The index of its tag, if it plays one.
    pub tag: Option<usize>,
    /// How many passes it has played: up to 1 if it plays once, and on from there in a loop.
    pub progress: f32,
    /// Whether it plays once, and has reached its end.
    pub is_finished: bool,
    /// How many more are queued after it.
    pub queued: usize,
}

/// Plays reels one after another.
#[derive(Clone, Debug)]
pub(crate) struct Projector {
    /// The current one, and then those that are queued.
    reels: Vec<Reel>,
    /// How far the current one has played, over all its passes.
    cursor: Time,
    /// Whether the current one has yet to take its first step.
    starting: bool,
    pub rate: f32,
    pub time_scale: f32,
    /// Whether something else has chosen the sprite's cel since the last step.
    pub(super) overridden: bool,
}

impl Default for Projector {
    fn default() -> Self {
        let (cursor, starting, overridden) = (Time::ZERO, true, false);
        Self { reels: Vec::new(), cursor, starting, rate: 1.0, time_scale: 1.0, overridden }
    }
}

impl Projector {
    pub fn start(&mut self, reel: Reel, restart: bool) {
        let goes_on = |now: &Reel| now.looping && reel.looping && now.cels == reel.cels;
        if restart || !self.reels.first().is_some_and(goes_on) {
            self.reels.clear();
            self.queue(reel);
        }
    }

    pub fn queue(&mut self, reel: Reel) {
        if self.reels.is_empty() {
            self.rewind();
        }
        self.reels.push(reel);
    }

    fn rewind(&mut self) {
        (self.cursor, self.starting, self.rate) = (Time::ZERO, true, 1.0);
    }

    /// The time in the current pass.
    fn time(&self, reel: &Reel) -> Time {
        if reel.looping { self.cursor.wrapped(reel.duration) } else { self.cursor }
    }

    pub(super) fn cel(&self) -> Option<usize> {
        let reel = self.reels.first()?;
        let started = reel.cels.partition_point(|&(_, start)| start <= self.time(reel));
        Some(reel.cels[started.saturating_sub(1)].0)
    }

    pub(super) fn active(&self) -> Option<ActiveFlipbook> {
        let reel = self.reels.first()?;
        let progress = match reel.duration {
            Time::ZERO => 1.0,
            duration => (self.cursor.ticks() as f64 / duration.ticks() as f64) as f32,
        };
        let is_finished = !reel.looping && self.ahead(reel) == Time::ZERO;
        Some(ActiveFlipbook { tag: reel.tag, progress, is_finished, queued: self.reels.len() - 1 })
    }

    /// What is left of the current pass, on the cursor.
    fn ahead(&self, reel: &Reel) -> Time {
        if self.rate < 0.0 { self.time(reel) } else { reel.duration - self.time(reel) }
    }

    pub(super) fn advance(&mut self, step: Time, signals: &mut Vec<Signal>) -> Result<()> {
        let mut left = step.scaled(self.time_scale.into());
        while let Some(reel) = self.reels.first() {
            let (before, speed) = (self.cursor, f64::from(self.rate.abs()));
            let (wanted, ahead) = (left.scaled(speed), self.ahead(reel));
            let stops = wanted >= ahead && (!reel.looping || self.reels.len() > 1);
            let moved = if stops { ahead } else { wanted };
            self.cursor = if self.rate < 0.0 { before - moved } else { before + moved };
            let starts = std::mem::take(&mut self.starting);
            reel.signals_between(before, self.cursor, starts, stops, signals)?;
            if !stops {
                break;
            }
            let reel = &mut self.reels[0];
            signals.extend(reel.done.take().filter(|_| !reel.looping));
            if self.reels.len() == 1 {
                break;
            }
            left -= if moved > Time::ZERO { moved.scaled(1.0 / speed).min(left) } else { moved };
            self.reels.remove(0);
            self.rewind();
        }
        Ok(())
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.reels[..])
    }
}

impl Reel {
    /// Adds the markers on the way from one place on the cursor to another. The first place counts
    /// only if playing `starts` there, and a loop that `stops` at the second begins no new pass.
    fn signals_between(
        &self,
        from: Time,
        to: Time,
        starts: bool,
        stops: bool,
        signals: &mut Vec<Signal>,
    ) -> Result<()> {
        if self.markers.is_empty() {
            return Ok(());
        }
        let (span, first) = (from.min(to)..=from.max(to), signals.len());
        let loops = self.looping && self.duration > Time::ZERO;
        let pass_at =
            |time: &Time| if loops { time.ticks().div_euclid(self.duration.ticks()) } else { 0 };
        let passes = pass_at(span.start())..=pass_at(span.end());
        if passes.end().saturating_sub(*passes.start()) > MOST_PASSES {
            let problem =
                format!("is too fast for its signals: it loops over {MOST_PASSES} times in a step");
            return Err(Error::invalid("a flipbook", problem));
        }
        for pass in passes {
            for (time, signal) in &*self.markers {
                let place = self.duration * pass + *time;
                let left_out = place == from && !starts || place == to && stops && loops;
                signals.extend((span.contains(&place) && !left_out).then(|| signal.clone()));
            }
        }
        if to < from {
            signals[first..].reverse();
        }
        Ok(())
    }
}
