use std::fmt;
use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};
use std::time::Duration;

use crate::error::{Error, Result};

/// A moment or a duration, as a whole number of ticks, 705,600,000 to the second.
///
/// Every common frame and sample rate divides that number, so sums of frames are exact.
/// Wherever a time is asked for, seconds as a float or a [`Duration`] will do. Seconds that are
/// not finite become a time that whatever receives it rejects with an error. Arithmetic saturates.
///
/// ```
/// use kinora::Time;
///
/// assert_eq!(Time::seconds(0.15) * 10, Time::seconds(1.5));
/// assert_eq!(Time::from(0.1_f32), Time::millis(100));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

impl Time {
    /// The number of ticks in a second.
    pub const TICKS_PER_SECOND: i64 = 705_600_000;
    /// The start, or no time at all.
    pub const ZERO: Self = Self(0);
    /// The latest time there is, about 414 years.
    pub const MAX: Self = Self(i64::MAX);
    pub(crate) const TICK: Self = Self(1);
    const NOT_FINITE: Self = Self(i64::MIN);

    /// A time from its tick count.
    #[inline]
    pub const fn from_ticks(ticks: i64) -> Self {
        Self(ticks)
    }

    /// A time from whole milliseconds.
    pub const fn millis(millis: i64) -> Self {
        Self(millis.saturating_mul(Self::TICKS_PER_SECOND / 1000))
    }

    /// A time from seconds.
    ///
    /// A value within max(10 µs, 2.4e-7 × itself) of a multiple of 1/600 s becomes that multiple.
    /// Files store times as `f32`, and without this a clip of exactly 24 frames can last 25.
    pub fn seconds(seconds: f64) -> Self {
        let steps = (seconds * 600.0).round();
        if (seconds - steps / 600.0).abs() <= (2.4e-7 * seconds.abs()).max(1e-5) {
            Self((steps as i64).saturating_mul(Self::TICKS_PER_SECOND / 600))
        } else {
            Self::unsnapped(seconds)
        }
    }

    /// The tick nearest to `seconds`.
    pub(crate) fn unsnapped(seconds: f64) -> Self {
        match seconds.is_finite() {
            true => Self((seconds * Self::TICKS_PER_SECOND as f64).round() as i64),
            false => Self::NOT_FINITE,
        }
    }

    /// The tick count.
    #[inline]
    pub const fn ticks(self) -> i64 {
        self.0
    }

    /// The time in seconds, at the precision of scene coordinates.
    #[inline]
    pub fn as_seconds(self) -> f32 {
        self.as_seconds_f64() as f32
    }

    /// The time in seconds.
    #[inline]
    pub fn as_seconds_f64(self) -> f64 {
        self.0 as f64 / Self::TICKS_PER_SECOND as f64
    }

    /// How far through `whole` this time lies, in 0..=1. A `whole` of zero is always complete.
    #[inline]
    pub fn fraction_of(self, whole: Self) -> f32 {
        if self >= whole { 1.0 } else { self.0.max(0) as f32 / whole.0.max(1) as f32 }
    }

    /// This time multiplied by `factor`, to the nearest tick.
    #[must_use]
    #[inline]
    pub fn scaled(self, factor: f64) -> Self {
        // This is `round`, which on most processors would be a call.
        let exact = self.0 as f64 * factor;
        let away = (2.0 * (exact - exact as i64 as f64)) as i64;
        match factor.is_finite() {
            true => Self((exact as i64).saturating_add(away)),
            false => Self::NOT_FINITE,
        }
    }

    /// This time within a loop of length `period`; zero if the period is.
    #[must_use]
    #[inline]
    pub fn wrapped(self, period: Self) -> Self {
        if period.0 > 0 { Self(self.0.rem_euclid(period.0)) } else { Self::ZERO }
    }

    /// The time itself, if it is valid.
    ///
    /// # Errors
    ///
    /// If it is negative or was not finite. The error names `what`.
    pub fn checked(self, what: &str) -> Result<Self> {
        match self {
            Self::NOT_FINITE => Err(Error::invalid(what, "is not a finite number of seconds")),
            Self(..0) => Err(Error::invalid(what, format!("is negative ({self})"))),
            _ => Ok(self),
        }
    }
}

impl From<f64> for Time {
    fn from(seconds: f64) -> Self {
        Self::seconds(seconds)
    }
}

impl From<f32> for Time {
    fn from(seconds: f32) -> Self {
        Self::seconds(seconds.into())
    }
}

impl From<Duration> for Time {
    fn from(duration: Duration) -> Self {
        let ticks =
            (duration.as_nanos() * Self::TICKS_PER_SECOND as u128 + 500_000_000) / 1_000_000_000;
        Self(ticks.try_into().unwrap_or(i64::MAX))
    }
}

impl Add for Time {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Time {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Neg for Time {
    type Output = Self;
    fn neg(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}

impl Mul<i64> for Time {
    type Output = Self;
    #[inline]
    fn mul(self, count: i64) -> Self {
        Self(self.0.saturating_mul(count))
    }
}

impl AddAssign for Time {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Time {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_seconds_f64().fmt(f)?;
        f.write_str(" s")
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn single_precision_frame_times_snap_to_whole_frames() {
        for frame in 0..5000 {
            assert_eq!(Time::from(frame as f32 / 24.0).ticks(), frame * 29_400_000);
        }
    }

    #[test]
    fn times_between_the_steps_are_kept() {
        assert_eq!(Time::seconds(0.098).ticks(), 69_148_800);
        assert_eq!(Time::from(Duration::from_millis(16)), Time::millis(16));
    }

    #[test]
    fn bad_seconds_are_errors() {
        for seconds in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.5] {
            assert!(Time::seconds(seconds).checked("the delay").is_err(), "{seconds}");
        }
    }

    #[test]
    fn a_zero_whole_is_complete() {
        assert_eq!(Time::ZERO.fraction_of(Time::ZERO), 1.0);
        assert_eq!(Time::millis(250).fraction_of(Time::millis(1000)), 0.25);
    }
}
