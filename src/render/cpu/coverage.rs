//! Finds the samples of a tile that a triangle covers and that pass the depth test.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{DVec2, DVec3, IVec2, Vec3, Vec4};

use super::lanes::{F, I, linear, splat, splat4};
use super::tile::{
    BLOCKS, BLOCKS_ACROSS, Fragment, Positions, sample_mask, write_block, write_plain,
};
use super::triangles::Triangle;
use super::view::{Grid, TILE_HEIGHT, TILE_WIDTH};
use crate::render::passes::DepthRange;
use crate::render::shading::SAMPLES;

/// A triangle's edge functions, over eighths of a pixel from a tile's corner. A point is inside
/// where none is negative. They are exact, so each sample along a shared edge is drawn once.
pub(super) struct Edges([[i32; 3]; 3]);

impl Edges {
    #[inline]
    pub fn new(triangle: &Triangle, origin: IVec2, grid: &Grid) -> Self {
        let origin = origin << grid.fraction_bits;
        let edge = |from: usize, to: usize| {
            let from = triangle.corners[from].at;
            let along = triangle.corners[to].at - from;
            let top_or_left = along.y < 0 || (along.y == 0 && along.x > 0);
            let value = along.as_i64vec2().perp_dot((origin - from).as_i64vec2());
            let value = (value - i64::from(!top_or_left)) >> (grid.fraction_bits - 3);
            // Beyond this the sign is the same all over the tile.
            [-along.y, along.x, value.clamp(-1_000_000_000, 1_000_000_000) as i32]
        };
        Self([edge(0, 1), edge(1, 2), edge(2, 0)])
    }

    #[inline]
    pub fn may_touch_tile(&self) -> bool {
        let (width, height) = (8 * TILE_WIDTH as i32, 8 * TILE_HEIGHT as i32);
        self.0.iter().all(|&[a, b, c]| c + a.max(0) * width + b.max(0) * height >= 0)
    }
}

/// A triangle's nearness over the pixels of the tile at `origin`.
#[inline]
pub(super) fn nearness(triangle: &Triangle, origin: IVec2, grid: &Grid) -> Vec3 {
    let pixel = 1.0 / f64::from(1 << grid.fraction_bits);
    let point = |index: usize| {
        let corner = &triangle.corners[index];
        (corner.at.as_dvec2() * pixel - origin.as_dvec2()).extend(corner.nearness.into())
    };
    let first = point(0);
    let normal = (point(1) - first).cross(point(2) - first);
    let slope: DVec2 = normal.truncate() * (-1.0 / normal.z);
    DVec3::new(slope.x, slope.y, first.z - slope.dot(first.truncate())).as_vec3()
}

/// A tile's depth buffer, and for each sample the triangle that last wrote it.
pub(super) struct Depth<S: Simd> {
    /// If not, nothing has been written and the buffers hold leftovers.
    pub live: bool,
    pub nearness: Vec<[F<S>; 4]>,
    owners: Vec<[I<S>; 4]>,
}

/// What a triangle does to the depth buffer besides testing it.
#[derive(Clone, Copy)]
pub(super) enum Claim {
    Nothing,
    /// It writes its nearness, and this number as the samples' owner.
    Samples(i32),
}

impl<S: Simd> Depth<S> {
    pub fn new(s: S) -> Self {
        let nearness = vec![[splat(s, 0.0); 4]; BLOCKS];
        Self { live: false, nearness, owners: vec![[I::splat(s, 0); 4]; BLOCKS] }
    }

    #[inline(always)]
    fn wake(&mut self, s: S) {
        if !self.live {
            let far = splat(s, f32::NEG_INFINITY);
            for block in &mut self.nearness {
                *block = [far; 4];
            }
            self.live = true;
        }
    }

