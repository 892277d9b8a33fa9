//! Shadow maps: who casts into each, and the part of the world that it covers.
//!
//! A map holds the first four moments of depth, after Peters and Klein. Moments can be blurred, so a
//! soft shadow takes a few reads and has no noise. A map covers only what can cast a shadow into
//! the picture. Its texels are a power of two in size and lie on a grid that is fixed in the world,
//! so a shadow holds still however the map's edges move.

use std::ops::Range;

use glam::{Affine3A, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::area::{Area, Raster};
use super::planner::{Planner, padded};
use super::{Output, Work};
use crate::draw::{
    AlphaMode, Command, GroupKind, LightSource, Lighting, MeshDraw, Pass, Role, STUDIO_KEY,
    Topology, studio_lights,
};
use crate::math::portable::PortableInverse;
use crate::math::{Aabb, Rect, Transform};
use crate::render::shading::{LEVEL_VARIANCE, level_for};

/// The spread of the shadow that a ground shows when no light casts one.
const OVERHEAD_SPREAD: f32 = 0.2;
/// How far that shadow's light leans from overhead, towards the main light.
const OVERHEAD_LEAN: f32 = 0.2;
/// The standard deviation of its sharpest edge, as a share of the casters' width.
const OVERHEAD_CONTACT: f32 = 0.018;
/// The tangent of the widest angle from a spot light's axis within which it casts shadows.
const WIDEST_CONE: f32 = 4.0;
/// The share of the light that clear glass stops.
const GLASS_DENSITY: f32 = 0.4;

/// A shadow map, as shading reads it.
#[derive(Clone, Debug)]
pub(in super::super) struct Shadow {
    /// Which of the layer's lights it dims. With `None`, it shows only on grounds, and holds the
    /// casters' undersides, so that it is darkest where they come nearest.
    pub light: Option<usize>,
    /// From the world to homogeneous texels in x, y and w, and to the map's depth in z.
    pub to_map: Mat4,
    /// The texels that it covers. All else is lit.
    pub bounds: Rect,
    /// The light's place with a w of 1, or the direction towards it with a w of 0.
    pub source: Vec4,
    /// With `l` towards the light, `w − xyz · l` is 0 at the edge of its cone and 1 well within it.
    pub cone: Vec4,
    /// Its part in the darkness of a ground.
    pub share: f32,
    /// The standard deviation of a shadow's edge, for each unit from what casts it.
    pub spread: f32,
    /// The change of depth over a distance of one texel, where w is 1.
    pub texel_depth: f32,
    /// Within `Passes::levels`: the moments, ever more blurred.
    pub levels: Range<usize>,
    /// Within `Passes::levels`: the moments under the widest blur, in which casters are looked for.
    pub search: usize,
    /// The standard deviations in texels of that blur, and of the sharpest edge.
    pub widest: f32,
    pub sharpest: f32,
    /// The rays through its corners: where each starts, and its direction.
    corners: [[Vec3; 2]; 4],
}

/// How distance from a light becomes a map's depth, which is then held within −1..=1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in super::super) struct DepthRange {
    pub perspective: bool,
    /// The distances of the projection's near and far planes, which may have changed places.
    pub planes: [f32; 2],
    pub scale: f32,
    pub offset: f32,
    /// Whether the map is read so sharply that each texel needs many samples. With only four, an
    /// edge would shift by a few percent as it moves over them.
    pub is_fine: bool,
}

pub(super) struct Caster {
    command: usize,
    bounds: Aabb,
    convex: bool,
    /// How many of every 16 samples it covers.
    density: u8,
    /// As the light in hand sees it.
    seen: Option<Aabb>,
}

/// What shadows can fall on.
struct Receivers {
    meshes: Option<Aabb>,
    /// Places the first ground's plane, y = 0.
    ground: Option<Affine3A>,
}

/// How a light sees the world: x to the right, y down, and z the distance along its axis. For a
/// spot light, x and y are tangents.
struct LightView {
    view: Affine3A,
    /// The tangent of a spot light's outer angle.
    cone: Option<f32>,
}

impl LightView {
    fn new(position: Vec3, direction: Vec3, cone: Option<f32>) -> Self {
        let up = if direction.y.abs() > 0.9 { Vec3::NEG_Z } else { Vec3::Y };
        let place = Affine3A::from_rotation_translation(Transform::facing(direction, up), position);
        Self { view: place.portable_inverse(), cone }
    }

