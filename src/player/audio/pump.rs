//! The thread that keeps the device supplied.

use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::device::{Device, Fault, Opener};
use super::feed::{Feed, fade_out};
use crate::time::Time;

/// How much is written at a time.
const BLOCK: Duration = Duration::from_millis(10);
/// How many blocks of silence follow the last sound, to push it through the device.
const TRAILING_BLOCKS: u32 = 30;

/// Makes a feed, given the time between the device's samples.
type NewFeed = Box<dyn FnOnce(Time) -> Box<dyn Feed> + Send>;

pub(super) struct Pump {
    feeds: Option<Sender<NewFeed>>,
    thread: Option<JoinHandle<Result<(), Fault>>>,
}

impl Pump {
    pub fn start(open: Opener) -> Result<Self, Fault> {
        let (feeds, inbox) = channel();
        let thread = thread::Builder::new().name("sound".into());
        let thread = thread.spawn(move || supply(&mut *open()?, &inbox));
        Ok(Self { feeds: Some(feeds), thread: Some(thread.map_err(|error| error.to_string())?) })
    }

    /// Fades out what is playing, and plays from another feed.
    pub fn play<F: Feed + 'static>(&self, new: impl FnOnce(Time) -> F + Send + 'static) {
        if let Some(feeds) = &self.feeds {
            // If the thread has ended, `fault` says why.
            _ = feeds.send(Box::new(|step| Box::new(new(step))));
        }
        self.wake();
    }

    pub fn wake(&self) {
        self.thread.iter().for_each(|thread| thread.thread().unpark());
    }

    /// Why the thread has ended, the first time that it is asked after that.
    pub fn fault(&mut self) -> Option<Fault> {
        let outcome = self.thread.take_if(|thread| thread.is_finished())?.join();
        outcome.unwrap_or_else(|_| Err("working out the sound panicked".into())).err()
    }
}

impl Drop for Pump {
    /// Gives the last fade time to be heard, without waiting long for a device that hangs.
    fn drop(&mut self) {
        self.feeds = None;
        self.wake();
        for _ in 0..100 {
            if self.thread.as_ref().is_some_and(|thread| !thread.is_finished()) {
                thread::sleep(BLOCK);
            }
        }
    }
}

fn supply(device: &mut dyn Device, inbox: &Receiver<NewFeed>) -> Result<(), Fault> {
    let rate = device.rate().max(100);
    let step = Time::from_ticks(Time::TICKS_PER_SECOND / i64::from(rate));
    let mut block = vec![[0.0; 2]; (f64::from(rate) * BLOCK.as_secs_f64()) as usize];
    let Ok(mut feed) = inbox.recv().map(|new| new(step)) else { return Ok(()) };
    let (mut silent_blocks, mut due) = (TRAILING_BLOCKS, Instant::now());
    loop {
        let next = inbox.try_recv();
        let is_last = !matches!(next, Err(TryRecvError::Empty));
        silent_blocks = if feed.is_idle() { silent_blocks + 1 } else { 0 };
        if silent_blocks <= TRAILING_BLOCKS {
            feed.fill(&mut block);
            if is_last {
                fade_out(&mut block);
            }
            let queued = device.write(&block)?;
            feed.queued(step * queued as i64);
            // A device that keeps nothing, as a null sink does, would take samples at any pace.
            due = if queued == 0 {
                due.max(Instant::now() - BLOCK * 5) + BLOCK
            } else {
                Instant::now()
            };
            thread::sleep(due.saturating_duration_since(Instant::now()));
        } else if !is_last {
            thread::park();
            (silent_blocks, due) = (TRAILING_BLOCKS, Instant::now());
        }
        match next {
            Ok(new) => feed = new(step),
            Err(TryRecvError::Empty) => {}
            Err(TryRecvError::Disconnected) => return Ok(()),
        }
    }
}
