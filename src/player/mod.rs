//! A window that plays an engine, with the controls of a DVD player.
//!
//! Only `window` and `display` know that there is a window, only `page` that it may be a web page,
//! and only `audio` that there is a sound device. The rest is plain code that takes events and
//! elapsed time, and gives draw lists.

mod action;
mod audio;
mod bookmark;
#[cfg(not(target_arch = "wasm32"))]
mod display;
#[cfg(not(target_arch = "wasm32"))]
mod focus;
mod hud;
mod input;
mod keys;
#[cfg(target_os = "linux")]
mod library;
mod mouse;
mod overlay;
#[cfg(target_arch = "wasm32")]
mod page;
mod picture;
mod piece;
mod relay;
mod remote;
mod session;
mod slides;
mod start;
#[cfg(test)]
mod tests;
mod touch;
mod viewing;
mod watch;
mod window;

use std::fmt;
#[cfg(not(target_arch = "wasm32"))]
use std::time::Instant;

pub use keys::Keys;
pub use miniquad::{KeyCode, MouseButton};
pub use mouse::Mouse;
#[cfg(target_arch = "wasm32")]
use page::Instant;
pub use piece::Piece;
pub(crate) use relay::{Notice, Relay};

use crate::engine::Engine;
use crate::error::Result;
use crate::graphics::Background;
use crate::stage::Stage;

type Loader = Box<dyn FnMut(Option<usize>) -> Result<Piece>>;
type Hook = Box<dyn FnMut(&mut Engine, &Keys) -> Result<()>>;

/// The player, before its window opens.
///
/// ```no_run
/// use kinora::player::{KeyCode, Player};
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let ball = stage.add(Solid::sphere(1.0));
/// stage.play(ball.move_by(Vec3::X).ping_pong().forever());
///
/// Player::new(Engine::new(stage)?)
///     .title("Ball")
///     .key(KeyCode::G, "Grow")
///     .on_frame(move |engine, keys| {
///         if keys.was_pressed(KeyCode::G) {
///             engine.edit(move |stage| stage.scale(ball, 1.1))?;
///         }
///         Ok(())
///     })
///     .run()?;
/// # Ok::<(), kinora::Error>(())
/// ```
#[must_use = "no window opens until `run` is called"]
pub struct Player {
    piece: Piece,
    title: String,
    loader: Option<Loader>,
    keys: Vec<(KeyCode, String)>,
    buttons: Vec<MouseButton>,
    hook: Option<Hook>,
    start: Option<String>,
    /// It stands in for a piece that `kinora watch` could not build.
    is_blank: bool,
}

impl Player {
    /// A player of one engine.
    pub fn new(engine: Engine) -> Self {
        Self::of(Piece::new(engine), None)
    }

    /// A player of whatever `loader` makes.
    ///
    /// It is called now, with `None`. It is called again with a clip's index when the user picks
    /// that clip, and with the current clip when a [watched](Piece::watch) file changes.
    ///
    /// # Errors
    ///
    /// Whatever the first call returns. A later error is shown over the last piece that loaded.
    pub fn load(mut loader: impl FnMut(Option<usize>) -> Result<Piece> + 'static) -> Result<Self> {
        Ok(Self::of(loader(None)?, Some(Box::new(loader))))
    }

    fn of(mut piece: Piece, loader: Option<Loader>) -> Self {
        piece.engine.set_looping(true);
        let (title, keys) = (String::new(), Vec::new());
        Self {
            piece,
            title,
            loader,
            keys,
            buttons: Vec::new(),
            hook: None,
            start: None,
            is_blank: false,
        }
    }

    /// A player of nothing, in which `kinora watch` shows why there is no piece.
    pub(crate) fn blank() -> Result<Self> {
        let mut stage = Stage::new();
        stage.add(Background::new(hud::theme::SURROUND));
        Ok(Self { is_blank: true, ..Self::new(Engine::new(stage)?) })
    }

    /// Fails if no window could be opened.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn check_display() -> Result<()> {
        display::Display::find().map(drop)
    }

    /// Opens at a chapter, by its name; at a time, such as `90`, `1.5s` or `1:30`; or at a frame,
    /// such as `45f`. Waits for a key before then are passed over. A place that the piece does
    /// not have is an error from [`run`](Self::run).
    pub fn start_at(self, place: impl Into<String>) -> Self {
        Self { start: Some(place.into()), ..self }
    }

    /// Names the piece, on screen, in the window's title and in the names of saved frames.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Sets whether the piece loops at first, which by default it does.
    pub fn looping(mut self, looping: bool) -> Self {
        self.piece.engine.set_looping(looping);
        self
    }

    /// Takes `key` away from the player and gives it to [`on_frame`](Self::on_frame). The help
    /// lists it as doing `job`.
    pub fn key(mut self, key: KeyCode, job: impl Into<String>) -> Self {
        self.keys.push((key, job.into()));
        self
    }

    /// Takes `button` away from the player, over the picture, and gives it to
    /// [`on_frame`](Self::on_frame), in [`Keys::mouse`].
    pub fn mouse_button(mut self, button: MouseButton) -> Self {
        self.buttons.push(button);
        self
    }

    /// Calls `hook` before the engine advances, on every frame of the window. It may edit the
    /// engine or command its transport. An error pauses the player and is shown.
    ///
    /// While the player is paused and no claimed key is down, the window has no frames.
    pub fn on_frame(self, hook: impl FnMut(&mut Engine, &Keys) -> Result<()> + 'static) -> Self {
        Self { hook: Some(Box::new(hook)), ..self }
    }

    /// Opens the window and plays until the user quits. Call it once, on the main thread.
    /// In a browser it returns at once, and the page goes on playing.
    ///
    /// If the piece has sound and there is no device, it warns once and plays on.
    ///
    /// # Errors
    ///
    /// With no display, or none with OpenGL 3.1 or ES 3, it returns
    /// [`Error::NoDisplay`](crate::Error::NoDisplay). If the piece has failed while playing, it
    /// returns that error when the window closes.
    pub fn run(self) -> Result<()> {
        window::run(self)
    }

    /// Like [`run`](Self::run). `open` makes the player of a file that is dropped on the page.
    #[cfg(target_arch = "wasm32")]
    pub(crate) fn run_opening(self, open: page::Open) -> Result<()> {
        window::run_opening(self, Some(open))
    }
}

impl fmt::Debug for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Player").field("title", &self.title).finish_non_exhaustive()
    }
}
