//! A flat stage measured in points from its top left corner, and the parts that are put on it.

use std::collections::HashMap;

use glam::{Vec2, Vec3, vec2};

use super::icons::Icon;
use super::lettering::Lettering;
use super::{Target, theme};
use crate::draw::{DrawList, Path};
use crate::graphics::{Composite, Frustum, Rectangle, Shape, Styled};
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

/// What is costly to make and seldom changes: icons, and lines of text.
#[derive(Default)]
pub(in super::super) struct Kit {
    icons: HashMap<Icon, [Path; 2]>,
    lettering: Lettering,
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
        kit.lettering.begin(scale);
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

    pub fn width(&mut self, text: &str, look: Type) -> f32 {
        self.kit.lettering.width(text, look)
    }

    /// Writes one line from `start`, which is level with the middle of its capitals, and gives the
    /// x at which it ends. Its baseline lies between pixels.
    pub fn text(&mut self, text: &str, look: Type, start: Vec2) -> f32 {
        let (line, baseline) = self.kit.lettering.line(text, look);
        self.put(line, self.snapped(start - Vec2::Y * baseline) + Vec2::Y * baseline);
        start.x + self.width(text, look)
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

    pub(super) fn lettering(&mut self) -> &mut Lettering {
        &mut self.kit.lettering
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
