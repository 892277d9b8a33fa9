//! What the pump draws its samples from.

use crate::sound::{LiveOutput, Stereo};
use crate::time::Time;

/// Where the samples come from.
pub(super) trait Feed {
    fn fill(&mut self, out: &mut [Stereo]);

    /// Whether it would give only silence. If so, the pump rests until it is woken.
    fn is_idle(&self) -> bool;

    /// Told after each write how much has yet to be heard.
    fn queued(&mut self, _: Time) {}
}

pub(super) struct Silence;

impl Feed for Silence {
    fn fill(&mut self, out: &mut [Stereo]) {
        out.fill([0.0; 2]);
    }

    fn is_idle(&self) -> bool {
        true
    }
}

impl Feed for LiveOutput {
    fn fill(&mut self, out: &mut [Stereo]) {
        self.pull(out);
    }

    fn is_idle(&self) -> bool {
        LiveOutput::is_idle(self)
    }
}

pub(super) fn fade_out(block: &mut [Stereo]) {
    let count = block.len() as f32;
    for (left, sample) in block.iter_mut().rev().enumerate() {
        *sample = sample.map(|side| side * left as f32 / count);
    }
}
