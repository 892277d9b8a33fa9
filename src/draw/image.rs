use std::fmt;
use std::sync::Arc;

use crate::error::{Error, Result};

/// An immutable picture: sRGB with straight alpha, four bytes a pixel, top row first.
///
/// Clones share their pixels.
///
/// ```
/// use kinora::prelude::*;
///
/// let flag = Image::new(2, 1, [RED.to_rgba8(), WHITE.to_rgba8()].concat())?;
/// assert_eq!(flag.pixel(0, 0), Some([255, 0, 0, 255]));
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone)]
pub struct Image(pub(crate) Arc<ImageData>);

pub(crate) struct ImageData {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<u8>,
    /// The software renderer's three chains of mipmaps, each made when it is first needed.
    #[cfg(feature = "cpu")]
    pub halved: [std::sync::OnceLock<Vec<Image>>; 3],
    /// For each small square of it, the value of all its pixels if they have but one. It too is made
    /// when the software renderer first needs it.
    #[cfg(feature = "cpu")]
    pub patches: std::sync::OnceLock<Vec<u32>>,
}

impl Image {
    /// An image from `width × height × 4` bytes.
    ///
    /// # Errors
    ///
    /// If a side is zero, or `pixels` has another length.
    pub fn new(width: u32, height: u32, pixels: Vec<u8>) -> Result<Self> {
        let what = || format!("an image of {width}x{height}");
        if width == 0 || height == 0 {
            return Err(Error::invalid(what(), "has no pixels"));
        }
        let needed = u128::from(width) * u128::from(height) * 4;
        if pixels.len() as u128 != needed {
            let problem = format!("needs {needed} bytes, and has {}", pixels.len());
            return Err(Error::invalid(what(), problem));
        }
        Ok(Self(Arc::new(ImageData {
            width,
            height,
            pixels,
            #[cfg(feature = "cpu")]
            halved: Default::default(),
            #[cfg(feature = "cpu")]
            patches: Default::default(),
        })))
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.0.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.0.height
    }

    /// Every byte.
    pub fn pixels(&self) -> &[u8] {
        &self.0.pixels
    }

    /// The pixel `x` from the left and `y` from the top, if it is inside.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[u8; 4]> {
        let index = y as usize * self.width() as usize + x as usize;
        (x < self.width() && y < self.height()).then(|| self.pixels().as_chunks().0[index])
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.width() == other.width() && self.pixels() == other.pixels())
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}x{})", self.width(), self.height())
    }
}

/// How an image is read between its pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// Blended, with mipmaps when it is drawn small.
    #[default]
    Smooth,
    /// The nearest pixel, for crisp pixel art.
    Nearest,
}

/// What lies beyond the edge of a texture or the end of a gradient.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The same again.
    #[default]
    Repeat,
    /// The same again, mirrored every other time.
    Mirror,
    /// The edge goes on.
    Clamp,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pixels_are_addressed_from_the_top_left() {
        let image = Image::new(1, 2, vec![1, 2, 3, 4, 5, 6, 7, 8]).unwrap();
        assert_eq!((image.pixel(0, 1), image.pixel(1, 0)), (Some([5, 6, 7, 8]), None));
    }

    #[test]
    fn the_bytes_must_fit_the_size() {
        assert!(Image::new(2, 2, vec![0; 15]).is_err());
        assert!(Image::new(0, 2, Vec::new()).is_err());
    }
}
