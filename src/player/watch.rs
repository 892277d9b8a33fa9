//! Notices when files change, by looking at them now and then.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// What is compared of a file; `None` while it is missing.
type Stamp = Option<(u64, Option<SystemTime>)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|file| (file.len(), file.modified().ok()))
}

#[derive(Debug, Default)]
pub(super) struct Watcher {
    files: Vec<(PathBuf, Stamp)>,
    unsettled: bool,
}

impl Watcher {
    /// Watches these files from now on. One that was watched before keeps its last stamp, so that
    /// a save during a reload is not missed.
    pub fn watch(&mut self, paths: &[PathBuf]) {
        let known = |path: &PathBuf| self.files.iter().find(|(old, _)| old == path).cloned();
        let fresh = |path: &PathBuf| (path.clone(), stamp(path));
        self.files = paths.iter().map(|path| known(path).unwrap_or_else(|| fresh(path))).collect();
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Whether a file has changed and then stayed the same from one look to the next, so that a
    /// save in progress is not read.
    pub fn look(&mut self) -> bool {
        let mut changed = false;
        for (path, before) in &mut self.files {
            let now = stamp(path);
            changed |= std::mem::replace(before, now) != now;
        }
        std::mem::replace(&mut self.unsettled, changed) && !changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_reported_once_it_has_settled() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model.glb");
        std::fs::write(&path, "a").unwrap();
        let mut watcher = Watcher::default();
        watcher.watch(std::slice::from_ref(&path));
        assert!(!watcher.look());
        std::fs::remove_file(&path).unwrap();
        assert!(!watcher.look());
        std::fs::write(&path, "saved").unwrap();
        assert_eq!([(); 3].map(|()| watcher.look()), [false, true, false]);
    }
}
