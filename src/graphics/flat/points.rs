use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::figure::Figure;
use super::{Style, Styled};
use crate::draw::Path;
use crate::error::{Result, Warning, ensure_finite};
use crate::math::Aabb;
use crate::scene::{Canvas, GraphicObject};

/// The same small mark at many places: a scatter plot, a grid of dots, a star field.
///
/// Each mark is flat and faces +Z. They are drawn on one after another.
#[derive(Clone, Debug)]
pub struct Points {
    positions: Arc<[Vec3]>,
    extent: Option<Aabb>,
    mark: Figure,
    style: Style,
}

impl Points {
    /// White dots of this radius.
    pub fn new(positions: impl IntoIterator<Item = impl Into<Vec3>>, radius: f32) -> Self {
        let positions: Arc<[Vec3]> = positions.into_iter().map(Into::into).collect();
        let extent = Aabb::of_points(positions.iter().copied());
        Self { positions, extent, mark: Figure::new(Path::circle(radius)), style: Style::filled() }
    }

    /// Draws this outline in place of each dot.
    #[must_use]
    pub fn mark(self, outline: impl Into<Path>) -> Self {
        Self { mark: Figure::new(outline.into()), ..self }
    }

    /// Where the marks are.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Sets where the marks are.
    pub fn set_positions(&mut self, positions: &[Vec3]) {
        match Arc::get_mut(&mut self.positions) {
            Some(own) if own.len() == positions.len() => own.copy_from_slice(positions),
            _ => self.positions = positions.into(),
        }
        self.extent = Aabb::of_points(positions.iter().copied());
    }
}

impl GraphicObject for Points {
    fn draw(&self, canvas: &mut Canvas) {
        let count = self.positions.len();
        for (index, &position) in self.positions.iter().enumerate() {
            let size = super::staggered(self.style.drawn, index, count, 0.25);
            if let Err(error) = ensure_finite("a point", &position.to_array()) {
                canvas.warn(Warning::new(error.to_string()));
            } else if size > 0.0 {
                let place = Affine3A::from_translation(position);
                let place = place * Affine3A::from_scale(Vec3::splat(size));
                canvas.transformed(place, |c| self.mark.draw_partly(c, &self.style, 1.0, 0.0));
            }
        }
    }

    fn bounds(&self) -> Option<Aabb> {
        let (extent, mark) = (self.extent?, self.mark.bounds(&self.style)?);
        Some(Aabb::new(extent.min + mark.min, extent.max + mark.max))
    }

    fn fill_paint(&self) -> Option<&crate::draw::Paint> {
        Some(&self.style().fill)
    }

    fn set_fill_paint(&mut self, paint: crate::draw::Paint) {
        self.style_mut().fill = paint;
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        self.positions.iter().try_for_each(|point| ensure_finite("a point", &point.to_array()))?;
        self.mark.check_fully(&self.style)
    }
}

impl Styled for Points {
    fn style(&self) -> &Style {
        &self.style
    }

    fn style_mut(&mut self) -> &mut Style {
        &mut self.style
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_hold_every_dot_and_a_clone_keeps_its_own() {
        let mut points = Points::new([[0.0, 0.0, 0.0], [1.0, 2.0, 3.0]], 0.5);
        let before = points.clone();
        points.set_positions(&[Vec3::ZERO, Vec3::NAN]);
        assert_eq!(before.bounds(), Some(Aabb::new([-0.5, -0.5, 0.0], [1.5, 2.5, 3.0])));
        assert!(before.check().is_ok() && points.check().is_err());
    }
}
