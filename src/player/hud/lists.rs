//! The list of clips, on the left, and the tree of layers, on the right.

use glam::{Vec2, vec2};

use super::icons::Icon;
use super::sheet::{Sheet, rect};
use super::theme::*;
use super::{Status, Target};
use crate::graphics::{Circle, Styled};
use crate::math::Rect;
use crate::player::action::{Action, Switch};

const TOP: f32 = GAP + 42.0;
const HEAD: f32 = 34.0;
pub(in super::super) const ROW: f32 = 28.0;
const PAD: f32 = 6.0;

/// How many rows of a list fit in a window this many points high.
pub(in super::super) fn rows_that_fit(height: f32) -> usize {
    (((height - BAR - GAP - TOP - HEAD - PAD) / ROW) as usize).max(1)
}

pub(super) fn draw(sheet: &mut Sheet, status: &Status) {
    let room = (sheet.size.x - 3.0 * GAP) / 2.0;
    if status.is_on(Switch::Clips) && !status.clips.is_empty() {
        let longest = status.clips.iter().max_by_key(|name| name.len());
        let width = longest.map_or(0.0, |name| sheet.width(name, BODY)) + 56.0;
        let frame = [GAP, width.clamp(150.0, 260.0).min(room).round()];
        let rows = list(sheet, Switch::Clips, frame, status.clips.len(), status.scroll[0]);
        rows.into_iter().for_each(|(index, area)| clip(sheet, status, index, area));
    }
    if status.is_on(Switch::Layers) {
        let width = room.min(240.0);
        let frame = [sheet.size.x - GAP - width, width];
        let rows = list(sheet, Switch::Layers, frame, status.layers.len(), status.scroll[1]);
        rows.into_iter().for_each(|(index, area)| layer(sheet, status, index, area));
    }
}

/// Draws the panel of a list, and gives the rows that show and where.
fn list(
    sheet: &mut Sheet,
    which: Switch,
    [x, width]: [f32; 2],
    count: usize,
    first: usize,
) -> Vec<(usize, Rect)> {
    let shown = rows_that_fit(sheet.size.y).min(count);
    let (first, height) = (first.min(count - shown), shown as f32 * ROW);
    let area = rect(x, TOP, width, HEAD + height + PAD);
    sheet.panel(area, 10.0);
    sheet.target(area, Target::List(which));
    let heading = if which == Switch::Clips { "CLIPS" } else { "LAYERS" };
    let end = sheet.text(heading, HEADING, area.min + vec2(16.0, 19.0));
    sheet.text(&count.to_string(), HEADING.colored(FAINT), vec2(end + 7.0, TOP + 19.0));
    if shown < count {
        let thumb = (height * shown as f32 / count as f32).max(16.0);
        let y = TOP + HEAD + (height - thumb) * first as f32 / (count - shown) as f32;
        sheet.block(rect(area.max.x - 5.0, y, 3.0, thumb), 1.5, GROOVE);
    }
    let row = |row: usize| rect(x + PAD, TOP + HEAD + row as f32 * ROW, width - 2.0 * PAD, ROW);
    (0..shown).map(|index| (first + index, row(index))).collect()
}

fn clip(sheet: &mut Sheet, status: &Status, index: usize, area: Rect) {
    let (current, y) = (status.clip == Some(index), area.center().y);
    sheet.target(area, Target::Button(Action::Clip(index)));
    if current {
        sheet.block(area, 6.0, ACCENT.with_alpha(0.14));
        sheet.put(Circle::new(2.5).fill(ACCENT), vec2(area.max.x - 12.0, y));
    } else if status.hovers(area) {
        sheet.block(area, 6.0, HOVER);
    }
    let name = sheet.fitted(&status.clips[index], BODY, area.size().x - 32.0);
    sheet.text(
        &name,
        BODY.colored(if current { ACCENT } else { SOFT }),
        vec2(area.min.x + 10.0, y),
    );
}

fn layer(sheet: &mut Sheet, status: &Status, index: usize, area: Rect) {
    let (row, y) = (&status.layers[index], area.center().y);
    let ink = if row.shown { SOFT } else { FAINT };
    let mut x = area.min.x + 10.0 + 14.0 * row.depth.min(6) as f32;
    if row.folder {
        sheet.icon(Icon::Folder, vec2(x + 7.0, y), if row.shown { DIM } else { FAINT });
        x += 21.0;
    }
    let name = sheet.fitted(&row.name, BODY, area.max.x - 2.0 * ROW - 4.0 - x);
    sheet.text(&name, BODY.colored(ink), vec2(x, y));
    let eye = if row.hidden { Icon::Hidden } else { Icon::Shown };
    let buttons = [
        (1.0, eye, Action::Hide(index), if row.hidden { DIM } else { ink }),
        (2.0, Icon::Solo, Action::Solo(index), if row.solo { ACCENT } else { FAINT }),
    ];
    for (place, icon, action, color) in buttons {
        let min = vec2(area.max.x - place * ROW, area.min.y);
        let button = Rect { min, max: min + Vec2::splat(ROW) };
        if status.hovers(button) {
            sheet.block(button, 6.0, HOVER);
        }
        sheet.icon(icon, button.center(), color);
        sheet.target(button, Target::Button(action));
    }
}
