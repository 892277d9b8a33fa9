//! The lighting model of [`shading`](crate::render::shading), eight pixels at a time.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use super::lanes::{F, V3, splat, unit};
use crate::draw::LightSource;
use crate::render::shading::{
    DIELECTRIC, HORIZON, KNEE, MIN_COSINE, MIN_DISTANCE_SQUARED, MIN_ROUGHNESS, SKY_GAIN, WHITENING,
};

/// Eight points on a surface, and the light that leaves them so far.
#[derive(Clone, Copy)]
pub(super) struct Surface<S: Simd> {
    pub position: V3<S>,
    pub normal: V3<S>,
    pub to_eye: V3<S>,
    pub occlusion: F<S>,
    pub light: V3<S>,
    diffuse: V3<S>,
    f0: V3<S>,
    roughness: F<S>,
}

impl<S: Simd> Surface<S> {
    pub fn new(s: S) -> Self {
        let (one, zero) = (splat(s, 1.0), V3::splat(s, Vec3::ZERO));
        Self {
            position: zero,
            normal: zero,
            to_eye: zero,
            occlusion: one,
            light: zero,
            diffuse: zero,
            f0: zero,
            roughness: one,
        }
    }

    #[inline(always)]
    pub fn set_material(&mut self, s: S, base: V3<S>, metallic: F<S>, roughness: F<S>) {
        self.diffuse = base * (1.0 - metallic);
        self.f0 = V3::all(splat(s, DIELECTRIC)).mix(base, metallic);
        self.roughness = roughness.max(MIN_ROUGHNESS).min(1.0);
    }

    #[inline(always)]
    fn add_ambient(&mut self, s: S, sky: Vec3, ground: Vec3) {
        let (n, v) = (self.normal, self.to_eye);
        let nv = n.dot(v).max(MIN_COSINE);
        let below = V3::splat(s, ground);
        let matt = below + V3::splat(s, sky - ground) * (n.y * 0.5 + 0.5);
        let elevation = (nv * n.y - v.y * 0.5) / (self.roughness + HORIZON);
        let mirrored = below + V3::splat(s, sky * SKY_GAIN - ground) * unit(elevation + 0.5);
        let fresnel = self.f0.mix(self.f0.max(1.0 - self.roughness), fifth(1.0 - nv.min(1.0)));
        self.light = self.light + (self.diffuse * matt + fresnel * mirrored) * self.occlusion;
    }

    /// Adds light that arrives from the direction `l`.
    #[inline(always)]
    fn add_direct(&mut self, l: V3<S>, color: V3<S>) {
        let (n, v) = (self.normal, self.to_eye);
        let (signed_nl, signed_nv) = (n.dot(l), n.dot(v));
        if signed_nl.simd_le(0.0).all_true() {
            return;
        }
        let (nl, nv) = (signed_nl.max(0.0), signed_nv.max(MIN_COSINE));
        // With h half way between l and v: |l + v|² = 4 (v·h)², and n·h = (n·l + n·v) / |l + v|.
        let vh2 = (l.dot(v) * 0.5 + 0.5).max(1e-6).min(1.0);
        let sum = (signed_nl + signed_nv).max(0.0);
        let (length2, alpha) = (vh2 * 4.0, self.roughness * self.roughness);
        let along = (sum * sum).min(length2);
        let (above, below) = (alpha * length2, along * (alpha * alpha) + (length2 - along));
        let masking = nl * nv * (2.0 - alpha * 2.0) + (nl + nv) * alpha;
        let specular = above * above * 0.5 / (below * below * masking);
        let edge = fifth(1.0 - vh2.sqrt()) * specular;
        let reflected = self.f0 * (specular - edge) + V3::all(edge) + self.diffuse;
        self.light = self.light + reflected * (color * nl);
    }

    /// The direction to a lamp, and the share of its light that arrives.
    #[inline(always)]
    fn towards(&self, s: S, position: Vec3, range: f32) -> (V3<S>, F<S>) {
        let offset = V3::splat(s, position) - self.position;
        let squared = offset.dot(offset).max(MIN_DISTANCE_SQUARED);
        let (inverse, reach) = (1.0 / squared, squared * (1.0 / (range * range)));
        (offset * inverse.sqrt(), unit(1.0 - reach * reach) * inverse)
    }
}

