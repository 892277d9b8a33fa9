//! Reads a material's maps at the points of one triangle.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use super::super::facet::{Facet, Weights};
use super::super::lanes::{Rgba, V3, splat};
use super::super::texture::{Content, RUN, Sampler};
use super::Shader;
use crate::draw::Texture;

impl<S: Simd> Shader<S> {
    /// Applies the maps to so many vectors of points, after those that are waiting.
    #[simd]
    pub(super) fn apply_maps(&mut self, s: S, facet: &Facet<'_>, count: usize) {
        let Self { points, sampler, .. } = self;
        let (weights, texels) = (&self.weights[..count], &mut self.texels[..count]);
        let (material, lanes) = (&facet.subject.draw.material, (points.length..).step_by(8));
        if let Some(texture) = &material.color_map {
            read(s, sampler, facet, (texture, Content::Color), weights, texels);
            for (lane, texel) in lanes.clone().zip(&*texels) {
                points.color.set(lane, points.color.get(s, lane) * V3::rgb(texel));
                points.alpha.set(lane, points.alpha.get(s, lane) * texel[3]);
            }
        }
        if let Some(texture) = &material.emissive_map {
            read(s, sampler, facet, (texture, Content::Color), weights, texels);
            for (lane, texel) in lanes.clone().zip(&*texels) {
                points.emitted.set(lane, V3::rgb(texel));
            }
        }
        if !facet.subject.look.lit {
            return;
        }
        if let Some(texture) = &material.metallic_roughness_map {
            read(s, sampler, facet, (texture, Content::Data), weights, texels);
            for (lane, texel) in lanes.clone().zip(&*texels) {
                points.metallic.set(lane, texel[2]);
                points.roughness.set(lane, texel[1]);
            }
        }
        if let Some(texture) = &material.occlusion_map {
            read(s, sampler, facet, (texture, Content::Data), weights, texels);
            for (lane, texel) in lanes.clone().zip(&*texels) {
                points.occlusion.set(lane, (texel[0] - 1.0) * material.occlusion_strength + 1.0);
            }
        }
        if let Some(texture) = &material.normal_map {
            read(s, sampler, facet, (texture, Content::Data), weights, texels);
            let mut normals = [V3::splat(s, Vec3::ZERO); RUN];
            for (lane, normal) in lanes.clone().zip(&mut normals[..count]) {
                *normal = points.normal.get(s, lane).normalize();
            }
            bend_normals(s, facet, (texture, material.normal_scale), weights, texels, &mut normals);
            for (lane, normal) in lanes.zip(&normals[..count]) {
                points.bent_normal.set(lane, *normal);
            }
        }
    }
}

#[simd]
pub(super) fn read<S: Simd>(
    s: S,
    sampler: &mut Sampler<S>,
    facet: &Facet<'_>,
    (texture, content): (&Texture, Content),
    weights: &[Weights<S>],
    texels: &mut [Rgba<S>],
) {
    let uvs @ [a, b, c] = facet.uvs(texture);
    let together = if facet.is_steady() { RUN } else { 1 };
    for (weights, texels) in weights.chunks(together).zip(texels.chunks_mut(together)) {
        for (at, coordinates) in weights.iter().zip(&mut sampler.coordinates) {
            *coordinates = [at.at(a.x, b.x, c.x), at.at(a.y, b.y, c.y)];
        }
        sampler.read(s, texture, content, facet.slopes(&weights[0], &uvs), texels);
    }
}

/// Bends the normals of the side that is seen by a map, whose x and y have a scale.
#[simd]
pub(super) fn bend_normals<S: Simd>(
    s: S,
    facet: &Facet<'_>,
    (texture, scale): (&Texture, f32),
    weights: &[Weights<S>],
    texels: &[Rgba<S>],
    normals: &mut [V3<S>],
) {
    let (tangents, side) = (facet.tangents(), if facet.back { -1.0 } else { 1.0 });
    let [across, up] =
        if tangents.is_none() { facet.texture_axes(texture) } else { [Vec3::ZERO; 2] };
    for ((at, texel), normal) in weights.iter().zip(texels).zip(normals) {
        let (tangent, bitangent) = match &tangents {
            Some((tangents, handedness)) => {
                let tangent = perpendicular(at.vector(tangents), *normal);
                (tangent, normal.cross(tangent) * splat(s, handedness * side))
            }
            None => (
                perpendicular(V3::splat(s, across), *normal),
                perpendicular(V3::splat(s, up), *normal),
            ),
        };
        let (x, y) =
            ((texel[0] * 2.0 - 1.0) * (scale * side), (texel[1] * 2.0 - 1.0) * (scale * side));
        *normal = (tangent * x + bitangent * y + *normal * (texel[2] * 2.0 - 1.0)).normalize();
    }
}

/// The direction nearest to `vector` that is perpendicular to `normal`.
#[inline(always)]
fn perpendicular<S: Simd>(vector: V3<S>, normal: V3<S>) -> V3<S> {
    (vector - normal * vector.dot(normal)).normalize()
}
