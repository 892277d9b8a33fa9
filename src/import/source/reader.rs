use std::collections::HashSet;
use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use super::{ImportOptions, Inventory, Limit, files};
use crate::error::{Error, Result, Warning};

/// One import in progress: its limits, what it has spent, and what it has read and noticed.
#[derive(Debug)]
pub(crate) struct Source {
    pub options: ImportOptions,
    /// The file being imported; none for data given as bytes.
    pub path: Option<PathBuf>,
    /// Every file that was read or looked for, the main one first.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Warning>,
    pub inventory: Inventory,
    /// A flaw that may be behind any error which follows.
    pub(super) suspect: Option<&'static str>,
    known_files: HashSet<PathBuf>,
    decoded: u64,
}

impl Source {
    /// Warnings beyond this many say nothing new, and a hostile file could make millions.
    const MOST_WARNINGS: usize = 100;

    pub fn new(options: &ImportOptions) -> Self {
        Self {
            options: options.clone(),
            path: None,
            files: Vec::new(),
            warnings: Vec::new(),
            inventory: Inventory::default(),
            suspect: None,
            known_files: HashSet::new(),
            decoded: 0,
        }
    }

    /// Runs the importer `read` on a file. Its errors name the file.
    pub fn open<T>(
        &mut self,
        path: &Path,
        read: impl FnOnce(&[u8], &mut Self) -> Result<T>,
    ) -> Result<T> {
        self.path = Some(path.to_owned());
        let result = self.read_file(path).and_then(|bytes| self.load(&bytes, read));
        result.map_err(|error| error.in_file(path))
    }

    /// Runs the importer `read` on bytes.
    pub fn load<T>(
        &mut self,
        bytes: &[u8],
        read: impl FnOnce(&[u8], &mut Self) -> Result<T>,
    ) -> Result<T> {
        self.check(Limit::FileBytes, "the file's size in bytes", bytes.len())?;
        if bytes.is_empty() {
            return Err(Error::damaged("the file", "is empty"));
        }
        refuse_lfs_pointer(bytes)?;
        read(bytes, self).map_err(|error| match self.suspect {
            Some(flaw) if !matches!(error.cause(), Error::Limit { .. }) => {
                Error::damaged(format!("{error};"), format!("the cause may be that {flaw}"))
            }
            _ => error,
        })
    }

    /// The bytes of a regular file that is within the limit.
    pub fn read_file(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.remember(path);
        let failed = |error| Error::io("read", path, error);
        let size = files::size(path).map_err(failed)?;
        self.check(Limit::FileBytes, "the file's size in bytes", size)
            .map_err(|error| error.in_file(path))?;
        let mut bytes = Vec::new();
        bytes
            .try_reserve_exact(usize::try_from(size).unwrap_or(usize::MAX))
            .map_err(|_| failed(io::ErrorKind::OutOfMemory.into()))?;
        files::open(path)
            .and_then(|file| file.take(size).read_to_end(&mut bytes))
            .map_err(failed)?;
        refuse_lfs_pointer(&bytes).map_err(|error| error.in_file(path))?;
        Ok(bytes)
    }

    /// Notes that the import depends on `path`, whether or not it exists.
    pub fn remember(&mut self, path: &Path) {
        if self.known_files.insert(path.to_owned()) {
            self.files.push(path.to_owned());
        }
    }

    /// Fails if `found` is over `limit`. `what` is a phrase such as "the number of nodes".
    pub fn check(&self, limit: Limit, what: &str, found: impl TryInto<u64>) -> Result<()> {
        self.options.check(limit, what, found.try_into().unwrap_or(u64::MAX))
    }

    /// Charges `count` items of `size` bytes to the budget. Call it before allocating them.
    pub fn spend(&mut self, what: &str, count: impl TryInto<u64>, size: usize) -> Result<()> {
        let bytes = count.try_into().unwrap_or(u64::MAX).saturating_mul(size as u64);
        let total = self.decoded.saturating_add(bytes);
        if total > self.options.most(Limit::DecodedBytes) {
            let what = format!("with {what}, the decoded size in bytes");
            return self.check(Limit::DecodedBytes, &what, total);
        }
        if !can_allocate(bytes) {
            return Err(Error::invalid(
                what,
                format!("would take {bytes} bytes: more memory than there is"),
            ));
        }
        self.decoded = total;
        Ok(())
    }

