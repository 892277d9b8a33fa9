//! Paints a path in a style, and remembers the outline of its stroke.

use glam::Vec2;

use super::{Memo, Style};
use crate::draw::{FillRule, Paint, Path, Stroke};
use crate::error::{Result, Warning};
use crate::math::{Aabb, Rect};
use crate::scene::Canvas;

/// A path, ready to be painted in any style.
#[derive(Clone, Debug)]
pub(super) struct Figure {
    pub path: Path,
    /// The length of an arrowhead at the stroke's end, in stroke widths.
    pub head: f32,
    /// Its radius, if it is a circle around the origin.
    radius: Option<f32>,
    outline: Memo<Outline>,
}

#[derive(Clone, Debug)]
struct Outline {
    stroke: Stroke,
    trim: [f32; 3],
    area: Path,
}

/// While a filled outline is drawn on, the pen is done at this point,
const TRACED: f32 = 0.7;
/// and the fill begins to show at this one.
const FILLING: f32 = 0.5;

impl Figure {
    pub fn new(path: Path) -> Self {
        Self { path, head: 0.0, radius: None, outline: Memo::default() }
    }

    pub fn circle(radius: f32) -> Self {
        Self { radius: Some(radius), ..Self::new(Path::circle(radius)) }
    }

    pub fn draw(&self, canvas: &mut Canvas, style: &Style) {
        let pen = self.path.bounds().size().max_element() * 0.012;
        self.draw_partly(canvas, style, style.drawn, pen);
    }

    /// Paints it `drawn` of the way. With no stroke of its own, it is traced `pen` wide.
    pub fn draw_partly(&self, canvas: &mut Canvas, style: &Style, drawn: f32, pen: f32) {
        if let Err(error) = self.check(style) {
            return canvas.warn(Warning::new(error.to_string()));
        }
        if drawn <= 0.0 || self.path.is_empty() {
            return;
        }
        // The pen and the fill overlap, and must not show through each other.
        if let Paint::Solid(color) = style.fill
            && (drawn < 1.0 && !style.has_stroke() && 0.0 < color.a && color.a < 1.0)
        {
            let mut opaque = style.clone();
            opaque.fill = color.with_alpha(1.0).into();
            return canvas.faded(color.a, |canvas| self.draw_partly(canvas, &opaque, drawn, pen));
        }
        let traced = (if style.has_fill() { drawn / TRACED } else { drawn }).min(1.0);
        let filled = ((drawn - FILLING) / (1.0 - FILLING)).clamp(0.0, 1.0);
        let fill = |canvas: &mut Canvas, path: &Path, paint: &Paint, rule| {
            let snapped = style.crisp.then(|| super::crisp::snapped(path, canvas)).flatten();
            canvas.fill(snapped.as_ref().unwrap_or(path), paint, rule);
        };
        if style.has_fill() && filled > 0.0 {
            canvas.faded(filled, |canvas| fill(canvas, &self.path, &style.fill, style.fill_rule));
        }
        if style.has_stroke() {
            let [start, end, offset] = style.trim();
            let end = if traced < 1.0 { start + (end - start) * traced } else { end };
            let area = self.outline(&style.stroke, [start, end, offset]);
            fill(canvas, &area, &style.stroke_paint, FillRule::NonZero);
        } else if style.has_fill() && filled < 1.0 {
            let pen = Stroke::new(pen * (1.0 - filled * filled));
            canvas.fill(&self.outline(&pen, [0.0, traced, 0.0]), &style.fill, FillRule::NonZero);
        }
    }

    /// The area that a stroke covers, with this start, end and offset.
    pub fn outline(&self, stroke: &Stroke, trim: [f32; 3]) -> Path {
        let make = || {
            let path = self.path.trimmed_and_slid(trim[0], trim[1], trim[2]);
            let is_whole = trim[0] <= 0.0 && trim[1] >= 1.0 && stroke.dashes.is_empty();
            let radii = self.radius.map(|radius| [-0.5, 0.5].map(|by| radius + by * stroke.width));
            let area = match radii {
                Some([inner, outer])
                    if is_whole && 0.0 < inner && inner < outer && outer.is_finite() =>
                {
                    Path::ring(inner, outer)
                }
                _ if self.head > 0.0 => arrow(&path, stroke, self.head * stroke.width),
                _ => path.stroked(stroke),
            };
            Outline { stroke: stroke.clone(), trim, area }
        };
        let is_current = |old: &Outline| old.trim == trim && old.stroke == *stroke;
        self.outline.with(is_current, make, |outline| outline.area.clone())
    }

    pub fn bounds(&self, style: &Style) -> Option<Aabb> {
        let Rect { min, max } = self.path.bounds();
        let reach = style.reach().max(self.head * style.stroke.width * 0.5);
        Some(Rect::new(min - reach, max + reach).into())
    }

    pub fn check(&self, style: &Style) -> Result<()> {
        self.path.check().and_then(|()| style.check())
    }

