//! One animated property of a clip, as glTF defines it.

use std::sync::Arc;

use glam::{DQuat, DVec4, Vec4};

use crate::error::{Error, Result, ensure_finite};
use crate::time::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    /// Spherical, for a rotation.
    Linear,
    /// Each key has a slope before it, a value and a slope after it.
    Cubic,
}

/// What a curve animates. Nodes go by their public indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Position(usize),
    Rotation(usize),
    Scale(usize),
    /// A run of something's numbers, from this one of them.
    Values(Owner, usize),
}

/// Something that has numbers which clips can animate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    /// A node's morph weights.
    Morph(usize),
    /// Whether a node is shown: 1 or 0.
    Visibility(usize),
    Material(usize),
    Camera(usize),
    Light(usize),
}

/// Where a target lies in a pose: at a node's slot, or at an offset in the other numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Spot {
    Position(usize),
    Rotation(usize),
    Scale(usize),
    Value(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Curve {
    pub target: Target,
    /// Filled in when the model is built.
    pub spot: Spot,
    pub interpolation: Interpolation,
    /// Never falling. Two keys at one time are a jump.
    pub times: Arc<[Time]>,
    pub values: Arc<[f32]>,
    /// How many numbers make one value.
    pub width: usize,
}

impl Curve {
    pub fn new(
        target: Target,
        interpolation: Interpolation,
        times: Arc<[Time]>,
        values: Arc<[f32]>,
        width: usize,
    ) -> Self {
        Self { target, spot: Spot::Value(0), interpolation, times, values, width }
    }

    /// Checks keys that were given in code. `what` names the channel.
    pub fn check(&self, what: &str) -> Result<()> {
        if self.times.is_empty() {
            return Err(Error::invalid(what, "has no keys"));
        }
        for time in self.times.iter() {
            time.checked(&format!("a key's time in {what}"))?;
        }
        if let Some(key) = self.times.windows(2).position(|pair| pair[1] < pair[0]) {
            return Err(Error::invalid(what, format!("has key {} before key {key}", key + 1)));
        }
        ensure_finite(&format!("a key's value in {what}"), &self.values)
    }

    /// Whether it writes `spot`.
    pub fn covers(&self, spot: Spot) -> bool {
        match (self.spot, spot) {
            (Spot::Value(first), Spot::Value(at)) => (first..first + self.width).contains(&at),
            (own, spot) => own == spot,
        }
    }

    /// Whether its value never changes.
    pub fn is_still(&self) -> bool {
        self.times.len() == 1
            || self.interpolation != Interpolation::Cubic
                && self.values.chunks(self.width).all(|key| key == &self.values[..self.width])
    }

    /// The last key at or before `time`, or the first if there is none.
    pub fn key_at(&self, time: Time) -> usize {
        self.times.partition_point(|&key| key <= time).saturating_sub(1)
    }

    /// Calls `write` with each spot that this animates, and its value at `time`.
    pub fn sample(&self, time: Time, mut write: impl FnMut(Spot, Vec4)) {
        let key = self.key_at(time);
        match self.spot {
            Spot::Value(first) => (0..self.width).for_each(|part| {
                write(Spot::Value(first + part), Vec4::splat(self.number(key, time, part) as f32));
            }),
            spot => write(spot, self.vector(key, time).as_vec4()),
        }
    }

    /// The value at `time` of one spot that this covers.
    pub fn value(&self, spot: Spot, time: Time) -> Vec4 {
        let key = self.key_at(time);
        match (self.spot, spot) {
            (Spot::Value(first), Spot::Value(at)) => {
                Vec4::splat(self.number(key, time, at - first) as f32)
            }
            _ => self.vector(key, time).as_vec4(),
        }
    }

    /// A position, rotation or scale at `time`, on the stretch that starts at `key`.
    pub fn vector(&self, key: usize, time: Time) -> DVec4 {
        let parts = |key, time| {
            let part = |part| if part < self.width { self.number(key, time, part) } else { 0.0 };
            DVec4::from_array(std::array::from_fn(part))
        };
        if !matches!(self.target, Target::Rotation(_)) {
            return parts(key, time);
        }
        let unit = |parts: DVec4| parts.normalize_or(DVec4::W);
        match self.fraction(key, time) {
            Some(t) if self.interpolation == Interpolation::Linear => {
                let [from, to] =
                    [key, key + 1].map(|key| DQuat::from_vec4(unit(parts(key, self.times[key]))));
                from.slerp(to, t).into()
            }
            _ => unit(parts(key, time)),
        }
    }

    /// How far `time` lies from `key` to the next, unless the value of `key` holds there.
    fn fraction(&self, key: usize, time: Time) -> Option<f64> {
        let (start, end) = (self.times[key], *self.times.get(key + 1)?);
        (time > start && end > start && self.interpolation != Interpolation::Step)
            .then(|| (time - start).ticks() as f64 / (end - start).ticks() as f64)
    }

    fn number(&self, key: usize, time: Time, part: usize) -> f64 {
        let at = |value: usize| f64::from(self.values[value * self.width + part]);
        match (self.interpolation, self.fraction(key, time)) {
            (Interpolation::Cubic, None) => at(3 * key + 1),
            (Interpolation::Cubic, Some(t)) => {
                let span = (self.times[key + 1] - self.times[key]).as_seconds_f64();
                let [from, leaving, arriving, to] = [1, 2, 3, 4].map(|i| at(3 * key + i));
                let slopes = leaving * (1.0 - t) - arriving * t;
                from + (to - from) * t * t * (3.0 - 2.0 * t) + span * t * (1.0 - t) * slopes
            }
            (_, None) => at(key),
            (_, Some(t)) => at(key) + (at(key + 1) - at(key)) * t,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(interpolation: Interpolation, times: &[f64], values: &[f32], time: f64) -> f32 {
        let times = times.iter().map(|&time| time.into()).collect();
        let target = Target::Values(Owner::Morph(0), 0);
        let mut found = f32::NAN;
        Curve::new(target, interpolation, times, values.into(), 1)
            .sample(time.into(), |_, value| found = value.x);
        found
    }

    #[test]
    fn outside_its_keys_a_curve_holds_the_nearest() {
        let at = |time| value(Interpolation::Linear, &[1.5, 2.5], &[1.0, 2.0], time);
        assert_eq!([at(0.0), at(1.75), at(9.0)], [1.0, 1.25, 2.0]);
    }

    #[test]
    fn steps_and_twin_keys_jump_on_the_key() {
        let step = |time| value(Interpolation::Step, &[0.0, 5.0], &[10.0, 11.0], time);
        assert_eq!([step(4.99), step(5.0)], [10.0, 11.0]);
        let twin = |time| value(Interpolation::Linear, &[0., 1., 1., 2.], &[0., 1., 5., 7.], time);
        assert_eq!([twin(0.5), twin(1.0), twin(1.5)], [0.5, 5.0, 6.0]);
    }

    #[test]
    fn a_cubic_reproduces_a_cube() {
        // x³ has slope 3 at 1 and 27 at 3.
        let at = |time| value(Interpolation::Cubic, &[1., 3.], &[0., 1., 3., 27., 27., 0.], time);
        assert_eq!([at(1.5), at(2.0), at(3.0)], [3.375, 8.0, 27.0]);
    }
}
