//! A model's cameras, lights and materials, and the numbers by which clips animate them.

use glam::{Affine3A, Vec3};

use super::curve::Owner;
use crate::draw::{Finish, LightSource, Material};
use crate::graphics::Frustum;
use crate::math::portable::PortableFloat;
use crate::math::{Color, radians};

/// A far plane this many times as distant as the near one is as good as none.
const ENDLESS: f32 = 1e15;
const WIDEST: f32 = std::f32::consts::PI - 1e-3;

/// A camera that came with a [`Model`](super::Model).
#[derive(Clone, Debug)]
pub struct ModelCamera {
    pub(crate) name: Option<String>,
    /// The first of `carriers` that is in the scene.
    pub(crate) node: Option<usize>,
    pub(crate) carriers: Vec<usize>,
    pub(crate) lens: Lens,
}

impl ModelCamera {
    /// Its name, or else that of its node, if either has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The index of the node that carries it, if one in the scene does. It looks along that node's −Z.
    pub fn node(&self) -> Option<usize> {
        self.node
    }
}

/// A camera's projection, whatever the picture's shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lens {
    pub orthographic: bool,
    /// The vertical field in radians, or half the height that is seen without perspective.
    pub field: f32,
    pub near: f32,
    /// Zero for no far plane.
    pub far: f32,
}

impl Lens {
    pub const FIELD: usize = 0;
    pub const NEAR: usize = 1;
    pub const FAR: usize = 2;

    pub(super) fn values(&self) -> [f32; 3] {
        [self.field, self.near, self.far]
    }

    /// The frustum that `values` describe, in a model that was resized by `scale`. Numbers that
    /// make no volume, as a spline's overshoot can, are brought back to ones that do.
    pub(super) fn frustum(&self, values: &[f32], scale: f32) -> Frustum {
        let [field, near, far] = [Self::FIELD, Self::NEAR, Self::FAR].map(|at| values[at]);
        let (near, far) = (near * scale, far * scale);
        if self.orthographic {
            let height = (2.0 * field.abs() * scale).max(1e-12);
            let far = if far > near { far } else { near + (height + near.abs()) * 1e3 };
            return Frustum::orthographic(height, near, far);
        }
        let near = if near > 0.0 { near } else { 0.01 * scale };
        let far = if far > near { far } else { (near * ENDLESS).min(1e30) };
        Frustum::perspective(radians(field.clamp(1e-5, WIDEST)), near, far)
    }
}

/// A light on a node, which shines along the node's −Z.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lamp {
    pub node: usize,
    /// The owner of its numbers. Several lamps may share them.
    pub light: Owner,
    pub shine: Shine,
    /// From the file's intensity to the renderers'.
    pub exposure: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "gltf"), allow(dead_code, reason = "only files have lights"))]
pub(crate) enum Shine {
    Directional,
    Point,
    Spot,
}

#[cfg_attr(not(feature = "gltf"), allow(dead_code, reason = "only files have lights"))]
impl Lamp {
    /// Three numbers, in linear light.
    pub const COLOR: usize = 0;
    pub const INTENSITY: usize = 3;
    /// Zero for no limit.
    pub const RANGE: usize = 4;
    /// In radians from the axis.
    pub const INNER_CONE: usize = 5;
    pub const OUTER_CONE: usize = 6;

    /// The light that it gives from `place`, in a model that was resized by `scale`.
    pub(super) fn source(&self, values: &[f32], place: &Affine3A, scale: f32) -> LightSource {
        let color = Vec3::from_slice(&values[Self::COLOR..]) * values[Self::INTENSITY];
        let color = (color * self.exposure).max(Vec3::ZERO);
        let direction = place.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
        let position = place.translation.into();
        let range = Some(values[Self::RANGE] * scale).filter(|&range| range > 0.0);
        let range = range.unwrap_or(f32::INFINITY);
        let near = color * scale * scale;
        match self.shine {
            Shine::Directional => LightSource::Directional { color, direction },
            Shine::Point => LightSource::Point { color: near, position, range },
            Shine::Spot => {
                let outer = values[Self::OUTER_CONE].portable_cos();
                let cone = [values[Self::INNER_CONE].portable_cos().max(outer + 1e-3), outer];
                LightSource::Spot { color: near, position, range, direction, cone }
            }
        }
    }
}

