//! Finding nodes and reaching their objects.

use std::any::Any;
use std::sync::Arc;

use super::node::{Extras, ROOT};
use super::object::AnyObject;
use super::reads::Aspects;
use super::{GraphicObject, Handle, NodeId, Scene};
use crate::draw::{DrawList, FillRule, Path};
use crate::error::{Error, Result, short_type_name};
use crate::time::FrameRate;

impl Scene {
    /// Whether the node exists.
    pub fn contains(&self, node: impl Into<NodeId>) -> bool {
        self.slot(node.into()).is_some()
    }

    /// The object behind a handle.
    pub fn get<T: GraphicObject>(&self, handle: Handle<T>) -> Option<&T> {
        self.any_object(handle.id())?.downcast_ref()
    }

    // Generic functions are compiled for each type in each program, so they leave the work to these.
    #[inline(never)]
    fn any_object(&self, node: NodeId) -> Option<&dyn Any> {
        Some(self.object(self.slot(node)?)?)
    }

    #[inline(never)]
    fn any_object_mut(&mut self, node: NodeId) -> Option<&mut dyn Any> {
        let slot = self.slot(node)?;
        self.before_write(slot, Aspects::OBJECT);
        Some(self.objects[slot].get_mut()?)
    }

    /// The object behind a handle, to change its own shape.
    pub fn get_mut<T: GraphicObject>(&mut self, handle: Handle<T>) -> Option<&mut T> {
        self.any_object_mut(handle.id())?.downcast_mut()
    }

    /// Like [`get`](Self::get), with an [`Error::Stale`] in place of `None`: for use in `bind`.
    ///
    /// # Errors
    ///
    /// If the node is gone.
    pub fn require<T: GraphicObject>(&self, handle: Handle<T>) -> Result<&T> {
        self.get(handle).ok_or_else(|| Error::Stale {
            what: format!("the {} in {handle:?}", short_type_name::<T>()),
        })
    }

    /// A typed handle to the node, if its object is a `T`.
    pub fn downcast<T: GraphicObject>(&self, node: impl Into<NodeId>) -> Option<Handle<T>> {
        let node = node.into();
        (self.objects[self.slot(node)?].get()? as &dyn Any).is::<T>().then(|| Handle::new(node))
    }

