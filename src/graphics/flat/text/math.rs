use std::sync::{Arc, OnceLock};

use glam::Vec2;

use super::glyphs::Glyphs;
use super::lettering::Lettering;
use super::typeset::{Lettered, Typesetter, drawn_as_glyphs, typeset};
use super::{Align, Font, Span, formula};
use crate::draw::Paint;
use crate::error::{Result, ensure_size};
use crate::math::Rect;

/// A formula, from LaTeX as KaTeX reads it. For one within a sentence, see
/// [`Text::with_math`](super::Text::with_math).
///
/// Its baseline is where that of a text of the same size would be, and its [`Align`] places it
/// across. A part is named by its own LaTeX, however that is spaced or braced.
///
/// ```
/// use kinora::explain::Math;
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let area = stage.add(Math::new(r"\int_0^x \frac{t^2}{4}\,dt").highlight("x", GOLD));
/// let solve = area.transform_to(r"\frac{x^3}{12}").pair("4", "12");
/// stage.play(area.draw_on().then(area.part("t^2").indicate()).then(solve));
/// # Engine::new(stage)?;
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Math {
    content: Content,
    lettering: Lettering,
}

#[derive(Clone, Debug, Default)]
struct Content {
    latex: Arc<str>,
    size: f32,
    align: Align,
    is_inline: bool,
    font: Font,
    highlights: Arc<[(Span, Paint)]>,
    glyphs: OnceLock<Result<Arc<Glyphs>>>,
}

/// How far the baseline lies below the origin, in ems: half the height of a capital.
const DROP: f32 = 0.35;

impl Content {
    fn lay_out(&self) -> Result<Arc<Glyphs>> {
        ensure_size("the formula's size", self.size)?;
        let mut set = formula::set(&self.latex, self.is_inline, &self.font)?;
        let mut paints = vec![None; set.list.len()];
        for (span, paint) in self.highlights.iter() {
            paint.check()?;
            let selection = set.select(span);
            let chosen = paints.iter_mut().zip(&selection.has).filter(|(_, has)| **has);
            chosen.for_each(|(own, _)| *own = Some(paint));
        }
        for (glyph, paint) in set.list.iter_mut().zip(paints) {
            glyph.paint = paint.cloned().or(glyph.paint.take());
        }
        let offset = Vec2::new(-set.frame.max.x * self.align.share(), -DROP);
        Ok(set.moved(self.size, offset * self.size).into())
    }
}

impl Math {
    /// A white, centred formula in display style, 0.8 units to the em.
    pub fn new(latex: impl AsRef<str>) -> Self {
        let content = Content { latex: latex.as_ref().into(), size: 0.8, ..Content::default() };
        Self { content, lettering: Lettering::default() }
    }

    fn changed(mut self, change: impl FnOnce(&mut Content)) -> Self {
        change(&mut self.content);
        self.content.glyphs = OnceLock::new();
        self
    }

    /// Sets the size of the em, in units.
    #[must_use]
    pub fn size(self, size: f32) -> Self {
        self.changed(|math| math.size = size)
    }

    /// Sets whether its left end, its middle or its right end is at x = 0.
    #[must_use]
    pub fn align(self, align: Align) -> Self {
        self.changed(|math| math.align = align)
    }

    /// Sets it as within a line of text: with small fractions, and limits beside their operators.
    #[must_use]
    pub fn inline(self) -> Self {
        self.changed(|math| math.is_inline = true)
    }

    /// Sets the font for characters that TeX's fonts lack.
    #[must_use]
    pub fn fallback(self, font: &Font) -> Self {
        self.changed(|math| math.font = font.clone())
    }

    /// Fills a part with another paint, wherever it occurs. Later highlights win. One that is not
    /// in the formula is an error.
    #[must_use]
    pub fn highlight(self, part: impl Into<Span>, paint: impl Into<Paint>) -> Self {
        self.changed(|math| {
            let earlier = math.highlights.iter().cloned();
            math.highlights = earlier.chain([(part.into(), paint.into())]).collect();
        })
    }

    /// Its source.
    pub fn latex(&self) -> &str {
        &self.content.latex
    }

    /// Sets its source. Setting the same again costs nothing.
    pub fn set_latex(&mut self, latex: impl AsRef<str>) {
        self.lettering.transition = None;
        if *self.content.latex != *latex.as_ref() {
            (self.content.latex, self.content.glyphs) = (latex.as_ref().into(), OnceLock::new());
        }
    }

    /// The box that TeX gives it, in its own coordinates. The baseline is at y = −0.35 ems.
    pub fn measure(&self) -> Rect {
        self.rect(|glyphs| Some(glyphs.frame)).unwrap_or(Rect::centered(Vec2::ZERO))
    }

    fn shown(&self) -> Result<&Arc<Glyphs>> {
        self.glyphs()
    }

    fn check_content(&self) -> Result<()> {
        let glyphs = self.glyphs()?;
        match self.content.highlights.iter().find(|(span, _)| glyphs.select(span).count == 0) {
            Some((span, _)) => Err(span.missing("the formula")),
            None => Ok(()),
        }
    }
}

impl Typesetter for Math {
    fn lay_out(&self) -> Result<Arc<Glyphs>> {
        self.content.lay_out()
    }

    fn with_source(&self, source: &str) -> Self {
        self.clone().changed(|math| math.latex = source.into())
    }
}

typeset!(Math);
drawn_as_glyphs!(Math);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Color;
    use crate::math::color::GOLD;
    use crate::scene::GraphicObject;

    #[test]
    fn a_highlight_lies_over_a_colour_in_the_source_and_must_be_there() {
        let math = Math::new(r"a \color{#0000ff} b c").highlight("c", GOLD);
        let paints: Vec<_> = math.glyphs().unwrap().list.iter().map(|g| g.paint.clone()).collect();
        assert_eq!(paints, [None, Some(Color::hex(0x0000ff).into()), Some(GOLD.into())]);
        let error = math.highlight("o", GOLD).check().unwrap_err();
        assert_eq!(error.to_string(), "the span \"o\" is not part of the formula");
    }

    #[test]
    fn characters_that_tex_lacks_come_from_the_fallback_or_warn() {
        let count = |latex| {
            let math = Math::new(latex);
            let glyphs = math.glyphs().unwrap();
            (glyphs.list.len(), glyphs.warnings.len())
        };
        assert_eq!((count(r"\text{шар}"), count(r"x\text{語}")), ((3, 0), (1, 1)));
    }
}
