//! Putting programs into the tables, and taking them out.

use std::sync::Arc;

use super::step::{Kind, MotionStep, NONE, Status, Step, StepperStep, Track};
use super::{Landmark, Outbox, Schedule};
use crate::animation::compose::Instant;
use crate::animation::program::{Plan, Probe, Program, Span, hold_entrances};
use crate::event::{AnimationId, Cue, EventKind};
use crate::scene::chunked::Chunked;
use crate::scene::{NodeId, Scene};
use crate::time::{Length, Time};

/// How far into one repeating motion landmarks are foreseen.
const FORESIGHT: Time = Time::millis(600_000);

/// A program, and where it goes.
pub(crate) struct Arrival {
    pub id: AnimationId,
    pub program: Program,
    pub start: Time,
    pub layer: Option<NodeId>,
    /// The layer's place in the drawing order.
    pub rank: u32,
}

struct Loading<'a> {
    track: u32,
    rank: u64,
    actors: &'a [u32],
}

fn store<T: Clone>(table: &mut Chunked<T>, free: &mut Vec<u32>, item: T) -> u32 {
    match free.pop() {
        Some(slot) => {
            table[slot] = item;
            slot
        }
        None => table.push(item),
    }
}

impl Schedule {
    /// An id for an animation that will be loaded later.
    pub fn reserve(&mut self, serial: u64, frame_count: Option<u64>) -> AnimationId {
        let mut track = Track::new(serial);
        track.own.count = frame_count;
        AnimationId { serial, slot: store(&mut self.tracks, &mut self.lists.free_tracks, track) }
    }

    /// Gives back an id whose animation will not be loaded after all.
    pub fn release(&mut self, id: AnimationId) {
        self.tracks[id.slot] = Track::new(0);
        self.lists.free_tracks.push(id.slot);
    }

    /// Loads animations that were played together. The storage of `transient` ones is reused
    /// once they finish.
    pub fn load(
        &mut self,
        mut arrivals: Vec<Arrival>,
        transient: bool,
        scene: &mut Scene,
        out: &mut Outbox,
    ) {
        hold_entrances(arrivals.iter_mut().map(|one| (one.start, &mut one.program)), scene);
        for arrival in arrivals {
            arrival.foresee(!transient, &mut out.landmarks);
            self.load_one(arrival, transient);
        }
    }

    pub(in crate::animation) fn load_one(&mut self, arrival: Arrival, is_transient: bool) {
        let Arrival { id, program, start, layer, rank } = arrival;
        let mut actors = Vec::with_capacity(program.actors.len());
        for actor in program.actors {
            let slot = actor.node().map(NodeId::slot);
            if let Some(slot) = slot.filter(|&slot| self.latest_on_node.get(slot).is_none()) {
                self.latest_on_node.put(slot, NONE);
            }
            actors.push(store(&mut self.actors, &mut self.lists.free_actors, Some(actor)));
        }
        let length = program.plan.length();
        let end = Length::from(start).then(length);
        let loading =
            Loading { track: id.slot, rank: u64::from(rank.min(0xffff)) << 46, actors: &actors };
        let root = self.load_plan(program.plan, NONE, true, &loading);
        let late_start = Some(start).filter(|&start| start <= self.state.since);
        let (name, own) = (program.name, program.own);
        self.tracks[id.slot] = Track {
            root,
            layer,
            name,
            own,
            length,
            end,
            late_start,
            is_transient,
            ..Track::new(id.serial)
        };

        let state = &mut self.state;
        if state.horizon.with(end) != state.horizon {
            state.ends_on_cel = program.is_flipbook;
        } else if end == state.horizon {
            state.ends_on_cel &= program.is_flipbook;
        }
        state.horizon = if state.unfinished == 0 { end } else { state.horizon.with(end) };
        state.is_seekable &= program.is_seekable;
        state.unfinished += 1;
        self.queue_start(root, start);
    }

    pub(super) fn new_step(&mut self, kind: Kind, track: u32, parent: u32, order: u64) -> u32 {
        let ticket =
            self.lists.free_steps.last().map_or(0, |&free| self.steps[free].ticket.wrapping_add(1));
        let step = Step {
            kind,
            status: Status::Idle,
            is_subject: false,
            is_chained: parent != NONE && matches!(self.steps[parent].kind, Kind::Parallel { .. }),
            track,
            parent,
            first_child: NONE,
            next: NONE,
            ticket,
            order,
            offset: Time::ZERO,
            start: Time::ZERO,
        };
        store(&mut self.steps, &mut self.lists.free_steps, step)
    }

