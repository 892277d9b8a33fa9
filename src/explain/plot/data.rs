//! Parametric curves, lines, points and bars on axes.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::Axes;
use super::sample::{clipped, sample};
use crate::draw::Path;
use crate::explain::{Attached, Input};
use crate::graphics::{Circle, Points, Shape};
use crate::math::Rect;
use crate::math::color::WHITE;
use crate::scene::{Handle, NodeId, NodeProperties, Scene};

/// A shape on `axes`, whose path is made on every frame.
pub(super) fn plotted(
    axes: Handle<Axes>,
    make: impl Fn(&Scene, &Axes) -> Path + Send + Sync + 'static,
) -> Attached<Shape> {
    let make = Arc::new(make);
    let attach = move |scene: &mut Scene, shape: Handle<Shape>| {
        let make = make.clone();
        scene.derive(shape.path(), move |scene| {
            scene.get(axes).map(|axes| make(scene, axes)).unwrap_or_default()
        });
    };
    Attached::new(Shape::new(Path::default()), attach).under(axes)
}

/// A dot within `parent`, which is hidden while it has no place.
pub(super) fn dot(
    parent: NodeId,
    place: impl Fn(&Scene) -> Option<Vec3> + Send + Sync + 'static,
) -> Attached<Circle> {
    let place = Arc::new(place);
    let attach = move |scene: &mut Scene, dot: Handle<Circle>| {
        let (place, is_placed) = (place.clone(), place.clone());
        scene.derive(dot.position(), move |scene| place(scene).unwrap_or_default());
        scene.derive(dot.visible(), move |scene| {
            scene.is_visible(dot) && is_placed(scene).is_some()
        });
    };
    Attached::new(Circle::new(0.11), attach).under(parent)
}

/// Data is a list of points, or a value that holds one, which can be tweened to another.
impl Handle<Axes> {
    /// The curve that `point` traces as its parameter runs from one value to another.
    pub fn parametric(
        self,
        from: impl Into<Input<f32>>,
        to: impl Into<Input<f32>>,
        point: impl Fn(f32) -> Vec2 + Send + Sync + 'static,
    ) -> Attached<Shape> {
        self.parametric_with(from, to, move |_, t| point(t))
    }

    /// Like [`parametric`](Self::parametric), for a curve that reads more from the scene.
    pub fn parametric_with(
        self,
        from: impl Into<Input<f32>>,
        to: impl Into<Input<f32>>,
        point: impl Fn(&Scene, f32) -> Vec2 + Send + Sync + 'static,
    ) -> Attached<Shape> {
        let ends = [from.into(), to.into()];
        plotted(self, move |scene, axes| {
            let [from, to] = ends.each_ref().map(|end| f64::from(end.number(scene)));
            let place = |t: f64| axes.to_local(point(scene, (from + (to - from) * t) as f32));
            if from == to {
                Path::default()
            } else {
                clipped(&sample(place, axes.area()), axes.area())
            }
        })
    }

    /// Straight lines through data. A NaN leaves a gap.
    pub fn polyline(self, data: impl Into<Input<Vec<Vec2>>>) -> Attached<Shape> {
        let data = data.into();
        plotted(self, move |scene, axes| {
            let points = data.read(scene).into_iter().flatten().map(|point| axes.to_local(point));
            clipped(&[points.collect()], axes.area())
        })
    }

    /// A mark at each point of data that is within the axes.
    pub fn points(self, data: impl Into<Input<Vec<Vec2>>>, radius: f32) -> Attached<Points> {
        let data = data.into();
        let attach = move |scene: &mut Scene, points: Handle<Points>| {
            let data = data.clone();
            scene.derive(points.positions(), move |scene| {
                let shown = |point| Some(scene.get(self)?.shown(point)?.extend(0.0));
                data.read(scene).into_iter().flatten().filter_map(shown).collect()
            });
        };
        Attached::new(Points::new([Vec3::ZERO; 0], radius), attach).under(self)
    }

    /// A bar from the x axis to each point of data, `width` wide in data.
    pub fn bars(self, data: impl Into<Input<Vec<Vec2>>>, width: f32) -> Attached<Shape> {
        let data = data.into();
        let bars = plotted(self, move |scene, axes| {
            let (area, floor, half) = (axes.area(), axes.crossing().y, Vec2::X * width * 0.5);
            let bar = |top: Vec2| {
                let corners = [axes.to_local(top - half), axes.to_local(top + half).with_y(floor)];
                let [a, b] = corners.map(|corner| corner.clamp(area.min, area.max));
                let is_seen =
                    !corners.iter().any(|corner| corner.is_nan()) && a.x != b.x && a.y != b.y;
                is_seen.then(|| Path::rectangle(Rect::new(a, b)))
            };
            data.read(scene).into_iter().flatten().filter_map(bar).collect()
        });
        bars.fill(WHITE)
    }
}
