//! The window on Linux, Windows and macOS.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::thread;
use std::time::{Duration, Instant};

use glam::{UVec2, Vec2};
use miniquad::conf::{Conf, Platform};
use miniquad::{EventHandler, window};

use super::{Painter, Window};
use crate::error::{Error, Result};
use crate::player::action::Switch;
use crate::player::display::Display;
use crate::player::focus::Focus;
use crate::player::picture::{Lists, opening_size};
use crate::player::relay::{Geometry, Watched};
use crate::player::session::Session;
use crate::player::{Player, audio};

/// How often watched files are looked at.
const LOOK_EVERY: Duration = Duration::from_millis(150);

/// Opens a window, and returns when it has closed.
pub(in super::super) fn run(mut player: Player) -> Result<()> {
    let (start, watched) = (player.start.take(), Watched::find(player.is_blank));
    let mut session = Session::new(player, Box::new(audio::device::open));
    if !watched.as_ref().is_some_and(|watched| watched.restore(&mut session)) {
        start.iter().try_for_each(|place| session.start_at(place))?;
    }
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
            let (painter, last_look) = (Painter::new(), Instant::now());
            let system = System { succession, watched, display, outcome, painter, last_look };
            Box::new(Window::new(Rc::new(RefCell::new(session)), system))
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

/// What the window needs of a desktop.
pub(super) struct System {
    succession: Option<Succession>,
    watched: Option<Watched>,
    display: Rc<Display>,
    outcome: Rc<RefCell<Result<()>>>,
    painter: Result<Painter>,
    last_look: Instant,
}

impl System {
    pub fn wheel_notch(&self) -> f32 {
        self.display.wheel_notch()
    }

    /// Pixels a point.
    pub fn scale(&self) -> f32 {
        window::dpi_scale()
    }

    fn look_at_files(&mut self, session: &mut Session) {
        if self.last_look.elapsed() >= LOOK_EVERY {
            self.last_look = Instant::now();
            session.look_at_files();
            session.look_at_sound();
            if let Some(watched) = &mut self.watched {
                let geometry = (!session.is_on(Switch::Fullscreen)).then(geometry);
                watched.exchange(session, geometry);
            }
        }
    }

    /// Sleeps for as long as nothing moves and nothing happens. Says whether to wake by itself for
    /// the next frame, rather than on the next event.
    fn rest(&mut self, session: &mut Session) -> bool {
        while session.is_idle() {
            match self.display.wait_for_input(LOOK_EVERY) {
                Some(true) => break,
                Some(false) => self.look_at_files(session),
                None if session.watches_files() || self.watched.is_some() => {
                    thread::sleep(LOOK_EVERY);
                    break;
                }
                None => return false,
            }
        }
        true
    }

    pub fn begin_frame(&mut self, session: &mut Session) {
        if self.rest(session) {
            window::schedule_update();
        }
        self.look_at_files(session);
    }

    pub fn show(&mut self, session: &mut Session, lists: &Lists) {
        let painter = self.painter.as_mut().map_err(|error| Error::NoDisplay(error.to_string()));
        let painted = painter.and_then(|painter| painter.paint(session, lists));
        if self.watched.as_mut().is_some_and(Watched::frame_drawn) {
            self.succession.take().into_iter().for_each(Succession::complete);
        }
        if painted.is_err() || session.has_quit() {
            *self.outcome.borrow_mut() = painted.and(session.outcome());
            window::order_quit();
        }
    }

    pub fn close(&mut self, session: &Session) {
        *self.outcome.borrow_mut() = session.outcome();
    }
}
