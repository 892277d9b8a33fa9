//! Ramps that have their nodes to themselves.

use crate::animation::ramp::Ramp;
use crate::scene::Scene;
use crate::scene::chunked::Chunked;
use crate::time::Time;

/// Ramps that started when nothing else could be touching their nodes. Such a ramp writes before
/// every other motion on its node, and its order among the rest does not matter. So they are kept
/// by node, and showing them goes through the scene's memory in order.
#[derive(Clone, Default)]
pub(super) struct Solos {
    pub table: Chunked<Option<Solo>>,
    /// A bit for each slot of `table` that is in use.
    used: Vec<u64>,
}

#[derive(Clone, Copy)]
pub(super) struct Solo {
    start: Time,
    length: Time,
    ramp: Ramp,
}

impl Solos {
    /// Makes room for the node in `slot`.
    pub fn cover(&mut self, slot: u32) {
        if self.table.get(slot).is_none() {
            self.table.put(slot, None);
            self.used.resize(slot as usize / 64 + 1, 0);
        }
    }

    pub fn insert(&mut self, start: Time, length: Time, ramp: Ramp) {
        let slot = ramp.node.slot();
        self.table[slot] = Some(Solo { start, length, ramp });
        self.used[slot as usize / 64] |= 1 << (slot % 64);
    }

    /// Takes out the ramp on the node in `slot`, and says whether there was one.
    pub fn remove(&mut self, slot: u32) -> bool {
        let (word, bit) = (&mut self.used[slot as usize / 64], 1 << (slot % 64));
        std::mem::replace(word, *word & !bit) & bit != 0
    }

    pub fn show(&self, time: Time, scene: &mut Scene) {
        for (first, &word) in (0..).step_by(64).zip(&self.used) {
            let mut left = word;
            while left != 0 {
                if let Some(solo) = &self.table[first + left.trailing_zeros()] {
                    solo.ramp.show(
                        Time::from_ticks(time.ticks() - solo.start.ticks())
                            .fraction_of(solo.length),
                        scene,
                    );
                }
                left &= left - 1;
            }
        }
    }

    pub fn restore(&mut self, source: &Self) {
        self.table.restore(&source.table);
        self.used.clone_from(&source.used);
    }

    pub fn bytes_beyond(&self, other: &Self) -> usize {
        size_of_val(&self.used[..]) + self.table.bytes_beyond(&other.table, |_, _| 0)
    }
}
