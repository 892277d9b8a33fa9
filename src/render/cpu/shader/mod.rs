//! Colours the fragments of a mesh.
//!
//! Each step runs over several vectors before the next begins. Its loop is then short enough for
//! the processor to overlap one vector's divisions and texture reads with another's.

mod finish;
mod lighting;
mod lobe;
mod shadow;
mod surroundings;
mod tone;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use self::lighting::{Coating, Coatings, Surface, add_environment, add_light};
use self::tone::{glare, tone};
use super::facet::{Facet, Weights};
use super::lanes::{Rgba, V3, encode, premultiply, splat, splat4, unit};
use super::queue::Queue;
use super::texture::{Content, RUN, Sampler};
use super::tile::{Colors, Fragment};
use crate::draw::{AlphaMode, FloatImage, Role, Texture};
use crate::render::passes::{Drawing, Output};
use crate::render::shading::SOLID_GROUND;

/// What shading reads besides the mesh itself.
pub(super) struct Scenery<'a> {
    pub drawing: Drawing<'a>,
    /// Those of the plan's earlier steps.
    pub pictures: &'a [FloatImage],
}

pub(super) struct Shader<S: Simd> {
    queue: Queue,
    sampler: Sampler<S>,
    weights: [Weights<S>; RUN],
    colors: [Rgba<S>; RUN],
    texels: [Rgba<S>; RUN],
    surfaces: [Surface<S>; RUN],
    coatings: [Coating<S>; RUN],
}

