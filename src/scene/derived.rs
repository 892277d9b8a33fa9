//! Values that are worked out from the rest of the frame.
//!
//! Nobody declares what depends on what. A closure is run with its reads logged, and if it read
//! something that is still to be derived, its result is dropped and it runs again after that.

use std::ops::Range;
use std::sync::Arc;

use super::reads::{Aspects, Read};
use super::{NodeId, Property, Scene, Target};
use crate::error::Error;

/// Says whether a value that has just been worked out may be written.
type Accept<'a> = &'a mut dyn FnMut(&mut Scene) -> bool;
type Rule = Arc<dyn Fn(&mut Scene, Accept) + Send + Sync>;

/// A property, and how its value is worked out.
#[derive(Clone)]
pub(crate) struct Derivation {
    target: Target,
    writes: Aspects,
    rule: Rule,
}

impl Derivation {
    pub fn new<T: 'static>(
        property: Property<T>,
        value: impl Fn(&Scene) -> T + Send + Sync + 'static,
    ) -> Self {
        let (target, writes) = (property.target(), property.accessor.aspects);
        let rule = move |scene: &mut Scene, accept: Accept| {
            let value = value(scene);
            if accept(scene) {
                property.write(scene, value);
            }
        };
        Self { target, writes, rule: Arc::new(rule) }
    }
}

#[derive(Clone, Default)]
pub(super) struct Derivations {
    /// By slot, and then in order of adding.
    lasting: Arc<Vec<Derivation>>,
    /// Those that hold for the next solving only.
    for_now: Vec<Derivation>,
    solver: Option<Box<Solver>>,
}

impl Derivations {
    fn on(&self, slot: u32) -> Range<usize> {
        let before = |slot| self.lasting.partition_point(|one| one.target.node().slot() < slot);
        before(slot)..before(slot.saturating_add(1))
    }

    pub fn forget(&mut self, slot: u32) {
        let own = self.on(slot);
        if !own.is_empty() {
            Arc::make_mut(&mut self.lasting).drain(own);
        }
    }

    pub fn restore(&mut self, source: &Self) {
        self.lasting.clone_from(&source.lasting);
    }
}

impl Scene {
    /// Keeps a property at whatever `value` gives, from now on.
    ///
    /// It is worked out after the frame's motions, edits and steppers, from that frame alone, so it
    /// is the same whether played or sought. Derived values may read each other to any depth, and a
    /// circle of them is an error. One that reads its own property sees what the motions gave.
    ///
    /// ```
    /// use kinora::prelude::*;
    ///
    /// let mut stage = Stage::new();
    /// let (x, dot) = (stage.value(1.0), stage.add(Circle::new(0.1)));
    /// stage.derive(dot.position(), move |scene| vec3(x.get(scene), x.get(scene).powi(2), 0.0));
    /// stage.play(x.to(3.0).over(2.0));
    ///
    /// let mut engine = Engine::new(stage)?;
    /// engine.seek(1.0)?;
    /// assert_eq!(engine.scene().position(dot), Some(vec3(2.0, 4.0, 0.0)));
    /// # Ok::<(), kinora::Error>(())
    /// ```
    pub fn derive<T: 'static>(
        &mut self,
        property: impl Into<Property<T>>,
        value: impl Fn(&Scene) -> T + Send + Sync + 'static,
    ) {
        let property = property.into();
        match property.require(self) {
            Ok(_) => self.add_derivation(Derivation::new(property, value)),
            Err(error) => self.fail(error),
        }
    }

    /// While writes are provisional, so is the derivation.
    pub(crate) fn add_derivation(&mut self, derivation: Derivation) {
        let Some(slot) = self.slot(derivation.target.node()) else { return };
        if self.provisional.is_open {
            return self.derivations.for_now.push(derivation);
        }
        let place = self.derivations.on(slot).end;
        Arc::make_mut(&mut self.derivations.lasting).insert(place, derivation);
    }

    /// Whether anything is derived on `node`, or with `None` on any node.
    #[inline]
    pub(crate) fn has_derived(&self, node: Option<NodeId>) -> bool {
        !self.derivations.lasting.is_empty()
            && node.is_none_or(|node| !self.derivations.on(node.slot()).is_empty())
    }

    /// Provisionally writes every derived value. `finish` is called with the index of each of the
    /// slots in `passing`, once that node's own derived values are in place and before others read it.
    pub(crate) fn derive_all(
        &mut self,
        passing: impl Iterator<Item = u32>,
        finish: &mut dyn FnMut(usize, &mut Self),
    ) {
        let Derivations { lasting, for_now, solver } = &mut self.derivations;
        let mut solver = solver.take().unwrap_or_default();
        let derived = lasting
            .iter()
            .cloned()
            .chain(for_now.drain(..))
            .map(|one| (one.target.node().slot(), Work::Derive(one)));
        let passing = passing.enumerate().map(|(index, slot)| (slot, Work::Finish(index)));
        let job = |(order, (slot, work))| Job { slot, order, work, state: State::Waiting };
        solver.jobs.extend(derived.chain(passing).enumerate().map(job));
        solver.jobs.sort_unstable_by_key(|job| (job.slot, job.order));
        self.provisionally(|scene| {
            (0..solver.jobs.len()).for_each(|job| solver.solve(job, scene, finish))
        });
        solver.jobs.clear();
        solver.waived.clear();
        self.derivations.solver = Some(solver);
        self.settle();
    }
}

