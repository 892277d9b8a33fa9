//! Colours the fragments of a mesh.
//!
//! Each triangle's attributes and maps are read into [`Points`], which are lit when there are enough.
//! Each step runs over several vectors before the next begins. Its loop is then short enough for
//! the processor to overlap one vector's divisions and texture reads with another's.

mod finish;
mod lighting;
mod lobe;
mod maps;
mod points;
mod shadow;
mod surroundings;
mod tone;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::Vec3;

use self::lighting::{Coating, Coatings, Surface, add_environment, add_light};
use self::points::{MOST_POINTS, Points};
pub(super) use self::shadow::darkness;
use self::tone::{glare, tone};
use super::claims::Piece;
use super::facet::{Facet, Subject, Weights};
use super::lanes::{Rgba, V3, encode, premultiply, splat, splat4, unit};
use super::queue::Queue;
use super::texture::{RUN, Sampler};
use super::tile::{Colors, Fragment};
use crate::draw::{AlphaMode, FloatImage, Role};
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
    /// For each piece in hand, its vertices and where its pixels end in the queue.
    pieces: Vec<([usize; 3], usize)>,
    points: Points,
    sampler: Sampler<S>,
    weights: [Weights<S>; RUN],
    colors: [Rgba<S>; RUN],
    texels: [Rgba<S>; RUN],
    surfaces: [Surface<S>; RUN],
    coatings: [Coating<S>; RUN],
}

impl<S: Simd> Shader<S> {
    pub fn new(s: S) -> Self {
        let colors = [splat4(s, [0.0; 4]); RUN];
        Self {
            queue: Queue::new(),
            pieces: Vec::new(),
            points: Points::default(),
            sampler: Sampler::new(s),
            weights: [Weights::new(s); RUN],
            colors,
            texels: colors,
            surfaces: [Surface::new(s); RUN],
            coatings: [Coating::new(s); RUN],
        }
    }

