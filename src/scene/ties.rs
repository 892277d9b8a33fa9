//! Nodes whose place depends on another's: sockets, aiming and following.

use std::collections::HashSet;
use std::sync::Arc;

use super::node::{Extras, ROOT};
use super::reads::Aspects;
use super::{NodeId, Scene};
use crate::error::Error;

impl Scene {
    /// Hangs `node` from one of `parent`'s [sockets](super::GraphicObject::socket).
    pub fn attach(&mut self, node: impl Into<NodeId>, parent: impl Into<NodeId>, socket: usize) {
        let (node, parent) = (node.into(), parent.into());
        let Some((slot, host)) = self.slots_or_fail(node, parent) else { return };
        if self.object(host).and_then(|object| object.socket(socket)).is_none() {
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
        self.before_write(slot, Aspects::FRAME);
        if *setting(self.extras_mut(slot)) == target {
            return;
        }
        if target.is_some() && self.depends_on(other, slot) {
            let problem = format!(
                "cannot aim at or follow {}, whose place depends on its own",
                self.describe(other)
            );
            return self.fail(Error::invalid(self.describe(slot), problem));
        }
        // A provisional tie is withdrawn without coming here, and the old one then holds again.
        if !self.provisional.is_open {
            self.forget_ties_of(slot);
        }
        *setting(self.extras_mut(slot)) = target;
        for target in self.tied_to(slot) {
            Arc::make_mut(&mut self.ties).insert((target, slot));
            self.make_eager(target);
        }
        self.make_eager(slot);
    }

    /// The slots that `slot` aims at or follows.
    #[inline]
    pub(super) fn tied_to(&self, slot: u32) -> impl Iterator<Item = u32> + use<> {
        let targets = self.extras[slot].as_deref().map_or([None; 2], |own| [own.aim, own.follow]);
        targets.map(|target| self.slot(target?)).into_iter().flatten()
    }

    fn first_tied_to(&self, target: u32) -> Option<u32> {
        self.ties.range((target, 0)..=(target, u32::MAX)).next().map(|&(_, tied)| tied)
    }

    fn forget_ties_of(&mut self, slot: u32) {
        for target in self.tied_to(slot) {
            Arc::make_mut(&mut self.ties).remove(&(target, slot));
        }
    }

    /// Undoes the ties from and to a node that is being removed.
    pub(super) fn untie(&mut self, slot: u32) {
        self.forget_ties_of(slot);
        while let Some(tied) = self.first_tied_to(slot) {
            Arc::make_mut(&mut self.ties).remove(&(slot, tied));
            self.mark_moved(tied);
        }
    }

    /// Whether the world transform of `slot` is computed from that of `source`.
    pub(super) fn depends_on(&self, slot: u32, source: u32) -> bool {
        if self.links[source].first_child == ROOT && self.first_tied_to(source).is_none() {
            return slot == source;
        }
        let (mut ahead, mut seen) = (vec![slot], HashSet::new());
        while let Some(start) = ahead.pop() {
            for above in self.lineage(start).take_while(|&above| seen.insert(above)) {
                if above == source {
                    return true;
                }
                ahead.extend(self.tied_to(above));
            }
        }
        false
    }
}
