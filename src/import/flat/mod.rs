//! Fonts and SVG.

#[cfg(feature = "text")]
mod font;
#[cfg(feature = "svg")]
mod svg;

#[cfg(feature = "svg")]
pub(super) use svg::links;
