//! Any file, framed and lit on a stage of its own.

mod asset;
mod flat;
mod framing;
mod model;
mod settings;

pub use asset::Asset;
#[cfg(feature = "cli")]
pub(crate) use asset::{Content, is_asset};
pub use settings::Preview;
#[cfg(feature = "cli")]
pub(crate) use settings::Shot;