/// Memory that is used again on every frame, and is empty in between.
#[derive(Clone, Default)]
struct Solver {
    /// By slot, and then in order of adding.
    jobs: Vec<Job>,
    /// A depth-first search: each open job lies below those that it waits for.
    stack: Vec<Need>,
    /// Pairs of jobs whose doubtful dependence has been given up, since it closed a circle.
    waived: Vec<(usize, usize)>,
}

#[derive(Clone)]
struct Job {
    slot: u32,
    order: usize,
    work: Work,
    state: State,
}

#[derive(Clone)]
enum Work {
    Derive(Derivation),
    Finish(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    /// It is waiting for others, at this place in the stack.
    Open(usize),
    Done,
}

/// That `job` must come before `by`.
#[derive(Clone, Copy)]
struct Need {
    job: usize,
    by: Option<usize>,
    /// Otherwise `by` only read the object that `job` writes one field of.
    is_certain: bool,
}

impl Job {
    fn target(&self) -> Option<Target> {
        match &self.work {
            Work::Derive(derivation) => Some(derivation.target),
            Work::Finish(_) => None,
        }
    }

    /// Whether `reader` depends on this job through `read`, and if so whether that is certain.
    fn feeds(&self, reader: &Self, read: &Read) -> Option<bool> {
        let Work::Derive(Derivation { target, writes, .. }) = self.work else {
            return (self.slot != reader.slot).then_some(false);
        };
        // Of two that write the same property, the later reads the earlier.
        if self.order > reader.order && reader.target().is_some_and(|own| own.overlaps(target)) {
            return None;
        }
        let shared = writes.shared_with(read.aspects);
        (shared != Aspects::NONE).then(|| match read.property {
            _ if writes != Aspects::ALL && shared.overlaps(Aspects::SINGLE) => true,
            Some(name) => Target::new(target.node(), name).overlaps(target),
            None => writes != Aspects::ALL && self.slot != reader.slot,
        })
    }
}

impl Solver {
    fn on(&self, slot: u32) -> Range<usize> {
        let before = |slot| self.jobs.partition_point(|job| job.slot < slot);
        before(slot)..before(slot.saturating_add(1))
    }

    fn solve(&mut self, job: usize, scene: &mut Scene, finish: &mut dyn FnMut(usize, &mut Scene)) {
        self.stack.push(Need { job, by: None, is_certain: true });
        while let Some(&need) = self.stack.last() {
            let place = self.stack.len() - 1;
            match self.jobs[need.job].state {
                State::Done => _ = self.stack.pop(),
                State::Open(first) if first < place => self.break_circle(need, scene),
                _ => {
                    self.jobs[need.job].state = State::Open(place);
                    if self.attempt(need.job, scene, finish) {
                        self.jobs[need.job].state = State::Done;
                    }
                }
            }
        }
    }

    /// Does a job, or puts what it needs on the stack and returns `false`.
    fn attempt(
        &mut self,
        job: usize,
        scene: &mut Scene,
        finish: &mut dyn FnMut(usize, &mut Scene),
    ) -> bool {
        let (height, Job { slot, work, .. }) = (self.stack.len(), self.jobs[job].clone());
        let target = self.jobs[job].target();
        for earlier in self.on(slot).start..job {
            if target
                .zip(self.jobs[earlier].target())
                .is_none_or(|(own, other)| own.overlaps(other))
            {
                self.need(earlier, job, true);
            }
        }
        match work {
            _ if self.stack.len() > height => {}
            Work::Finish(index) => finish(index, scene),
            Work::Derive(derivation) => {
                scene.settle();
                scene.reads.start();
                (derivation.rule)(scene, &mut |scene| {
                    scene.reads.stop().iter().for_each(|read| self.follow(job, read));
                    self.stack.len() == height
                });
            }
        }
        self.stack.len() == height
    }

    fn follow(&mut self, reader: usize, read: &Read) {
        for job in self.on(read.slot).filter(|&job| job != reader) {
            if let Some(is_certain) = self.jobs[job].feeds(&self.jobs[reader], read) {
                self.need(job, reader, is_certain);
            }
        }
    }

