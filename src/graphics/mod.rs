//! The built-in graphic objects.

mod flat;
mod flipbook;
mod model;

pub use flat::*;
pub use flipbook::*;
pub use model::*;
