//! Meshes, and their instances on nodes.

use glam::Affine3A;

use super::document::Document;
use crate::draw::Mesh;
use crate::error::{Error, Result};
use crate::graphics::rig::{Owner, Part};
use crate::import::source::{Json, Limit};

/// A mesh's primitives, each with its material.
#[derive(Clone)]
pub(super) struct Shape(Vec<(Mesh, usize)>);

impl Shape {
    pub fn morph_targets(&self) -> usize {
        self.0.iter().map(|(mesh, _)| mesh.data().morph_targets.len()).max().unwrap_or(0)
    }
}

impl<'a> Document<'a> {
    pub fn read_meshes(&mut self) -> Result<()> {
        self.reserve_materials()?;
        for node in 0..self.nodes.len() {
            let json = self.nodes.items[node].clone();
            let skin = json.get("skin").optional(|skin| skin.index(self.skins.len()))?;
            let Some((index, mesh)) = json.get("mesh").optional(|at| self.meshes.at(at))? else {
                continue;
            };
            let shape = self.shape(index, &mesh)?;
            let joints = skin.map_or(0, |skin| self.builder.data.skins[skin].joints.len());
            // Each instance copies its joints and weights into every frame's draw list.
            let each =
                size_of::<Part>() + joints * size_of::<Affine3A>() + shape.morph_targets() * 4;
            self.source.spend(json.place(), shape.0.len(), each)?;

            let own = json.get("weights");
            let weights = if own.exists() { own } else { mesh.get("weights") };
            let weights =
                weights.items()?.take(shape.morph_targets()).map(|weight| weight.number());
            let weights: Vec<_> = weights.collect::<Result<_>>()?;
            if !weights.is_empty() {
                self.builder.rest_values.push((Owner::Morph(node), weights));
            }
            for (mesh, material) in shape.0 {
                if skin.is_some() && mesh.0.joint_count > joints {
                    let what = format!("a joint index in meshes[{index}], on {},", json.place());
                    return Err(Error::out_of_range(
                        what,
                        mesh.0.joint_count as u64 - 1,
                        joints as u64,
                    ));
                }
                self.builder.data.parts.push(Part { node, mesh, material, skin });
            }
        }
        Ok(())
    }

    fn shape(&mut self, index: usize, json: &Json<'a>) -> Result<Shape> {
        if let Some(shape) = self.meshes.made.get(&index).cloned() {
            let vertices = shape.0.iter().map(|(mesh, _)| mesh.data().positions.len()).sum();
            self.count(Limit::Vertices, "the number of vertices, over all instances,", vertices)?;
            return Ok(shape);
        }
        let mut shape = Shape(Vec::new());
        for primitive in json.get("primitives").items()? {
            let (material, uv_sets) = self.material(&primitive.get("material"))?;
            shape.0.extend(self.primitive(&primitive, uv_sets)?.map(|mesh| (mesh, material)));
        }
        self.meshes.made.insert(index, shape.clone());
        Ok(shape)
    }

    /// How many morph targets the mesh on `node` has. Meshes have been read.
    pub fn morph_targets(&self, node: usize) -> usize {
        let mesh = self.nodes.items[node].get("mesh").index(self.meshes.len()).ok();
        mesh.and_then(|mesh| self.meshes.made.get(&mesh)).map_or(0, Shape::morph_targets)
    }
}
