//! What plays on the whole body: one track, and those that it is fading from.

use super::data::ModelData;
use super::track::{Source, Track};
use super::travel::Travel;
use crate::time::Time;

/// A track with a smaller share than this is dropped when another starts.
const NEGLIGIBLE: f32 = 1e-5;

/// Slow at both ends, so that a fade changes neither a joint's place nor its speed at once.
pub(super) fn eased(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Playback {
    pub current: Option<Track>,
    /// Whether the character's own stepper moves it on. Otherwise a motion does.
    pub live: bool,
    /// Whether the current track has yet to take its first step.
    pub starting: bool,
    /// The shares that tracks had when the fade began. What is left over was the rest pose's.
    head_start: f32,
    fading: Vec<(Track, f32)>,
    faded: Time,
    fade: Time,
}

impl Clone for Playback {
    fn clone(&self) -> Self {
        Self { current: self.current.clone(), fading: self.fading.clone(), ..*self }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.current.clone_from(&source.current);
        self.fading.clone_from(&source.fading);
        (self.live, self.starting) = (source.live, source.starting);
        (self.head_start, self.faded, self.fade) = (source.head_start, source.faded, source.fade);
    }
}

impl Playback {
    /// Plays `track` and nothing else, for a motion.
    #[inline]
    pub fn cut_to(&mut self, track: Track) {
        self.current = Some(track);
        self.fading.clear();
        (self.live, self.starting) = (false, false);
        (self.head_start, self.faded, self.fade) = (0.0, Time::ZERO, Time::ZERO);
    }

    /// Fades to `track` from the mixture that is playing now, which plays on meanwhile.
    ///
    /// With `resume`, a loop that is already in the mixture goes on from where it is.
    pub fn fade_to(&mut self, mut track: Track, fade: Time, resume: bool) {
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
        self.fading.iter_mut().for_each(|(_, share)| *share *= 1.0 - progress);
        let share = self.head_start + (1.0 - self.head_start) * progress;
        self.fading.extend(self.current.take().map(|current| (current, share)));
        let resumed = self.fading.iter().position(|(old, _)| same(old));
        let resumed = resumed.map(|index| self.fading.remove(index));
        self.fading.retain(|&(_, share)| share > NEGLIGIBLE && fade > Time::ZERO);
        self.starting = resumed.is_none();
        self.head_start = resumed.map_or(0.0, |(old, share)| {
            track.cursor = old.cursor;
            share
        });
        (self.current, self.faded, self.fade) = (Some(track), Time::ZERO, fade);
    }

    fn progress(&self) -> f32 {
        eased(self.faded.fraction_of(self.fade))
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
        let progress = self.progress();
        let share = self.head_start + (1.0 - self.head_start) * progress;
        let fading =
            self.fading.iter().map(move |(track, share)| (track, share * (1.0 - progress)));
        fading.chain(self.current.iter().map(move |track| (track, share)))
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&self.fading[..])
    }

    /// Makes every track play the other way.
    pub fn turn_round(&mut self) {
        let fading = self.fading.iter_mut().map(|(track, _)| track);
        fading.chain(&mut self.current).for_each(|track| track.rate = -track.rate);
    }

    /// Plays on for `step`, and gives the way that the model goes meanwhile: the mean of its
    /// tracks' ways, by their shares half-way through the step.
    pub fn advance(&mut self, data: &ModelData, step: Time) -> Travel {
        let fading = step.min(self.fade_left());
        let mut travel = Travel::default();
        if fading > Time::ZERO {
            let progress = eased((self.faded + fading.scaled(0.5)).fraction_of(self.fade));
            for (track, share) in &mut self.fading {
                travel.add(track.advance(data, fading), *share * (1.0 - progress));
            }
            if let Some(track) = &mut self.current {
                let share = self.head_start + (1.0 - self.head_start) * progress;
                travel.add(track.advance(data, fading), share);
            }
            self.faded += fading;
        }
        if self.faded >= self.fade {
            self.fading.clear();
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
    use super::super::track::Stop;
    use super::*;

    const SECOND: Time = Time::millis(1000);

    fn looped(clip: u32) -> Track {
        Track { looping: true, ..Track::new(Source::Clip(Stop { clip, at: 0.0, turn: 0.0 })) }
    }

    fn shares(playback: &Playback) -> Vec<(u32, f32)> {
        playback.shares().map(|(track, share)| (track.source.stops()[0].clip, share)).collect()
    }

    #[test]
    fn an_interrupted_fade_starts_from_the_shares_that_it_had() {
        let data = ModelData { clips: vec![Clip::new(""); 3], ..ModelData::default() };
        let mut playback = Playback::default();
        playback.cut_to(looped(0));
        playback.fade_to(looped(1), SECOND, true);
        playback.advance(&data, Time::millis(500));
        playback.fade_to(looped(2), SECOND, true);
        assert_eq!(shares(&playback), [(0, 0.5), (1, 0.5), (2, 0.0)]);
        playback.advance(&data, Time::millis(500));
        playback.fade_to(looped(0), SECOND, true);
        assert_eq!(shares(&playback), [(1, 0.25), (2, 0.5), (0, 0.25)]);
        assert_eq!(playback.current.as_ref().unwrap().cursor, SECOND);
        playback.advance(&data, SECOND);
        assert_eq!(shares(&playback), [(0, 1.0)]);
    }
}
