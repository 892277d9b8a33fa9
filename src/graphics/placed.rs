//! Painting an object after it has been placed.

use super::{Solid, Styled};
use crate::draw::{Material, Paint, Stroke};
use crate::scene::{Configure, Placed};

/// ```
/// use kinora::prelude::*;
///
/// let mut scene = Scene::new();
/// let dot = scene.add(Circle::new(1.0).at(2.0, 0.0, 0.0).named("dot").fill(GOLD));
/// assert_eq!(dot.fill().read(&scene), Some(GOLD.into()));
/// ```
impl<S: Configure<Object: Styled>> Placed<S> {
    /// See [`Styled::fill`].
    pub fn fill(self, paint: impl Into<Paint>) -> Self {
        self.configure(|object| object.fill(paint))
    }

    /// See [`Styled::stroke`].
    pub fn stroke(self, paint: impl Into<Paint>, stroke: impl Into<Stroke>) -> Self {
        self.configure(|object| object.stroke(paint, stroke))
    }

    /// See [`Styled::trim`].
    pub fn trim(self, start: f32, end: f32) -> Self {
        self.configure(|object| object.trim(start, end))
    }
}

impl<S: Configure<Object = Solid>> Placed<S> {
    /// See [`Solid::material`].
    pub fn material(self, material: impl Into<Material>) -> Self {
        self.configure(|solid| solid.material(material))
    }
}
