//! What surrounds code: its background, line numbers, focus bands and caret.

use glam::{Affine2, Affine3A, Vec2};

use super::super::Reveal;
use super::super::glyphs::Glyphs;
use super::super::lettering::widen;
use super::super::typeset::Lettered;
use super::{Code, LINE_HEIGHT};
use crate::draw::{FillRule, Path};
use crate::math::{Color, Rect};
use crate::scene::Canvas;

/// In ems: the room round the code, the width of a digit, and the gap after a line's number.
const PADDING: Vec2 = Vec2::new(1.0, 0.7);
const DIGIT: f32 = 0.6;
const GUTTER_GAP: f32 = 1.1;

/// A piece of code as it is now, which may be part of the way through an edit.
pub(super) struct Panel<'a> {
    code: &'a Code,
    pub rect: Rect,
    /// The top left corner of the first line.
    pub origin: Vec2,
    em: f32,
    lines: f32,
}

impl<'a> Panel<'a> {
    pub fn of(code: &'a Code) -> Option<Self> {
        let frame = code.rect(|glyphs| Some(glyphs.frame))?;
        // A box of the gutter's width and the em's height, so that an edit blends both.
        let gutter = code.rect(|glyphs| {
            let lines = (glyphs.frame.size().y / (glyphs.size * LINE_HEIGHT)).round().max(1.0);
            let width = ((lines as u32).ilog10() + 1) as f32 * DIGIT + GUTTER_GAP;
            Some(Rect::new(
                Vec2::ZERO,
                Vec2::new(width * f32::from(code.has_numbers), 1.0) * glyphs.size,
            ))
        });
        let [gutter, em] = gutter?.max.to_array();
        let (padding, line) = (PADDING * em, LINE_HEIGHT * em);
        let width = code.width.unwrap_or(gutter + frame.size().x + 2.0 * padding.x);
        let height = code.rows.map_or(frame.size().y, |rows| rows as f32 * line) + 2.0 * padding.y;
        let rect = Rect::centered([width, height]);
        let origin = Vec2::new(
            rect.min.x + padding.x + gutter,
            rect.max.y - padding.y + (code.top_line - 1.0) * line,
        );
        (em > 0.0).then(|| Self { code, rect, origin, em, lines: frame.size().y / line })
    }

    pub fn draw(&self, canvas: &mut Canvas, glyphs: &Glyphs) {
        let Self { code, rect, origin, em, .. } = *self;
        let make = || (rect, Path::rounded_rectangle(rect, em * 0.55));
        let outline = code.outline.with(|old| old.0 == rect, make, |kept| kept.1.clone());
        fill(canvas, &outline, code.content.theme.background);

        let window = Rect::new(rect.min - origin, rect.max - origin);
        let content = |canvas: &mut Canvas| {
            canvas.transformed(Affine3A::from_translation(origin.extend(0.0)), |canvas| {
                self.draw_focus(canvas, window);
                let caret = self.caret(glyphs);
                if code.has_numbers {
                    let typed = caret.map(|caret| (-caret.center().y / (LINE_HEIGHT * em)).ceil());
                    self.draw_numbers(canvas, window, typed.unwrap_or(self.lines));
                }
                code.lettering.draw(canvas, glyphs, Some(window));
                caret.inspect(|&caret| {
                    fill(canvas, &Path::rectangle(caret), code.content.theme.text)
                });
            });
        };
        let is_cut = code.rows.is_some() || code.width.is_some() || code.top_line != 1.0;
        if is_cut || code.lettering.under_way().is_some() {
            // Lines that are scrolled away end short of the panel's edge.
            let inset = Vec2::Y * (PADDING.y - 0.2) * em;
            canvas.clipped(
                &Path::rectangle(Rect::new(rect.min + inset, rect.max - inset)),
                FillRule::NonZero,
                content,
            );
        } else {
            content(canvas);
        }
    }

    /// One band slides between whole lines. Any other span has a box behind each of its places.
    fn draw_focus(&self, canvas: &mut Canvas, window: Rect) {
        let color = self.code.content.theme.focus;
        let (mut edges, mut total) = (Vec2::ZERO, 0.0);
        for (span, weight) in &self.code.lettering.focus.0 {
            let Some(selection) = self.code.glyphs().ok().map(|glyphs| glyphs.select(span)) else {
                continue;
            };
            if let Some([first, last]) = span.line_numbers().filter(|_| selection.is_found) {
                edges -=
                    Vec2::new(first as f32 - 1.0, last as f32) * LINE_HEIGHT * self.em * *weight;
                total += weight;
                continue;
            }
            for Rect { min, max } in &selection.boxes {
                let rect = Rect::new(*min - self.em * 0.12, *max + self.em * 0.12);
                fill(
                    canvas,
                    &Path::rounded_rectangle(rect, self.em * 0.25),
                    color.with_alpha(color.a * weight),
                );
            }
        }
        if total > 0.0 {
            let band = Rect::new([window.min.x, edges.x / total], [window.max.x, edges.y / total]);
            fill(canvas, &Path::rectangle(band), color.with_alpha(color.a * total));
        }
    }

    /// Numbers the first `count` lines. A fraction of a line is that faint.
    fn draw_numbers(&self, canvas: &mut Canvas, window: Rect, count: f32) {
        let (content, line) = (&self.code.content, LINE_HEIGHT * self.em);
        let (faces, color) = (content.font.faces(), content.theme.line_number);
        let first = (-window.max.y / line).max(0.0) as u32;
        for row in first..(-window.min.y / line).min(count - 1e-3).ceil() as u32 {
            let color = color.with_alpha(color.a * (count - row as f32).min(1.0));
            let baseline = -(row as f32 + 0.5) * line - faces[0].cap_height() * 0.5 * self.em;
            let rests = std::iter::successors(Some(row + 1), |rest| {
                Some(rest / 10).filter(|&rest| rest > 0)
            });
            for (column, rest) in rests.enumerate() {
                let digit = char::from(b'0' + (rest % 10) as u8);
                let Some(ink) = faces.iter().find_map(|face| face.glyph_for(digit)) else {
                    continue;
                };
                let at = Vec2::new(-(GUTTER_GAP + DIGIT * (column + 1) as f32) * self.em, baseline);
                let place = Affine2::from_scale_angle_translation(Vec2::splat(self.em), 0.0, at);
                canvas.transformed(widen(place), |canvas| fill(canvas, &ink.path, color));
            }
        }
    }

    /// Where the caret is, until all of the code has been typed.
    fn caret(&self, glyphs: &Glyphs) -> Option<Rect> {
        let lettering = &self.code.lettering;
        if lettering.reveal != Reveal::Typed || lettering.revealed >= 1.0 {
            return None;
        }
        let typed = lettering.revealed * glyphs.counts[0] as f32;
        let last = glyphs.list.iter().rfind(|glyph| typed > glyph.ranks[0] as f32);
        let at = last.map_or(Vec2::NEG_Y * 0.5 * LINE_HEIGHT * self.em, |glyph| {
            glyph.cell.center().with_x(glyph.cell.max.x)
        });
        Some(Rect::new(at + Vec2::new(0.04, -0.6) * self.em, at + Vec2::new(0.14, 0.6) * self.em))
    }
}

fn fill(canvas: &mut Canvas, path: &Path, color: Color) {
    if color.a > 0.0 {
        canvas.fill(path, &color.into(), FillRule::NonZero);
    }
}
