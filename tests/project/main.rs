//! The project's own rules: the order of modules, the manual and the licences.

mod licences;
mod manual;
mod modules;

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap().replace("\r\n", "\n")
}

/// The files with this ending at any depth within a folder, relative to the project's root.
fn files(folder: impl AsRef<Path>, ending: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(root().join(&folder)).unwrap().map(Result::unwrap) {
        let path = folder.as_ref().join(entry.file_name());
        if entry.path().is_dir() {
            found.extend(files(path, ending));
        } else if path.extension().is_some_and(|own| own == ending) {
            found.push(path);
        }
    }
    found
}
