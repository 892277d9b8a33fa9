use std::f32::consts::{FRAC_PI_2, TAU};

use super::Spring;
use crate::error::{Error, Result, ensure_finite};
use crate::math::portable::PortableFloat;

macro_rules! eases {
    ($($curve:ident $what:literal: $start:ident $end:ident $both:ident;)*) => {
        /// How a tween's progress follows its time.
        ///
        /// ```
        /// use kinora::prelude::*;
        ///
        /// assert_eq!(Ease::CubicIn.apply(0.5), 0.125);
        /// assert_eq!(Ease::Steps(4).apply(0.6), 0.5);
        /// ```
        #[derive(Clone, Copy, Debug, Default)]
        #[non_exhaustive]
        pub enum Ease {
            /// At a steady rate.
            #[default]
            Linear,
            $(
                #[doc = concat!($what, " at the start.")]
                $start,
                #[doc = concat!($what, " at the end.")]
                $end,
                #[doc = concat!($what, " at both ends.")]
                $both,
            )*
            /// CSS's `cubic-bezier(x1, y1, x2, y2)`. Both x lie in 0..=1.
            Bezier(f32, f32, f32, f32),
            /// CSS's `steps(n)`: that many equal jumps, the last at the very end.
            Steps(u32),
            /// CSS's `steps(n, jump-start)`: the first jump is at the very start.
            StepsFromStart(u32),
            /// CSS's `steps(n, jump-none)`: n levels, from 0 to 1, each held as long.
            Levels(u32),
            /// CSS's `steps(n, jump-both)`: a jump at each end, and n levels between.
            StepsAtBothEnds(u32),
            /// A spring, which comes to rest at the end.
            Spring(Spring),
            /// A function of your own, which is asked only between 0 and 1.
            Custom(fn(f32) -> f32),
        }

        /// The eases that have no parameters, in one byte.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum NamedEase {
            Linear,
            $($start, $end, $both,)*
        }

        impl NamedEase {
            /// An ease that is known where it is called is inlined, and any other costs a call.
            #[inline(always)]
            pub fn apply(self, t: f32) -> f32 {
                const FUNCTIONS: &[fn(f32) -> f32] = &[
                    |t| NamedEase::Linear.curve(t),
                    $(
                        |t| NamedEase::$start.curve(t),
                        |t| NamedEase::$end.curve(t),
                        |t| NamedEase::$both.curve(t),
                    )*
                ];
                FUNCTIONS[self as usize](t)
            }

            #[inline(always)]
            fn curve(self, t: f32) -> f32 {
                let curve = match self {
                    Self::Linear => t,
                    $(
                        Self::$start => $curve(t, false),
                        Self::$end => 1.0 - $curve(1.0 - t, false),
                        Self::$both => {
                            let half = $curve(2.0 * (0.5 - (t - 0.5).abs()), true) / 2.0;
                            0.5 + (0.5 - half).copysign(t - 0.5)
                        }
                    )*
                };
                let curve = if t > 0.0 { curve } else { 0.0 };
                if t >= 1.0 { 1.0 } else { curve }
            }

            /// Eases many values at once, in loops that the compiler can vectorise.
            pub fn apply_to_all(self, values: &mut [f32]) {
                super::processor::widely(
                    #[inline(always)]
                    || self.apply_to_each(values),
                );
            }

            #[inline(always)]
            fn apply_to_each(self, values: &mut [f32]) {
                let values = values.iter_mut();
                match self {
                    Self::Linear => values.for_each(|t| *t = Self::Linear.curve(*t)),
                    $(
                        Self::$start => values.for_each(|t| *t = Self::$start.curve(*t)),
                        Self::$end => values.for_each(|t| *t = Self::$end.curve(*t)),
                        Self::$both => values.for_each(|t| *t = Self::$both.curve(*t)),
                    )*
                }
            }
        }

        impl From<NamedEase> for Ease {
            #[inline]
            fn from(named: NamedEase) -> Self {
                match named {
                    NamedEase::Linear => Self::Linear,
                    $(
                        NamedEase::$start => Self::$start,
                        NamedEase::$end => Self::$end,
                        NamedEase::$both => Self::$both,
                    )*
                }
            }
        }

        impl Ease {
            #[inline]
            pub(crate) fn named(&self) -> Option<NamedEase> {
                Some(match self {
                    Self::Linear => NamedEase::Linear,
                    $(
                        Self::$start => NamedEase::$start,
                        Self::$end => NamedEase::$end,
                        Self::$both => NamedEase::$both,
                    )*
                    _ => return None,
                })
            }

            /// Eases many values at once.
            pub(crate) fn apply_to_all(&self, values: &mut [f32]) {
                match self.named() {
                    Some(named) => named.apply_to_all(values),
                    None => values.iter_mut().for_each(|t| *t = self.apply(*t)),
                }
            }
        }
    };
}

