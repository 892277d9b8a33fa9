//! The lighting model and the sampling rules that both renderers follow.
//!
//! A fragment of a mesh is made in these steps, in the world's coordinates:
//!
//! 1. Textures are filtered as they are stored (sRGB or data, straight alpha), trilinearly over
//!    box-filtered mipmaps. Colour and emissive texels are decoded to linear light afterwards.
//! 2. The base colour is the material's, times its texel, times the vertex colour. Alpha is 1 for
//!    an opaque material; a mask discards below its cutoff and is 1 elsewhere.
//! 3. The normal is interpolated and normalised, or the triangle's own if the mesh has none. A
//!    normal map adds `x × tangent + y × bitangent` to `z × normal`. Without tangents, the tangent
//!    is the direction of rising u on the triangle and the bitangent that of falling v, both made
//!    perpendicular to the normal. On a back face the result is negated.
//! 4. `reference::shade` lights it and `reference::roll_off` tames the highlights. Unlit
//!    materials, lines and points skip both, and give off no emissive light.
//! 5. The colour is encoded to sRGB, multiplied by alpha and blended. Samples are averaged as
//!    stored, and so in sRGB.

/// Where the four samples of a pixel lie, from its top left corner: the standard rotated grid.
/// A fragment is shaded once, at the centroid of the samples that it covers.
#[cfg(feature = "cpu")]
pub(crate) const SAMPLES: [[f32; 2]; 4] =
    [[0.375, 0.875], [0.875, 0.625], [0.125, 0.375], [0.625, 0.125]];

/// Smoother surfaces would have highlights smaller than a pixel.
pub(crate) const MIN_ROUGHNESS: f32 = 0.08;
/// What a non-metal reflects head on.
pub(crate) const DIELECTRIC: f32 = 0.04;
/// How much brighter the sky is in a reflection than on a matt surface, which averages it.
pub(crate) const SKY_GAIN: f32 = 2.1;
/// The least half-width of the horizon in a reflection, as a sine of elevation.
pub(crate) const HORIZON: f32 = 0.2;
/// Lit colours up to this brightness are left as they are.
pub(crate) const KNEE: f32 = 0.8;
/// How quickly colours beyond the knee turn white.
pub(crate) const WHITENING: f32 = 0.15;
/// The least cosine between a normal and the direction to the eye.
pub(crate) const MIN_COSINE: f32 = 1e-3;
/// The least square of the distance to a light.
pub(crate) const MIN_DISTANCE_SQUARED: f32 = 1e-8;

/// The width of a mesh's lines, in pixels, in a picture of this height. Their ends are cut square.
pub(crate) fn line_width(height: u32) -> f32 {
    (height as f32 / 480.0).max(1.0)
}

/// The side of the square that a mesh's point covers, in pixels, in a picture of this height.
pub(crate) fn point_size(height: u32) -> f32 {
    (height as f32 / 180.0).max(2.0)
}

/// The model in plain arithmetic, which the vector kernels and the shaders are held to.
#[cfg(test)]
pub(crate) mod reference {
    use glam::Vec3;

    use super::*;
    use crate::draw::LightSource;

    /// A point on a surface, after its textures have been read. Colours are in linear light.
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Surface {
        pub position: Vec3,
        /// A unit vector.
        pub normal: Vec3,
        /// The unit vector towards the eye; under an orthographic projection, the camera's +Z.
        pub to_eye: Vec3,
        pub base: Vec3,
        pub metallic: f32,
        pub roughness: f32,
        /// `1 + strength × (texel − 1)`. It dims ambient light only.
        pub occlusion: f32,
        pub emissive: Vec3,
    }

