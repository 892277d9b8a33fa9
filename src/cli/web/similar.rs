//! An order for strings of bytes in which gzip finds the most repeats.
//!
//! It looks back only 32 KiB, so each string should follow those that it has most in common with.

/// Runs of so many bytes are compared.
const RUN: usize = 5;
/// A run that more strings than this have is within reach wherever they lie.
const COMMON: usize = 300;
/// What has been placed counts half as much after about this many more bytes.
const MEMORY: f32 = 10_000.0;

/// The indices of `strings`, each time taking the one that is most like those just before it.
pub(super) fn order(strings: &[&[u8]]) -> Vec<usize> {
    let mut runs = Vec::new();
    for (index, string) in strings.iter().enumerate() {
        let number = |run: &[u8]| run.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
        runs.extend(string.windows(RUN).map(|run| (number(run), index)));
    }
    runs.sort_unstable();
    runs.dedup();
    // For each string and each of its runs, who has that run.
    let mut shared = vec![Vec::new(); strings.len()];
    for holders in runs.chunk_by(|a, b| a.0 == b.0).filter(|all| (2..=COMMON).contains(&all.len()))
    {
        holders.iter().for_each(|&(_, index)| shared[index].push(holders));
    }

    let weights: Vec<_> = strings.iter().map(|own| 1000.0 / (own.len() as f32 + 50.0)).collect();
    let mut likeness = vec![0.0_f32; strings.len()];
    let (mut left, mut order) = (Vec::from_iter(0..strings.len()), Vec::new());
    while let Some(best) = (0..left.len()).max_by_key(|&at| likeness[left[at]].to_bits()) {
        let next = left.swap_remove(best);
        order.push(next);
        let kept = 1.0 / (1.0 + strings[next].len() as f32 / MEMORY);
        // Adding and taking away 1 rounds off what would otherwise become subnormal, and slow.
        likeness.iter_mut().for_each(|own| *own = *own * kept + 1.0 - 1.0);
        for holders in &shared[next] {
            // The rarer a run is, the more it says.
            let share = 1.0 / holders.len() as f32;
            holders.iter().for_each(|&(_, other)| likeness[other] += weights[other] * share);
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn those_that_share_a_run_become_neighbours() {
        let order = order(&[b"a red apple", b"one blue whale", b"", b"red apples", b"blue whales"]);
        let place = |index| order.iter().position(|&own| own == index).unwrap();
        assert_eq!([place(0).abs_diff(place(3)), place(1).abs_diff(place(4))], [1, 1]);
        assert_eq!((order.len(), order.contains(&2)), (5, true));
    }
}
