//! PNG, animated or still.

use glam::UVec2;

use super::atlas::Atlas;
use super::screen::{Disposal, Screen, keep_earlier_frames};
use crate::draw::Image;
use crate::error::{Error, Result};
use crate::graphics::Sprite;
use crate::import::source::{Limit, Metadata, Source, png_error, png_reader, widen};
use crate::time::Time;

pub(super) fn read(bytes: &[u8], source: &mut Source) -> Result<Sprite> {
    let (mut reader, size) = png_reader(bytes, source)?;
    let canvas = UVec2::from(reader.info().size());
    let count = reader.info().animation_control().map_or(0, |control| control.num_frames);
    source.check(Limit::Frames, "the number of frames", count)?;
    let (mut buffer, metadata) = (vec![0; size], Metadata::of_png(reader.info()));
    // A first image without a frame control is what a reader of still PNGs shows, and no frame.
    if count == 0 || reader.info().frame_control().is_none() {
        let still = reader.next_frame(&mut buffer).map_err(png_error)?;
        if count == 0 {
            widen(&mut buffer, still.color_type.samples());
            metadata.convert(&mut buffer, source);
            let image = Image::new(still.width, still.height, buffer)?;
            return metadata.upright(image, source).map(Sprite::new);
        }
    }
    if !metadata.is_upright() {
        source.warn("the animation's EXIF orientation is not applied");
    }
    let (mut screen, mut atlas) = (Screen::new(canvas, source)?, Atlas::new(canvas)?);
    for number in 0..count {
        let frame = match reader.next_frame(&mut buffer) {
            Ok(frame) => frame,
            Err(error) => {
                keep_earlier_frames(number as usize, png_error(error), source)?;
                break;
            }
        };
        // The decoder lays out the rows of an interlaced frame as far apart as the canvas's.
        if reader.info().interlaced {
            let stride = canvas.x as usize * frame.color_type.samples();
            for row in 1..frame.height as usize {
                buffer.copy_within(
                    row * stride..row * stride + frame.line_size,
                    row * frame.line_size,
                );
            }
        }
        let Some(&control) = reader.info().frame_control() else {
            return Err(Error::damaged(format!("frame {number}"), "has no frame control"));
        };
        let pixels = &mut buffer[..frame.width as usize * frame.height as usize * 4];
        widen(pixels, frame.color_type.samples());
        metadata.convert(pixels, source);
        let pixels = pixels.as_chunks().0;
        let disposal = match control.dispose_op {
            png::DisposeOp::None => Disposal::Keep,
            png::DisposeOp::Background => Disposal::Clear,
            png::DisposeOp::Previous => Disposal::Restore,
        };
        let corner = UVec2::new(control.x_offset, control.y_offset);
        screen.draw(corner, UVec2::new(frame.width, frame.height), disposal, |pixel, at| {
            *pixel = match control.blend_op {
                png::BlendOp::Source => pixels[at],
                png::BlendOp::Over => over(pixels[at], *pixel),
            };
        });
        atlas.push(screen.pixels(), delay(control.delay_num, control.delay_den), source)?;
    }
    atlas.finish()
}

/// A denominator of zero means hundredths. No delay at all is 100 ms, as in browsers.
fn delay(numerator: u16, denominator: u16) -> Time {
    let denominator = if denominator == 0 { 100 } else { i64::from(denominator) };
    match numerator {
        0 => Time::millis(100),
        _ => Time::from_ticks(i64::from(numerator) * Time::TICKS_PER_SECOND / denominator),
    }
}

/// Source-over with straight alpha.
fn over(top: [u8; 4], bottom: [u8; 4]) -> [u8; 4] {
    let top_weight = u32::from(top[3]) * 255;
    let bottom_weight = u32::from(bottom[3]) * u32::from(255 - top[3]);
    let total = top_weight + bottom_weight;
    if total == 0 {
        return [0; 4];
    }
    std::array::from_fn(|channel| match channel {
        3 => ((total + 127) / 255) as u8,
        _ => {
            let sum =
                u32::from(top[channel]) * top_weight + u32::from(bottom[channel]) * bottom_weight;
            ((sum + total / 2) / total) as u8
        }
    })
}
