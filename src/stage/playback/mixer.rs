//! How running motions combine.
//!
//! Motions write in the order of their starts. An absolute one overwrites, and a relative one adds
//! to what is there. So that nothing adds to the frame before, each relative motion first writes
//! its *base*: the value beneath all the motions that are running on its target. When one of those
//! ends, what it leaves is folded into the others' bases.

use super::TrackId;
use super::running::{Listed, NONE, Run, RunIndex, RunningMotion};
use crate::animation::Blend;
use crate::animation::score::{AnyMotion, BEFORE, Capture, Facts, MotionTables, Row, Signals};
use crate::event::Cue;
use crate::scene::{NodeId, Scene, Target};
use crate::time::Time;

#[derive(Clone, Default)]
pub(super) struct Mixer {
    pub tables: MotionTables,
    pub runs: RunIndex,
    /// Every running motion has been written at this time.
    synced: Option<Time>,
    /// Once steppers have run in a frame, only motions that start after them may write, for the
    /// others would undo the steppers' work. These are the ones that may.
    late: Vec<Listed>,
    is_late: bool,
    /// The tracks that have lost a motion to an interrupting one.
    pub interrupted: Vec<TrackId>,
    /// Empty between calls.
    scratch: Vec<u32>,
}

impl Mixer {
    fn motion(&mut self, id: u32) -> Option<(Run, &mut dyn AnyMotion)> {
        let run = self.runs[id];
        Some((run, self.tables.get_mut(run.motion?.row)))
    }

    /// Forgets that the scene is up to date, because time has moved or something else has written.
    pub fn unsync(&mut self) {
        self.synced = None;
    }

    /// Lets every running motion write. `heard` is given what each one that emits has sent.
    pub fn show_all(&mut self, now: Time, scene: &mut Scene, mut heard: Option<Heard>) {
        self.runs.tidy();
        let Self { tables, runs, .. } = self;
        show_bases(runs.ordered(), runs, tables, scene);
        tables.show_batches(now, scene);
        runs.ordered().iter().for_each(|&id| write(&runs[id], now, tables, scene, heard.as_mut()));
    }

    /// Starts a stretch in which only motions that start or change may write.
    pub fn open_late(&mut self) {
        (self.is_late, self.synced) = (true, None);
    }

    /// Ends that stretch, and lets those motions write.
    pub fn close_late(&mut self, now: Time, scene: &mut Scene, heard: Heard) {
        self.show_late(now, scene, Some(heard));
        self.late.clear();
        (self.is_late, self.synced) = (false, None);
    }

    fn show_late(&mut self, now: Time, scene: &mut Scene, heard: Option<Heard>) {
        let mut ids = std::mem::take(&mut self.scratch);
        for &late in &self.late {
            match self.runs.get(late).and_then(|run| run.motion) {
                // A relative motion cannot be shown without what lies beneath it.
                Some(own) if self.relative_on(own.node).next().is_some() => {
                    ids.extend(self.runs.on_node(own.node))
                }
                Some(_) => ids.push(late.id),
                None => {}
            }
        }
        self.show_these(ids, now, scene, heard);
    }

    fn show_these(
        &mut self,
        mut ids: Vec<u32>,
        now: Time,
        scene: &mut Scene,
        mut heard: Option<Heard>,
    ) {
        let Self { tables, runs, .. } = self;
        ids.retain(|&id| runs[id].motion.is_some_and(|own| !own.blend.is_provisional()));
        runs.sort(&mut ids);
        ids.dedup();
        show_bases(&ids, runs, tables, scene);
        ids.drain(..).for_each(|id| write(&runs[id], now, tables, scene, heard.as_mut()));
        self.scratch = ids;
    }

    /// Brings the running motions that can touch `node`, or all of them, to exactly `time`.
    fn sync(&mut self, node: Option<NodeId>, time: Time, scene: &mut Scene) {
        match node {
            _ if self.synced == Some(time) => {}
            Some(node)
                if self.runs.untargeted().is_empty()
                    && self.runs.on_node(node.slot()).next().is_none() => {}
            Some(node) => {
                let (mut ids, runs) = (std::mem::take(&mut self.scratch), &self.runs);
                ids.extend(runs.on_node(node.slot()).chain(runs.untargeted().iter().copied()));
                if self.is_late && !ids.is_empty() && self.relative_on(node.slot()).next().is_none()
                {
                    ids.retain(|&id| self.late.iter().rev().any(|late| late.id == id));
                }
                self.show_these(ids, time, scene, None);
            }
            None => {
                if self.is_late {
                    self.show_late(time, scene, None)
                } else {
                    self.show_all(time, scene, None)
                }
                self.synced = Some(time);
            }
        }
    }

