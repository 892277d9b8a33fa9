//! What keys and the mouse do to a session.

use glam::Vec2;
use miniquad::{CursorIcon, KeyCode, MouseButton, TouchPhase};

use super::action::{Action, Button, Switch, action_of};
use super::hud::{Target, fraction_at, rows_that_fit};
use super::remote;
use super::session::Session;

/// An event of the window. Places are in pixels from its top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Input {
    KeyDown(KeyCode),
    KeyRepeat(KeyCode),
    KeyUp(KeyCode),
    Typed(char),
    MouseAt(Vec2),
    MouseDown(MouseButton),
    /// This button is up. `MouseUp` follows, whichever it was.
    ButtonUp(MouseButton),
    MouseUp,
    MouseLeft,
    /// In notches, away from the user.
    Wheel(f32),
    /// What a finger did, which finger, and where.
    Touch(TouchPhase, u64, Vec2),
    Expose,
    Unfocus,
    Close,
}

/// How far the mouse may move, in points, in what still counts as a click.
const CLICK: f32 = 4.0;

/// What the mouse has been doing since its button went down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Drag {
    Scrub {
        was_playing: bool,
    },
    /// On the picture, and not yet far enough to orbit.
    Pending(Vec2),
    Orbit,
    Pan,
    /// Two fingers pan and zoom.
    Pinch,
    /// A finger scrolls this list.
    Scroll(Switch),
    Button(Action),
}

#[derive(Debug, Default)]
pub(super) struct Pointer {
    /// In points, while it is over the window or dragging.
    pub at: Option<Vec2>,
    pub drag: Option<Drag>,
    shift: bool,
    /// What is left of the wheel's turning after whole rows have been scrolled.
    wheel: f32,
}

impl Session {
    pub fn input(&mut self, input: Input) {
        self.wake();
        match input {
            Input::KeyDown(key) => self.key(key, false),
            Input::KeyRepeat(key) => self.key(key, true),
            Input::KeyUp(key) => {
                self.pointer.shift &= !is_shift(key);
                self.keys.release(key);
            }
            Input::Typed('?') => self.act(Action::Toggle(Switch::Help)),
            Input::MouseAt(pixel) => self.mouse_at(pixel / self.scale),
            Input::Touch(phase, finger, pixel) => self.touch(phase, finger, pixel / self.scale),
            Input::MouseDown(button) if self.pointer.drag.is_none() => self.mouse_down(button),
            Input::ButtonUp(button) => self.keys.mouse.down.retain(|&held| held != button),
            Input::MouseUp => self.mouse_up(),
            Input::MouseLeft if self.pointer.drag.is_none() => self.pointer.at = None,
            Input::Wheel(notches) => self.wheel(notches),
            Input::Unfocus => {
                self.pointer.shift = false;
                self.keys.release_all();
            }
            Input::Close => self.act(Action::Quit),
            Input::Typed(_) | Input::MouseDown(_) | Input::MouseLeft | Input::Expose => {}
        }
    }

    fn key(&mut self, key: KeyCode, repeat: bool) {
        self.pointer.shift |= is_shift(key);
        if key == KeyCode::Escape && self.is_on(Switch::Help) {
            self.act(Action::Toggle(Switch::Help));
        } else if self.claimed.contains(&key) {
            self.keys.press(key);
        } else if let Some(action) = action_of(key, self.slides())
            && (!repeat || action.repeats())
        {
            self.act(action);
        }
    }

    /// What lies under the mouse; `None` for the picture.
    pub fn target(&self) -> Option<Target> {
        let at = self.pointer.at?;
        self.targets.iter().rfind(|(area, _)| area.contains(at)).map(|&(_, target)| target)
    }

    /// Tells the program where the mouse is in the picture.
    pub fn locate_mouse(&mut self) {
        let area = self.picture_area();
        self.keys.is_pointing = self.is_over_picture();
        let mouse = &mut self.keys.mouse;
        mouse.pixel = self.pointer.at.map_or(mouse.pixel, |at| (at - area.min) * self.scale);
        mouse.size = (area.size() * self.scale).round().as_uvec2().into();
        mouse.view = self.viewing.view();
    }

