//! What is set in type: [`Text`], formulas and code.
//!
//! Each lays its source out as [`Glyphs`](glyphs::Glyphs), and has a
//! [`Lettering`](lettering::Lettering) draw them, which holds all that can be animated.

#[cfg(feature = "code")]
mod code;
mod color;
mod font;
#[cfg(feature = "formulas")]
mod formula;
mod glyphs;
mod layout;
mod lettering;
mod matching;
#[cfg(feature = "formulas")]
mod math;
mod shaping;
mod span;
mod transition;
mod typeset;

use std::sync::{Arc, OnceLock};

#[cfg(feature = "code")]
pub use code::{Code, Theme};
pub use font::Font;
use glyphs::Glyphs;
use layout::{Inline, Setting};
pub use lettering::{Focus, Tint};
pub(crate) use lettering::{Lettering, Look};
#[cfg(feature = "formulas")]
pub use math::Math;
pub use span::{Span, SpanStyle};
pub(crate) use transition::{Plan, Transition};
pub use typeset::Typeset;
use typeset::{Lettered, Typesetter, drawn_as_glyphs, typeset};

use super::Memo;
use crate::draw::Paint;
use crate::error::{Result, ensure_finite, ensure_size};
use crate::math::Rect;

/// How lines of text are lined up with one another, and with the text's origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Align {
    /// Their left ends are at x = 0.
    Left,
    /// Their middles are at x = 0.
    #[default]
    Center,
    /// Their right ends are at x = 0.
    Right,
}

impl Align {
    /// How much of a line lies to the left of the origin.
    fn share(self) -> f32 {
        match self {
            Self::Left => 0.0,
            Self::Center => 0.5,
            Self::Right => 1.0,
        }
    }
}

/// How text appears, in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reveal {
    /// Each letter fades in as it rises into place.
    #[default]
    Letters,
    /// Each word does.
    Words,
    /// Each line does.
    Lines,
    /// Each letter is suddenly there, as if typed.
    Typed,
}

/// Shaped text of one or more lines, in any script and direction.
///
/// Its origin is half way between the top of the first line's capitals and the last line's
/// baseline, and its [`Align`] places it across. A character that no font has is drawn as a box,
/// with a warning.
///
/// ```
/// use kinora::prelude::*;
///
/// let caption = Text::new("Any frame is the same frame").size(0.5).wrap(4.0).align(Align::Left);
/// let frame = caption.measure();
/// assert!(frame.min.x == 0.0 && frame.max.x <= 4.0 && frame.size().y > 0.5);
/// ```
#[derive(Clone, Debug)]
pub struct Text {
    content: Content,
    lettering: Lettering,
}

type SetFormulas = fn(&str, &Font) -> Result<Vec<Inline>>;

#[derive(Clone, Debug, Default)]
struct Content {
    text: Arc<str>,
    setting: Setting,
    /// A pointer, so that only a program that asks for formulas carries their fonts.
    set_formulas: Option<SetFormulas>,
    glyphs: OnceLock<Result<Arc<Glyphs>>>,
    /// The glyphs with no ligature across these places, where animated parts start or end.
    cut: Memo<(Vec<usize>, Arc<Glyphs>)>,
}

impl Content {
    fn inlines(&self) -> Result<Vec<Inline>> {
        self.set_formulas.map_or(Ok(Vec::new()), |set| set(&self.text, &self.setting.font))
    }

    fn lay_out(&self, cuts: &[usize]) -> Result<Arc<Glyphs>> {
        Ok(self.setting.lay_out(&self.text, &self.inlines()?, cuts).into())
    }
}

impl Text {
    /// White, centred text in the default font, 0.8 units to the em.
    pub fn new(content: impl AsRef<str>) -> Self {
        let content = Content { text: content.as_ref().into(), ..Content::default() };
        Self { content, lettering: Lettering::default() }
    }

    fn changed(mut self, change: impl FnOnce(&mut Content)) -> Self {
        change(&mut self.content);
        (self.content.glyphs, self.content.cut) = Default::default();
        self
    }

    /// Sets the size of the em, in units. Capitals are about 0.7 of it.
    #[must_use]
    pub fn size(self, size: f32) -> Self {
        self.changed(|text| text.setting.size = size)
    }

