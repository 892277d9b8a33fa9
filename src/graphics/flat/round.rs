//! Circles, ellipses and arcs.

use glam::Vec2;

use super::Style;
use super::figure::{Figure, dimensions, painted};
use crate::draw::Path;
use crate::math::Angle;

/// A circle around its origin. Its outline runs anticlockwise from +X.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut scene = Scene::new();
/// let dot = scene.add(Circle::new(0.4).fill(GOLD).at(2.0, -2.0, 0.0));
/// ```
#[derive(Clone, Debug)]
pub struct Circle {
    radius: f32,
    figure: Figure,
    style: Style,
}

impl Circle {
    /// A white disc.
    pub fn new(radius: f32) -> Self {
        Self { radius, figure: Figure::circle(radius), style: Style::filled() }
    }

    fn rebuild(&mut self) {
        self.figure = Figure::circle(self.radius);
    }
}

dimensions!(Circle {
    /// The radius.
    radius, set_radius: f32, f32;
});
painted!(Circle);

/// An ellipse around its origin. Its outline runs anticlockwise from +X.
#[derive(Clone, Debug)]
pub struct Ellipse {
    radii: Vec2,
    figure: Figure,
    style: Style,
}

impl Ellipse {
    /// A white ellipse with these radii.
    pub fn new(radius_x: f32, radius_y: f32) -> Self {
        let radii = Vec2::new(radius_x, radius_y);
        Self { radii, figure: Figure::new(Path::ellipse(radii)), style: Style::filled() }
    }

    fn rebuild(&mut self) {
        self.figure = Figure::new(Path::ellipse(self.radii));
    }
}

dimensions!(Ellipse {
    /// The radii along x and y.
    radii, set_radii: Vec2, impl Into<Vec2>;
});
painted!(Ellipse);

/// Part of a circle around its origin: a curve, or a slice of a pie.
#[derive(Clone, Debug)]
pub struct CircleArc {
    radius: f32,
    start: Angle,
    sweep: Angle,
    is_slice: bool,
    figure: Figure,
    style: Style,
}

impl CircleArc {
    /// A white curve. Angles run anticlockwise from +X, and `sweep` is limited to a full turn.
    pub fn new(radius: f32, start: Angle, sweep: Angle) -> Self {
        let figure = Figure::new(Path::arc(radius, start, sweep));
        Self { radius, start, sweep, is_slice: false, figure, style: Style::stroked() }
    }

    /// A white slice: the same curve, joined to the centre.
    pub fn slice(radius: f32, start: Angle, sweep: Angle) -> Self {
        let mut slice = Self::new(radius, start, sweep);
        (slice.is_slice, slice.style) = (true, Style::filled());
        slice.rebuild();
        slice
    }

    fn rebuild(&mut self) {
        let Self { radius, start, sweep, .. } = *self;
        let center = Vec2::ZERO;
        self.figure = Figure::new(match self.is_slice {
            true => {
                Path::builder().move_to(center).arc(center, radius, start, sweep).close().build()
            }
            false => Path::arc(radius, start, sweep),
        });
    }
}

dimensions!(CircleArc {
    /// The radius.
    radius, set_radius: f32, f32;
    /// Where it starts, anticlockwise from +X.
    start, set_start: Angle, Angle;
    /// How far it runs: anticlockwise if positive.
    sweep, set_sweep: Angle, Angle;
});
painted!(CircleArc);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::FillRule;
    use crate::graphics::Styled;
    use crate::math::{color::RED, degrees};
    use crate::scene::GraphicObject;

    #[test]
    fn bounds_follow_the_radius_and_include_the_stroke() {
        let mut circle = Circle::new(1.0).stroke(RED, 0.5);
        circle.set_radius(2.0_f32);
        assert_eq!(circle.bounds().unwrap().max.x, 2.25);
        assert!(Ellipse::new(1.0, f32::NAN).check().is_err());
    }

    #[test]
    fn a_slice_reaches_the_centre() {
        let slice = Path::from(CircleArc::slice(1.0, degrees(0.0), degrees(90.0)));
        assert!(slice.contains([0.1, 0.1], FillRule::NonZero));
        assert!(!slice.contains([-0.1, 0.1], FillRule::NonZero));
    }
}
