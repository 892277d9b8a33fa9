//! Cross-fading a property from one state to the next.

use crate::error::Result;
use crate::math::Interpolate;
use crate::scene::{Property, Scene};

/// A [`PropertyFade`] of any type.
pub(super) trait AnyFade: Send + Sync {
    fn duplicate(&self) -> Box<dyn AnyFade>;
    fn bind(&self, scene: &Scene) -> Result<()>;
    /// A fade begins, from what shows now.
    fn begin(&mut self, scene: &Scene);
    /// Puts back what the state wrote, before it runs again.
    fn uncover(&mut self, scene: &mut Scene);
    /// Shows the fade, this far through.
    fn cover(&mut self, scene: &mut Scene, fraction: f32);
}

#[derive(Clone)]
pub(super) struct PropertyFade<T> {
    property: Property<T>,
    from: Option<T>,
    /// What the state wrote, while the fade shows in its place.
    covered: Option<T>,
}

impl<T> PropertyFade<T> {
    pub fn new(property: Property<T>) -> Self {
        Self { property, from: None, covered: None }
    }
}

impl<T: Interpolate> AnyFade for PropertyFade<T> {
    fn duplicate(&self) -> Box<dyn AnyFade> {
        Box::new(self.clone())
    }

    fn bind(&self, scene: &Scene) -> Result<()> {
        self.property.require(scene).map(drop)
    }

    fn begin(&mut self, scene: &Scene) {
        (self.from, self.covered) = (self.property.read(scene), None);
    }

    fn uncover(&mut self, scene: &mut Scene) {
        if let Some(value) = self.covered.take() {
            self.property.write(scene, value);
        }
    }

    fn cover(&mut self, scene: &mut Scene, fraction: f32) {
        self.from.take_if(|_| fraction >= 1.0);
        if let Some((from, to)) = self.from.as_ref().zip(self.property.read(scene)) {
            let eased = fraction * fraction * (3.0 - 2.0 * fraction);
            self.property.write(scene, from.interpolate(&to, eased));
            self.covered = Some(to);
        }
    }
}

impl Clone for Box<dyn AnyFade> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}
