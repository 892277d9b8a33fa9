//! Files and fonts to objects.

mod flat;
#[cfg(feature = "gltf")]
mod model;
mod preview;
#[cfg(feature = "sound")]
mod sound;
mod source;
mod sprite;

pub use preview::*;
pub use source::*;
#[cfg(feature = "cli")]
pub(crate) use sprite::sequence::sequence_files;
