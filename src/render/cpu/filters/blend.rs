//! The blend modes of the W3C's Compositing and Blending, level 1.

use glam::{Vec3, Vec4};

use crate::draw::BlendMode;

/// The premultiplied colour that, put over `backdrop`, gives `source` blended with it.
pub(super) fn source_for(mode: BlendMode, source: Vec4, backdrop: Vec4) -> Vec4 {
    if source.w <= 0.0 || backdrop.w <= 0.0 {
        return source;
    }
    let straight = |color: Vec4| (color.truncate() / color.w).max(Vec3::ZERO).min(Vec3::ONE);
    let (over, under) = (straight(source), straight(backdrop));
    (over.lerp(blend(mode, under, over), backdrop.w) * source.w).extend(source.w)
}

fn blend(mode: BlendMode, under: Vec3, over: Vec3) -> Vec3 {
    let each =
        |mix: fn(f32, f32) -> f32| Vec3::from([0, 1, 2].map(|part| mix(under[part], over[part])));
    match mode {
        BlendMode::Normal => over,
        BlendMode::Multiply => under * over,
        BlendMode::Screen => under + over - under * over,
        BlendMode::Overlay => each(|under, over| hard_light(over, under)),
        BlendMode::Darken => under.min(over),
        BlendMode::Lighten => under.max(over),
        BlendMode::ColorDodge => each(dodge),
        BlendMode::ColorBurn => each(|under, over| 1.0 - dodge(1.0 - under, 1.0 - over)),
        BlendMode::HardLight => each(hard_light),
        BlendMode::SoftLight => each(soft_light),
        BlendMode::Difference => (under - over).abs(),
        BlendMode::Exclusion => under + over - 2.0 * under * over,
        BlendMode::Hue => with_luminosity(with_saturation(over, under), under),
        BlendMode::Saturation => with_luminosity(with_saturation(under, over), under),
        BlendMode::Color => with_luminosity(over, under),
        BlendMode::Luminosity => with_luminosity(under, over),
        BlendMode::Add => (under + over).min(Vec3::ONE),
    }
}

/// The margin keeps rounding from being magnified where both are at an end of their range.
fn dodge(under: f32, over: f32) -> f32 {
    ((under - 1e-4).max(0.0) / (1.0 - over).max(1e-4)).min(1.0)
}

fn hard_light(under: f32, over: f32) -> f32 {
    if over <= 0.5 { 2.0 * under * over } else { 1.0 - 2.0 * (1.0 - under) * (1.0 - over) }
}

fn soft_light(under: f32, over: f32) -> f32 {
    let lighter =
        if under <= 0.25 { ((16.0 * under - 12.0) * under + 4.0) * under } else { under.sqrt() };
    under + (2.0 * over - 1.0) * if over <= 0.5 { under * (1.0 - under) } else { lighter - under }
}

fn with_saturation(color: Vec3, model: Vec3) -> Vec3 {
    let range = |color: Vec3| color.max_element() - color.min_element();
    (color - color.min_element()) * (range(model) / range(color).max(1e-3))
}

fn with_luminosity(color: Vec3, model: Vec3) -> Vec3 {
    const WEIGHTS: Vec3 = Vec3::new(0.3, 0.59, 0.11);
    let (luminosity, chroma) = (model.dot(WEIGHTS), color - color.dot(WEIGHTS));
    let room = (luminosity / (-chroma.min_element()).max(1e-6))
        .min((1.0 - luminosity) / chroma.max_element().max(1e-6));
    chroma * room.min(1.0) + luminosity
}