    /// Appends a fragment for each block in which some of the triangle is to be seen so far.
    #[simd]
    pub fn cover(&mut self, s: S, shape: &Shape, claim: Claim, fragments: &mut Vec<Fragment>) {
        if let Claim::Samples(_) = claim {
            self.wake(s);
        }
        let (edges, plane) = (&shape.edges.0, shape.nearness);
        let mut blocks = shape.blocks(s);
        let across = I::load_array(s, [0, 8, 16, 24, 0, 8, 16, 24]);
        let down = I::load_array(s, [0, 0, 0, 0, 8, 8, 8, 8]);
        let corner = Positions::of(s, 0);
        let (mut steps, mut rises) = ([[across; 3]; 4], [corner.x; 4]);
        for (edge, &[a, b, c]) in edges.iter().enumerate() {
            let lanes = across * a + down * b;
            for (sample, [x, y]) in SAMPLES.iter().enumerate() {
                steps[sample][edge] = lanes + (a * (x * 8.0) as i32 + b * (y * 8.0) as i32 + c);
            }
        }
        for (rise, [x, y]) in rises.iter_mut().zip(SAMPLES) {
            *rise = linear(plane, corner.x + (x - 0.5), corner.y + (y - 0.5));
        }

        // Whether a block has samples is too hard to predict, so each is written and some are kept.
        let mut count = fragments.len();
        fragments.resize(count + blocks.count_ones() as usize, Fragment { block: 0, samples: 0 });
        while blocks != 0 {
            let block = blocks.trailing_zeros() as usize;
            blocks &= blocks - 1;
            let (x, y) = ((block % BLOCKS_ACROSS * 4) as i32, (block / BLOCKS_ACROSS * 2) as i32);
            let at = |[a, b, _]: [i32; 3]| (a * x + b * y) * 8;
            let e = [at(edges[0]), at(edges[1]), at(edges[2])];
            let offset = plane.x * x as f32 + plane.y * y as f32;
            let (stored, owners) = (&mut self.nearness[block], &mut self.owners[block]);
            let mut samples = 0;
            for (sample, [a, b, c]) in steps.iter().enumerate() {
                let mut seen = ((*a + e[0]) | (*b + e[1]) | (*c + e[2])).simd_gt(-1);
                let nearness = rises[sample] + offset;
                if self.live {
                    seen &= nearness.simd_ge(stored[sample]);
                }
                if let Claim::Samples(owner) = claim {
                    stored[sample] = seen.select(nearness, stored[sample]);
                    owners[sample] = seen.select(I::splat(s, owner), owners[sample]);
                }
                samples |= (seen.to_bitmask() as u32) << (8 * sample);
            }
            fragments[count] = Fragment { block, samples };
            count += usize::from(samples != 0);
        }
        fragments.truncate(count);
    }

    /// Drops from a triangle's fragments the samples that others have claimed since.
    #[simd]
    pub fn keep_owned<'a>(
        &self,
        _: S,
        owner: i32,
        fragments: &'a mut [Fragment],
    ) -> &'a mut [Fragment] {
        let mut kept = 0;
        for index in 0..fragments.len() {
            let mut fragment = fragments[index];
            let mut owned = 0;
            for (sample, owners) in self.owners[fragment.block].iter().enumerate() {
                owned |= (owners.simd_eq(owner).to_bitmask() as u32) << (8 * sample);
            }
            fragment.samples &= owned;
            fragments[kept] = fragment;
            kept += usize::from(fragment.samples != 0);
        }
        &mut fragments[..kept]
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
                *stored = sample_mask(s, fragment.samples, sample).select(nearness, *stored);
            }
        }
    }

    /// Writes the means of the first four powers of a shadow map's depth to a whole tile of floats,
    /// which starts at `texels`.
    #[simd]
    pub fn resolve_moments(&self, s: S, range: &DepthRange, texels: &mut [Vec4], stride: usize) {
        if !self.live {
            return write_plain(texels, stride, Vec4::ONE);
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
            write_block(texels, stride, block, sums);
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

/// A triangle as one tile sees it.
pub(super) struct Shape {
    edges: Edges,
    pub nearness: Vec3,
    /// The first and last blocks, across and down.
    min: IVec2,
    max: IVec2,
}

impl Shape {
    #[inline]
    pub fn new(triangle: &Triangle, origin: IVec2, grid: &Grid) -> Self {
        let (min, max) = triangle.pixels(grid);
        let last = IVec2::new(TILE_WIDTH as i32, TILE_HEIGHT as i32) - 1;
        let block = |pixel: IVec2| (pixel - origin).clamp(IVec2::ZERO, last) >> IVec2::new(2, 1);
        Self {
            edges: Edges::new(triangle, origin, grid),
            nearness: nearness(triangle, origin, grid),
            min: block(min),
            max: block(max),
        }
    }

    /// A bit for each block that no edge rules out.
    #[inline(always)]
    fn blocks<S: Simd>(&self, s: S) -> u128 {
        let columns = i32x16::load_array(s, std::array::from_fn(|column| 32 * column as i32));
        let mut e = [columns; 3];
        for (e, &[a, b, c]) in e.iter_mut().zip(&self.edges.0) {
            // At the sample of each block that is furthest inside.
            *e = columns * a + (c + a.max(a * 31) + b.max(b * 15) + b * 16 * self.min.y);
        }
        let within = (2 << self.max.x) - (1 << self.min.x);
        let mut blocks = 0;
        for row in self.min.y..self.max.y + 1 {
            let possible = (e[0] | e[1] | e[2]).simd_gt(-1).to_bitmask() & within;
            blocks |= u128::from(possible) << (row as usize * BLOCKS_ACROSS);
            for (e, [_, b, _]) in e.iter_mut().zip(&self.edges.0) {
                *e += b * 16;
            }
        }
        blocks
    }
}
