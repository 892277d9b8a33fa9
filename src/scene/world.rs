//! World transforms.
//!
//! [`compose`](Scene::compose) gives a node's from its parent's, and everything else calls it,
//! parents first. Most nodes store none: drawing composes them on its way down the tree. Only the
//! *eager* nodes, on which a `refresh`, an aim or a follow depends, keep theirs up to date.

use std::collections::HashMap;

use glam::{Affine3A, Mat3, Mat3A, Vec3, Vec3A};

use super::node::{Extras, Placement, ROOT};
use super::reads::Aspects;
use super::{NodeId, Scene};
use crate::draw::Path;
use crate::math::{Aabb, Transform};

impl Scene {
    /// The transform from a node's own coordinates to the world's. It is always up to date.
    pub fn world(&self, node: impl Into<NodeId>) -> Option<Affine3A> {
        Some(self.world_of(self.slot(node.into())?))
    }

    /// Where a node's anchor is in the world.
    pub fn world_position(&self, node: impl Into<NodeId>) -> Option<Vec3> {
        let slot = self.slot(node.into())?;
        Some(self.world_of(slot).transform_point3(self.anchor_point(slot)))
    }

    /// The transform from a node's own coordinates to its parent's, with its anchor, shear and
    /// socket. What it aims at or follows is left out.
    pub fn local(&self, node: impl Into<NodeId>) -> Option<Affine3A> {
        Some(self.compose(&Affine3A::IDENTITY, self.slot(node.into())?, |_| None))
    }

    /// The point of a node's object that sits at its position, in its own coordinates.
    pub fn pivot(&self, node: impl Into<NodeId>) -> Option<Vec3> {
        Some(self.anchor_point(self.slot(node.into())?))
    }

    /// The box in the world around a node and its visible descendants, if any has bounds.
    pub fn bounds(&self, node: impl Into<NodeId>) -> Option<Aabb> {
        let slot = self.slot(node.into())?;
        self.bounds_below(slot, self.world_of(slot))
    }

    /// The [bounds](super::GraphicObject::bounds) of a node's object alone, in its own coordinates.
    pub fn own_bounds(&self, node: impl Into<NodeId>) -> Option<Aabb> {
        self.bounds_of(self.slot(node.into())?)
    }

    /// The [outline](super::GraphicObject::outline) of a node's object, in its own coordinates.
    pub fn outline(&self, node: impl Into<NodeId>) -> Option<Path> {
        self.object(self.slot(node.into())?)?.outline()
    }

    /// Keeps the world transform of `slot` up to date from now on.
    pub(super) fn make_eager(&mut self, mut slot: u32) {
        while slot != ROOT && !self.placements[slot].is(Placement::EAGER) {
            self.placements[slot].flags |= Placement::EAGER;
            self.worlds.put(slot, Affine3A::IDENTITY);
            self.mark_moved(slot);
            slot = self.links[slot].parent;
        }
    }

    #[inline]
    pub(super) fn mark_moved(&mut self, slot: u32) {
        if self.placements[slot].flags & (Placement::EAGER | Placement::MOVED) == Placement::EAGER {
            self.placements[slot].flags |= Placement::MOVED;
            self.moved.push(slot);
        }
    }

    /// Brings the eager nodes up to date, each after what it depends on, and refreshes their objects.
    #[inline]
    pub(crate) fn settle(&mut self) {
        if !self.moved.is_empty() {
            self.mark_dependants();
            self.update_moved();
        }
    }

    fn mark_dependants(&mut self) {
        let (mut at, ties) = (0, self.ties.clone());
        while let Some(&slot) = self.moved.get(at) {
            let mut child = self.links[slot].first_child;
            while child != ROOT {
                self.mark_moved(child);
                child = self.links[child].next;
            }
            ties.range((slot, 0)..=(slot, u32::MAX)).for_each(|&(_, tied)| self.mark_moved(tied));
            at += 1;
        }
    }

