//! Reads shadow maps.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec4;

use super::super::lanes::{F, Mask, Rgba, V3, log2, splat, unit};
use super::super::pictures::{between_levels, read};
use super::super::texture::RUN;
use super::Scenery;
use crate::math::Rect;
use crate::render::passes::Shadow;
use crate::render::shading::{
    BEHIND_CASTERS, LEVEL_VARIANCE, MOMENT_BIAS, SHADOW_READS, SLOPE_BIAS, STEEPEST,
};

/// The unit vectors towards a shadow's light.
#[inline(always)]
fn towards<S: Simd>(s: S, shadow: &Shadow, position: V3<S>) -> V3<S> {
    let source = V3::splat(s, shadow.source.truncate());
    if shadow.source.w == 0.0 { source } else { (source - position).normalize() }
}

/// Eight points that may be in shadow, and what is known of them so far.
#[derive(Clone, Copy)]
struct Probe<S: Simd> {
    /// Their place among the vectors in hand.
    index: usize,
    inside: Mask<S>,
    /// Where they lie in the map.
    x: F<S>,
    y: F<S>,
    depth: F<S>,
    /// The change of depth over one texel, and the bias for each texel of blur.
    texel: F<S>,
    bias: F<S>,
    /// The blur under which the map was last read or is to be read next, and what was read.
    sigma: F<S>,
    moments: Rgba<S>,
}

/// The share of a light that is stopped before it reaches up to `RUN` vectors of points. A surface
/// that is in the map itself gives its normals.
#[simd]
pub(super) fn shade<S: Simd>(
    s: S,
    scenery: &Scenery<'_>,
    shadow: &Shadow,
    positions: &[V3<S>],
    normals: &[V3<S>],
) -> [F<S>; RUN] {
    let (zero, rows) = (splat(s, 0.0), shadow.to_map.transpose());
    let (levels, Rect { min, max }) = (&scenery.drawing.passes.levels, shadow.bounds);
    let (mut shades, mut probes, mut count) = ([zero; RUN], [None; RUN], 0);
    for (index, &position) in positions.iter().enumerate() {
        let (w, depth) = (position.plane(rows.w_axis), position.plane(rows.z_axis));
        let (x, y) = (position.plane(rows.x_axis) / w, position.plane(rows.y_axis) / w);
        let inside = w.simd_gt(0.0)
            & x.simd_gt(min.x)
            & x.simd_lt(max.x)
            & y.simd_gt(min.y)
            & y.simd_lt(max.y);
        if !inside.any_true() {
            continue;
        }
        let moments = read(s, scenery.pictures, &levels[shadow.search], x, y);
        if moments[0].simd_gt(0.9999).all_true() {
            continue;
        }
        let (texel, sigma) = (w * shadow.texel_depth, splat(s, shadow.widest));
        let slope = match normals.get(index) {
            Some(normal) => {
                let cosine = normal.dot(towards(s, shadow, position)).abs().min(1.0);
                ((1.0 - cosine * cosine).sqrt() / cosine).min(STEEPEST) * SLOPE_BIAS + 0.5
            }
            None => zero,
        };
        let bias = texel * slope;
        probes[count] = Some(Probe { index, inside, x, y, depth, texel, bias, sigma, moments });
        count += 1;
    }

    // Each read finds how far away the casters are, and so how blurred the next must be. Going
    // from the widest blur inwards picks out a thin leg from the body above it.
    let levels = &levels[shadow.levels.clone()];
    for round in 0..SHADOW_READS {
        if round > 0 {
            for Probe { x, y, sigma, moments, .. } in probes[..count].iter_mut().flatten() {
                *moments = between_levels(
                    s,
                    log2(*sigma * *sigma * (1.0 / LEVEL_VARIANCE)) * 0.5,
                    levels.len(),
                    #[inline(always)]
                    |level| read(s, scenery.pictures, &levels[level], *x, *y),
                );
            }
        }
        for slot in &mut probes[..count] {
            let Some(probe) = slot else { continue };
            let held = match shadow.light {
                Some(_) => (probe.depth - probe.bias * probe.sigma).max(-1.0).min(BEHIND_CASTERS),
                None => splat(s, BEHIND_CASTERS),
            };
            let [share, gaps] = casters(s, probe.moments, held);
            let gap = (gaps + share * (probe.depth - held)) / (share + 0.002);
            let sigma = (gap * shadow.spread / probe.texel).max(shadow.sharpest).min(shadow.widest);
            let stopped = unit(share * 1.03 - 0.01);
            shades[probe.index] = probe.inside.select(stopped, zero);
            // Another read would find the same: a sharper look into full shadow, or this one again.
            let is_same = round > 0 && sigma.simd_eq(probe.sigma).all_true();
            probe.sigma = sigma;
            if is_same || share.simd_gt(0.999).all_true() {
                *slot = None;
            }
        }
    }
    shades
}

/// The least share of depths less than `z` that has these moments, and the sum of those depths'
/// distances from `z`. The distribution that gives it has three points: `z`, and the roots of a
/// quadratic that a Cholesky factorisation of the moments' Hankel matrix finds.
#[inline(always)]
fn casters<S: Simd>(s: S, [b1, b2, b3, b4]: Rgba<S>, z: F<S>) -> [F<S>; 2] {
    let (kept, even) = (1.0 - MOMENT_BIAS, 0.375 * MOMENT_BIAS);
    let (b1, b2, b3, b4) = (b1 * kept, b2 * kept + even, b3 * kept, b4 * kept + even);
    let (variance, skew) = ((b2 - b1 * b1).max(1e-9), b3 - b1 * b2);
    let lower = skew / variance;
    let c2 = (z * z - b2 - lower * (z - b1)) / (b4 - b2 * b2 - lower * skew).max(1e-9);
    let c1 = (z - b1) / variance - lower * c2;
    let c0 = 1.0 - c1 * b1 - c2 * b2;
    // This form of the roots loses no precision when one of them is far away.
    let q = (c1 + (c1 * c1 - c2 * c0 * 4.0).max(0.0).sqrt().copysign(c1)) * -0.5;
    let (first, second) = ((q / c2).max(-1e6).min(1e6), (c0 / q).max(-1e6).min(1e6));
    let (near, far) = (first.min(second), first.max(second));
    let one = (z * far - b1 * (z + far) + b2) / ((near - z) * (near - far));
    let both = 1.0 - (near * far - b1 * (near + far) + b2) / ((z - near) * (z - far));
    let (zero, has_one, has_both) = (splat(s, 0.0), near.simd_lt(z), far.simd_lt(z));
    [
        unit(has_both.select(both, has_one.select(one, zero))),
        has_both.select(z - b1, has_one.select(one * (z - near), zero)).max(0.0),
    ]
}

/// How dark a ground is at up to `RUN` vectors of points.
#[simd]
pub(in super::super) fn darkness<S: Simd>(
    s: S,
    scenery: &Scenery<'_>,
    shadows: &[Shadow],
    positions: &[V3<S>],
) -> [F<S>; RUN] {
    let mut sums = [splat(s, 0.0); RUN];
    for shadow in shadows {
        let shades = shade(s, scenery, shadow, positions, &[]);
        for ((sum, shade), &position) in sums.iter_mut().zip(&shades).zip(positions) {
            let cone = unit(
                towards(s, shadow, position).plane(shadow.cone * Vec4::new(-1.0, -1.0, -1.0, 1.0)),
            );
            *sum += *shade * (cone * cone * shadow.share);
        }
    }
    sums
}
