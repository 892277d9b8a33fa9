//! Starting, showing and ending motions.

use super::queue::Due;
use super::step::{Kind, MotionStep, NONE};
use super::{Outbox, Schedule};
use crate::animation::program::{Actor, Probe, Span, Warp};
use crate::scene::{NodeId, Scene};
use crate::time::Time;

/// All that presenting a running motion needs, so that the pass over them reads one dense list.
#[derive(Clone, Copy)]
pub(super) struct Running {
    start: Time,
    /// At or before the clock once it is over.
    end: Time,
    actor: u32,
    step: u32,
    backward: bool,
}

impl Running {
    #[inline]
    fn local(&self, time: Time) -> Time {
        if self.backward { self.end - time } else { time - self.start }
    }
}

/// A running motion with cues inside it.
#[derive(Clone, Copy)]
pub(super) struct Cued {
    /// No cue after this time has been reported.
    quiet_since: Time,
    /// It has no cue before this time that is still to be reported.
    quiet_until: Time,
    /// At or before the clock once it is over.
    end: Time,
    step: u32,
}

impl MotionStep {
    fn local(&self, elapsed: Time) -> Time {
        let elapsed = elapsed.min(self.length);
        if self.backward { self.length - elapsed } else { elapsed }
    }
}

impl Schedule {
    fn motion(&self, step: u32) -> Option<(MotionStep, &Actor)> {
        match self.steps[step].kind {
            Kind::Motion(motion) => Some((motion, self.actors[motion.actor].as_ref()?)),
            _ => None,
        }
    }

    fn motion_mut(&mut self, step: u32) -> Option<&mut MotionStep> {
        match &mut self.steps[step].kind {
            Kind::Motion(motion) => Some(motion),
            _ => None,
        }
    }

    /// Lets the running motions write, in order of their starts. They are `heard` on whole frames.
    pub fn present(&mut self, heard: bool, scene: &mut Scene, out: &mut Outbox) {
        if heard && self.state.talkers > 0 {
            return self.present_from(0, scene, out);
        }
        let now = self.state.clock;
        for running in self.lists.running.iter().filter(|running| running.end > now) {
            if let Some(actor) = &mut self.actors[running.actor] {
                actor.show(running.local(now), scene, None);
            }
        }
    }

    fn present_from(&mut self, first: usize, scene: &mut Scene, out: &mut Outbox) {
        let now = self.state.clock;
        for at in first..self.lists.running.len() {
            let running = self.lists.running[at];
            if running.end > now
                && let Some(actor) = &mut self.actors[running.actor]
            {
                actor.show(running.local(now), scene, Some(&mut out.voice));
                out.post_voice(now, self.id_of(self.steps[running.step].track));
            }
        }
    }

    pub(super) fn sweep_if_cluttered(&mut self) {
        if self.state.late_from.is_none() && self.state.ended > 16.max(self.lists.running.len() / 8)
        {
            self.sweep();
        }
    }

    /// Drops the motions that have ended from the running ones, and says how many are left.
    pub(super) fn sweep(&mut self) -> usize {
        let now = self.state.clock;
        if std::mem::take(&mut self.state.ended) > 0 {
            self.lists.running.retain(|running| running.end > now);
        }
        self.lists.running.len()
    }

    /// Starts whatever a stepper or an edit has handed time on to within this frame. Motions that
    /// were already running do not write again, for that would undo the steppers' work.
    pub(super) fn start_late(&mut self, scene: &mut Scene, out: &mut Outbox) {
        if self.lists.queue.next_time() > self.state.clock {
            return;
        }
        let first = self.sweep();
        self.state.late_from = Some(first);
        self.advance(self.state.clock, scene, out);
        self.present_from(first, scene, out);
        self.state.late_from = None;
        self.restore_order(first);
    }

