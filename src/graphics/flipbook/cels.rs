use super::Tag;
use crate::scene::GraphicObject;
use crate::time::Time;

/// How long a cel lasts when nothing says.
pub(crate) const DEFAULT_DURATION: Time = Time::millis(100);

/// An object that a flipbook can play: it holds numbered cels, and shows one at a time.
pub trait Cels: GraphicObject {
    /// How many cels there are.
    fn cel_count(&self) -> usize;

    /// Shows `cel`, which a flipbook keeps below [`cel_count`](Self::cel_count).
    ///
    /// A blended flipbook also gives the cel that comes next, and how far towards it the picture
    /// has gone, in 0..=1.
    fn show_cel(&mut self, cel: usize, towards: Option<(usize, f32)>);

    /// Whether it can be shown part of the way from one cel to another. By default it cannot.
    fn can_blend(&self) -> bool {
        false
    }

    /// How long `cel` lasts, unless the flipbook has a timing of its own. By default 100 ms.
    fn cel_duration(&self, cel: usize) -> Time {
        let _ = cel;
        DEFAULT_DURATION
    }

    /// The named runs of cels. By default there are none.
    fn tags(&self) -> &[Tag] {
        &[]
    }
}
