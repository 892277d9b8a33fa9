//! What `kinora render` does with one file: which clips go to which outputs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::console::{self, Warner};
use super::flags::Flags;
use super::inputs::{self, Input};
use super::output::Output;
use super::shoot::{Label, Shoot};
use super::subject;
use super::template::{Template, safe};
use crate::error::{Error, Result, Warning};
use crate::export::{Format, Numbered};
use crate::import::{Asset, Preview};

/// Whoever has given a job its file, and knows of the other files.
pub(super) trait Supervisor {
    /// Asks for an output's name.
    fn claim(&mut self, output: &Path) -> Claim;
    fn note(&mut self, note: Note);
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claim {
    Granted,
    /// Another file's output has the name.
    Taken,
    /// Some file of the batch is read from there.
    Input,
}

/// Something to tell about the file in hand.
pub(super) enum Note {
    Warning(String),
    Hint(String),
    /// The clip that plays.
    Clip(String),
    /// An item of the report's `outputs`.
    Output(Value),
}

/// The settings that every file shares.
pub(super) struct Job<'a> {
    pub flags: &'a Flags,
    pub templates: Vec<Template>,
    preview: Preview,
}

impl<'a> Job<'a> {
    /// Fails if the flags do not fit together.
    pub fn new(flags: &'a Flags, outputs: Vec<PathBuf>) -> Result<Self> {
        Output::check(flags, &outputs)?;
        let (files, clips) = (inputs::are_many(&flags.all("file")), flags.is_given("all-clips"));
        let templates = outputs.into_iter().map(|path| Template::new(path, files, clips));
        Ok(Self {
            flags,
            templates: templates.collect::<Result<_>>()?,
            preview: subject::preview(flags)?,
        })
    }

    /// Renders a file, and gives the errors of whatever failed.
    pub fn run(
        &self,
        input: &Input,
        threads: Option<u32>,
        supervisor: &mut dyn Supervisor,
    ) -> Vec<Error> {
        let warner = Warner::new(Some(&input.path), self.flags.is_given("strict"));
        let mut task = Task { job: self, input, threads, supervisor, warner, errors: Vec::new() };
        let result = task.run();
        task.errors.into_iter().chain(result.err()).collect()
    }
}

/// A job on one file.
struct Task<'a> {
    job: &'a Job<'a>,
    input: &'a Input,
    threads: Option<u32>,
    supervisor: &'a mut dyn Supervisor,
    warner: Warner,
    errors: Vec<Error>,
}

