//! Binding an animation, which is where a mistake in it becomes an error.

use std::sync::Arc;

use super::actor::Role;
use super::block::What;
use super::{Actor, Bend, Block, Plan, StepperPlan, Warp};
use crate::animation::Animation;
use crate::animation::compose::{Instant, Tree, Wrapper};
use crate::animation::erased::AnyAnimation;
use crate::error::{Error, Result};
use crate::event::{Cue, EventKind, Signal};
use crate::scene::Scene;
use crate::time::{Length, Time};

const MAX_DEPTH: u32 = 200;

/// A bound animation, ready to be scheduled.
pub(crate) struct Program {
    pub(in crate::animation) plan: Plan,
    pub(in crate::animation) actors: Vec<Actor>,
    pub(in crate::animation) own: OwnFrames,
    pub(in crate::animation) name: Signal,
    /// It is a pure function of time.
    pub(in crate::animation) is_seekable: bool,
    /// It is a flipbook, so it has no frame at its very end.
    pub(in crate::animation) is_flipbook: bool,
}

/// The frames on which actions land.
#[derive(Clone, Default)]
pub(in crate::animation) struct OwnFrames {
    /// How many there are, if that is known.
    pub count: Option<u64>,
    pub cels: Option<Arc<[Time]>>,
}

pub(in crate::animation) enum Body {
    Fixed(Block),
    Live(Plan),
}

impl Body {
    pub fn length(&self) -> Length {
        match self {
            Self::Fixed(block) => block.length.into(),
            Self::Live(plan) => plan.length(),
        }
    }
}

impl Program {
    /// Binds `animation`. With `skip_waits`, a wait for a key takes no time.
    pub fn bind(animation: Animation, scene: &Scene, skip_waits: bool) -> Result<Self> {
        let (name, tree) = match animation.tree {
            Tree::Wrapped(wrapped) => match *wrapped {
                (Wrapper::Named(name), tree) => (name, tree),
                (wrapper, tree) => (Signal::default(), tree.wrapped(wrapper)),
            },
            tree => (Signal::default(), tree),
        };
        let mut compiler = Compiler::new(scene, skip_waits);
        let (body, own) = compiler.compile(tree)?;
        Ok(compiler.finish(body, own, name))
    }

    /// How many frames of its own it has, if that is known.
    pub fn frame_count(&self) -> Option<u64> {
        self.own.count
    }
}

pub(in crate::animation) struct Compiler<'a> {
    scene: &'a Scene,
    skip_waits: bool,
    actors: Vec<Actor>,
    depth: u32,
    /// Within a reverse or a ping-pong, where a block inside a plan must be one motion.
    mirrored: bool,
}

impl<'a> Compiler<'a> {
    pub fn new(scene: &'a Scene, skip_waits: bool) -> Self {
        Self { scene, skip_waits, actors: Vec::new(), depth: 0, mirrored: false }
    }

    pub fn finish(mut self, body: Body, own: OwnFrames, name: Signal) -> Program {
        let is_seekable = matches!(body, Body::Fixed(_));
        let is_flipbook = matches!(&body, Body::Fixed(block) if block.end_cels.is_some());
        let plan = self.plan(body);
        Program { plan, actors: self.actors, own, name, is_seekable, is_flipbook }
    }

    pub fn compile(&mut self, tree: Tree) -> Result<(Body, OwnFrames)> {
        if self.depth >= MAX_DEPTH {
            let problem = format!("is nested over {MAX_DEPTH} deep; put its parts in one sequence");
            return Err(Error::invalid("the animation", problem));
        }
        self.depth += 1;
        let compiled = match tree {
            Tree::Object(object) => self.object(object),
            Tree::Wrapped(wrapped) => self.wrapped(wrapped.0, wrapped.1),
            composite => self.composite(composite).map(|body| {
                let count = self.frames_in(body.length());
                (body, OwnFrames { count, cels: None })
            }),
        };
        self.depth -= 1;
        compiled
    }

    fn frames_in(&self, length: Length) -> Option<u64> {
        length.finite().map(|length| self.scene.frame_rate().frames_in(length) + 1)
    }

    fn enlist(&mut self, actor: Actor) -> u32 {
        self.actors.push(actor);
        self.actors.len() as u32 - 1
    }

