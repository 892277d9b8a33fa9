use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Mat3, Vec2, Vec3};

use super::coordinates::coordinate_system;
use super::ruler::{Look, TITLE, grid_lines};
use super::{AxisRange, Interval, ticks};
use crate::draw::{FillRule, Paint, Path};
use crate::error::{Result, ensure_size};
use crate::graphics::{Style, Text};
use crate::math::portable::PortableInverse;
use crate::math::{Aabb, Rect};
use crate::scene::{Canvas, GraphicObject, Handle, Property};

/// Three axes along the edges of a box, over a grid, with labels that face the camera. Its origin
/// is the middle of the box.
///
/// As in mathematics, z is up: the data's x, y and z run along the node's +X, −Z and +Y.
///
/// ```
/// use kinora::explain::Axes3;
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let axes = Axes3::new(-3.0..3.0, -3.0..3.0, -1.0..1.0).titles("x", "y", "z");
/// let axes = stage.add(axes.turned(Vec3::Y, degrees(-30.0)).turned(Vec3::X, degrees(25.0)));
/// stage.add(axes.surface(|x, y| x.sin() * y.cos()));
/// # Engine::new(stage)?;
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Axes3 {
    pub(super) ranges: [AxisRange; 3],
    /// Along the data's x, y and z.
    size: Vec3,
    look: Look,
    drawing: OnceLock<Result<Arc<Drawing>>>,
}

#[derive(Debug)]
struct Drawing {
    edges: [[Vec3; 2]; 3],
    /// Each with its middle.
    labels: Vec<(Text, Vec3)>,
    floor: (Path, Paint),
    bounds: Aabb,
}

coordinate_system!(Axes3, Drawing);

impl Axes3 {
    /// Axes over these ranges, in a box that is 6 units wide and deep, and 3.5 high.
    pub fn new(x: impl Into<AxisRange>, y: impl Into<AxisRange>, z: impl Into<AxisRange>) -> Self {
        let (look, drawing) = Default::default();
        Self {
            ranges: [x.into(), y.into(), z.into()],
            size: Vec3::new(6.0, 6.0, 3.5),
            look,
            drawing,
        }
    }

    /// Sets the lengths of the x, y and z axes, in units.
    #[must_use]
    pub fn size(mut self, x: f32, y: f32, z: f32) -> Self {
        self.changed().size = Vec3::new(x, y, z);
        self
    }

    /// Names each axis, at its end. A title may be empty, or LaTeX between dollar signs.
    #[must_use]
    pub fn titles(self, x: &str, y: &str, z: &str) -> Self {
        self.titled(&[x, y, z])
    }

    /// From data to its own coordinates.
    pub fn to_local(&self, data: impl Into<Vec3>) -> Vec3 {
        let data = data.into();
        self.within(Vec3::from_array(std::array::from_fn(|at| {
            self.ranges[at].interval.fraction(data[at])
        })))
    }

    /// From its own coordinates to data.
    pub fn to_data(&self, local: impl Into<Vec3>) -> Vec3 {
        let local = local.into();
        let along = Vec3::new(local.x, -local.z, local.y) / self.size + 0.5;
        Vec3::from_array(std::array::from_fn(|at| self.ranges[at].interval.value(along[at].into())))
    }

    /// The point that is so far along each axis.
    pub(super) fn within(&self, along: Vec3) -> Vec3 {
        let point = (along - 0.5) * self.size;
        Vec3::new(point.x, point.z, -point.y)
    }

