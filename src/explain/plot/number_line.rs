use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3};

use super::data::dot;
use super::ruler::{Drawing, Look, Ruler, labelled};
use super::{AxisRange, Interval};
use crate::draw::Path;
use crate::error::{Result, Warning, ensure_size};
use crate::explain::{Attached, Input, Region, Side};
use crate::graphics::Circle;
use crate::math::{Aabb, Rect};
use crate::scene::{Canvas, GraphicObject, Handle, Property};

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
    range: AxisRange,
    length: f32,
    look: Look,
    drawing: OnceLock<Result<Arc<Drawing>>>,
}

labelled!(NumberLine);

impl NumberLine {
    /// A number line over this range, 10 units long.
    pub fn new(range: impl Into<AxisRange>) -> Self {
        Self { range: range.into(), length: 10.0, look: Look::default(), drawing: OnceLock::new() }
    }

    /// Sets its length, in units.
    #[must_use]
    pub fn length(mut self, length: f32) -> Self {
        self.changed().length = length;
        self
    }

    /// From a value to x in its own coordinates.
    pub fn to_local(&self, value: f32) -> f32 {
        (self.range.interval.fraction(value) - 0.5) * self.length
    }

    /// From x in its own coordinates to a value.
    pub fn to_data(&self, x: f32) -> f32 {
        self.range.interval.value(f64::from(x / self.length) + 0.5)
    }

    fn drawing(&self) -> Result<&Drawing> {
        let lay_out = || {
            self.range.check().and(ensure_size("the length of the number line", self.length))?;
            self.look.check()?;
            let line = Rect::centered([self.length, 0.0]);
            let ruler = Ruler::new(&self.range, [line.min, line.max], Side::BOTTOM, &self.look);
            Ok(Drawing::new(vec![ruler], None, line, &self.look).into())
        };
        self.drawing.get_or_init(lay_out).as_deref().map_err(Clone::clone)
    }
}

impl GraphicObject for NumberLine {
    fn draw(&self, canvas: &mut Canvas) {
        match self.drawing() {
            Ok(drawing) => drawing.draw(canvas, self.look.style.drawn),
            Err(error) => canvas.warn(Warning::new(error.to_string())),
        }
    }

    fn bounds(&self) -> Option<Aabb> {
        Some(self.drawing().ok()?.bounds.into())
    }

    fn outline(&self) -> Option<Path> {
        let (half, em) = (self.length * 0.5, self.look.em);
        let title =
            self.range.title.as_ref().map(|title| self.look.text(title, super::ruler::TITLE));
        let title = title.map_or(0.0, |title| title.measure().size().x);
        Some(Path::rectangle(Rect::new(
            [-half - 0.6 * em, -1.7 * em],
            [half + 0.6 * em + title, 0.6 * em],
        )))
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        self.drawing()?.check()
    }
}

impl Handle<NumberLine> {
    /// Its range.
    pub fn range(self) -> Property<Interval> {
        let set =
            |line: &mut NumberLine, to: Interval| line.changed().range.interval.ends = to.ends;
        Property::of(self, "range", |line| line.range.interval, set)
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
    pub fn between(self, from: impl Into<Input<f32>>, to: impl Into<Input<f32>>) -> Region {
        let ends = [from.into(), to.into()];
        Region::within(self, move |scene| {
            let line = scene.get(self)?;
            let [a, b] =
                ends.each_ref().map(|end| Vec2::new(line.to_local(end.number(scene)), 0.0));
            (a + b).is_finite().then(|| Rect::new(a, b))
        })
    }
}
