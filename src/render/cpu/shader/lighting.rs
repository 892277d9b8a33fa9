//! The lighting model of [`shading`](crate::render::shading), eight pixels at a time.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Mat3, Vec3};

use super::super::lanes::{F, V3, splat, unit};
use super::super::texture::RUN;
use super::finish::sheen;
use super::lobe::Lobe;
use super::surroundings::{ambient, look_up, ray_of};
use crate::draw::{LightSource, Surroundings};
use crate::render::shading::{DIELECTRIC, MIN_DISTANCE_SQUARED, MIN_ROUGHNESS};

/// Eight points on a surface, and the light that leaves them so far.
#[derive(Clone, Copy)]
pub(super) struct Surface<S: Simd> {
    pub position: V3<S>,
    /// The normal before any map.
    pub smooth_normal: V3<S>,
    pub to_eye: V3<S>,
    pub occlusion: F<S>,
    pub light: V3<S>,
    pub base: Lobe<S>,
    pub metallic: F<S>,
    /// The most that its non-metal part reflects head on, in any channel.
    pub dielectric: F<S>,
    pub diffuse: V3<S>,
}

/// What a finish adds to a [`Surface`]. Each part has already been dimmed by those above it.
#[derive(Clone, Copy)]
pub(super) struct Coating<S: Simd> {
    pub coat: Lobe<S>,
    pub sheen: V3<S>,
    pub sheen_roughness: F<S>,
    pub sheen_albedo: F<S>,
    /// The share of the light from behind that comes through.
    pub transmitted: V3<S>,
    pub thickness: F<S>,
}

/// The coatings of some surfaces, for each of the parts that they have; otherwise empty.
#[derive(Clone, Copy)]
pub(super) struct Coatings<'a, S: Simd> {
    pub coats: &'a [Coating<S>],
    pub sheens: &'a [Coating<S>],
}

/// The share of light that gets under a non-metal's reflection, beside the usual non-metal's.
#[inline(always)]
pub(super) fn under<S: Simd>(dielectric: F<S>) -> F<S> {
    ((1.0 - dielectric) * (1.0 / (1.0 - DIELECTRIC))).max(1e-3).min(1.0)
}

impl<S: Simd> Coating<S> {
    pub fn new(s: S) -> Self {
        let (zero, black) = (splat(s, 0.0), V3::splat(s, Vec3::ZERO));
        Self {
            coat: Lobe::new(s),
            sheen: black,
            sheen_roughness: zero,
            sheen_albedo: zero,
            transmitted: black,
            thickness: zero,
        }
    }
}

impl<S: Simd> Surface<S> {
    pub fn new(s: S) -> Self {
        let (one, zero) = (splat(s, 1.0), V3::splat(s, Vec3::ZERO));
        Self {
            position: zero,
            smooth_normal: zero,
            to_eye: zero,
            occlusion: one,
            light: zero,
            base: Lobe::new(s),
            metallic: one,
            dielectric: one,
            diffuse: zero,
        }
    }

    #[inline(always)]
    pub fn set_material(&mut self, s: S, base: V3<S>, metallic: F<S>, roughness: F<S>) {
        (self.metallic, self.dielectric) = (metallic, splat(s, DIELECTRIC));
        self.diffuse = base * (1.0 - metallic);
        self.base.f0 = V3::all(self.dielectric).mix(base, metallic);
        (self.base.f90, self.base.roughness) =
            (splat(s, 1.0), roughness.max(MIN_ROUGHNESS).min(1.0));
    }

    /// Its diffuse colour, less what its gloss has reflected of even light.
    #[inline(always)]
    pub fn entering(&self, [head_on, grazing]: [F<S>; 2]) -> V3<S> {
        let left = 1.0 - self.dielectric * head_on - self.base.f90 * grazing;
        self.diffuse * (left / under(self.dielectric))
    }

