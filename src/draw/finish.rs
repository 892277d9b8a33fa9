use super::Texture;
use crate::error::{Error, Result, ensure_finite, ensure_size};
use crate::math::Color;
use crate::math::color::{BLACK, WHITE};

/// What a [`Material`](super::Material) has beyond metal and roughness: glass, lacquer, the sheen
/// of cloth, and the strength of a non-metal's reflections. The default adds nothing.
///
/// The fields are those of glTF's `KHR_materials_ior`, `specular`, `transmission`, `volume`,
/// `clearcoat` and `sheen`. Each map multiplies the factor before it.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut velvet = Material::new(NAVY);
/// velvet.finish_mut().sheen = TEAL;
/// velvet.finish_mut().sheen_roughness = 0.5;
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finish {
    /// The index of refraction, at least 1. Zero stands for an infinite one.
    pub ior: f32,
    /// How strongly a non-metal reflects, in 0..=1.
    pub specular: f32,
    /// In alpha.
    pub specular_map: Option<Texture>,
    /// The colour of a non-metal's reflections, head on.
    pub specular_color: Color,
    /// In sRGB.
    pub specular_color_map: Option<Texture>,
    /// The share of the light that goes through, tinted by the base colour, instead of scattering.
    pub transmission: f32,
    /// In red.
    pub transmission_map: Option<Texture>,
    /// How far light travels inside, in the mesh's units. At zero it is a thin wall, which does not
    /// bend light.
    pub thickness: f32,
    /// In green.
    pub thickness_map: Option<Texture>,
    /// The colour that white light has after `attenuation_distance` inside.
    pub attenuation_color: Color,
    /// In the world's units; may be infinite.
    pub attenuation_distance: f32,
    /// The strength of a clear layer over all else, in 0..=1.
    pub clearcoat: f32,
    /// In red.
    pub clearcoat_map: Option<Texture>,
    /// The roughness of that layer.
    pub clearcoat_roughness: f32,
    /// In green.
    pub clearcoat_roughness_map: Option<Texture>,
    /// That layer's own normals, in tangent space. Without them it is smooth.
    pub clearcoat_normal_map: Option<Texture>,
    /// A factor on those normals' x and y.
    pub clearcoat_normal_scale: f32,
    /// The colour that fibres scatter at grazing angles; black for none.
    pub sheen: Color,
    /// In sRGB.
    pub sheen_map: Option<Texture>,
    /// How far from the outline the sheen spreads, in 0..=1.
    pub sheen_roughness: f32,
    /// In alpha.
    pub sheen_roughness_map: Option<Texture>,
}

pub(super) static PLAIN: Finish = Finish {
    ior: 1.5,
    specular: 1.0,
    specular_map: None,
    specular_color: WHITE,
    specular_color_map: None,
    transmission: 0.0,
    transmission_map: None,
    thickness: 0.0,
    thickness_map: None,
    attenuation_color: WHITE,
    attenuation_distance: f32::INFINITY,
    clearcoat: 0.0,
    clearcoat_map: None,
    clearcoat_roughness: 0.0,
    clearcoat_roughness_map: None,
    clearcoat_normal_map: None,
    clearcoat_normal_scale: 1.0,
    sheen: BLACK,
    sheen_map: None,
    sheen_roughness: 0.0,
    sheen_roughness_map: None,
};

impl Finish {
    pub(crate) fn check(&self) -> Result<()> {
        let colors = [self.specular_color, self.attenuation_color, self.sheen].map(Color::to_array);
        let coat = [self.clearcoat, self.clearcoat_roughness, self.clearcoat_normal_scale];
        let others = [self.specular, self.transmission, self.sheen_roughness];
        for numbers in [colors.as_flattened(), &coat, &others] {
            ensure_finite("a value of the material's finish", numbers)?;
        }
        ensure_size("the material's thickness", self.thickness)?;
        if !(self.ior == 0.0 || (1.0..f32::INFINITY).contains(&self.ior)) {
            return Err(Error::invalid("the material's index of refraction", "is not 1 or more"));
        }
        match self.attenuation_distance > 0.0 {
            true => Ok(()),
            false => {
                Err(Error::invalid("the material's attenuation distance", "is not above zero"))
            }
        }
    }
}

impl Default for Finish {
    fn default() -> Self {
        PLAIN.clone()
    }
}
