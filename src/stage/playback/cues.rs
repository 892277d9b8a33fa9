//! Reporting what lies inside a repeat or a reverse, and an animation's own frames.

use std::ops::Range;

use super::running::{Listed, Run};
use super::{EventBuffer, Playback, TrackId};
use crate::animation::score::Kind;
use crate::animation::{Moment, TimeSpan};
use crate::event::{Cue, EventKind};
use crate::scene::Scene;
use crate::time::Time;

/// A running cue sheet.
#[derive(Clone)]
pub(super) struct Cued {
    /// On the stage. It has no cue strictly within this, and all before it have been reported.
    quiet: Range<Time>,
    run: Listed,
}

impl Playback {
    pub(super) fn list_cues(&mut self, id: u32, heard: Option<Time>) {
        self.mixer.runs.set_unheard(id, heard.map_or(Time::ZERO, |heard| heard + Time::TICK));
        self.lists
            .cued
            .push(Cued { quiet: Time::MAX..Time::ZERO, run: self.mixer.runs.listed(id) });
    }

    /// Reports the cues that running sheets have reached by now.
    pub(super) fn report_running_cues(&mut self, scene: &Scene, out: &mut EventBuffer) {
        let (now, mut list) = (self.state.now, std::mem::take(&mut self.lists.cued));
        let mut have_ended = false;
        for cued in list.iter_mut().filter(|cued| now >= cued.quiet.end) {
            let Some(&run) = self.mixer.runs.get(cued.run) else {
                have_ended = true;
                continue;
            };
            // A seek may well be followed by another, so it does not look for what comes next.
            if out.is_muted && self.is_seekable() {
                self.mixer
                    .runs
                    .set_unheard(cued.run.id, run.unheard.max(run.elapsed(now) + Time::TICK));
                cued.quiet = now..now;
                continue;
            }
            let quiet = self.report_cues(cued.run.id, run.elapsed(now), scene, out);
            let is_steady = run.rate == 1.0 && !run.is_backward;
            cued.quiet =
                if is_steady { run.time_at(quiet.start)..run.time_at(quiet.end) } else { now..now };
        }
        if have_ended {
            list.retain(|cued| self.mixer.runs.get(cued.run).is_some());
        }
        self.lists.cued = list;
    }

    /// Reports a sheet's cues up to `elapsed`, and returns a stretch around that which has none.
    pub(super) fn report_cues(
        &mut self,
        id: u32,
        elapsed: Time,
        scene: &Scene,
        out: &mut EventBuffer,
    ) -> Range<Time> {
        let run @ Run { track, length, is_backward, unheard, .. } = self.mixer.runs[id];
        self.mixer.runs.set_unheard(id, unheard.max(elapsed + Time::TICK));
        let item =
            self.layers[track].score.as_ref().map(|score| &score.items[run.item as usize].kind);
        let Some(Kind::Cues { sheet, .. }) = item else { return elapsed..elapsed };
        if !out.is_muted && unheard <= elapsed {
            let (span, present) =
                (TimeSpan::forward(unheard, elapsed), self.state.now.max(self.state.last_change));
            sheet.cues(
                if is_backward { span.mirrored(length) } else { span },
                &mut |time, marker| {
                    if marker.node.is_none_or(|node| scene.contains(node)) {
                        let time = run.time_at(if is_backward { length - time } else { time });
                        let time = if self.state.skipping == Some(track) {
                            present
                        } else {
                            time.min(present)
                        };
                        out.post(time, self.layers.id(track), &marker.cue);
                    }
                },
            );
        }
        sheet.quiet_around(elapsed)
    }

    /// Makes the cues after `time` unheard again. Nothing has started or ended since then.
    pub(super) fn rewind_cues(&mut self, time: Time) {
        for cued in self.lists.cued.iter_mut().filter(|cued| cued.quiet.start > time) {
            if let Some(elapsed) = self.mixer.runs.get(cued.run).map(|run| run.elapsed(time)) {
                cued.quiet = time..time;
                self.mixer.runs.set_unheard(cued.run.id, elapsed + Time::TICK);
            }
        }
    }

    /// Reports the own frames that a watched track has entered during this frame, up to a time.
    /// If only some anchors are `ending` then, the others are left for the end of the frame.
    pub(super) fn report_frames(
        &self,
        track: TrackId,
        (time, ending): (Time, Option<&Range<u32>>),
        scene: &Scene,
        out: &mut EventBuffer,
    ) {
        let (id, own) = (self.layers.id(track), &self.layers[track]);
        let Some(score) = own.score.as_ref().filter(|_| out.watches(id)) else { return };
        let (clock, since) = (own.clock(), own.clock().own_time(self.state.since));
        let has_just_started = own.started_late && own.reached(0) == Some(since);
        let span = TimeSpan::forward(
            since + Time::from_ticks((!has_just_started).into()),
            clock.own_time(time),
        );
        let time_of = |moment: Moment| own.reached(moment.anchor).map(|time| time + moment.offset);
        score.for_each_subject(|subject, frames| {
            let is_due = ending.is_none_or(|anchors| anchors.contains(&subject.start.anchor));
            let Some(start) = time_of(subject.start).filter(|_| is_due) else { return };
            let length = time_of(subject.end)
                .or(ending.map(|_| span.last))
                .filter(|&end| end < Time::MAX)
                .map_or(Time::MAX, |end| end - start);
            subject.frames(
                span,
                [start, length],
                (frames, scene.frame_rate()),
                &mut |at, frame| {
                    out.post(clock.stage_time(at), id, &Cue::bare(EventKind::Frame(frame)));
                },
            );
        });
    }
}
