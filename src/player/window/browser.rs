//! The window as a canvas on a web page.

use std::cell::RefCell;
use std::rc::Rc;

use glam::UVec2;
use miniquad::conf::{Conf, Platform, WebGLVersion};
use miniquad::window;

use super::{Painter, Window};
use crate::error::{Result, last_words};
use crate::player::hud::theme::SURROUND;
use crate::player::page::{self, Link, Open};
use crate::player::picture::Lists;
use crate::player::session::Session;
use crate::player::{Player, audio};
use crate::render::CpuRenderer;

/// Starts the player on the page, which then calls for each frame.
pub(in super::super) fn run(player: Player) -> Result<()> {
    run_opening(player, None)
}

/// The same, with what opens the files that are dropped on it.
pub(in super::super) fn run_opening(mut player: Player, open: Option<Open>) -> Result<()> {
    let (start, is_blank) = (player.start.take(), player.is_blank);
    let mut session = Session::new(player, Box::new(audio::device::open));
    start.iter().try_for_each(|place| session.start_at(place))?;
    let session = Rc::new(RefCell::new(session));
    let link = Link::new(session.clone(), open, is_blank)?;
    let platform = Platform {
        webgl_version: WebGLVersion::WebGL2,
        blocking_event_loop: true,
        ..Platform::default()
    };
    let conf = Conf { high_dpi: true, icon: None, platform, ..Conf::default() };
    miniquad::start(conf, move || {
        // miniquad has just set a hook of its own.
        last_words::kinora_keep_panics();
        let gpu = page::has_webgl().then(Painter::new).and_then(Result::ok);
        Box::new(Window::new(session, System { link, gpu, cpu: None }))
    });
    Ok(())
}

/// What the window needs of a browser.
pub(super) struct System {
    link: Rc<Link>,
    gpu: Option<Painter>,
    /// One for each list, so that each keeps what it has prepared.
    cpu: Option<Box<[CpuRenderer; 3]>>,
}

impl System {
    /// The page gives the wheel's turning in thousandths.
    pub fn wheel_notch(&self) -> f32 {
        1000.0
    }

    /// Pixels a point. miniquad reads it only once, and it changes with the browser's zoom.
    pub fn scale(&self) -> f32 {
        page::scale()
    }

    pub fn begin_frame(&mut self, session: &mut Session) {
        self.link.report(session);
    }

    pub fn show(&mut self, session: &mut Session, lists: &Lists) {
        // A browser may take WebGL away at any time, as when a page has too many contexts.
        let gpu = self.gpu.as_mut().filter(|_| page::has_webgl());
        if gpu.is_none_or(|gpu| gpu.paint(session, lists).is_err()) {
            self.gpu = None;
            self.paint_on_cpu(session, lists);
        }
        self.link.report(session);
        if !session.is_idle() || session.is_preparing_sound() {
            window::schedule_update();
        }
    }

    fn paint_on_cpu(&mut self, session: &mut Session, lists: &Lists) {
        page::clear(SURROUND);
        let layers = [
            (&lists.backdrop, UVec2::ZERO),
            (&lists.picture, lists.corner),
            (&lists.controls, UVec2::ZERO),
        ];
        for ((list, corner), renderer) in
            layers.into_iter().zip(&mut **self.cpu.get_or_insert_default())
        {
            if !list.commands.is_empty() {
                match renderer.render(list) {
                    Ok(pixels) => page::paint(pixels, corner, list.size()),
                    Err(error) => session.fail(error),
                }
            }
        }
    }
}
