use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::TrackId;
use crate::time::Time;

/// What is due. At one time, ends come before starts, and cuts come last so that whatever falls
/// exactly on a cut still happens.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Due {
    End,
    Start,
    Cut,
}

/// What to wake, and when.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Wakeup {
    pub time: Time,
    /// What is due in the top two bits, then the order, and in the lowest whether it is a motion.
    rank: u64,
    pub track: TrackId,
    /// A running motion, or one of the track's anchors.
    pub index: u32,
    /// It has been withdrawn unless what it wakes still has this ticket.
    pub ticket: u32,
}

impl Wakeup {
    /// `order` is below 2⁶¹.
    pub fn anchor(
        time: Time,
        due: Due,
        order: u64,
        track: TrackId,
        index: u32,
        ticket: u32,
    ) -> Self {
        Self { time, rank: (due as u64) << 62 | order << 1, track, index, ticket }
    }

    pub fn motion_end(time: Time, order: u64, track: TrackId, index: u32, ticket: u32) -> Self {
        Self { time, rank: order << 1 | 1, track, index, ticket }
    }

    pub fn is_motion_end(&self) -> bool {
        self.rank & 1 == 1
    }

    fn key(&self) -> u128 {
        (self.time.ticks() as u128) << 64 | u128::from(self.rank)
    }
}

/// Starts and ends, earliest first.
///
/// A heap of many wakeups misses the cache on most of its levels. So wakeups wait unsorted, and
/// the earliest share of them is sorted when it is needed, which reads memory in order. Only a
/// wakeup that falls within that share when it arrives goes to a heap.
#[derive(Clone, Default)]
pub(super) struct Queue {
    /// The unsorted ones, and then the sorted share, latest first.
    wakeups: VecDeque<Wakeup>,
    /// How many are sorted. It is zero only if there are none at all.
    sorted: usize,
    late: BinaryHeap<Reverse<Wakeup>>,
    /// How many were left when withdrawn ones were last dropped.
    kept: usize,
}

impl Queue {
    /// Its time is not negative.
    pub fn push(&mut self, wakeup: Wakeup) {
        match self.wakeups.get(self.wakeups.len() - self.sorted) {
            _ if wakeup.time == Time::MAX => {}
            Some(latest) if wakeup.key() < latest.key() => self.late.push(Reverse(wakeup)),
            _ => {
                self.wakeups.push_front(wakeup);
                self.sorted = self.sorted.max(1);
            }
        }
    }

    pub fn next_time(&self) -> Time {
        let firsts = self.wakeups.back().into_iter().chain(self.late.peek().map(|late| &late.0));
        firsts.map(|first| first.time).min().unwrap_or(Time::MAX)
    }

    pub fn pop_until(&mut self, time: Time) -> Option<Wakeup> {
        if let Some(Reverse(late)) = self.late.peek()
            && self.wakeups.back().is_none_or(|next| late.key() < next.key())
        {
            return if late.time <= time { self.late.pop().map(|late| late.0) } else { None };
        }
        let next = *self.wakeups.back().filter(|next| next.time <= time)?;
        self.wakeups.pop_back();
        self.sorted -= 1;
        if self.sorted == 0 {
            self.sort_share();
        }
        Some(next)
    }

    fn sort_share(&mut self) {
        let (all, latest_first) =
            (self.wakeups.make_contiguous(), |own: &Wakeup| Reverse(own.key()));
        self.sorted = all.len().min(32.max(all.len() / 4));
        if self.sorted > 0 {
            let (_, _, share) =
                all.select_nth_unstable_by_key(all.len() - self.sorted, latest_first);
            share.sort_unstable_by_key(latest_first);
        }
    }

    /// The wakeup that is likely to be due after `count` others.
    #[inline]
    pub fn after(&self, count: usize) -> Option<&Wakeup> {
        self.wakeups.get(self.wakeups.len().wrapping_sub(count + 1))
    }

    /// Drops those that have been withdrawn, each time that their number may have doubled.
    pub fn tidy(&mut self, is_valid: impl Fn(&Wakeup) -> bool) {
        if self.wakeups.len() + self.late.len() > 2 * self.kept + 64 {
            self.wakeups.extend(self.late.drain().map(|late| late.0));
            self.wakeups.retain(is_valid);
            self.kept = self.wakeups.len();
            self.sort_share();
        }
    }

    /// Makes room for this many in all.
    pub fn reserve(&mut self, count: usize) {
        self.wakeups.reserve_exact(count.saturating_sub(self.wakeups.len()));
        self.late.reserve(count.min(4096));
    }

    pub fn restore(&mut self, source: &Self) {
        self.wakeups.clone_from(&source.wakeups);
        self.late.clone_from(&source.late);
        (self.sorted, self.kept) = (source.sorted, source.kept);
    }

    pub fn bytes(&self) -> usize {
        (self.wakeups.len() + self.late.len()) * size_of::<Wakeup>()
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
            queue.push(Wakeup::anchor(
                time,
                Due::Start,
                order,
                TrackId::default(),
                order as u32,
                0,
            ));
            queue.tidy(|_| true);
            heap.push(Reverse((time, order as u32)));
            for _ in 0..random.below(2 + order as usize / 8000) {
                let expected = heap.pop().map(|first| first.0);
                assert_eq!(queue.next_time(), expected.map_or(Time::MAX, |first| first.0));
                assert_eq!(
                    queue.pop_until(Time::MAX).map(|entry| (entry.time, entry.index)),
                    expected
                );
            }
        }
    }
}