    /// The light that leaves a surface towards the eye.
    pub(crate) fn shade(surface: &Surface, lights: &[LightSource]) -> Vec3 {
        let &Surface { normal: n, to_eye: v, base, metallic, .. } = surface;
        let roughness = surface.roughness.clamp(MIN_ROUGHNESS, 1.0);
        let alpha = roughness * roughness;
        let diffuse = base * (1.0 - metallic);
        let f0 = Vec3::splat(DIELECTRIC).lerp(base, metallic);
        let nv = n.dot(v).max(MIN_COSINE);

        // Lambert, and GGX with Schlick's Fresnel term and Hammon's form of Smith's visibility,
        // all times π so that a light of intensity 1 turns a white surface white.
        let direct = |l: Vec3, color: Vec3| {
            let nl = n.dot(l).max(0.0);
            let h = (l + v).normalize_or_zero();
            let nh = n.dot(h).clamp(0.0, 1.0);
            let d = alpha / (nh * nh * (alpha * alpha - 1.0) + 1.0);
            let visibility = 0.5 / (2.0 * nl * nv * (1.0 - alpha) + (nl + nv) * alpha);
            let fresnel = f0 + (1.0 - f0) * (1.0 - v.dot(h).clamp(0.0, 1.0)).powi(5);
            color * nl * (diffuse + fresnel * (d * d * visibility))
        };
        // The direction to a lamp, and the share of its light that arrives.
        let towards = |position: Vec3, range: f32| {
            let offset = position - surface.position;
            let squared = offset.length_squared().max(MIN_DISTANCE_SQUARED);
            let window = (1.0 - (squared / (range * range)).powi(2)).clamp(0.0, 1.0);
            (offset / squared.sqrt(), window / squared)
        };

        let each = lights.iter().map(|light| match *light {
            LightSource::Ambient { sky, ground } => {
                let matt = ground.lerp(sky, 0.5 + 0.5 * n.y);
                let elevation = (2.0 * nv * n.y - v.y) / (HORIZON + roughness);
                let mirrored = ground.lerp(sky * SKY_GAIN, (0.5 + 0.5 * elevation).clamp(0.0, 1.0));
                let grazing = f0.max(Vec3::splat(1.0 - roughness));
                let fresnel = f0 + (grazing - f0) * (1.0 - nv.min(1.0)).powi(5);
                (diffuse * matt + fresnel * mirrored) * surface.occlusion
            }
            LightSource::Directional { color, direction } => direct(-direction, color),
            LightSource::Point { color, position, range } => {
                let (l, share) = towards(position, range);
                direct(l, color * share)
            }
            LightSource::Spot { color, position, range, direction, cone: [inner, outer] } => {
                let (l, share) = towards(position, range);
                let edge = (-l.dot(direction) - outer) / (inner - outer).max(1e-4);
                direct(l, color * share * edge.clamp(0.0, 1.0).powi(2))
            }
        });
        surface.emissive + each.sum::<Vec3>()
    }

    /// Brings a lit colour into 0..=1, keeping its hue, and leaving it alone below the knee.
    pub(crate) fn roll_off(color: Vec3) -> Vec3 {
        let peak = color.max_element();
        if peak <= KNEE {
            return color;
        }
        let room = 1.0 - KNEE;
        let tamed = 1.0 - room * room / (peak + room - KNEE);
        let white = 1.0 - 1.0 / (WHITENING * (peak - tamed) + 1.0);
        (color * (tamed / peak)).lerp(Vec3::splat(tamed), white)
    }
}

#[cfg(test)]
mod tests {
    use glam::{Affine3A, Vec3};

    use super::reference::*;
    use crate::draw::{LightSource, studio_lights};

    const MATT: Surface = Surface {
        position: Vec3::ZERO,
        normal: Vec3::Z,
        to_eye: Vec3::Z,
        base: Vec3::ONE,
        metallic: 0.0,
        roughness: 1.0,
        occlusion: 1.0,
        emissive: Vec3::ZERO,
    };

    #[test]
    fn a_lamp_weakens_with_the_square_of_its_distance() {
        for (distance, expected) in [(1.0, 1.0), (2.0, 0.25)] {
            let position = Vec3::Z * distance;
            let lamp = LightSource::Point { color: Vec3::ONE, position, range: f32::INFINITY };
            assert!((shade(&MATT, &[lamp]).x / expected - 1.0).abs() < 0.02);
        }
    }

    #[test]
    fn a_mirror_is_never_black_under_the_studio_lights() {
        let lights = studio_lights(&Affine3A::IDENTITY);
        for step in -9..=9 {
            let normal = Vec3::new(0.1, step as f32 * 0.3, 1.0).normalize();
            let mirror = Surface { normal, metallic: 1.0, roughness: 0.0, ..MATT };
            assert!(shade(&mirror, &lights).min_element() > 0.1);
        }
    }

    #[test]
    fn only_highlights_are_rolled_off() {
        let dim = Vec3::new(0.7, 0.2, 0.0);
        assert_eq!(roll_off(dim), dim);
        let [bright, brighter] = [2.0, 50.0].map(|gain| roll_off(dim * gain));
        assert!(0.9 < bright.x && bright.x < brighter.x && brighter.x < 1.0 && brighter.z > 0.5);
    }
}
