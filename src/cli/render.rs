//! `kinora render`.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;

use super::console::{self, Warner};
use super::flags::Flags;
use super::inputs::{self, Input};
use super::output::Output;
use super::subject;
use super::template::{Template, safe};
use crate::engine::Engine;
use crate::error::{Error, Result, Warning};
use crate::export::{Export, Format, Frames};
use crate::graphics::Cels;
use crate::import::{Asset, Content, Preview, Shot};
use crate::math::turns;
use crate::time::FrameRate;

pub(super) fn render(flags: &Flags) -> Result<()> {
    render_to(flags, flags.get("output").unwrap_or_default())
}

pub(super) fn render_to(flags: &Flags, out: PathBuf) -> Result<()> {
    super::interrupt::listen();
    let given = flags.all::<PathBuf>("file");
    let has_files = given.len() > 1 || given.iter().any(|path| path.is_dir());
    let is_batch = has_files || flags.is_given("all-clips");
    Output::new(flags, &out)?;
    let template = Template::new(out, has_files, flags.is_given("all-clips"))?;
    let mut run = Run {
        flags,
        preview: subject::preview(flags)?,
        template,
        protected: Vec::new(),
        taken: HashSet::new(),
    };
    let inputs: Vec<_> = given.iter().flat_map(|path| inputs::find(path)).collect();
    if inputs.len() > 1 {
        run.protected = inputs::dependencies(&inputs, &flags.import_options());
    }
    let (mut failed, total) = (0, inputs.len());
    for input in inputs {
        let mut errors = match input {
            Ok(input) => run.file(&input).unwrap_or_else(|error| vec![error]),
            Err(error) => vec![error],
        };
        if !is_batch {
            return errors.pop().map_or(Ok(()), Err);
        }
        failed += usize::from(!errors.is_empty());
        errors.iter().for_each(|error| _ = console::fail(error));
    }
    match failed {
        0 => Ok(()),
        _ => Err(Error::invalid(format!("{failed} of {total} files"), "failed")),
    }
}

struct Run<'a> {
    flags: &'a Flags,
    preview: Preview,
    template: Template,
    /// The inputs of the whole batch.
    protected: Vec<PathBuf>,
    /// The outputs so far.
    taken: HashSet<PathBuf>,
}

impl Run<'_> {
    /// Renders a file's clips, and gives the errors of those that failed.
    fn file(&mut self, input: &Input) -> Result<Vec<Error>> {
        let (asset, mut warner) = subject::open(&input.path, self.flags)?;
        let labels = labels(&asset);
        let previews = match self.flags.is_given("all-clips") && !labels.is_empty() {
            true => (0..labels.len()).map(|clip| self.preview.clone().clip(clip)).collect(),
            false => {
                subject::hint_if_still(&asset, self.flags);
                vec![self.preview.clone()]
            }
        };
        let clip = |preview: Preview| {
            let label = preview.clip_of(&asset)?.map_or("all", |clip| &labels[clip]);
            let path = self.claim(self.template.fill(&input.relative, label), input)?;
            let job =
                Job { flags: self.flags, output: Output::new(self.flags, &path)?, asset: &asset };
            job.write(preview, &self.protected, &mut warner).map_err(|error| match error {
                Error::Io { .. } | Error::Strict(_) => error,
                _ => error.in_file(&input.path),
            })
        };
        Ok(previews.into_iter().map(clip).filter_map(Result::err).collect())
    }

    /// Makes sure that no earlier output has this name, and that a template's folder exists.
    fn claim(&mut self, path: PathBuf, input: &Input) -> Result<PathBuf> {
        if !self.taken.insert(path.clone()) {
            let what = format!("its output {}", console::shown(&path));
            let problem = "is another file's too; tell them apart with {path} or {ext}";
            return Err(Error::invalid(what, problem).in_file(&input.path));
        }
        if let Some(folder) = path.parent().filter(|_| self.template.has_fields()) {
            std::fs::create_dir_all(folder).map_err(|error| Error::io("create", folder, error))?;
        }
        Ok(path)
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

/// One clip to one output.
struct Job<'a> {
    flags: &'a Flags,
    output: Output<'a>,
    asset: &'a Asset,
}

impl Job<'_> {
    fn write(&self, mut preview: Preview, others: &[PathBuf], warner: &mut Warner) -> Result<()> {
        let Self { flags, output, asset } = self;
        let is_timed = ["fps", "count", "motion-blur"].iter().any(|name| flags.is_given(name));
        let (is_once, is_model) =
            (flags.is_given("once"), matches!(asset.content, Content::Model(_)));
        preview.frame_a_cel = !is_timed && !output.format.is_video();
        let views = flags.get::<u32>("directions").filter(|_| is_model);
        let view = |index: usize| views.map(|views| turns(index as f32 / views as f32));
        preview.direction = view(0);
        let shot = preview.shot(asset)?;
        warner.warn(&shot.warnings)?;
        let engine = |shot: Shot| {
            let mut engine = Engine::new(shot.stage)?;
            engine.set_looping(!is_once);
            Ok(engine)
        };
        let tags = if preview.frame_a_cel { self.tags(&shot, warner)? } else { Vec::new() };
        let report = output.write(|export| {
            let mut export = export.protect(asset.files().iter().chain(others));
            if preview.frame_a_cel {
                export = self.with_own_durations(export, &shot);
            }
            export = tags.into_iter().fold(export, |export, (name, cels)| export.tag(name, cels));
            let Some(views) = views else { return export.run(&mut engine(shot)?) };
            let names: Vec<_> =
                (0..views).map(|view| format!("{}", (view * 3600 / views) as f32 / 10.0)).collect();
            export.run_views(&names, |index| {
                let mut preview = preview.clone();
                preview.direction = view(index);
                engine(preview.shot(asset)?)
            })
        })?;
        warner.warn(report.warnings())
    }

    /// Gives each frame of a sprite its cel's duration, in a format that has durations.
    fn with_own_durations<'e>(&self, export: Export<'e>, shot: &Shot) -> Export<'e> {
        let count = shot.cels.len() as u64;
        let range = self.output.range().unwrap_or(0..count);
        let has_durations =
            matches!(self.output.format, Format::Gif | Format::Apng | Format::Sheet);
        if count == 0 || !has_durations || range.end - range.start > self.output.most_frames() {
            return export;
        }
        let is_once = self.flags.is_given("once");
        let steps = range.map(|frame| if is_once { frame.min(count - 1) } else { frame % count });
        let cels = steps.map(|step| (FrameRate::default().time_of(step), shot.cels[step as usize]));
        export.frames(Frames::Cels(cels.collect()))
    }

    /// The tags that a sheet of all a sprite's cels takes over from it, with their cels.
    fn tags(&self, shot: &Shot, warner: &mut Warner) -> Result<Vec<(&str, Range<u64>)>> {
        let Content::Sprite(sprite) = &self.asset.content else { return Ok(Vec::new()) };
        let is_whole = shot.clip.is_none() && self.output.range().is_none();
        if !is_whole || self.output.format != Format::Sheet || self.flags.is_given("reverse") {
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
                    "does not run straight forward, so it is left out; render it with --clip";
                warner.warn(&[Warning::new(format!("the tag \"{}\" {problem}", tag.name()))])?;
            }
        }
        Ok(tags)
    }
}
