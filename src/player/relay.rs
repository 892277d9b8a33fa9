//! How one player's process hands over to the next under `kinora watch`.
//!
//! They share a folder, which an environment variable names. The player that is showing keeps its
//! state there, and shows the notice that the watcher puts there. A new player starts from that
//! state, and leaves a mark once it has drawn; the watcher then ends the old one.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use glam::UVec2;
use serde_json::{Value, json};

use super::action::Switch;
use super::bookmark::Bookmark;
use super::session::Session;
use crate::error::Error;

const STATE: &str = "state.json";
const NOTICE: &str = "notice.json";

/// What the watcher has to say in the window.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Notice {
    pub is_building: bool,
    /// A heading, a line break and the message.
    pub error: Option<String>,
}

/// The shared folder, from either side.
#[derive(Clone, Debug)]
pub(crate) struct Relay(pub PathBuf);

impl Relay {
    pub const VARIABLE: &str = "KINORA_WATCH";

    fn mark(&self, process: u32) -> PathBuf {
        self.0.join(format!("shown-{process}"))
    }

    /// Whether the player in a process has drawn its first frame.
    pub fn has_shown(&self, process: u32) -> bool {
        self.mark(process).exists()
    }

    pub fn post(&self, Notice { is_building, error }: &Notice) -> io::Result<()> {
        self.write(NOTICE, &json!({ "building": is_building, "error": error }))
    }

    fn notice(&self) -> Notice {
        let json = read(&self.0.join(NOTICE));
        Notice {
            is_building: json["building"] == true,
            error: json["error"].as_str().map(Into::into),
        }
    }

    /// Replaces a file in one step, so that no reader sees half of it.
    fn write(&self, name: &str, json: &Value) -> io::Result<()> {
        let draft = self.0.join(format!("draft-{}", std::process::id()));
        fs::write(&draft, json.to_string())?;
        fs::rename(draft, self.0.join(name))
    }
}

fn read(path: &Path) -> Value {
    fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

/// A window's place on the screen, and its size.
#[derive(Clone, Copy)]
pub(super) struct Geometry {
    pub corner: Option<UVec2>,
    pub size: UVec2,
}

/// A player that `kinora watch` started.
pub(super) struct Watched {
    relay: Relay,
    /// As it was last read or written.
    state: Value,
    notice: Notice,
    /// It shows no piece, so it leaves the viewer's place as it found it.
    is_blank: bool,
    frames_drawn: u64,
}

impl Watched {
    pub fn find(is_blank: bool) -> Option<Self> {
        let relay = Relay(std::env::var_os(Relay::VARIABLE)?.into());
        let state = read(&relay.0.join(STATE));
        Some(Self { relay, state, notice: Notice::default(), is_blank, frames_drawn: 0 })
    }

    /// Where the last player's window was.
    pub fn geometry(&self) -> Option<Geometry> {
        let pair = |key| serde_json::from_value::<[u32; 2]>(self.state["window"][key].clone()).ok();
        Some(Geometry { corner: pair("corner").map(UVec2::from), size: pair("size")?.into() })
    }

    /// Puts the viewer where the last player left off, and says whether there was one.
    pub fn restore(&self, session: &mut Session) -> bool {
        let bookmark = Bookmark::from_json(&self.state["bookmark"]).filter(|_| !self.is_blank);
        let Some(mut bookmark) = bookmark else { return false };
        if self.relay.notice().error.is_some() {
            // This is an older version, brought back to show a panic over.
            bookmark = bookmark.paused();
        }
        let is_on = |switch: &Switch| self.state["switches"][format!("{switch:?}")] == true;
        session.switches = Switch::ALL.into_iter().filter(is_on).collect();
        session.viewing.restore(&self.state["view"]);
        session.restore(self.state["clip"].as_u64().map(|clip| clip as usize), &bookmark);
        true
    }

    /// A frame reaches the screen after it is drawn, so the mark is left when the second is.
    /// Says whether this was that one.
    pub fn frame_drawn(&mut self) -> bool {
        self.frames_drawn += 1;
        if self.frames_drawn == 2 {
            // If this fails the old window stays open too, which loses nothing.
            _ = fs::write(self.relay.mark(std::process::id()), "");
        }
        self.frames_drawn == 2
    }

    /// Saves the viewer's place, and takes up any new notice. A full screen has no `geometry`.
    pub fn exchange(&mut self, session: &mut Session, geometry: Option<Geometry>) {
        let mut state = if self.is_blank { self.state.clone() } else { state_of(session) };
        state["window"] = self.state["window"].clone();
        if let Some(Geometry { corner, size }) = geometry.filter(|_| self.frames_drawn > 2) {
            state["window"]["size"] = json!(size.to_array());
            if let Some(corner) = corner {
                state["window"]["corner"] = json!(corner.to_array());
            }
        }
        if !self.relay.0.exists() {
            // The watcher has gone, and taken its folder with it.
            return session.quit();
        }
        if state != self.state {
            match self.relay.write(STATE, &state) {
                Ok(()) => self.state = state,
                Err(error) => session.tell(Error::io("write", &self.relay.0, error).to_string()),
            }
        }
        let notice = self.relay.notice();
        if notice != self.notice {
            session.show_notice(&notice);
            self.notice = notice;
        }
    }
}

fn state_of(session: &Session) -> Value {
    let switch = |switch: Switch| (format!("{switch:?}"), session.is_on(switch).into());
    json!({
        "bookmark": session.bookmark().to_json(),
        "clip": session.piece.clip,
        "switches": Value::Object(Switch::ALL.into_iter().map(switch).collect()),
        "view": session.viewing.to_json(),
    })
}
