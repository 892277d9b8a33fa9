//! What an [`Animation`](super::Animation) becomes once bound.
//!
//! Whatever is a pure function of time is flattened into a [`Block`] of motions at known offsets.
//! A repeat, reverse, ping-pong or change of speed over a block is a [`Warp`], which counts as one
//! motion. Whatever holds a stepper, an edit or a wait for a key is a [`Plan`], whose timing is
//! found by running it.

mod actor;
mod block;
mod compile;
mod entrances;
mod plan;
mod warp;

pub(super) use actor::Actor;
pub(super) use block::{Block, Probe, Span};
pub(crate) use compile::Program;
pub(super) use compile::{Body, Compiler, OwnFrames};
pub(super) use entrances::hold_entrances;
pub(super) use plan::{Plan, StepperPlan};
pub(super) use warp::{Bend, Warp};
