//! A material's glass, clearcoat and sheen.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use super::super::facet::{Facet, Subject};
use super::super::lanes::{F, Rgba, V3, exp2, log2, mix, splat, splat4, unit};
use super::super::pictures::{between_levels, read as read_picture};
use super::super::texture::{Content, RUN};
use super::lighting::{Coating, Surface, under};
use super::lobe::{fifth, fitted};
use super::maps::{bend_normals, read};
use super::tone::{tone, untone};
use super::{Scenery, Shader};
use crate::draw::Texture;
use crate::render::shading::{
    DIELECTRIC, LEVEL_VARIANCE, Layers, MIN_ROUGHNESS, MIN_SHEEN_ROUGHNESS, SHEEN_ALBEDO,
};

impl<S: Simd> Shader<S> {
    /// What a map holds for the vectors in hand; all ones if there is no map.
    #[inline(always)]
    fn map(
        &mut self,
        s: S,
        facet: &Facet<'_>,
        map: &Option<Texture>,
        content: Content,
        count: usize,
    ) -> [Rgba<S>; RUN] {
        let mut texels = [splat4(s, [1.0; 4]); RUN];
        if let Some(texture) = map {
            read(
                s,
                &mut self.sampler,
                facet,
                (texture, content),
                &self.weights[..count],
                &mut texels[..count],
            );
        }
        texels
    }

    /// Puts the finish on surfaces that have been described without it.
    #[simd]
    pub(super) fn coat(&mut self, s: S, facet: &Facet<'_>, layers: &Layers, count: usize) {
        let finish = facet.subject.draw.material.finish();
        let strengths = self.map(s, facet, &finish.specular_map, Content::Data, count);
        let tints = self.map(s, facet, &finish.specular_color_map, Content::Color, count);
        for (index, surface) in self.surfaces[..count].iter_mut().enumerate() {
            let strength = unit(strengths[index][3] * finish.specular);
            let tinted = V3::rgb(&tints[index]) * V3::splat(s, layers.reflectance);
            let f0 = tinted.min(splat(s, 1.0)) * strength;
            surface.dielectric = f0.peak();
            surface.base.f0 = f0.mix(self.points.color.get(s, 8 * index), surface.metallic);
            surface.base.f90 = mix(strength, splat(s, 1.0), surface.metallic);
        }

        // The share of light that gets through the layers above the base.
        let mut through = [splat(s, 1.0); RUN];
        if finish.clearcoat > 0.0 {
            let strengths = self.map(s, facet, &finish.clearcoat_map, Content::Data, count);
            let roughs = self.map(s, facet, &finish.clearcoat_roughness_map, Content::Data, count);
            let mut normals = [V3::splat(s, Vec3::ZERO); RUN];
            for (normal, surface) in normals.iter_mut().zip(&self.surfaces) {
                *normal = surface.smooth_normal;
            }
            if let Some(texture) = &finish.clearcoat_normal_map {
                let texels = self.map(s, facet, &finish.clearcoat_normal_map, Content::Data, count);
                let map = (texture, finish.clearcoat_normal_scale);
                bend_normals(s, facet, map, &self.weights[..count], &texels, &mut normals);
            }
            for (index, surface) in self.surfaces[..count].iter_mut().enumerate() {
                let (coat, strength) =
                    (&mut self.coatings[index].coat, unit(strengths[index][0] * finish.clearcoat));
                (coat.normal, coat.f0, coat.f90) =
                    (normals[index], V3::all(strength * DIELECTRIC), strength);
                coat.roughness =
                    (roughs[index][1] * finish.clearcoat_roughness).max(MIN_ROUGHNESS).min(1.0);
                let fresnel =
                    fifth(1.0 - coat.facing(surface.to_eye)) * (1.0 - DIELECTRIC) + DIELECTRIC;
                through[index] = 1.0 - strength * fresnel;
                surface.light = surface.light * through[index];
            }
        }
        if layers.sheen != Vec3::ZERO {
            let tints = self.map(s, facet, &finish.sheen_map, Content::Color, count);
            let roughs = self.map(s, facet, &finish.sheen_roughness_map, Content::Data, count);
            for (index, (surface, coating)) in
                self.surfaces[..count].iter().zip(&mut self.coatings).enumerate()
            {
                let color = V3::rgb(&tints[index]) * V3::splat(s, layers.sheen);
                coating.sheen = color * through[index];
                coating.sheen_roughness =
                    (roughs[index][3] * finish.sheen_roughness).max(MIN_SHEEN_ROUGHNESS).min(1.0);
                let nv = surface.base.facing(surface.to_eye);
                coating.sheen_albedo = fitted(&SHEEN_ALBEDO, nv, coating.sheen_roughness);
                through[index] *= unit(1.0 - color.peak() * coating.sheen_albedo);
            }
        }
        for (surface, through) in self.surfaces[..count].iter_mut().zip(through) {
            surface.diffuse = surface.diffuse * (through * under(surface.dielectric));
            (surface.base.f0, surface.base.f90) =
                (surface.base.f0 * through, surface.base.f90 * through);
        }

        if finish.transmission > 0.0 {
            let shares = self.map(s, facet, &finish.transmission_map, Content::Data, count);
            let depths = self.map(s, facet, &finish.thickness_map, Content::Data, count);
            for (index, (surface, coating)) in
                self.surfaces[..count].iter_mut().zip(&mut self.coatings).enumerate()
            {
                let (share, thickness) = (
                    unit(shares[index][0] * finish.transmission),
                    depths[index][1] * layers.thickness,
                );
                let V3 { x, y, z } = V3::splat(s, layers.absorption) * thickness;
                let entering =
                    surface.entering(surface.base.split_sum(surface.base.facing(surface.to_eye)));
                coating.transmitted = entering * V3 { x: exp2(x), y: exp2(y), z: exp2(z) } * share;
                coating.thickness = thickness;
                surface.diffuse = surface.diffuse * (1.0 - share);
            }
        }
    }
}

