//! Running bound animations forward in time.
//!
//! Every node of every plan is a [`Step`] in one table. Starts and ends wait in one queue and are
//! handled in order of time, so a frame costs what starts, ends or is running, and nothing for
//! what has finished. The schedule only ever runs forward; going back is the engine's business.
//!
//! A frame has three phases: [`advance`](Schedule::advance) handles the queue, and motions that
//! end write their end values; [`present`](Schedule::present) lets running motions write; and
//! [`act`](Schedule::act) runs edits and steppers. Since a motion overwrites the same properties
//! at every time, `present` can be left out of any frame that nobody looks at.

mod control;
mod layout;
mod load;
mod motions;
mod outbox;
mod queue;
mod run;
mod step;
mod steppers;

pub(crate) use control::Control;
pub(crate) use load::Arrival;
pub(crate) use outbox::{Landmark, Outbox};

use self::motions::{Cued, Running};
use self::queue::Queue;
use self::step::{NONE, Step, Track};
use super::program::Actor;
use crate::event::AnimationId;
use crate::scene::NodeId;
use crate::scene::chunked::Chunked;
use crate::time::{Length, Time};

#[derive(Clone, Default)]
pub(crate) struct Schedule {
    steps: Chunked<Step>,
    actors: Chunked<Option<Actor>>,
    tracks: Chunked<Track>,
    /// For each slot of the scene, the running motion on that node that started last.
    latest_on_node: Chunked<u32>,
    lists: Lists,
    state: State,
}

#[derive(Clone, Default)]
struct Lists {
    queue: Queue,
    /// All but solos, in order of their starts. Those that have ended linger until the next sweep.
    running: Vec<Running>,
    /// Running motions that may touch any node.
    untargeted: Vec<u32>,
    /// Those that have ended linger until the end of the next `advance`.
    cued: Vec<Cued>,
    /// Started steppers, in order of their starts.
    steppers: Vec<u32>,
    /// Edits that wait for the next whole frame.
    edits: Vec<u32>,
    /// Waits for a key.
    keys: Vec<u32>,
    /// Finished tracks whose storage can be reused.
    spent: Vec<u32>,
    free_steps: Vec<u32>,
    free_actors: Vec<u32>,
    free_tracks: Vec<u32>,
    scratch: Vec<u32>,
}

#[derive(Clone, Copy)]
struct State {
    /// How far the queue has been handled.
    clock: Time,
    /// The frame that is being made, or was made last.
    frame: u64,
    /// The time of the last frame that was completed.
    since: Time,
    /// When something last started or ended.
    last_change: Time,
    /// All running motions have been written at this time.
    synced: Option<Time>,
    /// Once steppers have run in a frame, only motions from this index of `running` on may write.
    late_from: Option<usize>,
    /// How many entries of `running` have ended.
    ended: usize,
    /// How many running motions may emit.
    talkers: usize,
    unfinished: usize,
    next_order: u64,
    /// When the whole will end if every stepper keeps to its word.
    horizon: Length,
    /// When the last track finished.
    finished_at: Time,
    /// The whole lasts at least this long.
    least: Time,
    /// What ends last is a flipbook.
    ends_on_cel: bool,
    is_seekable: bool,
}

impl Default for State {
    fn default() -> Self {
        Self {
            clock: Time::ZERO,
            frame: 0,
            since: -Time::TICK,
            last_change: Time::ZERO,
            synced: None,
            late_from: None,
            ended: 0,
            talkers: 0,
            unfinished: 0,
            next_order: 0,
            horizon: Time::ZERO.into(),
            finished_at: Time::ZERO,
            least: Time::ZERO,
            ends_on_cel: false,
            is_seekable: true,
        }
    }
}

impl Schedule {
    pub fn clock(&self) -> Time {
        self.state.clock
    }

    /// Whether everything in it is a pure function of time.
    pub fn is_seekable(&self) -> bool {
        self.state.is_seekable
    }

    /// When it will end if every stepper keeps to its word.
    pub fn horizon(&self) -> Length {
        self.state.horizon.with(self.state.least.into())
    }

    pub fn ends_on_cel(&self) -> bool {
        self.state.ends_on_cel && self.state.horizon == self.horizon()
    }

