//! Radiance pictures to [`EnvironmentMap`].

use std::path::Path;

use glam::Vec3;
use image::codecs::hdr::HdrDecoder;
use image::{ImageDecoder, ImageError};

use super::{Format, ImportOptions, Source, guarded};
use crate::draw::EnvironmentMap;
use crate::error::{Error, Escaped, Result};

impl EnvironmentMap {
    /// Reads an equirectangular panorama from a Radiance `.hdr` file.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, is not supported or is over a
    /// [limit](crate::import::Limit).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ImportOptions::new())
    }

    /// [`EnvironmentMap::open`] within other limits.
    ///
    /// # Errors
    ///
    /// As for [`EnvironmentMap::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Self> {
        Source::new(options).open(path.as_ref(), Self::read)
    }

    /// Decodes the bytes of a Radiance `.hdr` file.
    ///
    /// # Errors
    ///
    /// If the data is damaged, is not supported or is over a [limit](crate::import::Limit).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with(bytes, &ImportOptions::new())
    }

    /// [`EnvironmentMap::from_bytes`] within other limits.
    ///
    /// # Errors
    ///
    /// As for [`EnvironmentMap::from_bytes`].
    pub fn from_bytes_with(bytes: &[u8], options: &ImportOptions) -> Result<Self> {
        Source::new(options).load(bytes, Self::read)
    }

    fn read(bytes: &[u8], source: &mut Source) -> Result<Self> {
        const WHAT: &str = "the Radiance picture";
        // Writers put their own name after these two letters.
        if !bytes.starts_with(b"#?") {
            return Err(Format::of(bytes).is_not("a Radiance .hdr picture"));
        }
        let failed = |error| match error {
            ImageError::IoError(_) => Error::damaged(WHAT, "is cut short"),
            other => {
                Error::damaged(WHAT, format!("cannot be read: {}", Escaped(&other.to_string())))
            }
        };
        guarded(WHAT, || {
            let decoder = HdrDecoder::new_nonstrict(bytes).map_err(failed)?;
            let (width, height) = decoder.dimensions();
            let pixels = source.spend_image(WHAT, width, height)? / 4;
            // It is held as three floats a pixel, and then as four.
            source.spend(WHAT, pixels, 24)?;
            let mut floats = vec![0; pixels * 12];
            decoder.read_image(&mut floats).map_err(failed)?;
            let parts = floats.as_chunks::<4>().0.as_chunks::<3>().0;
            Self::new(
                width,
                height,
                parts.iter().map(|rgb| Vec3::from(rgb.map(f32::from_ne_bytes))),
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two pixels without run lengths: 1.0 above and 0.25 below, in red.
    fn file(program: &str) -> Vec<u8> {
        let header = format!("#?{program}\n# a note\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 1\n");
        [header.as_bytes(), &[128, 0, 0, 129, 128, 0, 0, 127]].concat()
    }

    #[test]
    fn the_top_row_is_the_sky_whoever_wrote_the_file() {
        for program in ["RADIANCE", "RGBE"] {
            let map = EnvironmentMap::from_bytes(&file(program)).unwrap();
            let mirror = &map.0.levels[0];
            let middle = mirror.size.x as i32 / 2;
            assert_eq!([mirror.texel(middle, middle).x, mirror.texel(0, 0).x], [1.0, 0.25]);
        }
    }

    #[test]
    fn other_files_and_cut_ones_are_named() {
        let message = |bytes: &[u8]| EnvironmentMap::from_bytes(bytes).unwrap_err().to_string();
        let whole = file("RADIANCE");
        assert!(message(&whole[..whole.len() - 3]).contains("is cut short"));
        assert!(message(b"\x89PNG\r\n").contains("a PNG"));
        assert!(message(b"#?RADIANCE\n\n-Y 90000 +X 90000\n").contains("--max-"));
        (1..whole.len()).for_each(|length| _ = message(&whole[..length]));
    }
}
