//! Arrows, braces, boxes, flashes and trails, which stay with what they point at.

mod brace;
mod connector;
mod flash;
mod label;
mod marks;
mod trail;

pub use brace::Brace;
pub use connector::Connector;
pub use flash::Flash;
pub use marks::{PointingVerbs, box_around, underline};
pub use trail::Trail;
