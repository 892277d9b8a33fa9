//! Following a score: reaching its anchors, and starting the items that hang on them.

use std::ops::Range;
use std::sync::Arc;

use super::queue::{Due, Wakeup};
use super::running::{Listed, NONE, Run, RunningMotion};
use super::score::Score;
use super::stepper_table::Status;
use super::track::AnchorState;
use super::{EventBuffer, Playback, TrackId};
use crate::animation::Blend;
use crate::animation::score::{Capture, Edit, Facts, Item, Kind, Live, Row, Way};
use crate::event::{Cue, EventKind};
use crate::math::processor::prefetch;
use crate::scene::{NodeId, Scene};
use crate::time::Time;

/// In a wakeup, it stands for a track's own cut and not for an anchor.
const CUT: u32 = u32::MAX;

#[derive(Clone)]
pub(crate) struct PendingEdit {
    pub track: TrackId,
    pub edit: Edit,
    /// In the track's own time.
    pub time: Time,
    /// The anchor at its end. An edit just before a cut still runs, but leads nowhere.
    pub end: Option<u32>,
    pub has_run: bool,
}

#[derive(Clone, Copy)]
pub(super) struct PendingKey {
    pub track: TrackId,
    pub end: u32,
}

impl Playback {
    /// The score of a track that has been loaded.
    pub(super) fn score(&self, track: TrackId) -> Arc<Score> {
        self.layers[track].score.clone().expect("only a loaded track is played")
    }

    pub(super) fn order(&self, track: TrackId, score: &Score, item: u32) -> u64 {
        let order = score.items.get(item as usize).map_or(0, |item| item.order);
        self.layers.rank(track) << 46 | (score.first_order + u64::from(order))
    }

    /// The time on the stage at which to report what happens at a track's own `time`. A stepper
    /// that stops on this frame may hand on to the next, and has still ended now.
    fn report_time(&self, track: TrackId, time: Time) -> Time {
        self.layers[track].clock().stage_time(time).min(self.state.last_change.max(self.state.now))
    }

    pub(super) fn is_valid(&self, wakeup: &Wakeup) -> bool {
        let Wakeup { track, index, ticket, .. } = *wakeup;
        match index {
            _ if wakeup.is_motion_end() => {
                self.mixer.runs.get(Listed { id: index, ticket }).is_some()
            }
            CUT => self.layers[track]
                .details()
                .is_some_and(|own| own.cut.is_some() && own.cut_ticket == ticket),
            anchor => self.layers[track].anchor(anchor).is_some_and(|own| own.ticket == ticket),
        }
    }

    pub(super) fn wake(&mut self, wakeup: Wakeup, scene: &mut Scene, out: &mut EventBuffer) {
        self.read_ahead(scene);
        if !self.is_valid(&wakeup) {
            return;
        }
        let Wakeup { time, track, index, .. } = wakeup;
        self.state.last_change = time;
        if wakeup.is_motion_end() {
            return self.end_run(index, time, true, scene, out);
        } else if index == CUT {
            return self.end_track(track, time, scene, out);
        }
        if let Some((item, own_time)) = self.layers[track].next_item(index) {
            let score = self.score(track);
            self.layers[track].anchor_mut(index).started += 1;
            self.queue_next(track, &score, index);
            self.start_item(track, &score, item, own_time, scene, out);
        }
    }

    /// Fetches what the coming starts and ends will touch, each link of the chain a few turns
    /// before the next. On a large stage they would otherwise spend most of their time waiting.
    #[inline]
    fn read_ahead(&self, scene: &Scene) {
        let Some(furthest) = self.queue.after(12) else { return };
        let like = |turns| {
            self.queue.after(turns).filter(|own| own.is_motion_end() == furthest.is_motion_end())
        };
        if furthest.is_motion_end() {
            self.mixer.runs.prefetch(furthest.index);
            let node = like(6).and_then(|end| self.mixer.runs.prefetch_links(end.index));
            node.inspect(|&slot| scene.prefetch(slot));
        } else {
            prefetch(&self.layers[furthest.track]);
            let item = |turns| {
                let own = &self.layers[like(turns)?.track];
                own.score.as_ref()?.items.get(own.anchor(0)?.started as usize..)
            };
            like(9).and_then(|start| self.layers[start.track].score.as_deref()).map(prefetch);
            item(6).map(|items| &items[..items.len().min(2)]).map(prefetch);
            if let Some([Item { kind: Kind::Motion { row, .. }, .. }, ..]) = item(3) {
                self.mixer.tables.prefetch(*row);
            }
        }
    }

