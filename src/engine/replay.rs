//! Getting the stage to a frame. Every frame is made by running forward, from the frame before or
//! from a checkpoint, which is why it comes out the same however it was reached.

use super::Engine;
use super::engine::End;
use super::frame_loop::FrameLoop;
use super::history::{INTERVAL, Phase};
use super::transport::{MOST_FRAMES, too_far};
use crate::error::{Error, Result};
use crate::event::Direction;
use crate::stage::Stage;
use crate::stage::playback::EventBuffer;

impl Engine {
    /// Makes `frame` from an earlier one. Frames in between must have had no work but motions.
    /// `goal` is where the playhead is heading, and with `trail` it is about to go on backward.
    fn make_frame(&mut self, frame: u64, goal: u64, trail: bool) {
        self.run_edits((frame, Phase::Prelude));
        self.stage.playback.open_frame(frame, &mut self.stage.scene, &mut self.out);
        self.run_edits((frame, Phase::Within));
        let (Stage { playback, scene, .. }, out) = (&mut self.stage, &mut self.out);
        FrameLoop { playback, scene, out, outer: None }.finish_frame();
        self.frame = frame;
        self.frames_run += 1;
        if !self.direct {
            self.past.keep(&mut self.stage, frame, trail && goal - frame < INTERVAL, goal);
        }
    }

    /// Runs the logged edits that are due by `at`.
    pub(super) fn run_edits(&mut self, at: (u64, Phase)) {
        while let Some(edit) = self.past.take_due(at) {
            let reported =
                std::mem::replace(&mut edit.has_run, true).then(|| self.stage.take_error());
            super::editing::apply(&mut self.stage, edit.at.1, edit.epoch, &mut self.out, |stage| {
                edit.change.make(stage)
            });
            if let Some(earlier) = reported {
                drop(self.stage.take_error());
                earlier.unwrap_or_else(|error| self.stage.fail(error));
            }
        }
    }

    /// Finishes arriving on a whole frame. Events that its late edits cause belong to the next.
    pub(super) fn settle_on_frame(&mut self) {
        self.run_edits((self.frame, Phase::After));
        self.over = self.stage.playback.finished_at();
        if let Some(length) =
            self.over.filter(|_| !self.direct && self.end.is_none() && self.is_finished())
        {
            self.end = Some(End { last_frame: self.frame, length });
        }
    }

    fn make_silently(&mut self, frame: u64, goal: u64, trail: bool) {
        self.out.is_muted = true;
        self.make_frame(frame, goal, trail);
        self.out.is_muted = false;
        self.out.clear();
        self.settle_on_frame();
    }

    pub(super) fn run_silently(&mut self, frame: u64) {
        self.make_silently(frame, frame, false);
    }

    /// Makes `frame` from the one before, and fires its events.
    pub(super) fn run_with_events(&mut self, frame: u64, direction: Direction) {
        self.make_frame(frame, frame, false);
        self.fire(direction);
        self.settle_on_frame();
    }

    /// Takes the stage to exactly `goal`, silently, or as far as the piece goes. It undoes nothing.
    pub(super) fn go_to(&mut self, goal: u64, trail: bool) {
        let behind = (goal, false) < (self.frame, self.is_between_frames());
        if self.direct {
            return self.jump_to(goal, behind);
        }
        if behind || self.past.nearest(goal).is_some_and(|nearest| nearest > self.frame) {
            self.out.clear();
            match self.past.restore(&mut self.stage, Some(goal)) {
                Some(frame) => {
                    self.frame = frame;
                    self.settle_on_frame();
                }
                None => self.make_silently(0, goal, trail),
            }
        }
        let limit = self.frames_run + MOST_FRAMES;
        while self.frame < goal && !self.is_finished() {
            if self.frames_run > limit {
                return self.stage.fail(too_far());
            }
            let work = self.frame_rate().frames_in(self.stage.playback.next_work());
            let next = work.min(self.past.next_edit_frame()).clamp(self.frame + 1, goal);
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
                self.past.restore(&mut self.stage, None);
            }
        }
        self.run_with_events(frame, direction);
    }

    /// Prepares to go back to `frame`: later edits are undone, if history reaches that far.
    pub(super) fn turn_back_to(&mut self, frame: u64) -> Result<()> {
        let earliest = self.earliest_frame();
        if frame > 0 && frame < earliest {
            return Err(Error::Forgotten { frame, earliest });
        }
        if self.past.undo_after(frame) {
            self.forget_future(frame);
        }
        if !self.direct {
            self.past.tidy_after(frame);
        }
        Ok(())
    }

    pub(super) fn forget_future(&mut self, frame: u64) {
        self.end = None;
        self.marks.absorb(&mut self.out.landmarks);
        self.marks.forget_after(frame);
    }

    /// The earliest frame that history reaches. Frame 0 can always be reached as well.
    pub fn earliest_frame(&self) -> u64 {
        if self.direct { 0 } else { self.past.earliest().min(self.frame) }
    }

    /// Whether the frame at or before the playhead can be made again.
    pub(super) fn can_remake_frame(&self) -> bool {
        self.direct || self.frame == 0 || self.past.earliest() <= self.frame + 1
    }

    pub(super) fn is_between_frames(&self) -> bool {
        self.time() > self.frame_rate().time_of(self.frame)
    }

    /// Takes a stage of motions to `goal`. It need not make the frames in between, but it must
    /// start and end every motion on the way. Where those are many, it leaves checkpoints ever
    /// closer to the goal, so that going back from there costs the same however long the piece is.
    fn jump_to(&mut self, goal: u64, behind: bool) {
        if behind && self.stage.playback.retreat(self.frame_rate().time_of(goal)) {
            self.out.clear();
            self.frame = goal;
            return self.settle_on_frame();
        }
        if behind || self.past.nearest(goal).is_some_and(|nearest| nearest > self.frame) {
            self.out.clear();
            match self.past.restore(&mut self.stage, Some(goal)) {
                Some(frame) => self.frame = frame,
                None => self.run_silently(0),
            }
            self.settle_on_frame();
        }
        while self.frame < goal {
            let is_quiet = self.stage.playback.next_work() > self.frame_rate().time_of(goal);
            let left = if is_quiet || self.is_finished() { 0 } else { (goal - self.frame) / 2 };
            self.run_silently(goal - left);
            if left > 0 && self.stage.playback.take_checkpoint_due() {
                self.past.keep_shortcut(&mut self.stage, self.frame, goal);
            }
        }
    }

    /// Runs a copy of the stage on to its end, if that comes by frame `limit`.
    pub(super) fn find_end(&mut self, limit: u64) -> Result<Option<End>> {
        let (mut stage, mut frame, mut out) =
            (self.stage.fork(), self.frame, EventBuffer::default());
        out.is_muted = true;
        let mut over = self.over;
        while over.is_none() && frame < limit {
            frame = self.frame_rate().frames_in(stage.playback.next_work()).clamp(frame + 1, limit);
            let Stage { playback, scene, .. } = &mut stage;
            playback.open_frame(frame, scene, &mut out);
            FrameLoop { playback, scene, out: &mut out, outer: None }.finish_frame();
            stage.take_error()?;
            over = stage.playback.finished_at();
        }
        self.out.landmarks.append(&mut out.landmarks);
        Ok(over.map(|length| End { last_frame: frame, length }))
    }
}
