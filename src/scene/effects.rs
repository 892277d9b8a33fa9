//! Effects and masks on nodes.

use glam::Vec2;

use super::node::Extras;
use super::{Handle, NodeId, Property, Scene, Spawn};
use crate::draw::{BlendMode, Effects, MaskMode};
use crate::error::Error;
use crate::math::Color;

impl Extras {
    /// Whether its node needs a picture of its own.
    pub(super) fn has_effects(&self) -> bool {
        self.mask.is_some() || !self.effects.is_idle()
    }
}

impl Scene {
    /// The effects on a node or a layer.
    pub fn effects(&self, node: impl Into<NodeId>) -> Option<Effects> {
        Some(
            self.extras_of(self.slot(node.into())?).map_or(Effects::new(), |extras| extras.effects),
        )
    }

    /// Gives a node and its descendants, or a layer, these effects in place of those that it had.
    pub fn set_effects(&mut self, node: impl Into<NodeId>, effects: Effects) {
        let Some(slot) = self.slot_or_fail(node.into()) else { return };
        match effects.check() {
            Ok(()) => self.extras_mut(slot).effects = effects,
            Err(error) => self.fail(error),
        }
    }

    /// Shows a node and its descendants, or a layer, only where the picture of `mask` and its
    /// descendants allows. The mask may hang anywhere, and move, fade and have effects of its own.
    ///
    /// This hides the mask, which masks whether or not it is visible. Once it is removed, it masks
    /// nothing.
    ///
    /// ```
    /// use kinora::prelude::*;
    ///
    /// let mut stage = Stage::new();
    /// let poster = stage.add(Rectangle::new(12.0, 6.0).fill(TEAL));
    /// let torch = stage.add(Circle::new(2.0).with_effects(Effects::new().blur(0.3)));
    /// stage.set_mask(poster, torch, MaskMode::Alpha);
    /// stage.play(torch.x().to(4.0).over(2.0));
    /// ```
    pub fn set_mask(&mut self, node: impl Into<NodeId>, mask: impl Into<NodeId>, mode: MaskMode) {
        let (node, mask) = (node.into(), mask.into());
        let Some((slot, mask_slot)) = self.slots_or_fail(node, mask) else { return };
        if self.lineage(slot).any(|above| above == mask_slot) {
            let what = format!("the mask of {}", self.describe(slot));
            return self.fail(Error::invalid(what, "is that node itself, or holds it"));
        }
        self.extras_mut(slot).mask = Some((mask, mode));
        self.set_visible(mask, false);
    }

    /// Takes a node's mask away. The mask stays hidden.
    pub fn clear_mask(&mut self, node: impl Into<NodeId>) {
        if let Some(slot) = self.slot_or_fail(node.into()) {
            self.extras_mut(slot).mask = None;
        }
    }
}

/// Gives anything that can be added [`Effects`].
pub trait WithEffects: Spawn + Sized {
    /// Starts its node with these effects.
    fn with_effects(self, effects: Effects) -> Affected<Self> {
        Affected { inner: self, effects }
    }
}

impl<S: Spawn> WithEffects for S {}

/// Something to add, with the effects that its node starts with.
#[derive(Clone, Debug)]
#[must_use = "nothing is drawn until it is added to a scene"]
pub struct Affected<S> {
    inner: S,
    effects: Effects,
}

impl<S: Spawn> Spawn for Affected<S> {
    type Object = S::Object;

    fn spawn(self, scene: &mut Scene, parent: Option<NodeId>) -> Handle<S::Object> {
        let node = self.inner.spawn(scene, parent);
        scene.set_effects(node, self.effects);
        node
    }
}

/// The way to the properties of a node's effects. It is implemented for handles and ids.
pub trait NodeEffects: Into<NodeId> + Copy {
    /// Its effects, to animate. A node needs none to start with.
    fn effects(self) -> EffectProperties {
        EffectProperties(self.into())
    }
}

impl NodeEffects for NodeId {}
impl<T> NodeEffects for Handle<T> {}

/// The properties of one node's [`Effects`]. A size that an ease takes below zero counts as zero.
#[derive(Clone, Copy, Debug)]
pub struct EffectProperties(NodeId);

impl EffectProperties {
    fn property<T: 'static>(
        self,
        name: &'static str,
        get: fn(&Effects) -> T,
        set: fn(&mut Effects, T),
    ) -> Property<T> {
        let node = self.0;
        let write = move |scene: &mut Scene, value| {
            if let Some(mut effects) = scene.effects(node) {
                set(&mut effects, value);
                scene.set_effects(node, effects);
            }
        };
        Property::new(node, name, move |scene| scene.effects(node).as_ref().map(get), write)
    }

    /// The size of the blur.
    pub fn blur(self) -> Property<f32> {
        self.property("effects.blur", |own| own.blur.max_element(), |own, to| own.blur = size(to))
    }

    /// How far the drop shadow lies to the right and up.
    pub fn shadow_offset(self) -> Property<Vec2> {
        self.property(
            "effects.shadow offset",
            |own| own.shadow.offset,
            |own, to| own.shadow.offset = to,
        )
    }

    /// The size of the drop shadow's blur.
    pub fn shadow_blur(self) -> Property<f32> {
        self.property(
            "effects.shadow blur",
            |own| own.shadow.blur.max_element(),
            |own, to| own.shadow.blur = size(to),
        )
    }

    /// The drop shadow's colour, which starts transparent.
    pub fn shadow_color(self) -> Property<Color> {
        self.property(
            "effects.shadow color",
            |own| own.shadow.color,
            |own, to| own.shadow.color = to,
        )
    }

    /// The size of the glow.
    pub fn glow_size(self) -> Property<f32> {
        self.property(
            "effects.glow size",
            |own| own.glow.blur.max_element(),
            |own, to| own.glow.blur = size(to),
        )
    }

    /// The glow's colour, which starts transparent.
    pub fn glow_color(self) -> Property<Color> {
        self.property("effects.glow color", |own| own.glow.color, |own, to| own.glow.color = to)
    }

    /// The tint, whose alpha is its strength.
    pub fn tint(self) -> Property<Color> {
        self.property("effects.tint", |own| own.tint, |own, to| own.tint = to)
    }

    /// The saturation.
    pub fn saturation(self) -> Property<f32> {
        self.property(
            "effects.saturation",
            |own| own.saturation,
            |own, to| own.saturation = size(to).x,
        )
    }

    /// The blend mode.
    pub fn blend_mode(self) -> Property<BlendMode> {
        self.property("effects.blend mode", |own| own.blend_mode, |own, to| own.blend_mode = to)
    }
}

/// Leaves a number that is not finite for the check to find.
fn size(value: f32) -> Vec2 {
    Vec2::splat(if value < 0.0 { 0.0 } else { value })
}
