//! A batch's files are rendered by other processes of this command, since a thread cannot be
//! stopped half-way through a file, and one that runs out of memory takes all the others with it.
//!
//! A worker gets the command's own arguments and `--worker`. It reads lines of JSON on standard
//! input and writes them on standard error, which leaves standard output free for frames.
//!
//! | To the worker | From it |
//! | --- | --- |
//! | `[path, relative path, threads]` | Any of the three below |
//! | | `["warning" \| "hint" \| "clip" \| "output", value]` |
//! | An index into [`CLAIMS`], in answer | `["claim", path]` |
//! | | `["done", errors]`, at the end |

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, from_value, json};

use super::inputs::Input;
use super::job::{Claim, Job, Note, Supervisor};
use super::{console, interrupt};
use crate::error::{Error, Escaped, Result};
use crate::export::remove_staged;

const CLAIMS: [Claim; 3] = [Claim::Granted, Claim::Taken, Claim::Input];
/// How often the deadline and Ctrl-C are looked at.
const TICK: Duration = Duration::from_millis(20);

/// How a file's turn ended.
pub(super) enum Ending {
    /// With these errors, if any.
    Done(Vec<String>),
    Late(Duration),
    Crashed(String),
    Interrupted,
}

/// The lines of a stream, read on a thread that runs `at_end` after the last.
fn lines(stream: impl Read + Send + 'static, at_end: fn()) -> io::Result<Receiver<String>> {
    let (sender, receiver) = channel();
    std::thread::Builder::new().spawn(move || {
        for line in BufReader::new(stream).split(b'\n').map_while(io::Result::ok) {
            _ = sender.send(String::from_utf8_lossy(&line).into_owned());
        }
        at_end();
    })?;
    Ok(receiver)
}

fn path_of(value: Value) -> Option<PathBuf> {
    from_value::<OsString>(value).ok().map(PathBuf::from)
}

/// A worker, as the batch sees it. Dropping it stops it, and removes what it had begun to write.
pub(super) struct Worker {
    child: Child,
    said: Receiver<String>,
    /// For the file in hand.
    outputs: Vec<PathBuf>,
}

impl Worker {
    fn start() -> io::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["render", "--worker"]).args(std::env::args_os().skip(2));
        // In a group of its own, it can be stopped together with its ffmpeg.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let said = lines(child.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?, || ())?;
        Ok(Self { child, said, outputs: Vec::new() })
    }

    /// Has the worker in `slot` render an input with so many threads. One is started if there is
    /// none, and it is put back if it can go on.
    pub fn run(
        slot: &mut Option<Self>,
        (input, threads): (&Input, u32),
        deadline: Option<Duration>,
        cancel: &AtomicBool,
        supervisor: &mut dyn Supervisor,
    ) -> Ending {
        let mut worker = match slot.take().map_or_else(Self::start, Ok) {
            Ok(worker) => worker,
            Err(error) => {
                return Ending::Crashed(format!("cannot start a process for it: {error}"));
            }
        };
        let (started, mut last_words) = (Instant::now(), None);
        worker.send(json!([input.path.as_os_str(), input.relative.as_os_str(), threads]));
        loop {
            if cancel.load(Ordering::Relaxed) {
                return Ending::Interrupted;
            }
            if let Some(deadline) = deadline.filter(|&deadline| started.elapsed() > deadline) {
                return Ending::Late(deadline);
            }
            let line = match worker.said.recv_timeout(TICK) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return worker.crashed(last_words),
            };
            let Ok((kind, value)) = serde_json::from_str::<(String, Value)>(&line) else {
                last_words = last_words.or(Some(line).filter(|line| !line.is_empty()));
                continue;
            };
            let text = value.as_str().unwrap_or_default().to_owned();
            match kind.as_str() {
                "warning" => supervisor.note(Note::Warning(text)),
                "hint" => supervisor.note(Note::Hint(text)),
                "clip" => supervisor.note(Note::Clip(text)),
                "output" => supervisor.note(Note::Output(value)),
                "claim" => {
                    let output = path_of(value).unwrap_or_default();
                    let claim = supervisor.claim(&output);
                    worker.outputs.push(output);
                    worker.send(json!(CLAIMS.iter().position(|&known| known == claim)));
                }
                _ => {
                    worker.outputs.clear();
                    *slot = Some(worker);
                    return Ending::Done(from_value(value).unwrap_or_default());
                }
            }
        }
    }

    /// If the worker has gone, the end of what it says shows that.
    fn send(&mut self, message: Value) {
        _ = self.child.stdin.as_mut().map(|pipe| pipe.write_all(format!("{message}\n").as_bytes()));
    }

    fn crashed(mut self, last_words: Option<String>) -> Ending {
        let status =
            self.stop().map_or_else(|error| error.to_string(), |status| status.to_string());
        let said = last_words.map(|line| format!("; {}", Escaped(&line))).unwrap_or_default();
        Ending::Crashed(format!("the process that rendered it ended early ({status}){said}"))
    }

    fn stop(&mut self) -> io::Result<std::process::ExitStatus> {
        // Once it has been waited for, its number may be another process's.
        if self.child.stdin.take().is_some() {
            interrupt::kill_group(&mut self.child);
        }
        self.child.wait()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.stop();
        self.outputs.iter().for_each(|output| remove_staged(output, self.child.id()));
    }
}

/// The batch, as a worker sees it.
struct Parent(Receiver<String>);

impl Parent {
    fn tell(kind: &str, value: Value) {
        console::say(json!([kind, value]));
    }

    fn hear(&self) -> Option<Value> {
        serde_json::from_str(&self.0.recv().ok()?).ok()
    }

    fn next_task(&self) -> Option<(Input, u32)> {
        let (path, relative, threads) = from_value(self.hear()?).ok()?;
        Some((Input { path: path_of(path)?, relative: path_of(relative)? }, threads))
    }
}

impl Supervisor for Parent {
    fn claim(&mut self, output: &Path) -> Claim {
        Self::tell("claim", json!(output.as_os_str()));
        let answer = self.hear().and_then(|index| CLAIMS.get(index.as_u64()? as usize));
        answer.copied().unwrap_or(Claim::Taken)
    }

    fn note(&mut self, note: Note) {
        match note {
            Note::Warning(text) => Self::tell("warning", text.into()),
            Note::Hint(text) => Self::tell("hint", text.into()),
            Note::Clip(name) => Self::tell("clip", name.into()),
            Note::Output(output) => Self::tell("output", output),
        }
    }
}

/// Is a worker, until the batch has gone.
pub(super) fn serve(job: &Job<'_>) -> Result<()> {
    let heard = lines(io::stdin(), interrupt::request);
    let mut parent = Parent(heard.map_err(|error| Error::io("read", "standard input", error))?);
    while let Some((input, threads)) = parent.next_task() {
        let errors = job.run(&input, Some(threads), &mut parent);
        Parent::tell("done", console::failures(&errors).into());
    }
    Ok(())
}
