//! The remote control: what each button does to an engine.

use std::time::Duration;

use super::action::Button;
use super::bookmark::Bookmark;
use super::hud::Readout;
use super::slides::Steps;
use crate::engine::{Engine, Mark, PlayState};
use crate::error::Result;
use crate::sound::EDGE_SIGNAL;
use crate::time::{Length, Time};

/// The slowest and the fastest that the keys go.
const SPEEDS: [f64; 2] = [1.0 / 16.0, 32.0];
/// How far ahead a piece with steppers is run to find its end, in seconds.
const MEASURED: i64 = 60;
/// The length of the bar of a piece with no known end, at first, in seconds.
const FIRST_SPAN: i64 = 10;

#[derive(Debug, Default)]
pub(super) struct Remote {
    /// A, until B is set.
    pub point_a: Option<u64>,
    pub steps: Steps,
}

pub(super) fn is_playing(engine: &Engine) -> bool {
    engine.transport().state() == PlayState::Playing
}

/// Plays on at the speed that it had.
pub(super) fn resume(engine: &mut Engine) -> Result<()> {
    engine.set_speed(engine.transport().speed())
}

pub(super) fn last_frame(engine: &Engine) -> Option<u64> {
    engine.frame_count().map(|count| count.saturating_sub(1))
}

fn frames_in(engine: &Engine, seconds: i64) -> u64 {
    engine.frame_rate().frames_in(Time::millis(1000 * seconds))
}

/// Seeks the frame nearest to `frame` that the piece has and its history reaches.
pub(super) fn go_to(engine: &mut Engine, frame: u64) -> Result<()> {
    let frame = frame.min(last_frame(engine).unwrap_or(frame));
    engine.seek_frame(frame.max(engine.earliest_frame()))
}

/// Lets time pass. Rewinding stops where there is nothing earlier, and so does the piece at its
/// end, unless it is `live` and may yet be given more to do.
pub(super) fn advance(engine: &mut Engine, elapsed: Duration, live: bool) -> Result<()> {
    if !is_playing(engine) {
        return Ok(());
    }
    let before = engine.time();
    engine.advance(elapsed)?;
    let stuck = engine.time() == before && !elapsed.is_zero() && engine.transport().speed() != 0.0;
    if stuck && !live && (engine.transport().speed() < 0.0 || engine.is_finished()) {
        engine.play();
        engine.pause()?;
    }
    Ok(())
}

impl Remote {
    pub fn press(&mut self, engine: &mut Engine, button: Button) -> Result<()> {
        let (frame, speed) = (engine.frame(), engine.transport().speed());
        let pace = |factor: f64| (speed.abs() * factor).clamp(SPEEDS[0], SPEEDS[1]).copysign(speed);
        match button {
            Button::PlayPause if is_playing(engine) => return engine.pause(),
            Button::PlayPause => {
                if engine.is_finished() && !engine.transport().is_looping() {
                    go_to(engine, 0)?;
                }
                // Slow motion outlasts a pause, but rewinding and fast-forward do not.
                return engine.set_speed(if speed > 0.0 { speed.min(1.0) } else { 1.0 });
            }
            Button::Pause => return engine.pause(),
            Button::Stop => {
                engine.play();
                return engine.stop();
            }
            Button::FastForward => engine.fast_forward(),
            Button::Rewind => engine.rewind(),
            Button::Slower => return engine.set_speed(pace(0.5)),
            Button::Faster => return engine.set_speed(pace(2.0)),
            Button::NormalSpeed => engine.play(),
            Button::StepForward => return engine.step_forward(),
            Button::StepBack => return engine.step_back(),
            Button::SkipForward => return go_to(engine, frame + frames_in(engine, 1)),
            Button::SkipBack => return go_to(engine, frame.saturating_sub(frames_in(engine, 1))),
            Button::NextChapter => return engine.next_chapter(),
            Button::PreviousChapter => return engine.previous_chapter(),
            Button::Start => return go_to(engine, 0),
            Button::End => return self.go_to_end(engine),
            Button::Repeat => return self.cycle_repeat(engine),
            Button::Loop => engine.set_looping(!engine.transport().is_looping()),
            Button::Continue => return self.steps.take(engine),
            Button::PreviousStep => return self.steps.undo(engine),
        }
        Ok(())
    }

    /// Pauses on the last frame, or if there is none, goes to the end of the bar.
    fn go_to_end(&self, engine: &mut Engine) -> Result<()> {
        if engine.length() == Length::Unknown && !engine.stage().is_waiting() {
            engine.measure(engine.frame() + frames_in(engine, MEASURED))?;
        }
        engine.pause()?;
        go_to(engine, last_frame(engine).unwrap_or_else(|| grown_span(engine, 0)))
    }

    fn cycle_repeat(&mut self, engine: &mut Engine) -> Result<()> {
        let frame = engine.frame();
        match self.point_a.take() {
            Some(a) => engine.set_repeat(Some(a.min(frame)..a.max(frame) + 1)),
            None if engine.transport().repeat().is_some() => engine.set_repeat(None),
            None => {
                self.point_a = Some(frame);
                Ok(())
            }
        }
    }

    /// Gives a new engine the settings of the one that it replaces, and if it is the `same` clip,
    /// the playhead too.
    pub fn hand_over(&mut self, old: &Engine, new: &mut Engine, same: bool) -> Result<()> {
        if same {
            return Bookmark::new(self, old).restore(new).map(|remote| *self = remote);
        }
        let speed = old.transport().speed();
        *self = Self::default();
        new.set_looping(old.transport().is_looping());
        new.set_speed(if speed > 0.0 { speed.min(1.0) } else { 1.0 })
    }

    /// Brings the read-out up to date. With `hold_span`, the bar does not grow under the mouse.
    pub fn read(&self, engine: &Engine, readout: &mut Readout, hold_span: bool) {
        let (transport, last) = (engine.transport(), last_frame(engine));
        let named = |marks: &[Mark], known: &mut Vec<(u64, String)>| {
            // The waveform shows where the sounds are.
            let shown = || marks.iter().filter(|mark| mark.name() != EDGE_SIGNAL);
            let pairs = || shown().map(|mark| (mark.frame(), mark.name()));
            if !pairs().eq(known.iter().map(|(frame, name)| (*frame, name.as_str()))) {
                *known = pairs().map(|(frame, name)| (frame, name.to_owned())).collect();
            }
        };
        named(engine.chapters(), &mut readout.chapters);
        named(engine.markers(), &mut readout.marks);
        readout.span = match last {
            Some(last) => last,
            None if hold_span => readout.span,
            None => grown_span(engine, readout.span),
        };
        (readout.frame, readout.last, readout.rate) = (engine.frame(), last, engine.frame_rate());
        readout.position = engine.time().as_seconds_f64() * readout.rate.fps();
        (readout.playing, readout.speed) = (is_playing(engine), transport.speed());
        (readout.looping, readout.waiting) = (transport.is_looping(), engine.stage().is_waiting());
        let repeat = transport.repeat().map(|frames| (frames.start, Some(frames.end - 1)));
        readout.repeat = self.point_a.map(|a| (a, None)).or(repeat);
    }
}

/// The length of a bar that has no end: at least `so_far`, and doubled until it holds the playhead
/// and the chapters.
fn grown_span(engine: &Engine, so_far: u64) -> u64 {
    let reach = engine.chapters().last().map_or(0, Mark::frame).max(engine.frame());
    let first = frames_in(engine, FIRST_SPAN).max(1);
    first.saturating_mul((reach.max(so_far).div_ceil(first)).next_power_of_two())
}