    /// The nodes that have no parent, back to front. On a stage, these are layers and folders.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.siblings_from(self.links[ROOT].first_child)
    }

    /// A node's children, back to front.
    pub fn children(&self, node: impl Into<NodeId>) -> impl Iterator<Item = NodeId> {
        self.siblings_from(self.slot(node.into()).map_or(ROOT, |s| self.links[s].first_child))
    }

    fn siblings_from(&self, first: u32) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(first), |&slot| Some(self.links[slot].next))
            .map_while(|slot| self.node_in(slot))
    }

    /// Every node, parents first, back to front.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.subtree(ROOT).filter_map(|slot| self.node_in(slot))
    }

    /// A node's parent.
    pub fn parent(&self, node: impl Into<NodeId>) -> Option<NodeId> {
        self.node_in(self.links[self.slot(node.into())?].parent)
    }

    /// A node's name, if it has been given one.
    pub fn name(&self, node: impl Into<NodeId>) -> Option<&str> {
        self.extras_of(self.slot(node.into())?)?.name.as_deref()
    }

    /// Names a node. Names need not be unique.
    pub fn set_name(&mut self, node: impl Into<NodeId>, name: &str) {
        if let Some(slot) = self.slot_or_fail(node.into()) {
            self.extras_mut(slot).name = Some(name.into());
        }
    }

    /// The first node of this name among `within` and its descendants.
    ///
    /// # Errors
    ///
    /// If `within` is gone, or no node has that name. The error lists the names that there are.
    pub fn find(&self, within: impl Into<NodeId>, name: &str) -> Result<NodeId> {
        let within = within.into();
        let top = self.slot(within).ok_or_else(|| stale(within))?;
        let nodes = || self.subtree(top).filter_map(|slot| self.node_in(slot));
        nodes().find(|&node| self.name(node) == Some(name)).ok_or_else(|| {
            Error::unknown_name("node", name, nodes().filter_map(|node| self.name(node)))
        })
    }

    /// The width and height, in pixels, at which the scene is meant to be shown.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The rate at which the scene is animated.
    pub fn frame_rate(&self) -> FrameRate {
        self.frame_rate
    }

    #[inline]
    pub(super) fn slot(&self, node: NodeId) -> Option<u32> {
        let slot = node.slot();
        (self.placements.get(slot)?.serial == node.serial).then_some(slot)
    }

    /// Starts to bring the node in a slot into the cache.
    #[inline]
    pub(crate) fn prefetch(&self, slot: u32) {
        self.placements.get(slot).map(crate::math::processor::prefetch);
    }

    /// The node in a slot, unless that is free.
    pub(super) fn node_in(&self, slot: u32) -> Option<NodeId> {
        Some(NodeId { key: self.links[slot].key?, serial: self.placements[slot].serial })
    }

    pub(super) fn slot_or_fail(&mut self, node: NodeId) -> Option<u32> {
        let slot = self.slot(node);
        if slot.is_none() {
            self.fail(stale(node));
        }
        slot
    }

    pub(super) fn slots_or_fail(&mut self, a: NodeId, b: NodeId) -> Option<(u32, u32)> {
        self.slot_or_fail(a).zip(self.slot_or_fail(b))
    }

    #[inline]
    pub(super) fn object(&self, slot: u32) -> Option<&dyn AnyObject> {
        self.reads.note(slot, Aspects::OBJECT);
        self.objects[slot].get()
    }

    #[inline]
    pub(super) fn extras_of(&self, slot: u32) -> Option<&Extras> {
        self.reads.note(slot, Aspects::EXTRAS);
        self.extras[slot].as_deref()
    }

    pub(super) fn extras_mut(&mut self, slot: u32) -> &mut Extras {
        self.before_write(slot, Aspects::EXTRAS);
        Arc::make_mut(self.extras[slot].get_or_insert_default())
    }

    /// One of the sockets of a node's object, in the node's coordinates.
    pub(crate) fn socket_of(&self, node: NodeId, index: usize) -> Option<glam::Affine3A> {
        self.object(self.slot(node)?)?.socket(index)
    }

    /// Records a node's own object alone, where it is in the world.
    pub(crate) fn draw_object(&self, node: NodeId, list: &mut DrawList) {
        if let Some((object, world)) =
            self.slot(node).and_then(|slot| self.object(slot)).zip(self.world(node))
        {
            super::Canvas::new(list).transformed(world, |canvas| object.draw(canvas));
        }
    }

    /// The path to which a node and its descendants are clipped.
    pub(crate) fn clip_path(&self, node: NodeId) -> Option<&(Path, FillRule)> {
        self.extras_of(self.slot(node)?)?.clip.as_ref()
    }

    /// How an error refers to the node in `slot`.
    pub(super) fn describe(&self, slot: u32) -> String {
        match self.extras_of(slot).and_then(|extras| extras.name.as_deref()) {
            Some(name) => format!("node {name:?}"),
            None => format!("node {slot}"),
        }
    }

    /// Like [`describe_node`](Self::describe_node), with the type of its object.
    pub(crate) fn describe_object(&self, node: NodeId) -> String {
        let object = self.slot(node).and_then(|slot| self.objects[slot].get());
        format!(
            "the {} of {}",
            object.map_or("object", |object| object.type_name()),
            self.describe_node(node)
        )
    }

    /// How an error refers to a node.
    pub(crate) fn describe_node(&self, node: NodeId) -> String {
        self.slot(node).map_or_else(|| format!("{node:?}"), |slot| self.describe(slot))
    }

    /// How an error refers to one property of a node.
    pub(crate) fn describe_property(&self, node: NodeId, property: &str) -> String {
        format!("the {property} of {}", self.describe_node(node))
    }
}

fn stale(node: NodeId) -> Error {
    Error::Stale { what: format!("{node:?}") }
}

#[cfg(test)]
mod tests {
    use super::super::Place;
    use super::super::testing::Probe;
    use super::*;

    #[test]
    fn a_wrong_name_lists_the_right_ones() {
        let mut scene = Scene::new();
        let body = scene.add(Probe::default().named("body"));
        let arm = scene.add_to(body, Probe::default().named("arm"));
        assert_eq!(scene.downcast(scene.find(body, "arm").unwrap()), Some(arm));
        let message = scene.find(body, "leg").unwrap_err().to_string();
        assert_eq!(message, "there is no node \"leg\"; choose from body, arm");
    }
}
