//! A ground that shows only shadows, and the studio that stands on one.

use super::light::check_softness;
use crate::error::{Result, ensure_finite};
use crate::math::color::BLACK;
use crate::math::{Angle, Color, degrees};
use crate::scene::{Canvas, GraphicObject, Handle, Property};

/// An endless level floor of which only the shadows are seen, over any background or none. It lies
/// in its node's plane y = 0, and is seen from above.
///
/// It shows the shadows of its layer's lights. If none casts any, it shows soft ones from nearly
/// overhead, and the meshes themselves look as they did.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// stage.add(Solid::sphere(1.0).material(CORAL));
/// stage.add(Ground::new().at(0.0, -1.0, 0.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    color: Color,
}

impl Ground {
    /// A ground whose full shadow is black at an alpha of 0.4.
    pub fn new() -> Self {
        Self { color: BLACK.with_alpha(0.4) }
    }

    /// Sets the colour of full shadow, with its alpha.
    #[must_use]
    pub fn color(self, color: Color) -> Self {
        Self { color }
    }
}

impl Default for Ground {
    fn default() -> Self {
        Self::new()
    }
}

impl Handle<Ground> {
    /// The colour of full shadow.
    pub fn color(self) -> Property<Color> {
        Property::of(self, "color", |ground| ground.color, |ground, to| ground.color = to)
    }
}

impl GraphicObject for Ground {
    fn draw(&self, canvas: &mut Canvas) {
        canvas.ground(self.color);
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        ensure_finite("the ground's colour", &self.color.to_array())
    }
}

/// The default lights of a layer, with shadows from the key light and a [`Ground`] for them to fall
/// on, in its node's plane y = 0. Other lights add to it.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// stage.add(Studio::new().at(0.0, -2.0, 0.0));
/// stage.add(Solid::cuboid(2.0, 2.0, 2.0).material(TEAL).at(0.0, -1.0, 0.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Studio {
    ground: Option<Ground>,
    softness: Angle,
}

impl Studio {
    /// A studio whose key light looks 15° wide.
    pub fn new() -> Self {
        Self { ground: Some(Ground::new()), softness: degrees(15.0) }
    }

    /// Sets how wide the key light looks, up to 90°. A wider light casts softer shadows.
    #[must_use]
    pub fn softness(self, softness: Angle) -> Self {
        Self { softness, ..self }
    }

    /// Gives it another ground.
    #[must_use]
    pub fn ground(self, ground: Ground) -> Self {
        Self { ground: Some(ground), ..self }
    }

    /// Leaves out the ground, for a scene that has a floor of its own.
    #[must_use]
    pub fn without_ground(self) -> Self {
        Self { ground: None, ..self }
    }
}

impl Default for Studio {
    fn default() -> Self {
        Self::new()
    }
}

impl Handle<Studio> {
    /// How wide the key light looks.
    pub fn softness(self) -> Property<Angle> {
        Property::of(self, "softness", |studio| studio.softness, |studio, to| studio.softness = to)
    }
}

impl GraphicObject for Studio {
    fn draw(&self, canvas: &mut Canvas) {
        canvas.studio_lights(Some(self.softness));
        self.ground.inspect(|ground| ground.draw(canvas));
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        check_softness(self.softness)?;
        self.ground.as_ref().map_or(Ok(()), Ground::check)
    }
}
