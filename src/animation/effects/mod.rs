//! Animations of shapes and text.

mod drawing;
mod properties;
#[cfg(feature = "text")]
mod text;

pub use drawing::DrawOn;