    /// Moves the entries from `first` on to their places among the running motions.
    pub(super) fn restore_order(&mut self, first: usize) {
        let (running, steps) = (&mut self.lists.running, &self.steps);
        let key = |running: &Running| (running.start, steps[running.step].order);
        for at in first..running.len() {
            let place = running[..at].partition_point(|other| key(other) <= key(&running[at]));
            running[place..=at].rotate_right(1);
        }
    }

    /// Brings the running motions that can touch `node`, or all of them, to exactly `time`.
    pub(super) fn sync(&mut self, node: Option<NodeId>, time: Time, scene: &mut Scene) {
        if self.state.synced == Some(time) {
            return;
        }
        if let (Some(node), None) = (node, self.state.late_from) {
            let mut steps = std::mem::take(&mut self.lists.scratch);
            steps.extend(self.on_node(node).chain(self.lists.untargeted.iter().copied()));
            self.sort_by_start(&mut steps);
            steps.drain(..).for_each(|step| self.show(step, time, scene, None));
            self.lists.scratch = steps;
            return;
        }
        self.state.synced = Some(time);
        for running in &self.lists.running[self.state.late_from.unwrap_or(0)..] {
            if running.end > time
                && let Some(actor) = &mut self.actors[running.actor]
            {
                actor.show(running.local(time), scene, None);
            }
        }
    }

    fn on_node(&self, node: NodeId) -> impl Iterator<Item = u32> {
        let some = |step: u32| Some(step).filter(|&step| step != NONE);
        let earlier = move |&step: &u32| match self.steps[step].kind {
            Kind::Motion(motion) => some(motion.earlier_on_node),
            _ => None,
        };
        std::iter::successors(some(self.latest_on_node[node.slot()]), earlier)
    }

    fn show(&mut self, step: u32, time: Time, scene: &mut Scene, out: Option<&mut Outbox>) {
        let record = &self.steps[step];
        let Kind::Motion(motion) = record.kind else { return };
        let Some(actor) = &mut self.actors[motion.actor] else { return };
        let local = motion.local(time - record.start);
        match out.filter(|_| actor.talks) {
            None => actor.show(local, scene, None),
            Some(out) => {
                actor.show(local, scene, Some(&mut out.voice));
                out.post_voice(time, self.id_of(record.track));
            }
        }
    }

    pub(super) fn start_motion(&mut self, step: u32, scene: &mut Scene, out: &mut Outbox) {
        let Some((motion, actor)) = self.motion(step) else { return };
        let time = self.steps[step].start;
        if !actor.begun {
            self.sync(actor.node(), time, scene);
            if let Some(actor) = &mut self.actors[motion.actor] {
                actor.begin(scene);
            }
        }
        if let Some(motion) = self.motion_mut(step) {
            motion.unheard = Time::ZERO;
        }
        if motion.length == Time::ZERO {
            self.show(step, time, scene, Some(out));
            self.report_cues(step, time, out);
            self.state.synced = None;
            return self.complete(step, time, scene, out);
        }
        // It started last, so writing its first value keeps the scene in step at this time.
        if self.state.synced == Some(time) {
            self.show(step, time, scene, None);
        }
        self.enter_running(step);
    }

    /// With `in_turn`, every running motion started no later than this one.
    pub(super) fn enter_running(&mut self, step: u32) {
        let Some((motion, actor)) = self.motion(step) else { return };
        let (node, talks, cued) =
            (actor.node(), actor.talks, actor.warp().is_some_and(Warp::has_cues));
        let start = self.steps[step].start;
        let (end, MotionStep { actor, backward, .. }) = (start + motion.length, motion);
        self.lists.running.push(Running { start, end, actor, step, backward });
        self.queue(step, end, Due::End);
        self.state.talkers += usize::from(talks);
        if cued {
            self.lists.cued.push(Cued { quiet_since: Time::MAX, quiet_until: start, end, step });
        }
        let Some(node) = node else { return self.lists.untargeted.push(step) };
        let earlier = std::mem::replace(&mut self.latest_on_node[node.slot()], step);
        if let Some(motion) = self.motion_mut(step) {
            motion.earlier_on_node = earlier;
        }
    }

