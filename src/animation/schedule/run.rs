//! The phases of a frame, and how composites pass time on to their children.

use super::queue::Due;
use super::step::{Kind, NONE, Status};
use super::{Landmark, Outbox, Schedule};
use crate::animation::compose::Instant;
use crate::animation::erased::Notice;
use crate::animation::program::{Actor, Probe, Span};
use crate::event::{AnimationId, Cue, EventKind};
use crate::scene::Scene;
use crate::time::Time;

impl Schedule {
    /// Handles every start and end up to `time`, which may lie between frames.
    pub fn advance(&mut self, time: Time, scene: &mut Scene, out: &mut Outbox) {
        self.state.synced = None;
        while let Some(entry) = self.lists.queue.pop_until(time) {
            if self.steps[entry.step].ticket != entry.ticket {
                continue;
            }
            self.read_ahead();
            self.state.last_change = entry.time();
            match entry.due() {
                Due::Start => self.start(entry.step, scene, out),
                Due::End | Due::Cut => self.end(entry.step, entry.time(), scene, out),
            }
        }
        self.state.clock = time;
        self.report_running_cues(time, out);
        self.sweep_if_cluttered();
    }

    /// Goes back to the whole frame `frame`, at `time`, if nothing has started or ended since.
    pub fn retreat(&mut self, frame: u64, time: Time) -> bool {
        if time < self.state.last_change {
            return false;
        }
        self.unhear_cues(time);
        (self.state.frame, self.state.since, self.state.clock) = (frame, time, time);
        true
    }

    /// Starts on a whole frame.
    pub fn open_frame(&mut self, frame: u64, scene: &Scene) {
        let before = frame.checked_sub(1).map(|before| scene.frame_rate().time_of(before));
        (self.state.frame, self.state.since) = (frame, before.unwrap_or(-Time::TICK));
    }

    /// Whether this frame has edits or steppers to run, or motions that may emit.
    pub fn must_present(&self) -> bool {
        self.state.talkers > 0 || !self.lists.edits.is_empty() || !self.lists.steppers.is_empty()
    }

    /// Runs the frame's edits and steppers, and whatever they hand time on to.
    pub fn act(&mut self, scene: &mut Scene, out: &mut Outbox) {
        loop {
            self.start_late(scene, out);
            let edited = self.run_edits(scene, out);
            let stepped = self.run_steppers(scene, out);
            if !edited && !stepped {
                break;
            }
        }
        self.reclaim();
    }

    /// Ends a whole frame.
    pub fn close_frame(&mut self, scene: &Scene, out: &mut Outbox) {
        for at in 0..out.watched.len() {
            let track = self.track(out.watched[at]).filter(|track| track.paused.is_none());
            if let Some(track) = track.filter(|track| track.subject != NONE) {
                self.report_frames(track.subject, self.state.clock, scene, out);
            }
        }
        self.state.since = self.state.clock;
    }

    /// Runs the frame after the last one completed, for a schedule that has no engine.
    pub(in crate::animation) fn run_next_frame(&mut self, scene: &mut Scene, out: &mut Outbox) {
        let time = self.upcoming(scene);
        self.open_frame(scene.frame_rate().frame_at(time), scene);
        self.advance(time, scene, out);
        self.present(true, scene, out);
        self.act(scene, out);
        self.close_frame(scene, out);
    }

    /// The time of the first frame that has not been completed.
    pub(super) fn upcoming(&self, scene: &Scene) -> Time {
        let rate = scene.frame_rate();
        rate.time_of(rate.frames_in(self.state.since + Time::TICK))
    }

    fn run_edits(&mut self, scene: &mut Scene, out: &mut Outbox) -> bool {
        let any = !self.lists.edits.is_empty();
        for at in 0..self.lists.edits.len() {
            let step = self.lists.edits[at];
            if let Kind::Instant(instant) = &self.steps[step].kind {
                self.perform(instant, self.steps[step].track, self.steps[step].start, scene, out);
            }
            // An edit just before a cut still runs, but leads nowhere.
            if self.steps[step].is_active() {
                self.complete(step, self.steps[step].start, scene, out);
            }
        }
        self.lists.edits.clear();
        any
    }

    pub(super) fn perform(
        &self,
        instant: &Instant,
        track: u32,
        time: Time,
        scene: &mut Scene,
        out: &mut Outbox,
    ) {
        match instant {
            Instant::Edit(edit) => {
                scene.settle();
                edit(scene);
            }
            Instant::Cue(cue) => {
                let animation = self.id_of(track);
                if cue.kind == EventKind::Chapter && !self.state.is_seekable {
                    out.landmarks.push(Landmark {
                        time,
                        animation,
                        cue: cue.clone(),
                        foreseen: false,
                    });
                }
                out.post(time, animation, cue);
            }
        }
    }

