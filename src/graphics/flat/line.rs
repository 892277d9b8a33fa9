//! Lines and arrows.

use glam::Vec2;

use super::Style;
use super::figure::{Figure, dimensions, painted};
use crate::draw::{Paint, Path};
use crate::error::ensure_size;
use crate::math::Angle;

/// A straight line. For one with corners or curves, see [`Shape`](super::Shape).
#[derive(Clone, Debug)]
pub struct Line {
    start: Vec2,
    end: Vec2,
    figure: Figure,
    style: Style,
}

impl Line {
    /// A white line, 0.06 wide.
    pub fn new(start: impl Into<Vec2>, end: impl Into<Vec2>) -> Self {
        let (start, end) = (start.into(), end.into());
        let figure = Figure::new(Path::polyline([start, end]));
        Self { start, end, figure, style: Style::stroked() }
    }

    fn rebuild(&mut self) {
        self.figure = Figure::new(Path::polyline([self.start, self.end]));
    }
}

dimensions!(Line {
    /// Where it starts.
    start, set_start: Vec2, impl Into<Vec2>;
    /// Where it ends.
    end, set_end: Vec2, impl Into<Vec2>;
});
painted!(
    Line,
    /// A line has no inside, so this paints its stroke.
    fn fill(self, paint: impl Into<Paint>) -> Self {
        let stroke = self.style.stroke.clone();
        self.stroke(paint, stroke)
    }
);

/// A line with a head, straight or bent. As it is drawn on or trimmed, the head leads the stroke.
#[derive(Clone, Debug)]
pub struct Arrow {
    start: Vec2,
    end: Vec2,
    bend: Angle,
    head: f32,
    figure: Figure,
    style: Style,
}

impl Arrow {
    /// A white arrow, 0.06 wide, whose tip is at `end`.
    pub fn new(start: impl Into<Vec2>, end: impl Into<Vec2>) -> Self {
        let Line { start, end, figure, style } = Line::new(start, end);
        let mut arrow = Self { start, end, bend: Angle::ZERO, head: 4.5, figure, style };
        arrow.rebuild();
        arrow
    }

    /// Curves it: see [`bend`](Self::bend).
    #[must_use]
    pub fn bent(mut self, bend: Angle) -> Self {
        self.set_bend(bend);
        self
    }

    /// Sets the length of the head, in stroke widths. By default it is 4.5.
    #[must_use]
    pub fn head(mut self, widths: f32) -> Self {
        self.head = widths;
        self.rebuild();
        self
    }

    fn rebuild(&mut self) {
        let Self { start, end, head, .. } = *self;
        let turn = Vec2::from_angle(self.bend.as_radians());
        // These handles make a cubic follow the circular arc with the same end tangents.
        let handle = (end - start) / (1.5 * (1.0 + turn.x)).max(0.5);
        let (first, second) = (turn.rotate(handle), Vec2::new(turn.x, -turn.y).rotate(handle));
        self.figure = Figure::new(Path::checked(|| {
            ensure_size("the arrow's head", head)?;
            Ok(Path::builder().move_to(start).cubic_to(start + first, end - second, end).build())
        }));
        self.figure.head = head;
    }
}

dimensions!(Arrow {
    /// The tail.
    start, set_start: Vec2, impl Into<Vec2>;
    /// The tip.
    end, set_end: Vec2, impl Into<Vec2>;
    /// How far to the left of the straight line it sets off.
    bend, set_bend: Angle, Angle;
});
painted!(
    Arrow,
    /// An arrow has no inside, so this paints its stroke and its head.
    fn fill(self, paint: impl Into<Paint>) -> Self {
        let stroke = self.style.stroke.clone();
        self.stroke(paint, stroke)
    }
);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graphics::Styled;
    use crate::math::{color::RED, degrees};

    #[test]
    fn filling_a_line_does_not_hide_it() {
        assert_eq!(Line::new([0.0; 2], [1.0; 2]).fill(RED).style.stroke_paint, RED.into());
    }

    #[test]
    fn a_right_angled_bend_is_a_half_circle() {
        let path = Path::from(Arrow::new([-1.0, 0.0], [1.0, 0.0]).bent(degrees(90.0)));
        assert!(path.point_at(0.5).abs_diff_eq(Vec2::Y, 1e-4));
    }
}
