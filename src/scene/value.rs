//! State that lives in the scene and draws nothing.

use std::fmt;

use super::{Canvas, GraphicObject, Handle, NodeId, Property, Scene};

/// A value of any type, kept in a scene so that it is rewound and sought with everything else.
///
/// It is a [`Property`] that can be copied into closures: tween it, derive other values from it,
/// or keep a game's state in it. [`Scene::value`] makes one.
///
/// ```
/// use kinora::prelude::*;
///
/// #[derive(Clone)]
/// struct Score { coins: u32 }
///
/// let mut scene = Scene::new();
/// let score = scene.value(Score { coins: 0 });
/// score.update(&mut scene, |score| score.coins += 1);
/// assert_eq!(score.read(&scene).map(|score| score.coins), Some(1));
/// ```
pub struct Value<T>(Handle<Holder<T>>);

#[derive(Clone)]
struct Holder<T>(T);

impl<T: Clone + Send + Sync + 'static> GraphicObject for Holder<T> {
    fn draw(&self, _: &mut Canvas) {}

    fn needs_refresh(&self) -> bool {
        false
    }
}

impl Scene {
    /// Keeps a value in the scene, in a node of its own.
    pub fn value<T: Clone + Send + Sync + 'static>(&mut self, value: T) -> Value<T> {
        Value(self.add(Holder(value)))
    }

    /// Like [`value`](Self::value), under `parent`, with which it is removed.
    pub fn value_in<T: Clone + Send + Sync + 'static>(
        &mut self,
        parent: impl Into<NodeId>,
        value: T,
    ) -> Value<T> {
        Value(self.add_to(parent, Holder(value)))
    }
}

impl<T: Clone + Send + Sync + 'static> Value<T> {
    /// Its node, by which it is named or removed.
    pub fn id(self) -> NodeId {
        self.0.id()
    }

    /// The same value as a property.
    pub fn property(self) -> Property<T> {
        Property::of(self.0, "value", |own| own.0.clone(), |own, value| own.0 = value)
    }

    /// The value, unless its node is gone.
    pub fn read(self, scene: &Scene) -> Option<T> {
        scene.get(self.0).map(|own| own.0.clone())
    }

    /// The value, or the default of its type if its node is gone.
    pub fn get(self, scene: &Scene) -> T
    where
        T: Default,
    {
        self.read(scene).unwrap_or_default()
    }

    /// Sets the value. If its node is gone nothing happens.
    pub fn write(self, scene: &mut Scene, value: T) {
        self.update(scene, |own| *own = value);
    }

    /// Changes the value in place and returns what `change` does, unless its node is gone.
    pub fn update<R>(self, scene: &mut Scene, change: impl FnOnce(&mut T) -> R) -> Option<R> {
        scene.get_mut(self.0).map(|own| change(&mut own.0))
    }
}

impl<T: Clone + Send + Sync + 'static> From<Value<T>> for Property<T> {
    fn from(value: Value<T>) -> Self {
        value.property()
    }
}

impl<T> Clone for Value<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Value<T> {}

impl<T> fmt::Debug for Value<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Value({:?})", self.0)
    }
}
