//! Notices when any file that a piece may be made from is saved.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

/// The least time between two looks. A large project is looked at less often.
const LOOK_EVERY: Duration = Duration::from_millis(60);

type Stamps = BTreeMap<PathBuf, (u64, Option<SystemTime>)>;

pub(super) struct Sources {
    /// All that is in it counts, since a piece opens its sounds and models when it runs.
    project: PathBuf,
    /// What the compiler read from elsewhere.
    others: Vec<PathBuf>,
    stamps: Stamps,
    /// The last look found a change, and the save may still be under way.
    is_unsettled: bool,
    next_look: Instant,
}

impl Sources {
    pub fn new(project: PathBuf) -> Self {
        let mut stamps = Stamps::new();
        add_folder(&project, &mut stamps);
        Self { project, others: Vec::new(), stamps, is_unsettled: false, next_look: Instant::now() }
    }

    /// Watches the files that Cargo lists beside a program, such as those of a path dependency.
    pub fn add_those_of(&mut self, program: &Path) {
        let rule = fs::read_to_string(program.with_extension("d")).unwrap_or_default();
        let built = program.parent().unwrap_or(program);
        let mut listed = prerequisites(&rule);
        listed.retain(|path| !path.starts_with(built) && !self.stamps.contains_key(path));
        listed.iter().for_each(|path| add_file(path.clone(), &mut self.stamps));
        self.others.append(&mut listed);
    }

    /// Whether something has changed, and then stayed the same from one look to the next.
    pub fn have_changed(&mut self) -> bool {
        let start = Instant::now();
        if start < self.next_look {
            return false;
        }
        let mut stamps = Stamps::new();
        add_folder(&self.project, &mut stamps);
        self.others.iter().for_each(|path| add_file(path.clone(), &mut stamps));
        self.next_look = start + LOOK_EVERY.max(start.elapsed() * 10);
        let has_changed = std::mem::replace(&mut self.stamps, stamps) != self.stamps;
        std::mem::replace(&mut self.is_unsettled, has_changed) && !has_changed
    }
}

fn add_file(path: PathBuf, stamps: &mut Stamps) {
    if let Some(file) = path.metadata().ok().filter(fs::Metadata::is_file) {
        stamps.insert(path, (file.len(), file.modified().ok()));
    }
}

/// Leaves out hidden files, editors' backups, and what a build writes.
fn add_folder(folder: &Path, stamps: &mut Stamps) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (name, path) = (entry.file_name(), entry.path());
        let name = name.to_string_lossy();
        if name.starts_with(['.', '#']) || name.ends_with('~') || name == "Cargo.lock" {
            continue;
        }
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            add_file(path, stamps);
        } else if name != "target" && !path.join("CACHEDIR.TAG").exists() {
            add_folder(&path, stamps);
        }
    }
}

/// The files after the colon of a Makefile's rule, in which a space within a name is escaped.
pub(in crate::cli) fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let files = rule.split_once(": ").map_or("", |(_, files)| files).replace("\\ ", "\0");
    files.split_whitespace().map(|file| file.replace('\0', " ").into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_assets_and_dependencies_count_and_nothing_else_does() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap())
                .and_then(|()| fs::write(path, text))
                .unwrap();
        };
        write("the library/lib.rs", "");
        write(
            "piece/target/piece.d",
            &format!("piece: {}/the\\ library/lib.rs\n", root.path().display()),
        );
        let mut sources = Sources::new(root.path().join("piece"));
        sources.add_those_of(&root.path().join("piece/target/piece"));
        let mut looks = |name| {
            write(name, "saved");
            [(); 3].map(|()| {
                sources.next_look = Instant::now();
                sources.have_changed()
            })
        };
        for name in ["piece/src/main.rs", "piece/sounds/voice.wav", "the library/lib.rs"] {
            assert_eq!(looks(name), [false, true, false], "{name}");
        }
        for name in
            ["piece/target/piece", "piece/src/.main.rs.swp", "piece/main.rs~", "piece/Cargo.lock"]
        {
            assert_eq!(looks(name), [false; 3], "{name}");
        }
    }
}
