use crate::draw::{FillRule, Paint, Stroke};
use crate::error::{Result, ensure_finite};
use crate::math::color::{TRANSPARENT, WHITE};
use crate::scene::GraphicObject;

/// How a shape or a text is painted: a fill, and a stroke over it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Style {
    /// The inside. [`TRANSPARENT`] is no fill.
    pub fill: Paint,
    /// What counts as inside.
    pub fill_rule: FillRule,
    /// The stroke's paint. [`TRANSPARENT`] is no stroke.
    pub stroke_paint: Paint,
    /// The stroke's width, ends, corners and dashes.
    pub stroke: Stroke,
    /// Where the stroke starts, as a fraction of the outline's length.
    pub trim_start: f32,
    /// Where the stroke ends, as a fraction of the outline's length.
    pub trim_end: f32,
    /// How far the trimmed stroke is slid along the outline, as a fraction of its length. What
    /// passes the outline's end comes back at its start.
    pub trim_offset: f32,
    /// How far drawing on has got, in 0..=1: a pen traces the outline, then the fill fades in.
    pub drawn: f32,
    /// Whether upright and level edges move to the nearest pixel, as SVG's `crispEdges` asks.
    pub(crate) crisp: bool,
    /// Whether the white paint is only a stand-in, which the first chosen paint replaces.
    unpainted: bool,
}

impl Style {
    /// A white fill.
    pub(super) fn filled() -> Self {
        Self { fill: WHITE.into(), stroke_paint: TRANSPARENT.into(), ..Self::stroked() }
    }

    /// A white stroke.
    pub(super) fn stroked() -> Self {
        Self {
            fill: TRANSPARENT.into(),
            fill_rule: FillRule::NonZero,
            stroke_paint: WHITE.into(),
            stroke: Stroke::new(0.06),
            trim_start: 0.0,
            trim_end: 1.0,
            trim_offset: 0.0,
            drawn: 1.0,
            crisp: false,
            unpainted: true,
        }
    }

    /// No fill and no stroke.
    #[cfg(feature = "svg")]
    pub(crate) fn blank() -> Self {
        Self::stroked().choose().clone()
    }

    fn choose(&mut self) -> &mut Self {
        if std::mem::take(&mut self.unpainted) {
            (self.fill, self.stroke_paint) = (TRANSPARENT.into(), TRANSPARENT.into());
        }
        self
    }

    /// Whether it has been given a paint.
    pub(crate) fn is_painted(&self) -> bool {
        !self.unpainted
    }

    /// The start, end and offset of the stroke.
    pub(super) fn trim(&self) -> [f32; 3] {
        [self.trim_start, self.trim_end, self.trim_offset]
    }

    pub(super) fn has_fill(&self) -> bool {
        !self.fill.is_invisible()
    }

    pub(crate) fn has_stroke(&self) -> bool {
        !self.stroke_paint.is_invisible() && self.stroke.width > 0.0
    }

    /// How far the stroke can reach from the outline.
    pub(super) fn reach(&self) -> f32 {
        use crate::draw::{Cap, Join};
        let corner = if self.stroke.join == Join::Miter { self.stroke.miter_limit } else { 1.0 };
        let end = if self.stroke.cap == Cap::Square { std::f32::consts::SQRT_2 } else { 1.0 };
        if self.has_stroke() { self.stroke.width * 0.5 * corner.max(end) } else { 0.0 }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.fill.check()?;
        self.stroke_paint.check()?;
        self.stroke.check()?;
        ensure_finite("the trim of the stroke", &self.trim())?;
        ensure_finite("how far the outline is drawn", &[self.drawn])
    }
}

/// An object that is painted in a [`Style`]: a shape or a text.
///
/// It is white until it is given a paint, and then has only the paints that it was given.
///
/// ```
/// use kinora::prelude::*;
///
/// let disc = Circle::new(1.0).fill(GOLD);
/// let ring = Circle::new(1.0).stroke(GOLD, 0.1);
/// let coin = Circle::new(1.0).fill(GOLD).stroke(WHITE, Stroke::new(0.1).dashes([0.0, 0.2]));
/// assert_eq!(ring.style().fill, TRANSPARENT.into());
/// ```
pub trait Styled: GraphicObject + Sized {
    /// How it is painted.
    fn style(&self) -> &Style;

    /// How it is painted, to be changed.
    fn style_mut(&mut self) -> &mut Style;

    /// Fills it with a colour or a gradient, in its own coordinates.
    #[must_use]
    fn fill(mut self, paint: impl Into<Paint>) -> Self {
        self.style_mut().choose().fill = paint.into();
        self
    }

    /// Strokes its outline. `stroke` is a width or a whole [`Stroke`].
    #[must_use]
    fn stroke(mut self, paint: impl Into<Paint>, stroke: impl Into<Stroke>) -> Self {
        let style = self.style_mut().choose();
        (style.stroke_paint, style.stroke) = (paint.into(), stroke.into());
        self
    }

    /// Strokes only what lies between two fractions of the outline's length.
    #[must_use]
    fn trim(mut self, start: f32, end: f32) -> Self {
        let style = self.style_mut();
        (style.trim_start, style.trim_end) = (start, end);
        self
    }

    /// Slides the trimmed stroke along the outline, and on past its start: see
    /// [`Style::trim_offset`].
    #[must_use]
    fn trim_offset(mut self, offset: f32) -> Self {
        self.style_mut().trim_offset = offset;
        self
    }
}
