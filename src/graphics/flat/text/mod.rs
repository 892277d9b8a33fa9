//! [`Text`], its fonts and its layout.

mod font;
mod layout;
mod shaping;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use glam::{Affine2, Affine3A, Quat, Vec2, Vec3};

pub use font::Font;
use layout::{Glyph, Layout, Setting};

use super::figure::Figure;
use super::{Style, Styled, staggered};
use crate::draw::{FillRule, Paint, Path};
use crate::error::{Error, Escaped, Result, Warning, ensure_finite, ensure_size};
use crate::math::{Aabb, Rect};
use crate::scene::{Canvas, GraphicObject};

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
    content: Arc<str>,
    size: f32,
    most_width: Option<f32>,
    setting: Setting,
    style: Style,
    highlights: Option<Arc<[(String, Paint)]>>,
    reveal: Reveal,
    revealed: f32,
    layout: OnceLock<Arc<Layout>>,
    /// Each glyph in the text's own coordinates, for what a shared glyph cannot do.
    figures: OnceLock<Arc<[Figure]>>,
}

impl Text {
    /// White, centred text in the default font, 0.8 units to the em.
    pub fn new(content: impl AsRef<str>) -> Self {
        let (font, align) = Default::default();
        Self {
            content: content.as_ref().into(),
            size: 0.8,
            most_width: None,
            setting: Setting { font, align, line_height: 1.25, letter_spacing: 0.0 },
            style: Style::filled(),
            highlights: None,
            reveal: Reveal::default(),
            revealed: 1.0,
            layout: OnceLock::new(),
            figures: OnceLock::new(),
        }
    }

    fn changed(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        Self { layout: OnceLock::new(), figures: OnceLock::new(), ..self }
    }

    /// Sets the size of the em, in units. Capitals are about 0.7 of it.
    #[must_use]
    pub fn size(self, size: f32) -> Self {
        self.changed(|text| text.size = size)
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
        self.changed(|text| text.most_width = Some(width))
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

    /// Fills `part` with another paint, wherever it occurs. Later highlights win.
    #[must_use]
    pub fn highlight(mut self, part: impl Into<String>, paint: impl Into<Paint>) -> Self {
        let earlier = self.highlights.iter().flat_map(|all| all.iter().cloned());
        self.highlights = Some(earlier.chain([(part.into(), paint.into())]).collect());
        self
    }

    /// What it says.
    pub fn content(&self) -> &str {
        &self.content
    }

    /// Sets what it says. Setting the same again costs nothing.
    pub fn set_content(&mut self, content: impl AsRef<str>) {
        if *self.content != *content.as_ref() {
            self.content = content.as_ref().into();
            (self.layout, self.figures) = Default::default();
        }
    }

    /// How much of it has appeared, in 0..=1.
    pub fn revealed(&self) -> f32 {
        self.revealed
    }

    /// Sets how it appears, and how much of it has, in 0..=1.
    pub fn set_revealed(&mut self, reveal: Reveal, revealed: f32) {
        (self.reveal, self.revealed) = (reveal, revealed);
    }

    /// The box that it is set in, in its own coordinates: as wide as the widest line, from the top
    /// of the first line's capitals to the last line's baseline. Accents and descenders reach
    /// beyond it.
    pub fn measure(&self) -> Rect {
        let Rect { min, max } = self.layout().frame;
        Rect::new(min * self.size, max * self.size)
    }

    fn layout(&self) -> &Layout {
        let most_width = self.most_width.map(|width| width / self.size);
        self.layout.get_or_init(|| Layout::new(&self.content, &self.setting, most_width).into())
    }

    fn figures(&self) -> &[Figure] {
        let placed = |glyph: &Glyph| {
            let place = Affine2::from_scale(Vec2::splat(self.size));
            Figure::new(glyph.path.transformed(place * Affine2::from_translation(glyph.position)))
        };
        self.figures.get_or_init(|| self.layout().glyphs.iter().map(placed).collect())
    }

    fn paint(&self, glyph: &Glyph) -> &Paint {
        let covers = |part: &str| {
            let earliest = (glyph.cluster + 1).saturating_sub(part.len());
            let bytes = self.content.as_bytes();
            (earliest..=glyph.cluster).any(|at| bytes[at..].starts_with(part.as_bytes()))
        };
        let highlights = self.highlights.as_deref().unwrap_or_default();
        highlights.iter().rfind(|(part, _)| covers(part)).map_or(&self.style.fill, |found| &found.1)
    }

    /// A glyph's opacity, and how far below its place it is in ems.
    fn appearance(&self, glyph: &Glyph) -> (f32, f32) {
        let (unit, share) = match self.reveal {
            _ if self.revealed >= 1.0 => return (1.0, 0.0),
            Reveal::Letters => (0, 0.4),
            Reveal::Words => (1, 0.45),
            Reveal::Lines => (2, 0.6),
            Reveal::Typed => {
                let typed = self.revealed * self.layout().counts[0] as f32;
                return (f32::from(typed > glyph.ranks[0] as f32), 0.0);
            }
        };
        let count = self.layout().counts[unit];
        let left = 1.0 - staggered(self.revealed, glyph.ranks[unit], count, share);
        (1.0 - left * left, RISE * left * left * left)
    }

    fn draw_glyph(&self, canvas: &mut Canvas, index: usize, glyph: &Glyph) {
        let (style, paint) = (&self.style, self.paint(glyph));
        let drawn = staggered(style.drawn, glyph.ranks[0], self.layout().counts[0], 0.5);
        if drawn >= 1.0 && !style.has_stroke() && matches!(paint, Paint::Solid(_)) {
            let (size, at) = (Vec3::splat(self.size), (glyph.position * self.size).extend(0.0));
            let place = Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, at);
            return canvas.transformed(place, |c| c.fill(&glyph.path, paint, FillRule::NonZero));
        }
        let mut style = Cow::Borrowed(style);
        if *paint != style.fill {
            style.to_mut().fill = paint.clone();
        }
        self.figures()[index].draw_partly(canvas, &style, drawn, self.size * 0.02);
    }

