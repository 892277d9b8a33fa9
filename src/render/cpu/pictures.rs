//! The pictures that the steps of a plan make, and how they are read eight texels at a time.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{UVec2, Vec3, Vec4};

use super::depth::Depth;
use super::lanes::{F, I, Rgba, mix, mix4, pair, splat, splat4, transpose, unit};
use super::tile::{BLOCKS_ACROSS, Colors, Fragment};
use super::view::{TILE_HEIGHT, TILE_WIDTH};
use crate::draw::{FloatImage, PictureDraw};
use crate::render::passes::{Input, Passes};

#[derive(Default)]
pub(super) struct Pictures {
    /// For each step; empty before it has run, and once nothing will read it.
    pub made: Vec<FloatImage>,
    spare: Vec<Vec<Vec4>>,
}

impl Pictures {
    pub fn prepare(&mut self, passes: &Passes) {
        self.made.resize_with(passes.steps.len(), FloatImage::default);
    }

    /// A picture that holds leftovers, and perhaps more texels than it needs.
    pub fn take(&mut self, size: UVec2) -> FloatImage {
        let needed = size.x as usize * size.y as usize;
        let misfit = |&index: &usize| {
            (self.spare[index].len() < needed, self.spare[index].len().abs_diff(needed))
        };
        let best = (0..self.spare.len()).min_by_key(misfit);
        let mut texels = best.map(|index| self.spare.swap_remove(index)).unwrap_or_default();
        texels.reserve_exact(needed.saturating_sub(texels.len()));
        texels.resize(needed.max(texels.len()), Vec4::ZERO);
        FloatImage { size, texels }
    }

    /// Takes back the pictures that a step was the last to read.
    pub fn release(&mut self, passes: &Passes, step: usize) {
        let spent =
            passes.spent_by(step).map(|picture| std::mem::take(&mut self.made[picture]).texels);
        self.spare.extend(spent);
    }
}

/// Reads a picture of at least 2×2 texels as [`FloatImage::bilinear`] does.
#[inline(always)]
pub(super) fn bilinear<S: Simd>(s: S, image: &FloatImage, x: F<S>, y: F<S>) -> Rgba<S> {
    let (width, last) = (image.size.x as usize, image.size.as_vec2() - 1.0);
    let (x, y) = ((x - 0.5).max(0.0).min(last.x), (y - 0.5).max(0.0).min(last.y));
    let (left, top): (I<S>, I<S>) = (x.min(last.x - 1.0).to_int(), y.min(last.y - 1.0).to_int());
    let (across, down) = (x - left.to_float::<F<S>>(), y - top.to_float::<F<S>>());
    let corners = top * width as i32 + left;
    let near = |lane: usize| &image.texels[corners[lane] as u32 as usize..][..width + 2];
    // A blurred picture is small, and most often all the lanes lie between the same four texels.
    if corners.simd_eq(corners[0]).all_true() {
        let near = near(0);
        let four = |index: usize| near[index].to_array();
        let left = mix4(&splat4(s, four(0)), &splat4(s, four(width)), down);
        let right = mix4(&splat4(s, four(1)), &splat4(s, four(width + 1)), down);
        return mix4(&left, &right, across);
    }
    let (mut lefts, mut rights, down) = ([Vec4::ZERO; 8], [Vec4::ZERO; 8], down.to_array());
    for lane in 0..8 {
        let near = near(lane);
        let (upper, lower) = (pair(s, near[0], near[1]), pair(s, near[width], near[width + 1]));
        let (left, right) = mix(upper, lower, splat(s, down[lane])).split();
        (lefts[lane], rights[lane]) = (left.to_array().into(), right.to_array().into());
    }
    mix4(&transpose(s, &lefts), &transpose(s, &rights), across)
}

#[simd]
pub(super) fn read<S: Simd>(
    s: S,
    pictures: &[FloatImage],
    input: &Input,
    x: F<S>,
    y: F<S>,
) -> Rgba<S> {
    let Input { picture, scale, offset } = *input;
    bilinear(s, &pictures[picture], x * scale.x + offset.x, y * scale.y + offset.y)
}

/// Blends, for each lane, the two of `count` levels that lie around its own.
#[inline(always)]
pub(super) fn between_levels<S: Simd>(
    s: S,
    level: F<S>,
    count: usize,
    read: impl Fn(usize) -> Rgba<S>,
) -> Rgba<S> {
    let level = level.max(0.0).min((count - 1) as f32);
    let mut sum = splat4(s, [0.0; 4]);
    let [least, most] = match level.simd_eq(level[0]).all_true() {
        true => [level[0]; 2],
        false => [level.reduce_min(), level.reduce_max()],
    };
    let last = most as i32 + i32::from(most > (most as i32) as f32);
    for number in least as i32..last + 1 {
        let (weight, texels) = (unit(1.0 - (level - number as f32).abs()), read(number as usize));
        for (sum, part) in sum.iter_mut().zip(texels) {
            *sum += part * weight;
        }
    }
    sum
}

/// Blends a picture into the tile whose corner lies at `origin` in the frame. It is hidden by what
/// is nearer than a plane, if one is given.
#[simd]
pub(super) fn composite<S: Simd>(
    s: S,
    (draw, image): (&PictureDraw, &FloatImage),
    origin: glam::IVec2,
    hidden_by: Option<(&Depth<S>, Vec3)>,
    colors: &mut Colors<S>,
) {
    colors.wake(s);
    let tile = glam::IVec2::new(TILE_WIDTH as i32, TILE_HEIGHT as i32);
    let [min, max] = draw.covers.map(|corner| (corner - origin).clamp(glam::IVec2::ZERO, tile));
    let corner = origin - draw.corner;
    for top in (min.y & !1..max.y).step_by(2) {
        let rows = [image.row(corner.y + top), image.row(corner.y + top + 1)];
        for left in (min.x & !3..max.x).step_by(4) {
            let mut texels = [Vec4::ZERO; 8];
            if min.x <= left && left + 4 <= max.x && min.y <= top && top + 2 <= max.y {
                for (half, row) in texels.as_chunks_mut::<4>().0.iter_mut().zip(rows) {
                    half.copy_from_slice(&row[(corner.x + left) as usize..][..4]);
                }
            } else {
                for (lane, texel) in texels.iter_mut().enumerate() {
                    let (x, y) = (left + lane as i32 % 4, top + lane as i32 / 4);
                    if (min.x..max.x).contains(&x) && (min.y..max.y).contains(&y) {
                        *texel = rows[lane / 4][(corner.x + x) as usize];
                    }
                }
            }
            let [r, g, b, a] = transpose(s, &texels);
            let block = top as usize / 2 * BLOCKS_ACROSS + left as usize / 4;
            let samples = match hidden_by {
                Some((depth, plane)) => depth.test(s, plane, block),
                None => Fragment::ALL,
            };
            colors.blend(s, Fragment { block, samples }, &[unit(r), unit(g), unit(b), unit(a)]);
        }
    }
}
