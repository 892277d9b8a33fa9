//! The properties that every node has.

use std::sync::{Arc, LazyLock};

use glam::{Mat3, Quat, Vec3, Vec4};

use super::property::Accessor;
use super::ramp::{Column, Field};
use super::reads::Aspects;
use super::{Handle, NodeId, Property, Scene};
use crate::draw::Paint;

/// A property whose accessor all nodes share.
macro_rules! property {
    ($node:expr, $name:literal, $type:ty, $aspects:expr, $get:expr, $set:expr) => {
        property!($node, $name, $type, $aspects, $get, $set, None)
    };
    ($node:expr, $name:literal, $type:ty, $aspects:expr, $get:expr, $set:expr, $column:expr) => {{
        static ACCESSOR: LazyLock<Arc<Accessor<$type>>> = LazyLock::new(|| {
            let (name, aspects, is_whole_target) = ($name, $aspects, true);
            Arc::new(Accessor {
                name,
                aspects,
                is_whole_target,
                column: $column,
                get: Box::new($get),
                set: Box::new($set),
            })
        });
        Property { node: $node.into(), accessor: Arc::clone(&ACCESSOR) }
    }};
}

/// A property that is a number, or a vector of them, within a node's transform.
macro_rules! number {
    ($node:expr, $name:literal, $type:ty, $aspect:ident, $read:ident, $write:ident, |$own:ident| $place:expr, $column:expr) => {
        property!(
            $node,
            $name,
            $type,
            Aspects::$aspect,
            |scene, node| scene.$read(node, Aspects::$aspect).map(|$own| $place),
            |scene, node, value| match value.is_finite() {
                true => scene.$write(node, Aspects::$aspect, |$own| $place = value),
                false => scene.fail_not_finite(node, $name),
            },
            Some($column)
        )
    };
}

/// A setter that passes over a node that is gone, where `set` would record an error.
fn quietly<T>(set: fn(&mut Scene, NodeId, T)) -> impl Fn(&mut Scene, NodeId, T) {
    move |scene, node, value| {
        if scene.contains(node) {
            set(scene, node, value);
        }
    }
}

fn number_in(field: Field) -> Column<f32> {
    (field, |number| Vec4::splat(*number))
}

fn vector_in(field: Field) -> Column<Vec3> {
    (field, |vector| vector.extend(0.0))
}

const ROTATION: Column<Quat> = (Field::Rotation, |rotation| (*rotation).into());
const FRAME_SETTING: Aspects = Aspects::FRAME.and(Aspects::EXTRAS);

/// The properties that every node has. It is implemented for handles and ids.
pub trait NodeProperties: Into<NodeId> + Copy {
    /// Its position within its parent.
    fn position(self) -> Property<Vec3> {
        number!(
            self,
            "position",
            Vec3,
            POSITION,
            read_position,
            write_position,
            |own| *own,
            vector_in(Field::Position)
        )
    }

    /// The x of its position.
    fn x(self) -> Property<f32> {
        number!(
            self,
            "position.x",
            f32,
            X,
            read_position,
            write_position,
            |own| own.x,
            number_in(Field::PositionOn(0))
        )
    }

    /// The y of its position.
    fn y(self) -> Property<f32> {
        number!(
            self,
            "position.y",
            f32,
            Y,
            read_position,
            write_position,
            |own| own.y,
            number_in(Field::PositionOn(1))
        )
    }

    /// The z of its position.
    fn z(self) -> Property<f32> {
        number!(
            self,
            "position.z",
            f32,
            Z,
            read_position,
            write_position,
            |own| own.z,
            number_in(Field::PositionOn(2))
        )
    }

    /// Its rotation within its parent.
    fn rotation(self) -> Property<Quat> {
        number!(
            self,
            "rotation",
            Quat,
            ROTATION,
            read_appearance,
            write_appearance,
            |own| own.rotation,
            ROTATION
        )
    }

    /// Its scale on each axis.
    fn scale(self) -> Property<Vec3> {
        number!(
            self,
            "scale",
            Vec3,
            SCALE,
            read_appearance,
            write_appearance,
            |own| own.scale,
            vector_in(Field::Scale)
        )
    }

