//! How a model's preview is lit, and which of its scenes and materials it shows.

use glam::Vec3;

use super::Preview;
use crate::draw::{EnvironmentMap, ToneMap};
use crate::error::Result;
use crate::graphics::{Environment, Exposure, Ground, Light, Model, NameOrIndex};
use crate::math::color::{BLACK, WHITE};
use crate::math::{Aabb, Color};
use crate::scene::Place;
use crate::stage::Stage;

#[derive(Clone, Debug, Default)]
pub(super) struct Look {
    environment: Option<EnvironmentMap>,
    exposure: Option<f32>,
    tone_map: ToneMap,
    no_ground: bool,
    no_lights: bool,
    variant: Option<NameOrIndex>,
    scene: Option<NameOrIndex>,
}

impl Preview {
    fn change_look(mut self, change: impl FnOnce(&mut Look)) -> Self {
        change(&mut self.look);
        self
    }

    /// Lights a model with a panorama, in place of the studio.
    pub fn environment(self, map: EnvironmentMap) -> Self {
        self.change_look(|look| look.environment = Some(map))
    }

    /// Multiplies a model's light.
    pub fn exposure(self, factor: f32) -> Self {
        self.change_look(|look| look.exposure = Some(factor))
    }

    /// Chooses how a model's highlights are brought within range.
    pub fn tone_map(self, tone_map: ToneMap) -> Self {
        self.change_look(|look| look.tone_map = tone_map)
    }

    /// Leaves out the soft shadow on which a model stands when the background is opaque and the
    /// camera is not the file's own.
    pub fn without_ground(self) -> Self {
        self.change_look(|look| look.no_ground = true)
    }

    /// Leaves out the lights that came with a model.
    pub fn without_lights(self) -> Self {
        self.change_look(|look| look.no_lights = true)
    }

    /// Shows one of a model's sets of materials.
    pub fn variant(self, variant: impl Into<NameOrIndex>) -> Self {
        self.change_look(|look| look.variant = Some(variant.into()))
    }

    /// Shows another of a model's scenes than its default one.
    pub fn scene(self, scene: impl Into<NameOrIndex>) -> Self {
        self.change_look(|look| look.scene = Some(scene.into()))
    }

    /// Adds a ground under a model that stays within `bounds`, if it is to have one.
    pub(super) fn add_ground(&self, stage: &mut Stage, bounds: Aabb) {
        let size = bounds.size().length();
        if !self.look.no_ground && size > 0.0 && self.background.is_none_or(|color| color.a >= 1.0)
        {
            // Just clear of it, so that a flat underside is not in the ground's own plane.
            let under = bounds.center().with_y(bounds.min.y) - Vec3::Y * size * 1e-3;
            stage.add(Ground::new().color(BLACK.with_alpha(0.5)).scaled(size).at_point(under));
        }
    }
}

impl Look {
    /// The model with the chosen scene, materials and lights.
    pub fn dress(&self, model: &Model) -> Result<Model> {
        let model = self.scene.clone().into_iter().try_fold(model.clone(), Model::with_scene)?;
        let model = self.variant.clone().into_iter().try_fold(model, Model::with_variant)?;
        Ok(if self.no_lights { model.without_lights() } else { model })
    }

    pub fn light(&self, stage: &mut Stage, model: &Model) {
        if let Some(map) = &self.environment {
            stage.add(Environment::new(map.clone()));
        } else if model.has_lights() {
            // A file's lights come without the light that the sky and the floor would add.
            stage.add(Light::hemisphere(WHITE, Color::hex(0x8c8c8c), 0.3));
        }
        if self.exposure.is_some() || self.tone_map != ToneMap::default() {
            stage.add(Exposure::new(self.exposure.unwrap_or(1.0)).tone_map(self.tone_map));
        }
    }
}
