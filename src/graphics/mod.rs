//! The built-in graphic objects.

mod background;
mod camera;
mod composite;
mod flat;
mod flipbook;
mod frustum;
mod light;
mod model;
mod primitives;
mod solid;

pub use background::Background;
pub use camera::Camera;
pub use composite::{Assembly, Composite};
pub use flat::*;
pub use flipbook::*;
pub use frustum::Frustum;
pub use light::Light;
pub use model::*;
pub use solid::Solid;
