//! One copy of each of `std`'s sorts, for many kinds of list.
//!
//! Each call of `sort_by` compiles the whole algorithm again, which costs a fifth of a second of
//! every build and a kilobyte of every download.

use std::cmp::Ordering;

/// Stable sorts that order a list's indices, and then move its items. They allocate unless the list
/// is in order already.
pub(crate) trait IndirectSort<T> {
    fn indirect_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn indirect_sort_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.indirect_sort_by(|a, b| key(a).cmp(&key(b)));
    }

    fn indirect_sort(&mut self)
    where
        T: Ord,
    {
        self.indirect_sort_by(T::cmp);
    }
}

impl<T> IndirectSort<T> for [T] {
    fn indirect_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let order = order(self.len(), &|a, b| compare(&self[a], &self[b]));
        permute(order, &mut |a, b| self.swap(a, b));
    }
}

/// An unstable sort that never allocates, for lists of indices that are sorted on each frame.
#[inline(never)]
pub(crate) fn sort_indices(indices: &mut [usize], compare: &dyn Fn(usize, usize) -> Ordering) {
    indices.sort_unstable_by(|&a, &b| compare(a, b));
}

/// For each place, the index of the item that belongs there; or nothing, if they all do.
#[inline(never)]
fn order(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..len).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut order: Vec<_> = (0..len).collect();
    #[allow(clippy::disallowed_methods, reason = "this is the one copy")]
    order.sort_by(|&a, &b| compare(a, b));
    order
}

#[inline(never)]
fn permute(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for first in 0..order.len() {
        let mut place = first;
        while order[place] != first {
            swap(place, order[place]);
            place = std::mem::replace(&mut order[place], place);
        }
        order[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        let mut random = Random::new(1);
        for len in 0..100 {
            let mut ours: Vec<_> = (0..len).map(|nth| (random.below(12), nth)).collect();
            let mut theirs = ours.clone();
            theirs.sort_by_key(|item| item.0);
            for _ in 0..2 {
                ours.indirect_sort_by_key(|item| item.0);
                assert_eq!(ours, theirs);
            }
        }
    }
}
