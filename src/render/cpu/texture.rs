//! Reads images, eight pixels at a time.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x16};
use glam::{IVec2, Vec2};

use super::lanes::{F, I, Rgba, U, float, mix, mix4, scale4, splat, unit, unpack};
use super::mipmap::{Chain, Level, choose_level};
use crate::draw::{Filter, Texture, Wrap};

/// Brings a coordinate into 0..=1.
#[inline(always)]
pub(super) fn wrap<S: Simd>(t: F<S>, wrap: Wrap) -> F<S> {
    match wrap {
        Wrap::Repeat => t - t.floor(),
        Wrap::Mirror => 1.0 - (t - (t * 0.5).floor() * 2.0 - 1.0).abs(),
        Wrap::Clamp => unit(t),
    }
}

/// The two texels on either side of a coordinate, and the weight of the second in 256ths.
#[derive(Clone, Copy)]
pub(super) struct Between<S: Simd> {
    first: I<S>,
    second: I<S>,
    pub weight: I<S>,
}

impl<S: Simd> Between<S> {
    /// `at` is in texels. Beyond `min..=max` it reads the edge, or the other edge if it repeats.
    #[inline(always)]
    pub fn new(s: S, at: F<S>, min: i32, max: i32, repeats: bool) -> Self {
        // Rounded to 256ths, as a GPU does, so that a texel's centre reads that texel alone.
        let fixed: I<S> = (at * 256.0 + 128.5).to_int();
        let (mut first, mut second) = ((fixed >> 8) - 1, fixed >> 8);
        if repeats {
            first = first.simd_lt(min).select(I::splat(s, max), first);
            second = second.simd_gt(max).select(I::splat(s, min), second);
        }
        Self {
            first: first.max(min).min(max),
            second: second.max(min).min(max),
            weight: fixed & 255,
        }
    }
}

impl Level<'_> {
    #[inline(always)]
    fn gather<S: Simd>(&self, s: S, indices: I<S>) -> U<S> {
        let (indices, mut texels) = (indices.to_array(), [0; 8]);
        for lane in 0..8 {
            let texel = self.texels.get(indices[lane] as u32 as usize);
            texels[lane] = texel.map_or(0, |&texel| u32::from_le_bytes(texel));
        }
        U::load_array(s, texels)
    }

    /// The texels at some indices and those after them, with half as many loads.
    #[inline(always)]
    fn gather_pairs<S: Simd>(&self, s: S, indices: I<S>) -> (U<S>, U<S>) {
        let (indices, mut pairs) = (indices.to_array(), [0; 8]);
        for lane in 0..8 {
            let start = indices[lane] as u32 as usize;
            let pair = self.texels[start..start + 2].as_flattened();
            pairs[lane] = pair.first_chunk().map_or(0, |&pair| u64::from_le_bytes(pair));
        }
        let [a, b, c, d, e, f, g, h] = pairs;
        let low: U<S> = fearless_simd::u64x4::load_array(s, [a, b, c, d]).bitcast();
        let high: U<S> = fearless_simd::u64x4::load_array(s, [e, f, g, h]).bitcast();
        low.deinterleave(high)
    }

    /// The texel at or before a position, within `min..=max`.
    #[inline(always)]
    pub fn nearest<S: Simd>(&self, s: S, x: F<S>, y: F<S>, min: IVec2, max: IVec2) -> U<S> {
        // The nudge settles which texel is read exactly between two, whatever the rounding.
        let x = (x + 1.0 / 512.0).to_int::<I<S>>().max(min.x).min(max.x);
        let y = (y + 1.0 / 512.0).to_int::<I<S>>().max(min.y).min(max.y);
        self.gather(s, y * self.width + x)
    }

    #[inline(always)]
    pub fn first<S: Simd>(&self, s: S, x: &Between<S>, y: &Between<S>) -> U<S> {
        self.gather(s, y.first * self.width + x.first)
    }

    /// The upper left and right texels, then the lower.
    #[inline(always)]
    pub fn four<S: Simd>(&self, s: S, x: &Between<S>, y: &Between<S>) -> [U<S>; 4] {
        let (upper, lower) = (y.first * self.width, y.second * self.width);
        if x.second.simd_eq(x.first + 1).all_true() {
            let (a, b) = self.gather_pairs(s, upper + x.first);
            let (c, d) = self.gather_pairs(s, lower + x.first);
            return [a, b, c, d];
        }
        let (a, b) = (self.gather(s, upper + x.first), self.gather(s, upper + x.second));
        [a, b, self.gather(s, lower + x.first), self.gather(s, lower + x.second)]
    }

    /// A bilinear reading at coordinates in 0..=1, in 65,280ths.
    #[inline(always)]
    fn bilinear<S: Simd>(&self, s: S, u: F<S>, v: F<S>, wraps: [Wrap; 2]) -> Rgba<S> {
        let (width, height) = (self.width, self.height);
        let x = Between::new(s, u * width as f32, 0, width - 1, wraps[0] == Wrap::Repeat);
        let y = Between::new(s, v * height as f32, 0, height - 1, wraps[1] == Wrap::Repeat);
        let [a, b, c, d] = self.four(s, &x, &y);
        let weight: u16x16<S> = (x.weight | x.weight << 16).bitcast();
        let (upper, lower) = (mix_bytes(a, b, weight), mix_bytes(c, d, weight));
        mix4(&upper, &lower, y.weight.to_float::<F<S>>() * (1.0 / 256.0))
    }
}

