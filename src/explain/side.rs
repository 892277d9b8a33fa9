use glam::Vec2;

use crate::math::Rect;

/// A side, a corner or the middle of a box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Side(pub(super) Vec2);

impl Side {
    /// The left side.
    pub const LEFT: Self = Self(Vec2::NEG_X);
    /// The right side.
    pub const RIGHT: Self = Self(Vec2::X);
    /// The top.
    pub const TOP: Self = Self(Vec2::Y);
    /// The bottom.
    pub const BOTTOM: Self = Self(Vec2::NEG_Y);
    /// The top left corner.
    pub const TOP_LEFT: Self = Self(Vec2::new(-1.0, 1.0));
    /// The top right corner.
    pub const TOP_RIGHT: Self = Self(Vec2::ONE);
    /// The bottom left corner.
    pub const BOTTOM_LEFT: Self = Self(Vec2::NEG_ONE);
    /// The bottom right corner.
    pub const BOTTOM_RIGHT: Self = Self(Vec2::new(1.0, -1.0));
    /// The middle.
    pub const CENTER: Self = Self(Vec2::ZERO);

    /// Where it is on `rect`. For a side, that is the side's middle.
    pub fn of(self, rect: Rect) -> Vec2 {
        rect.center() + rect.size() * 0.5 * self.0
    }

    /// The one across from it.
    pub(super) fn opposite(self) -> Self {
        Self(-self.0)
    }

    /// How far `own` must move to lie `gap` beyond this side of `other`.
    pub(super) fn beside(self, own: Rect, other: Rect, gap: f32) -> Vec2 {
        self.of(other) + self.0 * gap - self.opposite().of(own)
    }
}
