//! SVG drawings, beside resvg's pictures of them.

#[path = "../support/drawings.rs"]
mod drawings;
#[path = "../support/mod.rs"]
mod support;

mod svg;
mod svg_effects;
