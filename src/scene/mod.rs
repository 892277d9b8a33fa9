//! Graphic objects, the scene that owns them, and handles and properties into it.

mod access;
mod canvas;
pub(crate) mod chunked;
mod derived;
mod effects;
mod fingerprint;
mod graph;
mod handle;
mod movement;
mod node;
mod node_properties;
mod object;
mod painting;
mod property;
mod provisional;
mod ramp;
mod reads;
mod spawn;
mod ties;
mod value;
mod world;

pub use canvas::Canvas;
pub(crate) use derived::Derivation;
pub use effects::{Affected, EffectProperties, NodeEffects, WithEffects};
pub use graph::Scene;
pub use handle::{Handle, NodeId};
pub use movement::Scale;
pub use node::Anchor;
pub use node_properties::NodeProperties;
pub use object::GraphicObject;
pub(crate) use painting::Lens;
pub use property::{Property, Target};
pub use ramp::Ramp;
pub(crate) use ramp::Ramps;
pub use spawn::{Configure, Place, Placed, Spawn};
pub use value::Value;

#[cfg(test)]
pub(crate) mod testing {
    use glam::Affine3A;

    use super::{Canvas, GraphicObject};
    use crate::draw::{FillRule, Path};
    use crate::math::{Aabb, Rect, color};

    /// A square of side 2 that remembers its refreshes.
    #[derive(Clone, Default)]
    pub struct Probe {
        pub refreshed: Vec<Affine3A>,
        pub value: f32,
    }

    impl GraphicObject for Probe {
        fn draw(&self, canvas: &mut Canvas) {
            let square = Path::rectangle(Rect::centered([2.0, 2.0]));
            canvas.fill(&square, &color::RED.into(), FillRule::NonZero);
        }

        fn bounds(&self) -> Option<Aabb> {
            Some(Rect::centered([2.0, 2.0]).into())
        }

        fn refresh(&mut self, world: &Affine3A) {
            self.refreshed.push(*world);
        }
    }
}
