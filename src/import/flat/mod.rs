//! Fonts and SVG drawings.
