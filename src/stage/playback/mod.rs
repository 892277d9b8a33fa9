//! Playing the animations of a stage's layers, forward in time.
//!
//! Each layer's playlist owns its tracks. All else here is an index across them, which finds
//! what is due: a queue of starts and ends, the running motions, and the steppers. So a frame costs
//! what starts, ends or runs on it, and nothing for what is over or still to come.
//!
//! Going back is the engine's business, and so is calling steppers and edits: see its frame loop.

mod clock;
mod control;
mod cues;
mod diagnosis;
mod events;
mod flow;
mod loading;
mod mixer;
mod queue;
mod running;
mod scale;
mod score;
mod stepper_table;
mod steppers;
mod track;

pub(crate) use events::{EventBuffer, Landmark, Occurrence};
pub(crate) use loading::Order;
pub(super) use scale::Scaled;
pub(super) use stepper_table::StepperTable;
pub(crate) use steppers::{Call, Turn};
pub(crate) use track::{Track, TrackId};

use self::cues::Cued;
use self::flow::{PendingEdit, PendingKey};
use self::mixer::Mixer;
use self::queue::Queue;
use self::scale::TimeScale;
use super::playlist::Playlists;
use crate::animation::score::{AnyMotion, Capture, Facts, Kind, MotionTables, Row};
use crate::animation::{Animation, Blend};
use crate::event::{AnimationId, Cue};
use crate::scene::Scene;
use crate::time::{Length, Time};

/// The room that short-lived lists are given in advance. They keep whatever more they grow to.
const SCRATCH: usize = 256;

#[derive(Clone, Default)]
pub(crate) struct Playback {
    pub layers: Playlists,
    queue: Queue,
    mixer: Mixer,
    lists: Lists,
    state: State,
    /// In a snapshot that holds no motions, the relative ones that were running, with their bases.
    bases: Option<Vec<(Row, Box<dyn AnyMotion>)>>,
}

#[derive(Clone, Default)]
struct Lists {
    /// What has been played and not yet bound.
    unbound: Vec<(AnimationId, Animation)>,
    /// What else has been asked for and not yet carried out.
    orders: Vec<Order>,
    cued: Vec<Cued>,
    steppers: Vec<Turn>,
    /// Edits that wait for the next whole frame.
    edits: Vec<PendingEdit>,
    keys: Vec<PendingKey>,
    /// Animations to skip to their ends, each with whether that is silent.
    finishing: Vec<(AnimationId, bool)>,
    /// Tracks that have lost an endless part, and end as soon as they have nothing else to do.
    orphans: Vec<AnimationId>,
    /// Finished tracks whose storage can be used again.
    spent: Vec<AnimationId>,
    scales: Vec<TimeScale>,
    /// Empty between calls.
    scratch: Vec<u32>,
}

#[derive(Clone, Copy)]
struct State {
    /// How far the queue has been handled.
    now: Time,
    /// The time of the last frame that was completed.
    since: Time,
    /// When something last started or ended.
    last_change: Time,
    /// The running motions have been written at `now`.
    is_shown: bool,
    unfinished: usize,
    next_order: u64,
    /// When the whole will end if every stepper keeps to its word.
    horizon: Length,
    is_horizon_stale: bool,
    /// The list of steppers may be out of order, or hold some that no longer run.
    are_steppers_untidy: bool,
    /// When the last track finished.
    finished_at: Time,
    /// The whole lasts at least this long.
    least: Time,
    /// What ends last is a flipbook.
    ends_on_cel: bool,
    is_seekable: bool,
    /// Tracks loaded from now on are edits, and no part of the piece as it was built.
    has_started: bool,
    /// It plays inside another object, so nothing that it writes can be provisional.
    is_held: bool,
    /// Some track has had a clock of its own, which may be between frames when the stage's is not.
    has_own_clocks: bool,
    /// The track that is being skipped to its end.
    skipping: Option<TrackId>,
    /// How many motions have started, and the most that have run at once since `starts` was zero.
    starts: u64,
    most_running: usize,
}

impl Default for State {
    fn default() -> Self {
        Self {
            now: Time::ZERO,
            since: -Time::TICK,
            last_change: Time::ZERO,
            is_shown: true,
            unfinished: 0,
            next_order: 0,
            horizon: Time::ZERO.into(),
            is_horizon_stale: false,
            are_steppers_untidy: false,
            finished_at: Time::ZERO,
            least: Time::ZERO,
            ends_on_cel: false,
            is_seekable: true,
            has_started: false,
            is_held: false,
            has_own_clocks: false,
            skipping: None,
            starts: 0,
            most_running: 0,
        }
    }
}

impl Playback {
    /// The playhead.
    pub fn now(&self) -> Time {
        self.state.now
    }

