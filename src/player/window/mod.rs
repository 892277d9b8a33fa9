//! The window, or a page's canvas: it passes events to the session, and draws the session's lists.

#[cfg_attr(target_arch = "wasm32", path = "browser.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "desktop.rs")]
mod system;

use std::cell::RefCell;
use std::mem;
use std::rc::Rc;
use std::time::Duration;

use glam::{UVec2, vec2};
use miniquad::{
    CursorIcon, EventHandler, KeyCode, KeyMods, MouseButton, PassAction, RenderingBackend,
    TouchPhase, window,
};
use system::System;
pub(super) use system::run;
#[cfg(target_arch = "wasm32")]
pub(super) use system::run_opening;

use super::Instant;
use super::action::Switch;
use super::hud::theme::SURROUND;
use super::input::Input;
use super::picture::Lists;
use super::session::Session;
use crate::error::Result;
use crate::render::GpuRenderer;

/// A longer wait between two frames, as after the machine slept, counts as this long.
const LONGEST_FRAME: Duration = Duration::from_secs(1);

/// Draws the window's frames on the GPU.
struct Painter {
    context: Box<dyn RenderingBackend>,
    renderer: GpuRenderer,
}

impl Painter {
    fn new() -> Result<Self> {
        let mut context = window::new_rendering_backend();
        Ok(Self { renderer: GpuRenderer::new(&mut *context)?, context })
    }

    fn paint(&mut self, session: &mut Session, lists: &Lists) -> Result<()> {
        let (context, renderer) = (&mut *self.context, &mut self.renderer);
        context
            .begin_default_pass(PassAction::clear_color(SURROUND.r, SURROUND.g, SURROUND.b, 1.0));
        let [width, height] = lists.controls.size().map(|side| side as i32);
        renderer.draw(context, &lists.backdrop)?;
        let (corner, size) =
            (lists.corner.as_ivec2(), UVec2::from(lists.picture.size()).as_ivec2());
        context.apply_viewport(corner.x, height - corner.y - size.y, size.x, size.y);
        if let Err(error) = renderer.draw(context, &lists.picture) {
            session.fail(error);
        }
        context.apply_viewport(0, 0, width, height);
        renderer.draw(context, &lists.controls)?;
        context.end_render_pass();
        context.commit_frame();
        Ok(())
    }
}

struct Window {
    /// A web page commands it too.
    session: Rc<RefCell<Session>>,
    system: System,
    lists: Lists,
    last_frame: Instant,
    /// Nothing moved in the last frame, so the time since then has not been played.
    was_idle: bool,
    fullscreen: bool,
    cursor: Option<CursorIcon>,
}

impl Window {
    fn new(session: Rc<RefCell<Session>>, system: System) -> Self {
        let (lists, last_frame) = (Lists::default(), Instant::now());
        let cursor = Some(CursorIcon::Default);
        Self { session, system, lists, last_frame, was_idle: true, fullscreen: false, cursor }
    }

    fn send(&mut self, input: Input) {
        self.session.borrow_mut().input(input);
        window::schedule_update();
    }
}

impl EventHandler for Window {
    fn update(&mut self) {
        let session = &mut *self.session.borrow_mut();
        self.system.begin_frame(session);
        let before = mem::replace(&mut self.last_frame, Instant::now());
        let elapsed = if self.was_idle { Duration::ZERO } else { self.last_frame - before };
        let (width, height) = window::screen_size();
        session.resize(vec2(width, height).as_uvec2(), self.system.scale());
        session.tick(elapsed.min(LONGEST_FRAME));

        let (fullscreen, cursor) = (session.is_on(Switch::Fullscreen), session.cursor());
        if (fullscreen, cursor) != (self.fullscreen, self.cursor) {
            // miniquad carries these requests out before the next frame.
            window::schedule_update();
        }
        if mem::replace(&mut self.fullscreen, fullscreen) != fullscreen {
            window::set_fullscreen(fullscreen);
        }
        if mem::replace(&mut self.cursor, cursor) != cursor {
            window::show_mouse(cursor.is_some());
            window::set_mouse_cursor(cursor.unwrap_or(CursorIcon::Default));
        }
    }

    fn draw(&mut self) {
        let session = &mut *self.session.borrow_mut();
        session.record(&mut self.lists);
        self.system.show(session, &self.lists);
        self.was_idle = session.is_idle();
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn quit_requested_event(&mut self) {
        self.system.close(&self.session.borrow());
        self.send(Input::Close);
    }

    fn resize_event(&mut self, _: f32, _: f32) {
        self.send(Input::Expose);
    }

    fn window_restored_event(&mut self) {
        self.send(Input::Expose);
    }

    fn window_minimized_event(&mut self) {
        self.send(Input::Unfocus);
    }

    fn key_down_event(&mut self, key: KeyCode, mods: KeyMods, repeat: bool) {
        // Shortcuts of the desktop, such as Ctrl+S, are not meant for the player.
        let modifier = matches!(key, KeyCode::LeftControl | KeyCode::LeftAlt);
        if modifier || !(mods.ctrl || mods.alt || mods.logo) {
            self.send(if repeat { Input::KeyRepeat(key) } else { Input::KeyDown(key) });
        }
    }

    fn key_up_event(&mut self, key: KeyCode, _: KeyMods) {
        self.send(Input::KeyUp(key));
    }

    fn char_event(&mut self, character: char, _: KeyMods, repeat: bool) {
        if !repeat {
            self.send(Input::Typed(character));
        }
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.send(Input::MouseAt(vec2(x, y)));
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.send(Input::MouseAt(vec2(x, y)));
        self.send(Input::MouseDown(button));
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.send(Input::MouseAt(vec2(x, y)));
        self.send(Input::ButtonUp(button));
        self.send(Input::MouseUp);
    }

    fn mouse_wheel_event(&mut self, _: f32, y: f32) {
        self.send(Input::Wheel((y / self.system.wheel_notch()).clamp(-1.0, 1.0)));
    }

    fn touch_event(&mut self, phase: TouchPhase, finger: u64, x: f32, y: f32) {
        self.send(Input::Touch(phase, finger, vec2(x, y)));
    }

    fn mouse_leave_event(&mut self) {
        self.send(Input::MouseLeft);
    }
}