eases! {
    sine "Slightly slow": SineIn SineOut SineInOut;
    quad "Slow, as a square,": QuadIn QuadOut QuadInOut;
    cubic "Slow, as a cube,": CubicIn CubicOut CubicInOut;
    quart "Slow, as a fourth power,": QuartIn QuartOut QuartInOut;
    quint "Slow, as a fifth power,": QuintIn QuintOut QuintInOut;
    expo "Exponentially slow": ExpoIn ExpoOut ExpoInOut;
    circ "Slow, as a quarter circle,": CircIn CircOut CircInOut;
    back "Overshooting": BackIn BackOut BackInOut;
    elastic "Ringing": ElasticIn ElasticOut ElasticInOut;
    bounce "Bouncing": BounceIn BounceOut BounceInOut;
}

// Robert Penner's curves, each in its "in" form. Two are tuned differently when used at both ends.

fn sine(t: f32, _: bool) -> f32 {
    1.0 - (t * FRAC_PI_2).portable_cos()
}

#[inline]
fn quad(t: f32, _: bool) -> f32 {
    t * t
}

#[inline]
fn cubic(t: f32, _: bool) -> f32 {
    t * t * t
}

#[inline]
fn quart(t: f32, _: bool) -> f32 {
    (t * t) * (t * t)
}

#[inline]
fn quint(t: f32, _: bool) -> f32 {
    quart(t, false) * t
}

fn expo(t: f32, _: bool) -> f32 {
    (10.0 * (t - 1.0)).portable_exp2()
}

#[inline]
fn circ(t: f32, _: bool) -> f32 {
    1.0 - (1.0 - t * t).sqrt()
}

#[inline]
fn back(t: f32, both: bool) -> f32 {
    let pull = if both { 1.70158 * 1.525 } else { 1.70158 };
    t * t * ((pull + 1.0) * t - pull)
}

fn elastic(t: f32, both: bool) -> f32 {
    let period = if both { 0.45 } else { 0.3 };
    expo(t, both) * ((1.0 - t) / period * TAU).portable_cos()
}

fn bounce(t: f32, _: bool) -> f32 {
    // Four parabolic hops, each half as long as the one before, measured back from the end.
    let x = (1.0 - t) * 2.75;
    let (top, half) = match x {
        ..1.0 => (0.0, 1.0),
        ..2.0 => (1.5, 0.5),
        ..2.5 => (2.25, 0.25),
        _ => (2.625, 0.125),
    };
    half * half - (x - top) * (x - top)
}

/// Which of `n` equal parts `t` is in. The margin keeps a rounded 3/10 from landing in part 2.
fn level(t: f32, n: u32) -> f32 {
    (t * n as f32 * (1.0 + 4.0 * f32::EPSILON)).floor().min(n as f32 - 1.0)
}

fn bezier(points: [f32; 4], t: f32) -> f32 {
    let [x1, y1, x2, y2] = points.map(f64::from);
    let curve = |a: f64, b: f64, s: f64| 3.0 * (1.0 - s) * s * ((1.0 - s) * a + s * b) + s * s * s;
    // x rises with s, so bisection always converges, even where the curve stands upright.
    let mut s = 0.5;
    for halving in 2..34 {
        s += 0.5_f64.portable_powi(halving).copysign(f64::from(t) - curve(x1, x2, s));
    }
    curve(y1, y2, s) as f32
}

impl Ease {
    /// The progress at `t`, a fraction of the time. From 1 on it is exactly 1.
    #[inline]
    pub fn apply(&self, t: f32) -> f32 {
        match self.named() {
            Some(named) => named.apply(t),
            None => self.apply_with_parameters(t),
        }
    }

    fn apply_with_parameters(&self, t: f32) -> f32 {
        match (*self, t.max(0.0)) {
            (_, 1.0..) => 1.0,
            (Self::Steps(n), t) => level(t, n) / n as f32,
            (Self::StepsFromStart(n), t) => (level(t, n) + 1.0) / n as f32,
            (Self::Levels(n), t) => level(t, n) / (n as f32 - 1.0),
            (Self::StepsAtBothEnds(n), t) => (level(t, n) + 1.0) / (n as f32 + 1.0),
            (_, 0.0) => 0.0,
            (Self::Bezier(x1, y1, x2, y2), t) => bezier([x1, y1, x2, y2], t),
            (Self::Spring(spring), t) => spring.eased(t),
            (Self::Custom(curve), t) => curve(t),
            (_, t) => t,
        }
    }

