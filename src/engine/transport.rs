//! The DVD-style controls.

use std::ops::Range;

use super::Engine;
use super::callbacks::Command;
use crate::error::{Error, Result};
use crate::event::Direction;
use crate::time::{FrameRate, Length, Time};

const TOP_SPEED: f64 = 32.0;
/// The most frames that one call makes one by one: 103 days at 30 a second.
pub(super) const MOST_FRAMES: u64 = 1 << 28;
/// Half of all the time that there is, which leaves room to add to it.
const LATEST: Time = Time::from_ticks(i64::MAX / 2);

pub(super) fn too_far() -> Error {
    let problem = format!("is over {MOST_FRAMES} frames away, each of which would have to be made");
    Error::invalid("the time to go to", problem)
}

/// Whether the playhead moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlayState {
    /// It moves at the transport's speed, as far as the piece goes.
    Playing,
    /// It stays where it is.
    Paused,
    /// It is at the start, and playing will enter frame 0 afresh.
    Stopped,
}

/// The settings of an engine's transport. The commands that change them are methods of [`Engine`].
#[derive(Clone, Debug, PartialEq)]
pub struct Transport {
    state: PlayState,
    speed: f64,
    looping: bool,
    repeat: Option<Range<u64>>,
}

impl Default for Transport {
    fn default() -> Self {
        Self { state: PlayState::Playing, speed: 1.0, looping: false, repeat: None }
    }
}

impl Transport {
    /// Whether it plays.
    pub fn state(&self) -> PlayState {
        self.state
    }

    /// How fast it plays; negative is backward.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Whether the end of the piece leads to its start.
    pub fn is_looping(&self) -> bool {
        self.looping
    }

    /// The frames of the A–B repeat, from A up to but not B.
    pub fn repeat(&self) -> Option<Range<u64>> {
        self.repeat.clone()
    }

    pub(super) fn at_rate(&self, old: FrameRate, new: FrameRate) -> Self {
        let convert = |frame| new.frames_in(old.time_of(frame));
        let repeat = self.repeat().map(|frames| convert(frames.start)..convert(frames.end));
        Self { repeat: repeat.filter(|frames| !frames.is_empty()), ..*self }
    }
}

impl Engine {
    /// The transport's settings.
    pub fn transport(&self) -> &Transport {
        &self.transport
    }

    /// Lets `elapsed` pass on the host's clock. This is all that a host loop has to call.
    ///
    /// The playhead moves by that times the speed, and every event on the way fires, in order,
    /// over any number of loops. Between frames, motions are at the exact time.
    ///
    /// # Errors
    ///
    /// If `elapsed` is negative or not finite, or an animation or an edit fails on the way.
    pub fn advance(&mut self, elapsed: impl Into<Time>) -> Result<()> {
        let elapsed = elapsed.into().checked("the elapsed time")?;
        if self.transport.state != PlayState::Playing {
            return Ok(());
        }
        self.travel(elapsed.scaled(self.transport.speed), true)
    }

    /// Plays forward at normal speed.
    pub fn play(&mut self) {
        (self.transport.state, self.transport.speed) = (PlayState::Playing, 1.0);
    }

    /// Plays forward, twice as fast as before up to 32×, or at 1× if it was not going forward.
    pub fn fast_forward(&mut self) {
        self.shuttle(1.0);
    }

    /// Plays backward, twice as fast as before up to 32×, or at 1× if it was not going backward.
    /// It shows exactly the frames that playing showed, last first.
    pub fn rewind(&mut self) {
        self.shuttle(-1.0);
    }

    fn shuttle(&mut self, way: f64) {
        let so_far = if self.transport.state == PlayState::Playing {
            self.transport.speed * way
        } else {
            0.0
        };
        let speed = if so_far < 1.0 { 1.0 } else { (so_far * 2.0).min(TOP_SPEED) };
        (self.transport.state, self.transport.speed) = (PlayState::Playing, speed * way);
    }

