use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Vec2, Vec3};

use super::coordinates::coordinate_system;
use super::ruler::{Drawing, Look, Ruler};
use super::{AxisRange, Interval};
use crate::draw::Path;
use crate::error::{Result, ensure_size};
use crate::explain::{Input, Region, Side};
use crate::math::IntoPosition;
use crate::math::Rect;
use crate::math::portable::PortableInverse;
use crate::scene::{Handle, Property, Scene};

/// A pair of axes with ticks and labels. Its origin is the middle of the area that they span.
///
/// They cross at zero, or as near it as their ranges come. What is plotted on them is their child,
/// is cut to their area, and follows their ranges as those are tweened.
///
/// ```
/// use kinora::explain::Axes;
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let axes = stage.add(Axes::new(0.0..4.0, -1.0..1.0).size(8.0, 4.0).grid());
/// let wave = stage.add(axes.graph(f32::sin).stroke(GOLD, 0.06));
/// stage.play(axes.draw_on().then(wave.draw_on()).then(axes.x_range().to(0.0..20.0)));
/// assert_eq!(axes.point(&stage, 3.0, 1.0), vec3(2.0, 2.0, 0.0));
/// ```
#[derive(Clone, Debug)]
pub struct Axes {
    pub(super) ranges: [AxisRange; 2],
    size: Vec2,
    has_grid: bool,
    look: Look,
    drawing: OnceLock<Result<Arc<Drawing>>>,
}

coordinate_system!(Axes, Drawing);

impl Axes {
    /// Axes over these ranges, 10 units wide and 6 high.
    pub fn new(x: impl Into<AxisRange>, y: impl Into<AxisRange>) -> Self {
        let (look, drawing) = Default::default();
        Self {
            ranges: [x.into(), y.into()],
            size: Vec2::new(10.0, 6.0),
            has_grid: false,
            look,
            drawing,
        }
    }

    /// Sets the width and height of their area, in units. Labels may lie outside it.
    #[must_use]
    pub fn size(mut self, width: f32, height: f32) -> Self {
        self.changed().size = Vec2::new(width, height);
        self
    }

    /// Draws a faint line across the area at each tick.
    #[must_use]
    pub fn grid(mut self) -> Self {
        self.changed().has_grid = true;
        self
    }

    /// Names each axis, at its end. A title may be empty, or LaTeX between dollar signs.
    #[must_use]
    pub fn titles(self, x: &str, y: &str) -> Self {
        self.titled(&[x, y])
    }

    /// The area that they span, in their own coordinates.
    pub fn area(&self) -> Rect {
        Rect::centered(self.size)
    }

    /// From data to their own coordinates. On a logarithmic axis, zero and less are not finite.
    pub fn to_local(&self, data: impl Into<Vec2>) -> Vec2 {
        let (data, [x, y]) = (data.into(), &self.ranges);
        (Vec2::new(x.interval.fraction(data.x), y.interval.fraction(data.y)) - 0.5) * self.size
    }

    /// From their own coordinates to data.
    pub fn to_data(&self, local: impl Into<Vec2>) -> Vec2 {
        let (along, [x, y]) = (local.into().as_dvec2() / self.size.as_dvec2() + 0.5, &self.ranges);
        Vec2::new(x.interval.value(along.x), y.interval.value(along.y))
    }

    /// Where they cross, in their own coordinates.
    pub(super) fn crossing(&self) -> Vec2 {
        (Vec2::from(self.ranges.each_ref().map(|axis| axis.interval.crossing())) - 0.5) * self.size
    }

    /// Where `data` is in their own coordinates, if that is within their area.
    pub(super) fn shown(&self, data: Vec2) -> Option<Vec2> {
        Some(self.to_local(data)).filter(|at| at.abs().cmple(self.size * 0.5 + 1e-4).all())
    }

