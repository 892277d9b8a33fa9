//! Running a state machine.

use std::sync::Arc;

use super::StateMachine;
use super::control::Orders;
use super::fade::AnyFade;
use super::state::AnyBehavior;
use super::transition::{Arrival, Transition};
use crate::animation::{AnimationObject, Frame, FrameState, Moment, ScoreBuilder};
use crate::error::{Error, Result};
use crate::event::Signal;
use crate::math::IndirectSort;
use crate::scene::Scene;
use crate::time::{Length, Time};

/// A machine that has been checked. It never changes.
pub(super) struct Graph {
    pub states: Vec<State>,
    /// The highest priority first.
    pub transitions: Vec<Transition<usize>>,
}

pub(super) struct State {
    pub path: Arc<str>,
    pub plays: Plays,
    pub entered: Signal,
    pub left: Signal,
}

pub(super) enum Plays {
    Behavior(Box<dyn AnyBehavior>),
    Machine(Arc<Graph>),
}

impl State {
    pub fn can_end(&self) -> bool {
        match &self.plays {
            Plays::Behavior(behavior) => behavior.can_end(),
            Plays::Machine(inner) => {
                (0..inner.states.len()).any(|at| inner.is_final(at) && inner.states[at].can_end())
            }
        }
    }
}

impl Graph {
    fn is_final(&self, state: usize) -> bool {
        self.transitions.iter().all(|transition| transition.from != Some(state))
    }

    /// This machine and all those within it.
    fn family(&self) -> Vec<&Self> {
        let inner = self.states.iter().flat_map(|state| match &state.plays {
            Plays::Behavior(_) => Vec::new(),
            Plays::Machine(inner) => inner.family(),
        });
        [self].into_iter().chain(inner).collect()
    }

    fn triggers(&self) -> Vec<&str> {
        let transitions = self.family().into_iter().flat_map(|graph| &graph.transitions);
        let mut names: Vec<_> =
            transitions.filter_map(|one| one.rules.trigger.as_deref()).collect();
        names.indirect_sort();
        names.dedup();
        names
    }

    /// The state that is `path` or holds it.
    fn towards(&self, path: &str) -> Option<usize> {
        self.states.iter().position(|state| {
            path.strip_prefix(&*state.path)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })
    }

    fn check(&self, orders: &Orders) -> Result<()> {
        for trigger in &orders.triggers {
            if !self.triggers().contains(&trigger.as_str()) {
                return Err(Error::unknown_name("trigger", trigger, self.triggers()));
            }
        }
        let Some((path, _)) = &orders.destination else { return Ok(()) };
        let paths = || self.family().into_iter().flat_map(|one| &one.states).map(|one| &*one.path);
        match paths().any(|own| own == path) {
            true => Ok(()),
            false => Err(Error::unknown_name("state", path, paths())),
        }
    }
}

/// A bound machine, and where it is.
#[derive(Clone)]
pub(super) struct Run {
    graph: Arc<Graph>,
    visit: Option<Visit>,
    fades: Vec<Box<dyn AnyFade>>,
    /// When the last fade began, and how long it is.
    fade: (Time, Time),
}

/// A stay in one state.
#[derive(Clone)]
struct Visit {
    graph: Arc<Graph>,
    state: usize,
    since: Time,
    arrival: Arrival,
    playing: Playing,
}

#[derive(Clone)]
enum Playing {
    Behavior(Box<dyn AnyBehavior>),
    Nested(Box<Visit>),
}

/// A change of state, in the machine that is `depth` levels in.
struct Move {
    depth: usize,
    state: usize,
    arrival: Arrival,
}

impl Visit {
    /// Enters `state`, and within it the states on `path`, or else the first.
    fn begin(
        graph: &Arc<Graph>,
        state: usize,
        path: &str,
        arrival: Arrival,
        frame: &mut Frame,
    ) -> Self {
        frame.emit(graph.states[state].entered.clone());
        let playing = match &graph.states[state].plays {
            Plays::Behavior(behavior) => {
                let mut behavior = behavior.clone();
                behavior.enter(frame, arrival.fade);
                Playing::Behavior(behavior)
            }
            Plays::Machine(inner) => {
                let first = inner.towards(path).unwrap_or(0);
                Playing::Nested(Box::new(Self::begin(inner, first, path, arrival, frame)))
            }
        };
        Self { graph: Arc::clone(graph), state, since: frame.time(), arrival, playing }
    }

    fn end(&mut self, fade: Time, frame: &mut Frame) {
        match &mut self.playing {
            Playing::Behavior(behavior) => behavior.leave(frame.scene(), fade),
            Playing::Nested(inner) => inner.end(fade, frame),
        }
        frame.emit(self.graph.states[self.state].left.clone());
    }

