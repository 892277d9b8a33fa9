//! WebP, animated or still.

use glam::UVec2;

use super::atlas::Atlas;
use super::screen::{browser_delay, keep_earlier_frames};
use crate::draw::Image;
use crate::error::Result;
use crate::graphics::Sprite;
use crate::import::source::{Limit, Source, webp_decoder, webp_error, widen};

pub(super) fn read(bytes: &[u8], source: &mut Source) -> Result<Sprite> {
    let (mut decoder, metadata) = webp_decoder(bytes)?;
    if !decoder.is_animated() {
        return Image::read_as_shown(bytes, source).map(Sprite::new);
    }
    let (canvas, channels) =
        (UVec2::from(decoder.dimensions()), 3 + usize::from(decoder.has_alpha()));
    source.check(Limit::Frames, "the number of frames", decoder.num_frames())?;
    let mut pixels = vec![0; source.spend_image("the canvas", canvas.x, canvas.y)?];
    // The decoder keeps a canvas and a frame of its own.
    source.spend("the canvas", pixels.len(), 2)?;
    if !metadata.is_upright() {
        source.warn("the animation's EXIF orientation is not applied");
    }
    let (filled, mut atlas) = (pixels.len() / 4 * channels, Atlas::new(canvas)?);
    for number in 0..decoder.num_frames() as usize {
        let millis = match decoder.read_frame(&mut pixels[..filled]) {
            Ok(millis) => millis,
            Err(error) => {
                keep_earlier_frames(number, webp_error(error), source)?;
                break;
            }
        };
        widen(&mut pixels, channels);
        metadata.convert(&mut pixels, source);
        atlas.push(&pixels, browser_delay(millis, source), source)?;
    }
    atlas.finish()
}
