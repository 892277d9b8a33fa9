//! What the page can ask of the player.

use std::path::Path;

use super::link::Open;
use crate::engine::Mark;
use crate::error::{Error, Result};
use crate::import::files;
use crate::player::action::{Action, Button, Switch};
use crate::player::remote;
use crate::player::session::Session;

/// Where the page puts the files that are dropped on it.
const DROPPED: &str = "/dropped/";

/// Carries out a command with a text and a number, of which it uses one or neither.
pub(super) fn obey(
    session: &mut Session,
    open: Option<Open>,
    name: &str,
    text: &str,
    value: f64,
) -> Result<()> {
    let (engine, is_on) = (&mut session.piece.engine, value != 0.0);
    let mut switch = |switch, is_on| match is_on {
        true => session.switches.insert(switch),
        false => session.switches.remove(&switch),
    };
    match name {
        "play" if remote::is_playing(engine) => {}
        "play" => press(session, Button::PlayPause),
        "pause" => press(session, Button::Pause),
        "stop" => press(session, Button::Stop),
        "nextChapter" => press(session, Button::NextChapter),
        "previousChapter" => press(session, Button::PreviousChapter),
        "proceed" => press(session, Button::Continue),
        "back" => press(session, Button::PreviousStep),
        "frame" => remote::go_to(engine, value as u64)?,
        "time" => remote::go_to(engine, engine.frame_rate().frame_at(value.into()))?,
        "chapter" => {
            let chapters = engine.chapters().iter();
            let found = chapters.clone().find(|chapter| chapter.name() == text).map(Mark::frame);
            let unknown = || Error::unknown_name("chapter", text, chapters.map(Mark::name));
            let frame = found.ok_or_else(unknown)?;
            remote::go_to(engine, frame)?;
        }
        "start" => session.start_at(text)?,
        "speed" => engine.set_speed(value)?,
        "loop" => engine.set_looping(is_on),
        "clip" => {
            let clips = &session.piece.clips;
            let unknown = || Error::unknown_name("clip", text, clips.iter().map(String::as_str));
            let clip = clips.iter().position(|clip| clip == text).ok_or_else(unknown)?;
            session.act(Action::Clip(clip));
        }
        "muted" => _ = switch(Switch::Mute, is_on),
        "controls" => _ = switch(Switch::Bare, !is_on),
        "fullscreen" => _ = switch(Switch::Fullscreen, is_on),
        "touch" => session.fingers.are_used = is_on,
        "label" if session.title.is_empty() => session.title = text.into(),
        "label" => {}
        "complain" => session.error = Some(format!("Cannot open it\n{text}")),
        "leave" => session.input(crate::player::input::Input::MouseLeft),
        "snapshot" => super::download("", &session.snapshot()?),
        "open" => {
            let refusal =
                || Error::unsupported("opening a file", "end the program in `run_or_play`");
            open_dropped(session, open.ok_or_else(refusal)?, text.as_ref())?;
        }
        _ => return Err(Error::unknown_name("command", name, [""; 0])),
    }
    session.read_engine();
    session.wake();
    Ok(())
}

fn press(session: &mut Session, button: Button) {
    session.drive(|remote, engine| remote.press(engine, button));
}

fn open_dropped(session: &mut Session, open: Open, path: &Path) -> Result<()> {
    let opened = open(path);
    // What was opened has read all that it needs.
    files::remove(|path| path.starts_with(DROPPED));
    let refusal = |error: Error| Error::Usage(error.to_string().replace(DROPPED, ""));
    session.change_player(opened.map_err(refusal)?);
    Ok(())
}
