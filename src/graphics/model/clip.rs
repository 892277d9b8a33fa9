use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::{Quat, Vec3};

use super::Channel;
use super::baked::Baked;
use super::curve::{Curve, Owner, Target};
use crate::event::Signal;
use crate::time::Time;

/// A named animation of a [`Model`](super::Model)'s nodes, as plain data.
///
/// Nodes go by the indices that [`ModelBuilder::node`](super::ModelBuilder::node) gave, and
/// [`ModelBuilder::build`](super::ModelBuilder::build) checks the keys.
#[derive(Clone)]
pub struct Clip {
    pub(crate) name: Option<Arc<str>>,
    pub(crate) duration: Time,
    pub(crate) curves: Arc<Vec<Curve>>,
    /// In order of time.
    pub(crate) markers: Vec<(Time, Signal)>,
    /// Made when the clip first plays, since most clips of a file never do.
    pub(super) baked: Arc<OnceLock<Baked>>,
}

impl Clip {
    /// A clip that animates nothing yet. An empty name is no name.
    pub fn new(name: &str) -> Self {
        Self {
            name: (!name.is_empty()).then(|| name.into()),
            duration: Time::ZERO,
            curves: Arc::default(),
            markers: Vec::new(),
            baked: Arc::default(),
        }
    }

    /// Animates where a node is within its parent.
    #[must_use]
    pub fn position(self, node: usize, keys: Channel<Vec3>) -> Self {
        self.curve(keys.into_curve(Target::Position(node), |value| value.to_array()))
    }

    /// Animates a node's rotation within its parent.
    #[must_use]
    pub fn rotation(self, node: usize, keys: Channel<Quat>) -> Self {
        self.curve(keys.into_curve(Target::Rotation(node), |value| value.to_array()))
    }

    /// Animates a node's scale.
    #[must_use]
    pub fn scale(self, node: usize, keys: Channel<Vec3>) -> Self {
        self.curve(keys.into_curve(Target::Scale(node), |value| value.to_array()))
    }

    /// Animates the weight of one morph target of a node's meshes.
    #[must_use]
    pub fn morph_weight(self, node: usize, target: usize, keys: Channel<f32>) -> Self {
        self.curve(keys.into_curve(Target::Values(Owner::Morph(node), target), |value| [value]))
    }

    pub(crate) fn curve(mut self, curve: Curve) -> Self {
        self.duration = curve.times.last().map_or(self.duration, |&end| end.max(self.duration));
        Arc::make_mut(&mut self.curves).push(curve);
        self
    }

    /// Its name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// From 0 to its last key, even when its first key is later.
    pub fn duration(&self) -> Time {
        self.duration
    }

    /// Whether nothing in it moves, so that it is only a pose.
    pub fn is_still(&self) -> bool {
        self.curves.iter().all(Curve::is_still)
    }

    /// What [`Model::with_marker`](super::Model::with_marker) put on it, in order of time.
    pub fn markers(&self) -> impl ExactSizeIterator<Item = (Time, &Signal)> {
        self.markers.iter().map(|(time, signal)| (*time, signal))
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name().unwrap_or_default();
        write!(f, "Clip({name:?}, {}, {} channels)", self.duration, self.curves.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clip_lasts_until_its_last_key() {
        let clip = Clip::new("")
            .position(0, Channel::linear([(1.5, Vec3::X), (2.5, Vec3::X)]))
            .scale(0, Channel::step([(1.0, Vec3::ONE)]));
        assert_eq!((clip.name(), clip.duration()), (None, Time::millis(2500)));
        assert!(clip.is_still());
        assert!(!clip.morph_weight(0, 0, Channel::linear([(0.0, 0.0), (1.0, 1.0)])).is_still());
    }
}
