//! Playing an object's cels.

mod live;
mod motion;
mod timing;

pub use live::LiveSprite;
pub use motion::Flipbook;
