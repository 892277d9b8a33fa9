use std::fmt;
use std::ops::Range;

use super::recorder::{Notice, Recorder};
use super::{Cues, SharedSoundtrack, Stereo, VoiceRenderer};
use crate::engine::{Engine, History};
use crate::error::{Error, Result};
use crate::stage::Stage;
use crate::time::Time;

/// The longest time between two looks at a scene that has sounds.
pub(super) const LOOK_EVERY: Time = Time::millis(10);
/// How far back a look can still change what was recorded before it.
const UNSETTLED: Time = Time::millis(50);

/// An engine that is played only to record its sound.
pub(crate) struct Performance {
    pub engine: Engine,
    recorder: Recorder,
}

impl Performance {
    /// Records frame 0.
    pub fn new(stage: Stage, soundtrack: SharedSoundtrack) -> Result<Self> {
        let mut own = Self { engine: Engine::new(stage)?, recorder: Recorder::default() };
        own.recorder.soundtrack = soundtrack;
        own.look_at(Time::ZERO).map(|()| own)
    }

    pub fn soundtrack(&self) -> &SharedSoundtrack {
        &self.recorder.soundtrack
    }

    pub fn has_ended(&self) -> bool {
        self.soundtrack().known() == Time::MAX
    }

    /// Records up to the next whole frame.
    pub fn record_frame(&mut self) -> Result<()> {
        let start = self.engine.time();
        let length = (self.engine.frame_rate().time_of(self.engine.frame() + 1) - start).ticks();
        let looks = match self.recorder.has_sounds() {
            true => (length as u64).div_ceil(LOOK_EVERY.ticks() as u64) as i64,
            false => 1,
        };
        (1..=looks)
            .try_for_each(|look| self.look_at(start + Time::from_ticks(length * look / looks)))
    }

    fn look_at(&mut self, time: Time) -> Result<()> {
        self.engine.play_to(time)?;
        let notices = self.engine.events().filter_map(|event| Notice::of(&event)).collect();
        self.recorder.follow(&self.engine, notices)
    }

    /// Goes back to an earlier frame, undoing the edits and forgetting the sound after it.
    pub fn go_back_to(&mut self, frame: u64) -> Result<()> {
        self.engine.seek_frame(frame)?;
        self.recorder.go_back_to(self.engine.time());
        self.recorder.follow(&self.engine, Vec::new())
    }
}

/// The sound of a piece, as a function of time: any range gives the same samples, in any order.
///
/// It plays a copy of the stage, with no picture and no waits for a key, as far as it is asked
/// about. For an engine that is edited as it plays, see [`LiveMixer`](super::LiveMixer).
///
/// ```
/// use kinora::prelude::*;
/// use kinora::sound::Mixer;
///
/// let mut stage = Stage::new();
/// let click = stage.add(Sound::from_samples([[0.5, 0.5]], 48_000)?);
/// stage.play(wait(1.0).then(click.play()));
///
/// let mut samples = [[0.0; 2]; 3];
/// Mixer::new(&stage, 48_000)?.read(47_999, &mut samples)?;
/// assert_eq!(samples, [[0.0, 0.0], [0.5, 0.5], [0.0, 0.0]]);
/// # Ok::<(), kinora::Error>(())
/// ```
pub struct Mixer {
    performance: Performance,
    renderer: VoiceRenderer,
    /// The time from one sample to the next.
    step: Time,
}

/// The time between samples at a rate, which must divide the second.
pub(super) fn step_of(rate: u32) -> Result<Time> {
    match Time::TICKS_PER_SECOND.checked_rem(rate.into()) {
        Some(0) => Ok(Time::from_ticks(Time::TICKS_PER_SECOND / i64::from(rate))),
        _ => Err(Error::unsupported(format!("a sample rate of {rate}"), "use 48000 or 44100")),
    }
}

impl Mixer {
    /// A mixer of a stage, at one of the usual rates from 8,000 to 192,000 samples a second.
    /// For the stage of an engine, pass its [`blueprint`](Engine::blueprint).
    ///
    /// # Errors
    ///
    /// If the rate is not one of those, or the stage holds a mistake.
    pub fn new(stage: &Stage, sample_rate: u32) -> Result<Self> {
        let mut stage = stage.clone();
        stage.skip_waits(true);
        let mut performance = Performance::new(stage, SharedSoundtrack::default())?;
        performance.engine.set_history(History::OFF)?;
        Ok(Self { performance, renderer: VoiceRenderer::default(), step: step_of(sample_rate)? })
    }

    /// Fills `out` with the mix from sample `first` on. The sum is not limited to full scale.
    ///
    /// # Errors
    ///
    /// If the piece fails while playing, or a stretch of a file is damaged.
    pub fn read(&mut self, first: u64, out: &mut [Stereo]) -> Result<()> {
        self.read_at(self.step * first.try_into().unwrap_or(i64::MAX), out)
    }

    /// Like [`read`](Self::read), from a time that may lie between samples.
    pub(crate) fn read_at(&mut self, start: Time, out: &mut [Stereo]) -> Result<()> {
        self.record_to(start + self.step * out.len() as i64)?;
        self.performance.soundtrack().render(&mut self.renderer, start, self.step, out)
    }

    /// The cues of all the piece's sounds within `span`, at the times at which the piece plays
    /// them: its subtitles.
    ///
    /// # Errors
    ///
    /// If the piece fails while playing.
    pub fn cues(&mut self, span: Range<Time>) -> Result<Cues> {
        self.record_to(span.end)?;
        self.performance.soundtrack().cues(span)
    }

    /// Whether the piece has a sound, as far as it has been asked about.
    pub(crate) fn has_sound(&self) -> bool {
        self.performance.recorder.has_sounds() || !self.performance.soundtrack().is_empty()
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.performance.has_ended()
    }

    /// Its engine, which knows the chapters of the part that has been asked about.
    pub(crate) fn engine(&self) -> &Engine {
        &self.performance.engine
    }

    pub(crate) fn record_to(&mut self, time: Time) -> Result<()> {
        while self.performance.soundtrack().known() < time + UNSETTLED {
            self.performance.record_frame()?;
        }
        Ok(())
    }
}

impl fmt::Debug for Mixer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mixer").finish_non_exhaustive()
    }
}
