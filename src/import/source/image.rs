//! PNG, JPEG and WebP to [`Image`].

use std::path::Path;

#[cfg(any(feature = "png", feature = "jpeg", feature = "webp"))]
use super::Metadata;
use super::{Format, ImportOptions, Source, guarded};
use crate::draw::Image;
use crate::error::{Error, Result};

const WHAT: &str = "the image";

impl Image {
    /// Reads a PNG, JPEG or WebP file, whatever its ending.
    ///
    /// It is turned as its EXIF orientation says. Its values stay as they are stored, since a
    /// texture may hold data: [`Sprite::open`](crate::graphics::Sprite::open) applies a colour profile.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, is not supported or is over a
    /// [limit](crate::import::Limit).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ImportOptions::new())
    }

    /// [`Image::open`] within other limits.
    ///
    /// # Errors
    ///
    /// As for [`Image::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Self> {
        Source::new(options).open(path.as_ref(), Self::read_upright)
    }

    /// Decodes the bytes of a PNG, JPEG or WebP file.
    ///
    /// # Errors
    ///
    /// If the data is damaged, is not supported or is over a [limit](crate::import::Limit).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with(bytes, &ImportOptions::new())
    }

    /// [`Image::from_bytes`] within other limits.
    ///
    /// # Errors
    ///
    /// As for [`Image::from_bytes`].
    pub fn from_bytes_with(bytes: &[u8], options: &ImportOptions) -> Result<Self> {
        Source::new(options).load(bytes, Self::read_upright)
    }

    /// The pixels as they are stored, which is how glTF takes a texture.
    pub(crate) fn read(bytes: &[u8], source: &mut Source) -> Result<Self> {
        guarded(WHAT, || Ok(decode(bytes, source)?.0))
    }

    pub(crate) fn read_upright(bytes: &[u8], source: &mut Source) -> Result<Self> {
        guarded(WHAT, || {
            let (image, metadata) = decode(bytes, source)?;
            metadata.upright(image, source)
        })
    }

    /// The picture as a browser shows it: upright, and in sRGB.
    pub(crate) fn read_as_shown(bytes: &[u8], source: &mut Source) -> Result<Self> {
        guarded(WHAT, || {
            let (image, metadata) = decode(bytes, source)?;
            metadata.upright(metadata.in_srgb(image, source)?, source)
        })
    }
}

#[cfg(any(feature = "png", feature = "jpeg", feature = "webp"))]
fn decode(bytes: &[u8], source: &mut Source) -> Result<(Image, Metadata)> {
    match Format::of(bytes) {
        #[cfg(feature = "png")]
        Format::Png => png(bytes, source),
        #[cfg(feature = "jpeg")]
        Format::Jpeg => jpeg(bytes, source),
        #[cfg(feature = "webp")]
        Format::Webp => webp(bytes, source),
        other => Err(unreadable(other)),
    }
}

/// With no decoder, there is never any.
#[cfg(not(any(feature = "png", feature = "jpeg", feature = "webp")))]
enum Metadata {}

#[cfg(not(any(feature = "png", feature = "jpeg", feature = "webp")))]
impl Metadata {
    fn upright(&self, _: Image, _: &mut Source) -> Result<Image> {
        match *self {}
    }

    fn in_srgb(&self, _: Image, _: &mut Source) -> Result<Image> {
        match *self {}
    }
}

#[cfg(not(any(feature = "png", feature = "jpeg", feature = "webp")))]
fn decode(bytes: &[u8], _: &mut Source) -> Result<(Image, Metadata)> {
    Err(unreadable(Format::of(bytes)))
}

fn unreadable(format: Format) -> Error {
    match format {
        Format::Png => Format::disabled("png"),
        Format::Jpeg => Format::disabled("jpeg"),
        Format::Webp => Format::disabled("webp"),
        other => other.is_not("a PNG, JPEG or WebP image"),
    }
}

fn damaged(place: &str, error: impl ToString) -> Error {
    let reason = error.to_string();
    let reason = crate::error::Escaped(reason.trim().trim_end_matches('.'));
    Error::damaged(place, format!("is damaged: {reason}"))
}

/// Spreads the pixels of `channels` bytes at the front of `pixels` over all of it, as RGBA.
pub(crate) fn widen(pixels: &mut [u8], channels: usize) {
    if channels == 4 {
        return;
    }
    for index in (0..pixels.len() / 4).rev() {
        let rgba = match pixels[index * channels..][..channels] {
            [grey] => [grey, grey, grey, 255],
            [grey, alpha] => [grey, grey, grey, alpha],
            [red, green, blue] => [red, green, blue, 255],
            _ => return,
        };
        pixels[index * 4..][..4].copy_from_slice(&rgba);
    }
}

#[cfg(feature = "png")]
pub(crate) fn png_error(error: png::DecodingError) -> Error {
    match error {
        png::DecodingError::IoError(_) => Error::damaged("the PNG", "is cut short"),
        other => damaged("the PNG", other),
    }
}

/// A reader of 8-bit channels, and the size in bytes of its picture as RGBA, which is charged.
#[cfg(feature = "png")]
pub(crate) fn png_reader<'a>(
    bytes: &'a [u8],
    source: &mut Source,
) -> Result<(png::Reader<std::io::Cursor<&'a [u8]>>, usize)> {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(png_error)?.size();
    let size = source.spend_image(WHAT, width, height)?;
    let reader = decoder.read_info().map_err(png_error)?;
    // The decoder would panic on such a palette.
    let palette = reader.info().palette.as_ref().map_or(0, |palette| palette.len());
    if palette > 3 * 256 || !palette.is_multiple_of(3) {
        let problem = format!("has {palette} bytes, which do not make up to 256 colours");
        return Err(Error::damaged("the PNG's palette", problem));
    }
    Ok((reader, size))
}

