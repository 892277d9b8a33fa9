//! Reads images, eight pixels at a time.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x16, u64x4};
use glam::{IVec2, Vec2};

use super::lanes::{F, I, Rgba, U, decode, float, mix4, scale4, splat, unit, unpack};
use super::mipmap::{Chain, Level, choose_level, levels_around};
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
        let last = self.texels.len().checked_sub(2).expect("a texel has one after it");
        for lane in 0..8 {
            let start = (indices[lane] as u32 as usize).min(last);
            let pair = self.texels[start..start + 2].as_flattened();
            pairs[lane] = pair.first_chunk().map_or(0, |&pair| u64::from_le_bytes(pair));
        }
        let [a, b, c, d, e, f, g, h] = pairs;
        let low: U<S> = u64x4::load_array(s, [a, b, c, d]).bitcast();
        let high: U<S> = u64x4::load_array(s, [e, f, g, h]).bitcast();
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
}

/// What a texture's red, green and blue hold.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    /// sRGB, which is read as linear light and filtered in it.
    Color,
    /// Numbers, which are read as they are.
    Data,
}

impl Content {
    #[inline(always)]
    fn linear<S: Simd>(self, stored @ [r, g, b, a]: Rgba<S>) -> Rgba<S> {
        if self == Self::Color { [decode(r), decode(g), decode(b), a] } else { stored }
    }

    #[inline(always)]
    fn value<S: Simd>(self, s: S, texels: U<S>) -> Rgba<S> {
        self.linear(scale4(unpack(texels), splat(s, 1.0 / 255.0)))
    }

    #[inline(always)]
    fn bilinear<S: Simd>(self, s: S, texels: &[U<S>; 4], [x, y]: &[Between<S>; 2]) -> Rgba<S> {
        let (&[a, b, c, d], down) = (texels, y.weight.to_float::<F<S>>() * (1.0 / 256.0));
        if self == Self::Color && !are_alike(texels) {
            let across = x.weight.to_float::<F<S>>() * (1.0 / 256.0);
            let upper = mix4(&self.value(s, a), &self.value(s, b), across);
            return mix4(&upper, &mix4(&self.value(s, c), &self.value(s, d), across), down);
        }
        let weight: u16x16<S> = (x.weight | x.weight << 16).bitcast();
        let stored = mix4(&mix_bytes(a, b, weight), &mix_bytes(c, d, weight), down);
        self.linear(scale4(stored, splat(s, 1.0 / 65_280.0)))
    }
}

/// Whether colours are within 7 steps of each other. sRGB is then so nearly straight that they can
/// be blended first and decoded once.
#[inline(always)]
fn are_alike<S: Simd>(&[a, b, c, d]: &[U<S>; 4]) -> bool {
    let [a, b, c, d]: [u8x32<S>; 4] = [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()];
    let range: U<S> = (a.max(b).max(c.max(d)) - a.min(b).min(c.min(d))).bitcast();
    (range & 0x00f8_f8f8).simd_eq(0).all_true()
}

/// How many vectors are read together, at most.
pub(super) const RUN: usize = 8;

/// Reads materials' textures. Finding, loading and blending the texels are separate loops, each
/// short enough for the processor to have several vectors under way.
pub(super) struct Sampler<S: Simd> {
    /// Set these before reading.
    pub coordinates: [[F<S>; 2]; RUN],
    places: [[Between<S>; 2]; RUN],
    texels: [[U<S>; 4]; RUN],
}

impl<S: Simd> Sampler<S> {
    pub fn new(s: S) -> Self {
        let (zero, texel) = (splat(s, 0.0), U::splat(s, 0));
        let place = Between::new(s, zero, 0, 0, false);
        Self { coordinates: [[zero; 2]; RUN], places: [[place; 2]; RUN], texels: [[texel; 4]; RUN] }
    }

