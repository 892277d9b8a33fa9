//! Pausing, cutting, skipping and restarting animations from outside.

use super::clock::Clock;
use super::stepper_table::Status;
use super::track::Cut;
use super::{EventBuffer, Playback, TrackId};
use crate::animation::score::Kind;
use crate::animation::{Blend, Control};
use crate::event::AnimationId;
use crate::scene::Scene;
use crate::time::{Length, Time};

impl Playback {
    /// Carries out `control` at the playhead. An animation that is gone is passed over.
    pub(super) fn control(
        &mut self,
        id: AnimationId,
        control: Control,
        scene: &mut Scene,
        out: &mut EventBuffer,
    ) {
        let Some(is_finished) =
            self.layers.get(id).filter(|own| own.score.is_some()).map(|own| own.is_finished)
        else {
            return;
        };
        let (track, now) = (id.into(), self.state.now);
        match control {
            Control::Pause | Control::Resume => {
                self.layers[track].details_mut().is_held = matches!(control, Control::Pause);
                self.follow_layer(track, scene);
                if matches!(control, Control::Resume) && !self.layers[track].is_paused() {
                    self.wake_steppers(track, scene, out);
                }
            }
            // These two find the track running, and it is paused again afterwards.
            Control::Rewind => {
                self.set_pace(track, false, scene);
                self.rewind(track, now, scene, out);
            }
            _ if is_finished => {}
            Control::Cancel => {
                self.set_pace(track, false, scene);
                self.cancel(track, now, scene, out);
            }
            Control::Finish { is_silent } => self.lists.finishing.push((id, is_silent)),
            Control::SetLength(length) => self.set_length(track, length, scene),
        }
    }

    pub(super) fn cancel(
        &mut self,
        track: TrackId,
        time: Time,
        scene: &mut Scene,
        out: &mut EventBuffer,
    ) {
        self.close_track(track, time, scene, out);
        self.follow_layer(track, scene);
        self.state.is_horizon_stale = true;
    }

    /// Starts a track again, at the time `start` on the stage.
    pub fn rewind(
        &mut self,
        track: TrackId,
        start: Time,
        scene: &mut Scene,
        out: &mut EventBuffer,
    ) {
        let (score, now) = (self.score(track), self.state.now);
        self.halt(track, score.anchors(), now, scene, out);
        self.lists
            .edits
            .iter_mut()
            .filter(|edit| edit.track == track)
            .for_each(|edit| edit.has_run = true);
        self.reset(track, score.anchors(), false, scene);
        let own = &mut self.layers[track];
        self.state.unfinished += usize::from(std::mem::take(&mut own.is_finished));
        own.started_late = start <= self.state.since;
        let start = own.clock().own_time(now) + (start - now);
        self.arrive(track, 0, start, scene, out);
        self.queue_cut(track, &score);
        self.follow_layer(track, scene);
    }

    fn set_length(&mut self, track: TrackId, length: Time, scene: &Scene) {
        let (score, details) = (self.score(track), self.layers[track].details_mut());
        let item = score
            .items
            .iter()
            .find_map(|item| item.stepper())
            .filter(|_| score.is_stepper() && details.cut.is_none());
        match item {
            Some(item) => {
                let slot = details.steppers.start;
                self.layers.steppers[slot].length = Some(length);
                let last = self.layers.steppers[slot].last_number(item, scene.frame_rate());
                let details = self.layers[track].details_mut();
                (details.length, details.frame_count) = (Some(length), last.map(|last| last + 1));
            }
            None => {
                details.cut = Some(Cut { length, holds: true });
                self.queue_cut(track, &score);
            }
        }
    }

    /// Pauses or resumes a track and sets its pace, as it and its layer now ask.
    pub(super) fn follow_layer(&mut self, track: TrackId, scene: &mut Scene) {
        let (own, layer) = (&self.layers[track], self.layers.playlist(track));
        let is_held = own.details().is_some_and(|details| details.is_held) || layer.is_paused;
        let pauses = is_held && !own.is_finished && self.state.skipping != Some(track);
        self.set_pace(track, pauses, scene);
    }

    fn set_pace(&mut self, track: TrackId, pauses: bool, scene: &mut Scene) {
        let (own, layer) = (&self.layers[track], self.layers.playlist(track));
        let rate = if pauses { 0.0 } else { layer.rate * self.scale_of(self.layers.id(track)) };
        if (own.is_paused(), own.clock().rate()) == (pauses, rate) {
            return;
        }
        let (was_paused, time) = (own.is_paused(), self.own_time_on_frame(track, scene));
        if pauses && !was_paused {
            self.suspend(track, scene);
        }
        let suspended = self.layers[track].details_mut().suspended.take_if(|_| !pauses);
        self.set_clock(track, time, rate);
        if let Some(suspended) = suspended {
            self.revive(track, suspended, scene);
        }
    }

