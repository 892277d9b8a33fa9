//! Recording what lights, exposes and focuses a whole layer.

use std::sync::LazyLock;

use glam::{Affine3A, DVec3, Mat3, Vec3};

use super::Canvas;
use crate::draw::{
    AlphaMode, Command, EnvironmentMap, Focus, Glare, LightSource, MOST_SHADOWS, Material, Mesh,
    MeshData, MeshDraw, Role, STUDIO_KEY, ShadowLight, Surroundings, ToneMap,
};
use crate::error::Warning;
use crate::math::portable::{PortableFloat, PortableInverse};
use crate::math::{Angle, Color, Transform};

/// How far a ground reaches from its origin, in its own units.
const GROUND_REACH: f32 = 1e4;

/// The square −1..=1 in the plane y = 0, facing up.
static LEVEL_SQUARE: LazyLock<Mesh> = LazyLock::new(|| {
    let corners = [[-1.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [-1.0, 0.0, -1.0]];
    Mesh::trusted(MeshData::new(corners, [0, 1, 2, 0, 2, 3]))
});

impl Canvas<'_> {
    /// Adds a light, given in the object's coordinates. It lights the whole layer.
    pub fn light(&mut self, mut light: LightSource) {
        let turn = |v: Vec3| self.transform.transform_vector3(v).normalize_or(Vec3::NEG_Z);
        match &mut light {
            LightSource::Ambient { .. } => {}
            LightSource::Directional { direction, .. } => *direction = turn(*direction),
            LightSource::Point { position, .. } => {
                *position = self.transform.transform_point3(*position);
            }
            LightSource::Spot { position, direction, .. } => {
                *position = self.transform.transform_point3(*position);
                *direction = turn(*direction);
            }
        }
        self.list.lights.push(light);
    }

    /// Adds a directional or spot light in which the layer's meshes cast shadows. `softness` is how
    /// wide the light looks from them, up to 90°.
    ///
    /// Any other kind of light, and any after a layer's fourth, warns and casts none.
    pub fn light_with_shadows(&mut self, light: LightSource, softness: Angle) {
        self.light(light);
        match light {
            LightSource::Directional { .. } | LightSource::Spot { .. } => {
                self.cast_shadows(self.list.lights.len() - 1, softness);
            }
            _ => self.warn(Warning::new("only directional and spot lights cast shadows")),
        }
    }

    /// Adds the lights that a layer has when it has none of its own. With a `softness`, as for
    /// [`light_with_shadows`](Self::light_with_shadows), their key light casts shadows.
    pub fn studio_lights(&mut self, softness: Option<Angle>) {
        let key = self.list.lights.len() + STUDIO_KEY;
        self.list.add_studio();
        softness.inspect(|&softness| self.cast_shadows(key, softness));
    }

    fn cast_shadows(&mut self, light: usize, softness: Angle) {
        let Some(pass) = self.list.open_pass_mut() else { return };
        // A disc's standard deviation is half its radius.
        let spread =
            (softness.as_degrees().clamp(0.0, 90.0) / 2.0).to_radians().portable_tan() / 2.0;
        let shadow = ShadowLight { light: light - pass.lighting.lights.start, spread };
        match pass.lighting.shadows.iter_mut().find(|slot| slot.is_none()) {
            Some(slot) => *slot = Some(shadow),
            None => self.warn(Warning::new(format!(
                "only the first {MOST_SHADOWS} lights of a layer that ask for shadows cast them"
            ))),
        }
    }

    /// Lights the layer with a panorama, turned as the object is. A layer has only one.
    pub fn environment(&mut self, map: &EnvironmentMap, intensity: f32) {
        let axes = self.transform.matrix3;
        let to_map = Mat3::from_quat(Transform::facing(-axes.z_axis, axes.y_axis).inverse());
        let surroundings = Surroundings { map: map.clone(), to_map, intensity: intensity.max(0.0) };
        let Some(pass) = self.list.open_pass_mut() else { return };
        if pass.lighting.environment.replace(surroundings).is_some() {
            self.warn(Warning::new("a layer has several environments, and only its last is used"));
        }
    }

    /// Shows the layer's environment behind everything else in it, as a surface of this roughness
    /// would reflect it: sharp at 0, and a wash of colour at 1.
    pub fn environment_background(&mut self, roughness: f32) {
        let unproject = (self.projection.as_dmat4()).inverse();
        let at = |x, y| unproject.project_point3(DVec3::new(x, y, 0.99)).as_vec3();
        // Wide enough for a layer that is slid, spun or blurred.
        let center = at(0.0, 0.0);
        let [right, up] = [at(4.0, 0.0) - center, at(0.0, 4.0) - center].map(Into::into);
        let place = Affine3A::from_cols(right, Vec3::Z.into(), up, center.into());
        let material = Material { roughness, double_sided: true, ..Material::default() };
        self.square(Role::Sky, material, self.view.portable_inverse() * place);
    }

    /// Draws the shadows that fall on the plane y = 0, and nothing else of it. Full shadow has
    /// `color`, which is usually translucent.
    ///
    /// If no light of the layer casts shadows, these are soft ones from nearly overhead.
    pub fn ground(&mut self, color: Color) {
        let place = self.transform * Affine3A::from_scale(Vec3::splat(GROUND_REACH));
        self.square(Role::Ground, Material::new(color), place);
    }

    fn square(&mut self, role: Role, material: Material, transform: Affine3A) {
        let material = Material { unlit: true, alpha_mode: AlphaMode::Blend, ..material };
        let draw = MeshDraw { role, ..MeshDraw::new(&LEVEL_SQUARE, material, transform) };
        self.list.commands.push(Command::Mesh(draw));
    }

    /// Multiplies the layer's lit colours by `factor`, and chooses how they are tone mapped.
    pub fn exposure(&mut self, factor: f32, tone_map: ToneMap) {
        if let Some(pass) = self.list.open_pass_mut() {
            (pass.lighting.exposure, pass.lighting.tone_map) = (factor.max(0.0), tone_map);
        }
    }

    /// Sees the layer through a lens of diameter `aperture`, focused `distance` in front of the
    /// camera. Both are in the world's units.
    pub fn depth_of_field(&mut self, distance: f32, aperture: f32) {
        if let Some(pass) = self.list.open_pass_mut() {
            let usable = aperture > 0.0 && distance > 0.0 && (aperture + distance).is_finite();
            pass.optics.focus = usable.then_some(Focus { distance, aperture });
        }
    }

    /// Spreads the layer's light that is brighter than white. `strength` is the share of it that
    /// spreads, and `size` is how far, in ninths of the picture's height.
    pub fn bloom(&mut self, strength: f32, size: f32) {
        if let Some(pass) = self.list.open_pass_mut() {
            let usable = strength > 0.0 && size > 0.0 && (strength + size).is_finite();
            pass.optics.bloom = usable.then_some(Glare { strength, size: size / 9.0 });
        }
    }
}
