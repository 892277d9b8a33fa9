//! The operations that place a node.

use glam::{Mat3, Quat, Vec3};

use super::node::Appearance;
use super::reads::Aspects;
use super::{Anchor, NodeId, Scene};
use crate::draw::{FillRule, Path};
use crate::error::Error;
use crate::math::portable::PortableVec4;
use crate::math::{Angle, Axis, IntoPosition, Transform, is_flat};

/// A scale factor: one number for all axes, or one for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale(pub(crate) Vec3);

impl From<f32> for Scale {
    fn from(factor: f32) -> Self {
        Self(Vec3::splat(factor))
    }
}

impl From<Vec3> for Scale {
    fn from(factors: Vec3) -> Self {
        Self(factors)
    }
}

impl From<[f32; 3]> for Scale {
    fn from(factors: [f32; 3]) -> Self {
        Self(factors.into())
    }
}

impl Scene {
    /// A node's position, rotation and scale within its parent.
    #[inline]
    pub fn transform(&self, node: impl Into<NodeId>) -> Option<Transform> {
        let slot = self.slot_to_read(node.into(), Aspects::TRANSFORM)?;
        Some(self.transform_of(slot))
    }

    /// A node's position within its parent.
    pub fn position(&self, node: impl Into<NodeId>) -> Option<Vec3> {
        self.read_position(node.into(), Aspects::POSITION).copied()
    }

    /// Sets a node's position, rotation and scale within its parent.
    pub fn set_transform(&mut self, node: impl Into<NodeId>, transform: Transform) {
        self.change(node.into(), Aspects::TRANSFORM, |old| *old = transform);
    }

    /// Moves a node to `position` within its parent. A flat position leaves its z as it is.
    pub fn reposition<Kind>(&mut self, node: impl Into<NodeId>, position: impl IntoPosition<Kind>) {
        let (is_flat, position) = (is_flat(&position), position.into_position());
        self.change(node.into(), Aspects::POSITION, |own| {
            own.position = if is_flat { position.with_z(own.position.z) } else { position };
        });
    }

    /// Moves a node by `offset`, along its parent's axes.
    pub fn displace<Kind>(&mut self, node: impl Into<NodeId>, offset: impl IntoPosition<Kind>) {
        self.change(node.into(), Aspects::POSITION, |transform| {
            transform.position += offset.into_position()
        });
    }

    /// Turns a node about its anchor, anticlockwise as seen from the tip of `axis`, which is in
    /// its parent's coordinates.
    pub fn rotate(&mut self, node: impl Into<NodeId>, axis: impl Into<Vec3>, angle: Angle) {
        let turn = Quat::from_axis_angle(axis.into().normalize(), angle.as_radians());
        self.change(node.into(), Aspects::ROTATION, |old| {
            old.rotation = (turn * old.rotation).portable_normalize()
        });
    }

    /// Multiplies a node's size, about its anchor.
    pub fn scale(&mut self, node: impl Into<NodeId>, factor: impl Into<Scale>) {
        self.change(node.into(), Aspects::SCALE, |transform| transform.scale *= factor.into().0);
    }

    /// Slides each point along one of the node's axes, by `factors` times its other two
    /// coordinates in the order x, y, z. Along X, `[0.2, 0.0]` gives italics.
    pub fn linear_shear(&mut self, node: impl Into<NodeId>, along: Axis, factors: [f32; 2]) {
        self.add_shear(node.into(), along.linear_shear(factors));
    }

    /// Slides each plane across one of the node's axes, like a deck of cards: its other two
    /// coordinates, in the order x, y, z, move by `factors` times its coordinate on that axis.
    pub fn planar_shear(&mut self, node: impl Into<NodeId>, across: Axis, factors: [f32; 2]) {
        self.add_shear(node.into(), across.planar_shear(factors));
    }

    fn add_shear(&mut self, node: NodeId, shear: Mat3) {
        if self.slot_or_fail(node).is_some() {
            self.set_shear(node, shear * self.shear(node).unwrap_or_default());
        }
    }

    pub(super) fn shear(&self, node: NodeId) -> Option<Mat3> {
        Some(self.extras_of(self.slot(node)?).and_then(|extras| extras.shear).unwrap_or_default())
    }

