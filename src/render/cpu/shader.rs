//! Colours the fragments of a mesh.
//!
//! Each step runs over several vectors before the next begins. Its loop is then short enough for
//! the processor to overlap one vector's divisions and texture reads with another's.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use super::facet::{Facet, Weights};
use super::lanes::{Rgba, V3, decode, encode, premultiply, splat, splat4, unit};
use super::lighting::{Surface, illuminate};
use super::queue::Queue;
use super::texture::{RUN, Sampler};
use super::tile::{Colors, Fragment};
use crate::draw::{AlphaMode, LightSource, Texture};
use crate::math::color::WHITE;

pub(super) struct Shader<S: Simd> {
    queue: Queue,
    sampler: Sampler<S>,
    weights: [Weights<S>; RUN],
    colors: [Rgba<S>; RUN],
    texels: [Rgba<S>; RUN],
    surfaces: [Surface<S>; RUN],
}

#[simd]
fn read<S: Simd>(
    s: S,
    sampler: &mut Sampler<S>,
    facet: &Facet<'_>,
    texture: &Texture,
    weights: &[Weights<S>],
    texels: &mut [Rgba<S>],
) {
    let uvs @ [a, b, c] = facet.uvs(texture);
    let together = if facet.steady { RUN } else { 1 };
    for (weights, texels) in weights.chunks(together).zip(texels.chunks_mut(together)) {
        for (at, coordinates) in weights.iter().zip(&mut sampler.coordinates) {
            *coordinates = [at.at(a.x, b.x, c.x), at.at(a.y, b.y, c.y)];
        }
        sampler.read(s, texture, facet.slopes(&weights[0], &uvs), texels);
    }
}

impl<S: Simd> Shader<S> {
    pub fn new(s: S) -> Self {
        let colors = [splat4(s, [0.0; 4]); RUN];
        Self {
            queue: Queue::new(),
            sampler: Sampler::new(s),
            weights: [Weights::new(s); RUN],
            colors,
            texels: colors,
            surfaces: [Surface::new(s); RUN],
        }
    }

    /// Blends a primitive's fragments into the tile. They lose the samples that a mask cuts out.
    #[simd]
    pub fn paint(
        &mut self,
        s: S,
        facet: &Facet<'_>,
        lights: &[LightSource],
        fragments: &mut [Fragment],
        tile: &mut Colors<S>,
    ) {
        tile.wake(s);
        let lights = &lights[facet.view.lights.clone()];
        let vectors = self.queue.pack(s, fragments);
        for first in (0..vectors).step_by(RUN) {
            let count = RUN.min(vectors - first);
            for (index, weights) in self.weights[..count].iter_mut().enumerate() {
                *weights = facet.weights(self.queue.positions(s, first + index));
            }
            let linear = self.base_colors(s, facet, count);
            if facet.look.lit {
                self.describe(s, facet, count);
                illuminate(s, &mut self.surfaces[..count], lights);
            }
            for (index, (base, surface)) in
                self.colors[..count].iter().zip(&self.surfaces).enumerate()
            {
                let V3 { x, y, z } = if facet.look.lit { surface.light } else { V3::rgb(base) };
                let color = match linear {
                    true => [encode(x), encode(y), encode(z), base[3]],
                    false => [unit(x), unit(y), unit(z), base[3]],
                };
                self.queue.set_colors(first + index, &color);
            }
        }

        let mut next = 0;
        for fragment in fragments {
            let [r, g, b, a] = self.queue.unpack(s, *fragment, &mut next);
            match facet.draw.material.alpha_mode {
                AlphaMode::Opaque => tile.cover(s, *fragment, V3 { x: r, y: g, z: b }),
                AlphaMode::Mask(cutoff) => {
                    // The margin lets an alpha of one pass a cutoff of one after rounding.
                    let solid = a.simd_ge(cutoff - 1e-6).to_bitmask() as u32;
                    fragment.samples &= Fragment::samples_of(solid);
                    tile.cover(s, *fragment, V3 { x: r, y: g, z: b });
                }
                AlphaMode::Blend => tile.blend(s, *fragment, &premultiply([r, g, b, unit(a)])),
            }
        }
    }

