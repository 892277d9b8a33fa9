use glam::Vec3;

use super::primitives;
use crate::draw::{AlphaMode, Material, Mesh, MeshData};
use crate::error::{Error, Result, ensure_finite, ensure_size};
use crate::math::{Aabb, Color};
use crate::scene::{Canvas, GraphicObject, Handle, Property};

/// A mesh with a material: a built-in shape centred on its origin, or a mesh of your own.
///
/// Clones share their mesh, so make one and clone it to have many drawn together.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut scene = Scene::new();
/// scene.add(Solid::sphere(0.5).material(Material::metal(GOLD, 0.3)).at(0.0, 0.5, 0.0));
/// scene.add(Solid::plane(4.0, 4.0).material(TEAL));
/// ```
#[derive(Clone, Debug)]
pub struct Solid {
    mesh: Result<Mesh, Box<Error>>,
    material: Material,
}

impl Solid {
    /// A mesh of your own.
    pub fn new(mesh: Mesh) -> Self {
        Self { mesh: Ok(mesh), material: Material::default() }
    }

    fn built(what: &str, sizes: &[f32], build: impl FnOnce() -> MeshData) -> Self {
        let checked = sizes.iter().try_for_each(|&size| ensure_size(what, size));
        let mesh = checked.and_then(|()| Mesh::new(build())).map_err(Box::new);
        Self { mesh, material: Material::default() }
    }

    fn convex(self) -> Self {
        Self { mesh: self.mesh.map(Mesh::known_convex), ..self }
    }

    /// A box.
    pub fn cuboid(width: f32, height: f32, depth: f32) -> Self {
        let size = Vec3::new(width, height, depth);
        Self::built("a side of the box", &size.to_array(), || primitives::cuboid(size)).convex()
    }

    /// A sphere.
    pub fn sphere(radius: f32) -> Self {
        Self::built("the sphere's radius", &[radius], || primitives::sphere(radius)).convex()
    }

    /// A level rectangle that faces up.
    pub fn plane(width: f32, depth: f32) -> Self {
        Self::built("a side of the plane", &[width, depth], || primitives::plane(width, depth))
    }

    /// An upright cylinder.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        let build = || primitives::taper(radius, radius, height);
        Self::built("the cylinder's size", &[radius, height], build).convex()
    }

    /// A cone with its tip up.
    pub fn cone(radius: f32, height: f32) -> Self {
        Self::built("the cone's size", &[radius, height], || primitives::taper(0.0, radius, height))
            .convex()
    }

    /// A level ring: a tube of radius `tube` around a circle of radius `radius`.
    pub fn torus(radius: f32, tube: f32) -> Self {
        Self::built("a radius of the torus", &[radius, tube], || primitives::torus(radius, tube))
    }

    /// Gives it a material, or just a colour.
    #[must_use]
    pub fn material(self, material: impl Into<Material>) -> Self {
        Self { material: material.into(), ..self }
    }

    /// Its material, to change.
    pub fn material_mut(&mut self) -> &mut Material {
        &mut self.material
    }
}

impl Handle<Solid> {
    /// The material's base colour.
    pub fn color(self) -> Property<Color> {
        Property::of(self, "color", |s| s.material.color, |s, color| s.material.color = color)
    }

    /// The light that the material gives off.
    pub fn emissive(self) -> Property<Color> {
        Property::of(self, "emissive", |s| s.material.emissive, |s, to| s.material.emissive = to)
    }

    /// The factor on that light.
    pub fn emissive_strength(self) -> Property<f32> {
        self.factor("emissive strength", |m| m.emissive_strength, |m| &mut m.emissive_strength)
    }

    /// How much of a metal the material is, in 0..=1.
    pub fn metallic(self) -> Property<f32> {
        self.factor("metallic", |m| m.metallic, |m| &mut m.metallic)
    }

    /// The material's roughness, in 0..=1.
    pub fn roughness(self) -> Property<f32> {
        self.factor("roughness", |m| m.roughness, |m| &mut m.roughness)
    }

    /// How much of a glass the material is, in 0..=1.
    pub fn transmission(self) -> Property<f32> {
        self.factor(
            "transmission",
            |m| m.finish().transmission,
            |m| &mut m.finish_mut().transmission,
        )
    }

    fn factor(
        self,
        name: &'static str,
        get: fn(&Material) -> f32,
        place: fn(&mut Material) -> &mut f32,
    ) -> Property<f32> {
        Property::of(
            self,
            name,
            move |s| get(&s.material),
            move |s, to| *place(&mut s.material) = to,
        )
    }
}

impl GraphicObject for Solid {
    fn draw(&self, canvas: &mut Canvas) {
        let Ok(mesh) = &self.mesh else { return };
        if self.material.color.a < 1.0 && self.material.alpha_mode == AlphaMode::Opaque {
            canvas.mesh(mesh, &Material { alpha_mode: AlphaMode::Blend, ..self.material.clone() });
        } else {
            canvas.mesh(mesh, &self.material);
        }
    }

    fn bounds(&self) -> Option<Aabb> {
        self.mesh.as_ref().ok()?.bounds()
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        let Material { color, emissive, metallic, roughness, emissive_strength, .. } =
            self.material;
        let factors = [metallic, roughness, emissive_strength, self.material.normal_scale];
        let numbers = [color.to_array(), emissive.to_array(), factors];
        ensure_finite("a value of the solid's material", numbers.as_flattened())?;
        self.material.finish().check()?;
        self.mesh.as_ref().map(drop).map_err(|error| (**error).clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_centred_on_its_origin() {
        let bounds = Solid::cuboid(2.0, 4.0, 6.0).bounds();
        assert_eq!(bounds, Some(Aabb::new([-1.0, -2.0, -3.0], [1.0, 2.0, 3.0])));
    }

    #[test]
    fn a_bad_size_is_named() {
        let message = Solid::sphere(-1.0).check().unwrap_err().to_string();
        assert_eq!(message, "the sphere's radius is negative (-1)");
        assert!(Solid::cylinder(1.0, f32::NAN).check().is_err());
    }
}