    fn object(&mut self, mut object: Box<dyn AnyAnimation>) -> Result<(Body, OwnFrames)> {
        let facts = object.bind(self.scene)?;
        let mut actor = Actor::new(Role::Object(object));
        if !facts.is_seekable {
            let counted = facts.frame_count.map(|count| self.scene.frame_rate().time_of(count));
            let stepper = StepperPlan {
                actor: self.enlist(actor),
                length: counted.map_or(facts.length, Length::from),
                counted: counted.is_some(),
                reversible: facts.is_reversible,
                backward: false,
                actions: Vec::new(),
            };
            let count = facts.frame_count.or(self.frames_in(facts.length));
            let body = match facts.frame_count {
                Some(0) => Body::Fixed(Block::default()),
                _ => Body::Live(Plan::Stepper(stepper)),
            };
            return Ok((body, OwnFrames { count, cels: None }));
        }

        let length = match facts.length {
            Length::Finite(length) => length,
            Length::Endless => Time::MAX,
            Length::Unknown => {
                return Err(Error::invalid("a seekable object", "must know its length"));
            }
        };
        actor.talks = facts.motion.is_none();
        let motion = facts.motion.unwrap_or_default();
        (actor.target, actor.is_entrance) = (motion.target, motion.is_entrance);
        let mut block = Block::motion(actor, length);
        let cels: Option<Arc<[Time]>> = motion.cels.map(Into::into);
        if let Some(cels) = &cels {
            let last = cels.last().copied().unwrap_or(Time::MAX);
            if cels.first() != Some(&Time::ZERO) || !cels.is_sorted() || last > length {
                return Err(Error::invalid(
                    "a flipbook's cels",
                    "must start at 0 and rise within its length",
                ));
            }
            block.end_cels = Some([cels.get(1).copied().unwrap_or(length), length - last]);
        }
        for (time, signal) in motion.markers {
            check_mark(time, facts.length)?;
            block.add_cue(time, Time::ZERO, Cue::new(EventKind::Signal, signal));
        }
        let count = cels.as_ref().map(|cels| cels.len() as u64).or(self.frames_in(facts.length));
        Ok((Body::Fixed(block), OwnFrames { count, cels }))
    }

    fn composite(&mut self, tree: Tree) -> Result<Body> {
        Ok(match tree {
            Tree::Wait(length) => Body::Fixed(Block::empty(length.checked("a wait")?)),
            Tree::Instant(instant) => {
                self.accompany(Body::Fixed(Block::default()), Time::ZERO, Time::ZERO, instant)
            }
            Tree::Key if self.skip_waits => Body::Fixed(Block::default()),
            Tree::Key => Body::Live(Plan::Key),
            Tree::Sequence(parts) => self.sequence(parts)?,
            Tree::Parallel(parts) => {
                let parts = parts.into_iter().map(|part| Ok((Time::ZERO, self.member(part)?)));
                let parts = parts.collect::<Result<_>>()?;
                self.parallel(parts)
            }
            other => self.compile(other)?.0,
        })
    }

    /// Compiles a member of a sequence or a parallel. A stepper there reports that it finished.
    fn member(&mut self, tree: Tree) -> Result<Body> {
        Ok(match self.compile(tree)?.0 {
            Body::Live(stepper @ Plan::Stepper(_)) if !self.mirrored => {
                Body::Live(Plan::Named { child: Box::new(stepper), name: Signal::default() })
            }
            other => other,
        })
    }

    fn parallel(&mut self, parts: Vec<(Time, Body)>) -> Body {
        if parts.iter().any(|(_, part)| matches!(part, Body::Live(_))) {
            let parts = parts.into_iter().map(|(at, part)| (at, self.plan(part))).collect();
            return Body::Live(Plan::Parallel { parts, least: Time::ZERO, led: false });
        }
        let mut whole = Block::default();
        for (at, part) in parts {
            if let Body::Fixed(block) = part {
                whole.merge(at, block);
            }
        }
        Body::Fixed(whole)
    }

    fn sequence(&mut self, trees: Vec<Tree>) -> Result<Body> {
        let mut parts: Vec<Body> = Vec::new();
        for tree in trees {
            let overlap = match &tree {
                Tree::Wrapped(wrapped) => overlap_of(&wrapped.0, &parts)?,
                _ => Time::ZERO,
            };
            let tree = match tree {
                Tree::Wrapped(early) if matches!(early.0, Wrapper::Early(..)) => early.1,
                other => other,
            };
            match (parts.last_mut(), self.member(tree)?) {
                (Some(Body::Fixed(run)), Body::Fixed(next)) if overlap <= run.length => {
                    run.merge(
                        if run.length == Time::MAX { run.length } else { run.length - overlap },
                        next,
                    );
                }
                (_, next) if overlap == Time::ZERO => parts.push(next),
                (_, next) => {
                    let (mut tail, mut length) = (Vec::new(), Time::ZERO);
                    while let Some(part) = parts.pop_if(|_| length < overlap) {
                        length += part.length().finite().unwrap_or_default();
                        tail.insert(0, part);
                    }
                    let before = self.in_turn(tail);
                    parts.push(self.parallel(vec![(Time::ZERO, before), (length - overlap, next)]));
                }
            }
        }
        Ok(self.in_turn(parts))
    }

