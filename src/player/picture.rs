//! Where the picture goes in the window, and the lists that make one frame of the window.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use glam::{UVec2, Vec2, uvec2, vec2};

use super::hud::{self, Sheet, Status, theme};
use super::input::Drag;
use super::overlay;
use super::session::{FADE, Session};
use crate::draw::{Command, DrawList, Image};
use crate::error::{Error, Result};
use crate::math::Rect;
use crate::render::CpuRenderer;

/// A stage with no side longer than this is shown like a sprite: enlarged by a whole number, and
/// clear of the controls.
const SMALL: u32 = 512;

/// One frame of the window, from back to front.
#[derive(Default)]
pub(super) struct Lists {
    pub backdrop: DrawList,
    pub picture: DrawList,
    /// The picture's top left corner, in pixels.
    pub corner: UVec2,
    pub controls: DrawList,
}

/// The size of the window, in points, for a stage of this many pixels.
pub(super) fn opening_size(stage: [u32; 2]) -> UVec2 {
    let stage = UVec2::from(stage).max(UVec2::ONE);
    if stage.max_element() <= SMALL {
        return uvec2(960, 640);
    }
    let shrink = (vec2(1280.0, 720.0) / stage.as_vec2()).min_element().min(1.0);
    (stage.as_vec2() * shrink).round().as_uvec2().max(uvec2(640, 360))
}

/// The corner and the size of the picture, which keeps the stage's shape.
fn fitted(stage: UVec2, window: UVec2, scale: f32) -> (UVec2, UVec2) {
    let (stage, mut room) = (stage.max(UVec2::ONE).as_vec2(), window.as_vec2());
    let mut factor = (room / stage).min_element();
    let clear = room - Vec2::Y * theme::BAR * scale;
    let whole = ((clear - 4.0 * theme::GAP * scale) / stage).min_element().floor();
    if stage.max_element() <= SMALL as f32 && whole >= 1.0 {
        (factor, room) = (whole, clear);
    }
    let size = (stage * factor).round().max(Vec2::ONE);
    (((room - size) / 2.0).as_uvec2(), size.as_uvec2())
}

impl Session {
    fn picture_pixels(&self) -> (UVec2, UVec2) {
        fitted(self.engine().scene().size().into(), self.pixels, self.scale)
    }

    /// Where the picture is, in points.
    pub fn picture_area(&self) -> Rect {
        let (corner, size) = self.picture_pixels();
        Rect::new(corner.as_vec2() / self.scale, (corner + size).as_vec2() / self.scale)
    }

    pub fn orbit(&mut self, step: Vec2) {
        self.viewing.orbit(step, &self.piece.engine);
    }

    /// Records the current frame of the window.
    pub fn record(&mut self, lists: &mut Lists) {
        let ((corner, size), area, points) =
            (self.picture_pixels(), self.picture_area(), self.points());
        lists.corner = corner;
        lists.picture.resize(size.x, size.y);
        self.draw_picture(&mut lists.picture);
        self.viewing.observe(&lists.picture);
        self.warn(lists.picture.warnings());

        lists.backdrop.resize(self.pixels.x, self.pixels.y);
        let covered = matches!(lists.picture.commands[..], [Command::Pass(_), Command::Fill(color), ..] if color.a >= 1.0);
        if !covered {
            let mut sheet = Sheet::new(&mut self.kit, points, self.scale);
            hud::checks(&mut sheet, area);
            sheet.finish(&mut lists.backdrop);
        }

        let states = self.states();
        let status = Status {
            states: &states,
            title: &self.title,
            readout: &self.readout,
            clips: &self.piece.clips,
            clip: self.piece.clip,
            layers: self.viewing.rows(),
            switches: &self.switches,
            scroll: self.scroll,
            keys: &self.key_help,
            error: self.notice.error.as_deref().or(self.error.as_deref()),
            is_building: self.notice.is_building,
            toast: self.toast.as_ref().map(|(text, left)| (text.as_str(), (left / FADE).min(1.0))),
            mouse: self
                .pointer
                .at
                .filter(|_| !matches!(self.pointer.drag, Some(Drag::Orbit | Drag::Pan))),
            scrubbing: matches!(self.pointer.drag, Some(Drag::Scrub { .. })),
            view_moved: self.viewing.has_moved(),
            opacity: self.opacity,
            is_touched: self.fingers.are_used,
        };
        let mut sheet = Sheet::new(&mut self.kit, points, self.scale);
        overlay::draw(&mut sheet, &self.piece.engine, &self.viewing, &self.switches, area);
        hud::draw(&mut sheet, &status);
        lists.controls.resize(self.pixels.x, self.pixels.y);
        self.targets = sheet.finish(&mut lists.controls);
    }

