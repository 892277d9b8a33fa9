use glam::{Quat, Vec3};

use super::{Anchor, GraphicObject, Handle, NodeId, Scale, Scene};
use crate::draw::{FillRule, Path};
use crate::math::{Angle, IntoPosition, Transform};

/// Something that can be added to a scene: one object, or a recipe for a subtree.
///
/// Every [`GraphicObject`] is one. To build a subtree, spawn its top and add the parts to that.
pub trait Spawn {
    /// The object at the top.
    type Object: GraphicObject;

    /// Creates the nodes under `parent`, or as a root, and returns the top one.
    fn spawn(self, scene: &mut Scene, parent: Option<NodeId>) -> Handle<Self::Object>;
}

impl<T: GraphicObject> Spawn for T {
    type Object = T;

    fn spawn(self, scene: &mut Scene, parent: Option<NodeId>) -> Handle<T> {
        scene.insert(self, parent)
    }
}

/// Something to add, with the settings that its node starts with. [`Place`] makes one.
#[derive(Clone, Debug)]
#[must_use = "nothing is drawn until it is added to a scene"]
pub struct Placed<S> {
    inner: S,
    setting: Setting,
}

#[derive(Clone, Debug)]
enum Setting {
    Position(Vec3),
    Turn(Vec3, Angle),
    Rotation(Quat),
    Scale(Scale),
    Anchor(Anchor),
    Opacity(f32),
    Clip(Path),
    Hidden,
    Name(String),
}

impl Setting {
    fn apply(self, scene: &mut Scene, node: NodeId) {
        match self {
            Self::Position(position) => scene.reposition(node, position),
            Self::Turn(axis, angle) => scene.rotate(node, axis, angle),
            Self::Rotation(rotation) => {
                let transform = scene.transform(node).unwrap_or_default();
                scene.set_transform(node, Transform { rotation, ..transform });
            }
            Self::Scale(factor) => scene.scale(node, factor),
            Self::Anchor(anchor) => scene.set_anchor(node, anchor),
            Self::Opacity(opacity) => scene.set_opacity(node, opacity),
            Self::Clip(path) => scene.set_clip(node, Some((path, FillRule::NonZero))),
            Self::Hidden => scene.set_visible(node, false),
            Self::Name(name) => scene.set_name(node, &name),
        }
    }
}

impl<S: Spawn> Spawn for Placed<S> {
    type Object = S::Object;

    fn spawn(self, scene: &mut Scene, parent: Option<NodeId>) -> Handle<S::Object> {
        let node = self.inner.spawn(scene, parent);
        self.setting.apply(scene, node.id());
        node
    }
}

/// An object, bare or [`Placed`], whose own settings can still be changed.
pub trait Configure: Spawn + Sized {
    /// Changes the object, as in `.at(1.0, 0.0, 0.0).configure(|text| text.size(2.0))`.
    #[must_use]
    fn configure(self, change: impl FnOnce(Self::Object) -> Self::Object) -> Self;
}

impl<T: GraphicObject> Configure for T {
    fn configure(self, change: impl FnOnce(T) -> T) -> Self {
        change(self)
    }
}

impl<S: Configure> Configure for Placed<S> {
    fn configure(self, change: impl FnOnce(S::Object) -> S::Object) -> Self {
        Self { inner: self.inner.configure(change), ..self }
    }
}

/// Sets up the node of anything that can be added. A paint or a material may come before or after
/// these; an object's other settings come before them, or through [`Configure`].
pub trait Place: Spawn + Sized {
    /// Puts it at a position within its parent.
    fn at(self, x: f32, y: f32, z: f32) -> Placed<Self> {
        self.at_point([x, y, z])
    }

    /// Like [`at`](Self::at), from a vector.
    fn at_point<Kind>(self, position: impl IntoPosition<Kind>) -> Placed<Self> {
        Placed { inner: self, setting: Setting::Position(position.into_position()) }
    }

    /// Turns it about an axis of its parent, after any earlier turn.
    fn turned(self, axis: impl Into<Vec3>, angle: Angle) -> Placed<Self> {
        Placed { inner: self, setting: Setting::Turn(axis.into(), angle) }
    }

    /// Points its −Z axis, along which cameras look and lights shine, in `direction`.
    fn facing(self, direction: impl Into<Vec3>, up: impl Into<Vec3>) -> Placed<Self> {
        let (direction, up) = (direction.into(), up.into());
        let finite = direction.is_finite() && up.is_finite();
        let rotation = if finite { Transform::facing(direction, up) } else { Quat::NAN };
        Placed { inner: self, setting: Setting::Rotation(rotation) }
    }

    /// Multiplies its size.
    fn scaled(self, factor: impl Into<Scale>) -> Placed<Self> {
        Placed { inner: self, setting: Setting::Scale(factor.into()) }
    }

    /// Chooses the point of it that sits at its position.
    fn anchored(self, anchor: Anchor) -> Placed<Self> {
        Placed { inner: self, setting: Setting::Anchor(anchor) }
    }

    /// Sets its opacity, in 0..=1.
    fn faded(self, opacity: f32) -> Placed<Self> {
        Placed { inner: self, setting: Setting::Opacity(opacity) }
    }

    /// Shows only the part of it, and of its children, that is seen through `path`.
    fn clipped(self, path: Path) -> Placed<Self> {
        Placed { inner: self, setting: Setting::Clip(path) }
    }

    /// Starts it hidden.
    fn hidden(self) -> Placed<Self> {
        Placed { inner: self, setting: Setting::Hidden }
    }

    /// Names it, for [`Scene::find`] and for errors.
    fn named(self, name: impl Into<String>) -> Placed<Self> {
        Placed { inner: self, setting: Setting::Name(name.into()) }
    }
}

impl<S: Spawn> Place for S {}
