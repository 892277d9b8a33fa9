//! A tile's depth buffer.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec3, Vec4};

use super::lanes::{F, Stencil, linear, mean_of_lanes, splat, splat4};
use super::raster::{Raster, Visit};
use super::tile::{BLOCKS, BLOCKS_ACROSS, Fragment, Positions, write_block};
use super::view::TILE_WIDTH;
use crate::render::passes::DepthRange;
use crate::render::shading::SAMPLES;

pub(super) struct Depth<S: Simd> {
    /// If not, nothing has been written and the buffer holds leftovers.
    pub live: bool,
    pub nearness: Vec<[F<S>; 4]>,
}

impl<S: Simd> Depth<S> {
    pub fn new(s: S) -> Self {
        Self { live: false, nearness: vec![[splat(s, 0.0); 4]; BLOCKS] }
    }

    #[inline(always)]
    pub fn wake(&mut self, s: S) {
        if !self.live {
            let far = splat(s, f32::NEG_INFINITY);
            for block in &mut self.nearness {
                *block = [far; 4];
            }
            self.live = true;
        }
    }

    /// Appends a fragment for each visit in which some of its triangle is to be seen so far.
    #[simd]
    pub fn cover(&self, s: S, raster: &Raster, visits: &[Visit], fragments: &mut Vec<Fragment>) {
        for &visit in visits {
            let (block, mut samples) = (visit.block(), 0);
            for (sample, (mut seen, nearness)) in raster.samples(s, visit).into_iter().enumerate() {
                if self.live {
                    seen &= nearness.simd_ge(self.nearness[block][sample]);
                }
                samples |= (seen.to_bitmask() as u32) << (8 * sample);
            }
            if samples != 0 {
                fragments.push(Fragment { block, samples });
            }
        }
    }

    /// Writes a plane's nearness to the samples of some fragments.
    #[simd]
    pub fn write(&mut self, s: S, plane: Vec3, fragments: &[Fragment]) {
        self.wake(s);
        for fragment in fragments {
            let at = Positions::of(s, fragment.block);
            for (sample, stored) in self.nearness[fragment.block].iter_mut().enumerate() {
                let [x, y] = SAMPLES[sample];
                let nearness = linear(plane, at.x + (x - 0.5), at.y + (y - 0.5));
                *stored =
                    Stencil::of(s, fragment.samples >> (8 * sample)).choose(nearness, *stored);
            }
        }
    }

    /// Writes the means of the first four powers of a shadow map's depth to a whole tile of floats,
    /// which starts at `texels`. A fine map has a texel for each block, and any other for each pixel.
    #[simd]
    pub fn resolve_moments(&self, s: S, range: &DepthRange, texels: &mut [Vec4], stride: usize) {
        if !self.live {
            let width = if range.is_fine { BLOCKS_ACROSS } else { TILE_WIDTH };
            return texels.chunks_mut(stride).for_each(|row| row[..width].fill(Vec4::ONE));
        }
        let [near, far] = range.planes;
        for (block, samples) in self.nearness.iter().enumerate() {
            let mut sums = splat4(s, [0.0; 4]);
            for &nearness in samples {
                let distance = match range.perspective {
                    true => 1.0 / nearness,
                    false => nearness * ((near - far) / 2.0) + (near + far) / 2.0,
                };
                let depth = (distance * range.scale + range.offset).max(-1.0).min(1.0);
                let depth = nearness.simd_gt(f32::MIN).select(depth, splat(s, 1.0));
                let mut power = splat(s, 0.25);
                for sum in &mut sums {
                    power *= depth;
                    *sum += power;
                }
            }
            if range.is_fine {
                let texel = &mut texels[block / BLOCKS_ACROSS * stride + block % BLOCKS_ACROSS];
                *texel = mean_of_lanes(sums);
            } else {
                write_block(texels, stride, block, sums);
            }
        }
    }

    /// The samples of a block at which a plane is not hidden.
    #[inline(always)]
    pub fn test(&self, s: S, plane: Vec3, block: usize) -> u32 {
        if !self.live {
            return Fragment::ALL;
        }
        let at = Positions::of(s, block);
        let center = linear(plane, at.x, at.y);
        let mut samples = 0;
        for (sample, [x, y]) in SAMPLES.into_iter().enumerate() {
            let nearness = center + (plane.x * (x - 0.5) + plane.y * (y - 0.5));
            let seen = nearness.simd_ge(self.nearness[block][sample]);
            samples |= (seen.to_bitmask() as u32) << (8 * sample);
        }
        samples
    }
}