    /// Calls `begin` with the scene as it is at exactly `time`: on `node`, or with `None` all over.
    pub fn at_exact_time(
        &mut self,
        node: Option<NodeId>,
        time: Time,
        scene: &mut Scene,
        begin: impl FnOnce(&mut Self, &mut Scene),
    ) {
        let is_spanned = |node: NodeId| {
            self.runs.on_node(node.slot()).any(|id| self.runs[id].is(Blend::Derived))
        };
        // A derived value may read any node.
        let sees_derived =
            node.is_none_or(|node| scene.has_derived(Some(node)) || is_spanned(node));
        self.sync(node.filter(|_| !sees_derived), time, scene);
        if sees_derived {
            self.show_provisional(time, false, scene);
        }
        begin(self, scene);
        scene.withdraw();
    }

    /// Works out the derived values, and `with_passing` adds the passing motions.
    pub fn show_provisional(&mut self, now: Time, with_passing: bool, scene: &mut Scene) {
        let (tables, runs, passing) = (&mut self.tables, &self.runs, &mut self.scratch);
        if runs.provisional().is_empty() && !scene.has_derived(None) {
            return scene.settle();
        }
        let add = |id: u32, tables: &mut MotionTables, scene: &mut Scene| {
            runs[id].motion.inspect(|own| {
                tables.get_mut(own.row).add_change(runs[id].own_time(now), 1.0, scene)
            });
        };
        let of = |blend| runs.provisional().iter().copied().filter(move |&id| runs[id].is(blend));
        scene.provisionally(|scene| of(Blend::Derived).for_each(|id| add(id, tables, scene)));
        passing.extend(of(Blend::Passing).filter(|_| with_passing));
        let slots = passing.iter().filter_map(|&id| Some(runs[id].motion?.node));
        scene.derive_all(slots, &mut |index, scene| add(passing[index], tables, scene));
        passing.clear();
    }

    /// Lets a motion capture its start values, if it has none that hold.
    pub fn capture(&mut self, row: Row, facts: &Facts, time: Time, scene: &mut Scene) {
        if facts.interrupts
            && let Some(target) = facts.target
        {
            self.interrupt(target, time, scene);
        }
        let joins_others = facts.blend == Blend::Relative
            && self.meeting(row, facts.node(), false).next().is_some();
        let state = if joins_others { Capture::Stale } else { Capture::Done };
        if *self.tables.capture(row) == Capture::Done && !joins_others {
            return;
        }
        *self.tables.capture(row) = state;
        match facts.node().filter(|_| facts.blend == Blend::Relative) {
            _ if !facts.captures => self.tables.get_mut(row).begin(scene),
            None => self.at_exact_time(facts.node(), time, scene, |this, scene| {
                this.tables.get_mut(row).begin(scene)
            }),
            Some(node) => {
                self.sync(Some(node), time, scene);
                if joins_others {
                    self.show_bases_on(node.slot(), scene);
                    self.synced = None;
                }
                self.tables.get_mut(row).begin(scene);
            }
        }
    }

    fn interrupt(&mut self, target: Target, time: Time, scene: &mut Scene) {
        self.sync(Some(target.node()), time, scene);
        loop {
            let writes = |&id: &u32| {
                let motion = self.runs[id].motion.filter(|own| !own.blend.is_provisional());
                motion.is_some_and(|own| {
                    self.tables.get(own.row).any_target(&|own| own.names_part_of(target))
                })
            };
            let Some(id) = self.runs.on_node(target.node().slot()).find(writes) else { return };
            self.interrupted.push(self.runs[id].track);
            self.runs.remove(id, &mut self.tables);
        }
    }

    /// Starts to run a motion that has its start values, or a cue sheet.
    pub fn enter(&mut self, run: Run, time: Time, scene: &mut Scene) -> u32 {
        let id = self.runs.insert(run, &mut self.tables);
        self.note_change(id);
        match run.motion {
            // It started last, so writing its first value keeps the scene in step at this time.
            Some(own) if self.synced == Some(time) && own.blend == Blend::Absolute => {
                self.tables.get_mut(own.row).show(run.own_time(time), scene, None);
            }
            Some(own) if own.blend != Blend::Absolute => self.synced = None,
            _ => {}
        }
        id
    }

