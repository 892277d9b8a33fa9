//! What objects draw with, and the draw list that both renderers read.
//!
//! Meshes, images and paths are immutable and cheap to clone: a clone shares its data, and a
//! renderer keeps what it derives from them for as long as one clone lives.

mod image;
mod light;
mod list;
mod material;
mod mesh;
mod order;
mod paint;
mod path;

pub use image::*;
pub use light::*;
pub use list::*;
pub use material::*;
pub use mesh::*;
pub use paint::*;
pub use path::*;
