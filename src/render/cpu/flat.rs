//! Paints paths, gradients and images into a tile.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{DAffine2, DMat3, DVec2, IVec2, Vec2, Vec3};

use super::bins::Item;
use super::depth::Depth;
use super::lanes::{
    F, Rgba, U, float, linear, mix4, premultiply, scale4, splat, splat4, unit, unpack,
};
use super::mipmap::{Chain, choose_level};
use super::outline::{Outlines, Span};
use super::plan::proportion;
use super::scan::Square;
use super::texture::{Between, wrap};
use super::tile::{BLOCKS_ACROSS, Colors, Fragment, Positions};
use super::view::localize;
use crate::draw::{Filter, GradientData, GradientShape, ImageDraw, Paint, PathDraw};
use crate::math::Color;

/// A colour within its range, faded and premultiplied.
pub(super) fn premultiplied(color: Color, opacity: f32) -> [f32; 4] {
    let alpha = proportion(color.a) * proportion(opacity);
    [proportion(color.r) * alpha, proportion(color.g) * alpha, proportion(color.b) * alpha, alpha]
}

/// A map from a tile's pixels into a plane.
pub(super) struct Homography([Vec3; 3]);

impl Homography {
    pub fn new(matrix: &DMat3, origin: DVec2) -> Self {
        // Scaled so that single precision holds it however large or small the plane is drawn.
        let scale = 1.0 / matrix.row(2).abs().max_element();
        Self([0, 1, 2].map(|row| localize(matrix.row(row) * scale, origin)))
    }

    /// The point in the plane under each of a block's pixels, and the inverse of its weight.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, s: S, block: usize) -> [F<S>; 3] {
        let Positions { x, y } = Positions::of(s, block);
        let inverse = 1.0 / linear(self.0[2], x, y);
        [linear(self.0[0], x, y) * inverse, linear(self.0[1], x, y) * inverse, inverse]
    }
}

/// The coverage of the upper and lower blocks of a span's square.
#[inline(always)]
fn coverage<S: Simd>(s: S, alphas: &[Square], span: &Span, square: usize) -> [F<S>; 2] {
    let Some(start) = span.alphas else { return [splat(s, 1.0); 2] };
    let [a, b, c, d] = alphas[start as usize + square];
    let shifts = U::load_array(s, [0, 8, 16, 24, 0, 8, 16, 24]);
    let upper = (U::load_array(s, [a, a, a, a, b, b, b, b]) >> shifts) & 255;
    let lower = (U::load_array(s, [c, c, c, c, d, d, d, d]) >> shifts) & 255;
    [float(upper) * (1.0 / 255.0), float(lower) * (1.0 / 255.0)]
}

/// Sets `shares` to the coverage of a clip's spans, times `opacity`.
#[simd]
pub(super) fn clip_shares<S: Simd>(
    s: S,
    outlines: &Outlines,
    items: &[Item],
    opacity: f32,
    shares: &mut [F<S>],
) {
    shares.fill(splat(s, 0.0));
    for item in items {
        let span = &outlines.spans[item.index as usize];
        for square in 0..usize::from(span.squares) {
            let [upper, lower] = coverage(s, &outlines.alphas, span, square);
            let block = usize::from(span.block) + square;
            (shares[block], shares[block + BLOCKS_ACROSS]) = (upper * opacity, lower * opacity);
        }
    }
}

/// A path's part in one tile.
pub(super) struct PathPart<'a> {
    pub draw: &'a PathDraw,
    pub outlines: &'a Outlines,
    pub items: &'a [Item],
    pub unproject: &'a DMat3,
    pub origin: DVec2,
    pub nearness: Vec3,
}

