//! The loop that plays a stage: its transport, its history and its callbacks.

mod callbacks;
mod check;
mod editing;
#[expect(clippy::module_inception, reason = "the module's main type has a file of its own")]
mod engine;
mod fork;
mod frame_loop;
mod heard;
mod held;
mod history;
mod marks;
mod replay;
mod transport;

pub use callbacks::{CallbackId, Remote};
pub use engine::Engine;
pub use history::History;
pub use marks::Mark;
pub use transport::{PlayState, Transport};
