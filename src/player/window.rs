//! The window: it passes events to the session, and draws the session's lists.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::thread;
use std::time::{Duration, Instant};

use glam::{UVec2, Vec2, vec2};
use miniquad::conf::{Conf, Platform};
use miniquad::{
    CursorIcon, EventHandler, KeyCode, KeyMods, MouseButton, PassAction, RenderingBackend, window,
};

use super::action::Switch;
use super::display::Display;
use super::focus::Focus;
use super::hud::theme::SURROUND;
use super::input::Input;
use super::picture::{Lists, opening_size};
use super::relay::{Geometry, Watched};
use super::session::Session;
use crate::error::{Error, Result};
use crate::render::GpuRenderer;

/// How often watched files are looked at.
const LOOK_EVERY: Duration = Duration::from_millis(150);
/// A longer wait between two frames, as after the machine slept, counts as this long.
const LONGEST_FRAME: Duration = Duration::from_secs(1);

/// Opens a window on the session, and returns when it has closed.
pub(super) fn run(session: Session, watched: Option<Watched>) -> Result<()> {
    let display = Rc::new(Display::find()?);
    let last = watched.as_ref().and_then(Watched::geometry);
    let succession = last.map(|last| Succession { corner: last.corner, focus: Focus::find() });
    let size = last.map_or(opening_size(session.engine().scene().size()), |last| last.size);
    let conf = Conf {
        window_title: session.window_title(),
        window_width: size.x as i32,
        window_height: size.y as i32,
        high_dpi: true,
        icon: None,
        platform: Platform {
            linux_backend: display.backend(),
            linux_x11_gl: display.x11_gl(),
            linux_wm_class: "kinora",
            blocking_event_loop: true,
            ..Platform::default()
        },
        ..Conf::default()
    };

    // miniquad panics when it finds no OpenGL, and when it is started a second time. Until the
    // window is open that is an error of ours to report, so the panic's message is held back.
    let hook = Rc::new(RefCell::new(Some(panic::take_hook())));
    panic::set_hook(Box::new(|_| {}));
    let outcome = Rc::new(RefCell::new(Ok(())));
    let open = {
        let (hook, outcome, display) = (hook.clone(), outcome.clone(), display.clone());
        move || -> Box<dyn EventHandler> {
            if let Some(hook) = hook.take() {
                panic::set_hook(hook);
            }
            if let Some(corner) = last.and_then(|last| last.corner) {
                window::set_window_position(corner.x, corner.y);
            }
            // X11 and Windows take a window's size in pixels, and the other systems in points.
            if cfg!(any(windows, target_os = "linux"))
                && last.is_none()
                && window::screen_size().0 <= size.x as f32
                && window::dpi_scale() > 1.0
            {
                let size = (size.as_vec2() * window::dpi_scale()).as_uvec2();
                window::set_window_size(size.x, size.y);
            }
            Box::new(Window { succession, ..Window::new(session, watched, display, outcome) })
        }
    };
    let ended = panic::catch_unwind(AssertUnwindSafe(|| miniquad::start(conf, open)));
    match (ended, hook.take().map(panic::set_hook)) {
        (Ok(()), _) => outcome.replace(Ok(())),
        (Err(payload), None) => panic::resume_unwind(payload),
        (Err(payload), Some(())) => {
            let message = payload.downcast_ref::<String>().map(String::as_str);
            let message = message.or(payload.downcast_ref::<&str>().copied()).unwrap_or("");
            Err(Error::NoDisplay(match message.contains("already set") {
                true => "a program can open only one".into(),
                false => format!("the display has no OpenGL, or lacks a library ({message})"),
            }))
        }
    }
}

/// Where the window is, in the units in which the system takes a new one's place and size.
fn geometry() -> Geometry {
    let scale = if cfg!(target_os = "macos") { window::dpi_scale() } else { 1.0 };
    #[cfg(any(windows, target_os = "linux"))]
    let corner = Some(UVec2::from(window::get_window_position()))
        // After a resize, X11 may report the place within the window's frame instead.
        .filter(|corner| cfg!(windows) || corner.x >= 16 || corner.y >= 64);
    #[cfg(not(any(windows, target_os = "linux")))]
    let corner = None;
    Geometry { corner, size: (Vec2::from(window::screen_size()) / scale).as_uvec2() }
}

/// What a window that replaces another has still to do, once it is on the screen.
struct Succession {
    corner: Option<UVec2>,
    focus: Option<Focus>,
}

impl Succession {
    fn complete(self) {
        /// No title bar is as large as this.
        const FRAME: u32 = 100;
        // A window is placed by its frame and may report where its content is, and so would creep.
        if let Some((wanted, found)) = self.corner.zip(geometry().corner)
            && wanted != found
            && found.cmpge(wanted).all()
            && (found - wanted).max_element() < FRAME
        {
            let corner = wanted.saturating_sub(found - wanted);
            window::set_window_position(corner.x, corner.y);
        }
        self.focus.into_iter().for_each(Focus::give_back);
    }
}

