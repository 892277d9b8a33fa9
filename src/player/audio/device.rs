//! The system's sound output.

use crate::sound::Stereo;

/// Why there is no sound, as a phrase.
pub(in super::super) type Fault = String;

/// Opens a device, on the thread that will write to it.
pub(in super::super) type Opener = Box<dyn FnOnce() -> Result<Box<dyn Device>, Fault> + Send>;

pub(in super::super) trait Device {
    /// Samples a second.
    fn rate(&self) -> u32;

    /// Queues samples, once there is room. Gives how many are now queued and not yet heard.
    fn write(&mut self, samples: &[Stereo]) -> Result<usize, Fault>;
}

#[cfg(target_os = "linux")]
pub(in super::super) use super::alsa::open;
#[cfg(any(windows, target_os = "macos"))]
pub(in super::super) use super::desktop::open;

#[cfg(not(any(target_os = "linux", windows, target_os = "macos")))]
pub(in super::super) fn open() -> Result<Box<dyn Device>, Fault> {
    Err("the player has no sound output on this system".into())
}
