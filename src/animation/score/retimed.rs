//! The motions of one node inside a repeat, a reverse or the like, as one motion.

use std::sync::Arc;

use super::inline::Steady;
use super::{AnyMotion, BEFORE, Facts, Signals, TimeMap};
use crate::animation::Blend;
use crate::math::processor::prefetch;
use crate::math::{IndirectSort, sort_indices};
use crate::scene::{Scene, Target};
use crate::time::Time;

/// At every time it writes all that its motions ever do: one that has not started holds its first
/// value, and one that has ended its last.
#[derive(Clone)]
pub(crate) struct Retimed {
    /// In order of their starts.
    motions: Box<[Box<dyn AnyMotion>]>,
    plan: Arc<Plan>,
    /// Empty between calls.
    order: Vec<(Rank, u32)>,
}

/// What never changes.
struct Plan {
    map: Arc<dyn TimeMap>,
    /// One for each motion.
    slots: Vec<Slot>,
    /// Runs of motions that follow each other and overwrite one target, so that of each run only
    /// the latest to have started need be shown.
    channels: Vec<Vec<u32>>,
    /// A relative motion runs at the same time as another on its target.
    is_mixed: bool,
    facts: Facts,
}

#[derive(Clone, Copy)]
struct Slot {
    start: Time,
    length: Time,
    /// Its place in the order of adding.
    added: u32,
    facts: Facts,
}

/// Who wins: first what holds, last first; then what has ended; then what runs.
type Rank = (u8, Time, bool, u32);

impl Slot {
    fn end(&self) -> Time {
        self.start + self.length
    }

    fn time(&self, now: Time) -> Time {
        if now < self.start { BEFORE } else { (now - self.start).min(self.length) }
    }

    fn rank(&self, now: Time) -> Rank {
        match now {
            _ if now < self.start => (0, -self.start, false, u32::MAX - self.added),
            _ if now >= self.end() => (1, self.end(), self.length == Time::ZERO, self.added),
            _ => (2, self.start, false, self.added),
        }
    }

    fn is_relative(&self) -> bool {
        self.facts.blend == Blend::Relative
    }

    fn shares_target(&self, other: &Self) -> bool {
        self.facts.target.zip(other.facts.target).is_some_and(|(own, other)| own.overlaps(other))
    }
}

impl Retimed {
    /// `motions` come in order of adding, each with its start and length. There is at least one.
    pub fn new(map: Arc<dyn TimeMap>, motions: Vec<(Time, Time, Box<dyn AnyMotion>)>) -> Self {
        let slot = |((start, length, motion), added): ((_, _, Box<dyn AnyMotion>), _)| {
            (Slot { start, length, added, facts: motion.facts() }, motion)
        };
        let mut motions: Vec<_> = motions.into_iter().zip(0..).map(slot).collect();
        motions.indirect_sort_by_key(|(slot, _)| slot.start);
        let (slots, motions): (Vec<_>, Vec<_>) = motions.into_iter().unzip();
        let (channels, is_mixed, facts) = (channels(&slots), is_mixed(&slots), joint_facts(&slots));
        Self {
            motions: motions.into(),
            order: Vec::new(),
            plan: Arc::new(Plan { map, slots, channels, is_mixed, facts }),
        }
    }

    pub fn into_motion(self) -> Box<dyn AnyMotion> {
        match self.plan.channels.len() == 1 && !self.plan.is_mixed {
            true => self.motions[0].boxed().lead(self),
            false => Box::new(self),
        }
    }

    pub fn motion_mut(&mut self, index: u32) -> &mut dyn AnyMotion {
        &mut *self.motions[index as usize]
    }

    /// The motion that each channel shows at `now`.
    fn current(plan: &Plan, now: Time) -> impl Iterator<Item = u32> {
        plan.channels.iter().map(move |channel| {
            let started = channel.partition_point(|&at| plan.slots[at as usize].start <= now);
            channel[started.saturating_sub(1)]
        })
    }