    /// Checks an image's sides, charges its RGBA pixels, and gives their size in bytes.
    pub fn spend_image(&mut self, what: &str, width: u32, height: u32) -> Result<usize> {
        self.check(Limit::ImageSide, &format!("the width of {what}"), width)?;
        self.check(Limit::ImageSide, &format!("the height of {what}"), height)?;
        let pixels = u64::from(width) * u64::from(height);
        self.spend(what, pixels, 4)?;
        usize::try_from(pixels.saturating_mul(4))
            .map_err(|_| Error::damaged(what, "is too large for this machine's memory"))
    }

    /// Goes on without a part that is damaged, with a warning that says so: `"it is left out"`.
    /// Being over a limit, or a file that cannot be had, is still an error.
    pub fn without<T>(&mut self, part: Result<T>, outcome: &str) -> Result<Option<T>> {
        match part {
            Err(error @ (Error::Damaged { .. } | Error::OutOfRange { .. })) => {
                self.warn(format!("{error}, so {outcome}"));
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// Records a flaw that does not stop the import, once.
    pub fn warn(&mut self, message: impl Into<String>) {
        let warning = match self.warnings.len() < Self::MOST_WARNINGS {
            true => Warning::new(message),
            false => Warning::new("there are more flaws, which are not listed"),
        };
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

/// Whether the system would give this many bytes. A failed allocation aborts the process, so ask
/// before a large one.
pub(crate) fn can_allocate(bytes: u64) -> bool {
    let (mut probe, size) = (Vec::<u8>::new(), usize::try_from(bytes).unwrap_or(usize::MAX));
    let fits = size < 1 << 24 || probe.try_reserve_exact(size).is_ok();
    std::hint::black_box(probe);
    fits
}

fn refuse_lfs_pointer(bytes: &[u8]) -> Result<()> {
    let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    if bytes.len() < 1024 && text.starts_with(b"version https://git-lfs") {
        let problem = "is a Git LFS pointer, not the data itself; fetch it with `git lfs pull`";
        return Err(Error::damaged("the file", problem));
    }
    Ok(())
}

/// Runs another crate's decoder, turning its panic into an error about `place`.
///
/// This is the last line of defence: validate first whatever is known to upset the decoder.
pub(crate) fn guarded<T>(place: &str, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Error::damaged(place, "is damaged: its decoder gave up")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(path: &Path, options: &ImportOptions) -> Result<usize> {
        Source::new(options).open(path, |bytes, _| Ok(bytes.len()))
    }

    #[test]
    fn only_regular_files_within_the_limit_are_read() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("five");
        std::fs::write(&path, "12345").unwrap();
        let most = |bytes| ImportOptions::new().limit(Limit::FileBytes, bytes);
        assert_eq!(open(&path, &most(5)).unwrap(), 5);
        assert!(matches!(open(&path, &most(4)).unwrap_err().cause(), Error::Limit { .. }));
        assert!(open(folder.path(), &most(5)).unwrap_err().to_string().contains("is a folder"));
    }

    #[test]
    fn a_git_lfs_pointer_is_named() {
        let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
        let error = Source::new(&ImportOptions::new()).load(pointer, |_, _| Ok(())).unwrap_err();
        assert!(error.to_string().contains("Git LFS pointer"));
    }

    #[test]
    fn the_budget_adds_up_and_does_not_overflow() {
        let mut source = Source::new(&ImportOptions::new().limit(Limit::DecodedBytes, 100));
        assert!(source.spend("a", 15, 4).is_ok());
        assert!(source.spend("b", u64::MAX, 8).is_err());
        assert!(source.spend("c", 10, 4).is_ok());
        assert!(source.spend("d", 1, 1).unwrap_err().to_string().contains("--max-decoded-bytes"));
    }
}
