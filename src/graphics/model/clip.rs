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

    /// The keys of a node's position, if it animates that.
    pub fn position_keys(&self, node: usize) -> Option<Channel<Vec3>> {
        Some(Channel::of_curve(self.curve_of(Target::Position(node))?, Vec3::from_slice))
    }

    /// The keys of a node's rotation, if it animates that.
    pub fn rotation_keys(&self, node: usize) -> Option<Channel<Quat>> {
        Some(Channel::of_curve(self.curve_of(Target::Rotation(node))?, Quat::from_slice))
    }

    /// The keys of a node's scale, if it animates that.
    pub fn scale_keys(&self, node: usize) -> Option<Channel<Vec3>> {
        Some(Channel::of_curve(self.curve_of(Target::Scale(node))?, Vec3::from_slice))
    }

    /// The keys of the weight of one morph target of a node, if it animates that.
    pub fn morph_weight_keys(&self, node: usize, target: usize) -> Option<Channel<f32>> {
        self.curves.iter().rev().find_map(|curve| match curve.target {
            Target::Values(Owner::Morph(own), first) if own == node => {
                let part = target.checked_sub(first).filter(|&part| part < curve.width)?;
                Some(Channel::of_curve(curve, |weights| weights[part]))
            }
            _ => None,
        })
    }

    fn curve_of(&self, target: Target) -> Option<&Curve> {
        self.curves.iter().rfind(|curve| curve.target == target)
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
    fn keys_read_back_as_they_were_given() {
        let spline = Channel::cubic([(0.5, [Vec3::X, Vec3::Y, Vec3::Z])]);
        let blink = Channel::step([(0.0, 0.0), (1.0, 1.0)]);
        let clip = Clip::new("").scale(2, spline.clone()).morph_weight(2, 1, blink.clone());
        assert_eq!((clip.scale_keys(2), clip.morph_weight_keys(2, 1)), (Some(spline), Some(blink)));
        assert_eq!((clip.position_keys(2), clip.morph_weight_keys(2, 0)), (None, None));
        let spline = clip.scale_keys(2).unwrap();
        assert_eq!(Vec::from_iter(spline.keys()), [(Time::millis(500), &Vec3::Y)]);
        assert_eq!(Vec::from_iter(spline.slopes()), [[&Vec3::X, &Vec3::Z]]);
    }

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
