//! How one colour is drawn from a palette.
//!
//! A colour that no entry comes close to is a mix of two, in a pattern that is fixed to the screen.
//! Unlike diffused error, that stays the same wherever the picture does.

use super::palette::{Palette, channels};
use super::runs::Rgb;

/// An entry within this squared distance needs no help: the bands that it leaves cannot be seen.
const CLOSE: i32 = 6;
/// Two entries further apart than this squared distance would look like speckle.
const FURTHEST: i32 = 32 * 32;

/// Bayer's matrix, which spreads any number of its cells evenly.
const THRESHOLDS: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// Whether the pixels that a palette cannot draw exactly are, on average, not even close. If they
/// are close, the few that are not lie along edges, where mixing would only add noise.
pub(super) fn leaves_bands(palette: &Palette, colors: &[(Rgb, u64)]) -> bool {
    let excess = |&(color, count): &(Rgb, u64)| match palette.nearest(color).1 {
        0 => 0.0,
        error => f64::from(error - CLOSE) * count as f64,
    };
    colors.iter().map(excess).sum::<f64>() > 0.0
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Shade {
    pub nearest: u16,
    other: u8,
    /// How many pixels in 16 take the other entry.
    pub share: u8,
}

impl Shade {
    pub fn plain(index: u16) -> Self {
        Self { nearest: index, other: 0, share: 0 }
    }

    pub fn new(color: Rgb, palette: &Palette, dither: bool) -> Self {
        let (nearest, error) = palette.nearest(color);
        let mut best = (Self::plain(nearest as u16), error as f32);
        if !dither || error <= CLOSE {
            return best.0;
        }
        // The partner lies on the far side of the colour, perhaps some way off.
        let (wanted, first) = (channels(color), palette.entry(nearest));
        for reach in [2, 6] {
            let (other, _) = palette.search(wanted + (wanted - first) * reach);
            let step = palette.entry(other) - first;
            if (1..=FURTHEST).contains(&step.length_squared()) {
                // In eighths, which make patterns that compress better than sixteenths do.
                let eighths =
                    ((wanted - first).dot(step) * 16 / step.length_squared() + 1).clamp(0, 8) / 2;
                let miss = ((wanted - first) * 8 - step * eighths).length_squared() as f32 / 64.0;
                let grain = (step.length_squared() * eighths * (8 - eighths)) as f32 / 64.0;
                if miss + grain / 16.0 < best.1 {
                    best = (
                        Self { other: other as u8, share: 2 * eighths as u8, ..best.0 },
                        miss + grain / 16.0,
                    );
                }
            }
        }
        best.0
    }

    /// Fills the pixels from index `start` on, in a picture this wide.
    pub fn dither(self, start: usize, width: usize, pixels: &mut [u16]) {
        let (mut x, mut y) = (start % width, start / width);
        for pixel in pixels {
            // Counted from the lower entry, so that the pattern carries on past half way.
            let threshold = THRESHOLDS[y % 4][x % 4];
            let threshold =
                if u16::from(self.other) > self.nearest { threshold } else { 15 - threshold };
            *pixel = if threshold < self.share { self.other.into() } else { self.nearest };
            (x, y) = if x + 1 == width { (0, y + 1) } else { (x + 1, y) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mix_averages_to_its_colour_unless_an_entry_is_close_or_none_is_near() {
        let palette = Palette::exact([0x404040, 0x505050, 0xf0f0f0]);
        let mean = |grey: u32| {
            let mut pixels = [0; 16];
            Shade::new(grey * 0x010101, &palette, true).dither(0, 4, &mut pixels);
            pixels.iter().map(|&index| palette.entry(index.into()).x).sum::<i32>() / 16
        };
        assert_eq!([0x41, 0x44, 0x48, 0x4c, 0x70].map(mean), [0x40, 0x44, 0x48, 0x4c, 0x50]);
    }
}
