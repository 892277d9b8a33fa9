//! How animated images are shown: the canvas on which partial frames build up, and their timing.

use std::ops::Range;

use glam::UVec2;

use crate::error::{Error, Result};
use crate::import::source::Source;
use crate::time::Time;

/// How long browsers show a frame that asks for so many milliseconds.
pub(super) fn browser_delay(millis: u32, source: &mut Source) -> Time {
    if (1..=10).contains(&millis) {
        source.warn("frames of a hundredth of a second or less last a tenth, as in browsers");
    }
    Time::millis(if millis <= 10 { 100 } else { millis.into() })
}

/// Ends an animation before a frame that cannot be read, as browsers do, unless that is the first.
pub(super) fn keep_earlier_frames(count: usize, error: Error, source: &mut Source) -> Result<()> {
    match count {
        0 => Err(error),
        _ => source
            .without(Err::<(), _>(error), &format!("it ends after frame {}", count - 1))
            .map(drop),
    }
}

/// What becomes of a frame's region before the next frame is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Disposal {
    Keep,
    Clear,
    Restore,
}

pub(super) struct Screen {
    size: UVec2,
    pixels: Vec<[u8; 4]>,
    /// The last frame's rows, and what they held before if that is to be restored.
    rows: Vec<Range<usize>>,
    saved: Vec<[u8; 4]>,
    disposal: Disposal,
}

impl Screen {
    pub fn new(size: UVec2, source: &mut Source) -> Result<Self> {
        let pixels = vec![[0; 4]; source.spend_image("the canvas", size.x, size.y)? / 4];
        Ok(Self { size, pixels, rows: Vec::new(), saved: Vec::new(), disposal: Disposal::Keep })
    }

    /// Disposes of the last frame, then draws the part of this one that is on the screen.
    /// `put` gets a pixel of the screen and the index of the frame's pixel over it.
    pub fn draw(
        &mut self,
        corner: UVec2,
        size: UVec2,
        disposal: Disposal,
        mut put: impl FnMut(&mut [u8; 4], usize),
    ) {
        let mut saved = self.saved.drain(..);
        for row in self.rows.drain(..).filter(|_| self.disposal != Disposal::Keep) {
            self.pixels[row].fill_with(|| saved.next().unwrap_or_default());
        }
        drop(saved);
        self.disposal = disposal;
        let (start, end) = (corner.min(self.size), corner.saturating_add(size).min(self.size));
        for y in start.y..end.y {
            let line = y as usize * self.size.x as usize;
            let row = line + start.x as usize..line + end.x as usize;
            if disposal == Disposal::Restore {
                self.saved.extend_from_slice(&self.pixels[row.clone()]);
            }
            let first = (y - start.y) as usize * size.x as usize;
            for (index, pixel) in (first..).zip(&mut self.pixels[row.clone()]) {
                put(pixel, index);
            }
            self.rows.push(row);
        }
    }

    pub fn pixels(&self) -> &[u8] {
        self.pixels.as_flattened()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::ImportOptions;

    #[test]
    fn each_disposal_leaves_what_it_should() {
        for (disposal, left) in [(Disposal::Keep, 2), (Disposal::Clear, 0), (Disposal::Restore, 1)]
        {
            let mut source = Source::new(&ImportOptions::new());
            let mut screen = Screen::new(UVec2::new(2, 1), &mut source).unwrap();
            screen.draw(UVec2::ZERO, UVec2::splat(9), Disposal::Keep, |pixel, _| *pixel = [1; 4]);
            screen.draw(UVec2::X, UVec2::splat(9), disposal, |pixel, _| *pixel = [2; 4]);
            screen.draw(UVec2::splat(5), UVec2::ONE, Disposal::Keep, |pixel, _| *pixel = [3; 4]);
            assert_eq!(screen.pixels, [[1; 4], [left; 4]]);
        }
    }
}
