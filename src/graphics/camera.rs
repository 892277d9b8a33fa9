use glam::{Affine3A, Vec3};

use crate::math::Transform;
use crate::math::portable::PortableInverse;
use crate::scene::{Canvas, GraphicObject, Place, Placed};

/// A point of view. It stands at its node's position and looks along the node's −Z, with +Y up,
/// so every movement operation steers it. Its node's scale is ignored.
///
/// What it takes in is set by a [`Frustum`](super::Frustum).
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let above = stage.add(Camera::looking([0.0, 10.0, 0.0], Vec3::NEG_Y, Vec3::NEG_Z));
/// let frustum = stage.add_to(above, Frustum::orthographic(9.0, 0.1, 100.0));
/// stage.set_camera(above, frustum);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Camera;

impl Camera {
    /// A camera at `position` that looks in `direction`, with `up` towards the top of the picture.
    pub fn looking(
        position: impl Into<Vec3>,
        direction: impl Into<Vec3>,
        up: impl Into<Vec3>,
    ) -> Placed<Placed<Self>> {
        Self.at_point(position).facing(direction, up)
    }

    /// The view from a node with this world transform.
    pub(crate) fn view_from(world: &Affine3A) -> Affine3A {
        let rotation = Transform::facing(-world.matrix3.z_axis, world.matrix3.y_axis);
        Affine3A::from_rotation_translation(rotation, world.translation.into()).portable_inverse()
    }
}

impl GraphicObject for Camera {
    fn draw(&self, canvas: &mut Canvas) {
        canvas.set_view(Self::view_from(&canvas.world()));
    }

    fn needs_refresh(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Scene;

    #[test]
    fn the_view_puts_what_it_looks_at_straight_ahead_whatever_its_scale() {
        let mut scene = Scene::new();
        let camera = scene.add(Camera::looking([5.0, 0.0, 0.0], Vec3::NEG_X, Vec3::Z).scaled(3.0));
        let view = Camera::view_from(&scene.world(camera).unwrap());
        assert!(view.transform_point3(Vec3::Z).abs_diff_eq(Vec3::new(0.0, 1.0, -5.0), 1e-5));
    }
}
