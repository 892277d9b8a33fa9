use std::fmt;
use std::sync::Arc;

use crate::draw::{Paint, Stroke};
use crate::graphics::Styled;
use crate::scene::{GraphicObject, Handle, NodeId, Scene, Spawn};

/// An ordinary object whose shape or place follows something else, ready to be added to a scene:
/// a graph on its axes, or a box round a word.
#[derive(Clone)]
#[must_use = "nothing is drawn until it is added to a scene"]
pub struct Attached<T> {
    object: T,
    parent: Option<NodeId>,
    attach: Arc<Attach<T>>,
}

type Attach<T> = dyn Fn(&mut Scene, Handle<T>) + Send + Sync;

impl<T: GraphicObject> Attached<T> {
    /// `attach` is called once `object` is in a scene, to [derive](Scene::derive) its properties.
    pub(super) fn new(
        object: T,
        attach: impl Fn(&mut Scene, Handle<T>) + Send + Sync + 'static,
    ) -> Self {
        Self { object, parent: None, attach: Arc::new(attach) }
    }

    /// Makes it a child of `parent`, wherever it is added.
    pub(super) fn under(self, parent: impl Into<NodeId>) -> Self {
        Self { parent: Some(parent.into()), ..self }
    }

    /// Changes the object's own settings.
    pub fn map(self, change: impl FnOnce(T) -> T) -> Self {
        Self { object: change(self.object), ..self }
    }
}

impl<T: Styled> Attached<T> {
    /// See [`Styled::fill`].
    pub fn fill(self, paint: impl Into<Paint>) -> Self {
        self.map(|object| object.fill(paint))
    }

    /// See [`Styled::stroke`].
    pub fn stroke(self, paint: impl Into<Paint>, stroke: impl Into<Stroke>) -> Self {
        self.map(|object| object.stroke(paint, stroke))
    }
}

impl<T: GraphicObject> Spawn for Attached<T> {
    type Object = T;

    fn spawn(self, scene: &mut Scene, parent: Option<NodeId>) -> Handle<T> {
        let handle = self.object.spawn(scene, self.parent.or(parent));
        (self.attach)(scene, handle);
        handle
    }
}

impl<T: fmt::Debug> fmt::Debug for Attached<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Attached").field("object", &self.object).finish_non_exhaustive()
    }
}

/// Anything that can be added, whatever its type.
#[derive(Clone)]
pub(super) struct AnySpawn(Arc<AddTo>);

type AddTo = dyn Fn(&mut Scene, NodeId) -> NodeId + Send + Sync;

impl AnySpawn {
    pub fn new(spawn: impl Spawn + Clone + Send + Sync + 'static) -> Self {
        Self(Arc::new(move |scene, parent| scene.add_to(parent, spawn.clone()).id()))
    }

    pub fn add_to(&self, scene: &mut Scene, parent: impl Into<NodeId>) -> NodeId {
        self.0(scene, parent.into())
    }
}

impl fmt::Debug for AnySpawn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
