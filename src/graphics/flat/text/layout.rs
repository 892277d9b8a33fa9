//! Breaks text into lines and places its glyphs. Everything here is in ems.

use std::ops::Range;

use glam::Vec2;
use unicode_bidi::ParagraphBidiInfo;

use super::shaping::{Shaped, Shaper};
use super::{Align, Font};
use crate::draw::Path;
use crate::error::Warning;
use crate::math::Rect;

/// All that decides a layout but the text itself.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub font: Font,
    pub align: Align,
    pub line_height: f32,
    pub letter_spacing: f32,
}

#[derive(Debug)]
pub(super) struct Layout {
    /// Those with any ink.
    pub glyphs: Vec<Glyph>,
    /// How many letters, words and lines have any.
    pub counts: [usize; 3],
    /// From the top of the first line's capitals to the last line's baseline.
    pub frame: Rect,
    /// The frame, and all the ink.
    pub bounds: Rect,
    pub warnings: Vec<Warning>,
}

#[derive(Debug)]
pub(super) struct Glyph {
    pub path: Path,
    pub position: Vec2,
    /// Where its characters start in the text.
    pub cluster: usize,
    /// Which letter, word and line it belongs to, in reading order.
    pub ranks: [usize; 3],
}

/// Characters without a glyph beyond this many are not listed.
const MOST_WARNINGS: usize = 16;

/// What ends a paragraph.
const SEPARATORS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

impl Layout {
    pub fn new(text: &str, setting: &Setting, most_width: Option<f32>) -> Self {
        let shaper = Shaper { text, font: &setting.font, spacing: setting.letter_spacing };
        // No hyphens are added, so a line must not break at a soft one.
        let breaks = unicode_linebreak::linebreaks(text).map(|(at, _)| at);
        let breaks: Vec<usize> = breaks.filter(|&at| !text[..at].ends_with('\u{ad}')).collect();
        let lines: Vec<_> =
            paragraphs(text).flat_map(|range| lines(&shaper, range, &breaks, most_width)).collect();

        let faces = setting.font.faces();
        let cap_height = faces[0].cap_height();
        let height = cap_height + setting.line_height * (lines.len() - 1) as f32;
        let anchor = match setting.align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        };
        let (mut glyphs, mut warnings, mut widest) = (Vec::new(), Vec::new(), 0.0_f32);
        for (row, line) in lines.iter().enumerate() {
            let advances: f32 = line.iter().map(|glyph| glyph.advance).sum();
            let width = (advances - setting.letter_spacing * line.len().min(1) as f32).max(0.0);
            widest = widest.max(width);
            let baseline = height * 0.5 - cap_height - setting.line_height * row as f32;
            let mut pen = Vec2::new(-width * anchor, baseline);
            for &Shaped { face, id, cluster, offset, advance } in line {
                let path = faces[face].glyph(id);
                if (id == 0 || path.is_none()) && warnings.len() < MOST_WARNINGS {
                    let warning = Warning::new(missing(&text[cluster..], &setting.font, id == 0));
                    if !warnings.contains(&warning) {
                        warnings.push(warning);
                    }
                }
                if let Some(path) = path.filter(|path| !path.is_empty()) {
                    let ranks = [cluster, breaks.partition_point(|&at| at <= cluster), row];
                    glyphs.push(Glyph { path, position: pen + offset, cluster, ranks });
                }
                pen.x += advance;
            }
        }

        let counts = std::array::from_fn(|unit| {
            let mut keys: Vec<usize> = glyphs.iter().map(|glyph| glyph.ranks[unit]).collect();
            keys.sort_unstable();
            keys.dedup();
            for glyph in &mut glyphs {
                glyph.ranks[unit] = keys.partition_point(|&key| key < glyph.ranks[unit]);
            }
            keys.len()
        });
        let corner = Vec2::new(-widest * anchor, -height * 0.5);
        let frame = Rect::new(corner, corner + Vec2::new(widest, height));
        let bounds = glyphs.iter().fold(frame, |all, Glyph { path, position, .. }| Rect {
            min: all.min.min(path.bounds().min + *position),
            max: all.max.max(path.bounds().max + *position),
        });
        Self { glyphs, counts, frame, bounds, warnings }
    }
}

/// The warning for the cluster at the start of `text`.
fn missing(text: &str, font: &Font, is_absent: bool) -> String {
    let lacking = |c: &char| is_absent && !font.faces().iter().any(|face| face.has(*c));
    let character = text.chars().take(8).find(lacking).or(text.chars().next()).unwrap_or(' ');
    let name = format!("\"{character}\" (U+{:04X})", u32::from(character));
    match is_absent {
        true => format!("no font has a glyph for {name}; add one that does with Font::fallback"),
        false => format!("the font's glyph for {name} is damaged"),
    }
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
fn lines(
    shaper: &Shaper,
    paragraph: Range<usize>,
    breaks: &[usize],
    most_width: Option<f32>,
) -> Vec<Vec<Shaped>> {
    let base = paragraph.start;
    let bidi = ParagraphBidiInfo::new(&shaper.text[paragraph.clone()], None);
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

    whole.sort_by_key(|glyph| glyph.cluster);
    let is_space = |at: usize| shaper.text[at..].starts_with([' ', '\t', '\u{3000}']);
    // `opening` is the last place where this line may break, and the width before it.
    let (mut starts, mut width, mut opening) = (vec![base], 0.0, None);
    for cluster in whole.chunk_by(|a, b| a.cluster == b.cluster) {
        let (at, advance) = (cluster[0].cluster, cluster.iter().map(|g| g.advance).sum::<f32>());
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

    fn layout(text: &str, most_width: Option<f32>) -> Layout {
        let (font, align) = (Font::default(), Align::Left);
        let setting = Setting { font, align, line_height: 1.25, letter_spacing: 0.0 };
        Layout::new(text, &setting, most_width)
    }

    /// The first character of each glyph, as seen: left to right, with `/` between lines.
    fn seen(text: &str, most_width: Option<f32>) -> String {
        let layout = layout(text, most_width);
        let first = |glyph: &Glyph| text[glyph.cluster..].chars().next().unwrap();
        let lines = layout.glyphs.chunk_by(|a, b| a.ranks[2] == b.ranks[2]);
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
        assert_eq!(layout("אב", None).glyphs[0].ranks[0], 1);
    }

    #[test]
    fn arabic_letters_join_and_accents_compose() {
        let (word, alone) = (layout("ببب", None), layout("ب", None));
        assert!(word.glyphs.iter().all(|glyph| glyph.path != alone.glyphs[0].path));
        assert_eq!(layout("e\u{301}", None).glyphs[0].path, layout("é", None).glyphs[0].path);
    }

    #[test]
    fn a_missing_glyph_is_named_once() {
        let expected =
            "no font has a glyph for \"語\" (U+8A9E); add one that does with Font::fallback";
        assert_eq!(layout("a語\t語\u{200d}", None).warnings, [Warning::new(expected)]);
    }
}
