//! Plans the drawing of meshes.

use std::sync::Arc;

use glam::{Affine2, Mat4, Vec2, Vec4, Vec4Swizzles};

use super::camera::Camera;
use super::gl::{Buffer, Raster, Sampler, Texture};
use super::plan::{ATLAS, Batch, ENVIRONMENT, MATERIAL_MAPS, Planner, SCREEN};
use super::shader::Features;
use super::store::pack_environment;
use crate::draw::{self, AlphaMode, Command, Material, MeshDraw, Role, Topology};
use crate::error::Result;
use crate::math::Rect;
use crate::math::hash::FastMap;
use crate::math::portable::PortableMatrix;
use crate::render::passes::Output;
use crate::render::pose::extent;
use crate::render::shading::{Layers, SOLID_GROUND, line_width, point_size};

/// Where the rows of the first map start among the uniforms, as in `mesh.glsl`.
const MAP_ROWS: usize = 13;

/// What the instances of one draw call have in common. Colours, factors, poses and runs of
/// vertices may all differ.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct MeshKey {
    shape: Texture,
    buffer: Buffer,
    indices: [u32; 2],
    features: Features,
    raster: Raster,
    maps: Vec<(usize, Texture, u8, [u32; 6])>,
}

/// The batches of solid meshes that later meshes may still join, since depth orders them.
#[derive(Default)]
pub(super) struct Solids {
    by_key: FastMap<MeshKey, usize>,
    /// By a mesh's address, the command that last drew it. Most instances are just like that one.
    latest: FastMap<usize, (usize, Shading)>,
}

impl Solids {
    pub fn clear(&mut self) {
        self.by_key.clear();
        self.latest.clear();
    }
}

/// The batch that an instance joins, and what its record says of its material.
#[derive(Clone, Copy)]
struct Shading {
    batch: usize,
    texels: [Vec4; 3],
}

fn is_mirrored(draw: &MeshDraw) -> bool {
    draw.transform.matrix3.portable_determinant() < 0.0
}

/// Whether two draws of one solid mesh differ only in their places and poses.
fn are_alike(a: &MeshDraw, b: &MeshDraw) -> bool {
    let kind = |draw: &MeshDraw| {
        (draw.role, draw.joints.is_empty(), draw.weights.is_empty(), is_mirrored(draw))
    };
    kind(a) == kind(b) && a.part == b.part && a.material == b.material
}

/// A material's maps in the order of `mesh.frag`, each with whether it holds colours.
fn maps_of(material: &Material) -> [(&Option<draw::Texture>, bool); MATERIAL_MAPS] {
    let finish = material.finish();
    [
        (&material.color_map, true),
        (&material.metallic_roughness_map, false),
        (&material.normal_map, false),
        (&material.occlusion_map, false),
        (&material.emissive_map, true),
        (&finish.specular_map, false),
        (&finish.specular_color_map, true),
        (&finish.clearcoat_map, false),
        (&finish.clearcoat_roughness_map, false),
        (&finish.clearcoat_normal_map, false),
        (&finish.sheen_map, true),
        (&finish.sheen_roughness_map, false),
        (&finish.transmission_map, false),
        (&finish.thickness_map, false),
    ]
}

/// What a mesh's material and role need of the shaders.
fn surface_features(draw: &MeshDraw) -> Features {
    let (data, material, lit) = (draw.mesh.data(), &draw.material, draw.is_lit());
    let smooth = lit && !data.normals.is_empty();
    let finish = material.finish.as_deref().filter(|_| lit);
    Features::LINES.when(data.topology == Topology::Lines)
        | Features::POINTS.when(data.topology == Topology::Points)
        | Features::LIT.when(lit)
        | Features::NORMALS.when(smooth)
        | Features::TANGENTS.when(smooth && material.has_normal_map() && !data.tangents.is_empty())
        | Features::MASKED.when(matches!(material.alpha_mode, AlphaMode::Mask(_)))
        | Features::BLENDED.when(material.alpha_mode == AlphaMode::Blend)
        | Features::FINISH.when(finish.is_some())
        | Features::COAT.when(finish.is_some_and(|finish| finish.clearcoat > 0.0))
        | Features::SHEEN
            .when(finish.is_some_and(|finish| finish.sheen.to_array()[..3] != [0.0; 3]))
        | Features::GLASS.when(draw.is_glass())
        | Features::BACKDROP.when(!draw.backdrop.is_empty())
        | Features::GROUND.when(draw.role == Role::Ground)
        | Features::ERASER.when(draw.role == Role::Eraser)
        | Features::SKY.when(draw.role == Role::Sky)
        | Features::THINNED.when(matches!(draw.role, Role::Occluder(..16)))
}

