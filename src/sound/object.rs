use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::samples::{Block, Reader, Samples};
use super::{Cues, Playback, Stereo, WaitFor, lock};
use crate::error::{Result, ensure_finite, ensure_size};
use crate::scene::{Canvas, GraphicObject, Handle, Property, Scene};
use crate::time::Time;

/// A recording or a synthesized sound, as a node that draws nothing.
///
/// Add it to a stage, and [play](Handle::play) it as often as you like, even several times at
/// once. Clones share the samples. Hiding its node or its layer does not silence it.
///
/// ```
/// use kinora::prelude::*;
///
/// let hum = Sound::from_fn(2.0, |seconds| [(seconds * 1400.0).sin() as f32 * 0.5; 2])?;
/// let mut stage = Stage::new();
/// let hum = stage.add(hum);
/// stage.play(hum.play().fade_in(0.1).with(hum.pan().to(1.0).over(2.0)));
/// assert_eq!(Engine::new(stage)?.length(), Length::Finite(Time::seconds(2.0)));
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone)]
pub struct Sound {
    shared: Arc<Shared>,
    pub(super) cues: Option<Cues>,
    volume: f32,
    pan: f32,
    /// Each playback that is under way and its own time, in order of their serials.
    pub(super) playheads: Vec<(Playback, Time)>,
    /// The time in the sound that a playback last showed, which may be its end.
    pub(super) reached: Option<Time>,
}

struct Shared {
    samples: Arc<Samples>,
    file: Option<PathBuf>,
    /// For measuring loudness. Each mixer has readers of its own.
    meter: Mutex<Reader>,
    serials: AtomicU64,
}

impl Sound {
    /// The rate at which [`from_fn`](Self::from_fn) is sampled.
    const SYNTHESIS_RATE: u32 = 48_000;

    pub(crate) fn new(samples: Samples, file: Option<PathBuf>) -> Self {
        let samples = Arc::new(samples);
        let meter = Mutex::new(Reader::new(&samples));
        let shared = Arc::new(Shared { samples, file, meter, serials: AtomicU64::new(0) });
        Self { shared, cues: None, volume: 1.0, pan: 0.0, playheads: Vec::new(), reached: None }
    }

    /// A sound of these samples, `sample_rate` of them to the second.
    ///
    /// # Errors
    ///
    /// If the rate is out of range, or a sample is not finite.
    pub fn from_samples(
        samples: impl IntoIterator<Item = Stereo>,
        sample_rate: u32,
    ) -> Result<Self> {
        Ok(Self::new(Samples::in_memory(sample_rate, samples.into_iter().collect())?, None))
    }

    /// A sound that is a function of the time in seconds. It is worked out when it is heard,
    /// 48,000 times a second, in any order and on any thread.
    ///
    /// # Errors
    ///
    /// If the duration is negative, not finite or too long.
    pub fn from_fn(
        duration: impl Into<Time>,
        sample: impl Fn(f64) -> Stereo + Send + Sync + 'static,
    ) -> Result<Self> {
        const BLOCK: u64 = 2048;
        let rate = Self::SYNTHESIS_RATE;
        let ticks = duration.into().checked("the sound's length")?.ticks();
        let count = (ticks / (Time::TICKS_PER_SECOND / i64::from(rate))) as u64;
        let sample = Arc::new(sample);
        let samples = Samples::streamed(rate, count, move || {
            let sample = sample.clone();
            Box::new(move |index| {
                let first = index - index % BLOCK;
                let indices = first..(first + BLOCK).min(count);
                Block::new(first, indices.map(|at| sample(at as f64 / f64::from(rate))).collect())
            })
        })?;
        Ok(Self::new(samples, None))
    }

    /// Sets the factor by which its samples are multiplied. By default it is 1.
    #[must_use]
    pub fn volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Sets its balance, from −1 for the left speaker alone to 1 for the right.
    #[must_use]
    pub fn pan(self, pan: f32) -> Self {
        Self { pan, ..self }
    }

    /// Says what is spoken in it and when, for [`wait_for`](Handle::wait_for) and subtitles.
    #[must_use]
    pub fn with_cues(self, cues: Cues) -> Self {
        Self { cues: Some(cues), ..self }
    }

    /// How long it lasts.
    pub fn duration(&self) -> Time {
        self.samples().time_of(self.samples().count)
    }

    /// Its own number of samples a second.
    pub fn sample_rate(&self) -> u32 {
        self.samples().rate
    }

