//! Aseprite's blend modes: the W3C compositing formulas, with its integer rounding.

use std::array::from_fn;

type Rgba = [i32; 4];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Blend {
    Normal,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Color,
    Luminosity,
    Addition,
    Subtract,
    Divide,
}

use Blend::*;

impl Blend {
    /// By their numbers in a file.
    pub const ALL: [Self; 19] = [
        Normal, Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight,
        SoftLight, Difference, Exclusion, Hue, Saturation, Color, Luminosity, Addition, Subtract,
        Divide,
    ];

    /// `pixel` at `opacity` over `backdrop`, all with straight alpha.
    #[inline]
    pub fn apply(self, backdrop: [u8; 4], pixel: [u8; 4], opacity: u8) -> [u8; 4] {
        let alpha = scale(pixel[3].into(), opacity.into());
        if alpha == 0 {
            return backdrop;
        }
        let below = backdrop.map(i32::from);
        let above = [pixel[0].into(), pixel[1].into(), pixel[2].into(), alpha];
        let mut result = over(below, above);
        if self != Normal && below[3] != 0 {
            let [red, green, blue] = self.mix(below, above);
            let mixed = over(below, [red, green, blue, alpha]);
            // The mode counts for more as the backdrop, and then the pixel, grows more solid.
            for weight in [below[3], scale(below[3], alpha)] {
                result = from_fn(|i| result[i] + scale(mixed[i] - result[i], weight));
            }
        }
        result.map(|value| value as u8)
    }

    /// The colour where both are solid.
    fn mix(self, below: Rgba, above: Rgba) -> [i32; 3] {
        let each = |mix: fn(i32, i32) -> i32| from_fn(|i| mix(below[i], above[i]));
        let [b, a] = [below, above].map(|color| from_fn(|i| f64::from(color[i]) / 255.0));
        let truncated = |color: [f64; 3]| color.map(|value| (value * 255.0) as i32);
        match self {
            Normal => each(|_, a| a),
            Multiply => each(scale),
            Screen => each(screen),
            Overlay => each(|b, a| hard_light(a, b)),
            Darken => each(i32::min),
            Lighten => each(i32::max),
            ColorDodge => each(|b, a| divide(b, 255 - a)),
            ColorBurn => each(|b, a| 255 - divide(255 - b, a)),
            HardLight => each(hard_light),
            SoftLight => from_fn(|i| (soft_light(b[i], a[i]) * 255.0 + 0.5) as i32),
            Difference => each(|b, a| (b - a).abs()),
            Exclusion => each(|b, a| b + a - 2 * scale(b, a)),
            Hue => truncated(with_luminosity(with_saturation(a, b), b)),
            Saturation => truncated(with_luminosity(with_saturation(b, a), b)),
            Color => truncated(with_luminosity(a, b)),
            Luminosity => truncated(with_luminosity(b, a)),
            Addition => each(|b, a| (b + a).min(255)),
            Subtract => each(|b, a| (b - a).max(0)),
            Divide => each(divide),
        }
    }
}

/// `value × factor / 255`, rounded.
#[inline]
pub(super) fn scale(value: i32, factor: i32) -> i32 {
    let product = value * factor + 128;
    (product + (product >> 8)) >> 8
}

/// Source-over, for an `above` that is not wholly transparent.
#[inline]
fn over(below: Rgba, above: Rgba) -> Rgba {
    if below[3] == 0 || above[3] == 255 {
        return above;
    }
    let alpha = above[3] + below[3] - scale(below[3], above[3]);
    from_fn(|i| if i == 3 { alpha } else { below[i] + (above[i] - below[i]) * above[3] / alpha })
}

fn screen(below: i32, above: i32) -> i32 {
    below + above - scale(below, above)
}

fn hard_light(below: i32, above: i32) -> i32 {
    if above < 128 { scale(below, 2 * above) } else { screen(below, 2 * above - 255) }
}

fn divide(top: i32, bottom: i32) -> i32 {
    match top {
        0 => 0,
        _ if top >= bottom => 255,
        _ => (top * 255 + bottom / 2) / bottom,
    }
}

fn soft_light(below: f64, above: f64) -> f64 {
    if above <= 0.5 {
        return below - (1.0 - 2.0 * above) * below * (1.0 - below);
    }
    let lit =
        if below <= 0.25 { ((16.0 * below - 12.0) * below + 4.0) * below } else { below.sqrt() };
    below + (2.0 * above - 1.0) * (lit - below)
}

fn luminosity([red, green, blue]: [f64; 3]) -> f64 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

fn extremes([red, green, blue]: [f64; 3]) -> (f64, f64) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

/// `color` with the luminosity of `like`, drawn towards grey as far as it takes to fit.
fn with_luminosity(color: [f64; 3], like: [f64; 3]) -> [f64; 3] {
    let shift = luminosity(like) - luminosity(color);
    let mut color = color.map(|value| value + shift);
    let (grey, (least, most)) = (luminosity(color), extremes(color));
    if least < 0.0 {
        color = color.map(|value| grey + (value - grey) * grey / (grey - least));
    }
    if most > 1.0 {
        color = color.map(|value| grey + (value - grey) * (1.0 - grey) / (most - grey));
    }
    color
}

/// `color` with the saturation of `like`.
///
/// Where two channels are equal, Aseprite before August 2025 can rank one of them twice and leave
/// the other as it was. Files do not say which version drew them, and this follows the older.
fn with_saturation(mut color: [f64; 3], like: [f64; 3]) -> [f64; 3] {
    let [red, green, blue] = color;
    let pick = |better: fn(f64, f64) -> bool| {
        (0..2).rev().fold(2, |best, i| if better(color[i], color[best]) { i } else { best })
    };
    let (least, most) = (pick(|a, b| a < b), pick(|a, b| a > b));
    let middle = match (red > green, green > blue) {
        (true, false) if red > blue => 2,
        (false, true) if blue > red => 2,
        (true, false) | (false, true) => 0,
        _ => 1,
    };
    let ((low, high), range) = (extremes(like), color[most] - color[least]);
    let saturation = if range > 0.0 { high - low } else { 0.0 };
    color[middle] = (color[middle] - color[least]) * saturation / range.max(f64::MIN_POSITIVE);
    color[most] = saturation;
    color[least] = 0.0;
    color
}
