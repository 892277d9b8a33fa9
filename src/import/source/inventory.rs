//! What a model's file lists, which the model itself does not keep.

#[derive(Clone, Debug, Default)]
pub(crate) struct Inventory {
    /// Their names, which may be empty.
    pub materials: Vec<String>,
    /// Each image's name or file, and its size if it was read.
    pub textures: Vec<(String, Option<[u32; 2]>)>,
    pub extensions: Vec<String>,
}