    fn load_plan(&mut self, plan: Plan, parent: u32, subject: bool, loading: &Loading) -> u32 {
        let actor_of = |actor: u32| loading.actors[actor as usize];
        let leaf = |kind| (kind, Vec::new(), 0);
        let around = |kind, child: Box<Plan>| (kind, vec![(Time::ZERO, *child)], 1);
        // `leads` is how many of the children stand in for it as the subject.
        let (kind, children, leads) = match plan {
            Plan::Motion { actor, length, backward } => {
                let (actor, unheard) = (actor_of(actor), Time::ZERO);
                leaf(Kind::Motion(MotionStep {
                    actor,
                    earlier_on_node: NONE,
                    length,
                    unheard,
                    backward,
                }))
            }
            Plan::Stepper(mut plan) => {
                plan.actor = actor_of(plan.actor);
                let phase = Time::ZERO;
                let stepper = StepperStep {
                    plan,
                    number: 0,
                    due: 0,
                    phase,
                    returning: false,
                    looping: false,
                };
                leaf(Kind::Stepper(Box::new(stepper)))
            }
            Plan::Instant(instant) => leaf(Kind::Instant(Arc::new(instant))),
            Plan::Key => leaf(Kind::Key),
            Plan::Prime(motions) => (
                Kind::Prime(motions.iter().map(|&(actor, end)| (actor_of(actor), end)).collect()),
                Vec::new(),
                1,
            ),
            Plan::Sequence { parts, round_trip } => {
                let parts = parts.into_iter().map(|part| (Time::ZERO, part)).collect();
                (Kind::Sequence, parts, if round_trip { 2 } else { 0 })
            }
            Plan::Parallel { parts, least, led } => {
                let kind = Kind::Parallel {
                    count: parts.len() as u32,
                    remaining: 0,
                    least,
                    end: Time::ZERO,
                };
                (kind, parts, led.into())
            }
            Plan::Repeat { child, passes } => around(Kind::Repeat { passes, done: 0 }, child),
            Plan::Limit { child, length, holds } => around(Kind::Limit { length, holds }, child),
            Plan::Named { child, name } => around(Kind::Named(Arc::new(name)), child),
        };
        self.state.next_order += 1;
        let step = self.new_step(kind, loading.track, parent, loading.rank | self.state.next_order);
        self.steps[step].is_subject = subject && leads == 0;

        let mut loaded = Vec::with_capacity(children.len());
        for (nth, (offset, child)) in children.into_iter().enumerate() {
            loaded.push((offset, self.load_plan(child, step, subject && nth < leads, loading)));
        }
        loaded.sort_by_key(|child| child.0);
        for (offset, child) in loaded.into_iter().rev() {
            self.steps[child].offset = offset;
            self.steps[child].next = std::mem::replace(&mut self.steps[step].first_child, child);
        }
        step
    }

    /// The step after `step` in a depth-first walk below `top`.
    fn walk_on(&self, mut step: u32, top: u32) -> Option<u32> {
        if self.steps[step].first_child != NONE {
            return Some(self.steps[step].first_child);
        }
        while step != top {
            match self.steps[step] {
                Step { next: NONE, parent, .. } => step = parent,
                Step { next, .. } => return Some(next),
            }
        }
        None
    }

    /// Calls `visit` with `top` and each step below it.
    pub(super) fn for_each_below(&mut self, top: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let mut next = Some(top);
        while let Some(step) = next {
            visit(self, step);
            next = self.walk_on(step, top);
        }
    }

    /// Frees the storage of transient tracks that have finished.
    pub(super) fn reclaim(&mut self) {
        while let Some(slot) = self.lists.spent.pop() {
            if !self.tracks[slot].finished {
                continue;
            }
            self.for_each_below(self.tracks[slot].root, |this, step| {
                let actor =
                    this.steps[step].actor().filter(|&actor| this.actors[actor].take().is_some());
                this.lists.free_actors.extend(actor);
                this.lists.free_steps.push(step);
                this.steps[step].kind = Kind::Sequence;
            });
            self.release(self.id_of(slot));
        }
    }
}

impl Arrival {
    /// Lists the chapters, and with `markers` those too, whose times can be told in advance.
    fn foresee(&self, markers: bool, landmarks: &mut Vec<Landmark>) {
        let foreseen = !self.program.is_seekable;
        let mut note = |time, cue: &Cue| {
            if cue.kind == EventKind::Chapter || (markers && cue.kind == EventKind::Signal) {
                landmarks.push(Landmark { time, animation: self.id, cue: cue.clone(), foreseen });
            }
        };
        self.program.plan.leaves(self.start, true, &mut |leaf, start, known| match leaf {
            Plan::Instant(Instant::Cue(cue)) if known => note(start, cue),
            // An endless motion has no place on a bar, and would fill it.
            Plan::Motion { actor, length, backward: false } if known && *length < Time::MAX => {
                if let Some(warp) = self.program.actors[*actor as usize].warp() {
                    let span = Span::forward(Time::ZERO, FORESIGHT.min(*length));
                    warp.visit(span, Probe::Cues, &mut |time, cue| note(start + time, cue));
                }
            }
            _ => {}
        });
    }
}
