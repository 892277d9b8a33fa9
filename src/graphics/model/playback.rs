//! What plays on the whole body: one track, and those that it is fading from.

use super::data::ModelData;
use super::lanes::Rotations;
use super::sides::{self, Sides};
use super::source::Source;
use super::track::Track;
use super::travel::Travel;
use crate::time::Time;

/// A track with a smaller share than this is dropped when another starts.
const NEGLIGIBLE: f32 = 1e-5;

/// Slow at both ends, so that a fade changes neither a joint's place nor its speed at once.
pub(super) fn eased(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}

/// A track that is being faded from.
#[derive(Clone, Debug, PartialEq)]
struct Fading {
    track: Track,
    /// When the fade began.
    share: f32,
    sides: Option<Sides>,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Playback {
    pub current: Option<Track>,
    /// Whether the character's own stepper moves it on. Otherwise a motion does.
    pub live: bool,
    /// Whether the current track has yet to take its first step.
    pub starting: bool,
    /// Whether a motion has written it since the character's own stepper last looked.
    pub written: bool,
    /// The current track's, while a fade lasts.
    sides: Option<Sides>,
    /// The shares that tracks had when the fade began. What is left over was the rest pose's.
    head_start: f32,
    fading: Vec<Fading>,
    faded: Time,
    fade: Time,
}

impl Clone for Playback {
    fn clone(&self) -> Self {
        let (current, sides) = (self.current.clone(), self.sides.clone());
        Self { current, sides, fading: self.fading.clone(), ..*self }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.current.clone_from(&source.current);
        self.fading.clone_from(&source.fading);
        self.sides.clone_from(&source.sides);
        (self.live, self.starting, self.written) = (source.live, source.starting, source.written);
        (self.head_start, self.faded, self.fade) = (source.head_start, source.faded, source.fade);
    }
}

impl Playback {
    /// Plays `track` and nothing else, for a motion.
    #[inline]
    pub fn cut_to(&mut self, track: Track) {
        self.current = Some(track);
        self.fading.clear();
        (self.live, self.starting, self.written, self.sides) = (false, false, true, None);
        (self.head_start, self.faded, self.fade) = (0.0, Time::ZERO, Time::ZERO);
    }

    /// Fades to `track` from the mixture that is playing now, which plays on meanwhile.
    ///
    /// With `resume`, a loop that is already in the mixture goes on from where it is.
    pub fn fade_to(&mut self, data: &ModelData, mut track: Track, fade: Time, resume: bool) {
        let same = |old: &Track| {
            resume
                && old.looping
                && track.looping
                && (&old.source, old.root) == (&track.source, track.root)
        };
        if let Some(current) = self.current.as_mut().filter(|current| same(current)) {
            (current.rate, current.parameter) = (track.rate, track.parameter);
            return;
        }
        let progress = self.progress();
        self.fading.iter_mut().for_each(|old| old.share *= 1.0 - progress);
        let share = self.head_start + (1.0 - self.head_start) * progress;
        let sides = self.sides.take();
        self.fading.extend(self.current.take().map(|track| Fading { track, share, sides }));
        let resumed = self.fading.iter().position(|old| same(&old.track));
        let resumed = resumed.map(|index| self.fading.remove(index));
        self.fading.retain(|old| old.share > NEGLIGIBLE && fade > Time::ZERO);
        (self.starting, self.head_start) = (resumed.is_none(), 0.0);
        if let Some(old) = resumed {
            (track.cursor, track.unsynced_cursor) = (old.track.cursor, old.track.unsynced_cursor);
            (self.head_start, self.sides) = (old.share, old.sides);
        }
        if fade > Time::ZERO {
            let old = self.fading.iter_mut().map(|old| (&old.track, old.share, &mut old.sides));
            sides::choose(data, old, (&track, self.head_start, &mut self.sides), fade);
        } else {
            self.sides = None;
        }
        (self.current, self.faded, self.fade) = (Some(track), Time::ZERO, fade);
    }

    fn progress(&self) -> f32 {
        eased(self.faded.fraction_of(self.fade))
    }

