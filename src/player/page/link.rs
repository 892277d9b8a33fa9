//! What the player tells the page, and how the page's commands reach it.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;

use super::commands;
use crate::error::{Error, Result};
use crate::event::{Direction, Event, EventKind, WAIT};
use crate::import::files;
use crate::player::Player;
use crate::player::action::Switch;
use crate::player::session::Session;
use crate::sound::EDGE_SIGNAL;
use crate::time::Length;

/// Makes the player of a file.
pub(in super::super) type Open = fn(&Path) -> Result<Player>;

#[link(wasm_import_module = "kinora")]
unsafe extern "C" {
    /// The page reads as many values as `STATE` in its script has names.
    fn state(values: &[f64; 13]);
    fn message(kind: *const u8, length: usize, text: *const u8, text_length: usize, value: f64);
}

/// Gives the page a text and a number, under a name that `element.js` knows.
pub(super) fn send(kind: &str, text: &str, value: f64) {
    // SAFETY: the page reads each text within its length.
    unsafe { message(kind.as_ptr(), kind.len(), text.as_ptr(), text.len(), value) }
}

type Obey = Box<dyn Fn(&str, &str, f64)>;

thread_local! {
    /// Behind a pointer, so that a program with no player links none of it.
    static OBEY: OnceCell<Obey> = const { OnceCell::new() };
}

/// Obeys a command, given as its name, a space, and a text.
#[unsafe(no_mangle)]
unsafe extern "C" fn kinora_command(line: *mut u8, length: usize, value: f64) {
    // SAFETY: the page has the pointer from `kinora_allocate`.
    let line = unsafe { files::take(line, length) };
    let line = String::from_utf8_lossy(&line);
    let (name, text) = line.split_once(' ').unwrap_or((&line, ""));
    OBEY.with(|obey| obey.get().map(|obey| obey(name, text, value)));
}

pub(in super::super) struct Link {
    open: Option<Open>,
    /// The count of the session's pieces when the page was last told of one.
    piece: Cell<u64>,
    chapters: RefCell<Vec<(u64, String)>>,
    error: RefCell<Option<String>>,
    has_asked_for_gesture: Cell<bool>,
}

impl Link {
    pub fn new(
        session: Rc<RefCell<Session>>,
        open: Option<Open>,
        is_blank: bool,
    ) -> Result<Rc<Self>> {
        let (piece, chapters, error, has_asked_for_gesture) = Default::default();
        let link = Rc::new(Self { open, piece, chapters, error, has_asked_for_gesture });
        let shared = link.clone();
        let obey = move |name: &str, text: &str, value| {
            let session = &mut *session.borrow_mut();
            if let Err(error) = commands::obey(session, shared.open, name, text, value) {
                send("refusal", &error.to_string(), 0.0);
            }
            shared.report(session);
        };
        OBEY.with(|slot| slot.set(Box::new(obey)))
            .map_err(|_| Error::NoDisplay("a program can open only one".into()))?;
        if open.is_some() {
            send("opens", "", is_blank.into());
        }
        Ok(link)
    }

    /// Tells the page where the transport stands, and whatever else has changed.
    pub fn report(&self, session: &mut Session) {
        if self.piece.replace(session.pieces) != session.pieces {
            session.piece.engine.on_event(|event, _| pass_on(event));
            send("piece", "", 0.0);
            session.piece.clips.iter().for_each(|name| send("clip", name, 0.0));
            self.chapters.take();
        }
        let (readout, engine) = (&session.readout, session.engine());
        if *self.chapters.borrow() != readout.chapters {
            self.chapters.replace(readout.chapters.clone());
            send("chapters", "", 0.0);
            readout.chapters.iter().for_each(|(frame, name)| send("mark", name, *frame as f64));
        }
        if *self.error.borrow() != session.error {
            self.error.replace(session.error.clone());
            session.error.iter().for_each(|error| send("error", error, 0.0));
        }
        let duration = match engine.length() {
            Length::Finite(length) => length.as_seconds_f64(),
            Length::Endless => f64::INFINITY,
            Length::Unknown => f64::NAN,
        };
        let [width, height] = engine.scene().size();
        let values = [
            readout.frame as f64,
            engine.time().as_seconds_f64(),
            duration,
            readout.rate.fps(),
            readout.speed,
            session.piece.clip.map_or(-1.0, |clip| clip as f64),
            width.into(),
            height.into(),
            (!readout.playing).into(),
            readout.looping.into(),
            readout.waiting.into(),
            session.is_on(Switch::Mute).into(),
            (!session.is_on(Switch::Bare)).into(),
        ];
        // SAFETY: the page reads the values and no more.
        unsafe { state(&values) };

        let wants_sound = readout.has_sound && readout.playing && !session.is_on(Switch::Mute);
        if wants_sound && super::sound_is_locked() && !self.has_asked_for_gesture.replace(true) {
            let gesture = if session.fingers.are_used { "Tap" } else { "Click or press a key" };
            session.tell(format!("{gesture} for sound"));
        }
    }
}

fn pass_on(event: &Event) {
    let kind = match event.kind() {
        EventKind::Signal if ![WAIT, EDGE_SIGNAL].contains(&event.name()) => "signal",
        EventKind::Chapter => "chapter",
        EventKind::Looped => "looped",
        EventKind::Finished => "finished",
        EventKind::Signal | EventKind::Frame(_) => return,
    };
    // The frame's sign is the direction, and zero has a sign too.
    let sign = if event.direction() == Direction::Backward { -1.0 } else { 1.0 };
    send(kind, event.name(), event.frame() as f64 * sign);
}