    /// Whether everything in it is a pure function of time.
    pub fn is_seekable(&self) -> bool {
        self.state.is_seekable && self.lists.scales.is_empty()
    }

    pub fn has_started(&self) -> bool {
        self.state.has_started
    }

    /// When it will end if every stepper keeps to its word.
    pub fn horizon(&self) -> Length {
        let is_scaled = !self.lists.scales.is_empty() && self.state.unfinished > 0;
        self.state.horizon.with(if is_scaled { Length::Unknown } else { self.state.least.into() })
    }

    pub fn ends_on_cel(&self) -> bool {
        self.state.ends_on_cel && self.state.horizon == self.horizon()
    }

    /// Once everything has finished, the time at which whatever came next would start.
    pub fn finished_at(&self) -> Option<Time> {
        let State { unfinished, now, least, finished_at, .. } = self.state;
        (unfinished == 0 && now >= least).then_some(finished_at.max(least))
    }

    /// Whether a frame has steppers or edits to call, or time scales to read.
    pub fn has_calls(&self) -> bool {
        let Lists { steppers, edits, scales, .. } = &self.lists;
        !(steppers.is_empty() && edits.is_empty() && scales.is_empty())
    }

    /// The earliest time at which a frame has work other than showing motions, or is the last.
    pub fn next_work(&self) -> Time {
        let least = Some(self.state.least).filter(|&least| least > self.state.now);
        match self.has_calls() || self.finished_at().is_some() {
            true => self.state.now,
            false => self.queue.next_time().min(least.unwrap_or(Time::MAX)),
        }
    }

    /// Starts on a whole frame, and handles every start and end up to it.
    pub fn open_frame(&mut self, frame: u64, scene: &mut Scene, out: &mut EventBuffer) {
        let rate = scene.frame_rate();
        self.state.since = frame.checked_sub(1).map_or(-Time::TICK, |before| rate.time_of(before));
        self.advance(rate.time_of(frame), scene, out);
        if self.has_calls() || self.mixer.runs.has_emitters() {
            let now = self.state.now;
            listening(&self.layers, now, out, |heard| self.mixer.show_all(now, scene, Some(heard)));
            self.state.is_shown = true;
        }
    }

    /// Handles every start and end up to `time`, which may lie between frames. Motions that end
    /// write their end values. The others are not shown, for nobody may look at this time.
    pub fn advance(&mut self, time: Time, scene: &mut Scene, out: &mut EventBuffer) {
        self.state.is_shown = false;
        self.run_queue(time, scene, out);
    }

    fn run_queue(&mut self, time: Time, scene: &mut Scene, out: &mut EventBuffer) {
        scene.withdraw();
        self.mixer.unsync();
        while let Some(wakeup) = self.queue.pop_until(time) {
            self.wake(wakeup, scene, out);
        }
        self.state.now = time;
        self.report_running_cues(scene, out);
    }

    /// Starts whatever a stepper or an edit has handed time on to within this frame.
    pub fn start_late(&mut self, scene: &mut Scene, out: &mut EventBuffer) {
        if self.queue.next_time() <= self.state.now {
            self.late(scene, out, |_, _, _| {});
        }
    }

    /// Makes a change after the frame's motions have been shown, and shows only what it changes.
    fn late(
        &mut self,
        scene: &mut Scene,
        out: &mut EventBuffer,
        change: impl FnOnce(&mut Self, &mut Scene, &mut EventBuffer),
    ) {
        let now = self.state.now;
        self.mixer.open_late();
        change(self, scene, out);
        self.run_queue(now, scene, out);
        listening(&self.layers, now, out, |heard| self.mixer.close_late(now, scene, heard));
    }

    /// Brings the scene up to date, for someone who is about to look at it. What will write to it
    /// must not see passing motions, and goes without.
    pub fn show(&mut self, with_passing: bool, scene: &mut Scene) {
        if !std::mem::replace(&mut self.state.is_shown, true) {
            scene.withdraw();
            self.mixer.show_all(self.state.now, scene, None);
        }
        if !self.state.is_held {
            scene.withdraw();
            if with_passing && (self.state.now != self.state.since || self.state.has_own_clocks) {
                scene.provisionally(|scene| self.show_between_frames(self.state.now, scene));
            }
            self.mixer.show_provisional(self.state.now, with_passing, scene);
        }
    }

    /// Ends a whole frame.
    pub fn close_frame(&mut self, scene: &Scene, out: &mut EventBuffer) {
        for at in 0..out.watched.len() {
            let id = out.watched[at];
            if self.layers.get(id).is_some_and(|track| !track.is_finished && !track.is_paused()) {
                self.report_frames(id.into(), (self.state.now, None), scene, out);
            }
        }
        self.state.since = self.state.now;
    }

