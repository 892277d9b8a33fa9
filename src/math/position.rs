use glam::{Vec2, Vec3};

/// What can stand for a position or an offset: anything that converts to a [`Vec3`], and for a flat
/// one a [`Vec2`] or two numbers. `Kind` only tells those apart, and is inferred.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut scene = Scene::new();
/// let card = scene.add(Circle::new(1.0).at(0.0, 0.0, 0.5));
/// scene.reposition(card, vec2(1.0, 2.0));
/// scene.displace(card, [1.0, 0.0]);
/// assert_eq!(scene.position(card), Some(vec3(2.0, 2.0, 0.5)));
/// ```
pub trait IntoPosition<Kind> {
    /// Whether it has no z, so that moving to it leaves a node's z as it is.
    const IS_FLAT: bool;

    /// The position. A flat one has a z of zero.
    fn into_position(self) -> Vec3;
}

impl<T: Into<Vec3>> IntoPosition<Vec3> for T {
    const IS_FLAT: bool = false;

    fn into_position(self) -> Vec3 {
        self.into()
    }
}

impl IntoPosition<Vec2> for Vec2 {
    const IS_FLAT: bool = true;

    fn into_position(self) -> Vec3 {
        self.extend(0.0)
    }
}

impl IntoPosition<Vec2> for [f32; 2] {
    const IS_FLAT: bool = true;

    fn into_position(self) -> Vec3 {
        Vec2::from(self).extend(0.0)
    }
}

/// Whether a position that was given has no z.
pub(crate) fn is_flat<Kind, P: IntoPosition<Kind>>(_: &P) -> bool {
    P::IS_FLAT
}
