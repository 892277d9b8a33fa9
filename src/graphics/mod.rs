//! The built-in graphic objects.

mod background;
mod camera;
mod composite;
mod environment;
mod flat;
mod flipbook;
mod frustum;
mod light;
mod model;
mod optics;
mod placed;
mod primitives;
mod solid;
mod studio;

pub use background::Background;
pub use camera::Camera;
pub use composite::{Assembly, Composite};
pub use environment::Environment;
pub use flat::*;
pub use flipbook::*;
pub use frustum::Frustum;
pub use light::Light;
pub use model::*;
pub use optics::{Bloom, DepthOfField, Exposure};
pub use solid::Solid;
pub use studio::{Ground, Studio};
