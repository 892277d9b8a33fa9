//! From flags to an export.

use std::collections::HashSet;
use std::io::{IsTerminal, stdout};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::flags::Flags;
use super::progress::Progress;
use super::{console, interrupt};
use crate::error::{Error, Result};
use crate::export::{Export, Format, Frames, Report};
use crate::import::Limit;
use crate::time::Time;

/// The name of standard output.
pub(super) const STDOUT: &str = "-";

/// Where frames go, and which: one or more files that are written in one go.
pub(super) struct Output<'a> {
    flags: &'a Flags,
    paths: Vec<(PathBuf, Format)>,
    threads: Option<u32>,
}

impl<'a> Output<'a> {
    /// Gives each of a run's outputs with its format. Fails, as wrong usage, if a flag suits none.
    pub fn check(flags: &Flags, paths: &[PathBuf]) -> Result<Vec<(PathBuf, Format)>> {
        let outputs = paths.iter().map(|path| Ok((path.clone(), Format::of(path)?)));
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        let any = |test: fn(Format) -> bool| outputs.iter().any(|&(_, format)| test(format));
        let several = [
            ("--frames", Self::range(flags).is_some_and(|range| range.end - range.start > 1)),
            ("--count", flags.get("count").is_some_and(|count: u64| count > 1)),
            ("--directions", flags.get("directions").is_some_and(|count: u32| count > 1)),
        ];
        let several = several.iter().find(|(_, is_several)| *is_several);
        let (mut names, report) = (HashSet::new(), flags.get::<PathBuf>("report"));
        let mut files = outputs.iter().flat_map(|(path, format)| format.files(path)).chain(report);
        let is_jpeg = |format| matches!(format, Format::Jpeg | Format::JpegSequence);
        let problem = if let Some((flag, _)) = several.filter(|_| !any(|format| !format.is_still()))
        {
            format!(
                "{flag} asks for several frames, and a PNG or a JPEG holds one; number them, as in f_%04d.png"
            )
        } else if let Some(twice) = files.find(|file| !names.insert(file.clone())) {
            format!("two outputs would both write {}", console::shown(&twice))
        } else if flags.is_given("audio") && !any(Format::has_sound) {
            "--audio needs a video or a WAV: write to an .mp4, a .webm, a .mov or a .wav".into()
        } else if flags.is_given("quality") && !any(is_jpeg) {
            "--quality needs a JPEG: write to a .jpg".into()
        } else if paths.iter().any(|path| path == Path::new(STDOUT)) && stdout().is_terminal() {
            "raw frames would garble the terminal; pipe them, or write to an .rgba file".into()
        } else {
            return Ok(outputs);
        };
        Err(Error::Usage(problem))
    }

    /// The frames that were asked for by number.
    pub fn range(flags: &Flags) -> Option<Range<u64>> {
        flags.get("frames").or(flags.get("frame").map(|frame: u64| frame..frame + 1))
    }

    /// Some of the outputs that [`check`](Self::check) has passed: at least one.
    pub fn new(flags: &'a Flags, paths: Vec<(PathBuf, Format)>) -> Self {
        Self { flags, paths, threads: flags.get("threads") }
    }

    /// With a share of the run's threads, if that is given.
    pub fn threads(self, threads: Option<u32>) -> Self {
        Self { threads: threads.or(self.threads), ..self }
    }

    pub fn formats(&self) -> Vec<Format> {
        self.paths.iter().map(|&(_, format)| format).collect()
    }

    /// Whether each file holds only one frame.
    pub fn is_still(&self) -> bool {
        self.formats().into_iter().all(Format::is_still)
    }

    pub fn most_frames(&self) -> u64 {
        self.flags.get("max-output-frames").unwrap_or(1_000_000)
    }

    fn frames(&self) -> Frames {
        match (Self::range(self.flags), self.flags.get("count")) {
            (Some(range), _) if self.is_still() => Frames::Range(range.start..range.start + 1),
            (Some(range), _) => Frames::Range(range),
            (None, Some(count)) if !self.is_still() => Frames::Count(count),
            (None, _) => Frames::All,
        }
    }

    /// Sets up an export, which `run` finishes setting up and runs, with a progress bar.
    pub fn write(&self, run: impl FnOnce(Export) -> Result<Report>) -> Result<Report> {
        /// However little a file may decode to, a picture of the usual sizes can be drawn.
        const LEAST_DRAW_BYTES: u64 = 256 << 20;
        let (flags, first, limits) = (self.flags, &self.paths[0].0, self.flags.import_options());
        let most_bytes = limits.most(Limit::DecodedBytes).max(LEAST_DRAW_BYTES);
        let mut progress = Progress::new(&first.to_string_lossy());
        let mut export = (self.paths[1..].iter())
            .try_fold(Export::new(first)?, |export, (path, _)| export.also(path))?
            .frames(self.frames())
            .reverse(flags.is_given("reverse"))
            .looping(!flags.is_given("once"))
            .strict(flags.is_given("strict"))
            .motion_blur(flags.get("motion-blur").unwrap_or(1))
            .threads(self.threads.unwrap_or(0) as usize)
            .max_frames(self.most_frames())
            .max_side(limits.most(Limit::ImageSide).try_into().unwrap_or(u32::MAX))
            .max_bytes(flags.get("max-draw-bytes").unwrap_or(most_bytes))
            .on_progress(move |done, total| progress.update(done, total));
        if let Some(quality) = flags.get("quality") {
            export = export.quality(quality);
        }
        if let Some(duration) = flags.get::<Time>("hold") {
            export = export.hold(duration);
        }
        if self.formats().into_iter().any(Format::has_sound) {
            export = flags.all::<PathBuf>("audio").into_iter().fold(export, Export::audio);
        }
        match self.paths.len() == 1 && first == Path::new(STDOUT) {
            // There is nothing to clear up, and a full pipe must not hold up Ctrl-C.
            true => run(export),
            false => interrupt::while_writing(|cancel| run(export.cancel(cancel))),
        }
    }
}