    /// After a relative motion has been taken back and entered again, puts its change back too.
    pub fn show_again(&mut self, id: u32, now: Time, scene: &mut Scene) {
        if let Some(own) = self.runs[id].motion.filter(|own| own.blend == Blend::Relative) {
            let mut ids = std::mem::take(&mut self.scratch);
            ids.extend(self.runs.on_node(own.node));
            self.show_these(ids, now, scene, None);
        }
    }

    pub fn note_change(&mut self, id: u32) {
        if self.is_late {
            self.late.push(self.runs.listed(id));
        }
    }

    /// Stops running a motion. It leaves the value that it has at `time`, which with `writes` it
    /// writes once more.
    pub fn leave(&mut self, id: u32, time: Time, writes: Option<Signals>, scene: &mut Scene) {
        let run = self.runs[id];
        let Some(own) = run.motion.filter(|own| !own.blend.is_provisional()) else {
            return self.runs.remove(id, &mut self.tables);
        };
        self.synced = None;
        let is_alone = self.runs.on_node(own.node).nth(1).is_none();
        let is_relative = |other: u32| {
            other != id && (own.blend == Blend::Relative || self.runs[other].is(Blend::Relative))
        };
        if is_alone || !self.meeting(own.row, self.node_of(own), false).any(is_relative) {
            if let Some(signals) = writes {
                self.tables.get_mut(own.row).show(run.own_time(time), scene, signals);
            }
            return self.runs.remove(id, &mut self.tables);
        }
        if self.rides(id) {
            return self.runs.change(id, &mut self.tables, |run| {
                run.set_pace(time, run.elapsed(time), 0.0);
                run.motion.iter_mut().for_each(|own| own.lingers = true);
            });
        }
        self.fold(id, own.node, time, scene);
        loop {
            let is_free = |&id: &u32| self.runs[id].lingers() && !self.rides(id);
            let Some(free) = self.runs.on_node(own.node).filter(is_free).last() else { return };
            self.fold(free, own.node, time, scene);
        }
    }

    /// Takes a motion out from among relative ones, whose bases then hold what it leaves.
    fn fold(&mut self, id: u32, node: u32, time: Time, scene: &mut Scene) {
        let mut beneath = std::mem::take(&mut self.scratch);
        beneath.extend(self.runs.on_node(node).skip_while(|&other| other != id));
        beneath.retain(|&id| self.runs[id].motion.is_some_and(|own| !own.blend.is_provisional()));
        self.show_bases_on(node, scene);
        beneath
            .iter()
            .rev()
            .for_each(|&id| write(&self.runs[id], time, &mut self.tables, scene, None));
        self.runs.remove(id, &mut self.tables);
        for id in beneath.drain(..).skip(1) {
            if let Some((run, motion)) = self.motion(id).filter(|(run, _)| run.is(Blend::Relative))
            {
                motion.add_change(run.own_time(time), -1.0, scene);
            }
        }
        self.scratch = beneath;
        self.rebase(node, scene);
        if self.is_late {
            self.late.extend(self.runs.on_node(node).map(|id| self.runs.listed(id)));
        }
    }

    /// Makes what the scene has the base of each relative motion on a node.
    fn rebase(&mut self, node: u32, scene: &mut Scene) {
        let Self { tables, runs, .. } = self;
        for run in runs.on_node(node).map(|id| &runs[id]) {
            if let Some(own) = run.motion.filter(|own| own.blend == Blend::Relative) {
                tables.get_mut(own.row).begin(scene);
                *tables.capture(own.row) = Capture::Stale;
                run.rebatch(tables);
            }
        }
    }

    /// Takes back the change that a relative motion had made when it left, at its own `time`.
    pub fn take_back(&mut self, row: Row, node: NodeId, time: Time, scene: &mut Scene) {
        let is_own =
            |&id: &u32| self.runs[id].motion.is_some_and(|own| own.lingers && own.row == row);
        let lingering = self.runs.on_node(node.slot()).find(is_own);
        self.show_bases_on(node.slot(), scene);
        match lingering {
            Some(id) => self.runs.remove(id, &mut self.tables),
            None => self.tables.get_mut(row).add_change(time, -1.0, scene),
        }
        self.rebase(node.slot(), scene);
        self.tables.get_mut(row).begin(scene);
        let is_alone = self.meeting(row, Some(node), false).next().is_none();
        *self.tables.capture(row) = if is_alone { Capture::Done } else { Capture::Stale };
        self.synced = None;
    }

