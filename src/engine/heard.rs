//! Which events the world outside has heard already.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::event::Cue;

/// How many different events are remembered.
const MEMORY: usize = 4096;

/// An event is known by its frame, kind and name, which a replay gives again. It is not known by
/// its animation, since one that a rollback starts again has a new id.
pub(super) struct Heard {
    /// In order of their keys, so the earliest frame first.
    entries: VecDeque<Entry>,
    /// Whatever comes before this frame counts as heard.
    forgotten: u64,
    /// Counts the frames that have fired.
    round: u64,
}

struct Entry {
    key: (u64, u64),
    /// The most such events that the frame has ever had.
    most: u32,
    /// How many it has had in the round in which it last had any.
    count: u32,
    round: u64,
}

impl Default for Heard {
    fn default() -> Self {
        Self { entries: VecDeque::with_capacity(MEMORY), forgotten: 0, round: 0 }
    }
}

impl Heard {
    /// A frame is about to fire its events.
    pub fn begin_frame(&mut self) {
        self.round += 1;
    }

    /// Notes an event, and says whether it is new.
    pub fn hear(&mut self, frame: u64, cue: &Cue) -> bool {
        if frame < self.forgotten {
            return false;
        }
        let mut hasher = DefaultHasher::new();
        (cue.kind, cue.signal.name()).hash(&mut hasher);
        let (key, round) = ((frame, hasher.finish()), self.round);
        if let Ok(index) = self.entries.binary_search_by_key(&key, |entry| entry.key) {
            let entry = &mut self.entries[index];
            entry.count = if entry.round == round { entry.count + 1 } else { 1 };
            let is_new = entry.count > entry.most;
            (entry.most, entry.round) = (entry.most.max(entry.count), round);
            return is_new;
        }
        if self.entries.len() == MEMORY {
            self.forgotten =
                self.entries.pop_front().map_or(0, |oldest| frame.min(oldest.key.0 + 1));
        }
        let index = self.entries.partition_point(|entry| entry.key < key);
        self.entries.insert(index, Entry { key, most: 1, count: 1, round });
        true
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.forgotten = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::EventKind;

    fn fire(heard: &mut Heard, frame: u64, names: &[&'static str]) -> Vec<bool> {
        heard.begin_frame();
        names
            .iter()
            .map(|&name| heard.hear(frame, &Cue::new(EventKind::Signal, name.into())))
            .collect()
    }

    #[test]
    fn a_replayed_frame_is_new_only_where_it_differs() {
        let mut heard = Heard::default();
        assert_eq!(fire(&mut heard, 7, &["step", "step"]), [true, true]);
        assert_eq!(
            fire(&mut heard, 7, &["step", "hit", "step", "step"]),
            [false, true, false, true]
        );
        assert_eq!(fire(&mut heard, 6, &["step"]), [true]);
    }

    #[test]
    fn what_is_too_old_to_remember_counts_as_heard() {
        let mut heard = Heard::default();
        assert!((0..10_000).all(|frame| fire(&mut heard, frame, &["step"])[0]));
        assert!((0..10_000).all(|frame| !fire(&mut heard, frame, &["step"])[0]));
        assert_eq!(heard.entries.len(), MEMORY);
    }
}
