//! [`Code`]: what it says and how it is set. `panel` draws what surrounds it.

mod panel;
mod syntax;
mod theme;

use std::sync::{Arc, LazyLock, OnceLock};

use glam::Vec2;

use panel::Panel;
pub use theme::Theme;

use super::glyphs::Glyphs;
use super::layout::Setting;
use super::lettering::Lettering;
use super::typeset::{Lettered, Typesetter, typeset};
use super::{Align, Font};
use crate::draw::Path;
use crate::error::{Result, Warning, ensure_finite, ensure_size};
use crate::graphics::Memo;
use crate::math::{Aabb, Rect};
use crate::scene::{Canvas, GraphicObject};

/// From one baseline to the next, in ems.
const LINE_HEIGHT: f32 = 1.5;

/// Ligatures would hide from a viewer which characters to type.
static FONT: LazyLock<Font> = LazyLock::new(|| Font::mono().feature("-calt").unwrap_or_default());

/// Highlighted source code on a panel that fits it. Its origin is the panel's middle.
///
/// Blank lines at either end of the source are dropped, and so is the indentation that all its
/// lines share. A tab reaches the next of the stops that are four columns apart. The theme gives
/// the fill, so of its [`Style`](crate::graphics::Style) only the stroke and drawing on show.
///
/// ```
/// use kinora::explain::{Code, Span};
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let code = stage.add(Code::new("let x = 1;").language("rust").line_numbers());
/// let edit = code.transform_to("let mut x = 1;\nx += 2;");
/// stage.play(code.reveal(Reveal::Typed).then(edit).then(code.focus(Span::line(2))));
/// # Engine::new(stage)?;
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Code {
    content: Content,
    lettering: Lettering,
    has_numbers: bool,
    width: Option<f32>,
    rows: Option<usize>,
    top_line: f32,
    outline: Memo<(Rect, Path)>,
}

#[derive(Clone, Debug)]
struct Content {
    source: Arc<str>,
    language: Option<Arc<str>>,
    theme: Theme,
    font: Font,
    size: f32,
    glyphs: OnceLock<Result<Arc<Glyphs>>>,
}

/// The source as it is shown.
fn tidy(source: &str) -> Arc<str> {
    let expand = |line: &str| {
        let mut wide = String::new();
        for piece in line.trim_end().split_inclusive('\t') {
            wide.push_str(piece.trim_end_matches('\t'));
            if piece.ends_with('\t') {
                wide.push_str(&"    "[wide.chars().count() % 4..]);
            }
        }
        wide
    };
    let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let lines: Vec<String> = source.split(super::layout::SEPARATORS).map(expand).collect();
    let indents = lines.iter().filter_map(|line| line.find(|character| character != ' '));
    let indent = indents.min().unwrap_or(0);
    let lines: Vec<&str> =
        lines.iter().map(|line| line.get(indent..).unwrap_or_default()).collect();
    lines.join("\n").trim_matches('\n').into()
}

impl Content {
    /// Sets it below and to the right of the origin, in a frame of whole lines.
    fn lay_out(&self) -> Result<Arc<Glyphs>> {
        ensure_size("the code's size", self.size)?;
        let (font, size) = (self.font.clone(), self.size);
        let setting = Setting {
            font,
            size,
            align: Align::Left,
            line_height: LINE_HEIGHT,
            ..Setting::default()
        };
        let colors = match &self.language {
            Some(language) => syntax::colors(&self.source, language, &self.theme)?,
            None => Vec::new(),
        };
        let mut set = setting.lay_out(&self.source, &[], &[]);
        for glyph in &mut set.list {
            let before = &colors[..colors.partition_point(|color| color.0 <= glyph.source.start)];
            glyph.paint = Some(before.last().map_or(self.theme.text, |color| color.1).into());
        }
        let height = self.source.split('\n').count() as f32 * LINE_HEIGHT * size;
        let frame = Rect::new([0.0, -height], [set.frame.max.x, 0.0]);
        Ok(set.moved(1.0, Vec2::NEG_Y * height * 0.5).finished(frame).into())
    }
}

impl Code {
    /// Code in no language yet, in the dark theme and JetBrains Mono, 0.4 units to the em.
    pub fn new(source: impl AsRef<str>) -> Self {
        let (language, theme, glyphs, lettering, outline) = Default::default();
        let content = Content {
            source: tidy(source.as_ref()),
            language,
            theme,
            font: FONT.clone(),
            size: 0.4,
            glyphs,
        };
        Self {
            content,
            lettering,
            has_numbers: false,
            width: None,
            rows: None,
            top_line: 1.0,
            outline,
        }
    }

