//! The lighting model and the sampling rules that both renderers follow.
//!
//! A fragment of a mesh is made in these steps, in the world's coordinates:
//!
//! 1. Textures are filtered as their samplers say, over box-filtered mipmaps, with straight alpha.
//!    Those that hold colours are filtered in linear light.
//! 2. The base colour is the material's, times its texel, times the vertex colour. Alpha is 1 for
//!    an opaque material; a mask discards below its cutoff and is 1 elsewhere.
//! 3. The normal is interpolated and normalised, or the triangle's own if the mesh has none. A
//!    normal map adds `x × tangent + y × bitangent` to `z × normal`. Without tangents, the tangent
//!    is the direction of rising u on the triangle and the bitangent that of falling v, both made
//!    perpendicular to the normal. On a back face the result is negated.
//! 4. `reference::shade` lights it, with what is listed below. The result is multiplied by the
//!    exposure and tone mapped. Unlit materials, lines and points skip all that, but the lines and
//!    points of a lit material add its emissive light.
//! 5. The colour is encoded to sRGB, multiplied by alpha and blended. Samples are averaged as
//!    stored, and so in sRGB.
//!
//! Beyond the reference:
//!
//! - A [`Finish`] is a stack of layers. A clearcoat's Fresnel term, and then the sheen's albedo,
//!   dim all that lies under them. Each adds a lobe of its own: GGX for the coat, and Estevez and
//!   Kulla's "Charlie" with Neubelt's visibility for the sheen.
//! - An environment is read by Karis's split sum, with Fdez-Agüera's multiple scattering.
//! - Glass reads its backdrop where the refracted ray leaves it, and undoes the tone map. What the
//!   tone map cannot have made is added afterwards, so that clear glass changes no colour.
//! - A shadow map is read under its widest blur, for how far away the casters are, and then again
//!   under the blur that this distance calls for.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Vec3, Vec4};

use crate::draw::{DrawList, Finish, MeshDraw};
use crate::math::Color;
use crate::math::portable::{PortableFloat, PortableMatrix};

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

/// Khronos PBR Neutral leaves colours up to this brightness as they are, less `DIELECTRIC`.
pub(crate) const NEUTRAL_KNEE: f32 = 0.76;
/// Glass undoes the tone map of colours up to this brightness. Nearer white, that would magnify
/// them without bound.
pub(crate) const BRIGHTEST_BACKDROP: f32 = 0.9;
/// Smoother cloth would have a sheen thinner than a pixel.
pub(crate) const MIN_SHEEN_ROUGHNESS: f32 = 0.07;
/// The most light beyond white that blooms.
pub(crate) const GLARE_RANGE: f32 = 16.0;
/// Where depth of field is measured, a ground counts as solid if it is this dark.
pub(crate) const SOLID_GROUND: f32 = 0.04;

/// The variance of each level of a pyramid of blurs, in its own texels.
pub(crate) const LEVEL_VARIANCE: f32 = 1.42;
/// The share of a wide distribution that is mixed into a shadow's moments, against rounding.
pub(crate) const MOMENT_BIAS: f32 = 4e-6;
/// How often a shadow map is read for one point.
pub(crate) const SHADOW_READS: u8 = 3;
/// How many standard deviations of its blur a sloping surface is moved towards a light, so that it
/// does not shade itself.
pub(crate) const SLOPE_BIAS: f32 = 1.5;
/// The steepest slope that this allows for.
pub(crate) const STEEPEST: f32 = 6.0;
/// A shadow map's depth for whatever lies behind all casters. Where it has none it holds 1.
pub(crate) const BEHIND_CASTERS: f32 = 0.97;
/// A point this far in front of the focus, in texels of blur, starts to spread over what lies
/// behind it, and at twice that it does so fully.
pub(crate) const NEAR_FIELD: f32 = 0.75;

/// A least-squares fit to an integral over the hemisphere. With `x` = 1 − n·v, the rows are the
/// factors of 1, x, x² and x⁵, and each is a cubic in the roughness.
pub(crate) type Fit = [[f32; 4]; 4];
/// The light that a white GGX surface reflects at the first bounce, to within 0.01 as a root mean
/// square.
pub(crate) const GGX_ALBEDO: Fit = [
    [0.9547, 0.6257, -1.6722, 0.3696],
    [-0.0463, 0.5809, -2.0071, 1.7298],
    [0.222, -2.2385, 4.3322, -2.1571],
    [-0.0816, -0.31, 2.5295, -1.9494],
];
/// The part of that which Schlick's term gives to grazing angles, to within 0.006.
pub(crate) const GGX_GRAZING: Fit = [
    [-0.001, 0.0169, -0.0353, 0.0197],
    [0.0291, -0.4577, 0.9622, -0.5381],
    [-0.1164, 1.743, -3.4439, 1.8367],
    [1.3663, -4.6044, 5.3475, -2.0789],
];
/// The light that a white sheen reflects, to within 0.03.
pub(crate) const SHEEN_ALBEDO: Fit = [
    [0.0006, -0.0909, 0.3756, -0.1347],
    [0.1925, -1.7515, 5.4145, -3.7178],
    [-0.6182, 4.8906, -8.3888, 4.2147],
    [0.703, 4.261, -14.1193, 9.5497],
];