    /// The current states of the first few state machines, each after its control's name.
    pub fn states(&self) -> Vec<String> {
        let scene = self.engine().scene();
        let states = scene.nodes().filter_map(|node| {
            let state =
                scene.get(scene.downcast::<crate::animation::MachineControl>(node)?)?.state();
            let named =
                scene.name(node).map_or(state.to_owned(), |name| format!("{name}: {state}"));
            (!state.is_empty()).then_some(named)
        });
        states.take(4).collect()
    }

    fn draw_picture(&mut self, list: &mut DrawList) {
        let view = self.viewing.view();
        self.piece.engine.draw_with(list, &view);
    }

    /// The frame as it is seen, at the stage's size and without the controls.
    pub fn snapshot(&mut self) -> Result<Image> {
        let [width, height] = self.engine().scene().size();
        let mut list = DrawList::new(width, height);
        self.draw_picture(&mut list);
        CpuRenderer::new().image(&list)
    }

    /// The name of that frame's file, without its ending.
    fn frame_name(&self) -> String {
        let title = Path::new(&self.title).file_stem().map(|stem| stem.to_string_lossy());
        let clip = self.piece.clip.map(|clip| format!("-{}", self.piece.clips[clip]));
        let stem = format!("{}{}", title.as_deref().unwrap_or("frame"), clip.unwrap_or_default());
        let plain = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
        let stem: String = stem.chars().map(plain).take(48).collect();
        format!("{stem}-{:04}", self.readout.frame)
    }

    /// Gives the viewer the frame as a PNG file, and gives that file's name.
    pub fn offer_frame(&mut self) -> Result<String> {
        #[cfg(target_arch = "wasm32")]
        {
            let name = self.frame_name() + ".png";
            super::page::download(&name, &self.snapshot()?);
            Ok(name)
        }
        #[cfg(not(target_arch = "wasm32"))]
        self.save_frame(".".as_ref())
    }

    /// Writes the frame to a new PNG file in `folder`, and gives the file's name.
    pub fn save_frame(&mut self, folder: &Path) -> Result<String> {
        let (image, stem) = (self.snapshot()?, self.frame_name());
        let (mut name, mut copy) = (format!("{stem}.png"), 1);
        loop {
            let path = folder.join(&name);
            // An empty file claims the name, and the picture then takes its place.
            match File::create_new(&path).map(drop) {
                Ok(()) => {
                    image.save_png(&path).inspect_err(|_| _ = std::fs::remove_file(&path))?;
                    return Ok(name);
                }
                Err(error) if error.kind() == ErrorKind::AlreadyExists => copy += 1,
                Err(error) => return Err(Error::io("write", path, error)),
            }
            name = format!("{stem}-{copy}.png");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stage_keeps_its_shape_in_any_window() {
        assert_eq!(
            fitted(uvec2(1280, 720), uvec2(640, 640), 1.0),
            (uvec2(0, 140), uvec2(640, 360))
        );
        assert_eq!(opening_size([3840, 2160]), uvec2(1280, 720));
    }

    #[test]
    fn a_sprite_is_enlarged_by_a_whole_number_above_the_bar() {
        assert_eq!(fitted(uvec2(24, 32), uvec2(960, 640), 1.0), (uvec2(300, 40), uvec2(360, 480)));
    }
}
