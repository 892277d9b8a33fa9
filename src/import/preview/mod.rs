//! Any file, framed and lit on a stage of its own.

mod asset;
mod calm;
mod clips;
mod flat;
mod framing;
mod look;
mod model;
mod poses;
#[cfg(feature = "cli")]
mod references;
mod settings;

pub use asset::Asset;
pub use settings::Preview;
#[cfg(feature = "cli")]
pub(crate) use {
    asset::{Content, Listing},
    clips::combine as combine_clips,
    framing::Framing,
    references::references,
};
