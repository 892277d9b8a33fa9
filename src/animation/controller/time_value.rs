use std::fmt::Debug;
use std::time::Duration;

use crate::time::Time;

/// A kind of time that an [`AnimationController`](super::AnimationController) can count in.
pub trait TimeValue: Copy + Debug {
    /// A moment, wide enough to add up steps for years. The default is the first.
    type Clock: Copy + Ord + Default;

    /// The moment `span` after `clock`, unless `span` is negative, not finite or too long.
    fn after(clock: Self::Clock, span: Self) -> Option<Self::Clock>;

    /// The time from one moment to a later one.
    fn between(earlier: Self::Clock, later: Self::Clock) -> Self;

    /// This divided by `whole`.
    fn ratio(self, whole: Self) -> f32;
}

macro_rules! floats {
    ($($type:ty),*) => {$(
        impl TimeValue for $type {
            /// The bits of an `f64` that is not negative, which sort as the numbers do.
            type Clock = u64;

            #[inline]
            fn after(clock: u64, span: Self) -> Option<u64> {
                let later = f64::from_bits(clock) + f64::from(span);
                (span >= 0.0 && later.is_finite()).then_some(later.to_bits())
            }

            #[inline]
            fn between(earlier: u64, later: u64) -> Self {
                (f64::from_bits(later) - f64::from_bits(earlier)) as Self
            }

            #[inline]
            fn ratio(self, whole: Self) -> f32 {
                (self / whole) as f32
            }
        }
    )*};
}

floats!(f32, f64);

macro_rules! integers {
    ($($type:ty: $clock:ty),*) => {$(
        impl TimeValue for $type {
            type Clock = $clock;

            #[inline]
            fn after(clock: $clock, span: Self) -> Option<$clock> {
                clock.checked_add(span.try_into().ok()?)
            }

            #[inline]
            fn between(earlier: $clock, later: $clock) -> Self {
                later.saturating_sub(earlier).try_into().unwrap_or(Self::MAX)
            }

            #[inline]
            fn ratio(self, whole: Self) -> f32 {
                self as f32 / whole as f32
            }
        }
    )*};
}

integers!(u8: u64, u16: u64, u32: u64, u64: u128, usize: u128, i8: u64, i16: u64, i32: u64, i64: u128, isize: u128);

impl TimeValue for Duration {
    type Clock = Self;

    fn after(clock: Self, span: Self) -> Option<Self> {
        clock.checked_add(span)
    }

    fn between(earlier: Self, later: Self) -> Self {
        later.saturating_sub(earlier)
    }

    fn ratio(self, whole: Self) -> f32 {
        self.div_duration_f64(whole) as f32
    }
}

impl TimeValue for Time {
    type Clock = Self;

    fn after(clock: Self, span: Self) -> Option<Self> {
        (span >= Self::ZERO).then(|| clock + span)
    }

    fn between(earlier: Self, later: Self) -> Self {
        later - earlier
    }

    fn ratio(self, whole: Self) -> f32 {
        self.fraction_of(whole)
    }
}