    /// One of the items that an anchor waits for has come, at the track's own `time`.
    pub(super) fn arrive(
        &mut self,
        track: TrackId,
        anchor: u32,
        time: Time,
        scene: &mut Scene,
        out: &mut EventBuffer,
    ) {
        let (score, state) = (self.score(track), self.layers[track].anchor_mut(anchor));
        state.time = if state.arrived == 0 { time } else { state.time.max(time) };
        state.arrived += 1;
        while let Some((item, time)) = self.layers[track].next_item(anchor) {
            if score.items[item as usize].offset != Item::PROMPT {
                return self.queue_next(track, &score, anchor);
            }
            self.layers[track].anchor_mut(anchor).started += 1;
            self.start_item(track, &score, item, time, scene, out);
        }
    }

    /// Arrives at an anchor that has been reached before, for a further pass.
    pub(super) fn arrive_again(
        &mut self,
        track: TrackId,
        anchor: u32,
        time: Time,
        scene: &mut Scene,
        out: &mut EventBuffer,
    ) {
        let state = self.layers[track].anchor_mut(anchor);
        (state.arrived, state.started) = (0, 0);
        self.arrive(track, anchor, time, scene, out);
    }

    /// Queues the next item on an anchor, in place of whatever the anchor has in the queue.
    pub(super) fn queue_next(&mut self, track: TrackId, score: &Score, anchor: u32) {
        let state = self.layers[track].anchor_mut(anchor);
        state.ticket = state.ticket.wrapping_add(1);
        let (AnchorState { ticket, started, .. }, own) = (*state, &self.layers[track]);
        let Some((index, time)) = own.next_item(anchor).filter(|_| !own.is_paused()) else {
            return;
        };
        let item = &score.items[index as usize];
        // An end comes with the motions' ends, unless something starts at that very time before it.
        let is_first = started == 0 || score.items[index as usize - 1].offset < item.offset;
        let due = match (&item.kind, item.live()) {
            (_, Some(Live::Cut { .. })) => Due::Cut,
            (Kind::Arrive(_) | Kind::End, _) | (_, Some(Live::Again { .. }))
                if is_first && item.offset > Time::ZERO =>
            {
                Due::End
            }
            _ => Due::Start,
        };
        let (time, order) = (own.clock().stage_time(time), self.order(track, score, index));
        self.queue.push(Wakeup::anchor(time, due, order, track, anchor, ticket));
    }

    /// Queues the end that has been set from outside, in place of any earlier one.
    pub(super) fn queue_cut(&mut self, track: TrackId, score: &Score) {
        let (order, own) = (self.order(track, score, NONE), &mut self.layers[track]);
        let Some(cut) = own.cut() else { return };
        let details = own.details_mut();
        details.cut_ticket = details.cut_ticket.wrapping_add(1);
        let ticket = details.cut_ticket;
        if let Some(start) = own.reached(0).filter(|_| !own.is_paused()) {
            let time = own.clock().stage_time(start + cut.length).max(self.state.now);
            self.queue.push(Wakeup::anchor(time, Due::Cut, order, track, CUT, ticket));
        }
    }

