//! Drives an export: this thread records draw lists and hands frames to the encoder in order, while
//! the pool renders them.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::apng::Apng;
use super::encoder::{Context, Encoder, Frame, InOrder};
use super::gif::Gif;
use super::pool::Pool;
use super::raw::Raw;
use super::schedule::{Schedule, Shot};
use super::sheet::Sheet;
use super::staging::{Inputs, Staged};
use super::stills::Stills;
use super::video::{Settings, Video};
use super::{Export, Format, Report};
use crate::draw::{Command, DrawList};
use crate::engine::Engine;
use crate::error::{Error, Escaped, Result, ensure_finite};
use crate::math::color::WHITE;
use crate::render::{check_size, core_count};
use crate::time::Time;

/// Fewer frames are rendered at once if their pixels would take more bytes than this, and each
/// then gets several threads.
const PIXEL_BUDGET: u64 = 24 << 20;
const MOST_SAMPLES: u32 = 256;

/// The engines that are written one after another.
pub(super) enum Views<'a> {
    One(&'a mut Engine),
    Many {
        names: &'a [String],
        current: Box<Engine>,
        make: &'a mut dyn FnMut(usize) -> Result<Engine>,
    },
}

impl Views<'_> {
    fn names(&self) -> &[String] {
        match self {
            Self::One(_) => &[],
            Self::Many { names, .. } => names,
        }
    }

    fn count(&self) -> u64 {
        self.names().len().max(1) as u64
    }

    fn engine(&mut self) -> &mut Engine {
        match self {
            Self::One(engine) => engine,
            Self::Many { current, .. } => current,
        }
    }

    /// Makes the current engine ready, and works out its frames.
    fn schedule(&mut self, export: &Export<'_>) -> Result<Schedule> {
        let count = self.count();
        self.engine().revise(|stage| stage.skip_waits(true))?;
        Schedule::new(export, self.engine(), count)
    }
}

/// Runs a user's code, and makes an error of a panic.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Error::Panicked(text.unwrap_or("it gave no message").to_owned()))
    })
}

pub(super) fn run(mut export: Export<'_>, mut views: Views<'_>) -> Result<Report> {
    let size = views.engine().stage().size();
    check(&export, size)?;
    let schedule = guarded(|| views.schedule(&export))?;
    let frames = schedule.count * views.count();
    let threads = if export.threads == 0 { core_count() } else { export.threads };
    let room = (PIXEL_BUDGET / (u64::from(size[0]) * u64::from(size[1]) * 4)).clamp(1, 64);
    let (path, cancel, audio) = (export.path.clone(), export.cancel.take(), export.audio.clone());
    let mut context = Context {
        path: &path,
        size,
        frames,
        looping: export.looping,
        inputs: Inputs::new(export.inputs.iter().chain(&audio)),
        pool: Pool::new(threads.min(frames.min(room) as usize), threads),
        cancel: cancel.as_deref(),
        strict: export.strict,
        warnings: Vec::new(),
    };
    let video = Settings {
        rate: schedule.video_rate(),
        audio: audio.as_deref().map(|path| (path, schedule.start())),
        alpha: export.background.a < 1.0,
        threads: export.threads,
    };
    let (format, number, max_side) = (export.format, schedule.first_number(), export.max_side);
    let mut job = Job { export, views, schedule };
    let staged = match format {
        Format::Png | Format::PngSequence => {
            job.write(Stills::open(&context, number)?, &mut context)
        }
        Format::Gif => job.write(Gif::open(&context, job.export.dither)?, &mut context),
        Format::Apng => job.write(Apng::open(&context)?, &mut context),
        Format::Mp4 => job.write(Video::<false>::open(&mut context, &video)?, &mut context),
        Format::Webm => job.write(Video::<true>::open(&mut context, &video)?, &mut context),
        Format::Sheet => job
            .write(Sheet::open(&context, job.views.count(), &job.tags()?, max_side)?, &mut context),
        Format::Raw => job.write(Raw::open(&context)?, &mut context),
    };
    // An interrupt reaches ffmpeg too, so whatever failed then failed because of it.
    context.check_cancel()?;
    let files = staged?.into_iter().map(Staged::commit).collect::<Result<_>>()?;
    Ok(Report { frames, files, warnings: context.warnings })
}

