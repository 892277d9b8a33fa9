//! Exact time: integer ticks, rational frame rates and lengths.

mod length;
mod rate;
mod ticks;

pub use length::Length;
pub use rate::FrameRate;
pub use ticks::Time;
