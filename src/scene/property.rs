use std::fmt;
use std::sync::Arc;

use glam::{Mat3, Quat, Vec3};

use super::{Field, GraphicObject, Handle, NodeId, Scene};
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
    target: Target,
    access: Access<T>,
}

enum Access<T> {
    Plain(fn(&Scene, NodeId) -> Option<T>, fn(&mut Scene, NodeId, T)),
    Shared(Arc<dyn Accessor<T>>),
}

trait Accessor<T>: Send + Sync {
    fn read(&self, scene: &Scene) -> Option<T>;
    fn write(&self, scene: &mut Scene, value: T);
}

impl<T, G, S> Accessor<T> for (G, S)
where
    G: Fn(&Scene) -> Option<T> + Send + Sync,
    S: Fn(&mut Scene, T) + Send + Sync,
{
    fn read(&self, scene: &Scene) -> Option<T> {
        self.0(scene)
    }

    fn write(&self, scene: &mut Scene, value: T) {
        self.1(scene, value);
    }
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
        let write = move |scene: &mut Scene, value| {
            if let Some(object) = scene.get_mut(handle) {
                set(object, value);
            }
        };
        Self::new(handle, name, move |scene| scene.get(handle).map(&get), write)
    }

    /// A property of `node` whose getter and setter go through the scene. They must touch no
    /// other node, and are called only while this one exists.
    pub fn new(
        node: impl Into<NodeId>,
        name: &'static str,
        get: impl Fn(&Scene) -> Option<T> + Send + Sync + 'static,
        set: impl Fn(&mut Scene, T) + Send + Sync + 'static,
    ) -> Self {
        Self { target: Target::new(node, name), access: Access::Shared(Arc::new((get, set))) }
    }

    fn plain(
        node: impl Into<NodeId>,
        name: &'static str,
        get: fn(&Scene, NodeId) -> Option<T>,
        set: fn(&mut Scene, NodeId, T),
    ) -> Self {
        Self { target: Target::new(node, name), access: Access::Plain(get, set) }
    }

    /// Its value, unless the node is gone.
    pub fn read(&self, scene: &Scene) -> Option<T> {
        match &self.access {
            Access::Plain(get, _) => get(scene, self.target.node),
            Access::Shared(shared) => {
                scene.contains(self.target.node).then(|| shared.read(scene))?
            }
        }
    }

    /// Like [`read`](Self::read), with an [`Error::Stale`] in place of `None`: for use in `bind`.
    pub fn require(&self, scene: &Scene) -> Result<T> {
        self.read(scene).ok_or_else(|| Error::Stale { what: self.describe(scene) })
    }

    /// Sets its value. If the node is gone nothing happens, so an animation may outlive its node.
    #[inline]
    pub fn write(&self, scene: &mut Scene, value: T) {
        match &self.access {
            Access::Plain(_, set) => set(scene, self.target.node, value),
            Access::Shared(shared) if scene.contains(self.target.node) => {
                shared.write(scene, value)
            }
            Access::Shared(_) => {}
        }
    }

    /// Its node and name.
    pub fn target(&self) -> Target {
        self.target
    }

    /// Which of a node's own numbers it is, if it is one.
    pub(crate) fn field(&self) -> Option<Field> {
        Some(match (&self.access, self.target.name) {
            (Access::Shared(_), _) => return None,
            (_, "position") => Field::Position,
            (_, "position.x") => Field::X,
            (_, "position.y") => Field::Y,
            (_, "position.z") => Field::Z,
            (_, "scale") => Field::Scale,
            (_, "scale.x") => Field::ScaleX,
            (_, "scale.y") => Field::ScaleY,
            (_, "scale.z") => Field::ScaleZ,
            (_, "opacity") => Field::Opacity,
            _ => return None,
        })
    }

    pub(crate) fn describe(&self, scene: &Scene) -> String {
        scene.describe_property(self.target.node, self.target.name)
    }
}

impl<T> Clone for Property<T> {
    fn clone(&self) -> Self {
        let access = match &self.access {
            Access::Plain(get, set) => Access::Plain(*get, *set),
            Access::Shared(shared) => Access::Shared(Arc::clone(shared)),
        };
        Self { target: self.target, access }
    }
}