    pub(super) fn id_of(&self, slot: u32) -> AnimationId {
        AnimationId { serial: self.tracks[slot].serial, slot }
    }

    pub(super) fn queue(&mut self, step: u32, time: Time, due: Due) {
        let record = &self.steps[step];
        self.lists.queue.push(time, due, record.order, step, record.ticket);
    }

    pub(super) fn queue_start(&mut self, step: u32, time: Time) {
        let record = &mut self.steps[step];
        (record.status, record.start) = (Status::Queued, time);
        self.queue(step, time, Due::Start);
    }

    fn start(&mut self, step: u32, scene: &mut Scene, out: &mut Outbox) {
        let record = &mut self.steps[step];
        record.status = Status::Running;
        let (time, track, child) = (record.start, record.track, record.first_child);
        let (next, offset) = (record.next, record.offset);
        let again = match &record.kind {
            Kind::Stepper(stepper) => stepper.looping,
            Kind::Repeat { done, .. } => *done > 0,
            _ => false,
        };
        if record.is_subject {
            self.tracks[track].subject = step;
        }
        if record.is_chained && next != NONE && !again {
            self.queue_start(next, time - offset + self.steps[next].offset);
        }
        match &mut self.steps[step].kind {
            Kind::Motion(_) => return self.start_motion(step, scene, out),
            Kind::Stepper(_) => return self.start_stepper(step, scene, out),
            Kind::Key => return self.lists.keys.push(step),
            Kind::Instant(instant) if matches!(**instant, Instant::Edit(_)) => {
                return self.lists.edits.push(step);
            }
            Kind::Instant(instant) => {
                let instant = instant.clone();
                self.perform(&instant, track, time, scene, out);
            }
            Kind::Prime(motions) => {
                let motions = motions.clone();
                self.sync(None, time, scene);
                for &(actor, end) in &*motions {
                    if let Some(actor) = &mut self.actors[actor] {
                        actor.begin(scene);
                        actor.show(end, scene, None);
                    }
                }
            }
            Kind::Parallel { count, remaining, least, end } => {
                (*remaining, *end) = (*count, time + *least);
                if child == NONE {
                    let end = *end;
                    return self.queue(step, end, Due::End);
                }
            }
            Kind::Repeat { .. } if again => {
                out.post(time, self.id_of(track), &Cue::bare(EventKind::Looped));
                self.reset(child, scene);
            }
            &mut Kind::Limit { length, .. } => self.queue(step, time + length, Due::Cut),
            Kind::Repeat { .. } | Kind::Sequence | Kind::Named(_) => {}
        }
        match child {
            NONE => self.complete(step, time, scene, out),
            _ => self.queue_start(child, time + self.steps[child].offset),
        }
    }

    fn end(&mut self, step: u32, time: Time, scene: &mut Scene, out: &mut Outbox) {
        match self.steps[step].kind {
            Kind::Motion(_) => self.end_motion(step, time, scene, out),
            Kind::Limit { .. } => self.halt(self.steps[step].first_child, time, scene, out),
            _ => {}
        }
        self.complete(step, time, scene, out);
    }

    /// Tells the ancestors that `step` has ended, and that what follows starts at `handoff`.
    pub(super) fn complete(
        &mut self,
        mut step: u32,
        mut handoff: Time,
        scene: &Scene,
        out: &mut Outbox,
    ) {
        // A stepper that stops on this frame may hand off to the next; it has still ended now.
        let present = self.state.last_change.max(self.state.clock);
        loop {
            let now = handoff.min(present);
            self.retire(step, now, scene, out);
            let (parent, next, track) =
                (self.steps[step].parent, self.steps[step].next, self.steps[step].track);
            if parent == NONE {
                let name = self.tracks[track].name.clone();
                out.post(now, self.id_of(track), &Cue::new(EventKind::Finished, name));
                return self.finish_track(track, handoff);
            }
            let record = &mut self.steps[parent];
            match &mut record.kind {
                Kind::Sequence if next != NONE => return self.queue_start(next, handoff),
                Kind::Parallel { remaining, least, end, .. } => {
                    *remaining -= 1;
                    let waits = record.start + *least > handoff;
                    *end = handoff.max(*end);
                    handoff = *end;
                    if *remaining > 0 {
                        return;
                    } else if waits {
                        return self.queue(parent, handoff, Due::End);
                    }
                }
                Kind::Repeat { passes, done } => {
                    *done = done.saturating_add(1);
                    if passes.is_none_or(|passes| *done < passes) {
                        // A pass that took no time would otherwise repeat without end.
                        let stuck = passes.is_none() && handoff <= record.start;
                        let rate = scene.frame_rate();
                        let again =
                            if stuck { rate.time_of(rate.frame_at(present) + 1) } else { handoff };
                        return self.queue_start(parent, again);
                    }
                    *done = 0;
                }
                Kind::Limit { holds: true, .. } => return,
                Kind::Named(name) => {
                    let cue = Cue::part_finished((**name).clone());
                    out.post(now, self.id_of(track), &cue);
                }
                _ => {}
            }
            step = parent;
        }
    }

