//! The player's sound.
//!
//! A piece that plays as it was built is known ahead: a copy of it is played on another thread, the
//! device plays what that finds, and the picture follows the device. A piece that a program edits
//! as it plays has no known future, so there the sound follows the picture.

mod ahead;
#[cfg(target_os = "linux")]
mod alsa;
mod clock;
#[cfg(any(windows, target_os = "macos"))]
mod desktop;
pub(super) mod device;
mod feed;
#[cfg_attr(target_arch = "wasm32", path = "page_pump.rs")]
mod pump;

use std::time::Duration;

use ahead::{Ahead, PEAK_EVERY};
use clock::Clock;
use device::{Fault, Opener};
use feed::Silence;
use pump::Pump;

use crate::draw::Path;
use crate::engine::Engine;
use crate::error::{Result, Warning};
use crate::sound::{LiveMixer, lock, sounds_of};
use crate::time::{Length, Time};

/// How many values across the scrub bar's waveform has.
const COLUMNS: usize = 600;

enum Source {
    /// The piece has had no sound so far. It was last searched on this frame.
    None(Option<u64>),
    /// There is no clock if there is no device.
    Scripted(Ahead, Option<Clock>),
    Live(Box<LiveMixer>),
}

/// What the sound needs to know of the player on one frame.
#[derive(Clone, Copy)]
pub(super) struct Controls<'a> {
    pub is_muted: bool,
    /// The viewer is stepping or dragging the playhead.
    pub is_scrubbing: bool,
    /// The frames on which the viewer let the piece go on from a wait.
    pub steps: &'a [u64],
}

pub(super) struct Audio {
    /// Until the first sound is met: a silent piece opens no device.
    opener: Option<Opener>,
    pump: Option<Pump>,
    source: Source,
    is_live: bool,
    warnings: Vec<Warning>,
    /// The waveform, and the number of peaks and the length that it was drawn for.
    waveform: Option<(Path, usize, Time)>,
}

impl Audio {
    pub fn new(opener: Opener) -> Self {
        let (opener, source) = (Some(opener), Source::None(None));
        Self { opener, pump: None, source, is_live: false, warnings: Vec::new(), waveform: None }
    }

    /// Starts again for a new piece. One that `is_live` may be edited by its program.
    pub fn change_piece(&mut self, is_live: bool) {
        self.pump.iter().for_each(|pump| pump.play(|_| Silence));
        (self.source, self.is_live, self.waveform) = (Source::None(None), is_live, None);
    }

    pub fn has_sound(&self) -> bool {
        !matches!(self.source, Source::None(_))
    }

    /// Whether there is sound to find or to send, which in a browser takes frames.
    #[cfg(target_arch = "wasm32")]
    pub fn is_busy(&self) -> bool {
        matches!(&self.source, Source::Scripted(ahead, _) if ahead.is_busy())
            || self.pump.as_ref().is_some_and(Pump::is_busy)
    }

    /// Whether sound is being sent to the device ahead of the picture.
    pub fn leads(&self) -> bool {
        matches!(self.source, Source::Scripted(_, Some(_)))
    }

    /// The time by which the engine is to advance on this frame, of which `wall` has passed.
    pub fn elapsed(
        &mut self,
        engine: &mut Engine,
        wall: Duration,
        controls: Controls,
    ) -> Result<Duration> {
        if let Source::None(searched) = &mut self.source
            && (searched.replace(engine.frame()) != Some(engine.frame()) || self.is_live)
            && sounds_of(engine.scene()).next().is_some()
        {
            self.start(engine)?;
        }
        self.check_device();
        let Source::Scripted(ahead, clock) = &mut self.source else { return Ok(wall) };
        ahead.follow(engine.time(), controls.steps);
        let last_frame = lock(&ahead.progress).last_frame;
        if let Some(last) = last_frame.filter(|_| engine.length() == Length::Unknown)
            && controls.steps.last().is_none_or(|&step| step < engine.frame())
        {
            engine.measure(last)?;
        }
        let Some(clock) = clock else { return Ok(wall) };
        clock.set_muted(controls.is_muted);
        let elapsed = clock.elapsed(engine, wall, controls.is_scrubbing);
        self.warnings.extend(clock.take_error().map(|error| Warning::new(error.to_string())));
        self.pump.iter().for_each(Pump::wake);
        Ok(elapsed)
    }

