use crate::animation::{Animation, Compose, marker, parallel, wait};
use crate::event::Signal;
use crate::time::Time;

/// The payload of a beat's signal: its number, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beat(pub u32);

/// `count` signals named "beat", at a tempo in beats a minute, each carrying its [`Beat`].
///
/// Each is timed from its number, so they do not drift. With `Engine::follow`, they keep to a
/// piece of music.
pub fn beats(tempo: f64, count: u32) -> Animation {
    let at = |beat: u32| Time::seconds(f64::from(beat) * 60.0 / tempo);
    let cue = |beat| marker(Signal::from("beat").carrying(Beat(beat))).delay(at(beat));
    parallel((0..count).map(cue)).with(wait(at(count)))
}
