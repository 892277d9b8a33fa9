//! The files of a batch.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::import::{Asset, ImportOptions, Source, is_asset};

pub(super) struct Input {
    pub path: PathBuf,
    /// Within the folder that was given; just its name if the file itself was.
    pub relative: PathBuf,
}

/// The file `given`, or the assets within that folder at any depth, in order of their names.
pub(super) fn find(given: &Path) -> Vec<Result<Input>> {
    if !given.is_dir() {
        let relative = given.file_name().unwrap_or_default().into();
        return vec![Ok(Input { path: given.to_owned(), relative })];
    }
    let (mut found, mut pending) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(within) = pending.pop() {
        let folder = given.join(&within);
        let mut entries: Vec<_> = match fs::read_dir(&folder).and_then(Iterator::collect) {
            Ok(entries) => entries,
            Err(error) => {
                found.push(Err(Error::io("read", folder, error)));
                continue;
            }
        };
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        entries.sort_by_key(fs::DirEntry::file_name);
        let at = pending.len();
        for entry in entries {
            let (path, relative) = (entry.path(), within.join(entry.file_name()));
            // A link to a folder is not followed, since it may lead back here.
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.insert(at, relative);
            } else if path.is_file() && is_asset(&path) {
                found.push(Ok(Input { path, relative }));
            }
        }
    }
    if found.is_empty() {
        found.push(Err(
            Error::invalid("the folder", "holds no model, sprite or SVG").in_file(given)
        ));
    }
    found
}

/// Every file that `inputs` depend on, so that an early output cannot replace a later input.
pub(super) fn dependencies(inputs: &[Result<Input>], options: &ImportOptions) -> Vec<PathBuf> {
    let files = |input: &Input| {
        let mut source = Source::new(options);
        // A bad file is reported when its turn comes.
        _ = source.open(&input.path, Asset::read);
        source.files
    };
    inputs.iter().flatten().flat_map(files).collect()
}
