//! The controls' text in a browser, which draws it. A program with no text of its own then carries
//! no fonts and no shaper, which are larger than all the rest of it.

use std::collections::HashMap;

use glam::{Vec2, vec2};

use super::sheet::Type;
use crate::draw::{Filter, Image};
use crate::math::{Color, Rect};
use crate::player::page;
use crate::scene::{Canvas, GraphicObject};

/// The height of a capital letter, and the distance between lines, in ems.
const CAPITAL: f32 = 0.72;
const LEADING: f32 = 1.45;

/// Text that starts at its origin, and is centred on it from top to bottom.
#[derive(Clone)]
pub(in super::super) struct Label {
    lines: Vec<(Image, Rect)>,
    color: Color,
}

impl GraphicObject for Label {
    fn draw(&self, canvas: &mut Canvas) {
        for (image, area) in &self.lines {
            let whole = Rect::new(Vec2::ZERO, vec2(image.width() as f32, image.height() as f32));
            canvas.image(image, whole, *area, Filter::Smooth, self.color);
        }
    }
}

/// A line's width in points, and once it has been shown, its image and place about the baseline.
type Line = (f32, Option<(Image, Rect)>);

/// Makes labels, and keeps the lines that the browser has drawn.
#[derive(Default)]
pub(super) struct Lettering {
    scale: f32,
    lines: HashMap<(String, u8, bool), Line>,
}

impl Lettering {
    /// Begins a frame with this many pixels a point.
    pub fn begin(&mut self, scale: f32) {
        if std::mem::replace(&mut self.scale, scale) != scale || self.lines.len() > 400 {
            self.lines.clear();
        }
    }

    fn measured(&mut self, text: &str, look: Type) -> &mut Line {
        let size = f32::from(look.size) * self.scale;
        let measure = || (page::text_width(text, size, look.bold) / self.scale, None);
        self.lines.entry((text.to_owned(), look.size, look.bold)).or_insert_with(measure)
    }

    pub fn width(&mut self, text: &str, look: Type) -> f32 {
        self.measured(text, look).0
    }

    /// A line's image, and its place when its baseline is at `y`.
    fn drawn(&mut self, text: &str, look: Type, y: f32) -> Option<(Image, Rect)> {
        let (scale, size) = (self.scale, f32::from(look.size) * self.scale);
        let (width, drawn) = self.measured(text, look);
        if drawn.is_none() {
            let origin = vec2(2.0, (size * 1.1).ceil());
            let extent = (origin + vec2(*width * scale + 2.0, size * 0.4)).ceil();
            let area = Rect::new(
                vec2(-origin.x, origin.y - extent.y),
                vec2(extent.x - origin.x, origin.y),
            );
            let area = Rect::new(area.min / scale, area.max / scale);
            *drawn = Some((page::text_image(text, size, look.bold, [origin, extent])?, area));
        }
        let shift = Vec2::Y * y;
        drawn.clone().map(|(image, area)| (image, Rect::new(area.min + shift, area.max + shift)))
    }

    /// One line, and the y of its baseline.
    pub fn line(&mut self, text: &str, look: Type) -> (Label, f32) {
        let baseline = -f32::from(look.size) * CAPITAL / 2.0;
        let lines = self.drawn(text, look, baseline).into_iter().collect();
        (Label { lines, color: look.color }, baseline)
    }

    /// `text` as a paragraph no wider than `room`, and its size.
    pub fn paragraph(&mut self, text: &str, look: Type, room: f32) -> (Label, Vec2) {
        let mut rows: Vec<String> = Vec::new();
        for line in text.lines() {
            rows.push(String::new());
            for word in line.split_inclusive([' ', '/']) {
                let longer = rows[rows.len() - 1].clone() + word;
                let size = f32::from(look.size) * self.scale;
                match rows.last_mut().filter(|row| {
                    row.is_empty()
                        || page::text_width(&longer, size, look.bold) <= room * self.scale
                }) {
                    Some(row) => *row = longer,
                    None => rows.push(word.into()),
                }
            }
        }
        let [capital, step] = [CAPITAL, LEADING].map(|ems| (ems * f32::from(look.size)).round());
        let height = capital + step * rows.len().saturating_sub(1) as f32;
        let baseline = |index: usize| height / 2.0 - capital - step * index as f32;
        let lines =
            rows.iter().enumerate().filter_map(|(at, row)| self.drawn(row, look, baseline(at)));
        (Label { lines: lines.collect(), color: look.color }, vec2(room, height))
    }

    /// No compiler speaks in a browser, so a listing is only a paragraph.
    pub fn listing(&mut self, text: &str, look: Type, room: Vec2) -> (Label, Vec2) {
        self.paragraph(text, look, room.x)
    }
}