    /// Reads a texture, in 0..=1. `slopes` are the changes in the coordinates from one pixel to the
    /// next, across and down.
    #[inline(always)]
    pub fn read(
        &mut self,
        s: S,
        texture: &Texture,
        content: Content,
        slopes: [Vec2; 2],
        colors: &mut [Rgba<S>],
    ) {
        let image = &texture.image;
        let size = Vec2::new(image.width() as f32, image.height() as f32);
        let footprint =
            (slopes[0] * size).length_squared().max((slopes[1] * size).length_squared());
        for [u, v] in &mut self.coordinates[..colors.len()] {
            (*u, *v) = (wrap(*u, texture.wrap[0]), wrap(*v, texture.wrap[1]));
        }
        let filter = if footprint > 1.0 { texture.minify } else { texture.magnify };
        let (number, share) =
            match (texture.mipmaps.filter(texture.minify), choose_level(footprint)) {
                (None, _) => (0, 0.0),
                (Some(Filter::Nearest), (number, share)) => {
                    (number + usize::from(share > 0.5), 0.0)
                }
                (Some(Filter::Smooth), _) if filter == Filter::Nearest => levels_around(footprint),
                (Some(Filter::Smooth), blended) => blended,
            };
        let chain = if content == Content::Color { Chain::Color } else { Chain::Data };
        for second in 0..1 + usize::from(share > 0.0) {
            let (level, factor) =
                (chain.level(image, number + second), [1.0 - share, share][second]);
            let plain = match filter {
                Filter::Smooth => self.load(s, &level, texture.wrap, colors.len()),
                Filter::Nearest => None,
            };
            let mut same = [splat(s, 0.0); 4];
            if let Some(texel) = plain {
                same = content.value(s, U::splat(s, texel));
            }
            for (index, color) in colors.iter_mut().enumerate() {
                let value = if plain.is_some() {
                    same
                } else if filter == Filter::Smooth {
                    content.bilinear(s, &self.texels[index], &self.places[index])
                } else {
                    let ([u, v], last) =
                        (self.coordinates[index], IVec2::new(level.width, level.height) - 1);
                    let (x, y) = (u * level.width as f32, v * level.height as f32);
                    content.value(s, level.nearest(s, x, y, IVec2::ZERO, last))
                };
                for part in 0..4 {
                    color[part] = if second == 0 {
                        value[part] * factor
                    } else {
                        color[part] + value[part] * factor
                    };
                }
            }
        }
    }

    /// Loads the texels around the coordinates, unless it finds that they all have one value.
    #[inline(always)]
    fn load(&mut self, s: S, level: &Level<'_>, wraps: [Wrap; 2], count: usize) -> Option<u32> {
        let (mut min, mut max) = ([I::splat(s, i32::MAX); 2], [I::splat(s, 0); 2]);
        let (width, height) = (level.width, level.height);
        for ([x, y], &[u, v]) in self.places[..count].iter_mut().zip(&self.coordinates) {
            *x = Between::new(s, u * width as f32, 0, width - 1, wraps[0] == Wrap::Repeat);
            *y = Between::new(s, v * height as f32, 0, height - 1, wraps[1] == Wrap::Repeat);
            for (axis, Between { first, second, .. }) in [*x, *y].into_iter().enumerate() {
                min[axis] = min[axis].min(first.min(second));
                max[axis] = max[axis].max(first.max(second));
            }
        }
        let min = IVec2::new(min[0].reduce_min(), min[1].reduce_min());
        let plain = level.plain_value(min, IVec2::new(max[0].reduce_max(), max[1].reduce_max()));
        if plain.is_none() {
            for (texels, [x, y]) in self.texels.iter_mut().zip(&self.places[..count]) {
                *texels = level.four(s, x, y);
            }
        }
        plain
    }
}

/// Each channel of two texels blended exactly, two channels to an instruction.
#[inline(always)]
fn mix_bytes<S: Simd>(a: U<S>, b: U<S>, weight: u16x16<S>) -> Rgba<S> {
    let (a, b): (u16x16<S>, u16x16<S>) = (a.bitcast(), b.bitcast());
    let rest = 256 - weight;
    let even: U<S> = ((a & 255) * rest + (b & 255) * weight).bitcast();
    let odd: U<S> = ((a >> 8) * rest + (b >> 8) * weight).bitcast();
    [float(even & 0xffff), float(odd & 0xffff), float(even >> 16), float(odd >> 16)]
}
