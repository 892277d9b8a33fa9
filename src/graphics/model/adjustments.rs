//! What is done to one instance of a model beyond playing clips on its whole body.

use glam::{Affine3A, Vec4};

use super::constraint::Limb;
use super::curve::Spot;
use super::data::ModelData;
use super::feet::Planting;
use super::live::Orders;
use super::overlay::Overlay;
use super::pose::Pose;
use super::source::Source;
use super::springs::Springs;
use crate::math::portable::PortableInverse;

#[derive(Debug, Default)]
pub(crate) struct Adjustments {
    /// In order of rank.
    pub overlays: Vec<Overlay>,
    /// Values set one by one, in order of their spots.
    overrides: Vec<(Spot, Vec4)>,
    /// By slot, so parents first.
    pub(super) constraints: Vec<(usize, Limb)>,
    pub(super) hidden: Vec<usize>,
    pub(super) planting: Option<Planting>,
    pub(super) springs: Springs,
    pub orders: Orders,
}

impl Clone for Adjustments {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.overlays.clone_from(&source.overlays);
        self.overrides.clone_from(&source.overrides);
        self.constraints.clone_from(&source.constraints);
        self.hidden.clone_from(&source.hidden);
        self.planting.clone_from(&source.planting);
        self.springs.bones.clone_from(&source.springs.bones);
        self.orders.clone_from(&source.orders);
    }
}

/// Sets or removes the entry for `key` in a list that is in order of its keys.
pub(super) fn put<K: Ord + Copy, V>(list: &mut Vec<(K, V)>, key: K, value: Option<V>) {
    match (list.binary_search_by_key(&key, |entry| entry.0), value) {
        (Ok(at), Some(value)) => list[at].1 = value,
        (Ok(at), None) => _ = list.remove(at),
        (Err(at), Some(value)) => list.insert(at, (key, value)),
        (Err(_), None) => {}
    }
}

impl Adjustments {
    pub(super) const NONE: Self = Self {
        overlays: Vec::new(),
        overrides: Vec::new(),
        constraints: Vec::new(),
        hidden: Vec::new(),
        planting: None,
        springs: Springs { bones: Vec::new() },
        orders: Orders::NONE,
    };

    pub(super) fn set(&mut self, spot: Spot, value: Vec4) {
        put(&mut self.overrides, spot, Some(value));
    }

    /// Forgets the values set one by one that the clips of `source` animate.
    pub(super) fn yield_to(&mut self, data: &ModelData, source: &Source) {
        let clips = source.stops().iter().map(|stop| &data.clips[stop.clip as usize]);
        let curves = clips.flat_map(|clip| clip.curves.iter());
        self.overrides.retain(|&(spot, _)| !curves.clone().any(|curve| curve.covers(spot)));
    }

    pub(super) fn changes_pose(&self) -> bool {
        self.depends_on_world()
            || !(self.overlays.is_empty() && self.overrides.is_empty() && self.springs.is_empty())
    }

    /// Whether the pose changes when the model moves.
    pub(super) fn depends_on_world(&self) -> bool {
        !self.constraints.is_empty() || self.planting.is_some()
    }

    pub(super) fn clear_pose(&mut self) {
        self.overlays.clear();
        self.overrides.clear();
        self.orders.forget_clips();
    }

    /// Adds `overlay`, in place of itself if it is there already.
    pub fn put_overlay(&mut self, overlay: Overlay) {
        match self.overlays.iter_mut().find(|old| old.is(&overlay)) {
            Some(old) => *old = overlay,
            None => {
                let at = self.overlays.partition_point(|old| old.rank() <= overlay.rank());
                self.overlays.insert(at, overlay);
            }
        }
    }

    /// Finishes a pose whose locals hold the whole-body playback. `root` places the model within
    /// its node, and `world` places the node.
    pub(super) fn finish(
        &self,
        data: &ModelData,
        root: Affine3A,
        world: &Affine3A,
        pose: &mut Pose,
    ) {
        for overlay in &self.overlays {
            overlay.apply(data, &mut pose.locals);
        }
        for &(spot, value) in &self.overrides {
            pose.locals.set(spot, value);
        }
        pose.compose(data, root);
        if let Some(planting) = &self.planting {
            planting.solve(data, world, pose);
        }
        for (_, limb) in &self.constraints {
            limb.solve(data, &world.portable_inverse(), pose);
        }
        self.springs.bend(data, pose);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.overlays[..])
            + size_of_val(&self.overrides[..])
            + size_of_val(&self.constraints[..])
            + size_of_val(&self.hidden[..])
            + size_of_val(&self.springs.bones[..])
            + self.orders.heap_bytes()
    }
}
