//! What the engine does with a whole stage.

use super::Stage;
use super::playback::EventBuffer;
use crate::error::Result;
use crate::time::Time;

impl Stage {
    /// Binds everything that has been played, leaving the stage just short of its frame 0.
    pub(crate) fn open(&mut self, out: &mut EventBuffer) -> Result<()> {
        if let Some(animation) = std::mem::take(&mut self.timeline).arrange(&mut self.scene)? {
            self.play(animation);
        }
        self.scene.take_error()?;
        let spans = self.layers().into_iter().map(|(layer, _)| layer.span(&self.scene));
        let last = spans.map(|[start, end]| if end == Time::MAX { start } else { end }).max();
        self.playback.open(last.unwrap_or_default(), &mut self.scene, out);
        self.scene.settle();
        self.scene.take_error()
    }

    /// Brings the scene up to date, for someone who is about to look at it.
    pub(crate) fn show(&mut self) {
        self.playback.show(true, &mut self.scene);
    }

    /// A copy that shares everything with this stage until one of them writes. Without `motions`
    /// it serves only to be restored into this stage, whose motions keep their start values.
    pub(crate) fn snapshot(&mut self, motions: bool) -> Self {
        let (scene, playback) = (self.scene.snapshot(), self.playback.snapshot(motions));
        Self { scene, playback, timeline: self.timeline.clone(), setup: self.setup }
    }

    /// A snapshot that can play on by itself.
    pub(crate) fn fork(&mut self) -> Self {
        let mut copy = self.snapshot(true);
        copy.playback.wake_snapshot();
        copy
    }

    pub(crate) fn thaw(&mut self) {
        self.scene.thaw();
        self.playback.thaw();
    }

    /// Becomes equal to `source`.
    pub(crate) fn restore(&mut self, source: &Self) {
        self.scene.restore(&source.scene);
        self.playback.restore(&source.playback);
        self.setup = source.setup;
    }

    /// The bytes that this stage holds and `other` does not.
    pub(crate) fn bytes_beyond(&self, other: &Self) -> usize {
        size_of::<Self>()
            + self.scene.bytes_beyond(&other.scene)
            + self.playback.bytes_beyond(&other.playback)
    }
}
