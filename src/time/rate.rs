use std::fmt;
use std::str::FromStr;

use super::Time;
use crate::error::{Error, Result};

/// Frames per second, as an exact ratio. The default is 30.
///
/// ```
/// use kinora::{FrameRate, Time};
///
/// let ntsc: FrameRate = "29.97".parse()?;
/// assert_eq!(ntsc, FrameRate::ratio(30_000, 1001)?);
/// assert_eq!(ntsc.time_of(30_000), Time::seconds(1001.0));
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameRate {
    frames: u32,
    seconds: u32,
}

impl FrameRate {
    const RANGE: std::ops::RangeInclusive<f64> = 0.001..=100_000.0;

    /// A rate in frames per second. 23.976, 29.97, 59.94 and their kin mean the /1001 rates.
    ///
    /// # Errors
    ///
    /// If the rate is out of range, as zero is, or is not finite.
    pub fn new(fps: f64) -> Result<Self> {
        Self::check(fps)?;
        let whole = (fps * 1.001).round();
        let is_ntsc = [24.0, 30.0, 48.0, 60.0, 120.0].contains(&whole);
        if is_ntsc && (fps - whole / 1.001).abs() < 0.005 {
            return Self::ratio(whole as u32 * 1000, 1001);
        }
        Self::ratio((fps * 10_000.0).round() as u32, 10_000)
    }

    /// `frames` frames in every `seconds` seconds.
    ///
    /// # Errors
    ///
    /// If the rate is out of range, as it is when either number is zero.
    pub fn ratio(frames: u32, seconds: u32) -> Result<Self> {
        Self::check(f64::from(frames) / f64::from(seconds))?;
        let (mut divisor, mut rest) = (frames, seconds);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        Ok(Self { frames: frames / divisor, seconds: seconds / divisor })
    }

    fn check(fps: f64) -> Result<()> {
        match Self::RANGE.contains(&fps) {
            true => Ok(()),
            false => {
                Err(Error::invalid("the frame rate", format!("is {fps}, outside 0.001 to 100000")))
            }
        }
    }

    /// The rate in lowest terms, as (frames, seconds).
    pub const fn as_ratio(self) -> (u32, u32) {
        (self.frames, self.seconds)
    }

    /// Frames per second.
    pub fn fps(self) -> f64 {
        f64::from(self.frames) / f64::from(self.seconds)
    }

    /// The ticks that `self.frames` frames take.
    fn ticks(self) -> u128 {
        u128::from(self.seconds) * Time::TICKS_PER_SECOND as u128
    }

    /// When `frame` begins. It is computed from the frame's number, so nothing drifts.
    #[inline]
    pub fn time_of(self, frame: u64) -> Time {
        let ticks = divide(u128::from(frame) * self.ticks(), self.frames.into());
        Time::from_ticks(ticks.try_into().unwrap_or(i64::MAX))
    }

    /// The last frame that begins at or before `time`.
    #[inline]
    pub fn frame_at(self, time: Time) -> u64 {
        let after = time.ticks().max(0) as u128 + 1;
        divide(after * u128::from(self.frames) - 1, self.ticks()) as u64
    }

    /// How many frames begin before `time`, which is also the first frame at or after it.
    #[inline]
    pub fn frames_in(self, time: Time) -> u64 {
        divide(
            time.ticks().max(0) as u128 * u128::from(self.frames) + self.ticks() - 1,
            self.ticks(),
        ) as u64
    }
}

/// Dividing 128 bits is several times slower, and seldom needed.
#[inline]
fn divide(number: u128, by: u128) -> u128 {
    match (u64::try_from(number), u64::try_from(by)) {
        (Ok(number), Ok(by)) => (number / by).into(),
        _ => number / by,
    }
}

impl Default for FrameRate {
    fn default() -> Self {
        Self { frames: 30, seconds: 1 }
    }
}

impl FromStr for FrameRate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let bad = || {
            let what = format!("the frame rate {text:?}");
            Error::invalid(what, "is not a number such as 30, 29.97 or 30000/1001")
        };
        match text.split_once('/') {
            Some((frames, seconds)) => Self::ratio(
                frames.trim().parse().map_err(|_| bad())?,
                seconds.trim().parse().map_err(|_| bad())?,
            ),
            None => Self::new(text.trim().parse().map_err(|_| bad())?),
        }
    }
}

impl fmt::Display for FrameRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seconds {
            1 => write!(f, "{}", self.frames),
            seconds => write!(f, "{}/{seconds}", self.frames),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_and_times_agree_at_rates_that_do_not_divide_the_second() {
        for text in ["30", "11", "23.976", "12.5", "997/13"] {
            let rate: FrameRate = text.parse().unwrap();
            for frame in [1, 2, 10, 999, 1_000_003] {
                let time = rate.time_of(frame);
                assert_eq!(rate.frame_at(time), frame);
                assert_eq!(rate.frame_at(time - Time::TICK), frame - 1);
                assert_eq!(rate.frames_in(time), frame);
                assert_eq!(rate.frames_in(time + Time::TICK), frame + 1);
            }
        }
    }

    #[test]
    fn broadcast_rates_are_exact() {
        for (fps, frames) in [(23.976, 24_000), (29.97, 30_000), (59.94, 60_000)] {
            assert_eq!(FrameRate::new(fps).unwrap().as_ratio(), (frames, 1001));
        }
        assert_eq!(FrameRate::new(24.0).unwrap().as_ratio(), (24, 1));
    }

    #[test]
    fn nonsense_is_refused() {
        for text in ["0", "-1", "nan", "inf", "30/0", "0/0", "fast", ""] {
            assert!(text.parse::<FrameRate>().is_err(), "{text}");
        }
    }
}
