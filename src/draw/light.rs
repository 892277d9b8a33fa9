use glam::Vec3;

use crate::math::portable::PortableInverse;

/// A light as a renderer sees it: in world coordinates, with its colour in linear light already
/// multiplied by its intensity.
///
/// At an intensity of 1, a matt white surface that faces the light comes out white; for a point or
/// spot light, that is at a distance of 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightSource {
    /// Light from all around, which metals reflect.
    Ambient {
        /// The light from above.
        sky: Vec3,
        /// The light from below.
        ground: Vec3,
    },
    /// Parallel rays.
    Directional {
        /// The colour.
        color: Vec3,
        /// The unit vector along which the light travels.
        direction: Vec3,
    },
    /// Rays from a point, which weaken with the square of the distance.
    Point {
        /// The colour.
        color: Vec3,
        /// Where it is.
        position: Vec3,
        /// The distance at which it has faded to nothing; may be infinite.
        range: f32,
    },
    /// A point light within a cone.
    Spot {
        /// The colour.
        color: Vec3,
        /// Where it is.
        position: Vec3,
        /// The distance at which it has faded to nothing; may be infinite.
        range: f32,
        /// The unit vector along the cone's axis.
        direction: Vec3,
        /// The cosines of the angles from the axis at which it starts and ends fading.
        cone: [f32; 2],
    },
}

/// Which of the [`studio_lights`] is the key light.
pub(crate) const STUDIO_KEY: usize = 1;

/// The lights of a layer that has none of its own. They turn with the camera.
pub(crate) fn studio_lights(view: &glam::Affine3A) -> [LightSource; 3] {
    let to_world = view.portable_inverse();
    let from = |eye: Vec3, color: Vec3| LightSource::Directional {
        color,
        direction: -to_world.transform_vector3(eye).normalize_or(Vec3::Z),
    };
    [
        LightSource::Ambient { sky: Vec3::new(0.33, 0.345, 0.38), ground: Vec3::splat(0.14) },
        from(Vec3::new(-0.42, 0.62, 0.68), Vec3::new(0.76, 0.73, 0.68)),
        from(Vec3::new(0.8, 0.1, 0.4), Vec3::new(0.15, 0.16, 0.19)),
    ]
}
