//! What all the meshes of a pass share: its camera, lights, shadows and surroundings.

use glam::{Mat3, Mat4, Vec3, Vec4, Vec4Swizzles};

use super::gl::Texture;
use super::plan::Planner;
use super::shader::Features;
use crate::draw::{LightSource, Pass, ToneMap};
use crate::error::Result;
use crate::math::portable::PortableInverse;
use crate::render::passes::Shadow;

/// The camera and lights of the current pass.
#[derive(Clone, Copy, Default)]
pub(super) struct Camera {
    pub to_clip: Mat4,
    pub perspective: bool,
    /// With the exposure in w.
    pub eye: Vec4,
    pub backward: Vec4,
    /// The turns into the studio and into the environment, with the latter's intensity.
    pub surroundings: [Vec4; 6],
    pub environment: Texture,
    /// What lighting needs of the shaders.
    pub features: Features,
    /// Whether the projection mirrors the picture, as for a host that draws to a texture.
    pub mirrored: bool,
    /// The address of the texel that lists the lights and the shadows.
    pub lights: u32,
    pub hosted: bool,
}

impl Planner<'_> {
    pub fn camera_of(&mut self, pass: &Pass, hosted: bool) -> Result<Camera> {
        let (eye, lighting) = (pass.eye(), &pass.lighting);
        let (passes, frame) = (self.drawing.passes, &mut self.plan.frame);
        let lights = &self.drawing.list.lights[lighting.lights.clone()];
        let shadows = &passes.shadows[lighting.shadow_maps.clone()];
        // Each shadow's pictures are described in turn: the one to search, and then its levels.
        let mut pictures = frame.end();
        for shadow in shadows {
            self.pictures.describe(passes, &passes.levels[shadow.search..=shadow.search], frame);
            self.pictures.describe(passes, &passes.levels[shadow.levels.clone()], frame);
        }
        let address = frame.end();
        let first_shadow = address + 1 + 3 * lights.len() as u32;
        frame.words([address + 1, lights.len() as u32, first_shadow, shadows.len() as u32]);
        lights
            .iter()
            .flat_map(|light| light_texels(light, eye))
            .for_each(|texel| frame.floats(texel));
        for shadow in shadows {
            shadow_texels(shadow, eye).into_iter().for_each(|texel| frame.floats(texel));
            let (light, levels) =
                (shadow.light.map_or(u32::MAX, |n| n as u32), shadow.levels.len() as u32);
            frame.words([light, pictures, pictures + 2, levels]);
            frame.floats(Vec4::splat(shadow.sharpest));
            pictures += 2 * (1 + levels);
        }

        let around = lighting.environment.as_ref();
        let environment =
            around.map(|around| self.store.environment(self.gl, &around.map)).transpose()?;
        let columns =
            |turn: Mat3, w: f32| [turn.x_axis, turn.y_axis, turn.z_axis].map(|axis| axis.extend(w));
        let [a, b, c] = columns(lighting.studio.unwrap_or_default(), 0.0);
        let [d, e, f] = around.map(|around| columns(around.to_map, 0.0)).unwrap_or_default();
        let d = d.with_w(around.map_or(0.0, |around| around.intensity));
        let (to_clip, perspective) =
            (pass.projection * Mat4::from(pass.view), pass.is_perspective());
        let backward =
            pass.view.portable_inverse().transform_vector3(Vec3::Z).normalize_or(Vec3::Z);
        Ok(Camera {
            to_clip,
            perspective,
            eye: eye.extend(lighting.exposure),
            backward: backward.extend(f32::from(!perspective)),
            surroundings: [a, b, c, d, e, f],
            environment: environment.unwrap_or_default(),
            features: Features::STUDIO.when(lighting.studio.is_some())
                | Features::ENVIRONMENT.when(around.is_some())
                | Features::SHADOWS.when(!shadows.is_empty())
                | Features::NEUTRAL.when(lighting.tone_map == ToneMap::Neutral),
            mirrored: to_clip.as_dmat4().determinant() > 0.0,
            lights: address,
            hosted,
        })
    }
}

/// A light as `lighting.glsl` reads it, with places measured from the eye.
fn light_texels(light: &LightSource, eye: Vec3) -> [Vec4; 3] {
    let lamp = |color: Vec3, position: Vec3, range: f32, cone| {
        [color.extend(2.0), (position - eye).extend((range * range).recip().min(1e12)), cone]
    };
    match *light {
        LightSource::Ambient { sky, ground } => [sky.extend(0.0), ground.extend(0.0), Vec4::W],
        LightSource::Directional { color, direction } => {
            [color.extend(1.0), direction.extend(0.0), Vec4::W]
        }
        LightSource::Point { color, position, range } => lamp(color, position, range, Vec4::W),
        LightSource::Spot { color, position, range, direction, cone: [inner, outer] } => {
            lamp(color, position, range, direction.extend(-outer) / (inner - outer).max(1e-4))
        }
    }
}

/// A shadow's floats as `scenery.glsl` reads them, with places measured from the eye.
fn shadow_texels(shadow: &Shadow, eye: Vec3) -> [Vec4; 8] {
    let Shadow { to_map, bounds, source, cone, share, spread, texel_depth, widest, .. } = *shadow;
    let rows = (to_map * Mat4::from_translation(eye)).transpose();
    [
        rows.x_axis,
        rows.y_axis,
        rows.z_axis,
        rows.w_axis,
        (bounds.min, bounds.max).into(),
        (source.xyz() - eye * source.w).extend(source.w),
        cone,
        Vec4::new(share, spread, texel_depth, widest),
    ]
}