struct Window {
    succession: Option<Succession>,
    session: Session,
    watched: Option<Watched>,
    display: Rc<Display>,
    outcome: Rc<RefCell<Result<()>>>,
    context: Box<dyn RenderingBackend>,
    renderer: Result<GpuRenderer>,
    lists: Lists,
    last_frame: Instant,
    last_look: Instant,
    fullscreen: bool,
    cursor: Option<CursorIcon>,
}

impl Window {
    fn new(
        session: Session,
        watched: Option<Watched>,
        display: Rc<Display>,
        outcome: Rc<RefCell<Result<()>>>,
    ) -> Self {
        let mut context = window::new_rendering_backend();
        let renderer =
            GpuRenderer::new(&mut *context).map_err(|error| Error::NoDisplay(error.to_string()));
        let (last_frame, last_look) = (Instant::now(), Instant::now());
        let (lists, cursor) = (Lists::default(), Some(CursorIcon::Default));
        Self {
            succession: None,
            session,
            watched,
            display,
            outcome,
            context,
            renderer,
            lists,
            last_frame,
            last_look,
            fullscreen: false,
            cursor,
        }
    }

    fn send(&mut self, input: Input) {
        self.session.input(input);
        window::schedule_update();
    }

    fn look_at_files(&mut self) {
        if self.last_look.elapsed() >= LOOK_EVERY {
            self.last_look = Instant::now();
            self.session.look_at_files();
            self.session.look_at_sound();
            if let Some(watched) = &mut self.watched {
                watched.exchange(&mut self.session, (!self.fullscreen).then(geometry));
            }
        }
    }

    /// Sleeps for as long as nothing moves and nothing happens. Says whether to wake by itself for
    /// the next frame, rather than on the next event.
    fn rest(&mut self) -> bool {
        while self.session.is_idle() {
            match self.display.wait_for_input(LOOK_EVERY) {
                Some(true) => break,
                Some(false) => self.look_at_files(),
                None if self.session.watches_files() || self.watched.is_some() => {
                    thread::sleep(LOOK_EVERY);
                    break;
                }
                None => return false,
            }
        }
        true
    }

    fn paint(&mut self) -> Result<()> {
        let renderer = self.renderer.as_mut().map_err(|error| error.clone())?;
        let (context, lists) = (&mut *self.context, &self.lists);
        context
            .begin_default_pass(PassAction::clear_color(SURROUND.r, SURROUND.g, SURROUND.b, 1.0));
        let [width, height] = lists.controls.size().map(|side| side as i32);
        renderer.draw(context, &lists.backdrop)?;
        let (corner, size) =
            (lists.corner.as_ivec2(), UVec2::from(lists.picture.size()).as_ivec2());
        context.apply_viewport(corner.x, height - corner.y - size.y, size.x, size.y);
        if let Err(error) = renderer.draw(context, &lists.picture) {
            self.session.fail(error);
        }
        context.apply_viewport(0, 0, width, height);
        renderer.draw(context, &lists.controls)?;
        context.end_render_pass();
        context.commit_frame();
        Ok(())
    }

    fn follow_session(&mut self) {
        let (fullscreen, cursor) = (self.session.is_on(Switch::Fullscreen), self.session.cursor());
        if std::mem::replace(&mut self.fullscreen, fullscreen) != fullscreen {
            window::set_fullscreen(fullscreen);
        }
        if std::mem::replace(&mut self.cursor, cursor) != cursor {
            window::show_mouse(cursor.is_some());
            window::set_mouse_cursor(cursor.unwrap_or(CursorIcon::Default));
        }
    }
}

impl EventHandler for Window {
    fn update(&mut self) {
        let was_idle = self.session.is_idle();
        if self.rest() {
            window::schedule_update();
        }
        self.look_at_files();
        let before = std::mem::replace(&mut self.last_frame, Instant::now());
        let elapsed = if was_idle { Duration::ZERO } else { self.last_frame - before };
        let (width, height) = window::screen_size();
        self.session.resize(vec2(width, height).as_uvec2(), window::dpi_scale());
        self.session.tick(elapsed.min(LONGEST_FRAME));
        self.follow_session();
    }

    fn draw(&mut self) {
        self.session.record(&mut self.lists);
        let painted = self.paint();
        if self.watched.as_mut().is_some_and(Watched::frame_drawn) {
            self.succession.take().into_iter().for_each(Succession::complete);
        }
        if painted.is_err() || self.session.has_quit() {
            *self.outcome.borrow_mut() = painted.and(self.session.outcome());
            window::order_quit();
        }
    }

    fn quit_requested_event(&mut self) {
        *self.outcome.borrow_mut() = self.session.outcome();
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
        self.send(Input::Wheel((y / self.display.wheel_notch()).clamp(-1.0, 1.0)));
    }

    fn mouse_leave_event(&mut self) {
        self.send(Input::MouseLeft);
    }
}
