use std::ops::Range;
use std::sync::Arc;

use super::Sound;
use crate::animation::{AnimationObject, Frame, FrameState};
use crate::error::{Error, Escaped, Result};
use crate::scene::{Handle, Scene};
use crate::time::Time;

/// Halts its sequence until a sound reaches some words. [`wait_for`](Handle::wait_for) makes one.
///
/// What follows starts on the first frame at or after them. If they occur several times, it waits
/// for the first occurrence that is not over when the wait begins. If all are over, it ends at once.
#[derive(Clone, Debug)]
#[must_use = "an animation does nothing until it is played"]
pub struct WaitFor {
    sound: Handle<Sound>,
    words: Arc<str>,
    /// When the words are spoken, in the sound's time.
    occurrences: Arc<[Range<Time>]>,
    goal: Option<Time>,
    /// Where the sound was on the frame before.
    previous: Option<Time>,
}

impl WaitFor {
    pub(super) fn new(sound: Handle<Sound>, words: String) -> Self {
        Self { sound, words: words.into(), occurrences: Arc::default(), goal: None, previous: None }
    }
}

impl AnimationObject for WaitFor {
    fn bind(&mut self, scene: &Scene) -> Result<()> {
        let sound = scene.require(self.sound)?;
        let what = || format!("the wait for \"{}\"", Escaped(&self.words));
        let cues = sound.cues.as_ref();
        let cues = cues.ok_or_else(|| Error::invalid(what(), "needs a sound `with_cues`"))?;
        let occurrences = cues.find(&self.words)?;
        if occurrences[0].start > sound.duration() {
            return Err(Error::invalid(what(), "would never end: the sound is over before then"));
        }
        self.occurrences = occurrences.into();
        Ok(())
    }

    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        let step = frame.step();
        let Some(sound) = frame.scene().get(self.sound) else { return FrameState::Stop };
        let Some(now) = sound.reached else { return FrameState::Next };
        let upcoming = self.occurrences.iter().find(|spoken| spoken.end > now);
        let goal = *self.goal.get_or_insert(upcoming.map_or(now, |spoken| spoken.start));
        // What follows a stepper starts on the next frame, so this looks one frame ahead.
        let stride = self.previous.replace(now).map_or(step, |previous| now - previous);
        if now + stride.max(Time::ZERO) >= goal { FrameState::Stop } else { FrameState::Next }
    }

    fn rewind(&mut self, _: &mut Scene) {
        (self.goal, self.previous) = (None, None);
    }
}