    /// Checks its parameters.
    ///
    /// # Errors
    ///
    /// If they make no sense.
    pub fn check(&self) -> Result<()> {
        match *self {
            Self::Bezier(x1, y1, x2, y2) => {
                ensure_finite("a control point of the ease", &[x1, y1, x2, y2])?;
                match [x1, x2].iter().all(|x| (0.0..=1.0).contains(x)) {
                    true => Ok(()),
                    false => {
                        Err(Error::invalid("a control point of the ease", "has x outside 0 to 1"))
                    }
                }
            }
            Self::Steps(0)
            | Self::StepsFromStart(0)
            | Self::StepsAtBothEnds(0)
            | Self::Levels(0 | 1) => Err(Error::invalid("the ease", "has too few steps")),
            Self::Spring(spring) => spring.check(),
            _ => Ok(()),
        }
    }
}

impl From<Spring> for Ease {
    fn from(spring: Spring) -> Self {
        Self::Spring(spring)
    }
}

#[cfg(test)]
mod tests {
    use super::Ease::*;
    use super::*;

    #[test]
    fn the_families_match_another_implementation() {
        // Computed by tween.js, bezier-easing and (for Elastic) GSAP, at 0.2 and at 0.7.
        let table: &[(Ease, [f32; 2])] = &[
            (SineIn, [0.04894, 0.54601]),
            (SineOut, [0.30902, 0.89101]),
            (SineInOut, [0.09549, 0.79389]),
            (QuadIn, [0.04, 0.49]),
            (QuadOut, [0.36, 0.91]),
            (QuadInOut, [0.08, 0.82]),
            (CubicIn, [0.008, 0.343]),
            (CubicOut, [0.488, 0.973]),
            (CubicInOut, [0.032, 0.892]),
            (QuartIn, [0.0016, 0.2401]),
            (QuartOut, [0.5904, 0.9919]),
            (QuartInOut, [0.0128, 0.9352]),
            (QuintIn, [0.00032, 0.16807]),
            (QuintOut, [0.67232, 0.99757]),
            (QuintInOut, [0.00512, 0.96112]),
            (ExpoIn, [0.00391, 0.125]),
            (ExpoOut, [0.75, 0.99219]),
            (ExpoInOut, [0.00781, 0.96875]),
            (CircIn, [0.0202, 0.28586]),
            (CircOut, [0.6, 0.95394]),
            (CircInOut, [0.04174, 0.9]),
            (BackIn, [-0.04645, 0.09287]),
            (BackOut, [0.7058, 1.0802]),
            (BackInOut, [-0.09256, 1.07883]),
            (BounceIn, [0.06, 0.31937]),
            (BounceOut, [0.3025, 0.93063]),
            (BounceInOut, [0.11375, 0.955]),
            (Bezier(0.25, 0.1, 0.25, 1.0), [0.29524, 0.94076]),
            (Bezier(0.68, -0.6, 0.32, 1.6), [-0.10461, 1.06866]),
            (ElasticIn, [-0.00195, 0.125]),
            (ElasticOut, [1.125, 1.00391]),
            (ElasticInOut, [-0.00391, 0.97606]),
        ];
        for (ease, expected) in table {
            for (t, expected) in [0.2, 0.7].into_iter().zip(expected) {
                assert!((ease.apply(t) - expected).abs() < 2e-5, "{ease:?} at {t}");
            }
            assert_eq!([ease.apply(0.0), ease.apply(1.0)], [0.0, 1.0]);
        }
    }

    #[test]
    fn steps_jump_where_css_says() {
        let at = |ease: Ease| [0.0, 0.3, 0.99].map(|t| ease.apply(t));
        assert_eq!(at(Steps(10)), [0.0, 0.3, 0.9]);
        assert_eq!(at(StepsFromStart(4)), [0.25, 0.5, 1.0]);
        assert_eq!(at(Levels(5)), [0.0, 0.25, 1.0]);
        assert_eq!(at(StepsAtBothEnds(3)), [0.25, 0.25, 0.75]);
    }

    #[test]
    fn nonsense_is_refused() {
        for ease in
            [Steps(0), Levels(1), Bezier(1.5, 0.0, 1.0, 1.0), Bezier(0.0, f32::NAN, 1.0, 1.0)]
        {
            assert!(ease.check().is_err());
        }
    }
}