    /// A box around the part of some points' hull that the light reaches.
    fn see(&self, points: [Vec3; 8]) -> Option<Aabb> {
        let points =
            points.map(|point| self.view.transform_point3(point) * Vec3::new(1.0, -1.0, -1.0));
        let around = Aabb::of_points(points).filter(|around| around.size().is_finite())?;
        let Some(cone) = self.cone else { return Some(around) };
        let whole = Aabb::new([-cone, -cone, around.min.z.max(0.0)], [cone, cone, around.max.z]);
        match (around.min.z > 0.0, around.max.z > 0.0) {
            (true, _) => {
                overlap(Aabb::of_points(points.map(|p| (p.xy() / p.z).extend(p.z)))?, whole)
            }
            (false, ahead) => ahead.then_some(whole),
        }
    }

    /// Where the ray through a point of its picture starts, and its direction.
    fn ray(&self, at: Vec2) -> [Vec3; 2] {
        let (place, at) = (self.view.portable_inverse(), Vec3::new(at.x, -at.y, 0.0));
        let [start, along] = if self.cone.is_some() { [Vec3::ZERO, at] } else { [at, Vec3::ZERO] };
        [place.transform_point3(start), place.transform_vector3(along - Vec3::Z)]
    }
}

/// The part of `a` that lies over `b` in x and y, with the depths of `a`.
fn overlap(a: Aabb, b: Aabb) -> Option<Aabb> {
    let (min, max) = (a.min.xy().max(b.min.xy()), a.max.xy().min(b.max.xy()));
    min.cmple(max).all().then(|| Aabb { min: min.extend(a.min.z), max: max.extend(a.max.z) })
}

/// Where a ray meets the plane y = 0 of a transform, in that transform's x and z.
fn landing([start, along]: [Vec3; 2], ground: &Affine3A) -> Option<Vec2> {
    let local = ground.portable_inverse();
    let (start, along) = (local.transform_point3(start), local.transform_vector3(along));
    let point = start - along * (start.y / along.y);
    (along.y < 0.0 && point.is_finite()).then(|| point.xz())
}