/// Each channel of two texels blended exactly, two channels to an instruction.
#[inline(always)]
fn mix_bytes<S: Simd>(a: U<S>, b: U<S>, weight: u16x16<S>) -> Rgba<S> {
    let (a, b): (u16x16<S>, u16x16<S>) = (a.bitcast::<u8x32<S>>().bitcast(), b.bitcast());
    let rest = 256 - weight;
    let even: U<S> = ((a & 255) * rest + (b & 255) * weight).bitcast();
    let odd: U<S> = ((a >> 8) * rest + (b >> 8) * weight).bitcast();
    [float(even & 0xffff), float(odd & 0xffff), float(even >> 16), float(odd >> 16)]
}

/// Reads a material's texture as it is stored, in 0..=1. `slopes` are the changes in the
/// coordinates from one pixel to the next, across and down.
#[inline(always)]
pub(super) fn sample<S: Simd>(
    s: S,
    texture: &Texture,
    u: F<S>,
    v: F<S>,
    slopes: [Vec2; 2],
) -> Rgba<S> {
    let image = &texture.image;
    let size = IVec2::new(image.width() as i32, image.height() as i32);
    let (across, down) = (slopes[0] * size.as_vec2(), slopes[1] * size.as_vec2());
    let footprint = across.length_squared().max(down.length_squared());
    let (u, v) = (wrap(u, texture.wrap[0]), wrap(v, texture.wrap[1]));
    if Filter::Nearest == if footprint > 1.0 { texture.minify } else { texture.magnify } {
        let (x, y) = (u * size.x as f32, v * size.y as f32);
        let texels = Chain::Texture.level(image, 0).nearest(s, x, y, IVec2::ZERO, size - 1);
        return scale4(unpack(texels), splat(s, 1.0 / 255.0));
    }
    let (level, share) = choose_level(footprint);
    let mut color = Chain::Texture.level(image, level).bilinear(s, u, v, texture.wrap);
    if share > 0.0 {
        let smaller = Chain::Texture.level(image, level + 1).bilinear(s, u, v, texture.wrap);
        for (part, smaller) in color.iter_mut().zip(smaller) {
            *part = mix(*part, smaller, splat(s, share));
        }
    }
    scale4(color, splat(s, 1.0 / 65_280.0))
}
