//! The properties that `KHR_animation_pointer` can name.

use super::document::Document;
use crate::error::{Error, Result};
use crate::graphics::rig::{Lamp, Lens, Owner, Target, material_values};
use crate::import::source::Json;

/// What a channel animates, and how many numbers that takes.
pub(super) type Aim = Option<(Target, usize)>;

impl Document<'_> {
    /// A node's property by its name in a channel or a pointer, if it is one of the core four.
    pub fn node_property(&self, node: usize, name: &str) -> Aim {
        match name {
            "translation" => Some((Target::Position(node), 3)),
            "rotation" => Some((Target::Rotation(node), 4)),
            "scale" => Some((Target::Scale(node), 3)),
            "weights" => Some((Target::Values(Owner::Morph(node), 0), self.morph_targets(node))),
            _ => None,
        }
    }

    /// The property that the pointer at `json` names. One that has no effect here has no numbers.
    pub fn pointed(&self, json: &Json<'_>) -> Result<Aim> {
        let path: Vec<_> = json.text()?.split('/').collect();
        let index = |text: &str, count: usize| match text.parse::<u64>() {
            Ok(index) if index < count as u64 => Ok(index as usize),
            Ok(index) => Err(Error::out_of_range(
                format!("the index in {}", json.place()),
                index,
                count as u64,
            )),
            Err(_) => Err(json.damaged("has no index where it needs one")),
        };
        let (owner, first, width) = match path[..] {
            ["", "nodes", node, ref rest @ ..] => {
                let node = index(node, self.nodes.len())?;
                match rest {
                    [name] => return Ok(self.node_property(node, name)),
                    ["weights", one] => {
                        (Owner::Morph(node), index(one, self.morph_targets(node))?, 1)
                    }
                    ["extensions", "KHR_node_visibility", "visible"] => {
                        (Owner::Visibility(node), 0, 1)
                    }
                    _ => return Ok(None),
                }
            }
            ["", "materials", material, ref rest @ ..] => {
                use material_values::*;
                let owner = Owner::Material(index(material, self.materials.len())?);
                match rest {
                    ["pbrMetallicRoughness", "baseColorFactor"] => (owner, COLOR, 4),
                    ["pbrMetallicRoughness", "metallicFactor"] => (owner, METALLIC, 1),
                    ["pbrMetallicRoughness", "roughnessFactor"] => (owner, ROUGHNESS, 1),
                    ["emissiveFactor"] => (owner, EMISSIVE, 3),
                    ["extensions", "KHR_materials_emissive_strength", "emissiveStrength"] => {
                        (owner, EMISSIVE_STRENGTH, 1)
                    }
                    ["extensions", extension, name] => {
                        let named =
                            |factor: &(&str, &str, _)| (factor.0, factor.1) == (extension, name);
                        let Some(at) = FINISH_FACTORS.iter().position(named) else {
                            return Ok(None);
                        };
                        let before: usize =
                            FINISH_FACTORS[..at].iter().map(|factor| factor.2).sum();
                        (owner, FINISH + before, FINISH_FACTORS[at].2)
                    }
                    _ => return Ok(None),
                }
            }
            ["", "cameras", camera, kind, name] => {
                let camera = index(camera, self.cameras.len())?;
                let orthographic = self.builder.data.cameras[camera].lens.orthographic;
                let owner = Owner::Camera(camera);
                match name {
                    _ if orthographic != (kind == "orthographic") => return Ok(None),
                    "yfov" | "ymag" => (owner, Lens::FIELD, 1),
                    "znear" => (owner, Lens::NEAR, 1),
                    "zfar" => (owner, Lens::FAR, 1),
                    // The picture's shape decides the width.
                    "aspectRatio" | "xmag" => (owner, 0, 0),
                    _ => return Ok(None),
                }
            }
            ["", "extensions", "KHR_lights_punctual", "lights", light, ref rest @ ..] => {
                let owner = Owner::Light(index(light, self.lights.len())?);
                match rest {
                    ["color"] => (owner, Lamp::COLOR, 3),
                    ["intensity"] => (owner, Lamp::INTENSITY, 1),
                    ["range"] => (owner, Lamp::RANGE, 1),
                    ["spot", "innerConeAngle"] => (owner, Lamp::INNER_CONE, 1),
                    ["spot", "outerConeAngle"] => (owner, Lamp::OUTER_CONE, 1),
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        Ok(Some((Target::Values(owner, first), width)))
    }
}
