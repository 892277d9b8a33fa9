//! The part of a plane that a camera shows.

use glam::{Vec2, Vec3Swizzles};

use crate::explain::Region;
use crate::explain::region::relative;
use crate::graphics::{Camera, Frustum};
use crate::math::Rect;
use crate::scene::{Handle, NodeId, Scene};

/// What shows of the plane z = 0 of `space`, through the first camera of its layer, or else of the
/// first layer. Where a turned camera sees no rectangle, it is one within what that sees.
pub(super) fn frame(scene: &Scene, space: Option<NodeId>) -> Region {
    let layers = std::iter::successors(space, |&node| scene.parent(node)).chain(scene.roots());
    let cameras = layers
        .flat_map(|layer| scene.children(layer))
        .filter_map(|node| scene.downcast::<Camera>(node));
    let frustum = cameras
        .flat_map(|camera| scene.children(camera))
        .find_map(|node| scene.downcast::<Frustum>(node));
    match space.zip(frustum) {
        Some((space, frustum)) => Region::within(space, move |scene| seen(scene, frustum, space)),
        None => Rect::centered([9.0 * aspect(scene), 9.0]).into(),
    }
}

fn aspect(scene: &Scene) -> f32 {
    let [width, height] = scene.size();
    width as f32 / height as f32
}

fn seen(scene: &Scene, frustum: Handle<Frustum>, space: NodeId) -> Option<Rect> {
    let (place, lens) =
        (relative(scene, scene.parent(frustum)?, Some(space))?, scene.get(frustum)?);
    let [a, b, c, d] = std::array::from_fn(|corner| {
        let [near, far] = [1.0_f32, 101.0].map(|distance| {
            let point = lens.window(distance, aspect(scene)).corners()[corner];
            place.transform_point3(point.extend(-distance))
        });
        near.lerp(far, near.z / (near.z - far.z)).xy()
    });
    let (min, max) = (Vec2::new(a.x.max(d.x), a.y.max(b.y)), Vec2::new(b.x.min(c.x), c.y.min(d.y)));
    (min + max).is_finite().then(|| Rect::new(min, max))
}
