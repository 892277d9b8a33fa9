//! The files of a batch.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::import::Listing;
use crate::math::IndirectSort;

pub(super) struct Input {
    pub path: PathBuf,
    /// Within the folder that was given; just its name if the file itself was.
    pub relative: PathBuf,
}

/// What lies in the files and folders that were given, in order.
#[derive(Default)]
pub(super) struct Found {
    pub assets: Vec<Input>,
    /// Folders that cannot be read or hold no asset.
    pub failed: Vec<(PathBuf, Error)>,
    /// Assets in formats that are not read, each with an error that gives the remedy.
    pub foreign: Vec<(PathBuf, Error)>,
    /// Textures, buffers, notes and the like.
    pub others: Vec<PathBuf>,
}

/// Whether these stand for what may be more than one file.
pub(super) fn are_many(given: &[PathBuf]) -> bool {
    given.len() > 1 || given.iter().any(|path| path.is_dir())
}

pub(super) fn find(given: &[PathBuf]) -> Found {
    let mut found = Found::default();
    for path in given {
        let count = |found: &Found| found.assets.len() + found.failed.len();
        let before = count(&found);
        if path.is_dir() {
            found.search(path);
        } else {
            let relative = path.file_name().unwrap_or_default().into();
            found.assets.push(Input { path: path.clone(), relative });
        }
        if count(&found) == before {
            let error = Error::invalid("the folder", "holds no model, sprite or SVG");
            found.failed.push((path.clone(), error.in_file(path)));
        }
    }
    found
}

impl Found {
    /// Goes through a folder to any depth, in order of names.
    fn search(&mut self, root: &Path) {
        let mut pending = vec![PathBuf::new()];
        while let Some(within) = pending.pop() {
            let folder = root.join(&within);
            let mut entries: Vec<_> = match fs::read_dir(&folder).and_then(Iterator::collect) {
                Ok(entries) => entries,
                Err(error) => {
                    self.failed.push((folder.clone(), Error::io("read", folder, error)));
                    continue;
                }
            };
            entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
            entries.indirect_sort_by_key(fs::DirEntry::file_name);
            let at = pending.len();
            for entry in entries {
                let (path, relative) = (entry.path(), within.join(entry.file_name()));
                // A link to a folder is not followed, since it may lead back here.
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    pending.insert(at, relative);
                    continue;
                }
                match Listing::of(&path) {
                    Listing::Asset => self.assets.push(Input { path, relative }),
                    Listing::Foreign(format) => {
                        self.foreign.push((path.clone(), format.error().in_file(path)));
                    }
                    Listing::Other => self.others.push(path),
                }
            }
        }
    }
}