    fn update_moved(&mut self) {
        self.moved.reverse();
        while let Some(&slot) = self.moved.last() {
            let is_moved = |&slot: &u32| self.placements[slot].is(Placement::MOVED);
            if !is_moved(&slot) {
                self.moved.pop();
                continue;
            }
            let parent = self.links[slot].parent;
            if let Some(source) = [parent].into_iter().chain(self.tied_to(slot)).find(is_moved) {
                self.moved.push(source);
                continue;
            }
            let above = if parent == ROOT { Affine3A::IDENTITY } else { self.worlds[parent] };
            let world = self.compose(&above, slot, |target| Some(self.worlds[target]));
            self.worlds[slot] = world;
            self.placements[slot].flags &= !Placement::MOVED;
            if self.placements[slot].needs_refresh
                && let Some(object) = self.objects[slot].get_mut()
            {
                object.refresh(&world);
            }
        }
    }

    /// The stored world transform of `slot`, if it has one that can be used.
    #[inline]
    pub(super) fn stored_world(&self, slot: u32) -> Option<Affine3A> {
        // What a derived value reads must be followed all the way up, to find what it depends on.
        let is_usable = self.moved.is_empty() && !self.reads.is_on();
        (self.placements[slot].is(Placement::EAGER) && is_usable).then(|| self.worlds[slot])
    }

    pub(super) fn world_of(&self, slot: u32) -> Affine3A {
        // Neither is used, or allocated, unless something on the way aims or follows.
        let (mut targets, mut waiting) = (HashMap::new(), Vec::new());
        loop {
            let wanted = waiting.last().copied().unwrap_or(slot);
            match self.compose_lineage(wanted, &targets) {
                Err(target) => waiting.push(target),
                Ok(world) if waiting.pop().is_some() => _ = targets.insert(wanted, world),
                Ok(world) => return world,
            }
        }
    }

    /// Composes down to `slot`, or names a target that must be worked out first.
    fn compose_lineage(
        &self,
        slot: u32,
        targets: &HashMap<u32, Affine3A>,
    ) -> Result<Affine3A, u32> {
        let mut world = Affine3A::IDENTITY;
        let unstored =
            |&above: &u32| self.stored_world(above).map(|stored| world = stored).is_none();
        let mut lineage = self.lineage(slot).take_while(unstored).fuse();
        let mut near = [ROOT; 16];
        let count = near.iter_mut().zip(&mut lineage).map(|(to, slot)| *to = slot).count();
        let far: Vec<u32> = lineage.collect();
        for &slot in near[..count].iter().chain(&far).rev() {
            if let Some(unknown) = self.tied_to(slot).find(|target| !targets.contains_key(target)) {
                return Err(unknown);
            }
            world = self.compose(&world, slot, |target| targets.get(&target).copied());
        }
        Ok(world)
    }

    fn anchor_point(&self, slot: u32) -> Vec3 {
        self.reads.note(slot, Aspects::FRAME);
        let extras = self.extras[slot].as_deref();
        extras.map_or(Vec3::ZERO, |extras| extras.anchor.resolve(|| self.bounds_of(slot)))
    }

    /// The world transform of `slot`, given its parent's and those of the nodes that it is tied to.
    #[inline]
    pub(super) fn compose(
        &self,
        parent: &Affine3A,
        slot: u32,
        target: impl Fn(u32) -> Option<Affine3A>,
    ) -> Affine3A {
        self.reads.note(slot, Aspects::TRANSFORM.and(Aspects::FRAME));
        match self.extras[slot].as_deref() {
            None => self.appearances[slot].under(parent, self.placements[slot].position),
            Some(extras) => self.compose_with_extras(*parent, slot, extras, &target),
        }
    }

