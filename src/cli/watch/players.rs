//! The processes that show a watched piece: the one on the screen, and the one about to replace it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::rc::Rc;
use std::thread::JoinHandle;

use tempfile::TempDir;

use super::cargo::{echo, joined};
use crate::error::{Error, Result};
use crate::player::{Notice, Relay};

/// The status with which Rust ends a program that has panicked.
const PANICKED: i32 = 101;

/// A copy of a program, which the next build leaves alone.
struct Version {
    program: PathBuf,
    _folder: TempDir,
}

impl Version {
    fn keep(built: &Path) -> Result<Rc<Self>> {
        let beside = built.parent().unwrap_or(built);
        let folder = tempfile::Builder::new().prefix(".kinora-watch-").tempdir_in(beside);
        let folder = folder.map_err(|error| Error::io("write in", beside, error))?;
        let program = folder.path().join(built.file_name().unwrap_or_default());
        fs::copy(built, &program).map_err(|error| Error::io("copy", built, error))?;
        Ok(Rc::new(Self { program, _folder: folder }))
    }
}

/// A player's process, which ends when this is dropped.
struct Process {
    child: Child,
    errors: Option<JoinHandle<String>>,
    /// `None` for the blank window that shows an error when there is no good version.
    version: Option<Rc<Version>>,
    /// It is an older version, or the blank window, and is there to show an error.
    is_fallback: bool,
}

impl Drop for Process {
    fn drop(&mut self) {
        // Neither can fail for a reason other than that it has gone already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Process {
    fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// What it said last, from its panic on if it had one.
    fn last_words(&mut self, status: ExitStatus) -> String {
        let said = joined(self.errors.take());
        let said = said.find("thread '").map_or(said.trim(), |at| said[at..].trim());
        if said.is_empty() { format!("It said nothing ({status})") } else { said.into() }
    }
}

pub(super) enum News {
    None,
    /// A new version is on the screen.
    Shown,
    /// The viewer has closed the window.
    Closed,
}

pub(super) struct Players {
    showing: Option<Process>,
    starting: Option<Process>,
    /// The version to go back to if the one on the screen crashes. It is kept until it is on the
    /// screen again, since a save may replace it while it starts.
    earlier: Option<Rc<Version>>,
    arguments: Vec<OsString>,
    notice: Notice,
    relay: Relay,
    _folder: TempDir,
}

impl Players {
    pub fn new(arguments: Vec<OsString>) -> Result<Self> {
        let folder =
            TempDir::new().map_err(|error| Error::io("write in", std::env::temp_dir(), error))?;
        let (relay, notice) = (Relay(folder.path().into()), Notice::default());
        Ok(Self {
            showing: None,
            starting: None,
            earlier: None,
            arguments,
            notice,
            relay,
            _folder: folder,
        })
    }

    fn post(&mut self, notice: Notice) -> Result<()> {
        self.notice = notice;
        self.relay.post(&self.notice).map_err(|error| Error::io("write in", &self.relay.0, error))
    }

    pub fn show_building(&mut self) -> Result<()> {
        self.post(Notice { is_building: true, error: self.notice.error.clone() })
    }

    /// Shows an error over the last good version, which is started again if it is not running.
    pub fn show_error(&mut self, heading: &str, message: &str) -> Result<()> {
        self.post(Notice {
            is_building: false,
            error: Some(format!("{heading}\n{}", message.trim_end())),
        })?;
        if self.showing.is_none() && self.starting.is_none() {
            self.spawn(self.earlier.clone(), true)?;
        }
        Ok(())
    }

    /// Starts a program that has just been built.
    pub fn start(&mut self, program: &Path) -> Result<()> {
        self.post(Notice::default())?;
        self.spawn(Some(Version::keep(program)?), false)
    }

    fn spawn(&mut self, version: Option<Rc<Version>>, is_fallback: bool) -> Result<()> {
        let (program, arguments) = match &version {
            Some(version) => (version.program.clone(), self.arguments.clone()),
            None => (
                std::env::current_exe().unwrap_or("kinora".into()),
                vec!["watch".into(), "--blank".into()],
            ),
        };
        let mut command = Command::new(&program);
        command.args(arguments).env(Relay::VARIABLE, &self.relay.0).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|error| Error::io("run", program, error))?;
        self.starting =
            Some(Process { errors: child.stderr.take().map(echo), child, version, is_fallback });
        Ok(())
    }

    /// Deals with any player that has come on to the screen or has ended.
    pub fn look(&mut self) -> Result<News> {
        let relay = self.relay.clone();
        if let Some(new) = self.starting.take_if(|new| relay.has_shown(new.child.id())) {
            let is_fallback = new.is_fallback;
            let old = self.showing.replace(new).and_then(|old| old.version.clone());
            self.earlier = old.or(self.earlier.take()).filter(|_| !is_fallback);
            return Ok(if is_fallback { News::None } else { News::Shown });
        }
        if let Some((mut failed, status)) = take_ended(&mut self.starting) {
            let said = failed.last_words(status);
            match (failed.is_fallback, &failed.version) {
                (true, None) => return Err(Error::NoDisplay(said)),
                (true, Some(_)) => {
                    self.earlier = None;
                    self.spawn(None, true)?
                }
                _ if status.success() => {
                    self.show_error("It ended without opening the player", &said)?
                }
                _ if status.code() == Some(PANICKED) => self.show_error("It panicked", &said)?,
                _ => self.show_error("It cannot start", &said)?,
            }
        }
        if let Some((mut ended, status)) = take_ended(&mut self.showing) {
            let has_crashed = status.code().is_none_or(|code| code == PANICKED || code < 0);
            if !has_crashed || ended.version.is_none() {
                return Ok(News::Closed);
            }
            self.show_error("It panicked", &ended.last_words(status))?;
        }
        Ok(News::None)
    }
}

fn take_ended(process: &mut Option<Process>) -> Option<(Process, ExitStatus)> {
    let status = process.as_mut()?.status()?;
    Some((process.take()?, status))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_save_while_the_last_good_version_starts_does_not_lose_it() {
        let folder = TempDir::new().unwrap();
        // Links, since a program that has just been copied may be too busy to run.
        let version = |name: &str, program: &str| {
            let link = folder.path().join(name);
            std::os::unix::fs::symlink(program, &link).unwrap();
            Rc::new(Version { program: link, _folder: TempDir::new().unwrap() })
        };
        let (good, bad) = (version("good", "/bin/sh"), version("bad", "/bin/sh"));
        let script = r#"case "$0" in *good) exec sleep 60 ;; *) exit 101 ;; esac"#;
        let mut players = Players::new(vec!["-c".into(), script.into()]).unwrap();
        players.earlier = Some(good.clone());

        players.show_error("It panicked", "").unwrap();
        players.spawn(Some(bad), false).unwrap();
        players.starting.as_mut().unwrap().child.wait().unwrap();
        players.look().unwrap();
        let fallback = players.starting.as_ref().unwrap().version.as_ref();
        assert!(fallback.is_some_and(|version| Rc::ptr_eq(version, &good)));
    }
}
