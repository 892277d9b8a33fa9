//! Gathers each texel's circle of confusion, eight texels at a time.

use std::f32::consts::PI;

use fearless_simd::Level;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec4;

use super::super::lanes::{F, dispatch, mix, splat, splat4, unit};
use super::{Band, Filterer, Source};
use crate::render::shading::NEAR_FIELD;

/// More texels than any circle's radius.
const MARGIN: usize = 13;
/// Four channels of colour, the radius, and the widest radius near by in the near field.
const PLANES: usize = 6;

/// A band's inputs with a margin all round. Each row is a run of floats for each plane.
struct Planes<'a> {
    values: &'a [f32],
    stride: usize,
}

impl Planes<'_> {
    #[inline(always)]
    fn load<S: Simd>(&self, s: S, plane: usize, x: usize, y: usize) -> F<S> {
        F::from_slice(s, &self.values[(y * PLANES + plane) * self.stride + x..][..8])
    }
}

pub(super) fn gather(
    level: Level,
    near: bool,
    sources: [Source<'_>; 2],
    band: Band<'_>,
    memory: &mut Filterer,
) {
    let stride = band.width.next_multiple_of(8) + 2 * MARGIN;
    let height = band.texels.len() / band.width + 2 * MARGIN;
    let Filterer { rows, planes } = memory;
    planes.resize(PLANES * stride * height, 0.0);
    for (y, planes) in (band.top - MARGIN as i32..).zip(planes.chunks_mut(PLANES * stride)) {
        for (source, row) in sources.iter().zip(rows.iter_mut()) {
            row.resize(stride, Vec4::ZERO);
            source.read(-(MARGIN as i32), y, row);
        }
        for (number, plane) in planes.chunks_mut(stride).enumerate() {
            plane
                .iter_mut()
                .zip(&rows[number / 4])
                .for_each(|(value, texel)| *value = texel[number % 4]);
        }
    }
    let planes = Planes { values: planes, stride };
    for (y, row) in band.texels.chunks_mut(band.width).enumerate() {
        dispatch!(level, s => gather_row(s, near, &planes, y + MARGIN, row));
    }
}

/// How far a texel with this signed radius belongs to the near field.
#[inline(always)]
fn nearness<S: Simd>(radius: F<S>) -> F<S> {
    unit(radius * (-1.0 / NEAR_FIELD) - 1.0)
}

#[simd]
fn gather_row<S: Simd>(s: S, near: bool, planes: &Planes<'_>, y: usize, row: &mut [Vec4]) {
    for (x, texels) in (MARGIN..).step_by(8).zip(row.chunks_mut(8)) {
        let own = planes.load(s, 4, x, y);
        let (own, own_nearness) = (own.abs(), nearness(own));
        let widest = if near { planes.load(s, 5, x, y) } else { own }.max(0.0).reduce_max() + 0.5;
        let reach = (widest as usize).min(MARGIN);
        let (mut sum, mut total) = (splat4(s, [0.0; 4]), splat(s, 0.0));
        for other_y in y - reach..=y + reach {
            for other_x in x - reach..=x + reach {
                let distance =
                    ((other_x.abs_diff(x).pow(2) + other_y.abs_diff(y).pow(2)) as f32).sqrt();
                if distance >= widest {
                    continue;
                }
                let other = planes.load(s, 4, other_x, other_y);
                let (radius, share) = if near {
                    (other.abs(), nearness(other))
                } else {
                    // Under the near field, the far one is filled in from around.
                    (mix(other.abs().min(own), own, own_nearness), 1.001 - nearness(other))
                };
                let area = (radius * radius + 1.0 / 12.0) * PI;
                let weight = unit(radius + (0.5 - distance)) * share / area;
                for (plane, sum) in sum.iter_mut().enumerate() {
                    *sum += planes.load(s, plane, other_x, other_y) * weight;
                }
                total += weight;
            }
        }
        let scale = 1.0 / total.max(if near { 1.0 } else { 1e-12 });
        let [r, g, b, a] = [sum[0] * scale, sum[1] * scale, sum[2] * scale, sum[3] * scale];
        for (lane, texel) in texels.iter_mut().enumerate() {
            *texel = Vec4::new(r[lane], g[lane], b[lane], a[lane]);
        }
    }
}
