//! World transforms, and the settings that tie one node's to another's.

use glam::{Affine3A, Mat3A, Vec3};

use super::node::{Extras, ROOT};
use super::{NodeId, Scene};
use crate::error::Error;
use crate::math::{Aabb, Transform};

/// How long a chain of nodes that aim at or follow one another is honoured.
const LINK_DEPTH: u32 = 12;

impl Scene {
    /// The transform from a node's own coordinates to the world's. It is always up to date.
    pub fn world(&self, node: impl Into<NodeId>) -> Option<Affine3A> {
        Some(self.world_of(self.slot(node.into())?, 0))
    }

    /// Where a node's anchor is in the world.
    pub fn world_position(&self, node: impl Into<NodeId>) -> Option<Vec3> {
        Some(self.world_position_of(self.slot(node.into())?, 0))
    }

    /// The box in the world around a node and its visible descendants, if any has bounds.
    pub fn bounds(&self, node: impl Into<NodeId>) -> Option<Aabb> {
        let slot = self.slot(node.into())?;
        self.bounds_below(slot, self.world_of(slot, 0))
    }

    /// Hangs `node` from one of `parent`'s [sockets](super::GraphicObject::socket).
    pub fn attach(&mut self, node: impl Into<NodeId>, parent: impl Into<NodeId>, socket: usize) {
        let (node, parent) = (node.into(), parent.into());
        let Some((slot, host)) = self.slots_or_fail(node, parent) else { return };
        if self.socket_of(host, socket).is_none() {
            let problem = format!("has no socket {socket}");
            return self.fail(Error::invalid(self.describe(host), problem));
        }
        self.reparent(node, parent);
        if self.links[slot].parent == host {
            self.extras_mut(slot).socket = Some(socket);
            self.placements[host].shape_moves = true;
        }
    }

    /// Keeps the node's −Z axis pointing at `target`, with the world's +Y up, in place of its own
    /// rotation. `None` lets go.
    pub fn set_aim(&mut self, node: impl Into<NodeId>, target: Option<NodeId>) {
        self.tie(node.into(), target, |extras| &mut extras.aim);
    }

    /// Adds `target`'s position in the world to the node's own, so that its position becomes an
    /// offset from the target. `None` lets go.
    pub fn set_leader(&mut self, node: impl Into<NodeId>, target: Option<NodeId>) {
        self.tie(node.into(), target, |extras| &mut extras.follow);
    }

    fn tie(
        &mut self,
        node: NodeId,
        target: Option<NodeId>,
        setting: fn(&mut Extras) -> &mut Option<NodeId>,
    ) {
        let Some((slot, other)) = self.slots_or_fail(node, target.unwrap_or(node)) else { return };
        if *setting(self.extras_mut(slot)) == target {
            return;
        }
        if target.is_some() && self.depends_on(other, slot) {
            let problem = "cannot aim at or follow a node whose place depends on its own";
            return self.fail(Error::invalid(self.describe(slot), problem));
        }
        *setting(self.extras_mut(slot)) = target;
        if !self.linked.contains(&slot) {
            self.linked.push(slot);
        }
        self.mark_moved(slot);
    }

    /// Whether the world transform of `slot` is computed from that of `source`.
    pub(super) fn depends_on(&self, slot: u32, source: u32) -> bool {
        let mut targets = Vec::new();
        let (mut from, mut visited) = (Some(slot), 0);
        while let Some(start) = from {
            for above in self.lineage(start) {
                if above == source {
                    return true;
                }
                let ties = self.extras_of(above).map_or([None; 2], |e| [e.aim, e.follow]);
                for target in ties.into_iter().flatten().filter_map(|id| self.slot(id)) {
                    if !targets.contains(&target) {
                        targets.push(target);
                    }
                }
            }
            from = targets.get(visited).copied();
            visited += 1;
        }
        false
    }

    #[inline]
    pub(super) fn mark_moved(&mut self, slot: u32) {
        if !std::mem::replace(&mut self.placements[slot].moved, true) {
            self.moved.push(slot);
        }
    }

