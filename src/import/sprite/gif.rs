//! Animated GIF.

use glam::UVec2;

use super::atlas::Atlas;
use super::screen::{Disposal, Screen, browser_delay, keep_earlier_frames};
use crate::error::{Error, Result};
use crate::graphics::Sprite;
use crate::import::source::{Limit, Source};

pub(super) fn read(bytes: &[u8], source: &mut Source) -> Result<Sprite> {
    let Survey { size, delays } = survey(bytes, source)?;
    let is_timed = delays.iter().any(|&delay| delay > 0);
    let (mut screen, mut atlas) = (Screen::new(size, source)?, Atlas::new(size)?);
    let mut decoder = decoder(bytes)?;
    let mut indices = Vec::new();
    let mut shown = 0;
    for (number, &delay) in delays.iter().enumerate() {
        let frame = match next_image(&mut decoder, &mut indices) {
            Ok(Some(frame)) => frame,
            Ok(None) => break,
            Err(error) => {
                keep_earlier_frames(shown, failed(number)(error), source)?;
                break;
            }
        };
        let palette = decoder.palette().map_err(failed(number))?.as_chunks::<3>().0;
        let opaque = indices.iter().filter(|&&index| Some(index) != frame.transparent);
        if opaque.max().is_some_and(|&index| usize::from(index) >= palette.len()) {
            source.warn("pixels of the GIF whose colour is not in its palette are left clear");
        }
        let disposal = match frame.dispose {
            gif::DisposalMethod::Any | gif::DisposalMethod::Keep => Disposal::Keep,
            gif::DisposalMethod::Background => Disposal::Clear,
            gif::DisposalMethod::Previous => Disposal::Restore,
        };
        let corner = UVec2::new(frame.left.into(), frame.top.into());
        let size = UVec2::new(frame.width.into(), frame.height.into());
        screen.draw(corner, size, disposal, |pixel, at| {
            let color = palette.get(usize::from(indices[at]));
            if let Some(&[red, green, blue]) =
                color.filter(|_| Some(indices[at]) != frame.transparent)
            {
                *pixel = [red, green, blue, 255];
            }
        });
        // An image of no delay is part of the next one, unless there is no next or no timing.
        if delay > 0 || !is_timed || number + 1 == delays.len() {
            atlas.push(screen.pixels(), browser_delay(u32::from(delay) * 10, source), source)?;
            shown += 1;
        } else if number > 0 {
            source.warn(
                "the GIF's images of no delay merge into the next; browsers show each for 0.1 s",
            );
        }
    }
    atlas.finish()
}

/// The next image, whose pixels go into `indices`.
fn next_image(
    decoder: &mut gif::Decoder<impl std::io::Read>,
    indices: &mut Vec<u8>,
) -> Result<Option<gif::Frame<'static>>, gif::DecodingError> {
    let Some(frame) = decoder.next_frame_info()?.cloned() else { return Ok(None) };
    indices.resize(usize::from(frame.width) * usize::from(frame.height), 0);
    if !indices.is_empty() {
        decoder.read_into_buffer(indices)?;
    }
    Ok(Some(frame))
}

struct Survey {
    size: UVec2,
    /// Each image's delay, in hundredths of a second.
    delays: Vec<u16>,
}

/// Goes through the headers, so that every limit is checked before anything is decoded.
fn survey(bytes: &[u8], source: &mut Source) -> Result<Survey> {
    let mut options = options();
    options.skip_frame_decoding(true);
    let mut decoder = options.read_info(terminated(bytes)).map_err(failed(0))?;
    let mut size = UVec2::new(decoder.width().into(), decoder.height().into());
    let mut delays = Vec::new();
    loop {
        let frame = match decoder.next_frame_info() {
            Ok(Some(frame)) => frame,
            Ok(None) => break,
            Err(error) if delays.is_empty() => return Err(failed(0)(error)),
            // The last image may be whole or not, which only decoding it tells.
            Err(error) => {
                source
                    .warn(format!("{}, so what follows is lost", failed(delays.len() - 1)(error)));
                break;
            }
        };
        source.check(Limit::Frames, "the number of frames", delays.len() + 1)?;
        source.check(Limit::ImageSide, "the side of an image", frame.width.max(frame.height))?;
        source.spend("the frames", u32::from(frame.width) * u32::from(frame.height), 1)?;
        // Browsers grow a screen that is too small for the first image.
        if delays.is_empty() {
            let corner = UVec2::new(frame.left.into(), frame.top.into());
            size = size.max(corner + UVec2::new(frame.width.into(), frame.height.into()));
        }
        delays.push(frame.delay);
    }
    match delays.is_empty() {
        true => Err(Error::damaged("the GIF", "has no images")),
        false => Ok(Survey { size, delays }),
    }
}

fn options() -> gif::DecodeOptions {
    let mut options = gif::DecodeOptions::new();
    options.set_memory_limit(gif::MemoryLimit::Unlimited);
    options.allow_unknown_blocks(true);
    options
}

fn decoder(bytes: &[u8]) -> Result<gif::Decoder<impl std::io::Read>> {
    options().read_info(terminated(bytes)).map_err(failed(0))
}

/// Some encoders leave out the trailer. A file that is cut short within an image is still noticed.
fn terminated(bytes: &[u8]) -> impl std::io::Read {
    std::io::Read::chain(bytes, &b";"[..])
}

fn failed(image: usize) -> impl Fn(gif::DecodingError) -> Error {
    move |error| {
        let place = format!("image {image} of the GIF");
        match error {
            gif::DecodingError::UnexpectedEof => Error::damaged(place, "is cut short"),
            other => Error::damaged(place, format!("is damaged: {other}")),
        }
    }
}
