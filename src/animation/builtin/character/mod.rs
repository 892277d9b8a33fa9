//! Playing a model's clips: on a timeline, where every pose is a function of time, or live.

mod joint;
mod live;
mod looping;
mod motion;
mod options;
mod script;
mod state;
#[cfg(test)]
mod testing;

pub use joint::Joint;
pub(super) use live::change;
pub use motion::ClipMotion;
