//! Frames to files, with no GPU or display: PNG, GIF, APNG, video, sprite sheets and raw pixels.
//!
//! Start at [`Export`].

mod apng;
mod encoder;
mod exposure;
mod format;
mod gif;
mod options;
mod pool;
mod raw;
mod region;
mod run;
mod schedule;
mod sheet;
mod staging;
mod stills;
mod video;

pub use format::Format;
pub use options::{Export, Report};
pub use schedule::Frames;
