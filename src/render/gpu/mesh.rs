//! Plans the drawing of meshes, and writes the lights that they read.

use glam::{Affine2, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::gl::{Raster, Sampler, Texture};
use super::plan::{Batch, Camera, Planner, SCREEN};
use super::shader::Features;
use crate::draw::{AlphaMode, LightSource, MeshDraw, Pass, Topology};
use crate::error::Result;
use crate::math::Rect;
use crate::render::shading::{line_width, point_size};

/// What the instances of one draw call have in common. Colours, factors, poses and runs of
/// vertices may all differ.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct MeshKey {
    shape: Texture,
    indices: [u32; 2],
    features: Features,
    raster: Raster,
    maps: Vec<(usize, Texture, u8, [u32; 6])>,
}

const MAP_FEATURES: [Features; 5] = [
    Features::COLOR_MAP,
    Features::METAL_MAP,
    Features::NORMAL_MAP,
    Features::OCCLUSION_MAP,
    Features::EMISSIVE_MAP,
];

impl Planner<'_> {
    pub fn camera_of(&mut self, pass: &Pass, hosted: bool) -> Camera {
        let (eye, frame) = (pass.eye(), &mut self.plan.frame);
        let lights = &self.list.lights[pass.lights.clone()];
        let address = frame.end();
        frame.words([address + 1, lights.len() as u32, 0, 0]);
        for light in lights {
            let lamp = |color: Vec3, position: Vec3, range: f32, cone| {
                [
                    color.extend(2.0),
                    (position - eye).extend((range * range).recip().min(1e12)),
                    cone,
                ]
            };
            let texels = match *light {
                LightSource::Ambient { sky, ground } => {
                    [sky.extend(0.0), ground.extend(0.0), Vec4::W]
                }
                LightSource::Directional { color, direction } => {
                    [color.extend(1.0), direction.extend(0.0), Vec4::W]
                }
                LightSource::Point { color, position, range } => {
                    lamp(color, position, range, Vec4::W)
                }
                LightSource::Spot { color, position, range, direction, cone: [inner, outer] } => {
                    lamp(
                        color,
                        position,
                        range,
                        direction.extend(-outer) / (inner - outer).max(1e-4),
                    )
                }
            };
            texels.into_iter().for_each(|texel| frame.floats(texel));
        }
        let to_clip = pass.projection * Mat4::from(pass.view);
        let parallel = pass.projection.row(3).xyz() == Vec3::ZERO;
        let backward = pass.view.inverse().transform_vector3(Vec3::Z).normalize_or(Vec3::Z);
        Camera {
            to_clip,
            eye: eye.extend(1.0),
            backward: backward.extend(f32::from(parallel)),
            mirrored: to_clip.as_dmat4().determinant() > 0.0,
            lights: address,
            hosted,
        }
    }

    pub fn mesh(&mut self, draw: &MeshDraw) -> Result<()> {
        let (data, material) = (draw.mesh.data(), &draw.material);
        let (indices, vertices, blend) = match &draw.part {
            Some(part) => (part.indices.clone(), part.vertices.clone(), part.blend),
            None => (0..data.indices.len() as u32, 0..data.positions.len() as u32, None),
        };
        if indices.len() < data.topology.corners() || vertices.is_empty() {
            return Ok(());
        }
        let weights = &self.list.weights[draw.weights.clone()];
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
        let batch = self.mesh_batch(draw, [indices.start, indices.end], deformed)?;

        let frame = &mut self.plan.frame;
        let morphs = frame.end();
        for (target, weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            frame.words([target as u32, weight.to_bits(), 0, 0]);
        }
        let deform =
            [3 * draw.joints.start as u32, morphs, frame.end() - morphs, self.camera.lights];
        let (towards, share) = blend.unwrap_or((vertices.start, 0.0));
        let cutoff = if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 };
        let emissive = Vec4::from(material.emissive.to_linear()) * material.emissive_strength;
        self.plan.join(batch);
        let frame = &mut self.plan.frame;
        frame.affine(&draw.transform);
        frame.floats(material.color.to_linear());
        frame.floats(emissive.with_w(cutoff));
        let (metallic, roughness) = (material.metallic, material.roughness);
        frame.floats([metallic, roughness, material.normal_scale, material.occlusion_strength]);
        frame.words([vertices.start, vertices.len() as u32 - 1, towards, share.to_bits()]);
        frame.words(deform);
        Ok(())
    }

    /// The batch that this draw can join, or a new one.
    fn mesh_batch(
        &mut self,
        draw: &MeshDraw,
        indices: [u32; 2],
        deformed: Features,
    ) -> Result<usize> {
        let (data, material) = (draw.mesh.data(), &draw.material);
        let triangles = data.topology == Topology::Triangles;
        let (lit, blend) = (triangles && !material.unlit, material.alpha_mode == AlphaMode::Blend);
        let tangents = material.normal_map.is_some() && !data.tangents.is_empty();
        let mut features = Features::MESH
            | deformed
            | Features::LINES.when(data.topology == Topology::Lines)
            | Features::POINTS.when(data.topology == Topology::Points)
            | Features::LIT.when(lit)
            | Features::NORMALS.when(lit && !data.normals.is_empty())
            | Features::TANGENTS.when(lit && tangents && !data.normals.is_empty())
            | Features::MASKED.when(matches!(material.alpha_mode, AlphaMode::Mask(_)))
            | Features::BLENDED.when(blend);
        let textures = [
            &material.color_map,
            &material.metallic_roughness_map,
            &material.normal_map,
            &material.occlusion_map,
            &material.emissive_map,
        ];
        let mut maps = Vec::new();
        for (slot, map) in textures.into_iter().enumerate().take(if lit { 5 } else { 1 }) {
            let Some(map) = map else { continue };
            let sampler = Sampler { magnify: map.magnify, minify: map.minify, wrap: map.wrap };
            let texture = self.store.image(self.gl, &map.image, sampler, false).texture;
            maps.push((slot, texture, map.uv_set, map.transform.to_cols_array().map(f32::to_bits)));
            features |= MAP_FEATURES[slot];
        }
        self.need_samples();
        let raster = Raster {
            test_depth: self.need_depth(!blend),
            write_depth: !blend,
            write_color: true,
            blend,
            decal: false,
            cull: triangles && !material.double_sided,
            clockwise: (draw.transform.matrix3.determinant() < 0.0) != self.camera.mirrored,
        };
        let (shape, buffer) = self.store.mesh(self.gl, &draw.mesh)?;
        let key = MeshKey { shape, indices, features, raster, maps };
        let known = match &self.plan.blended {
            _ if !blend => self.plan.solids.get(&key).copied(),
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
        let [width, height] = self.list.size;
        let pen = if corners == 1 { point_size(height) } else { line_width(height) };
        let Camera { to_clip, eye, backward, .. } = self.camera;
        let uniforms = &mut self.plan.uniforms;
        let start = uniforms.len();
        uniforms.extend([to_clip.x_axis, to_clip.y_axis, to_clip.z_axis, to_clip.w_axis]);
        uniforms.extend([eye, backward, Vec4::new(width as f32, height as f32, pen, 0.0) / 2.0]);
        for &(slot, texture, set, transform) in &key.maps {
            let Affine2 { matrix2, translation } =
                Affine2::from_cols_array(&transform.map(f32::from_bits));
            batch.maps[slot] = texture;
            uniforms.resize(start + 7 + 2 * slot, Vec4::ZERO);
            uniforms.push(Vec4::from((matrix2.row(0), translation.x, f32::from(set))));
            uniforms.push(Vec4::from((matrix2.row(1), translation.y, 0.0)));
        }
        batch.uniforms = start..uniforms.len();
        let batch = self.plan.draw(batch);
        if blend {
            self.plan.solids.clear();
            self.plan.blended = Some((key, batch));
        } else {
            self.plan.solids.insert(key, batch);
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
