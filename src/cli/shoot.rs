//! From an asset's clips to frames: the engines for each clip and direction, and their timing.

use std::ops::Range;
use std::path::PathBuf;

use super::flags::Flags;
use super::output::Output;
use crate::engine::Engine;
use crate::error::{Result, Warning};
use crate::export::{Format, Frames, View};
use crate::graphics::Cels;
use crate::import::{Asset, Content, Framing, Preview};
use crate::math::turns;
use crate::time::{FrameRate, Time};

/// What a clip is called in an output.
pub(super) enum Label {
    /// No clip is chosen.
    None,
    One(String),
    /// One of several in a sheet.
    Among(String),
}

/// What an output's format decides about the stage. Outputs that agree in it are written together.
#[derive(Clone, Copy, PartialEq)]
struct Treatment {
    /// Whether each cel of a sprite is one frame.
    frame_a_cel: bool,
    /// Whether that frame lasts as long as its cel.
    own_durations: bool,
    /// Whether the camera is fitted to the first frame alone.
    fits_frame: bool,
}

type Warn<'a> = &'a mut dyn FnMut(&[Warning]) -> Result<()>;

pub(super) struct Shoot<'a> {
    flags: &'a Flags,
    asset: &'a Asset,
    /// The camera that takes in all the clips, once it has been worked out.
    shared_framing: Option<Framing>,
}

impl<'a> Shoot<'a> {
    pub fn new(flags: &'a Flags, asset: &'a Asset) -> Self {
        Self { flags, asset, shared_framing: None }
    }

    fn treatment(&self, format: Format) -> Treatment {
        let Self { flags, asset, .. } = self;
        let is_timed = ["fps", "count", "motion-blur"].iter().any(|name| flags.is_given(name));
        let frame_a_cel =
            matches!(asset.content, Content::Sprite(_)) && !is_timed && !format.is_video();
        Treatment {
            frame_a_cel,
            own_durations: frame_a_cel && format.has_durations(),
            fits_frame: flags.get::<String>("fit").is_some_and(|fit| fit == "frame")
                && (format.is_still() || flags.is_given("frame")),
        }
    }

    /// Gathers the outputs that can be written in one go.
    pub fn group(&self, outputs: Vec<(PathBuf, Format)>) -> Vec<Vec<(PathBuf, Format)>> {
        let mut groups: Vec<Vec<(PathBuf, Format)>> = Vec::new();
        for output in outputs {
            let treatment = self.treatment(output.1);
            match groups.iter_mut().find(|group| self.treatment(group[0].1) == treatment) {
                Some(group) => group.push(output),
                None => groups.push(vec![output]),
            }
        }
        groups
    }

    /// Writes each clip from each direction to one group of outputs, and gives the files.
    pub fn write(
        &mut self,
        output: &Output<'_>,
        clips: &[(Label, Preview)],
        warn: Warn<'_>,
    ) -> Result<Vec<PathBuf>> {
        let (flags, treatment) = (self.flags, self.treatment(output.formats()[0]));
        let directions = flags.get::<u32>("directions").filter(|_| self.asset.model().is_some());
        // A still beside other outputs shows their first frame.
        let shown = if output.is_still() { 1 } else { directions.unwrap_or(1) };
        let (mut views, mut is_still, mut layout) = (Vec::new(), true, Default::default());
        for (label, preview) in clips {
            let mut preview = self.adapted(preview, treatment);
            for direction in 0..shown {
                preview.direction = directions.map(|count| turns(direction as f32 / count as f32));
                let shot = preview.shot(self.asset)?;
                warn(&shot.warnings)?;
                preview.framing = shot.framing;
                if preview.fits_all_clips() {
                    self.shared_framing = shot.framing;
                }
                (is_still, layout) = (is_still && shot.is_still, shot.layout);
                let degrees = directions.map(|count| (direction * 3600 / count) as f32 / 10.0);
                let name = match (label, degrees) {
                    (Label::Among(clip), Some(degrees)) => Some(format!("{clip}_{degrees}")),
                    (_, Some(degrees)) => Some(degrees.to_string()),
                    (Label::One(clip) | Label::Among(clip), None) => Some(clip.clone()),
                    (Label::None, None) => None,
                };
                let frames = self.cels(&shot.cels, output).filter(|_| treatment.own_durations);
                let mut engine = Engine::new(shot.stage)?;
                engine.set_looping(!flags.is_given("once"));
                views.push((name, engine, frames));
            }
        }
        let is_whole = matches!(clips, [(Label::None, _)]) && treatment.frame_a_cel;
        let tags = if is_whole { self.tags(output, warn)? } else { Vec::new() };
        let report = output.write(|export| {
            let mut export =
                tags.into_iter().fold(export, |export, (name, cels)| export.tag(name, cels));
            (export.is_still, export.pixels_per_unit) = (is_still, layout.pixels_per_unit);
            export = layout.pivot.into_iter().fold(export, |export, at| export.pivot(at.x, at.y));
            let view = views.iter_mut().map(|(name, engine, frames)| View {
                name: name.take(),
                engine,
                frames: frames.take(),
            });
            export.protect(self.asset.files()).run_all(&mut view.collect::<Vec<_>>())
        })?;
        warn(report.warnings())?;
        Ok(report.files().to_vec())
    }

    fn adapted(&self, preview: &Preview, treatment: Treatment) -> Preview {
        let mut preview = preview.clone();
        if treatment.fits_frame && !preview.fits_all_clips() {
            let frame = Output::range(self.flags).map_or(0, |range| range.start);
            preview = preview
                .fit_moment(self.flags.get::<FrameRate>("fps").unwrap_or_default().time_of(frame));
        }
        (preview.frame_a_cel, preview.plays_once) =
            (treatment.frame_a_cel, self.flags.is_given("once"));
        preview.framing = self.shared_framing.filter(|_| preview.fits_all_clips());
        preview
    }

    /// The frames of a sprite, each with its cel's duration.
    fn cels(&self, durations: &[Time], output: &Output<'_>) -> Option<Frames> {
        let count = durations.len() as u64;
        let range = Output::range(self.flags).unwrap_or(0..count);
        if count == 0 || range.end - range.start > output.most_frames() {
            return None;
        }
        let is_once = self.flags.is_given("once");
        let steps = range.map(|frame| if is_once { frame.min(count - 1) } else { frame % count });
        let cels = steps.map(|step| (FrameRate::default().time_of(step), durations[step as usize]));
        Some(Frames::Cels(cels.collect()))
    }

    /// The tags that a sheet of all a sprite's cels takes over from it, with their cels.
    fn tags(&self, output: &Output<'_>, warn: Warn<'_>) -> Result<Vec<(&'a str, Range<u64>)>> {
        let Content::Sprite(sprite) = &self.asset.content else { return Ok(Vec::new()) };
        let changes = ["frame", "frames", "reverse", "max-duration"];
        if !output.formats().contains(&Format::Sheet)
            || changes.iter().any(|flag| self.flags.is_given(flag))
        {
            return Ok(Vec::new());
        }
        let mut tags = Vec::new();
        for tag in sprite.tags() {
            let first = tag.cels().next().unwrap_or(0);
            let span = first..first + tag.cels().len();
            if tag.cels().eq(span.clone()) {
                tags.push((tag.name(), span.start as u64..span.end as u64));
            } else {
                let problem =
                    "does not run straight forward, so it is left out; --all-clips writes it";
                warn(&[Warning::new(format!("the tag \"{}\" {problem}", tag.name()))])?;
            }
        }
        Ok(tags)
    }
}