    /// Plays at any speed: below 1 is slow motion, and below 0 is backward.
    ///
    /// # Errors
    ///
    /// If the speed is not finite.
    pub fn set_speed(&mut self, speed: f64) -> Result<()> {
        if !speed.is_finite() {
            return Err(Error::invalid("the speed", format!("is not finite ({speed})")));
        }
        (self.transport.state, self.transport.speed) = (PlayState::Playing, speed);
        Ok(())
    }

    /// Stops the playhead on a whole frame: the one that it is in, or the next if an edit is
    /// waiting for that or history is off.
    ///
    /// # Errors
    ///
    /// If it has to go on to the next frame, and an animation or an edit fails there.
    pub fn pause(&mut self) -> Result<()> {
        if self.transport.state == PlayState::Playing {
            self.transport.state = PlayState::Paused;
        }
        if self.past.has_edits_ahead() || (self.is_between_frames() && !self.can_remake_frame()) {
            return self.travel(self.to_next_frame(), false);
        }
        self.go_to(self.frame, false);
        self.finish_call()
    }

    /// Goes back to the start and waits there, undoing every edit.
    ///
    /// # Errors
    ///
    /// If an animation fails on frame 0.
    pub fn stop(&mut self) -> Result<()> {
        if self.past.undo_all() {
            self.forget_future(0);
        }
        self.past.restore(&mut self.stage, None);
        if !self.direct && self.stage.playback.is_seekable() {
            self.direct = true;
            self.past.start_over(self.stage.snapshot(false));
        }
        self.run_silently(0);
        (self.transport.state, self.unentered) = (PlayState::Stopped, true);
        self.finish_call()
    }

    /// Sets whether the end of the piece leads to its start, and the start back to its end.
    pub fn set_looping(&mut self, looping: bool) {
        self.transport.looping = looping;
    }

    /// Repeats the frames from A up to but not B, or with `None` stops doing so.
    ///
    /// # Errors
    ///
    /// If the range is empty.
    pub fn set_repeat(&mut self, frames: Option<Range<u64>>) -> Result<()> {
        if let Some(frames) = frames.as_ref().filter(|frames| frames.is_empty()) {
            return Err(Error::invalid(format!("the repeat {frames:?}"), "has no frames"));
        }
        self.transport.repeat = frames;
        Ok(())
    }

    /// Pauses, and moves on by one frame, whose events fire.
    ///
    /// # Errors
    ///
    /// If an animation or an edit fails on that frame.
    pub fn step_forward(&mut self) -> Result<()> {
        self.transport.state = PlayState::Paused;
        self.travel(self.to_next_frame(), true)
    }

    /// Pauses, and moves back by one frame, whose events fire.
    ///
    /// # Errors
    ///
    /// If an animation fails on that frame.
    pub fn step_back(&mut self) -> Result<()> {
        self.transport.state = PlayState::Paused;
        let rate = self.frame_rate();
        let before =
            self.frame.checked_sub(1).map_or(-rate.time_of(1), |before| rate.time_of(before));
        self.travel(before - self.time(), true)?;
        self.pause()
    }

    /// Jumps to `time` without firing events. Beyond the end, the piece holds its end.
    ///
    /// # Errors
    ///
    /// If the time is negative, not finite or out of history's reach, or an animation fails on the
    /// way.
    pub fn seek(&mut self, time: impl Into<Time>) -> Result<()> {
        let mut time = time.into().checked("the time to seek")?;
        let rate = self.frame_rate();
        if let Some(length) = self.length().finite().filter(|_| self.direct) {
            time = time.min(rate.time_of(rate.frames_in(length)));
        }
        let frame = rate.frame_at(time);
        self.check_reach(frame)?;
        if frame < self.frame {
            self.turn_back_to(frame)?;
        } else if time < self.time() && !self.can_remake_frame() {
            return Err(Error::Forgotten { frame, earliest: frame + 1 });
        }
        if frame != self.frame || time < self.time() {
            self.go_to(frame, self.frame.checked_sub(frame) == Some(1));
        }
        if self.frame == frame && !self.is_finished() {
            self.advance_subframe(time);
        }
        self.leave_start();
        self.finish_call()
    }

    /// Jumps to a whole frame without firing events.
    ///
    /// # Errors
    ///
    /// If the frame is out of history's reach, or an animation fails on the way.
    pub fn seek_frame(&mut self, frame: u64) -> Result<()> {
        self.seek(self.frame_rate().time_of(frame))
    }

