use std::sync::Arc;

use glam::Affine2;

use super::finish::PLAIN;
use super::{Filter, Finish, Image, Wrap};
use crate::math::Color;
use crate::math::color::{BLACK, WHITE};

/// A surface in glTF's metallic-roughness model.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut brass = Material::metal(GOLD, 0.3);
/// brass.double_sided = true;
/// Scene::new().add(Solid::torus(2.0, 0.4).material(brass));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The base colour, multiplied by its texture and by vertex colours.
    pub color: Color,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// 0 for a mirror finish, 1 for a matt one.
    pub roughness: f32,
    /// Light that the surface gives off.
    pub emissive: Color,
    /// A factor on `emissive`, in linear light.
    pub emissive_strength: f32,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether the back of a triangle is drawn too.
    pub double_sided: bool,
    /// Whether the base colour comes out as given, ignoring lights.
    pub unlit: bool,
    /// The base colour and alpha.
    pub color_map: Option<Texture>,
    /// Roughness in green and metalness in blue.
    pub metallic_roughness_map: Option<Texture>,
    /// Normals in tangent space.
    pub normal_map: Option<Texture>,
    /// A factor on the normal map's x and y.
    pub normal_scale: f32,
    /// In red, how much ambient light arrives.
    pub occlusion_map: Option<Texture>,
    /// How much the occlusion map counts, in 0..=1.
    pub occlusion_strength: f32,
    /// The emitted colour.
    pub emissive_map: Option<Texture>,
    /// Most materials have none, and are drawn by shorter code.
    pub(crate) finish: Option<Arc<Finish>>,
}

impl Material {
    /// A lit, satin, non-metallic surface, which is blended if `color` is translucent.
    pub fn new(color: Color) -> Self {
        Self {
            color,
            metallic: 0.0,
            roughness: 0.55,
            emissive: BLACK,
            emissive_strength: 1.0,
            alpha_mode: if color.a < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
            double_sided: false,
            unlit: false,
            color_map: None,
            metallic_roughness_map: None,
            normal_map: None,
            normal_scale: 1.0,
            occlusion_map: None,
            occlusion_strength: 1.0,
            emissive_map: None,
            finish: None,
        }
    }

    /// A surface that comes out as exactly `color`.
    pub fn unlit(color: Color) -> Self {
        Self { unlit: true, ..Self::new(color) }
    }

    /// A metal of this colour and roughness.
    pub fn metal(color: Color, roughness: f32) -> Self {
        Self { metallic: 1.0, roughness, ..Self::new(color) }
    }

    /// Glass of this tint, which is frosted if it is rough. Light travels `thickness` inside it, in
    /// the mesh's units, and bends on the way; zero makes a thin wall, such as a window or a bubble.
    pub fn glass(color: Color, roughness: f32, thickness: f32) -> Self {
        let finish = Finish { transmission: 1.0, thickness, ..Finish::default() };
        Self { roughness, finish: Some(finish.into()), ..Self::new(color) }
    }

    /// Its glass, lacquer and sheen.
    pub fn finish(&self) -> &Finish {
        self.finish.as_deref().unwrap_or(&PLAIN)
    }

    /// Its glass, lacquer and sheen, to change.
    pub fn finish_mut(&mut self) -> &mut Finish {
        Arc::make_mut(self.finish.get_or_insert_default())
    }

    pub(crate) fn has_normal_map(&self) -> bool {
        self.normal_map.is_some() || self.finish().clearcoat_normal_map.is_some()
    }

    /// Whether what lies behind it shows through by transmission.
    pub(crate) fn is_glass(&self) -> bool {
        !self.unlit && self.finish.as_ref().is_some_and(|finish| finish.transmission > 0.0)
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::new(WHITE)
    }
}

impl From<Color> for Material {
    fn from(color: Color) -> Self {
        Self::new(color)
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing: the surface is solid.
    #[default]
    Opaque,
    /// The surface is solid where alpha is at least this, and absent elsewhere.
    Mask(f32),
    /// The surface is blended over what lies behind it.
    Blend,
}

/// An image and how a material reads it. (0, 0) is the image's top left corner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The picture.
    pub image: Image,
    /// How it is read when enlarged.
    pub magnify: Filter,
    /// How it is read when reduced.
    pub minify: Filter,
    /// How its halved copies are used when it is reduced.
    pub mipmaps: Mipmaps,
    /// What lies beyond its edges, across and down.
    pub wrap: [Wrap; 2],
    /// Which of a mesh's two sets of coordinates it uses: 0 or 1.
    pub uv_set: u8,
    /// Applied to the coordinates before reading.
    pub transform: Affine2,
}

/// How a reduced texture is read from its halved copies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mipmaps {
    /// `Smooth` if the texture's `minify` is smooth, and `None` otherwise.
    #[default]
    Auto,
    /// Only the full image is read.
    None,
    /// The copy of the nearest size is read.
    Nearest,
    /// The two nearest copies are blended.
    Smooth,
}

impl Mipmaps {
    /// The filter between copies, if they are used, for a texture that is reduced by `minify`.
    pub(crate) fn filter(self, minify: Filter) -> Option<Filter> {
        match (self, minify) {
            (Self::None, _) | (Self::Auto, Filter::Nearest) => None,
            (Self::Nearest, _) => Some(Filter::Nearest),
            (Self::Smooth, _) | (Self::Auto, Filter::Smooth) => Some(Filter::Smooth),
        }
    }
}

impl From<Image> for Texture {
    fn from(image: Image) -> Self {
        Self {
            image,
            magnify: Filter::Smooth,
            minify: Filter::Smooth,
            mipmaps: Mipmaps::Auto,
            wrap: [Wrap::Repeat; 2],
            uv_set: 0,
            transform: Affine2::IDENTITY,
        }
    }
}
