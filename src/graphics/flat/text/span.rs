//! Choosing a part of a text, a formula or a piece of code.

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::Font;
use super::shaping::is_mark;
use crate::draw::{Gradient, Paint};
use crate::error::{Error, Escaped, Result, ensure_size};
use crate::math::Color;

/// Which part of a text, a formula or a piece of code is meant.
///
/// A string stands for every place where it occurs, and a range for those bytes. In a formula only
/// a string means anything, and it is LaTeX.
///
/// ```
/// use kinora::explain::Span;
///
/// let text = "print in line";
/// assert_eq!(Span::from("in").ranges(text), [2..4, 6..8, 10..12]);
/// assert_eq!(Span::word("in").ranges(text), [6..8]);
/// assert_eq!(Span::matching("in").nth(2).ranges(text), [10..12]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pattern: Pattern,
    nth: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Pattern {
    Text(Arc<str>),
    Word(Arc<str>),
    Words,
    Bytes(usize, usize),
    Lines(usize, usize),
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || is_mark(character)
}

impl Span {
    fn all(pattern: Pattern) -> Self {
        Self { pattern, nth: None }
    }

    /// Every place where `text` occurs, even within a word.
    pub fn matching(text: impl AsRef<str>) -> Self {
        Self::all(Pattern::Text(text.as_ref().into()))
    }

    /// Every place where `word` occurs with no letter, digit or underscore on either side.
    pub fn word(word: impl AsRef<str>) -> Self {
        Self::all(Pattern::Word(word.as_ref().into()))
    }

    /// Every stretch between white space. [`nth`](Self::nth) chooses one.
    pub fn words() -> Self {
        Self::all(Pattern::Words)
    }

    /// One line of the source. As in an editor, the first is line 1.
    pub fn line(line: usize) -> Self {
        Self::lines(line..=line)
    }

    /// These lines of the source. As in an editor, the first is line 1.
    pub fn lines(lines: RangeInclusive<usize>) -> Self {
        Self::all(Pattern::Lines(*lines.start(), *lines.end()))
    }

    /// Only one of its places, counted from 0.
    #[must_use]
    pub fn nth(self, index: usize) -> Self {
        Self { nth: Some(index), ..self }
    }

    /// The bytes of `text` that it means, in order.
    pub fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        let within = |part: &str| {
            let start = part.as_ptr().addr() - text.as_ptr().addr();
            start..start + part.len()
        };
        let mut found: Vec<_> = match &self.pattern {
            Pattern::Text(part) => occurrences(text, part).collect(),
            Pattern::Word(word) => {
                let stands_alone = |found: &Range<usize>| {
                    !text[..found.start].ends_with(is_word_character)
                        && !text[found.end..].starts_with(is_word_character)
                };
                occurrences(text, word).filter(stands_alone).collect()
            }
            Pattern::Words => text.split_whitespace().map(within).collect(),
            &Pattern::Bytes(start, end) => text.get(start..end).map(within).into_iter().collect(),
            &Pattern::Lines(first, last) => {
                let line = |number: usize| text.split('\n').nth(number.checked_sub(1)?).map(within);
                let ends = line(first).zip(line(last)).filter(|_| first <= last);
                ends.map(|(first, last)| first.start..last.end).into_iter().collect()
            }
        };
        if let Some(nth) = self.nth {
            found = found.into_iter().skip(nth).take(1).collect();
        }
        found
    }

    /// The same choice among the places where `rewrite` of its string occurs, if it is a string.
    pub(super) fn rewritten(&self, rewrite: impl FnOnce(&str) -> Option<String>) -> Option<Self> {
        let (Pattern::Text(text) | Pattern::Word(text)) = &self.pattern else { return None };
        Some(Self { pattern: Pattern::Text(rewrite(text)?.into()), nth: self.nth })
    }

    /// Whether it would mean something else in another text.
    pub(super) fn is_by_position(&self) -> bool {
        !matches!(self.pattern, Pattern::Text(_) | Pattern::Word(_))
    }

    /// Its first and last line, if it is whole lines.
    pub(super) fn line_numbers(&self) -> Option<[usize; 2]> {
        let Pattern::Lines(first, last) = self.pattern else { return None };
        Some([first, last])
    }

    pub(super) fn check(&self, text: &str) -> Result<()> {
        if self.ranges(text).is_empty() { Err(self.missing("the text")) } else { Ok(()) }
    }

    pub(crate) fn missing(&self, whole: &str) -> Error {
        Error::invalid(format!("the span {self}"), format!("is not part of {whole}"))
    }
}

