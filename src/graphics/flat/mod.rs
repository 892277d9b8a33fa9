//! Shapes, text and drawings.