    fn changed(mut self, change: impl FnOnce(&mut Content)) -> Self {
        change(&mut self.content);
        self.content.glyphs = OnceLock::new();
        self
    }

    /// Highlights it as a language, given by name or file extension. One that is not known is an
    /// error that lists those that are.
    #[must_use]
    pub fn language(self, language: &str) -> Self {
        self.changed(|code| code.language = Some(language.into()))
    }

    /// Sets the colours.
    #[must_use]
    pub fn theme(self, theme: Theme) -> Self {
        self.changed(|code| code.theme = theme)
    }

    /// Sets the font.
    #[must_use]
    pub fn font(self, font: &Font) -> Self {
        self.changed(|code| code.font = font.clone())
    }

    /// Sets the size of the em, in units. Lines are 1.5 ems apart.
    #[must_use]
    pub fn size(self, size: f32) -> Self {
        self.changed(|code| code.size = size)
    }

    /// Numbers the lines, from 1.
    #[must_use]
    pub fn line_numbers(self) -> Self {
        Self { has_numbers: true, ..self }
    }

    /// Keeps the panel this wide, in units. It cuts off longer lines.
    #[must_use]
    pub fn width(self, width: f32) -> Self {
        Self { width: Some(width), ..self }
    }

    /// Keeps the panel this many lines high. Scrolling brings the others into view.
    #[must_use]
    pub fn rows(self, rows: usize) -> Self {
        Self { rows: Some(rows), ..self }
    }

    /// Its source, as it is shown.
    pub fn source(&self) -> &str {
        &self.content.source
    }

    /// The line at the top of the panel, counted from 1. While it scrolls, this has a fraction.
    pub fn top_line(&self) -> f32 {
        self.top_line
    }

    pub(crate) fn set_top_line(&mut self, line: f32) {
        self.top_line = line;
    }

    fn checked_glyphs(&self) -> Result<&Arc<Glyphs>> {
        ensure_size("the code's width", self.width.unwrap_or(0.0))?;
        ensure_finite("the code's top line", &[self.top_line])?;
        self.lettering.check()?;
        self.glyphs()
    }
}

typeset!(Code);

impl Typesetter for Code {
    fn lay_out(&self) -> Result<Arc<Glyphs>> {
        self.content.lay_out()
    }

    fn with_source(&self, source: &str) -> Self {
        self.clone().changed(|code| code.source = tidy(source))
    }

    fn glyph_origin(&self) -> Vec2 {
        Panel::of(self).map_or(Vec2::ZERO, |panel| panel.origin)
    }

    /// A lone bracket that flies across the block means nothing to a viewer.
    fn least_crossing(&self) -> usize {
        3
    }
}

impl GraphicObject for Code {
    fn draw(&self, canvas: &mut Canvas) {
        match self.checked_glyphs() {
            Ok(glyphs) => Panel::of(self).into_iter().for_each(|panel| panel.draw(canvas, glyphs)),
            Err(error) => canvas.warn(Warning::new(error.to_string())),
        }
    }

    fn bounds(&self) -> Option<Aabb> {
        Some(Panel::of(self)?.rect.into())
    }

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        self.checked_glyphs().map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::super::Span;
    use super::*;

    #[test]
    fn a_file_as_editors_save_it_is_the_same_code() {
        let clean = "if a {\n    b;  c\n\n}";
        for saved in
            ["\u{feff}if a {\r\n\tb;\tc \r\n\r\n}\r\n", "\n  if a {\r      b;  c\r\r  }\n  "]
        {
            assert_eq!(Code::new(saved).source(), clean);
        }
    }

    // Each letter of JetBrains Mono is 0.6 ems wide.
    #[test]
    fn the_panel_fits_its_lines_and_scrolling_moves_them_up() {
        let mut code = Code::new("a\n!= b\nc").size(1.0);
        assert!(
            code.bounds()
                .unwrap()
                .size()
                .truncate()
                .abs_diff_eq(Vec2::new(2.4 + 2.0, 4.5 + 1.4), 1e-5)
        );
        assert_eq!(code.glyphs().unwrap().list.len(), 5);
        let middle = |code: &Code| code.span_rect(&Span::line(2)).unwrap().center();
        assert!(middle(&code).abs_diff_eq(Vec2::ZERO, 1e-5));
        code.set_top_line(2.0);
        assert!(middle(&code).abs_diff_eq(Vec2::Y * 1.5, 1e-5));
    }
}
