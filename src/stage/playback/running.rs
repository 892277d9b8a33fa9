//! An index of what is running, by node, by track and in the order of "Who wins".

use super::TrackId;
use crate::animation::Blend;
use crate::animation::score::{BEFORE, Facts, MotionTables, Row};
use crate::math::processor::prefetch;
use crate::scene::NodeId;
use crate::scene::chunked::Chunked;
use crate::time::Time;

pub(super) const NONE: u32 = u32::MAX;

/// A running motion or cue sheet.
#[derive(Clone, Copy)]
pub(super) struct Run {
    /// On the stage. With `order`, it says who wins.
    pub start: Time,
    pub order: u64,
    /// The time that has elapsed in it is `lead`, and `rate` times that since `start`.
    pub lead: Time,
    pub rate: f32,
    pub length: Time,
    pub track: TrackId,
    pub item: u32,
    /// `None` for a cue sheet.
    pub motion: Option<RunningMotion>,
    /// For a cue sheet, the first moment whose cues have not been reported.
    pub unheard: Time,
    pub is_backward: bool,
    pub ticket: u32,
    /// The run before and the run after it in its track's list.
    siblings: [u32; 2],
}

#[derive(Clone, Copy)]
pub(super) struct RunningMotion {
    pub row: Row,
    /// Its node's slot, or `NONE` if it may touch any.
    pub node: u32,
    pub blend: Blend,
    pub emits: bool,
    /// It is relative and over, and goes on adding its change to an absolute motion beneath it.
    pub lingers: bool,
    is_batched: bool,
    /// The motion on the same node that started before it.
    earlier: u32,
}

impl RunningMotion {
    pub fn new(row: Row, facts: &Facts) -> Self {
        let (node, Facts { blend, emits, .. }) = (facts.node().map_or(NONE, NodeId::slot), *facts);
        Self { row, node, blend, emits, lingers: false, is_batched: false, earlier: NONE }
    }
}

impl Run {
    pub fn new(track: TrackId, item: u32, length: Time, is_backward: bool) -> Self {
        let (start, lead, siblings) = (Time::ZERO, Time::ZERO, [NONE; 2]);
        Self {
            start,
            order: 0,
            lead,
            rate: 1.0,
            length,
            track,
            item,
            motion: None,
            unheard: Time::ZERO,
            is_backward,
            ticket: 0,
            siblings,
        }
    }

    #[inline]
    pub fn elapsed(&self, now: Time) -> Time {
        let since = if self.rate == 1.0 {
            now - self.start
        } else {
            (now - self.start).scaled(self.rate.into())
        };
        (self.lead + since).clamp(Time::ZERO, self.length)
    }

    /// The time on the stage at which this much has elapsed in it.
    pub fn time_at(&self, elapsed: Time) -> Time {
        match self.rate {
            1.0 => self.start + (elapsed - self.lead),
            0.0 => Time::MAX,
            rate => self.start + (elapsed - self.lead).scaled(f64::from(rate).recip()),
        }
    }

    /// Makes it go on at `rate` from having `elapsed` at `now`.
    pub fn set_pace(&mut self, now: Time, elapsed: Time, rate: f32) {
        (self.rate, self.lead) = (rate, Time::ZERO);
        self.lead = elapsed
            - if rate == 1.0 { now - self.start } else { (now - self.start).scaled(rate.into()) };
    }

    /// The time that its motion shows at `now`.
    #[inline]
    pub fn own_time(&self, now: Time) -> Time {
        match self.is_backward {
            false => self.elapsed(now),
            true if self.length == Time::ZERO => BEFORE,
            true => self.length - self.elapsed(now),
        }
    }

    fn batch(&self, tables: &mut MotionTables) {
        self.motion.inspect(|own| tables.batch(own.row, own.node, self.start - self.lead));
    }

    /// Follows a change to its motion's start values.
    pub fn rebatch(&self, tables: &mut MotionTables) {
        if let Some(own) = self.motion.filter(|own| own.is_batched) {
            tables.unbatch(own.row, own.node);
            self.batch(tables);
        }
    }

    pub fn key(&self) -> (Time, u64) {
        (self.start, self.order)
    }

    pub fn lingers(&self) -> bool {
        self.motion.is_some_and(|motion| motion.lingers)
    }