    /// [`check`](Self::check), and whatever only outlining the stroke can find.
    pub fn check_fully(&self, style: &Style) -> Result<()> {
        self.check(style)?;
        match style.has_stroke() && !style.stroke.dashes.is_empty() {
            true => self.outline(&style.stroke, style.trim()).check(),
            false => Ok(()),
        }
    }
}

/// The stroke of `path` with a head whose tip is the path's end. A short arrow shrinks to fit.
fn arrow(path: &Path, stroke: &Stroke, head: f32) -> Path {
    let length = path.length();
    if length == 0.0 {
        return Path::default();
    }
    let shrink = (length / (head * 1.5)).min(1.0);
    let (head, width) = (head * shrink, stroke.width * shrink);
    let (tip, base) = (path.point_at(1.0), path.point_at(1.0 - head / length));
    let side: Vec2 = (tip - base).perp() * 0.45;
    let shaft = path.trimmed(0.0, 1.0 - head * 0.9 / length);
    // The head winds as the stroke does, so that they make one area where they overlap.
    let head = Path::polygon([tip, base + side, base - side]);
    [shaft.stroked(&Stroke { width, ..stroke.clone() }), head].into_iter().collect()
}

/// Implements [`GraphicObject`](crate::scene::GraphicObject) and [`Styled`](super::Styled) for a
/// type with a `figure` and a `style`.
macro_rules! painted {
    ($type:ty $(, $($extra:tt)*)?) => {
        impl $crate::scene::GraphicObject for $type {
            fn draw(&self, canvas: &mut $crate::scene::Canvas) {
                self.figure.draw(canvas, &self.style);
            }

            fn bounds(&self) -> Option<$crate::math::Aabb> {
                self.figure.bounds(&self.style)
            }

            fn outline(&self) -> Option<$crate::draw::Path> {
                Some(self.figure.path.clone())
            }

            fn fill_paint(&self) -> Option<&$crate::draw::Paint> {
                Some(&$crate::graphics::Styled::style(self).fill)
            }

            fn set_fill_paint(&mut self, paint: $crate::draw::Paint) {
                $crate::graphics::Styled::style_mut(self).fill = paint;
            }

            fn needs_refresh(&self) -> bool {
                false
            }

            fn check(&self) -> $crate::error::Result<()> {
                self.figure.check_fully(&self.style)
            }
        }

        impl $crate::graphics::Styled for $type {
            fn style(&self) -> &$crate::graphics::Style {
                &self.style
            }

            fn style_mut(&mut self) -> &mut $crate::graphics::Style {
                &mut self.style
            }

            $($($extra)*)?
        }

        /// Its outline.
        impl From<$type> for $crate::draw::Path {
            fn from(shape: $type) -> Self {
                shape.figure.path.with_holes_of(shape.style.fill_rule)
            }
        }
    };
}

/// Gives each dimension of a shape a getter, and a setter that takes the second of its types and
/// calls the shape's `rebuild`.
macro_rules! dimensions {
    ($type:ty { $($(#[$doc:meta])* $name:ident, $set:ident: $value:ty, $given:ty;)* }) => {
        impl $type {$(
            $(#[$doc])*
            pub fn $name(&self) -> $value {
                self.$name
            }

            #[doc = concat!("Sets [`", stringify!($name), "`](Self::", stringify!($name), ").")]
            pub fn $set(&mut self, $name: $given) {
                let $name: $value = $name.into();
                if self.$name != $name {
                    self.$name = $name;
                    self.rebuild();
                }
            }
        )*}
    };
}

pub(super) use {dimensions, painted};

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn an_outline_is_kept_until_the_stroke_changes() {
        let figure = Figure::new(Path::circle(1.0));
        let outline = |width| figure.outline(&Stroke::new(width), [0.0, 1.0, 0.0]);
        assert!(Arc::ptr_eq(&outline(0.1).0, &outline(0.1).0));
        assert!((outline(0.4).bounds().max.x - 1.2).abs() < 1e-3);
    }

    #[test]
    fn the_stroke_of_a_circle_covers_what_that_of_its_path_does() {
        for (width, end) in [(0.4, 1.0), (0.4, 0.3), (2.5, 1.0)] {
            let [known, general] = [Figure::circle(1.0), Figure::new(Path::circle(1.0))]
                .map(|figure| figure.outline(&Stroke::new(width), [0.0, end, 0.0]));
            for at in (0..200).map(|step| Vec2::from_angle(step as f32) * (step as f32 * 0.0123)) {
                let covers = |area: &Path| area.contains(at, FillRule::NonZero);
                assert_eq!(covers(&known), covers(&general), "{at}");
            }
        }
    }

    #[test]
    fn an_arrow_has_no_hole_where_its_head_meets_its_shaft() {
        for end in [Vec2::X, Vec2::NEG_Y] {
            let area = arrow(&Path::polyline([Vec2::ZERO, end * 10.0]), &Stroke::new(0.5), 2.0);
            assert!(area.contains(end * 8.1 + end.perp() * 0.1, FillRule::NonZero));
            assert!(area.contains(end * 8.1 + end.perp() * 0.7, FillRule::NonZero));
            assert!(!area.contains(end * 7.9 + end.perp() * 0.7, FillRule::NonZero));
        }
    }
}
