//! Calling steppers, and obeying what they return.

use super::step::{Kind, Status, StepperStep};
use super::{Outbox, Schedule};
use crate::animation::erased::Notice;
use crate::animation::frame::Moment;
use crate::animation::{Frame, FrameState};
use crate::event::{Cue, EventKind};
use crate::scene::Scene;
use crate::time::{FrameRate, Time};

impl StepperStep {
    /// Its own time on the frame that it shows next, which may lie beyond its length.
    fn time(&self, rate: FrameRate) -> Time {
        self.phase + rate.time_of(self.number)
    }

    /// The number of its last frame, if it has one.
    pub fn last_number(&self, rate: FrameRate) -> Option<u64> {
        let length = self.plan.length.finite()?;
        Some(match self.plan.counted {
            true => rate.frames_in(length).saturating_sub(1),
            false => rate.frames_in(length - self.phase),
        })
    }

    fn is_on_last(&self, rate: FrameRate) -> bool {
        self.last_number(rate).is_some_and(|last| self.number >= last)
    }
}

impl Schedule {
    pub(super) fn stepper_mut(&mut self, step: u32) -> Option<&mut StepperStep> {
        match &mut self.steps[step].kind {
            Kind::Stepper(stepper) => Some(stepper),
            _ => None,
        }
    }

    pub(super) fn notify(&mut self, step: u32, notice: Notice, scene: &mut Scene) {
        let actor = self.steps[step].actor().and_then(|actor| self.actors[actor].as_mut());
        if let Some(object) = actor.and_then(|actor| actor.object()) {
            object.notify(notice, scene);
        }
    }

    pub(super) fn start_stepper(&mut self, step: u32, scene: &mut Scene, out: &mut Outbox) {
        let (time, track, rate) =
            (self.steps[step].start, self.steps[step].track, scene.frame_rate());
        let Some(index) = self.steps[step].actor() else { return };
        if self.actors[index].as_ref().is_some_and(|actor| !actor.begun) {
            self.sync(None, time, scene);
        }
        let Some(actor) = &mut self.actors[index] else { return };
        actor.begin(scene);
        let shown = actor.shown;

        let Some(stepper) = self.stepper_mut(step) else { return };
        stepper.due = rate.frames_in(time);
        (stepper.number, stepper.returning) = (0, false);
        stepper.phase = rate.time_of(stepper.due) - time;
        // At the turn of a ping-pong, the frame that the other leg has just shown is not repeated.
        let mut turn = shown.is_some() && !stepper.looping;
        if stepper.plan.backward {
            stepper.phase = Time::ZERO;
            stepper.number = shown.or(stepper.last_number(rate)).unwrap_or(0);
            turn &= stepper.number > 0;
            stepper.number -= u64::from(turn);
        } else {
            turn &= shown == Some(0) && !stepper.is_on_last(rate);
            stepper.number += u64::from(turn);
        }
        stepper.due += u64::from(turn && !stepper.plan.counted);
        if std::mem::take(&mut stepper.looping) {
            out.post(time, self.id_of(track), &Cue::bare(EventKind::Looped));
            self.notify(step, Notice::Rewind, scene);
            self.state.synced = None;
        }
        self.enter_steppers(step);
    }

    /// Puts a stepper in its place among those that run.
    pub(super) fn enter_steppers(&mut self, step: u32) {
        let key = |step: u32| (self.steps[step].start, self.steps[step].order);
        let list = &mut self.lists.steppers;
        list.insert(list.partition_point(|&other| key(other) <= key(step)), step);
    }

    /// Calls each stepper that is due on this frame, and says whether there was one.
    pub(super) fn run_steppers(&mut self, scene: &mut Scene, out: &mut Outbox) -> bool {
        let mut any = false;
        for at in 0..self.lists.steppers.len() {
            let step = self.lists.steppers[at];
            if matches!(&self.steps[step].kind, Kind::Stepper(one) if one.due <= self.state.frame) {
                any = true;
                let state = self.call(step, scene, out);
                self.obey(step, state, scene, out);
            }
        }
        let steps = &self.steps;
        self.lists.steppers.retain(|&step| steps[step].is_active());
        any
    }

    fn call(&mut self, step: u32, scene: &mut Scene, out: &mut Outbox) -> FrameState {
        let record = &self.steps[step];
        let Kind::Stepper(stepper) = &record.kind else { return FrameState::Stop };
        let (rate, animation) = (scene.frame_rate(), self.id_of(record.track));
        let (number, length) = (stepper.number, stepper.plan.length);
        let time = stepper.time(rate).min(length.finite().unwrap_or(Time::MAX));
        // A last frame belongs to the exact end, ahead of whatever starts there.
        let now = self.state.clock - (stepper.time(rate) - time);
        let Some(actor) = &mut self.actors[stepper.plan.actor] else { return FrameState::Stop };
        actor.shown = Some(number);

        scene.settle();
        let moment = Moment::Step { number, last: stepper.is_on_last(rate) };
        let mut frame = Frame { scene, time, length, moment, voice: Some(&mut out.voice) };
        let backward = stepper.returning || stepper.plan.backward;
        let state =
            actor.object().map_or(FrameState::Stop, |object| object.call(&mut frame, backward));
        out.post_voice(now, animation);
        for (_, action) in stepper.plan.actions.iter().filter(|action| action.0 == number) {
            self.perform(action, record.track, now, scene, out);
        }
        if record.is_subject && out.watches(animation) {
            out.post(now, animation, &Cue::bare(EventKind::Frame(number)));
        }
        state
    }

    pub(super) fn obey(
        &mut self,
        step: u32,
        state: FrameState,
        scene: &mut Scene,
        out: &mut Outbox,
    ) {
        let (rate, frame) = (scene.frame_rate(), self.state.frame);
        let Some(stepper) = self.stepper_mut(step) else { return };
        stepper.due = frame + 1;
        // Inside a reverse, the composite decides the direction and the end.
        let driven = stepper.plan.backward && state != FrameState::Pause;
        match if driven { FrameState::Previous } else { state } {
            FrameState::Next if !stepper.is_on_last(rate) => {
                (stepper.number, stepper.returning) = (stepper.number + 1, false);
            }
            FrameState::Previous if stepper.number > 0 => {
                (stepper.number, stepper.returning) = (stepper.number - 1, true);
            }
            FrameState::Pause => {
                self.steps[step].status = Status::Resting;
                self.notify(step, Notice::Pause, scene);
            }
            FrameState::Repeat => {
                stepper.looping = true;
                let handoff = self.handoff(step, rate);
                // A pass that took no time would otherwise repeat without end.
                let stuck = handoff <= self.steps[step].start;
                self.queue_start(step, if stuck { rate.time_of(frame + 1) } else { handoff });
            }
            _ => self.complete(step, self.handoff(step, rate), scene, out),
        }
    }

    /// When what follows a stepper starts: at its length if that falls within a frame of now, and
    /// otherwise on the next frame.
    fn handoff(&self, step: u32, rate: FrameRate) -> Time {
        let (record, now) = (&self.steps[step], self.state.clock);
        let next = rate.time_of(self.state.frame + 1);
        let Kind::Stepper(stepper) = &record.kind else { return next };
        let Some(length) = stepper.plan.length.finite() else { return next };
        // At a rate that does not divide the second, counting frames can be a tick out.
        let (promised, counted) = (record.start + length, now + length - stepper.time(rate));
        let on_time = stepper.plan.backward || (counted - promised).ticks().abs() <= 1;
        let end = if on_time { promised } else { counted };
        end.max(now.min(self.state.since + Time::TICK)).min(next)
    }
}