    /// Sets the font.
    #[must_use]
    pub fn font(self, font: &Font) -> Self {
        self.changed(|text| text.setting.font = font.clone())
    }

    /// Sets how the lines are lined up.
    #[must_use]
    pub fn align(self, align: Align) -> Self {
        self.changed(|text| text.setting.align = align)
    }

    /// Breaks lines that are wider than `width` units, by Unicode's rules.
    #[must_use]
    pub fn wrap(self, width: f32) -> Self {
        self.changed(|text| text.setting.most_width = Some(width))
    }

    /// Sets the distance between baselines, in ems. By default it is 1.25.
    #[must_use]
    pub fn line_height(self, ems: f32) -> Self {
        self.changed(|text| text.setting.line_height = ems)
    }

    /// Adds space between letters, in ems, or takes it away. It turns ligatures off.
    #[must_use]
    pub fn letter_spacing(self, ems: f32) -> Self {
        self.changed(|text| text.setting.letter_spacing = ems)
    }

    /// Sets what lies between dollar signs as a formula, in LaTeX. `\$` is a dollar sign.
    ///
    /// A formula is never broken across lines, and a span takes all of it or none.
    #[cfg(feature = "formulas")]
    #[must_use]
    pub fn with_math(self) -> Self {
        self.changed(|text| text.set_formulas = Some(formula::inlines))
    }

    /// Gives a span a paint, a font or a whole [`SpanStyle`] of its own. Later spans win. One that
    /// is not in the text is an error.
    ///
    /// ```
    /// use kinora::explain::{Span, SpanStyle};
    /// use kinora::prelude::*;
    ///
    /// let text = Text::new("print in large print")
    ///     .span(Span::word("in"), GOLD)
    ///     .span(Span::word("print").nth(1), &Font::bold())
    ///     .span("large", SpanStyle::new().size(1.2).fill(CORAL));
    /// assert!(text.check().is_ok());
    /// ```
    #[must_use]
    pub fn span(self, span: impl Into<Span>, style: impl Into<SpanStyle>) -> Self {
        self.changed(|text| {
            let earlier = text.setting.spans.iter().cloned();
            text.setting.spans = earlier.chain([(span.into(), style.into())]).collect();
        })
    }

    /// Fills `part` with another paint wherever it occurs, even within a word. For whole words
    /// only, see [`span`](Self::span).
    #[must_use]
    pub fn highlight(self, part: impl Into<String>, paint: impl Into<Paint>) -> Self {
        match part.into() {
            part if part.is_empty() => self,
            part => self.span(part, paint.into()),
        }
    }

    /// What it says.
    pub fn content(&self) -> &str {
        &self.content.text
    }

    /// Sets what it says. Setting the same again costs nothing.
    pub fn set_content(&mut self, content: impl AsRef<str>) {
        self.lettering.transition = None;
        if *self.content.text != *content.as_ref() {
            self.content.text = content.as_ref().into();
            (self.content.glyphs, self.content.cut) = Default::default();
        }
    }

    /// How much of it has appeared, in 0..=1.
    pub fn revealed(&self) -> f32 {
        self.lettering.revealed
    }

    /// Sets how it appears, and how much of it has, in 0..=1.
    pub fn set_revealed(&mut self, reveal: Reveal, revealed: f32) {
        (self.lettering.reveal, self.lettering.revealed) = (reveal, revealed);
    }

    /// The box that it is set in, in its own coordinates: as wide as the widest line, from the top
    /// of the first line's capitals to the last line's baseline. Accents and descenders reach
    /// beyond it.
    pub fn measure(&self) -> Rect {
        self.rect(|glyphs| Some(glyphs.frame)).unwrap_or(Rect::centered([0.0; 2]))
    }

    /// Its glyphs, with ligatures undone where an animated part needs only some of their letters.
    fn shown(&self) -> Result<Arc<Glyphs>> {
        let glyphs = self.glyphs()?;
        let cuts = self.lettering.cuts(glyphs);
        if cuts.is_empty() {
            return Ok(glyphs.clone());
        }
        let make = || (cuts.clone(), self.content.lay_out(&cuts).unwrap_or(glyphs.clone()));
        Ok(self.content.cut.with(|old| old.0 == cuts, make, |cut| cut.1.clone()))
    }

