use std::sync::Arc;

use super::IntoValue;
use crate::animation::Motion;
use crate::error::{Error, Result};
use crate::math::{Ease, Interpolate};
use crate::scene::{Property, Scene, Target};
use crate::time::Time;

/// A [`Property`] through a run of keys, each of which says how it is reached from the one before.
///
/// It lasts until its last key, and holds its first key's value before that one.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let ball = stage.add(Solid::sphere(0.5));
/// stage.play(ball.y().keys().key(0.0, 0.0).key(1.0, 3.0).ease(Ease::QuadOut).step(2.0, 1.0));
/// ```
#[derive(Clone, Debug)]
#[must_use = "an animation does nothing until it is played"]
pub struct Keyframes<T> {
    property: Property<T>,
    keys: Arc<Vec<Key<T>>>,
}

#[derive(Clone, Debug)]
struct Key<T> {
    time: Time,
    value: T,
    approach: Approach,
    ease: Ease,
}

#[derive(Clone, Copy, Debug)]
enum Approach {
    Step,
    Linear,
    Cubic,
}

impl<T: Interpolate> Property<T> {
    /// A keyframe track, with no keys yet.
    pub fn keys(self) -> Keyframes<T> {
        Keyframes { property: self, keys: Arc::default() }
    }
}

impl<T: Interpolate> Keyframes<T> {
    /// Adds a key that is reached in a straight line.
    pub fn key(self, time: impl Into<Time>, value: impl IntoValue<T>) -> Self {
        self.push(time.into(), value.into_value(), Approach::Linear)
    }

    /// Adds a key that is reached by a jump at its time.
    pub fn step(self, time: impl Into<Time>, value: impl IntoValue<T>) -> Self {
        self.push(time.into(), value.into_value(), Approach::Step)
    }

    /// Adds a key that is reached along a Catmull–Rom spline through its neighbours, so that the
    /// speed does not jump between two such segments.
    pub fn cubic(self, time: impl Into<Time>, value: impl IntoValue<T>) -> Self {
        self.push(time.into(), value.into_value(), Approach::Cubic)
    }

    /// Eases the segment that leads to the key added last.
    pub fn ease(mut self, ease: impl Into<Ease>) -> Self {
        if let Some(key) = Arc::make_mut(&mut self.keys).last_mut() {
            key.ease = ease.into();
        }
        self
    }

    fn push(mut self, time: Time, value: T, approach: Approach) -> Self {
        Arc::make_mut(&mut self.keys).push(Key { time, value, approach, ease: Ease::Linear });
        self
    }

    fn sample(&self, time: Time) -> Option<T> {
        let next = self.keys.partition_point(|key| key.time <= time);
        let from = self.keys.get(next.saturating_sub(1))?;
        let Some(to) = self.keys.get(next).filter(|_| time > from.time) else {
            return Some(from.value.clone());
        };
        let progress = to.ease.apply((time - from.time).fraction_of(to.time - from.time));
        Some(match to.approach {
            Approach::Step => from.value.clone(),
            Approach::Linear => from.value.interpolate(&to.value, progress),
            Approach::Cubic => self.spline(next, progress),
        })
    }

    /// Barry and Goldman's pyramid, which needs nothing of a type but interpolation. At an end of
    /// the track it drops to the parabola through the three keys that there are.
    fn spline(&self, next: usize, progress: f32) -> T {
        let (from, to) = (&self.keys[next - 1], &self.keys[next]);
        let span = (to.time - from.time).as_seconds();
        let straight = from.value.interpolate(&to.value, progress);
        let entering = next.checked_sub(2).map(|before| {
            let lead = (from.time - self.keys[before].time).as_seconds() / span;
            let onward = self.keys[before].value.interpolate(&from.value, 1.0 + progress / lead);
            onward.interpolate(&straight, (lead + progress) / (lead + 1.0))
        });
        let leaving = self.keys.get(next + 1).map(|after| {
            let tail = (after.time - to.time).as_seconds() / span;
            let ahead = to.value.interpolate(&after.value, (progress - 1.0) / tail);
            straight.interpolate(&ahead, progress / (1.0 + tail))
        });
        match (entering, leaving) {
            (Some(entering), Some(leaving)) => entering.interpolate(&leaving, progress),
            (entering, leaving) => entering.or(leaving).unwrap_or(straight),
        }
    }
}

impl<T: Interpolate> Motion for Keyframes<T> {
    fn duration(&self) -> Time {
        self.keys.last().map_or(Time::ZERO, |key| key.time)
    }

    fn apply(&self, time: Time, scene: &mut Scene) {
        if let Some(value) = self.sample(time) {
            self.property.write(scene, value);
        }
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        self.property.require(scene)?;
        let track = format!("the track on {}", self.property.describe(scene));
        for (index, key) in self.keys.iter().enumerate() {
            let what = || format!("key {index} of {track}");
            key.ease.check()?;
            if key.time < Time::ZERO {
                key.time.checked(&format!("the time of {}", what()))?;
            } else if index > 0 && key.time <= self.keys[index - 1].time {
                return Err(Error::invalid(
                    what(),
                    format!("is at {}, no later than the one before", key.time),
                ));
            } else if !key.value.is_valid() {
                return Err(Error::invalid(what(), "is not finite, or makes no sense"));
            }
        }
        if self.keys.is_empty() { Err(Error::invalid(track, "has no keys")) } else { Ok(()) }
    }

    fn target(&self) -> Option<Target> {
        Some(self.property.target())
    }

    fn overwrites_target(&self) -> bool {
        self.property.is_whole_target()
    }

    fn captures(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graphics::Composite;
    use crate::scene::NodeProperties;

    #[test]
    fn each_key_says_how_it_is_reached() {
        let x = Scene::new().add(Composite).x();
        let track = x.keys().key(1.0, 2.0).key(3.0, 6.0).ease(Ease::QuadIn).step(4.0, 0.0);
        let values = [0.0, 2.0, 3.9, 4.0, 9.0].map(|time| track.sample(time.into()).unwrap());
        assert_eq!(values, [2.0, 3.0, 6.0, 0.0, 0.0]);
    }

    #[test]
    fn cubic_keys_follow_a_parabola_however_they_are_spaced() {
        let keys = Scene::new().add(Composite).x().keys();
        let track =
            [0.0, 1.0, 1.5, 4.0].into_iter().fold(keys, |keys, t: f32| keys.cubic(t, t * t));
        for time in [0.5_f32, 1.25, 3.0] {
            assert!((track.sample(time.into()).unwrap() - time * time).abs() < 1e-5);
        }
    }

    #[test]
    fn missing_or_unordered_keys_are_errors() {
        let mut scene = Scene::new();
        let node = scene.add(Composite);
        assert!(node.x().keys().bind(&scene).is_err());
        let error = node.x().keys().key(2.0, 0.0).key(1.0, 0.0).bind(&scene).unwrap_err();
        assert!(error.to_string().starts_with("key 1 of the track on the position.x"), "{error}");
    }
}
