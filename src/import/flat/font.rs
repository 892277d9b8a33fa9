//! TrueType and OpenType files to [`Font`].

use std::path::Path;

use crate::draw::Image;
use crate::error::{Error, Result};
use crate::graphics::Font;
use crate::import::ImportOptions;
use crate::import::source::{Source, guarded};

impl Font {
    /// Reads a TrueType or OpenType file. Of a collection, it reads the first face.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is not such a font.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Source::new(&ImportOptions::new()).open(path.as_ref(), Self::read)
    }

    /// Reads the bytes of a TrueType or OpenType file.
    ///
    /// # Errors
    ///
    /// If the data is not such a font.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Source::new(&ImportOptions::new()).load(bytes, Self::read)
    }

    fn read(bytes: &[u8], _: &mut Source) -> Result<Self> {
        if bytes.starts_with(b"wOFF") || bytes.starts_with(b"wOF2") {
            return Err(Error::unsupported("a WOFF font", "use its TrueType or OpenType file"));
        }
        guarded("the font", || Self::parse(bytes.to_vec(), |png| Image::from_bytes(png).ok()))
    }
}