/// The colour, the emitted light with the cutoff, and the factors, as `mesh.vert` reads them.
fn material_texels(draw: &MeshDraw, output: Output) -> [Vec4; 3] {
    let material = &draw.material;
    let cutoff = if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 };
    let strength = if material.unlit { 0.0 } else { material.emissive_strength };
    let color = match (draw.role, output) {
        (Role::Ground, Output::Glare) => Vec4::W * material.color.a,
        (Role::Ground, Output::Defocus { .. }) => Vec4::W / SOLID_GROUND,
        _ => material.color.to_linear().into(),
    };
    let metallic =
        if let Role::Occluder(density) = draw.role { density.into() } else { material.metallic };
    [
        color,
        (Vec4::from(material.emissive.to_linear()) * strength).with_w(cutoff),
        Vec4::new(metallic, material.roughness, material.normal_scale, material.occlusion_strength),
    ]
}

impl Planner<'_> {
    /// Plans the command with this index.
    pub fn mesh(&mut self, draw: &MeshDraw, command: usize) -> Result<()> {
        let (data, material) = (draw.mesh.data(), &draw.material);
        let (indices, vertices, blend) = match &draw.part {
            Some(part) => (part.indices.clone(), part.vertices.clone(), part.blend),
            None => (0..data.indices.len() as u32, 0..data.positions.len() as u32, None),
        };
        if indices.len() < data.topology.corners() || vertices.is_empty() {
            return Ok(());
        }
        let weights = &self.drawing.list.weights[draw.weights.clone()];
        let skinned = !draw.joints.is_empty() && !data.influences.is_empty();
        let deformed = Features::SKINNED.when(skinned)
            | Features::MORPHED.when(!weights.is_empty())
            | Features::TWEENED.when(draw.part.is_some());
        if self.wants_bounds() {
            let still = !skinned && weights.is_empty() && data.topology == Topology::Triangles;
            let to_clip = self.camera.to_clip * Mat4::from(draw.transform);
            let corners = draw.mesh.bounds().filter(|_| still).map(|bounds| bounds.corners());
            let corners = corners.map(|corners| corners.map(|corner| to_clip * corner.extend(1.0)));
            self.cover(corners.map_or(SCREEN, |corners| device_bounds(&corners)));
        }
        let address = Arc::as_ptr(&draw.mesh.0) as usize;
        let repeated = self.plan.solids.latest.get(&address).filter(|(earlier, _)| {
            matches!(&self.drawing.commands[*earlier], Command::Mesh(other) if are_alike(draw, other))
        });
        let shading = match repeated {
            Some(&(_, shading)) => shading,
            None => {
                let batch = self.mesh_batch(draw, [indices.start, indices.end], deformed)?;
                let shading = Shading { batch, texels: material_texels(draw, self.drawing.output) };
                if !draw.is_blended() {
                    self.plan.solids.latest.insert(address, (command, shading));
                }
                shading
            }
        };

        let frame = &mut self.plan.frame;
        let morphs = frame.end();
        for (target, weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            frame.words([target as u32, weight.to_bits(), 0, 0]);
        }
        let deform =
            [3 * draw.joints.start as u32, morphs, frame.end() - morphs, self.camera.lights];
        let (towards, share) = blend.unwrap_or((vertices.start, 0.0));
        let levels = self.drawing.passes.backdrop(draw);
        let backdrop = self.pictures.describe(self.drawing.passes, levels, frame);
        self.plan.join(shading.batch);
        let frame = &mut self.plan.frame;
        frame.affine(&draw.transform);
        shading.texels.into_iter().for_each(|texel| frame.floats(texel));
        frame.words([vertices.start, vertices.len() as u32 - 1, towards, share.to_bits()]);
        frame.words(deform);
        if let Some(finish) = &material.finish {
            let layers = Layers::new(finish, draw, self.drawing.list);
            frame.floats((layers.reflectance, finish.specular));
            frame.floats((layers.sheen, finish.sheen_roughness));
            frame.floats((layers.absorption, layers.thickness));
            frame.floats([
                finish.clearcoat,
                finish.clearcoat_roughness,
                finish.clearcoat_normal_scale,
                0.0,
            ]);
            frame.floats([finish.transmission, layers.eta, layers.frosting, 0.0]);
            frame.words([backdrop, levels.len() as u32, 0, 0]);
        }
        Ok(())
    }

    /// The batch that this draw can join, or a new one.
    fn mesh_batch(
        &mut self,
        draw: &MeshDraw,
        mut indices: [u32; 2],
        deformed: Features,
    ) -> Result<usize> {
        let (data, material) = (draw.mesh.data(), &draw.material);
        let (triangles, lit, blend) =
            (data.topology == Topology::Triangles, draw.is_lit(), draw.is_blended());
        let sees_scenery = lit || matches!(draw.role, Role::Ground | Role::Sky);
        let mut features = Features::MESH
            | deformed
            | surface_features(draw)
            | self.camera.features.when(sees_scenery);
        let mut maps = Vec::new();
        for (slot, (map, decodes)) in maps_of(material).into_iter().enumerate() {
            let Some(map) =
                map.as_ref().filter(|_| lit || slot == 0 || (slot == 4 && !material.unlit))
            else {
                continue;
            };
            let (magnify, minify, wrap) = (map.magnify, map.minify, map.wrap);
            let sampler =
                Sampler { magnify, minify, mipmaps: map.mipmaps.filter(minify), wrap, decodes };
            let texture = self.store.image(self.gl, &map.image, sampler, false).texture;
            maps.push((slot, texture, map.uv_set, map.transform.to_cols_array().map(f32::to_bits)));
            features |= Features::map(slot);
        }
        self.need_samples();
        let raster = Raster {
            test_depth: self.need_depth(!blend),
            write_depth: !blend,
            write_color: !matches!(draw.role, Role::Occluder(_)),
            blend,
            // Glass lies on its own eraser, and a ground may lie on a floor.
            decal: draw.is_glass() || draw.role == Role::Ground,
            cull: triangles && !material.double_sided,
            clockwise: is_mirrored(draw) != self.camera.mirrored,
        };
        let (shape, mut buffer) = self.store.mesh(self.gl, &draw.mesh)?;
        if let order @ [_, ..] = self.drawing.passes.sorted(draw) {
            let (faces, sorted) = (extent(draw).0.as_chunks::<3>().0, &mut self.plan.sorted);
            let start = sorted.len() as u32;
            sorted.extend(order.iter().flat_map(|&face| faces[face as usize]));
            (buffer, indices) = (self.plan.sorted_buffer, [start, sorted.len() as u32]);
        }
        let key = MeshKey { shape, buffer, indices, features, raster, maps };
        let known = match &self.plan.blended {
            _ if !blend => self.plan.solids.by_key.get(&key).copied(),
            Some((last, batch)) if *last == key => self.last_batch().filter(|last| last == batch),
            _ => None,
        };
        if let Some(batch) = known {
            return Ok(batch);
        }

        let [first, end] = indices;
        let corners = data.topology.corners() as u32;
        let range = if triangles { first..end } else { first / corners * 6..end / corners * 6 };
        let mut batch = Batch { features, raster, shape: Some(shape), range, ..Batch::default() };
        batch.indices = triangles.then_some(buffer);
        let ([width, height], [_, frame_height]) = (self.drawing.size, self.drawing.list.size);
        let pen = if corners == 1 { point_size(frame_height) } else { line_width(frame_height) };
        let Camera { to_clip, eye, backward, mut surroundings, environment, .. } = self.camera;
        if let Some((map, address)) = self.environment.as_mut().filter(|_| features.lacks_sampler())
        {
            let address = address.get_or_insert_with(|| {
                let address = self.plan.frame.end();
                self.plan.frame.0.append(&mut pack_environment(map).0);
                address
            });
            surroundings[4].w = *address as f32;
        }
        (batch.maps[ATLAS], batch.maps[ENVIRONMENT]) = (self.pictures.atlas(), environment);
        let uniforms = &mut self.plan.uniforms;
        let start = uniforms.len();
        uniforms.extend([to_clip.x_axis, to_clip.y_axis, to_clip.z_axis, to_clip.w_axis]);
        uniforms.extend([eye, backward, Vec4::new(width as f32, height as f32, pen, 0.0) / 2.0]);
        uniforms.extend(surroundings);
        for &(slot, texture, set, transform) in &key.maps {
            let Affine2 { matrix2, translation } =
                Affine2::from_cols_array(&transform.map(f32::from_bits));
            batch.maps[slot] = texture;
            uniforms.resize(start + MAP_ROWS + 2 * slot, Vec4::ZERO);
            uniforms.push(Vec4::from((matrix2.row(0), translation.x, f32::from(set))));
            uniforms.push(Vec4::from((matrix2.row(1), translation.y, 0.0)));
        }
        batch.uniforms = start..uniforms.len();
        let batch = self.plan.draw(batch);
        if blend {
            self.plan.solids.clear();
            self.plan.blended = Some((key, batch));
        } else {
            self.plan.solids.by_key.insert(key, batch);
        }
        Ok(batch)
    }
}

/// The part of the picture that a convex shape with these corners in clip space can touch. Its
/// `min` exceeds its `max` if there is none.
pub(super) fn device_bounds(corners: &[Vec4]) -> Rect {
    if !corners.iter().all(|corner| corner.w > 0.0 && corner.is_finite()) {
        return SCREEN;
    }
    let points = corners.iter().map(|corner| corner.xy() / corner.w);
    let min = points.clone().fold(Vec2::INFINITY, Vec2::min).max(SCREEN.min);
    Rect { min, max: points.fold(Vec2::NEG_INFINITY, Vec2::max).min(SCREEN.max) }
}