impl Planner<'_> {
    /// Plans the shadow maps of a pass, whose commands are `inside`. They are within
    /// `Passes::shadows`.
    pub fn shadows(&mut self, pass: &Pass, inside: Range<usize>) -> Range<usize> {
        let (list, start) = (self.list, self.passes.shadows.len());
        let is_ground =
            |command: &Command| matches!(command, Command::Mesh(draw) if draw.role == Role::Ground);
        let casting = pass.lighting.shadows.iter().flatten();
        if casting.clone().count() == 0 && !list.commands[inside.clone()].iter().any(is_ground) {
            return start..start;
        }
        let receivers = self.find_casters(inside);
        let light = |number: usize| list.lights[pass.lighting.lights.start + number];
        let power = |number: usize| match light(number) {
            LightSource::Directional { color, .. } => color.element_sum(),
            LightSource::Spot { color, position, .. } => {
                let target = receivers.meshes.map_or(Vec3::ZERO, |bounds| bounds.center());
                color.element_sum() / position.distance_squared(target).max(1e-12)
            }
            _ => 0.0,
        };
        let total: f32 = casting.clone().map(|shadow| power(shadow.light)).sum();
        for shadow in casting.clone().filter(|shadow| power(shadow.light) > 0.0) {
            let map = self.shadow_map(pass, light(shadow.light), shadow.spread, &receivers, true);
            let (light, share) = (Some(shadow.light), power(shadow.light) / total);
            self.passes.shadows.extend(map.map(|map| Shadow { light, share, ..map }));
        }
        if let (0, Some(ground)) = (casting.count(), receivers.ground) {
            let up = Vec3::from(ground.y_axis).normalize_or(Vec3::Y);
            let direction = -(up + main_light(pass, &list.lights) * OVERHEAD_LEAN).normalize();
            let overhead = LightSource::Directional { color: Vec3::ONE, direction };
            let map = self.shadow_map(pass, overhead, OVERHEAD_SPREAD, &receivers, false);
            self.passes.shadows.extend(map);
        }
        start..self.passes.shadows.len()
    }

    /// Lists the meshes that cast shadows. One that is faded or translucent casts a thinner one.
    fn find_casters(&mut self, mut commands: Range<usize>) -> Receivers {
        let mut receivers = Receivers { meshes: None, ground: None };
        self.scratch.casters.clear();
        self.scratch.opacities.clear();
        while let Some(command) = commands.next() {
            let opacity = self.scratch.opacities.last().copied().unwrap_or(1.0);
            match &self.list.commands[command] {
                Command::BeginGroup(group) => match group.kind {
                    GroupKind::Mask(_) => commands.start = self.inside(command).end + 1,
                    _ => self.scratch.opacities.push(opacity * group.opacity),
                },
                Command::EndGroup => _ = self.scratch.opacities.pop(),
                Command::Mesh(draw) if draw.role == Role::Ground => {
                    receivers.ground.get_or_insert(draw.transform);
                }
                Command::Mesh(draw)
                    if draw.role == Role::Surface
                        && draw.mesh.data().topology == Topology::Triangles =>
                {
                    let placed =
                        draw.bounds(self.list).map(|bounds| bounds.transformed(&draw.transform));
                    let Some(bounds) = placed.filter(|bounds| bounds.size().is_finite()) else {
                        continue;
                    };
                    receivers.meshes =
                        Some(receivers.meshes.map_or(bounds, |all| all.union(bounds)));
                    let density = (16.0 * opacity * density(draw)).round().min(16.0) as u8;
                    if density > 0 {
                        let convex = draw.mesh.0.convex;
                        self.scratch.casters.push(Caster {
                            command,
                            bounds,
                            convex,
                            density,
                            seen: None,
                        });
                    }
                }
                _ => {}
            }
        }
        receivers
    }

    /// The box, as the light sees it, around the casters that can shade something.
    fn shading_casters(
        &mut self,
        light: &LightView,
        receivers: &Receivers,
        on_meshes: bool,
    ) -> Option<Aabb> {
        let casters = &mut self.scratch.casters;
        let to_ground =
            receivers.ground.filter(|_| !on_meshes).map(|ground| ground.portable_inverse());
        for caster in casters.iter_mut() {
            let is_buried =
                to_ground.is_some_and(|local| caster.bounds.transformed(&local).max.y <= 0.0);
            caster.seen = light.see(caster.bounds.corners()).filter(|_| !is_buried);
        }
        // A convex thing can shade only others, so the largest, often a floor, needs no room of its
        // own, unless there is a ground for it to shade.
        let size =
            |caster: &Caster| caster.seen.map_or(0.0, |seen| seen.size().xy().element_product());
        let largest = casters.iter().max_by(|a, b| size(a).total_cmp(&size(b)))?;
        let floor = (largest.convex && receivers.ground.is_none()).then_some(largest.command);
        let others = casters.iter().filter(|caster| Some(caster.command) != floor);
        others.filter_map(|caster| caster.seen).reduce(Aabb::union)
    }

    fn shadow_map(
        &mut self,
        pass: &Pass,
        source: LightSource,
        spread: f32,
        receivers: &Receivers,
        on_meshes: bool,
    ) -> Option<Shadow> {
        let (light, source, cone) = match source {
            LightSource::Directional { direction, .. } => {
                (LightView::new(Vec3::ZERO, direction, None), (-direction).extend(0.0), Vec4::W)
            }
            LightSource::Spot { position, direction, cone: [inner, outer], .. } => {
                let tangent = ((1.0 - outer * outer).sqrt() / outer.max(0.0)).min(WIDEST_CONE);
                let cone = direction.extend(-outer) / (inner - outer).max(1e-4);
                (LightView::new(position, direction, Some(tangent)), position.extend(1.0), cone)
            }
            _ => return None,
        };
        let casters = self.shading_casters(&light, receivers, on_meshes)?;
        let reached = receivers.reached(&light, casters)?;

        // The widest penumbra is that of the highest caster on the lowest receiver.
        let [start, along] = light.ray(casters.center().xy());
        let highest = start.y + along.y * casters.min.z;
        let drop = (highest - reached.min.y).max(0.0) / (-along.y).max(1e-3);
        let gap =
            (light.see(reached.corners())?.max.z - casters.min.z).min(drop.max(casters.size().z));
        let penumbra = spread * gap.max(0.0) / light.cone.map_or(1.0, |_| casters.min.z + gap);
        let width = casters.size().xy().max_element();
        let contact = if on_meshes { 0.0 } else { OVERHEAD_CONTACT * width };
        let penumbra = penumbra.clamp(contact, width.max(contact));
        let grown = |bounds: Aabb| {
            let margin = Vec3::new(3.0, 3.0, 0.0) * penumbra;
            Aabb { min: bounds.min - margin, max: bounds.max + margin }
        };
        let covered = overlap(grown(casters), grown(light.see(in_view(pass, reached))?))?;

        let height = self.list.size[1] as f32;
        let most_texels = if on_meshes {
            height.clamp(512.0, 1536.0)
        } else {
            (height / 3.0).clamp(256.0, 512.0)
        };
        let finest = covered.size().xy().max_element() / most_texels;
        let texel = power_of_two_above(finest)?;
        // The sharpest edge follows the map's size smoothly, and so hides each doubling of a texel.
        let sharpest =
            (2.0 * finest * LEVEL_VARIANCE.sqrt()).max(contact.min(finest * most_texels)) / texel;
        // Counting texels from a point near by keeps them exact as floats.
        let anchor = (covered.min.xy() / texel / 1024.0).floor() * 1024.0;
        let area =
            Area::around(covered.min.xy() / texel - anchor, covered.max.xy() / texel - anchor);
        if area.is_empty() {
            return None;
        }
        let area = area.grown(Vec2::splat(8.0));
        // A thin caster's pattern of samples repeats every two texels.
        let area = Area { min: area.min & !1, ..area };

        let depth =
            (casters.size().z + 16.0 * texel * light.cone.map_or(1.0, |_| casters.max.z)) / 1.8;
        let (scale, offset) = (depth.recip(), -casters.center().z / depth);
        let w = if light.cone.is_some() { Vec4::NEG_Z } else { Vec4::W };
        let to_texels = [Vec4::X / texel - w * anchor.x, Vec4::NEG_Y / texel - w * anchor.y];
        let to_depth = Vec4::new(0.0, 0.0, -scale, offset);
        let to_map =
            Mat4::from_cols(to_texels[0], to_texels[1], to_depth, w).transpose() * light.view;

        let at = |corner: Vec2| (corner + anchor) * texel;
        let bounds = Rect { min: area.min.as_vec2(), max: area.max.as_vec2() };
        let window = Aabb::new(at(bounds.min).extend(0.0), at(bounds.max).extend(0.0));
        let moments =
            self.draw_casters(&light, to_texels, area, window, [scale, offset], on_meshes)?;
        // With the texels' own width, that makes it one more level of the pyramid.
        let base = self.gaussian(moments, Vec2::splat((LEVEL_VARIANCE - 1.0 / 12.0).sqrt()), area);
        let widest = sharpest.max((penumbra / texel).min(most_texels));
        let levels = self.pyramid(base, level_for(widest).ceil() as usize + 1);
        let search = self.blur(base, Vec2::splat(widest), area);
        self.passes.levels.push(search.input());
        Some(Shadow {
            light: None,
            to_map,
            bounds,
            source,
            cone,
            share: 1.0,
            spread,
            texel_depth: texel * scale,
            search: levels.end,
            levels,
            widest,
            sharpest,
            corners: bounds.corners().map(|corner| light.ray(at(corner))),
        })
    }

    /// A step that draws the moments of the casters within `window`, over `area` of the texels:
    /// of their tops, or else of their undersides.
    fn draw_casters(
        &mut self,
        light: &LightView,
        [across, down]: [Vec4; 2],
        area: Area,
        window: Aabb,
        [scale, offset]: [f32; 2],
        tops: bool,
    ) -> Option<Raster> {
        let casters = self.scratch.casters.iter();
        let within = casters.filter_map(|caster| Some((caster, overlap(caster.seen?, window)?)));
        let depths = within.clone().map(|(_, seen)| seen).reduce(Aabb::union)?;
        let slack = 0.05 / scale;
        let (near, far) = (depths.min.z - slack, depths.max.z + slack);
        let perspective = light.cone.is_some();
        let near = if perspective { near.max(far * 1e-3) } else { near };
        let (near, far) = if tops { (near, far) } else { (far, near) };
        let (to_depth, w) = match perspective {
            true => (Vec4::new(0.0, 0.0, -(far + near), -2.0 * far * near), Vec4::NEG_Z),
            false => (Vec4::new(0.0, 0.0, -2.0, -(far + near)), Vec4::W),
        };
        let (corner, size) = (area.min.as_vec2(), padded(area).size());
        let half = size.as_vec2() / 2.0;
        let projection = Mat4::from_cols(
            (across - w * corner.x) / half.x - w,
            w - (down - w * corner.y) / half.y,
            to_depth / (far - near),
            w,
        );

        let commands = &mut self.passes.commands;
        let start = commands.len();
        // Like a hosted pass, it draws straight into the depth buffer that it is given.
        commands.push(Command::Pass(Pass {
            hosted: true,
            ..Pass::new(light.view, projection.transpose())
        }));
        for (caster, _) in within {
            let Command::Mesh(draw) = &self.list.commands[caster.command] else { continue };
            let mut draw = MeshDraw { role: Role::Occluder(caster.density), ..draw.occluder() };
            let material = &mut draw.material;
            material.double_sided = true;
            if material.alpha_mode == AlphaMode::Blend {
                // Its colour's alpha has thinned it, and its texture's cuts it out.
                (material.alpha_mode, material.color.a) = (AlphaMode::Mask(0.5), 1.0);
            }
            commands.push(Command::Mesh(draw));
        }
        let output = Output::Moments(DepthRange {
            perspective,
            planes: [near, far],
            scale,
            offset,
            is_fine: tops,
        });
        let work = Work::Draw { commands: Some(start..commands.len()), origin: area.min, output };
        Some(Raster { picture: self.passes.add(size, work, []), area, halvings: UVec2::ZERO })
    }

    /// Shrinks a ground to the part on which the current pass's shadows can fall, if there is any.
    pub fn fit_ground(&self, ground: &mut MeshDraw) -> bool {
        let maps = self.pass().map_or(0..0, |pass| pass.lighting.shadow_maps.clone());
        let rays = self.passes.shadows[maps].iter().flat_map(|shadow| shadow.corners);
        let corners = rays.flat_map(|ray| match landing(ray, &ground.transform) {
            Some(point) => [point; 2],
            None => [Vec2::NEG_ONE, Vec2::ONE],
        });
        let corners = corners.map(|at| at.clamp(Vec2::NEG_ONE, Vec2::ONE).extend(0.0).xzy());
        let Some(part) = Aabb::of_points(corners) else { return false };
        let half = (part.size() / 2.0).with_y(part.size().max_element());
        ground.transform *= Affine3A::from_translation(part.center()) * Affine3A::from_scale(half);
        true
    }
}

