//! One layer's glossy reflection, of each kind of light.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::super::lanes::{F, V3, splat, unit};
use crate::render::shading::{Fit, GGX_ALBEDO, GGX_GRAZING, MIN_COSINE};

/// GGX with Schlick's Fresnel term, for eight points.
#[derive(Clone, Copy)]
pub(super) struct Lobe<S: Simd> {
    pub normal: V3<S>,
    /// What it reflects head on, and at grazing angles.
    pub f0: V3<S>,
    pub f90: F<S>,
    pub roughness: F<S>,
}

#[inline(always)]
pub(super) fn fifth<S: Simd>(x: F<S>) -> F<S> {
    let square = x * x;
    square * square * x
}

/// A fitted integral, for this cosine between the normal and the eye.
#[inline(always)]
pub(super) fn fitted<S: Simd>(fit: &Fit, nv: F<S>, roughness: F<S>) -> F<S> {
    #[inline(always)]
    fn cubic<S: Simd>([a, b, c, d]: [f32; 4], r: F<S>) -> F<S> {
        ((r * d + c) * r + b) * r + a
    }
    let (x, r) = (1.0 - nv, roughness);
    unit(
        cubic(fit[0], r)
            + (cubic(fit[1], r) + cubic(fit[2], r) * x) * x
            + cubic(fit[3], r) * fifth(x),
    )
}

impl<S: Simd> Lobe<S> {
    pub fn new(s: S) -> Self {
        let (zero, one) = (V3::splat(s, Vec3::ZERO), splat(s, 1.0));
        Self { normal: zero, f0: zero, f90: one, roughness: one }
    }

    /// The cosine between its normal and the direction to the eye.
    #[inline(always)]
    pub fn facing(&self, v: V3<S>) -> F<S> {
        self.normal.dot(v).max(MIN_COSINE).min(1.0)
    }

    /// The direction from which a mirror would show light to the eye.
    #[inline(always)]
    pub fn mirrored(&self, v: V3<S>) -> V3<S> {
        self.normal * (self.facing(v) * 2.0) - v
    }

    /// What it reflects towards `v` of light from `l`, times π. `signed_nl` is their `n·l`.
    #[inline(always)]
    pub fn direct(&self, l: V3<S>, v: V3<S>, signed_nl: F<S>) -> V3<S> {
        let signed_nv = self.normal.dot(v);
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
        self.f0 * (specular - edge) + V3::all(edge * self.f90)
    }

    /// The share that it reflects of an ambient light.
    #[inline(always)]
    pub fn fresnel(&self, nv: F<S>) -> V3<S> {
        self.f0.mix(self.f0.max(self.f90 * (1.0 - self.roughness)), fifth(1.0 - nv))
    }

    /// The factors on `f0` and `f90` that give what it reflects of even light at the first bounce.
    #[inline(always)]
    pub fn split_sum(&self, nv: F<S>) -> [F<S>; 2] {
        let grazing = fitted(&GGX_GRAZING, nv, self.roughness);
        [(fitted(&GGX_ALBEDO, nv, self.roughness) - grazing).max(0.0), grazing]
    }

    /// What it reflects of even light over all bounces.
    #[inline(always)]
    pub fn albedo(&self, [head_on, grazing]: [F<S>; 2]) -> V3<S> {
        #[inline(always)]
        fn channel<S: Simd>(f0: F<S>, head_on: F<S>, edge: F<S>, lost: F<S>) -> F<S> {
            (f0 * head_on + edge) / (1.0 - lost * (f0 * (20.0 / 21.0) + 1.0 / 21.0))
        }
        let (V3 { x, y, z }, edge, lost) = (self.f0, self.f90 * grazing, 1.0 - head_on - grazing);
        V3 {
            x: channel(x, head_on, edge, lost),
            y: channel(y, head_on, edge, lost),
            z: channel(z, head_on, edge, lost),
        }
    }
}