fn check(export: &Export<'_>, size: [u32; 2]) -> Result<()> {
    let (found, limit) = (u64::from(size[0].max(size[1])), u64::from(export.max_side));
    if found > limit {
        let what = "the side of a frame".into();
        return Err(Error::Limit { what, found, limit, flag: "--max-image-side" });
    }
    check_size(size)?;
    ensure_finite("the background", &export.background.to_array())?;
    if !(1..=MOST_SAMPLES).contains(&export.samples) {
        let samples = export.samples;
        return Err(Error::Usage(format!(
            "motion blur takes 1 to {MOST_SAMPLES} samples, not {samples}"
        )));
    }
    if export.audio.is_some() && !export.format.is_video() {
        return Err(Error::Usage("only MP4 and WebM can hold sound".into()));
    }
    Ok(())
}

struct Job<'a, 'b> {
    export: Export<'a>,
    views: Views<'b>,
    schedule: Schedule,
}

/// The memory of one frame in flight, which is used again for a later one.
#[derive(Default)]
struct Plate {
    lists: Vec<DrawList>,
    pixels: Vec<u8>,
    duration: Time,
}

impl Job<'_, '_> {
    /// A tag for each view, then those that were given.
    fn tags(&self) -> Result<Vec<(String, Range<u64>)>> {
        let (each, total) = (self.schedule.count, self.schedule.count * self.views.count());
        let wrong = self.export.tags.iter().find(|(_, cels)| cels.is_empty() || cels.end > total);
        if let Some((name, cels)) = wrong {
            let problem = format!("covers cels {cels:?}, and the sheet has 0..{total}");
            return Err(Error::invalid(format!("the tag \"{}\"", Escaped(name)), problem));
        }
        let views = self.views.names().iter().zip(0..);
        let views = views.map(|(name, view)| (name.clone(), view * each..(view + 1) * each));
        Ok(views.chain(self.export.tags.iter().cloned()).collect())
    }

    fn write<E: Encoder>(
        &mut self,
        mut encoder: E,
        context: &mut Context<'_>,
    ) -> Result<Vec<Staged>> {
        let (mut rendering, mut spare) = (InOrder::new(), None::<Plate>);
        let (mut done, mut clock) = (0, Time::ZERO);
        self.report(0, context)?;
        for index in 0..context.frames {
            let mut plate = spare.take().unwrap_or_default();
            guarded(|| self.record(index, &mut plate, context))?;
            let size = context.size;
            rendering.push(context.pool.spawn(move |darkroom| {
                darkroom.expose(&plate.lists, &mut plate.pixels)?;
                Ok((E::prepare(&mut plate.pixels, size)?, plate))
            }));
            let depth = if index + 1 == context.frames { 0 } else { context.pool.depth() };
            while let Some((prepared, mut plate)) = rendering.pop(depth)? {
                let (start, end) = (clock, clock + plate.duration);
                encoder.add(Frame { pixels: &mut plate.pixels, prepared, start, end }, context)?;
                (done, clock, spare) = (done + 1, end, Some(plate));
                self.report(done, context)?;
            }
        }
        encoder.finish(context)
    }

    fn report(&mut self, done: u64, context: &Context<'_>) -> Result<()> {
        if let Some(progress) = &mut self.export.progress {
            progress(done, context.frames);
        }
        context.check_cancel()
    }

    /// Records the draw lists of a frame of the output.
    fn record(&mut self, index: u64, plate: &mut Plate, context: &mut Context<'_>) -> Result<()> {
        let (view, index) = (index / self.schedule.count, index % self.schedule.count);
        if view > 0 && index == 0 {
            self.next_view(view as usize, context.size)?;
        }
        let (Shot { at, duration }, samples) = (self.schedule.shot(index), self.export.samples);
        plate.duration = duration;
        plate.lists.resize_with(samples as usize, DrawList::default);
        let matte = (!self.export.format.has_alpha()).then_some(WHITE);
        for (list, sample) in plate.lists.iter_mut().zip(0..) {
            let time = at + duration.scaled(0.5 * f64::from(sample) / f64::from(samples));
            let engine = self.views.engine();
            engine.seek(self.schedule.within_piece(time))?;
            engine.draw(list);
            list.warnings.iter().try_for_each(|warning| context.warn(warning))?;
            list.commands
                .splice(..0, matte.into_iter().chain([self.export.background]).map(Command::Fill));
        }
        Ok(())
    }

    fn next_view(&mut self, view: usize, size: [u32; 2]) -> Result<()> {
        if let Views::Many { current, make, .. } = &mut self.views {
            **current = make(view)?;
        }
        if self.views.engine().stage().size() != size
            || self.views.schedule(&self.export)? != self.schedule
        {
            let what = format!("the view \"{}\"", Escaped(&self.views.names()[view]));
            return Err(Error::invalid(what, "differs from the first in size, rate or length"));
        }
        Ok(())
    }
}