    /// Calls `refresh` on the objects that have moved and need it.
    pub(crate) fn settle(&mut self) {
        if self.listeners > 0 {
            self.resolve();
        }
    }

    /// Brings the stored world transforms up to date, touching only what has moved.
    pub(crate) fn resolve(&mut self) {
        if self.moved.is_empty() {
            return;
        }
        for at in 0..self.linked.len() {
            let slot = self.linked[at];
            if self.world_of(slot, 0) != self.worlds[slot] {
                self.mark_moved(slot);
            }
        }
        for at in 0..self.moved.len() {
            let slot = self.moved[at];
            if self.placements[slot].moved {
                let top = self.lineage(slot).filter(|&above| self.placements[above].moved).last();
                self.update_subtree(top.unwrap_or(slot));
            }
        }
        self.moved.clear();
    }

    fn update_subtree(&mut self, top: u32) {
        let mut next = Some(top);
        while let Some(slot) = next {
            let world = self.compose(&self.worlds[self.links[slot].parent], slot, 0);
            self.worlds[slot] = world;
            let placement = &mut self.placements[slot];
            placement.moved = false;
            if placement.needs_refresh
                && let Some(object) = self.objects[slot].get_mut()
            {
                object.refresh(&world);
            }
            next = self.walk_on(slot, top, true);
        }
    }

    /// Works down from the root as `update_subtree` does, so the two agree to the bit.
    fn world_of(&self, slot: u32, depth: u32) -> Affine3A {
        if self.moved.is_empty() {
            return self.worlds[slot];
        }
        let mut near = [ROOT; 16];
        let mut lineage = self.lineage(slot);
        let count = near.iter_mut().zip(&mut lineage).map(|(to, slot)| *to = slot).count();
        let far: Vec<u32> = lineage.collect();
        let downward = near[..count].iter().chain(&far).rev();
        downward.fold(Affine3A::IDENTITY, |parent, &slot| self.compose(&parent, slot, depth))
    }

    fn world_position_of(&self, slot: u32, depth: u32) -> Vec3 {
        self.world_of(slot, depth).transform_point3(self.anchor_point(slot))
    }

    fn anchor_point(&self, slot: u32) -> Vec3 {
        self.extras_of(slot).map_or(Vec3::ZERO, |e| e.anchor.resolve(|| self.own_bounds(slot)))
    }

    /// The world transform of `slot`, given its parent's.
    #[inline]
    fn compose(&self, parent: &Affine3A, slot: u32, depth: u32) -> Affine3A {
        let transform = &self.placements[slot].transform;
        match self.extras_of(slot) {
            None => *parent * transform.to_affine(),
            Some(extras) => self.compose_in_full(*parent, slot, extras, depth),
        }
    }

    fn compose_in_full(
        &self,
        parent: Affine3A,
        slot: u32,
        extras: &Extras,
        depth: u32,
    ) -> Affine3A {
        let transform = self.placements[slot].transform;
        let socket = extras.socket.and_then(|at| self.socket_of(self.links[slot].parent, at));
        let parent = socket.map_or(parent, |socket| parent * socket);
        let place_of = |target: Option<NodeId>| {
            let target = self.slot(target?).filter(|_| depth < LINK_DEPTH)?;
            Some(self.world_position_of(target, depth + 1))
        };

        let mut world = parent * Transform { scale: Vec3::ONE, ..transform }.to_affine();
        if let Some(leader) = place_of(extras.follow) {
            world.translation += glam::Vec3A::from(leader);
        }
        if let Some(target) = place_of(extras.aim) {
            let facing = Transform::facing(target - Vec3::from(world.translation), Vec3::Y);
            let basis = parent.matrix3;
            let sizes = [basis.x_axis, basis.y_axis, basis.z_axis].map(|axis| axis.length());
            world.matrix3 = Mat3A::from_quat(facing) * Mat3A::from_diagonal(sizes.into());
        }
        let shape = extras.shear.unwrap_or_default() * glam::Mat3::from_diagonal(transform.scale);
        world * Affine3A::from_mat3(shape) * Affine3A::from_translation(-self.anchor_point(slot))
    }

