use std::fmt;
use std::sync::Arc;

use crate::draw::Paint;
use crate::scene::{Canvas, GraphicObject, Handle, NodeId, Scene, Spawn};

/// A graphic object made of others. It draws nothing itself; its parts are its node's children,
/// so they move and fade with it and can still be animated singly.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut scene = Scene::new();
/// let snowman = Composite
///     .with(Solid::sphere(1.0))
///     .with(Solid::sphere(0.6).at(0.0, 1.4, 0.0).named("head"));
/// let snowman = scene.add(snowman);
/// let head = scene.find(snowman, "head")?;
/// scene.displace(head, Vec3::Y);
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Composite;

impl GraphicObject for Composite {
    fn draw(&self, _: &mut Canvas) {}

    fn needs_refresh(&self) -> bool {
        false
    }
}

impl Composite {
    /// A composite of these parts, back to front.
    pub fn of(
        parts: impl IntoIterator<Item = impl Spawn + Clone + Send + Sync + 'static>,
    ) -> Assembly {
        parts.into_iter().fold(Assembly(Vec::new()), Assembly::with)
    }

    /// A composite with one part so far.
    pub fn with(self, part: impl Spawn + Clone + Send + Sync + 'static) -> Assembly {
        Self::of([part])
    }
}

type AddPart = Arc<dyn Fn(&mut Scene, NodeId) + Send + Sync>;

/// A [`Composite`] and its parts, ready to be added to a scene.
#[derive(Clone)]
#[must_use = "nothing is drawn until it is added to a scene"]
pub struct Assembly(Vec<AddPart>);

impl Assembly {
    /// Adds a part in front of the others.
    pub fn with(mut self, part: impl Spawn + Clone + Send + Sync + 'static) -> Self {
        self.0.push(Arc::new(move |scene, whole| _ = scene.add_to(whole, part.clone())));
        self
    }

    /// Fills every shape and text that is in it so far.
    pub fn fill(mut self, paint: impl Into<Paint>) -> Self {
        let paint = paint.into();
        self.0.push(Arc::new(move |scene, whole| {
            scene.fills(whole).iter().for_each(|fill| fill.write(scene, paint.clone()));
        }));
        self
    }
}

impl Spawn for Assembly {
    type Object = Composite;

    fn spawn(self, scene: &mut Scene, parent: Option<NodeId>) -> Handle<Composite> {
        let whole = Composite.spawn(scene, parent);
        self.0.into_iter().for_each(|add| add(scene, whole.id()));
        whole
    }
}

impl fmt::Debug for Assembly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Assembly").field("parts", &self.0.len()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;
    use crate::scene::Place;

    #[test]
    fn parts_move_with_the_whole() {
        let mut scene = Scene::new();
        let whole = scene.add(Composite::of([1.0, 2.0].map(|x| Composite.at(x, 0.0, 0.0))));
        scene.scale(whole, 3.0);
        let places: Vec<_> =
            scene.children(whole).filter_map(|p| scene.world_position(p)).collect();
        assert_eq!(places, [vec3(3.0, 0.0, 0.0), vec3(6.0, 0.0, 0.0)]);
    }
}
