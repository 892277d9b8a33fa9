//! Points on a mesh that wait to be lit. They come from any number of its triangles, so small ones
//! fill whole vectors too.

use fearless_simd::prelude::*;

use super::super::lanes::{F, V3};
use super::super::texture::RUN;

/// How many points are lit together.
pub(super) const MOST_POINTS: usize = 8 * RUN;

/// One number of each point, and room to write a whole vector after the last.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Plane([f32; MOST_POINTS + 8]);

/// Three numbers of each point.
#[derive(Clone, Copy, Default)]
pub(super) struct Planes([Plane; 3]);

#[derive(Default)]
pub(super) struct Points {
    pub length: usize,
    pub position: Planes,
    /// Of any length, and before any map.
    pub normal: Planes,
    pub color: Planes,
    pub alpha: Plane,
    /// Each of the rest is written only if the material has that map.
    pub bent_normal: Planes,
    pub emitted: Planes,
    pub metallic: Plane,
    pub roughness: Plane,
    pub occlusion: Plane,
}

impl Default for Plane {
    fn default() -> Self {
        Self([0.0; MOST_POINTS + 8])
    }
}

impl Plane {
    #[inline(always)]
    pub fn get<S: Simd>(&self, s: S, lane: usize) -> F<S> {
        F::from_slice(s, &self.0[lane % MOST_POINTS..][..8])
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, lane: usize, values: F<S>) {
        values.store_slice(&mut self.0[lane % MOST_POINTS..][..8]);
    }
}

impl Planes {
    #[inline(always)]
    pub fn get<S: Simd>(&self, s: S, lane: usize) -> V3<S> {
        let [x, y, z] = &self.0;
        V3 { x: x.get(s, lane), y: y.get(s, lane), z: z.get(s, lane) }
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, lane: usize, values: V3<S>) {
        let [x, y, z] = &mut self.0;
        x.set(lane, values.x);
        y.set(lane, values.y);
        z.set(lane, values.z);
    }
}

impl Points {
    /// Fills the last vector with copies of the last point, so that no leftover decides anything.
    #[inline(always)]
    pub fn pad<S: Simd>(&mut self, s: S) {
        let length = self.length;
        if length.is_multiple_of(8) {
            return;
        }
        for planes in [
            &mut self.position,
            &mut self.normal,
            &mut self.color,
            &mut self.bent_normal,
            &mut self.emitted,
        ] {
            for plane in &mut planes.0 {
                plane.set(length, F::splat(s, plane.0[length - 1]));
            }
        }
        for plane in [&mut self.alpha, &mut self.metallic, &mut self.roughness, &mut self.occlusion]
        {
            plane.set(length, F::splat(s, plane.0[length - 1]));
        }
    }
}
