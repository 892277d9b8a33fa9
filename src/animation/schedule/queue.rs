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
    time: Time,
    /// What is due in the top two bits, and the step's order below them.
    rank: u64,
    pub step: u32,
    pub ticket: u32,
}

impl Entry {
    pub fn time(&self) -> Time {
        self.time
    }

    pub fn due(&self) -> Due {
        match self.rank >> 62 {
            0 => Due::End,
            1 => Due::Start,
            _ => Due::Cut,
        }
    }

    fn key(&self) -> u128 {
        (self.time.ticks() as u128) << 64 | u128::from(self.rank)
    }
}

/// Starts and ends, earliest first.
///
/// A heap of many entries misses the cache on most of its levels. So entries wait unsorted, and
/// the earliest share of them is sorted when it is needed, which reads memory in order. Only an
/// entry that falls within that share when it arrives goes to a heap.
#[derive(Clone, Default)]
pub(super) struct Queue {
    /// Latest first. It is empty only if `waiting` is.
    sorted: Vec<Entry>,
    late: BinaryHeap<Reverse<Entry>>,
    /// None is earlier than any of `sorted`.
    waiting: Vec<Entry>,
}

impl Queue {
    /// `time` is not negative, and `order` is below 2⁶².
    pub fn push(&mut self, time: Time, due: Due, order: u64, step: u32, ticket: u32) {
        let entry = Entry { time, rank: (due as u64) << 62 | order, step, ticket };
        match self.sorted.first() {
            _ if time == Time::MAX => {}
            None => self.sorted.push(entry),
            Some(latest) if entry.key() < latest.key() => self.late.push(Reverse(entry)),
            Some(_) => self.waiting.push(entry),
        }
    }

    pub fn next_time(&self) -> Time {
        let firsts = self.sorted.last().into_iter().chain(self.late.peek().map(|late| &late.0));
        firsts.map(Entry::time).min().unwrap_or(Time::MAX)
    }

    pub fn pop_until(&mut self, time: Time) -> Option<Entry> {
        if let Some(Reverse(late)) = self.late.peek()
            && self.sorted.last().is_none_or(|next| late.key() < next.key())
        {
            return if late.time <= time { self.late.pop().map(|late| late.0) } else { None };
        }
        let entry = self.sorted.pop_if(|next| next.time <= time)?;
        if self.sorted.is_empty() && !self.waiting.is_empty() {
            let latest_first = |entry: &Entry| Reverse(entry.key());
            let left = self.waiting.len().saturating_sub(32.max(self.waiting.len() / 4));
            self.waiting.select_nth_unstable_by_key(left, latest_first);
            self.sorted.extend(self.waiting.drain(left..));
            self.sorted.sort_unstable_by_key(latest_first);
        }
        Some(entry)
    }

    /// The step that is likely to be due after `count` others.
    #[inline]
    pub fn step_after(&self, count: usize) -> Option<u32> {
        self.sorted.iter().nth_back(count).map(|entry| entry.step)
    }

    /// Changes the step of every entry.
    pub fn renumber(&mut self, new_step: impl Fn(u32) -> u32) {
        let mut entries = std::mem::take(&mut self.waiting);
        entries.extend(self.sorted.drain(..).chain(self.late.drain().map(|late| late.0)));
        entries.iter_mut().for_each(|entry| entry.step = new_step(entry.step));
        entries.sort_unstable_by_key(|entry| Reverse(entry.key()));
        self.sorted.extend(entries.pop());
        self.waiting = entries;
    }

    pub fn reserve(&mut self, entries: usize) {
        self.sorted.reserve(entries);
        self.late.reserve(entries);
        self.waiting.reserve(entries);
    }

    pub fn restore(&mut self, source: &Self) {
        self.sorted.clone_from(&source.sorted);
        self.late.clone_from(&source.late);
        self.waiting.clone_from(&source.waiting);
    }

    pub fn bytes(&self) -> usize {
        (self.sorted.len() + self.late.len() + self.waiting.len()) * size_of::<Entry>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn it_pops_what_a_heap_would() {
        let (mut queue, mut heap, mut random) =
            (Queue::default(), BinaryHeap::new(), Random::new(3));
        for order in 0..20_000 {
            let time = Time::from_ticks((order / 4 + random.bits() % 2000) as i64);
            queue.push(time, Due::Start, order, order as u32, 0);
            heap.push(Reverse((time, order as u32)));
            for _ in 0..random.below(2 + order as usize / 8000) {
                let expected = heap.pop().map(|first| first.0);
                assert_eq!(queue.next_time(), expected.map_or(Time::MAX, |first| first.0));
                assert_eq!(
                    queue.pop_until(Time::MAX).map(|entry| (entry.time, entry.step)),
                    expected
                );
            }
        }
    }
}