    /// If it has one channel, the stretch around `time` over which one motion just runs.
    pub(super) fn steady_around(&self, time: Time) -> Option<Steady> {
        prefetch(&self.motions[..self.motions.len().min(4)]);
        prefetch(&self.plan.slots[..self.plan.slots.len().min(4)]);
        let (map, now) = (&self.plan.map, self.plan.map.inner_time(time));
        let started = self.plan.slots.partition_point(|slot| slot.start <= now);
        let index = started.checked_sub(1)? as u32;
        let (slot, around) = (&self.plan.slots[index as usize], map.steady_around(time));
        if around.end - around.start <= Time::TICK || !(slot.start..slot.end()).contains(&now) {
            return None;
        }
        let is_backward = map.inner_time(around.start + Time::TICK) < map.inner_time(around.start);
        let origin =
            if is_backward { time + (now - slot.start) } else { time - (now - slot.start) };
        let first = if is_backward { origin - slot.length + Time::TICK } else { origin };
        Some(Steady {
            times: around.start.max(first)..around.end.min(first + slot.length),
            origin,
            period: map.period().filter(|_| map.length() == Time::MAX).unwrap_or_default(),
            index,
            is_backward,
        })
    }

    /// Shows the first `count` motions, where relative ones overlap others. Each absolute motion's
    /// value has taken from it what the relative ones that it took over from had added by then.
    /// That gives the value beneath them all, to which they then all add.
    fn mix(&mut self, now: Time, count: usize, scene: &mut Scene) {
        let Self { motions, plan, order } = self;
        let slots = &plan.slots[..count];
        for (slot, motion) in slots.iter().zip(&mut *motions).rev() {
            if slot.is_relative() {
                motion.show_base(scene)
            } else {
                motion.show(BEFORE, scene, None)
            }
        }
        let started = || slots.iter().zip(0..).take_while(|(slot, _)| slot.start <= now);
        order.extend(
            started().filter(|one| !one.0.is_relative()).map(|(slot, at)| (slot.rank(now), at)),
        );
        order.sort_unstable();
        for at in order.drain(..).map(|(_, at)| at as usize) {
            let (slot, until) = (&slots[at], now.min(slots[at].end()));
            let beneath = || {
                (0..at)
                    .filter(|&other| slots[other].is_relative() && slots[other].shares_target(slot))
            };
            beneath()
                .for_each(|other| motions[other].add_change(slots[other].time(until), 1.0, scene));
            motions[at].show(slot.time(now), scene, None);
            beneath()
                .rev()
                .for_each(|other| motions[other].add_change(slots[other].time(until), -1.0, scene));
        }
        for (slot, at) in started().filter(|one| one.0.is_relative()) {
            motions[at as usize].add_change(slot.time(now), 1.0, scene);
        }
    }
}

impl AnyMotion for Retimed {
    fn facts(&self) -> Facts {
        self.plan.facts
    }

    /// Plays through once, forward, so that each motion captures what those before it give.
    fn begin(&mut self, scene: &mut Scene) {
        let plan = Arc::clone(&self.plan);
        self.order
            .reserve(if plan.is_mixed { plan.slots.len() } else { plan.channels.len() - 1 } * 2);
        let mut running: Vec<usize> = Vec::new();
        for (at, slot) in plan.slots.iter().enumerate() {
            if plan.is_mixed {
                self.mix(slot.start, at, scene);
            } else if slot.facts.captures {
                // Most often the one before it is all that has been running, and no list is needed.
                let alone = running.is_empty() && at > 0 && plan.slots[at - 1].end() <= slot.start;
                running.extend(at.checked_sub(1).filter(|_| !alone));
                let rank = |other: usize| plan.slots[other].rank(slot.start);
                sort_indices(&mut running, &|a, b| rank(a).cmp(&rank(b)));
                for other in running.iter().copied().chain(alone.then(|| at - 1)) {
                    self.motions[other].show(plan.slots[other].time(slot.start), scene, None);
                }
                running.retain(|&other| plan.slots[other].end() > slot.start);
            } else {
                running.extend(at.checked_sub(1));
            }
            self.motions[at].begin(scene);
        }
        if plan.facts.blend == Blend::Relative {
            self.show_base(scene);
        }
    }

    fn show(&mut self, time: Time, scene: &mut Scene, mut signals: Signals) {
        let now = self.plan.map.inner_time(time);
        if self.plan.is_mixed {
            return self.mix(now, self.motions.len(), scene);
        }
        let Self { motions, plan, order } = self;
        let mut show = |at: u32| {
            let slot = &plan.slots[at as usize];
            let signals =
                signals.as_deref_mut().filter(|_| (slot.start..slot.end()).contains(&now));
            motions[at as usize].show(slot.time(now), scene, signals);
        };
        if plan.channels.len() == 1 {
            return Self::current(plan, now).for_each(show);
        }
        order.extend(Self::current(plan, now).map(|at| (plan.slots[at as usize].rank(now), at)));
        order.sort_unstable();
        order.drain(..).for_each(|(_, at)| show(at));
    }

