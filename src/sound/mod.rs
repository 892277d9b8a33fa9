//! Sounds, their cues, and the mix of a piece.
//!
//! A [`Sound`] is a node that draws nothing, and a [`Playback`] is an ordinary motion that moves a
//! playhead through it. The engine knows no more about sound than that. A recorder follows an
//! engine and notes where each playhead is and when, and the samples are worked out from those
//! notes. So whatever changes the timing of a motion changes the timing of a sound.

mod cues;
mod deck;
mod live;
mod mixer;
mod object;
mod playback;
mod recorder;
mod resample;
mod samples;
mod soundtrack;
#[cfg(feature = "text")]
mod subtitles;
mod voice;
mod waiting;

pub use cues::{Cue, Cues};
pub(crate) use deck::{Deck, Run};
pub use live::{LiveMixer, LiveOutput};
pub use mixer::Mixer;
pub(crate) use mixer::Performance;
pub use object::Sound;
pub(crate) use object::sounds_of;
pub(crate) use playback::EDGE_SIGNAL;
pub use playback::Playback;
pub(crate) use samples::{Block, Decoder, Samples};
pub(crate) use soundtrack::SharedSoundtrack;
#[cfg(feature = "text")]
pub use subtitles::{Caption, Subtitles};
pub(crate) use voice::{Quality, VoiceRenderer};
pub use waiting::WaitFor;

/// The left and right samples of one moment. Full scale is −1 to 1.
pub type Stereo = [f32; 2];

/// A sample as 16-bit PCM, clipped at full scale. One that was read from 16 bits is as it was.
pub(crate) fn to_pcm16(sample: f32) -> i16 {
    (sample * 32_768.0).round() as i16
}

/// Locks a mutex whose data stays usable if a thread panics while holding it.
pub(crate) fn lock<T: ?Sized>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
