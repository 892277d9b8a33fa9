//! Turns a stretch of text into glyphs: splits it into runs of one direction, script and face, and
//! shapes each.

use std::ops::Range;

use glam::Vec2;
use harfrust::{Buffer, Direction, Tag};
use unicode_script::{Script, UnicodeScript};

use super::Font;

/// A glyph as the shaper left it, in ems.
pub(super) struct Shaped {
    pub face: usize,
    pub id: u32,
    /// Where its characters start in the text.
    pub cluster: usize,
    pub offset: Vec2,
    pub advance: f32,
}

pub(super) struct Shaper<'a> {
    pub text: &'a str,
    pub font: &'a Font,
    /// Added after each cluster, in ems.
    pub spacing: f32,
}

struct Run {
    range: Range<usize>,
    face: usize,
    script: Script,
}

impl Shaper<'_> {
    /// Appends, from left to right, the glyphs of a `range` that has one direction.
    pub fn shape(&self, range: Range<usize>, is_rtl: bool, glyphs: &mut Vec<Shaped>) {
        let mut runs = self.runs(range);
        if is_rtl {
            runs.reverse();
        }
        runs.iter().for_each(|run| self.shape_run(run, is_rtl, glyphs));
    }

    fn runs(&self, range: Range<usize>) -> Vec<Run> {
        let faces = self.font.faces();
        let mut runs: Vec<Run> = Vec::new();
        let mut start = range.start;
        while let Some(base) = self.text[start..range.end].chars().next() {
            // A letter and its accents must come from one face.
            let after = &self.text[start + base.len_utf8()..range.end];
            let marks =
                after.find(|c: char| c.script() != Script::Inherited).unwrap_or(after.len());
            let end = start + base.len_utf8() + marks;
            let face = (faces.iter())
                .position(|face| self.text[start..end].chars().all(|c| face.has(c)))
                .or_else(|| faces.iter().position(|face| face.has(base)))
                .unwrap_or(0);
            let script = match base.script() {
                Script::Inherited | Script::Unknown => Script::Common,
                script => script,
            };
            let fits =
                |run: &Run| run.script == script || [run.script, script].contains(&Script::Common);
            match runs.last_mut().filter(|run| run.face == face && fits(run)) {
                Some(run) => {
                    run.range.end = end;
                    if script != Script::Common {
                        run.script = script;
                    }
                }
                None => runs.push(Run { range: start..end, face, script }),
            }
            start = end;
        }
        runs
    }

    fn shape_run(&self, run: &Run, is_rtl: bool, glyphs: &mut Vec<Shaped>) {
        let (face, text) = (&self.font.faces()[run.face], &self.text[run.range.clone()]);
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
            return glyphs.extend(text.char_indices().map(|(at, _)| Shaped {
                face: run.face,
                id: 0,
                cluster: run.range.start + at,
                offset: Vec2::ZERO,
                advance: 0.6,
            }));
        }
        let infos = buffer.glyph_infos();
        for (index, (info, position)) in infos.iter().zip(buffer.glyph_positions()).enumerate() {
            let cluster = run.range.start + info.cluster as usize;
            let ends_cluster = infos.get(index + 1).is_none_or(|next| next.cluster != info.cluster);
            let spaces = if self.text.as_bytes().get(cluster) == Some(&b'\t') { 4.0 } else { 1.0 };
            let advance = position.x_advance as f32 * face.unit() * spaces;
            glyphs.push(Shaped {
                face: run.face,
                id: info.glyph_id,
                cluster,
                offset: Vec2::new(position.x_offset as f32, position.y_offset as f32) * face.unit(),
                advance: advance + if ends_cluster { spacing } else { 0.0 },
            });
        }
    }
}
