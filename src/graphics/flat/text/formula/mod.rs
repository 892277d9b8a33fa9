//! Sets LaTeX as glyphs, through RaTeX.

mod structure;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use glam::Vec2;
use ratex_font::FontId;
use ratex_layout::{FallbackGlyphMetrics, LayoutOptions};
use ratex_parser::{ParseError, ParseNode};
use ratex_types::color::Color as TexColor;
use ratex_types::display_item::{DisplayItem, DisplayList};
use ratex_types::math_style::MathStyle;
use ratex_types::path_command::PathCommand;

use super::Font;
use super::font::{Face, Ink, embedded};
use super::glyphs::{Glyph, Glyphs};
use super::layout::{Inline, Setting, flawed};
use super::matching::common;
use crate::draw::{Cap, Path, Stroke};
use crate::error::{Error, Escaped, Result};
use crate::math::{Color, Rect};

/// Stands for "no colour of its own". No `\color` can give it.
const UNCOLORED: TexColor = TexColor::new(-1.0, 0.0, 0.0, 1.0);
/// The thickness of a rule in TeX's fonts, in ems.
const RULE: f32 = 0.04;
/// TeX's letters are small for their em, so within a text they are enlarged by this much.
const INLINE_SCALE: f32 = 1.18;

/// Sets a formula in ems, from the left end of its baseline. `font` has the characters that TeX's
/// fonts lack.
pub(super) fn set(latex: &str, is_inline: bool, font: &Font) -> Result<Glyphs> {
    // To RaTeX, only a line feed ends a comment.
    let latex = &latex.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let mut nodes = ratex_parser::parse(latex).map_err(|error| mistake(latex, &error))?;
    structure::brace_fractions(&mut nodes);
    let style = if is_inline { MathStyle::Text } else { MathStyle::Display };
    let options = LayoutOptions { style, color: UNCOLORED, ..LayoutOptions::default() };
    let metrics = Arc::new(fallback_metrics(latex, font));
    let lay_out = |nodes: &[ParseNode]| {
        let tree = ratex_layout::layout_with_fallback_metrics(nodes, &options, metrics.clone());
        match ratex_layout::validate_layout(&tree) {
            Ok(()) => Ok(ratex_layout::to_display_list(&tree)),
            Err(_) => Err(Error::invalid(named(latex), "is too large to set")),
        }
    };
    let DisplayList { items, width, height, depth } = lay_out(&nodes)?;

    // RaTeX does not say which node drew what. Colours find out, but they disturb the spacing, so
    // the formula is set a second time for them.
    let structure = structure::tag(&mut nodes);
    let tagged = lay_out(&nodes)?.items;
    let mut sources = vec![0..structure.notation.len(); items.len()];
    let pairs = match items.len() == tagged.len() {
        true => (0..items.len()).zip(0..).collect(),
        false => common(&symbols(&items), &symbols(&tagged), 1),
    };
    for (own, twin) in pairs {
        structure.source_of(color_of(&tagged[twin])).inspect(|&range| sources[own] = range.clone());
    }

    let mut set = Glyphs::new(structure.notation.into(), 1.0);
    set.notation =
        Some(|latex| Some(structure::tag(&mut ratex_parser::parse(latex).ok()?).notation));
    for (index, (item, source)) in items.iter().zip(sources).enumerate() {
        let Some((ink, [x, y], size)) = ink_of(item, font) else {
            set.warnings.push(flawed(&symbol(item).to_string(), font, true, ""));
            continue;
        };
        let TexColor { r, g, b, a } = color_of(item);
        let paint = (r >= 0.0).then(|| Color { r, g, b, a }.into());
        let (position, symbol) = (Vec2::new(x as f32, (height - y) as f32), Some(symbol(item)));
        let (cell, ranks) = (Rect::UNIT, [index, index, 0]);
        let glyph = Glyph { ink, position, size, cell, source, ranks, paint, symbol };
        glyph.ink.path.check().map_err(|_| Error::invalid(named(latex), "is too large to set"))?;
        if !glyph.ink.path.is_empty() {
            set.list.push(Glyph { cell: glyph.bounds(), ..glyph });
        }
    }
    Ok(set.finished(Rect::new([0.0, -depth as f32], [width as f32, height as f32])))
}

/// The formulas between dollar signs in `text`, and the backslash of each `\$` outside them.
pub(super) fn inlines(text: &str, font: &Font) -> Result<Vec<Inline>> {
    let (mut inlines, mut opening) = (Vec::new(), None);
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match (character, opening) {
            ('\\', Some(_)) => _ = characters.next(),
            ('\\', None) if text[at..].starts_with("\\$") => {
                inlines.push(Inline { range: at..at + 1, glyphs: Glyphs::new("".into(), 1.0) });
                characters.next();
            }
            ('$', None) => opening = Some(at),
            ('$', Some(start)) => {
                let glyphs = set(&text[start + 1..at], true, font)?.moved(INLINE_SCALE, Vec2::ZERO);
                inlines.push(Inline { range: start..at + 1, glyphs });
                opening = None;
            }
            _ => {}
        }
    }
    match opening {
        Some(at) => {
            let place = format!("the dollar sign at {} of the text", line_and_column(text, at));
            Err(Error::damaged(place, "opens a formula that never ends; for the sign, write \\$"))
        }
        None => Ok(inlines),
    }
}