impl<T> fmt::Debug for Property<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.target.fmt(f)
    }
}

/// The node and property that a motion writes.
///
/// A name with a dot is a part of the name before the dot, as `position.x` is of `position`, and
/// the empty name stands for the whole node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    /// Whether writing one can change the other.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        let within = |part: &str, whole: &str| {
            let rest = part.strip_prefix(whole);
            whole.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.node == other.node && (within(self.name, other.name) || within(other.name, self.name))
    }
}

/// The property for one field of a node's transform.
macro_rules! transform_field {
    ($node:expr, $name:literal, $($field:ident).+) => {
        Property::plain(
            $node,
            $name,
            |scene, node| Some(scene.transform(node)?.$($field).+),
            |scene, node, value| match value.is_finite() {
                true => scene.write_transform(node, |transform| transform.$($field).+ = value),
                false => scene.fail_not_finite(node, $name),
            },
        )
    };
}

/// The properties that every node has. It is implemented for handles and ids.
pub trait NodeProperties: Into<NodeId> + Copy {
    /// Its position within its parent.
    fn position(self) -> Property<Vec3> {
        transform_field!(self, "position", position)
    }

    /// The x of its position.
    fn x(self) -> Property<f32> {
        transform_field!(self, "position.x", position.x)
    }

    /// The y of its position.
    fn y(self) -> Property<f32> {
        transform_field!(self, "position.y", position.y)
    }

    /// The z of its position.
    fn z(self) -> Property<f32> {
        transform_field!(self, "position.z", position.z)
    }

    /// Its rotation within its parent.
    fn rotation(self) -> Property<Quat> {
        transform_field!(self, "rotation", rotation)
    }

    /// Its scale on each axis.
    fn scale(self) -> Property<Vec3> {
        transform_field!(self, "scale", scale)
    }

    /// Its scale across.
    fn scale_x(self) -> Property<f32> {
        transform_field!(self, "scale.x", scale.x)
    }

    /// Its scale upward.
    fn scale_y(self) -> Property<f32> {
        transform_field!(self, "scale.y", scale.y)
    }

    /// Its scale in depth.
    fn scale_z(self) -> Property<f32> {
        transform_field!(self, "scale.z", scale.z)
    }

    /// All its shears as one matrix, which applies after its scale and before its rotation.
    fn shear(self) -> Property<Mat3> {
        Property::plain(self, "shear", Scene::shear, |scene, node, shear| {
            if scene.contains(node) {
                scene.set_shear(node, shear);
            }
        })
    }

    /// Its opacity, in 0..=1.
    fn opacity(self) -> Property<f32> {
        Property::plain(self, "opacity", Scene::opacity, |scene, node, opacity| {
            if scene.contains(node) {
                scene.set_opacity(node, opacity);
            }
        })
    }

    /// Whether it is drawn.
    fn visible(self) -> Property<bool> {
        let get = |scene: &Scene, node| scene.contains(node).then(|| scene.is_visible(node));
        Property::plain(self, "visibility", get, |scene, node, visible| {
            if scene.contains(node) {
                scene.set_visible(node, visible);
            }
        })
    }

    /// The node at which it aims: see [`Scene::set_aim`].
    fn aim(self) -> Property<Option<NodeId>> {
        let get =
            |scene: &Scene, node| Some(scene.extras_of(scene.slot(node)?).and_then(|e| e.aim));
        Property::plain(self, "aim", get, |scene, node, target| {
            if scene.contains(node) {
                scene.set_aim(node, target.filter(|&target| scene.contains(target)));
            }
        })
    }

    /// The node that it follows: see [`Scene::set_leader`].
    fn leader(self) -> Property<Option<NodeId>> {
        let get =
            |scene: &Scene, node| Some(scene.extras_of(scene.slot(node)?).and_then(|e| e.follow));
        Property::plain(self, "leader", get, |scene, node, target| {
            if scene.contains(node) {
                scene.set_leader(node, target.filter(|&target| scene.contains(target)));
            }
        })
    }
}

impl NodeProperties for NodeId {}
impl<T> NodeProperties for Handle<T> {}

#[cfg(test)]
mod tests {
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
