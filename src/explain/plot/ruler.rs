//! The line, ticks and labels of one axis, and how they are painted.

use std::sync::LazyLock;

use glam::{Affine3A, Vec2};

use super::{AxisRange, ticks};
use crate::draw::{FillRule, Paint, Path};
use crate::error::{Result, ensure_size};
use crate::explain::Side;
use crate::graphics::{Font, Line, Shape, Style, Styled, Text};
use crate::math::color::{TRANSPARENT, WHITE};
use crate::math::{Aabb, Interpolate, Rect};
use crate::scene::{Canvas, GraphicObject};

static FONT: LazyLock<Font> = LazyLock::new(|| Font::sans().feature("tnum").unwrap_or_default());

/// How the axes of a plot look.
#[derive(Clone, Debug)]
pub(super) struct Look {
    pub style: Style,
    pub font: Font,
    /// The em of the labels.
    pub em: f32,
}

impl Default for Look {
    fn default() -> Self {
        let style =
            Line::new(Vec2::ZERO, Vec2::X).stroke(WHITE.with_alpha(0.75), 0.03).style().clone();
        Self { style, font: FONT.clone(), em: 0.32 }
    }
}

impl Look {
    pub fn check(&self) -> Result<()> {
        ensure_size("the size of the labels", self.em)?;
        let mut line = Line::new(Vec2::ZERO, Vec2::X);
        line.style_mut().clone_from(&self.style);
        line.check()
    }

    /// How wide the title of an axis is.
    pub fn title_width(&self, axis: &AxisRange) -> f32 {
        axis.title.as_ref().map_or(0.0, |title| self.text(title, TITLE).measure().size().x)
    }

    /// Labels take the fill if there is one, and else the paint of the lines.
    pub fn text(&self, words: &str, scale: f32) -> Text {
        let Style { fill, stroke_paint, .. } = &self.style;
        let paint = if *fill == TRANSPARENT.into() { stroke_paint } else { fill };
        let text = Text::new(words).font(&self.font).size(self.em * scale).fill(paint.clone());
        #[cfg(feature = "formulas")]
        if words.len() > 2 && words.starts_with('$') && words.ends_with('$') {
            return text.with_math();
        }
        text
    }
}

/// The size of a title over that of a label.
pub(super) const TITLE: f32 = 1.2;

/// A text, with one of its sides at a point.
#[derive(Debug)]
pub(super) struct Label {
    pub text: Text,
    pub position: Vec2,
    pub rect: Rect,
    /// How far along its axis it is.
    along: f32,
}

impl Label {
    pub fn new(text: Text, side: Side, at: Vec2, along: f32) -> Self {
        let own = text.outline().map_or(Rect::centered(Vec2::ZERO), |outline| outline.bounds());
        let position = at - side.of(own);
        Self { text, position, rect: Rect::new(own.min + position, own.max + position), along }
    }
}

/// One axis, laid out.
#[derive(Debug)]
pub(super) struct Ruler {
    ends: [Vec2; 2],
    /// How far along each tick is, and whether it has a label.
    pub ticks: Vec<(f32, bool)>,
    pub labels: Vec<Label>,
    /// From the line to the end of a tick.
    reach: Vec2,
}

impl Ruler {
    /// A ruler from one point to another, with its labels on one side, and its title at its end.
    pub fn new(axis: &AxisRange, ends: [Vec2; 2], side: Side, look: &Look) -> Self {
        let (way, reach) = (ends[1] - ends[0], side.0 * look.em * 0.25);
        let (mut ticks, mut labels) = (Vec::new(), Vec::new());
        for tick in ticks::choose(axis, way.length() / look.em, side.0.x == 0.0) {
            let along = axis.interval.fraction(tick.value);
            ticks.push((along, tick.label.is_some()));
            let at = ends[0]
                + way * along
                + side.0 * look.em * if side.0.x == 0.0 { 0.45 } else { 0.65 };
            labels.extend(
                tick.label
                    .map(|words| Label::new(look.text(&words, 1.0), side.opposite(), at, along)),
            );
        }
        if let Some(title) = &axis.title {
            let onward = way.normalize_or_zero();
            labels.push(Label::new(
                look.text(title, TITLE),
                Side(-onward),
                ends[1] + onward * look.em * 0.6,
                1.0,
            ));
        }
        Self { ends, ticks, labels, reach }
    }

    pub fn point(&self, along: f32) -> Vec2 {
        self.ends[0].lerp(self.ends[1], along)
    }

    /// Its line and ticks, as far as they are drawn on.
    fn path(&self, drawn: f32) -> Path {
        let tick = |&(along, is_major): &(f32, bool)| {
            let reach = self.reach * shown(drawn, along) * if is_major { 1.0 } else { 0.5 };
            (reach != Vec2::ZERO)
                .then(|| Path::polyline([self.point(along) - reach, self.point(along) + reach]))
        };
        let line = Path::polyline([self.ends[0], self.point((drawn * 1.25).min(1.0))]);
        self.ticks.iter().filter_map(tick).chain([line]).collect()
    }
}

/// How far what lies `along` an axis has appeared, behind the line as that is drawn on.
fn shown(drawn: f32, along: f32) -> f32 {
    if drawn >= 1.0 { 1.0 } else { ((drawn * 1.25 - along) * 4.0).clamp(0.0, 1.0) }
}

/// The rulers and the grid of a flat plot, ready to be drawn in one style.
#[derive(Debug)]
pub(super) struct Drawing {
    rulers: Vec<Ruler>,
    lines: Shape,
    grid: Option<(Path, Paint)>,
    bounds: Rect,
}

/// The area and the paint of grid lines.
pub(super) fn grid_lines(lines: Path, style: &Style) -> (Path, Paint) {
    let paint = style
        .stroke_paint
        .interpolate(&TRANSPARENT.into(), 1.0 - 0.17 * style.drawn.clamp(0.0, 1.0));
    (lines.stroked(&(style.stroke.width * 0.6).into()), paint)
}

impl Drawing {
    pub fn new(rulers: Vec<Ruler>, grid: Option<Path>, area: Rect, look: &Look) -> Self {
        let style = &look.style;
        let lines =
            Shape::new(rulers.iter().map(|ruler| ruler.path(style.drawn)).collect::<Path>());
        let lines = lines.stroke(style.stroke_paint.clone(), style.stroke.clone());
        let reach = look.em * 0.25 + style.stroke.width;
        let labels = rulers.iter().flat_map(|ruler| &ruler.labels).map(|label| label.rect);
        let around = |a: Rect, b: Rect| Rect::new(a.min.min(b.min), a.max.max(b.max));
        let bounds = labels.fold(Rect::new(area.min - reach, area.max + reach), around);
        Self { rulers, lines, grid: grid.map(|lines| grid_lines(lines, style)), bounds }
    }

    pub fn bounds(&self) -> Aabb {
        self.bounds.into()
    }

    pub fn check(&self) -> Result<()> {
        self.rulers.iter().flat_map(|ruler| &ruler.labels).try_for_each(|label| label.text.check())
    }

    pub fn draw(&self, canvas: &mut Canvas, style: &Style) {
        let drawn = style.drawn;
        if drawn <= 0.0 {
            return;
        }
        self.grid.as_ref().inspect(|(area, paint)| canvas.fill(area, paint, FillRule::NonZero));
        self.lines.draw(canvas);
        for label in self.rulers.iter().flat_map(|ruler| &ruler.labels) {
            canvas.transformed(Affine3A::from_translation(label.position.extend(0.0)), |canvas| {
                canvas.faded(shown(drawn, label.along), |canvas| label.text.draw(canvas));
            });
        }
    }
}
