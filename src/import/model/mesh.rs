//! Meshes, their instances on nodes, and their variants.

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::accessor::Numbers;
use super::document::{Document, extension, name_of};
use crate::draw::Mesh;
use crate::error::{Error, Result};
use crate::graphics::rig::{Owner, Part};
use crate::import::source::{Json, Limit};
use crate::math::portable::PortableVec4;

/// A mesh's primitives.
#[derive(Clone)]
pub(super) struct Shape(Vec<Primitive>);

#[derive(Clone)]
struct Primitive {
    mesh: Mesh,
    material: usize,
    /// Its mesh and material in each of the file's variants; empty if none changes them.
    variants: Vec<(Mesh, usize)>,
}

impl Shape {
    pub fn morph_targets(&self) -> usize {
        self.0.iter().map(|part| part.mesh.data().morph_targets.len()).max().unwrap_or(0)
    }

    fn vertices(&self) -> usize {
        self.0.iter().map(|part| part.mesh.data().positions.len()).sum()
    }
}

impl<'a> Document<'a> {
    pub fn read_meshes(&mut self) -> Result<()> {
        self.reserve_materials()?;
        for json in extension(&self.root, "KHR_materials_variants").get("variants").items()? {
            let name = Some(name_of(&json).to_owned()).filter(|name| !name.is_empty());
            self.builder.data.add_variant(name);
        }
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
            let instances = self.instances(&json, &shape, each)?;
            for Primitive { mesh, material, variants } in &shape.0 {
                if let Some(skin) = skin.filter(|_| mesh.0.joint_count > joints) {
                    let what = format!("a joint index in meshes[{index}], on {},", json.place());
                    self.add_joints(skin, mesh.0.joint_count, what)?;
                }
                let size = size_of::<(usize, Mesh, usize)>();
                self.source.spend(
                    json.place(),
                    variants.len().saturating_mul(instances.len()),
                    size,
                )?;
                let data = &mut self.builder.data;
                for &instance in &instances {
                    for (variant, (mesh, material)) in data.variants.iter_mut().zip(variants) {
                        variant.parts.push((data.parts.len(), mesh.clone(), *material));
                    }
                    data.parts.push(Part {
                        node,
                        mesh: mesh.clone(),
                        material: *material,
                        skin,
                        instance,
                    });
                }
            }
        }
        Ok(())
    }

    /// Where a node's copies of its mesh lie, by `EXT_mesh_gpu_instancing`. Each costs `bytes` for
    /// each primitive.
    fn instances(
        &mut self,
        node: &Json<'a>,
        shape: &Shape,
        bytes: usize,
    ) -> Result<Vec<Option<Affine3A>>> {
        let attributes = extension(node, "EXT_mesh_gpu_instancing").get("attributes");
        let mut read = |name, width| attributes.get(name).optional(|at| self.numbers(at, &[width]));
        let lists = [read("TRANSLATION", 3)?, read("ROTATION", 4)?, read("SCALE", 3)?];
        let mut counts = lists.iter().flatten().map(|list| list.len());
        let Some(count) = counts.next() else { return Ok(vec![None]) };
        if counts.any(|other| other != count) {
            return Err(attributes.damaged("do not all have the same number of instances"));
        }
        if attributes.members()?.any(|(name, _)| name.starts_with("_COLOR")) {
            self.source.warn("the colours of instances are not supported, and are ignored");
        }
        let more = shape.vertices().saturating_mul(count.saturating_sub(1));
        self.count(Limit::Vertices, "the number of vertices, over all instances,", more)?;
        self.source.spend(attributes.place(), count, bytes * shape.0.len().max(1))?;
        let [positions, rotations, scales] = &lists;
        let instance = |index: usize| {
            let vector = |list: &Option<Numbers>, or| {
                list.as_ref().map_or(or, |list| Vec3::from_slice(list.get(index)))
            };
            let rotation =
                rotations.as_ref().map_or(Vec4::W, |list| Vec4::from_slice(list.get(index)));
            let rotation = Quat::from_vec4(rotation.portable_try_normalize().unwrap_or(Vec4::W));
            Some(Affine3A::from_scale_rotation_translation(
                vector(scales, Vec3::ONE),
                rotation,
                vector(positions, Vec3::ZERO),
            ))
        };
        Ok((0..count).map(instance).collect())
    }

    /// Fills a skin out to `count` joints with its first, for a mesh whose indices run past its end.
    fn add_joints(&mut self, skin: usize, count: usize, what: String) -> Result<()> {
        let skin = &mut self.builder.data.skins[skin];
        let flaw = Error::out_of_range(what, count as u64 - 1, skin.joints.len() as u64);
        let Some((&joint, &bind)) = skin.joints.first().zip(skin.inverse_binds.first()) else {
            return Err(flaw);
        };
        if count > skin.joints.len() {
            self.source.spend("a skin", count, 3 * size_of::<Affine3A>())?;
            self.source.warn(format!("{flaw}, so the first joint stands in"));
            skin.joints.resize(count, joint);
            skin.inverse_binds.resize(count, bind);
        }
        Ok(())
    }

    fn shape(&mut self, index: usize, json: &Json<'a>) -> Result<Shape> {
        if let Some(shape) = self.meshes.made.get(&index).cloned() {
            self.count(
                Limit::Vertices,
                "the number of vertices, over all instances,",
                shape.vertices(),
            )?;
            return Ok(shape);
        }
        let mut shape = Shape(Vec::new());
        for primitive in json.get("primitives").items()? {
            let (material, uv_sets) = self.material(&primitive.get("material"))?;
            if let Some(mesh) = self.primitive(&primitive, uv_sets)? {
                let variants = self.variants(&primitive, (&mesh, material, uv_sets))?;
                shape.0.push(Primitive { mesh, material, variants });
            }
        }
        self.meshes.made.insert(index, shape.clone());
        Ok(shape)
    }

    /// A primitive's mesh and material in each variant, or nothing if they are always `usual`.
    fn variants(
        &mut self,
        primitive: &Json<'a>,
        usual: (&Mesh, usize, [u32; 2]),
    ) -> Result<Vec<(Mesh, usize)>> {
        let (mut variants, count) = (Vec::new(), self.builder.data.variants.len());
        for mapping in extension(primitive, "KHR_materials_variants").get("mappings").items()? {
            self.source.spend(
                mapping.place(),
                count - variants.len(),
                size_of::<(Mesh, usize)>(),
            )?;
            variants.resize(count, (usual.0.clone(), usual.1));
            // A mesh keeps only the two sets of coordinates that its material reads.
            let (material, uv_sets) = self.material(&mapping.get("material"))?;
            let other = if uv_sets == usual.2 { None } else { self.primitive(primitive, uv_sets)? };
            for variant in mapping.get("variants").items()? {
                variants[variant.index(count)?] =
                    (other.as_ref().unwrap_or(usual.0).clone(), material);
            }
        }
        Ok(variants)
    }

    /// How many morph targets the mesh on `node` has. Meshes have been read.
    pub fn morph_targets(&self, node: usize) -> usize {
        let mesh = self.nodes.items[node].get("mesh").index(self.meshes.len()).ok();
        mesh.and_then(|mesh| self.meshes.made.get(&mesh)).map_or(0, Shape::morph_targets)
    }
}
