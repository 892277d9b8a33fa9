//! The steps of a piece that waits for keys.
//!
//! Going on from a wait is an edit, which rewinding undoes. Keeping the frames of those edits lets
//! the player go back a step, and take the same steps on another engine.

use std::time::Duration;

use super::remote::{self, is_playing};
use crate::engine::Engine;
use crate::error::Result;
use crate::time::Time;

/// How far ahead of the picture the sound may already have been sent to the device.
const SOUND_LEAD: Time = Time::millis(120);

#[derive(Debug, Default)]
pub(super) struct Steps {
    /// The frames on which the piece was let go on. Each takes effect on the frame after.
    frames: Vec<u64>,
    /// The last of them is still to come.
    is_planned: bool,
    /// The engine's frame when it was last looked at.
    seen: u64,
    /// Sound is being sent to the device ahead of the picture.
    pub sound_leads: bool,
}

impl Steps {
    pub fn frames(&self) -> &[u64] {
        &self.frames
    }

    /// Forgets the steps that the engine has undone by going back.
    pub fn follow(&mut self, engine: &Engine) {
        if engine.frame() < std::mem::replace(&mut self.seen, engine.frame()) {
            self.frames.retain(|&frame| frame < engine.frame());
            self.is_planned = false;
        }
    }

    /// Goes on from a wait. If the sound leads, it does so a moment from now, where the sound has
    /// got to, so that the start of the next step's sound is not lost.
    pub fn take(&mut self, engine: &mut Engine) -> Result<()> {
        self.go_on(engine, self.sound_leads)
    }

    fn go_on(&mut self, engine: &mut Engine, sound_leads: bool) -> Result<()> {
        self.follow(engine);
        let is_repeated = self.frames.last().is_some_and(|&last| last >= engine.frame());
        if !engine.stage().is_waiting() || is_repeated {
            return Ok(());
        }
        if !is_playing(engine) || engine.transport().speed() < 0.0 {
            engine.play();
        } else if sound_leads {
            let then = engine.time() + SOUND_LEAD.scaled(engine.transport().speed());
            self.frames.push(engine.frame_rate().frames_in(then));
            self.is_planned = true;
            return Ok(());
        }
        self.frames.push(engine.frame());
        engine.edit(|stage| stage.proceed())
    }

    /// Goes back to the wait before the last step, or with no step taken, to the start.
    pub fn undo(&mut self, engine: &mut Engine) -> Result<()> {
        self.follow(engine);
        let last = self.frames.pop();
        if std::mem::take(&mut self.is_planned) {
            return Ok(());
        }
        if last == Some(engine.frame()) {
            // Only going back over an edit undoes it.
            engine.seek_frame(engine.frame() + 1)?;
        }
        remote::go_to(engine, last.unwrap_or(0))
    }

    /// Lets time pass, and takes a planned step on its very frame.
    pub fn advance(&mut self, engine: &mut Engine, elapsed: Duration, is_live: bool) -> Result<()> {
        self.follow(engine);
        let mut left = elapsed;
        if let Some(&frame) = self.frames.last().filter(|_| self.is_planned) {
            let speed = if is_playing(engine) { engine.transport().speed() } else { 0.0 };
            let ahead = (engine.frame_rate().time_of(frame) - engine.time()).as_seconds_f64();
            let wait = Duration::try_from_secs_f64(ahead / speed).ok();
            if wait.is_none_or(|wait| wait <= elapsed) {
                if let Some(wait) = wait {
                    engine.play_to(engine.frame_rate().time_of(frame))?;
                    left -= wait;
                }
                (_, self.is_planned) = (self.frames.pop(), false);
                let was_playing = is_playing(engine);
                self.go_on(engine, false)?;
                if !was_playing {
                    engine.pause()?;
                }
            }
        }
        remote::advance(engine, left, is_live)?;
        self.follow(engine);
        Ok(())
    }

    /// Takes steps at these times on a new engine, wherever it is waiting by then.
    pub fn retrace(engine: &mut Engine, times: &[Time]) -> Result<Self> {
        let mut steps = Self::default();
        for &time in times {
            remote::go_to(engine, engine.frame_rate().frames_in(time).max(engine.frame()))?;
            steps.take(engine)?;
        }
        Ok(steps)
    }
}