    fn need(&mut self, job: usize, by: usize, is_certain: bool) {
        let is_moot = match self.jobs[job].state {
            State::Done => true,
            State::Open(_) => !is_certain,
            State::Waiting => !is_certain && self.waived.contains(&(job, by)),
        };
        if !is_moot {
            self.stack.push(Need { job, by: Some(by), is_certain });
        }
    }

    /// `closing` asks for a job that is itself waiting. A doubtful link in the circle is given up;
    /// with none, the circle is an error.
    fn break_circle(&mut self, closing: Need, scene: &mut Scene) {
        let opened_at = |job: usize| match self.jobs[job].state {
            State::Open(place) if job != closing.job => Some(place),
            _ => None,
        };
        let first = closing.by.and_then(opened_at);
        let links: Vec<_> =
            std::iter::successors(first, |&place| self.stack[place].by.and_then(opened_at))
                .collect();
        let Some(&doubtful) = links.iter().find(|&&place| !self.stack[place].is_certain) else {
            let members =
                links.iter().map(|&place| self.stack[place].job).chain([closing.job]).rev();
            let name = |job: usize| self.jobs[job].target().map(|target| target.describe(scene));
            let members = members.filter_map(name).collect::<Vec<_>>().join(", ");
            scene.fail(Error::invalid(
                "derived values",
                format!("depend on each other in a circle: {members}"),
            ));
            return self.jobs[closing.job].state = State::Done;
        };
        let Need { job, by, .. } = self.stack[doubtful];
        self.waived.extend(by.map(|by| (job, by)));
        for need in self.stack.drain(doubtful..) {
            let state = &mut self.jobs[need.job].state;
            if matches!(*state, State::Open(place) if place >= doubtful) {
                *state = State::Waiting;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec3, vec3};

    use super::super::testing::Probe;
    use super::super::{NodeProperties, Place};
    use super::*;

    fn solve(scene: &mut Scene) -> crate::Result<()> {
        scene.withdraw();
        scene.derive_all(std::iter::empty(), &mut |_, _| {});
        scene.take_error()
    }

    #[test]
    fn a_chain_is_solved_in_the_order_of_its_dependence_at_any_depth() {
        let mut scene = Scene::new();
        let values: Vec<_> = (0..20_000).map(|_| scene.value(0_u32)).collect();
        for pair in values.windows(2) {
            let next = pair[1];
            scene.derive(pair[0], move |scene| next.get(scene) + 1);
        }
        solve(&mut scene).unwrap();
        assert_eq!(values[0].get(&scene), 19_999);
    }

    #[test]
    fn a_world_position_depends_on_what_is_derived_above_it_and_on_its_leader() {
        let mut scene = Scene::new();
        let [reader, parent, leader] = [(); 3].map(|()| scene.add(Probe::default()));
        let child = scene.add_to(parent, Probe::default());
        scene.set_leader(child, Some(leader.id()));
        scene.derive(reader.position(), move |scene| scene.world_position(child).unwrap());
        scene.derive(parent.x(), |_| 2.0);
        scene.derive(leader.y(), |_| 3.0);
        solve(&mut scene).unwrap();
        assert_eq!(scene.position(reader), Some(vec3(2.0, 3.0, 0.0)));
    }

    #[test]
    fn nothing_is_left_from_the_frame_before() {
        let mut scene = Scene::new();
        let node = scene.add(Probe::default().at(1.0, 0.0, 0.0));
        scene.derive(node.position(), move |scene| scene.position(node).unwrap() * 2.0);
        for _ in 0..3 {
            solve(&mut scene).unwrap();
            assert_eq!(scene.position(node), Some(Vec3::X * 2.0));
        }
    }

    #[test]
    fn a_circle_names_its_members_and_crossed_properties_are_no_circle() {
        let mut scene = Scene::new();
        let [a, b] = ["a", "b"].map(|name| scene.add(Probe::default().named(name)));
        let value =
            |node| Property::of(node, "value", |own: &Probe| own.value, |own, to| own.value = to);
        let count = Property::of(a, "count", |own| own.refreshed.len() as f32, |_, _| {});
        scene.derive(a.x(), move |scene| b.y().get(scene) + 1.0);
        scene.derive(b.x(), move |scene| a.x().get(scene) + 1.0);
        scene.derive(value(b), move |scene| value(a).get(scene) + 1.0);
        scene.derive(count, move |scene| value(b).get(scene));
        solve(&mut scene).unwrap();
        assert_eq!((b.x().get(&scene), value(b).get(&scene)), (2.0, 1.0));

        scene.withdraw();
        scene.derive(b.y(), move |scene| b.x().get(scene));
        assert_eq!(
            solve(&mut scene).unwrap_err().to_string(),
            "derived values depend on each other in a circle: the position.x of node \"a\", \
             the position.y of node \"b\", the position.x of node \"b\""
        );
    }
}
