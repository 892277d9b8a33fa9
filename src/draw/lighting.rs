//! How one layer is lit, exposed and focused.

use std::ops::Range;

use glam::Mat3;

use super::EnvironmentMap;

/// How lit colours, which may be of any brightness, are brought to those of a screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToneMap {
    /// Colours up to 0.8 in linear light are left alone. Brighter ones roll off towards white and
    /// keep their hue.
    #[default]
    RollOff,
    /// Khronos PBR Neutral: under even white light, a surface shows its base colour.
    Neutral,
}

/// How many lights of one layer can cast shadows.
pub(crate) const MOST_SHADOWS: usize = 4;

#[derive(Clone, Debug)]
pub(crate) struct Lighting {
    /// Within [`DrawList::lights`](super::DrawList).
    pub lights: Range<usize>,
    /// If the studio's soft boxes show in reflections, the turn from the world to the camera.
    pub studio: Option<Mat3>,
    pub environment: Option<Surroundings>,
    pub shadows: [Option<ShadowLight>; MOST_SHADOWS],
    /// Set by the plan of passes: the maps that it made for those shadows.
    pub shadow_maps: Range<usize>,
    /// A factor on lit colours, before the tone map.
    pub exposure: f32,
    pub tone_map: ToneMap,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            lights: 0..0,
            studio: None,
            environment: None,
            shadows: [None; MOST_SHADOWS],
            shadow_maps: 0..0,
            exposure: 1.0,
            tone_map: ToneMap::default(),
        }
    }
}

/// An environment map, placed in the world.
#[derive(Clone, Debug)]
pub(crate) struct Surroundings {
    pub map: EnvironmentMap,
    /// Turns a direction in the world into one in the map.
    pub to_map: Mat3,
    pub intensity: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ShadowLight {
    /// Counted from the first of the layer's lights. It is directional or a spot.
    pub light: usize,
    /// The standard deviation of a shadow's edge, for each unit from what casts it.
    pub spread: f32,
}

/// What the lens does to a layer's picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Optics {
    pub focus: Option<Focus>,
    pub bloom: Option<Glare>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Focus {
    /// From the camera, along its axis.
    pub distance: f32,
    /// The diameter of the lens.
    pub aperture: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Glare {
    pub strength: f32,
    /// The standard deviation of its widest part, as a share of the picture's height.
    pub size: f32,
}
