use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::time::Time;

/// What is due. At one time, ends come before starts, and cuts come last so that whatever falls
/// exactly on a cut still happens.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Due {
    End,
    Start,
    Cut,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    /// Time, what is due and order, packed so that one comparison sorts them.
    key: u128,
    pub step: u32,
    pub ticket: u32,
}

impl Entry {
    pub fn time(&self) -> Time {
        Time::from_ticks((self.key >> 64) as i64)
    }

    pub fn due(&self) -> Due {
        match self.key as u64 >> 62 {
            0 => Due::End,
            1 => Due::Start,
            _ => Due::Cut,
        }
    }
}

/// Starts and ends, earliest first.
#[derive(Clone, Default)]
pub(super) struct Queue(BinaryHeap<Reverse<Entry>>);

impl Queue {
    /// `time` is not negative, and `order` is below 2⁶².
    pub fn push(&mut self, time: Time, due: Due, order: u64, step: u32, ticket: u32) {
        if time < Time::MAX {
            let key = (time.ticks() as u128) << 64 | (due as u128) << 62 | u128::from(order);
            self.0.push(Reverse(Entry { key, step, ticket }));
        }
    }

    pub fn next_time(&self) -> Time {
        self.0.peek().map_or(Time::MAX, |entry| entry.0.time())
    }

    pub fn pop_until(&mut self, time: Time) -> Option<Entry> {
        if self.next_time() <= time { self.0.pop().map(|entry| entry.0) } else { None }
    }

    pub fn reserve(&mut self, entries: usize) {
        self.0.reserve(entries);
    }

    pub fn restore(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }

    pub fn bytes(&self) -> usize {
        self.0.len() * size_of::<Entry>()
    }
}
