//! Packs the pixels that a mesh covers into whole vectors, and spreads their colours back.
//!
//! Most blocks along an edge are part empty, and for small triangles that is most blocks.

use fearless_simd::prelude::*;

use super::lanes::{F, Mask, Rgba, U, float, splat};
use super::tile::{BLOCKS, BLOCKS_ACROSS, Fragment, Positions, sample_mask};
use crate::render::shading::SAMPLES;

/// Every sample of a tile on its own, and room for whole vectors after the last.
const ROOM: usize = 32 * BLOCKS + 80;

pub(super) struct Queue {
    pub length: usize,
    /// For each pixel, the lowest bit of each byte says whether that sample is covered. Above those
    /// bits, the first byte holds its column and the second its row.
    pixels: [u32; ROOM],
    /// Planes of x and y.
    centroids: [[f32; ROOM]; 2],
    /// A plane for each channel.
    colors: [[f32; ROOM]; 4],
}

/// A bit for each pixel that has any of these samples, and those pixels as a mask.
#[inline(always)]
fn occupied<S: Simd>(s: S, samples: u32) -> (u32, Mask<S>) {
    let halves = samples | samples >> 16;
    let pixels = (halves | halves >> 8) & 255;
    (pixels, sample_mask(s, pixels, 0))
}

impl Queue {
    pub fn new() -> Self {
        Self { length: 0, pixels: [0; ROOM], centroids: [[0.0; ROOM]; 2], colors: [[0.0; ROOM]; 4] }
    }

    /// Adds the pixels of some fragments. No sample may come twice.
    #[inline(always)]
    pub fn pack<S: Simd>(&mut self, s: S, fragments: &[Fragment]) {
        let lanes = U::load_array(s, [0, 1, 2, 3, 4, 5, 6, 7]);
        let places = (lanes & 3) << 1 | (lanes >> 2) << 9;
        let mut count = self.length;
        for &Fragment { block, samples } in fragments {
            let corner = (block % BLOCKS_ACROSS * 4) << 1 | (block / BLOCKS_ACROSS * 2) << 9;
            let pixels = (U::splat(s, samples) >> lanes) & 0x0101_0101 | places | corner as u32;
            let (bits, mask) = occupied(s, samples);
            pixels.compress(mask).store_slice(&mut self.pixels[count..count + 8]);
            count += bits.count_ones() as usize;
        }
        self.length = count;
    }

    /// Finds the centroid of each pixel's covered samples, which lies on its primitive.
    #[inline(always)]
    pub fn find_centroids<S: Simd>(&mut self, s: S) {
        // Multiplying by these sums, in the top byte, the covered samples' offsets in eighths.
        const fn eighths(axis: usize) -> u32 {
            let [a, b, c, d] = SAMPLES;
            let offsets = [
                (a[axis] * 8.0) as u8,
                (b[axis] * 8.0) as u8,
                (c[axis] * 8.0) as u8,
                (d[axis] * 8.0) as u8,
            ];
            u32::from_be_bytes(offsets)
        }
        // Spare lanes repeat a real pixel, so that they read and decide nothing new.
        let last = self.pixels[self.length.saturating_sub(1)];
        self.pixels[self.length..][..16].fill(last);
        for lane in (0..self.length + 7).step_by(8) {
            let pixels = U::from_slice(s, &self.pixels[lane..][..8]);
            let covered = pixels & 0x0101_0101;
            let share = 0.125 / float((covered * 0x0101_0101) >> 24);
            let x =
                float((pixels >> 1) & 127) + float((covered * const { eighths(0) }) >> 24) * share;
            let y =
                float((pixels >> 9) & 127) + float((covered * const { eighths(1) }) >> 24) * share;
            x.store_slice(&mut self.centroids[0][lane..][..8]);
            y.store_slice(&mut self.centroids[1][lane..][..8]);
        }
    }

    /// The centroids of eight pixels.
    #[inline(always)]
    pub fn positions<S: Simd>(&self, s: S, lane: usize) -> Positions<S> {
        let [x, y] = &self.centroids;
        Positions {
            x: F::from_slice(s, &x[lane..lane + 8]),
            y: F::from_slice(s, &y[lane..lane + 8]),
        }
    }

    #[inline(always)]
    pub fn set_colors<S: Simd>(&mut self, lane: usize, colors: &Rgba<S>) {
        for (plane, values) in self.colors.iter_mut().zip(colors) {
            values.store_slice(&mut plane[lane..lane + 8]);
        }
    }

    /// The colours of the fragment whose pixels start at `next`, which moves past them.
    #[inline(always)]
    pub fn unpack<S: Simd>(&self, s: S, fragment: Fragment, next: &mut usize) -> Rgba<S> {
        let (bits, mask) = occupied(s, fragment.samples);
        let mut colors = [splat(s, 0.0); 4];
        for (values, plane) in colors.iter_mut().zip(&self.colors) {
            *values = F::from_slice(s, &plane[*next..*next + 8]).expand(mask);
        }
        *next += bits.count_ones() as usize;
        colors
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;
    use crate::render::cpu::lanes::dispatch;

    #[test]
    fn pixels_are_packed_at_their_centroids() {
        // All of the second pixel of one block, and the last sample of the sixth of another.
        let whole = Fragment { block: 1, samples: Fragment::samples_of(0b10) };
        let part = Fragment { block: BLOCKS_ACROSS, samples: 0b10_0000 << 24 };
        let mut queue = Queue::new();
        dispatch!(Level::new(), s => {
            queue.pack(s, &[whole, part]);
            queue.find_centroids(s);
            let Positions { x, y } = queue.positions(s, 0);
            assert_eq!([x[0], y[0], x[1], y[1], x[7]], [5.5, 0.5, 1.625, 3.125, 1.625]);
        });
    }
}
