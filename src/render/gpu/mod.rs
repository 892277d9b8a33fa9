//! The miniquad renderer.
