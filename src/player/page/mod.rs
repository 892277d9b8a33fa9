//! The web page that the player is on. Its other half is the script in `cli/web`.
#![allow(unsafe_code, reason = "calls to and from the page's script")]

mod commands;
mod link;

use std::ops::Sub;
use std::time::Duration;

use glam::{UVec2, Vec2};
pub(super) use link::{Link, Open};

use crate::draw::Image;
use crate::math::Color;
use crate::sound::Stereo;

#[link(wasm_import_module = "kinora")]
unsafe extern "C" {
    #[link_name = "clock"]
    safe fn read_clock() -> f64;
    /// Pixels a point.
    pub(super) safe fn scale() -> f32;
    pub(super) safe fn has_webgl() -> bool;
    #[link_name = "clear"]
    safe fn clear_canvas(rgb: u32);
    #[link_name = "paint"]
    fn paint_canvas(pixels: *const u8, x: u32, y: u32, width: u32, height: u32);
    fn save(name: *const u8, length: usize, pixels: *const u8, width: u32, height: u32);
    fn measure(text: *const u8, length: usize, size: f32, bold: bool) -> f32;
    fn letter(text: *const u8, length: usize, size: f32, bold: bool, area: &[u32; 4], out: *mut u8);
    /// The seconds of sound that the browser has yet to take, and to play after that.
    pub(super) safe fn sound_buffered() -> f64;
    pub(super) safe fn sound_latency() -> f64;
    /// Whether the browser still waits for a gesture before it allows sound.
    pub(super) safe fn sound_is_locked() -> bool;
    fn sound_write(samples: *const Stereo, count: usize);
}

/// A time on a clock that stands still while the player is out of sight.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Instant(f64);

impl Instant {
    pub fn now() -> Self {
        Self(read_clock())
    }

    pub fn elapsed(self) -> Duration {
        Self::now() - self
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::try_from_secs_f64(self.0 - earlier.0).unwrap_or_default()
    }
}

/// Begins a frame that is drawn without WebGL.
pub(super) fn clear(color: Color) {
    clear_canvas(u32::from_be_bytes(color.to_rgba8()) >> 8);
}

/// Lays pixels with straight alpha over that frame.
pub(super) fn paint(pixels: &[u8], corner: UVec2, [width, height]: [u32; 2]) {
    assert_eq!(pixels.len(), width as usize * height as usize * 4);
    // SAFETY: the page reads as many pixels as there are.
    unsafe { paint_canvas(pixels.as_ptr(), corner.x, corner.y, width, height) }
}

/// Offers the image to the viewer as a PNG file.
pub(super) fn download(name: &str, image: &Image) {
    // SAFETY: the page reads the name and the pixels, within their lengths.
    unsafe {
        save(name.as_ptr(), name.len(), image.pixels().as_ptr(), image.width(), image.height())
    }
}

/// The width of a line in the browser's own type, in the units of `size`.
pub(super) fn text_width(text: &str, size: f32, bold: bool) -> f32 {
    // SAFETY: the page reads the text, within its length.
    unsafe { measure(text.as_ptr(), text.len(), size, bold) }
}

/// That line in white, on an image of `extent` pixels, with its baseline starting at `origin`.
pub(super) fn text_image(
    text: &str,
    size: f32,
    bold: bool,
    [origin, extent]: [Vec2; 2],
) -> Option<Image> {
    let area = [origin.x, origin.y, extent.x, extent.y].map(|value| value as u32);
    let mut pixels = vec![0; area[2] as usize * area[3] as usize * 4];
    // SAFETY: the page reads the text within its length, and writes as many pixels as there are.
    unsafe { letter(text.as_ptr(), text.len(), size, bold, &area, pixels.as_mut_ptr()) };
    Image::new(area[2], area[3], pixels).ok()
}

/// Queues samples after those written before.
pub(super) fn play(samples: &[Stereo]) {
    // SAFETY: the page reads as many samples as there are.
    unsafe { sound_write(samples.as_ptr(), samples.len()) }
}
