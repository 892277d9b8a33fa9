//! PNG files: one, or one for each frame.

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use png::{DeflateCompression, EncodingError};

use super::encoder::{Context, Encoder, Frame};
use super::format::Numbered;
use super::staging::{Inputs, Staged};
use crate::draw::Image;
use crate::error::{Error, Result};

/// Up to this many pixels, as in a sprite, thorough compression takes no time to speak of.
const SMALL: u64 = 256 * 256;

/// An encoder of RGBA in sRGB. A large picture is compressed for speed unless `compact`.
pub(super) fn png_encoder<W: Write>(
    output: W,
    [width, height]: [u32; 2],
    compact: bool,
) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(output, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_deflate_compression(match (u64::from(width) * u64::from(height), compact) {
        (..=SMALL, _) => DeflateCompression::Level(6),
        (_, true) => DeflateCompression::Level(2),
        (_, false) => DeflateCompression::FdeflateUltraFast,
    });
    encoder
}

pub(super) fn encode_png(pixels: &[u8], size: [u32; 2], compact: bool) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let written = png_encoder(&mut bytes, size, compact).write_header().and_then(|mut writer| {
        writer.write_image_data(pixels)?;
        writer.finish()
    });
    written.map_err(|error| Error::Encoder(format!("cannot encode a PNG: {error}")))?;
    Ok(bytes)
}

/// Keeps the system's own error, such as a full disk.
pub(super) fn png_failure(error: EncodingError) -> io::Error {
    match error {
        EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    }
}

impl Image {
    /// Writes it as a PNG file, which appears whole or not at all.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let (staged, mut file) = Staged::create(path.as_ref(), &Inputs::default())?;
        let bytes = encode_png(self.pixels(), [self.width(), self.height()], true)?;
        file.write_all(&bytes).map_err(|error| staged.failed(error))?;
        drop(file);
        staged.commit().map(drop)
    }
}

pub(super) struct Stills {
    pattern: Option<Numbered>,
    numbers: Range<u64>,
    written: Vec<Staged>,
}

impl Stills {
    /// Checks every name now, and that the folder can be written to, and not after rendering.
    pub fn open(context: &Context<'_>, first_number: u64) -> Result<Self> {
        let numbers = first_number..first_number + context.frames;
        let stills = Self { pattern: Numbered::parse(context.path), numbers, written: Vec::new() };
        for number in stills.numbers.clone() {
            context.inputs.destination(&stills.path(number, context))?;
        }
        Staged::create(&stills.path(first_number, context), &context.inputs)?;
        Ok(stills)
    }

    fn path(&self, number: u64, context: &Context<'_>) -> PathBuf {
        self.pattern
            .as_ref()
            .map_or_else(|| context.path.to_owned(), |pattern| pattern.path(number))
    }
}

impl Encoder for Stills {
    type Prepared = Vec<u8>;

    fn prepare(pixels: &mut Vec<u8>, size: [u32; 2]) -> Result<Vec<u8>> {
        encode_png(pixels, size, false)
    }

    fn add(&mut self, frame: Frame<'_, Vec<u8>>, context: &mut Context<'_>) -> Result<()> {
        let path = self.path(self.numbers.start + self.written.len() as u64, context);
        let (staged, mut file) = Staged::create(&path, &context.inputs)?;
        file.write_all(&frame.prepared).map_err(|error| staged.failed(error))?;
        self.written.push(staged);
        Ok(())
    }

    fn finish(self, _: &mut Context<'_>) -> Result<Vec<Staged>> {
        Ok(self.written)
    }
}
