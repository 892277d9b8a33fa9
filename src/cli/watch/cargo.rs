//! Running Cargo.

use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

use serde_json::Value;

use crate::cli::console;
use crate::error::{Error, Result};

fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.stdin(Stdio::null());
    command
}

fn cannot_run(error: io::Error) -> Error {
    Error::io("run", "cargo", error)
}

/// The folder of the package that the current one is in.
pub(in crate::cli) fn project_folder() -> Result<PathBuf> {
    let found = cargo().arg("locate-project").output().map_err(cannot_run)?;
    let found: Value = serde_json::from_slice(&found.stdout).unwrap_or_default();
    let folder =
        found["root"].as_str().map(PathBuf::from).and_then(|file| Some(file.parent()?.into()));
    folder.ok_or_else(|| {
        Error::invalid("this folder", "is in no Cargo project; make one with `kinora new NAME`")
    })
}

/// How a build came out.
pub(in crate::cli) enum Built {
    Program(PathBuf),
    Errors(String),
}

/// A build under way. Dropping it stops Cargo.
pub(in crate::cli) struct Build {
    cargo: Child,
    /// Give the programs that were built, and the compiler's errors.
    messages: Option<JoinHandle<(Vec<PathBuf>, String)>>,
    /// Gives what Cargo itself said.
    remarks: Option<JoinHandle<String>>,
}

impl Build {
    pub fn start(options: &[String]) -> Result<Self> {
        let mut command = cargo();
        command.args(["build", "--message-format=json"]).args(options);
        let mut cargo =
            command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(cannot_run)?;
        let messages = cargo.stdout.take().map(|out| thread::spawn(|| read_messages(out)));
        Ok(Self { remarks: cargo.stderr.take().map(echo), cargo, messages })
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.cargo.try_wait(), Ok(None))
    }

    pub fn finish(mut self) -> Result<Built> {
        let status = self.cargo.wait().map_err(cannot_run)?;
        let (mut programs, errors) = joined(self.messages.take());
        let remarks = joined(self.remarks.take());
        match programs.pop() {
            _ if !status.success() && errors.is_empty() => Ok(Built::Errors(remarks)),
            _ if !status.success() => Ok(Built::Errors(errors)),
            Some(program) if programs.is_empty() => Ok(Built::Program(program)),
            found => Err(Error::Usage(format!(
                "this project has {}; choose one with --bin NAME or --example NAME",
                if found.is_some() { "several programs" } else { "no program" }
            ))),
        }
    }
}

impl Drop for Build {
    fn drop(&mut self) {
        // Neither can fail for a reason other than that it has gone already.
        _ = self.cargo.kill();
        _ = self.cargo.wait();
    }
}

pub(super) fn joined<T: Default>(thread: Option<JoinHandle<T>>) -> T {
    thread.and_then(|thread| thread.join().ok()).unwrap_or_default()
}

/// Passes what a child says on to the terminal, and gives the last of it at the end.
pub(super) fn echo(stream: impl Read + Send + 'static) -> JoinHandle<String> {
    const KEPT_LINES: usize = 200;
    thread::spawn(|| {
        let mut kept = Vec::new();
        for line in BufReader::new(stream).split(b'\n').map_while(Result::ok) {
            kept.drain(..kept.len().saturating_sub(KEPT_LINES));
            kept.push(String::from_utf8_lossy(&line).into_owned());
            console::say(&kept[kept.len() - 1]);
        }
        kept.join("\n")
    })
}

fn read_messages(stream: impl Read) -> (Vec<PathBuf>, String) {
    let (mut programs, mut errors) = (Vec::new(), String::new());
    for line in BufReader::new(stream).lines().map_while(Result::ok) {
        let message: Value = serde_json::from_str(&line).unwrap_or_default();
        programs.extend(message["executable"].as_str().map(PathBuf::from));
        if let Some(text) = message["message"]["rendered"].as_str() {
            console::say(text.trim_end_matches('\n'));
            if message["message"]["level"] == "error" {
                errors += text;
            }
        }
    }
    (programs, errors)
}
