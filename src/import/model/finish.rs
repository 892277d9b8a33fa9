//! The extensions that add to a material: glass, clearcoat, sheen and specular strength, and the
//! older specular-glossiness.

use super::document::{Document, extension, member};
use super::material::factor;
use crate::draw::{Finish, Image, Material, Texture};
use crate::error::Result;
use crate::import::source::Json;
use crate::math::Color;

fn color(json: &Json<'_>, key: &str, default: f32) -> Result<Color> {
    let [r, g, b] = member(json, key, Json::numbers, [default; 3])?;
    Ok(Color::from_linear([r, g, b, 1.0].map(|part| part.max(0.0))))
}

fn share(json: &Json<'_>, key: &str) -> Result<f32> {
    Ok(member(json, key, Json::number, 0.0)?.clamp(0.0, 1.0))
}

impl Document<'_> {
    /// What a material's extensions add to it. `sets` gathers the coordinates that it reads.
    pub fn finish(&mut self, json: &Json<'_>, sets: &mut Vec<u32>) -> Result<Finish> {
        let [ior, specular, transmission, volume, coat, sheen] =
            ["ior", "specular", "transmission", "volume", "clearcoat", "sheen"]
                .map(|name| extension(json, &format!("KHR_materials_{name}")));
        let coat_normals = coat.get("clearcoatNormalTexture");
        let distance = member(&volume, "attenuationDistance", Json::number, 0.0)?;
        let mut map = |json: &Json<'_>, key: &str| self.texture(&json.get(key), sets);
        Ok(Finish {
            ior: member(&ior, "ior", Json::number, 1.5)?,
            specular: factor(&specular, "specularFactor")?,
            specular_map: map(&specular, "specularTexture")?,
            specular_color: color(&specular, "specularColorFactor", 1.0)?,
            specular_color_map: map(&specular, "specularColorTexture")?,
            transmission: share(&transmission, "transmissionFactor")?,
            transmission_map: map(&transmission, "transmissionTexture")?,
            thickness: member(&volume, "thicknessFactor", Json::number, 0.0)?.max(0.0),
            thickness_map: map(&volume, "thicknessTexture")?,
            attenuation_color: color(&volume, "attenuationColor", 1.0)?,
            attenuation_distance: if distance > 0.0 { distance } else { f32::INFINITY },
            clearcoat: share(&coat, "clearcoatFactor")?,
            clearcoat_map: map(&coat, "clearcoatTexture")?,
            clearcoat_roughness: share(&coat, "clearcoatRoughnessFactor")?,
            clearcoat_roughness_map: map(&coat, "clearcoatRoughnessTexture")?,
            clearcoat_normal_map: map(&coat, "clearcoatNormalTexture")?,
            clearcoat_normal_scale: member(&coat_normals, "scale", Json::number, 1.0)?,
            sheen: color(&sheen, "sheenColorFactor", 0.0)?,
            sheen_map: map(&sheen, "sheenColorTexture")?,
            sheen_roughness: share(&sheen, "sheenRoughnessFactor")?,
            sheen_roughness_map: map(&sheen, "sheenRoughnessTexture")?,
        })
    }

    /// Gives a material the look of `KHR_materials_pbrSpecularGlossiness`. That is exactly a
    /// non-metal of infinite index, whose reflections have the specular colour.
    pub fn specular_glossiness(
        &mut self,
        json: &Json<'_>,
        material: &mut Material,
        sets: &mut Vec<u32>,
    ) -> Result<()> {
        let diffuse = member(json, "diffuseFactor", Json::numbers::<4>, [1.0; 4])?;
        material.color = Color::from_linear(diffuse.map(|part| part.clamp(0.0, 1.0)));
        material.color_map = self.texture(&json.get("diffuseTexture"), sets)?;
        let (glossiness, map) =
            (factor(json, "glossinessFactor")?, json.get("specularGlossinessTexture"));
        let map = self.texture(&map, sets)?;
        (material.metallic, material.roughness) =
            (0.0, if map.is_some() { 1.0 } else { 1.0 - glossiness });
        if let Some(map) = &map {
            let (width, height) = (map.image.width(), map.image.height());
            self.source.spend_image("a map of roughness", width, height)?;
            let rough = |&[.., gloss]: &[u8; 4]| {
                [0, 255 - (f32::from(gloss) * glossiness).round() as u8, 0, 255]
            };
            let pixels = map.image.pixels().as_chunks().0.iter().flat_map(rough).collect();
            material.metallic_roughness_map =
                Some(Texture { image: Image::new(width, height, pixels)?, ..map.clone() });
        }
        let finish = material.finish_mut();
        (finish.ior, finish.specular_color_map) = (0.0, map);
        finish.specular_color = color(json, "specularFactor", 1.0)?;
        Ok(())
    }
}
