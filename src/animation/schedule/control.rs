//! Pausing, cutting and restarting animations from outside.

use super::motions::forget;
use super::queue::Due;
use super::step::{Kind, NONE, Status};
use super::{Outbox, Schedule};
use crate::animation::FrameState;
use crate::animation::erased::Notice;
use crate::event::AnimationId;
use crate::scene::Scene;
use crate::time::{Length, Time};

/// Something done to a played animation from outside.
#[derive(Clone, Copy)]
pub(crate) enum Control {
    Pause,
    Resume,
    /// Whether a layer or folder around it is paused.
    LayerPaused(bool),
    Rewind,
    Cancel,
    SetLength(Time),
}

impl Schedule {
    /// Carries out `control` at the clock's time. An animation that is gone is passed over.
    pub fn control(
        &mut self,
        id: AnimationId,
        control: Control,
        scene: &mut Scene,
        out: &mut Outbox,
    ) {
        let Some(root) = self.track(id).map(|track| track.root).filter(|&root| root != NONE) else {
            return;
        };
        let (slot, now) = (id.slot, self.state.clock);
        let track = &mut self.tracks[slot];
        let (held, layer_held, finished) = (track.held, track.layer_held, track.finished);
        // The other controls find the track running, and it is paused again afterwards.
        match control {
            Control::Pause => track.held = true,
            Control::LayerPaused(paused) => track.layer_held = paused,
            Control::Resume => track.held = false,
            _ => (track.held, track.layer_held) = (false, false),
        }
        self.follow_holds(slot, scene);
        match control {
            Control::Pause | Control::LayerPaused(_) => return,
            Control::Resume => return self.wake(root, scene, out),
            Control::Cancel | Control::SetLength(_) if finished => {}
            Control::Cancel => {
                self.halt(root, now, scene, out);
                self.finish_track(slot, now);
            }
            Control::SetLength(length) => self.set_length(slot, length, scene),
            Control::Rewind => self.rewind(slot, now, scene, out),
        }
        (self.tracks[slot].held, self.tracks[slot].layer_held) = (held, layer_held);
        self.follow_holds(slot, scene);
    }

    /// Ends every wait for a key.
    pub fn proceed(&mut self, scene: &Scene, out: &mut Outbox) {
        for step in std::mem::take(&mut self.lists.keys) {
            self.complete(step, self.state.clock, scene, out);
        }
    }

    pub fn set_least_length(&mut self, least: Time) {
        self.state.least = least;
    }

    /// Works out again when the whole will end, after controls have moved the ends of tracks.
    pub fn review_horizon(&mut self) {
        let ends = (0..self.tracks.len() as u32).map(|slot| match &self.tracks[slot] {
            track if track.paused.is_some() && track.end != Length::Endless => Length::Unknown,
            track => track.end,
        });
        self.state.horizon = ends.fold(self.state.finished_at.into(), Length::with);
        self.state.ends_on_cel = false;
    }

    /// Stops everything in a subtree at `time`. Running motions keep their values at that time.
    pub(super) fn halt(&mut self, top: u32, time: Time, scene: &mut Scene, out: &mut Outbox) {
        let mut motions = std::mem::take(&mut self.lists.scratch);
        self.for_each_below(top, |this, step| {
            let record = &mut this.steps[step];
            match &mut record.kind {
                Kind::Motion(_) if record.status == Status::Running => return motions.push(step),
                Kind::Stepper(stepper) => {
                    stepper.looping = false;
                    forget(&mut this.lists.steppers, step);
                }
                Kind::Key => forget(&mut this.lists.keys, step),
                Kind::Repeat { done, .. } => *done = 0,
                _ => {}
            }
            this.retire(step, time, scene, out);
        });
        self.sort_by_start(&mut motions);
        for step in motions.drain(..) {
            self.end_motion(step, time, scene, out);
            self.retire(step, time, scene, out);
        }
        self.lists.scratch = motions;
    }

    /// Starts an animation again on the next frame, for a schedule that has no engine.
    pub(in crate::animation) fn rewind_for_next_frame(
        &mut self,
        id: AnimationId,
        scene: &mut Scene,
    ) {
        self.rewind(id.slot, self.upcoming(scene), scene, &mut Outbox::default());
    }

    fn rewind(&mut self, slot: u32, start: Time, scene: &mut Scene, out: &mut Outbox) {
        let root = self.tracks[slot].root;
        self.halt(root, self.state.clock, scene, out);
        self.lists.edits.retain(|&edit| self.steps[edit].track != slot);
        self.reset(root, scene);
        let track = &mut self.tracks[slot];
        self.state.unfinished += usize::from(std::mem::take(&mut track.finished));
        track.end = Length::from(start).then(track.length);
        track.late_start = Some(start).filter(|&start| start <= self.state.since);
        self.queue_start(root, start);
    }

