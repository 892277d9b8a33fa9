//! A Gaussian blur along one axis.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec4;

use super::super::lanes::{pair, splat};
use super::{Band, Source};
use crate::math::portable::PortableFloat;
use crate::render::passes::Filter;

/// More taps on one side than the plan ever asks for.
const MOST_TAPS: usize = 16;
/// How many texels are summed together, in registers.
const TOGETHER: usize = 16;

/// Down a picture, the band has the same columns as its source. `line` is spare room.
#[simd]
pub(super) fn blur<S: Simd>(
    s: S,
    source: Source<'_>,
    axis: usize,
    sigma: f32,
    band: Band<'_>,
    line: &mut Vec<Vec4>,
) {
    let radius = (Filter::radius(sigma) as usize).min(MOST_TAPS - 1);
    let mut weights: [f32; MOST_TAPS] =
        std::array::from_fn(|step| (-0.5 * (step as f32 / sigma).squared()).portable_exp());
    let weights = &mut weights[..=radius];
    // The middle tap is read twice, as each of the others is once on either side.
    weights[0] = 0.5;
    let total = 2.0 * weights.iter().sum::<f32>();
    weights.iter_mut().for_each(|weight| *weight /= total);

    for (y, row) in (band.top..).zip(band.texels.chunks_mut(band.width)) {
        if axis == 0 {
            line.resize(row.len() + 2 * radius, Vec4::ZERO);
            source.read(-(radius as i32), y, line);
        }
        let mut taps = [[&line[..]; 2]; MOST_TAPS];
        for (step, tap) in taps[..=radius].iter_mut().enumerate() {
            let middle = y + source.input.offset.y as i32;
            *tap = match axis {
                0 => [&line[radius - step..], &line[radius + step..]],
                _ => [middle - step as i32, middle + step as i32].map(|y| source.image.row(y)),
            };
        }
        let (whole, rest) = row.as_chunks_mut::<TOGETHER>();
        for (x, texels) in (0..).step_by(TOGETHER).zip(&mut *whole) {
            let mut sums = [splat(s, 0.0); TOGETHER / 2];
            for (&[before, after], &weight) in taps.iter().zip(&*weights) {
                let (before, after) = (&before[x..x + TOGETHER], &after[x..x + TOGETHER]);
                for (index, sum) in sums.iter_mut().enumerate() {
                    let (left, right) = (2 * index, 2 * index + 1);
                    let both =
                        pair(s, before[left], before[right]) + pair(s, after[left], after[right]);
                    *sum += both * weight;
                }
            }
            for (two, sum) in texels.as_chunks_mut().0.iter_mut().zip(sums) {
                let (left, right) = sum.split();
                *two = [left.to_array().into(), right.to_array().into()];
            }
        }
        for (x, texel) in (whole.len() * TOGETHER..).zip(rest) {
            let terms = taps.iter().zip(&*weights);
            *texel = terms.map(|([before, after], &weight)| (before[x] + after[x]) * weight).sum();
        }
    }
}