    pub(super) fn set_shear(&mut self, node: NodeId, shear: Mat3) {
        if let Some(slot) = self.slot_if_finite(node, "shear", shear.is_finite()) {
            self.before_write(slot, Aspects::FRAME);
            self.extras_mut(slot).shear = Some(shear);
        }
    }

    /// Sets the point of the object that sits at the node's position.
    pub fn set_anchor(&mut self, node: impl Into<NodeId>, mut anchor: Anchor) {
        let Some(slot) = self.slot_if_finite(node.into(), "anchor", anchor.is_finite()) else {
            return;
        };
        if anchor.is_relative() && self.bounds_of(slot).is_none() {
            anchor = Anchor::point(anchor.resolve(|| self.local_bounds(slot)));
        }
        self.before_write(slot, Aspects::FRAME);
        self.extras_mut(slot).anchor = anchor;
        self.placements[slot].shape_moves |= anchor.is_relative();
    }

    /// A node's own opacity, in 0..=1.
    pub fn opacity(&self, node: impl Into<NodeId>) -> Option<f32> {
        Some(self.read_appearance(node.into(), Aspects::OPACITY)?.opacity)
    }

    /// Fades a node and its descendants as one picture. The value is clamped to 0..=1.
    pub fn set_opacity(&mut self, node: impl Into<NodeId>, opacity: f32) {
        let node = node.into();
        if self.slot_if_finite(node, "opacity", opacity.is_finite()).is_some() {
            self.write_appearance(node, Aspects::OPACITY, |own| {
                own.opacity = opacity.clamp(0.0, 1.0)
            });
        }
    }

    /// Shows only the part of a node and its descendants that is seen through a path, which is in
    /// the node's own coordinates. `None` shows all of it.
    pub fn set_clip(&mut self, node: impl Into<NodeId>, clip: Option<(Path, FillRule)>) {
        let Some(slot) = self.slot_or_fail(node.into()) else { return };
        match clip.as_ref().map_or(Ok(()), |(path, _)| path.check()) {
            Ok(()) => self.extras_mut(slot).clip = clip,
            Err(error) => self.fail(error),
        }
    }

    /// Whether a node exists and has not itself been hidden.
    pub fn is_visible(&self, node: impl Into<NodeId>) -> bool {
        self.slot_to_read(node.into(), Aspects::VISIBLE)
            .is_some_and(|slot| self.placements[slot].visible)
    }

    /// Shows or hides a node and its descendants. Hidden nodes still animate.
    pub fn set_visible(&mut self, node: impl Into<NodeId>, visible: bool) {
        if let Some(slot) = self.slot_or_fail(node.into()) {
            self.before_write(slot, Aspects::VISIBLE);
            self.placements[slot].visible = visible;
        }
    }

    #[inline]
    fn slot_to_read(&self, node: NodeId, aspects: Aspects) -> Option<u32> {
        self.slot(node).inspect(|&slot| self.reads.note(slot, aspects))
    }

    #[inline]
    pub(super) fn read_position(&self, node: NodeId, aspects: Aspects) -> Option<&Vec3> {
        Some(&self.placements[self.slot_to_read(node, aspects)?].position)
    }

    #[inline]
    pub(super) fn read_appearance(&self, node: NodeId, aspects: Aspects) -> Option<&Appearance> {
        Some(&self.appearances[self.slot_to_read(node, aspects)?])
    }

    #[inline]
    pub(super) fn transform_of(&self, slot: u32) -> Transform {
        let Appearance { rotation, scale, .. } = self.appearances[slot];
        Transform { position: self.placements[slot].position, rotation, scale }
    }

    #[inline]
    fn change(&mut self, node: NodeId, aspects: Aspects, change: impl FnOnce(&mut Transform)) {
        if let Some(mut new) = self.begin_change(node, aspects) {
            change(&mut new);
            self.finish_change(node, aspects, &new);
        }
    }

    fn begin_change(&mut self, node: NodeId, aspects: Aspects) -> Option<Transform> {
        let slot = self.slot_or_fail(node)?;
        self.before_write(slot, aspects);
        Some(self.transform_of(slot))
    }

