//! An [`Animation`] as an [`AnimationObject`], for composites of a user's own that hold one.
//!
//! The engine never comes this way: it takes an animation apart, so that its leaves are ordered
//! with everyone else's.

use super::program::{Actor, Bend, Body, Compiler, Probe, Span, Warp};
use super::schedule::{Arrival, Control, Outbox, Schedule};
use super::{Animation, AnimationObject, Frame, FrameState};
use crate::error::{Error, Result};
use crate::event::{AnimationId, EventKind, Signal};
use crate::scene::Scene;
use crate::time::{Length, Time};

#[derive(Clone)]
pub(super) struct Embedded {
    length: Length,
    runner: Runner,
}

#[derive(Clone)]
enum Runner {
    Fixed(Actor),
    Live(Box<Schedule>, AnimationId),
}

impl AnimationObject for Animation {
    fn bind(&mut self, scene: &Scene) -> Result<()> {
        let mut compiler = Compiler::new(scene, true);
        let (body, own) = compiler.compile(self.tree.clone())?;
        let length = body.length();
        let runner = match body {
            Body::Fixed(block) => Runner::Fixed(Warp::actor(block, Bend::Speed(1.0))),
            live => {
                let mut schedule = Box::<Schedule>::default();
                let id = schedule.reserve(1, None);
                let program = compiler.finish(live, own, Signal::default());
                schedule.load_one(
                    Arrival { id, program, start: Time::ZERO, layer: None, rank: 0 },
                    false,
                );
                Runner::Live(schedule, id)
            }
        };
        self.embedded = Some(Box::new(Embedded { length, runner }));
        Ok(())
    }

    fn length(&self) -> Length {
        self.embedded.as_ref().map_or(Length::Unknown, |embedded| embedded.length)
    }

    fn is_seekable(&self) -> bool {
        self.embedded.as_ref().is_some_and(|embedded| matches!(embedded.runner, Runner::Fixed(_)))
    }

    fn is_reversible(&self) -> bool {
        self.is_seekable()
    }

    fn begin(&mut self, scene: &Scene) {
        if let Some(Embedded { runner: Runner::Fixed(actor), .. }) = self.embedded.as_deref_mut() {
            actor.begin(&mut scene.clone());
        }
    }

    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        let Some(Embedded { length, runner }) = self.embedded.as_deref_mut() else {
            return frame.fail(Error::invalid("an animation", "was run without being bound"));
        };
        let time = frame.time().min(length.finite().unwrap_or(Time::MAX));
        let finished = match runner {
            Runner::Fixed(actor) => {
                actor.begin(frame.scene);
                actor.show(time, frame.scene, frame.voice.as_deref_mut());
                let first = frame.time() - frame.step() + Time::TICK;
                if let Some((warp, span)) =
                    actor.warp().zip(Span::forward(first, time).within(Time::ZERO, time))
                {
                    warp.visit(span, Probe::Cues, &mut |_, cue| {
                        if cue.kind == EventKind::Signal {
                            frame.emit(cue.signal.clone());
                        }
                    });
                }
                length.finite() == Some(time)
            }
            Runner::Live(schedule, _) => {
                let mut out = Outbox::default();
                schedule.run_next_frame(frame.scene, &mut out);
                let signals = out.drain().filter(|(_, cue)| cue.kind == EventKind::Signal);
                signals.for_each(|(_, cue)| frame.emit(cue.signal));
                schedule.finished_at().is_some()
            }
        };
        if finished { FrameState::Stop } else { FrameState::Next }
    }

    fn rewind(&mut self, scene: &mut Scene) {
        if let Some(Embedded { runner: Runner::Live(schedule, id), .. }) =
            self.embedded.as_deref_mut()
        {
            schedule.rewind_for_next_frame(*id, scene);
        }
    }

    fn resume(&mut self, scene: &mut Scene) {
        if let Some(Embedded { runner: Runner::Live(schedule, id), .. }) =
            self.embedded.as_deref_mut()
        {
            schedule.control(*id, Control::Resume, scene, &mut Outbox::default());
        }
    }
}