#[simd]
fn read<S: Simd>(
    s: S,
    sampler: &mut Sampler<S>,
    facet: &Facet<'_>,
    (texture, content): (&Texture, Content),
    weights: &[Weights<S>],
    texels: &mut [Rgba<S>],
) {
    let uvs @ [a, b, c] = facet.uvs(texture);
    let together = if facet.steady { RUN } else { 1 };
    for (weights, texels) in weights.chunks(together).zip(texels.chunks_mut(together)) {
        for (at, coordinates) in weights.iter().zip(&mut sampler.coordinates) {
            *coordinates = [at.at(a.x, b.x, c.x), at.at(a.y, b.y, c.y)];
        }
        sampler.read(s, texture, content, facet.slopes(&weights[0], &uvs), texels);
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
            coatings: [Coating::new(s); RUN],
        }
    }

    /// Blends a primitive's fragments into the tile. They lose the samples that a mask cuts out.
    #[simd]
    pub fn paint(
        &mut self,
        s: S,
        facet: &Facet<'_>,
        scenery: &Scenery<'_>,
        fragments: &mut [Fragment],
        tile: &mut Colors<S>,
    ) {
        tile.wake(s);
        let (draw, vectors) = (facet.draw, self.queue.pack(s, fragments));
        for first in (0..vectors).step_by(RUN) {
            let count = RUN.min(vectors - first);
            for (index, weights) in self.weights[..count].iter_mut().enumerate() {
                *weights = facet.weights(self.queue.positions(s, first + index));
            }
            let linear = match draw.role {
                Role::Ground => self.ground(s, facet, scenery, count),
                Role::Sky => self.sky(s, facet, scenery, count),
                Role::Surface | Role::Occluder(_) | Role::Eraser => {
                    self.surface(s, facet, scenery, count)
                }
            };
            for (index, &[r, g, b, a]) in self.colors[..count].iter().enumerate() {
                let color = match linear {
                    true => [encode(r), encode(g), encode(b), a],
                    false => [unit(r), unit(g), unit(b), a],
                };
                self.queue.set_colors(first + index, &color);
            }
        }

        let (mut next, blended) = (0, draw.is_blended());
        for fragment in fragments {
            let [r, g, b, a] = self.queue.unpack(s, *fragment, &mut next);
            if blended {
                tile.blend(s, *fragment, &premultiply([r, g, b, unit(a)]));
                continue;
            }
            if let AlphaMode::Mask(cutoff) = draw.material.alpha_mode {
                let solid = a.simd_ge(cutoff - CUTOFF_MARGIN).to_bitmask() as u32;
                fragment.samples &= Fragment::samples_of(solid);
            }
            if draw.role == Role::Surface {
                tile.cover(s, *fragment, &[r, g, b, splat(s, 1.0)]);
            }
        }
    }

    /// Sets the colours of the shadows on a ground. They are not in linear light.
    #[simd]
    fn ground(&mut self, s: S, facet: &Facet<'_>, scenery: &Scenery<'_>, count: usize) -> bool {
        let shadows = &scenery.drawing.passes.shadows[facet.view.lighting.shadow_maps.clone()];
        let given = facet.draw.material.color;
        let color = match scenery.drawing.output {
            Output::Color => given.to_array(),
            Output::Glare => [0.0, 0.0, 0.0, given.a],
            _ => [0.0, 0.0, 0.0, 1.0 / SOLID_GROUND],
        };
        for (at, result) in self.weights[..count].iter().zip(&mut self.colors) {
            *result = splat4(s, color);
            result[3] *= shadow::darkness(s, scenery, shadows, at.vector(&facet.positions));
        }
        false
    }

    /// Sets the colours of the environment behind the points, in linear light.
    #[simd]
    fn sky(&mut self, s: S, facet: &Facet<'_>, scenery: &Scenery<'_>, count: usize) -> bool {
        let (view, roughness) = (facet.view, splat(s, facet.draw.material.roughness));
        let eye = V3::splat(s, view.eye);
        for (at, result) in self.weights[..count].iter().zip(&mut self.colors) {
            *result = splat4(s, [0.0; 4]);
            if let Some(around) = &view.lighting.environment {
                let ahead = if view.perspective {
                    at.vector(&facet.positions) - eye
                } else {
                    V3::splat(s, -view.eye)
                };
                let light = surroundings::radiance(s, around, ahead, roughness);
                let V3 { x, y, z } = develop(s, facet, scenery, light);
                *result = [x, y, z, splat(s, 1.0)];
            }
        }
        true
    }

    /// Sets the colours of a material, and says whether they are in linear light.
    #[inline(always)]
    fn surface(&mut self, s: S, facet: &Facet<'_>, scenery: &Scenery<'_>, count: usize) -> bool {
        let (look, glaring) = (facet.look, scenery.drawing.output == Output::Glare);
        let glows = !look.lit && look.emissive != Vec3::ZERO;
        let linear = self.base_colors(s, facet, count, look.lit || glows || glaring);
        if !look.lit {
            if glows || glaring {
                self.emit(s, facet, count);
                for (color, surface) in self.colors[..count].iter_mut().zip(&self.surfaces) {
                    let sum = V3::rgb(color) + surface.light;
                    let V3 { x, y, z } = if glaring { glare(sum) } else { sum };
                    *color = [x, y, z, color[3]];
                }
            }
            return linear;
        }
        self.describe(s, facet, count);
        if let Some(layers) = &look.layers {
            self.coat(s, facet, layers, count);
        }
        self.illuminate(s, facet, scenery, count);
        if facet.draw.is_glass() {
            self.glaze(s, facet, scenery, count);
            return true;
        }
        for (color, surface) in self.colors[..count].iter_mut().zip(&self.surfaces) {
            let V3 { x, y, z } = develop(s, facet, scenery, surface.light);
            *color = [x, y, z, color[3]];
        }
        true
    }

    /// Sets the base colours, and says whether they are in linear light. A plain colour that need
    /// not be stays in sRGB, and so comes out exactly as given.
    #[inline(always)]
    fn base_colors(&mut self, s: S, facet: &Facet<'_>, count: usize, linear: bool) -> bool {
        let (material, tints) = (&facet.draw.material, facet.colors());
        let (weights, colors) = (&self.weights[..count], &mut self.colors[..count]);
        let linear = linear || tints.is_some() || material.color_map.is_some();
        let factor @ [r, g, b, a] =
            if linear { facet.look.base } else { material.color.to_array() };
        match &material.color_map {
            Some(texture) => {
                read(s, &mut self.sampler, facet, (texture, Content::Color), weights, colors);
                for color in colors.iter_mut() {
                    *color = [color[0] * r, color[1] * g, color[2] * b, color[3] * a];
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

    /// Starts the surfaces' light with what they give off.
    #[inline(always)]
    fn emit(&mut self, s: S, facet: &Facet<'_>, count: usize) {
        let (surfaces, texels) = (&mut self.surfaces[..count], &mut self.texels[..count]);
        for surface in surfaces.iter_mut() {
            surface.light = V3::splat(s, facet.look.emissive);
        }
        if let Some(texture) = &facet.draw.material.emissive_map {
            read(
                s,
                &mut self.sampler,
                facet,
                (texture, Content::Color),
                &self.weights[..count],
                texels,
            );
            for (surface, texel) in surfaces.iter_mut().zip(texels.iter()) {
                surface.light = surface.light * V3::rgb(texel);
            }
        }
    }

    /// Fills in the surfaces for lighting.
    #[inline(always)]
    fn describe(&mut self, s: S, facet: &Facet<'_>, count: usize) {
        self.emit(s, facet, count);
        let (material, view) = (&facet.draw.material, facet.view);
        let (weights, surfaces) = (&self.weights[..count], &mut self.surfaces[..count]);
        let texels = &mut self.texels[..count];
        let side = if facet.back { -1.0 } else { 1.0 };
        let normals = facet.normals().map(|[a, b, c]| [a * side, b * side, c * side]);
        let flat =
            V3::splat(s, if normals.is_none() { facet.plane_normal() * side } else { Vec3::ZERO });
        let eye = V3::splat(s, view.eye);
        if let Some(texture) = &material.metallic_roughness_map {
            read(s, &mut self.sampler, facet, (texture, Content::Data), weights, texels);
        }
        for (index, (at, surface)) in weights.iter().zip(surfaces.iter_mut()).enumerate() {
            surface.position = at.vector(&facet.positions);
            surface.to_eye =
                if view.perspective { (eye - surface.position).normalize() } else { eye };
            surface.smooth_normal = match &normals {
                Some(normals) => at.vector(normals).normalize(),
                None => flat,
            };
            (surface.base.normal, surface.occlusion) = (surface.smooth_normal, splat(s, 1.0));
            let (mut metallic, mut roughness) =
                (splat(s, material.metallic), splat(s, material.roughness));
            if material.metallic_roughness_map.is_some() {
                (metallic, roughness) = (metallic * texels[index][2], roughness * texels[index][1]);
            }
            surface.set_material(s, V3::rgb(&self.colors[index]), unit(metallic), roughness);
        }
        if let Some(texture) = &material.normal_map {
            read(s, &mut self.sampler, facet, (texture, Content::Data), weights, texels);
            let mut normals = [flat; RUN];
            for (normal, surface) in normals.iter_mut().zip(surfaces.iter()) {
                *normal = surface.smooth_normal;
            }
            bend_normals(s, facet, (texture, material.normal_scale), weights, texels, &mut normals);
            for (surface, normal) in surfaces.iter_mut().zip(normals) {
                surface.base.normal = normal;
            }
        }
        if let Some(texture) = &material.occlusion_map {
            read(s, &mut self.sampler, facet, (texture, Content::Data), weights, texels);
            for (surface, texel) in surfaces.iter_mut().zip(texels.iter()) {
                surface.occlusion = (texel[0] - 1.0) * material.occlusion_strength + 1.0;
            }
        }
    }

    /// Adds what the surfaces reflect of each light, and of the environment.
    #[inline(always)]
    fn illuminate(&mut self, s: S, facet: &Facet<'_>, scenery: &Scenery<'_>, count: usize) {
        let (Drawing { list, passes, .. }, lighting) = (scenery.drawing, &facet.view.lighting);
        let (surfaces, layers) = (&mut self.surfaces[..count], facet.look.layers.as_ref());
        let only_if = |wanted: bool| if wanted { &self.coatings[..count] } else { &[] };
        let coatings = Coatings {
            coats: only_if(layers.is_some() && facet.draw.material.finish().clearcoat > 0.0),
            sheens: only_if(layers.is_some_and(|layers| layers.sheen != Vec3::ZERO)),
        };
        let shadows = &passes.shadows[lighting.shadow_maps.clone()];
        for (number, light) in list.lights[lighting.lights.clone()].iter().enumerate() {
            let Some(shadow) = shadows.iter().find(|shadow| shadow.light == Some(number)) else {
                add_light(s, surfaces, coatings, (light, &[]), lighting.studio.as_ref());
                continue;
            };
            let mut shades = [splat(s, 0.0); RUN];
            for (shade, surface) in shades.iter_mut().zip(surfaces.iter()) {
                *shade = shadow::shade(
                    s,
                    scenery,
                    shadow,
                    surface.position,
                    Some(surface.smooth_normal),
                );
            }
            add_light(s, surfaces, coatings, (light, &shades), None);
        }
        if let Some(around) = &lighting.environment {
            add_environment(s, surfaces, coatings, around);
        }
    }

    /// Sets the colours of glass, which is always blended.
    #[simd]
    fn glaze(&mut self, s: S, facet: &Facet<'_>, scenery: &Scenery<'_>, count: usize) {
        let (one, exposure) = (splat(s, 1.0), splat(s, facet.view.lighting.exposure));
        let layers = facet.look.layers.as_ref().filter(|_| !facet.draw.backdrop.is_empty());
        for (index, (color, surface)) in
            self.colors[..count].iter_mut().zip(&self.surfaces).enumerate()
        {
            let present = match facet.draw.material.alpha_mode {
                AlphaMode::Opaque => one,
                AlphaMode::Mask(cutoff) => {
                    color[3].simd_ge(cutoff - CUTOFF_MARGIN).select(one, splat(s, 0.0))
                }
                AlphaMode::Blend => color[3],
            };
            *color = match layers {
                Some(layers) => {
                    let point = (surface, &self.coatings[index]);
                    finish::see_through(
                        s,
                        scenery,
                        (facet, layers),
                        point,
                        surface.light * exposure,
                    )
                }
                None => {
                    let V3 { x, y, z } = develop(s, facet, scenery, surface.light);
                    [x, y, z, one]
                }
            };
            color[3] *= present;
        }
    }
}

/// Lets an alpha of one pass a cutoff of one after rounding.
const CUTOFF_MARGIN: f32 = 1e-6;

/// Exposes light, and gives what the drawing shows of it.
#[inline(always)]
fn develop<S: Simd>(s: S, facet: &Facet<'_>, scenery: &Scenery<'_>, light: V3<S>) -> V3<S> {
    let lighting = &facet.view.lighting;
    let light = light * splat(s, lighting.exposure);
    match scenery.drawing.output {
        Output::Glare => glare(light),
        _ => tone(s, lighting.tone_map, light),
    }
}

/// Bends the normals of the side that is seen by a map, whose x and y have a scale.
#[simd]
fn bend_normals<S: Simd>(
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
