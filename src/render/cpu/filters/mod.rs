//! The plan's filters, on pictures of floats, a band of rows at a time.

mod blend;
mod defocus;
mod gaussian;

use fearless_simd::Level;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Vec2, Vec4};

use super::lanes::{F, decode, dispatch, encode};
use crate::draw::FloatImage;
use crate::math::portable::PortableVec4;
use crate::render::passes::{Filter, Input};

/// A picture, and how a filter's output is placed in it.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub image: &'a FloatImage,
    pub input: Input,
}

/// Some whole rows of a filter's output.
pub(super) struct Band<'a> {
    pub top: i32,
    pub width: usize,
    pub texels: &'a mut [Vec4],
}

/// One thread's working memory.
#[derive(Default)]
pub(super) struct Filterer {
    rows: [Vec<Vec4>; 2],
    planes: Vec<f32>,
}

impl Source<'_> {
    /// Reads what lies under the output's texels from (`left`, `y`) on.
    fn read(&self, left: i32, y: i32, texels: &mut [Vec4]) {
        let Input { scale, offset, .. } = self.input;
        let first = (Vec2::new(left as f32, y as f32) + 0.5) * scale + offset - 0.5;
        let (top, last) = (first.y.floor(), self.image.size.x as usize - 1);
        let upper = self.image.row(top as i32);
        if scale.x == 1.0 && first == first.floor() {
            let start = first.x as i64;
            let (before, rest) =
                texels.split_at_mut(start.saturating_neg().clamp(0, texels.len() as i64) as usize);
            let inside = &upper[start.clamp(0, last as i64 + 1) as usize..];
            let (within, after) = rest.split_at_mut(inside.len().min(rest.len()));
            before.fill(upper[0]);
            within.copy_from_slice(&inside[..within.len()]);
            return after.fill(upper[last]);
        }
        let (lower, down) = (self.image.row((top as i32).saturating_add(1)), first.y - top);
        let column = |x: usize| upper[x] + (lower[x] - upper[x]) * down;
        // Each texel is between two columns. A picture that is enlarged has many between the same.
        let (mut before, mut here, mut rise) = (-1, Vec4::ZERO, Vec4::ZERO);
        let mut sample = |step: i32| {
            let at = (first.x + step as f32 * scale.x).max(0.0).min(last as f32);
            let x = at as i32;
            if x != before {
                (before, here) = (x, column(x as usize));
                rise = column(last.min(x as usize + 1)) - here;
            }
            here + rise * (at - x as f32)
        };
        let mut halved = 0..0;
        if scale.x == 2.0 && first.x - first.x.floor() == 0.5 && down == 0.5 {
            // Within the picture, each texel is the mean of four.
            let (start, length) = (first.x.floor() as i64, texels.len() as i64);
            let [from, to] = [1 - start, last as i64 + 1 - start].map(|x| (x / 2).clamp(0, length));
            if from < to {
                halved = from as usize..to as usize;
                let [upper, lower] =
                    [upper, lower].map(|row| row[(start + 2 * from) as usize..].as_chunks::<2>().0);
                for (texel, (&[a, b], &[c, d])) in
                    texels[halved.clone()].iter_mut().zip(upper.iter().zip(lower))
                {
                    *texel = ((a + b) + (c + d)) * 0.25;
                }
            }
        }
        for part in [0..halved.start, halved.end..texels.len()] {
            (part.start as i32..)
                .zip(&mut texels[part])
                .for_each(|(step, texel)| *texel = sample(step));
        }
    }
}