    fn check_setting(&self) -> Result<()> {
        let setting = &self.content.setting;
        ensure_size("the text's size", setting.size)?;
        ensure_size("the text's width", setting.most_width.unwrap_or(0.0))?;
        ensure_size("the text's line height", setting.line_height)?;
        ensure_finite("the text's letter spacing", &[setting.letter_spacing])?;
        setting.spans.iter().try_for_each(|(_, style)| style.check())
    }

    fn check_content(&self) -> Result<()> {
        self.check_setting()?;
        if self.content.set_formulas.is_some() {
            self.glyphs()?;
        }
        let mut spans = self.content.setting.spans.iter();
        spans.try_for_each(|(span, _)| span.check(&self.content.text))
    }
}

impl Typesetter for Text {
    fn lay_out(&self) -> Result<Arc<Glyphs>> {
        self.check_setting().and_then(|()| self.content.lay_out(&[]))
    }

    fn with_source(&self, source: &str) -> Self {
        self.clone().changed(|text| {
            let lasting = text.setting.spans.iter().filter(|(span, _)| !span.is_by_position());
            (text.text, text.setting.spans) = (source.into(), lasting.cloned().collect());
        })
    }
}

typeset!(Text);
drawn_as_glyphs!(Text);

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;
    use crate::draw::Path;
    use crate::math::color::RED;
    use crate::scene::GraphicObject;

    /// The source of each glyph, in capitals if it is red.
    fn reds(text: Text) -> Vec<String> {
        let show = |glyph: &glyphs::Glyph| match &text.content()[glyph.source.clone()] {
            letters if glyph.paint == Some(RED.into()) => letters.to_uppercase(),
            letters => letters.to_owned(),
        };
        text.glyphs().unwrap().list.iter().map(show).collect()
    }

    #[test]
    fn the_origin_follows_the_alignment_and_halves_the_capitals() {
        let ink = |align| Path::from(Text::new("H").size(2.0).align(align)).bounds();
        assert!(ink(Align::Center).center().abs_diff_eq(Vec2::ZERO, 1e-3));
        assert!(ink(Align::Left).min.x > 0.0 && ink(Align::Right).max.x < 0.0);
    }

    #[test]
    fn texts_share_their_glyphs() {
        let (a, b) = (Text::new("a"), Text::new("ba").size(3.0));
        let path =
            |text: &Text, index: usize| text.glyphs().unwrap().list[index].ink.path.0.clone();
        assert!(Arc::ptr_eq(&path(&a, 0), &path(&b, 1)));
    }

    #[test]
    fn a_highlight_covers_each_occurrence_and_must_have_one() {
        let text = Text::new("né à né").highlight("né", RED);
        assert_eq!(reds(text.clone()).concat(), "NÉàNÉ");
        assert!(text.highlight("ne", RED).check().is_err());
    }

    #[test]
    fn only_a_ligature_that_a_span_cuts_is_undone() {
        assert_eq!(reds(Text::new("fi fl").highlight("i", RED)), ["f", "I", "fl"]);
        assert_eq!(reds(Text::new("fi").highlight("fi", RED)), ["FI"]);
        assert_eq!(reds(Text::new("لا")).len(), 1);
        assert_eq!(reds(Text::new("لا").highlight("ل", RED)).len(), 2);
        assert_eq!(reds(Text::new("q\u{301}").highlight("q", RED)), ["Q\u{301}", "Q\u{301}"]);
    }

    #[test]
    fn a_paint_keeps_the_kerning_and_a_size_makes_room() {
        let width = |text: Text| text.size(1.0).measure().size();
        assert_eq!(width(Text::new("AV").highlight("A", RED)), width(Text::new("AV")));
        let doubled = Text::new("HH").span(0..2, SpanStyle::new().size(2.0));
        assert_eq!(width(doubled).x, width(Text::new("HH")).x * 2.0);
        let mono = Text::new("iW").span("iW", &Font::mono());
        assert!((width(mono).x - 1.2).abs() < 1e-6);

        let tall = Text::new("g\nH").size(1.0).span("H", SpanStyle::new().size(3.0));
        let glyphs = &tall.glyphs().unwrap().list;
        assert!(glyphs[0].bounds().min.y > glyphs[1].bounds().max.y);
    }
}
