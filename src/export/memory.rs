//! Refuses an export whose pictures would not fit, before any file is made.

use super::pass::Pass;
use super::{Export, Format, sheet};
use crate::error::{Error, Result};

pub(super) const FLAG: &str = "--max-draw-bytes";

/// Adds up the buffers that grow with the picture, when `workers` frames are drawn at once.
pub(super) fn check(
    export: &Export<'_>,
    pass: &Pass,
    size: [u32; 2],
    workers: usize,
) -> Result<()> {
    let workers = workers as u64;
    let in_flight = if workers > 1 { workers + 2 } else { 1 };
    let lengths: Vec<_> = pass.schedules.iter().map(|schedule| schedule.count).collect();
    // Motion blur keeps a sum in floats, and a picture of the sample.
    let mut per_pixel = if export.samples > 1 { 20 * workers } else { 0 };
    for (_, format) in &pass.outputs {
        per_pixel += 4 * in_flight;
        per_pixel += match format {
            Format::Gif => 7 + 4 * in_flight,
            Format::Png | Format::PngSequence | Format::Jpeg | Format::JpegSequence => {
                8 * in_flight
            }
            Format::Apng | Format::Pdf => 4 + 8 * in_flight,
            Format::Webp | Format::WebpSequence => 4 + 12 * in_flight,
            Format::Sheet => 4 * sheet::grid(size, &lengths, export.max_side)?[0],
            Format::Mp4 | Format::Html => 2 * in_flight,
            Format::Webm | Format::Mov => 4 * in_flight,
            _ => 0,
        };
    }
    let [width, height] = size;
    let found = (u64::from(width) * u64::from(height)).saturating_mul(per_pixel);
    let what = format!("for frames of {width}x{height}, the memory in bytes");
    if found > export.max_bytes {
        return Err(Error::Limit { what, found, limit: export.max_bytes, flag: FLAG });
    }
    match crate::import::can_allocate(found) {
        true => Ok(()),
        false => Err(Error::invalid(what, format!("is {found}: more than there is"))),
    }
}