    fn start_item(
        &mut self,
        track: TrackId,
        score: &Score,
        index: u32,
        time: Time,
        scene: &mut Scene,
        out: &mut EventBuffer,
    ) {
        let (item, now) = (&score.items[index as usize], self.report_time(track, time));
        match &item.kind {
            Kind::Motion { .. } | Kind::Cues { .. } => {
                self.start_run(track, score, index, time, scene, out)
            }
            Kind::Cue(marker) if marker.node.is_some_and(|node| !scene.contains(node)) => {}
            Kind::Cue(marker) if self.is_seekable() => {
                out.post(now, self.layers.id(track), &marker.cue)
            }
            Kind::Cue(marker) => out.post_reached(now, self.layers.id(track), &marker.cue),
            Kind::Arrive(anchor) => self.arrive(track, *anchor, time, scene, out),
            Kind::End if self.layers[track].cut().is_some_and(|cut| cut.holds) => {}
            Kind::End => {
                let handoff = self.layers[track].clock().stage_time(time);
                self.end_track(track, now, scene, out);
                self.state.finished_at =
                    self.state.finished_at.max(if handoff < Time::MAX { handoff } else { now });
            }
            Kind::Live(live) => match **live {
                Live::Stepper(ref stepper) => {
                    self.start_stepper(track, index, stepper, time, scene, out)
                }
                Live::Edit { ref edit, end } => {
                    self.lists.edits.push(PendingEdit {
                        track,
                        edit: edit.clone(),
                        time,
                        end: Some(end),
                        has_run: false,
                    });
                }
                Live::Key { end } => self.lists.keys.push(PendingKey { track, end }),
                Live::Pass { ref body, accumulates } => {
                    if self.layers[track].anchor_mut(item.anchor).passes > 0 {
                        self.report_frames(track, (now, Some(body)), scene, out);
                        out.post(now, self.layers.id(track), &Cue::bare(EventKind::Looped));
                        self.reset(track, body.clone(), accumulates, scene);
                    }
                    self.arrive(track, body.start, time, scene, out);
                }
                Live::Again { gate, passes, end, ref nodes } => {
                    let state = self.layers[track].anchor_mut(gate);
                    state.passes = state.passes.saturating_add(1);
                    let AnchorState { passes: done, time: began, .. } = *state;
                    if passes.is_some_and(|passes| done >= passes) {
                        self.arrive(track, end, time, scene, out);
                    } else if passes.is_none()
                        && (are_gone(nodes, scene) || self.state.skipping == Some(track))
                    {
                        self.orphan(track);
                    } else {
                        // A pass that took no time would otherwise repeat without end.
                        let (rate, is_stuck) =
                            (scene.frame_rate(), passes.is_none() && time <= began);
                        let again = if is_stuck {
                            rate.time_of(self.own_frame(track, scene) + 1)
                        } else {
                            time
                        };
                        self.arrive_again(track, gate, again, scene, out);
                    }
                }
                // A length that has been set from outside takes the place of this one.
                Live::Cut { ref body, end }
                    if self.layers[track].cut().is_some_and(|cut| cut.holds)
                        && score.is_only_cut_of(body, end) => {}
                Live::Cut { ref body, end } => {
                    self.halt(track, body.clone(), now, scene, out);
                    self.arrive(track, end, time, scene, out);
                }
            },
        }
    }

    fn start_run(
        &mut self,
        track: TrackId,
        score: &Score,
        index: u32,
        time: Time,
        scene: &mut Scene,
        out: &mut EventBuffer,
    ) {
        let (item, now) =
            (&score.items[index as usize], self.layers[track].clock().stage_time(time));
        if item.length == Time::MAX && self.has_lost_its_nodes(item, scene) {
            return self.orphan(track);
        }
        let motion = self.motion_of(item);
        if let (&Kind::Motion { way, .. }, Some((row, facts))) = (&item.kind, &motion) {
            self.mixer.capture(*row, facts, now, scene);
            self.cancel_interrupted(track, scene, out);
            if way == Way::Skipped {
                self.mixer.unsync();
                let lasting =
                    (!facts.blend.is_provisional()).then(|| self.mixer.tables.get_mut(*row));
                return lasting
                    .into_iter()
                    .for_each(|motion| motion.show(item.length, scene, None));
            }
        }
        let id = self.enter_run(track, score, (index, motion), [time, now], scene);
        self.state.starts += 1;
        self.state.most_running = self.state.most_running.max(self.mixer.runs.len());
        if item.length == Time::ZERO {
            self.end_run(id, now, true, scene, out);
        }
    }

    /// The motion that an item runs, with the way in which it blends there.
    pub(super) fn motion_of(&self, item: &Item) -> Option<(Row, Facts)> {
        let Kind::Motion { row, way } = item.kind else { return None };
        let facts = self.mixer.tables.get(row).facts();
        let overwrites = match facts.blend {
            Blend::Relative => way != Way::Forward,
            blend => blend.is_provisional() && self.state.is_held,
        };
        Some((row, if overwrites { Facts { blend: Blend::Absolute, ..facts } } else { facts }))
    }

