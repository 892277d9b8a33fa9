//! One output, with the encoder that its format needs.

use std::any::Any;
use std::ops::Range;

use super::apng::Apng;
use super::encoder::{Context, Encoder, Frame, Prepare};
use super::gif::Gif;
use super::page::{Page, Playing};
use super::pdf::Pdf;
use super::raw::Raw;
use super::run::View;
use super::schedule::Schedule;
use super::sheet::Sheet;
use super::sound::{Accompaniment, draws_subtitles};
use super::staging::Staged;
use super::stills::{Codec, Stills};
use super::video::{Settings, Video};
use super::webp::AnimatedWebp;
use super::{Export, Format, slides};
use crate::error::{Error, Result, Warning};
use crate::time::Time;

/// Some encoder's [`Encoder::Prepared`], once it has prepared a frame.
pub(super) type Prepared = Option<Box<dyn Any + Send>>;

pub(super) struct Writer<'a> {
    pub context: Context<'a>,
    encoder: Box<dyn AnyEncoder>,
}

impl<'a> Writer<'a> {
    /// There is a schedule for each of the first few views.
    pub fn open(
        format: Format,
        mut context: Context<'a>,
        export: &Export<'_>,
        schedules: &[Schedule],
        views: &[View<'_>],
    ) -> Result<Self> {
        let schedule = &schedules[0];
        let video = |context: &mut Context<'_>| {
            let accompaniment = Accompaniment::new(export, schedules, views, context)?;
            let (rate, alpha) = (schedule.video_rate(), export.background.a < 1.0);
            Ok::<_, Error>(Settings { format, rate, accompaniment, alpha, threads: export.threads })
        };
        let first = format.is_sequence().then(|| schedule.first_number());
        let stills = |codec| Stills::open(&context, codec, first).map(erased);
        let encoder = match format {
            Format::Png | Format::PngSequence => stills(Codec::Png)?,
            Format::Jpeg | Format::JpegSequence => stills(Codec::Jpeg(export.quality))?,
            Format::Webp if context.frames > 1 => erased(AnimatedWebp::open(&context)?),
            Format::Webp | Format::WebpSequence => stills(Codec::Webp)?,
            Format::Gif => erased(Gif::open(&context, export.dither)?),
            Format::Apng => erased(Apng::open(&context)?),
            Format::Mp4 | Format::Webm | Format::Mov => {
                let settings = video(&mut context)?;
                erased(Video::open(&mut context, settings)?)
            }
            Format::Html => {
                let (settings, engine) = (video(&mut context)?, &views[0].engine);
                let is_looping = engine.transport().is_looping() && export.looping;
                let has_subtitles = draws_subtitles(engine.stage());
                erased(Page::open(&mut context, settings, Playing { is_looping, has_subtitles })?)
            }
            Format::Pdf => erased(Pdf::open(&context, slides::chapter_starts(schedules, views))?),
            Format::Wav | Format::Srt | Format::Vtt => unreachable!("no pass draws for {format:?}"),
            Format::Sheet => {
                let runs = views.iter().zip(schedules);
                let runs: Vec<_> = runs.map(|(view, s)| (view.name.as_deref(), s.count)).collect();
                erased(Sheet::open(&context, export, &runs)?)
            }
            Format::Raw => erased(Raw::open(&context)?),
        };
        Ok(Self { context, encoder })
    }

    pub fn preparer(&self) -> Prepare<Prepared> {
        self.encoder.preparer()
    }

    /// Takes the next frame, which has been prepared and is shown for `time`.
    pub fn add(&mut self, pixels: &[u8], prepared: &Prepared, time: Range<Time>) -> Result<()> {
        let frame = Frame { pixels, prepared, start: time.start, end: time.end };
        self.encoder.add(frame, &mut self.context)
    }

    /// Completes the files, and adds to `warnings` those of its own that are new.
    pub fn finish(mut self, warnings: &mut Vec<Warning>) -> Result<Vec<Staged>> {
        let staged = self.encoder.finish(&mut self.context)?;
        self.context.warnings.retain(|warning| !warnings.contains(warning));
        warnings.append(&mut self.context.warnings);
        Ok(staged)
    }
}

/// An [`Encoder`] whose type is not known.
trait AnyEncoder {
    fn preparer(&self) -> Prepare<Prepared>;
    fn add(&mut self, frame: Frame<'_, Prepared>, context: &mut Context<'_>) -> Result<()>;
    fn finish(self: Box<Self>, context: &mut Context<'_>) -> Result<Vec<Staged>>;
}

/// Why what was prepared has the type that its encoder expects.
const OWN_FRAMES: &str = "each writer prepares its own frames";

impl<E: Encoder> AnyEncoder for E {
    fn preparer(&self) -> Prepare<Prepared> {
        let prepare = Encoder::preparer(self);
        Box::new(move |image, prepared| {
            let prepared = prepared.get_or_insert_with(|| Box::<E::Prepared>::default());
            prepare(image, prepared.downcast_mut().expect(OWN_FRAMES))
        })
    }

    fn add(&mut self, frame: Frame<'_, Prepared>, context: &mut Context<'_>) -> Result<()> {
        let Frame { pixels, prepared, start, end } = frame;
        let prepared = prepared.as_ref().and_then(|any| any.downcast_ref()).expect(OWN_FRAMES);
        Encoder::add(self, Frame { pixels, prepared, start, end }, context)
    }

    fn finish(self: Box<Self>, context: &mut Context<'_>) -> Result<Vec<Staged>> {
        Encoder::finish(*self, context)
    }
}

fn erased(encoder: impl Encoder + 'static) -> Box<dyn AnyEncoder> {
    Box::new(encoder)
}