    fn set_length(&mut self, slot: u32, length: Time, scene: &Scene) {
        let (mut root, now) = (self.tracks[slot].root, self.state.clock);
        let (start, order) = (self.steps[root].start, self.steps[root].order);
        match &mut self.steps[root].kind {
            Kind::Stepper(stepper) => {
                stepper.plan.length = length.into();
                self.tracks[slot].own.count =
                    stepper.last_number(scene.frame_rate()).map(|last| last + 1);
            }
            kind => {
                if !matches!(kind, Kind::Limit { .. }) {
                    let child = root;
                    root = self.new_step(Kind::Sequence, slot, NONE, order);
                    (self.steps[child].parent, self.tracks[slot].root) = (root, root);
                    let record = &mut self.steps[root];
                    (record.first_child, record.start, record.status) =
                        (child, start, Status::Running);
                }
                let record = &mut self.steps[root];
                record.kind = Kind::Limit { length, holds: true };
                record.ticket = record.ticket.wrapping_add(1);
                match record.status {
                    Status::Queued => self.queue(root, start, Due::Start),
                    _ => self.queue(root, now.max(start + length), Due::Cut),
                }
            }
        }
        let track = &mut self.tracks[slot];
        (track.length, track.end) = (length.into(), now.max(start + length).into());
    }

    /// Lets the steppers below `top` that returned `Pause` go on.
    fn wake(&mut self, top: u32, scene: &mut Scene, out: &mut Outbox) {
        if self.tracks[self.steps[top].track].paused.is_some() {
            return;
        }
        let due = self.state.frame + u64::from(self.state.since == self.state.clock);
        self.for_each_below(top, |this, step| {
            if this.steps[step].status != Status::Resting {
                return;
            }
            this.steps[step].status = Status::Running;
            this.notify(step, Notice::Resume, scene);
            let returning = this.stepper_mut(step).is_some_and(|stepper| stepper.returning);
            let onward = if returning { FrameState::Previous } else { FrameState::Next };
            this.obey(step, onward, scene, out);
            if this.steps[step].is_active()
                && let Some(stepper) = this.stepper_mut(step)
            {
                stepper.due = due;
                this.enter_steppers(step);
            }
        });
    }

    /// Pauses or resumes a track, as its holds now ask.
    fn follow_holds(&mut self, slot: u32, scene: &mut Scene) {
        let (now, frame) = (self.state.clock, self.state.frame);
        let track = &mut self.tracks[slot];
        let root = track.root;
        match (track.paused, !track.finished && (track.held || track.layer_held)) {
            (None, true) => {
                track.paused = Some((now, frame));
                self.for_each_below(root, |this, step| this.suspend(step, scene));
            }
            (Some((time, paused_frame)), false) => {
                track.paused = None;
                track.end = Length::from(now - time).then(track.end);
                let first = self.sweep();
                self.for_each_below(root, |this, step| {
                    this.revive(step, now - time, frame - paused_frame, scene)
                });
                self.restore_order(first);
            }
            _ => {}
        }
    }

    fn suspend(&mut self, step: u32, scene: &mut Scene) {
        let record = &mut self.steps[step];
        record.ticket = record.ticket.wrapping_add(1);
        if !record.is_active() {
            return;
        }
        match record.kind {
            Kind::Motion(_) => self.leave_running(step, self.state.clock),
            Kind::Stepper(_) => forget(&mut self.lists.steppers, step),
            Kind::Key => forget(&mut self.lists.keys, step),
            Kind::Instant(_) => forget(&mut self.lists.edits, step),
            _ => {}
        }
        self.notify(step, Notice::Pause, scene);
    }

    /// Takes a suspended step up again, `gap` and `frames` later.
    fn revive(&mut self, step: u32, gap: Time, frames: u64, scene: &mut Scene) {
        let record = &mut self.steps[step];
        record.start += gap;
        let start = record.start;
        match (record.status, &mut record.kind) {
            (Status::Idle | Status::Resting, _) => return,
            (Status::Queued, _) => return self.queue(step, start, Due::Start),
            (_, Kind::Motion(_)) => self.enter_running(step),
            (_, Kind::Stepper(stepper)) => {
                stepper.due += frames;
                self.enter_steppers(step);
            }
            (_, Kind::Key) => self.lists.keys.push(step),
            (_, Kind::Instant(_)) => self.lists.edits.push(step),
            (_, Kind::Parallel { remaining, end, .. }) => {
                *end += gap;
                if let (0, end) = (*remaining, *end) {
                    self.queue(step, end, Due::End);
                }
            }
            (_, &mut Kind::Limit { length, .. }) => {
                self.queue(step, self.state.clock.max(start + length), Due::Cut);
            }
            _ => {}
        }
        self.notify(step, Notice::Resume, scene);
    }
}