    fn compose_with_extras(
        &self,
        parent: Affine3A,
        slot: u32,
        extras: &Extras,
        world_of: &dyn Fn(u32) -> Option<Affine3A>,
    ) -> Affine3A {
        let transform = self.transform_of(slot);
        let socket = extras.socket.and_then(|at| self.object(self.links[slot].parent)?.socket(at));
        let parent = socket.map_or(parent, |socket| parent * socket);
        let place_of = |target: Option<NodeId>| {
            let target = self.slot(target?)?;
            Some(world_of(target)?.transform_point3(self.anchor_point(target)))
        };

        let mut world = parent * Transform { scale: Vec3::ONE, ..transform }.to_affine();
        if let Some(leader) = place_of(extras.follow) {
            world.translation += Vec3A::from(leader);
        }
        if let Some(target) = place_of(extras.aim) {
            let facing = Transform::facing(target - Vec3::from(world.translation), Vec3::Y);
            let basis = parent.matrix3;
            let sizes = [basis.x_axis, basis.y_axis, basis.z_axis].map(|axis| axis.length());
            world.matrix3 = Mat3A::from_quat(facing) * Mat3A::from_diagonal(sizes.into());
        }
        let shape = extras.shear.unwrap_or_default() * Mat3::from_diagonal(transform.scale);
        world * Affine3A::from_mat3(shape) * Affine3A::from_translation(-self.anchor_point(slot))
    }

    pub(super) fn bounds_of(&self, slot: u32) -> Option<Aabb> {
        self.object(slot)?.bounds()
    }

    /// The box around a node and its visible descendants, in its own coordinates.
    pub(super) fn local_bounds(&self, slot: u32) -> Option<Aabb> {
        self.bounds_below(slot, Affine3A::IDENTITY)
    }

    fn bounds_below(&self, top: u32, placed: Affine3A) -> Option<Aabb> {
        let mut total = self.bounds_of(top).map(|bounds| bounds.transformed(&placed));
        let mut path = vec![(top, placed)];
        let mut next = self.walk_on(top, top, true);
        while let Some(slot) = next {
            self.reads.note(slot, Aspects::VISIBLE);
            let visible = self.placements[slot].visible;
            if visible {
                while path.pop_if(|(above, _)| *above != self.links[slot].parent).is_some() {}
                let world =
                    self.compose(&path.last()?.1, slot, |target| Some(self.world_of(target)));
                let own = self.bounds_of(slot).map(|bounds| bounds.transformed(&world));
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
        scene.settle();
        assert_eq!(scene.world(tip), before);
    }

    #[test]
    fn aim_and_follow_track_a_moving_target() {
        let mut scene = Scene::new();
        let eye = scene.add(Probe::default().at(3.0, 0.0, 0.0));
        let target = scene.add(Probe::default());
        scene.set_aim(eye, Some(target.id()));
        scene.set_leader(eye, Some(target.id()));
        scene.settle();
        scene.displace(target, Vec3::Y);
        scene.settle();
        let world = scene.world(eye).unwrap();
        assert_eq!(Vec3::from(world.translation), vec3(3.0, 1.0, 0.0));
        assert!(world.transform_vector3(Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_X, 1e-6));
        scene.set_leader(target, Some(eye.id()));
        assert!(scene.take_error().is_err());
    }

    #[test]
    fn a_chain_of_followers_has_any_length_and_any_order() {
        let mut scene = Scene::new();
        let snake: Vec<_> =
            (0..20_000).map(|_| scene.add(Probe::default().at(1.0, 0.0, 0.0))).collect();
        for pair in snake.windows(2).rev() {
            scene.set_leader(pair[0], Some(pair[1].id()));
        }
        scene.displace(snake[19_999], Vec3::Y);
        let unsettled = scene.world_position(snake[0]);
        scene.settle();
        assert_eq!(
            [unsettled, scene.world_position(snake[0])],
            [Some(vec3(20_000.0, 1.0, 0.0)); 2]
        );
        scene.remove(snake[2]);
        scene.settle();
        assert_eq!(scene.world_position(snake[0]), Some(Vec3::X * 2.0));
    }

    #[test]
    fn an_object_that_needs_refresh_leaves_other_nodes_lazy() {
        let mut scene = Scene::new();
        let parent = scene.add(Probe::default());
        let value = scene.value_in(parent, 0.0).id();
        scene.settle();
        scene.displace(value, Vec3::X);
        assert!(scene.moved.is_empty());
        assert_eq!(scene.world_position(value), Some(Vec3::X));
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