fn named(latex: &str) -> String {
    let start: String = latex.chars().take(80).collect();
    format!(
        "the formula \"{}{}\"",
        Escaped(&start),
        if start.len() < latex.len() { "…" } else { "" }
    )
}

fn line_and_column(text: &str, at: usize) -> String {
    let before = &text[..at];
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    match text.contains('\n') {
        true => format!("line {}, column {column}", before.matches('\n').count() + 1),
        false => format!("column {column}"),
    }
}

/// A mistake in `latex`, with its place.
fn mistake(latex: &str, error: &ParseError) -> Error {
    // Where the parser gives no place, it is the last command of the shortest start that fails so.
    let search = || {
        let fails_alike = |&end: &usize| {
            ratex_parser::parse(&latex[..end]).is_err_and(|other| other.message == error.message)
        };
        let ends: Vec<usize> = latex.char_indices().map(|(at, _)| at).collect();
        let end = *ends.get(ends.partition_point(|end| !fails_alike(end))).unwrap_or(&latex.len());
        latex[..end].rfind('\\').unwrap_or(end)
    };
    let stated =
        error.loc.as_ref().map(|place| place.start).filter(|&at| latex.is_char_boundary(at));
    let place =
        format!("{}, at {},", named(latex), line_and_column(latex, stated.unwrap_or_else(search)));
    Error::damaged(place, format!("has a mistake: {}", Escaped(&error.message)))
}

fn fallback_metrics(latex: &str, font: &Font) -> HashMap<char, FallbackGlyphMetrics> {
    let setting = Setting { font: font.clone(), size: 1.0, ..Setting::default() };
    let measure = |character: char| {
        let set = setting.lay_out(&character.to_string().into(), &[], &[]);
        let Rect { min, max } = set.list.first()?.ink.path.bounds();
        let [width, height, depth] = [set.frame.size().x, max.y, (-min.y).max(0.0)].map(f64::from);
        Some((character, FallbackGlyphMetrics { width, height, depth }))
    };
    latex.chars().filter(|character| !character.is_ascii()).filter_map(measure).collect()
}

/// One of KaTeX's fonts.
fn face(name: &str) -> Option<Arc<Face>> {
    // This holds nothing but what follows from the embedded bytes.
    static FACES: LazyLock<Mutex<HashMap<FontId, Option<Arc<Face>>>>> =
        LazyLock::new(Mutex::default);
    let open = || match ratex_katex_fonts::ttf_bytes(&format!("KaTeX_{name}.ttf"))? {
        std::borrow::Cow::Borrowed(bytes) => Some(embedded(bytes)),
        std::borrow::Cow::Owned(_) => None,
    };
    let mut faces = FACES.lock().unwrap_or_else(PoisonError::into_inner);
    faces.entry(FontId::parse(name)?).or_insert_with(open).clone()
}

/// What tells an item from others: a glyph's character, or one that stands for all rules or paths.
fn symbol(item: &DisplayItem) -> char {
    match item {
        DisplayItem::GlyphPath { char_code, .. } => {
            char::from_u32(*char_code).unwrap_or('\u{fffd}')
        }
        DisplayItem::Line { .. } => '\u{1}',
        DisplayItem::Rect { .. } => '\u{2}',
        DisplayItem::Path { .. } => '\u{3}',
    }
}

fn symbols(items: &[DisplayItem]) -> Vec<char> {
    items.iter().map(symbol).collect()
}

fn color_of(item: &DisplayItem) -> TexColor {
    use DisplayItem::*;
    let (GlyphPath { color, .. } | Line { color, .. } | Rect { color, .. } | Path { color, .. }) =
        item;
    *color
}

