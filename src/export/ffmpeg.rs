//! Running ffmpeg.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::encoder::check_cancel;
use crate::error::{Error, Escaped, Result};

pub(super) const INSTALL: &str = "apt install ffmpeg, brew install ffmpeg or winget install ffmpeg";

/// A command line in the making.
pub(super) struct Ffmpeg(Command);

impl Ffmpeg {
    pub fn new() -> Self {
        let mut ffmpeg = Self(Command::new("ffmpeg"));
        ffmpeg.words("-v error -nostdin -nostats -progress pipe:1 -y");
        ffmpeg
    }

    /// Adds arguments of our own, which spaces separate.
    pub fn words(&mut self, text: &str) -> &mut Self {
        self.0.args(text.split_whitespace());
        self
    }

    /// Adds a path, so that it cannot be taken for an option or a protocol.
    pub fn file(&mut self, path: &Path) -> &mut Self {
        let mut url = OsString::from("file:");
        url.push(path);
        self.0.arg(url);
        self
    }

    pub fn start(&mut self) -> Result<Process> {
        Process::start(&mut self.0).map_err(cannot_run)
    }
}

fn cannot_run(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::Encoder(format!(
            "MP4, WebM and MOV need ffmpeg, which is not on the PATH; install it ({INSTALL}), or \
             write GIF, APNG or PNG, which need nothing"
        )),
        _ => Error::io("run", "ffmpeg", error),
    }
}

/// What the installed ffmpeg says of itself: its libraries' versions and its encoders.
fn description() -> Result<&'static str> {
    static DESCRIPTION: OnceLock<String> = OnceLock::new();
    if let Some(description) = DESCRIPTION.get() {
        return Ok(description);
    }
    let output = Command::new("ffmpeg").arg("-encoders").output().map_err(cannot_run)?;
    Ok(DESCRIPTION
        .get_or_init(|| String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into()))
}

/// Whether the installed ffmpeg has an encoder. If it gives no list, it is taken to have them all,
/// and whatever is wrong with it shows when it is run.
pub(super) fn has_encoder(name: &str) -> Result<bool> {
    let list = description()?;
    let mut names = list.lines().filter_map(|line| line.split_whitespace().nth(1));
    Ok(!list.contains("Encoders:") || names.any(|listed| listed == name))
}

/// Whether the installed ffmpeg is older than version 6, whose libavformat is version 60.
pub(super) fn is_before_version_6() -> Result<bool> {
    let version = description()?.lines().find_map(|line| line.trim().strip_prefix("libavformat"));
    let major = version.and_then(|version| version.split('.').next()?.trim().parse::<u32>().ok());
    Ok(major.is_some_and(|major| major < 60))
}

/// A child that does not outlive this, and threads that keep the last of what it prints.
pub(super) struct Process {
    child: Child,
    progress: Option<JoinHandle<String>>,
    errors: Option<JoinHandle<String>>,
}

impl Drop for Process {
    fn drop(&mut self) {
        // Neither can fail for a reason other than that it has gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn tail(mut stream: impl Read + Send + 'static) -> io::Result<JoinHandle<String>> {
    const KEPT: usize = 2048;
    thread::Builder::new().spawn(move || {
        let (mut text, mut buffer) = (Vec::new(), [0; KEPT]);
        while let Ok(count @ 1..) = stream.read(&mut buffer) {
            text.extend(&buffer[..count]);
            text.drain(..text.len().saturating_sub(KEPT));
        }
        String::from_utf8_lossy(&text).into_owned()
    })
}

impl Process {
    fn start(command: &mut Command) -> io::Result<Self> {
        let child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let mut process = Self { child, progress: None, errors: None };
        #[cfg(target_os = "linux")]
        process.child.stdin.iter().for_each(super::raw::widen_pipe);
        process.progress = process.child.stdout.take().map(tail).transpose()?;
        process.errors = process.child.stderr.take().map(tail).transpose()?;
        Ok(process)
    }

    pub fn input(&mut self) -> Option<&mut ChildStdin> {
        self.child.stdin.as_mut()
    }

    /// Ends its input and waits. It has succeeded only if it says that it wrote all `frames` of
    /// the file that the user knows as `path`.
    pub fn finish(&mut self, path: &Path, frames: u64, cancel: Option<&AtomicBool>) -> Result<()> {
        self.child.stdin = None;
        let status = loop {
            check_cancel(cancel)?;
            match self.child.try_wait().map_err(|error| Error::io("wait for", "ffmpeg", error))? {
                Some(status) => break status,
                None => thread::sleep(Duration::from_millis(5)),
            }
        };
        let [progress, errors] = [self.progress.take(), self.errors.take()]
            .map(|thread| thread.and_then(|thread| thread.join().ok()).unwrap_or_default());
        let written = progress
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix("frame=")?.trim().parse().ok());
        let outcome = match written.unwrap_or(0_u64) {
            _ if !status.success() => format!("failed ({status})"),
            written if written != frames => format!("stopped after {written} of {frames} frames"),
            // Older versions exit with 0 when the disk fills as they end the file.
            _ if errors.contains("Error writing trailer")
                || errors.contains("Error closing file") =>
            {
                "failed".into()
            }
            _ => return Ok(()),
        };
        let mut message =
            format!("cannot write {}: ffmpeg {outcome}", Escaped(&path.to_string_lossy()));
        for line in errors.lines().map(str::trim).filter(|line| !line.is_empty()).take(3) {
            message += &format!("; {}", Escaped(line));
        }
        Err(Error::Encoder(message))
    }
}
