//! From light of any brightness to the colours of a screen, and back.

use fearless_simd::prelude::*;

use super::super::lanes::{V3, splat};
use crate::draw::ToneMap;
use crate::render::shading::{
    BRIGHTEST_BACKDROP, DIELECTRIC, GLARE_RANGE, KNEE, NEUTRAL_KNEE, WHITENING,
};

fn knee_of(tone_map: ToneMap) -> f32 {
    match tone_map {
        ToneMap::RollOff => KNEE,
        ToneMap::Neutral => NEUTRAL_KNEE,
    }
}

#[inline(always)]
pub(super) fn tone<S: Simd>(s: S, tone_map: ToneMap, mut light: V3<S>) -> V3<S> {
    if tone_map == ToneMap::Neutral {
        // It takes away what a non-metal reflects of even light, less of it in the shadows.
        let least = light.least().min(2.0 * DIELECTRIC);
        light = light - V3::all(least - least * least * (0.25 / DIELECTRIC));
    }
    let (peak, knee) = (light.peak(), knee_of(tone_map));
    if !peak.simd_gt(knee).any_true() {
        return light;
    }
    let (high, room) = (peak.max(knee).min(1e30), 1.0 - knee);
    let tamed = 1.0 - room * room / (high + (room - knee));
    let white = 1.0 - 1.0 / ((high - tamed) * WHITENING + 1.0);
    let below = peak.simd_le(knee);
    (light * below.select(splat(s, 1.0), tamed / high))
        .mix(V3::all(tamed), below.select(splat(s, 0.0), white))
}

/// Light that the tone map takes close to `color`.
#[inline(always)]
pub(super) fn untone<S: Simd>(tone_map: ToneMap, color: V3<S>) -> V3<S> {
    let (knee, peak) = (knee_of(tone_map), color.peak());
    let (room, held) = (1.0 - knee, peak.max(knee).min(BRIGHTEST_BACKDROP));
    let light = color * ((room * room / (1.0 - held) + (knee - room)) / peak.max(knee));
    if tone_map == ToneMap::RollOff {
        return light;
    }
    let least = light.least().max(0.0).min(DIELECTRIC);
    light + V3::all((least * (4.0 * DIELECTRIC)).sqrt() - least)
}

/// The part of some light that is beyond white, over `GLARE_RANGE`, in its own hue.
#[inline(always)]
pub(super) fn glare<S: Simd>(light: V3<S>) -> V3<S> {
    let peak = light.peak().max(1.0);
    light * ((peak - 1.0).min(GLARE_RANGE) / (peak * GLARE_RANGE))
}
