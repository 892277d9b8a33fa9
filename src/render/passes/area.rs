//! Rectangles of pixels, and the pictures that cover them.

use glam::{IVec2, UVec2, Vec2};

use super::Input;

/// Further than any picture reaches, and near enough for sums to stay exact as floats.
const FAR: i32 = 1 << 22;

/// The pixels from `min` up to but not `max`, with y down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Area {
    pub min: IVec2,
    pub max: IVec2,
}

impl Area {
    pub const NOWHERE: Self = Self { min: IVec2::splat(FAR), max: IVec2::splat(-FAR) };
    pub const EVERYWHERE: Self = Self { min: IVec2::splat(-FAR), max: IVec2::splat(FAR) };

    pub fn of_size(size: [u32; 2]) -> Self {
        Self { min: IVec2::ZERO, max: UVec2::from(size).as_ivec2() }
    }

    /// The pixels that a rectangle touches.
    pub fn around(min: Vec2, max: Vec2) -> Self {
        let whole = |corner: Vec2| corner.as_ivec2().clamp(IVec2::splat(-FAR), IVec2::splat(FAR));
        Self { min: whole(min.floor()), max: whole(max.ceil()) }
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpge(self.max).any()
    }

    pub fn size(self) -> UVec2 {
        (self.max - self.min).max(IVec2::ZERO).as_uvec2()
    }

    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self { min: self.min.min(other.min), max: self.max.max(other.max) },
        }
    }

    pub fn within(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.within(other).is_empty()
    }

    /// With a margin on every side, unless it is empty.
    pub fn grown(self, margin: Vec2) -> Self {
        match self.is_empty() {
            true => self,
            false => Self::around(self.min.as_vec2() - margin, self.max.as_vec2() + margin),
        }
    }

    pub fn moved(self, by: Vec2) -> Self {
        Self::around(self.min.as_vec2() + by, self.max.as_vec2() + by)
    }

    /// The texels that cover it after so many halvings, across and down.
    pub fn halved(self, times: UVec2) -> Self {
        Self { min: self.min >> times, max: -(-self.max >> times) }
    }
}

/// A picture that a step makes, and where it lies.
#[derive(Clone, Copy, Debug)]
pub(super) struct Raster {
    pub picture: usize,
    /// In its own texels. The picture starts at `min`, and may run past `max`.
    pub area: Area,
    /// How often it has been halved, across and down. Every grid is anchored at the frame's corner,
    /// so a blur does not swim when its subject moves.
    pub halvings: UVec2,
}

impl Raster {
    /// How many pixels a texel spans.
    pub fn texel(&self) -> Vec2 {
        (UVec2::ONE << self.halvings).as_vec2()
    }

    /// The pixels of the frame that it covers.
    pub fn pixels(&self) -> Area {
        Area::around(self.area.min.as_vec2() * self.texel(), self.area.max.as_vec2() * self.texel())
    }

    /// How to read it, given a place in the frame.
    pub fn input(&self) -> Input {
        Input {
            picture: self.picture,
            scale: self.texel().recip(),
            offset: -self.area.min.as_vec2(),
        }
    }
}