impl PathPart<'_> {
    #[simd]
    pub fn paint<S: Simd>(&self, s: S, depth: &Depth<S>, colors: &mut Colors<S>) {
        colors.wake(s);
        match &self.draw.paint {
            Paint::Solid(color) => {
                let color = splat4(s, premultiplied(*color, self.draw.opacity));
                if !depth.live && colors.ink.is_none() {
                    return self.paint_unhidden(s, color, colors);
                }
                self.each_block(
                    s,
                    depth,
                    colors,
                    #[inline(always)]
                    |_| color,
                );
            }
            Paint::Gradient(gradient) => {
                let ramp = Ramp::new(&gradient.0, self.unproject, self.origin, self.draw.opacity);
                self.each_block(
                    s,
                    depth,
                    colors,
                    #[inline(always)]
                    |block| ramp.color(s, block),
                );
            }
        }
    }

    /// Paints one colour where nothing can hide it, as in most flat scenes.
    #[inline(always)]
    fn paint_unhidden<S: Simd>(&self, s: S, color: Rgba<S>, colors: &mut Colors<S>) {
        for item in self.items {
            let span = &self.outlines.spans[item.index as usize];
            for square in 0..usize::from(span.squares) {
                let block = usize::from(span.block) + square;
                if span.alphas.is_none() {
                    colors.blend_whole(block, &color);
                    colors.blend_whole(block + BLOCKS_ACROSS, &color);
                } else {
                    let [upper, lower] = coverage(s, &self.outlines.alphas, span, square);
                    colors.blend_whole(block, &scale4(color, upper));
                    colors.blend_whole(block + BLOCKS_ACROSS, &scale4(color, lower));
                }
            }
        }
    }

    #[inline(always)]
    fn each_block<S: Simd>(
        &self,
        s: S,
        depth: &Depth<S>,
        colors: &mut Colors<S>,
        color: impl Fn(usize) -> Rgba<S>,
    ) {
        for item in self.items {
            let span = &self.outlines.spans[item.index as usize];
            for square in 0..usize::from(span.squares) {
                let halves = coverage(s, &self.outlines.alphas, span, square);
                for (half, coverage) in halves.into_iter().enumerate() {
                    let block = usize::from(span.block) + square + half * BLOCKS_ACROSS;
                    let samples = depth.test(s, self.nearness, block);
                    if samples != 0 {
                        colors.blend(
                            s,
                            Fragment { block, samples },
                            &scale4(color(block), coverage),
                        );
                    }
                }
            }
        }
    }
}

/// A gradient over a tile.
struct Ramp<'a> {
    gradient: &'a GradientData,
    /// To where a line runs from 0 to 1 along x, or a circle has radius 1 and its focus at 0.
    /// `None` for a gradient of no size, which shows its last colour.
    map: Option<Homography>,
    /// The circle's centre.
    center: Option<Vec2>,
    opacity: f32,
}

impl<'a> Ramp<'a> {
    fn new(gradient: &'a GradientData, unproject: &DMat3, origin: DVec2, opacity: f32) -> Self {
        let (axis, start, center) = match gradient.shape {
            GradientShape::Linear { start, end } => (end - start, start, None),
            GradientShape::Radial { center, radius, focus } => {
                // As in SVG 1.1, a focus outside the circle is brought to just inside it.
                let offset = ((center - focus) / radius).clamp_length_max(0.999);
                (Vec2::X * radius, center - offset * radius, Some(offset * radius.signum()))
            }
        };
        let frame = DAffine2::from_cols(axis.as_dvec2(), axis.perp().as_dvec2(), start.as_dvec2());
        let to_path = DAffine2::from_cols_array(&gradient.transform.to_cols_array().map(f64::from));
        let matrix = DMat3::from((to_path * frame).inverse()) * *unproject;
        let map = matrix.is_finite().then(|| Homography::new(&matrix, origin));
        Self { gradient, map, center, opacity: proportion(opacity) }
    }

    #[inline(always)]
    fn offset<S: Simd>(&self, s: S, block: usize) -> F<S> {
        let Some(map) = &self.map else { return splat(s, 1.0) };
        let [x, y, _] = map.apply(s, block);
        let Some(center) = self.center else { return wrap(x, self.gradient.wrap) };
        // The t for which the point lies on the circle of radius t around t × centre.
        let (along, room) = (x * center.x + y * center.y, 1.0 - center.length_squared());
        let t = ((along * along + (x * x + y * y) * room).sqrt() - along) * (1.0 / room);
        wrap(t, self.gradient.wrap)
    }

    #[inline(always)]
    fn color<S: Simd>(&self, s: S, block: usize) -> Rgba<S> {
        let Some((first, rest)) = self.gradient.stops.split_first() else {
            return splat4(s, [0.0; 4]);
        };
        let t = self.offset(s, block);
        let (mut from, mut color) = (first.0, splat4(s, first.1.to_array()));
        for (to, next) in rest {
            let share = if *to > from {
                unit((t - from) * (1.0 / (to - from)))
            } else {
                t.simd_ge(from).select(splat(s, 1.0), splat(s, 0.0))
            };
            color = mix4(&color, &splat4(s, next.to_array()), share);
            from = *to;
        }
        premultiply([unit(color[0]), unit(color[1]), unit(color[2]), unit(color[3]) * self.opacity])
    }
}

