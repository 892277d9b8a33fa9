//! Writes that show and are then withdrawn: derived values and passing motions.
//!
//! The first such write to a node saves the node. Withdrawing puts the saved node back, so nothing
//! of one frame's derived values can reach another frame, whatever a property's setter does.

use std::sync::Arc;

use glam::Vec3;

use super::Scene;
use super::node::{Appearance, Extras, Placement};
use super::object::SharedObject;
use super::reads::Aspects;

#[derive(Clone, Default)]
pub(super) struct Provisional {
    /// Writes are provisional now.
    pub is_open: bool,
    saved: Vec<Saved>,
    /// For each slot that shows a provisional write, its place in `saved`.
    places: Vec<u32>,
    /// Withdrawn objects, whose memory the next frame's use again. The first needed is last.
    spares: Vec<SharedObject>,
}

#[derive(Clone)]
struct Saved {
    slot: u32,
    position: Vec3,
    visible: bool,
    appearance: Appearance,
    extras: Option<Arc<Extras>>,
    /// Only once the object has been written.
    object: Option<SharedObject>,
}

impl Provisional {
    pub fn restore(&mut self, source: &Self) {
        self.saved.clone_from(&source.saved);
        if !self.saved.is_empty() {
            self.places.clone_from(&source.places);
        }
    }
}

impl Scene {
    /// Every write to a node calls this first.
    #[inline]
    pub(super) fn before_write(&mut self, slot: u32, aspects: Aspects) {
        if self.placements[slot].flags != 0 || self.provisional.is_open {
            self.before_watched_write(slot, aspects);
        }
    }

    fn before_watched_write(&mut self, slot: u32, aspects: Aspects) {
        match self.provisional.is_open {
            true => self.save(slot, aspects),
            false => self.withdraw_from(slot),
        }
        let reshapes = aspects.overlaps(Aspects::OBJECT) && self.placements[slot].shape_moves;
        if reshapes || aspects.overlaps(Aspects::TRANSFORM.and(Aspects::FRAME)) {
            self.mark_moved(slot);
        }
    }

    fn save(&mut self, slot: u32, aspects: Aspects) {
        let Provisional { saved, places, spares, .. } = &mut self.provisional;
        let placement = &mut self.placements[slot];
        if !placement.is(Placement::PROVISIONAL) {
            placement.flags |= Placement::PROVISIONAL;
            places.resize(places.len().max(slot as usize + 1), 0);
            places[slot as usize] = saved.len() as u32;
            let Placement { position, visible, .. } = *placement;
            let (appearance, extras) = (self.appearances[slot], self.extras[slot].clone());
            saved.push(Saved { slot, position, visible, appearance, extras, object: None });
        }
        let own = &mut saved[places[slot as usize] as usize].object;
        if aspects.overlaps(Aspects::OBJECT) && own.is_none() {
            let mut copy = spares.pop().unwrap_or_default();
            copy.restore(&self.objects[slot]);
            *own = Some(std::mem::replace(&mut self.objects[slot], copy));
        }
    }

    /// Withdraws what is provisional on one node, ahead of a lasting change to it.
    pub(super) fn withdraw_from(&mut self, slot: u32) {
        if !self.placements[slot].is(Placement::PROVISIONAL) {
            return;
        }
        let Provisional { saved, places, spares, .. } = &mut self.provisional;
        let place = places[slot as usize];
        let Saved { position, visible, appearance, extras, object, .. } =
            saved.swap_remove(place as usize);
        if let Some(other) = saved.get(place as usize) {
            places[other.slot as usize] = place;
        }
        let placement = &mut self.placements[slot];
        placement.flags &= !Placement::PROVISIONAL;
        (placement.position, placement.visible) = (position, visible);
        (self.appearances[slot], self.extras[slot]) = (appearance, extras);
        spares.extend(object.map(|object| std::mem::replace(&mut self.objects[slot], object)));
        self.mark_moved(slot);
    }

    /// Whether `write` touches `node`. What it writes is withdrawn, as is all that was provisional.
    pub(crate) fn is_written_by(
        &mut self,
        node: super::NodeId,
        write: impl FnOnce(&mut Self),
    ) -> bool {
        self.withdraw();
        self.provisionally(write);
        let is_written =
            self.slot(node).is_some_and(|slot| self.placements[slot].is(Placement::PROVISIONAL));
        self.withdraw();
        is_written
    }

    /// Withdraws every derived value and passing motion.
    #[inline]
    pub(crate) fn withdraw(&mut self) {
        while let Some(last) = self.provisional.saved.last() {
            self.withdraw_from(last.slot);
        }
    }

    /// Runs `write`, whose changes to nodes last until they are withdrawn.
    pub(crate) fn provisionally<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let was_open = std::mem::replace(&mut self.provisional.is_open, true);
        let result = write(self);
        self.provisional.is_open = was_open;
        result
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::Probe;
    use super::*;

    #[test]
    fn a_lasting_write_starts_from_the_node_as_it_was() {
        let mut scene = Scene::new();
        let [moved, left] = [(); 2].map(|()| scene.add(Probe::default()));
        scene.provisionally(|scene| {
            for node in [moved, left] {
                scene.displace(node, Vec3::X);
                scene.get_mut(node).unwrap().value = 5.0;
            }
        });
        scene.displace(moved, Vec3::Y);
        let state = |scene: &Scene, node| {
            (scene.position(node).unwrap(), scene.get::<Probe>(node).unwrap().value)
        };
        assert_eq!([state(&scene, moved), state(&scene, left)], [(Vec3::Y, 0.0), (Vec3::X, 5.0)]);
        scene.withdraw();
        assert_eq!(
            [state(&scene, moved), state(&scene, left)],
            [(Vec3::Y, 0.0), (Vec3::ZERO, 0.0)]
        );
    }
}
