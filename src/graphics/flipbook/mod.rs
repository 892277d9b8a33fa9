//! Objects that hold several pictures and show one at a time: sprites and mesh frames.

mod cel;
mod cels;
mod mesh_frames;
mod slice;
mod sprite;
mod tag;

pub use cel::Cel;
pub use cels::Cels;
pub use mesh_frames::MeshFrames;
pub use slice::Slice;
#[cfg(any(feature = "aseprite", feature = "sheet"))]
pub(crate) use slice::SliceKey;
pub use sprite::Sprite;
pub use tag::{Tag, TagDirection};
