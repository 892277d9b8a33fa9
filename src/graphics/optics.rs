//! What a camera's lens and film do to a layer. Like a light, each acts on the layer that it is in.

use crate::draw::ToneMap;
use crate::error::{Error, Result, ensure_finite, ensure_size};
use crate::scene::{Canvas, GraphicObject, Handle, Property};

/// How bright a layer's lit surfaces come out, and how their highlights are brought within range.
/// Flat colours, sprites and unlit materials come out as given.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let exposure = stage.add(Exposure::new(1.0).tone_map(ToneMap::Neutral));
/// stage.play(exposure.factor().to(0.25).over(2.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exposure {
    factor: f32,
    tone_map: ToneMap,
}

impl Exposure {
    /// Multiplies light by `factor`: 2 is one stop brighter.
    pub fn new(factor: f32) -> Self {
        Self { factor, tone_map: ToneMap::default() }
    }

    /// Chooses the tone map.
    #[must_use]
    pub fn tone_map(self, tone_map: ToneMap) -> Self {
        Self { tone_map, ..self }
    }
}

impl Handle<Exposure> {
    /// The factor on light.
    pub fn factor(self) -> Property<f32> {
        Property::of(self, "factor", |own| own.factor, |own, to| own.factor = to)
    }
}

impl GraphicObject for Exposure {
    fn draw(&self, canvas: &mut Canvas) {
        canvas.exposure(self.factor, self.tone_map);
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        ensure_size("the exposure", self.factor)
    }
}

/// Blurs what lies in front of or behind a plane of focus, flat things too.
///
/// The aperture is the diameter of the lens, in the world's units. With the focus at a distance
/// `f`, a point at a distance `d` becomes a disc that looks `aperture × |d − f| / d` wide in the
/// plane of focus, up to 1/18 of the picture's height.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let near = stage.add(Solid::sphere(1.0).at(-1.0, 0.0, 6.0));
/// stage.add(Solid::sphere(1.0).at(2.0, 0.0, -6.0));
///
/// // In focus wherever it goes.
/// let focus = stage.add_to(near, DepthOfField::on_node(0.5));
/// stage.play(focus.distance().to(12.0).over(1.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthOfField {
    from_node: bool,
    distance: f32,
    aperture: f32,
}

impl DepthOfField {
    /// Focuses this far in front of the camera.
    pub fn new(distance: f32, aperture: f32) -> Self {
        Self { from_node: false, distance, aperture }
    }

    /// Focuses on its own node. Add it to the subject, make it follow one, or move it.
    pub fn on_node(aperture: f32) -> Self {
        Self { from_node: true, distance: 0.0, aperture }
    }
}

impl Handle<DepthOfField> {
    /// How far the focus lies beyond the camera, or beyond its node if it focuses on that.
    pub fn distance(self) -> Property<f32> {
        Property::of(self, "distance", |own| own.distance, |own, to| own.distance = to)
    }

    /// The diameter of the lens. At zero everything is sharp.
    pub fn aperture(self) -> Property<f32> {
        Property::of(self, "aperture", |own| own.aperture, |own, to| own.aperture = to)
    }
}

impl GraphicObject for DepthOfField {
    fn draw(&self, canvas: &mut Canvas) {
        let node = -(canvas.view() * canvas.world()).translation.z;
        canvas
            .depth_of_field(self.distance + if self.from_node { node } else { 0.0 }, self.aperture);
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        ensure_finite("the distance of the focus", &[self.distance])?;
        if !self.from_node && self.distance <= 0.0 {
            return Err(Error::invalid("the distance of the focus", "is not above zero"));
        }
        ensure_size("the aperture", self.aperture)
    }
}

/// Makes what is brighter than white glow: lamps, strong emission and highlights. Flat colours are
/// never that bright; give those a [glow](crate::draw::Effects::glow).
///
/// ```
/// use kinora::prelude::*;
///
/// let mut neon = Material::new(BLACK);
/// (neon.emissive, neon.emissive_strength) = (CORAL, 6.0);
/// let mut stage = Stage::new();
/// stage.add(Solid::torus(2.0, 0.1).material(neon));
/// stage.add(Bloom::new(0.3));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bloom {
    strength: f32,
    size: f32,
}

impl Bloom {
    /// Spreads this share of the light beyond white.
    pub fn new(strength: f32) -> Self {
        Self { strength, size: 0.5 }
    }

    /// Sets how far the light spreads, in ninths of the picture's height; by default 0.5.
    #[must_use]
    pub fn size(self, size: f32) -> Self {
        Self { size, ..self }
    }
}

impl Handle<Bloom> {
    /// The share of the light beyond white that spreads.
    pub fn strength(self) -> Property<f32> {
        Property::of(self, "strength", |own| own.strength, |own, to| own.strength = to)
    }

    /// How far the light spreads.
    pub fn size(self) -> Property<f32> {
        Property::of(self, "size", |own| own.size, |own, to| own.size = to)
    }
}

impl GraphicObject for Bloom {
    fn draw(&self, canvas: &mut Canvas) {
        canvas.bloom(self.strength, self.size);
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        ensure_size("the strength of the bloom", self.strength)?;
        ensure_size("the size of the bloom", self.size)
    }
}