    /// Writes a motion's last value, which is its value at `time`, and stops running it.
    pub(super) fn end_motion(
        &mut self,
        step: u32,
        time: Time,
        scene: &mut Scene,
        out: &mut Outbox,
    ) {
        self.show(step, time, scene, Some(out));
        self.report_cues(step, time, out);
        self.leave_running(step, time);
    }

    pub(super) fn leave_running(&mut self, step: u32, time: Time) {
        let Some((motion, actor)) = self.motion(step) else { return };
        let (node, talks, cued) =
            (actor.node(), actor.talks, actor.warp().is_some_and(Warp::has_cues));
        let is_early = time < self.steps[step].start + motion.length;
        if is_early
            && let Some(running) =
                self.lists.running.iter_mut().rfind(|one| one.step == step && one.end > time)
        {
            running.end = -Time::TICK;
        }
        self.state.ended += 1;
        self.state.synced = None;
        self.state.talkers -= usize::from(talks);
        if cued
            && is_early
            && let Some(cued) =
                self.lists.cued.iter_mut().rfind(|one| one.step == step && one.end > time)
        {
            cued.end = -Time::TICK;
        }
        let Some(node) = node else { return forget(&mut self.lists.untargeted, step) };
        let later = self.on_node(node).take_while(|&other| other != step).last();
        match later.and_then(|later| self.motion_mut(later)) {
            Some(later) => later.earlier_on_node = motion.earlier_on_node,
            None => self.latest_on_node[node.slot()] = motion.earlier_on_node,
        }
    }

    /// Reports the cues inside running motions that have been reached by `time`.
    pub(super) fn report_running_cues(&mut self, time: Time, out: &mut Outbox) {
        let mut list = std::mem::take(&mut self.lists.cued);
        list.retain_mut(|cued| {
            if cued.quiet_until <= time && time < cued.end {
                self.report_cues(cued.step, time, out);
                let start = self.steps[cued.step].start;
                let forward = self.motion(cued.step).filter(|(motion, _)| !motion.backward);
                let warp = forward.and_then(|(_, actor)| actor.warp());
                [cued.quiet_since, cued.quiet_until] = warp.map_or([time; 2], |warp| {
                    warp.quiet_around(time - start).map(|edge| start + edge)
                });
            }
            time < cued.end
        });
        self.lists.cued = list;
    }

    /// Makes the cues after `time` unheard again. Nothing has started or ended since then.
    pub(super) fn unhear_cues(&mut self, time: Time) {
        let heard = |cued: &&mut Cued| cued.end > self.state.clock && cued.quiet_since > time;
        for cued in self.lists.cued.iter_mut().filter(heard) {
            (cued.quiet_since, cued.quiet_until) = (time, time);
            let step = &mut self.steps[cued.step];
            if let Kind::Motion(motion) = &mut step.kind {
                motion.unheard = time - step.start + Time::TICK;
            }
        }
    }

    /// Reports the cues inside a motion that have been reached by `time`.
    pub(super) fn report_cues(&mut self, step: u32, time: Time, out: &mut Outbox) {
        let (start, track) = (self.steps[step].start, self.steps[step].track);
        let Some(motion) = self.motion_mut(step) else { return };
        let last = (time - start).min(motion.length);
        let span = Span::forward(std::mem::replace(&mut motion.unheard, last + Time::TICK), last);
        if out.muted || span.first > span.last {
            return;
        }
        let Some((motion, Some(warp))) =
            self.motion(step).map(|(motion, actor)| (motion, actor.warp()))
        else {
            return;
        };
        let span = if motion.backward { span.mirrored(motion.length) } else { span };
        warp.visit(span, Probe::Cues, &mut |at, cue| {
            out.post(start + motion.local(at), self.id_of(track), cue);
        });
    }
}

pub(super) fn forget(list: &mut Vec<u32>, step: u32) {
    if let Some(at) = list.iter().position(|&other| other == step) {
        list.remove(at);
    }
}
