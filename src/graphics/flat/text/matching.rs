//! Finds what two sequences share, by greedy tiling: the longest common run first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::hash::Hash;

/// A token that recurs more often than this starts no run, which bounds the work.
const MOST_PLACES: usize = 400;

/// Pairs of indices of equal tokens, in the order of the first. A run that is shorter than
/// `least_crossing` is paired only where it keeps its order among the longer ones.
pub(super) fn common<T: Eq + Hash>(
    from: &[T],
    to: &[T],
    least_crossing: usize,
) -> Vec<(usize, usize)> {
    let mut places: HashMap<&T, Vec<usize>> = HashMap::new();
    to.iter().enumerate().for_each(|(index, token)| places.entry(token).or_default().push(index));

    // Of runs of one length, the one that travels least comes first.
    let run = |length, a: usize, b: usize| {
        let travel = a.abs_diff(b).min((from.len() - a).abs_diff(to.len() - b));
        (length, Reverse((travel, a, b)))
    };
    let mut runs = BinaryHeap::new();
    for (a, token) in from.iter().enumerate() {
        let places = places.get(token).map_or(&[][..], Vec::as_slice);
        let nearest = places.partition_point(|&b| b < a).saturating_sub(MOST_PLACES / 2);
        for &b in places[nearest..].iter().take(MOST_PLACES) {
            if a == 0 || b == 0 || from[a - 1] != to[b - 1] {
                let length = from[a..].iter().zip(&to[b..]).take_while(|(a, b)| a == b).count();
                runs.push(run(length, a, b));
            }
        }
    }

    let (mut pairs, mut taken) = (BTreeMap::new(), vec![false; to.len()]);
    while let Some((length, Reverse((_, a, b)))) = runs.pop() {
        let is_free: Vec<bool> =
            (0..length).map(|at| !taken[b + at] && !pairs.contains_key(&(a + at))).collect();
        if is_free.contains(&false) {
            let mut at = 0;
            for piece in is_free.chunk_by(|a, b| a == b) {
                runs.extend(piece[0].then(|| run(piece.len(), a + at, b + at)));
                at += piece.len();
            }
            continue;
        }
        let (before, after) = (pairs.range(..a).next_back(), pairs.range(a..).next());
        let is_in_order =
            before.is_none_or(|(_, &at)| at < b) && after.is_none_or(|(_, &at)| at > b);
        if is_in_order || length >= least_crossing {
            pairs.extend((a..a + length).zip(b..));
            taken[b..b + length].fill(true);
        }
    }
    pairs.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `to`, with each shared letter replaced by where it came from.
    fn origins(from: &str, to: &str, least_crossing: usize) -> String {
        let mut shown = vec![b'.'; to.len()];
        for (a, b) in common(from.as_bytes(), to.as_bytes(), least_crossing) {
            shown[b] = b'0' + a as u8;
        }
        String::from_utf8(shown).unwrap()
    }

    #[test]
    fn runs_stay_together_and_may_change_places() {
        assert_eq!(origins("a+b=c", "a=c-b", 1), "034.2");
        assert_eq!(origins("x+xyz", "xyz+x", 1), "23410");
        assert_eq!(origins("aaaa", "aa", 1), "01");
        assert_eq!(origins("", "ab", 1), "..");
    }

    #[test]
    fn a_short_run_does_not_cross_a_long_one() {
        assert_eq!(origins("(abcd", "abcd(", 3), "1234.");
        assert_eq!(origins("xyzabcd", "abcdxyz", 3), "3456012");
        assert_eq!(origins("a-bcd", "a+bcd", 3), "0.234");
    }
}