    /// Blends some pieces of a mesh into the tile. No two have a sample in common. Their fragments
    /// lose the samples that a mask cuts out.
    #[simd]
    pub fn paint(
        &mut self,
        s: S,
        subject: &Subject<'_>,
        scenery: &Scenery<'_>,
        pieces: &[Piece],
        fragments: &mut [Fragment],
        tile: &mut Colors<S>,
    ) {
        tile.wake(s);
        self.pieces.clear();
        self.queue.length = 0;
        let mut rest = &*fragments;
        for piece in pieces {
            let own;
            (own, rest) = rest.split_at(piece.fragments);
            self.queue.pack(s, own);
            self.pieces.push((subject.corners(piece.item.index), self.queue.length));
        }
        self.queue.find_centroids(s);

        let (draw, look, mut lane) = (subject.draw, subject.look, 0);
        let is_linear = look.is_linear || scenery.drawing.output == Output::Glare;
        let color = if is_linear { look.base } else { draw.material.color.to_array() };
        for (index, piece) in pieces.iter().enumerate() {
            let (corners, end) = self.pieces[index];
            let facet = subject.facet(piece.item.index, corners);
            while lane < end {
                let count = (end - lane).min(MOST_POINTS - self.points.length);
                self.interpolate(s, &facet, color, lane, count.div_ceil(8));
                if look.has_maps {
                    self.apply_maps(s, &facet, count.div_ceil(8));
                }
                (lane, self.points.length) = (lane + count, self.points.length + count);
                // A finish reads maps of its own, and so needs the points of one triangle alone.
                let is_last = lane == self.queue.length || look.layers.is_some();
                if is_last || self.points.length == MOST_POINTS {
                    self.shade(s, &facet, scenery, is_linear, lane - self.points.length);
                }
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

    /// Writes so many vectors of the queue's pixels, from `first` on, after the waiting points.
    #[inline(always)]
    fn interpolate(
        &mut self,
        s: S,
        facet: &Facet<'_>,
        color: [f32; 4],
        first: usize,
        count: usize,
    ) {
        let Self { queue, points, weights, .. } = self;
        let normals = if facet.subject.look.lit { facet.normals() } else { [Vec3::ZERO; 3] };
        let (tints, color) = (facet.colors(), splat4(s, color));
        for (index, weights) in weights[..count].iter_mut().enumerate() {
            let at = facet.weights(queue.positions(s, first + 8 * index));
            let (lane, mut color) = (points.length + 8 * index, color);
            if let Some([a, b, c]) = &tints {
                for (part, value) in color.iter_mut().enumerate() {
                    *value *= at.at(a[part], b[part], c[part]);
                }
            }
            points.position.set(lane, at.vector(&facet.positions));
            points.normal.set(lane, at.vector(&normals));
            points.color.set(lane, V3::rgb(&color));
            points.alpha.set(lane, color[3]);
            *weights = at;
        }
    }

    /// Colours the waiting points, which are the queue's pixels from `first` on. `facet` holds the
    /// last of them. Colours that need not be in linear light stay in sRGB, and so come out exactly
    /// as given.
    #[simd]
    fn shade(
        &mut self,
        s: S,
        facet: &Facet<'_>,
        scenery: &Scenery<'_>,
        is_linear: bool,
        first: usize,
    ) {
        self.points.pad(s);
        let (subject, count) = (facet.subject, std::mem::take(&mut self.points.length).div_ceil(8));
        match subject.draw.role {
            Role::Ground => self.ground(s, subject, scenery, count),
            Role::Sky => self.sky(s, subject, scenery, count),
            _ if subject.look.lit => self.lit(s, facet, scenery, count),
            _ => self.unlit(s, subject, scenery, count),
        }
        for (index, &[r, g, b, a]) in self.colors[..count].iter().enumerate() {
            let color = match is_linear {
                true => [encode(r), encode(g), encode(b), a],
                false => [unit(r), unit(g), unit(b), a],
            };
            self.queue.set_colors(first + 8 * index, &color);
        }
    }

    /// Sets the colours of the shadows on a ground.
    #[simd]
    fn ground(&mut self, s: S, subject: &Subject<'_>, scenery: &Scenery<'_>, count: usize) {
        let shadows = &scenery.drawing.passes.shadows[subject.view.lighting.shadow_maps.clone()];
        let given = subject.draw.material.color;
        let color = match scenery.drawing.output {
            Output::Color => given.to_array(),
            Output::Glare => [0.0, 0.0, 0.0, given.a],
            _ => [0.0, 0.0, 0.0, 1.0 / SOLID_GROUND],
        };
        let mut positions = [V3::splat(s, Vec3::ZERO); RUN];
        for (lane, position) in (0..).step_by(8).zip(&mut positions[..count]) {
            *position = self.points.position.get(s, lane);
        }
        let shades = darkness(s, scenery, shadows, &positions[..count]);
        for (result, &shade) in self.colors[..count].iter_mut().zip(&shades) {
            *result = splat4(s, color);
            result[3] *= shade;
        }
    }

    /// Sets the colours of the environment behind the points.
    #[simd]
    fn sky(&mut self, s: S, subject: &Subject<'_>, scenery: &Scenery<'_>, count: usize) {
        let (view, roughness) = (subject.view, splat(s, subject.draw.material.roughness));
        let Some(around) = &view.lighting.environment else {
            return self.colors.fill(splat4(s, [0.0; 4]));
        };
        let mut rays = [(V3::splat(s, -view.eye), roughness); RUN];
        if view.perspective {
            for (lane, (ahead, _)) in (0..).step_by(8).zip(&mut rays[..count]) {
                *ahead = *ahead + self.points.position.get(s, lane);
            }
        }
        surroundings::look_up(s, around, &mut rays[..count]);
        for (color, &(light, _)) in self.colors.iter_mut().zip(&rays[..count]) {
            let V3 { x, y, z } = develop(s, subject, scenery, light);
            *color = [x, y, z, splat(s, 1.0)];
        }
    }

    #[inline(always)]
    fn emitted(points: &Points, s: S, subject: &Subject<'_>, lane: usize) -> V3<S> {
        let light = V3::splat(s, subject.look.emissive);
        let has_map = subject.draw.material.emissive_map.is_some();
        if has_map { light * points.emitted.get(s, lane) } else { light }
    }

    #[inline(always)]
    fn unlit(&mut self, s: S, subject: &Subject<'_>, scenery: &Scenery<'_>, count: usize) {
        let (points, glaring) = (&self.points, scenery.drawing.output == Output::Glare);
        for (lane, color) in (0..).step_by(8).zip(&mut self.colors[..count]) {
            let sum = points.color.get(s, lane) + Self::emitted(points, s, subject, lane);
            let V3 { x, y, z } = if glaring { glare(sum) } else { sum };
            *color = [x, y, z, points.alpha.get(s, lane)];
        }
    }

    #[inline(always)]
    fn lit(&mut self, s: S, facet: &Facet<'_>, scenery: &Scenery<'_>, count: usize) {
        let subject = facet.subject;
        self.describe(s, subject, count);
        if let Some(layers) = &subject.look.layers {
            self.coat(s, facet, layers, count);
        }
        self.illuminate(s, subject, scenery, count);
        if subject.draw.is_glass() {
            return self.glaze(s, subject, scenery, count);
        }
        for (index, (color, surface)) in
            self.colors[..count].iter_mut().zip(&self.surfaces).enumerate()
        {
            let V3 { x, y, z } = develop(s, subject, scenery, surface.light);
            *color = [x, y, z, self.points.alpha.get(s, 8 * index)];
        }
    }

    /// Fills in the surfaces for lighting.
    #[inline(always)]
    fn describe(&mut self, s: S, subject: &Subject<'_>, count: usize) {
        let (material, view, points) = (&subject.draw.material, subject.view, &self.points);
        let eye = V3::splat(s, view.eye);
        for (lane, surface) in (0..).step_by(8).zip(&mut self.surfaces[..count]) {
            let (position, normal) = (points.position.get(s, lane), points.normal.get(s, lane));
            let normal =
                if subject.look.start.normals.is_some() { normal.normalize() } else { normal };
            (surface.position, surface.smooth_normal) = (position, normal);
            surface.to_eye = if view.perspective { (eye - position).normalize() } else { eye };
            surface.light = Self::emitted(points, s, subject, lane);
            surface.base.normal = if material.normal_map.is_some() {
                points.bent_normal.get(s, lane)
            } else {
                normal
            };
            surface.occlusion = match material.occlusion_map {
                Some(_) => points.occlusion.get(s, lane),
                None => splat(s, 1.0),
            };
            let (mut metallic, mut roughness) =
                (splat(s, material.metallic), splat(s, material.roughness));
            if material.metallic_roughness_map.is_some() {
                metallic *= points.metallic.get(s, lane);
                roughness *= points.roughness.get(s, lane);
            }
            surface.set_material(s, points.color.get(s, lane), unit(metallic), roughness);
        }
    }

    /// Adds what the surfaces reflect of each light, and of the environment.
    #[inline(always)]
    fn illuminate(&mut self, s: S, subject: &Subject<'_>, scenery: &Scenery<'_>, count: usize) {
        let (Drawing { list, passes, .. }, lighting) = (scenery.drawing, &subject.view.lighting);
        let (surfaces, layers) = (&mut self.surfaces[..count], subject.look.layers.as_ref());
        let only_if = |wanted: bool| if wanted { &self.coatings[..count] } else { &[] };
        let coatings = Coatings {
            coats: only_if(layers.is_some() && subject.draw.material.finish().clearcoat > 0.0),
            sheens: only_if(layers.is_some_and(|layers| layers.sheen != Vec3::ZERO)),
        };
        let shadows = &passes.shadows[lighting.shadow_maps.clone()];
        for (number, light) in list.lights[lighting.lights.clone()].iter().enumerate() {
            let Some(shadow) = shadows.iter().find(|shadow| shadow.light == Some(number)) else {
                add_light(s, surfaces, coatings, (light, &[]), lighting.studio.as_ref());
                continue;
            };
            let [mut positions, mut normals] = [[V3::splat(s, Vec3::ZERO); RUN]; 2];
            for (index, surface) in surfaces.iter().enumerate() {
                (positions[index], normals[index]) = (surface.position, surface.smooth_normal);
            }
            let shades = shadow::shade(s, scenery, shadow, &positions[..count], &normals);
            add_light(s, surfaces, coatings, (light, &shades), None);
        }
        if let Some(around) = &lighting.environment {
            add_environment(s, surfaces, coatings, around);
        }
    }

    /// Sets the colours of glass, which is always blended.
    #[simd]
    fn glaze(&mut self, s: S, subject: &Subject<'_>, scenery: &Scenery<'_>, count: usize) {
        let (one, exposure) = (splat(s, 1.0), splat(s, subject.view.lighting.exposure));
        let layers = subject.look.layers.as_ref().filter(|_| !subject.draw.backdrop.is_empty());
        for (index, (color, surface)) in
            self.colors[..count].iter_mut().zip(&self.surfaces).enumerate()
        {
            let alpha = self.points.alpha.get(s, 8 * index);
            let present = match subject.draw.material.alpha_mode {
                AlphaMode::Opaque => one,
                AlphaMode::Mask(cutoff) => {
                    alpha.simd_ge(cutoff - CUTOFF_MARGIN).select(one, splat(s, 0.0))
                }
                AlphaMode::Blend => alpha,
            };
            *color = match layers {
                Some(layers) => {
                    let point = (surface, &self.coatings[index]);
                    finish::see_through(
                        s,
                        scenery,
                        (subject, layers),
                        point,
                        surface.light * exposure,
                    )
                }
                None => {
                    let V3 { x, y, z } = develop(s, subject, scenery, surface.light);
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
fn develop<S: Simd>(s: S, subject: &Subject<'_>, scenery: &Scenery<'_>, light: V3<S>) -> V3<S> {
    let lighting = &subject.view.lighting;
    let light = light * splat(s, lighting.exposure);
    match scenery.drawing.output {
        Output::Glare => glare(light),
        _ => tone(s, lighting.tone_map, light),
    }
}
