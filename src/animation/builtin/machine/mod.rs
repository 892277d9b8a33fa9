//! A state machine, which decides what plays. It is built on the public API alone.

mod builder;
mod control;
mod fade;
mod run;
mod state;
mod transition;

pub use builder::StateMachine;
pub use control::{MachineControl, StateChange};
pub use state::{MachineState, StateBehavior};
pub use transition::Interruption;