    /// Moves to `time`, forward or backward, and fires the events on the way. It ignores the
    /// transport's speed, looping and repeat.
    ///
    /// # Errors
    ///
    /// If the time is negative or not finite, or an animation or an edit fails on the way.
    pub fn play_to(&mut self, time: impl Into<Time>) -> Result<()> {
        self.travel(time.into().checked("the time to play to")? - self.time(), false)
    }

    /// Keeps to an outside clock, such as a piece of music's position; call it in place of
    /// [`advance`](Self::advance). Steps forward of up to a second fire their events, a slip back
    /// of under a tenth of a second is taken for jitter and ignored, and anything more is a seek.
    ///
    /// # Errors
    ///
    /// As for [`seek`](Self::seek).
    pub fn follow(&mut self, clock: impl Into<Time>) -> Result<()> {
        let clock = clock.into().checked("the clock to follow")?;
        match clock - self.time() {
            ahead if ahead > Time::millis(1000) || ahead <= Time::millis(-100) => self.seek(clock),
            ahead => self.travel(ahead.max(Time::ZERO), false),
        }
    }

    /// Jumps to the start of the next chapter, if there is one.
    ///
    /// # Errors
    ///
    /// As for [`seek_frame`](Self::seek_frame).
    pub fn next_chapter(&mut self) -> Result<()> {
        let next = self.chapters().iter().map(super::Mark::frame).find(|&frame| frame > self.frame);
        next.map_or(Ok(()), |frame| self.seek_frame(frame))
    }

    /// Jumps to the start of this chapter, or to the one before if it is there already or has
    /// been playing this one for under half a second.
    ///
    /// # Errors
    ///
    /// As for [`seek_frame`](Self::seek_frame).
    pub fn previous_chapter(&mut self) -> Result<()> {
        let playing = self.transport.state == PlayState::Playing;
        let grace = if playing { self.frame_rate().frames_in(Time::millis(500)) } else { 1 };
        let earlier = self
            .chapters()
            .iter()
            .map(super::Mark::frame)
            .rfind(|&frame| frame + grace <= self.frame);
        self.seek_frame(earlier.unwrap_or(0))
    }

    fn to_next_frame(&self) -> Time {
        self.frame_rate().time_of(self.frame + 1) - self.time()
    }

    fn leave_start(&mut self) {
        self.unentered &= self.frame == 0;
        if !self.unentered && self.transport.state == PlayState::Stopped {
            self.transport.state = PlayState::Paused;
        }
    }

    pub(super) fn advance_subframe(&mut self, time: Time) {
        if time > self.time() {
            self.stage.playback.advance(time, &mut self.stage.scene, &mut self.out);
        }
    }

    /// Moves the playhead by `distance`, firing events, and with `wraps` obeying loops and repeats.
    fn travel(&mut self, mut distance: Time, wraps: bool) -> Result<()> {
        let frames = self.frame_rate().frames_in(distance.max(-distance));
        let goes_round = wraps && self.cycle(self.length().finite()).is_some();
        if distance > Time::ZERO || goes_round {
            self.check_distance(frames, goes_round)?;
        }
        self.prepare();
        if self.unentered && distance >= Time::ZERO {
            distance += self.time();
            self.unentered = false;
            self.enter(0, Direction::Forward);
        }
        let travelled = match distance >= Time::ZERO {
            true => self.travel_forward(distance, wraps),
            false => self.travel_backward(-distance, wraps),
        };
        self.leave_start();
        let finished = self.finish_call();
        self.obey_remote().and(travelled).and(finished)
    }

    /// Refuses a frame of an endless piece that would take days to reach, or that time cannot count.
    fn check_reach(&self, frame: u64) -> Result<()> {
        match frame.saturating_sub(self.frame) {
            _ if self.length() == Length::Endless && self.frame_rate().time_of(frame) >= LATEST => {
                Err(Error::invalid(
                    "the time to seek",
                    "is too far into an endless piece to be counted",
                ))
            }
            ahead => self.check_distance(if self.direct { 0 } else { ahead }, false),
        }
    }