    pub fn is(&self, blend: Blend) -> bool {
        self.motion.is_some_and(|motion| motion.blend == blend)
    }
}

/// A run in a list from which it is dropped only now and then.
#[derive(Clone, Copy)]
pub(super) struct Listed {
    pub id: u32,
    pub ticket: u32,
}

/// A motion that starts while nothing else can be touching its node writes before every other
/// motion on that node, and its order among the rest does not matter. Such motions are shown in
/// their tables' batches. The others are listed in order.
#[derive(Clone, Default)]
pub(super) struct RunIndex {
    runs: Vec<Run>,
    free: Vec<u32>,
    /// For each slot of the scene, the motion on that node that started last.
    latest_on_node: Chunked<u32>,
    /// For each playlist and each of its slots, a run of that track.
    first_of_track: Vec<Chunked<u32>>,
    ordered: Vec<u32>,
    /// `ordered` may be out of order, or hold runs twice, or hold some that no longer belong.
    is_untidy: bool,
    untargeted: Vec<u32>,
    provisional: Vec<u32>,
    emitters: usize,
}

impl std::ops::Index<u32> for RunIndex {
    type Output = Run;

    #[inline]
    fn index(&self, id: u32) -> &Run {
        &self.runs[id as usize]
    }
}

fn some(id: u32) -> Option<u32> {
    Some(id).filter(|&id| id != NONE)
}

impl RunIndex {
    #[inline]
    pub fn get(&self, Listed { id, ticket }: Listed) -> Option<&Run> {
        self.runs.get(id as usize).filter(|run| run.ticket == ticket)
    }

    pub fn listed(&self, id: u32) -> Listed {
        Listed { id, ticket: self[id].ticket }
    }

    pub fn set_unheard(&mut self, id: u32, unheard: Time) {
        self.runs[id as usize].unheard = unheard;
    }

    pub fn len(&self) -> usize {
        self.runs.len() - self.free.len()
    }

    pub fn has_emitters(&self) -> bool {
        self.emitters > 0
    }

    pub fn untargeted(&self) -> &[u32] {
        &self.untargeted
    }

    /// The passing and derived motions, in the order in which they were entered.
    pub fn provisional(&self) -> &[u32] {
        &self.provisional
    }

    /// The motions on the node in `slot`, latest first.
    #[inline]
    pub fn on_node(&self, slot: u32) -> impl Iterator<Item = u32> {
        let latest = self.latest_on_node.get(slot).copied().and_then(some);
        std::iter::successors(latest, |&id| some(self[id].motion?.earlier))
    }

    pub fn of_track(&self, TrackId { list, slot }: TrackId) -> impl Iterator<Item = u32> {
        let first = self.first_of_track.get(list as usize).and_then(|list| some(*list.get(slot)?));
        std::iter::successors(first, |&id| some(self[id].siblings[1]))
    }

    pub fn prefetch(&self, id: u32) {
        self.runs.get(id as usize).map(prefetch);
    }

    /// Starts to bring into the cache what the end of a run touches, and gives its node's slot.
    #[inline]
    pub fn prefetch_links(&self, id: u32) -> Option<u32> {
        let Run { track, motion, .. } = self.runs.get(id as usize)?;
        self.first_of_track.get(track.list as usize)?.get(track.slot).map(prefetch);
        self.latest_on_node.get(motion.as_ref()?.node).map(prefetch);
        motion.map(|own| own.node)
    }

    /// Makes room for a track, and for motions on the nodes in `slots`.
    pub fn cover(&mut self, TrackId { list, slot }: TrackId, slots: impl Iterator<Item = u32>) {
        let grow = |table: &mut Chunked<u32>, index| {
            if table.get(index).is_none() {
                table.put(index, NONE);
            }
        };
        self.first_of_track
            .resize_with(self.first_of_track.len().max(list as usize + 1), Chunked::default);
        grow(&mut self.first_of_track[list as usize], slot);
        slots.for_each(|slot| grow(&mut self.latest_on_node, slot));
    }