/// An image over a tile.
pub(super) struct Picture<'a> {
    draw: &'a ImageDraw,
    map: Homography,
    /// The first pixel that may be read, and the one after the last.
    min: IVec2,
    end: IVec2,
    size: IVec2,
    tint: [f32; 4],
}

impl<'a> Picture<'a> {
    pub fn new(draw: &'a ImageDraw, to_source: &DMat3, origin: DVec2) -> Self {
        let size = IVec2::new(draw.image.width() as i32, draw.image.height() as i32);
        let min = draw.source.min.as_ivec2().clamp(IVec2::ZERO, size - 1);
        let end = draw.source.max.ceil().as_ivec2().clamp(min + 1, size);
        let tint = premultiplied(draw.tint, 1.0).map(|part| part / 255.0);
        Self { draw, map: Homography::new(to_source, origin), min, end, size, tint }
    }

    #[simd]
    pub fn paint<S: Simd>(&self, s: S, fragments: &[Fragment], colors: &mut Colors<S>) {
        colors.wake(s);
        for &fragment in fragments {
            let [x, y, inverse] = self.map.apply(s, fragment.block);
            let color = if self.draw.filter == Filter::Nearest {
                let level = Chain::Picture.level(&self.draw.image, 0);
                texel(level.nearest(s, x, y, self.min, self.end - 1))
            } else {
                let lane = fragment.samples.trailing_zeros() as usize % 8;
                let (level, share) = self.level(Vec2::new(x[lane], y[lane]), inverse[lane]);
                let larger = self.bilinear(s, level, x, y);
                if share > 0.0 {
                    mix4(&larger, &self.bilinear(s, level + 1, x, y), splat(s, share))
                } else {
                    larger
                }
            };
            let [r, g, b, a] = self.tint;
            colors.blend(s, fragment, &[color[0] * r, color[1] * g, color[2] * b, color[3] * a]);
        }
    }

    #[inline(always)]
    fn level(&self, at: Vec2, inverse: f32) -> (usize, f32) {
        let [u, v, w] = self.map.0;
        let across = (Vec2::new(u.x, v.x) - at * w.x) * inverse;
        let down = (Vec2::new(u.y, v.y) - at * w.y) * inverse;
        choose_level(across.length_squared().max(down.length_squared()))
    }

    /// The first and last texels of a level that are made from the source's pixels alone.
    #[inline(always)]
    fn texels(&self, level: usize) -> (IVec2, IVec2) {
        let (level, round_up) = (level as u32, (1 << level) - 1);
        let end = IVec2::select(self.end.cmpeq(self.size), self.end + round_up, self.end);
        ((self.min + round_up) >> level, (end >> level) - 1)
    }

    /// Premultiplied, in 0..=255.
    #[inline(always)]
    fn bilinear<S: Simd>(&self, s: S, level: usize, x: F<S>, y: F<S>) -> Rgba<S> {
        let mut number = level.min(24);
        let (mut min, mut max) = self.texels(number);
        while min.cmpgt(max).any() {
            number -= 1;
            (min, max) = self.texels(number);
        }
        let (level, scale) =
            (Chain::Picture.level(&self.draw.image, number), 1.0 / (1 << number) as f32);
        let x = Between::new(s, x * scale, min.x, max.x, false);
        let y = Between::new(s, y * scale, min.y, max.y, false);
        if (x.weight | y.weight).simd_eq(0).all_true() {
            return texel(level.first(s, &x, &y));
        }
        let [a, b, c, d] = level.four(s, &x, &y);
        let across = x.weight.to_float::<F<S>>() * (1.0 / 256.0);
        let (upper, lower) =
            (mix4(&texel(a), &texel(b), across), mix4(&texel(c), &texel(d), across));
        mix4(&upper, &lower, y.weight.to_float::<F<S>>() * (1.0 / 256.0))
    }
}

/// Premultiplied, in 0..=255.
#[inline(always)]
fn texel<S: Simd>(bytes: U<S>) -> Rgba<S> {
    let [r, g, b, a] = unpack(bytes);
    let share = a * (1.0 / 255.0);
    [r * share, g * share, b * share, a]
}
