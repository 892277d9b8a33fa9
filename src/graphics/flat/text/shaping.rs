//! Turns a stretch of text into glyphs: splits it into runs of one direction, script, face and
//! size, and shapes each.

use std::ops::Range;

use glam::Vec2;
use harfrust::{Buffer, Direction, Tag};
use unicode_properties::{EmojiStatus, GeneralCategoryGroup, UnicodeEmoji, UnicodeGeneralCategory};
use unicode_script::{Script, UnicodeScript};

use super::Font;
use super::font::Face;
use super::layout::{Inline, Segment, segment_at};
use crate::math::IndirectSort;

/// A glyph as the shaper left it, in the ems of the whole text.
pub(super) struct Shaped<'a> {
    pub item: Item<'a>,
    /// Its characters in the text.
    pub cluster: Range<usize>,
    pub offset: Vec2,
    pub advance: f32,
    pub scale: f32,
}

#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Glyph(&'a Face, u32),
    Inline(&'a Inline),
}

pub(super) struct Shaper<'a> {
    pub text: &'a str,
    /// No ligature joins the end of one to the start of the next.
    pub segments: &'a [Segment<'a>],
    pub inlines: &'a [Inline],
    /// Added after each cluster, in ems.
    pub spacing: f32,
}

#[derive(Clone)]
struct Run<'a> {
    range: Range<usize>,
    /// What it is set in. A glyph's number means nothing here.
    item: Item<'a>,
    scale: f32,
    script: Script,
}

/// Whether a character only changes the one before it.
pub(super) fn is_mark(character: char) -> bool {
    character.script() == Script::Inherited
        || character.general_category_group() == GeneralCategoryGroup::Mark
}

/// The face for a `base` character and its marks. An emoji prefers one that has colour.
fn face_for<'a>(font: &'a Font, base: char, cluster: &str) -> &'a Face {
    use EmojiStatus::*;
    let is_emoji = || {
        let by_default = matches!(
            base.emoji_status(),
            EmojiPresentation
                | EmojiPresentationAndModifierBase
                | EmojiPresentationAndEmojiComponent
                | EmojiPresentationAndModifierAndEmojiComponent
        );
        (by_default || cluster.contains('\u{fe0f}')) && !cluster.contains('\u{fe0e}')
    };
    let faces = || font.faces().iter().filter(|face| face.has(base));
    (faces().find(|face| face.has_color() && is_emoji()))
        .or_else(|| faces().find(|face| cluster.chars().all(|c| face.has(c))))
        .or_else(|| faces().next())
        .unwrap_or(&font.faces()[0])
}

impl<'a> Shaper<'a> {
    /// Appends, from left to right, the glyphs of a `range` that has one direction.
    pub fn shape(&self, range: Range<usize>, is_rtl: bool, glyphs: &mut Vec<Shaped<'a>>) {
        let mut runs = self.runs(range);
        if is_rtl {
            runs.reverse();
        }
        runs.iter().for_each(|run| self.shape_run(run, is_rtl, glyphs));
    }