    /// Its scale across.
    fn scale_x(self) -> Property<f32> {
        number!(
            self,
            "scale.x",
            f32,
            SCALE_X,
            read_appearance,
            write_appearance,
            |own| own.scale.x,
            number_in(Field::ScaleOn(0))
        )
    }

    /// Its scale upward.
    fn scale_y(self) -> Property<f32> {
        number!(
            self,
            "scale.y",
            f32,
            SCALE_Y,
            read_appearance,
            write_appearance,
            |own| own.scale.y,
            number_in(Field::ScaleOn(1))
        )
    }

    /// Its scale in depth.
    fn scale_z(self) -> Property<f32> {
        number!(
            self,
            "scale.z",
            f32,
            SCALE_Z,
            read_appearance,
            write_appearance,
            |own| own.scale.z,
            number_in(Field::ScaleOn(2))
        )
    }

    /// All its shears as one matrix, which applies after its scale and before its rotation.
    fn shear(self) -> Property<Mat3> {
        property!(self, "shear", Mat3, FRAME_SETTING, Scene::shear, quietly(Scene::set_shear))
    }

    /// Its opacity, in 0..=1.
    fn opacity(self) -> Property<f32> {
        property!(
            self,
            "opacity",
            f32,
            Aspects::OPACITY,
            Scene::opacity,
            quietly(Scene::set_opacity),
            Some(number_in(Field::Opacity))
        )
    }

    /// Whether it is drawn.
    fn visible(self) -> Property<bool> {
        fn get(scene: &Scene, node: NodeId) -> Option<bool> {
            scene.contains(node).then(|| scene.is_visible(node))
        }
        property!(self, "visibility", bool, Aspects::VISIBLE, get, quietly(Scene::set_visible))
    }

    /// The node at which it aims: see [`Scene::set_aim`].
    fn aim(self) -> Property<Option<NodeId>> {
        fn get(scene: &Scene, node: NodeId) -> Option<Option<NodeId>> {
            Some(scene.extras_of(scene.slot(node)?).and_then(|extras| extras.aim))
        }
        fn set(scene: &mut Scene, node: NodeId, target: Option<NodeId>) {
            scene.set_aim(node, target.filter(|&target| scene.contains(target)));
        }
        property!(self, "aim", Option<NodeId>, FRAME_SETTING, get, quietly(set))
    }

    /// The node that it follows: see [`Scene::set_leader`].
    fn leader(self) -> Property<Option<NodeId>> {
        fn get(scene: &Scene, node: NodeId) -> Option<Option<NodeId>> {
            Some(scene.extras_of(scene.slot(node)?).and_then(|extras| extras.follow))
        }
        fn set(scene: &mut Scene, node: NodeId, target: Option<NodeId>) {
            scene.set_leader(node, target.filter(|&target| scene.contains(target)));
        }
        property!(self, "leader", Option<NodeId>, FRAME_SETTING, get, quietly(set))
    }
}

impl Scene {
    /// The [fill](super::GraphicObject::fill_paint) of each node that has one, among `group` and
    /// its descendants.
    pub fn fills(&self, group: impl Into<NodeId>) -> Vec<Property<Paint>> {
        fn get(scene: &Scene, node: NodeId) -> Option<Paint> {
            scene.object(scene.slot(node)?)?.fill_paint().cloned()
        }
        fn set(scene: &mut Scene, node: NodeId, paint: Paint) {
            let Some(slot) = scene.slot(node) else { return };
            scene.before_write(slot, Aspects::OBJECT);
            if let Some(object) = scene.objects[slot].get_mut() {
                object.set_fill_paint(paint);
            }
        }
        let slots = self.slot(group.into()).into_iter().flat_map(|top| self.subtree(top));
        let nodes =
            slots.filter_map(|slot| self.node_in(slot)).filter(|&node| get(self, node).is_some());
        nodes.map(|node| property!(node, "fill", Paint, Aspects::OBJECT, get, set)).collect()
    }
}

impl NodeProperties for NodeId {}
impl<T> NodeProperties for Handle<T> {}
