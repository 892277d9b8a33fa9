use glam::Vec2;

use super::Style;
use super::figure::{Figure, dimensions, painted};
use crate::draw::Path;
use crate::error::ensure_size;
use crate::math::Rect;

/// A rectangle around its origin, with square or round corners.
#[derive(Clone, Debug)]
pub struct Rectangle {
    width: f32,
    height: f32,
    corner_radius: f32,
    figure: Figure,
    style: Style,
}

impl Rectangle {
    /// A white rectangle with square corners.
    pub fn new(width: f32, height: f32) -> Self {
        let figure = Figure::new(outline(width, height, 0.0));
        Self { width, height, corner_radius: 0.0, figure, style: Style::filled() }
    }

    /// Rounds the corners.
    #[must_use]
    pub fn rounded(mut self, corner_radius: f32) -> Self {
        self.set_corner_radius(corner_radius);
        self
    }

    fn rebuild(&mut self) {
        self.figure = Figure::new(outline(self.width, self.height, self.corner_radius));
    }
}

fn outline(width: f32, height: f32, corner_radius: f32) -> Path {
    Path::checked(|| {
        ensure_size("the rectangle's width", width)?;
        ensure_size("the rectangle's height", height)?;
        Ok(Path::rounded_rectangle(Rect::centered(Vec2::new(width, height)), corner_radius))
    })
}

dimensions!(Rectangle {
    /// The width.
    width, set_width: f32, f32;
    /// The height.
    height, set_height: f32, f32;
    /// The radius of the corners, of which no more than half the shorter side is used.
    corner_radius, set_corner_radius: f32, f32;
});
painted!(Rectangle);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::GraphicObject;

    #[test]
    fn a_huge_corner_radius_makes_a_pill() {
        let pill = Path::from(Rectangle::new(4.0, 2.0).rounded(99.0));
        assert!((pill.length() - (4.0 + std::f32::consts::TAU)).abs() < 1e-4);
    }

    #[test]
    fn a_negative_side_is_named() {
        let error = Rectangle::new(1.0, -2.0).check().unwrap_err();
        assert_eq!(error.to_string(), "the rectangle's height is negative (-2)");
    }
}
