//! The title, passing messages, prompts and errors.

use glam::vec2;

use super::sheet::{Sheet, rect};
use super::theme::*;
use super::{Status, Target};
use crate::player::action::{Action, Button, Switch};

const HEIGHT: f32 = 32.0;

/// The piece's name with its clip or chapter, and the way back from a moved view.
pub(super) fn title(sheet: &mut Sheet, status: &Status) {
    let readout = status.readout;
    let chapter = readout.chapters.iter().rfind(|chapter| chapter.0 <= readout.frame);
    let clip = status.clip.and_then(|clip| status.clips.get(clip));
    let part = clip.or(chapter.map(|chapter| &chapter.1)).map_or("", String::as_str);
    let room = sheet.size.x * if status.view_moved { 0.25 } else { 0.35 };
    let (title, part) = (sheet.fitted(status.title, STRONG, room), sheet.fitted(part, BODY, room));
    let gap = if title.is_empty() || part.is_empty() { 0.0 } else { 10.0 };
    let width = sheet.width(&title, STRONG) + gap + sheet.width(&part, BODY);
    if width > 0.0 {
        let area = rect(GAP, GAP, width + 32.0, HEIGHT);
        sheet.panel(area, 10.0);
        let end = sheet.text(&title, STRONG, vec2(GAP + 16.0, area.center().y));
        sheet.text(&part, BODY.colored(DIM), vec2(end + gap, area.center().y));
    }
    if status.view_moved {
        prompt(sheet, status, ["Reset view", "0"], GAP, Action::ResetView);
    }
}

/// Where each state machine is, above the bar. It stays while the game is played.
pub(super) fn states(sheet: &mut Sheet, status: &Status) {
    let mut left = GAP;
    for state in status.states.iter().filter(|_| !status.is_on(Switch::Bare)) {
        let text = sheet.fitted(state, BODY, sheet.size.x * 0.2);
        let width = sheet.width(&text, BODY) + 28.0;
        let area = rect(left, sheet.size.y - BAR - GAP - HEIGHT, width, HEIGHT);
        sheet.panel(area, 10.0);
        sheet.text(&text, BODY.colored(SOFT), vec2(left + 14.0, area.center().y));
        left += width + 6.0;
    }
}

/// A button at the right edge that names its key, if the viewer has keys.
fn prompt(sheet: &mut Sheet, status: &Status, [text, key]: [&str; 2], top: f32, action: Action) {
    let cap = if status.is_touched { 0.0 } else { sheet.key_cap_width(key) + 2.0 };
    let width = sheet.width(text, BODY) + cap + 28.0;
    let area = rect(sheet.size.x - GAP - width, top, width, HEIGHT);
    sheet.panel(area, 10.0);
    let end = sheet.text(text, BODY.colored(SOFT), vec2(area.min.x + 14.0, area.center().y));
    if !status.is_touched {
        sheet.key_cap(key, vec2(end + 9.0, area.center().y));
    }
    sheet.target(area, Target::Button(action));
}

/// What stays when the controls have faded.
pub(super) fn draw(sheet: &mut Sheet, status: &Status) {
    let size = sheet.size;
    if status.readout.waiting && status.opacity > 0.0 {
        let (top, action) = (size.y - BAR - GAP - HEIGHT, Action::Remote(Button::Continue));
        sheet.faded(status.opacity, |sheet| {
            prompt(sheet, status, ["Continue", "Enter"], top, action)
        });
    }
    let mut top = GAP;
    if let Some(error) = status.error {
        let (heading, message) = error.split_once('\n').unwrap_or(("Error", error));
        // A compiler's message has several lines, and points from one at another.
        let is_listing = message.contains('\n');
        let width = (size.x - 2.0 * GAP).min(if is_listing { 900.0 } else { 560.0 });
        let (text, extent) = if is_listing {
            sheet.lettering().listing(
                message,
                BODY.colored(SOFT),
                vec2(width - 46.0, size.y - BAR - 130.0),
            )
        } else {
            let message: String = message.chars().take(600).collect();
            sheet.lettering().paragraph(&message, BODY.colored(SOFT), width - 46.0)
        };
        let area = rect((size.x - width) / 2.0, GAP + 42.0, width, extent.y.round() + 60.0);
        sheet.panel(area, 10.0);
        sheet.target(area, Target::Panel);
        sheet.block(
            rect(area.min.x + 12.0, area.min.y + 14.0, 3.0, area.size().y - 28.0),
            1.5,
            DANGER,
        );
        sheet.text(heading, STRONG.colored(DANGER), area.min + vec2(28.0, 22.0));
        sheet.put(text, area.min + vec2(28.0, 41.0 + extent.y / 2.0));
        top = area.max.y + 10.0;
    }
    if let Some((message, opacity)) =
        status.toast.or(status.is_building.then_some(("Building…", 1.0)))
    {
        sheet.faded(opacity, |sheet| {
            let message = sheet.fitted(message, BODY, size.x - 2.0 * GAP - 36.0);
            let width = sheet.width(&message, BODY) + 36.0;
            // A long message drops below the title.
            let top = if width > size.x * 0.3 { top.max(GAP + 42.0) } else { top };
            let area = rect((size.x - width) / 2.0, top, width, HEIGHT);
            sheet.panel(area, HEIGHT / 2.0);
            sheet.centered(&message, BODY, area.center());
        });
    }
}
