//! Where each stepper has got to. The engine's frame loop calls them, and says what happens next.

use std::sync::Arc;

use super::flow::{PendingEdit, are_gone};
use super::score::Score;
use super::stepper_table::{KeyWait, Status, StepperState};
use super::{EventBuffer, Lists, Playback, TrackId};
use crate::animation::score::{Action, AnyStepper, StepperItem};
use crate::animation::{Frame, Position};
use crate::event::{AnimationId, Cue, EventKind};
use crate::scene::Scene;
use crate::time::{FrameRate, Length, Time};

/// A running stepper's place in the order of "Who wins".
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    key: (Time, u64),
    pub track: TrackId,
    slot: u32,
    ticket: u32,
}

/// What a stepper is to show next.
pub(crate) struct Call {
    pub animation: AnimationId,
    pub number: u64,
    pub is_last: bool,
    pub time: Time,
    pub length: Length,
    /// It came from the frame after, of its own accord or because a reverse drives it.
    pub is_backward: bool,
    pub is_driven: bool,
    /// The time on the stage to which its signals belong.
    pub event_time: Time,
    /// Its frames are those of its whole animation.
    pub is_subject: bool,
    /// Only if it has actions.
    score: Option<Arc<Score>>,
    item: u32,
}

impl Call {
    pub fn position(&self) -> Position {
        Position::Step { number: self.number, last: self.is_last }
    }

    /// The actions on the frame that it shows.
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        let all = self.score.iter().flat_map(|score| &stepper_item(score, self.item).actions);
        all.filter(|action| action.0 == self.number).map(|action| &action.1)
    }
}

fn stepper_item(score: &Score, item: u32) -> &StepperItem {
    score.items[item as usize].stepper().expect("a stepper is started by a stepper's item")
}

impl StepperState {
    /// Its own time on the frame that it shows next, which may lie beyond its length.
    fn time(&self, rate: FrameRate) -> Time {
        self.phase + rate.time_of(self.number)
    }

    /// The number of its last frame, if it has one.
    pub(super) fn last_number(&self, item: &StepperItem, rate: FrameRate) -> Option<u64> {
        let length = self.length(item).finite()?;
        Some(match item.is_counted {
            true => rate.frames_in(length).saturating_sub(1),
            false => rate.frames_in(length - self.phase),
        })
    }

    fn is_on_last(&self, item: &StepperItem, rate: FrameRate) -> bool {
        self.last_number(item, rate).is_some_and(|last| self.number >= last)
    }
}

impl Playback {
    fn slot_of(&self, track: TrackId, item: &StepperItem) -> u32 {
        self.layers[track].steppers().start + item.index
    }

    /// The frame that a track's own clock has reached. At a rate that does not divide the second,
    /// a pause can leave the clock a tick short of one.
    #[inline]
    pub(super) fn own_frame(&self, track: TrackId, scene: &Scene) -> u64 {
        let now = self.state.now.max(self.state.last_change);
        scene.frame_rate().frame_at(self.layers[track].clock().own_time(now) + Time::TICK)
    }

    pub(super) fn start_stepper(
        &mut self,
        track: TrackId,
        index: u32,
        item: &StepperItem,
        time: Time,
        scene: &mut Scene,
        out: &mut EventBuffer,
    ) {
        let (rate, now) = (scene.frame_rate(), self.layers[track].clock().stage_time(time));
        if item.is_further_pass {
            self.rewind_stepper(track, item, scene);
        }
        let slot = self.slot_of(track, item);
        let stepper = &mut self.layers.steppers[slot];
        if let Some(object) = stepper.object.as_mut().filter(|_| !stepper.has_begun) {
            self.mixer.at_exact_time(None, now, scene, |_, scene| object.begin(scene));
        }
        (stepper.has_begun, stepper.status, stepper.item) = (true, Status::Running, index);
        (stepper.due, stepper.number, stepper.is_returning) = (rate.frames_in(time), 0, false);
        stepper.phase = rate.time_of(stepper.due) - time;
        // At the turn of a ping-pong, the frame that the other leg has just shown is not repeated.
        let mut turns = stepper.shown.is_some() && !stepper.is_looping;
        if item.is_backward {
            stepper.phase = Time::ZERO;
            stepper.number = stepper.shown.or(stepper.last_number(item, rate)).unwrap_or(0);
            turns &= stepper.number > 0;
            stepper.number -= u64::from(turns);
        } else {
            turns &= stepper.shown == Some(0) && !stepper.is_on_last(item, rate);
            stepper.number += u64::from(turns);
        }
        stepper.due += u64::from(turns && !item.is_counted);
        if std::mem::take(&mut stepper.is_looping) {
            stepper.object.iter_mut().for_each(|object| object.rewind(scene));
            out.post(now, self.layers.id(track), &Cue::bare(EventKind::Looped));
            self.mixer.unsync();
        }
        self.list_stepper(track, slot);
    }

