//! The parts of a sequence that animate nothing: waits, markers, chapters and edits.

use std::sync::Arc;

use crate::animation::{Animation, AnimationObject, Frame, Moment, ScoreBuilder};
use crate::error::Result;
use crate::event::Signal;
use crate::scene::Scene;
use crate::time::Time;

/// Nothing, for a while.
pub fn wait(duration: impl Into<Time>) -> Animation {
    let duration = duration.into();
    described(move |score| Ok(score.start().after(duration.checked("a wait")?)))
}

/// Halts its sequence until `Stage::proceed` is called, which the player does on a key press.
/// Everything else keeps moving, and export passes over it.
pub fn wait_for_key() -> Animation {
    described(|score| Ok(score.wait_for_key(score.start())))
}

/// Sends a signal to the world outside, in no time.
pub fn marker(name: impl Into<Signal>) -> Animation {
    let name = name.into();
    described(move |score| Ok(score.signal(score.start(), name.clone())))
}

/// Starts a chapter, to which the transport can jump.
pub fn chapter(name: impl Into<String>) -> Animation {
    let name = Signal::from(name.into());
    described(move |score| Ok(score.chapter(score.start(), name.clone())))
}

/// Changes the scene in any way, on the first frame that reaches it. Rewinding undoes the change,
/// and the closure runs again whenever the engine replays that frame.
pub fn edit(change: impl Fn(&mut Scene) + Send + Sync + 'static) -> Animation {
    edit_frame(move |frame| change(frame.scene()))
}

/// An [`edit`] that is given a [`Frame`], through which it can also send signals, and play, cancel
/// and finish animations.
pub fn edit_frame(change: impl Fn(&mut Frame<'_>) + Send + Sync + 'static) -> Animation {
    let change = Arc::new(change);
    described(move |score| {
        let change = Arc::clone(&change);
        Ok(score.edit(score.start(), move |frame| change(frame)))
    })
}

fn described(
    describe: impl Fn(&mut ScoreBuilder) -> Result<Moment> + Clone + Send + Sync + 'static,
) -> Animation {
    Animation::new(Described(describe))
}

#[derive(Clone)]
struct Described<F>(F);

impl<F: Fn(&mut ScoreBuilder) -> Result<Moment> + Clone + Send + Sync + 'static> AnimationObject
    for Described<F>
{
    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        self.0(score)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use crate::animation::*;
    use crate::time::{Length, Time};

    #[test]
    fn an_edit_takes_no_time_and_a_wait_for_a_key_an_unknown_time() {
        let about =
            |animation| bound(animation).map(|part| (part.length(), part.is_seekable())).unwrap();
        assert_eq!(about(chapter("one")), (Time::ZERO.into(), true));
        assert_eq!(about(edit(|_| {})), (Time::ZERO.into(), false));
        assert_eq!(about(wait_for_key()), (Length::Unknown, false));
    }
}
