//! The halved copies of an image, made when it is first drawn small and kept with it.

use std::sync::{LazyLock, OnceLock};

use glam::IVec2;

use crate::draw::{Image, ImageData};
use crate::math::color::{decode_srgb, encode_srgb};

/// One size of an image.
#[derive(Clone, Copy)]
pub(super) struct Level<'a> {
    pub width: i32,
    pub height: i32,
    pub texels: &'a [[u8; 4]],
    patches: &'a OnceLock<Vec<u32>>,
}

/// The side of a patch, in texels.
const PATCH: usize = 8;
/// Stands for a patch whose texels differ. One that really has this value is merely read in full.
const MIXED: u32 = 0x00fe_01fd;
/// Looking at more patches than this would seldom pay.
const MOST_PATCHES: usize = 64;

impl Level<'_> {
    /// The value of all the texels from `min` to `max`, if they lie among patches of that one value.
    /// Palettes, stylised textures and the maps of plain materials are mostly such patches.
    #[inline(always)]
    pub fn plain_value(&self, min: IVec2, max: IVec2) -> Option<u32> {
        let across = (self.width as usize).div_ceil(PATCH);
        let [min, max] = [min.as_usizevec2() / PATCH, max.as_usizevec2() / PATCH];
        if (max - min + 1).element_product() > MOST_PATCHES {
            return None;
        }
        let patches = self.patches.get_or_init(|| self.find_patches());
        let first = patches[min.y * across + min.x];
        for y in min.y..max.y + 1 {
            for x in min.x..max.x + 1 {
                if patches[y * across + x] != first || first == MIXED {
                    return None;
                }
            }
        }
        Some(first)
    }

    fn find_patches(&self) -> Vec<u32> {
        let width = self.width as usize;
        let patch = |band: &[[u8; 4]], left: usize| {
            let mut rows = band.chunks(width).map(|row| &row[left..width.min(left + PATCH)]);
            let is_plain = rows.all(|row| row.iter().all(|&texel| texel == band[left]));
            if is_plain { u32::from_le_bytes(band[left]) } else { MIXED }
        };
        let bands = self.texels.chunks(width * PATCH);
        bands
            .flat_map(|band| (0..width).step_by(PATCH).map(move |left| patch(band, left)))
            .collect()
    }
}

/// The ways in which an image is halved.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Chain {
    /// For a mesh: sizes round down, every level spans the image and channels are averaged apart.
    Data,
    /// The same, with colours averaged in linear light.
    Color,
    /// For a flat picture: sizes round up, a texel of level n is exactly 2ⁿ pixels wide, and
    /// colours count by their alpha.
    Picture,
}

impl Chain {
    /// Level `number`, or the last one if there are fewer.
    #[inline]
    pub fn level(self, image: &Image, number: usize) -> Level<'_> {
        let mut image = image;
        if number > 0 {
            let levels = image.0.halved[self as usize].get_or_init(|| self.build(image));
            image = levels.get(number - 1).or(levels.last()).unwrap_or(image);
        }
        let ImageData { width, height, pixels, patches, .. } = &*image.0;
        Level {
            width: *width as i32,
            height: *height as i32,
            texels: pixels.as_chunks().0,
            patches,
        }
    }

    fn build(self, image: &Image) -> Vec<Image> {
        std::iter::successors(self.halve(image), |level| self.halve(level)).collect()
    }

    fn halve(self, image: &Image) -> Option<Image> {
        let (width, height) = (image.width() as usize, image.height() as usize);
        if width == 1 && height == 1 {
            return None;
        }
        let half =
            |side: usize| if self != Self::Picture { (side / 2).max(1) } else { side.div_ceil(2) };
        // The two texels that make one. An odd side of a texture skips its middle one.
        let pair = |index: usize, side: usize| {
            let first = 2 * index
                + usize::from(self != Self::Picture && side % 2 == 1 && 4 * index >= side);
            (first, (first + 1).min(side - 1))
        };
        let texels = image.pixels().as_chunks::<4>().0;
        let mut pixels = vec![0; half(width) * half(height) * 4];
        for (y, row) in pixels.as_chunks_mut().0.chunks_mut(half(width)).enumerate() {
            let (upper, lower) = pair(y, height);
            let (upper, lower) =
                (&texels[upper * width..][..width], &texels[lower * width..][..width]);
            for (x, pixel) in row.iter_mut().enumerate() {
                let (left, right) = pair(x, width);
                let four = [upper[left], upper[right], lower[left], lower[right]];
                *pixel = match self {
                    _ if four == [four[0]; 4] => four[0],
                    Self::Color => linear_average(four),
                    Self::Picture if four.iter().any(|texel| texel[3] != four[0][3]) => {
                        weighted_average(four)
                    }
                    _ => average(four),
                };
            }
        }
        Image::new(half(width) as u32, half(height) as u32, pixels).ok()
    }
}

