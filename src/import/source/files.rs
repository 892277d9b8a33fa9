//! The file system, as importers see it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The length of a regular file. Opening a pipe would block and a device may never end, so those
/// are errors.
pub(crate) fn size(path: &Path) -> io::Result<u64> {
    let metadata = fs::metadata(path)?;
    let kind = if metadata.is_dir() { "it is a folder" } else { "it is not a regular file" };
    let refusal = || io::Error::new(io::ErrorKind::InvalidInput, kind);
    metadata.is_file().then_some(metadata.len()).ok_or_else(refusal)
}

pub(crate) fn open(path: &Path) -> io::Result<impl Read> {
    File::open(path)
}

/// The paths of what a folder holds.
pub(crate) fn list(folder: &Path) -> io::Result<impl Iterator<Item = io::Result<PathBuf>>> {
    Ok(fs::read_dir(folder)?.map(|entry| Ok(entry?.path())))
}

/// The path with its links and dots resolved.
pub(crate) fn canonical(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}
