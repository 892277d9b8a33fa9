use std::sync::Arc;

use glam::Vec2;

use super::curve::{Curve, Interpolation, Target};
use crate::time::Time;

/// The keys of one property in a [`Clip`](super::Clip), in order of time.
///
/// Before its first key and after its last, a channel holds that key's value.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel<T> {
    interpolation: Interpolation,
    times: Vec<Time>,
    values: Vec<T>,
}

impl<T> Channel<T> {
    /// Moves evenly from each `(time, value)` to the next. Rotations take the short way.
    pub fn linear(keys: impl IntoIterator<Item = (impl Into<Time>, T)>) -> Self {
        // `unzip` would be compiled again for every caller's iterator.
        let keys = keys.into_iter();
        let count = keys.size_hint().0;
        let (mut times, mut values) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for (time, value) in keys {
            times.push(time.into());
            values.push(value);
        }
        Self { interpolation: Interpolation::Linear, times, values }
    }

    /// Holds each `(time, value)` until the next.
    pub fn step(keys: impl IntoIterator<Item = (impl Into<Time>, T)>) -> Self {
        Self { interpolation: Interpolation::Step, ..Self::linear(keys) }
    }

    /// A Hermite spline through `(time, [slope before, value, slope after])`, with slopes in units
    /// a second.
    pub fn cubic(keys: impl IntoIterator<Item = (impl Into<Time>, [T; 3])>) -> Self {
        let Channel { times, values, .. } = Channel::linear(keys);
        Self { interpolation: Interpolation::Cubic, times, values: values.into_flattened() }
    }

    /// Each key's time and value. A cubic channel's slopes are in [`slopes`](Self::slopes).
    pub fn keys(&self) -> impl ExactSizeIterator<Item = (Time, &T)> {
        let (first, stride) = if self.is_cubic() { (1, 3) } else { (0, 1) };
        self.times.iter().copied().zip(self.values.iter().skip(first).step_by(stride))
    }

    /// The slopes before and after each key, if it is [cubic](Self::cubic); otherwise none.
    pub fn slopes(&self) -> impl Iterator<Item = [&T; 2]> {
        self.values.chunks_exact(3).filter(|_| self.is_cubic()).map(|key| [&key[0], &key[2]])
    }

    /// Whether it holds each value until the next key.
    pub fn is_step(&self) -> bool {
        self.interpolation == Interpolation::Step
    }

    /// Whether it is a Hermite spline.
    pub fn is_cubic(&self) -> bool {
        self.interpolation == Interpolation::Cubic
    }

    /// The keys of `curve`, each made from its numbers by `value`.
    pub(super) fn of_curve(curve: &Curve, value: impl Fn(&[f32]) -> T) -> Self {
        let values = curve.values.chunks(curve.width).map(value).collect();
        Self { interpolation: curve.interpolation, times: curve.times.to_vec(), values }
    }

    pub(crate) fn into_curve<const N: usize>(
        self,
        target: Target,
        parts: impl Fn(T) -> [f32; N],
    ) -> Curve {
        let values: Vec<_> = self.values.into_iter().map(parts).collect();
        let values: Arc<[f32]> = values.as_flattened().into();
        Curve::new(target, self.interpolation, self.times.into(), values, N)
    }
}

impl From<f32> for Channel<f32> {
    /// A value that never changes.
    fn from(value: f32) -> Self {
        Self::step([(Time::ZERO, value)])
    }
}

impl From<Vec2> for Channel<Vec2> {
    /// A point that never changes.
    fn from(point: Vec2) -> Self {
        Self::step([(Time::ZERO, point)])
    }
}