#[inline]
fn average(texels: [[u8; 4]; 4]) -> [u8; 4] {
    // Every other byte, so that two channels are summed at once.
    const PAIR: u32 = 0x00ff_00ff;
    let [a, b, c, d] = texels.map(u32::from_le_bytes);
    let mean = |shift: u32| {
        let sum =
            (a >> shift & PAIR) + (b >> shift & PAIR) + (c >> shift & PAIR) + (d >> shift & PAIR);
        ((sum + 0x0002_0002) >> 2 & PAIR) << shift
    };
    (mean(0) | mean(8)).to_le_bytes()
}

#[inline]
fn linear_average(texels: [[u8; 4]; 4]) -> [u8; 4] {
    /// Steps of linear light: over two to each of sRGB's darkest.
    const STEPS: usize = 8192;
    static TABLES: LazyLock<([u16; 256], [u8; STEPS + 1])> = LazyLock::new(|| {
        (
            std::array::from_fn(|byte| {
                (decode_srgb(byte as f32 / 255.0) * (4 * STEPS) as f32).round() as u16
            }),
            std::array::from_fn(|step| {
                (encode_srgb(step as f32 / STEPS as f32) * 255.0).round() as u8
            }),
        )
    });
    let (decoded, encoded) = &*TABLES;
    let mean = |part: usize| {
        let sum: usize =
            texels.iter().map(|texel| usize::from(decoded[usize::from(texel[part])])).sum();
        encoded[(sum + 8) / 16]
    };
    [mean(0), mean(1), mean(2), average(texels)[3]]
}

fn weighted_average(texels: [[u8; 4]; 4]) -> [u8; 4] {
    let alpha: u32 = texels.iter().map(|texel| u32::from(texel[3])).sum();
    let mean = |part: usize| {
        let sum: u32 =
            texels.iter().map(|texel| u32::from(texel[part]) * u32::from(texel[3])).sum();
        ((sum + alpha / 2) / alpha) as u8
    };
    [mean(0), mean(1), mean(2), ((alpha + 2) / 4) as u8]
}

/// The level to read for a pixel whose footprint has this squared length in texels, and the share
/// of the next level.
#[inline(always)]
pub(super) fn levels_around(squared: f32) -> (usize, f32) {
    // A float's bits are its logarithm to within 0.09, and the same on every machine.
    let detail = ((squared.to_bits() & 0x7fff_ffff) as i32 - 0x3f80_0000).max(0);
    ((detail >> 24) as usize, (detail & 0xff_ffff) as f32 * (1.0 / 16_777_216.0))
}

/// The same, but two levels are blended only over the middle half of the way between them. That
/// does not show if each is read smoothly.
#[inline(always)]
pub(super) fn choose_level(squared: f32) -> (usize, f32) {
    let (level, share) = levels_around(squared);
    match share * 2.0 - 0.5 {
        ..=0.0 => (level, 0.0),
        1.0.. => (level + 1, 0.0),
        share => (level, share),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_takes_no_colour_from_its_clear_pixels() {
        let image = Image::new(2, 1, vec![200, 0, 0, 255, 0, 100, 0, 0]).unwrap();
        assert_eq!(Chain::Picture.level(&image, 1).texels, [[200, 0, 0, 128]]);
        assert_eq!(Chain::Data.level(&image, 9).texels, [[100, 50, 0, 128]]);
        assert_eq!(Chain::Color.level(&image, 9).texels, [[146, 71, 0, 128]]);
    }

    #[test]
    fn only_texels_among_patches_of_one_value_are_plain() {
        let mut pixels = vec![7; 20 * 10 * 4];
        pixels[(9 * 20 + 19) * 4] = 8;
        let image = Image::new(20, 10, pixels).unwrap();
        let up_to = |x, y| Chain::Data.level(&image, 0).plain_value(IVec2::ONE, IVec2::new(x, y));
        assert_eq!(
            [up_to(19, 7), up_to(15, 9), up_to(19, 9)],
            [Some(0x0707_0707), Some(0x0707_0707), None]
        );
    }

    #[test]
    fn each_doubling_of_the_footprint_is_a_level() {
        let levels = [0.1, 1.0, 2.0, 4.0, 64.0].map(choose_level);
        assert_eq!(levels, [(0, 0.0), (0, 0.0), (0, 0.5), (1, 0.0), (3, 0.0)]);
    }
}
