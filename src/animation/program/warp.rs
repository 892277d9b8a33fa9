use std::collections::HashMap;

use super::actor::Role;
use super::block::What;
use super::{Actor, Block, Probe, Span};
use crate::animation::erased::Voice;
use crate::event::{Cue, EventKind};
use crate::scene::{Scene, Target};
use crate::time::Time;

/// How a warp's time maps to its block's.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::animation) enum Bend {
    Repeat(Option<u32>),
    Reverse,
    PingPong,
    Speed(f64),
}

/// A block seen through a [`Bend`], which counts as one motion.
#[derive(Clone)]
pub(in crate::animation) struct Warp {
    bend: Bend,
    /// In order of their starts.
    children: Vec<Child>,
    /// Indices of `children`, in order of their ends.
    by_end: Vec<u32>,
    /// Start, length and cue, in order of their starts.
    cues: Vec<(Time, Time, Cue)>,
    /// The child whose frames are the block's.
    lead: Option<usize>,
    inner_length: Time,
    length: Time,
    end_cels: Option<[Time; 2]>,
    /// Its block has cues, apart from the loops of its own bend.
    holds_cues: bool,
}

#[derive(Clone)]
struct Child {
    start: Time,
    length: Time,
    actor: Actor,
}

impl Child {
    fn end(&self) -> Time {
        self.start + self.length
    }
}

impl Warp {
    /// A block that holds `block` as one motion.
    pub fn around(block: Block, bend: Bend) -> Block {
        let (length, end_cels) = bend.outside(block.length, block.end_cels);
        Block { end_cels, ..Block::motion(Self::actor(block, bend), length) }
    }

    pub fn actor(block: Block, bend: Bend) -> Actor {
        let Block { items, length: inner_length, led, end_cels } = block;
        let (mut children, mut cues) = (Vec::new(), Vec::new());
        for (added, item) in items.into_iter().enumerate() {
            let (start, length) = (item.start, item.length);
            match item.what {
                What::Motion(actor) => children.push((added, Child { start, length, actor })),
                What::Cue(cue) => cues.push((start, length, cue)),
            }
        }
        children.sort_by_key(|(_, child)| child.start);
        cues.sort_by_key(|cue| cue.0);
        let lead = children.iter().position(|(added, _)| led && *added == 0);
        let mut by_end: Vec<u32> = (0..children.len() as u32).collect();
        by_end.sort_by_key(|&at| {
            let (added, child) = &children[at as usize];
            (child.end(), child.length == Time::ZERO, *added)
        });
        let children: Vec<Child> = children.into_iter().map(|(_, child)| child).collect();

        let (length, _) = bend.outside(inner_length, end_cels);
        let holds_cues = !cues.is_empty()
            || children.iter().any(|child| child.actor.warp().is_some_and(Self::has_cues));
        let talks = children.iter().any(|child| child.actor.talks);
        let node = children.first().and_then(|child| child.actor.node());
        let node = node.filter(|_| children.iter().all(|child| child.actor.node() == node));
        let warp =
            Self { bend, children, by_end, cues, lead, inner_length, length, end_cels, holds_cues };
        let target = node.map(|node| Target::new(node, ""));
        Actor { target, talks, ..Actor::new(Role::Warp(Box::new(warp))) }
    }

    pub fn has_cues(&self) -> bool {
        self.holds_cues || matches!(self.bend, Bend::Repeat(_))
    }

    /// A stretch around `time` that has no cue strictly inside it.
    pub fn quiet_around(&self, time: Time) -> [Time; 2] {
        match self.bend {
            Bend::Repeat(_) if !self.holds_cues => {
                let pass = time - time.wrapped(self.inner_length);
                [pass, pass + self.inner_length]
            }
            _ => [time; 2],
        }
    }

    pub fn bytes(&self) -> usize {
        let children = self.children.iter().map(|child| size_of::<Child>() + child.actor.bytes());
        size_of::<Self>() + size_of_val(&self.cues[..]) + children.sum::<usize>()
    }

    /// Each child with its start in this warp's time, and whether it first runs forward.
    pub fn children_mut(&mut self) -> impl Iterator<Item = (Time, bool, &mut Actor)> {
        let bend = self.bend;
        self.children.iter_mut().map(move |child| match bend {
            Bend::Reverse => (Time::ZERO, false, &mut child.actor),
            Bend::Speed(factor) => (child.start.scaled(1.0 / factor), true, &mut child.actor),
            _ => (child.start, true, &mut child.actor),
        })
    }

