//! Frames to files, with no GPU or display: images, animations, video, sprite sheets and raw pixels.
//!
//! Start at [`Export`].

mod apng;
mod codecs;
mod encoder;
mod exposure;
mod ffmpeg;
mod format;
mod gif;
mod memory;
mod options;
mod page;
mod pass;
mod pdf;
mod pictureless;
mod pool;
mod raw;
mod region;
mod run;
mod schedule;
mod sheet;
mod slides;
mod sound;
mod staging;
mod stills;
mod video;
mod webp;
mod writer;
mod yuv;

pub use format::Format;
pub use options::{Export, Report};
pub use schedule::Frames;
#[cfg(feature = "cli")]
pub(crate) use {
    format::Numbered,
    run::View,
    staging::{check_writable, remove_staged, write_whole},
};