impl Task<'_> {
    fn run(&mut self) -> Result<()> {
        let Job { flags, templates, preview } = self.job;
        // A run that is resumed need not even open the files that are done.
        let is_done =
            |t: &Template| !t.has_clip() && self.is_done(&t.fill(&self.input.relative, ""));
        if templates.iter().all(is_done) {
            return self.claim(templates.iter(), "").map(drop);
        }
        let asset = super::borrowed_clips::open(&self.input.path, flags)?;
        self.warn(asset.warnings())?;
        let (labels, mut shoot) = (labels(&asset), Shoot::new(flags, &asset));
        if !flags.is_given("all-clips") || labels.is_empty() {
            let chosen = preview.clips_of(&asset)?;
            subject::hint(&asset, flags, &chosen)
                .into_iter()
                .for_each(|hint| self.supervisor.note(Note::Hint(hint)));
            let label = match chosen[..] {
                [_, _, ..] if chosen.len() == labels.len() => Some("all".into()),
                _ => chosen.iter().map(|&clip| labels[clip].clone()).reduce(|a, b| a + "+" + &b),
            };
            if !chosen.is_empty() {
                self.supervisor.note(Note::Clip(subject::clip_names(&asset, &chosen)));
            }
            let label = label.map_or(Label::None, Label::One);
            self.write(&mut shoot, templates.iter(), &[(label, preview.clone())]);
            return Ok(());
        }
        let clip = |index: usize| preview.clone().clip(index);
        for (index, label) in labels.iter().enumerate() {
            let own = templates.iter().filter(|template| template.has_clip());
            self.write(&mut shoot, own, &[(Label::One(label.clone()), clip(index))]);
        }
        let all = labels.into_iter().zip(0..);
        let all: Vec<_> =
            all.map(|(label, at)| (Label::Among(label), clip(at).fit_all_clips())).collect();
        self.write(&mut shoot, templates.iter().filter(|template| !template.has_clip()), &all);
        Ok(())
    }

    /// Writes `clips`, one after another, to each template's output. A failure is kept for later.
    fn write<'t>(
        &mut self,
        shoot: &mut Shoot<'_>,
        templates: impl Iterator<Item = &'t Template>,
        clips: &[(Label, Preview)],
    ) {
        let label = if let Label::One(label) = &clips[0].0 { label } else { "" };
        let paths = match self.claim(templates, label) {
            Ok(paths) => paths,
            Err(error) => return self.errors.push(error),
        };
        for paths in shoot.group(paths) {
            let output = Output::new(self.job.flags, paths).threads(self.threads);
            match shoot.write(&output, clips, &mut |warnings| self.warn(warnings)) {
                Ok(files) => files.iter().for_each(|file| self.list(file, label, false)),
                Err(error @ (Error::Io { .. } | Error::Strict(_))) => self.errors.push(error),
                Err(error) => self.errors.push(error.in_file(&self.input.path)),
            }
        }
    }

    /// The outputs that are yet to be written, once their names are known to be free and their
    /// folders exist.
    fn claim<'t>(
        &mut self,
        templates: impl Iterator<Item = &'t Template>,
        label: &str,
    ) -> Result<Vec<(PathBuf, Format)>> {
        let mut paths = Vec::new();
        for template in templates {
            let path =
                template.fill(&self.input.relative, if label.is_empty() { "all" } else { label });
            let is_done = self.is_done(&path);
            for file in template.format.files(&path) {
                let problem = match self.supervisor.claim(&file) {
                    Claim::Taken => "is another file's too; tell them apart with {path} or {ext}",
                    Claim::Input if !is_done => {
                        "would overwrite one of the inputs; choose another name"
                    }
                    _ if is_done => {
                        self.list(&file, label, true);
                        continue;
                    }
                    _ => continue,
                };
                let what = format!("its output {}", console::shown(&file));
                return Err(Error::invalid(what, problem).in_file(&self.input.path));
            }
            if let Some(folder) = path.parent().filter(|_| template.has_fields()) {
                std::fs::create_dir_all(folder)
                    .map_err(|error| Error::io("create", folder, error))?;
            }
            paths.extend((!is_done).then_some((path, template.format)));
        }
        Ok(paths)
    }

    /// Whether `--skip-existing` passes over an output. All its files appear at once, so one tells.
    fn is_done(&self, path: &Path) -> bool {
        let flags = self.job.flags;
        let first = Output::range(flags)
            .filter(|_| !flags.is_given("reverse"))
            .map_or(0, |range| range.start);
        let pattern =
            Numbered::parse(path).filter(|_| Format::of(path).is_ok_and(Format::is_sequence));
        flags.is_given("skip-existing")
            && pattern.map_or(path.into(), |name| name.path(first)).is_file()
    }

    fn list(&mut self, file: &Path, label: &str, is_skipped: bool) {
        self.supervisor.note(Note::Output(json!({
            "file": file.to_string_lossy(),
            "clip": (!label.is_empty()).then_some(label),
            "bytes": file.metadata().ok().map(|file| file.len()),
            "skipped": is_skipped,
        })));
    }

    fn warn(&mut self, warnings: &[Warning]) -> Result<()> {
        for warning in self.warner.unseen(warnings)? {
            self.supervisor.note(Note::Warning(warning.to_string()));
        }
        Ok(())
    }
}

/// A name for each clip that no other has, even where case is ignored.
fn labels(asset: &Asset) -> Vec<String> {
    let mut seen = HashSet::new();
    let label = |(index, (name, _)): (usize, (Option<&str>, _))| {
        let mut label = name.filter(|name| !name.is_empty()).map_or(index.to_string(), safe);
        while !seen.insert(label.to_lowercase()) {
            label = format!("{index}-{label}");
        }
        label
    };
    asset.clips().into_iter().enumerate().map(label).collect()
}