    /// Lets each child capture its start values, in forward order. What this leaves in the scene
    /// is overwritten when the warp is next shown.
    pub fn begin(&mut self, scene: &mut Scene) {
        if let [only] = &mut self.children[..] {
            return only.actor.begin(scene);
        }
        // Children on different nodes cannot affect each other's start values.
        let apart = self.children.iter().all(|child| child.actor.target.is_some());
        let mut running: HashMap<_, Vec<usize>> = HashMap::new();
        let mut ends = self.by_end.iter().map(|&at| at as usize).peekable();
        for at in 0..self.children.len() {
            let now = self.children[at].start;
            while let Some(ended) = ends.next_if(|&one| one < at && self.children[one].end() <= now)
            {
                let child = &mut self.children[ended];
                child.actor.show(child.length, scene, None);
            }
            let peers =
                running.entry(self.children[at].actor.node().filter(|_| apart)).or_default();
            peers.retain(|&peer| self.children[peer].end() > now);
            for &peer in &*peers {
                let child = &mut self.children[peer];
                child.actor.show(now - child.start, scene, None);
            }
            peers.push(at);
            self.children[at].actor.begin(scene);
        }
    }

    /// Where the way back starts, in the block's time. A cel covers up to, and not including, its
    /// end, so a flipbook turns one tick earlier; a ping-pong also leaves out its last cel.
    fn turning_point(&self) -> Time {
        match (self.end_cels, self.bend) {
            (None, _) => self.inner_length,
            (Some([_, last]), Bend::PingPong) => self.inner_length - last - Time::TICK,
            (Some(_), _) => self.inner_length - Time::TICK,
        }
    }

    fn inner_time(&self, time: Time) -> Time {
        let inner = self.inner_length;
        match self.bend {
            Bend::Reverse => (self.turning_point() - time.max(Time::ZERO)).max(Time::ZERO),
            _ if time < Time::ZERO => time,
            // At its end a flipbook has come back to its first cel.
            Bend::PingPong if time >= inner => {
                (self.turning_point() - (time - inner)).max(Time::ZERO)
            }
            Bend::PingPong => time,
            _ if time >= self.length => inner,
            Bend::Repeat(_) => time.wrapped(inner),
            Bend::Speed(factor) => {
                // Rounded down, but not so that a product a hair short of a whole tick loses one.
                let ticks = time.ticks() as f64 * factor * (1.0 + 1e-15);
                Time::from_ticks(ticks as i64).min(inner - Time::TICK)
            }
        }
    }

    pub fn show(&mut self, time: Time, scene: &mut Scene, mut voice: Voice) {
        let now = self.inner_time(time);
        if let [only] = &mut self.children[..]
            && (only.start..only.end()).contains(&now)
        {
            return only.actor.show(now - only.start, scene, voice);
        }
        let started = self.children.partition_point(|child| child.start <= now);
        for child in self.children[started..].iter_mut().rev() {
            child.actor.show(Actor::BEFORE, scene, None);
        }
        for &at in &self.by_end {
            let child = &mut self.children[at as usize];
            if child.end() > now {
                break;
            }
            child.actor.show(child.length, scene, None);
        }
        for child in self.children[..started].iter_mut().filter(|child| child.end() > now) {
            child.actor.show(now - child.start, scene, voice.as_deref_mut());
        }
    }

    /// Reports what `probe` finds within `span`, each with its time.
    pub fn visit(&self, span: Span, probe: Probe, found: &mut dyn FnMut(Time, &Cue)) {
        let inner = self.inner_length;
        match self.bend {
            Bend::Repeat(passes) => self.visit_passes(span, passes, probe, found),
            Bend::Reverse => self.visit_way_back(span, Time::ZERO, probe, found),
            Bend::PingPong => {
                let shown = if self.end_cels.is_some() { inner - Time::TICK } else { inner };
                if let Some(there) = span.within(Time::ZERO, shown) {
                    self.visit_block(there, probe, found);
                }
                // The turn is not entered twice, and a flipbook's end is the next cycle's start.
                let last =
                    if self.end_cels.is_some() { self.length - Time::TICK } else { self.length };
                let (first, last) = (span.first.max(shown + Time::TICK), span.last.min(last));
                if first <= last {
                    self.visit_way_back(Span { first, last, ..span }, inner, probe, found);
                }
            }
            Bend::Speed(_) => {
                let first = self.inner_time(span.first - Time::TICK) + Time::TICK;
                let inside = Span { first, last: self.inner_time(span.last), ..span };
                let ratio = self.length.ticks() as f64 / inner.ticks().max(1) as f64;
                let outer = |time: Time| time.scaled(ratio).clamp(span.first, span.last);
                if inside.first <= inside.last {
                    self.visit_block(inside, probe, &mut |time, cue| found(outer(time), cue));
                }
            }
        }
    }

