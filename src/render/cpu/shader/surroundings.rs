//! What a surface sees around it: an environment map, or the built-in studio.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Mat3, Vec3};

use super::super::lanes::{F, V3, unit};
use super::super::pictures::{between_levels, bilinear};
use super::lobe::Lobe;
use crate::draw::{EnvironmentMap, Surroundings};
use crate::render::shading::{
    HORIZON, SKY_GAIN, SOFT_BOXES, STUDIO_CEILING, STUDIO_FLOOR, STUDIO_METAL, STUDIO_ROUGHNESS,
    STUDIO_WALL,
};

/// Replaces directions of any length with the light from them, as surfaces of some roughnesses
/// reflect it.
#[simd]
pub(super) fn look_up<S: Simd>(s: S, around: &Surroundings, rays: &mut [(V3<S>, F<S>)]) {
    for (direction, _) in rays.iter_mut() {
        let V3 { x, y, z } = direction.turned(&around.to_map);
        let scale = 1.0 / (x.abs() + y.abs() + z.abs()).max(1e-30);
        let (x, z, below) = (x * scale, z * scale, y.simd_lt(0.0));
        direction.x = below.select((1.0 - z.abs()).copysign(x), x) * 0.5 + 0.5;
        direction.y = below.select((1.0 - x.abs()).copysign(z), z) * 0.5 + 0.5;
    }
    for (ray, roughness) in rays {
        let V3 { x: u, y: v, .. } = *ray;
        let light = between_levels(
            s,
            *roughness * (EnvironmentMap::LEVELS - 1) as f32,
            EnvironmentMap::LEVELS,
            #[inline(always)]
            |level| {
                let map = &around.map.0.levels[level];
                let side = (map.size.x - 1) as f32;
                bilinear(s, map, u * side + 0.5, v * side + 0.5)
            },
        );
        *ray = V3::rgb(&light) * F::splat(s, around.intensity);
    }
}

/// Where a lobe looks in an environment, and its roughness. A rough one looks nearer its normal
/// than a mirror does.
#[inline(always)]
pub(super) fn ray_of<S: Simd>(lobe: &Lobe<S>, v: V3<S>) -> (V3<S>, F<S>) {
    let alpha = lobe.roughness * lobe.roughness;
    (lobe.mirrored(v).mix(lobe.normal, alpha * alpha), lobe.roughness)
}

/// What a lobe shows of an ambient light: a sky over a ground, or the studio if there is one.
#[inline(always)]
pub(super) fn ambient<S: Simd>(
    s: S,
    [sky, ground]: [Vec3; 2],
    studio: Option<&Mat3>,
    lobe: &Lobe<S>,
    v: V3<S>,
    nv: F<S>,
) -> V3<S> {
    let elevation = (nv * lobe.normal.y - v.y * 0.5) / (lobe.roughness + HORIZON);
    let plain =
        V3::splat(s, ground) + V3::splat(s, sky * SKY_GAIN - ground) * unit(elevation + 0.5);
    let Some(to_camera) = studio else { return plain };
    let gloss = (lobe.f0.peak() * STUDIO_METAL + STUDIO_ROUGHNESS - lobe.roughness) * 4.0;
    if gloss.simd_le(0.0).all_true() {
        return plain;
    }
    plain.mix(studio_radiance(s, to_camera, lobe.mirrored(v), lobe.roughness), unit(gloss))
}

#[inline(always)]
fn smooth<S: Simd>(x: F<S>) -> F<S> {
    let x = unit(x);
    x * x * (3.0 - x * 2.0)
}

/// The studio's room and lamps, each with its edges softened by the roughness.
#[simd]
fn studio_radiance<S: Simd>(s: S, to_camera: &Mat3, direction: V3<S>, roughness: F<S>) -> V3<S> {
    let soft = roughness * roughness * 2.0 + 0.02;
    let seen = direction.turned(to_camera);
    let floor = V3::splat(s, STUDIO_FLOOR);
    // The wall is dark behind and beside the subject, which outlines it, and lit behind the camera.
    let wall = V3::splat(s, STUDIO_WALL).mix(floor, smooth(seen.z * 1.4 - 0.4));
    let up = smooth((direction.y - 0.35) / (soft * 2.0 + 0.7) + 0.5);
    let down = smooth(0.5 - (direction.y + 0.3) / (soft * 2.0 + 0.25));
    let mut light = wall + (V3::splat(s, STUDIO_CEILING) - wall) * up + (floor - wall) * down;
    let sharpness = 0.5 / soft;
    for lamp in &SOFT_BOXES {
        let mut share = unit(seen.dot(V3::splat(s, lamp.middle)) * 3.0);
        for side in lamp.sides {
            let inside = soft.min(side.w) * 2.0;
            let depth = soft + side.w - seen.dot(V3::splat(s, side.truncate())).abs();
            share *= smooth(depth / inside) * inside * sharpness;
        }
        light = light + V3::splat(s, lamp.radiance) * share;
    }
    light
}