    fn check_numbers(&self) -> Result<()> {
        ensure_size("the text's size", self.size)?;
        ensure_size("the text's width", self.most_width.unwrap_or(0.0))?;
        ensure_size("the text's line height", self.setting.line_height)?;
        ensure_finite("the text's letter spacing", &[self.setting.letter_spacing])?;
        ensure_finite("how far the text is revealed", &[self.revealed])?;
        self.style.check()
    }
}

/// How far text rises as it is revealed, in ems.
const RISE: f32 = 0.45;

impl GraphicObject for Text {
    fn draw(&self, canvas: &mut Canvas) {
        if let Err(error) = self.check_numbers() {
            return canvas.warn(Warning::new(error.to_string()));
        }
        let layout = self.layout();
        layout.warnings.iter().for_each(|warning| canvas.warn(warning.clone()));
        for (index, glyph) in layout.glyphs.iter().enumerate() {
            match self.appearance(glyph) {
                (1.0, _) => self.draw_glyph(canvas, index, glyph),
                (0.0, _) => {}
                (opacity, drop) => {
                    let place = Affine3A::from_translation(Vec3::NEG_Y * drop * self.size);
                    canvas.transformed(place, |canvas| {
                        canvas.faded(opacity, |canvas| self.draw_glyph(canvas, index, glyph));
                    });
                }
            }
        }
    }

    fn bounds(&self) -> Option<Aabb> {
        let (Rect { min, max }, reach) = (self.layout().bounds, self.style.reach());
        Some(Rect::new(min * self.size - reach, max * self.size + reach).into())
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        self.check_numbers()?;
        for (part, paint) in self.highlights.as_deref().unwrap_or_default() {
            paint.check()?;
            if !self.content.contains(part) {
                let what = format!("the highlight \"{}\"", Escaped(part));
                return Err(Error::invalid(what, "is not part of the text"));
            }
        }
        Ok(())
    }
}

impl Styled for Text {
    fn style(&self) -> &Style {
        &self.style
    }

    fn style_mut(&mut self) -> &mut Style {
        &mut self.style
    }
}

/// The outlines of all its glyphs.
impl From<Text> for Path {
    fn from(text: Text) -> Self {
        Self::checked(|| {
            text.check_numbers()?;
            Ok(text.figures().iter().map(|figure| figure.path.clone()).collect())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::color::RED;

    #[test]
    fn the_origin_follows_the_alignment_and_halves_the_capitals() {
        let ink = |align| Path::from(Text::new("H").size(2.0).align(align)).bounds();
        assert!(ink(Align::Center).center().abs_diff_eq(Vec2::ZERO, 1e-3));
        assert!(ink(Align::Left).min.x > 0.0 && ink(Align::Right).max.x < 0.0);
    }

    #[test]
    fn texts_share_their_glyphs() {
        let (a, b) = (Text::new("a"), Text::new("ba").size(3.0));
        assert!(Arc::ptr_eq(&a.layout().glyphs[0].path.0, &b.layout().glyphs[1].path.0));
    }

    #[test]
    fn words_appear_in_turn_and_whole() {
        let mut text = Text::new("ab cd ef");
        text.set_revealed(Reveal::Words, 0.5);
        let shown: Vec<f32> = text.layout().glyphs.iter().map(|g| text.appearance(g).0).collect();
        assert_eq!(shown, [1.0, 1.0, 0.75, 0.75, 0.0, 0.0]);
    }

    #[test]
    fn a_highlight_covers_each_occurrence_and_must_have_one() {
        let text = Text::new("né à né").highlight("né", RED);
        let red: Vec<_> =
            text.layout().glyphs.iter().map(|g| *text.paint(g) == RED.into()).collect();
        assert_eq!(red, [true, true, false, true, true]);
        assert!(text.highlight("ne", RED).check().is_err());
    }
}
