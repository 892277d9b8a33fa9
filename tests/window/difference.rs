//! How far the two renderers' pictures may differ.

use kinora::draw::Image;

/// The most that a channel may differ on average, in 255ths, beyond the one that rounding takes.
pub const MEAN: f64 = 0.1;
/// A pixel with a channel that differs by more than this is an outlier.
const OUTLIER: u8 = 24;
/// The greatest share of outliers. They lie on edges, where a sample falls either way.
const OUTLIERS: f64 = 0.002;

#[derive(Debug)]
pub struct Difference {
    pub mean: f64,
    pub outliers: f64,
}

impl Difference {
    /// Compares premultiplied pixels, since the colour of a transparent one does not show.
    pub fn between(a: &Image, b: &Image) -> Self {
        let pixels = |image: &Image| -> Vec<[u8; 4]> {
            let scaled = |&[r, g, b, a]: &[u8; 4]| {
                [r, g, b, 255].map(|c| (u32::from(c) * u32::from(a) / 255) as u8)
            };
            image.pixels().as_chunks().0.iter().map(scaled).collect()
        };
        let (a, b) = (pixels(a), pixels(b));
        let gaps = || a.iter().zip(&b).map(|(a, b)| [0, 1, 2, 3].map(|i| a[i].abs_diff(b[i])));
        let count = a.len() as f64;
        Self {
            mean: gaps().flatten().map(|gap| f64::from(gap.saturating_sub(1))).sum::<f64>()
                / (4.0 * count),
            outliers: gaps().filter(|gaps| gaps.iter().any(|&gap| gap > OUTLIER)).count() as f64
                / count,
        }
    }

    pub fn is_tolerable(&self) -> bool {
        self.mean <= MEAN && self.outliers <= OUTLIERS
    }
}
