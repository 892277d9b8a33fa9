//! What is said on standard output and standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use crate::error::{Error, Escaped, Result, Warning};

pub(super) const USAGE: u8 = 2;

/// Writes a line to standard error. If that is closed, there is nobody to tell.
pub(super) fn say(line: impl Display) {
    _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// A path as it is safe to show.
pub(super) fn shown(path: &Path) -> String {
    Escaped(&path.to_string_lossy()).to_string()
}

/// Writes a result to standard output.
pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    let written = write(&mut out).and_then(|()| out.flush());
    written.map_err(|error| Error::io("write", "standard output", error))
}

/// Prints JSON, with even the control characters that JSON allows escaped.
pub(super) fn print_json(value: &serde_json::Value) -> Result<()> {
    print(|out| {
        value.to_string().chars().try_for_each(|c| match c.is_control() {
            true => write!(out, "\\u{:04x}", u32::from(c)),
            false => out.write_all(c.encode_utf8(&mut [0; 4]).as_bytes()),
        })?;
        writeln!(out)
    })
}

/// Shows each warning about one input once, or in a strict run fails with the first.
pub(super) struct Warner {
    prefix: String,
    is_strict: bool,
    seen: Vec<Warning>,
}

impl Warner {
    pub fn new(file: Option<&Path>, is_strict: bool) -> Self {
        let prefix = file.map(|file| format!("{}: ", shown(file))).unwrap_or_default();
        Self { prefix, is_strict, seen: Vec::new() }
    }

    pub fn warn(&mut self, warnings: &[Warning]) -> Result<()> {
        for warning in self.unseen(warnings)? {
            say(format_args!("warning: {}{warning}", self.prefix));
        }
        Ok(())
    }

    /// The warnings that are new, for the caller to show.
    pub fn unseen(&mut self, warnings: &[Warning]) -> Result<Vec<Warning>> {
        let before = self.seen.len();
        for warning in warnings {
            if self.is_strict {
                return Err(Error::Strict(Warning::new(format!("{}{warning}", self.prefix))));
            }
            if !self.seen.contains(warning) {
                self.seen.push(warning.clone());
            }
        }
        Ok(self.seen[before..].to_vec())
    }
}

/// The messages of the errors that count as failures.
pub(super) fn failures(errors: &[Error]) -> Vec<String> {
    errors.iter().filter(|error| status(error) != 0).map(ToString::to_string).collect()
}

/// The exit status for an error. A reader that has closed the pipe has had all that it wanted.
pub(super) fn status(error: &Error) -> u8 {
    match error.cause() {
        Error::Io { source, .. } if source.kind() == io::ErrorKind::BrokenPipe => 0,
        Error::Usage(_) => USAGE,
        Error::Interrupted => super::interrupt::STATUS,
        _ => 1,
    }
}

/// Reports an error, and gives its exit status.
pub(super) fn fail(error: &Error) -> u8 {
    let status = status(error);
    if matches!(status, 1 | USAGE) {
        say(format_args!("error: {error}"));
    }
    status
}
