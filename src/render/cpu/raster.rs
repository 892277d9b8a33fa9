//! Finds the samples of a tile that lie in triangles, and how near the triangles are there.
//!
//! A few triangles are set up at a time, with a lane for each. The blocks that they may touch go in
//! one list, so that a loop over tiny triangles has no branch to mispredict.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{DVec2, IVec2, Vec3};

use super::bins::Item;
use super::lanes::{F, I, Mask};
use super::tile::{BLOCKS, BLOCKS_ACROSS};
use super::triangles::{Corner, Triangle};
use super::view::{Grid, TILE_HEIGHT, TILE_WIDTH};
use crate::render::shading::SAMPLES;

/// How many triangles are set up at a time, at most.
pub(super) const TOGETHER: usize = 64;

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
    let [first, b, c] = triangle.corners.each_ref();
    let side = |to: &Corner| {
        (to.at - first.at).as_dvec2().extend(f64::from(to.nearness) - f64::from(first.nearness))
    };
    let normal = side(b).cross(side(c));
    let slope: DVec2 = normal.truncate() * (-1.0 / normal.z);
    let at = (first.at - (origin << grid.fraction_bits)).as_dvec2();
    let per_pixel = slope * f64::from(1 << grid.fraction_bits);
    per_pixel.extend(f64::from(first.nearness) - slope.dot(at)).as_vec3()
}

/// One number of each triangle.
type Column<T> = [T; TOGETHER];

/// Some triangles as one tile sees them.
#[repr(align(32))]
pub(super) struct Raster {
    /// For each corner, its place from the tile's corner, and its nearness.
    places: [[Column<i32>; 2]; 3],
    heights: [Column<f32>; 3],
    /// For each edge, its factors on x and y, and its value at each sample of the first pixel.
    slopes: [[Column<i32>; 2]; 3],
    values: [[Column<i32>; 4]; 3],
    /// The plane of nearness.
    plane: [Column<f32>; 3],
    /// The first and last blocks, across and down.
    bounds: [[Column<i32>; 2]; 2],
    /// The first `count` are in use, in the order of their triangles.
    visits: Vec<Visit>,
    count: usize,
}

/// A block that a triangle may touch.
#[derive(Clone, Copy, Default)]
pub(super) struct Visit {
    triangle: u8,
    block: u8,
}

impl Visit {
    /// The triangle's place among those in hand.
    #[inline(always)]
    pub fn triangle(self) -> usize {
        usize::from(self.triangle) % TOGETHER
    }

    #[inline(always)]
    pub fn block(self) -> usize {
        usize::from(self.block) % BLOCKS
    }
}

/// A sample's place in its pixel, in eighths.
#[inline(always)]
fn eighths(sample: usize) -> [i32; 2] {
    [(SAMPLES[sample][0] * 8.0) as i32, (SAMPLES[sample][1] * 8.0) as i32]
}

impl Raster {
    pub fn new() -> Self {
        Self {
            places: [[[0; TOGETHER]; 2]; 3],
            heights: [[0.0; TOGETHER]; 3],
            slopes: [[[0; TOGETHER]; 2]; 3],
            values: [[[0; TOGETHER]; 4]; 3],
            plane: [[0.0; TOGETHER]; 3],
            bounds: [[[0; TOGETHER]; 2]; 2],
            visits: vec![Visit::default(); TOGETHER * BLOCKS + 4],
            count: 0,
        }
    }

    /// Takes in hand up to `TOGETHER` of some triangles, for the tile at `origin`.
    #[simd]
    pub fn load<S: Simd>(
        &mut self,
        s: S,
        triangles: &[Triangle],
        items: &[Item],
        origin: IVec2,
        grid: &Grid,
    ) {
        let (corner, items) = (origin << grid.fraction_bits, &items[..items.len().min(TOGETHER)]);
        let mut large = 0_u64;
        for (index, item) in items.iter().enumerate() {
            let triangle = &triangles[item.index as usize];
            for (number, Corner { at, nearness }) in triangle.corners.iter().enumerate() {
                let [x, y] = &mut self.places[number];
                (x[index], y[index], self.heights[number][index]) = (at.x, at.y, *nearness);
            }
            large |= u64::from(!triangle.is_small) << index;
        }
        for first in (0..items.len()).step_by(8) {
            self.set_up(s, first, corner, grid.fraction_bits);
        }
        while large != 0 {
            let index = large.trailing_zeros() as usize;
            self.set_up_large(index, &triangles[items[index].index as usize], origin, grid);
            large &= large - 1;
        }
        let mut count = 0;
        for index in 0..items.len() {
            count = self.list_visits(s, index, count);
        }
        self.count = count;
    }

