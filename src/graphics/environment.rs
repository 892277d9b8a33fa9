use crate::draw::EnvironmentMap;
use crate::error::{Result, ensure_size};
use crate::scene::{Canvas, GraphicObject, Handle, Property};

/// Lights the meshes of its layer with a panorama, in place of the studio. Turning its node turns
/// the panorama. A layer has at most one, beside any number of [lights](super::Light).
///
/// ```no_run
/// use kinora::prelude::*;
///
/// # #[cfg(feature = "hdr")] {
/// let mut stage = Stage::new();
/// let meadow = kinora::draw::EnvironmentMap::open("meadow.hdr")?;
/// let sky = stage.add(Environment::new(meadow).background(0.2));
/// stage.add(Solid::sphere(2.0).material(Material::metal(SILVER, 0.1)));
/// stage.play(sky.turn(Vec3::Y, degrees(360.0)).over(8.0));
/// # }
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Environment {
    map: EnvironmentMap,
    intensity: f32,
    is_background: bool,
    background_blur: f32,
}

impl Environment {
    /// The light of a map, which is not seen itself.
    pub fn new(map: EnvironmentMap) -> Self {
        Self { map, intensity: 1.0, is_background: false, background_blur: 0.0 }
    }

    /// Multiplies its light.
    #[must_use]
    pub fn intensity(self, intensity: f32) -> Self {
        Self { intensity, ..self }
    }

    /// Shows it behind everything else in its layer: sharp with a `blur` of 0, and a wash of colour
    /// with 1.
    #[must_use]
    pub fn background(self, blur: f32) -> Self {
        Self { is_background: true, background_blur: blur, ..self }
    }
}

impl Handle<Environment> {
    /// The factor on its light.
    pub fn intensity(self) -> Property<f32> {
        Property::of(self, "intensity", |own| own.intensity, |own, to| own.intensity = to)
    }

    /// How blurred it is as a background, in 0..=1.
    pub fn background_blur(self) -> Property<f32> {
        Property::of(
            self,
            "background blur",
            |own| own.background_blur,
            |own, to| own.background_blur = to,
        )
    }
}

impl GraphicObject for Environment {
    fn draw(&self, canvas: &mut Canvas) {
        canvas.environment(&self.map, self.intensity);
        if self.is_background {
            canvas.environment_background(self.background_blur);
        }
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        ensure_size("the environment's intensity", self.intensity)?;
        ensure_size("the blur of the environment's background", self.background_blur)
    }
}
