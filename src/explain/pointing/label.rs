use glam::Vec2;

use crate::explain::attached::AnySpawn;
use crate::explain::region::Held;
use crate::graphics::{Composite, Styled};
use crate::scene::{Handle, NodeProperties, Scene};

/// The room between a label and what it labels.
const GAP: f32 = 0.14;

/// Hangs `label` from `owner`, with which it is drawn on. `spot` gives the point that it lies
/// beyond, and the unit direction in which it does, unless there is nothing to label.
pub(super) fn add_label<T: Styled>(
    scene: &mut Scene,
    owner: Handle<T>,
    label: &AnySpawn,
    spot: impl Fn(&Scene) -> Option<[Vec2; 2]> + Clone + Send + Sync + 'static,
) {
    let holder = scene.add_to(owner, Composite);
    let node = label.add_to(scene, holder);
    let (held, is_there) = (Held::new(scene, node), spot.clone());
    scene.derive(holder.position(), move |scene| {
        let place = |([point, away], own): ([Vec2; 2], crate::math::Rect)| {
            point + away * (GAP + (own.size() * 0.5).dot(away.abs())) - own.center()
        };
        spot(scene).zip(held.rect(scene)).map_or(Vec2::ZERO, place).extend(0.0)
    });
    scene.derive(holder.opacity(), move |scene| {
        let drawn = is_there(scene).and(scene.get(owner)).map_or(0.0, |own| own.style().drawn);
        (drawn * 2.0 - 1.0).clamp(0.0, 1.0)
    });
}

/// Whether any of an object has been drawn on.
pub(super) fn is_drawn<T: Styled>(object: Handle<T>) -> impl Fn(&Scene) -> bool {
    move |scene| scene.get(object).is_some_and(|own| own.style().drawn > 0.0)
}