    /// A track's own time, rounded to a frame that it misses by a tick, so that pauses do not drift.
    fn own_time_on_frame(&self, track: TrackId, scene: &Scene) -> Time {
        let time = self.layers[track].clock().own_time(self.state.now);
        let frame = scene.frame_rate().time_of(self.own_frame(track, scene));
        if (frame - time).ticks().abs() <= 1 { frame } else { time }
    }

    /// Makes a track's own time be `time` now and go on at `rate`, and indexes it afresh.
    pub(super) fn set_clock(&mut self, track: TrackId, time: Time, rate: f32) {
        let (score, now) = (self.score(track), self.state.now);
        let clock = Clock::new(now, time, rate);
        if clock.own_time(now) != self.layers[track].clock().own_time(now)
            || rate != self.layers[track].clock().rate()
        {
            self.layers[track].details_mut().clock = clock;
            self.state.has_own_clocks = true;
            self.layers[track].started_late &= rate == 1.0;
        }
        let (mut ids, runs) = (std::mem::take(&mut self.lists.scratch), &self.mixer.runs);
        ids.extend(runs.of_track(track).filter(|&id| !runs[id].lingers()));
        for id in ids.drain(..) {
            let (item, heard) =
                (self.mixer.runs[id].item, self.mixer.runs[id].unheard - Time::TICK);
            let (start, order) = (self.start_of(track, item), self.order(track, &score, item));
            self.mixer.runs.change(id, &mut self.mixer.tables, |run| {
                run.order = order;
                run.set_pace(now, time - start, rate);
            });
            self.mixer.note_change(id);
            self.list_run(id, start, Some(heard));
        }
        self.lists.scratch = ids;
        score.anchors().for_each(|anchor| self.queue_next(track, &score, anchor));
        self.queue_cut(track, &score);
        self.state.is_horizon_stale = true;
    }

    /// When an item that has been reached started, in its track's own time.
    fn start_of(&self, track: TrackId, item: u32) -> Time {
        let own = &self.layers[track];
        let item = own.score.as_ref().map(|score| &score.items[item as usize]);
        item.and_then(|item| Some(own.anchor(item.anchor)?.time + item.delay())).unwrap_or_default()
    }

    fn suspend(&mut self, track: TrackId, scene: &mut Scene) {
        let (runs, now) = (&self.mixer.runs, self.state.now);
        let mut ids: Vec<_> = runs.of_track(track).filter(|&id| !runs[id].lingers()).collect();
        runs.sort(&mut ids);
        let suspended = ids.iter().map(|&id| (runs[id].item, runs[id].own_time(now))).collect();
        ids.into_iter().for_each(|id| self.mixer.leave(id, now, None, scene));
        self.state.are_steppers_untidy = true;
        let details = self.layers[track].details_mut();
        details.suspended = Some(suspended);
        for slot in details.steppers.clone() {
            let stepper = &mut self.layers.steppers[slot];
            if stepper.status == Status::Running {
                stepper.object.iter_mut().for_each(|object| object.pause(scene));
            }
        }
    }

    fn revive(&mut self, track: TrackId, suspended: Vec<(u32, Time)>, scene: &mut Scene) {
        let (score, now) = (self.score(track), self.state.now);
        self.mixer.unsync();
        for (item, time) in suspended {
            if let Kind::Motion { row, .. } = score.items[item as usize].kind
                && let facts = self.mixer.tables.get(row).facts()
                && let Some(node) = facts.node().filter(|_| facts.blend == Blend::Relative)
            {
                self.mixer.take_back(row, node, time, scene);
            }
            let (motion, start) =
                (self.motion_of(&score.items[item as usize]), self.start_of(track, item));
            let id = self.enter_run(track, &score, (item, motion), [start, now], scene);
            let heard = self.mixer.runs[id].elapsed(now);
            self.mixer.runs.set_unheard(id, heard + Time::TICK);
            self.mixer.show_again(id, now, scene);
        }
        for slot in self.layers[track].steppers() {
            let stepper = &mut self.layers.steppers[slot];
            if stepper.status == Status::Running {
                stepper.object.iter_mut().for_each(|object| object.resume(scene));
                self.list_stepper(track, slot);
            }
        }
    }

    /// Starts to skip the next animation that is to be finished. Until [`end_skip`](Self::end_skip),
    /// only its steppers and edits are due.
    pub fn begin_skip(&mut self, scene: &mut Scene, out: &mut EventBuffer) -> Option<AnimationId> {
        loop {
            let (id, is_silent) =
                (!self.lists.finishing.is_empty()).then(|| self.lists.finishing.remove(0))?;
            if self.layers.get(id).is_some_and(|track| !track.is_finished) {
                (self.state.skipping, out.skipped) =
                    (Some(id.into()), Some(id).filter(|_| is_silent));
                self.follow_layer(id.into(), scene);
                return Some(id);
            }
        }
    }

