//! Plays a copy of the piece ahead of the picture, to find its sound and its waveform.

use std::sync::{Arc, Mutex};

use super::device::Fault;
use crate::error::{Error, Result};
use crate::sound::{Performance, Quality, SharedSoundtrack, VoiceRenderer, lock};
use crate::stage::Stage;
use crate::time::{Length, Time};

/// The time that one value of the waveform stands for.
pub(super) const PEAK_EVERY: Time = Time::millis(20);
const SAMPLES_A_PEAK: usize = 480;
/// How far ahead the sound must be known before any time goes to the waveform. It is also all that
/// is recorded of a wait for a key.
const URGENT: Time = Time::millis(3000);
/// How far ahead a piece with no known end is followed.
const FURTHEST: Time = Time::millis(600_000);

/// What the window and the worker tell each other.
#[derive(Default)]
pub(super) struct Progress {
    playhead: Time,
    /// The frames on which the viewer let the piece go on from a wait.
    steps: Vec<u64>,
    /// The largest sample in each stretch of the piece, from its start.
    pub peaks: Vec<f32>,
    /// The piece's last frame, given those steps, once that has been found.
    pub last_frame: Option<u64>,
    /// The mistake in the piece that stopped the worker.
    pub error: Option<Error>,
}

pub(super) struct Ahead {
    pub soundtrack: SharedSoundtrack,
    pub progress: Arc<Mutex<Progress>>,
    /// After `progress`, so that a thread is woken once there is none, and ends.
    runner: Runner,
}

impl Ahead {
    pub fn start(stage: Stage) -> Result<Self, Fault> {
        let (soundtrack, progress) = (SharedSoundtrack::default(), Arc::default());
        let shared = soundtrack.clone();
        let runner = Runner::start(|| Performance::new(stage, shared).map(Worker::new), &progress)?;
        Ok(Self { soundtrack, progress, runner })
    }

    pub fn follow(&mut self, playhead: Time, steps: &[u64]) {
        let mut progress = lock(&self.progress);
        let has_moved = std::mem::replace(&mut progress.playhead, playhead) != playhead;
        let has_stepped = progress.steps != steps;
        if has_stepped {
            (progress.steps, progress.last_frame) = (steps.to_vec(), None);
        }
        drop(progress);
        if has_moved || has_stepped || self.is_busy() {
            self.runner.wake(&self.progress);
        }
    }

    /// Whether it has work that only further calls of `follow` will do.
    pub fn is_busy(&self) -> bool {
        self.runner.is_busy()
    }
}

/// The worker's own thread.
#[cfg(not(target_arch = "wasm32"))]
struct Runner(std::thread::Thread);

#[cfg(not(target_arch = "wasm32"))]
impl Runner {
    fn start(
        new: impl FnOnce() -> Result<Worker> + Send + 'static,
        progress: &Arc<Mutex<Progress>>,
    ) -> Result<Self, Fault> {
        let link = Arc::downgrade(progress);
        let run = move || {
            let outcome = new().and_then(|mut worker| {
                while let Some(has_worked) = link.upgrade().map(|progress| worker.work(&progress)) {
                    if !has_worked? {
                        std::thread::park();
                    }
                }
                Ok(())
            });
            if let Some(progress) = link.upgrade() {
                lock(&progress).error = outcome.err();
            }
        };
        let thread = std::thread::Builder::new().name("sound ahead".into()).spawn(run);
        Ok(Self(thread.map_err(|error| error.to_string())?.thread().clone()))
    }

    fn wake(&mut self, _: &Mutex<Progress>) {
        self.0.unpark();
    }

