//! What objects draw with, and the draw list that both renderers read.
//!
//! Meshes, images and paths are immutable and cheap to clone: a clone shares its data, and a
//! renderer keeps what it derives from them for as long as one clone lives.

mod effects;
mod environment;
mod finish;
mod float_image;
mod image;
mod light;
mod lighting;
mod list;
mod material;
mod mesh;
mod order;
mod paint;
mod path;
mod reach;

pub use effects::*;
pub use environment::*;
pub use finish::Finish;
pub(crate) use float_image::FloatImage;
pub use image::*;
pub use light::*;
pub use lighting::*;
pub use list::*;
pub use material::*;
pub use mesh::*;
pub use paint::*;
pub use path::*;
