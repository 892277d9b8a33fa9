//! Fonts and SVG.

#[cfg(feature = "text")]
mod font;
