//! Breaks text into lines and places its glyphs. It works in ems, and gives its result in units.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;
use unicode_bidi::ParagraphBidiInfo;

use super::glyphs::{Glyph, Glyphs, MARGIN};
use super::shaping::{Item, Shaped, Shaper};
use super::{Align, Font, Span, SpanStyle};
use crate::draw::Paint;
use crate::error::Warning;
use crate::math::{IndirectSort, Rect};

/// All that decides a layout but the text itself.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub font: Font,
    pub size: f32,
    pub most_width: Option<f32>,
    pub align: Align,
    pub line_height: f32,
    pub letter_spacing: f32,
    pub spans: Arc<[(Span, SpanStyle)]>,
}

impl Default for Setting {
    fn default() -> Self {
        let (font, align, spans) = Default::default();
        Self {
            font,
            size: 0.8,
            most_width: None,
            align,
            line_height: 1.25,
            letter_spacing: 0.0,
            spans,
        }
    }
}

/// A stretch of the text that no span starts or ends within. It lasts until the next one starts.
#[derive(Clone, Copy)]
pub(super) struct Segment<'a> {
    pub start: usize,
    pub font: &'a Font,
    /// Its size over the text's.
    pub scale: f32,
    pub paint: Option<&'a Paint>,
}

pub(super) fn segment_at<'a, 'b>(segments: &'a [Segment<'b>], at: usize) -> &'a Segment<'b> {
    &segments[segments.partition_point(|segment| segment.start <= at) - 1]
}

/// Glyphs that stand in for a part of the text, in ems from the left end of their baseline.
pub(super) struct Inline {
    pub range: Range<usize>,
    pub glyphs: Glyphs,
}

impl Inline {
    pub fn width(&self) -> f32 {
        self.glyphs.frame.max.x
    }
}

/// Characters without a glyph beyond this many are not listed.
const MOST_WARNINGS: usize = 16;

/// What ends a paragraph.
pub(super) const SEPARATORS: [char; 7] =
    ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

impl Setting {
    /// Sets `text`. No ligature is made across one of `cuts`.
    pub fn lay_out(&self, text: &Arc<str>, inlines: &[Inline], cuts: &[usize]) -> Glyphs {
        let segments = self.segments(text, cuts);
        let shaper = Shaper { text, segments: &segments, inlines, spacing: self.letter_spacing };
        // To the rules of line breaking and direction, each inline is one Latin word.
        let mut masked = text.to_string();
        for Inline { range, .. } in inlines {
            masked.replace_range(range.clone(), &"x".repeat(range.len()));
        }
        // No hyphens are added, so a line must not break at a soft one.
        let breaks = unicode_linebreak::linebreaks(&masked).map(|(at, _)| at);
        let breaks: Vec<usize> = breaks.filter(|&at| !text[..at].ends_with('\u{ad}')).collect();
        let most_width = self.most_width.map(|width| width / self.size);
        let lines: Vec<_> = paragraphs(&masked)
            .flat_map(|range| lines(&shaper, &masked, range, &breaks, most_width))
            .collect();

        let cap_height = self.font.faces()[0].cap_height();
        let rooms: Vec<[f32; 2]> = lines.iter().map(|line| extra_room(line, cap_height)).collect();
        let height = cap_height
            + self.line_height * (lines.len() - 1) as f32
            + rooms.iter().flatten().sum::<f32>();
        let mut set = Glyphs::new(text.clone(), self.size);
        let (mut widest, mut lowered) = (0.0_f32, 0.0);
        for (row, (line, [above, below])) in lines.iter().zip(rooms).enumerate() {
            let advances: f32 = line.iter().map(|glyph| glyph.advance).sum();
            let width = (advances - self.letter_spacing * line.len().min(1) as f32).max(0.0);
            widest = widest.max(width);
            lowered += above;
            let baseline = height * 0.5 - cap_height - self.line_height * row as f32 - lowered;
            lowered += below;
            let mut pen = Vec2::new(-width * self.align.share(), baseline);
            for shaped in line {
                let at = shaped.cluster.start;
                let ranks = [at, breaks.partition_point(|&end| end <= at), row];
                place(shaped, pen, ranks, segment_at(&segments, at), cap_height, &mut set);
                pen.x += shaped.advance;
            }
        }
        let corner = Vec2::new(-widest * self.align.share(), -height * 0.5);
        set.finished(Rect::new(
            corner * self.size,
            (corner + Vec2::new(widest, height)) * self.size,
        ))
    }