    fn lay_out(&self) -> Result<Drawing> {
        for side in self.size.to_array() {
            ensure_size("the size of the axes", side)?;
        }
        // The front edge, the right one and the upright at the front left, and the way out from each.
        let starts = [Vec3::ZERO, Vec3::X, Vec3::ZERO];
        let edges = [0, 1, 2]
            .map(|at| [starts[at], starts[at] + Vec3::AXES[at]].map(|end| self.within(end)));
        let outward =
            [Vec3::new(0.0, -0.5, 1.0), Vec3::new(1.2, -0.3, 0.0), Vec3::new(-1.2, 0.2, 0.0)];
        let (mut labels, mut lines) = (Vec::new(), Vec::new());
        for (at, axis) in self.ranges.iter().enumerate() {
            let place = |along: f32, away: f32| {
                edges[at][0].lerp(edges[at][1], along) + outward[at] * away * self.look.em
            };
            // Seen at a slant, an axis has less room than its length.
            let room = self.size[at] / self.look.em * if at < 2 { 0.7 } else { 1.0 };
            for tick in ticks::choose(axis, room, at < 2) {
                let along = axis.interval.fraction(tick.value);
                labels.extend(
                    tick.label.map(|words| (self.look.text(&words, 1.0), place(along, 1.3))),
                );
                let ends = [
                    [0.0, 1.0].map(|end| Vec2::new(along, end)),
                    [0.0, 1.0].map(|end| Vec2::new(end, along)),
                ];
                lines.extend(ends.get(at).map(|ends| {
                    Path::polyline(ends.map(|end| (end - 0.5) * self.size.truncate()))
                }));
            }
            labels.extend(
                axis.title.iter().map(|title| (self.look.text(title, TITLE), place(0.5, 3.3))),
            );
        }
        let around = |(text, middle): &(Text, Vec3)| {
            let reach = text.measure().size().length() * 0.5 + self.look.em * 0.3;
            Aabb::new(middle - reach, middle + reach)
        };
        let space = Aabb::new(self.within(Vec3::ZERO), self.within(Vec3::ONE));
        let bounds = labels.iter().map(around).fold(space, Aabb::union);
        let floor = grid_lines(lines.into_iter().collect(), &self.look.style);
        Ok(Drawing { edges, labels, floor, bounds })
    }

    /// It is not flat, and so is measured by its bounds.
    fn room(&self) -> Option<Rect> {
        None
    }
}

impl Drawing {
    fn draw(&self, canvas: &mut Canvas, style: &Style) {
        let Self { edges, labels, floor, .. } = self;
        let eye = (canvas.view() * canvas.world()).portable_inverse();
        if style.drawn <= 0.0 || !eye.is_finite() {
            return;
        }
        let [right, up, back] =
            [eye.x_axis, eye.y_axis, eye.z_axis].map(|axis| Vec3::from(axis).normalize());
        let plane = |x: Vec3, y: Vec3, origin| {
            Affine3A::from_mat3_translation(Mat3::from_cols(x, y, x.cross(y)), origin)
        };
        let ground = plane(Vec3::X, Vec3::NEG_Z, Vec3::Y * edges[0][0].y);
        canvas.transformed(ground, |canvas| canvas.fill(&floor.0, &floor.1, FillRule::NonZero));
        // Each line is a flat stroke, turned about itself to face the camera.
        for [start, end] in *edges {
            let Some(along) = (end - start).try_normalize() else { continue };
            let line =
                Path::polyline([Vec2::ZERO, Vec2::X * start.distance(end) * style.drawn.min(1.0)]);
            canvas.transformed(plane(along, back.cross(along).normalize_or(up), start), |canvas| {
                canvas.fill(&line.stroked(&style.stroke), &style.stroke_paint, FillRule::NonZero);
            });
        }
        for (text, middle) in labels {
            canvas.transformed(plane(right, up, *middle), |canvas| {
                canvas.faded(style.drawn, |c| text.draw(c))
            });
        }
    }

    fn bounds(&self) -> Aabb {
        self.bounds
    }

    fn check(&self) -> Result<()> {
        self.labels.iter().try_for_each(|(text, _)| text.check())
    }
}

impl Handle<Axes3> {
    /// The range of the x axis.
    pub fn x_range(self) -> Property<Interval> {
        self.axis_range("x range", 0)
    }

    /// The range of the y axis.
    pub fn y_range(self) -> Property<Interval> {
        self.axis_range("y range", 1)
    }

    /// The range of the z axis, which is upright.
    pub fn z_range(self) -> Property<Interval> {
        self.axis_range("z range", 2)
    }
}