    /// Gives a running stepper its turn, in place of any that it had.
    pub(super) fn list_stepper(&mut self, track: TrackId, slot: u32) {
        let (score, stepper) = (self.score(track), &mut self.layers.steppers[slot]);
        stepper.ticket = stepper.ticket.wrapping_add(1);
        let (item, ticket, own) = (stepper.item, stepper.ticket, &self.layers[track]);
        let start = own.reached(score.items[item as usize].anchor).unwrap_or_default();
        let key = (own.clock().stage_time(start), self.order(track, &score, item));
        self.state.are_steppers_untidy = true;
        self.lists.steppers.push(Turn { key, track, slot, ticket });
    }

    pub(super) fn rewind_stepper(&mut self, track: TrackId, item: &StepperItem, scene: &mut Scene) {
        let slot = self.slot_of(track, item);
        let stepper = &mut self.layers.steppers[slot];
        stepper.shown = None;
        if let Some(object) =
            stepper.object.as_mut().filter(|_| stepper.has_begun && !item.is_backward)
        {
            object.rewind(scene);
        }
    }

    #[inline]
    fn running(&self, turn: &Turn) -> Option<&StepperState> {
        let is_running =
            |own: &&StepperState| (own.ticket, own.status) == (turn.ticket, Status::Running);
        Some(&self.layers.steppers[turn.slot])
            .filter(|own| is_running(own) && !self.layers[turn.track].is_paused())
    }

    /// Puts the running steppers in the order of their starts, and says how many there are.
    pub fn sort_steppers(&mut self) -> usize {
        if !std::mem::take(&mut self.state.are_steppers_untidy) {
            return self.lists.steppers.len();
        }
        let mut turns = std::mem::take(&mut self.lists.steppers);
        turns.retain(|turn| self.running(turn).is_some());
        turns.sort_unstable_by_key(|turn| turn.key);
        turns.dedup_by_key(|turn| turn.slot);
        self.lists.steppers = turns;
        self.lists.steppers.len()
    }

    /// Whether, once every edit and stepper that was due has been called, there may be more.
    pub fn may_have_more_calls(&self) -> bool {
        let Lists { edits, finishing, scales, .. } = &self.lists;
        self.state.are_steppers_untidy
            || self.state.skipping.is_some()
            || self.queue.next_time() <= self.state.now
            || !(edits.is_empty() && finishing.is_empty() && scales.is_empty())
    }

    /// The nth stepper and what it is to show, if its track's clock has reached a further frame.
    pub fn due_stepper(&mut self, nth: usize, scene: &Scene) -> Option<(Turn, Call)> {
        let turn = self.lists.steppers[nth];
        let is_in_play = self.state.skipping.is_none_or(|only| only == turn.track);
        let stepper = self
            .running(&turn)
            .filter(|own| is_in_play && own.due <= self.own_frame(turn.track, scene))?;
        let (score, rate) = (self.layers[turn.track].score.as_ref()?, scene.frame_rate());
        let item = stepper_item(score, stepper.item);
        let length = stepper.length(item);
        if length == Length::Endless && are_gone(&item.nodes, scene) {
            self.layers.steppers[turn.slot].status = Status::Idle;
            self.state.are_steppers_untidy = true;
            self.orphan(turn.track);
            return None;
        }
        let uncut = stepper.time(rate);
        let time = uncut.min(length.finite().unwrap_or(Time::MAX));
        // A last frame belongs to the exact end, ahead of whatever starts there.
        let own_time = rate.time_of(stepper.due) - (uncut - time);
        let event_time = self.layers[turn.track].clock().stage_time(own_time).min(self.state.now);
        let call = Call {
            animation: self.layers.id(turn.track),
            number: stepper.number,
            is_last: stepper.is_on_last(item, rate),
            time,
            length,
            is_backward: stepper.is_returning || item.is_backward,
            is_driven: item.is_backward,
            event_time: if self.state.skipping.is_some() { self.state.now } else { event_time },
            is_subject: item.is_subject,
            item: stepper.item,
            score: (!item.actions.is_empty()).then(|| Arc::clone(score)),
        };
        Some((turn, call))
    }

