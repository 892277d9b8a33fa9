//! The sound of an engine whose future is not known, because a host edits it as it plays.

use std::fmt;
use std::sync::{Arc, Mutex};

use super::mixer::step_of;
use super::recorder::{Notice, Recorder};
use super::{Deck, Run, SharedSoundtrack, Stereo, lock};
use crate::engine::{Engine, PlayState};
use crate::error::{Error, Result};
use crate::time::Time;

/// How much later than a frame of the piece the sound comes, to allow for the host's own frames.
const CUSHION: Time = Time::millis(40);
/// How much further the sound may fall behind before it skips ahead.
const SLACK: Time = Time::millis(120);
/// How far back rewinding is heard.
const MEMORY: Time = Time::millis(600_000);

/// What the host's thread tells the output's.
#[derive(Default)]
struct Mailbox {
    /// Where the engine was at the last update that the output has not yet seen.
    sighting: Option<Sighting>,
    is_muted: bool,
    error: Option<Error>,
}

#[derive(Clone, Copy)]
struct Sighting {
    time: Time,
    /// Zero while it is paused.
    speed: f64,
    lag: Time,
    /// Where the sound must start afresh, if the engine has jumped.
    restart: Option<Time>,
    has_ended: bool,
}

/// Listens to an engine that a host drives and edits, as a game does.
///
/// Call [`update`](Self::update) after each `advance`, and give the [`LiveOutput`] to the host's
/// audio thread. The sound obeys the transport, and comes a frame and about 40 ms after the picture.
///
/// ```
/// use kinora::prelude::*;
/// use kinora::sound::LiveMixer;
///
/// let mut stage = Stage::new();
/// let shot = stage.add(Sound::from_fn(0.1, |_| [0.5; 2])?);
/// let mut engine = Engine::new(stage)?;
/// let (mut mixer, mut output) = LiveMixer::new(&mut engine, 48_000)?;
///
/// engine.start(shot.play())?;
/// let mut samples = [[0.0; 2]; 800];
/// for _ in 0..10 {
///     engine.advance(1.0 / 60.0)?;
///     mixer.update(&engine)?;
///     output.pull(&mut samples); // Usually on the audio thread.
/// }
/// assert_eq!(samples[0], [0.5; 2]);
/// # Ok::<(), kinora::Error>(())
/// ```
pub struct LiveMixer {
    recorder: Recorder,
    notices: Arc<Mutex<Vec<Notice>>>,
    mailbox: Arc<Mutex<Mailbox>>,
    /// The engine's time at the last update.
    seen: Time,
    /// When the old part of the soundtrack was last forgotten.
    tidied: Time,
    /// The engine has gone back, and not yet forward again.
    has_gone_back: bool,
    has_ended: bool,
}

impl LiveMixer {
    /// Starts listening to `engine`, at one of the usual rates from 8,000 to 192,000 samples a
    /// second. It adds a callback to the engine, and leaves its events to the host.
    ///
    /// # Errors
    ///
    /// If the rate is not one of those, or the stage holds a mistake.
    pub fn new(engine: &mut Engine, sample_rate: u32) -> Result<(Self, LiveOutput)> {
        let step = step_of(sample_rate)?;
        let mixer = Self::listen(engine)?;
        let output = mixer.output()(step);
        Ok((mixer, output))
    }

    pub(crate) fn listen(engine: &mut Engine) -> Result<Self> {
        let notices = Arc::new(Mutex::new(Vec::new()));
        let inbox = Arc::downgrade(&notices);
        engine.on_event(move |event, _| {
            if let Some((notice, inbox)) = Notice::of(event).zip(inbox.upgrade()) {
                lock(&inbox).push(notice);
            }
        });
        let (seen, mailbox) = (engine.time(), Arc::default());
        let mut recorder = Recorder::default();
        recorder.follow(engine, Vec::new())?;
        let (has_gone_back, has_ended) = (false, engine.is_finished());
        Ok(Self { recorder, notices, mailbox, seen, tidied: seen, has_gone_back, has_ended })
    }

    /// What makes its output, once the time between samples is known.
    pub(crate) fn output(&self) -> impl FnOnce(Time) -> LiveOutput + Send + use<> {
        let (soundtrack, mailbox) = (self.soundtrack().clone(), self.mailbox.clone());
        move |step| LiveOutput { deck: Deck::new(soundtrack, step), mailbox, step, speed: 0.0 }
    }

    pub(crate) fn soundtrack(&self) -> &SharedSoundtrack {
        &self.recorder.soundtrack
    }