    /// This visit and those within it, from the outside in.
    fn levels(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |visit| match &visit.playing {
            Playing::Behavior(_) => None,
            Playing::Nested(inner) => Some(inner),
        })
    }

    fn progress(&self, scene: &Scene) -> f32 {
        match &self.playing {
            Playing::Behavior(behavior) => behavior.progress(scene),
            Playing::Nested(inner) if inner.graph.is_final(inner.state) => inner.progress(scene),
            Playing::Nested(_) => 0.0,
        }
    }

    /// The transition to take now. An outer machine's come before those of an inner one.
    fn choose(&self, scene: &Scene, triggers: &[String], now: Time) -> Option<Move> {
        self.levels().enumerate().find_map(|(depth, visit)| {
            let progress = visit.progress(scene);
            let taken = visit.graph.transitions.iter().find(|one| {
                one.leaves(visit.state)
                    && visit.arrival.yields_to(one.rules.priority, now - visit.since)
                    && one.rules.are_met(scene, triggers, progress)
            })?;
            Some(Move { depth, state: taken.to, arrival: taken.rules.arrival() })
        })
    }

    /// The way to `path`, which leaves no state that holds it.
    fn route(&self, path: &str, fade: Time) -> Option<Move> {
        self.levels().enumerate().find_map(|(depth, visit)| {
            let state = visit.graph.towards(path)?;
            let changes = state != visit.state || *visit.graph.states[state].path == *path;
            changes.then_some(Move {
                depth,
                state,
                arrival: Arrival { fade, ..Arrival::default() },
            })
        })
    }

    fn make(&mut self, change: Move, path: &str, frame: &mut Frame) {
        match &mut self.playing {
            Playing::Nested(inner) if change.depth > 0 => {
                inner.make(Move { depth: change.depth - 1, ..change }, path, frame);
            }
            _ => {
                self.end(change.arrival.fade, frame);
                *self = Self::begin(&self.graph, change.state, path, change.arrival, frame);
            }
        }
    }

    /// Plays the innermost state. Gives its path, its progress and when it was entered.
    fn play(&mut self, frame: &mut Frame) -> (&Arc<str>, f32, Time) {
        match &mut self.playing {
            Playing::Nested(inner) => inner.play(frame),
            Playing::Behavior(behavior) => {
                behavior.next_frame(frame);
                (&self.graph.states[self.state].path, behavior.progress(frame.scene()), self.since)
            }
        }
    }
}

impl AnimationObject for StateMachine {
    fn bind(&mut self, scene: &Scene) -> Result<()> {
        let mut fades = self.fades.clone();
        let graph = self.compile(scene, "", &[], &mut fades)?;
        fades.iter().try_for_each(|fade| fade.bind(scene))?;
        match self.control {
            Some(control) => _ = scene.require(control)?,
            None if graph.triggers().is_empty() => {}
            None => {
                let problem = "has triggers and no control to fire them; use StateMachine::new";
                return Err(Error::invalid("a state machine", problem));
            }
        }
        self.run = Some(Run { graph, visit: None, fades, fade: Default::default() });
        Ok(())
    }

    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        let Some(Run { graph, visit, fades, fade }) = &mut self.run else {
            return frame.fail(Error::invalid("a state machine", "was run without being bound"));
        };
        let orders = match self.control.map(|control| frame.scene().get_mut(control)) {
            Some(Some(control)) => std::mem::take(&mut control.orders),
            Some(None) => return FrameState::Stop,
            None => Orders::default(),
        };
        if let Err(error) = graph.check(&orders) {
            frame.scene().fail(error);
        }

        let now = frame.time();
        let visit =
            visit.get_or_insert_with(|| Visit::begin(graph, 0, "", Arrival::default(), frame));
        let (path, change) = match &orders.destination {
            Some((path, fade)) => (path.as_str(), visit.route(path, *fade)),
            None => ("", visit.choose(frame.scene(), &orders.triggers, now)),
        };
        if let Some(change) = change {
            *fade = (now, change.arrival.fade);
            fades.iter_mut().for_each(|property| property.begin(frame.scene()));
            visit.make(change, path, frame);
        }

        fades.iter_mut().for_each(|property| property.uncover(frame.scene()));
        let (state, progress, since) = visit.play(frame);
        let faded = (now - fade.0).fraction_of(fade.1);
        fades.iter_mut().for_each(|property| property.cover(frame.scene(), faded));
        if let Some(control) = self.control.and_then(|control| frame.scene().get_mut(control)) {
            control.state.clone_from(state);
            (control.progress, control.time) = (progress, now - since);
        }
        FrameState::Next
    }

    fn between_frames(&self, frame: &mut Frame<'_>, since: Time) {
        let Some(Run { visit: Some(visit), fades, fade, .. }) = &self.run else { return };
        let mut fades = fades.clone();
        fades.iter_mut().for_each(|property| property.uncover(frame.scene()));
        if let Some(Visit { playing: Playing::Behavior(behavior), .. }) = visit.levels().last() {
            behavior.between_frames(frame, since);
        }
        let faded = (frame.time() - fade.0).fraction_of(fade.1);
        fades.iter_mut().for_each(|property| property.cover(frame.scene(), faded));
    }

    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        score.object_on(self.clone(), self.control.map(|control| control.id()))
    }

    fn length(&self) -> Length {
        Length::Endless
    }

    fn rewind(&mut self, scene: &mut Scene) {
        let Some(run) = &mut self.run else { return };
        run.fades.iter_mut().for_each(|property| property.uncover(scene));
        run.fade = Default::default();
        let mut visit = run.visit.take();
        while let Some(Visit { playing, .. }) = visit.take() {
            match playing {
                Playing::Behavior(mut behavior) => behavior.leave(scene, Time::ZERO),
                Playing::Nested(inner) => visit = Some(*inner),
            }
        }
    }
}
