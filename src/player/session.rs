//! All of a running player but its window.

use std::collections::HashSet;
use std::io::Write;
use std::mem;
use std::time::Duration;

use glam::{UVec2, Vec2};
use miniquad::KeyCode;

use super::action::{Action, Button, Slides, Switch, key_name};
use super::audio::device::Opener;
use super::audio::{Audio, Controls};
use super::bookmark::Bookmark;
use super::hud::{Kit, Readout, Target, rows_that_fit, speed_name};
use super::input::Pointer;
use super::remote::Remote;
use super::touch::Fingers;
use super::viewing::Viewing;
use super::watch::Watcher;
use super::{Hook, Keys, Loader, Notice, Piece, Player, start};
use crate::engine::Engine;
use crate::error::{Error, Result, Warning};
use crate::math::Rect;

/// How long the controls stay after they were last used, in seconds of play.
const LINGER: f32 = 2.5;
/// How long the controls and messages take to fade out. They come in three times as fast.
pub(super) const FADE: f32 = 0.35;
/// In a window of fewer points across, as on a phone, a list would cover the picture.
const NARROW: f32 = 640.0;

pub(super) struct Session {
    pub piece: Piece,
    /// How many pieces it has had.
    pub pieces: u64,
    pub title: String,
    loader: Option<Loader>,
    hook: Option<Hook>,
    watcher: Watcher,
    remote: Remote,
    audio: Audio,
    /// The viewer has stepped or dragged the playhead since the last frame.
    pub is_scrubbing: bool,
    pub readout: Readout,
    pub viewing: Viewing,
    pub switches: HashSet<Switch>,

    pub claimed: Vec<KeyCode>,
    pub claimed_buttons: Vec<super::MouseButton>,
    /// The claimed keys as the help lists them.
    pub key_help: Vec<(String, String)>,
    pub keys: Keys,
    pub pointer: Pointer,
    pub fingers: Fingers,

    /// The window's size in pixels, and its pixels a point.
    pub pixels: UVec2,
    pub scale: f32,
    pub kit: Kit,
    /// What the controls were when last drawn.
    pub targets: Vec<(Rect, Target)>,
    pub scroll: [usize; 2],
    pub opacity: f32,
    linger: f32,
    /// A passing message, and the seconds that it has left.
    pub toast: Option<(String, f32)>,
    /// A heading, a line break and the message.
    pub error: Option<String>,
    /// What `kinora watch` has to say. Its error is shown in place of the player's own.
    pub notice: Notice,
    /// What went wrong in the piece as it played.
    failure: Option<Error>,
    warned: HashSet<Warning>,
    /// How many more frames are needed for the window to show what has happened.
    unsettled: u8,
    quit: bool,
}

impl Session {
    pub fn new(
        Player { piece, title, loader, keys, buttons, hook, .. }: Player,
        device: Opener,
    ) -> Self {
        let mut key_help: Vec<(String, String)> = Vec::new();
        for (key, job) in &keys {
            match key_help.last_mut().filter(|last| last.1 == *job) {
                Some(last) => last.0 = format!("{} {}", last.0, key_name(*key)),
                None => key_help.push((key_name(*key), job.clone())),
            }
        }
        let mut session = Self {
            switches: HashSet::new(),
            piece,
            pieces: 0,
            title,
            loader,
            hook,
            watcher: Watcher::default(),
            remote: Remote::default(),
            audio: Audio::new(device),
            is_scrubbing: false,
            readout: Readout::default(),
            viewing: Viewing::default(),
            claimed: keys.into_iter().map(|(key, _)| key).collect(),
            claimed_buttons: buttons,
            key_help,
            keys: Keys::default(),
            pointer: Pointer::default(),
            fingers: Fingers::default(),
            pixels: UVec2::ONE,
            scale: 1.0,
            kit: Kit::default(),
            targets: Vec::new(),
            scroll: [0; 2],
            opacity: 1.0,
            linger: LINGER,
            toast: None,
            error: None,
            notice: Notice::default(),
            failure: None,
            warned: HashSet::new(),
            unsettled: 2,
            quit: false,
        };
        session.piece.engine.play();
        session.offer_clips();
        if !session.claimed.is_empty() {
            session.tell("Press ? for this piece's keys");
        }
        session.settle_in();
        session
    }

    pub fn engine(&self) -> &Engine {
        &self.piece.engine
    }

