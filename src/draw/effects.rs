//! What can be done to the picture of a node or a layer as a whole.

use glam::Vec2;

use crate::error::{Result, ensure_finite, ensure_size};
use crate::math::Color;
use crate::math::color::TRANSPARENT;

/// Effects on the picture of a node and its descendants, or of a layer.
///
/// They apply in one order, however they were set: saturation, tint, blur, glow, drop shadow, and
/// then the mask, the opacity and the blend mode. For another order, nest nodes.
///
/// Sizes are in the node's units, so they grow with it and do not depend on the resolution. For a
/// layer, the picture is 9 units high. The size of a blur is its standard deviation, as in CSS.
///
/// ```
/// use kinora::prelude::*;
///
/// let lifted = Effects::new().drop_shadow([0.0, -0.1], 0.15, BLACK.with_alpha(0.4));
/// let mut stage = Stage::new();
/// let card = stage.add(Rectangle::new(4.0, 2.5).fill(WHITE).with_effects(lifted));
/// stage.play(card.effects().blur().to(0.3).over(1.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Effects {
    pub(crate) saturation: f32,
    pub(crate) tint: Color,
    /// Across and up.
    pub(crate) blur: Vec2,
    pub(crate) glow: Halo,
    pub(crate) shadow: Halo,
    pub(crate) blend_mode: BlendMode,
    pub(crate) isolated: bool,
    /// Whether colours are mixed in linear light, as SVG's filters do by default.
    pub(crate) linear_light: bool,
}

/// A blurred silhouette behind a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Halo {
    pub offset: Vec2,
    pub blur: Vec2,
    pub color: Color,
    /// Whether it is instead a blurred copy of the picture, as an SVG filter can make.
    pub keeps_colors: bool,
}

impl Halo {
    pub const NONE: Self =
        Self { offset: Vec2::ZERO, blur: Vec2::ZERO, color: TRANSPARENT, keeps_colors: false };
}

impl Effects {
    /// No effects.
    pub const fn new() -> Self {
        Self {
            saturation: 1.0,
            tint: TRANSPARENT,
            blur: Vec2::ZERO,
            glow: Halo::NONE,
            shadow: Halo::NONE,
            blend_mode: BlendMode::Normal,
            isolated: false,
            linear_light: false,
        }
    }

    /// A Gaussian blur.
    pub fn blur(self, size: f32) -> Self {
        Self { blur: Vec2::splat(size), ..self }
    }

    /// A blurred silhouette behind it. The offset is right and up in the picture, however the node
    /// is turned.
    pub fn drop_shadow(self, offset: impl Into<Vec2>, blur: f32, color: Color) -> Self {
        Self {
            shadow: Halo { offset: offset.into(), blur: Vec2::splat(blur), color, ..Halo::NONE },
            ..self
        }
    }

    /// Light around it, which has the full colour at a straight edge and fades over about twice
    /// `size`.
    pub fn glow(self, size: f32, color: Color) -> Self {
        Self { glow: Halo { blur: Vec2::splat(size), color, ..Halo::NONE }, ..self }
    }

    /// Moves its colours towards `color`, as far as that colour's alpha says.
    pub fn tint(self, color: Color) -> Self {
        Self { tint: color, ..self }
    }

    /// 0 makes it grey, 1 leaves it alone, and more makes it vivid.
    pub fn saturation(self, saturation: f32) -> Self {
        Self { saturation, ..self }
    }

    /// How its colours meet those beneath it.
    pub fn blend_mode(self, blend_mode: BlendMode) -> Self {
        Self { blend_mode, ..self }
    }

    /// Makes its descendants' blend modes see only each other. Any other effect does so too.
    pub fn isolated(self) -> Self {
        Self { isolated: true, ..self }
    }

    /// The same effects, in a unit that is `factor` times smaller.
    pub(crate) fn scaled(self, factor: f32) -> Self {
        let scaled =
            |halo: Halo| Halo { offset: halo.offset * factor, blur: halo.blur * factor, ..halo };
        Self {
            blur: self.blur * factor,
            glow: scaled(self.glow),
            shadow: scaled(self.shadow),
            ..self
        }
    }

    /// Whether the picture is the same without them.
    pub(crate) fn is_idle(&self) -> bool {
        let colored = [self.tint, self.glow.color, self.shadow.color].iter().any(|c| c.a > 0.0);
        let blended = self.isolated || self.blend_mode != BlendMode::Normal;
        !(colored || blended || self.saturation != 1.0 || self.blur.max_element() > 0.0)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let colors = [self.tint, self.glow.color, self.shadow.color].map(Color::to_array);
        ensure_finite("the colour of an effect", colors.as_flattened())?;
        ensure_finite("the offset of a drop shadow", &self.shadow.offset.to_array())?;
        ensure_size("the saturation", self.saturation)?;
        let sizes = [self.blur, self.glow.blur, self.shadow.blur].map(<[f32; 2]>::from);
        sizes.as_flattened().iter().try_for_each(|&size| ensure_size("the size of a blur", size))
    }
}

impl Default for Effects {
    fn default() -> Self {
        Self::new()
    }
}

/// How a colour meets the one beneath it, by the formulas of CSS's `mix-blend-mode`, in sRGB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlendMode {
    /// It covers the colour beneath.
    #[default]
    Normal,
    /// The product, which darkens as layers of ink do.
    Multiply,
    /// The inverse of the inverses' product, which lightens as two projectors do.
    Screen,
    /// Multiplies where the colour beneath is dark, and screens where that is light.
    Overlay,
    /// The darker of the two, in each channel.
    Darken,
    /// The lighter of the two, in each channel.
    Lighten,
    /// Divides the colour beneath by the inverse of this one.
    ColorDodge,
    /// Divides the inverse of the colour beneath by this one, and inverts the result.
    ColorBurn,
    /// Multiplies where this colour is dark, and screens where it is light.
    HardLight,
    /// A gentler `HardLight`.
    SoftLight,
    /// The absolute difference.
    Difference,
    /// Like `Difference`, with less contrast.
    Exclusion,
    /// This colour's hue, with the saturation and luminosity beneath.
    Hue,
    /// This colour's saturation, with the hue and luminosity beneath.
    Saturation,
    /// This colour's hue and saturation, with the luminosity beneath.
    Color,
    /// This colour's luminosity, with the hue and saturation beneath.
    Luminosity,
    /// The sum.
    Add,
}

/// What in a mask's picture lets the masked picture show.
///
/// A plain shape makes a hard mask. A gradient, an image or a blurred node makes a soft one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MaskMode {
    /// Where it is opaque.
    #[default]
    Alpha,
    /// Where it is transparent.
    InverseAlpha,
    /// Where it is opaque and light.
    Luminance,
    /// Where it is transparent or dark.
    InverseLuminance,
}
