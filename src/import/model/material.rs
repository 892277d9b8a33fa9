//! Materials, textures and images.

use glam::{Affine2, Vec2};

use super::buffer::placed;
use super::document::{Document, extension, member};
use crate::draw::{AlphaMode, Filter, Finish, Image, Material, Mipmaps, Texture, Wrap};
use crate::error::{Error, Result};
use crate::import::source::{Json, Reference};
use crate::math::Color;
use crate::math::color::WHITE;

pub(super) fn factor(json: &Json<'_>, key: &str) -> Result<f32> {
    Ok(member(json, key, Json::number, 1.0)?.clamp(0.0, 1.0))
}

impl<'a> Document<'a> {
    /// Makes room for the file's materials under their own indices, and then glTF's default.
    pub fn reserve_materials(&mut self) -> Result<()> {
        self.source.spend("materials", self.materials.len(), size_of::<Material>())?;
        self.builder.data.materials = vec![Material::metal(WHITE, 1.0); self.materials.len() + 1];
        Ok(())
    }

    /// The index of the material at `reference`, and which `TEXCOORD` sets it reads as its two.
    pub fn material(&mut self, reference: &Json<'_>) -> Result<(usize, [u32; 2])> {
        let Some((index, json)) = reference.optional(|at| self.materials.at(at))? else {
            return Ok((self.materials.len(), [0, 1]));
        };
        if let Some(&sets) = self.materials.made.get(&index) {
            return Ok((index, sets));
        }
        // Beside specular-glossiness, the metallic-roughness part is only a fallback.
        let glossy = extension(&json, "KHR_materials_pbrSpecularGlossiness");
        let pbr = if glossy.exists() { &glossy } else { &json }.get("pbrMetallicRoughness");
        let (normal, occlusion) = (json.get("normalTexture"), json.get("occlusionTexture"));
        let color = member(&pbr, "baseColorFactor", Json::numbers::<4>, [1.0; 4])?;
        let [r, g, b] = member(&json, "emissiveFactor", Json::numbers::<3>, [0.0; 3])?;
        let brightness = r.max(g).max(b).max(1.0);
        let strength = extension(&json, "KHR_materials_emissive_strength");
        let strength = member(&strength, "emissiveStrength", Json::number, 1.0)?.max(0.0);
        let alpha_mode = match member(&json, "alphaMode", Json::text, "OPAQUE")? {
            "OPAQUE" => AlphaMode::Opaque,
            "MASK" => AlphaMode::Mask(member(&json, "alphaCutoff", Json::number, 0.5)?),
            "BLEND" => AlphaMode::Blend,
            other => {
                self.source.warn(format!("{} has the unknown alpha mode {other}", json.place()));
                AlphaMode::Opaque
            }
        };
        let mut sets = Vec::new();
        let mut material = Material {
            color: Color::from_linear(color.map(|part| part.clamp(0.0, 1.0))),
            metallic: factor(&pbr, "metallicFactor")?,
            roughness: factor(&pbr, "roughnessFactor")?,
            emissive: Color::from_linear(
                [r, g, b, brightness].map(|part| part.max(0.0) / brightness),
            ),
            emissive_strength: (strength * brightness).min(f32::MAX),
            alpha_mode,
            double_sided: member(&json, "doubleSided", Json::flag, false)?,
            unlit: extension(&json, "KHR_materials_unlit").exists(),
            color_map: self.texture(&pbr.get("baseColorTexture"), &mut sets)?,
            emissive_map: self.texture(&json.get("emissiveTexture"), &mut sets)?,
            normal_map: self.texture(&normal, &mut sets)?,
            normal_scale: member(&normal, "scale", Json::number, 1.0)?,
            metallic_roughness_map: self
                .texture(&pbr.get("metallicRoughnessTexture"), &mut sets)?,
            occlusion_map: self.texture(&occlusion, &mut sets)?,
            occlusion_strength: factor(&occlusion, "strength")?,
            finish: None,
        };
        let finish = self.finish(&json, &mut sets)?;
        material.finish = (finish != Finish::default()).then(|| finish.into());
        if glossy.exists() {
            self.specular_glossiness(&glossy, &mut material, &mut sets)?;
        }
        let first = sets.first().copied().unwrap_or(0);
        let sets = [first, sets.get(1).copied().unwrap_or(u32::from(first == 0))];
        self.builder.data.materials[index] = material;
        self.materials.made.insert(index, sets);
        Ok((index, sets))
    }

