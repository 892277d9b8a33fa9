//! glTF and GLB models.