    pub fn insert(&mut self, mut run: Run, tables: &mut MotionTables) -> u32 {
        let id = self.free.pop().unwrap_or(self.runs.len() as u32);
        let next = std::mem::replace(
            &mut self.first_of_track[run.track.list as usize][run.track.slot],
            id,
        );
        (run.siblings, run.ticket) =
            ([NONE, next], self.runs.get(id as usize).map_or(0, |old| old.ticket));
        some(next).inspect(|&next| self.runs[next as usize].siblings[0] = id);
        match self.runs.get_mut(id as usize) {
            Some(old) => *old = run,
            None => self.runs.push(run),
        }
        self.link(id, tables);
        id
    }

    pub fn remove(&mut self, id: u32, tables: &mut MotionTables) {
        self.unlink(id, tables);
        let Run { siblings: [before, after], track, .. } = self[id];
        match some(before) {
            Some(before) => self.runs[before as usize].siblings[1] = after,
            None => self.first_of_track[track.list as usize][track.slot] = after,
        }
        some(after).inspect(|&after| self.runs[after as usize].siblings[0] = before);
        let run = &mut self.runs[id as usize];
        (run.ticket, run.motion) = (run.ticket.wrapping_add(1), None);
        self.free.push(id);
    }

    /// Changes a run's order or pace, and withdraws whatever lists it by its ticket.
    pub fn change(&mut self, id: u32, tables: &mut MotionTables, change: impl FnOnce(&mut Run)) {
        self.unlink(id, tables);
        let run = &mut self.runs[id as usize];
        change(run);
        run.ticket = run.ticket.wrapping_add(1);
        self.link(id, tables);
    }

    fn motion_mut(&mut self, id: u32) -> Option<&mut RunningMotion> {
        self.runs.get_mut(id as usize)?.motion.as_mut()
    }

    /// Where the link to a motion on `node` is kept, given the motion that started after it.
    fn link_to(&mut self, node: u32, later: Option<u32>) -> &mut u32 {
        match later.and_then(|later| self.runs[later as usize].motion.as_mut()) {
            Some(later) => &mut later.earlier,
            None => &mut self.latest_on_node[node],
        }
    }

    fn link(&mut self, id: u32, tables: &mut MotionTables) {
        let (Some(motion), key) = (self[id].motion, self[id].key()) else { return };
        self.emitters += usize::from(motion.emits);
        if motion.node != NONE {
            let later =
                self.on_node(motion.node).take_while(|&other| self[other].key() > key).last();
            let earlier = std::mem::replace(self.link_to(motion.node, later), id);
            self.motion_mut(id).into_iter().for_each(|own| own.earlier = earlier);
            // One that started late may come before a motion that had the node to itself.
            if let Some(later) = later.filter(|&later| self.leave_batch(later, tables)) {
                self.enter_ordered(later);
            }
        }
        match motion.node {
            _ if motion.blend.is_provisional() => self.provisional.push(id),
            NONE => {
                self.untargeted.push(id);
                self.enter_ordered(id);
            }
            _ if self.enter_batch(id, tables) => {}
            _ => self.enter_ordered(id),
        }
    }

    fn unlink(&mut self, id: u32, tables: &mut MotionTables) {
        let Some(motion) = self[id].motion else { return };
        self.emitters -= usize::from(motion.emits);
        let forget = |list: &mut Vec<u32>| {
            _ = list.iter().position(|&other| other == id).map(|at| list.remove(at))
        };
        if motion.blend.is_provisional() {
            forget(&mut self.provisional);
        } else if !self.leave_batch(id, tables) {
            self.is_untidy = true;
        }
        if motion.node == NONE {
            return forget(&mut self.untargeted);
        }
        let later = self.on_node(motion.node).take_while(|&other| other != id).last();
        *self.link_to(motion.node, later) = motion.earlier;
        // The next may now be the first on the node.
        self.is_untidy |= later.is_some_and(|later| self.enter_batch(later, tables));
    }

    fn enter_ordered(&mut self, id: u32) {
        self.is_untidy |=
            self.ordered.last().is_some_and(|&last| self[last].key() >= self[id].key());
        // The list may still hold this id from its last use, so it is tidied after the push.
        self.ordered.push(id);
        if self.ordered.len() > 2 * self.runs.len() {
            self.tidy();
        }
    }

