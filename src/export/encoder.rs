//! What every format's writer is given, and what it must do.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use super::pool::{Pending, Pool};
use super::staging::{Inputs, Staged};
use crate::error::{Error, Result, Warning};
use crate::render::RetainedImage;
use crate::time::Time;

/// One output's settings and services.
pub(super) struct Context<'a> {
    pub path: &'a Path,
    pub size: [u32; 2],
    /// How many frames will be added.
    pub frames: u64,
    pub looping: bool,
    pub inputs: Inputs,
    pub pool: &'a Pool,
    pub cancel: Option<&'a AtomicBool>,
    pub strict: bool,
    pub warnings: Vec<Warning>,
}

impl Context<'_> {
    pub fn warn(&mut self, warning: &Warning) -> Result<()> {
        if self.strict {
            return Err(Error::Strict(warning.clone()));
        }
        if !self.warnings.contains(warning) {
            self.warnings.push(warning.clone());
        }
        Ok(())
    }

    pub fn check_cancel(&self) -> Result<()> {
        check_cancel(self.cancel)
    }
}

pub(super) fn check_cancel(flag: Option<&AtomicBool>) -> Result<()> {
    let cancelled = flag.is_some_and(|flag| flag.load(Ordering::Relaxed));
    if cancelled { Err(Error::Interrupted) } else { Ok(()) }
}

/// Takes what was made of a picture before its last changes, and brings it up to date. It runs on
/// any thread, in any order, and only if the picture has changed.
pub(super) type Prepare<P> = Box<dyn Fn(&RetainedImage, &mut P) -> Result<()> + Send + Sync>;

pub(super) trait Encoder {
    /// What can be made of a frame without knowing any other.
    type Prepared: Default + Send + 'static;

    fn preparer(&self) -> Prepare<Self::Prepared> {
        Box::new(|_, _| Ok(()))
    }

    /// Takes the next frame.
    fn add(&mut self, frame: Frame<'_, Self::Prepared>, context: &mut Context<'_>) -> Result<()>;

    /// Completes the files, which are then ready to be given their names.
    fn finish(self, context: &mut Context<'_>) -> Result<Vec<Staged>>;
}

pub(super) struct Frame<'a, P> {
    pub pixels: &'a [u8],
    pub prepared: &'a P,
    /// When it starts and ends in the output.
    pub start: Time,
    pub end: Time,
}

/// A time in the nearest whole number of 1/`per_second` seconds. Rounding the starts of frames,
/// and not their lengths, keeps the total right.
pub(super) fn rounded(time: Time, per_second: i64) -> i64 {
    let unit = Time::TICKS_PER_SECOND / per_second;
    time.ticks().saturating_add(unit / 2) / unit
}

/// Results of tasks, in the order in which the tasks were started.
pub(super) struct InOrder<T>(VecDeque<Pending<T>>);

impl<T: 'static> InOrder<T> {
    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    pub fn push(&mut self, pending: Pending<T>) {
        self.0.push_back(pending);
    }

    /// Waits for the oldest, if at least `depth` are pending.
    pub fn pop(&mut self, depth: usize) -> Result<Option<T>> {
        if self.0.len() < depth {
            return Ok(None);
        }
        self.0.pop_front().map(Pending::wait).transpose()
    }
}
