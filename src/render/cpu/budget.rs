//! Bounds the memory of one drawing, which grows with what is drawn and not only with its size.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::error::{Error, Result};
use crate::import::can_allocate;

/// What the threads that prepare a drawing share.
pub(super) struct Budget {
    pub most: u64,
    used: AtomicU64,
    /// Whether the system has no more to give.
    is_exhausted: AtomicBool,
}

impl Budget {
    /// Less than this is not worth telling the other threads of.
    pub const STEP: u64 = 4 << 20;

    pub fn new(most: u64) -> Self {
        Self { most, used: AtomicU64::new(0), is_exhausted: AtomicBool::new(false) }
    }

    /// Counts `bytes` more, and fails if that is too many, or if `spare` could not be had on top.
    pub fn charge(&self, bytes: u64, spare: u64) -> Result<()> {
        self.used.fetch_add(bytes, Relaxed);
        self.check()?;
        self.is_exhausted.fetch_or(!can_allocate(spare), Relaxed);
        self.check()
    }

    pub fn check(&self) -> Result<()> {
        let (found, what) = (self.used.load(Relaxed), "to draw a frame, the memory in bytes");
        if found > self.most {
            Err(Error::Limit {
                what: what.into(),
                found,
                limit: self.most,
                flag: "--max-draw-bytes",
            })
        } else if self.is_exhausted.load(Relaxed) {
            Err(Error::invalid(what, format!("is at least {found}: more than there is room for")))
        } else {
            Ok(())
        }
    }
}
