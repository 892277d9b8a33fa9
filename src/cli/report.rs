//! `--report`: what became of each input, as JSON.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::claims::Claims;
use super::console;
use super::job::Claim;
use super::output::STDOUT;
use crate::error::{Error, Result};
use crate::export::{check_writable, write_whole};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Status {
    /// The run was interrupted first.
    #[default]
    Pending,
    Done,
    Skipped,
    Failed,
    TimedOut,
    Unsupported,
}

#[derive(Default)]
pub(super) struct Record {
    pub file: PathBuf,
    pub status: Status,
    pub clip: Option<String>,
    pub outputs: Vec<Value>,
    pub warnings: Vec<String>,
    pub errors: Vec<String>,
    pub time: Duration,
}

impl Record {
    pub fn new(file: &Path) -> Self {
        Self { file: file.to_owned(), ..Self::default() }
    }

    /// Its status if nothing has gone wrong.
    pub fn success(&self) -> Status {
        let is_skipped = |output: &Value| output["skipped"] == true;
        let is_idle = !self.outputs.is_empty() && self.outputs.iter().all(is_skipped);
        if is_idle { Status::Skipped } else { Status::Done }
    }

    pub fn fail(&mut self, errors: Vec<String>) {
        self.errors.extend(errors);
        if !self.errors.is_empty() {
            self.status = Status::Failed;
        }
    }

    fn to_json(&self) -> Value {
        json!({
            "file": self.file.to_string_lossy(),
            "status": match self.status {
                Status::Pending => "pending",
                Status::Done => "done",
                Status::Skipped => "skipped",
                Status::Failed => "failed",
                Status::TimedOut => "timed_out",
                Status::Unsupported => "unsupported",
            },
            "clip": self.clip,
            "outputs": self.outputs,
            "warnings": self.warnings,
            "error": (!self.errors.is_empty()).then(|| self.errors.join("\n")),
            "seconds": self.time.as_millis() as f64 / 1000.0,
        })
    }
}

pub(super) struct ReportFile {
    path: PathBuf,
    /// The files of the folders that are no asset, and that no asset refers to.
    passed_over: Vec<PathBuf>,
    /// By file, what the run that is being resumed said.
    earlier: HashMap<String, Value>,
}

impl ReportFile {
    /// Fails now, and not after the work, if the report cannot be written.
    pub fn new(
        path: PathBuf,
        mut others: Vec<PathBuf>,
        resumes: bool,
        claims: &mut Claims,
    ) -> Result<Self> {
        if claims.claim(&path) == Claim::Input {
            let what = format!("the report {}", console::shown(&path));
            return Err(Error::invalid(
                what,
                "would overwrite one of the inputs; choose another name",
            ));
        }
        if path != Path::new(STDOUT) {
            let folder = path.parent().unwrap_or(&path);
            std::fs::create_dir_all(folder).map_err(|error| Error::io("create", folder, error))?;
            check_writable(&path)?;
        }
        let old =
            resumes.then(|| serde_json::from_slice::<Value>(&std::fs::read(&path).ok()?).ok());
        let old = old.flatten().unwrap_or_default();
        let entries = old["inputs"].as_array().into_iter().flatten();
        let earlier =
            entries.filter_map(|entry| Some((entry["file"].as_str()?.to_owned(), entry.clone())));
        others.retain(|file| !claims.is_input(file));
        Ok(Self { earlier: earlier.collect(), passed_over: others, path })
    }

    pub fn write(&self, records: &[Record]) -> Result<()> {
        let entry = |record: &Record| {
            let mut entry = record.to_json();
            // A file that is skipped may not have been opened, and what was said of it still holds.
            let earlier = self.earlier.get(&*record.file.to_string_lossy());
            if let Some(earlier) =
                earlier.filter(|_| matches!(record.status, Status::Skipped | Status::Pending))
            {
                ["clip", "warnings"].into_iter().for_each(|key| entry[key] = earlier[key].clone());
                let outputs = entry["outputs"].as_array_mut().into_iter().flatten();
                for (output, old) in
                    outputs.zip(earlier["outputs"].as_array().into_iter().flatten())
                {
                    if output["file"] == old["file"] {
                        output["clip"] = old["clip"].clone();
                    }
                }
            }
            entry
        };
        let report = json!({
            "kinora": env!("CARGO_PKG_VERSION"),
            "inputs": records.iter().map(entry).collect::<Value>(),
            "passed_over": self.passed_over.iter().map(|file| file.to_string_lossy()).collect::<Value>(),
        });
        match self.path == Path::new(STDOUT) {
            true => console::print_json(&report),
            false => write_whole(&self.path, format!("{report:#}\n").as_bytes()),
        }
    }
}
