//! Files that appear whole or not at all.
//!
//! Each is written under a hidden name in its own folder and renamed at the very end. Until then,
//! dropping it removes it, and a file of its name is untouched.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::{Error, Escaped, Result};

/// Files that must not be overwritten, with their links resolved.
#[derive(Clone, Debug, Default)]
pub(super) struct Inputs(Vec<PathBuf>);

impl Inputs {
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        Self(paths.into_iter().filter_map(|path| path.canonicalize().ok()).collect())
    }

    /// The file that writing to `path` would replace or create, unless it must not be.
    pub fn destination(&self, path: &Path) -> Result<PathBuf> {
        let Ok(real) = path.canonicalize() else { return Ok(path.to_owned()) };
        let problem = if self.0.contains(&real) {
            "would overwrite one of the inputs; choose another name"
        } else if !real.is_file() {
            "exists and is not a regular file; choose another name"
        } else {
            return Ok(real);
        };
        Err(Error::invalid(format!("the output {}", Escaped(&path.to_string_lossy())), problem))
    }
}

/// How the hidden names of one process's files begin.
fn prefix(process: u32) -> String {
    format!(".kinora-{process}-")
}

/// Removes what a process that was killed had begun to write beside `output`.
pub(crate) fn remove_staged(output: &Path, process: u32) {
    let output = output.canonicalize().unwrap_or_else(|_| Path::new(".").join(output));
    let entries = output.parent().and_then(|folder| fs::read_dir(folder).ok());
    for entry in entries.into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(prefix(process).as_bytes()) {
            // It is hidden, and whatever stopped the process is the error to report.
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Fails if [`write_whole`] could not begin.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    Staged::create(path, &Inputs::default()).map(drop)
}

pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let (staged, mut file) = Staged::create(path, &Inputs::default())?;
    file.write_all(bytes).map_err(|error| staged.failed(error))?;
    drop(file);
    staged.commit().map(drop)
}

/// An output that is still being written.
pub(super) struct Staged {
    /// As it was given, for messages.
    pub path: PathBuf,
    destination: PathBuf,
    temporary: TempPath,
}

impl Staged {
    pub fn create(path: &Path, inputs: &Inputs) -> Result<(Self, File)> {
        let destination = inputs.destination(path)?;
        let folder = destination.parent().filter(|folder| !folder.as_os_str().is_empty());
        // Made like any other file, so that it gets the usual permissions and not private ones.
        let made = tempfile::Builder::new()
            .prefix(&prefix(std::process::id()))
            .make_in(folder.unwrap_or(Path::new(".")), |name| File::create_new(name));
        let (file, temporary) = made.map_err(|error| Error::io("write", path, error))?.into_parts();
        if let Ok(old) = fs::metadata(&destination) {
            // Some file systems have no permissions to set, which is no reason to fail.
            let _ = file.set_permissions(old.permissions());
        }
        Ok((Self { path: path.to_owned(), destination, temporary }, file))
    }

    /// Where it is for now.
    pub fn temporary(&self) -> &Path {
        &self.temporary
    }

    pub fn failed(&self, error: io::Error) -> Error {
        Error::io("write", &self.path, error)
    }

    /// Gives the file its name, and returns that.
    pub fn commit(self) -> Result<PathBuf> {
        match self.temporary.persist(&self.destination) {
            Ok(()) => Ok(self.path),
            Err(failure) => Err(Error::io("write", self.path, failure.error)),
        }
    }
}