    /// Lets each stepper that is on its way to its next frame show how far it has come.
    pub fn show_between_frames(&self, now: Time, scene: &mut Scene) {
        for turn in &self.lists.steppers {
            let now = self.layers[turn.track].clock().own_time(now);
            self.show_stepper_between(turn, now, scene);
        }
    }

    /// `now` is on the clock of the stepper's track.
    fn show_stepper_between(&self, turn: &Turn, now: Time, scene: &mut Scene) -> Option<()> {
        let (stepper, rate) = (&self.layers.steppers[turn.slot], scene.frame_rate());
        let number = stepper.shown.filter(|&shown| shown + 1 == stepper.number)?;
        let since = now - rate.time_of(stepper.due.checked_sub(1)?);
        if since > Time::TICK && self.running(turn).is_some() {
            let score = self.score(turn.track);
            let length = stepper.length(stepper_item(&score, stepper.item));
            let time = stepper.phase + rate.time_of(number) + since;
            let position = Position::Step { number, last: false };
            let mut frame = Frame { scene, time, length, position, signals: None, host: None };
            stepper.object.as_ref()?.between_frames(&mut frame, since);
        }
        Some(())
    }

    /// Takes a stepper's object from its layer, to call it.
    pub fn borrow_object(&mut self, turn: Turn) -> Option<Box<dyn AnyStepper>> {
        let stepper = &mut self.layers.steppers[turn.slot];
        stepper.shown = Some(stepper.number);
        stepper.key =
            if stepper.key == KeyWait::Pressed { KeyWait::Pressed } else { KeyWait::None };
        stepper.object.take()
    }

    pub fn return_object(&mut self, turn: Turn, object: Box<dyn AnyStepper>) {
        self.layers.steppers[turn.slot].object = Some(object);
    }

    /// Notes that a stepper waits for a key, and says whether one has come.
    pub fn wait_for_key(&mut self, turn: Turn) -> bool {
        let key = &mut self.layers.steppers[turn.slot].key;
        *key = if *key == KeyWait::Pressed { KeyWait::None } else { KeyWait::Waiting };
        *key == KeyWait::None
    }

    /// Whether a sequence or a stepper is waiting for a key.
    pub fn is_waiting_for_key(&self) -> bool {
        self.lists.keys.iter().any(|key| !self.layers[key.track].is_paused())
            || self
                .lists
                .steppers
                .iter()
                .any(|turn| self.running(turn).is_some_and(|own| own.key == KeyWait::Waiting))
    }

    /// Ends every wait for a key, or only those of one track.
    pub fn proceed(&mut self, only: Option<TrackId>, scene: &mut Scene, out: &mut EventBuffer) {
        let is_meant = |track| only.is_none_or(|only| only == track);
        for key in std::mem::take(&mut self.lists.keys) {
            let own = &self.layers[key.track];
            match is_meant(key.track) && !own.is_paused() {
                true => self.arrive(
                    key.track,
                    key.end,
                    own.clock().own_time(self.state.now),
                    scene,
                    out,
                ),
                false => self.lists.keys.push(key),
            }
        }
        for nth in 0..self.lists.steppers.len() {
            let turn = self.lists.steppers[nth];
            if is_meant(turn.track)
                && self.running(&turn).is_some_and(|own| own.key == KeyWait::Waiting)
            {
                self.layers.steppers[turn.slot].key = KeyWait::Pressed;
            }
        }
    }

    /// Has a stepper show its frame `number` next.
    pub fn step_to(&mut self, turn: Turn, number: u64) {
        let stepper = &mut self.layers.steppers[turn.slot];
        (stepper.is_returning, stepper.number, stepper.due) =
            (number < stepper.number, number, stepper.due + 1);
    }

    /// Leaves a stepper uncalled until it is resumed.
    pub fn rest(&mut self, turn: Turn, scene: &mut Scene) {
        self.state.are_steppers_untidy = true;
        let stepper = &mut self.layers.steppers[turn.slot];
        stepper.status = Status::Resting;
        stepper.object.iter_mut().for_each(|object| object.pause(scene));
    }

    /// Ends a stepper, and lets what follows it start.
    pub fn stop(&mut self, turn: Turn, scene: &mut Scene, out: &mut EventBuffer) {
        self.state.are_steppers_untidy = true;
        let (score, handoff) = (self.score(turn.track), self.handoff(turn, scene));
        let stepper = &mut self.layers.steppers[turn.slot];
        stepper.status = Status::Idle;
        let end = stepper_item(&score, stepper.item).end;
        self.arrive(turn.track, end, handoff, scene, out);
    }