/// The colour and alpha of glass that itself gives off `light`, after exposure.
#[simd]
pub(super) fn see_through<S: Simd>(
    s: S,
    scenery: &Scenery<'_>,
    (subject, layers): (&Subject<'_>, &Layers),
    (surface, coating): (&Surface<S>, &Coating<S>),
    light: V3<S>,
) -> Rgba<S> {
    let (n, v, eta) = (surface.base.normal, surface.to_eye, layers.eta);
    let nv = surface.base.facing(v);
    let inward = (1.0 - (1.0 - nv * nv) * (eta * eta)).max(0.0).sqrt();
    let exit = surface.position + (n * (nv * eta - inward) - v * splat(s, eta)) * coating.thickness;
    let (rows, origin) = (subject.view.matrix.transpose(), scenery.drawing.origin.as_vec2());
    let inverse = 1.0 / exit.plane(rows.w_axis).max(1e-20);
    let (x, y) = (
        exit.plane(rows.x_axis) * inverse + origin.x,
        exit.plane(rows.y_axis) * inverse + origin.y,
    );

    let levels = scenery.drawing.passes.backdrop(subject.draw);
    let roughness = surface.base.roughness;
    let sigma = (roughness * roughness - MIN_ROUGHNESS * MIN_ROUGHNESS) * layers.frosting;
    let behind = between_levels(
        s,
        log2(sigma * sigma * (1.0 / LEVEL_VARIANCE) + 1.0) * 0.5,
        levels.len(),
        #[inline(always)]
        |level| read_picture(s, scenery.pictures, &levels[level], x, y),
    );

    let (tone_map, tint, shown) =
        (subject.view.lighting.tone_map, coating.transmitted, V3::rgb(&behind));
    let seen = untone(tone_map, shown);
    let color = tone(s, tone_map, light + seen * tint) + (shown - tone(s, tone_map, seen)) * tint;
    // Where nothing lies behind it, it is as transparent as it can be and still tint white.
    let (empty, clear) = (1.0 - behind[3], tint.least());
    let color = (color + (tint - V3::all(clear)) * empty).max(splat(s, 0.0));
    let alpha = (1.0 - clear * empty).max(color.peak()).max(1e-6).min(1.0);
    let V3 { x, y, z }: V3<S> = color * (1.0 / alpha);
    [x, y, z, alpha]
}

/// What a sheen reflects towards `v` of light from `l`, times π, for a white sheen.
#[inline(always)]
pub(super) fn sheen<S: Simd>(n: V3<S>, l: V3<S>, v: V3<S>, roughness: F<S>) -> F<S> {
    let (nl, nv) = (unit(n.dot(l)), unit(n.dot(v)));
    let nh = n.dot((l + v).normalize());
    let inverse = 1.0 / (roughness * roughness);
    let charlie = (inverse + 2.0) * exp2(log2((1.0 - nh * nh).max(1e-4)) * inverse * 0.5);
    charlie * 0.125 / (nl + nv - nl * nv).max(0.05)
}