    /// Sets up eight triangles. Of one that is not small, only the slopes and bounds come out right.
    #[inline(always)]
    fn set_up<S: Simd>(&mut self, s: S, first: usize, corner: IVec2, bits: u32) {
        let lanes = first..first + 8;
        let mut at = [[I::splat(s, 0); 2]; 3];
        for (at, [x, y]) in at.iter_mut().zip(&self.places) {
            at[0] = I::from_slice(s, &x[lanes.clone()]) - corner.x;
            at[1] = I::from_slice(s, &y[lanes.clone()]) - corner.y;
        }
        for edge in 0..3 {
            let ([x, y], [to_x, to_y]) = (at[edge], at[(edge + 1) % 3]);
            let (a, b) = (y - to_y, to_x - x);
            let top_or_left = a.simd_gt(0) | (a.simd_eq(0) & b.simd_gt(0));
            let bias = top_or_left.select(I::splat(s, 0), I::splat(s, -1));
            let c = (bias - a * x - b * y) >> (bits - 3);
            a.store_slice(&mut self.slopes[edge][0][lanes.clone()]);
            b.store_slice(&mut self.slopes[edge][1][lanes.clone()]);
            for (sample, values) in self.values[edge].iter_mut().enumerate() {
                let [x, y] = eighths(sample);
                (a * x + b * y + c).store_slice(&mut values[lanes.clone()]);
            }
        }

        let eighth = 1 << (bits - 3);
        for (axis, (last, shift)) in [(TILE_WIDTH, 2), (TILE_HEIGHT, 1)].into_iter().enumerate() {
            let [a, b, c] = [at[0][axis], at[1][axis], at[2][axis]];
            let ends = [a.min(b).min(c) + (eighth - 1), a.max(b).max(c) - eighth];
            for (end, bounds) in ends.into_iter().zip(&mut self.bounds) {
                let block = (end >> bits).max(0).min(last as i32 - 1) >> shift as u32;
                block.store_slice(&mut bounds[axis][lanes.clone()]);
            }
        }

        let [[x, y], [bx, by], [cx, cy]] = at;
        let (bx, by, cx, cy) = (bx - x, by - y, cx - x, cy - y);
        let height = F::from_slice(s, &self.heights[0][lanes.clone()]);
        let to_b = F::from_slice(s, &self.heights[1][lanes.clone()]) - height;
        let to_c = F::from_slice(s, &self.heights[2][lanes.clone()]) - height;
        let inverse = 1.0 / (bx * cy - by * cx).to_float::<F<S>>();
        let across = (to_b * cy.to_float::<F<S>>() - to_c * by.to_float::<F<S>>()) * inverse;
        let down = (to_c * bx.to_float::<F<S>>() - to_b * cx.to_float::<F<S>>()) * inverse;
        let start = height - (across * x.to_float::<F<S>>() + down * y.to_float::<F<S>>());
        let pixel = (1 << bits) as f32;
        for (part, column) in [across * pixel, down * pixel, start].into_iter().zip(&mut self.plane)
        {
            part.store_slice(&mut column[lanes.clone()]);
        }
    }

    fn set_up_large(&mut self, index: usize, triangle: &Triangle, origin: IVec2, grid: &Grid) {
        for (values, [a, b, c]) in self.values.iter_mut().zip(Edges::new(triangle, origin, grid).0)
        {
            for (sample, values) in values.iter_mut().enumerate() {
                let [x, y] = eighths(sample);
                values[index] = a * x + b * y + c;
            }
        }
        self.set_plane(index, nearness(triangle, origin, grid));
    }

