use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

/// How many of the newest entries are sorted into one run.
const RUN: usize = 2048;

/// A min-heap that stays in the cache at any size, after Sanders's sequence heap.
///
/// New entries go to a small binary heap. When that is full it becomes a sorted run, and a second
/// heap orders the runs by their least entries. Taking from a run reads memory in order.
#[derive(Clone)]
pub(super) struct SequenceHeap<P, V> {
    newest: BinaryHeap<Least<P, V>>,
    /// Each has its least entry last.
    runs: BinaryHeap<Least<P, Vec<Least<P, V>>>>,
    len: usize,
}

/// A value that is ordered by its priority alone, and backward, since `BinaryHeap` gives the greatest.
#[derive(Clone)]
struct Least<P, V>(P, V);

impl<P: Ord, V> Ord for Least<P, V> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.cmp(&self.0)
    }
}

impl<P: Ord, V> PartialOrd for Least<P, V> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<P: Ord, V> PartialEq for Least<P, V> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<P: Ord, V> Eq for Least<P, V> {}

impl<P: Copy + Ord, V> SequenceHeap<P, V> {
    pub fn new() -> Self {
        Self { newest: BinaryHeap::new(), runs: BinaryHeap::new(), len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, priority: P, value: V) {
        self.newest.push(Least(priority, value));
        self.len += 1;
        if self.newest.len() == RUN {
            let mut run: Vec<_> = self.newest.drain().collect();
            run.sort_unstable();
            self.runs.push(Least(run[RUN - 1].0, run));
        }
    }

    /// Takes every entry whose priority is at most `limit`, in no particular order.
    pub fn take_until(&mut self, limit: P, mut take: impl FnMut(P, V)) {
        let mut take = |Least(priority, value)| {
            self.len -= 1;
            take(priority, value);
        };
        while let Some(due) = self.newest.peek_mut().filter(|least| least.0 <= limit) {
            take(PeekMut::pop(due));
        }
        while let Some(mut due) = self.runs.peek_mut().filter(|least| least.0 <= limit) {
            let Least(least, run) = &mut *due;
            std::iter::from_fn(|| run.pop_if(|entry| entry.0 <= limit)).for_each(&mut take);
            // A few entries that last long must not keep a whole run's memory.
            if run.len() < run.capacity() / 8 {
                run.shrink_to_fit();
            }
            match run.last() {
                Some(next) => *least = next.0,
                None => drop(PeekMut::pop(due)),
            }
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&V) -> bool) {
        let old = std::mem::replace(self, Self::new());
        let entries = old.runs.into_iter().flat_map(|run| run.1).chain(old.newest);
        entries.filter(|entry| keep(&entry.1)).for_each(|entry| self.push(entry.0, entry.1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn it_gives_what_filtering_a_list_would() {
        let (mut heap, mut list, mut random) = (SequenceHeap::new(), Vec::new(), Random::new(5));
        for now in 0..200 {
            for nth in 0..if now < 100 { 300 } else { 0 } {
                let entry = (now + random.below(80), now * 300 + nth);
                heap.push(entry.0, entry.1);
                list.push(entry);
            }
            if now == 70 {
                assert!(heap.runs.len() > 2);
                heap.retain(|value| value % 3 > 0);
                list.retain(|entry| entry.1 % 3 > 0);
            }
            let mut taken = Vec::new();
            heap.take_until(now, |priority, value| taken.push((priority, value)));
            taken.sort_unstable_by_key(|entry| entry.1);
            assert_eq!(taken, list.extract_if(.., |entry| entry.0 <= now).collect::<Vec<_>>());
            assert_eq!(heap.len(), list.len());
        }
        assert!(heap.runs.is_empty());
    }
}
