//! Keeps a browser supplied with sound. There is no thread for it, so each frame tops it up.

use std::cell::{Cell, RefCell};

use super::device::{Fault, Opener};
use super::feed::{Feed, Silence, fade_out};
use crate::player::{Instant, page};
use crate::time::Time;

/// As in the page's script.
const RATE: i64 = 48_000;
const STEP: Time = Time::from_ticks(Time::TICKS_PER_SECOND / RATE);
/// How many samples are written at a time: 10 ms.
const BLOCK: usize = 480;
/// The least and the most seconds of sound that are queued, for fast frames and for slow ones.
const LEAD: [f64; 2] = [0.08, 0.5];

pub(super) struct Pump {
    feed: RefCell<Box<dyn Feed>>,
    /// When it last wrote, and the longest recent wait between two frames, in seconds.
    pace: Cell<(Option<Instant>, f64)>,
}

impl Pump {
    pub fn start(_: Opener) -> Result<Self, Fault> {
        Ok(Self { feed: RefCell::new(Box::new(Silence)), pace: Cell::default() })
    }

    /// Fades out what is playing, and plays from another feed.
    pub fn play<F: Feed + 'static>(&self, new: impl FnOnce(Time) -> F) {
        let mut old = self.feed.replace(Box::new(new(STEP)));
        if !old.is_idle() {
            let mut block = [[0.0; 2]; BLOCK];
            old.fill(&mut block);
            fade_out(&mut block);
            page::play(&block);
        }
    }

    pub fn wake(&self) {
        let (mut feed, (last, longest)) = (self.feed.borrow_mut(), self.pace.get());
        let wait = last.map_or(0.0, |last| last.elapsed().as_secs_f64());
        let longest = wait.max(longest * 0.98);
        let wanted = (longest * 2.0).clamp(LEAD[0], LEAD[1]) - page::sound_buffered();
        let mut samples = Vec::new();
        while (samples.len() as f64) < wanted * RATE as f64 && !feed.is_idle() {
            let start = samples.len();
            samples.resize(start + BLOCK, [0.0; 2]);
            feed.fill(&mut samples[start..]);
        }
        if !samples.is_empty() {
            page::play(&samples);
            feed.queued((page::sound_buffered() + page::sound_latency()).into());
        }
        self.pace.set(((!feed.is_idle()).then(Instant::now), longest));
    }

    pub fn is_busy(&self) -> bool {
        !self.feed.borrow().is_idle()
    }

    /// A browser that plays no sound still takes it.
    pub fn fault(&mut self) -> Option<Fault> {
        None
    }
}
