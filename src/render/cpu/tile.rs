//! The colours of one tile, in floating point: premultiplied sRGB, four samples a pixel.
//!
//! A tile is stored as blocks of 4×2 pixels, a vector for each channel. A block keeps one colour a
//! pixel until an edge tells its samples apart, and a tile keeps one colour until it is drawn on.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec3, Vec4};

use super::lanes::{F, I, Mask, Rgba, Stencil, linear, mix4, scale4, splat, splat4, unit};
use super::view::{TILE_HEIGHT, TILE_WIDTH};

pub(super) const BLOCKS_ACROSS: usize = TILE_WIDTH / 4;
pub(super) const BLOCKS: usize = BLOCKS_ACROSS * TILE_HEIGHT / 2;

/// Some samples of a block.
#[derive(Clone, Copy, Default)]
pub(super) struct Fragment {
    pub block: usize,
    /// A byte for each sample, with a bit for each pixel.
    pub samples: u32,
}

impl Fragment {
    pub const ALL: u32 = u32::MAX;

    /// Every sample of these pixels.
    #[inline(always)]
    pub fn samples_of(pixels: u32) -> u32 {
        pixels * 0x0101_0101
    }
}

/// The pixels that have one sample among `samples`.
#[inline(always)]
pub(super) fn sample_mask<S: Simd>(s: S, samples: u32, sample: usize) -> Mask<S> {
    let bits = I::load_array(s, [1, 2, 4, 8, 16, 32, 64, 128]) << (8 * sample as u32);
    (bits & samples as i32).simd_eq(bits)
}

/// The centres of a block's pixels, from the tile's corner.
pub(super) struct Positions<S: Simd> {
    pub x: F<S>,
    pub y: F<S>,
}

impl<S: Simd> Positions<S> {
    #[inline(always)]
    pub fn of(s: S, block: usize) -> Self {
        let (left, top) = ((block % BLOCKS_ACROSS * 4) as i32, (block / BLOCKS_ACROSS * 2) as i32);
        Self {
            x: F::load_array(s, [0.5, 1.5, 2.5, 3.5, 0.5, 1.5, 2.5, 3.5]) + left as f32,
            y: F::load_array(s, [0.5, 0.5, 0.5, 0.5, 1.5, 1.5, 1.5, 1.5]) + top as f32,
        }
    }
}

/// The rows of the picture that a tile is written to.
pub(super) struct Output<'a> {
    /// From the tile's first pixel to the end of its row of tiles.
    pub pixels: &'a mut [[u8; 4]],
    pub stride: usize,
    pub width: usize,
}

/// Writes a block to a whole tile of a picture of floats, which starts at `texels`.
#[inline(always)]
pub(super) fn write_block<S: Simd>(
    texels: &mut [Vec4],
    stride: usize,
    block: usize,
    [r, g, b, a]: Rgba<S>,
) {
    let corner = block / BLOCKS_ACROSS * 2 * stride + block % BLOCKS_ACROSS * 4;
    let ((red_blue, high_red_blue), (green_alpha, high_green_alpha)) =
        (r.interleave(b), g.interleave(a));
    for (start, (left, right)) in [
        (corner, red_blue.interleave(green_alpha)),
        (corner + stride, high_red_blue.interleave(high_green_alpha)),
    ] {
        let (left, right) = (left.to_array(), right.to_array());
        let four = [&left[..4], &left[4..], &right[..4], &right[4..]];
        for (texel, parts) in texels[start..start + 4].iter_mut().zip(four) {
            *texel = Vec4::from_slice(parts);
        }
    }
}

/// Fills a whole tile of a picture of floats, which starts at `texels`.
fn write_plain(texels: &mut [Vec4], stride: usize, value: Vec4) {
    texels.chunks_mut(stride).for_each(|row| row[..TILE_WIDTH].fill(value));
}

pub(super) struct Colors<S: Simd> {
    /// If set, what is drawn keeps only its alpha. Red becomes the positive part of this plane over
    /// the tile, and green the negative part.
    pub ink: Option<Vec3>,
    /// The colour of every sample, while they are all the same. The rest is leftovers until then.
    plain: Option<[f32; 4]>,
    first: Box<[Rgba<S>; BLOCKS]>,
    /// Whether a block's other three samples are stored, and not the same as its first.
    split: [bool; BLOCKS],
    others: Box<[[Rgba<S>; 3]; BLOCKS]>,
}

fn boxed<T: Copy>(value: T) -> Box<[T; BLOCKS]> {
    vec![value; BLOCKS].try_into().unwrap_or_else(|_| unreachable!("the length is right"))
}

