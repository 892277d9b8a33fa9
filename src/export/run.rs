//! Plans an export: which outputs can share their frames, and when the files get their names.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::pass::Pass;
use super::schedule::Schedule;
use super::staging::Staged;
use super::{Export, Format, Frames, Report, slides, sound};
use crate::engine::Engine;
use crate::error::{Error, Escaped, Result, ensure_finite};
use crate::render::check_size;

const MOST_SAMPLES: u32 = 256;

/// One of the engines that are written one after another.
pub(crate) struct View<'a> {
    /// Its tag in a sprite sheet.
    pub name: Option<String>,
    pub engine: &'a mut Engine,
    /// In place of the export's own.
    pub frames: Option<Frames>,
}

/// Runs a user's code, and makes an error of a panic.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Error::Panicked(text.unwrap_or("it gave no message").to_owned()))
    })
}

impl Export<'_> {
    /// Writes every view to every output. There is at least one view.
    pub(crate) fn run_all(mut self, views: &mut [View<'_>]) -> Result<Report> {
        self.check(views)?;
        let sounds = views.iter().flat_map(|view| sound::files_of(view.engine.stage()));
        self = self.protect(sounds);
        let passes = guarded(|| self.plan(views))?;
        let mut report = Report { frames: 0, files: Vec::new(), warnings: Vec::new() };
        let (total, mut staged) = (passes.iter().map(Pass::frames).sum(), Vec::new());
        for pass in &passes {
            guarded(|| slides::set_waits(views, pass.shows_waits(), self.rate))?;
            let written = pass.write(&mut self, views, report.frames..total, &mut report.warnings);
            // An interrupt reaches ffmpeg too, so whatever failed then failed because of it.
            super::encoder::check_cancel(self.cancel.as_deref())?;
            staged.extend(written?);
            report.frames += pass.frames();
        }
        guarded(|| slides::set_waits(views, false, None))?;
        report.files = staged.into_iter().map(Staged::commit).collect::<Result<_>>()?;
        Ok(report)
    }

    fn check(&self, views: &[View<'_>]) -> Result<()> {
        let shape = |view: &View<'_>| (view.engine.stage().size(), view.engine.frame_rate());
        let (size, _) = shape(&views[0]);
        if let Some(other) = views.iter().find(|view| shape(view) != shape(&views[0])) {
            let what = format!("the view \"{}\"", Escaped(other.name.as_deref().unwrap_or("")));
            return Err(Error::invalid(what, "differs from the first in size or rate"));
        }
        let (found, limit) = (u64::from(size[0].max(size[1])), u64::from(self.max_side));
        if found > limit {
            let what = "the side of a frame".into();
            return Err(Error::Limit { what, found, limit, flag: "--max-image-side" });
        }
        check_size(size)?;
        ensure_finite("the background", &self.background.to_array())?;
        ensure_finite("the pivot", &self.pivot.unwrap_or_default())?;
        self.hold.checked("how long a still is held")?;
        let (samples, quality) = (self.samples, self.quality);
        let mut names = HashSet::new();
        let mut files = self.outputs.iter().flat_map(|(path, format)| format.files(path));
        let problem = if !(1..=MOST_SAMPLES).contains(&samples) {
            format!("motion blur takes 1 to {MOST_SAMPLES} samples, not {samples}")
        } else if !(1..=100).contains(&quality) {
            format!("a JPEG's quality is 1 to 100, not {quality}")
        } else if !self.audio.is_empty() && !self.formats().any(Format::has_sound) {
            "only MP4, WebM, MOV, WAV and HTML can hold sound".into()
        } else if let Some(twice) = files.find(|file| !names.insert(file.clone())) {
            format!("two outputs would both write {}", Escaped(&twice.to_string_lossy()))
        } else {
            return Ok(());
        };
        Err(Error::Usage(problem))
    }

    fn formats(&self) -> impl Iterator<Item = Format> {
        self.outputs.iter().map(|&(_, format)| format)
    }

    /// Makes the engines ready, and gathers the outputs that have the same frames into passes.
    fn plan(&self, views: &mut [View<'_>]) -> Result<Vec<Pass>> {
        views.iter_mut().try_for_each(|view| view.engine.revise(|stage| stage.skip_waits(true)))?;
        let has_animation = !self.formats().all(Format::is_still);
        let mut passes: Vec<Pass> = Vec::new();
        for (path, format) in &self.outputs {
            slides::set_waits(views, format.shows_waits(), self.rate)?;
            // A still beside an animation shows the animation's first frame.
            let is_first_only = format.is_still() && has_animation;
            let count = if is_first_only { 1 } else { views.len() };
            let schedule = |view: &mut View<'_>| {
                let frames = view.frames.as_ref().unwrap_or(&self.frames);
                let frames = if is_first_only { &frames.first() } else { frames };
                let schedule = Schedule::new(self, *format, frames, view.engine, count as u64)?;
                if *format != Format::Pdf || !matches!(frames, Frames::All | Frames::Range(_)) {
                    return Ok(schedule);
                }
                let pages = slides::among(&schedule, view.engine)?;
                Schedule::new(self, *format, &pages, view.engine, count as u64)
            };
            let schedules = views[..count].iter_mut().map(schedule).collect::<Result<Vec<_>>>()?;
            self.check_count(*format, &schedules)?;
            let output = (path.clone(), *format);
            let is_drawn = |pass: &&mut Pass| {
                !pass.is_pictureless()
                    && !format.is_pictureless()
                    && pass.shows_waits() == format.shows_waits()
            };
            match passes.iter_mut().filter(is_drawn).find(|pass| pass.schedules == schedules) {
                Some(pass) => pass.outputs.push(output),
                None => passes.push(Pass { schedules, outputs: vec![output] }),
            }
        }
        Ok(passes)
    }

    fn check_count(&self, format: Format, schedules: &[Schedule]) -> Result<()> {
        let found: u64 = schedules.iter().map(|schedule| schedule.count).sum();
        Schedule::check_count(found, self.max_frames)?;
        let rates_differ = || schedules.iter().any(|s| s.video_rate() != schedules[0].video_rate());
        let problem = if format.is_still() && found > 1 {
            "a PNG or a JPEG holds one frame; for a file each, put %04d in its name"
        } else if format.is_video() && rates_differ() {
            "a video's frames are all as long, so its views cannot have a count and differ in length"
        } else {
            return Ok(());
        };
        Err(Error::Usage(problem.into()))
    }
}
