//! One joint of a model in a scene, and its properties.

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::animation::{Animation, AnimationObject, Frame, FrameState};
use crate::error::{Error, Result, ensure_finite};
use crate::graphics::rig::Spot;
use crate::graphics::{Constraint, Model, NameOrIndex};
use crate::scene::{Handle, NodeId, NodeProperties, Property, Scene};
use crate::time::Length;

/// A joint, or any other node, of a [`Model`] in a scene. [`Handle::joint`] finds one.
///
/// Its properties are written over what the clips give, and stay until a clip that animates them
/// is played on the whole body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Joint {
    model: Handle<Model>,
    index: usize,
}

impl Handle<Model> {
    /// One of the model's nodes, or an error that lists them.
    pub fn joint(self, scene: &Scene, node: impl Into<NameOrIndex>) -> Result<Joint> {
        Ok(Joint { model: self, index: scene.require(self)?.find_node(node)? })
    }
}

impl Joint {
    /// Its index in its model, which is also its socket for [`Scene::attach`].
    pub fn index(self) -> usize {
        self.index
    }

    /// From its coordinates to the world's, unless the model is gone.
    pub fn world(self, scene: &Scene) -> Option<Affine3A> {
        Some(scene.world(self.model)? * scene.get(self.model)?.node_transform(self.index).ok()?)
    }

    /// Its position within its parent.
    pub fn position(self) -> Property<Vec3> {
        self.placement("pose.joint position", Spot::Position, Vec4::truncate, |to| to.extend(0.0))
    }

    /// Its rotation within its parent.
    pub fn rotation(self) -> Property<Quat> {
        self.placement("pose.joint rotation", Spot::Rotation, Quat::from_vec4, Vec4::from)
    }

    /// Its scale on each axis.
    pub fn scale(self) -> Property<Vec3> {
        self.placement("pose.joint scale", Spot::Scale, Vec4::truncate, |to| to.extend(0.0))
    }

    /// The weight of one morph target of its meshes.
    pub fn morph_weight(self, target: usize) -> Property<f32> {
        self.property(
            "pose.morph weight",
            move |model, node| {
                Some(model.morph_weights(node).ok()?.get(target).copied().unwrap_or(0.0))
            },
            move |model, node, weight| model.set_morph_weight(node, target, weight),
        )
    }

    /// Whether its meshes and lights, and its descendants', are drawn.
    pub fn visible(self) -> Property<bool> {
        let get = |model: &Model, node| Some(!model.is_hidden(node));
        self.property("joint visibility", get, Model::set_node_visible)
    }

    /// The point in the world towards which its [`Constraint`] bends it. It must have one.
    pub fn target(self) -> Property<Vec3> {
        self.constraint("constraint's target", |constraint| &mut constraint.target)
    }

    /// The weight of its [`Constraint`], in 0..=1. It must have one.
    pub fn influence(self) -> Property<f32> {
        self.constraint("constraint's weight", |constraint| &mut constraint.weight)
    }

    /// Keeps the [`target`](Self::target) on another node for ever. It is a stepper, so it sees
    /// where every motion of the frame has left that node.
    pub fn follow(self, node: impl Into<NodeId>) -> Animation {
        Animation::new(Follow { target: self.target(), node: node.into() })
    }

    fn property<T: 'static>(
        self,
        name: &'static str,
        get: impl Fn(&Model, usize) -> Option<T> + Send + Sync + 'static,
        set: impl Fn(&mut Model, usize, T) -> Result<()> + Send + Sync + 'static,
    ) -> Property<T> {
        let write = move |scene: &mut Scene, value| {
            if let Some(Err(error)) =
                scene.get_mut(self.model).map(|model| set(model, self.index, value))
            {
                scene.fail(error);
            }
        };
        Property::new(self.model, name, move |scene| get(scene.get(self.model)?, self.index), write)
    }

    fn placement<T: 'static>(
        self,
        name: &'static str,
        spot: fn(usize) -> Spot,
        decode: fn(Vec4) -> T,
        encode: fn(T) -> Vec4,
    ) -> Property<T> {
        let get =
            move |model: &Model, node| Some(decode(model.value(spot(model.slot(node).ok()?))));
        self.property(name, get, move |model, node, value| {
            let value = encode(value);
            ensure_finite("a joint's placement", &value.to_array())?;
            model.set_value(spot(model.slot(node)?), value);
            Ok(())
        })
    }

    fn constraint<T: Copy + Default + 'static>(
        self,
        name: &'static str,
        field: fn(&mut Constraint) -> &mut T,
    ) -> Property<T> {
        let get = move |model: &Model, node| {
            Some(model.constraint(node).as_mut().map_or_else(T::default, |own| *field(own)))
        };
        self.property(name, get, move |model, node, value| {
            let mut constraint = model.constraint(node).ok_or_else(|| {
                Error::invalid(
                    format!("joint {node}"),
                    "has no constraint; give it one with Model::constrain",
                )
            })?;
            *field(&mut constraint) = value;
            model.constrain(node, constraint)
        })
    }
}

#[derive(Clone)]
struct Follow {
    target: Property<Vec3>,
    node: NodeId,
}

impl AnimationObject for Follow {
    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        if let Some(position) = frame.scene().world_position(self.node) {
            self.target.write(frame.scene(), position);
        }
        FrameState::Next
    }

    fn length(&self) -> Length {
        Length::Endless
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        self.node.position().require(scene).and(self.target.require(scene)).map(drop)
    }
}
