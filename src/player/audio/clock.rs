//! Plays a soundtrack that is known ahead, and gives the picture its time from what has been heard.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::feed::Feed;
use super::pump::Pump;
use crate::engine::Engine;
use crate::error::Error;
use crate::player::Instant;
use crate::player::remote::is_playing;
use crate::sound::{Deck, Run, SharedSoundtrack, Stereo, lock};
use crate::time::Time;

/// How long the picture waits for the soundtrack after a jump, before it goes on in silence.
const PATIENCE: Time = Time::millis(300);
/// The picture goes by the wall's clock once the device has said nothing for this long.
const STALL: Duration = Duration::from_millis(700);
/// The sound starts afresh from the picture if they are further apart than this.
const TOLERANCE: Time = Time::millis(8);
/// The least that is played of a frame that is stepped or dragged to.
const SHORTEST_TASTE: Time = Time::millis(40);

/// What the window and the device's thread tell each other.
#[derive(Default)]
struct Link {
    /// To play, or with `None` to stop.
    order: Option<Option<Run>>,
    cycle: Option<Range<Time>>,
    is_muted: bool,
    reading: Option<Reading>,
    error: Option<Error>,
}

/// How far the latest order had got at one instant. Lengths are of sound, whatever the speed.
#[derive(Clone, Copy)]
struct Reading {
    at: Instant,
    written: Time,
    queued: Time,
    /// The time in the piece after what has been written.
    position: Time,
}

struct DeckFeed {
    deck: Deck,
    link: Arc<Mutex<Link>>,
    step: Time,
    written: Time,
}

impl Feed for DeckFeed {
    fn fill(&mut self, out: &mut [Stereo]) {
        let mut link = lock(&self.link);
        (self.deck.cycle, self.deck.is_muted) = (link.cycle.clone(), link.is_muted);
        if let Some(order) = link.order.take() {
            self.written = Time::ZERO;
            match order {
                Some(run) => self.deck.play(run),
                None => self.deck.stop(),
            }
        }
        drop(link);
        let (moved, outcome) = self.deck.fill(out);
        self.written += self.step * moved as i64;
        if let Err(error) = outcome {
            lock(&self.link).error = Some(error);
        }
    }

    fn is_idle(&self) -> bool {
        self.deck.is_idle() && lock(&self.link).order.is_none()
    }

    fn queued(&mut self, queued: Time) {
        let (mut link, at, written) = (lock(&self.link), Instant::now(), self.written);
        let position = self.deck.position().filter(|_| link.order.is_none());
        link.reading = position.map(|position| Reading { at, written, queued, position });
    }
}

/// The window's end of the deck.
pub(super) struct Clock {
    link: Arc<Mutex<Link>>,
    /// The playhead as the last frame left it, and the speed that the deck was given.
    playhead: Time,
    speed: f64,
    /// How much of the latest order the picture has been moved by.
    shown: Time,
    /// The latest reading, and for how long it has been the latest.
    reading: Option<Reading>,
    unchanged_for: Duration,
}

impl Clock {
    pub fn new(pump: &Pump, soundtrack: SharedSoundtrack, engine: &Engine) -> Self {
        let link = Arc::<Mutex<Link>>::default();
        let shared = link.clone();
        pump.play(move |step| DeckFeed {
            deck: Deck::new(soundtrack, step),
            link: shared,
            step,
            written: Time::ZERO,
        });
        let (playhead, unchanged_for) = (engine.time(), Duration::ZERO);
        Self { link, playhead, speed: 0.0, shown: Time::ZERO, reading: None, unchanged_for }
    }

    pub fn set_muted(&self, muted: bool) {
        lock(&self.link).is_muted = muted;
    }

    pub fn take_error(&self) -> Option<Error> {
        lock(&self.link).error.take()
    }

    /// Has the deck do what the transport does, and gives the time by which the engine is to
    /// advance: what has been heard since the last call. With `tastes`, a move while paused plays
    /// the frame that it lands on.
    pub fn elapsed(&mut self, engine: &Engine, wall: Duration, tastes: bool) -> Duration {
        let speed = if is_playing(engine) { engine.transport().speed() } else { 0.0 };
        let (from, cycle) = (engine.time(), cycle_of(engine));
        let shared = self.link.clone();
        let mut link = lock(&shared);
        let is_fresh = link.reading.map(|new| new.at) != self.reading.map(|old| old.at);
        self.unchanged_for = if is_fresh { Duration::ZERO } else { self.unchanged_for + wall };
        self.reading = link.reading;

        if speed != self.speed
            || from != self.playhead
            || is_fresh && self.has_strayed(engine, &cycle)
        {
            let taste = engine.frame_rate().time_of(1).max(SHORTEST_TASTE);
            let run = Run { from, speed, patience: PATIENCE, ..Run::default() };
            link.order = Some(match speed == 0.0 {
                true => tastes.then_some(Run { speed: 1.0, limit: Some(taste), ..run }),
                false => Some(run),
            });
            (link.reading, self.reading, self.unchanged_for) = (None, None, Duration::ZERO);
            (self.speed, self.shown) = (speed, Time::ZERO);
        }
        link.cycle = cycle;
        if speed == 0.0 || self.unchanged_for > STALL {
            return wall;
        }
        let Some(Reading { at, written, queued, .. }) = self.reading else { return Duration::ZERO };
        let heard = (written - queued + at.elapsed().into()).min(written).max(self.shown);
        Duration::from_secs_f64(
            (heard - std::mem::replace(&mut self.shown, heard)).as_seconds_f64(),
        )
    }

    /// Notes where the engine has advanced to, so that any other move is known for a jump.
    pub fn settle(&mut self, engine: &Engine) {
        self.playhead = engine.time();
    }

    /// Whether the deck and the engine have parted, as when they go round at different places.
    fn has_strayed(&self, engine: &Engine, cycle: &Option<Range<Time>>) -> bool {
        let Some(Reading { written, position, .. }) = self.reading else { return false };
        let tolerance = TOLERANCE.scaled(self.speed.abs().max(1.0));
        let apart =
            position - (written - self.shown).scaled(self.speed) - engine.time() + tolerance;
        let apart = cycle.as_ref().map_or(apart, |cycle| apart.wrapped(cycle.end - cycle.start));
        let is_at_an_end = engine.is_finished() || engine.time() == Time::ZERO;
        self.speed != 0.0 && !is_at_an_end && !(Time::ZERO..=tolerance * 2).contains(&apart)
    }
}

/// The stretch that the engine's playhead goes round, if it does.
fn cycle_of(engine: &Engine) -> Option<Range<Time>> {
    let (transport, rate) = (engine.transport(), engine.frame_rate());
    let end = engine.length().finite().map(|length| rate.frames_in(length));
    let frames = match transport.repeat() {
        Some(frames) => frames.start..end.map_or(frames.end, |end| frames.end.min(end + 1)),
        None => 0..end.filter(|_| transport.is_looping())?,
    };
    (!frames.is_empty()).then(|| rate.time_of(frames.start)..rate.time_of(frames.end))
}
