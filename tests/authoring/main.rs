//! Shapes, text, SVG and their effects, through the public API.
#![cfg(all(feature = "cpu", feature = "svg", feature = "text"))]

#[path = "../support/mod.rs"]
mod support;

mod hostile;
