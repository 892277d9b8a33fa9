//! Objects that hold several pictures and show one at a time: sprites and mesh frames.

mod cel;
mod cels;
mod hit_box;
mod mesh_frames;
mod pixel_camera;
pub(crate) mod reel;
mod slice;
mod sprite;
mod tag;

pub use cel::Cel;
pub use cels::Cels;
pub use hit_box::HitBox;
pub use mesh_frames::MeshFrames;
pub use pixel_camera::PixelCamera;
pub use reel::ActiveFlipbook;
pub use slice::Slice;
#[cfg(any(feature = "aseprite", feature = "sheet"))]
pub(crate) use slice::SliceKey;
pub use sprite::Sprite;
pub use tag::{Tag, TagDirection};
