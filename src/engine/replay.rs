//! Getting the stage to a frame. Every frame is made by running forward, from the frame before or
//! from a checkpoint, which is why it comes out the same however it was reached.

use super::Engine;
use super::engine::End;
use super::history::{INTERVAL, Phase};
use crate::animation::Outbox;
use crate::error::{Error, Result};
use crate::event::Direction;

impl Engine {
    /// Makes `frame` from an earlier one. Frames in between must have had no work but motions.
    /// `goal` is where the playhead is heading, and with `trail` it is about to go on backward.
    fn make_frame(&mut self, frame: u64, goal: u64, trail: bool) {
        self.run_edits((frame, Phase::Prelude));
        self.stage.open_frame(frame, &mut self.out);
        self.run_edits((frame, Phase::Within));
        self.stage.act(&mut self.out);
        self.stage.close_frame(&mut self.out);
        self.frame = frame;
        self.frames_run += 1;
        if !self.direct {
            self.record.keep(&mut self.stage, frame, trail && goal - frame < INTERVAL, goal);
        }
    }

    /// Runs the logged edits that are due by `at`.
    pub(super) fn run_edits(&mut self, at: (u64, Phase)) {
        while let Some(edit) = self.record.take_due(at) {
            let reported =
                std::mem::replace(&mut edit.has_run, true).then(|| self.stage.take_error());
            super::editing::apply(
                &mut self.stage,
                edit.at.1,
                edit.epoch,
                &mut self.out,
                &edit.change,
            );
            if let Some(earlier) = reported {
                drop(self.stage.take_error());
                earlier.unwrap_or_else(|error| self.stage.fail(error));
            }
        }
    }

    /// Finishes arriving on a whole frame. Events that its late edits cause belong to the next.
    pub(super) fn settle_on_frame(&mut self) {
        self.run_edits((self.frame, Phase::After));
        self.over = self.stage.schedule().finished_at();
        if let Some(length) =
            self.over.filter(|_| !self.direct && self.end.is_none() && self.is_finished())
        {
            self.end = Some(End { last_frame: self.frame, length });
        }
    }

    fn make_silently(&mut self, frame: u64, goal: u64, trail: bool) {
        self.out.muted = true;
        self.make_frame(frame, goal, trail);
        self.out.muted = false;
        self.out.clear();
        self.settle_on_frame();
    }

    pub(super) fn run_silently(&mut self, frame: u64) {
        self.make_silently(frame, frame, false);
    }

    /// Makes `frame` from the one before, and fires its events.
    pub(super) fn run_aloud(&mut self, frame: u64, direction: Direction) {
        self.make_frame(frame, frame, false);
        self.fire(direction);
        self.settle_on_frame();
    }

    /// Takes the stage to exactly `goal`, silently, or as far as the piece goes. It undoes nothing.
    pub(super) fn go_to(&mut self, goal: u64, trail: bool) {
        let behind = (goal, false) < (self.frame, self.is_between_frames());
        if self.direct {
            if !behind && goal > self.frame {
                self.run_silently(goal);
            } else if behind && self.stage.retreat(goal) {
                self.out.clear();
                self.frame = goal;
                self.settle_on_frame();
            } else if behind {
                self.record.restore(&mut self.stage, None, true);
                self.run_silently(goal);
            }
            return;
        }
        if behind || self.record.nearest(goal).is_some_and(|nearest| nearest > self.frame) {
            self.out.clear();
            match self.record.restore(&mut self.stage, Some(goal), false) {
                Some(frame) => {
                    self.frame = frame;
                    self.settle_on_frame();
                }
                None => self.make_silently(0, goal, trail),
            }
        }
        while self.frame < goal && !self.is_finished() {
            let work = self.frame_rate().frames_in(self.stage.schedule().next_work());
            let next = work.min(self.record.next_edit_frame()).clamp(self.frame + 1, goal);
            self.make_silently(next, goal, trail);
        }
        self.run_edits((self.frame + 1, Phase::Prelude));
    }

    /// Enters `frame` from wherever the playhead is, and fires its events.
    pub(super) fn enter(&mut self, frame: u64, direction: Direction) {
        match frame.checked_sub(1) {
            Some(before) => self.go_to(before, direction == Direction::Backward),
            None => {
                self.out.clear();
                self.record.restore(&mut self.stage, None, self.direct);
            }
        }
        self.run_aloud(frame, direction);
    }

    /// Prepares to go back to `frame`: later edits are undone, if history reaches that far.
    pub(super) fn turn_back_to(&mut self, frame: u64) -> Result<()> {
        let earliest = self.earliest_frame();
        if frame > 0 && frame < earliest {
            return Err(Error::Forgotten { frame, earliest });
        }
        if self.record.undo_after(frame) {
            self.forget_future(frame);
        }
        self.record.tidy_after(frame);
        Ok(())
    }

    pub(super) fn forget_future(&mut self, frame: u64) {
        self.end = None;
        self.marks.absorb(&mut self.out.landmarks);
        self.marks.forget_after(frame);
    }

    /// The earliest frame that history reaches. Frame 0 can always be reached as well.
    pub fn earliest_frame(&self) -> u64 {
        if self.direct { 0 } else { self.record.earliest().min(self.frame) }
    }

    /// Whether the frame at or before the playhead can be made again.
    pub(super) fn can_remake_frame(&self) -> bool {
        self.direct || self.frame == 0 || self.record.earliest() <= self.frame + 1
    }

    pub(super) fn is_between_frames(&self) -> bool {
        self.time() > self.frame_rate().time_of(self.frame)
    }

    /// Runs a copy of the stage on to its end, if that comes by frame `limit`.
    pub(super) fn scout(&mut self, limit: u64) -> Result<Option<End>> {
        let (mut stage, mut frame, mut out) =
            (self.stage.snapshot(), self.frame, Outbox::default());
        out.muted = true;
        let mut over = self.over;
        while over.is_none() && frame < limit {
            frame =
                self.frame_rate().frames_in(stage.schedule().next_work()).clamp(frame + 1, limit);
            stage.open_frame(frame, &mut out);
            stage.act(&mut out);
            stage.close_frame(&mut out);
            stage.take_error()?;
            over = stage.schedule().finished_at();
        }
        self.out.landmarks.append(&mut out.landmarks);
        Ok(over.map(|length| End { last_frame: frame, length }))
    }
}
