//! Groups with effects, masks and blend modes, each of which gets a picture of its own.

use std::ops::Range;

use glam::{Affine3A, Mat2, Mat4, UVec2, Vec2, Vec3, Vec4};

use super::area::{Area, Raster};
use super::extent::{Camera, Extent, Shape};
use super::planner::Planner;
use super::{Filter, Input, Output};
use crate::draw::{BlendMode, Command, Effects, GroupKind, Halo, MaskMode};
use crate::math::Color;
use crate::math::portable::PortableInverse;

/// What each channel adds to the lightness of a colour, by Rec. 709.
const LUMA: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);
/// How far outside the frame things are drawn for their blur to reach in, as a share of its height.
/// Beyond that, the outermost pixels go on.
const OVERSCAN: f32 = 0.125;
/// How much further out they are drawn, at most, for the offset of a drop shadow.
const MOST_THROW: f32 = 0.5;
/// A layer's effects measure in this share of the picture's height, as the default camera does.
const LAYER_UNIT: f32 = 1.0 / 9.0;

/// The size of a blur in pixels, across and down.
fn sigma(size: Vec2, scale: Mat2) -> Vec2 {
    size * Vec2::new(scale.x_axis.length(), scale.y_axis.length())
}

/// How many pixels a picture's effects reach beyond it.
pub(super) fn reach(effects: &Effects, scale: Mat2) -> Vec2 {
    let of = |halo: &Halo| match halo.color.a > 0.0 {
        true => 3.0 * sigma(halo.blur, scale) + (scale * halo.offset).abs(),
        false => Vec2::ZERO,
    };
    3.0 * sigma(effects.blur, scale) + of(&effects.glow) + of(&effects.shadow)
}