    /// Refuses to make so many frames one by one that the call would not return.
    fn check_distance(&self, frames: u64, goes_round: bool) -> Result<()> {
        if frames > MOST_FRAMES && (goes_round || self.length() == Length::Endless) {
            return Err(too_far());
        }
        Ok(())
    }

    fn is_halted(&self) -> bool {
        !self.callbacks.remote.commands.is_empty()
    }

    /// The frames that the playhead goes round, if it does.
    fn cycle(&self, length: Option<Time>) -> Option<Range<u64>> {
        let end = length.map(|length| self.frame_rate().frames_in(length));
        match self.transport.repeat() {
            Some(frames) => Some(frames.start..frames.end.min(end.map_or(u64::MAX, |end| end + 1))),
            None => end.filter(|_| self.transport.looping).map(|end| 0..end),
        }
        .filter(|frames| !frames.is_empty())
    }

    fn travel_forward(&mut self, mut left: Time, wraps: bool) -> Result<()> {
        let limit = self.frames_run + MOST_FRAMES;
        while !self.is_halted() {
            if self.frames_run > limit {
                return Err(too_far());
            }
            let cycle = self.cycle(self.over.filter(|_| self.is_finished())).filter(|_| wraps);
            // A loop's end is its start: the last frame's events fire, and it takes no time.
            let repeats = self.transport.repeat.is_some();
            let wrap_to = |frame| {
                cycle.as_ref().filter(|frames| frame >= frames.end).map(|frames| frames.start)
            };
            if let Some(start) = wrap_to(self.frame).filter(|_| !repeats) {
                self.wrap(start, Direction::Forward)?;
                continue;
            }
            if self.is_finished() && cycle.is_none() {
                break;
            }
            let gap = self.to_next_frame();
            if left < gap {
                self.advance_subframe(self.time() + left);
                break;
            }
            left -= gap;
            match wrap_to(self.frame + 1).filter(|_| repeats) {
                Some(start) => self.wrap(start, Direction::Forward)?,
                None => self.run_with_events(self.frame + 1, Direction::Forward),
            }
        }
        Ok(())
    }

    fn wrap(&mut self, frame: u64, direction: Direction) -> Result<()> {
        if frame <= self.frame {
            self.turn_back_to(frame)?;
        }
        self.enter(frame, direction);
        Ok(())
    }

    fn travel_backward(&mut self, mut left: Time, wraps: bool) -> Result<()> {
        let rate = self.frame_rate();
        // How far the playhead is into its frame.
        let mut into = self.time() - rate.time_of(self.frame);
        while left > into && !self.is_halted() {
            left -= into;
            let cycle = self
                .cycle(self.length().finite())
                .filter(|frames| wraps && self.frame == frames.start);
            let before = match cycle {
                Some(frames) if self.transport.repeat.is_none() => {
                    self.enter(frames.end, Direction::Backward);
                    into = Time::ZERO;
                    // A stepper may have ended the piece sooner than it said.
                    if self.frame == 0 { break } else { continue }
                }
                Some(frames) => frames.end - 1,
                None if self.frame > self.earliest_frame() => self.frame - 1,
                None => {
                    left = into;
                    break;
                }
            };
            self.unentered = false;
            self.wrap(before, Direction::Backward)?;
            into = rate.time_of(before + 1) - rate.time_of(before);
        }
        let time = rate.time_of(self.frame) + (into - left).max(Time::ZERO);
        if time < self.time() && self.can_remake_frame() {
            self.go_to(self.frame, true);
        }
        if !self.is_halted() && !self.is_finished() {
            self.advance_subframe(time);
        }
        Ok(())
    }

    fn obey_remote(&mut self) -> Result<()> {
        std::mem::take(&mut self.callbacks.remote.commands).into_iter().try_for_each(|command| {
            match command {
                Command::Play => self.set_speed(1.0),
                Command::Pause => self.pause(),
                Command::Stop => self.stop(),
                Command::Seek(time) => self.seek(time),
                Command::Speed(speed) => self.set_speed(speed),
            }
        })
    }
}
