use std::hint::select_unpredictable;

const WAYS: usize = 8;

/// A min-heap with eight children to a node, and its priorities apart from its values. It is a
/// third as deep as a binary one, and a node's children share a cache line or two.
#[derive(Clone)]
pub(super) struct WideHeap<P, V> {
    priorities: Vec<P>,
    values: Vec<V>,
}

impl<P: Copy + Ord, V: Copy> WideHeap<P, V> {
    pub fn new() -> Self {
        Self { priorities: Vec::new(), values: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn push(&mut self, priority: P, value: V) {
        self.priorities.push(priority);
        self.values.push(value);
        self.rise(self.len() - 1, priority, value);
    }

    /// Puts an entry at `hole`, or above it.
    fn rise(&mut self, mut hole: usize, priority: P, value: V) {
        while hole > 0 && priority < self.priorities[(hole - 1) / WAYS] {
            hole = self.fill(hole, (hole - 1) / WAYS);
        }
        (self.priorities[hole], self.values[hole]) = (priority, value);
    }

    fn fill(&mut self, hole: usize, from: usize) -> usize {
        (self.priorities[hole], self.values[hole]) = (self.priorities[from], self.values[from]);
        from
    }

    /// Takes the least entry, if its priority is at most `limit`.
    pub fn pop_until(&mut self, limit: P) -> Option<(P, V)> {
        let least = (*self.priorities.first().filter(|&&first| first <= limit)?, self.values[0]);
        let last = self.priorities.pop().zip(self.values.pop())?;
        if !self.values.is_empty() {
            // The last entry belongs near the bottom, so the hole goes all the way down first.
            let mut hole = 0;
            while let Some(child) = self.least_child(hole) {
                hole = self.fill(hole, child);
            }
            self.rise(hole, last.0, last.1);
        }
        Some(least)
    }

    #[inline]
    fn least_child(&self, parent: usize) -> Option<usize> {
        let first = parent * WAYS + 1;
        let children = self.priorities.get(first..)?;
        let Some(full) = children.first_chunk::<WAYS>() else {
            return (first..self.len()).min_by_key(|&child| self.priorities[child]);
        };
        let lesser = |a: (P, usize), b: (P, usize)| select_unpredictable(b.0 < a.0, b, a);
        let pair = |at: usize| lesser((full[at], at), (full[at + 1], at + 1));
        Some(first + lesser(lesser(pair(0), pair(2)), lesser(pair(4), pair(6))).1)
    }

    pub fn retain(&mut self, keep: impl Fn(V) -> bool) {
        let old = std::mem::replace(self, Self::new());
        let kept = old.priorities.into_iter().zip(old.values).filter(|entry| keep(entry.1));
        kept.for_each(|(priority, value)| self.push(priority, value));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn it_sorts() {
        let (mut heap, mut random) = (WideHeap::new(), Random::new(5));
        let mut entries: Vec<_> = (0..3000).map(|value| (random.bits(), value)).collect();
        entries.iter().for_each(|&(priority, value)| heap.push(priority, value));
        heap.retain(|value| value % 3 > 0);
        entries.retain(|entry| entry.1 % 3 > 0);
        entries.sort_unstable();
        assert_eq!(heap.pop_until(entries[0].0 - 1), None);
        assert_eq!(std::iter::from_fn(|| heap.pop_until(u64::MAX)).collect::<Vec<_>>(), entries);
    }
}
