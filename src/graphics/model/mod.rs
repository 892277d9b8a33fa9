//! Skinned, textured models and their clips.
