use std::path::Path;

use crate::draw::Image;
use crate::error::Result;
use crate::graphics::Sprite;
use crate::import::source::{Format, ImportOptions, Source, guarded};

impl Sprite {
    /// Reads an Aseprite file, a sprite sheet's JSON, a GIF, an APNG, a WebP or a still image, known by
    /// its content.
    ///
    /// A still image is drawn smooth, and the rest crisp. Colour profiles and EXIF orientation
    /// are applied. Flaws that were mended are left in [`warnings`](Self::warnings).
    ///
    /// # Errors
    ///
    /// If the file, or one that it needs, cannot be read, is damaged, is not supported or is over a
    /// [limit](crate::import::Limit).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ImportOptions::new())
    }

    /// [`Sprite::open`] within other limits.
    ///
    /// # Errors
    ///
    /// As for [`Sprite::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Self> {
        Source::new(options).open(path.as_ref(), Self::read)
    }

    /// Decodes the bytes of a file that [`Sprite::open`] reads.
    ///
    /// A sheet's picture must be a `data:` URI, or lie in the asset root given to
    /// [`Sprite::from_bytes_with`].
    ///
    /// # Errors
    ///
    /// If the data is damaged, is not supported or is over a [limit](crate::import::Limit).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with(bytes, &ImportOptions::new())
    }

    /// [`Sprite::from_bytes`] within other limits.
    ///
    /// # Errors
    ///
    /// As for [`Sprite::from_bytes`].
    pub fn from_bytes_with(bytes: &[u8], options: &ImportOptions) -> Result<Self> {
        Source::new(options).load(bytes, Self::read)
    }

    pub(crate) fn read(bytes: &[u8], source: &mut Source) -> Result<Self> {
        let sprite = guarded("the file", || match Format::of(bytes) {
            #[cfg(feature = "aseprite")]
            Format::Aseprite => super::aseprite::read(bytes, source),
            #[cfg(not(feature = "aseprite"))]
            Format::Aseprite => Err(Format::disabled("aseprite")),
            #[cfg(feature = "sheet")]
            Format::Json => super::sheet::read(bytes, source),
            #[cfg(not(feature = "sheet"))]
            Format::Json => Err(Format::disabled("sheet")),
            #[cfg(feature = "gif")]
            Format::Gif => super::gif::read(bytes, source),
            #[cfg(not(feature = "gif"))]
            Format::Gif => Err(Format::disabled("gif")),
            #[cfg(feature = "png")]
            Format::Png => super::apng::read(bytes, source),
            #[cfg(not(feature = "png"))]
            Format::Png => Err(Format::disabled("png")),
            #[cfg(feature = "webp")]
            Format::Webp => super::webp::read(bytes, source),
            #[cfg(not(feature = "webp"))]
            Format::Webp => Err(Format::disabled("webp")),
            Format::Jpeg => Image::read_as_shown(bytes, source).map(Self::new),
            other => Err(other.is_not("an Aseprite file, a sprite sheet or an image")),
        })?;
        Ok(sprite.with_warnings(&source.warnings))
    }
}
