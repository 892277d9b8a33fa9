//! Animated GIF.

use glam::UVec2;

use super::atlas::Atlas;
use super::screen::{Disposal, Screen};
use crate::error::{Error, Result};
use crate::graphics::Sprite;
use crate::import::source::{Limit, Source};
use crate::time::Time;

pub(super) fn read(bytes: &[u8], source: &mut Source) -> Result<Sprite> {
    let Survey { size, delays } = survey(bytes, source)?;
    let is_timed = delays.iter().any(|&delay| delay > 0);
    let (mut screen, mut atlas) = (Screen::new(size, source)?, Atlas::new(size)?);
    let mut decoder = decoder(bytes)?;
    let mut indices = Vec::new();
    for (number, &delay) in delays.iter().enumerate() {
        let Some(frame) = decoder.next_frame_info().map_err(failed(number))?.cloned() else {
            break;
        };
        indices.resize(usize::from(frame.width) * usize::from(frame.height), 0);
        if !indices.is_empty() {
            decoder.read_into_buffer(&mut indices).map_err(failed(number))?;
        }
        let palette = decoder.palette().map_err(failed(number))?.as_chunks::<3>().0;
        let opaque = indices.iter().filter(|&&index| Some(index) != frame.transparent);
        if let Some(&index) = opaque.max().filter(|&&index| usize::from(index) >= palette.len()) {
            let what = format!("a colour index of image {number}");
            return Err(Error::out_of_range(what, index.into(), palette.len() as u64));
        }
        let disposal = match frame.dispose {
            gif::DisposalMethod::Any | gif::DisposalMethod::Keep => Disposal::Keep,
            gif::DisposalMethod::Background => Disposal::Clear,
            gif::DisposalMethod::Previous => Disposal::Restore,
        };
        let corner = UVec2::new(frame.left.into(), frame.top.into());
        let size = UVec2::new(frame.width.into(), frame.height.into());
        screen.draw(corner, size, disposal, |pixel, at| {
            if Some(indices[at]) != frame.transparent {
                let [red, green, blue] = palette[usize::from(indices[at])];
                *pixel = [red, green, blue, 255];
            }
        });
        // An image of no delay is part of the next one, unless there is no next or no timing.
        if delay > 0 || !is_timed || number + 1 == delays.len() {
            let millis = if delay > 0 { i64::from(delay) * 10 } else { 100 };
            atlas.push(screen.pixels(), Time::millis(millis), source)?;
        }
    }
    atlas.finish()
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
    while let Some(frame) = decoder.next_frame_info().map_err(failed(delays.len()))? {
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

/// Some encoders leave out the trailer. A file that is cut short within an image still fails.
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