    /// Once everything has finished, the time at which whatever came next would start.
    pub fn finished_at(&self) -> Option<Time> {
        let State { unfinished, clock, least, finished_at, .. } = self.state;
        (unfinished == 0 && clock >= least).then_some(finished_at.max(least))
    }

    pub fn is_waiting_for_key(&self) -> bool {
        !self.lists.keys.is_empty()
    }

    /// The earliest time at which a frame has work other than presenting motions, or is the last.
    pub fn next_work(&self) -> Time {
        let Lists { queue, steppers, edits, .. } = &self.lists;
        let least = Some(self.state.least).filter(|&least| least > self.state.clock);
        match edits.is_empty() && steppers.is_empty() && self.finished_at().is_none() {
            true => queue.next_time().min(least.unwrap_or(Time::MAX)),
            false => self.state.clock,
        }
    }

    fn track(&self, id: AnimationId) -> Option<&Track> {
        self.tracks.get(id.slot).filter(|track| track.serial == id.serial)
    }

    pub fn contains(&self, id: AnimationId) -> bool {
        self.track(id).is_some()
    }

    /// Whether the animation has been played and has not yet finished.
    pub fn is_unfinished(&self, id: AnimationId) -> bool {
        self.track(id).is_some_and(|track| !track.finished)
    }

    /// How many frames of its own the animation has, if that is known.
    pub fn frame_count(&self, id: AnimationId) -> Option<u64> {
        self.track(id)?.own.count
    }

    /// Each animation that has been loaded, with its layer.
    pub fn animations(&self) -> impl Iterator<Item = (AnimationId, Option<NodeId>)> {
        let tracks = (0..self.tracks.len() as u32).map(|slot| (slot, &self.tracks[slot]));
        let loaded = tracks.filter(|(_, track)| track.root != NONE);
        loaded.map(|(slot, track)| (AnimationId { serial: track.serial, slot }, track.layer))
    }

    /// A copy that shares everything with this schedule until one of them writes.
    pub fn snapshot(&mut self) -> Self {
        self.steps.freeze();
        self.actors.freeze();
        self.tracks.freeze();
        self.latest_on_node.freeze();

        self.clone()
    }

    /// Takes its own copy of everything and makes room, so that playing allocates nothing.
    pub fn thaw(&mut self) {
        self.steps.thaw();
        self.actors.thaw();
        self.tracks.thaw();
        self.latest_on_node.thaw();
        let (motions, lists) = (self.actors.len(), &mut self.lists);
        lists.queue.reserve(self.steps.len());
        lists.running.reserve(2 * motions + 64);
        lists.cued.reserve(2 * motions);
        for list in [&mut lists.untargeted, &mut lists.steppers, &mut lists.scratch] {
            list.reserve(motions);
        }
    }

    /// Becomes equal to `source`.
    pub fn restore(&mut self, source: &Self) {
        self.actors.restore(&source.actors);
        self.restore_timing(source);
    }

    /// Becomes equal to `source`, but keeps its motions, with the start values that they captured.
    pub fn restore_timing(&mut self, source: &Self) {
        self.steps.restore(&source.steps);
        self.tracks.restore(&source.tracks);
        self.latest_on_node.restore(&source.latest_on_node);
        self.lists.queue.restore(&source.lists.queue);
        macro_rules! copy {
            ($($list:ident)*) => { $(self.lists.$list.clone_from(&source.lists.$list);)* };
        }
        copy!(running untargeted cued steppers edits keys spent free_steps free_actors free_tracks);
        self.state = source.state;
    }

    /// The bytes that this schedule holds and `other` does not.
    pub fn bytes_beyond(&self, other: &Self) -> usize {
        let Lists { queue, running, untargeted, cued, steppers, free_steps, free_actors, .. } =
            &self.lists;
        let indices = [untargeted, steppers, free_steps, free_actors].map(Vec::len);
        queue.bytes()
            + size_of_val(&running[..])
            + size_of_val(&cued[..])
            + indices.iter().sum::<usize>() * size_of::<u32>()
            + self.steps.bytes_beyond(&other.steps, |step, _| step.heap_bytes())
            + self
                .actors
                .bytes_beyond(&other.actors, |actor, _| actor.as_ref().map_or(0, Actor::bytes))
            + self.tracks.bytes_beyond(&other.tracks, |_, _| 0)
            + self.latest_on_node.bytes_beyond(&other.latest_on_node, |_, _| 0)
    }
}