    /// Makes a motion that has run hold its first value, ahead of another pass.
    pub fn rewind(&mut self, row: Row, length: Time, is_backward: bool, scene: &mut Scene) {
        let facts = self.tables.get(row).facts();
        let meets_others = facts.blend == Blend::Relative
            && self.meeting(row, facts.node(), false).next().is_some();
        let capture = *self.tables.capture(row);
        match facts.node() {
            _ if capture == Capture::Pending || facts.blend.is_provisional() => {}
            Some(node) if meets_others && !is_backward => self.take_back(row, node, length, scene),
            // It will capture its base again, and a reverse's first value is not its base.
            _ if capture == Capture::Stale && facts.blend == Blend::Relative && !is_backward => {
                self.tables.get_mut(row).show_base(scene);
            }
            _ => self.tables.get_mut(row).show(
                if is_backward { length } else { BEFORE },
                scene,
                None,
            ),
        }
        self.synced = None;
    }

    fn node_of(&self, motion: RunningMotion) -> Option<NodeId> {
        self.tables.get(motion.row).facts().node()
    }

    fn relative_on(&self, node: u32) -> impl Iterator<Item = u32> {
        self.runs.on_node(node).filter(|&id| self.runs[id].is(Blend::Relative))
    }

    fn show_bases_on(&mut self, node: u32, scene: &mut Scene) {
        let Self { tables, runs, .. } = self;
        let relative = runs
            .on_node(node)
            .filter_map(|id| runs[id].motion)
            .filter(|own| own.blend == Blend::Relative);
        relative.for_each(|own| tables.get_mut(own.row).show_base(scene));
    }

    /// The running motions that write for good to a target of the motion in `row`. With `by_name`,
    /// a target that stands for a whole node does not count, since it may write very little.
    fn meeting(&self, row: Row, node: Option<NodeId>, by_name: bool) -> impl Iterator<Item = u32> {
        let meet = move |own: Target, other: Target| {
            if by_name { other.names_part_of(own) } else { own.overlaps(other) }
        };
        self.runs.on_node(node.map_or(NONE, NodeId::slot)).filter(move |&id| {
            let other = self.runs[id].motion.filter(|other| !other.blend.is_provisional());
            other.is_some_and(|other| {
                let other = self.tables.get(other.row);
                self.tables.get(row).any_target(&|own| other.any_target(&|other| meet(own, other)))
            })
        })
    }

    /// Whether a relative motion adds to an absolute one that started before it.
    fn rides(&self, id: u32) -> bool {
        let run = &self.runs[id];
        let is_beneath =
            |other: u32| self.runs[other].is(Blend::Absolute) && self.runs[other].key() < run.key();
        let relative = run.motion.filter(|own| own.blend == Blend::Relative);
        relative.is_some_and(|own| self.meeting(own.row, self.node_of(own), true).any(is_beneath))
    }

    pub fn thaw(&mut self, runs: usize, unusual: usize) {
        self.tables.thaw();
        self.runs.thaw(runs, unusual);
        self.scratch.reserve(super::SCRATCH);
        self.late.reserve(super::SCRATCH);
    }

    pub fn with(tables: MotionTables, runs: RunIndex) -> Self {
        Self { tables, runs, ..Self::default() }
    }
}

/// A buffer for signals, and what to do with those that a track's motion has just put in it.
pub(super) type Heard<'a> = (&'a mut Vec<Cue>, &'a mut dyn FnMut(TrackId, &mut Vec<Cue>));

fn show_bases(ids: &[u32], runs: &RunIndex, tables: &mut MotionTables, scene: &mut Scene) {
    for own in ids
        .iter()
        .rev()
        .filter_map(|&id| runs[id].motion)
        .filter(|own| own.blend == Blend::Relative)
    {
        tables.get_mut(own.row).show_base(scene);
    }
}

#[inline]
fn write(
    run: &Run,
    now: Time,
    tables: &mut MotionTables,
    scene: &mut Scene,
    heard: Option<&mut Heard>,
) {
    let Some(own) = run.motion else { return };
    let (motion, time) = (tables.get_mut(own.row), run.own_time(now));
    match heard.filter(|_| own.emits) {
        _ if own.blend == Blend::Relative => motion.add_change(time, 1.0, scene),
        None => motion.show(time, scene, None),
        Some((signals, post)) => {
            motion.show(time, scene, Some(signals));
            post(run.track, signals);
        }
    }
}
