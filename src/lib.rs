//! Kinora is a scene-graph animation framework in which any frame is the same frame, whether it
//! was played, rewound or sought, and can be drawn with or without a GPU.

mod error;
mod event;
mod time;

pub mod math;

pub mod draw;

pub mod scene;

pub mod graphics;

pub mod animation;

pub mod stage;

pub mod engine;

pub mod import;
pub mod render;

#[cfg(feature = "export")]
pub mod export;
#[cfg(feature = "player")]
pub mod player;

#[cfg(feature = "cli")]
pub mod cli;

#[cfg(feature = "cli")]
pub use cli::run;
pub use error::{Error, Result, Warning};
pub use event::{AnimationId, Direction, Event, EventKind, Signal};
pub use glam;
#[cfg(feature = "gpu")]
pub use miniquad;
pub use time::{FrameRate, Length, Time};

/// Everything that a piece usually needs, in one import.
pub mod prelude {
    pub use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

    pub use crate::animation::*;
    pub use crate::draw::{
        Cap, FillRule, Filter, Gradient, Image, Join, Material, Mesh, MeshData, Paint, Path,
        PathBuilder, Stroke,
    };
    pub use crate::engine::*;
    pub use crate::graphics::*;
    pub use crate::math::color::*;
    pub use crate::math::*;
    pub use crate::scene::*;
    pub use crate::stage::*;
    pub use crate::{AnimationId, Direction, Event, EventKind, FrameRate, Length, Signal, Time};
}