    /// How long the last fade was, or is.
    pub fn fade(&self) -> Time {
        self.fade
    }

    /// How much longer the fade lasts.
    pub fn fade_left(&self) -> Time {
        self.fade - self.faded
    }

    /// The current track, if a single clip is all that plays.
    #[inline]
    pub(super) fn alone(&self) -> Option<&Track> {
        let single = |track: &&Track| matches!(track.source, Source::Clip(_));
        self.current.as_ref().filter(|_| self.faded >= self.fade).filter(single)
    }

    /// Each track with its share of the pose, the oldest first.
    pub fn shares(&self) -> impl Iterator<Item = (&Track, f32)> {
        self.ingredients().map(|(track, share, _)| (track, share))
    }

    /// As `shares`, with each track's sides.
    pub(super) fn ingredients(&self) -> impl Iterator<Item = (&Track, f32, Option<&[Rotations]>)> {
        let progress = self.progress();
        let share = self.head_start + (1.0 - self.head_start) * progress;
        let fading = (self.fading.iter())
            .map(move |old| (&old.track, old.share * (1.0 - progress), old.sides.as_deref()));
        fading.chain(self.current.iter().map(move |track| (track, share, self.sides.as_deref())))
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&self.fading[..])
    }

    /// Makes every track play the other way.
    pub fn turn_round(&mut self) {
        let fading = self.fading.iter_mut().map(|old| &mut old.track);
        fading.chain(&mut self.current).for_each(|track| track.rate = -track.rate);
    }

    /// Plays on for `step`, and gives the way that the model goes meanwhile: the mean of its
    /// tracks' ways, by their shares half-way through the step. The turn of a track that plays
    /// once counts in full, so that a fade takes nothing from a turn through 90°.
    pub fn advance(&mut self, data: &ModelData, step: Time) -> Travel {
        let fading = step.min(self.fade_left());
        let mut travel = Travel::default();
        if fading > Time::ZERO {
            let progress = eased((self.faded + fading.scaled(0.5)).fraction_of(self.fade));
            let mut add = |track: &mut Track, share: f32| {
                let way = track.advance(data, fading);
                travel.add(way, share);
                travel.turn += if track.looping { 0.0 } else { way.turn * f64::from(1.0 - share) };
            };
            for old in &mut self.fading {
                add(&mut old.track, old.share * (1.0 - progress));
            }
            if let Some(track) = &mut self.current {
                add(track, self.head_start + (1.0 - self.head_start) * progress);
            }
            self.faded += fading;
        }
        if self.faded >= self.fade {
            self.fading.clear();
            self.sides = None;
        }
        match &mut self.current {
            Some(track) if step > fading => travel.then(track.advance(data, step - fading)),
            _ => travel,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Clip;
    use super::super::source::Stop;
    use super::*;

    const SECOND: Time = Time::millis(1000);

    fn looped(clip: usize) -> Track {
        Track { looping: true, ..Track::new(Source::Clip(Stop::new(clip))) }
    }

    fn shares(playback: &Playback) -> Vec<(u32, f32)> {
        playback.shares().map(|(track, share)| (track.source.stops()[0].clip, share)).collect()
    }

    #[test]
    fn an_interrupted_fade_starts_from_the_shares_that_it_had() {
        let data = ModelData { clips: vec![Clip::new(""); 3], ..ModelData::default() };
        let mut playback = Playback::default();
        playback.cut_to(looped(0));
        playback.fade_to(&data, looped(1), SECOND, true);
        playback.advance(&data, Time::millis(500));
        playback.fade_to(&data, looped(2), SECOND, true);
        assert_eq!(shares(&playback), [(0, 0.5), (1, 0.5), (2, 0.0)]);
        playback.advance(&data, Time::millis(500));
        playback.fade_to(&data, looped(0), SECOND, true);
        assert_eq!(shares(&playback), [(1, 0.25), (2, 0.5), (0, 0.25)]);
        assert_eq!(playback.current.as_ref().unwrap().cursor, SECOND);
        playback.advance(&data, SECOND);
        assert_eq!(shares(&playback), [(0, 1.0)]);
    }
}
