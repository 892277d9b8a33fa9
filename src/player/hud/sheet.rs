//! A flat stage measured in points from its top left corner, and the parts that are put on it.

use std::collections::HashMap;

use glam::{UVec2, Vec2, Vec3, vec2};

use super::icons::Icon;
use super::{Target, theme};
use crate::draw::{DrawList, Path};
use crate::graphics::{Align, Composite, Font, Frustum, Rectangle, Shape, Styled, Text};
use crate::math::{Color, Rect};
use crate::scene::{NodeId, Place, Spawn};
use crate::stage::{Stage, View};

/// How a line of text looks.
#[derive(Clone, Copy)]
pub(in super::super) struct Type {
    pub size: u8,
    pub bold: bool,
    pub color: Color,
}

impl Type {
    pub const fn colored(self, color: Color) -> Self {
        Self { color, ..self }
    }
}

/// What is costly to make and seldom changes: icons, and shaped lines of text.
pub(in super::super) struct Kit {
    fonts: [Font; 2],
    /// For listings. It is read when the first is shown.
    mono: Option<Font>,
    icons: HashMap<Icon, [Path; 2]>,
    lines: HashMap<(String, u8, bool), Text>,
}

impl Default for Kit {
    fn default() -> Self {
        Self {
            fonts: [Font::default(), Font::bold()],
            mono: None,
            icons: HashMap::new(),
            lines: HashMap::new(),
        }
    }
}

pub(in super::super) struct Sheet<'a> {
    /// The width and height in points.
    pub size: Vec2,
    /// Pixels a point.
    scale: f32,
    stage: Stage,
    parent: NodeId,
    kit: &'a mut Kit,
    /// What the mouse finds where. Later ones are on top.
    pub targets: Vec<(Rect, Target)>,
}

/// The rectangle with this top left corner and size.
pub(in super::super) fn rect(x: f32, y: f32, width: f32, height: f32) -> Rect {
    Rect { min: vec2(x, y), max: vec2(x + width.max(0.0), y + height.max(0.0)) }
}

impl<'a> Sheet<'a> {
    pub fn new(kit: &'a mut Kit, size: Vec2, scale: f32) -> Self {
        let mut stage = Stage::new();
        let (camera, frustum) = (stage.camera(), stage.frustum());
        stage.reposition(camera, Vec3::Z);
        if let Some(frustum) = stage.get_mut(frustum) {
            *frustum = Frustum::off_center_orthographic(0.0, size.x, -size.y, 0.0, 0.0, 2.0);
        }
        let parent = stage.add(Composite).id();
        if kit.lines.len() > 2000 {
            kit.lines.clear();
        }
        Self { size, scale, stage, parent, kit, targets: Vec::new() }
    }

    /// Records what was put on the sheet, and gives its targets.
    pub fn finish(mut self, list: &mut DrawList) -> Vec<(Rect, Target)> {
        self.stage.draw(list, &View::default());
        self.targets
    }

    /// Adds an object with its origin at `point`.
    pub fn put(&mut self, object: impl Spawn, point: Vec2) {
        self.stage.add_to(self.parent, object.at(point.x, -point.y, 0.0));
    }

    /// Fades what `draw` puts on the sheet as one picture.
    pub fn faded(&mut self, opacity: f32, draw: impl FnOnce(&mut Self)) {
        self.within(Composite.faded(opacity), draw);
    }

    /// Scales what `draw` puts on the sheet, with its origin at `corner`.
    pub fn scaled(&mut self, factor: f32, corner: Vec2, draw: impl FnOnce(&mut Self)) {
        self.within(Composite.scaled(factor).at(corner.x, -corner.y, 0.0), draw);
    }

    fn within(&mut self, group: impl Spawn, draw: impl FnOnce(&mut Self)) {
        let outer = self.parent;
        self.parent = self.stage.add_to(outer, group).id();
        draw(self);
        self.parent = outer;
    }

    pub fn target(&mut self, area: Rect, target: Target) {
        self.targets.push((area, target));
    }

    /// The nearest point that lies between pixels.
    pub fn snapped(&self, point: Vec2) -> Vec2 {
        (point * self.scale).round() / self.scale
    }