#[cfg(feature = "png")]
fn png(bytes: &[u8], source: &mut Source) -> Result<(Image, Metadata)> {
    let (mut reader, size) = png_reader(bytes, source)?;
    let mut pixels = vec![0; size];
    let frame = reader.next_frame(&mut pixels).map_err(png_error)?;
    widen(&mut pixels, frame.color_type.samples());
    if reader.info().animation_control().is_some_and(|control| control.num_frames > 1) {
        source.warn("only the first frame of an animated PNG is read");
    }
    Ok((Image::new(frame.width, frame.height, pixels)?, Metadata::of_png(reader.info())))
}

#[cfg(feature = "jpeg")]
fn jpeg(bytes: &[u8], source: &mut Source) -> Result<(Image, Metadata)> {
    use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options};

    let failed = |error| damaged("the JPEG", error);
    let open = |is_strict| {
        let options = options::DecoderOptions::default()
            .set_max_width(usize::MAX)
            .set_max_height(usize::MAX)
            .set_strict_mode(is_strict)
            .jpeg_set_out_colorspace(ColorSpace::RGB);
        zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(bytes), options)
    };
    let mut decoder = open(false);
    decoder.decode_headers().map_err(failed)?;
    let info = decoder.info().ok_or_else(|| Error::damaged("the JPEG", "has no frame"))?;
    let (width, height) = (info.width.into(), info.height.into());
    let mut pixels = vec![0; source.spend_image(WHAT, width, height)?];
    let filled = pixels.len() / 4 * 3;
    // Unless it is strict, the decoder fills in what is missing and says nothing.
    if let Err(flaw) = open(true).decode_into(&mut pixels[..filled]) {
        decoder.decode_into(&mut pixels[..filled]).map_err(failed)?;
        source.warn(format!("{}, so part of it may be wrong", failed(flaw)));
    }
    widen(&mut pixels, decoder.output_colorspace().map_or(3, |space| space.num_components()));
    let metadata =
        Metadata::new(decoder.exif().map(Vec::as_slice), decoder.icc_profile().as_deref());
    Ok((Image::new(width, height, pixels)?, metadata))
}

#[cfg(feature = "webp")]
pub(crate) fn webp_error(error: image_webp::DecodingError) -> Error {
    damaged("the WebP image", error)
}

#[cfg(feature = "webp")]
pub(crate) fn webp_decoder(
    bytes: &[u8],
) -> Result<(image_webp::WebPDecoder<std::io::Cursor<&[u8]>>, Metadata)> {
    let mut decoder =
        image_webp::WebPDecoder::new(std::io::Cursor::new(bytes)).map_err(webp_error)?;
    decoder.set_memory_limit(bytes.len());
    let [exif, icc] =
        [decoder.exif_metadata(), decoder.icc_profile()].map(|chunk| chunk.ok().flatten());
    let (width, height) = decoder.dimensions();
    let pixels = (width as usize).saturating_mul(height as usize);
    decoder.set_memory_limit(pixels.saturating_mul(4).saturating_add(bytes.len()));
    Ok((decoder, Metadata::new(exif.as_deref(), icc.as_deref())))
}

#[cfg(feature = "webp")]
fn webp(bytes: &[u8], source: &mut Source) -> Result<(Image, Metadata)> {
    let (mut decoder, metadata) = webp_decoder(bytes)?;
    let (width, height) = decoder.dimensions();
    let mut pixels = vec![0; source.spend_image(WHAT, width, height)?];
    if decoder.is_animated() {
        source.warn("only the first frame of an animated WebP image is read");
    }
    let channels = if decoder.has_alpha() { 4 } else { 3 };
    let filled = pixels.len() / 4 * channels;
    decoder.read_image(&mut pixels[..filled]).map_err(webp_error)?;
    widen(&mut pixels, channels);
    Ok((Image::new(width, height, pixels)?, metadata))
}

#[cfg(all(test, feature = "png"))]
mod tests {
    use super::*;
    use crate::import::Limit;

    fn encode(color: png::ColorType, depth: png::BitDepth, data: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
        encoder.set_color(color);
        encoder.set_depth(depth);
        encoder.write_header().unwrap().write_image_data(data).unwrap();
        bytes
    }

    #[test]
    fn every_kind_of_png_becomes_rgba() {
        use png::{BitDepth::*, ColorType::*};
        let read = |color, depth, data| Image::from_bytes(&encode(color, depth, data)).unwrap();
        assert_eq!(read(Grayscale, One, &[0x40]).pixels(), [0, 0, 0, 255, 255, 255, 255, 255]);
        assert_eq!(read(GrayscaleAlpha, Eight, &[1, 2, 3, 4]).pixels(), [1, 1, 1, 2, 3, 3, 3, 4]);
        let deep = read(Rgb, Sixteen, &[1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6]);
        assert_eq!(deep.pixels(), [1, 2, 3, 255, 4, 5, 6, 255]);
    }

    #[test]
    fn a_palette_must_hold_whole_colours() {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(vec![9; 7]);
        encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
        assert!(Image::from_bytes(&bytes).unwrap_err().to_string().contains("palette has 7 bytes"));
    }

    #[test]
    fn large_and_cut_images_are_errors() {
        let bytes = encode(png::ColorType::Grayscale, png::BitDepth::Eight, &[1, 2]);
        let small = ImportOptions::new().limit(Limit::ImageSide, 1);
        assert!(matches!(Image::from_bytes_with(&bytes, &small), Err(Error::Limit { .. })));
        assert!(matches!(Image::from_bytes(&bytes[..45]), Err(Error::Damaged { .. })));
    }
}