    /// Takes note of where the engine has advanced to.
    pub fn settle(&mut self, engine: &Engine, is_muted: bool) {
        match &mut self.source {
            Source::Scripted(_, Some(clock)) => clock.settle(engine),
            Source::Live(mixer) => {
                mixer.set_muted(is_muted);
                let error = mixer.update(engine).err();
                self.warnings.extend(error.map(|error| Warning::new(error.to_string())));
                self.pump.iter().for_each(Pump::wake);
            }
            _ => {}
        }
    }

    fn start(&mut self, engine: &mut Engine) -> Result<()> {
        if let Some(opener) = self.opener.take() {
            self.pump = Pump::start(opener).map_err(|fault| self.give_up(&fault)).ok();
        }
        if self.is_live {
            let mixer = LiveMixer::listen(engine)?;
            self.pump.iter().for_each(|pump| pump.play(mixer.output()));
            self.source = Source::Live(Box::new(mixer));
            return Ok(());
        }
        match Ahead::start(engine.blueprint().clone()) {
            Ok(ahead) => {
                let clock = |pump| Clock::new(pump, ahead.soundtrack.clone(), engine);
                let clock = self.pump.as_ref().map(clock);
                self.source = Source::Scripted(ahead, clock);
            }
            Err(fault) => self.give_up(&fault),
        }
        Ok(())
    }

    fn check_device(&mut self) {
        if let Some(fault) = self.pump.as_mut().and_then(Pump::fault) {
            self.give_up(&fault);
        }
    }

    fn give_up(&mut self, fault: &Fault) {
        self.warnings.push(Warning::new(format!("playing without sound: {fault}")));
        self.pump = None;
        if let Source::Scripted(_, clock) = &mut self.source {
            *clock = None;
        }
    }

    pub fn take_warnings(&mut self) -> Vec<Warning> {
        self.check_device();
        if let Source::Scripted(ahead, _) = &self.source {
            let error = lock(&ahead.progress).error.take();
            self.warnings.extend(
                error.map(|error| Warning::new(format!("the sound cannot go on: {error}"))),
            );
        }
        std::mem::take(&mut self.warnings)
    }

    /// The outline of the first `length` of the mix, 1 wide and reaching 1 above and below the
    /// axis, and whether it has changed since the last call.
    pub fn waveform(&mut self, length: Time) -> Option<(Path, bool)> {
        let Source::Scripted(ahead, _) = &self.source else { return None };
        let wanted = (length.ticks() / PEAK_EVERY.ticks()).max(1) as usize;
        let peaks = &lock(&ahead.progress).peaks;
        let peaks = &peaks[..peaks.len().min(wanted)];
        let is_new =
            self.waveform.as_ref().is_none_or(|old| (old.1, old.2) != (peaks.len(), length));
        if is_new {
            self.waveform = Some((outline(peaks, wanted), peaks.len(), length));
        }
        self.waveform.as_ref().map(|(path, ..)| (path.clone(), is_new))
    }
}

/// The outline of `peaks`, of which `count` would fill the width.
fn outline(peaks: &[f32], count: usize) -> Path {
    let loudest = |peaks: &[f32]| peaks.iter().copied().fold(0.0, f32::max);
    let (each, scale) = (count.div_ceil(COLUMNS), loudest(peaks).max(0.01).recip());
    let column = |(index, peaks): (usize, &[f32])| {
        [(index * each) as f32 / count as f32, loudest(peaks) * scale]
    };
    let top: Vec<[f32; 2]> = peaks.chunks(each).enumerate().map(column).collect();
    Path::polygon(top.iter().copied().chain(top.iter().rev().map(|&[x, y]| [x, -y])))
}
