//! What a scene stores for each node.

use std::sync::Arc;

use glam::{Affine3A, Mat3, Quat, Vec3, Vec4};

use super::NodeId;
use super::handle::NodeKey;
use crate::draw::{Effects, FillRule, MaskMode, Path};
use crate::math::{Aabb, Transform};

/// The slot that stands for no node. Slotmap never hands it out; it holds the list of roots.
pub(super) const ROOT: u32 = 0;

/// What every write to a node reads, with its position, which is what is animated most.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    /// Zero in a free slot.
    pub serial: u64,
    pub position: Vec3,
    /// Any of [`EAGER`](Self::EAGER) and the flags after it.
    pub flags: u8,
    pub visible: bool,
    /// A change to its object can move it or its children: it has sockets or a relative anchor.
    pub shape_moves: bool,
    pub needs_refresh: bool,
}

impl Placement {
    /// Its world transform is stored and kept up to date, because a `refresh`, an aim or a follow
    /// depends on it. The ancestors of an eager node are eager.
    pub const EAGER: u8 = 1;
    /// It is eager, and its stored world transform is out of date.
    pub const MOVED: u8 = 2;
    /// It shows a provisional write.
    pub const PROVISIONAL: u8 = 4;

    pub const FREE: Self = Self {
        serial: 0,
        position: Vec3::ZERO,
        flags: 0,
        visible: true,
        shape_moves: false,
        needs_refresh: false,
    };

    #[inline]
    pub fn is(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}

/// The rest of what animations write to any node.
#[derive(Clone, Copy)]
pub(super) struct Appearance {
    pub rotation: Quat,
    pub scale: Vec3,
    pub opacity: f32,
}

impl Appearance {
    pub const PLAIN: Self = Self { rotation: Quat::IDENTITY, scale: Vec3::ONE, opacity: 1.0 };

    /// The world transform of a node that has no extras. Most nodes are not turned.
    #[inline(always)]
    pub fn under(&self, parent: &Affine3A, position: Vec3) -> Affine3A {
        let Self { rotation, scale, .. } = *self;
        if Vec4::from(rotation) != Vec4::W {
            return *parent * Transform { position, rotation, scale }.to_affine();
        }
        let [x, y, z] = [parent.x_axis * scale.x, parent.y_axis * scale.y, parent.z_axis * scale.z];
        Affine3A::from_cols(x, y, z, parent.transform_point3a(position.into()))
    }
}

/// A node's place in the tree, as slots.
#[derive(Clone, Copy, Default)]
pub(super) struct Links {
    pub key: Option<NodeKey>,
    pub parent: u32,
    pub first_child: u32,
    pub last_child: u32,
    pub previous: u32,
    pub next: u32,
}

/// The settings that most nodes leave alone.
#[derive(Clone, Default)]
pub(super) struct Extras {
    pub name: Option<Arc<str>>,
    pub anchor: Anchor,
    pub shear: Option<Mat3>,
    pub socket: Option<usize>,
    pub aim: Option<NodeId>,
    pub follow: Option<NodeId>,
    pub clip: Option<(Path, FillRule)>,
    pub effects: Effects,
    pub mask: Option<(NodeId, MaskMode)>,
}

/// The point of an object that sits at its node's position, and about which it turns and grows.
///
/// The named anchors lie on the object's bounds and stay there as its shape changes. On an object
/// with no bounds of its own, such as a composite, they are measured once, from its parts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Anchor {
    point: Vec3,
    relative: bool,
}

impl Anchor {
    /// The object's own origin, which is the default.
    pub const ORIGIN: Self = Self { point: Vec3::ZERO, relative: false };
    /// The middle of its bounds.
    pub const CENTER: Self = Self::on_bounds(0.0, 0.0, 0.0);
    /// The middle of its left side.
    pub const LEFT: Self = Self::on_bounds(-1.0, 0.0, 0.0);
    /// The middle of its right side.
    pub const RIGHT: Self = Self::on_bounds(1.0, 0.0, 0.0);
    /// The middle of its top.
    pub const TOP: Self = Self::on_bounds(0.0, 1.0, 0.0);
    /// The middle of its base.
    pub const BOTTOM: Self = Self::on_bounds(0.0, -1.0, 0.0);
    /// Its top left corner.
    pub const TOP_LEFT: Self = Self::on_bounds(-1.0, 1.0, 0.0);
    /// Its top right corner.
    pub const TOP_RIGHT: Self = Self::on_bounds(1.0, 1.0, 0.0);
    /// Its bottom left corner.
    pub const BOTTOM_LEFT: Self = Self::on_bounds(-1.0, -1.0, 0.0);
    /// Its bottom right corner.
    pub const BOTTOM_RIGHT: Self = Self::on_bounds(1.0, -1.0, 0.0);

    /// A point in the object's own coordinates.
    pub fn point(point: impl Into<Vec3>) -> Self {
        Self { point: point.into(), relative: false }
    }

    /// A point on the object's bounds, which run from −1 to 1 on each axis.
    pub const fn on_bounds(x: f32, y: f32, z: f32) -> Self {
        Self { point: Vec3::new(x, y, z), relative: true }
    }

    pub(super) fn is_relative(self) -> bool {
        self.relative
    }

    pub(super) fn is_finite(self) -> bool {
        self.point.is_finite()
    }

    pub(super) fn resolve(self, bounds: impl FnOnce() -> Option<Aabb>) -> Vec3 {
        match self.relative {
            true => bounds().map_or(Vec3::ZERO, |b| b.center() + b.size() * 0.5 * self.point),
            false => self.point,
        }
    }
}