#[inline(always)]
fn fifth<S: Simd>(x: F<S>) -> F<S> {
    let square = x * x;
    square * square * x
}

/// Adds what the surfaces reflect of each light, then rolls off the highlights.
#[simd]
pub(super) fn illuminate<S: Simd>(s: S, surfaces: &mut [Surface<S>], lights: &[LightSource]) {
    for light in lights {
        match *light {
            LightSource::Ambient { sky, ground } => {
                for surface in surfaces.iter_mut() {
                    surface.add_ambient(s, sky, ground);
                }
            }
            LightSource::Directional { color, direction } => {
                for surface in surfaces.iter_mut() {
                    surface.add_direct(V3::splat(s, -direction), V3::splat(s, color));
                }
            }
            LightSource::Point { color, position, range } => {
                for surface in surfaces.iter_mut() {
                    let (l, share) = surface.towards(s, position, range);
                    surface.add_direct(l, V3::splat(s, color) * share);
                }
            }
            LightSource::Spot { color, position, range, direction, cone: [inner, outer] } => {
                let sharpness = 1.0 / (inner - outer).max(1e-4);
                for surface in surfaces.iter_mut() {
                    let (l, share) = surface.towards(s, position, range);
                    let edge = unit((l.dot(V3::splat(s, -direction)) - outer) * sharpness);
                    surface.add_direct(l, V3::splat(s, color) * (share * edge * edge));
                }
            }
        }
    }
    for Surface { light, .. } in surfaces {
        let peak = light.x.max(light.y).max(light.z);
        if peak.simd_gt(KNEE).any_true() {
            // At the knee this changes nothing, so the pixels below it can come along.
            let (peak, room) = (peak.max(KNEE).min(1e30), 1.0 - KNEE);
            let tamed = 1.0 - room * room / (peak + (room - KNEE));
            let white = 1.0 - 1.0 / ((peak - tamed) * WHITENING + 1.0);
            *light = (*light * (tamed / peak)).mix(V3::all(tamed), white);
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;
    use crate::render::shading::reference;

    fn vectorised<S: Simd>(s: S, given: &reference::Surface, lights: &[LightSource]) -> Vec3 {
        let mut surface = Surface::new(s);
        surface.position = V3::splat(s, given.position);
        surface.normal = V3::splat(s, given.normal);
        surface.to_eye = V3::splat(s, given.to_eye);
        surface.occlusion = splat(s, given.occlusion);
        surface.light = V3::splat(s, given.emissive);
        let (metallic, roughness) = (splat(s, given.metallic), splat(s, given.roughness));
        surface.set_material(s, V3::splat(s, given.base), metallic, roughness);
        illuminate(s, std::slice::from_mut(&mut surface), lights);
        Vec3::new(surface.light.x[3], surface.light.y[3], surface.light.z[3])
    }

    #[test]
    fn the_kernels_match_the_reference() {
        let mut state = 1_u32;
        let mut part = || {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 8) as f32 / 16_777_216.0
        };
        for _ in 0..3000 {
            let v: [Vec3; 12] = std::array::from_fn(|_| Vec3::new(part(), part(), part()));
            let unit = |index: usize| (v[index] - 0.5).normalize();
            let surface = reference::Surface {
                position: v[0],
                normal: unit(1),
                to_eye: unit(2),
                base: v[3],
                metallic: v[4].x,
                roughness: v[4].y,
                occlusion: v[4].z,
                emissive: v[5] * 0.1,
            };
            let (position, direction) = (v[6] * 4.0 - 2.0, unit(7));
            let lights = [
                LightSource::Ambient { sky: v[8], ground: v[9] * 0.5 },
                LightSource::Directional { color: v[10], direction },
                LightSource::Point { color: v[11], position, range: 3.0 },
                LightSource::Spot {
                    color: v[11],
                    position,
                    range: f32::INFINITY,
                    direction,
                    cone: [0.8, 0.1],
                },
            ];
            let expected = reference::roll_off(reference::shade(&surface, &lights));
            let found = dispatch!(Level::new(), s => vectorised(s, &surface, &lights));
            assert!(found.abs_diff_eq(expected, 2e-3), "{found} for {expected}: {surface:?}");
        }
    }
}