    /// A rectangle whose sides lie between pixels.
    pub fn block(&mut self, area: Rect, radius: f32, color: Color) {
        let area = Rect::new(self.snapped(area.min), self.snapped(area.max));
        let Vec2 { x: width, y: height } = area.size();
        let radius = radius.min(width.min(height) / 2.0);
        self.put(Rectangle::new(width, height).rounded(radius).fill(color), area.center());
    }

    /// A dark panel with a fine, light edge.
    pub fn panel(&mut self, area: Rect, radius: f32) {
        self.block(area, radius, theme::PANEL);
        let inner = Rect::new(self.snapped(area.min) + 0.5, self.snapped(area.max) - 0.5);
        let outline = Path::rounded_rectangle(Rect::centered(inner.size()), radius - 0.5);
        let edge = outline.stroked(&crate::draw::Stroke::new(1.0));
        self.put(Shape::new(edge).fill(theme::EDGE), inner.center());
    }

    pub fn icon(&mut self, icon: Icon, center: Vec2, color: Color) {
        for path in self.kit.icons.entry(icon).or_insert_with(|| icon.paths()).clone() {
            self.put(Shape::new(path).fill(color), self.snapped(center));
        }
    }

    fn line(&mut self, text: &str, look: Type) -> &Text {
        let Kit { fonts, lines, .. } = self.kit;
        lines.entry((text.to_owned(), look.size, look.bold)).or_insert_with(|| {
            let text = Text::new(text.replace(char::is_control, " "));
            text.font(&fonts[usize::from(look.bold)]).size(look.size.into()).align(Align::Left)
        })
    }

    pub fn width(&mut self, text: &str, look: Type) -> f32 {
        self.line(text, look).measure().size().x
    }

    /// Writes one line from `start`, which is level with the middle of its capitals, and gives the
    /// x at which it ends. Its baseline lies between pixels.
    pub fn text(&mut self, text: &str, look: Type, start: Vec2) -> f32 {
        let line = self.line(text, look);
        let frame = line.measure();
        let (line, drop) = (line.clone().fill(look.color), Vec2::Y * frame.min.y);
        self.put(line, self.snapped(start - drop) + drop);
        start.x + frame.size().x
    }

    pub fn centered(&mut self, text: &str, look: Type, center: Vec2) {
        let half = self.width(text, look) / 2.0;
        self.text(text, look, center - Vec2::X * half);
    }

    /// `text`, cut short with an ellipsis if it is wider than `room`.
    pub fn fitted(&mut self, text: &str, look: Type, room: f32) -> String {
        let mut kept: Vec<char> = text.chars().take(400).collect();
        let mut shown: String = kept.iter().collect();
        loop {
            let width = self.width(&shown, look);
            if width <= room || kept.is_empty() {
                return shown;
            }
            kept.truncate(((kept.len() as f32 * room / width) as usize).min(kept.len() - 1));
            shown = kept.iter().collect::<String>().trim_end().to_owned() + "…";
        }
    }

    /// `text` as a paragraph no wider than `room`, and its size.
    pub fn paragraph(&self, text: &str, look: Type, room: f32) -> (Text, Vec2) {
        let text = Text::new(text).font(&self.kit.fonts[0]).size(look.size.into());
        let text = text.align(Align::Left).wrap(room.max(1.0)).line_height(1.45).fill(look.color);
        let size = text.measure().size();
        (text, size)
    }

    /// As much of `text` as fits in `room`, in letters of equal width, and its size.
    pub fn listing(&mut self, text: &str, look: Type, room: Vec2) -> (Text, Vec2) {
        const LEADING: f32 = 1.35;
        let read = || Font::from_bytes(dejavu::sans_mono::regular()).unwrap_or_default();
        let (font, size) = (self.kit.mono.get_or_insert_with(read), f32::from(look.size));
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

    /// A key as it looks on a keyboard, from `start`. Gives the x at which it ends.
    pub fn key_cap(&mut self, name: &str, start: Vec2) -> f32 {
        let area = rect(start.x, start.y - 10.0, self.key_cap_width(name), 20.0);
        self.block(area, 5.0, theme::RAISED);
        self.centered(name, theme::SMALL.colored(theme::INK), area.center());
        area.max.x
    }

    pub fn key_cap_width(&mut self, name: &str) -> f32 {
        (self.width(name, theme::SMALL) + 12.0).max(20.0).round()
    }
}
