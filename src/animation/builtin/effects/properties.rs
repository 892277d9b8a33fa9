//! The properties of shapes and text.

use glam::{Vec2, Vec3};

use crate::draw::{Paint, Path};
use crate::graphics::{
    Arrow, BezierSurface, Circle, CircleArc, Ellipse, Line, Points, Polygon, Rectangle, Shape,
    Styled,
};
use crate::math::{Angle, Color, Interpolate};
use crate::scene::{Handle, Property};

/// The properties of anything that is painted in a [`Style`](crate::graphics::Style).
impl<T: Styled> Handle<T> {
    /// The paint of its inside.
    pub fn fill(self) -> Property<Paint> {
        let set = |object: &mut T, paint| object.style_mut().fill = paint;
        Property::of(self, "fill", |object| object.style().fill.clone(), set)
    }

    /// The paint of its stroke.
    pub fn stroke(self) -> Property<Paint> {
        let set = |object: &mut T, paint| object.style_mut().stroke_paint = paint;
        Property::of(self, "stroke", |object| object.style().stroke_paint.clone(), set)
    }

    /// The width of its stroke. Below zero it is zero.
    pub fn stroke_width(self) -> Property<f32> {
        let set = |object: &mut T, width| object.style_mut().stroke.width = size(width);
        Property::of(self, "stroke width", |object| object.style().stroke.width, set)
    }

    /// How far into its dashes its stroke starts. As this falls, the dashes march forward.
    pub fn dash_offset(self) -> Property<f32> {
        let set = |object: &mut T, offset| object.style_mut().stroke.dash_offset = offset;
        Property::of(self, "dash offset", |object| object.style().stroke.dash_offset, set)
    }

    /// Where its stroke starts, as a fraction of the outline's length.
    pub fn trim_start(self) -> Property<f32> {
        let set = |object: &mut T, start| object.style_mut().trim_start = start;
        Property::of(self, "trim start", |object| object.style().trim_start, set)
    }

    /// Where its stroke ends, as a fraction of the outline's length.
    pub fn trim_end(self) -> Property<f32> {
        let set = |object: &mut T, end| object.style_mut().trim_end = end;
        Property::of(self, "trim end", |object| object.style().trim_end, set)
    }

    /// How far its trimmed stroke is slid along the outline: 1 is once round.
    pub fn trim_offset(self) -> Property<f32> {
        let set = |object: &mut T, offset| object.style_mut().trim_offset = offset;
        Property::of(self, "trim offset", |object| object.style().trim_offset, set)
    }

    /// How far it is drawn on, in 0..=1.
    pub fn drawn(self) -> Property<f32> {
        let set = |object: &mut T, drawn| object.style_mut().drawn = drawn;
        Property::of(self, "drawing", |object| object.style().drawn, set)
    }
}

/// An ease that overshoots can take a size below zero, where it rests. NaN stays, to be reported.
fn size(value: f32) -> f32 {
    if value < 0.0 { 0.0 } else { value }
}

macro_rules! properties {
    ($($type:ident { $($(#[$doc:meta])* $name:ident, $set:ident: $value:ty = $limit:expr;)* })*) => {$(
        impl Handle<$type> {$(
            $(#[$doc])*
            pub fn $name(self) -> Property<$value> {
                let set = |shape: &mut $type, value: $value| shape.$set($limit(value));
                Property::of(self, stringify!($name), $type::$name, set)
            }
        )*}
    )*};
}

properties! {
    Circle {
        /// Its radius. Below zero it is zero.
        radius, set_radius: f32 = size;
    }
    Ellipse {
        /// Its radii along x and y. Below zero they are zero.
        radii, set_radii: Vec2 = |radii: Vec2| radii.map(size);
    }
    CircleArc {
        /// Its radius. Below zero it is zero.
        radius, set_radius: f32 = size;
        /// Where it starts, anticlockwise from +X.
        start, set_start: Angle = Angle::from;
        /// How far it runs: anticlockwise if positive.
        sweep, set_sweep: Angle = Angle::from;
    }
    Rectangle {
        /// Its width. Below zero it is zero.
        width, set_width: f32 = size;
        /// Its height. Below zero it is zero.
        height, set_height: f32 = size;
        /// The radius of its corners. Below zero it is zero.
        corner_radius, set_corner_radius: f32 = size;
    }
    Line {
        /// Where it starts.
        start, set_start: Vec2 = Vec2::from;
        /// Where it ends.
        end, set_end: Vec2 = Vec2::from;
    }
    Arrow {
        /// Its tail.
        start, set_start: Vec2 = Vec2::from;
        /// Its tip.
        end, set_end: Vec2 = Vec2::from;
        /// How far to the left of the straight line it sets off.
        bend, set_bend: Angle = Angle::from;
    }
}

/// Blends item by item. Where one list is shorter, its last item stands for the rest.
impl<T: Interpolate> Interpolate for Vec<T> {
    fn interpolate(&self, other: &Self, t: f32) -> Self {
        match (self.last(), other.last()) {
            (Some(a), Some(b)) if t != 0.0 && t != 1.0 => (0..self.len().max(other.len()))
                .map(|i| self.get(i).unwrap_or(a).interpolate(other.get(i).unwrap_or(b), t))
                .collect(),
            _ => (if t < 1.0 { self } else { other }).clone(),
        }
    }

    fn is_valid(&self) -> bool {
        self.iter().all(T::is_valid)
    }
}

impl Handle<Shape> {
    /// Its outline.
    pub fn path(self) -> Property<Path> {
        let get = |shape: &Shape| shape.path().filled_by(shape.style().fill_rule);
        Property::of(self, "path", get, Shape::set_path)
    }
}

impl Handle<Polygon> {
    /// Its corners.
    pub fn corners(self) -> Property<Vec<Vec2>> {
        Property::of(self, "corners", |p| p.corners().to_vec(), |p, all| p.set_corners(&all))
    }
}

impl Handle<Points> {
    /// Where its marks are.
    pub fn positions(self) -> Property<Vec<Vec3>> {
        Property::of(self, "positions", |p| p.positions().to_vec(), |p, all| p.set_positions(&all))
    }
}

impl Handle<BezierSurface> {
    /// Its control points, row after row.
    pub fn controls(self) -> Property<Vec<Vec3>> {
        Property::of(self, "controls", |s| s.controls().to_vec(), |s, all| s.set_controls(&all))
    }

    /// The base colour of its material.
    pub fn color(self) -> Property<Color> {
        Property::of(self, "color", BezierSurface::color, BezierSurface::set_color)
    }
}

#[cfg(test)]
mod tests {
    use super::super::show;
    use super::*;
    use crate::math::Ease;
    use crate::scene::Scene;

    #[test]
    fn a_size_that_overshoots_below_zero_rests_there() {
        let mut scene = Scene::new();
        let dot = scene.add(Circle::new(1.0));
        show(dot.radius().to(0.0).ease(Ease::BackOut), 0.6, &mut scene);
        assert_eq!(dot.radius().read(&scene), Some(0.0));
    }

    #[test]
    fn the_last_item_of_a_shorter_list_stands_for_the_rest() {
        let (short, long) = (vec![0.0_f32, 2.0], vec![4.0, 4.0, 8.0]);
        assert_eq!(short.interpolate(&long, 0.5), [2.0, 3.0, 5.0]);
        assert_eq!(long.interpolate(&short, 1.0), short);
    }
}
