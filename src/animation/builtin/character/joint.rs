//! One joint of a model in a scene, and its properties.

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::animation::{Animation, AnimationObject, Derive, Moment, ScoreBuilder};
use crate::error::{Result, ensure_finite};
use crate::graphics::rig::{Spot, UNSCALED};
use crate::graphics::{Constraint, Model, NameOrIndex};
use crate::scene::{Handle, NodeId, NodeProperties, Property, Scene};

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
    ///
    /// # Errors
    ///
    /// If the model is gone, or has no such node.
    pub fn joint(self, scene: &Scene, node: impl Into<NameOrIndex>) -> Result<Joint> {
        Ok(Joint { model: self, index: scene.require(self)?.find_node(node)? })
    }
}

impl Joint {
    /// Its index in its model, which is also its socket for [`Scene::attach`].
    pub fn index(self) -> usize {
        self.index
    }

    /// A socket for [`Scene::attach`] that moves and turns with it, and has neither its scale nor
    /// that of [`Model::fit`]. A prop there keeps its own size, in the units of the model's node.
    pub fn unscaled_socket(self) -> usize {
        self.index | UNSCALED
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

    /// Keeps the [`target`](Self::target) on another node for ever. It is a derived value, so it
    /// sees where the frame has left that node, even one that hangs from another model's IK.
    pub fn follow(self, node: impl Into<NodeId>) -> Animation {
        let (node, target) = (node.into(), self.target());
        let own = target.clone();
        let place =
            move |scene: &Scene| scene.world_position(node).unwrap_or_else(|| own.get(scene));
        Animation::new(Follow { node, derive: target.derive(place) })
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
            model.change_constraint(node, |constraint| *field(constraint) = value)
        })
    }
}

/// A derived target, which needs its node to exist when it is bound.
#[derive(Clone)]
struct Follow {
    node: NodeId,
    derive: Derive<Vec3>,
}

impl AnimationObject for Follow {
    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        self.node.position().require(score.scene())?;
        self.derive.describe(score)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::puppet;
    use super::*;
    use crate::graphics::Composite;
    use crate::scene::Place;

    #[test]
    fn a_prop_has_its_joints_scale_unless_its_socket_is_unscaled() {
        let (mut scene, hero) = puppet();
        let [arm, hand] = ["arm", "hand"].map(|name| hero.joint(&scene, name).unwrap());
        arm.scale().write(&mut scene, Vec3::splat(3.0));
        arm.rotation().write(&mut scene, Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
        for (socket, height) in [(hand.index(), 6.0), (hand.unscaled_socket(), 4.0)] {
            let prop = scene.add(Composite.at(1.0, 0.0, 0.0));
            scene.attach(prop, hero, socket);
            assert!(scene.world_position(prop).unwrap().abs_diff_eq(Vec3::Y * height, 1e-5));
        }
    }

    #[test]
    fn a_target_needs_a_constraint_and_keeps_its_chain() {
        let (mut scene, hero) = puppet();
        let hand = hero.joint(&scene, "hand").unwrap();
        hand.target().write(&mut scene, Vec3::Z);
        assert!(scene.take_error().unwrap_err().to_string().contains("has no constraint"));
        let model = scene.get_mut(hero).unwrap();
        model.constrain_chain(["arm", "hand"], Constraint::reach(Vec3::Y)).unwrap();
        hand.target().write(&mut scene, Vec3::Z * 4.0);
        assert!(hand.world(&scene).unwrap().translation.abs_diff_eq(Vec3::Z.into(), 1e-5));
    }
}
