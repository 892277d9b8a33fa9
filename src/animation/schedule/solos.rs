//! Ramps that have their nodes to themselves.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};

use crate::animation::ramp::{Ramp, blend};
use crate::math::NamedEase;
use crate::math::processor::prefetch;
use crate::scene::chunked::CHUNK;
use crate::scene::{Field, Fields, Scene};
use crate::time::Time;

/// Ramps that started when nothing else could be touching their nodes. Such a ramp writes before
/// every other motion on its node, and its order among the rest does not matter. So they are kept
/// by node, and showing them goes through the scene's memory in order.
#[derive(Clone, Default)]
pub(super) struct Solos {
    /// One for each chunk of the scene's nodes. Checkpoints share it until it is written.
    blocks: Vec<Option<Arc<Block>>>,
    /// For each block, a bit for each slot that is in use.
    used: Vec<u64>,
}

/// This many blocks and their nodes stay in the cache from frame to frame.
const CACHED_BLOCKS: usize = 32;

const _: () = assert!(CHUNK == u64::BITS as usize);

/// Ramps in columns. Neighbours with the same field and ease are shown together, in loops that the
/// compiler can vectorise.
#[derive(Clone)]
#[repr(C)]
struct Block {
    /// A bit for each slot whose kind differs from the one before.
    breaks: u64,
    kinds: [(Field, NamedEase); CHUNK],
    /// In ticks, as are the lengths.
    starts: [f64; CHUNK],
    lengths: [f32; CHUNK],
    ends: [[f32; CHUNK]; 2],
    serials: [u64; CHUNK],
    /// For a vector, the y and z of its ends.
    others: [[Vec2; 2]; CHUNK],
}

impl Block {
    const EMPTY: Self = Self {
        breaks: 0,
        kinds: [(Field::X, NamedEase::Linear); CHUNK],
        starts: [0.0; CHUNK],
        lengths: [0.0; CHUNK],
        ends: [[0.0; CHUNK]; 2],
        serials: [0; CHUNK],
        others: [[Vec2::ZERO; 2]; CHUNK],
    };

    #[inline]
    fn prefetch(&self) {
        prefetch(&self.breaks);
        prefetch(&self.starts);
        prefetch(&self.lengths);
        prefetch(&self.ends);
        prefetch(&self.serials);
    }

    /// Shows a run of slots of one kind. `scratch` is as long as a block.
    #[inline]
    fn show(&self, run: Range<usize>, now: f64, scratch: &mut [f32], fields: &mut Fields<'_>) {
        let ((field, ease), values) = (self.kinds[run.start], &mut scratch[run.clone()]);
        let timings = self.starts[run.clone()].iter().zip(&self.lengths[run.clone()]);
        // An ease clamps its input, so this comes to the same as `Time::fraction_of`.
        for (fraction, (start, length)) in values.iter_mut().zip(timings) {
            *fraction = (now - start) as f32 / length;
        }
        ease.apply_to_all(values);
        let ends = self.ends[0][run.clone()].iter().zip(&self.ends[1][run.clone()]);
        let serials = &self.serials[run.clone()];
        if field.is_vector() {
            let vectors = values.iter().zip(ends).zip(&self.others[run.clone()]).map(
                |((&progress, (from, to)), [from_yz, to_yz])| {
                    blend(&from_yz.extend(*from), &to_yz.extend(*to), progress).zxy()
                },
            );
            fields.write_vectors(run.start, serials, field, vectors);
        } else {
            for (value, (from, to)) in values.iter_mut().zip(ends) {
                *value = blend(from, to, *value);
            }
            fields.write_numbers(run.start, serials, field, values);
        }
    }
}

impl Solos {
    /// A solo ends by this time, up to which an `f64` counts ticks exactly: about 147 days.
    pub const LATEST: Time = Time::from_ticks(1 << f64::MANTISSA_DIGITS);

