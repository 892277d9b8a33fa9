//! Checkpoints and the log of edits, from which any earlier frame is replayed.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::Result;
use crate::stage::Stage;
use crate::time::{FrameRate, Time};

/// Frames between checkpoints while the budget allows.
pub(super) const INTERVAL: u64 = 32;
/// Keeps the choice of which one to drop cheap, however small checkpoints are.
const MAX_CHECKPOINTS: usize = 4096;

/// How far back an engine can go, and how much memory that may take.
///
/// It matters only to a stage with a stepper or an edit; one of motions needs no history. By
/// default all of it is kept, within 64 MiB of checkpoints. Going back to frame 0 always works.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut engine = Engine::new(Stage::new())?;
/// engine.set_history(History::window(10.0).budget(8 << 20))?;
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct History {
    window: Time,
    budget: usize,
}

impl History {
    /// Every frame can be reached.
    pub const ALL: Self = Self { window: Time::MAX, budget: 64 << 20 };
    /// The playhead only goes forward, and history costs nothing.
    pub const OFF: Self = Self { window: Time::ZERO, budget: 0 };

    /// At least this much before the playhead can be reached. Older edits are forgotten, which a
    /// game that edits on every frame needs.
    pub fn window(window: impl Into<Time>) -> Self {
        Self { window: window.into(), ..Self::ALL }
    }

    /// Sets the bytes that checkpoints may take. A smaller budget makes going back slower, as
    /// they thin out with distance from the playhead, and puts no frame out of reach.
    #[must_use]
    pub const fn budget(self, bytes: usize) -> Self {
        Self { budget: bytes, ..self }
    }
}

impl Default for History {
    fn default() -> Self {
        Self::ALL
    }
}

/// Where in its frame an edit runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    /// Ahead of the frame: it only sets aside a handle, so that the caller can have it at once.
    Prelude,
    /// After the motions, before the steppers.
    Within,
    /// On the finished frame, where the transport was paused. A checkpoint does not include it.
    After,
}

/// What an edit does. Forks share it, and the lock lets it be a closure that is not `Sync`.
#[derive(Clone)]
pub(super) struct Change(Arc<Mutex<ChangeFn>>);

type ChangeFn = dyn Fn(&mut Stage) + Send;

impl Change {
    pub fn new(change: impl Fn(&mut Stage) + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(change)))
    }

    pub fn make(&self, stage: &mut Stage) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)(stage);
    }
}

#[derive(Clone)]
pub(super) struct Edit {
    pub at: (u64, Phase),
    pub epoch: u64,
    pub change: Change,
    /// It has run before, so whatever error it records has been reported.
    pub has_run: bool,
}

#[derive(Clone)]
struct Checkpoint {
    frame: u64,
    stage: Stage,
    /// What it holds that the checkpoint before it does not.
    bytes: usize,
}

#[derive(Clone)]
pub(super) struct Past {
    /// The stage just short of frame 0.
    pub initial: Stage,
    checkpoints: Vec<Checkpoint>,
    /// In the order in which they run. Those before `applied` are part of the live stage.
    edits: VecDeque<Edit>,
    applied: usize,
    has_forgotten_edits: bool,
    /// What came before this frame has been forgotten. With history on, a checkpoint is kept there.
    floor: Option<u64>,
    /// The furthest frame that has been made, and has not been undone.
    furthest: u64,
    /// Counts edits outside checkpoints.
    epoch: u64,
    policy: History,
    /// The policy's window, in frames.
    window: u64,
    bytes: usize,
}

impl Past {
    pub fn new(initial: Stage) -> Self {
        Self {
            initial,
            checkpoints: Vec::new(),
            edits: VecDeque::new(),
            applied: 0,
            has_forgotten_edits: false,
            floor: None,
            furthest: 0,
            epoch: 0,
            policy: History::ALL,
            window: u64::MAX,
            bytes: 0,
        }
    }

    /// Carries on the policy and the count of edits of the record that this one replaces.
    pub fn take_over(&mut self, old: &Self) {
        self.epoch = old.epoch;
        self.adopt(old.policy, self.initial.frame_rate());
    }

    /// Takes a new first state, of a stage that has not been edited.
    pub fn start_over(&mut self, initial: Stage) {
        let mut fresh = Self::new(initial);
        fresh.take_over(self);
        *self = fresh;
    }

