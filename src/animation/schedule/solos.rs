//! Ramps that have their nodes to themselves.

use glam::{Vec2, Vec3Swizzles};

use crate::animation::ramp::{Ramp, blend};
use crate::math::NamedEase;
use crate::scene::chunked::{CHUNK, Chunked};
use crate::scene::{Field, Scene};
use crate::time::Time;

/// Ramps that started when nothing else could be touching their nodes. Such a ramp writes before
/// every other motion on its node, and its order among the rest does not matter. So they are kept
/// by node, and showing them goes through the scene's memory in order, a chunk at a time.
#[derive(Clone, Default)]
pub(super) struct Solos {
    table: Chunked<Solo>,
    /// For a vector, the y and z of its ends. Single numbers never read this table.
    rest: Chunked<[Vec2; 2]>,
    /// For each chunk of the tables, a bit for each slot that is in use.
    used: Vec<u64>,
}

const _: () = assert!(CHUNK == u64::BITS as usize);

/// Half a cache line: showing a great many is bound by memory.
#[derive(Clone, Copy)]
struct Solo {
    serial: u64,
    start: Time,
    /// In ticks.
    length: f32,
    ends: [f32; 2],
    field: Field,
    ease: NamedEase,
}

impl Solos {
    /// Makes room for the node in `slot`.
    pub fn cover(&mut self, slot: u32) {
        if self.table.get(slot).is_none() {
            let (start, field, ease) = (Time::ZERO, Field::X, NamedEase::Linear);
            self.table
                .put(slot, Solo { serial: 0, start, length: 0.0, ends: [0.0; 2], field, ease });
            self.rest.put(slot, [Vec2::ZERO; 2]);
            self.used.resize(slot as usize / CHUNK + 1, 0);
        }
    }

    /// `length` is above zero.
    pub fn insert(&mut self, start: Time, length: Time, Ramp { node, ends, field, ease }: Ramp) {
        let (slot, serial, length) = (node.slot(), node.serial, length.ticks() as f32);
        self.table[slot] = Solo { serial, start, length, ends: ends.map(|end| end.x), field, ease };
        if field.is_vector() {
            self.rest[slot] = ends.map(|end| end.yz());
        }
        self.used[slot as usize / CHUNK] |= 1 << (slot as usize % CHUNK);
    }

    /// Takes out the ramp on the node in `slot`, and says whether there was one.
    pub fn remove(&mut self, slot: u32) -> bool {
        let (word, bit) = (&mut self.used[slot as usize / CHUNK], 1 << (slot as usize % CHUNK));
        std::mem::replace(word, *word & !bit) & bit != 0
    }

    pub fn show(&self, time: Time, scene: &mut Scene) {
        for (chunk, &word) in self.used.iter().enumerate().filter(|(_, word)| **word != 0) {
            let (solos, rest) = (self.table.chunk(chunk), self.rest.chunk(chunk));
            let (mut fields, mut left) = (scene.fields(chunk), word);
            while left != 0 {
                let at = left.trailing_zeros() as usize;
                let Solo { serial, start, length, ends: [from, to], field, ease } = solos[at];
                // An ease clamps its input, so this comes to the same as `Time::fraction_of`.
                let progress = ease.apply((time.ticks() - start.ticks()) as f32 / length);
                let others = || blend(&rest[at][0], &rest[at][1], progress);
                fields.write(at, serial, field, blend(&from, &to, progress), others);
                left &= left - 1;
            }
        }
    }

    pub fn freeze(&mut self) {
        self.table.freeze();
        self.rest.freeze();
    }

    pub fn thaw(&mut self) {
        self.table.thaw();
        self.rest.thaw();
    }

    pub fn restore(&mut self, source: &Self) {
        self.table.restore(&source.table);
        self.rest.restore(&source.rest);
        self.used.clone_from(&source.used);
    }

    pub fn bytes_beyond(&self, other: &Self) -> usize {
        size_of_val(&self.used[..])
            + self.table.bytes_beyond(&other.table, |_, _| 0)
            + self.rest.bytes_beyond(&other.rest, |_, _| 0)
    }
}
