//! The motions of a table that are shown together, in one loop that knows their type.

use std::ops::Range;

use super::AnyMotion;
use crate::math::processor::prefetch_at;
use crate::scene::chunked::{CHUNK, Paged};
use crate::scene::{Ramp, Ramps, Scene};
use crate::time::Time;

const _: () = assert!(CHUNK == u64::BITS as usize);

/// Times of a loop over which it is one ramp, which is at its start at `origin`, and at its end
/// `length` later. That is negative if it runs backward.
pub(crate) struct Stretch {
    pub times: Range<Time>,
    pub ramp: Ramp,
    pub origin: Time,
    pub length: Time,
}

#[derive(Clone, Default)]
pub(super) struct Batch {
    chunks: Vec<Members>,
    /// A bit for each chunk that has members.
    summary: Vec<u64>,
}

/// The members among one chunk of rows. Its lists are empty until they are needed.
#[derive(Clone, Default)]
struct Members {
    set: u64,
    starts: Vec<Time>,
    /// Those whose places a ramp has taken, and for which of their own times.
    delegated: u64,
    stretches: Vec<Range<Time>>,
}

impl Batch {
    /// Makes room for a row, which may be a loop of ramps.
    pub fn cover(&mut self, index: u32, delegates: bool) {
        let chunk = index as usize / CHUNK;
        if chunk >= self.chunks.len() {
            self.chunks.resize(chunk + 1, Members::default());
            self.summary.resize(chunk / CHUNK + 1, 0);
        }
        self.chunks[chunk].starts.resize(CHUNK, Time::ZERO);
        if delegates {
            self.chunks[chunk].stretches.resize(CHUNK, Range::default());
        }
    }

    pub fn insert(&mut self, index: u32, start: Time) {
        self.cover(index, false);
        let (chunk, at) = (index as usize / CHUNK, index as usize % CHUNK);
        let Members { set, starts, delegated, .. } = &mut self.chunks[chunk];
        (*set, *delegated, starts[at]) = (*set | 1 << at, *delegated & !(1 << at), start);
        self.summary[chunk / CHUNK] |= 1 << (chunk % CHUNK);
    }

    /// Takes a row out, if it is a member.
    pub fn remove(&mut self, index: u32) {
        let (chunk, at) = (index as usize / CHUNK, index as usize % CHUNK);
        if let Some(Members { set, .. }) = self.chunks.get_mut(chunk) {
            *set &= !(1 << at);
            self.summary[chunk / CHUNK] &= !(u64::from(*set == 0) << (chunk % CHUNK));
        }
    }

    pub fn clear(&mut self) {
        all_bits(&self.summary).for_each(|chunk| self.chunks[chunk].set = 0);
        self.summary.fill(0);
    }

    /// Shows the members, or leaves them to `ramps`, which must be shown next.
    pub fn show<M: AnyMotion + Clone>(
        &mut self,
        rows: &mut Paged<Option<M>>,
        ramps: &mut Ramps,
        now: Time,
        scene: &mut Scene,
    ) {
        let mut chunks = all_bits(&self.summary).peekable();
        while let Some(chunk) = chunks.next() {
            let members = &mut self.chunks[chunk];
            let due = members.set & !members.still_delegated(now);
            if due == 0 {
                continue;
            }
            // Chunks lie apart in memory, so the processor cannot guess where the next one is.
            let coming = rows.chunk(chunks.peek().copied().unwrap_or(chunk)).as_ptr();
            let (rows, expired) = (rows.chunk_mut(chunk), members.delegated & due);
            for motion in bits(expired).filter_map(|at| rows[at].as_ref()) {
                motion.facts().node().inspect(|node| ramps.remove(node.slot()));
            }
            members.delegated &= !expired;
            for at in bits(due) {
                prefetch_at(coming.wrapping_add(at));
                let time = Time::from_ticks(now.ticks() - members.starts[at].ticks());
                let Some(motion) = &mut rows[at] else { continue };
                if let Some(stretch) = motion.show_or_delegate(time, scene) {
                    members.delegate(at, motion, stretch, ramps);
                }
            }
        }
    }
}

impl Members {
    fn still_delegated(&self, now: Time) -> u64 {
        let holds = |&at: &usize| self.stretches[at].contains(&(now - self.starts[at]));
        bits(self.delegated & self.set).filter(holds).fold(0, |all, at| all | 1 << at)
    }

    fn delegate(&mut self, at: usize, motion: &dyn AnyMotion, stretch: Stretch, ramps: &mut Ramps) {
        let Stretch { times, ramp, origin, length } = stretch;
        let timing = [self.starts[at] + origin, length];
        if motion.facts().node().is_some_and(|node| ramps.insert(node.slot(), timing, &ramp)) {
            self.stretches.resize(CHUNK, Range::default());
            (self.stretches[at], self.delegated) = (times, self.delegated | 1 << at);
        }
    }
}

fn all_bits(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(word, &set)| bits(set).map(move |bit| word * CHUNK + bit))
}

#[inline(always)]
fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