    fn is_over_picture(&self) -> bool {
        self.target().is_none()
            && self.pointer.at.is_some_and(|at| self.picture_area().contains(at))
    }

    pub fn mouse_at(&mut self, at: Vec2) {
        let step = at - self.pointer.at.replace(at).unwrap_or(at);
        self.show_controls();
        let picture = self.picture_area();
        match self.pointer.drag {
            Some(Drag::Scrub { .. }) => self.scrub(at),
            Some(Drag::Pending(start)) if start.distance(at) > CLICK => {
                self.pointer.drag = Some(Drag::Orbit);
                self.orbit(at - start);
            }
            Some(Drag::Orbit) => self.orbit(step),
            Some(Drag::Pan) => self.viewing.pan(step, picture),
            _ => {}
        }
    }

    pub fn mouse_down(&mut self, button: MouseButton) {
        let Some(at) = self.pointer.at else { return };
        if self.claimed_buttons.contains(&button) && self.is_over_picture() {
            self.keys.mouse.down.push(button);
            return self.keys.mouse.pressed.push(button);
        }
        self.pointer.drag = match (self.target(), button == MouseButton::Left) {
            (None, true) if !self.pointer.shift => Some(Drag::Pending(at)),
            (None, _) => Some(Drag::Pan),
            (Some(Target::Button(action)), true) => Some(Drag::Button(action)),
            (Some(Target::Track), true) => {
                let was_playing = remote::is_playing(self.engine());
                self.drive(|remote, engine| remote.press(engine, Button::Pause));
                self.scrub(at);
                Some(Drag::Scrub { was_playing })
            }
            _ => None,
        };
    }

    pub fn mouse_up(&mut self) {
        match self.pointer.drag.take() {
            Some(Drag::Scrub { was_playing: true }) => {
                self.drive(|_, engine| remote::resume(engine))
            }
            Some(Drag::Button(action)) if self.target() == Some(Target::Button(action)) => {
                self.act(action)
            }
            Some(Drag::Pending(_)) => self.act(Action::Remote(Button::Continue)),
            _ => {}
        }
    }

    fn scrub(&mut self, at: Vec2) {
        let frame = (fraction_at(at.x, self.points().x) * self.readout.span as f64).round() as u64;
        self.is_scrubbing = true;
        self.drive(|_, engine| remote::go_to(engine, frame));
    }

    fn wheel(&mut self, notches: f32) {
        self.show_controls();
        match (self.target(), self.pointer.at) {
            (Some(Target::List(which)), _) => self.scroll_list(which, -2.0 * notches),
            (None, at) => {
                let picture = self.picture_area();
                self.viewing.zoom(notches, at.unwrap_or(picture.center()), picture);
            }
            _ => {}
        }
    }

    pub fn scroll_list(&mut self, which: Switch, rows: f32) {
        let (scroll, count) = match which {
            Switch::Clips => (0, self.piece.clips.len()),
            _ => (1, self.viewing.rows().len()),
        };
        let rows = self.pointer.wheel + rows;
        self.pointer.wheel = rows.fract();
        let most = count.saturating_sub(rows_that_fit(self.points().y));
        self.scroll[scroll] = self.scroll[scroll].saturating_add_signed(rows as isize).min(most);
    }

    /// The shape of the mouse's pointer, or `None` to hide it.
    pub fn cursor(&self) -> Option<CursorIcon> {
        match (self.pointer.drag, self.target()) {
            (Some(Drag::Orbit | Drag::Pan), _) => Some(CursorIcon::Move),
            _ if self.opacity == 0.0 && !self.is_on(Switch::Bare) => None,
            _ if self.is_on(Switch::Help) => Some(CursorIcon::Default),
            (_, Some(Target::Button(_) | Target::Track)) => Some(CursorIcon::Pointer),
            _ => Some(CursorIcon::Default),
        }
    }
}

fn is_shift(key: KeyCode) -> bool {
    matches!(key, KeyCode::LeftShift | KeyCode::RightShift)
}
