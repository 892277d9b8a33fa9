use crate::event::{AnimationId, Cue, EventKind};
use crate::time::Time;

/// What playing tells the engine. It is no part of a checkpoint.
#[derive(Default)]
pub(crate) struct EventBuffer {
    occurrences: Vec<Occurrence>,
    /// Nobody is listening: a seek, or a replay.
    pub is_muted: bool,
    /// An animation that is being skipped in silence, of which only the end is heard.
    pub skipped: Option<AnimationId>,
    /// The animations whose own frames are to be reported, in order.
    pub watched: Vec<AnimationId>,
    /// Chapters and markers, foreseen or reached.
    pub landmarks: Vec<Landmark>,
    /// What the object that is being called has sent.
    pub signals: Vec<Cue>,
}

pub(crate) struct Occurrence {
    pub time: Time,
    arrival: usize,
    pub animation: AnimationId,
    pub cue: Cue,
}

/// A chapter or a marker at a time.
pub(crate) struct Landmark {
    pub time: Time,
    pub animation: AnimationId,
    pub cue: Cue,
    /// Its time is a forecast, which a stepper may prove wrong.
    pub is_forecast: bool,
}

impl EventBuffer {
    pub fn with_room(occurrences: usize) -> Self {
        Self { occurrences: Vec::with_capacity(occurrences), ..Self::default() }
    }

    pub fn post(&mut self, time: Time, animation: AnimationId, cue: &Cue) {
        let is_skipped =
            self.skipped == Some(animation) && (cue.part || cue.kind != EventKind::Finished);
        if !self.is_muted && !is_skipped {
            let arrival = self.occurrences.len();
            self.occurrences.push(Occurrence { time, arrival, animation, cue: cue.clone() });
        }
    }

    /// Posts a cue whose time could not be known for certain. A chapter is noted even when muted.
    pub fn post_reached(&mut self, time: Time, animation: AnimationId, cue: &Cue) {
        if cue.kind == EventKind::Chapter {
            self.landmarks.push(Landmark { time, animation, cue: cue.clone(), is_forecast: false });
        }
        self.post(time, animation, cue);
    }

    /// Posts what an object has just sent.
    #[inline]
    pub fn post_signals(&mut self, time: Time, animation: AnimationId) {
        if self.signals.is_empty() {
            return;
        }
        let mut signals = std::mem::take(&mut self.signals);
        signals.drain(..).for_each(|cue| self.post_reached(time, animation, &cue));
        self.signals = signals;
    }

    pub fn watches(&self, animation: AnimationId) -> bool {
        !self.is_muted && self.watched.binary_search(&animation).is_ok()
    }

    pub fn clear(&mut self) {
        self.occurrences.clear();
    }

    /// Hands over what has happened, in the order in which it did.
    pub fn drain(&mut self) -> impl DoubleEndedIterator<Item = Occurrence> {
        self.occurrences.sort_unstable_by_key(|one| (one.time, one.arrival));
        self.occurrences.drain(..)
    }
}
