//! glTF 2.0 and GLB to [`Model`].
//!
//! Everything is checked as it is read, and an error names its place in the JSON. Buffers, images
//! and meshes that nothing uses are never read.

mod accessor;
mod animation;
mod buffer;
mod container;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod finish;
mod fixtures;
mod material;
mod mesh;
#[cfg(feature = "meshopt")]
mod meshopt;
mod node;
mod pointer;
mod primitive;
mod survey;

use std::path::Path;

use super::source::{ImportOptions, Json, Source};
use crate::error::Result;
use crate::graphics::Model;

impl Model {
    /// Reads a glTF or GLB file, whatever its ending, with the files that it refers to.
    ///
    /// Harmless flaws, such as a missing texture, are left in [`warnings`](Self::warnings).
    ///
    /// # Errors
    ///
    /// If the file, or one that it needs, cannot be read, is damaged, is not supported or is over a
    /// [limit](crate::import::Limit).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ImportOptions::new())
    }

    /// [`Model::open`] within other limits.
    ///
    /// # Errors
    ///
    /// As for [`Model::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Self> {
        Source::new(options).open(path.as_ref(), Self::read)
    }

    /// Reads the bytes of a glTF or GLB file that refers to no other.
    ///
    /// # Errors
    ///
    /// If the data is damaged, is not supported or is over a [limit](crate::import::Limit).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with(bytes, &ImportOptions::new())
    }

    /// [`Model::from_bytes`] within other limits, or with an asset root in which to find the
    /// files that it refers to.
    ///
    /// # Errors
    ///
    /// As for [`Model::from_bytes`].
    pub fn from_bytes_with(bytes: &[u8], options: &ImportOptions) -> Result<Self> {
        Source::new(options).load(bytes, Self::read)
    }

    pub(crate) fn read(bytes: &[u8], source: &mut Source) -> Result<Self> {
        let (text, binary) = container::split(bytes)?;
        let json = Json::parse(text, source)?;
        document::Document::new(Json::root(&json), binary, source)?.into_model()
    }
}