    fn enter_batch(&mut self, id: u32, tables: &mut MotionTables) -> bool {
        let (run, is_alone) = (self[id], self.untargeted.is_empty());
        let is_plain = is_alone && run.rate == 1.0 && !run.is_backward;
        let fits = |own: &&mut RunningMotion| {
            is_plain && own.earlier == NONE && !own.emits && !own.blend.is_provisional()
        };
        let Some(motion) = self.motion_mut(id).filter(fits) else { return false };
        motion.is_batched = true;
        run.batch(tables);
        true
    }

    fn leave_batch(&mut self, id: u32, tables: &mut MotionTables) -> bool {
        let Some(motion) = self.motion_mut(id).filter(|own| own.is_batched) else { return false };
        motion.is_batched = false;
        tables.unbatch(motion.row, motion.node);
        true
    }

    /// Brings [`ordered`](Self::ordered) up to date.
    pub fn tidy(&mut self) {
        if std::mem::take(&mut self.is_untidy) {
            let runs = &self.runs;
            let belongs = |own: RunningMotion| !own.is_batched && !own.blend.is_provisional();
            self.ordered.retain(|&id| runs[id as usize].motion.is_some_and(belongs));
            let mut ordered = std::mem::take(&mut self.ordered);
            self.sort(&mut ordered);
            ordered.dedup();
            self.ordered = ordered;
        }
    }

    /// Puts runs in the order of their starts.
    pub fn sort(&self, ids: &mut [u32]) {
        ids.sort_unstable_by_key(|&id| (self[id].key(), id));
    }

    /// The motions that are in no batch and write for good, in the order in which they do.
    pub fn ordered(&self) -> &[u32] {
        &self.ordered
    }

    /// Every run, and the slots of some that are over, which have no motion.
    pub fn iter(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter()
    }

    /// Every running motion.
    pub fn motions(&self) -> impl Iterator<Item = RunningMotion> {
        self.runs.iter().filter_map(|run| run.motion)
    }

    pub fn freeze(&mut self) {
        self.latest_on_node.freeze();
        self.first_of_track.iter_mut().for_each(Chunked::freeze);
    }

    /// Takes its own copy of everything, and makes room for this many runs, of which some are
    /// `unusual`: untargeted, passing or derived.
    pub fn thaw(&mut self, runs: usize, unusual: usize) {
        self.latest_on_node.thaw();
        self.first_of_track.iter_mut().for_each(Chunked::thaw);
        self.runs.reserve_exact(runs.saturating_sub(self.runs.len()));
        self.free.reserve(runs);
        self.untargeted.reserve(unusual);
        self.provisional.reserve(unusual);
        self.ordered.reserve(2 * runs + 2);
    }

    /// Becomes equal to `source`, and makes the batches of `tables` again.
    pub fn restore(&mut self, source: &Self, tables: &mut MotionTables) {
        self.runs.clone_from(&source.runs);
        self.free.clone_from(&source.free);
        self.latest_on_node.restore(&source.latest_on_node);
        self.first_of_track.resize_with(source.first_of_track.len(), Chunked::default);
        self.first_of_track
            .iter_mut()
            .zip(&source.first_of_track)
            .for_each(|(own, source)| own.restore(source));
        self.ordered.clone_from(&source.ordered);
        self.untargeted.clone_from(&source.untargeted);
        self.provisional.clone_from(&source.provisional);
        (self.is_untidy, self.emitters) = (source.is_untidy, source.emitters);
        self.make_batches(tables);
    }

    pub fn make_batches(&self, tables: &mut MotionTables) {
        tables.clear_batches();
        let is_batched = |run: &&Run| run.motion.is_some_and(|own| own.is_batched);
        self.runs.iter().filter(is_batched).for_each(|run| run.batch(tables));
    }

    pub fn bytes_beyond(&self, other: &Self) -> usize {
        let (none, plain) = (Chunked::default(), |_: &u32, _: Option<&u32>| 0);
        let lists = self.first_of_track.iter().enumerate();
        let lists = lists.map(|(at, own)| {
            own.bytes_beyond(other.first_of_track.get(at).unwrap_or(&none), plain)
        });
        size_of_val(&self.runs[..])
            + size_of::<u32>() * (self.free.len() + self.ordered.len())
            + self.latest_on_node.bytes_beyond(&other.latest_on_node, plain)
            + lists.sum::<usize>()
    }
}
