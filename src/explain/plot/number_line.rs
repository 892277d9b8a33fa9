use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3};

use super::coordinates::coordinate_system;
use super::data::dot;
use super::ruler::{Drawing, Look, Ruler};
use super::{AxisRange, Interval};
use crate::error::{Result, ensure_size};
use crate::explain::{Attached, Input, Region, Side};
use crate::graphics::Circle;
use crate::math::Rect;
use crate::scene::{Handle, Property};

/// One level axis with ticks and labels. Its origin is its middle.
///
/// ```
/// use kinora::explain::NumberLine;
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let line = stage.add(NumberLine::new(0.0..4.0).length(12.0));
/// stage.add(line.dot(std::f32::consts::PI).fill(GOLD));
/// stage.play(line.range().to(3.1..3.2).over(2.0));
/// assert_eq!(stage.require(line)?.to_local(3.0), 3.0);
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct NumberLine {
    ranges: [AxisRange; 1],
    length: f32,
    look: Look,
    drawing: OnceLock<Result<Arc<Drawing>>>,
}

coordinate_system!(NumberLine, Drawing);

impl NumberLine {
    /// A number line over this range, 10 units long.
    pub fn new(range: impl Into<AxisRange>) -> Self {
        let (look, drawing) = Default::default();
        Self { ranges: [range.into()], length: 10.0, look, drawing }
    }

    /// Sets its length, in units.
    #[must_use]
    pub fn length(mut self, length: f32) -> Self {
        self.changed().length = length;
        self
    }

    /// Names it, at its end. The title may be LaTeX between dollar signs.
    #[must_use]
    pub fn title(self, title: &str) -> Self {
        self.titled(&[title])
    }

    /// From a value to x in its own coordinates.
    pub fn to_local(&self, value: f32) -> f32 {
        (self.ranges[0].interval.fraction(value) - 0.5) * self.length
    }

    /// From x in its own coordinates to a value.
    pub fn to_data(&self, x: f32) -> f32 {
        self.ranges[0].interval.value(f64::from(x / self.length) + 0.5)
    }

    fn lay_out(&self) -> Result<Drawing> {
        ensure_size("the length of the number line", self.length)?;
        let line = Rect::centered([self.length, 0.0]);
        let ruler = Ruler::new(&self.ranges[0], [line.min, line.max], Side::BOTTOM, &self.look);
        Ok(Drawing::new(vec![ruler], None, line, &self.look))
    }

    fn room(&self) -> Option<Rect> {
        let (em, title) = (self.look.em, self.look.title_width(&self.ranges[0]));
        let half = self.length * 0.5 + 0.6 * em;
        Some(Rect::new([-half, -1.7 * em], [half + title, 0.6 * em]))
    }
}

impl Handle<NumberLine> {
    /// Its range.
    pub fn range(self) -> Property<Interval> {
        self.axis_range("range", 0)
    }

    /// A dot at a value, which is hidden while that is out of range.
    pub fn dot(self, value: impl Into<Input<f32>>) -> Attached<Circle> {
        let value = value.into();
        dot(self.id(), move |scene| {
            let line = scene.get(self)?;
            let x = line.to_local(value.number(scene));
            (x.abs() <= line.length * 0.5 + 1e-4).then_some(Vec3::X * x)
        })
    }

    /// The stretch between two values, to point at or to span with a brace. They may be the same.
    pub fn region(self, from: impl Into<Input<f32>>, to: impl Into<Input<f32>>) -> Region {
        let ends = [from.into(), to.into()];
        Region::within(self, move |scene| {
            let line = scene.get(self)?;
            let [a, b] =
                ends.each_ref().map(|end| Vec2::new(line.to_local(end.number(scene)), 0.0));
            (a + b).is_finite().then(|| Rect::new(a, b))
        })
    }
}
