//! Keeps a batch's outputs from replacing each other, or any file that the batch reads.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::job::Claim;
use crate::export::{Format, Numbered};

pub(super) struct Claims {
    /// With their links resolved.
    inputs: HashSet<PathBuf>,
    outputs: HashSet<PathBuf>,
}

impl Claims {
    pub fn new(inputs: impl Iterator<Item = PathBuf>) -> Self {
        Self {
            inputs: inputs.flat_map(|path| path.canonicalize()).collect(),
            outputs: HashSet::new(),
        }
    }

    pub fn is_input(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| self.inputs.contains(&real))
    }

    /// Takes the name of a file, or of a numbered sequence.
    pub fn claim(&mut self, output: &Path) -> Claim {
        let is_sequence = Format::of(output).is_ok_and(Format::is_sequence);
        let replaces_input = match Numbered::parse(output).filter(|_| is_sequence) {
            None => self.is_input(output),
            Some(pattern) => {
                let folder = Path::new(".").join(output).parent().map(Path::canonicalize);
                let folder = folder.and_then(Result::ok);
                let beside = self.inputs.iter().filter(|input| input.parent() == folder.as_deref());
                beside
                    .filter_map(|input| input.file_name()?.to_str())
                    .any(|name| pattern.fits(name))
            }
        };
        match self.outputs.insert(output.to_owned()) {
            false => Claim::Taken,
            true if replaces_input => Claim::Input,
            true => Claim::Granted,
        }
    }
}