    /// The files that it and its cues were opened from.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        let cues = self.cues.iter().filter_map(|cues| cues.file.as_deref());
        self.shared.file.as_deref().into_iter().chain(cues)
    }

    /// Its level around `time`, before volume and pan: the root mean square over 80 ms, weighted
    /// towards the middle. A sine wave at full scale gives 0.71.
    pub fn loudness_at(&self, time: impl Into<Time>) -> f32 {
        let (samples, half) = (self.samples(), self.sample_rate() as usize / 25);
        let first = samples.nearest(time.into()) as i64 - half as i64;
        let mut window = vec![[0.0; 2]; 2 * half];
        // The mix reports a damaged stretch. Here it is quiet.
        if lock(&self.shared.meter).read(first, 0..samples.count, &mut window).is_err() {
            return 0.0;
        }
        let weighted = |(index, [left, right]): (usize, &Stereo)| {
            (half - index.abs_diff(half)) as f32 * (left * left + right * right)
        };
        let sum: f32 = window.iter().enumerate().map(weighted).sum();
        (sum / (2 * half * half) as f32).sqrt()
    }

    pub(crate) fn samples(&self) -> &Arc<Samples> {
        &self.shared.samples
    }

    /// A number that no other playback of this sound has. Later ones are greater.
    pub(super) fn new_serial(&self) -> u64 {
        self.shared.serials.fetch_add(1, Ordering::Relaxed)
    }

    /// The factors for the left and right samples. An ease that overshoots is held in range.
    pub(super) fn gains(&self) -> Stereo {
        [1.0 - self.pan, 1.0 + self.pan].map(|side| side.clamp(0.0, 1.0) * self.volume.max(0.0))
    }

    /// The time in the sound that is being heard. Of several playbacks, it is the latest one's.
    pub(super) fn time(&self) -> Option<Time> {
        self.playheads.last().map(|(playback, time)| playback.time_in_sound(*time))
    }
}

impl GraphicObject for Sound {
    fn draw(&self, _: &mut Canvas) {}

    fn needs_refresh(&self) -> bool {
        false
    }

    fn check(&self) -> Result<()> {
        ensure_size("the sound's volume", self.volume)?;
        ensure_finite("the sound's pan", &[self.pan])
    }

    fn heap_bytes(&self) -> usize {
        size_of_val(&self.playheads[..])
    }
}

impl fmt::Debug for Sound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut sound = f.debug_struct("Sound");
        sound
            .field("file", &self.shared.file)
            .field("duration", &self.duration())
            .finish_non_exhaustive()
    }
}

impl Handle<Sound> {
    /// Plays it once, from its start to its end.
    pub fn play(self) -> Playback {
        Playback::new(self)
    }

    /// The factor by which its samples are multiplied, in every playback.
    pub fn volume(self) -> Property<f32> {
        Property::of(self, "volume", |sound| sound.volume, |sound, volume| sound.volume = volume)
    }

    /// Its balance, from −1 for the left speaker alone to 1 for the right.
    pub fn pan(self) -> Property<f32> {
        Property::of(self, "pan", |sound| sound.pan, |sound, pan| sound.pan = pan)
    }

    /// Halts its sequence until this sound reaches `words`, which its [cues](Sound::with_cues)
    /// must hold.
    pub fn wait_for(self, words: impl Into<String>) -> WaitFor {
        WaitFor::new(self, words.into())
    }

    /// The time in the sound that is being heard, if it is being played.
    pub fn time(self, scene: &Scene) -> Option<Time> {
        scene.get(self)?.time()
    }

    /// Its [level](Sound::loudness_at) as it is heard now, with its volume and fades. It is zero
    /// when the sound is not being played, and does not count playbacks that signals started.
    pub fn loudness(self, scene: &Scene) -> f32 {
        let Some(sound) = scene.get(self) else { return 0.0 };
        let power = |(playback, time): &(Playback, Time)| {
            let level = sound.loudness_at(playback.time_in_sound(*time)) * playback.gain(*time);
            level * level
        };
        sound.playheads.iter().map(power).sum::<f32>().sqrt() * sound.volume.max(0.0)
    }
}

/// Every sound in a scene.
pub(crate) fn sounds_of(scene: &Scene) -> impl Iterator<Item = Handle<Sound>> {
    scene.nodes().filter_map(|node| scene.downcast(node))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loudness_is_the_root_mean_square() {
        let tone = |seconds: f64| (seconds * 440.0 * std::f64::consts::TAU).sin() as f32;
        let sound = Sound::from_fn(2.0, move |at| [if at < 1.0 { tone(at) } else { 0.25 }; 2]);
        let levels = [0.5, 1.5, 3.0].map(|time| sound.as_ref().unwrap().loudness_at(time));
        for (level, expected) in levels.into_iter().zip([0.5_f32.sqrt(), 0.25, 0.0]) {
            assert!((level - expected).abs() < 1e-3, "{level} is not {expected}");
        }
    }

    #[test]
    fn nonsense_is_refused() {
        assert!(Sound::from_samples([[0.0; 2]], 0).is_err());
        assert!(Sound::from_samples([[0.0, f32::NAN]], 8000).is_err());
        assert!(Sound::from_fn(-1.0, |_| [0.0; 2]).is_err());
        assert!(Sound::from_samples([[0.0; 2]], 8000).unwrap().volume(-1.0).check().is_err());
    }
}