    /// Silences the output, or lets it be heard again.
    pub fn set_muted(&mut self, muted: bool) {
        lock(&self.mailbox).is_muted = muted;
    }

    /// Notes what the engine has done since the last call.
    ///
    /// # Errors
    ///
    /// Any that the output has met since then, such as a damaged stretch of a file.
    pub fn update(&mut self, engine: &Engine) -> Result<()> {
        let (now, transport, rate) = (engine.time(), engine.transport(), engine.frame_rate());
        let speed = if transport.state() == PlayState::Playing { transport.speed() } else { 0.0 };
        let mut notices = std::mem::take(&mut *lock(&self.notices));
        notices.retain(|notice| notice.time() <= now);
        let before = std::mem::replace(&mut self.seen, now);
        let mut restart = None;
        if now < before && speed <= 0.0 {
            self.has_gone_back = true;
        } else if now != before || !notices.is_empty() {
            if now < before || self.has_gone_back || self.has_ended {
                let frame = rate.time_of(rate.frame_at(before.min(now)));
                let from = notices.iter().map(Notice::time).fold(frame, Time::min);
                let refired = notices.iter().any(|notice| notice.time() == from);
                self.recorder.go_back_to(if refired { from - Time::TICK } else { from });
                if self.has_ended && !self.has_gone_back && now > before {
                    // They went on sounding while the engine's clock stood still.
                    self.recorder.drop_triggered();
                }
                restart = Some(from);
            }
            (self.has_gone_back, self.has_ended) = (false, engine.is_finished());
            self.recorder.follow(engine, notices)?;
        }
        if now > self.tidied + MEMORY {
            self.tidied = now;
            self.recorder.forget_before(now - MEMORY);
        }

        let mut mailbox = lock(&self.mailbox);
        let restart = restart.or(mailbox.sighting.and_then(|unseen| unseen.restart));
        let (lag, has_ended) = (rate.time_of(1) + CUSHION, self.has_ended && !self.has_gone_back);
        // The output starts from the earlier of the two times, so that it misses nothing between.
        let is_near = (now - before).max(before - now) < SLACK;
        let time = if is_near && speed > 0.0 { before.min(now) } else { now };
        let time = mailbox.sighting.map_or(time, |unseen| match unseen.speed == speed && is_near {
            true => unseen.time.max(time - SLACK).min(time + SLACK),
            false => time,
        });
        mailbox.sighting = Some(Sighting { time, speed, lag, restart, has_ended });
        mailbox.error.take().map_or(Ok(()), Err)
    }
}

/// The end of a [`LiveMixer`] from which a host pulls samples, on any thread.
pub struct LiveOutput {
    deck: Deck,
    mailbox: Arc<Mutex<Mailbox>>,
    step: Time,
    speed: f64,
}

impl LiveOutput {
    /// Replaces `out` with the next samples. The sum is not limited to full scale.
    ///
    /// It may decode part of a file, so leave it some milliseconds to spare.
    pub fn pull(&mut self, out: &mut [Stereo]) {
        let mut mailbox = lock(&self.mailbox);
        let sighting = mailbox.sighting.take();
        self.deck.is_muted = mailbox.is_muted;
        drop(mailbox);
        if let Some(sighting) = sighting {
            self.chase(sighting, self.step * out.len() as i64);
        }
        if let (_, Err(error)) = self.deck.fill(out) {
            lock(&self.mailbox).error = Some(error);
        }
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.deck.is_idle() && lock(&self.mailbox).sighting.is_none_or(|seen| seen.speed == 0.0)
    }

    /// Keeps the deck a little behind the engine. `block` is how much is about to be played.
    fn chase(&mut self, Sighting { time, speed, lag, restart, has_ended }: Sighting, block: Time) {
        let has_turned = std::mem::replace(&mut self.speed, speed) * speed <= 0.0;
        if speed == 0.0 {
            return self.deck.stop();
        }
        let delay = lag.scaled(1.0 / speed.abs().clamp(0.25, 1.0)) + block;
        let is_in_step = self.deck.position().is_some_and(|position| {
            let behind = (time - position).scaled(1.0 / speed);
            behind < delay + SLACK && (behind > -block || has_ended)
        });
        if is_in_step && !has_turned && restart.is_none() {
            return self.deck.set_speed(speed);
        }
        let from = restart.unwrap_or(time);
        self.deck.play(Run { from, speed, delay, patience: SLACK, limit: None });
    }
}

impl fmt::Debug for LiveMixer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LiveMixer").finish_non_exhaustive()
    }
}

impl fmt::Debug for LiveOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LiveOutput").finish_non_exhaustive()
    }
}
