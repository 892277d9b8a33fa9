//! From flags to an export.

use std::io::{IsTerminal, stdout};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::flags::Flags;
use super::interrupt;
use super::progress::Progress;
use crate::error::{Error, Result};
use crate::export::{Export, Format, Frames, Report};
use crate::import::Limit;

/// Where frames go, and which.
pub(super) struct Output<'a> {
    flags: &'a Flags,
    path: PathBuf,
    pub format: Format,
}

impl<'a> Output<'a> {
    /// Fails, as wrong usage, if the flags do not suit the format.
    pub fn new(flags: &'a Flags, path: &Path) -> Result<Self> {
        let output = Self { flags, path: path.to_owned(), format: Format::of(path)? };
        let several = [
            ("--frames", output.range().is_some_and(|range| range.end - range.start > 1)),
            ("--count", flags.get("count").is_some_and(|count: u64| count > 1)),
            ("--directions", flags.get("directions").is_some_and(|count: u32| count > 1)),
        ];
        if let Some((flag, _)) = several.iter().find(|(_, is_several)| *is_several)
            && output.format == Format::Png
        {
            let problem =
                "asks for several frames, and a PNG holds one; number them, as in f_%04d.png";
            return Err(Error::Usage(format!("{flag} {problem}")));
        }
        if flags.is_given("audio") && !output.format.is_video() {
            return Err(Error::Usage("--audio needs a video: write to an .mp4 or a .webm".into()));
        }
        if path == Path::new("-") && stdout().is_terminal() {
            let problem =
                "raw frames would garble the terminal; pipe them, or write to an .rgba file";
            return Err(Error::Usage(problem.into()));
        }
        Ok(output)
    }

    /// The frames that were asked for by number.
    pub fn range(&self) -> Option<Range<u64>> {
        self.flags.get("frames").or(self.flags.get("frame").map(|frame: u64| frame..frame + 1))
    }

    pub fn most_frames(&self) -> u64 {
        self.flags.get("max-output-frames").unwrap_or(1_000_000)
    }

    /// Sets up an export, which `run` finishes setting up and runs, with a progress bar.
    pub fn write(&self, run: impl FnOnce(Export) -> Result<Report>) -> Result<Report> {
        let flags = self.flags;
        let frames = self.range().map(Frames::Range).or(flags.get("count").map(Frames::Count));
        let most_side = flags.import_options().most(Limit::ImageSide);
        let mut progress = Progress::new(&self.path.to_string_lossy());
        let mut export = Export::new(&self.path)?
            .frames(frames.unwrap_or_default())
            .reverse(flags.is_given("reverse"))
            .looping(!flags.is_given("once"))
            .strict(flags.is_given("strict"))
            .motion_blur(flags.get("motion-blur").unwrap_or(1))
            .max_frames(self.most_frames())
            .max_side(most_side.try_into().unwrap_or(u32::MAX))
            .on_progress(move |done, total| progress.update(done, total));
        if let Some(threads) = flags.get::<u32>("threads") {
            export = export.threads(threads as usize);
        }
        if let Some(audio) = flags.get::<PathBuf>("audio") {
            export = export.audio(audio);
        }
        match self.path == Path::new("-") {
            // There is nothing to clear up, and a full pipe must not hold up Ctrl-C.
            true => run(export),
            false => interrupt::while_writing(|cancel| run(export.cancel(cancel))),
        }
    }
}
