//! What the player draws over the picture. It is rebuilt from a [`Status`] on each frame, out of
//! the same shapes and text that any piece uses.

mod bar;
mod help;
mod icons;
#[cfg_attr(target_arch = "wasm32", path = "page_lettering.rs")]
mod lettering;
mod lists;
mod notices;
mod sheet;
pub(super) mod theme;

use std::collections::HashSet;

use glam::Vec2;

pub(super) use self::bar::{fraction_at, speed_name};
pub(super) use self::lists::{ROW, rows_that_fit};
pub(super) use self::sheet::{Kit, Sheet};
use super::action::{Action, Switch};
use crate::draw::Path;
use crate::graphics::{Shape, Styled};
use crate::math::Rect;
use crate::scene::Place;
use crate::time::FrameRate;

/// What lies under a part of the window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Target {
    Button(Action),
    Track,
    /// The list of clips or of layers, which the wheel scrolls.
    List(Switch),
    /// Something that only keeps the mouse from the picture.
    Panel,
}

/// Where the transport stands.
#[derive(Clone, Debug, Default)]
pub(super) struct Readout {
    pub frame: u64,
    /// The last frame, if the piece has one.
    pub last: Option<u64>,
    /// The frame at the right end of the bar.
    pub span: u64,
    /// The playhead in frames, with any part of a frame.
    pub position: f64,
    pub rate: FrameRate,
    pub playing: bool,
    /// Negative when rewinding.
    pub speed: f64,
    pub looping: bool,
    pub waiting: bool,
    /// A, and B once it is set.
    pub repeat: Option<(u64, Option<u64>)>,
    pub chapters: Vec<(u64, String)>,
    pub marks: Vec<(u64, String)>,
    pub has_sound: bool,
    /// The outline of the mix along the bar: 1 wide, and reaching 1 above and below its axis.
    pub waveform: Option<Path>,
}

/// A layer or a folder in the tree.
#[derive(Clone, Debug)]
pub(super) struct LayerRow {
    pub name: String,
    pub depth: usize,
    pub folder: bool,
    pub hidden: bool,
    pub solo: bool,
    /// Whether it shows, given every row's hide and solo.
    pub shown: bool,
}

/// Everything that the controls show.
pub(super) struct Status<'a> {
    pub title: &'a str,
    pub readout: &'a Readout,
    pub clips: &'a [String],
    pub clip: Option<usize>,
    pub layers: &'a [LayerRow],
    /// The current state of each state machine.
    pub states: &'a [String],
    pub switches: &'a HashSet<Switch>,
    /// The first row that shows, of the clips and of the layers.
    pub scroll: [usize; 2],
    /// The program's own keys, and what they do.
    pub keys: &'a [(String, String)],
    pub error: Option<&'a str>,
    /// `kinora watch` is building a new version.
    pub is_building: bool,
    /// A passing message and its opacity.
    pub toast: Option<(&'a str, f32)>,
    pub mouse: Option<Vec2>,
    pub scrubbing: bool,
    pub view_moved: bool,
    /// How far the controls have faded in.
    pub opacity: f32,
    /// The viewer uses fingers, which need larger buttons and have no keys.
    pub is_touched: bool,
}

impl Status<'_> {
    fn is_on(&self, switch: Switch) -> bool {
        self.switches.contains(&switch)
    }

    fn hovers(&self, area: Rect) -> bool {
        !self.scrubbing
            && !self.is_on(Switch::Help)
            && self.mouse.is_some_and(|at| area.contains(at))
    }
}

/// Puts the controls on the sheet.
pub(super) fn draw(sheet: &mut Sheet, status: &Status) {
    bar::hairline(sheet, status);
    if status.opacity > 0.0 {
        sheet.faded(status.opacity, |sheet| {
            notices::title(sheet, status);
            lists::draw(sheet, status);
            bar::draw(sheet, status);
        });
    }
    notices::states(sheet, status);
    notices::draw(sheet, status);
    if status.is_on(Switch::Help) {
        help::draw(sheet, status);
    }
}

/// Fills `area` with the checks that show through a transparent picture.
pub(super) fn checks(sheet: &mut Sheet, area: Rect) {
    sheet.block(area, 0.0, theme::CHECKS[0]);
    let (side, size) = (sheet.snapped(Vec2::splat(8.0)).x.max(1.0), area.size());
    let counts = (size / side).ceil().as_uvec2();
    // Every other column is the same path, one unit wide.
    let columns = [0, 1].map(|first| {
        let tops = (first..counts.y).step_by(2).map(|row| row as f32 * side);
        let cell = |top: f32| Rect::new([0.0, -top], [1.0, -(top + side).min(size.y)]);
        Shape::new(tops.map(cell).map(Path::rectangle).collect::<Path>()).fill(theme::CHECKS[1])
    });
    for column in 0..counts.x as usize {
        let left = column as f32 * side;
        let shape = columns[column % 2].clone().scaled([side.min(size.x - left), 1.0, 1.0]);
        sheet.put(shape, area.min + Vec2::X * left);
    }
}