impl Planner<'_> {
    /// The pixels by which a unit to the right and a unit up move a group with effects.
    pub fn effect_scale(&self, unit: Option<f32>, extent: &Extent, camera: &Camera) -> Mat2 {
        let [near, far] = extent.depths;
        let in_scene = unit.map(|unit| camera.scale_at((near.max(0.0) + far) / 2.0) * unit);
        let on_screen = Vec2::new(1.0, -1.0) * LAYER_UNIT * self.list.size[1] as f32;
        in_scene
            .filter(|scale| near <= far && scale.is_finite())
            .unwrap_or(Mat2::from_diagonal(on_screen))
    }

    /// Adds the commands `inside` a group with effects to the target, as one picture.
    pub fn effects(&mut self, effects: &Effects, unit: Option<f32>, inside: Range<usize>) {
        let camera = self.target.camera;
        let extent = self.measure(inside.clone(), camera);
        let scale = self.effect_scale(unit, &extent, &camera);
        let (margin, mask) = (reach(effects, scale), self.find_mask(inside.clone()));
        let mut shown = extent.area.grown(margin).within(self.target.visible);
        if let Some((MaskMode::Alpha | MaskMode::Luminance, commands)) = &mask {
            shown = shown.within(self.measure(commands.clone(), camera).area);
        }
        let height = self.list.size[1] as f32;
        let thrown = (scale * effects.shadow.offset).abs().min(Vec2::splat(MOST_THROW * height));
        let overscan = thrown + OVERSCAN * height;
        let limit = shown.grown(margin).within(Area::of_size(self.list.size).grown(overscan));
        // A transparent border is what the filters see all around it.
        let drawn = extent.area.grown(Vec2::ONE).within(limit);
        if drawn.is_empty() {
            return;
        }

        let in_depth = unit.is_some() && extent.shape == Shape::Solid;
        let before = self.target.pass.map_or(0..0, |pass| pass..self.scratch.pending.len());
        let mut picture = self.offscreen(drawn, |planner| {
            if in_depth {
                planner.hold_out(before, extent.depths[0]);
            }
            planner.gather(inside);
            planner.draw(drawn, Output::Color)
        });
        picture = self.filtered(picture, effects, scale, limit);
        if let Some((mode, commands)) = mask {
            let stencil = self.offscreen(shown, |planner| {
                planner.gather(commands);
                planner.draw(shown, Output::Color)
            });
            picture = self.filter(mask_filter(mode), &[picture, stencil], shown, UVec2::ZERO);
        }
        if effects.blend_mode != BlendMode::Normal {
            let (blend, beneath) =
                (Filter::Blend(effects.blend_mode), self.draw(shown, Output::Color));
            picture = self.filter(blend, &[picture, beneath], shown, UVec2::ZERO);
        }
        if picture.halvings != UVec2::ZERO {
            picture = self.filter(Filter::Resample, &[picture], shown, UVec2::ZERO);
        }
        let plane = match extent.shape {
            _ if unit.is_none() => None,
            Shape::Flat(plane) => Some(plane),
            Shape::Solid if extent.depths[0] > 0.0 => Some(
                camera.view.portable_inverse()
                    * Affine3A::from_translation(Vec3::NEG_Z * extent.depths[0]),
            ),
            _ => None,
        };
        self.composite(picture, shown, plane);
    }

    fn find_mask(&self, mut commands: Range<usize>) -> Option<(MaskMode, Range<usize>)> {
        while let Some(index) = commands.next() {
            if let Command::BeginGroup(group) = &self.list.commands[index] {
                match group.kind {
                    GroupKind::Mask(mode) => return Some((mode, self.inside(index))),
                    _ => commands.start = self.inside(index).end,
                }
            }
        }
        None
    }

    /// Lets the solid meshes among the pending commands `before` hide parts of the target. Those
    /// wholly nearer than `depth` are left to hide the finished picture instead.
    fn hold_out(&mut self, before: Range<usize>, depth: f32) {
        let mut ended = 0_usize;
        for index in before.rev() {
            match &self.scratch.pending[index] {
                (Command::EndGroup, _) => ended += 1,
                (Command::BeginGroup(_), _) => ended = ended.saturating_sub(1),
                (Command::Mesh(draw), area)
                    if ended == 0
                        && !draw.is_blended()
                        && self.target.camera.extent_of_mesh(draw, self.list).depths[1]
                            >= depth =>
                {
                    self.push(Command::Mesh(draw.occluder()), *area);
                }
                _ => {}
            }
        }
    }

    /// A picture with all its effects but the blend mode.
    fn filtered(
        &mut self,
        mut picture: Raster,
        effects: &Effects,
        scale: Mat2,
        limit: Area,
    ) -> Raster {
        if effects.linear_light {
            picture = self.apply(Filter::Decode, &[picture]);
        }
        let parts = |color: Color| {
            let parts = if effects.linear_light { color.to_linear() } else { color.to_array() };
            Vec4::from(parts).clamp(Vec4::ZERO, Vec4::ONE)
        };
        let matrix = color_matrix(effects.saturation, parts(effects.tint));
        if effects.saturation != 1.0 || effects.tint.a > 0.0 {
            picture = self.apply(Filter::Recolor(matrix), &[picture]);
        }
        picture = self.blur(picture, sigma(effects.blur, scale), limit);
        // A blurred edge is half covered, and a glow has its full colour there.
        for (halo, gain) in [(&effects.glow, 2.0), (&effects.shadow, 1.0)] {
            if halo.color.a > 0.0 {
                let blurred = self.blur(picture, sigma(halo.blur, scale), limit);
                let (shift, input) = (scale * halo.offset, blurred.input());
                let shifted = Input { offset: input.offset - shift * input.scale, ..input };
                let area = picture.pixels().union(blurred.pixels().moved(shift)).within(limit);
                let color = parts(halo.color);
                let silhouette = Filter::Halo { color: color.with_w(1.0) * color.w, gain };
                let filter = if halo.keeps_colors { Filter::Over } else { silhouette };
                let inputs = [Some(picture.input()), Some(shifted), None];
                picture = self.filter_inputs(filter, inputs, area, UVec2::ZERO);
            }
        }
        match effects.linear_light {
            true => {
                self.filter(Filter::Encode, &[picture], picture.pixels().within(limit), UVec2::ZERO)
            }
            false => picture,
        }
    }
}

/// Saturation and then a tint, as one map on premultiplied colours.
fn color_matrix(saturation: f32, tint: Vec4) -> Mat4 {
    let column = |part: usize| {
        let saturated = Vec3::splat(LUMA[part]).lerp(Vec3::AXES[part], saturation);
        (saturated * (1.0 - tint.w)).extend(0.0)
    };
    Mat4::from_cols(column(0), column(1), column(2), (tint.truncate() * tint.w).extend(1.0))
}

fn mask_filter(mode: MaskMode) -> Filter {
    let (weights, bias) = match mode {
        MaskMode::Alpha => (Vec4::W, 0.0),
        MaskMode::InverseAlpha => (-Vec4::W, 1.0),
        MaskMode::Luminance => (LUMA.extend(0.0), 0.0),
        MaskMode::InverseLuminance => (-LUMA.extend(0.0), 1.0),
    };
    Filter::Mask { weights, bias }
}
