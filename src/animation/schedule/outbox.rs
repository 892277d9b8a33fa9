use crate::event::{AnimationId, Cue, EventKind, Signal};
use crate::time::Time;

/// What running a schedule tells the engine. It is no part of a checkpoint.
#[derive(Default)]
pub(crate) struct Outbox {
    occurrences: Vec<Occurrence>,
    /// Nobody is listening: a seek, or a replay.
    pub muted: bool,
    /// The animations whose own frames are to be reported, in order.
    pub watched: Vec<AnimationId>,
    /// Chapters and markers, foreseen or reached.
    pub landmarks: Vec<Landmark>,
    pub(super) voice: Vec<Signal>,
}

struct Occurrence {
    time: Time,
    arrival: usize,
    animation: AnimationId,
    cue: Cue,
}

/// A chapter or a marker at a time.
pub(crate) struct Landmark {
    pub time: Time,
    pub animation: AnimationId,
    pub cue: Cue,
    /// Its time is a forecast, which a stepper may prove wrong.
    pub foreseen: bool,
}

impl Outbox {
    pub fn with_room(occurrences: usize) -> Self {
        Self { occurrences: Vec::with_capacity(occurrences), ..Self::default() }
    }

    pub(super) fn post(&mut self, time: Time, animation: AnimationId, cue: &Cue) {
        if !self.muted {
            let arrival = self.occurrences.len();
            self.occurrences.push(Occurrence { time, arrival, animation, cue: cue.clone() });
        }
    }

    /// Posts what an object has just emitted.
    pub(super) fn post_voice(&mut self, time: Time, animation: AnimationId) {
        let mut voice = std::mem::take(&mut self.voice);
        for signal in voice.drain(..) {
            self.post(time, animation, &Cue::new(EventKind::Signal, signal));
        }
        self.voice = voice;
    }

    pub(super) fn watches(&self, animation: AnimationId) -> bool {
        !self.muted && self.watched.binary_search(&animation).is_ok()
    }

    pub fn clear(&mut self) {
        self.occurrences.clear();
    }

    /// Hands over what has happened, in the order in which it did.
    pub fn drain(&mut self) -> impl DoubleEndedIterator<Item = (AnimationId, Cue)> {
        self.occurrences.sort_unstable_by_key(|one| (one.time, one.arrival));
        self.occurrences.drain(..).map(|one| (one.animation, one.cue))
    }
}