    fn in_turn(&mut self, mut parts: Vec<Body>) -> Body {
        if parts.len() <= 1 {
            return parts.pop().unwrap_or(Body::Fixed(Block::default()));
        }
        let parts = parts.into_iter().map(|part| self.plan(part)).collect();
        Body::Live(Plan::Sequence { parts, round_trip: false })
    }

    fn wrapped(&mut self, wrapper: Wrapper, tree: Tree) -> Result<(Body, OwnFrames)> {
        let outside = self.mirrored;
        self.mirrored |= matches!(wrapper, Wrapper::Reverse | Wrapper::PingPong);
        let compiled = self.compile(tree);
        self.mirrored = outside;
        let (body, own) = compiled?;
        let body = match wrapper {
            Wrapper::Delay(delay) => delayed(body, delay.checked("a delay")?),
            Wrapper::Stagger(gap, nth) => delayed(body, gap.checked("a stagger's gap")? * nth),
            Wrapper::Early(..) => body,
            Wrapper::Repeat(passes) => repeated(body, passes)?,
            Wrapper::Reverse => self.turned(body, Bend::Reverse, "reverse")?,
            Wrapper::PingPong => self.turned(body, Bend::PingPong, "ping_pong")?,
            Wrapper::Speed(factor) => sped(body, factor)?,
            Wrapper::Lasting(length) => limited(body, length.checked("a length")?, true),
            Wrapper::AtMost(length) => limited(body, length, false),
            Wrapper::Named(name) => named(body, name),
            Wrapper::AtTime(time, instant) => {
                check_mark(time, body.length())?;
                self.accompany(body, time, Time::ZERO, instant)
            }
            Wrapper::OnFrame(frame, instant) => self.on_frame(body, &own, frame, instant)?,
        };
        Ok((body, own))
    }

    fn on_frame(
        &mut self,
        body: Body,
        own: &OwnFrames,
        frame: u64,
        instant: Instant,
    ) -> Result<Body> {
        if let Some(count) = own.count.filter(|&count| frame >= count) {
            return Err(Error::out_of_range("the frame of an action", frame, count));
        }
        if let Body::Live(Plan::Stepper(mut stepper)) = body {
            stepper.actions.insert(0, (frame, instant));
            return Ok(Body::Live(Plan::Stepper(stepper)));
        }
        let end = body.length().finite().unwrap_or(Time::MAX);
        let (start, length) = match &own.cels {
            Some(cels) => {
                let start = cels[frame as usize];
                (start, cels.get(frame as usize + 1).copied().unwrap_or(end) - start)
            }
            None => (self.scene.frame_rate().time_of(frame).min(end), Time::ZERO),
        };
        Ok(self.accompany(body, start, length, instant))
    }

    /// Adds `instant` to `body`, at `start`.
    fn accompany(&mut self, body: Body, start: Time, length: Time, instant: Instant) -> Body {
        match (body, instant) {
            (Body::Fixed(mut block), Instant::Cue(cue)) => {
                block.add_cue(start, length, cue);
                Body::Fixed(block)
            }
            (Body::Fixed(block), instant)
                if block.items.is_empty() && block.length == Time::ZERO =>
            {
                Body::Live(Plan::Instant(instant))
            }
            (body, instant) => {
                let parts = vec![(Time::ZERO, self.plan(body)), (start, Plan::Instant(instant))];
                Body::Live(Plan::Parallel { parts, least: Time::ZERO, led: true })
            }
        }
    }

    fn turned(&mut self, body: Body, bend: Bend, composite: &'static str) -> Result<Body> {
        let there = match body {
            Body::Fixed(block) if block.length == Time::MAX => {
                return Err(Error::Composition { composite, needs: "a child that ends" });
            }
            Body::Fixed(block) => return Ok(Body::Fixed(Warp::around(block, bend))),
            Body::Live(plan) => plan,
        };
        let back = there.mirrored(composite)?;
        let mut motions = Vec::new();
        there.leaves(Time::ZERO, true, &mut |leaf, start, _| {
            if let Plan::Motion { actor, length, .. } = leaf {
                motions.push((start, (*actor, *length)));
            }
        });
        motions.sort_by_key(|motion| motion.0);
        let prime = || Plan::Prime(motions.iter().map(|motion| motion.1).collect());
        let first = if bend == Bend::Reverse { prime() } else { there };
        Ok(Body::Live(Plan::Sequence { parts: vec![first, back], round_trip: true }))
    }

