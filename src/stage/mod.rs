//! The stage: a scene, its layers and the animations that they hold.

mod beats;
mod drawing;
mod layer;
mod picking;
pub(crate) mod playback;
mod playlist;
mod running;
#[expect(clippy::module_inception, reason = "the module's main type has a file of its own")]
mod stage;
mod timeline;
mod transition;

pub use beats::{Beat, beats};
pub use drawing::View;
pub use layer::{Layer, LayerFolder, LayerId};
pub use picking::{Hit, Ray};
pub use stage::Stage;
pub use timeline::Timeline;
pub use transition::Transition;
