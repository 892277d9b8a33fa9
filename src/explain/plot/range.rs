//! What an axis shows.

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use crate::animation::IntoValue;
use crate::error::{Error, Result, ensure_finite};
use crate::math::Interpolate;
use crate::math::portable::PortableFloat;

/// The values at the two ends of an axis. A range stands for one. On a logarithmic axis it is
/// tweened by ratio.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub(super) ends: [f32; 2],
    pub(super) is_log: bool,
}

impl Interval {
    /// The value at the left or the bottom.
    pub fn start(&self) -> f32 {
        self.ends[0]
    }

    /// The value at the right or the top.
    pub fn end(&self) -> f32 {
        self.ends[1]
    }

    /// The lesser end, and the greater.
    pub(super) fn sorted(&self) -> [f32; 2] {
        [self.start().min(self.end()), self.start().max(self.end())]
    }

    fn warped(&self, value: f32) -> f64 {
        if self.is_log { f64::from(value).portable_log10() } else { value.into() }
    }

    /// How far along it `value` is: 0 at the start and 1 at the end.
    pub(super) fn fraction(&self, value: f32) -> f32 {
        let [start, end] = self.ends.map(|end| self.warped(end));
        ((self.warped(value) - start) / (end - start)) as f32
    }

    pub(super) fn value(&self, fraction: f64) -> f32 {
        let [start, end] = self.ends.map(|end| self.warped(end));
        let warped = start + (end - start) * fraction;
        (if self.is_log { 10.0_f64.portable_powf(warped) } else { warped }) as f32
    }

    /// How far along it the other axis crosses: at zero, or else at the end that is nearest zero.
    pub(super) fn crossing(&self) -> f32 {
        self.fraction(0.0).clamp(0.0, 1.0)
    }

    fn check(&self) -> Result<()> {
        ensure_finite("an end of the axis", &self.ends)?;
        let problem = match self.sorted() {
            [least, most] if least == most => "has no length",
            [least, _] if self.is_log && least <= 0.0 => "must stay above zero to be logarithmic",
            _ => return Ok(()),
        };
        Err(Error::invalid(format!("the axis from {} to {}", self.start(), self.end()), problem))
    }
}

impl Interpolate for Interval {
    fn interpolate(&self, other: &Self, t: f32) -> Self {
        let is_log = self.is_log || other.is_log;
        let end = |at: usize| match t {
            0.0 => self.ends[at],
            1.0 => other.ends[at],
            _ => Self { ends: [self.ends[at], other.ends[at]], is_log }.value(t.into()),
        };
        Self { ends: [end(0), end(1)], is_log }
    }

    fn is_valid(&self) -> bool {
        self.check().is_ok()
    }
}

impl From<Range<f32>> for Interval {
    fn from(range: Range<f32>) -> Self {
        Self { ends: [range.start, range.end], is_log: false }
    }
}

impl From<RangeInclusive<f32>> for Interval {
    fn from(range: RangeInclusive<f32>) -> Self {
        (*range.start()..*range.end()).into()
    }
}

impl IntoValue<Interval> for Range<f32> {
    fn into_value(self) -> Interval {
        self.into()
    }
}

impl IntoValue<Interval> for RangeInclusive<f32> {
    fn into_value(self) -> Interval {
        self.into()
    }
}

/// One axis: its range and its ticks. A range stands for a linear one.
///
/// Unless it is given a step, its ticks are 1, 2 or 5 times a power of ten apart, as close as their
/// labels allow. Its start may be greater than its end.
///
/// ```
/// use kinora::explain::{Axes, AxisRange};
///
/// let years = AxisRange::linear(1970.0..2020.0).step(10.0);
/// let axes = Axes::new(years, AxisRange::log(1e3..1e11)).titles("year", "transistors");
/// ```
#[derive(Clone)]
#[must_use]
pub struct AxisRange {
    pub(super) interval: Interval,
    pub(super) step: Option<f32>,
    pub(super) format: Option<Arc<dyn Fn(f32) -> String + Send + Sync>>,
    pub(super) title: Option<Arc<str>>,
}

impl AxisRange {
    /// An axis on which equal differences are equally long.
    pub fn linear(range: impl Into<Interval>) -> Self {
        Self {
            interval: Interval { is_log: false, ..range.into() },
            step: None,
            format: None,
            title: None,
        }
    }

    /// An axis on which equal ratios are equally long. Both ends must be above zero.
    pub fn log(range: impl Into<Interval>) -> Self {
        let mut axis = Self::linear(range);
        axis.interval.is_log = true;
        axis
    }

    /// An axis with a name at each of 1, 2, 3 and so on, as for bars.
    pub fn names(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        let axis = Self::linear(0.4..names.len() as f32 + 0.6).step(1.0);
        axis.format(move |at| {
            (at as usize).checked_sub(1).and_then(|at| names.get(at).cloned()).unwrap_or_default()
        })
    }

    /// Puts a tick at each multiple of `step`, unless that would be more than 1000.
    pub fn step(self, step: f32) -> Self {
        Self { step: Some(step), ..self }
    }

    /// Sets how a tick's value is written. With the `formulas` feature, a label that starts
    /// and ends with a dollar sign is LaTeX.
    pub fn format(self, format: impl Fn(f32) -> String + Send + Sync + 'static) -> Self {
        Self { format: Some(Arc::new(format)), ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        match self.step {
            Some(step) if !(step > 0.0 && step.is_finite()) => Err(Error::invalid(
                "the step of the axis",
                format!("must be above zero, not {step}"),
            )),
            _ => self.interval.check(),
        }
    }
}

impl From<Range<f32>> for AxisRange {
    fn from(range: Range<f32>) -> Self {
        Self::linear(range)
    }
}

impl From<RangeInclusive<f32>> for AxisRange {
    fn from(range: RangeInclusive<f32>) -> Self {
        Self::linear(range)
    }
}

impl fmt::Debug for AxisRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AxisRange").field("interval", &self.interval).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_logarithmic_range_is_measured_and_tweened_by_ratio() {
        let decades = AxisRange::log(1.0..100.0).interval;
        assert_eq!(
            (decades.fraction(10.0), decades.value(1.5), decades.crossing()),
            (0.5, 1000.0, 0.0)
        );
        assert_eq!(decades.interpolate(&(1.0..1e6).into(), 0.5).ends, [1.0, 1e4]);
        assert_eq!(Interval::from(3.0..-1.0).crossing(), 0.75);
    }

    #[test]
    fn a_range_that_cannot_be_shown_says_why() {
        let reason = |axis: AxisRange| axis.check().unwrap_err().to_string();
        assert_eq!(reason((2.0..2.0).into()), "the axis from 2 to 2 has no length");
        assert!(reason(AxisRange::log(0.0..9.0)).contains("above zero"));
        assert!(reason(AxisRange::linear(0.0..9.0).step(0.0)).contains("step"));
    }
}
