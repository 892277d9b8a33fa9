//! What a piece has been found to play, and when.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::voice::{Voice, VoiceRenderer};
use super::{Cue, Cues, Stereo, lock};
use crate::error::Result;
use crate::time::Time;

/// Every voice so far. It holds no samples, so an hour of it is small.
#[derive(Default)]
pub(super) struct Soundtrack {
    /// In the order in which they were found, which is also the order in which they are summed.
    pub voices: Vec<Voice>,
    /// How far the piece has been followed; `Time::MAX` once it has ended.
    pub known: Time,
}

/// A soundtrack that one thread records while others play it.
#[derive(Clone, Default)]
pub(crate) struct SharedSoundtrack(pub(super) Arc<Mutex<Soundtrack>>);

impl SharedSoundtrack {
    /// How far the piece has been followed; `Time::MAX` once it has ended.
    pub fn known(&self) -> Time {
        lock(&self.0).known
    }

    /// Whether nothing has been played so far.
    pub fn is_empty(&self) -> bool {
        lock(&self.0).voices.is_empty()
    }

    /// A copy of what sounds between two times, unless the piece has not been followed that far.
    /// With a copy, nobody waits for the lock while a block is decoded.
    pub fn excerpt(&self, from: Time, to: Time) -> Option<Vec<Voice>> {
        let (soundtrack, span) = (lock(&self.0), from.min(to)..from.max(to));
        let voices = soundtrack.voices.iter().filter_map(|voice| voice.excerpt(&span));
        (span.end <= soundtrack.known).then(|| voices.collect())
    }

    /// Replaces `out` with the mix at `start` and at every `step` from it.
    pub fn render(
        &self,
        renderer: &mut VoiceRenderer,
        start: Time,
        step: Time,
        out: &mut [Stereo],
    ) -> Result<()> {
        let voices = self.excerpt(start, start + step * out.len() as i64);
        renderer.render(&voices.unwrap_or_default(), start, step, out)
    }

    /// The cues of every sound, at the times within `span` at which the piece plays them.
    pub fn cues(&self, span: Range<Time>) -> Result<Cues> {
        let mut heard = Vec::new();
        for voice in &lock(&self.0).voices {
            for cue in voice.material.cues.iter().flat_map(Cues::all) {
                let clipped = stretches_of(voice, cue)
                    .into_iter()
                    .map(|stretch| stretch.start.max(span.start)..stretch.end.min(span.end));
                let shown =
                    clipped.filter(|stretch| stretch.end - stretch.start >= Time::millis(1));
                heard.extend(shown.map(|stretch| Cue::new(stretch.start, stretch.end, cue.text())));
            }
        }
        Cues::new(heard)
    }
}

/// The stretches of the piece during which a voice's playhead is within a cue.
fn stretches_of(voice: &Voice, cue: &Cue) -> Vec<Range<Time>> {
    let mut stretches: Vec<Range<Time>> = Vec::new();
    for line in voice.knots.windows(2) {
        let [from, to] = [0, 1].map(|at| voice.material.playback.time_in_sound(line[at].position));
        let reaching = |time: Time| {
            let part = (time - from).ticks() as f64 / (to - from).ticks() as f64;
            line[0].time + (line[1].time - line[0].time).scaled(part.clamp(0.0, 1.0))
        };
        if from == to || from.max(to) <= cue.start() || from.min(to) >= cue.end() {
            continue;
        }
        let [a, b] = [cue.start(), cue.end()].map(reaching);
        match stretches.last_mut().filter(|last| last.end == a.min(b)) {
            Some(last) => last.end = a.max(b),
            None => stretches.push(a.min(b)..a.max(b)),
        }
    }
    stretches
}