    fn segments(&self, text: &str, cuts: &[usize]) -> Vec<Segment<'_>> {
        let found: Vec<_> = self.spans.iter().map(|(span, _)| span.ranges(text)).collect();
        let ends = found.iter().flatten().flat_map(|range| [range.start, range.end]);
        let mut starts: Vec<usize> = ends.chain([0]).chain(cuts.iter().copied()).collect();
        starts.indirect_sort();
        starts.dedup();
        let plain = |&start: &usize| Segment { start, font: &self.font, scale: 1.0, paint: None };
        let mut segments: Vec<_> = starts.iter().map(plain).collect();
        for ((_, style), ranges) in self.spans.iter().zip(found) {
            for range in ranges {
                let [first, last] =
                    [range.start, range.end].map(|end| starts.partition_point(|&at| at < end));
                for segment in &mut segments[first..last] {
                    segment.font = style.font.as_ref().unwrap_or(segment.font);
                    segment.paint = style.paint.as_ref().or(segment.paint);
                    let size = style.size.filter(|_| self.size > 0.0);
                    segment.scale = size.map_or(segment.scale, |size| size / self.size);
                }
            }
        }
        segments
    }
}

/// How much more room than plain text a line needs, above and below.
fn extra_room(line: &[Shaped], cap_height: f32) -> [f32; 2] {
    line.iter().fold([0.0_f32; 2], |[above, below], shaped| {
        let [height, depth] = match shaped.item {
            Item::Glyph(..) => [cap_height, MARGIN].map(|reach| reach * shaped.scale),
            Item::Inline(Inline { glyphs, .. }) => {
                [glyphs.frame.max.y, -glyphs.frame.min.y].map(|reach| reach * shaped.scale - 0.15)
            }
        };
        [above.max(height - cap_height), below.max(depth - MARGIN)]
    })
}

/// Adds the glyphs of `shaped` to `set`, at `pen`.
fn place(
    shaped: &Shaped,
    pen: Vec2,
    ranks: [usize; 3],
    segment: &Segment,
    cap_height: f32,
    set: &mut Glyphs,
) {
    let (position, size) = ((pen + shaped.offset) * set.size, shaped.scale * set.size);
    let (source, paint) = (shaped.cluster.clone(), segment.paint.cloned());
    let cell = Rect::new(
        pen * set.size - Vec2::Y * MARGIN * size,
        pen * set.size + Vec2::new(shaped.advance * set.size, (cap_height + MARGIN) * size),
    );
    match shaped.item {
        Item::Inline(Inline { glyphs, .. }) => {
            set.warnings.extend_from_slice(&glyphs.warnings);
            set.list.extend(glyphs.list.iter().enumerate().map(|(index, glyph)| {
                let mut glyph = glyph.moved(size, position);
                glyph.cell = Rect::new(
                    glyph.cell.min.with_y(glyph.cell.min.y.min(cell.min.y)),
                    glyph.cell.max.with_y(glyph.cell.max.y.max(cell.max.y)),
                );
                let letter = (source.start + index).min(source.end - 1);
                let (ranks, paint) = ([letter, ranks[1], ranks[2]], glyph.paint.or(paint.clone()));
                Glyph { source: source.clone(), ranks, paint, ..glyph }
            }));
        }
        Item::Glyph(face, id) => {
            let ink = face.glyph(id);
            let flaw = match &ink {
                Some(ink) if id != 0 => ink.picture.as_ref().and_then(|picture| picture.flaw),
                _ => Some("is damaged"),
            };
            if let Some(flaw) = flaw.filter(|_| set.warnings.len() < MOST_WARNINGS) {
                let message = flawed(&set.source[source.start..], segment.font, id == 0, flaw);
                if !set.warnings.contains(&message) {
                    set.warnings.push(message);
                }
            }
            if let Some(ink) = ink.filter(|ink| !ink.path.is_empty()) {
                set.list.push(Glyph {
                    ink,
                    position,
                    size,
                    cell,
                    source,
                    ranks,
                    paint,
                    symbol: None,
                });
            }
        }
    }
}

/// The warning for the cluster at the start of `text`.
pub(super) fn flawed(text: &str, font: &Font, is_absent: bool, flaw: &str) -> Warning {
    let lacking = |c: &char| is_absent && !font.faces().iter().any(|face| face.has(*c));
    let character = text.chars().take(8).find(lacking).or(text.chars().next()).unwrap_or(' ');
    let name = format!("\"{character}\" (U+{:04X})", u32::from(character));
    Warning::new(match is_absent {
        true => format!("no font has a glyph for {name}; add one that does with Font::fallback"),
        false => format!("the font's glyph for {name} {flaw}"),
    })
}

/// At least one range, none with a separator in it.
fn paragraphs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let start = next?;
        let found = text[start..].char_indices().find(|(_, c)| SEPARATORS.contains(c));
        let end = found.map_or(text.len(), |(at, _)| start + at);
        next =
            found.map(|(_, c)| end + c.len_utf8() + usize::from(text[end..].starts_with("\r\n")));
        Some(start..end)
    })
}

