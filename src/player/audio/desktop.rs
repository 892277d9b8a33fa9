//! WASAPI on Windows and Core Audio on macOS, through cpal.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::device::{Device, Fault};
use crate::sound::{Stereo, lock};

/// A device that takes nothing for this long has gone.
const PATIENCE: Duration = Duration::from_secs(3);

/// What waits for the system's callback.
#[derive(Default)]
struct Queue {
    samples: VecDeque<Stereo>,
    /// The most that the callback has asked for at once.
    largest_request: usize,
    /// How long the system takes to play what it is given.
    latency: Duration,
}

struct Desktop {
    _stream: cpal::Stream,
    rate: u32,
    queue: Arc<(Mutex<Queue>, Condvar)>,
}

pub(in super::super) fn open() -> Result<Box<dyn Device>, Fault> {
    let failed = |error: cpal::Error| format!("the sound device cannot be used ({error})");
    let device = cpal::default_host().default_output_device().ok_or("there is no sound device")?;
    let config: cpal::StreamConfig = device.default_output_config().map_err(failed)?.into();
    let (rate, channels) = (config.sample_rate, usize::from(config.channels).max(1));
    let queue = Arc::new((Mutex::new(Queue::default()), Condvar::new()));
    let shared = queue.clone();
    let supply = move |out: &mut [f32], info: &cpal::OutputCallbackInfo| {
        let (mut queue, times) = (lock(&shared.0), info.timestamp());
        queue.latency = times.playback.duration_since(times.callback);
        queue.largest_request = queue.largest_request.max(out.len() / channels);
        out.fill(0.0);
        for frame in out.chunks_exact_mut(channels) {
            let [left, right] = queue.samples.pop_front().unwrap_or_default();
            match frame {
                [only] => *only = (left + right) / 2.0,
                _ => frame[..2].copy_from_slice(&[left, right]),
            }
        }
        shared.1.notify_one();
    };
    // A stream that fails stops calling back, which `write` notices.
    let stream = device.build_output_stream(config, supply, drop, None).map_err(failed)?;
    stream.play().map_err(failed)?;
    Ok(Box::new(Desktop { _stream: stream, rate, queue }))
}

impl Device for Desktop {
    fn rate(&self) -> u32 {
        self.rate
    }

    fn write(&mut self, samples: &[Stereo]) -> Result<usize, Fault> {
        let spare = self.rate as usize / 50;
        let is_full = |queue: &mut Queue| queue.samples.len() >= queue.largest_request + spare;
        let waited = self.queue.1.wait_timeout_while(lock(&self.queue.0), PATIENCE, is_full);
        let (mut queue, wait) = waited.unwrap_or_else(PoisonError::into_inner);
        if wait.timed_out() {
            return Err("the sound device has stopped".into());
        }
        queue.samples.extend(samples.iter().map(|sample| sample.map(|side| side.clamp(-1.0, 1.0))));
        Ok(queue.samples.len() + (queue.latency.as_secs_f64() * f64::from(self.rate)) as usize)
    }
}