    /// Marks a step as over, and withdraws whatever it has in the queue.
    pub(super) fn retire(&mut self, step: u32, time: Time, scene: &Scene, out: &mut Outbox) {
        let record = &mut self.steps[step];
        let was_running = std::mem::replace(&mut record.status, Status::Idle) == Status::Running;
        record.ticket = record.ticket.wrapping_add(1);
        if record.is_subject && was_running {
            let track = record.track;
            self.report_frames(step, time, scene, out);
            self.tracks[track].subject = NONE;
        }
    }

    pub(super) fn finish_track(&mut self, slot: u32, time: Time) {
        let track = &mut self.tracks[slot];
        (track.finished, track.end) = (true, time.into());
        if track.is_transient {
            self.lists.spent.push(slot);
        }
        self.state.unfinished -= 1;
        self.state.finished_at = self.state.finished_at.max(time);
    }

    /// Makes a subtree ready for another pass: steppers rewind, and motions hold their first values.
    pub(super) fn reset(&mut self, top: u32, scene: &mut Scene) {
        let mut leaves = std::mem::take(&mut self.lists.scratch);
        self.for_each_below(top, |this, step| {
            leaves.extend(this.steps[step].actor().map(|_| step))
        });
        self.sort_by_start(&mut leaves);
        for step in leaves.drain(..).rev() {
            let record = &self.steps[step];
            let Some(Some(actor)) = record.actor().map(|actor| &mut self.actors[actor]) else {
                continue;
            };
            match &record.kind {
                Kind::Motion(motion) if actor.begun => {
                    actor.show(
                        if motion.backward { motion.length } else { Actor::BEFORE },
                        scene,
                        None,
                    );
                }
                Kind::Stepper(stepper) if actor.begun => {
                    actor.shown = None;
                    if let Some(object) = actor.object().filter(|_| !stepper.plan.backward) {
                        object.notify(Notice::Rewind, scene);
                    }
                }
                _ => {}
            }
        }
        self.lists.scratch = leaves;
        self.state.synced = None;
    }

    pub(super) fn sort_by_start(&self, steps: &mut [u32]) {
        steps.sort_unstable_by_key(|&step| (self.steps[step].start, self.steps[step].order));
    }

    /// Reports the own frames that a track's subject has entered during this frame, up to `time`.
    fn report_frames(&self, step: u32, time: Time, scene: &Scene, out: &mut Outbox) {
        let record = &self.steps[step];
        if out.watched.is_empty() || matches!(record.kind, Kind::Stepper(_)) {
            return;
        }
        let (animation, track) = (self.id_of(record.track), &self.tracks[record.track]);
        let just_started = track.late_start == Some(self.state.since);
        let first = self.state.since + Time::from_ticks((!just_started).into());
        let probe = Probe::Frames(scene.frame_rate(), track.own.cels.as_ref());
        let (length, warp, backward) = match &record.kind {
            Kind::Motion(motion) => (
                motion.length,
                self.actors[motion.actor].as_ref().and_then(Actor::warp),
                motion.backward,
            ),
            _ if record.is_active() => (Time::MAX, None, false),
            _ => (time - record.start, None, false),
        };
        let span = Span::forward(first, time).within(record.start, length);
        let Some(span) = span.filter(|_| out.watches(animation)) else { return };
        let span = if backward { span.mirrored(length) } else { span };
        let found = &mut |at: Time, cue: &Cue| {
            out.post(record.start + if backward { length - at } else { at }, animation, cue);
        };
        match warp {
            Some(warp) => warp.visit(span, probe, found),
            None => probe.frames(span, length, found),
        }
    }
}
