use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use slotmap::Key;

slotmap::new_key_type! { pub(crate) struct NodeKey; }

/// A node of a [`Scene`](super::Scene), whatever its object's type.
///
/// Once the node is removed, or rewound out of existence, its id is stale: it finds nothing, and
/// never another node.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId {
    /// Restoring a checkpoint makes the slotmap hand out old keys again; serials are not reused.
    pub(crate) serial: u64,
    pub(crate) key: NodeKey,
}

impl NodeId {
    /// The node's place in the scene's tables: the index that slotmap packs in a key's low half.
    #[inline]
    pub(crate) fn slot(self) -> u32 {
        self.key.data().as_ffi() as u32
    }
}

impl fmt::Debug for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "node {}", self.slot())
    }
}

/// A node whose object is a `T`. It converts to a [`NodeId`], and goes stale in the same way.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut scene = Scene::new();
/// let dot = scene.add(Circle::new(1.0));
/// assert_eq!(scene.get(dot).map(Circle::radius), Some(1.0));
/// scene.remove(dot);
/// assert!(scene.get(dot).is_none());
/// ```
pub struct Handle<T> {
    id: NodeId,
    object: PhantomData<fn() -> T>,
}

impl<T> Handle<T> {
    pub(crate) fn new(id: NodeId) -> Self {
        Self { id, object: PhantomData }
    }

    /// The node without its type.
    #[inline]
    pub fn id(self) -> NodeId {
        self.id
    }
}

impl<T> From<Handle<T>> for NodeId {
    #[inline]
    fn from(handle: Handle<T>) -> Self {
        handle.id
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.fmt(f)
    }
}
