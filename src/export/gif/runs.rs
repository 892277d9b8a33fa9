//! A frame as runs of its own colours: small enough to keep many, and quick to recolour.

use super::shade::Shade;
use crate::math::hash::FastMap;

/// Red, green and blue in the low three bytes.
pub(super) type Rgb = u32;
/// Stands for every pixel that is less than half opaque.
pub(super) const CLEAR: Rgb = 1 << 24;

pub(super) type ColorMap<T> = FastMap<Rgb, T>;

const LENGTH_BITS: u32 = 7;
const LONGEST: usize = 1 << LENGTH_BITS;

#[derive(Default)]
pub(in crate::export) struct Runs {
    /// Each colour, and how many pixels have it.
    pub(super) colors: Vec<(Rgb, u32)>,
    /// An index into `colors`, then the length less one.
    runs: Vec<u32>,
}

impl Runs {
    pub(super) fn new(pixels: &[[u8; 4]]) -> Self {
        let (mut colors, mut runs) = (Vec::<(Rgb, u32)>::new(), Vec::new());
        let mut indices = ColorMap::with_capacity_and_hasher(4096, Default::default());
        let mut rest = pixels;
        while let Some(&pixel) = rest.first() {
            let length = run_length(&rest[..rest.len().min(LONGEST)]);
            let color = if pixel[3] < 128 { CLEAR } else { u32::from_le_bytes(pixel) & 0xff_ffff };
            let index = *indices.entry(color).or_insert_with(|| {
                colors.push((color, 0));
                colors.len() as u32 - 1
            });
            colors[index as usize].1 += length as u32;
            runs.push(index << LENGTH_BITS | (length as u32 - 1));
            rest = &rest[length..];
        }
        runs.shrink_to_fit();
        colors.shrink_to_fit();
        Self { colors, runs }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.colors[..]) + size_of_val(&self.runs[..])
    }

    pub(super) fn has_clear(&self) -> bool {
        self.colors.iter().any(|&(color, _)| color == CLEAR)
    }

    /// Writes out every pixel of a picture this wide, given a shade for each of `colors`.
    pub(super) fn expand(&self, shades: &[Shade], width: usize, pixels: &mut [u16]) {
        let mut start = 0;
        for run in &self.runs {
            let (shade, length) =
                (shades[(run >> LENGTH_BITS) as usize], *run as usize % LONGEST + 1);
            match pixels[start..].first_chunk_mut() {
                _ if shade.share > 0 => {
                    shade.dither(start, width, &mut pixels[start..start + length])
                }
                // One store covers most runs. What it spills, the next run overwrites.
                Some(eight) if length <= 8 => *eight = [shade.nearest; 8],
                _ => pixels[start..start + length].fill(shade.nearest),
            }
            start += length;
        }
    }
}

/// How many pixels at the start are the same as the first.
#[inline]
fn run_length(pixels: &[[u8; 4]]) -> usize {
    let first = pixels[0];
    let whole =
        8 * pixels.as_chunks::<8>().0.iter().take_while(|&&eight| eight == [first; 8]).count();
    whole + pixels[whole..].iter().take_while(|&&pixel| pixel == first).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_expand_to_the_pixels() {
        let pixels =
            [&[[1, 0, 0, 255]; 300][..], &[[5, 5, 5, 127], [1, 0, 0, 128], [2, 0, 0, 255]]]
                .concat();
        let runs = Runs::new(&pixels);
        assert_eq!(runs.colors, [(1, 301), (CLEAR, 1), (2, 1)]);
        let mut values = vec![0; 303];
        runs.expand(&[7, 8, 9].map(Shade::plain), 101, &mut values);
        assert_eq!(values, [&[7; 300][..], &[8, 7, 9]].concat());
    }
}