    /// The first frame that has not been completed.
    pub fn next_frame(&self, scene: &Scene) -> u64 {
        scene.frame_rate().frames_in(self.state.since + Time::TICK)
    }

    /// Goes back to the whole frame at `time`, if nothing has started or ended since.
    pub fn retreat(&mut self, time: Time) -> bool {
        if time < self.state.last_change {
            return false;
        }
        self.rewind_cues(time);
        (self.state.since, self.state.now, self.state.is_shown) = (time, time, false);
        true
    }

    /// Whether so many motions have started since this was last true that replaying them would
    /// cost more than a checkpoint does.
    pub fn take_checkpoint_due(&mut self) -> bool {
        let State { starts, most_running, .. } = &mut self.state;
        let is_due = *starts >= 24 + 4 * *most_running as u64;
        if is_due {
            (*starts, *most_running) = (0, self.mixer.runs.len());
        }
        is_due
    }

    /// A copy that shares everything with this one until either writes. Without `motions`, it can
    /// only be restored into a playback that has the same ones, whose start values then stay.
    pub fn snapshot(&mut self, motions: bool) -> Self {
        self.lists.unbound.shrink_to_fit();
        self.layers.freeze();
        self.mixer.runs.freeze();
        let Mixer { tables, runs, .. } = &mut self.mixer;
        let relative = runs.motions().filter(|own| own.blend == Blend::Relative);
        let bases = (!motions)
            .then(|| relative.map(|own| (own.row, tables.get(own.row).boxed())).collect());
        let tables = if motions { tables.snapshot() } else { MotionTables::default() };
        let (layers, mixer) = (self.layers.clone(), Mixer::with(tables, runs.clone()));
        Self {
            layers,
            queue: self.queue.clone(),
            mixer,
            lists: self.lists.clone(),
            state: self.state,
            bases,
        }
    }

    /// Makes a snapshot ready to play on its own.
    pub fn wake_snapshot(&mut self) {
        self.mixer.runs.make_batches(&mut self.mixer.tables);
    }

    /// Takes its own copy of everything and makes room, so that playing allocates nothing.
    pub fn thaw(&mut self) {
        self.layers.thaw();
        let (mut runs, mut anchors, mut sheets, mut unusual) = (0, 0, 0, 0);
        for score in self.layers.tracks().filter_map(|(_, track)| track.score.as_ref()) {
            runs += score.most_running();
            anchors += score.anchors().len();
            for item in &score.items {
                match item.kind {
                    Kind::Cues { .. } => sheets += 1,
                    Kind::Motion { row, .. } => {
                        let Facts { target, blend, .. } = self.mixer.tables.get(row).facts();
                        self.mixer.tables.cover(row);
                        unusual += usize::from(target.is_none() || blend.is_provisional());
                    }
                    _ => {}
                }
            }
        }
        self.mixer.thaw(runs, unusual.min(runs));
        self.queue.reserve(runs + anchors);
        self.lists.cued.reserve(sheets);
        self.lists.scratch.reserve(SCRATCH);
    }

    /// Becomes equal to `source`, reusing its own memory.
    pub fn restore(&mut self, source: &Self) {
        let Mixer { tables, runs, .. } = &mut self.mixer;
        match &source.bases {
            None => tables.restore(&source.mixer.tables),
            Some(bases) => bases.iter().for_each(|(row, motion)| {
                motion.store_at(*row, tables);
                *tables.capture(*row) = Capture::Stale;
            }),
        }
        runs.restore(&source.mixer.runs, tables);
        self.layers.restore(&source.layers);
        self.queue.restore(&source.queue);
        macro_rules! copy {
            ($($list:ident)*) => { $(self.lists.$list.clone_from(&source.lists.$list);)* };
        }
        copy!(unbound orders cued steppers edits keys finishing orphans spent scales);
        self.state = source.state;
    }

    /// The bytes that this holds and `other` does not.
    pub fn bytes_beyond(&self, other: &Self) -> usize {
        self.queue.bytes()
            + size_of_val(&self.lists.cued[..])
            + size_of_val(&self.lists.steppers[..])
            + self.layers.bytes_beyond(&other.layers)
            + self.mixer.runs.bytes_beyond(&other.mixer.runs)
            + self.mixer.tables.bytes_beyond(&other.mixer.tables)
    }
}

/// Calls `show` with a way to post what motions send.
fn listening(
    layers: &Playlists,
    now: Time,
    out: &mut EventBuffer,
    show: impl FnOnce(mixer::Heard),
) {
    let mut signals = std::mem::take(&mut out.signals);
    let mut post = |track, sent: &mut Vec<Cue>| {
        sent.drain(..).for_each(|cue| out.post(now, layers.id(track), &cue))
    };
    show((&mut signals, &mut post));
    out.signals = signals;
}
