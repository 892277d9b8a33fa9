//! Band-limited interpolation: the value of a sound between its samples.
//!
//! It keeps no state from one sample to the next, so any stretch can be worked out alone. It uses
//! no function of the system's maths library, whose results differ between machines.

use std::f64::consts::PI;
use std::sync::LazyLock;

use super::Stereo;

/// How many zero crossings of the sinc are kept on each side.
const CROSSINGS: usize = 16;
/// Entries of the table between two crossings.
const RESOLUTION: usize = 512;
/// The shape of the Kaiser window, for about 90 dB between what is kept and what is stopped.
const BETA: f64 = 9.0;
/// Sound that is sped up more than this is filtered only as much as this, to bound the cost.
const WIDEST: f64 = 8.0;

/// One side of the windowed sinc, and zeros after it.
static KERNEL: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let entry = |index: usize| {
        let x = index as f64 / RESOLUTION as f64;
        let inside = 1.0 - (x * x) / (CROSSINGS * CROSSINGS) as f64;
        (sinc(x) * bessel(BETA * BETA * inside) / bessel(BETA * BETA)) as f32
    };
    (0..CROSSINGS * RESOLUTION).map(entry).chain([0.0; 2]).collect()
});

/// sin(πx) / πx, for x of at least zero, by Taylor's series.
fn sinc(x: f64) -> f64 {
    let angle = PI * ((x + 1.0) % 2.0 - 1.0);
    let terms = (1..16).scan(angle, |term, n| {
        *term *= -angle * angle / f64::from(2 * n * (2 * n + 1));
        Some(*term)
    });
    if x == 0.0 { 1.0 } else { (angle + terms.sum::<f64>()) / (PI * x) }
}

/// The modified Bessel function I₀, of the square root of `square`.
fn bessel(square: f64) -> f64 {
    let terms = (1..30).scan(1.0, |term, n| {
        *term *= square / f64::from(4 * n * n);
        Some(*term)
    });
    1.0 + terms.sum::<f64>()
}

/// A low-pass filter for reading a sound at some pace.
pub(super) struct Filter {
    /// The fraction of the sound's band that is kept.
    cutoff: f64,
    kernel: &'static [f32],
}

impl Filter {
    /// For `stride` samples of the sound to each one of the output.
    pub fn new(stride: f64) -> Self {
        Self { cutoff: 1.0 / stride.clamp(1.0, WIDEST), kernel: &KERNEL }
    }

    /// How many samples it needs on each side of a place.
    pub fn reach(&self) -> usize {
        (CROSSINGS as f64 / self.cutoff).ceil() as usize
    }

    /// The value at `fraction` past `samples[index]`, which has its reach on both sides.
    pub fn sample(&self, samples: &[Stereo], index: usize, fraction: f64) -> Stereo {
        let (reach, scale) = (self.reach(), (self.cutoff * RESOLUTION as f64) as f32);
        let behind = (reach - 1) as f32 + fraction as f32;
        let mut sum = [0.0; 2];
        for (tap, sample) in samples[index + 1 - reach..=index + reach].iter().enumerate() {
            let place = (tap as f32 - behind).abs() * scale;
            let entry = (place as usize).min(CROSSINGS * RESOLUTION);
            let (low, high) = (self.kernel[entry], self.kernel[entry + 1]);
            let weight = low + (high - low) * (place - entry as f32);
            sum = [sum[0] + sample[0] * weight, sum[1] + sample[1] * weight];
        }
        sum.map(|value| value * self.cutoff as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The worst error in reading a tone of `cycles` a sample, against `gain` times the true one.
    fn error(cycles: f64, stride: f64, gain: f64) -> f64 {
        let tone = |place: f64| (place * cycles * 2.0 * PI).sin();
        let samples: Vec<Stereo> = (0..1000).map(|at| [tone(at.into()) as f32; 2]).collect();
        let error = |place: f64| {
            let found = Filter::new(stride).sample(&samples, place as usize, place.fract());
            (f64::from(found[0]) - gain * tone(place)).abs()
        };
        (0..200).map(|step| error(200.0 + f64::from(step) * 1.377)).fold(0.0, f64::max)
    }

    #[test]
    fn tones_in_the_band_are_kept_and_those_that_would_alias_are_stopped() {
        for (cycles, stride, gain) in
            [(0.01, 0.5, 1.0), (0.4, 1.0, 1.0), (0.1, 3.0, 1.0), (0.3, 2.0, 0.0)]
        {
            assert!(error(cycles, stride, gain) < 1e-4, "{cycles} at a stride of {stride}");
        }
    }
}
