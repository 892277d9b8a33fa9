use glam::Vec3;

use crate::draw::LightSource;
use crate::error::{Error, Result, ensure_finite, ensure_size};
use crate::math::{Angle, Color};
use crate::scene::{Canvas, GraphicObject, Handle, Property};

/// A light for the meshes of its layer. It sits at its node and shines along the node's −Z.
///
/// A layer with no light of its own has a studio rig that turns with the camera. At an intensity
/// of 1, a matt white surface that faces the light comes out white; for a point or a spot light,
/// that is at a distance of 1.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut scene = Scene::new();
/// scene.add(Light::ambient(WHITE, 0.2));
/// scene.add(Light::directional(WHITE, 0.9).facing([-1.0, -1.0, -1.0], Vec3::Y));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    kind: Kind,
    color: Color,
    intensity: f32,
    range: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Ambient { ground: Option<Color> },
    Directional,
    Point,
    Spot { inner: Angle, outer: Angle },
}

impl Light {
    fn new(kind: Kind, color: Color, intensity: f32) -> Self {
        Self { kind, color, intensity, range: f32::INFINITY }
    }

    /// Even light from all around.
    pub fn ambient(color: Color, intensity: f32) -> Self {
        Self::new(Kind::Ambient { ground: None }, color, intensity)
    }

    /// Light from all around, of one colour from above and another from below.
    pub fn hemisphere(sky: Color, ground: Color, intensity: f32) -> Self {
        Self::new(Kind::Ambient { ground: Some(ground) }, sky, intensity)
    }

    /// Parallel rays, as from the sun.
    pub fn directional(color: Color, intensity: f32) -> Self {
        Self::new(Kind::Directional, color, intensity)
    }

    /// Rays from a point, which weaken with the square of the distance.
    pub fn point(color: Color, intensity: f32) -> Self {
        Self::new(Kind::Point, color, intensity)
    }

    /// A point light within a cone. It fades out between two angles from the cone's axis.
    pub fn spot(color: Color, intensity: f32, inner: Angle, outer: Angle) -> Self {
        Self::new(Kind::Spot { inner, outer }, color, intensity)
    }

    /// Makes a point or spot light fade to nothing at this distance.
    #[must_use]
    pub fn range(self, range: f32) -> Self {
        Self { range, ..self }
    }

    fn source(&self) -> LightSource {
        let linear = |color: Color| Vec3::from_slice(&color.to_linear()) * self.intensity.max(0.0);
        let (color, range) = (linear(self.color), self.range);
        let (position, direction) = (Vec3::ZERO, Vec3::NEG_Z);
        match self.kind {
            Kind::Ambient { ground } => {
                LightSource::Ambient { sky: color, ground: ground.map_or(color, linear) }
            }
            Kind::Directional => LightSource::Directional { color, direction },
            Kind::Point => LightSource::Point { color, position, range },
            Kind::Spot { inner, outer } => {
                let cone = [inner, outer].map(|angle| angle.as_radians().cos());
                LightSource::Spot { color, position, range, direction, cone }
            }
        }
    }
}

impl Handle<Light> {
    /// The light's colour.
    pub fn color(self) -> Property<Color> {
        Property::of(self, "color", |light| light.color, |light, color| light.color = color)
    }

    /// The light's intensity.
    pub fn intensity(self) -> Property<f32> {
        Property::of(self, "intensity", |light| light.intensity, |light, to| light.intensity = to)
    }
}

impl GraphicObject for Light {
    fn draw(&self, canvas: &mut Canvas) {
        canvas.light(self.source());
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        ensure_finite("the light's colour", &self.color.to_array())?;
        ensure_size("the light's intensity", self.intensity)?;
        if self.range.is_nan() || self.range <= 0.0 {
            return Err(Error::invalid("the light's range", "is not above zero"));
        }
        match self.kind {
            Kind::Ambient { ground: Some(ground) } => {
                ensure_finite("the light's ground colour", &ground.to_array())
            }
            Kind::Spot { inner, outer } if !(Angle::ZERO..=outer).contains(&inner) => {
                Err(Error::invalid("the spot light's inner angle", "is not within its outer one"))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::color::{GRAY, WHITE};
    use crate::math::degrees;

    #[test]
    fn its_colour_reaches_the_renderer_in_linear_light() {
        let LightSource::Point { color, .. } = Light::point(GRAY, 2.0).source() else { panic!() };
        assert!((color.x - 2.0 * 0.21586).abs() < 1e-4);
    }

    #[test]
    fn nonsense_is_refused() {
        assert!(Light::point(WHITE, -1.0).check().is_err());
        assert!(Light::point(WHITE, 1.0).range(0.0).check().is_err());
        assert!(Light::spot(WHITE, 1.0, degrees(30.0), degrees(20.0)).check().is_err());
    }
}