    /// Sets the base colours, and says whether they are in linear light. An unlit colour that
    /// needs no arithmetic stays in sRGB, and so comes out exactly as given.
    #[inline(always)]
    fn base_colors(&mut self, s: S, facet: &Facet<'_>, count: usize) -> bool {
        let (material, tints) = (&facet.draw.material, facet.colors());
        let (weights, colors) = (&self.weights[..count], &mut self.colors[..count]);
        let white = material.color.with_alpha(1.0) == WHITE;
        let linear = facet.look.lit || tints.is_some() || (material.color_map.is_some() && !white);
        let factor @ [r, g, b, a] =
            if linear { facet.look.base } else { material.color.to_array() };
        match &material.color_map {
            Some(texture) => {
                read(s, &mut self.sampler, facet, texture, weights, colors);
                for color in colors.iter_mut() {
                    color[3] *= a;
                    if linear {
                        *color = [
                            decode(color[0]) * r,
                            decode(color[1]) * g,
                            decode(color[2]) * b,
                            color[3],
                        ];
                    }
                }
            }
            None => colors.fill(splat4(s, factor)),
        }
        if let Some([a, b, c]) = tints {
            for (at, color) in weights.iter().zip(colors) {
                for (part, value) in color.iter_mut().enumerate() {
                    *value *= at.at(a[part], b[part], c[part]);
                }
            }
        }
        linear
    }

    /// Fills in the surfaces for lighting.
    #[inline(always)]
    fn describe(&mut self, s: S, facet: &Facet<'_>, count: usize) {
        let (material, view) = (&facet.draw.material, facet.view);
        let (weights, surfaces) = (&self.weights[..count], &mut self.surfaces[..count]);
        let texels = &mut self.texels[..count];
        let normals = facet.normals();
        let flat = V3::splat(s, if normals.is_none() { facet.plane_normal() } else { Vec3::ZERO });
        let eye = V3::splat(s, view.eye);
        if let Some(texture) = &material.metallic_roughness_map {
            read(s, &mut self.sampler, facet, texture, weights, texels);
        }
        for (index, (at, surface)) in weights.iter().zip(surfaces.iter_mut()).enumerate() {
            surface.position = at.vector(&facet.positions);
            surface.to_eye =
                if view.perspective { (eye - surface.position).normalize() } else { eye };
            surface.normal = match &normals {
                Some(normals) => at.vector(normals).normalize(),
                None => flat,
            };
            surface.occlusion = splat(s, 1.0);
            surface.light = V3::splat(s, facet.look.emissive);
            let (mut metallic, mut roughness) =
                (splat(s, material.metallic), splat(s, material.roughness));
            if material.metallic_roughness_map.is_some() {
                (metallic, roughness) = (metallic * texels[index][2], roughness * texels[index][1]);
            }
            surface.set_material(s, V3::rgb(&self.colors[index]), unit(metallic), roughness);
        }
        if let Some(texture) = &material.normal_map {
            read(s, &mut self.sampler, facet, texture, weights, texels);
            bend_normals(s, facet, texture, weights, texels, surfaces);
        }
        if facet.back {
            for surface in surfaces.iter_mut() {
                surface.normal = surface.normal * splat(s, -1.0);
            }
        }
        if let Some(texture) = &material.occlusion_map {
            read(s, &mut self.sampler, facet, texture, weights, texels);
            for (surface, texel) in surfaces.iter_mut().zip(texels.iter()) {
                surface.occlusion = (texel[0] - 1.0) * material.occlusion_strength + 1.0;
            }
        }
        if let Some(texture) = &material.emissive_map {
            read(s, &mut self.sampler, facet, texture, weights, texels);
            for (surface, texel) in surfaces.iter_mut().zip(texels.iter()) {
                surface.light = surface.light * V3::rgb(texel).decode();
            }
        }
    }
}

#[simd]
fn bend_normals<S: Simd>(
    s: S,
    facet: &Facet<'_>,
    texture: &Texture,
    weights: &[Weights<S>],
    texels: &[Rgba<S>],
    surfaces: &mut [Surface<S>],
) {
    let (tangents, scale) = (facet.tangents(), facet.draw.material.normal_scale);
    let [across, up] =
        if tangents.is_none() { facet.texture_axes(texture) } else { [Vec3::ZERO; 2] };
    for ((at, texel), surface) in weights.iter().zip(texels).zip(surfaces) {
        let normal = surface.normal;
        let (tangent, bitangent) = match &tangents {
            Some((tangents, handedness)) => {
                let tangent = perpendicular(at.vector(tangents), normal);
                (tangent, normal.cross(tangent) * splat(s, *handedness))
            }
            None => (
                perpendicular(V3::splat(s, across), normal),
                perpendicular(V3::splat(s, up), normal),
            ),
        };
        let (x, y) = ((texel[0] * 2.0 - 1.0) * scale, (texel[1] * 2.0 - 1.0) * scale);
        surface.normal =
            (tangent * x + bitangent * y + normal * (texel[2] * 2.0 - 1.0)).normalize();
    }
}

/// The direction nearest to `vector` that is perpendicular to `normal`.
#[inline(always)]
fn perpendicular<S: Simd>(vector: V3<S>, normal: V3<S>) -> V3<S> {
    (vector - normal * vector.dot(normal)).normalize()
}