    /// The texture that `info` describes. `sets` gathers the coordinates that its material reads.
    pub fn texture(&mut self, info: &Json<'_>, sets: &mut Vec<u32>) -> Result<Option<Texture>> {
        if !info.exists() {
            return Ok(None);
        }
        let (_, json) = self.textures.at(&info.get("index"))?;
        let webp = extension(&json, "EXT_texture_webp").get("source");
        let image = if cfg!(feature = "webp") && webp.exists() { self.image(&webp)? } else { None };
        let image = match (image, json.get("source")) {
            (None, plain) if plain.exists() => self.image(&plain)?,
            (None, _) if !(cfg!(feature = "webp") && webp.exists()) => {
                self.source.warn(format!("{} has no image that can be read", json.place()));
                None
            }
            (image, _) => image,
        };
        let Some(mut texture) = image.map(Texture::from) else { return Ok(None) };

        if let Some((_, sampler)) = json.get("sampler").optional(|at| self.samplers.at(at))? {
            let code = |key| member(&sampler, key, Json::integer::<i64>, 0);
            let wrap = |code| match code {
                33071 => Wrap::Clamp,
                33648 => Wrap::Mirror,
                _ => Wrap::Repeat,
            };
            let filter = |nearest| if nearest { Filter::Nearest } else { Filter::Smooth };
            texture.wrap = [wrap(code("wrapS")?), wrap(code("wrapT")?)];
            texture.magnify = filter(code("magFilter")? == 9728);
            let minify = code("minFilter")?;
            texture.minify = filter([9728, 9984, 9986].contains(&minify));
            texture.mipmaps = match minify {
                9728 | 9729 => Mipmaps::None,
                9984 | 9985 => Mipmaps::Nearest,
                _ => Mipmaps::Smooth,
            };
        }

        let moved = extension(info, "KHR_texture_transform");
        let scale = Vec2::from(member(&moved, "scale", Json::numbers, [1.0; 2])?);
        let offset = Vec2::from(member(&moved, "offset", Json::numbers, [0.0; 2])?);
        // The angle is anticlockwise as the picture is seen, and v points down.
        let angle = -member(&moved, "rotation", Json::number, 0.0)?;
        texture.transform = Affine2::from_scale_angle_translation(scale, angle, offset);

        let set =
            member(&moved, "texCoord", Json::integer, member(info, "texCoord", Json::integer, 0)?)?;
        if !sets.contains(&set) {
            sets.push(set);
        }
        let Some(uv_set) = sets.iter().take(2).position(|&known| known == set) else {
            let place = info.place();
            self.source.warn(format!("{place} needs a third set of coordinates, and is left out"));
            return Ok(None);
        };
        Ok(Some(Texture { uv_set: uv_set as u8, ..texture }))
    }

    /// The image at `reference`, unless it is missing or damaged, which is worth a warning.
    fn image(&mut self, reference: &Json<'_>) -> Result<Option<Image>> {
        let (index, json) = self.images.at(reference)?;
        if let Some(image) = self.images.made.get(&index) {
            return Ok(image.clone());
        }
        let (uri, view) = (json.get("uri"), json.get("bufferView"));
        let decoded = if view.exists() {
            Image::read(&self.view(&view)?.0, self.source)
        } else if let Some(text) = uri.optional(Json::text)? {
            match self.source.follow(text) {
                // Exporters leave paths on the artist's own disk, which are only left out.
                Err(refused @ Error::Unsupported { .. })
                    if matches!(Reference::parse(text), Reference::Relative(_)) =>
                {
                    return Err(placed(refused, &uri));
                }
                found => found.and_then(|bytes| Image::read(&bytes, self.source)),
            }
        } else {
            Err(Error::damaged("it", "has neither a URI nor a buffer view"))
        };
        let image = match decoded {
            Ok(image) => Some(image),
            Err(error) if matches!(error.cause(), Error::Limit { .. }) => return Err(error),
            Err(error) => {
                self.source.warn(format!("the texture {} is left out: {error}", json.place()));
                None
            }
        };
        self.images.made.insert(index, image.clone());
        Ok(image)
    }
}
