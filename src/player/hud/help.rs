//! The card that lists every key.

use glam::{Vec2, vec2};

use super::sheet::{Sheet, rect};
use super::theme::*;
use super::{Status, Target};
use crate::math::Rect;
use crate::player::action::{Action, Switch};

/// A heading, and under it each line's keys, with spaces between them, and their job.
type Section<'a> = (&'a str, &'a [(&'a str, &'a str)]);

const PLAYING: Section = (
    "PLAYING",
    &[
        ("Space", "Play or pause"),
        ("S", "Stop"),
        ("J L", "Rewind, fast-forward"),
        ("[ ]", "Slower, faster"),
        ("Backspace", "Normal speed"),
        ("A", "Repeat from A to B"),
        ("R", "Loop"),
        ("M", "Mute"),
        ("Enter", "Continue after a wait"),
    ],
);
const MOVING: Section = (
    "MOVING",
    &[
        (", .", "Step a frame"),
        ("← →", "Skip a second"),
        ("PgUp PgDn", "Chapters"),
        ("← PgUp", "In slides, back a step"),
        ("Home End", "Start, end"),
        ("↑ ↓", "Clips"),
    ],
);
const VIEWING: Section = (
    "VIEWING",
    &[
        ("Drag", "Orbit"),
        ("Shift Drag", "Pan"),
        ("Wheel", "Zoom"),
        ("0", "Reset the view"),
        ("1", "Skeleton"),
        ("2", "Bounds"),
        ("3", "Frustum"),
        ("C T", "Clip list, layer tree"),
    ],
);
const WINDOW: Section = (
    "WINDOW",
    &[
        ("E", "Save this frame"),
        ("F", "Fullscreen"),
        ("H", "Hide the controls"),
        ("?", "Help"),
        #[cfg(not(target_arch = "wasm32"))]
        ("Q Esc", "Quit"),
    ],
);

const COLUMN: f32 = 290.0;
const LINE: f32 = 26.0;
const HEAD: f32 = 42.0;
const PAD: f32 = 28.0;

pub(super) fn draw(sheet: &mut Sheet, status: &Status) {
    let own: Vec<_> = status.keys.iter().map(|(key, job)| (key.as_str(), job.as_str())).collect();
    let own = [("THIS PIECE", own.as_slice())];
    let mut columns: Vec<&[Section]> = vec![&[PLAYING, MOVING], &[VIEWING, WINDOW]];
    if !status.keys.is_empty() {
        columns.insert(0, &own);
    }
    let height = |column: &&[Section]| {
        column.iter().map(|section| HEAD + section.1.len() as f32 * LINE).sum::<f32>()
    };
    let tallest = columns.iter().map(height).fold(0.0, f32::max);
    let size = vec2(columns.len() as f32 * COLUMN + 2.0 * PAD - 20.0, tallest + PAD);

    let window = Rect { min: Vec2::ZERO, max: sheet.size };
    sheet.block(window, 0.0, SURROUND.with_alpha(0.62));
    sheet.target(window, Target::Button(Action::Toggle(Switch::Help)));
    let shrink = ((sheet.size - 2.0 * GAP) / size).min_element().clamp(0.05, 1.0);
    sheet.scaled(shrink, (window.center() - size * shrink / 2.0).round(), |sheet| {
        let card = rect(0.0, 0.0, size.x, size.y);
        sheet.block(card, 14.0, PANEL.with_alpha(1.0));
        sheet.panel(card, 14.0);
        for (index, column) in columns.iter().enumerate() {
            let (x, mut y) = (PAD + index as f32 * COLUMN, 6.0);
            for (heading, lines) in *column {
                sheet.text(heading, HEADING.colored(ACCENT), vec2(x, y + 26.0));
                y += HEAD;
                for (keys, job) in *lines {
                    let middle = y + LINE / 2.0;
                    keys.split(' ').fold(x, |x, key| sheet.key_cap(key, vec2(x, middle)) + 4.0);
                    let job = sheet.fitted(job, BODY, COLUMN - 120.0);
                    sheet.text(&job, BODY.colored(SOFT), vec2(x + 104.0, middle));
                    y += LINE;
                }
            }
        }
    });
}
