//! Sprites and meshes that hold a run of frames.