    fn is_busy(&self) -> bool {
        false
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl Drop for Runner {
    fn drop(&mut self) {
        self.0.unpark();
    }
}

/// In a browser, the worker has a share of each frame.
#[cfg(target_arch = "wasm32")]
struct Runner {
    worker: Option<Box<Worker>>,
    /// When its last share ended, if that left work undone.
    stopped: Option<crate::player::Instant>,
}

#[cfg(target_arch = "wasm32")]
impl Runner {
    fn start(new: impl FnOnce() -> Result<Worker>, _: &Mutex<Progress>) -> Result<Self, Fault> {
        let worker = Some(Box::new(new().map_err(|error| error.to_string())?));
        Ok(Self { worker, stopped: Some(crate::player::Instant::now()) })
    }

    fn wake(&mut self, progress: &Mutex<Progress>) {
        let start = crate::player::Instant::now();
        let frame = self.stopped.take().map_or(0.0, |stopped| (start - stopped).as_secs_f64());
        let share = (frame / 3.0).clamp(0.004, 0.1);
        while let Some(worker) = &mut self.worker {
            match worker.work(progress) {
                Ok(true) if start.elapsed().as_secs_f64() < share => {}
                Ok(has_worked) => {
                    return self.stopped = has_worked.then(crate::player::Instant::now);
                }
                Err(error) => (self.worker, lock(progress).error) = (None, Some(error)),
            }
        }
    }

    fn is_busy(&self) -> bool {
        self.stopped.is_some()
    }
}

struct Worker {
    performance: Performance,
    renderer: VoiceRenderer,
    /// The steps that the performance has taken.
    taken: Vec<u64>,
}

impl Worker {
    fn new(performance: Performance) -> Self {
        Self { performance, renderer: VoiceRenderer::new(Quality::Nearest), taken: Vec::new() }
    }

    /// Does the most urgent small piece of work, and says whether there was any.
    fn work(&mut self, progress: &Mutex<Progress>) -> Result<bool> {
        let shared = lock(progress);
        let (playhead, steps, drawn) = (shared.playhead, shared.steps.clone(), shared.peaks.len());
        drop(shared);
        let (has_ended, engine) = (self.performance.has_ended(), &mut self.performance.engine);
        let (frame, now) = (engine.frame(), engine.time());

        let agreed = self.taken.iter().zip(&steps).take_while(|(a, b)| a == b).count();
        let parting = self.taken.get(agreed).into_iter().chain(steps.get(agreed)).min().copied();
        if let Some(parting) = parting.filter(|&parting| parting < frame) {
            let kept = engine.frame_rate().time_of(parting).ticks() / PEAK_EVERY.ticks();
            lock(progress).peaks.truncate(kept as usize);
            self.taken.truncate(agreed);
            return self.performance.go_back_to(parting).map(|()| true);
        }

        let lead = match engine.length() {
            _ if engine.stage().is_waiting() => URGENT,
            Length::Finite(_) => Time::MAX,
            Length::Endless => playhead.max(URGENT * 4).min(FURTHEST),
            _ => FURTHEST,
        };
        let start = PEAK_EVERY * drawn as i64;
        let can_draw = start + PEAK_EVERY * i64::from(!has_ended) < now;
        if !has_ended && now < playhead + if can_draw { URGENT } else { lead } {
            if parting == Some(frame) {
                engine.edit(|stage| stage.proceed())?;
                self.taken.push(frame);
            }
            return self.performance.record_frame().map(|()| true);
        }
        let peak = can_draw.then(|| self.peak_from(start));
        let mut shared = lock(progress);
        shared.last_frame = (has_ended && shared.steps == self.taken).then_some(frame);
        shared.peaks.extend(peak);
        Ok(can_draw)
    }

    fn peak_from(&mut self, start: Time) -> f32 {
        let step = Time::from_ticks(PEAK_EVERY.ticks() / SAMPLES_A_PEAK as i64);
        let mut samples = [[0.0; 2]; SAMPLES_A_PEAK];
        // A damaged stretch is drawn as silence, and reported when it is played.
        _ = self.performance.soundtrack().render(&mut self.renderer, start, step, &mut samples);
        samples.as_flattened().iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
    }
}