/// A paragraph's lines, each with its glyphs from left to right.
fn lines<'a>(
    shaper: &Shaper<'a>,
    masked: &str,
    paragraph: Range<usize>,
    breaks: &[usize],
    most_width: Option<f32>,
) -> Vec<Vec<Shaped<'a>>> {
    let base = paragraph.start;
    let bidi = ParagraphBidiInfo::new(&masked[paragraph.clone()], None);
    let shape = |line: Range<usize>| {
        let mut glyphs = Vec::new();
        if bidi.is_pure_ltr {
            shaper.shape(line, false, &mut glyphs);
        } else if !line.is_empty() {
            let (levels, runs) = bidi.visual_runs(line.start - base..line.end - base);
            for run in runs {
                let is_rtl = levels[run.start].is_rtl();
                shaper.shape(base + run.start..base + run.end, is_rtl, &mut glyphs);
            }
        }
        glyphs
    };
    let mut whole = shape(paragraph.clone());
    let Some(most_width) = most_width else { return vec![whole] };

    whole.indirect_sort_by_key(|glyph| glyph.cluster.start);
    let is_space = |at: usize| shaper.text[at..].starts_with([' ', '\t', '\u{3000}']);
    // `opening` is the last place where this line may break, and the width before it.
    let (mut starts, mut width, mut opening) = (vec![base], 0.0, None);
    for cluster in whole.chunk_by(|a, b| a.cluster == b.cluster) {
        let (at, advance) =
            (cluster[0].cluster.start, cluster.iter().map(|g| g.advance).sum::<f32>());
        if width > 0.0 && breaks.binary_search(&at).is_ok() {
            opening = Some((at, width));
        }
        // A word that is too long for a line of its own breaks between letters.
        while width > 0.0 && !is_space(at) && width + advance - shaper.spacing > most_width + 1e-4 {
            let (start, before) = opening.take().unwrap_or((at, width));
            starts.push(start);
            width -= before;
        }
        width += advance;
    }
    starts.push(paragraph.end);
    let trimmed = |line: &[usize]| {
        let kept = shaper.text[line[0]..line[1]].trim_end_matches([' ', '\t', '\u{3000}']);
        line[0]..line[0] + kept.len()
    };
    starts.windows(2).map(|line| shape(trimmed(line))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout(text: &str, most_width: Option<f32>) -> Glyphs {
        let setting = Setting { align: Align::Left, size: 1.0, most_width, ..Setting::default() };
        setting.lay_out(&text.into(), &[], &[])
    }

    /// The first character of each glyph, as seen: left to right, with `/` between lines.
    fn seen(text: &str, most_width: Option<f32>) -> String {
        let layout = layout(text, most_width);
        let first = |glyph: &Glyph| text[glyph.source.clone()].chars().next().unwrap();
        let lines = layout.list.chunk_by(|a, b| a.ranks[2] == b.ranks[2]);
        lines.map(|line| line.iter().map(first).collect()).collect::<Vec<String>>().join("/")
    }

    // In DejaVu Sans, of 2048 units, A and V each advance 1401, and the pair is kerned by -131.
    #[test]
    fn pairs_are_kerned() {
        assert_eq!(layout("AV", None).frame.size().x * 2048.0, 2671.0);
    }

    #[test]
    fn lines_break_at_spaces_and_separators_and_within_words_that_cannot_fit() {
        assert_eq!(seen("one two three\r\nfour", Some(4.5)), "onetwo/three/four");
        assert_eq!(seen("a mmmmm", Some(2.0)), "a/mm/mm/m");
        assert_eq!(seen("ab", Some(0.0)), "a/b");
        assert_eq!(seen("m m\u{ad}m", Some(2.5)), "m/mm");
        let height = |text| layout(text, None).frame.size().y;
        assert!((height("a\r\n\nb") - height("") - 2.5).abs() < 1e-6);
    }

    #[test]
    fn right_to_left_runs_are_reordered_on_each_line() {
        assert_eq!(seen("ab אבג 12", None), "ab12גבא");
        assert_eq!(seen("אב גד", Some(1.5)), "בא/דג");
        assert_eq!(layout("אב", None).list[0].ranks[0], 1);
    }

    #[test]
    fn arabic_letters_join_and_accents_compose() {
        let (word, alone) = (layout("ببب", None), layout("ب", None));
        assert!(word.list.iter().all(|glyph| glyph.ink.path != alone.list[0].ink.path));
        assert_eq!(layout("e\u{301}", None).list[0].ink.path, layout("é", None).list[0].ink.path);
    }

    #[test]
    fn a_missing_glyph_is_named_once() {
        let expected =
            "no font has a glyph for \"語\" (U+8A9E); add one that does with Font::fallback";
        assert_eq!(layout("a語\t語\u{200d}", None).warnings, [Warning::new(expected)]);
    }
}