    fn add_change(&mut self, time: Time, sign: f32, scene: &mut Scene) {
        let (now, slots) = (self.plan.map.inner_time(time), &self.plan.slots);
        for nth in 0..slots.len() {
            let at = if sign < 0.0 { slots.len() - 1 - nth } else { nth };
            if slots[at].is_relative() || (slots[at].start..slots[at].end()).contains(&now) {
                self.motions[at].add_change(slots[at].time(now), sign, scene);
            }
        }
    }

    fn show_base(&mut self, scene: &mut Scene) {
        self.motions.iter_mut().rev().for_each(|motion| motion.show_base(scene));
    }

    fn any_target(&self, test: &dyn Fn(Target) -> bool) -> bool {
        self.plan.channels.iter().any(|channel| self.motions[channel[0] as usize].any_target(test))
    }

    fn children(&mut self) -> Vec<(Time, bool, &mut dyn AnyMotion)> {
        let Plan { map, slots, .. } = &*self.plan;
        let last = if map.period().is_some() { Time::ZERO } else { map.length() };
        let first_pass = super::TimeSpan::forward(Time::ZERO, last);
        let first_reached = |start| {
            let mut found = None;
            map.cross(first_pass, &mut |crossing| {
                let is_backward = crossing.inner.is_backward;
                found.get_or_insert((
                    if is_backward { Time::ZERO } else { (crossing.outer_time)(start) },
                    !is_backward,
                ));
            });
            found.unwrap_or((start, true))
        };
        let places = slots.iter().map(|slot| first_reached(slot.start));
        places
            .zip(&mut self.motions)
            .map(|((start, forward), motion)| (start, forward, &mut **motion as _))
            .collect()
    }

    fn name(&self) -> &'static str {
        self.motions[0].name()
    }

    fn heap_bytes(&self) -> usize {
        self.motions
            .iter()
            .map(|motion| size_of_val(motion) + size_of_val(&**motion) + motion.heap_bytes())
            .sum()
    }
}

fn channels(slots: &[Slot]) -> Vec<Vec<u32>> {
    let mut channels: Vec<Vec<u32>> = Vec::new();
    let mut open = std::collections::HashMap::new();
    for (slot, at) in slots.iter().zip(0..) {
        let key = slot.facts.target.filter(|_| slot.facts.overwrites_target);
        let follows = |&channel: &usize| {
            let last = channels[channel].last().map(|&last| &slots[last as usize]);
            last.is_some_and(|last| {
                last.end() <= slot.start && last.rank(Time::MAX) < slot.rank(Time::MAX)
            })
        };
        match key.and_then(|key| open.get(&key).copied()).filter(follows) {
            Some(channel) => channels[channel].push(at),
            None => {
                open.extend(key.map(|key| (key, channels.len())));
                channels.push(vec![at]);
            }
        }
    }
    channels
}

fn is_mixed(slots: &[Slot]) -> bool {
    let clashes = |(at, slot): (usize, &Slot)| {
        let mut meanwhile = slots[at + 1..].iter().take_while(|later| later.start < slot.end());
        meanwhile
            .any(|later| (slot.is_relative() || later.is_relative()) && slot.shares_target(later))
    };
    slots.iter().any(Slot::is_relative) && slots.iter().enumerate().any(clashes)
}

fn joint_facts(slots: &[Slot]) -> Facts {
    let all = |test: &dyn Fn(&Facts) -> bool| slots.iter().all(|slot| test(&slot.facts));
    let first = slots[0].facts;
    let is_one_target = all(&|own| own.target == first.target);
    let node = first.node().filter(|_| all(&|own| own.node() == first.node()));
    Facts {
        target: if is_one_target { first.target } else { node.map(|node| Target::new(node, "")) },
        blend: if node.is_some() || first.blend.is_provisional() {
            Some(first.blend)
        } else {
            None
        }
        .filter(|&blend| all(&|own| own.blend == blend))
        .unwrap_or_default(),
        is_entrance: false,
        interrupts: is_one_target && first.interrupts,
        overwrites_target: is_one_target && all(&|own| own.overwrites_target),
        captures: !all(&|own| !own.captures),
        emits: !all(&|own| !own.emits),
    }
}