    /// Starts a stepper on another pass.
    pub fn restart(&mut self, turn: Turn, scene: &mut Scene, out: &mut EventBuffer) {
        if self.state.skipping.is_some() {
            return self.stop(turn, scene, out);
        }
        self.state.are_steppers_untidy = true;
        let (score, handoff) = (self.score(turn.track), self.handoff(turn, scene));
        let stepper = &mut self.layers.steppers[turn.slot];
        (stepper.status, stepper.is_looping) = (Status::Idle, true);
        let (gate, next) = (
            score.items[stepper.item as usize].anchor,
            scene.frame_rate().time_of(stepper.due + 1),
        );
        // A pass that took no time would otherwise repeat without end.
        let is_stuck = self.layers[turn.track].reached(gate).is_none_or(|start| handoff <= start);
        self.arrive_again(turn.track, gate, if is_stuck { next } else { handoff }, scene, out);
    }

    /// When what follows a stepper starts: at its length if that falls within a frame of the one
    /// that it has just shown, and otherwise on the next frame.
    fn handoff(&self, turn: Turn, scene: &Scene) -> Time {
        let (track, score, rate) =
            (&self.layers[turn.track], self.score(turn.track), scene.frame_rate());
        let stepper = &self.layers.steppers[turn.slot];
        let item = stepper_item(&score, stepper.item);
        let [now, next] = [stepper.due, stepper.due + 1].map(|frame| rate.time_of(frame));
        let Some(length) = stepper.length(item).finite() else { return next };
        let start = track.reached(score.items[stepper.item as usize].anchor).unwrap_or(now);
        // At a rate that does not divide the second, counting frames can be a tick out.
        let (promised, counted) = (start + length, now + length - stepper.time(rate));
        let is_on_time = item.is_backward || (counted - promised).ticks().abs() <= 1;
        let before = stepper.due.checked_sub(1).map_or(-Time::TICK, |before| rate.time_of(before));
        let is_frame_over = self.state.since == self.state.now
            && track.clock().rate() == 1.0
            && self.state.skipping.is_none();
        let earliest = if is_frame_over { now } else { before + Time::TICK };
        if is_on_time { promised } else { counted }.clamp(earliest.min(next), next)
    }

    /// Lets the steppers of a track that returned `Pause` go on.
    pub fn wake_steppers(&mut self, track: TrackId, scene: &mut Scene, out: &mut EventBuffer) {
        let (score, frame) = (self.score(track), self.own_frame(track, scene));
        let is_frame_over = self.state.since == self.state.now;
        for slot in self.layers[track].steppers() {
            let stepper = &mut self.layers.steppers[slot];
            if stepper.status != Status::Resting {
                continue;
            }
            (stepper.status, stepper.due) = (Status::Running, frame);
            stepper.object.iter_mut().for_each(|object| object.resume(scene));
            let (item, turn) = (
                stepper_item(&score, stepper.item),
                Turn { key: Default::default(), track, slot, ticket: 0 },
            );
            let onward = match stepper.is_returning || item.is_backward {
                true => stepper.number.checked_sub(1),
                false => Some(stepper.number + 1)
                    .filter(|_| !stepper.is_on_last(item, scene.frame_rate())),
            };
            match onward {
                Some(number) => {
                    (stepper.number, stepper.due) = (number, frame + u64::from(is_frame_over));
                    self.list_stepper(track, slot);
                }
                None => self.stop(turn, scene, out),
            }
        }
    }

    /// The next of the edits that have been reached, unless their tracks are paused.
    pub fn next_edit(&mut self, from: &mut usize) -> Option<PendingEdit> {
        let is_due = |edit: &PendingEdit| {
            !edit.has_run
                && !self.layers[edit.track].is_paused()
                && self.state.skipping.is_none_or(|only| only == edit.track)
        };
        let found = self.lists.edits.iter().skip(*from).position(is_due)?;
        *from += found + 1;
        Some(self.lists.edits[*from - 1].clone())
    }

    /// Lets what follows the edit before `from` start.
    pub fn end_edit(&mut self, from: usize, scene: &mut Scene, out: &mut EventBuffer) {
        let edit = &mut self.lists.edits[from - 1];
        edit.has_run = true;
        if let (track, time, Some(end)) = (edit.track, edit.time, edit.end) {
            self.arrive(track, end, time, scene, out);
        }
    }

    pub fn drop_run_edits(&mut self) {
        self.lists.edits.retain(|edit| !edit.has_run);
    }
}
