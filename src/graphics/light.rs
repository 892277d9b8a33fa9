use glam::Vec3;

use crate::draw::LightSource;
use crate::error::{Error, Result, ensure_finite, ensure_size};
use crate::math::portable::PortableFloat;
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
    /// If it casts shadows, how wide it looks.
    softness: Option<Angle>,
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
        Self { kind, color, intensity, range: f32::INFINITY, softness: None }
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

    /// Makes meshes cast shadows in a directional or spot light. `softness` is how wide the light
    /// looks from them, up to 90°: half a degree for the sun, and 10° or 20° for a soft box. A
    /// shadow is sharp where it touches what casts it, and that much softer further away.
    #[must_use]
    pub fn shadows(self, softness: Angle) -> Self {
        Self { softness: Some(softness), ..self }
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
                let cone = [inner, outer].map(|angle| angle.as_radians().portable_cos());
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

    /// How wide the light looks to what casts shadows in it. Writing it turns shadows on.
    pub fn softness(self) -> Property<Angle> {
        let get = |light: &Light| light.softness.unwrap_or(Angle::ZERO);
        Property::of(self, "softness", get, |light, to| light.softness = Some(to))
    }
}

impl GraphicObject for Light {
    fn draw(&self, canvas: &mut Canvas) {
        match self.softness {
            Some(softness) => canvas.light_with_shadows(self.source(), softness),
            None => canvas.light(self.source()),
        }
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
        self.softness.map_or(Ok(()), check_softness)?;
        match self.kind {
            Kind::Ambient { .. } | Kind::Point if self.softness.is_some() => {
                Err(Error::unsupported(
                    "casting shadows in an ambient or point light",
                    "use a directional or spot light",
                ))
            }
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

pub(super) fn check_softness(softness: Angle) -> Result<()> {
    match (0.0..=90.0).contains(&softness.as_degrees()) {
        true => Ok(()),
        false => Err(Error::invalid("the softness of a shadow", "is not from 0° to 90°")),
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
        assert!(Light::point(WHITE, 1.0).shadows(degrees(5.0)).check().is_err());
        assert!(Light::directional(WHITE, 1.0).shadows(degrees(-5.0)).check().is_err());
        assert!(Light::spot(WHITE, 1.0, degrees(30.0), degrees(20.0)).check().is_err());
    }
}
