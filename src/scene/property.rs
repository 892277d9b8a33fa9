use std::fmt;
use std::sync::Arc;

use super::ramp::Column;
use super::reads::Aspects;
use super::{GraphicObject, Handle, NodeId, Scene};
use crate::error::{Error, Result};

/// One value of one node, which can be read, written and therefore animated.
///
/// ```
/// use kinora::prelude::*;
///
/// #[derive(Clone)]
/// struct Gauge { level: f32 }
/// # impl GraphicObject for Gauge { fn draw(&self, _: &mut Canvas) {} }
///
/// let mut scene = Scene::new();
/// let gauge = scene.add(Gauge { level: 0.0 });
/// let level = Property::of(gauge, "level", |g| g.level, |g, level| g.level = level);
/// level.write(&mut scene, 0.5);
/// assert_eq!(level.read(&scene), Some(0.5));
/// ```
pub struct Property<T> {
    pub(super) node: NodeId,
    pub(super) accessor: Arc<Accessor<T>>,
}

type Getter<T> = Box<dyn Fn(&Scene, NodeId) -> Option<T> + Send + Sync>;
type Setter<T> = Box<dyn Fn(&mut Scene, NodeId, T) + Send + Sync>;

/// A property of any node. Its getter and setter pass over a node that is gone.
pub(super) struct Accessor<T> {
    pub name: &'static str,
    /// What the setter may write.
    pub aspects: Aspects,
    /// The setter captures nothing, such as an index, so a node and the name say what it sets.
    pub is_whole_target: bool,
    pub column: Option<Column<T>>,
    pub get: Getter<T>,
    pub set: Setter<T>,
}

impl<T: 'static> Property<T> {
    /// A property of the object behind `handle`, from a getter and a setter.
    ///
    /// `name` is for errors, and tells apart the properties of one node: see [`Target`].
    pub fn of<O: GraphicObject>(
        handle: Handle<O>,
        name: &'static str,
        get: impl Fn(&O) -> T + Send + Sync + 'static,
        set: impl Fn(&mut O, T) + Send + Sync + 'static,
    ) -> Self {
        let accessor = Accessor {
            name,
            aspects: Aspects::OBJECT,
            is_whole_target: size_of_val(&set) == 0,
            column: None,
            get: Box::new(move |scene, node| scene.get(Handle::new(node)).map(&get)),
            set: Box::new(move |scene, node, value| {
                if let Some(object) = scene.get_mut(Handle::new(node)) {
                    set(object, value);
                }
            }),
        };
        Self { node: handle.id(), accessor: Arc::new(accessor) }
    }

    /// A property of `node` whose getter and setter go through the scene. They must touch no
    /// other node, and are called only while this one exists.
    pub fn new(
        node: impl Into<NodeId>,
        name: &'static str,
        get: impl Fn(&Scene) -> Option<T> + Send + Sync + 'static,
        set: impl Fn(&mut Scene, T) + Send + Sync + 'static,
    ) -> Self {
        let accessor = Accessor {
            name,
            aspects: Aspects::ALL,
            is_whole_target: false,
            column: None,
            get: Box::new(move |scene, node| scene.contains(node).then(|| get(scene))?),
            set: Box::new(move |scene, node, value| {
                if scene.contains(node) {
                    set(scene, value);
                }
            }),
        };
        Self { node: node.into(), accessor: Arc::new(accessor) }
    }

    /// Its value, unless the node is gone.
    #[inline]
    pub fn read(&self, scene: &Scene) -> Option<T> {
        scene.reads.through(self.accessor.name, || (self.accessor.get)(scene, self.node))
    }

    /// Its value, or the default of its type if the node is gone: for use in a derived value.
    pub fn get(&self, scene: &Scene) -> T
    where
        T: Default,
    {
        self.read(scene).unwrap_or_default()
    }

    /// Like [`read`](Self::read), with an [`Error::Stale`] in place of `None`: for use in `bind`.
    ///
    /// # Errors
    ///
    /// If the node is gone.
    pub fn require(&self, scene: &Scene) -> Result<T> {
        self.read(scene).ok_or_else(|| Error::Stale { what: self.describe(scene) })
    }

    /// Sets its value. If the node is gone nothing happens, so an animation may outlive its node.
    #[inline]
    pub fn write(&self, scene: &mut Scene, value: T) {
        (self.accessor.set)(scene, self.node, value);
    }

    /// Its node and name.
    pub fn target(&self) -> Target {
        Target::new(self.node, self.accessor.name)
    }

    /// Whether a write replaces all that its [`target`](Self::target) names, and nothing else.
    /// This is what a motion of it answers to `Motion::overwrites_target`.
    pub fn is_whole_target(&self) -> bool {
        self.accessor.is_whole_target
    }

    pub(crate) fn describe(&self, scene: &Scene) -> String {
        self.target().describe(scene)
    }
}

impl<T> Clone for Property<T> {
    fn clone(&self) -> Self {
        Self { node: self.node, accessor: Arc::clone(&self.accessor) }
    }
}

impl<T> fmt::Debug for Property<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Target::new(self.node, self.accessor.name).fmt(f)
    }
}

/// The node and property that a motion writes.
///
/// A name with a dot is a part of the name before the dot, as `position.x` is of `position`, and
/// the empty name stands for the whole node. `position and rotation` names both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    node: NodeId,
    name: &'static str,
}

impl Target {
    /// The property `name` of `node`.
    pub fn new(node: impl Into<NodeId>, name: &'static str) -> Self {
        Self { node: node.into(), name }
    }

    /// The node.
    pub fn node(self) -> NodeId {
        self.node
    }

    /// The property's name.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// How an error refers to it.
    pub(crate) fn describe(self, scene: &Scene) -> String {
        match self.name {
            "" => scene.describe_node(self.node),
            name => scene.describe_property(self.node, name),
        }
    }

    /// Whether writing one can change the other.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        let meets = |own| {
            other.name.split(" and ").any(|other| is_within(own, other) || is_within(other, own))
        };
        self.node == other.node && (self.name == other.name || self.name.split(" and ").any(meets))
    }

    /// Whether all that `other` names is part of what this names.
    pub(crate) fn covers(self, other: Self) -> bool {
        let covers = |part| self.name.split(" and ").any(|whole| is_within(part, whole));
        self.node == other.node && other.name.split(" and ").all(covers)
    }

    /// Whether it overlaps `other` by name, and not just by standing for the whole node.
    pub(crate) fn names_part_of(self, other: Self) -> bool {
        !self.name.is_empty() && self.overlaps(other)
    }
}

fn is_within(part: &str, whole: &str) -> bool {
    let rest = part.strip_prefix(whole);
    whole.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::super::NodeProperties;
    use super::super::testing::Probe;
    use super::*;

    #[test]
    fn a_property_outlives_its_node_quietly() {
        let mut scene = Scene::new();
        let node = scene.add(Probe::default());
        node.y().write(&mut scene, 2.0);
        assert_eq!(node.position().read(&scene), Some(Vec3::Y * 2.0));
        scene.remove(node);
        node.y().write(&mut scene, 3.0);
        node.opacity().write(&mut scene, 0.5);
        assert!(scene.take_error().is_ok() && node.y().require(&scene).is_err());
    }

    #[test]
    fn parts_overlap_their_whole_and_not_each_other() {
        let node = Scene::new().add(Probe::default());
        assert!(node.x().target().overlaps(node.position().target()));
        assert!(!node.x().target().overlaps(node.y().target()));
        assert!(!Target::new(node, "size").overlaps(Target::new(node, "sizes")));
    }
}
