//! Playing an object's cels.

mod motion;
mod timing;

pub use motion::Flipbook;