    fn lay_out(&self) -> Result<Drawing> {
        ensure_size("the size of the axes", self.size.x)?;
        ensure_size("the size of the axes", self.size.y)?;
        let (Rect { min, max }, at) = (self.area(), self.crossing());
        let mut x = Ruler::new(
            &self.ranges[0],
            [at.with_x(min.x), at.with_x(max.x)],
            Side::BOTTOM,
            &self.look,
        );
        let mut y = Ruler::new(
            &self.ranges[1],
            [at.with_y(min.y), at.with_y(max.y)],
            Side::LEFT,
            &self.look,
        );
        // No label lies on the other axis.
        x.labels.retain(|label| {
            !label.rect.contains(label.rect.center().with_x(at.x)) || label.rect.max.y < min.y
        });
        y.labels.retain(|label| {
            !label.rect.contains(label.rect.center().with_y(at.y)) || label.rect.max.x < min.x
        });
        let grid = self.has_grid.then(|| {
            let upright =
                x.ticks.iter().map(|tick| [min.y, max.y].map(|end| x.point(tick.0).with_y(end)));
            let level =
                y.ticks.iter().map(|tick| [min.x, max.x].map(|end| y.point(tick.0).with_x(end)));
            upright.chain(level).map(Path::polyline).collect()
        });
        Ok(Drawing::new(vec![x, y], grid, self.area(), &self.look))
    }

    /// It leaves room for labels, and the same room whatever they are, so that what is laid out
    /// around the axes stays still as their ranges change.
    fn room(&self) -> Option<Rect> {
        let (Rect { min, max }, em, [across, up]) = (self.area(), self.look.em, &self.ranges);
        let above = if up.title.is_some() { 2.0 } else { 0.6 };
        let beyond = Vec2::new(self.look.title_width(across) + 0.6 * em, above * em);
        Some(Rect::new(min - Vec2::new(2.4, 1.7) * em, max + beyond))
    }
}

impl Handle<Axes> {
    /// The range of the x axis.
    pub fn x_range(self) -> Property<Interval> {
        self.axis_range("x range", 0)
    }

    /// The range of the y axis.
    pub fn y_range(self) -> Property<Interval> {
        self.axis_range("y range", 1)
    }

    /// Where a point of data is now, in the world. It is NaN once the axes are gone.
    pub fn point(self, scene: &Scene, x: f32, y: f32) -> Vec3 {
        let placed = |(axes, world): (&Axes, Affine3A)| {
            world.transform_point3(axes.to_local([x, y]).extend(0.0))
        };
        scene.get(self).zip(scene.world(self)).map_or(Vec3::NAN, placed)
    }

    /// The data at a point of the world, as the axes are now. It is NaN once they are gone.
    pub fn data_at<Kind>(self, scene: &Scene, point: impl IntoPosition<Kind>) -> Vec2 {
        let data = |(axes, world): (&Axes, Affine3A)| {
            axes.to_data(
                world.portable_inverse().transform_point3(point.into_position()).truncate(),
            )
        };
        scene.get(self).zip(scene.world(self)).map_or(Vec2::NAN, data)
    }

    /// A point of data, to point at or to place things by.
    pub fn spot(self, x: impl Into<Input<f32>>, y: impl Into<Input<f32>>) -> Region {
        let (x, y) = (x.into(), y.into());
        self.region((x.clone(), y.clone()), (x, y))
    }

    /// The box between two points of data, such as a stretch for a brace to span.
    pub fn region(
        self,
        a: (impl Into<Input<f32>>, impl Into<Input<f32>>),
        b: (impl Into<Input<f32>>, impl Into<Input<f32>>),
    ) -> Region {
        let corners = [[a.0.into(), a.1.into()], [b.0.into(), b.1.into()]];
        Region::within(self, move |scene| {
            let axes = scene.get(self)?;
            let [a, b] =
                corners.each_ref().map(|[x, y]| axes.to_local([x.number(scene), y.number(scene)]));
            (a + b).is_finite().then(|| Rect::new(a, b))
        })
    }
}
