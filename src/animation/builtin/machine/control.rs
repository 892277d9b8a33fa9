//! How the world outside talks to a state machine.

use std::sync::Arc;

use crate::error::Error;
use crate::scene::{Canvas, GraphicObject, Handle, Scene};
use crate::time::Time;

/// The node through which a [`StateMachine`](super::StateMachine) takes orders and says where it
/// is. It draws nothing, and rewinds with the scene. The player shows its state.
#[derive(Clone, Debug, Default)]
pub struct MachineControl {
    pub(super) orders: Orders,
    pub(super) state: Arc<str>,
    pub(super) progress: f32,
    pub(super) time: Time,
}

/// What a machine has been told since its last frame.
#[derive(Clone, Debug, Default)]
pub(super) struct Orders {
    pub triggers: Vec<String>,
    /// A state's path, and the fade to it.
    pub destination: Option<(String, Time)>,
}

impl MachineControl {
    /// The current state, with those around it: `"air/fall"`. It is empty until the machine runs.
    pub fn state(&self) -> &str {
        &self.state
    }

    /// Whether the machine is in this state, or in one nested within it.
    pub fn is_in(&self, state: &str) -> bool {
        self.state.strip_prefix(state).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// How far through the current state it is. That is 1 at the end, and counts on through a
    /// looping clip. An animation with no known length stays at 0 until it ends.
    pub fn progress(&self) -> f32 {
        self.progress
    }

    /// How long it has been in the current state.
    pub fn time(&self) -> Time {
        self.time
    }
}

impl GraphicObject for MachineControl {
    fn draw(&self, _: &mut Canvas) {}

    fn needs_refresh(&self) -> bool {
        false
    }
}

/// Orders, for use in an edit or a stepper. The machine acts on them on its next frame, and a wrong
/// name is an error from the engine then.
impl Handle<MachineControl> {
    /// Fires a trigger. It lasts for one frame of the machine, whether or not a transition takes it.
    pub fn trigger(self, scene: &mut Scene, name: &str) {
        self.order(scene, |orders| orders.triggers.push(name.to_owned()));
    }

    /// Sends the machine to a state, such as `"dead"` or `"air/fall"`, with no transition and
    /// whatever the rules for interrupting.
    pub fn go_to(self, scene: &mut Scene, state: &str, fade: impl Into<Time>) {
        match fade.into().checked("the fade to a state") {
            Ok(fade) => self.order(scene, |orders| orders.destination = Some((state.into(), fade))),
            Err(error) => scene.fail(error),
        }
    }

    fn order(self, scene: &mut Scene, change: impl FnOnce(&mut Orders)) {
        let missing: Option<Error> = scene.require(self).err();
        match scene.get_mut(self) {
            Some(control) => change(&mut control.orders),
            None => missing.into_iter().for_each(|error| scene.fail(error)),
        }
    }
}

/// The payload of the signals that a machine sends, which are named `"enter air/fall"` and
/// `"leave air/fall"`. It holds the state's path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StateChange {
    /// The machine has come to this state.
    Entered(String),
    /// The machine has gone from this state.
    Left(String),
}