    pub fn window_title(&self) -> String {
        match self.title.replace(char::is_control, " ") {
            title if title.is_empty() => "kinora".into(),
            title => format!("{title} - kinora"),
        }
    }

    /// The window's size in points.
    pub fn points(&self) -> Vec2 {
        self.pixels.as_vec2() / self.scale
    }

    pub fn is_on(&self, switch: Switch) -> bool {
        self.switches.contains(&switch)
    }

    pub fn slides(&self) -> Slides {
        match self.remote.steps.frames() {
            _ if self.engine().stage().is_waiting() => Slides::Waiting,
            [] => Slides::No,
            _ => Slides::Moving,
        }
    }

    pub fn quit(&mut self) {
        self.quit = true;
        self.wake();
    }

    pub fn has_quit(&self) -> bool {
        self.quit
    }

    pub fn outcome(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    pub fn watches_files(&self) -> bool {
        self.loader.is_some() && !self.watcher.is_empty()
    }

    /// Whether the next frame would be the same as the last, unless there is input.
    pub fn is_idle(&self) -> bool {
        let settled = self.opacity == f32::from(!self.is_on(Switch::Bare));
        self.unsettled == 0 && !self.readout.playing && settled && self.toast.is_none()
    }

    pub fn wake(&mut self) {
        self.unsettled = self.unsettled.max(1);
    }

    pub fn show_controls(&mut self) {
        self.linger = LINGER;
    }

    pub fn resize(&mut self, pixels: UVec2, scale: f32) {
        let size = (pixels.max(UVec2::ONE), if scale > 0.0 { scale } else { 1.0 });
        if size != (self.pixels, self.scale) {
            let is_first = self.pixels == UVec2::ONE;
            (self.pixels, self.scale) = size;
            if is_first && self.points().x < NARROW {
                self.offer_clips();
            }
            self.reveal_clip();
            // The driver's buffers may follow the window a frame late.
            self.unsettled = 3;
        }
    }

    /// Moves everything on by one frame of the window.
    pub fn tick(&mut self, elapsed: Duration) {
        self.unsettled = self.unsettled.saturating_sub(1);
        if self.hook.is_some() {
            self.locate_mouse();
        }
        if let Some(Err(error)) =
            self.hook.as_mut().map(|hook| hook(&mut self.piece.engine, &self.keys))
        {
            self.fail(error);
        }
        if self.keys.finish_frame() {
            self.wake();
        }
        if let Err(error) = self.advance(elapsed) {
            self.fail(error);
        }
        self.read_engine();
        self.look_at_sound();

        let seconds = elapsed.as_secs_f32();
        self.linger -= seconds;
        let in_use = self.pointer.drag.is_some() || self.target().is_some();
        if in_use || !self.readout.playing || self.readout.speed != 1.0 && self.hook.is_none() {
            self.show_controls();
        }
        let rate = if self.linger > 0.0 && !self.is_on(Switch::Bare) { 3.0 } else { -1.0 };
        self.opacity = (self.opacity + rate * seconds / FADE).clamp(0.0, 1.0);
        self.toast = self
            .toast
            .take()
            .map(|(text, left)| (text, left - seconds))
            .filter(|toast| toast.1 > 0.0);
    }

    /// Moves the engine on by the sound's clock, or by the `wall`'s if there is none.
    fn advance(&mut self, wall: Duration) -> Result<()> {
        let (is_muted, is_scrubbing) =
            (self.is_on(Switch::Mute), mem::take(&mut self.is_scrubbing));
        let (engine, steps) = (&mut self.piece.engine, &mut self.remote.steps);
        steps.follow(engine);
        let controls = Controls { is_muted, is_scrubbing, steps: steps.frames() };
        let elapsed = self.audio.elapsed(engine, wall, controls)?;
        steps.sound_leads = self.audio.leads();
        steps.advance(engine, elapsed, self.hook.is_some())?;
        self.audio.settle(engine, is_muted);
        Ok(())
    }

    /// Takes up what the sound's threads have found: more of the waveform, or a fault.
    pub fn look_at_sound(&mut self) {
        for warning in self.audio.take_warnings() {
            if !self.warned.contains(&warning) {
                _ = writeln!(std::io::stderr(), "warning: {warning}");
                self.warn(&[warning]);
            }
        }
        let waveform = self.audio.waveform(self.readout.rate.time_of(self.readout.span));
        if waveform.as_ref().is_some_and(|(_, is_new)| *is_new) {
            self.wake();
        }
        self.readout.waveform = waveform.map(|(outline, _)| outline);
        self.readout.has_sound = self.audio.has_sound();
    }

    /// Whether the sound needs more frames, in a browser, where it has no threads.
    #[cfg(target_arch = "wasm32")]
    pub fn is_preparing_sound(&self) -> bool {
        self.audio.is_busy()
    }

    /// Plays what another player would have, from the start and with the view reset.
    #[cfg(target_arch = "wasm32")]
    pub fn change_player(&mut self, Player { piece, title, loader, .. }: Player) {
        (self.piece, self.title, self.loader) = (piece, title, loader);
        (self.remote, self.viewing, self.readout, self.warned) = Default::default();
        (self.error, self.failure) = (None, None);
        self.piece.engine.play();
        self.show_controls();
        self.offer_clips();
        self.settle_in();
    }

    pub fn start_at(&mut self, place: &str) -> Result<()> {
        self.remote.steps = start::go_to(&mut self.piece.engine, place)?;
        Ok(())
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark::new(&self.remote, self.engine())
    }

    /// Goes to where the player of an earlier version was.
    pub fn restore(&mut self, clip: Option<usize>, bookmark: &Bookmark) {
        if let Some(clip) = clip.filter(|&clip| Some(clip) != self.piece.clip) {
            self.change_clip(clip);
        }
        self.drive(|remote, engine| bookmark.restore(engine).map(|restored| *remote = restored));
        self.toast = None;
    }

    pub fn show_notice(&mut self, notice: &Notice) {
        self.notice = notice.clone();
        self.wake();
    }

    pub fn read_engine(&mut self) {
        let holds_span = self.pointer.drag.is_some();
        self.remote.read(&self.piece.engine, &mut self.readout, holds_span);
        self.viewing.follow(&self.piece.engine);
    }

    /// Commands the engine, and shows what goes wrong.
    pub fn drive(&mut self, command: impl FnOnce(&mut Remote, &mut Engine) -> Result<()>) {
        if let Err(error) = command(&mut self.remote, &mut self.piece.engine) {
            self.fail(error);
        }
    }

    pub fn fail(&mut self, error: Error) {
        let _ = self.remote.press(&mut self.piece.engine, Button::Pause);
        self.error = Some(format!("The piece cannot go on\n{error}"));
        if self.failure.replace(error).is_none() {
            self.wake();
        }
    }

    /// Shows a message for about as long as it takes to read.
    pub fn tell(&mut self, message: impl Into<String>) {
        let message = message.into();
        let seconds = (1.0 + message.len() as f32 * 0.05).min(6.0);
        self.toast = Some((message, seconds));
    }

    /// Shows the warnings that are new.
    pub fn warn(&mut self, warnings: &[Warning]) {
        let mut fresh = warnings.iter().filter(|&warning| self.warned.insert(warning.clone()));
        match (fresh.next(), fresh.count()) {
            (None, _) => {}
            (Some(first), 0) => self.tell(format!("Warning: {first}")),
            (Some(first), more) => self.tell(format!("{} warnings, the first: {first}", more + 1)),
        }
    }

    pub fn act(&mut self, action: Action) {
        let (clips, clip) = (self.piece.clips.len(), self.piece.clip);
        if !matches!(action, Action::Remote(Button::Continue | Button::PreviousStep)) {
            self.show_controls();
        }
        match action {
            Action::Remote(button) => self.press(button),
            Action::NextClip if clips > 0 => {
                self.change_clip(clip.map_or(0, |clip| (clip + 1) % clips))
            }
            Action::PreviousClip if clips > 0 => {
                self.change_clip((clip.unwrap_or(0) + clips - 1) % clips)
            }
            Action::NextClip | Action::PreviousClip => {}
            Action::Clip(clip) => self.change_clip(clip),
            Action::Hide(row) => self.viewing.toggle_hidden(row),
            Action::Solo(row) => self.viewing.toggle_solo(row),
            Action::Toggle(switch) => {
                if !self.switches.remove(&switch) {
                    self.switches.insert(switch);
                    if switch == Switch::Bare {
                        self.tell("H brings the controls back");
                    }
                }
                if switch == Switch::Mute {
                    self.tell(if self.is_on(switch) { "Sound off" } else { "Sound on" });
                }
            }
            Action::ResetView => self.viewing.reset(),
            Action::SaveFrame => match self.offer_frame() {
                Ok(name) => self.tell(format!("Saved {name}")),
                Err(error) => self.tell(format!("Not saved: {error}")),
            },
            // A page is not the player's to close.
            Action::Quit if cfg!(target_arch = "wasm32") => self.error = None,
            Action::Quit => self.quit = true,
        }
        self.read_engine();
    }

    fn press(&mut self, button: Button) {
        self.is_scrubbing = matches!(button, Button::StepForward | Button::StepBack);
        self.drive(|remote, engine| remote.press(engine, button));
        self.read_engine();
        let Readout { looping, repeat, speed, .. } = self.readout;
        match (button, repeat) {
            (Button::Loop, _) => self.tell(if looping { "Loop on" } else { "Loop off" }),
            (Button::Repeat, None) => self.tell("Repeat off"),
            (Button::Repeat, Some((a, None))) => self.tell(format!("Repeat from frame {a}")),
            (Button::Repeat, Some((a, Some(b)))) => {
                self.tell(format!("Repeating frames {a} to {b}"))
            }
            (Button::Slower | Button::Faster | Button::FastForward | Button::Rewind, _) => {
                self.tell(speed_name(speed));
            }
            _ => {}
        }
    }

    /// Reloads the piece, keeping its playhead, if one of its files has been saved.
    pub fn look_at_files(&mut self) {
        if self.loader.is_some() && self.watcher.look() {
            self.wake();
            self.warned.clear();
            if self.replace_piece(self.piece.clip, true) {
                self.tell("Reloaded");
                self.settle_in();
            }
        }
    }

    fn change_clip(&mut self, clip: usize) {
        if self.replace_piece(Some(clip), false) {
            self.settle_in();
        }
    }

    /// Loads a clip, and says whether that worked. If not, the old piece stays.
    fn replace_piece(&mut self, clip: Option<usize>, keep_playhead: bool) -> bool {
        let Some(loader) = &mut self.loader else { return false };
        // A save may have removed the clip, or moved it within the file.
        let name = clip.and_then(|clip| self.piece.clips.get(clip));
        let loaded = loader(clip).or_else(|error| {
            if keep_playhead && clip.is_some() { loader(None) } else { Err(error) }
        });
        let loaded = loaded.and_then(|piece| {
            let moved = piece.clips.iter().position(|other| Some(other) == name);
            let right = piece.clip.and_then(|clip| piece.clips.get(clip)) == name;
            if right || moved.is_none() { Ok(piece) } else { loader(moved) }
        });
        let loaded = loaded.and_then(|mut piece| {
            self.remote.hand_over(&self.piece.engine, &mut piece.engine, keep_playhead)?;
            Ok(piece)
        });
        match loaded {
            Ok(piece) => (self.piece, self.error, self.failure) = (piece, None, None),
            Err(error) => {
                self.error = Some(format!("Cannot load it; this is the last good version\n{error}"))
            }
        }
        self.error.is_none()
    }

    /// Takes up the files, warnings and clip of a piece that has just arrived.
    fn settle_in(&mut self) {
        self.pieces += 1;
        self.watcher.watch(&self.piece.files);
        self.audio.change_piece(self.hook.is_some() || self.piece.engine.is_edited());
        (self.readout.has_sound, self.readout.waveform) = (false, None);
        let warnings = mem::take(&mut self.piece.warnings);
        self.warn(&warnings);
        self.reveal_clip();
        self.read_engine();
    }

    /// Opens the list of clips if there is a choice, and room for it beside the picture.
    fn offer_clips(&mut self) {
        let has_room = self.pixels == UVec2::ONE || self.points().x >= NARROW;
        self.switches.remove(&Switch::Clips);
        self.switches.extend((has_room && self.piece.clips.len() > 1).then_some(Switch::Clips));
    }

    /// Scrolls the list of clips to the current one.
    fn reveal_clip(&mut self) {
        let (clip, rows) = (self.piece.clip.unwrap_or(0), rows_that_fit(self.points().y));
        let most = clip.min(self.piece.clips.len().saturating_sub(rows));
        self.scroll[0] = self.scroll[0].min(most).max((clip + 1).saturating_sub(rows));
        if self.pixels == UVec2::ONE {
            self.scroll[0] = 0;
        }
    }
}
