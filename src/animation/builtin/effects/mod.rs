//! Animations of shapes and text.

mod drawing;
#[cfg(feature = "text")]
mod part;
mod properties;
#[cfg(feature = "text")]
mod rewrite;
#[cfg(feature = "text")]
mod text;

pub use drawing::DrawOn;

/// What is public under `explain`, and so stays out of the prelude.
#[cfg(feature = "text")]
pub(crate) mod typeset {
    pub use super::part::TextPart;
    pub use super::rewrite::{Rewrite, Wording};
}

/// Rises smoothly from 0 to 1 and falls back to exactly 0, as `t` runs from 0 to 1.
pub(crate) fn there_and_back(t: f32) -> f32 {
    let rise = (1.0 - (2.0 * t - 1.0).abs()).clamp(0.0, 1.0);
    rise * rise * (3.0 - 2.0 * rise)
}

/// Binds and begins a motion, and shows it at a time.
#[cfg(test)]
fn show(mut motion: impl crate::animation::Motion, seconds: f64, scene: &mut crate::scene::Scene) {
    motion.bind(scene).unwrap();
    motion.begin(scene);
    motion.apply(seconds.into(), scene);
}

#[cfg(all(test, feature = "text"))]
fn lettering<T: crate::graphics::text::Typeset>(object: &T) -> &crate::graphics::text::Lettering {
    object.lettering()
}