impl Receivers {
    /// A box in the world around all that these casters, as the light sees them, can shade.
    fn reached(&self, light: &LightView, casters: Aabb) -> Option<Aabb> {
        let outline = Rect { min: casters.min.xy(), max: casters.max.xy() };
        let landings = self.ground.iter().flat_map(|ground| {
            let points = outline.corners().map(|corner| landing(light.ray(corner), ground));
            points.into_iter().flatten().map(|at| ground.transform_point3(at.extend(0.0).xzy()))
        });
        self.meshes.into_iter().chain(Aabb::of_points(landings)).reduce(Aabb::union)
    }
}

/// The share of the light that a mesh stops, where its texture does not cut it out.
fn density(draw: &MeshDraw) -> f32 {
    let material = &draw.material;
    let alpha = if material.alpha_mode == AlphaMode::Blend { material.color.a } else { 1.0 };
    let clear = if draw.is_glass() { material.finish().transmission.min(1.0) } else { 0.0 };
    alpha * (1.0 - (1.0 - GLASS_DENSITY) * clear)
}

/// The corners of the slice of a camera's view in which a box lies.
fn in_view(pass: &Pass, bounds: Aabb) -> [Vec3; 8] {
    let (seen, place) = (bounds.transformed(&pass.view), pass.view.portable_inverse());
    let unproject = pass.projection.as_dmat4().inverse();
    // A little wider than the picture, for what a blur brings in.
    Aabb::new([-1.25, -1.25, 0.0], [1.25, 1.25, 1.0]).corners().map(|corner| {
        let [near, further] =
            [-1.0, 0.0].map(|z| unproject.project_point3(corner.with_z(z).as_dvec3()).as_vec3());
        let z = if corner.z == 0.0 { seen.max.z } else { seen.min.z };
        place.transform_point3(near.lerp(further, ((z - near.z) / (further.z - near.z)).max(0.0)))
    })
}

/// The unit vector towards where most of a layer's light comes from.
fn main_light(pass: &Pass, lights: &[LightSource]) -> Vec3 {
    let Lighting { environment, lights: own, .. } = &pass.lighting;
    let pull = |light: &LightSource| match *light {
        LightSource::Directional { color, direction } => -direction * color.element_sum(),
        _ => Vec3::ZERO,
    };
    match environment {
        Some(around) => around.to_map.transpose() * around.map.0.brightest,
        None if pass.lighting.studio.is_some() => {
            pull(&studio_lights(&pass.view)[STUDIO_KEY]).normalize()
        }
        None => lights[own.clone()].iter().map(pull).sum::<Vec3>().normalize_or_zero(),
    }
}

fn power_of_two_above(value: f32) -> Option<f32> {
    let power = f32::from_bits(value.to_bits().checked_add(0x007f_ffff)? & 0x7f80_0000);
    (value.is_normal() && value > 0.0 && power.is_normal()).then_some(power)
}