    fn runs(&self, range: Range<usize>) -> Vec<Run<'a>> {
        let mut runs: Vec<Run> = Vec::new();
        let mut start = range.start;
        while let Some(base) = self.text[start..range.end].chars().next() {
            let Segment { font, scale, .. } = *segment_at(self.segments, start);
            if let Some(inline) = self.inlines.iter().find(|inline| inline.range.contains(&start)) {
                let (item, script) = (Item::Inline(inline), Script::Common);
                if start == inline.range.start {
                    runs.push(Run { range: inline.range.clone(), item, scale, script });
                }
                start = inline.range.end.min(range.end);
                continue;
            }
            // A letter and its accents must come from one face, and so must an emoji and its tone.
            let after = &self.text[start + base.len_utf8()..range.end];
            let follows = |c: char| {
                c.script() == Script::Inherited
                    || matches!(c, '\u{1f3fb}'..='\u{1f3ff}' | '\u{e0020}'..='\u{e007f}')
            };
            let end = start + base.len_utf8() + after.find(|c| !follows(c)).unwrap_or(after.len());
            let cluster = &self.text[start..end];
            let has_tone = cluster.contains(|c| matches!(c, '\u{1f3fb}'..='\u{1f3ff}'));
            let face = face_for(font, base, if has_tone { "\u{fe0f}" } else { cluster });
            let script = match base.script() {
                Script::Inherited | Script::Unknown => Script::Common,
                script => script,
            };
            let fits = |run: &Run| {
                matches!(run.item, Item::Glyph(own, _) if std::ptr::eq(own, face))
                    && run.scale == scale
                    && (run.script == script || [run.script, script].contains(&Script::Common))
            };
            match runs.last_mut().filter(|run| fits(run)) {
                Some(run) => {
                    run.range.end = end;
                    if script != Script::Common {
                        run.script = script;
                    }
                }
                None => {
                    runs.push(Run { range: start..end, item: Item::Glyph(face, 0), scale, script })
                }
            }
            start = end;
        }
        runs
    }

    /// Shapes a run, and again in pieces if that made a ligature across the end of a segment.
    fn shape_run(&self, run: &Run<'a>, is_rtl: bool, glyphs: &mut Vec<Shaped<'a>>) {
        let face = match run.item {
            Item::Glyph(face, _) => face,
            Item::Inline(inline) => {
                let Run { item, scale, .. } = *run;
                let (cluster, advance) = (run.range.clone(), inline.width() * scale);
                return glyphs.push(Shaped { item, cluster, offset: Vec2::ZERO, advance, scale });
            }
        };
        let first = glyphs.len();
        self.shape_whole(run, face, is_rtl, glyphs);
        let mut cuts: Vec<usize> =
            glyphs[first..].iter().flat_map(|g| self.cuts(&g.cluster)).collect();
        if cuts.is_empty() {
            return;
        }
        glyphs.truncate(first);
        cuts.extend([run.range.start, run.range.end]);
        cuts.indirect_sort();
        cuts.dedup();
        let mut pieces: Vec<_> = cuts.windows(2).map(|cut| cut[0]..cut[1]).collect();
        if is_rtl {
            pieces.reverse();
        }
        for range in pieces {
            self.shape_whole(&Run { range, ..run.clone() }, face, is_rtl, glyphs);
        }
    }

    /// Where segments start between the letters of a cluster. A mark stays with its letter, and
    /// the parts of an emoji or a conjunct stay together.
    fn cuts(&self, cluster: &Range<usize>) -> impl Iterator<Item = usize> {
        let first = self.segments.partition_point(|segment| segment.start <= cluster.start);
        let starts = self.segments[first..].iter().map(|segment| segment.start);
        starts.take_while(|&at| at < cluster.end).filter(|&at| {
            let (before, after) = self.text.split_at(at);
            let is_joined =
                |c: char| is_mark(c) || (!c.is_ascii() && c.is_emoji_char_or_emoji_component());
            !after.starts_with(is_joined)
                && !before.ends_with(|c| is_mark(c) && c.script() != Script::Inherited)
        })
    }

    fn shape_whole(&self, run: &Run, face: &'a Face, is_rtl: bool, glyphs: &mut Vec<Shaped<'a>>) {
        let (text, scale) = (&self.text[run.range.clone()], run.scale);
        let mut buffer = Buffer::new();
        buffer.push_str(&text.replace('\t', " "));
        buffer.set_pre_context(&self.text[..run.range.start]);
        buffer.set_post_context(&self.text[run.range.end..]);
        buffer.set_direction(if is_rtl { Direction::RightToLeft } else { Direction::LeftToRight });
        let script = if run.script == Script::Common { Script::Latin } else { run.script };
        buffer.set_script(harfrust::Script::from_iso15924_tag(Tag::from_u32(
            script.as_iso15924_tag(),
        )));
        // Spacing would break the joins of a cursive script.
        let is_cursive = matches!(script, Script::Arabic | Script::Syriac | Script::Nko);
        let spacing = if is_cursive { 0.0 } else { self.spacing };

        if !face.shape(&mut buffer, spacing == 0.0) {
            return glyphs.extend(text.char_indices().map(|(at, character)| Shaped {
                item: Item::Glyph(face, 0),
                cluster: run.range.start + at..run.range.start + at + character.len_utf8(),
                offset: Vec2::ZERO,
                advance: 0.6 * scale,
                scale,
            }));
        }
        let infos = buffer.glyph_infos();
        let mut starts: Vec<usize> = infos.iter().map(|info| info.cluster as usize).collect();
        starts.indirect_sort();
        for (index, (info, position)) in infos.iter().zip(buffer.glyph_positions()).enumerate() {
            let start = info.cluster as usize;
            let end = *starts.get(starts.partition_point(|&at| at <= start)).unwrap_or(&text.len());
            let ends_cluster = infos.get(index + 1).is_none_or(|next| next.cluster != info.cluster);
            let spaces = if text.as_bytes().get(start) == Some(&b'\t') { 4.0 } else { 1.0 };
            let advance = position.x_advance as f32 * face.unit() * spaces;
            let offset = Vec2::new(position.x_offset as f32, position.y_offset as f32);
            glyphs.push(Shaped {
                item: Item::Glyph(face, info.glyph_id),
                cluster: run.range.start + start..run.range.start + end,
                offset: offset * face.unit() * scale,
                advance: (advance + if ends_cluster { spacing } else { 0.0 }) * scale,
                scale,
            });
        }
    }
}