#[inline(always)]
fn over<S: Simd>(source: &Rgba<S>, below: &mut Rgba<S>) {
    let rest = 1.0 - source[3];
    let [r, g, b, a] = scale4(*below, rest);
    *below = [source[0] + r, source[1] + g, source[2] + b, source[3] + a];
}

/// A colour in the pixels that have one sample among `samples`, and nothing in the others.
#[inline(always)]
fn only<S: Simd>(s: S, samples: u32, sample: usize, color: &Rgba<S>) -> Rgba<S> {
    Stencil::of(s, samples >> (8 * sample)).choose4(color, &splat4(s, [0.0; 4]))
}

/// Bytes with straight alpha. Where alpha rounds to zero, so does the colour.
#[inline(always)]
fn pack<S: Simd>(s: S, [r, g, b, a]: Rgba<S>) -> I<S> {
    if a.simd_gt(0.999_99).all_true() {
        let [r, g, b] = [r * 255.0 + 0.5, g * 255.0 + 0.5, b * 255.0 + 0.5];
        return r.to_int::<I<S>>() | g.to_int::<I<S>>() << 8 | b.to_int::<I<S>>() << 16 | 255 << 24;
    }
    let scale = 255.0 / a;
    let [r, g, b, a] = [r * scale, g * scale, b * scale, a * 255.0];
    let [r, g, b, a] = [byte(r), byte(g), byte(b), byte(a)];
    a.simd_gt(0).select(r | g << 8 | b << 16 | a << 24, I::splat(s, 0))
}

#[inline(always)]
fn byte<S: Simd>(value: F<S>) -> I<S> {
    (value + 0.5).max(0.0).min(255.0).to_int()
}

impl<S: Simd> Colors<S> {
    pub fn new(s: S) -> Self {
        let zero = splat4(s, [0.0; 4]);
        Self {
            ink: None,
            plain: Some([0.0; 4]),
            first: boxed(zero),
            split: [false; BLOCKS],
            others: boxed([zero; 3]),
        }
    }

    pub fn clear(&mut self) {
        self.plain = Some([0.0; 4]);
    }

    /// Makes the blocks hold the tile's colours. It comes before any call to `blend` or `cover`.
    #[inline(always)]
    pub fn wake(&mut self, s: S) {
        if let Some(color) = self.plain.take() {
            let color = splat4(s, color);
            for block in self.first.iter_mut() {
                *block = color;
            }
            self.split = [false; BLOCKS];
        }
    }

    #[inline(always)]
    fn split(&mut self, block: usize) {
        if !self.split[block] {
            self.split[block] = true;
            self.others[block] = [self.first[block]; 3];
        }
    }

    #[inline(always)]
    fn inked(&self, s: S, block: usize, color: &Rgba<S>) -> Rgba<S> {
        let Some(plane) = self.ink else { return *color };
        let Positions { x, y } = Positions::of(s, block);
        let (value, alpha) = (linear(plane, x, y), color[3]);
        [unit(value) * alpha, unit(0.0 - value) * alpha, splat(s, 0.0), alpha]
    }

    /// Puts a premultiplied colour over some samples.
    #[inline(always)]
    pub fn blend(&mut self, s: S, Fragment { block, samples }: Fragment, source: &Rgba<S>) {
        let (block, source) = (block % BLOCKS, &self.inked(s, block, source));
        if samples == Fragment::ALL {
            return self.blend_whole(block, source);
        }
        if samples != Fragment::samples_of(samples & 255) {
            self.split(block);
        }
        over(&only(s, samples, 0, source), &mut self.first[block]);
        if self.split[block] {
            for (other, below) in self.others[block].iter_mut().enumerate() {
                over(&only(s, samples, other + 1, source), below);
            }
        }
    }

    /// Puts a premultiplied colour over every sample, when there is no ink.
    #[inline(always)]
    pub fn blend_whole(&mut self, block: usize, source: &Rgba<S>) {
        let block = block % BLOCKS;
        over(source, &mut self.first[block]);
        if self.split[block] {
            for below in &mut self.others[block] {
                over(source, below);
            }
        }
    }

    /// Replaces some samples with a premultiplied colour.
    #[inline(always)]
    pub fn cover(&mut self, s: S, Fragment { block, samples }: Fragment, color: &Rgba<S>) {
        let (block, source) = (block % BLOCKS, self.inked(s, block, color));
        if samples == Fragment::ALL {
            (self.first[block], self.split[block]) = (source, false);
            return;
        }
        self.split(block);
        self.first[block] = Stencil::of(s, samples).choose4(&source, &self.first[block]);
        for (other, below) in self.others[block].iter_mut().enumerate() {
            *below = Stencil::of(s, samples >> (8 * other + 8)).choose4(&source, below);
        }
    }