/// What an item draws, where with y down, and how large. `None` is a character that no font has.
fn ink_of(item: &DisplayItem, fallback: &Font) -> Option<(Ink, [f64; 2], f32)> {
    let point = |x: f64, y: f64| Vec2::new(x as f32, -y as f32);
    let (path, x, y) = match *item {
        DisplayItem::GlyphPath { x, y, scale, ref font, char_code, .. } => {
            let own = FontId::parse(font).map(|id| ratex_font::katex_ttf_glyph_char(id, char_code));
            let ink = own.and_then(|character| face(font)?.glyph_for(character));
            let others = face("Main-Regular").into_iter().chain(fallback.faces().iter().cloned());
            let ink = ink.or_else(|| {
                others
                    .filter(|face| face.has(symbol(item)))
                    .find_map(|face| face.glyph_for(symbol(item)))
            });
            return Some((ink?, [x, y], scale as f32));
        }
        DisplayItem::Line { x, y, width, thickness, dashed: true, .. } => {
            let stroke = Stroke::new(thickness as f32).cap(Cap::Butt).dashes([4.0 * RULE]);
            (Path::polyline([Vec2::ZERO, point(width, 0.0)]).stroked(&stroke), x, y)
        }
        DisplayItem::Line { x, y, width, thickness, .. } => (
            Path::rectangle(Rect::new(point(0.0, -thickness / 2.0), point(width, thickness / 2.0))),
            x,
            y,
        ),
        DisplayItem::Rect { x, y, width, height, .. } => {
            (Path::rectangle(Rect::new(Vec2::ZERO, point(width, height))), x, y)
        }
        DisplayItem::Path { x, y, ref commands, fill, .. } => {
            let path = commands.iter().fold(Path::builder(), |path, command| match *command {
                PathCommand::MoveTo { x, y } => path.move_to(point(x, y)),
                PathCommand::LineTo { x, y } => path.line_to(point(x, y)),
                PathCommand::QuadTo { x1, y1, x, y } => path.quad_to(point(x1, y1), point(x, y)),
                PathCommand::CubicTo { x1, y1, x2, y2, x, y } => {
                    path.cubic_to(point(x1, y1), point(x2, y2), point(x, y))
                }
                PathCommand::Close => path.close(),
            });
            (if fill { path.build() } else { path.build().stroked(&Stroke::new(RULE)) }, x, y)
        }
    };
    Some((path.into(), [x, y], 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The symbols of `latex` that `part` means. A rule is `_`.
    fn found(latex: &str, part: impl Into<super::super::Span>) -> String {
        let glyphs = set(latex, false, &Font::default()).unwrap();
        let selection = glyphs.select(&part.into());
        let chosen = glyphs.list.iter().zip(&selection.has).filter(|(_, has)| **has);
        let mut symbols: Vec<char> = chosen.filter_map(|(glyph, _)| glyph.symbol).collect();
        symbols.sort_unstable();
        String::from_iter(symbols).replace(char::is_control, "_")
    }

    #[test]
    fn parts_are_found_by_what_they_mean() {
        let integral = r"\int_0^x \frac{t^2}{4}\,dt";
        assert_eq!(found(integral, "t"), "tt");
        assert_eq!(found(integral, r"\int"), "∫");
        assert_eq!(found(integral, r"\int_{0}^{x}"), "0x∫");
        assert_eq!(found(integral, "t ^ {2}"), "2t");
        assert_eq!(found(integral, r"\frac{t^2}4"), "_24t");
        assert_eq!(found(integral, "d t"), "dt");
        assert_eq!(found(integral, "t^2 4"), "");
        assert_eq!(found(r"\sum_{n=1}^k \sin n", r"\sum"), "∑");
        assert_eq!(found(r"\sum_{n=1}^k \sin n", "n"), "nn");
        assert_eq!(found(r"\sqrt{x}+\left(a+b\right)^2", "(a+b)"), "()+ab");
        assert_eq!(found(r"\hat x^2 + \color{red}{\mathbf y} \text{ if so}", "y"), "y");
        assert_eq!(found(r"\begin{pmatrix}a&b\\c&d\end{pmatrix}", "c"), "c");
        assert_eq!(found(r"\underbrace{a+b}_{n}", "a+b"), "+ab");
        assert_eq!(found(r"a \ne b", r"\ne").chars().filter(char::is_ascii_alphabetic).count(), 0);
    }

    #[test]
    fn a_mistake_has_its_place() {
        let error = |latex| set(latex, false, &Font::default()).unwrap_err().to_string();
        assert_eq!(
            error(r"é + \fraq{1}{2}"),
            r#"the formula "é + \fraq{1}{2}", at column 5, has a mistake: Undefined control sequence: \fraq"#
        );
        for (latex, place) in [
            ("a\nx^2^3", "line 2, column 4"),
            (r"\frac{1}{2", "column 11"),
            (r"ab \begin{nonsense}x\end{nonsense}", "column 4"),
            ("a}b", "column 2"),
        ] {
            assert!(error(latex).contains(&format!("at {place},")), "{}", error(latex));
        }
    }

    #[test]
    fn dollar_signs_open_and_close_formulas_unless_they_are_escaped() {
        let ranges = |text| {
            Ok::<Vec<_>, Error>(
                inlines(text, &Font::default())?.into_iter().map(|inline| inline.range).collect(),
            )
        };
        assert_eq!(ranges(r"\$5 is $x\$$").unwrap(), [0..1, 7..12]);
        assert!(ranges("costs $5").unwrap_err().to_string().contains("at column 7"));
    }
}
