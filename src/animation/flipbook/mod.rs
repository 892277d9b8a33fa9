//! Playing the frames of sprites and meshes.