    fn plan(&mut self, body: Body) -> Plan {
        let block = match body {
            Body::Live(plan) => return plan,
            Body::Fixed(block) if self.mirrored => Warp::around(block, Bend::Speed(1.0)),
            Body::Fixed(block) => block,
        };
        let parts = block.items.into_iter().map(|item| match item.what {
            What::Cue(cue) => (item.start, Plan::Instant(Instant::Cue(cue))),
            What::Motion(actor) => {
                let (actor, length) = (self.enlist(actor), item.length);
                (item.start, Plan::Motion { actor, length, backward: false })
            }
        });
        let mut parts: Vec<_> = parts.collect();
        match &parts[..] {
            [(Time::ZERO, only)] if only.length() == block.length.into() => parts.remove(0).1,
            _ => Plan::Parallel { parts, least: block.length, led: block.led },
        }
    }
}

/// How far a part with this wrapper reaches back over the parts `before` it.
fn overlap_of(wrapper: &Wrapper, before: &[Body]) -> Result<Time> {
    let Wrapper::Early(overlap, yields) = *wrapper else { return Ok(Time::ZERO) };
    let (overlap, mut known) = (overlap.checked("an overlap")?, Time::ZERO);
    for part in before.iter().rev() {
        match part.length().finite() {
            _ if known >= overlap => break,
            Some(length) => known += length,
            None if yields => return Ok(known),
            None => break,
        }
    }
    let needs = "at least that much before it, of known length";
    (known >= overlap)
        .then_some(overlap)
        .ok_or(Error::Composition { composite: "an overlap or a transition", needs })
}

fn check_mark(time: Time, length: Length) -> Result<()> {
    match (time.checked("a marker's time")?, length) {
        (time, Length::Finite(length)) if time > length => Err(Error::invalid(
            format!("the marker at {time}"),
            format!("lies beyond the end, at {length}"),
        )),
        _ => Ok(()),
    }
}

fn delayed(body: Body, delay: Time) -> Body {
    match body {
        Body::Fixed(block) => Body::Fixed(block.delayed(delay)),
        Body::Live(plan) => {
            Body::Live(Plan::Parallel { parts: vec![(delay, plan)], least: delay, led: true })
        }
    }
}

fn repeated(body: Body, passes: Option<u32>) -> Result<Body> {
    let too_short = |length| length < Time::from_ticks(Time::TICKS_PER_SECOND / 100_000);
    if passes.is_none_or(|passes| passes > 100_000) && body.length().finite().is_some_and(too_short)
    {
        return Err(Error::Composition {
            composite: "an endless repeat",
            needs: "a child that takes time",
        });
    }
    Ok(match (body, passes) {
        (_, Some(0)) => Body::Fixed(Block::default()),
        (body, _) if body.length() == Length::Endless && matches!(body, Body::Fixed(_)) => body,
        (Body::Fixed(block), _) => Body::Fixed(Warp::around(block, Bend::Repeat(passes))),
        (Body::Live(plan), _) => Body::Live(Plan::Repeat { child: Box::new(plan), passes }),
    })
}

fn sped(body: Body, factor: f64) -> Result<Body> {
    match body {
        _ if !(1e-6..=1e6).contains(&factor) => {
            let problem =
                format!("is {factor}, outside 0.000001 to 1000000; to go backward, use reverse");
            Err(Error::invalid("a speed", problem))
        }
        Body::Fixed(block) => Ok(Body::Fixed(Warp::around(block, Bend::Speed(factor)))),
        Body::Live(_) => Err(Error::Composition {
            composite: "speed",
            needs: "a seekable child, with no stepper, edit or wait for a key in it",
        }),
    }
}

fn limited(body: Body, length: Time, holds: bool) -> Body {
    match body {
        Body::Fixed(block) if holds || block.length > length => Body::Fixed(block.lasting(length)),
        Body::Live(plan) => Body::Live(Plan::Limit { child: Box::new(plan), length, holds }),
        short => short,
    }
}

fn named(body: Body, name: Signal) -> Body {
    match body {
        Body::Fixed(mut block) => {
            if block.length < Time::MAX {
                block.add_cue(block.length, Time::ZERO, Cue::part_finished(name));
            }
            Body::Fixed(block)
        }
        Body::Live(plan) => Body::Live(Plan::Named { child: Box::new(plan), name }),
    }
}
