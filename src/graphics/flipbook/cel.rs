use glam::{Affine3A, IVec2, UVec2, Vec3};

use super::cels::DEFAULT_DURATION;
use crate::draw::Image;
use crate::error::{Error, Result};
use crate::math::Rect;
use crate::time::Time;

/// One picture of a [`Sprite`](super::Sprite): a region of an atlas, placed on the sprite's canvas.
///
/// Everything is in pixels from the top left.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Cel {
    pub(crate) atlas: Image,
    /// The region's corner in the atlas.
    pub(crate) corner: UVec2,
    /// As it appears on the canvas. It may be empty.
    pub(crate) size: UVec2,
    pub(crate) offset: IVec2,
    /// Whether the atlas holds it turned a quarter clockwise.
    pub(crate) turned: bool,
    pub(crate) duration: Time,
}

impl Cel {
    /// The whole of `atlas`, at the canvas's top left, for 100 ms.
    pub fn new(atlas: Image) -> Self {
        let size = UVec2::new(atlas.width(), atlas.height());
        let (corner, offset) = (UVec2::ZERO, IVec2::ZERO);
        Self { atlas, corner, size, offset, turned: false, duration: DEFAULT_DURATION }
    }

    /// Only this region of the atlas.
    pub fn region(self, x: u32, y: u32, width: u32, height: u32) -> Self {
        Self { corner: UVec2::new(x, y), size: UVec2::new(width, height), ..self }
    }

    /// Placed this far right and down on the canvas, as a trimmed cel is.
    pub fn offset(self, x: i32, y: i32) -> Self {
        Self { offset: IVec2::new(x, y), ..self }
    }

    /// Shown for this long.
    pub fn over(self, duration: impl Into<Time>) -> Self {
        Self { duration: duration.into(), ..self }
    }

    /// The region's size in the atlas.
    fn stored_size(&self) -> UVec2 {
        if self.turned { UVec2::new(self.size.y, self.size.x) } else { self.size }
    }

    /// `what` names the cel in the error.
    pub(crate) fn check(&self, what: &str) -> Result<()> {
        self.duration.checked(&format!("the duration of {what}"))?;
        let (width, height) = (self.atlas.width(), self.atlas.height());
        let end = self.corner.saturating_add(self.stored_size());
        if end.x > width || end.y > height {
            let problem =
                format!("reaches {end}, which is out of range of its {width}x{height} image");
            return Err(Error::invalid(what, problem));
        }
        Ok(())
    }

    /// Cuts off whatever hangs over the edge of a canvas of this size.
    pub(crate) fn crop(&mut self, canvas: UVec2) {
        let (offset, size) = (self.offset.as_i64vec2(), self.size.as_i64vec2());
        let start = offset.max(glam::I64Vec2::ZERO);
        let end = (offset + size).min(canvas.as_i64vec2());
        if start.cmpge(end).any() {
            (self.size, self.offset) = (UVec2::ZERO, IVec2::ZERO);
            return;
        }
        let (before, after) = ((start - offset).as_uvec2(), (offset + size - end).as_uvec2());
        self.corner += if self.turned { UVec2::new(after.y, before.x) } else { before };
        (self.offset, self.size) = (start.as_ivec2(), (end - start).as_uvec2());
    }

    /// The pixel at (x, y) of the region as it appears.
    pub(crate) fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        let (x, y) = if self.turned { (self.size.y - 1 - y, x) } else { (x, y) };
        self.atlas.pixel(self.corner.x + x, self.corner.y + y).unwrap_or_default()
    }

    /// The region in the atlas.
    pub(super) fn source(&self) -> Rect {
        Rect::new(self.corner.as_vec2(), (self.corner + self.stored_size()).as_vec2())
    }

    /// For a turned cel that should cover `target`: the turn back, and the target before it.
    pub(super) fn turn_back(target: Rect) -> (Affine3A, Rect) {
        let turn = Affine3A::from_cols(
            Vec3::Y.into(),
            Vec3::NEG_X.into(),
            Vec3::Z.into(),
            Vec3::ZERO.into(),
        );
        (turn, Rect::new(-target.min.perp(), -target.max.perp()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Three wide and two high, each pixel's red being its number.
    fn atlas() -> Image {
        Image::new(3, 2, (0..6).flat_map(|index| [index, 0, 0, 255]).collect()).unwrap()
    }

    fn reds(cel: &Cel) -> Vec<Vec<u8>> {
        (0..cel.size.y).map(|y| (0..cel.size.x).map(|x| cel.pixel(x, y)[0]).collect()).collect()
    }

    #[test]
    fn a_turned_cel_is_turned_back_and_cropped_as_it_appears() {
        let mut cel = Cel { turned: true, ..Cel::new(atlas()).region(0, 0, 2, 3).offset(-1, 0) };
        assert!(cel.check("it").is_ok());
        assert_eq!(reds(&cel), [[2, 5], [1, 4], [0, 3]]);
        cel.crop(UVec2::new(9, 2));
        assert_eq!((reds(&cel), cel.offset), (vec![vec![5], vec![4]], IVec2::ZERO));
    }

    #[test]
    fn a_region_must_lie_in_its_atlas() {
        assert!(Cel::new(atlas()).region(1, 0, 3, 1).check("it").is_err());
        assert!(Cel::new(atlas()).region(0, u32::MAX, 1, 2).check("it").is_err());
        assert!(Cel::new(atlas()).over(f32::NAN).check("it").is_err());
    }
}
