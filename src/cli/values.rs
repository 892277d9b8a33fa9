//! The values that flags take.

use std::ops::Range;

use crate::math::Color;
use crate::time::{FrameRate, Time};

type Parsed<T> = Result<T, String>;

pub(super) fn size(text: &str) -> Parsed<[u32; 2]> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let sides = text.split_once(['x', 'X', '×']).and_then(|(w, h)| Some([side(w)?, side(h)?]));
    sides.ok_or_else(|| "give a width and a height of at least 1 pixel, as in 1280x720".into())
}

pub(super) fn rate(text: &str) -> Parsed<FrameRate> {
    text.parse().map_err(|error: crate::Error| error.to_string())
}

pub(super) fn frame(text: &str) -> Parsed<u64> {
    let frame = text.trim().parse().ok().filter(|&frame| frame < 1 << 48);
    frame.ok_or_else(|| "give a frame's number, counting from 0".into())
}

pub(super) fn frames(text: &str) -> Parsed<Range<u64>> {
    let ends = text.split_once("..").and_then(|(start, end)| {
        Some(if start.is_empty() { 0 } else { frame(start).ok()? }..frame(end).ok()?)
    });
    match ends {
        Some(range) if range.is_empty() => Err("the range is empty: A..B stops before B".into()),
        Some(range) => Ok(range),
        None => Err("give a range such as 0..30, which stops before frame 30".into()),
    }
}

pub(super) fn color(text: &str) -> Parsed<Color> {
    match csscolorparser::parse(text) {
        Ok(color) => Ok(Color::from_rgba8(color.to_rgba8())),
        Err(_) => Err("give #rrggbb, a CSS colour such as teal, or transparent".into()),
    }
}

pub(super) fn finite(text: &str) -> Parsed<f32> {
    let number = text.trim().parse().ok().filter(|number: &f32| number.is_finite());
    number.ok_or_else(|| "give a finite number".into())
}

pub(super) fn zoom(text: &str) -> Parsed<f32> {
    let factor = finite(text).ok().filter(|factor| (1e-3..=1e3).contains(factor));
    factor.ok_or_else(|| "give a factor from 0.001 to 1000".into())
}

pub(super) fn positive(text: &str) -> Parsed<f32> {
    finite(text)
        .ok()
        .filter(|&number| number > 0.0)
        .ok_or_else(|| "give a number above zero".into())
}

pub(super) fn seconds(text: &str) -> Parsed<Time> {
    let seconds = text.trim().parse().ok().filter(|seconds| (1e-3..=1e9).contains(seconds));
    seconds
        .map(Time::seconds)
        .ok_or_else(|| "give a number of seconds above zero, as in 2.5".into())
}

pub(super) fn point(text: &str) -> Parsed<[f32; 2]> {
    let point = text.split_once(',').and_then(|(x, y)| Some([finite(x).ok()?, finite(y).ok()?]));
    point.ok_or_else(|| "give two numbers, as in 0.5,0.9".into())
}

/// A count, which may end in K, M, G or T for thousands and so on, or KiB to TiB.
pub(super) fn amount(text: &str) -> Parsed<u64> {
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.to_ascii_uppercase();
    let power = |letter: &str| ["", "K", "M", "G", "T"].iter().position(|known| *known == letter);
    let factor = match unit.strip_suffix("IB") {
        Some(letter) => power(letter).map(|power| 1024_u64.pow(power as u32)),
        None => power(unit.trim_end_matches('B')).map(|power| 1000_u64.pow(power as u32)),
    };
    let amount = factor.and_then(|factor| digits.trim().parse::<u64>().ok()?.checked_mul(factor));
    amount.ok_or_else(|| "give a whole number, such as 5000, 200M or 8GiB".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn good_values_are_read() {
        assert_eq!(size("64X48"), Ok([64, 48]));
        assert_eq!((frames("3..5"), frames("..2")), (Ok(3..5), Ok(0..2)));
        assert_eq!(color("RebeccaPurple").unwrap().to_rgba8(), [0x66, 0x33, 0x99, 255]);
        assert_eq!(color("transparent").unwrap().a, 0.0);
        assert_eq!(["7", "2k", "3MB", "2GiB"].map(amount), [7, 2000, 3_000_000, 2 << 30].map(Ok));
    }

    #[test]
    fn bad_values_are_refused() {
        assert!(["0x1", "64", "-1x2", "1x2x3"].iter().all(|text| size(text).is_err()));
        assert!(["5..5", "5..3", "5", "1..", "-1..2"].iter().all(|text| frames(text).is_err()));
        assert!(["nan", "inf", "0", "-1"].iter().all(|text| zoom(text).is_err()));
        assert!(["", "G", "1.5G", "99999999999T"].iter().all(|text| amount(text).is_err()));
    }
}
