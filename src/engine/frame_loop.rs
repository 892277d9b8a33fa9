//! One frame of a stage. Layers hold animation objects, whose `next_frame` returns a
//! [`FrameState`], which this loop obeys.
//!
//! Motions come first. They are functions of time, so they are shown in batches, and only on frames
//! that somebody looks at. Edits and steppers come next, and may start more within the same frame.

use crate::animation::score::Action;
use crate::animation::{Animation, Control, Frame, FrameState, Host, Position};
use crate::error::Error;
use crate::event::{AnimationId, Cue, EventKind};
use crate::scene::Scene;
use crate::stage::playback::{Call, EventBuffer, Order, Playback, TrackId, Turn};
use crate::time::Time;

/// How often one frame may go round its edits and steppers, as they start each other, and how many
/// steps a skip may take.
const MOST_ROUNDS: u32 = 1 << 20;

/// What one frame works on.
pub(super) struct FrameLoop<'a> {
    pub playback: &'a mut Playback,
    pub scene: &'a mut Scene,
    pub out: &'a mut EventBuffer,
    /// For an animation that another object holds, the stage that takes its orders.
    pub outer: Option<&'a mut (dyn Host + 'a)>,
}

impl FrameLoop<'_> {
    /// Does the rest of a frame, once `open_frame` has brought the motions to it and the edits from
    /// outside have run.
    pub fn finish_frame(&mut self) {
        self.call_objects();
        self.playback.close_frame(self.scene, self.out);
    }

    /// Runs the edits and steppers that are due, and whatever they hand time on to.
    pub fn call_objects(&mut self) {
        let is_over = (0..MOST_ROUNDS).any(|_| {
            while let Some(animation) = self.playback.begin_skip(self.scene, self.out) {
                self.skip(animation);
            }
            !(self.round() && self.playback.may_have_more_calls())
        });
        if !is_over {
            self.scene
                .fail(Error::invalid("animations", "go on starting each other within one frame"));
        }
        self.playback.tidy(self.scene, self.out);
        self.scene.withdraw();
    }

    /// Calls each edit and stepper that is due, and says whether there was one.
    fn round(&mut self) -> bool {
        self.playback.start_late(self.scene, self.out);
        if !self.playback.has_calls() {
            return false;
        }
        self.playback.show(false, self.scene);
        let (mut next, mut any) = (0, false);
        while let Some(edit) = self.playback.next_edit(&mut next) {
            self.run_edit(edit.track, &*edit.edit);
            self.playback.end_edit(next, self.scene, self.out);
            self.playback.commit(self.scene, self.out);
            any = true;
        }
        self.playback.drop_run_edits();
        for nth in 0..self.playback.sort_steppers() {
            if let Some((turn, call)) = self.playback.due_stepper(nth, self.scene) {
                let state = self.call(turn, &call);
                self.obey(turn, &call, state);
                self.playback.commit(self.scene, self.out);
                any = true;
            }
        }
        any
    }

    /// Has one of a layer's objects show its next frame.
    fn call(&mut self, turn: Turn, call: &Call) -> FrameState {
        let Some(mut object) = self.playback.borrow_object(turn) else { return FrameState::Stop };
        let state = self.with_frame(turn.track, Some(turn), |frame| {
            (frame.time, frame.length, frame.position) = (call.time, call.length, call.position());
            match call.is_backward {
                false => object.next_frame(frame),
                true => object.previous_frame(frame),
            }
        });
        self.playback.return_object(turn, object);
        self.out.post_signals(call.event_time, call.animation);
        for action in call.actions() {
            match action {
                Action::Signal(signal) => {
                    self.out.post(
                        call.event_time,
                        call.animation,
                        &Cue::new(EventKind::Signal, signal.clone()),
                    );
                }
                Action::Edit(edit) => self.run_edit(turn.track, &**edit),
            }
        }
        if call.is_subject && self.out.watches(call.animation) {
            self.out.post(
                call.event_time,
                call.animation,
                &Cue::bare(EventKind::Frame(call.number)),
            );
        }
        state
    }

    fn obey(&mut self, turn: Turn, call: &Call, state: FrameState) {
        let Self { playback, scene, out, .. } = self;
        // Inside a reverse, the composite decides the direction and the end.
        let state =
            if call.is_driven && state != FrameState::Pause { FrameState::Previous } else { state };
        match state {
            FrameState::Next if !call.is_last => playback.step_to(turn, call.number + 1),
            FrameState::Previous if call.number > 0 => playback.step_to(turn, call.number - 1),
            FrameState::Pause => playback.rest(turn, scene),
            FrameState::Repeat => playback.restart(turn, scene, out),
            FrameState::Stop | FrameState::Next | FrameState::Previous => {
                playback.stop(turn, scene, out)
            }
        }
    }

    fn run_edit(&mut self, track: TrackId, edit: &(dyn Fn(&mut Frame) + Send + Sync)) {
        self.with_frame(track, None, edit);
        self.out.post_signals(self.playback.now(), self.playback.layers.id(track));
    }

    /// Plays one animation through to its end, while the rest of the stage stands still.
    fn skip(&mut self, animation: AnimationId) {
        let mut is_over =
            || !(self.round() || self.playback.skip_ahead(animation, self.scene, self.out));
        if !(0..MOST_ROUNDS).any(|_| is_over()) {
            let problem =
                "cannot be finished, since a stepper in it does not stop; cancel it instead";
            self.scene.fail(Error::invalid("an animation", problem));
        }
        self.playback.end_skip(animation, self.scene, self.out);
    }

    fn with_frame<R>(
        &mut self,
        track: TrackId,
        turn: Option<Turn>,
        call: impl FnOnce(&mut Frame) -> R,
    ) -> R {
        self.scene.settle();
        let mut host =
            LayerHost { playback: self.playback, track, turn, outer: self.outer.as_deref_mut() };
        call(&mut Frame {
            scene: self.scene,
            time: Time::ZERO,
            length: Time::ZERO.into(),
            position: Position::Step { number: 0, last: true },
            signals: Some(&mut self.out.signals),
            host: Some(&mut host),
        })
    }
}

/// Takes an object's orders for the layer that it plays on.
struct LayerHost<'a, 'b> {
    playback: &'a mut Playback,
    track: TrackId,
    turn: Option<Turn>,
    outer: Option<&'a mut (dyn Host + 'b)>,
}

impl Host for LayerHost<'_, '_> {
    fn play(&mut self, animation: Animation, scene: &mut Scene) -> AnimationId {
        match &mut self.outer {
            Some(outer) => outer.play(animation, scene),
            None => self.playback.play(
                self.playback.layers.playlist(self.track).layer,
                animation,
                None,
                scene,
            ),
        }
    }

    fn control(&mut self, animation: AnimationId, control: Control) {
        match &mut self.outer {
            Some(outer) => outer.control(animation, control),
            None => self.playback.order_control(Order::Control(animation, control)),
        }
    }

    fn wait_for_key(&mut self) -> bool {
        self.turn.is_some_and(|turn| self.playback.wait_for_key(turn))
    }
}
