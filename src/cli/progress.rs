//! The progress bar.

use std::io::{IsTerminal, Write, stderr};
use std::time::{Duration, Instant};

use crate::error::Escaped;

/// A line on standard error, if that is a terminal. It is wiped when this is dropped.
pub(super) struct Progress {
    label: String,
    started: Instant,
    /// When it was last drawn, and how wide it was.
    shown: Option<(Instant, usize)>,
}

impl Progress {
    const PAUSE: Duration = Duration::from_millis(100);

    pub fn new(label: &str) -> Self {
        let label: Vec<char> = Escaped(label).to_string().chars().collect();
        let label = label[label.len().saturating_sub(24)..].iter().collect();
        Self { label, started: Instant::now(), shown: None }
    }

    pub fn update(&mut self, done: u64, total: u64) {
        if self.shown.is_some_and(|(at, _)| at.elapsed() < Self::PAUSE) || !stderr().is_terminal() {
            return;
        }
        let line = format!("{} {}", self.label, line(done, total, self.started.elapsed()));
        let width = self.shown.map_or(0, |(_, width)| width).max(line.chars().count());
        _ = stderr().write_all(format!("\r{line:width$}").as_bytes());
        self.shown = Some((Instant::now(), width));
    }

    /// Clears the line until the next update, to make way for a message.
    pub fn wipe(&mut self) {
        if let Some((_, width)) = self.shown.take() {
            _ = write!(stderr(), "\r{:width$}\r", "");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.wipe();
    }
}

fn line(done: u64, total: u64, elapsed: Duration) -> String {
    const WIDTH: usize = 20;
    let filled = (done as f64 / total.max(1) as f64 * WIDTH as f64) as usize;
    let bar = format!("[{:WIDTH$}] {done}/{total}", "#".repeat(filled));
    if done == 0 {
        return bar;
    }
    let left = elapsed.as_secs_f64() * total.saturating_sub(done) as f64 / done as f64;
    format!("{bar}, {} left", clock(left.ceil() as u64))
}

fn clock(seconds: u64) -> String {
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_from_the_pace_so_far() {
        let after = |done, total, seconds| line(done, total, Duration::from_secs(seconds));
        assert_eq!(after(25, 100, 30), "[#####               ] 25/100, 1:30 left");
        assert_eq!(after(0, 9, 0), "[                    ] 0/9");
        assert_eq!(after(1, 2, 3725), "[##########          ] 1/2, 1:02:05 left");
    }
}
