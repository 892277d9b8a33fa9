//! Image files: one, or one for each frame.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use png::{DeflateCompression, EncodingError};

use super::encoder::{Context, Encoder, Frame, Prepare};
use super::format::Numbered;
use super::staging::{Staged, write_whole};
use super::webp::encode_webp;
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
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        write_whole(path.as_ref(), &encode_png(self.pixels(), [self.width(), self.height()], true)?)
    }
}

/// An opaque picture as a JPEG file.
pub(super) fn encode_jpeg(
    pixels: &[u8],
    [width, height]: [u32; 2],
    quality: u8,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, quality);
    encoder.set_optimized_huffman_tables(true);
    // The renderer's longest side fits 16 bits.
    encoder
        .encode_image(Rgba { pixels, width: width as u16, height: height as u16 })
        .map_err(|error| Error::Encoder(format!("cannot encode a JPEG: {error}")))?;
    Ok(bytes)
}

/// Pixels as the JPEG encoder reads them. Its own `encode` is compiled for nine kinds of pixel.
struct Rgba<'a> {
    pixels: &'a [u8],
    width: u16,
    height: u16,
}

impl jpeg_encoder::ImageBuffer for Rgba<'_> {
    fn get_jpeg_color_type(&self) -> jpeg_encoder::JpegColorType {
        jpeg_encoder::JpegColorType::Ycbcr
    }

    fn width(&self) -> u16 {
        self.width
    }

    fn height(&self) -> u16 {
        self.height
    }

    fn fill_buffers(&self, y: u16, [luma, blue, red, _]: &mut [Vec<u8>; 4]) {
        let width = usize::from(self.width);
        for &[r, g, b, _] in &self.pixels.as_chunks().0[usize::from(y) * width..][..width] {
            let (y, cb, cr) = jpeg_encoder::rgb_to_ycbcr(r, g, b);
            luma.push(y);
            blue.push(cb);
            red.push(cr);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Codec {
    Png,
    /// With its quality.
    Jpeg(u8),
    Webp,
}

pub(super) struct Stills {
    codec: Codec,
    /// For a sequence, its name and its first number.
    numbering: Option<(Numbered, u64)>,
    written: Vec<Staged>,
}

impl Stills {
    /// Checks every name now, and that the folder can be written to, and not after rendering.
    pub fn open(context: &Context<'_>, codec: Codec, first_number: Option<u64>) -> Result<Self> {
        let numbering = Numbered::parse(context.path).zip(first_number);
        let stills = Self { codec, numbering, written: Vec::new() };
        for index in 0..context.frames {
            context.inputs.destination(&stills.path(index, context))?;
        }
        Staged::create(&stills.path(0, context), &context.inputs)?;
        Ok(stills)
    }

    fn path(&self, index: u64, context: &Context<'_>) -> PathBuf {
        match &self.numbering {
            Some((pattern, first)) => pattern.path(first + index),
            None => context.path.to_owned(),
        }
    }
}

impl Encoder for Stills {
    /// The whole file.
    type Prepared = Vec<u8>;

    fn preparer(&self) -> Prepare<Vec<u8>> {
        let codec = self.codec;
        Box::new(move |image, bytes| {
            let (pixels, size) = (&image.pixels, image.size());
            *bytes = match codec {
                Codec::Png => encode_png(pixels, size, false),
                Codec::Jpeg(quality) => encode_jpeg(pixels, size, quality),
                Codec::Webp => encode_webp(pixels, size),
            }?;
            Ok(())
        })
    }

    fn add(&mut self, frame: Frame<'_, Vec<u8>>, context: &mut Context<'_>) -> Result<()> {
        let path = self.path(self.written.len() as u64, context);
        let (staged, mut file) = Staged::create(&path, &context.inputs)?;
        file.write_all(frame.prepared).map_err(|error| staged.failed(error))?;
        self.written.push(staged);
        Ok(())
    }

    fn finish(self, _: &mut Context<'_>) -> Result<Vec<Staged>> {
        Ok(self.written)
    }
}
