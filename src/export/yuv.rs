//! From RGB to the planes that video encoders take, in only the parts of a picture that changed.

use std::ops::Range;

use crate::math::processor::widely;

/// ffmpeg's name for a plane of luma, then planes of blue and red chroma at half the size.
pub(super) const LAYOUT: &str = "yuv420p";

/// BT.709's factors on red, green and blue for studio range, in 65,536ths.
const LUMA: [i32; 3] = [11_966, 40_254, 4_064];
const BLUE: [i32; 3] = [-6_596, -22_188, 28_784];
const RED: [i32; 3] = [28_784, -26_145, -2_639];

/// Converts some rectangles, which start on even pixels, of an opaque RGBA picture. The planes may
/// be a pixel wider and higher, and then repeat its edge.
pub(super) fn update(
    planes: &mut Vec<u8>,
    planes_size: [u32; 2],
    pixels: &[u8],
    size: [u32; 2],
    rectangles: impl Iterator<Item = [Range<usize>; 2]>,
) {
    let [[stride, lines], [width, height]] =
        [planes_size, size].map(|size| size.map(|side| side as usize));
    let half = stride.div_ceil(2);
    planes.resize(stride * lines + 2 * half * lines.div_ceil(2), 0);
    let (luma, chroma) = planes.split_at_mut(stride * lines);
    let (blue, red) = chroma.split_at_mut(chroma.len() / 2);
    for [columns, rows] in rectangles {
        let (left, right) = (columns.start, columns.end.min(width));
        let row = |y: usize| &pixels.as_chunks().0[y.min(height - 1) * width..][left..right];
        for y in rows.start..rows.end.min(lines) {
            let line = &mut luma[y * stride..][..stride];
            convert_luma(row(y), &mut line[left..right]);
            line[stride - 1] = line[width - 1];
            if y % 2 == 0 {
                let part = y / 2 * half + left / 2..y / 2 * half + right.div_ceil(2);
                convert_chroma([row(y), row(y + 1)], &mut blue[part.clone()], &mut red[part]);
            }
        }
    }
}

#[inline(always)]
fn weigh([r, g, b]: [i32; 3], parts: [u32; 3]) -> i32 {
    r * parts[0] as i32 + g * parts[1] as i32 + b * parts[2] as i32
}

fn convert_luma(pixels: &[[u8; 4]], luma: &mut [u8]) {
    widely(
        #[inline(always)]
        || {
            for (&pixel, luma) in pixels.iter().zip(luma) {
                let pixel = u32::from_le_bytes(pixel);
                let sum = weigh(LUMA, [pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255]);
                *luma = ((sum + (33 << 15)) >> 16) as u8;
            }
        },
    );
}

/// The blue and red chroma of the mean of four pixels.
#[inline(always)]
fn chroma(four: [[u8; 4]; 4]) -> (u8, u8) {
    let (mut red_and_blue, mut green) = (0, 0);
    for pixel in four {
        red_and_blue += u32::from_le_bytes(pixel) & 0x00ff_00ff;
        green += u32::from_le_bytes(pixel) >> 8 & 255;
    }
    let sums = [red_and_blue & 0xffff, green, red_and_blue >> 16];
    let byte = |sum: i32| ((sum + (257 << 17)) >> 18) as u8;
    (byte(weigh(BLUE, sums)), byte(weigh(RED, sums)))
}

fn convert_chroma(rows: [&[[u8; 4]]; 2], blue: &mut [u8], red: &mut [u8]) {
    let [(upper, upper_rest), (lower, lower_rest)] = rows.map(<[_]>::as_chunks::<2>);
    if let (&[a], &[b]) = (upper_rest, lower_rest) {
        (blue[upper.len()], red[upper.len()]) = chroma([a, a, b, b]);
    }
    widely(
        #[inline(always)]
        || {
            for ((&[a, b], &[c, d]), (blue, red)) in
                upper.iter().zip(lower).zip(blue.iter_mut().zip(red))
            {
                (*blue, *red) = chroma([a, b, c, d]);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    fn converted(planes_size: [u32; 2], pixels: &[[u8; 4]], size: [u32; 2]) -> Vec<u8> {
        let (mut planes, all) = (Vec::new(), [[0..64, 0..2], [0..64, 2..16]].into_iter());
        update(&mut planes, planes_size, pixels.as_flattened(), size, all);
        planes
    }

    #[test]
    fn colour_bars_have_the_standard_values() {
        let bars = [
            ([255, 255, 255, 255], [235, 128, 128]),
            ([0, 0, 0, 255], [16, 128, 128]),
            ([255, 0, 0, 255], [63, 102, 240]),
            ([0, 255, 0, 255], [173, 42, 26]),
            ([0, 0, 255, 255], [32, 240, 118]),
        ];
        for (pixel, [y, u, v]) in bars {
            assert_eq!(converted([2, 2], &[pixel; 4], [2, 2]), [y, y, y, y, u, v]);
        }
    }

    #[test]
    fn an_odd_side_repeats_its_edge_or_is_left_odd() {
        let pixels = [[0, 0, 0, 255], [255; 4], [255, 0, 0, 255]];
        let chroma = [128, 102, 128, 240];
        let padded = [16, 16, 235, 235, 63, 63, 63, 63];
        assert_eq!(converted([2, 4], &pixels, [1, 3]), [&padded[..], &chroma].concat());
        assert_eq!(converted([3, 1], &pixels, [3, 1]), [&[16, 235, 63][..], &chroma].concat());
    }
}