/// Every occurrence, even those that overlap.
fn occurrences(text: &str, part: &str) -> impl Iterator<Item = Range<usize>> {
    let (step, mut from) = (part.chars().next().map(char::len_utf8), 0);
    std::iter::from_fn(move || {
        let start = from + text[from..].find(part)?;
        from = start + step?;
        Some(start..start + part.len())
    })
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.pattern {
            Pattern::Text(text) => write!(f, "\"{}\"", Escaped(text)),
            Pattern::Word(word) => write!(f, "\"{}\" as a word", Escaped(word)),
            Pattern::Words => write!(f, "of words"),
            Pattern::Bytes(start, end) => write!(f, "of bytes {start} up to {end}"),
            Pattern::Lines(first, last) if first == last => write!(f, "of line {first}"),
            Pattern::Lines(first, last) => write!(f, "of lines {first} to {last}"),
        }?;
        self.nth.map_or(Ok(()), |nth| write!(f, " (number {nth})"))
    }
}

impl From<&str> for Span {
    fn from(text: &str) -> Self {
        Self::matching(text)
    }
}

impl From<String> for Span {
    fn from(text: String) -> Self {
        Self::matching(text)
    }
}

/// These bytes, which must start and end between characters.
impl From<Range<usize>> for Span {
    fn from(bytes: Range<usize>) -> Self {
        Self::all(Pattern::Bytes(bytes.start, bytes.end))
    }
}

/// What a [`Span`] of a text has of its own. A paint or a font stands for a style with only that.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SpanStyle {
    pub(super) font: Option<Font>,
    pub(super) size: Option<f32>,
    pub(super) paint: Option<Paint>,
}

impl SpanStyle {
    /// A style that changes nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the font.
    pub fn font(self, font: &Font) -> Self {
        Self { font: Some(font.clone()), ..self }
    }

    /// Sets the size of the em, in units. The line makes room for it.
    pub fn size(self, size: f32) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Sets the fill, in the text's own coordinates.
    pub fn fill(self, paint: impl Into<Paint>) -> Self {
        Self { paint: Some(paint.into()), ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure_size("the size of a span", self.size.unwrap_or(0.0))?;
        self.paint.as_ref().map_or(Ok(()), Paint::check)
    }
}

impl From<&Font> for SpanStyle {
    fn from(font: &Font) -> Self {
        Self::new().font(font)
    }
}

impl From<Paint> for SpanStyle {
    fn from(paint: Paint) -> Self {
        Self::new().fill(paint)
    }
}

impl From<Color> for SpanStyle {
    fn from(color: Color) -> Self {
        Self::new().fill(color)
    }
}

impl From<Gradient> for SpanStyle {
    fn from(gradient: Gradient) -> Self {
        Self::new().fill(gradient)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(span: impl Into<Span>) -> Vec<&'static str> {
        let text = "né, aaa\nx_né né\u{301}\n\nend";
        span.into().ranges(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn each_kind_of_span_finds_its_places() {
        assert_eq!((found("né").len(), found(Span::word("né")).len()), (3, 1));
        assert_eq!(found("aa"), ["aa", "aa"]);
        assert_eq!(found(Span::words().nth(1)), ["aaa"]);
        assert_eq!(found(Span::lines(3..=4)), ["\nend"]);
        assert_eq!(found(1..3), ["é"]);
    }

    #[test]
    fn what_is_not_there_is_named() {
        for span in [Span::from(""), (1..2).into(), (0..99).into(), Span::line(0), Span::line(5)] {
            assert!(found(span).is_empty());
        }
        let error = Span::word("in").nth(1).check("in print").unwrap_err();
        assert_eq!(
            error.to_string(),
            "the span \"in\" as a word (number 1) is not part of the text"
        );
    }
}