    /// Visits a leg that runs backward from the turning point, starting at `start`.
    fn visit_way_back(
        &self,
        span: Span,
        start: Time,
        probe: Probe,
        found: &mut dyn FnMut(Time, &Cue),
    ) {
        let pivot = start + self.turning_point();
        let mut inside = span.mirrored(pivot);
        if self.bend == Bend::Reverse && span.first == Time::ZERO {
            inside.last = self.inner_length;
        }
        if let Some(inside) = inside.within(Time::ZERO, self.inner_length) {
            self.visit_block(inside, probe, &mut |time, cue| found((pivot - time).max(start), cue));
        }
    }

    fn visit_passes(
        &self,
        span: Span,
        passes: Option<u32>,
        probe: Probe,
        found: &mut dyn FnMut(Time, &Cue),
    ) {
        let period = self.inner_length;
        let final_pass = passes.map_or(i64::MAX, |passes| i64::from(passes) - 1);
        let pass_at = |time: Time| time.ticks().max(0).checked_div(period.ticks());
        let first = pass_at(span.first - Time::TICK).unwrap_or(0);
        let last = pass_at(span.last).map_or(final_pass, |pass| pass.min(final_pass));
        // A ping-pong ends where the next begins, and that moment is entered once.
        let lead = self.lead.and_then(|lead| self.children[lead].actor.warp());
        let joined =
            lead.is_some_and(|lead| lead.bend == Bend::PingPong && lead.end_cels.is_none());
        for pass in first..=last {
            let base = period * pass;
            let Some(mut inside) = span.within(base, period) else { continue };
            if pass > 0 && inside.first == Time::ZERO {
                if matches!(probe, Probe::Cues) {
                    found(base, &Cue::bare(EventKind::Looped));
                }
                inside.first += Time::from_ticks(joined.into());
            }
            if inside.first <= inside.last {
                self.visit_block(inside, probe, &mut |time, cue| found(base + time, cue));
            }
        }
    }

    fn visit_block(&self, span: Span, probe: Probe, found: &mut dyn FnMut(Time, &Cue)) {
        let mut visit_child = |child: &Child| {
            let Some(inside) = span.within(child.start, child.length) else { return };
            let found = &mut |time, cue: &Cue| found(child.start + time, cue);
            match child.actor.warp() {
                Some(warp) => warp.visit(inside, probe, found),
                None => probe.frames(inside, child.length, found),
            }
        };
        match (probe, self.lead) {
            (Probe::Frames(..), Some(lead)) => visit_child(&self.children[lead]),
            (Probe::Frames(..), None) => probe.frames(span, self.inner_length, found),
            (Probe::Cues, _) => {
                let nested = |child: &&Child| child.actor.warp().is_some_and(Self::has_cues);
                self.children.iter().filter(nested).for_each(visit_child);
                for (start, length, cue) in self.cues.iter().take_while(|cue| cue.0 <= span.last) {
                    if let Some(time) = span.entry(*start, *length) {
                        found(time, cue);
                    }
                }
            }
        }
    }
}

impl Bend {
    /// The length, and the first and last cels, of a block once it is bent.
    fn outside(self, length: Time, cels: Option<[Time; 2]>) -> (Time, Option<[Time; 2]>) {
        match (self, cels) {
            (Self::Repeat(passes), _) => (passes.map_or(Time::MAX, |n| length * n.into()), cels),
            (Self::Reverse, _) => (length, cels.map(|[first, last]| [last, first])),
            (Self::PingPong, None) => (length * 2, None),
            (Self::PingPong, Some([first, last])) => {
                (length + (length - first - last).max(Time::ZERO), Some([first, last]))
            }
            (Self::Speed(_), _) if length == Time::MAX => (length, None),
            (Self::Speed(factor), _) => {
                let scale = |time: Time| time.scaled(1.0 / factor);
                (scale(length), cels.map(|cels| cels.map(scale)))
            }
        }
    }
}
