//! Files and fonts to objects.

mod flat;
#[cfg(feature = "gltf")]
mod model;
mod preview;
mod source;
mod sprite;

pub use preview::*;
pub use source::*;
