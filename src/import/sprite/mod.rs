//! Sprites, sheets and animated images.