    /// Lists the blocks that a triangle may touch after the first `count`, and gives the new count.
    #[inline(always)]
    fn list_visits<S: Simd>(&mut self, s: S, index: usize, mut count: usize) -> usize {
        let [[left, top], [right, bottom]] = &self.bounds;
        let [left, top, right, bottom] = [left[index], top[index], right[index], bottom[index]];
        let visit = |block: i32| Visit { triangle: index as u8, block: block as u8 };
        let (across, down, row) = (right - left, bottom - top, BLOCKS_ACROSS as i32);
        if (across | down) & !1 == 0 {
            // Testing up to four blocks would take longer than drawing them.
            let (first, visits) = (top * row + left, &mut self.visits[count..count + 4]);
            let second = if across == 1 { first + 1 } else { first + row };
            visits.copy_from_slice(&[
                visit(first),
                visit(second),
                visit(first + row),
                visit(first + row + 1),
            ]);
            return count + (1 << (across + down));
        }
        let columns = i32x16::load_array(s, std::array::from_fn(|column| 32 * column as i32));
        let (mut values, mut steps) = ([columns; 3], [0; 3]);
        for edge in 0..3 {
            let ([x, y], [a, b]) = (eighths(0), &self.slopes[edge]);
            let (a, b) = (a[index], b[index]);
            let corner = self.values[edge][0][index] - a * x - b * y;
            // At the sample of each block that is furthest inside.
            values[edge] = columns * a + (corner + a.max(a * 31) + b.max(b * 15) + b * 16 * top);
            steps[edge] = b * 16;
        }
        let within = (2_u64 << right).saturating_sub(1 << left);
        for y in top..bottom + 1 {
            let mut possible =
                (values[0] | values[1] | values[2]).simd_gt(-1).to_bitmask() & within;
            while possible != 0 {
                self.visits[count] = visit(y * row + possible.trailing_zeros() as i32);
                (count, possible) = (count + 1, possible & (possible - 1));
            }
            for (value, step) in values.iter_mut().zip(steps) {
                *value += step;
            }
        }
        count
    }

    #[inline(always)]
    pub fn visits(&self) -> &[Visit] {
        &self.visits[..self.count]
    }

    /// The nearness of one of the triangles, over the tile's pixels.
    #[inline(always)]
    pub fn plane(&self, index: usize) -> Vec3 {
        Vec3::new(self.plane[0][index], self.plane[1][index], self.plane[2][index])
    }

    pub fn set_plane(&mut self, index: usize, plane: Vec3) {
        [self.plane[0][index], self.plane[1][index], self.plane[2][index]] = plane.to_array();
    }

    /// For each sample of a block, the pixels in which the triangle covers it, and its nearness.
    #[inline(always)]
    pub fn samples<S: Simd>(&self, s: S, visit: Visit) -> [(Mask<S>, F<S>); 4] {
        let (index, block) = (visit.triangle(), visit.block());
        let x =
            I::load_array(s, [0, 8, 16, 24, 0, 8, 16, 24]) + (block % BLOCKS_ACROSS * 32) as i32;
        let y = I::load_array(s, [0, 0, 0, 0, 8, 8, 8, 8]) + (block / BLOCKS_ACROSS * 16) as i32;
        let mut edges = [x; 3];
        for (edge, [a, b]) in edges.iter_mut().zip(&self.slopes) {
            *edge = x * a[index] + y * b[index];
        }
        let plane = self.plane(index);
        let (across, down) = (F::splat(s, plane.x) * 0.125, F::splat(s, plane.y) * 0.125);
        let corner = x.to_float::<F<S>>() * across + (y.to_float::<F<S>>() * down + plane.z);
        let mut samples = [(x.simd_gt(-1), corner); 4];
        for (sample, (inside, nearness)) in samples.iter_mut().enumerate() {
            let [a, b, c] = &self.values;
            let [a, b, c] = [a[sample][index], b[sample][index], c[sample][index]];
            *inside = ((edges[0] + a) | (edges[1] + b) | (edges[2] + c)).simd_gt(-1);
            let [x, y] = eighths(sample);
            *nearness = corner + (across * x as f32 + down * y as f32);
        }
        samples
    }
}