    /// Takes the skipped animation's clock to the next thing that it has to do, if there is one.
    pub fn skip_ahead(
        &mut self,
        id: AnimationId,
        scene: &mut Scene,
        out: &mut EventBuffer,
    ) -> bool {
        let track = id.into();
        if self.layers[track].is_finished {
            return false;
        }
        self.proceed(Some(track), scene, out);
        self.wake_steppers(track, scene, out);
        let (own, score, runs) = (&self.layers[track], self.score(track), &self.mixer.runs);
        let items = score.anchors().filter_map(|anchor| Some(own.next_item(anchor)?.1));
        let ends = runs.of_track(track).filter(|&id| !runs[id].lingers());
        let ends = ends.map(|id| self.start_of(track, runs[id].item) + runs[id].length);
        let steppers = own.steppers().map(|slot| &self.layers.steppers[slot]);
        let steppers = steppers.filter(|own| own.status == Status::Running);
        let steppers = steppers.filter(|own| {
            score.items[own.item as usize]
                .stepper()
                .is_some_and(|item| own.length(item) != Length::Endless)
        });
        let frames = steppers.map(|own| scene.frame_rate().time_of(own.due));
        let cut = own.cut().zip(own.reached(0)).map(|(cut, start)| start + cut.length);
        let edits = self
            .lists
            .edits
            .iter()
            .filter(|edit| edit.track == track && !edit.has_run)
            .map(|edit| edit.time);
        let next = items
            .chain(ends)
            .chain(frames)
            .chain(cut)
            .chain(edits)
            .min()
            .filter(|&next| next < Time::MAX);
        let Some(next) = next.filter(|_| !own.is_finished) else { return false };
        let time = next.max(own.clock().own_time(self.state.now));
        self.late(scene, out, |this, _, _| this.set_clock(track, time, 1.0));
        self.tidy_queue();
        true
    }

    /// Ends the skipped animation, if what is endless in it has kept it from ending.
    pub fn end_skip(&mut self, id: AnimationId, scene: &mut Scene, out: &mut EventBuffer) {
        if !self.layers[id.into()].is_finished {
            self.end_track(id.into(), self.state.now, scene, out);
        }
        (self.state.skipping, out.skipped, self.state.is_horizon_stale) = (None, None, true);
        self.follow_layer(id.into(), scene);
    }

    /// Stops the endless motions of nodes that have been removed, and all that plays on removed
    /// layers. After layers have been moved, paused or resumed, their tracks follow.
    pub(super) fn follow_scene(&mut self, scene: &mut Scene, out: &mut EventBuffer) {
        while let Some(node) = scene.pop_removed() {
            for id in self.layers.forget(node) {
                self.control(id, Control::Cancel, scene, out);
            }
            let (runs, is_endless) =
                (&self.mixer.runs, |id: &u32| self.mixer.runs[*id].length == Time::MAX);
            let tracks: Vec<_> =
                runs.on_node(node.slot()).filter(is_endless).map(|id| runs[id].track).collect();
            tracks.into_iter().for_each(|track| self.drop_lost_runs(track, scene));
        }
        if scene.take_reshaped() {
            self.review_layers(scene);
        }
    }

    fn drop_lost_runs(&mut self, track: TrackId, scene: &Scene) {
        let (score, runs) = (self.score(track), &self.mixer.runs);
        let is_lost = |&id: &u32| {
            runs[id].length == Time::MAX
                && self.has_lost_its_nodes(&score.items[runs[id].item as usize], scene)
        };
        for id in runs.of_track(track).filter(is_lost).collect::<Vec<_>>() {
            self.mixer.runs.remove(id, &mut self.mixer.tables);
            self.orphan(track);
        }
    }

    /// Ends the tracks that have lost their endless parts and have nothing else to do.
    pub(super) fn end_orphans(&mut self, scene: &mut Scene, out: &mut EventBuffer) {
        let mut orphans = std::mem::take(&mut self.lists.orphans);
        orphans.retain(|&id| {
            let Some(own) = self.layers.get(id).filter(|own| !own.is_finished) else {
                return false;
            };
            let (track, runs) = (id.into(), &self.mixer.runs);
            let is_busy = own.is_paused()
                || own.cut().is_some_and(|cut| cut.holds)
                || runs.of_track(track).any(|id| !runs[id].lingers())
                || own.steppers().any(|slot| self.layers.steppers[slot].status != Status::Idle)
                || self.score(track).anchors().any(|anchor| own.next_item(anchor).is_some())
                || self.lists.keys.iter().any(|key| key.track == track);
            if !is_busy {
                self.cancel(track, self.state.now, scene, out);
            }
            is_busy
        });
        self.lists.orphans.append(&mut orphans);
    }
}