impl Filterer {
    pub fn run(
        &mut self,
        level: Level,
        filter: &Filter,
        sources: [Option<Source<'_>>; 3],
        band: Band<'_>,
    ) {
        let [Some(a), others @ ..] = sources else { return };
        if let (Filter::FarField | Filter::NearField, Some(radii)) = (filter, others[0]) {
            let near = *filter == Filter::NearField;
            return defocus::gather(level, near, [a, radii], band, self);
        }
        if let Filter::Gaussian { axis, sigma } = *filter {
            return dispatch!(level, s => gaussian::blur(s, a, axis, sigma, band, &mut self.rows[0]));
        }
        for (y, row) in (band.top..).zip(band.texels.chunks_mut(band.width)) {
            match *filter {
                Filter::Widest { axis, reach } => self.widest(a, axis, reach, y, row),
                _ => {
                    a.read(0, y, row);
                    for (source, texels) in others.iter().flatten().zip(&mut self.rows) {
                        texels.resize(row.len(), Vec4::ZERO);
                        source.read(0, y, texels);
                    }
                    pointwise(level, filter, row, &mut self.rows);
                }
            }
        }
    }

    fn widest(&mut self, source: Source<'_>, axis: usize, reach: i32, y: i32, row: &mut [Vec4]) {
        source.read(0, y, row);
        let line = &mut self.rows[0];
        line.resize(row.len() + if axis == 0 { 2 * reach as usize } else { 0 }, Vec4::ZERO);
        if axis == 0 {
            source.read(-reach, y, line);
        }
        for step in -reach..=reach {
            let others = if axis == 0 {
                &line[(step + reach) as usize..]
            } else {
                source.read(0, y + step, line);
                &line[..]
            };
            for (texel, other) in row.iter_mut().zip(others) {
                *texel = texel.with_y(texel.y.max(other.y));
            }
        }
    }
}

/// Applies a filter that reads one texel of each input. `row` holds the first input's.
fn pointwise(
    level: Level,
    filter: &Filter,
    row: &mut [Vec4],
    [second, third]: &mut [Vec<Vec4>; 2],
) {
    fn map(row: &mut [Vec4], make: impl Fn(Vec4) -> Vec4) {
        row.iter_mut().for_each(|texel| *texel = make(*texel));
    }
    fn combine(row: &mut [Vec4], others: &[Vec4], make: impl Fn(Vec4, Vec4) -> Vec4) {
        row.iter_mut().zip(others).for_each(|(texel, &other)| *texel = make(*texel, other));
    }
    match *filter {
        Filter::Recolor(matrix) => map(row, |a| {
            let color = matrix * a;
            color.max(Vec4::ZERO).min(Vec4::splat(color.w))
        }),
        Filter::Decode => dispatch!(level, s => transfer(s, row, false)),
        Filter::Encode => dispatch!(level, s => transfer(s, row, true)),
        Filter::Sum([first, other]) => combine(row, second, |a, b| a * first + b * other),
        Filter::Over => combine(row, second, |a, b| a + b * (1.0 - a.w)),
        Filter::Halo { color, gain } => {
            combine(row, second, |a, b| a + color * ((gain * b.w).min(1.0) * (1.0 - a.w)));
        }
        Filter::Mask { weights, bias } => {
            combine(row, second, |a, b| a * (weights.portable_dot(b) + bias))
        }
        Filter::Blend(mode) => combine(row, second, |a, b| blend::source_for(mode, a, b)),
        Filter::Screen => {
            map(second, |light| light.with_w(1.0));
            dispatch!(level, s => transfer(s, second, true));
            combine(row, second, |a, b| a + b.with_w(b.truncate().max_element()) * (1.0 - a));
        }
        Filter::Confusion { empty, radius } => map(row, |a| {
            let (near, far) = (a.y, a.x + empty * (1.0 - a.w));
            let signed = (near + far) * if near > 0.1 * far { -radius } else { radius };
            Vec4::new(signed, (-signed).max(0.0), 0.0, 0.0)
        }),
        Filter::Refocus { sharp, blurred } => {
            for ((a, &b), c) in row.iter_mut().zip(&*second).zip(&*third) {
                *a += (b - *a) * ((c.x.abs() - sharp) / (blurred - sharp)).clamp(0.0, 1.0);
            }
        }
        Filter::Resample
        | Filter::Gaussian { .. }
        | Filter::Widest { .. }
        | Filter::FarField
        | Filter::NearField => {}
    }
}

/// Takes premultiplied colours to sRGB or from it, two at a time.
#[simd]
fn transfer<S: Simd>(s: S, row: &mut [Vec4], to_srgb: bool) {
    for pair in row.chunks_mut(2) {
        let (first, second) = (pair[0], pair[pair.len() - 1]);
        let ([a, b, c, d], [e, f, g, h]) = (first.to_array(), second.to_array());
        let alphas = F::load_array(s, [d, d, d, d, h, h, h, h]).max(1e-12).min(1.0);
        let straight = (F::load_array(s, [a, b, c, d, e, f, g, h]) / alphas).max(0.0).min(1.0);
        let curved = if to_srgb { encode(straight) } else { decode(straight) };
        let [a, b, c, _, e, f, g, _] = (curved * alphas).to_array();
        pair[pair.len() - 1] = Vec4::new(e, f, g, h.min(1.0));
        pair[0] = Vec4::new(a, b, c, d.min(1.0));
    }
}
