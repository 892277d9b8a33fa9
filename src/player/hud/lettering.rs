//! The controls' text, in the embedded fonts.

use std::collections::HashMap;

use glam::{UVec2, Vec2, vec2};

use super::sheet::Type;
use crate::graphics::{Align, Font, Styled, Text};

/// Text that starts at its origin, and is centred on it from top to bottom.
pub(super) type Label = Text;

/// Makes labels, and keeps the lines that it has shaped.
pub(super) struct Lettering {
    fonts: [Font; 2],
    /// For listings. It is read when the first is shown.
    mono: Option<Font>,
    lines: HashMap<(String, u8, bool), Text>,
}

impl Default for Lettering {
    fn default() -> Self {
        Self { fonts: [Font::default(), Font::bold()], mono: None, lines: HashMap::new() }
    }
}

impl Lettering {
    /// Begins a frame. Outlines serve at any number of pixels a point.
    pub fn begin(&mut self, _scale: f32) {
        if self.lines.len() > 2000 {
            self.lines.clear();
        }
    }

    fn shaped(&mut self, text: &str, look: Type) -> &Text {
        self.lines.entry((text.to_owned(), look.size, look.bold)).or_insert_with(|| {
            let text = Text::new(text.replace(char::is_control, " "));
            text.font(&self.fonts[usize::from(look.bold)]).size(look.size.into()).align(Align::Left)
        })
    }

    pub fn width(&mut self, text: &str, look: Type) -> f32 {
        self.shaped(text, look).measure().size().x
    }

    /// One line, and the y of its baseline.
    pub fn line(&mut self, text: &str, look: Type) -> (Label, f32) {
        let line = self.shaped(text, look);
        (line.clone().fill(look.color), line.measure().min.y)
    }

    /// `text` as a paragraph no wider than `room`, and its size.
    pub fn paragraph(&mut self, text: &str, look: Type, room: f32) -> (Label, Vec2) {
        let text = Text::new(text).font(&self.fonts[0]).size(look.size.into());
        let text = text.align(Align::Left).wrap(room.max(1.0)).line_height(1.45).fill(look.color);
        let size = text.measure().size();
        (text, size)
    }

    /// As much of `text` as fits in `room`, in letters of equal width, and its size.
    pub fn listing(&mut self, text: &str, look: Type, room: Vec2) -> (Label, Vec2) {
        const LEADING: f32 = 1.35;
        let read = || Font::from_bytes(dejavu::sans_mono::regular()).unwrap_or_default();
        let (font, size) = (self.mono.get_or_insert_with(read), f32::from(look.size));
        let fit = (room / (size * vec2(0.61, LEADING))).as_uvec2().max(UVec2::ONE);
        let rows = text.lines().flat_map(|line| {
            let letters: Vec<char> = line.replace(char::is_control, " ").chars().collect();
            let rows: Vec<String> = letters.chunks(fit.x as usize).map(String::from_iter).collect();
            if rows.is_empty() { vec![String::new()] } else { rows }
        });
        let text = Text::new(rows.take(fit.y as usize).collect::<Vec<_>>().join("\n"));
        let text = text.font(font).size(size).align(Align::Left).line_height(LEADING);
        let size = text.measure().size();
        (text.fill(look.color), size)
    }
}