    /// Adds light that arrives from the direction `l`.
    #[inline(always)]
    fn add_direct(&mut self, l: V3<S>, color: V3<S>, coatings: Coatings<'_, S>, index: usize) {
        let (n, v) = (self.base.normal, self.to_eye);
        if let Some(Coating { coat, .. }) = coatings.coats.get(index) {
            let nl = coat.normal.dot(l);
            self.light = self.light + coat.direct(l, v, nl) * (color * nl.max(0.0));
        }
        let nl = n.dot(l);
        if nl.simd_le(0.0).all_true() {
            return;
        }
        let mut reflected = self.base.direct(l, v, nl) + self.diffuse;
        if let Some(coating) = coatings.sheens.get(index) {
            reflected = reflected + coating.sheen * sheen(n, l, v, coating.sheen_roughness);
        }
        self.light = self.light + reflected * (color * nl.max(0.0));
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

/// Adds what the surfaces reflect of one light. `shades` is empty, or for each the share of the
/// light that is stopped on its way.
#[simd]
pub(super) fn add_light<S: Simd>(
    s: S,
    surfaces: &mut [Surface<S>],
    coatings: Coatings<'_, S>,
    (light, shades): (&LightSource, &[F<S>]),
    studio: Option<&Mat3>,
) {
    for (index, surface) in surfaces.iter_mut().enumerate() {
        let (l, color) = match *light {
            LightSource::Ambient { sky, ground } => {
                let (base, v) = (&surface.base, surface.to_eye);
                let nv = base.facing(v);
                let matt =
                    V3::splat(s, ground) + V3::splat(s, sky - ground) * (base.normal.y * 0.5 + 0.5);
                let mut sum = surface.diffuse * matt
                    + base.fresnel(nv) * ambient(s, [sky, ground], studio, base, v, nv);
                if let Some(Coating { coat, .. }) = coatings.coats.get(index) {
                    let nv = coat.facing(v);
                    sum = sum + coat.fresnel(nv) * ambient(s, [sky, ground], studio, coat, v, nv);
                }
                if let Some(coating) = coatings.sheens.get(index) {
                    sum = sum + coating.sheen * matt * coating.sheen_albedo;
                }
                surface.light = surface.light + sum * surface.occlusion;
                continue;
            }
            LightSource::Directional { color, direction } => {
                (V3::splat(s, -direction), V3::splat(s, color))
            }
            LightSource::Point { color, position, range } => {
                let (l, share) = surface.towards(s, position, range);
                (l, V3::splat(s, color) * share)
            }
            LightSource::Spot { color, position, range, direction, cone: [inner, outer] } => {
                let (l, share) = surface.towards(s, position, range);
                let edge = unit(
                    (l.dot(V3::splat(s, -direction)) - outer) * (1.0 / (inner - outer).max(1e-4)),
                );
                (l, V3::splat(s, color) * (share * edge * edge))
            }
        };
        let color = match shades.get(index) {
            Some(&shade) => color * (1.0 - shade),
            None => color,
        };
        surface.add_direct(l, color, coatings, index);
    }
}

/// Adds what the surfaces reflect of an environment.
#[simd]
pub(super) fn add_environment<S: Simd>(
    s: S,
    surfaces: &mut [Surface<S>],
    coatings: Coatings<'_, S>,
    around: &Surroundings,
) {
    let mut rays = [[(V3::splat(s, Vec3::ZERO), splat(s, 1.0)); RUN]; 2];
    let [matt, gloss] = &mut rays;
    for (index, Surface { base, to_eye, .. }) in surfaces.iter().enumerate() {
        (matt[index].0, gloss[index]) = (base.normal, ray_of(base, *to_eye));
    }
    look_up(s, around, &mut matt[..surfaces.len()]);
    look_up(s, around, &mut gloss[..surfaces.len()]);
    for (index, surface) in surfaces.iter_mut().enumerate() {
        let (base, v) = (&surface.base, surface.to_eye);
        let factors = base.split_sum(base.facing(v));
        let mut scattered = surface.entering(factors);
        if let Some(coating) = coatings.sheens.get(index) {
            scattered = scattered + coating.sheen * coating.sheen_albedo;
        }
        let mut sum = scattered * matt[index].0 + base.albedo(factors) * gloss[index].0;
        if let Some(Coating { coat, .. }) = coatings.coats.get(index) {
            let mut ray = [ray_of(coat, v)];
            look_up(s, around, &mut ray);
            sum = sum + coat.albedo(coat.split_sum(coat.facing(v))) * ray[0].0;
        }
        surface.light = surface.light + sum * surface.occlusion;
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;
    use crate::render::cpu::lanes::dispatch;
    use crate::render::shading::reference;

    fn vectorised<S: Simd>(s: S, given: &reference::Surface, lights: &[LightSource]) -> Vec3 {
        let mut surface = Surface::new(s);
        surface.position = V3::splat(s, given.position);
        surface.base.normal = V3::splat(s, given.normal);
        surface.to_eye = V3::splat(s, given.to_eye);
        surface.occlusion = splat(s, given.occlusion);
        surface.light = V3::splat(s, given.emissive);
        let (metallic, roughness) = (splat(s, given.metallic), splat(s, given.roughness));
        surface.set_material(s, V3::splat(s, given.base), metallic, roughness);
        for light in lights {
            let bare = Coatings { coats: &[], sheens: &[] };
            add_light(s, std::slice::from_mut(&mut surface), bare, (light, &[]), None);
        }
        let light = super::super::tone::tone(s, crate::draw::ToneMap::RollOff, surface.light);
        Vec3::new(light.x[3], light.y[3], light.z[3])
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
