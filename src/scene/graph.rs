//! The scene, and the shape of its tree.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use glam::Affine3A;
use slotmap::SlotMap;

use super::chunked::Chunked;
use super::derived::Derivations;
use super::handle::NodeKey;
use super::node::{Appearance, Extras, Links, Placement, ROOT};
use super::object::SharedObject;
use super::provisional::Provisional;
use super::reads::ReadLog;
use super::{GraphicObject, Handle, NodeId, Spawn};
use crate::error::{Error, Result};
use crate::time::FrameRate;

/// A tree of nodes, each holding one [`GraphicObject`] and its placement.
///
/// Reading through a stale handle gives `None`. Writing through one, or writing a number that is
/// not finite, changes nothing and records an error, which the engine returns from the call in
/// which it happened; without an engine, ask [`take_error`](Self::take_error).
///
/// ```
/// use kinora::prelude::*;
///
/// let mut scene = Scene::new();
/// let arm = scene.add(Composite.at(1.0, 0.0, 0.0));
/// let hand = scene.add_to(arm, Composite.at(0.0, 2.0, 0.0));
/// scene.displace(arm, Vec3::Z);
/// assert_eq!(scene.world_position(hand), Some(vec3(1.0, 2.0, 1.0)));
/// ```
#[derive(Clone)]
pub struct Scene {
    keys: Arc<SlotMap<NodeKey, ()>>,
    // One entry for each slot of `keys`, in tables that a checkpoint shares chunk by chunk.
    pub(super) placements: Chunked<Placement>,
    pub(super) appearances: Chunked<Appearance>,
    pub(super) links: Chunked<Links>,
    pub(super) extras: Chunked<Option<Arc<Extras>>>,
    pub(super) objects: Chunked<SharedObject>,
    /// The last object with no fields, such as a composite, which others of its type share.
    last_empty: SharedObject,
    /// The world transforms of eager nodes. It ends with the last of them.
    pub(super) worlds: Chunked<Affine3A>,
    /// Eager slots whose world transforms, and all that depend on them, are out of date.
    pub(super) moved: Vec<u32>,
    /// Pairs of a slot and one that aims at it or follows it.
    pub(super) ties: Arc<BTreeSet<(u32, u32)>>,
    pub(super) derivations: Derivations,
    pub(super) provisional: Provisional,
    pub(super) reads: ReadLog,
    removed: Option<Vec<NodeId>>,
    reshaped: bool,
    /// A wait for a key that is bound in this scene takes no time.
    pub(crate) skips_waits: bool,
    /// How long a wait that is skipped lasts, if it is to be seen. It then leaves a marker.
    pub(crate) wait_length: Option<crate::time::Time>,
    next_serial: u64,
    default_parent: Option<NodeId>,
    pub(crate) size: [u32; 2],
    pub(crate) frame_rate: FrameRate,
    /// With the node whose object it is about, which may yet be given a name.
    error: Option<Box<(Error, Option<NodeId>)>>,
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        let mut scene = Self {
            keys: Arc::default(),
            placements: Chunked::default(),
            appearances: Chunked::default(),
            links: Chunked::default(),
            extras: Chunked::default(),
            objects: Chunked::default(),
            last_empty: SharedObject::default(),
            worlds: Chunked::default(),
            moved: Vec::new(),
            ties: Arc::default(),
            derivations: Derivations::default(),
            provisional: Provisional::default(),
            reads: ReadLog::default(),
            removed: None,
            reshaped: false,
            skips_waits: false,
            wait_length: None,
            next_serial: 1,
            default_parent: None,
            size: [1280, 720],
            frame_rate: FrameRate::default(),
            error: None,
        };
        scene.clear_slot(ROOT);
        scene
    }

    /// Adds an object in front of those already there. On a stage, it joins the default layer.
    pub fn add<S: Spawn>(&mut self, spawn: S) -> Handle<S::Object> {
        spawn.spawn(self, self.default_parent)
    }

    /// Adds an object as the last child of `parent`, which may be a layer.
    pub fn add_to<S: Spawn>(&mut self, parent: impl Into<NodeId>, spawn: S) -> Handle<S::Object> {
        spawn.spawn(self, Some(parent.into()))
    }

    pub(super) fn insert<T: GraphicObject>(
        &mut self,
        object: T,
        parent: Option<NodeId>,
    ) -> Handle<T> {
        let (checked, needs_refresh) = (object.check(), object.needs_refresh());
        let object = SharedObject::new(object, &mut self.last_empty);
        Handle::new(self.insert_shared(object, checked, needs_refresh, parent))
    }

    fn insert_shared(
        &mut self,
        object: SharedObject,
        checked: Result<()>,
        needs_refresh: bool,
        parent: Option<NodeId>,
    ) -> NodeId {
        let id =
            NodeId { key: Arc::make_mut(&mut self.keys).insert(()), serial: self.new_serial() };
        let slot = id.slot();
        let checked = checked
            .map_err(|error| _ = self.error.get_or_insert_with(|| Box::new((error, Some(id)))));
        self.clear_slot(slot);
        // An object that fails its check stays reachable, but is never asked to draw nonsense.
        let visible = checked.is_ok();
        self.placements[slot] =
            Placement { serial: id.serial, needs_refresh, visible, ..Placement::FREE };
        self.links[slot].key = Some(id.key);
        self.objects[slot] = object;
        let parent = parent.and_then(|parent| self.slot_or_fail(parent));
        self.link(slot, parent.unwrap_or(ROOT), ROOT);
        if needs_refresh {
            self.make_eager(slot);
        }
        id
    }

    fn clear_slot(&mut self, slot: u32) {
        self.placements.put(slot, Placement::FREE);
        self.appearances.put(slot, Appearance::PLAIN);
        self.links.put(slot, Links::default());
        self.extras.put(slot, None);
        self.objects.put(slot, SharedObject::default());
    }

    /// Removes a node and its descendants. An endless animation ends once all its nodes are gone;
    /// any other goes on, to no effect.
    pub fn remove(&mut self, node: impl Into<NodeId>) {
        let Some(top) = self.slot_or_fail(node.into()) else { return };
        let doomed: Vec<u32> = self.subtree(top).collect();
        self.unlink(top);
        for slot in doomed {
            self.withdraw_from(slot);
            self.untie(slot);
            self.derivations.forget(slot);
            if let Some(id) = self.node_in(slot) {
                Arc::make_mut(&mut self.keys).remove(id.key);
                self.removed.iter_mut().for_each(|removed| removed.push(id));
            }
            self.clear_slot(slot);
        }
        if self.moved.len() > 2 * self.placements.len() {
            self.settle();
        }
    }

    /// Makes `node` the last child of `parent`, keeping its placement relative to its parent.
    pub fn reparent(&mut self, node: impl Into<NodeId>, parent: impl Into<NodeId>) {
        if let Some((slot, parent)) = self.slots_or_fail(node.into(), parent.into()) {
            self.relink(slot, parent, ROOT);
        }
    }

    /// Puts `node` just behind `sibling` in the drawing order, under the same parent.
    pub fn move_behind(&mut self, node: impl Into<NodeId>, sibling: impl Into<NodeId>) {
        match self.slots_or_fail(node.into(), sibling.into()) {
            Some((slot, next)) if slot != next => self.relink(slot, self.links[next].parent, next),
            _ => {}
        }
    }

    /// Puts `node` in front of its siblings in the drawing order.
    pub fn move_to_front(&mut self, node: impl Into<NodeId>) {
        if let Some(slot) = self.slot_or_fail(node.into()) {
            self.relink(slot, self.links[slot].parent, ROOT);
        }
    }

    fn relink(&mut self, slot: u32, parent: u32, next: u32) {
        if self.depends_on(parent, slot) {
            let problem = "cannot hang from a node whose place depends on its own";
            return self.fail(Error::invalid(self.describe(slot), problem));
        }
        if self.links[slot].parent != parent && self.extras_of(slot).is_some() {
            self.extras_mut(slot).socket = None;
        }
        self.unlink(slot);
        self.link(slot, parent, next);
        self.reshaped = true;
        if self.placements[slot].is(Placement::EAGER) {
            self.make_eager(parent);
            self.mark_moved(slot);
        }
    }

    fn link(&mut self, slot: u32, parent: u32, next: u32) {
        let previous = match next {
            ROOT => std::mem::replace(&mut self.links[parent].last_child, slot),
            _ => std::mem::replace(&mut self.links[next].previous, slot),
        };
        match previous {
            ROOT => self.links[parent].first_child = slot,
            _ => self.links[previous].next = slot,
        }
        self.links[slot] = Links { parent, previous, next, ..self.links[slot] };
    }

    fn unlink(&mut self, slot: u32) {
        let Links { parent, previous, next, .. } = self.links[slot];
        match previous {
            ROOT => self.links[parent].first_child = next,
            _ => self.links[previous].next = next,
        }
        match next {
            ROOT => self.links[parent].last_child = previous,
            _ => self.links[next].previous = previous,
        }
    }

    /// The slot after `slot` in a depth-first walk below `top`, leaving out its children unless
    /// `descend` is set.
    pub(super) fn walk_on(&self, mut slot: u32, top: u32, descend: bool) -> Option<u32> {
        if descend && self.links[slot].first_child != ROOT {
            return Some(self.links[slot].first_child);
        }
        while slot != top {
            match self.links[slot] {
                Links { next: ROOT, parent, .. } => slot = parent,
                Links { next, .. } => return Some(next),
            }
        }
        None
    }

    /// `top` and its descendants, parents first.
    pub(super) fn subtree(&self, top: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(top), move |&slot| self.walk_on(slot, top, true))
    }

    /// `slot` and its ancestors, nearest first.
    pub(super) fn lineage(&self, slot: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(slot), |&slot| Some(self.links[slot].parent))
            .take_while(|&slot| slot != ROOT)
    }

    /// Records an error, which the engine returns from its current call. The first one is kept.
    pub fn fail(&mut self, error: Error) {
        self.error.get_or_insert_with(|| Box::new((error, None)));
    }

    /// Returns the recorded error, if there is one, and forgets it.
    ///
    /// # Errors
    ///
    /// The first one that was recorded since this was last called.
    pub fn take_error(&mut self) -> Result<()> {
        match self.error.take().map(|error| *error) {
            None => Ok(()),
            Some((Error::Invalid { what, problem }, Some(node))) => {
                Err(Error::invalid(what, format!("{problem}, in {}", self.describe_object(node))))
            }
            Some((error, _)) => Err(error),
        }
    }

    /// Sets the node under which [`Scene::add`] puts things.
    pub(crate) fn set_default_parent(&mut self, parent: NodeId) {
        self.default_parent = Some(parent);
    }

    /// Starts to list the nodes that are removed, for [`pop_removed`](Self::pop_removed).
    pub(crate) fn log_removals(&mut self) {
        self.removed.get_or_insert_default();
    }

    pub(crate) fn pop_removed(&mut self) -> Option<NodeId> {
        self.removed.as_mut()?.pop()
    }

    /// Whether any node has been moved within the tree since this was last asked.
    pub(crate) fn take_reshaped(&mut self) -> bool {
        std::mem::take(&mut self.reshaped)
    }

    pub(crate) fn new_serial(&mut self) -> u64 {
        self.next_serial += 1;
        self.next_serial - 1
    }

    /// Moves on to a block of serials of their own, for everything made after an outside edit.
    /// Edits are numbered outside checkpoints, so two futures never share a serial, while a
    /// replay hands out the same ones again.
    pub(crate) fn enter_epoch(&mut self, epoch: u64) {
        self.next_serial = epoch << 32;
    }

    /// A copy that shares everything with this scene until one of them writes.
    pub(crate) fn snapshot(&mut self) -> Self {
        self.freeze();
        Self { error: None, ..self.clone() }
    }

    /// Makes a clone cheap.
    pub(crate) fn freeze(&mut self) {
        self.placements.freeze();
        self.appearances.freeze();
        self.links.freeze();
        self.extras.freeze();
        self.objects.freeze();
        self.worlds.freeze();
    }

    /// Takes its own copy of what motions write, so that playing allocates nothing.
    pub(crate) fn thaw(&mut self) {
        self.placements.thaw();
        self.appearances.thaw();
        self.worlds.thaw();
        self.moved.reserve(2 * self.worlds.len());
        for slot in 0..self.objects.len() as u32 {
            if self.objects[slot].get().is_some_and(|object| object.bytes() > 0) {
                self.objects[slot].get_mut();
            }
        }
    }

    /// Becomes equal to `source`, reusing its own memory. A recorded error stays.
    pub(crate) fn restore(&mut self, source: &Self) {
        self.keys.clone_from(&source.keys);
        self.placements.restore(&source.placements);
        self.appearances.restore(&source.appearances);
        self.links.restore(&source.links);
        self.extras.restore(&source.extras);
        self.objects.restore_with(&source.objects, SharedObject::restore);
        self.worlds.restore(&source.worlds);
        self.moved.clone_from(&source.moved);
        self.ties.clone_from(&source.ties);
        self.derivations.restore(&source.derivations);
        self.provisional.restore(&source.provisional);
        self.removed.clone_from(&source.removed);
        self.reshaped = source.reshaped;
        (self.skips_waits, self.wait_length) = (source.skips_waits, source.wait_length);
        self.next_serial = source.next_serial;
        self.default_parent = source.default_parent;
        self.size = source.size;
        self.frame_rate = source.frame_rate;
    }

    /// The bytes that this scene holds and `other` does not.
    pub(crate) fn bytes_beyond(&self, other: &Self) -> usize {
        let keys = if Arc::ptr_eq(&self.keys, &other.keys) { 0 } else { self.keys.capacity() * 8 };
        let extras = |own: &Option<Arc<Extras>>, twin: Option<&Option<Arc<Extras>>>| match own {
            Some(own) if !matches!(twin, Some(Some(twin)) if Arc::ptr_eq(own, twin)) => {
                size_of::<Extras>()
            }
            _ => 0,
        };
        keys + size_of_val(&self.moved[..])
            + self.placements.bytes_beyond(&other.placements, |_, _| 0)
            + self.appearances.bytes_beyond(&other.appearances, |_, _| 0)
            + self.links.bytes_beyond(&other.links, |_, _| 0)
            + self.extras.bytes_beyond(&other.extras, extras)
            + self.objects.bytes_beyond(&other.objects, SharedObject::bytes_beyond)
            + self.worlds.bytes_beyond(&other.worlds, |_, _| 0)
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("nodes", &self.nodes().count()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::Probe;
    use super::*;

    #[test]
    fn a_removed_subtree_is_stale_even_once_its_slots_are_reused() {
        let mut scene = Scene::new();
        let parent = scene.add(Probe::default());
        let child = scene.add_to(parent, Probe::default());
        scene.remove(parent);
        let others = [(); 2].map(|()| scene.add(Probe::default()));
        assert!(scene.get(parent).is_none() && scene.get(child).is_none());
        assert_eq!(scene.roots().collect::<Vec<_>>(), others.map(Handle::id));
        assert!(scene.take_error().is_ok());
        scene.displace(child, [1.0, 0.0, 0.0]);
        assert!(matches!(scene.take_error(), Err(Error::Stale { .. })));
    }

    #[test]
    fn a_handle_from_an_abandoned_future_finds_nothing() {
        let mut scene = Scene::new();
        let checkpoint = scene.snapshot();
        let mut add_in = |epoch| {
            scene.restore(&checkpoint);
            scene.enter_epoch(epoch);
            scene.add(Probe::default())
        };
        let (first, replayed, second) = (add_in(1), add_in(1), add_in(2));
        assert_eq!((first, first.id().key), (replayed, second.id().key));
        assert!(!scene.contains(first) && scene.contains(second));
    }

    #[test]
    fn siblings_can_be_reordered_but_cycles_are_refused() {
        let mut scene = Scene::new();
        let [a, b, c] = [(); 3].map(|()| scene.add(Probe::default()).id());
        scene.move_behind(c, a);
        scene.move_to_front(a);
        assert_eq!(scene.roots().collect::<Vec<_>>(), [c, b, a]);
        scene.reparent(b, a);
        scene.reparent(a, b);
        assert!(scene.take_error().is_err());
        assert_eq!((scene.parent(b), scene.parent(a)), (Some(a), None));
    }

    #[test]
    fn a_snapshot_is_untouched_by_later_writes() {
        let mut scene = Scene::new();
        let probe = scene.add(Probe::default());
        let before = scene.snapshot();
        scene.get_mut(probe).unwrap().value = 5.0;
        assert_eq!(before.get(probe).unwrap().value, 0.0);
        scene.restore(&before);
        assert_eq!(scene.get(probe).unwrap().value, 0.0);
    }
}