    /// Lets an item that started at the track's own time `start` run on from `now`.
    pub(super) fn enter_run(
        &mut self,
        track: TrackId,
        score: &Score,
        (index, motion): (u32, Option<(Row, Facts)>),
        [start, now]: [Time; 2],
        scene: &mut Scene,
    ) -> u32 {
        let (item, clock) = (&score.items[index as usize], self.layers[track].clock());
        let is_backward = matches!(
            item.kind,
            Kind::Motion { way: Way::Backward, .. } | Kind::Cues { is_backward: true, .. }
        );
        let mut run = Run::new(track, index, item.length, is_backward);
        (run.start, run.order) = (clock.stage_time(start), self.order(track, score, index));
        run.set_pace(now, clock.own_time(now) - start, clock.rate());
        run.motion = motion.map(|(row, facts)| RunningMotion::new(row, &facts));
        let id = self.mixer.enter(run, now, scene);
        self.list_run(id, start, None);
        id
    }

    /// Queues a run's end, and lists a cue sheet, which has been heard up to `heard`.
    pub(super) fn list_run(&mut self, id: u32, start: Time, heard: Option<Time>) {
        let Run { track, order, length, ticket, motion, .. } = self.mixer.runs[id];
        if length > Time::ZERO {
            let end = self.layers[track].clock().stage_time(start + length);
            self.queue.push(Wakeup::motion_end(end, order, track, id, ticket));
        }
        if motion.is_none() {
            self.list_cues(id, heard);
        }
    }

    /// Ends a run at `time`, which with `is_complete` is its own end.
    pub(super) fn end_run(
        &mut self,
        id: u32,
        time: Time,
        is_complete: bool,
        scene: &mut Scene,
        out: &mut EventBuffer,
    ) {
        let Run { track, length, motion, .. } = self.mixer.runs[id];
        if motion.is_none() {
            self.report_cues(
                id,
                if is_complete { length } else { self.mixer.runs[id].elapsed(time) },
                scene,
                out,
            );
        } else if is_complete && self.mixer.runs[id].elapsed(time) != length {
            // Under a time scale, rounding may leave it a tick short.
            self.mixer
                .runs
                .change(id, &mut self.mixer.tables, |run| run.set_pace(time, length, 0.0));
        }
        self.mixer.leave(id, time, Some(Some(&mut out.signals)), scene);
        if !out.signals.is_empty() {
            out.post_signals(time, self.layers.id(track));
        }
    }

    /// An animation that was one tween and nothing else is over once that has been interrupted.
    fn cancel_interrupted(&mut self, by: TrackId, scene: &mut Scene, out: &mut EventBuffer) {
        while let Some(track) = self.mixer.interrupted.pop() {
            if track != by && !self.layers[track].is_finished && self.score(track).is_lone_motion()
            {
                self.cancel(track, self.state.last_change, scene, out);
            }
        }
    }

    /// Stops all that hangs on some anchors. Running motions keep their values at `time`.
    pub(super) fn halt(
        &mut self,
        track: TrackId,
        anchors: Range<u32>,
        time: Time,
        scene: &mut Scene,
        out: &mut EventBuffer,
    ) {
        if self.layers[track].anchor(0).is_some_and(|start| start.started > 0) {
            self.report_frames(track, (time, Some(&anchors)), scene, out);
        }
        let items = self.score(track).items_on(anchors.clone());
        let (mut ids, runs) = (std::mem::take(&mut self.lists.scratch), &self.mixer.runs);
        ids.extend(
            runs.of_track(track)
                .filter(|&id| !runs[id].lingers() && items.contains(&runs[id].item)),
        );
        runs.sort(&mut ids);
        ids.drain(..).for_each(|id| self.end_run(id, time, false, scene, out));
        self.lists.scratch = ids;

        if self.layers[track].details().is_some() {
            self.state.are_steppers_untidy = true;
            let details = self.layers[track].details_mut();
            details
                .suspended
                .iter_mut()
                .for_each(|all| all.retain(|(item, _)| !items.contains(item)));
            for slot in details.steppers.clone() {
                if items.contains(&self.layers.steppers[slot].item) {
                    let stepper = &mut self.layers.steppers[slot];
                    (stepper.status, stepper.is_looping) = (Status::Idle, false);
                }
            }
            self.lists.keys.retain(|key| key.track != track || !anchors.contains(&key.end));
            let edits = self.lists.edits.iter_mut().filter(|edit| edit.track == track);
            edits.for_each(|edit| _ = edit.end.take_if(|end| anchors.contains(end)));
        }
        self.clear_anchors(track, anchors);
    }