    fn socket_of(&self, slot: u32, index: usize) -> Option<Affine3A> {
        self.objects[slot].get()?.socket(index)
    }

    pub(super) fn own_bounds(&self, slot: u32) -> Option<Aabb> {
        self.objects[slot].get()?.bounds()
    }

    /// The box around a node and its visible descendants, in its own coordinates.
    pub(super) fn local_bounds(&self, slot: u32) -> Option<Aabb> {
        self.bounds_below(slot, Affine3A::IDENTITY)
    }

    fn bounds_below(&self, top: u32, placed: Affine3A) -> Option<Aabb> {
        let mut total = self.own_bounds(top).map(|bounds| bounds.transformed(&placed));
        let mut path = vec![(top, placed)];
        let mut next = self.walk_on(top, top, true);
        while let Some(slot) = next {
            let visible = self.placements[slot].visible;
            if visible {
                while path.pop_if(|(above, _)| *above != self.links[slot].parent).is_some() {}
                let world = self.compose(&path.last()?.1, slot, 0);
                let own = self.own_bounds(slot).map(|bounds| bounds.transformed(&world));
                total = total.into_iter().chain(own).reduce(Aabb::union);
                path.push((slot, world));
            }
            next = self.walk_on(slot, top, visible);
        }
        total
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::super::Place;
    use super::super::testing::Probe;
    use super::*;

    #[test]
    fn only_what_moved_is_refreshed_and_once() {
        let mut scene = Scene::new();
        let [parent, still] = [(); 2].map(|()| scene.add(Probe::default()));
        let child = scene.add_to(parent, Probe::default());
        scene.settle();
        scene.displace(child, Vec3::Y);
        scene.displace(parent, Vec3::X);
        scene.settle();
        let calls = &scene.get(child).unwrap().refreshed;
        assert_eq!(calls[1..], [Affine3A::from_translation(vec3(1.0, 1.0, 0.0))]);
        assert_eq!(scene.get(still).unwrap().refreshed.len(), 1);
    }

    #[test]
    fn a_deep_chain_reads_the_same_before_and_after_resolving() {
        let mut scene = Scene::new();
        let link = || Probe::default().at(0.1, 0.0, 0.0).turned(Vec3::Z, crate::math::degrees(1.0));
        let root = scene.add(link());
        let tip = (0..4096).fold(root, |parent, _| scene.add_to(parent, link()));
        let before = scene.world(tip);
        scene.resolve();
        assert_eq!(scene.world(tip), before);
    }

    #[test]
    fn aim_and_follow_track_a_moving_target() {
        let mut scene = Scene::new();
        let eye = scene.add(Probe::default().at(3.0, 0.0, 0.0));
        let target = scene.add(Probe::default());
        scene.set_aim(eye, Some(target.id()));
        scene.set_leader(eye, Some(target.id()));
        scene.resolve();
        scene.displace(target, Vec3::Y);
        scene.resolve();
        let world = scene.world(eye).unwrap();
        assert_eq!(Vec3::from(world.translation), vec3(3.0, 1.0, 0.0));
        assert!(world.transform_vector3(Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_X, 1e-6));
        scene.set_leader(target, Some(eye.id()));
        assert!(scene.take_error().is_err());
    }

    #[test]
    fn bounds_cover_visible_descendants() {
        let mut scene = Scene::new();
        let parent = scene.add(Probe::default().at(1.0, 0.0, 0.0));
        scene.add_to(parent, Probe::default().at(5.0, 0.0, 0.0));
        scene.add_to(parent, Probe::default().at(50.0, 0.0, 0.0).hidden());
        assert_eq!(scene.bounds(parent), Some(Aabb::new([0.0, -1.0, 0.0], [7.0, 1.0, 0.0])));
    }
}
