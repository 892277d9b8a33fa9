//! The motions of a table that are shown together, in one loop that knows their type.

use std::ops::Range;

use super::AnyMotion;
use super::rows::SomeRows;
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
    pub fn show(
        &mut self,
        rows: &mut Paged<SomeRows>,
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
            let coming = rows[chunks.peek().copied().unwrap_or(chunk)].address();
            let (rows, expired) = (&mut rows[chunk], members.delegated & due);
            for motion in bits(expired).filter_map(|at| rows.get(at)) {
                motion.facts().node().inspect(|node| ramps.remove(node.slot()));
            }
            members.delegated &= !expired;
            rows.show(&mut Due { rows: due, coming, now, members, ramps }, scene);
        }
    }
}

impl Members {
    fn still_delegated(&self, now: Time) -> u64 {
        let holds = |&at: &usize| self.stretches[at].contains(&(now - self.starts[at]));
        bits(self.delegated & self.set).filter(holds).fold(0, |all, at| all | 1 << at)
    }
}

/// The members of one chunk that are to be shown now.
pub(super) struct Due<'a> {
    pub rows: u64,
    /// The next chunk's rows. Chunks lie apart, so the processor cannot guess where that is.
    pub coming: *const (),
    now: Time,
    members: &'a mut Members,
    ramps: &'a mut Ramps,
}

impl Due<'_> {
    /// A member's own time.
    #[inline(always)]
    pub fn time(&self, at: usize) -> Time {
        Time::from_ticks(self.now.ticks() - self.members.starts[at].ticks())
    }

    /// Leaves a member to a ramp for a stretch, if its node has room for one.
    #[inline(never)]
    pub fn delegate(&mut self, at: usize, motion: &dyn AnyMotion, stretch: Stretch) {
        let (Stretch { times, ramp, origin, length }, members) = (stretch, &mut *self.members);
        let timing = [members.starts[at] + origin, length];
        if motion.facts().node().is_some_and(|node| self.ramps.insert(node.slot(), timing, &ramp)) {
            members.stretches.resize(CHUNK, Range::default());
            (members.stretches[at], members.delegated) = (times, members.delegated | 1 << at);
        }
    }
}

fn all_bits(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(word, &set)| bits(set).map(move |bit| word * CHUNK + bit))
}

#[inline(always)]
pub(super) fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