    fn finish_change(&mut self, node: NodeId, aspects: Aspects, new: &Transform) {
        let (slot, &Transform { position, rotation, scale }) = (node.slot(), new);
        if !(position.is_finite() && rotation.is_finite() && scale.is_finite()) {
            return self.fail_not_finite(node, "placement");
        }
        self.placements[slot].position = position;
        if aspects != Aspects::POSITION {
            let own = &mut self.appearances[slot];
            (own.rotation, own.scale) = (rotation, scale);
        }
    }

    /// Writes a position that is known to be finite. A stale node is passed over.
    #[inline(always)]
    pub(super) fn write_position(
        &mut self,
        node: NodeId,
        aspects: Aspects,
        write: impl FnOnce(&mut Vec3),
    ) {
        let slot = node.slot();
        match self.placements.get_mut(slot).filter(|own| own.serial == node.serial) {
            Some(own) if own.flags == 0 && !self.provisional.is_open => write(&mut own.position),
            Some(_) => {
                self.before_write(slot, aspects);
                write(&mut self.placements[slot].position);
            }
            None => {}
        }
    }

    /// Like [`write_position`](Self::write_position), for the other numbers.
    #[inline(always)]
    pub(super) fn write_appearance(
        &mut self,
        node: NodeId,
        aspects: Aspects,
        write: impl FnOnce(&mut Appearance),
    ) {
        if let Some(slot) = self.slot(node) {
            self.before_write(slot, aspects);
            write(&mut self.appearances[slot]);
        }
    }

    fn slot_if_finite(&mut self, node: NodeId, property: &str, finite: bool) -> Option<u32> {
        let slot = self.slot_or_fail(node)?;
        if !finite {
            self.fail_not_finite(node, property);
        }
        finite.then_some(slot)
    }

    #[cold]
    pub(crate) fn fail_not_finite(&mut self, node: NodeId, property: &str) {
        self.fail(Error::invalid(self.describe_property(node, property), "is not finite"));
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::super::Place;
    use super::super::testing::Probe;
    use super::*;
    use crate::math::degrees;

    fn moves(point: Vec3, operate: impl FnOnce(&mut Scene, NodeId)) -> Vec3 {
        let mut scene = Scene::new();
        let node = scene.add(Probe::default()).id();
        operate(&mut scene, node);
        scene.take_error().unwrap();
        (scene.world(node).unwrap().transform_point3(point) * 1e4).round() / 1e4
    }

    #[test]
    fn each_operation_moves_a_point_as_worked_out_by_hand() {
        let p = vec3(1.0, 2.0, 3.0);
        assert_eq!(moves(p, |s, n| s.reposition(n, [1.0, 1.0, 1.0])), vec3(2.0, 3.0, 4.0));
        assert_eq!(moves(p, |s, n| (0..2).for_each(|_| s.displace(n, Vec3::X))), vec3(3., 2., 3.));
        assert_eq!(moves(p, |s, n| s.rotate(n, Vec3::Z * 5.0, degrees(90.0))), vec3(-2., 1., 3.));
        assert_eq!(moves(p, |s, n| s.scale(n, 2.0)), vec3(2.0, 4.0, 6.0));
        assert_eq!(moves(p, |s, n| s.linear_shear(n, Axis::X, [1.0, 2.0])), vec3(9.0, 2.0, 3.0));
        assert_eq!(moves(p, |s, n| s.planar_shear(n, Axis::Z, [1.0, 2.0])), vec3(4.0, 8.0, 3.0));
    }

    #[test]
    fn a_bar_grows_from_its_base() {
        let grow = |scene: &mut Scene, node| {
            scene.set_anchor(node, Anchor::BOTTOM);
            scene.scale(node, [1.0, 3.0, 1.0]);
        };
        assert_eq!(moves(Vec3::NEG_Y, grow), Vec3::ZERO);
        assert_eq!(moves(Vec3::Y, grow), Vec3::Y * 6.0);
    }

    #[test]
    fn nonsense_changes_nothing_and_names_the_node() {
        let mut scene = Scene::new();
        let node = scene.add(Probe::default().named("ball"));
        scene.rotate(node, Vec3::ZERO, degrees(10.0));
        assert_eq!(scene.transform(node), Some(Transform::IDENTITY));
        let message = scene.take_error().unwrap_err().to_string();
        assert_eq!(message, "the placement of node \"ball\" is not finite");
    }
}