    /// Makes some samples transparent.
    #[simd]
    pub fn erase(&mut self, s: S, fragments: &[Fragment]) {
        self.wake(s);
        for &fragment in fragments {
            self.cover(s, fragment, &splat4(s, [0.0; 4]));
        }
    }

    /// Puts a premultiplied colour over the whole tile.
    #[simd]
    pub fn fill(&mut self, s: S, color: [f32; 4]) {
        if color[3] == 1.0 {
            self.plain = Some(color);
        } else if let Some(below) = &mut self.plain {
            *below = std::array::from_fn(|part| color[part] + below[part] * (1.0 - color[3]));
        } else {
            for block in 0..BLOCKS {
                self.blend(s, Fragment { block, samples: Fragment::ALL }, &splat4(s, color));
            }
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.plain = other.plain;
        if other.plain.is_none() {
            self.first.copy_from_slice(&*other.first);
            self.split = other.split;
            for block in (0..BLOCKS).filter(|&block| other.split[block]) {
                self.others[block] = other.others[block];
            }
        }
    }

    /// Goes back towards `before`, keeping a share of each pixel's present colour.
    #[simd]
    pub fn mix_from(&mut self, s: S, before: &mut Self, shares: &[F<S>]) {
        self.wake(s);
        before.wake(s);
        for (block, &share) in shares[..BLOCKS].iter().enumerate() {
            if self.split[block] || before.split[block] {
                self.split(block);
                before.split(block);
                for (after, before) in self.others[block].iter_mut().zip(&before.others[block]) {
                    *after = mix4(before, after, share);
                }
            }
            self.first[block] = mix4(&before.first[block], &self.first[block], share);
        }
    }

    #[inline(always)]
    fn average(&self, s: S, block: usize) -> Rgba<S> {
        let mut color = self.first[block];
        if self.split[block] {
            let [b, c, d] = &self.others[block];
            for part in 0..4 {
                color[part] = (color[part] + b[part]) + (c[part] + d[part]);
            }
            color = scale4(color, splat(s, 0.25));
        }
        color
    }

    /// Averages the samples and writes them to a whole tile of floats, which starts at `texels`.
    #[simd]
    pub fn resolve_floats(&self, s: S, texels: &mut [Vec4], stride: usize) {
        if let Some(color) = self.plain {
            return write_plain(texels, stride, color.into());
        }
        for block in 0..BLOCKS {
            write_block(texels, stride, block, self.average(s, block));
        }
    }

    /// Averages the samples and writes them as bytes.
    #[simd]
    pub fn resolve(&self, s: S, output: Output<'_>) {
        let Output { pixels, stride, width } = output;
        if let Some(color) = self.plain {
            let pixel = pack(s, splat4(s, color))[0].to_le_bytes();
            for row in pixels.chunks_mut(stride) {
                row[..width].fill(pixel);
            }
            return;
        }
        let mut spare = [[[0; 4]; TILE_WIDTH]; 2];
        for (row, lines) in pixels.chunks_mut(2 * stride).enumerate() {
            let (upper, lower) = lines.split_at_mut(stride.min(lines.len()));
            if let (Some(upper), Some(lower), TILE_WIDTH) =
                (upper.first_chunk_mut(), lower.first_chunk_mut(), width)
            {
                self.resolve_row(s, row, [upper, lower]);
            } else {
                // The tile hangs over the picture's right or bottom edge.
                self.resolve_row(s, row, spare.each_mut());
                for (line, spare) in lines.chunks_mut(stride).zip(&spare) {
                    line[..width].copy_from_slice(&spare[..width]);
                }
            }
        }
    }

    #[inline(always)]
    fn resolve_row(&self, s: S, row: usize, [upper, lower]: [&mut [[u8; 4]; TILE_WIDTH]; 2]) {
        let lines = upper.as_chunks_mut::<4>().0.iter_mut().zip(lower.as_chunks_mut::<4>().0);
        for (column, (upper, lower)) in lines.enumerate() {
            let block = (row * BLOCKS_ACROSS + column) % BLOCKS;
            let (above, below) = pack(s, self.average(s, block)).split();
            *upper = bytemuck::cast(above.to_array().map(i32::to_le));
            *lower = bytemuck::cast(below.to_array().map(i32::to_le));
        }
    }
}