    fn clear_anchors(&mut self, track: TrackId, anchors: Range<u32>) {
        for anchor in anchors {
            let state = self.layers[track].anchor_mut(anchor);
            *state = AnchorState {
                time: state.time,
                ticket: state.ticket.wrapping_add(1),
                ..AnchorState::default()
            };
        }
    }

    /// Makes all that hangs on some anchors ready for another pass: steppers rewind, and motions
    /// hold their first values, or with `accumulates` will capture new ones.
    pub(super) fn reset(
        &mut self,
        track: TrackId,
        anchors: Range<u32>,
        accumulates: bool,
        scene: &mut Scene,
    ) {
        let (score, mut items) = (self.score(track), std::mem::take(&mut self.lists.scratch));
        items.extend(score.items_on(anchors.clone()));
        let time_of = |anchor| self.layers[track].anchor(anchor).map_or(Time::MAX, |own| own.time);
        // An anchor that this pass has not reached still has its time from an earlier one.
        let start = |item: &Item| match time_of(item.anchor) {
            time if time < time_of(anchors.start) => Time::MAX,
            time => time + item.delay(),
        };
        items.sort_unstable_by_key(|&index| {
            (start(&score.items[index as usize]), score.items[index as usize].order)
        });
        for item in items.drain(..).rev().map(|index| &score.items[index as usize]) {
            match (&item.kind, item.stepper()) {
                (&Kind::Motion { row, .. }, _) if accumulates => self.forget_capture(row),
                (&Kind::Motion { row, way: way @ (Way::Forward | Way::Backward) }, _) => {
                    self.mixer.rewind(row, item.length, way == Way::Backward, scene);
                }
                (_, Some(stepper)) => self.rewind_stepper(track, stepper, scene),
                _ => {}
            }
        }
        self.lists.scratch = items;
        self.mixer.unsync();
        self.clear_anchors(track, anchors);
    }

    fn forget_capture(&mut self, row: Row) {
        let capture = self.mixer.tables.capture(row);
        if *capture == Capture::Done {
            *capture = Capture::Stale;
        }
    }

    /// Ends a track, with its `Finished` event.
    pub(super) fn end_track(
        &mut self,
        track: TrackId,
        time: Time,
        scene: &mut Scene,
        out: &mut EventBuffer,
    ) {
        self.close_track(track, time, scene, out);
        out.post(
            time,
            self.layers.id(track),
            &Cue::new(EventKind::Finished, self.score(track).name()),
        );
    }

    pub(super) fn close_track(
        &mut self,
        track: TrackId,
        time: Time,
        scene: &mut Scene,
        out: &mut EventBuffer,
    ) {
        let score = self.score(track);
        self.halt(track, score.anchors(), time, scene, out);
        self.queue_cut(track, &score);
        let (id, own) = (self.layers.id(track), &mut self.layers[track]);
        own.is_finished = true;
        self.lists.spent.extend(own.is_transient.then_some(id));
        self.state.unfinished -= 1;
        self.state.finished_at = self.state.finished_at.max(time);
    }

    pub(super) fn has_lost_its_nodes(&self, item: &Item, scene: &Scene) -> bool {
        match &item.kind {
            Kind::Motion { row, .. } => {
                are_gone(self.mixer.tables.get(*row).facts().node().as_slice(), scene)
            }
            Kind::Cues { sheet, .. } => are_gone(&sheet.nodes, scene),
            _ => false,
        }
    }

    /// Notes that an endless part of a track has stopped, so that the track's end will never come.
    pub(super) fn orphan(&mut self, track: TrackId) {
        let id = self.layers.id(track);
        if self.lists.orphans.last() != Some(&id) {
            self.lists.orphans.push(id);
        }
    }
}

/// Whether there are any, and every one has been removed.
pub(super) fn are_gone(nodes: &[NodeId], scene: &Scene) -> bool {
    !nodes.is_empty() && !nodes.iter().any(|&node| scene.contains(node))
}