    /// Gives `stage` serials that nothing has had before, and returns their epoch.
    pub fn hand_out_serials(&mut self, stage: &mut Stage) -> u64 {
        let epoch = self.new_epoch();
        stage.enter_epoch(epoch);
        epoch
    }

    pub fn new_epoch(&mut self) -> u64 {
        self.epoch += 1;
        self.epoch
    }

    pub fn set_policy(&mut self, policy: History, frame: u64, rate: FrameRate) -> Result<()> {
        policy.window.checked("the window of history")?;
        self.adopt(policy, rate);
        self.trim(frame);
        self.thin(frame);
        Ok(())
    }

    fn adopt(&mut self, policy: History, rate: FrameRate) {
        (self.policy, self.window) = (policy, rate.frames_in(policy.window));
    }

    pub fn is_off(&self) -> bool {
        self.window == 0
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The earliest frame, other than 0, that can be entered: that takes the one before it.
    pub fn earliest(&self) -> u64 {
        match (self.floor, self.checkpoints.first()) {
            (None, _) => 0,
            (Some(_), Some(first)) => first.frame + 1,
            (Some(_), None) => u64::MAX,
        }
    }

    pub fn is_edited(&self) -> bool {
        self.has_forgotten_edits || !self.edits.is_empty()
    }

    pub fn has_edits_ahead(&self) -> bool {
        self.applied < self.edits.len()
    }

    pub fn next_edit_frame(&self) -> u64 {
        self.edits.get(self.applied).map_or(u64::MAX, |edit| edit.at.0)
    }

    /// The next edit, if it is due by `at`. It counts as applied.
    pub fn take_due(&mut self, at: (u64, Phase)) -> Option<&mut Edit> {
        let edit = self.edits.get_mut(self.applied).filter(|edit| edit.at <= at)?;
        self.applied += 1;
        Some(edit)
    }

    /// Logs an edit made on `frame`, which makes any later checkpoint wrong.
    pub fn log(&mut self, edit: Edit, frame: u64) {
        self.drop_checkpoints_after(frame);
        self.applied += usize::from(edit.has_run);
        self.edits.insert(self.edits.partition_point(|other| other.at <= edit.at), edit);
    }

    /// Undoes the edits after `frame`, and says whether there were any.
    pub fn undo_after(&mut self, frame: u64) -> bool {
        let kept = self.edits.partition_point(|edit| edit.at.0 <= frame);
        let any = kept < self.edits.len() || self.floor.is_some_and(|floor| floor > frame);
        if self.floor.is_some_and(|floor| floor >= frame) && frame == 0 {
            (self.floor, self.has_forgotten_edits) = (None, false);
        }
        if any {
            self.edits.truncate(kept);
            self.drop_checkpoints_after(frame);
        }
        any
    }

    /// Undoes every edit, those on frame 0 included, and says whether there were any.
    pub fn undo_all(&mut self) -> bool {
        let any = self.undo_after(0) || !self.edits.is_empty();
        if any {
            self.edits.clear();
            self.drop_checkpoints();
        }
        any
    }

    pub fn drop_checkpoints(&mut self) {
        (self.checkpoints, self.bytes) = (Vec::new(), 0);
    }

    fn drop_checkpoints_after(&mut self, frame: u64) {
        self.furthest = frame;
        while let Some(dropped) = self.checkpoints.pop_if(|last| last.frame > frame) {
            self.bytes -= dropped.bytes;
        }
    }

    /// The frame of the last checkpoint at or before `frame`.
    pub fn nearest(&self, frame: u64) -> Option<u64> {
        self.index_at(frame).map(|index| self.checkpoints[index].frame)
    }

    fn index_at(&self, frame: u64) -> Option<usize> {
        self.checkpoints.partition_point(|one| one.frame <= frame).checked_sub(1)
    }

    /// Takes `stage` to the last checkpoint at or before `frame` and returns that one's frame, or
    /// with no frame, or no such checkpoint, to just short of frame 0.
    pub fn restore(&mut self, stage: &mut Stage, frame: Option<u64>) -> Option<u64> {
        let found =
            frame.and_then(|frame| self.index_at(frame)).map(|index| &self.checkpoints[index]);
        stage.restore(found.map_or(&self.initial, |one| &one.stage));
        self.applied = found.map_or(0, |one| {
            self.edits.partition_point(|edit| edit.at < (one.frame, Phase::After))
        });
        found.map(|one| one.frame)
    }

    /// Takes a checkpoint of a frame that has just been completed, if one is due or `wanted`.
    /// `goal` is where the playhead is heading.
    pub fn keep(&mut self, stage: &mut Stage, frame: u64, wanted: bool, goal: u64) {
        // The window moves on with new frames only, and not with those that are replayed.
        let is_new = frame > self.furthest;
        self.furthest = self.furthest.max(frame);
        if !self.is_off() {
            let gap = self.nearest(frame).map_or(frame, |nearest| frame - nearest);
            let unanchored = self.floor.is_some() && self.checkpoints.is_empty();
            if unanchored || gap >= INTERVAL || (wanted && gap > 0) {
                self.insert(frame, stage.snapshot(true), goal);
            }
        }
        if is_new || self.is_off() {
            self.trim(frame);
        }
    }

    /// Takes a checkpoint of a stage that is sought directly, to shorten later jumps back.
    pub fn keep_shortcut(&mut self, stage: &mut Stage, frame: u64, goal: u64) {
        if !self.is_off() && self.nearest(frame) != Some(frame) {
            self.furthest = self.furthest.max(frame);
            self.insert(frame, stage.snapshot(false), goal);
        }
    }

    fn insert(&mut self, frame: u64, stage: Stage, goal: u64) {
        let index = self.checkpoints.partition_point(|one| one.frame < frame);
        self.checkpoints.insert(index, Checkpoint { frame, stage, bytes: 0 });
        self.weigh(index);
        self.weigh(index + 1);
        self.thin(goal);
    }

    /// Drops the close-set checkpoints that rewinding left after `frame`, and has now used.
    pub fn tidy_after(&mut self, frame: u64) {
        let index = self.checkpoints.partition_point(|one| one.frame <= frame);
        while let [_, next, ..] = &self.checkpoints[index..]
            && next.frame - self.frame_before(index) <= INTERVAL
        {
            self.remove(index);
        }
    }

    fn frame_before(&self, index: usize) -> u64 {
        index.checked_sub(1).map_or(0, |before| self.checkpoints[before].frame)
    }

    fn weigh(&mut self, index: usize) {
        let Some(checkpoint) = self.checkpoints.get(index) else { return };
        let before =
            index.checked_sub(1).map_or(&self.initial, |before| &self.checkpoints[before].stage);
        let bytes = checkpoint.stage.bytes_beyond(before);
        self.bytes =
            self.bytes + bytes - std::mem::replace(&mut self.checkpoints[index].bytes, bytes);
    }

    fn remove(&mut self, index: usize) {
        self.bytes -= self.checkpoints.remove(index).bytes;
        self.weigh(index);
    }

    /// Keeps to the budget by dropping the checkpoints that leave the least gap, for their
    /// distance from `playhead`.
    fn thin(&mut self, playhead: u64) {
        while self.bytes > self.policy.budget || self.checkpoints.len() > MAX_CHECKPOINTS {
            let cost = |index: usize| {
                let frame = self.checkpoints[index].frame;
                let after =
                    self.checkpoints.get(index + 1).map_or(self.furthest + 1, |next| next.frame);
                (after - self.frame_before(index)) as f32
                    / ((frame.abs_diff(playhead) + 1) as f32).sqrt()
            };
            // Once edits have been forgotten, the first is all that remains of them.
            let spare = usize::from(self.floor.is_some())..self.checkpoints.len();
            let cheapest =
                spare.map(|index| (index, cost(index))).min_by(|a, b| a.1.total_cmp(&b.1));
            let Some((index, _)) = cheapest else { return };
            self.remove(index);
        }
    }

    /// Forgets what lies wholly outside the window.
    fn trim(&mut self, frame: u64) {
        let floor = if self.is_off() {
            self.drop_checkpoints();
            frame
        } else {
            let oldest = frame
                .checked_sub(self.window.saturating_add(1))
                .and_then(|oldest| self.index_at(oldest));
            let Some(first) = oldest else { return };
            (0..first).for_each(|_| self.remove(0));
            self.checkpoints[0].frame
        };
        self.floor = Some(floor).filter(|&floor| floor > 0);
        // Frame 0 can always be reached, so its edits stay.
        let kept = self.edits.partition_point(|edit| edit.at.0 == 0);
        let before = self.edits.partition_point(|edit| edit.at < (floor, Phase::After));
        let forgotten = before.min(self.applied).saturating_sub(kept);
        self.edits.drain(kept..kept + forgotten);
        self.applied -= forgotten;
        self.has_forgotten_edits |= forgotten > 0;
    }
}
