use std::fmt;
use std::sync::Arc;

use glam::Vec2;

use crate::scene::{Property, Scene, Value};

/// A value that may change: a constant, a [`Value`], a property, or a function of the scene.
///
/// Whatever takes one follows it, so animating the property animates that too.
pub struct Input<T>(Arc<Read<T>>);

type Read<T> = dyn Fn(&Scene) -> Option<T> + Send + Sync;

impl<T: 'static> Input<T> {
    /// A value that is worked out from the scene, on every frame.
    pub fn new(read: impl Fn(&Scene) -> T + Send + Sync + 'static) -> Self {
        Self(Arc::new(move |scene| Some(read(scene))))
    }

    /// Its value now, unless it is a property of a node that is gone.
    pub fn read(&self, scene: &Scene) -> Option<T> {
        self.0(scene)
    }
}

impl Input<f32> {
    /// Its value, or else NaN, which a plot shows as a gap.
    pub(super) fn number(&self, scene: &Scene) -> f32 {
        self.read(scene).unwrap_or(f32::NAN)
    }
}

impl<T: Clone + Send + Sync + 'static> From<T> for Input<T> {
    fn from(value: T) -> Self {
        Self::new(move |_| value.clone())
    }
}

impl<T: 'static> From<Property<T>> for Input<T> {
    fn from(property: Property<T>) -> Self {
        Self(Arc::new(move |scene| property.read(scene)))
    }
}

impl<T: Clone + Send + Sync + 'static> From<Value<T>> for Input<T> {
    fn from(value: Value<T>) -> Self {
        value.property().into()
    }
}

impl From<Vec<[f32; 2]>> for Input<Vec<Vec2>> {
    fn from(points: Vec<[f32; 2]>) -> Self {
        points.into_iter().map(Vec2::from).collect::<Vec<_>>().into()
    }
}

impl<const N: usize> From<[[f32; 2]; N]> for Input<Vec<Vec2>> {
    fn from(points: [[f32; 2]; N]) -> Self {
        points.to_vec().into()
    }
}

impl<T> Clone for Input<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> fmt::Debug for Input<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").finish_non_exhaustive()
    }
}
