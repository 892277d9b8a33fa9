//! Playing a model's clips: on a timeline, where every pose is a function of time, or live.

mod joint;
mod live;
mod looping;
mod motion;
mod recipe;
mod script;

pub use joint::Joint;
pub use motion::ClipMotion;