/// The places of a material's numbers. Colours are in linear light.
pub(crate) mod material_values {
    /// Four numbers.
    pub const COLOR: usize = 0;
    /// Three numbers.
    pub const EMISSIVE: usize = 4;
    pub const EMISSIVE_STRENGTH: usize = 7;
    pub const METALLIC: usize = 8;
    pub const ROUGHNESS: usize = 9;
    /// Where the numbers of its finish start.
    pub const FINISH: usize = 10;
    /// Those numbers in order, each as its extension, its name there, and how many it takes.
    pub const FINISH_FACTORS: [(&str, &str, usize); 11] = [
        ("KHR_materials_specular", "specularColorFactor", 3),
        ("KHR_materials_volume", "attenuationColor", 3),
        ("KHR_materials_sheen", "sheenColorFactor", 3),
        ("KHR_materials_ior", "ior", 1),
        ("KHR_materials_specular", "specularFactor", 1),
        ("KHR_materials_transmission", "transmissionFactor", 1),
        ("KHR_materials_volume", "thicknessFactor", 1),
        ("KHR_materials_volume", "attenuationDistance", 1),
        ("KHR_materials_clearcoat", "clearcoatFactor", 1),
        ("KHR_materials_clearcoat", "clearcoatRoughnessFactor", 1),
        ("KHR_materials_sheen", "sheenRoughnessFactor", 1),
    ];
}

pub(super) fn values_of(material: &Material) -> Vec<f32> {
    let rest = [material.emissive_strength, material.metallic, material.roughness];
    let finish = finish_values(material.finish());
    [&material.color.to_linear()[..], &material.emissive.to_linear()[..3], &rest, &finish].concat()
}

/// A finish's colours and then its factors, in the order of `FINISH_FACTORS`.
fn finish_fields(finish: &mut Finish) -> ([&mut Color; 3], [&mut f32; 8]) {
    (
        [&mut finish.specular_color, &mut finish.attenuation_color, &mut finish.sheen],
        [
            &mut finish.ior,
            &mut finish.specular,
            &mut finish.transmission,
            &mut finish.thickness,
            &mut finish.attenuation_distance,
            &mut finish.clearcoat,
            &mut finish.clearcoat_roughness,
            &mut finish.sheen_roughness,
        ],
    )
}

fn finish_values(finish: &Finish) -> [f32; 17] {
    let mut finish = finish.clone();
    let (colors, factors) = finish_fields(&mut finish);
    let colors = colors.map(|color| color.to_linear());
    // Clips blend these numbers, so an endless distance must be a finite one.
    std::array::from_fn(
        |at| if at < 9 { colors[at / 3][at % 3] } else { factors[at - 9].min(1e30) },
    )
}

/// The material of a model that was resized by `scale`, unless that makes no difference to it.
pub(super) fn resized(material: &Material, scale: f32) -> Option<Material> {
    (scale != 1.0 && material.is_glass() && material.finish().attenuation_distance.is_finite())
        .then(|| {
            let mut material = material.clone();
            material.finish_mut().attenuation_distance *= scale;
            material
        })
}

pub(super) fn with_values(material: &Material, values: &[f32]) -> Material {
    use material_values::*;
    let unit = |index: usize| values[index].clamp(0.0, 1.0);
    let mut animated = Material {
        color: Color::from_linear(std::array::from_fn(|part| unit(COLOR + part))),
        emissive: Color::from_linear([unit(EMISSIVE), unit(EMISSIVE + 1), unit(EMISSIVE + 2), 1.0]),
        emissive_strength: values[EMISSIVE_STRENGTH].max(0.0),
        metallic: unit(METALLIC),
        roughness: unit(ROUGHNESS),
        ..material.clone()
    };
    if values[FINISH..] != finish_values(material.finish()) {
        let (colors, factors) = finish_fields(animated.finish_mut());
        let (parts, rest) = values[FINISH..].split_at(3 * colors.len());
        for (color, &[r, g, b]) in colors.into_iter().zip(parts.as_chunks().0) {
            *color = Color::from_linear([r, g, b, 1.0].map(|part| part.max(0.0)));
        }
        factors.into_iter().zip(rest).for_each(|(factor, value)| *factor = value.max(0.0));
    }
    animated
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::color::{CORAL, TEAL};

    #[test]
    fn a_material_survives_the_trip_through_its_numbers() {
        let given =
            Material { emissive: TEAL, emissive_strength: 3.0, ..Material::metal(CORAL, 0.2) };
        let found = with_values(&Material::default(), &values_of(&given));
        assert_eq!(
            [found.color, found.emissive].map(Color::to_rgba8),
            [CORAL, TEAL].map(Color::to_rgba8)
        );
        assert_eq!([found.emissive_strength, found.metallic, found.roughness], [3.0, 1.0, 0.2]);
    }

    #[test]
    fn a_resized_model_is_lit_as_before() {
        let lamp = Lamp { node: 0, light: Owner::Light(0), shine: Shine::Point, exposure: 0.5 };
        let source = lamp.source(&[1.0, 1.0, 0.0, 4.0, 10.0, 0.0, 0.0], &Affine3A::IDENTITY, 3.0);
        let color = Vec3::new(18.0, 18.0, 0.0);
        assert_eq!(source, LightSource::Point { color, position: Vec3::ZERO, range: 30.0 });
    }
}
