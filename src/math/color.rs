//! [`Color`], and the most used CSS colours by name.

use glam::{Mat3, Vec3};

use crate::math::portable::PortableFloat;

/// A colour in sRGB with straight alpha, each part in 0..=1.
///
/// ```
/// use kinora::prelude::*;
///
/// assert_eq!(Color::hex(0xffd700), GOLD);
/// assert_eq!(GOLD.with_alpha(0.5).to_rgba8(), [255, 215, 0, 128]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity.
    pub a: f32,
}

// Oklab's matrices, from Björn Ottosson's definition, a row at a time.
const RGB_TO_LMS: [f32; 9] = [
    0.41222147, 0.53633254, 0.05144599, 0.2119035, 0.6806995, 0.10739696, 0.08830246, 0.28171884,
    0.6299787,
];
const LMS_TO_LAB: [f32; 9] = [
    0.21045426,
    0.7936178,
    -0.00407205,
    1.9779985,
    -2.4285922,
    0.4505937,
    0.02590404,
    0.78277177,
    -0.80867577,
];

fn from_rows(rows: &[f32; 9]) -> Mat3 {
    Mat3::from_cols_array(rows).transpose()
}

impl Color {
    /// An opaque colour.
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// An opaque colour from `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self::from_rgba8([r, g, b, 255])
    }

    /// A colour from four bytes.
    pub const fn from_rgba8([r, g, b, a]: [u8; 4]) -> Self {
        Self { r: r as f32 / 255.0, g: g as f32 / 255.0, b: b as f32 / 255.0, a: a as f32 / 255.0 }
    }

    /// A colour from linear light and alpha, as glTF gives them.
    pub fn from_linear([r, g, b, a]: [f32; 4]) -> Self {
        Self { r: encode_srgb(r), g: encode_srgb(g), b: encode_srgb(b), a }
    }

    /// The same colour with another opacity.
    #[must_use]
    pub const fn with_alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }

    /// Red, green, blue and alpha.
    pub const fn to_array(self) -> [f32; 4] {
        [self.r, self.g, self.b, self.a]
    }

    /// The nearest four bytes.
    pub fn to_rgba8(self) -> [u8; 4] {
        self.to_array().map(|part| (part * 255.0 + 0.5) as u8)
    }

    /// The colour in linear light, and its alpha.
    pub fn to_linear(self) -> [f32; 4] {
        [decode_srgb(self.r), decode_srgb(self.g), decode_srgb(self.b), self.a]
    }

    /// The colour `t` of the way to `other`, blended in Oklab.
    ///
    /// Each end counts by its alpha, so a fade to [`TRANSPARENT`] does not darken.
    #[must_use]
    pub fn mix(self, other: Self, t: f32) -> Self {
        if t == 0.0 || self == other {
            return self;
        }
        if t == 1.0 {
            return other;
        }
        let alpha = self.a + (other.a - self.a) * t;
        let weight = if alpha > 1e-6 { other.a * t / alpha } else { t };
        Self::from_oklab(self.to_oklab().lerp(other.to_oklab(), weight), alpha.clamp(0.0, 1.0))
    }

    fn to_oklab(self) -> Vec3 {
        let lms = from_rows(&RGB_TO_LMS) * Vec3::from_slice(&self.to_linear());
        from_rows(&LMS_TO_LAB) * lms.map(f32::portable_cbrt)
    }

    fn from_oklab(lab: Vec3, alpha: f32) -> Self {
        let root = from_rows(&LMS_TO_LAB).inverse() * lab;
        let rgb = from_rows(&RGB_TO_LMS).inverse() * (root * root * root);
        Self::from_linear(rgb.clamp(Vec3::ZERO, Vec3::ONE).extend(alpha).into())
    }
}

/// One sRGB channel as linear light.
pub(crate) fn decode_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).portable_powf(2.4) }
}

/// One channel of linear light as sRGB.
pub(crate) fn encode_srgb(value: f32) -> f32 {
    match value {
        1.0 => 1.0,
        ..=0.0031308 => value * 12.92,
        _ => 1.055 * value.portable_powf(1.0 / 2.4) - 0.055,
    }
}

/// No colour at all.
pub const TRANSPARENT: Color = BLACK.with_alpha(0.0);

macro_rules! css_colors {
    ($($name:ident $rgb:literal)*) => {$(
        #[doc = concat!("The CSS colour `", stringify!($rgb), "`.")]
        pub const $name: Color = Color::hex($rgb);
    )*};
}

css_colors! {
    BLACK 0x000000 WHITE 0xffffff GRAY 0x808080 SILVER 0xc0c0c0 RED 0xff0000 GREEN 0x008000
    BLUE 0x0000ff YELLOW 0xffff00 ORANGE 0xffa500 GOLD 0xffd700 CORAL 0xff7f50 CRIMSON 0xdc143c
    PINK 0xffc0cb PURPLE 0x800080 TEAL 0x008080 NAVY 0x000080 LIME 0x00ff00 CYAN 0x00ffff
    MAGENTA 0xff00ff
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn red_has_its_published_oklab_coordinates() {
        assert!(RED.to_oklab().abs_diff_eq(Vec3::new(0.62796, 0.22486, 0.12585), 1e-4));
    }

    #[test]
    fn half_way_from_black_to_white_is_half_the_lightness() {
        // L = 0.5 is 0.125 in linear light, which sRGB stores as 99.
        assert_eq!(BLACK.mix(WHITE, 0.5).to_rgba8(), [99, 99, 99, 255]);
    }

    #[test]
    fn a_fade_to_transparent_keeps_its_hue() {
        assert_eq!(GOLD.mix(TRANSPARENT, 0.5).to_rgba8(), [255, 215, 0, 128]);
    }
}