/// A rectangular lamp that the studio shows in reflections. Its axes are the camera's.
pub(crate) struct SoftBox {
    /// The unit vector towards its middle.
    pub middle: Vec3,
    /// Its sideways and upward unit vectors, each with the sine of half its size that way in w.
    pub sides: [Vec4; 2],
    pub radiance: Vec3,
}

/// The key light, a strip at the right, and a panel overhead and behind.
pub(crate) const SOFT_BOXES: [SoftBox; 3] = [
    SoftBox {
        middle: Vec3::new(-0.4152, 0.6129, 0.6722),
        sides: [Vec4::new(0.8508, 0.0, 0.5255, 0.36), Vec4::new(0.3221, 0.7901, -0.5215, 0.27)],
        radiance: Vec3::new(3.0, 2.9, 2.7),
    },
    SoftBox {
        middle: Vec3::new(0.8889, 0.1111, 0.4444),
        sides: [Vec4::new(0.4472, 0.0, -0.8944, 0.15), Vec4::new(-0.0994, 0.9938, -0.0497, 0.55)],
        radiance: Vec3::new(1.8, 1.9, 2.1),
    },
    SoftBox {
        middle: Vec3::new(0.0, FRAC_1_SQRT_2, -FRAC_1_SQRT_2),
        sides: [Vec4::new(1.0, 0.0, 0.0, 0.6), Vec4::new(0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.16)],
        radiance: Vec3::new(1.6, 1.6, 1.6),
    },
];
/// The studio's ceiling and floor in a reflection, and the dark wall between them.
pub(crate) const STUDIO_CEILING: Vec3 = Vec3::new(0.8, 0.76, 0.72);
pub(crate) const STUDIO_FLOOR: Vec3 = Vec3::new(0.5, 0.4, 0.32);
pub(crate) const STUDIO_WALL: Vec3 = Vec3::new(0.13, 0.085, 0.065);
/// A non-metal this rough or more shows none of the studio, and a metal from `STUDIO_METAL` more.
pub(crate) const STUDIO_ROUGHNESS: f32 = 0.5;
pub(crate) const STUDIO_METAL: f32 = 0.45;

/// The level of a pyramid of blurs that has a standard deviation of `sigma` of its base's texels.
pub(crate) fn level_for(sigma: f32) -> f32 {
    0.5 * (1.0 + sigma * sigma / LEVEL_VARIANCE).portable_log2()
}

/// The standard deviation in pixels of the view through glass of roughness 1, in a picture of this
/// height. It falls with the square of the roughness.
pub(crate) fn frosting(ior: f32, height: u32) -> f32 {
    0.13 * height as f32 * (2.0 * ior - 2.0).clamp(0.0, 1.0)
}

/// A [`Finish`] as shading uses it, with its colours in linear light.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layers {
    /// What a non-metal reflects head on, before its maps and its `specular`.
    pub reflectance: Vec3,
    pub sheen: Vec3,
    /// The base-2 logarithm of the light that is left after a unit of the world inside it.
    pub absorption: Vec3,
    /// In the world's units.
    pub thickness: f32,
    /// The inverse of the index of refraction.
    pub eta: f32,
    pub frosting: f32,
}

impl Layers {
    pub fn new(finish: &Finish, draw: &MeshDraw, list: &DrawList) -> Self {
        let linear = |color: Color| Vec3::from_slice(&color.to_linear()).max(Vec3::ZERO);
        let eta = if finish.ior > 0.0 { finish.ior.max(1.0).recip() } else { 0.0 };
        let joint = list.joints[draw.joints.clone()].first().copied().unwrap_or_default();
        let scale = (draw.transform * joint).matrix3.portable_determinant().abs().portable_cbrt();
        let left = linear(finish.attenuation_color).clamp(Vec3::splat(1e-6), Vec3::ONE);
        Self {
            reflectance: linear(finish.specular_color) * ((1.0 - eta) / (1.0 + eta)).squared(),
            sheen: linear(finish.sheen),
            absorption: left.map(f32::portable_log2) / finish.attenuation_distance.max(1e-20),
            thickness: finish.thickness.max(0.0) * scale,
            eta,
            frosting: frosting(finish.ior, list.size[1]),
        }
    }
}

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