    /// Makes room for the node in `slot`.
    pub fn cover(&mut self, slot: u32) {
        let chunk = slot as usize / CHUNK;
        if chunk >= self.blocks.len() {
            self.blocks.resize(chunk + 1, None);
            self.used.resize(chunk + 1, 0);
        }
        self.blocks[chunk].get_or_insert_with(|| Arc::new(Block::EMPTY));
    }

    /// `length` is above zero.
    pub fn insert(&mut self, start: Time, length: Time, Ramp { node, ends, field, ease }: Ramp) {
        let (chunk, at) = (node.slot() as usize / CHUNK, node.slot() as usize % CHUNK);
        let block = Arc::make_mut(self.blocks[chunk].get_or_insert_with(|| Arc::new(Block::EMPTY)));
        (block.starts[at], block.lengths[at]) = (start.ticks() as f64, length.ticks() as f32);
        (block.ends[0][at], block.ends[1][at]) = (ends[0].x, ends[1].x);
        (block.serials[at], block.kinds[at]) = (node.serial, (field, ease));
        if field.is_vector() {
            block.others[at] = ends.map(|end| end.yz());
        }
        for later in at.max(1)..(at + 2).min(CHUNK) {
            let differs = block.kinds[later] != block.kinds[later - 1];
            block.breaks = block.breaks & !(1 << later) | u64::from(differs) << later;
        }
        self.used[chunk] |= 1 << at;
    }

    /// Takes out the ramp on the node in `slot`, and says whether there was one.
    pub fn remove(&mut self, slot: u32) -> bool {
        let (word, bit) = (&mut self.used[slot as usize / CHUNK], 1 << (slot as usize % CHUNK));
        std::mem::replace(word, *word & !bit) & bit != 0
    }

    pub fn show(&self, time: Time, scene: &mut Scene) {
        let (now, mut scratch) = (time.ticks() as f64, [0.0; CHUNK]);
        for (chunk, (block, &used)) in self.blocks.iter().zip(&self.used).enumerate() {
            let Some(block) = block.as_deref().filter(|_| used != 0) else { continue };
            // Chunks lie apart in memory, so the processor cannot guess where the next one is.
            if self.blocks.len() > CACHED_BLOCKS
                && let (Some(Some(next)), Some(&slots @ 1..)) =
                    (self.blocks.get(chunk + 1), self.used.get(chunk + 1))
            {
                next.prefetch();
                scene.prefetch_fields(chunk + 1, slots);
            }
            let mut fields = scene.fields(chunk);
            // A bit for each slot that goes on with the run of the slot before.
            let continues = used & used << 1 & !block.breaks;
            let mut firsts = used & !continues;
            while firsts != 0 {
                let first = firsts.trailing_zeros() as usize;
                let count = 1 + (continues >> first >> 1).trailing_ones() as usize;
                block.show(first..first + count, now, &mut scratch, &mut fields);
                firsts &= firsts - 1;
            }
        }
    }

    /// Takes its own copy of every block.
    pub fn thaw(&mut self) {
        self.blocks.iter_mut().flatten().for_each(|block| _ = Arc::make_mut(block));
    }

    /// Becomes equal to `source`, keeping the blocks that are its own.
    pub fn restore(&mut self, source: &Self) {
        self.used.clone_from(&source.used);
        self.blocks.resize(source.blocks.len(), None);
        for ((block, from), &used) in self.blocks.iter_mut().zip(&source.blocks).zip(&source.used) {
            match (block.as_mut().and_then(Arc::get_mut), from) {
                (Some(_), _) if used == 0 => {}
                (Some(own), Some(from)) => own.clone_from(from),
                _ => block.clone_from(from),
            }
        }
    }

    pub fn bytes_beyond(&self, other: &Self) -> usize {
        let is_own = |(chunk, block): &(usize, &Option<Arc<Block>>)| {
            let twin = other.blocks.get(*chunk).and_then(Option::as_ref);
            block.as_ref().is_some_and(|block| !twin.is_some_and(|twin| Arc::ptr_eq(block, twin)))
        };
        let own = self.blocks.iter().enumerate().filter(is_own).count();
        size_of_val(&self.used[..]) + size_of_val(&self.blocks[..]) + own * size_of::<Block>()
    }
}
