use std::fmt;
use std::sync::Arc;

use glam::Vec2;

use super::Axes;
use super::data::{dot, plotted};
use super::sample::{clipped, sample};
use crate::draw::{Paint, Path, Stroke};
use crate::explain::{Attached, Input};
use crate::graphics::{Circle, Shape};
use crate::math::color::WHITE;
use crate::scene::{Handle, NodeId, Scene, Spawn};

/// A function on some axes. Add it to a scene for its curve, or ask it for a dot, a tangent or an
/// area. Each is a child of the axes, and follows the function and their ranges.
///
/// The curve breaks at a pole or a jump, and wherever the function is NaN.
///
/// ```
/// use kinora::explain::Axes;
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let axes = stage.add(Axes::new(0.0..4.0, 0.0..4.0));
/// let (graph, x) = (axes.graph(|x| x * x / 4.0), stage.value(1.0));
/// stage.add(graph.area(0.0, x).fill(TEAL));
/// stage.add(graph.stroke(WHITE, 0.06));
/// stage.add(graph.tangent(x, 3.0));
/// stage.add(graph.dot(x).fill(GOLD));
/// stage.play(x.to(3.0));
/// assert!((graph.slope(&stage, 3.0) - 1.5).abs() < 1e-3);
/// ```
#[derive(Clone)]
pub struct Graph {
    axes: Handle<Axes>,
    function: Arc<Function>,
    domain: Option<[Input<f32>; 2]>,
}

type Function = dyn Fn(&Scene, f32) -> f32 + Send + Sync;

impl Handle<Axes> {
    /// The graph of a function.
    pub fn graph(self, function: impl Fn(f32) -> f32 + Send + Sync + 'static) -> Graph {
        self.graph_with(move |_, x| function(x))
    }

    /// The graph of a function with parameters, which it reads from the scene.
    ///
    /// ```
    /// # use kinora::{explain::Axes, prelude::*};
    /// # let mut stage = Stage::new();
    /// # let axes = stage.add(Axes::new(0.0..4.0, -1.0..1.0));
    /// let pitch = stage.value(1.0_f32);
    /// stage.play(pitch.to(5.0));
    /// stage.add(axes.graph_with(move |scene, x| (pitch.get(scene) * x).sin()));
    /// ```
    pub fn graph_with(
        self,
        function: impl Fn(&Scene, f32) -> f32 + Send + Sync + 'static,
    ) -> Graph {
        Graph { axes: self, function: Arc::new(function), domain: None }
    }
}

impl Graph {
    /// The same graph, only between two values of x.
    #[must_use]
    pub fn domain(&self, from: impl Into<Input<f32>>, to: impl Into<Input<f32>>) -> Self {
        Self { domain: Some([from.into(), to.into()]), ..self.clone() }
    }

    /// The function's value now.
    pub fn value(&self, scene: &Scene, x: f32) -> f32 {
        (self.function)(scene, x)
    }

    /// The function's slope now, in data, across 1/500 of the x axis. It is NaN at a gap.
    pub fn slope(&self, scene: &Scene, x: f32) -> f32 {
        let slope = |[a, b]: [Vec2; 2]| (b.y - a.y) / (b.x - a.x);
        scene.get(self.axes).map_or(f32::NAN, |axes| slope(self.either_side(scene, axes, x)))
    }

    /// Two points of data close to `x`. Where the function ends there, one of them is at `x`.
    fn either_side(&self, scene: &Scene, axes: &Axes, x: f32) -> [Vec2; 2] {
        let (range, at) = (axes.ranges[0].interval, |x| Vec2::new(x, self.value(scene, x)));
        let near = |step: f64| {
            Some(at(range.value(f64::from(range.fraction(x)) + step)))
                .filter(|point| point.is_finite())
        };
        [-1e-3, 1e-3].map(|step| near(step).filter(|_| at(x).is_finite()).unwrap_or(at(x)))
    }

    /// Its runs in the coordinates of the axes, from left to right.
    fn runs(&self, scene: &Scene, axes: &Axes) -> Vec<Vec<Vec2>> {
        let (range, mut span) = (axes.ranges[0].interval, [0.0, 1.0]);
        if let Some(domain) = &self.domain {
            let [least, most] = range.sorted();
            let [a, b] =
                domain.each_ref().map(|end| range.fraction(end.number(scene).clamp(least, most)));
            if a == b || (a + b).is_nan() {
                return Vec::new();
            }
            span = [a.min(b), a.max(b)].map(f64::from);
        }
        let point = |t: f64| {
            let x = range.value(span[0] + (span[1] - span[0]) * t);
            axes.to_local([x, self.value(scene, x)])
        };
        sample(point, axes.area())
    }

    /// In white until it is given a paint.
    fn curve(&self) -> Attached<Shape> {
        let graph = self.clone();
        plotted(self.axes, move |scene, axes| clipped(&graph.runs(scene, axes), axes.area()))
    }

    /// Its curve, with this stroke.
    pub fn stroke(&self, paint: impl Into<Paint>, stroke: impl Into<Stroke>) -> Attached<Shape> {
        self.curve().stroke(paint, stroke)
    }

    /// The area between it and the x axis, from one value of x to another.
    pub fn area(&self, from: impl Into<Input<f32>>, to: impl Into<Input<f32>>) -> Attached<Shape> {
        let graph = self.domain(from, to);
        let area = plotted(self.axes, move |scene, axes| {
            let (area, floor) = (axes.area(), axes.crossing().y);
            let under = |run: Vec<Vec2>| {
                let feet = [run[run.len() - 1].with_y(floor), run[0].with_y(floor)];
                Path::polygon(
                    run.into_iter().map(|point| point.clamp(area.min, area.max)).chain(feet),
                )
            };
            graph.runs(scene, axes).into_iter().map(under).collect()
        });
        area.fill(WHITE.with_alpha(0.25))
    }

    /// A dot on it, which is hidden while it is outside the axes.
    pub fn dot(&self, x: impl Into<Input<f32>>) -> Attached<Circle> {
        let (graph, x) = (self.clone(), x.into());
        self.axes.dot(x.clone(), Input::new(move |scene| graph.value(scene, x.number(scene))))
    }

    /// Its tangent, `length` units long unless the edge of the axes cuts it.
    pub fn tangent(&self, x: impl Into<Input<f32>>, length: f32) -> Attached<Shape> {
        let (graph, x) = (self.clone(), x.into());
        plotted(self.axes, move |scene, axes| {
            let x = x.number(scene);
            let [a, b] = graph.either_side(scene, axes, x).map(|point| axes.to_local(point));
            let (middle, reach) =
                (axes.to_local([x, graph.value(scene, x)]), (b - a).normalize() * length * 0.5);
            clipped(&[vec![middle - reach, middle + reach]], axes.area())
        })
    }
}

impl Handle<Axes> {
    /// A dot at a point of data, which is hidden while that is outside the axes.
    pub fn dot(self, x: impl Into<Input<f32>>, y: impl Into<Input<f32>>) -> Attached<Circle> {
        let (x, y) = (x.into(), y.into());
        dot(self.id(), move |scene| {
            Some(scene.get(self)?.shown(Vec2::new(x.number(scene), y.number(scene)))?.extend(0.0))
        })
    }
}

impl Spawn for Graph {
    type Object = Shape;

    fn spawn(self, scene: &mut Scene, parent: Option<NodeId>) -> Handle<Shape> {
        self.curve().spawn(scene, parent)
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("axes", &self.axes).finish_non_exhaustive()
    }
}
