//! One pass over an export's frames: this thread records draw lists and hands frames to the
//! encoders in order, while the pool renders them.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::encoder::{Context, InOrder, Prepare, check_cancel};
use super::exposure::FrameRenderer;
use super::pool::Pool;
use super::run::{View, guarded};
use super::schedule::{Schedule, Shot};
use super::sound::Accompaniment;
use super::staging::{Inputs, Staged};
use super::writer::{Prepared, Writer};
use super::{Export, Format, memory, pictureless};
use crate::draw::{Command, DrawList};
use crate::engine::Engine;
use crate::error::{Result, Warning};
use crate::math::color::WHITE;
use crate::render::{RetainedImage, core_count};
use crate::time::Time;

/// Fewer frames are rendered at once if their pixels would take more bytes than this, and each
/// then gets several threads.
const PIXEL_BUDGET: u64 = 24 << 20;

/// Outputs that have the same frames, each of which is drawn once for them all.
pub(super) struct Pass {
    /// One for each view.
    pub schedules: Vec<Schedule>,
    pub outputs: Vec<(PathBuf, Format)>,
}

/// The memory of one frame in flight, which is used again for a later one. Only what differs
/// between the two is then painted and prepared again.
#[derive(Default)]
struct FrameBuffers {
    lists: Vec<DrawList>,
    /// The frame as it is, and over white for the outputs that have no alpha.
    clear: RetainedImage,
    on_white: RetainedImage,
    /// Whether the frame is opaque already, so that `clear` serves every output.
    is_shared: bool,
    /// One for each output.
    prepared: Vec<Prepared>,
    duration: Time,
}

impl Pass {
    /// An output with no picture has a pass to itself, which draws no frames.
    pub fn is_pictureless(&self) -> bool {
        self.outputs[0].1.is_pictureless()
    }

    pub fn shows_waits(&self) -> bool {
        self.outputs[0].1.shows_waits()
    }

    pub fn frames(&self) -> u64 {
        let drawn = self.schedules.iter().filter(|_| !self.is_pictureless());
        drawn.map(|schedule| schedule.count).sum()
    }

    /// `progress` runs from the frames that earlier passes wrote to those of the whole export.
    pub fn write(
        &self,
        export: &mut Export<'_>,
        views: &mut [View<'_>],
        progress: Range<u64>,
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<Staged>> {
        let (size, frames) = (views[0].engine.stage().size(), self.frames());
        let threads = if export.threads == 0 { core_count() } else { export.threads };
        let room = (PIXEL_BUDGET / (u64::from(size[0]) * u64::from(size[1]) * 4)).clamp(1, 64);
        let workers = threads.min(frames.clamp(1, room) as usize);
        memory::check(export, self, size, workers)?;
        let (pool, cancel) = (Pool::new(workers, threads, export.max_bytes), export.cancel.clone());
        let inputs = Inputs::new(export.inputs.iter().chain(&export.audio));
        let mut writers = Vec::new();
        for (path, format) in &self.outputs {
            let mut context = Context {
                path,
                size,
                frames,
                looping: export.looping,
                inputs: inputs.clone(),
                pool: &pool,
                cancel: cancel.as_deref(),
                strict: export.strict,
                warnings: Vec::new(),
            };
            if self.is_pictureless() {
                let accompaniment =
                    Accompaniment::new(export, &self.schedules, views, &mut context)?;
                let staged = pictureless::write(*format, accompaniment, &mut context)?;
                warnings.append(&mut context.warnings);
                return Ok(vec![staged]);
            }
            writers.push(Writer::open(*format, context, export, &self.schedules, views)?);
        }
        let steps = self.outputs.iter().zip(&writers);
        let steps: Arc<[_]> =
            steps.map(|((_, format), writer)| (format.has_alpha(), writer.preparer())).collect();

        let report = |export: &mut Export<'_>, done: u64| {
            export.progress.iter_mut().for_each(|tell| tell(progress.start + done, progress.end));
            check_cancel(cancel.as_deref())
        };
        if progress.start == 0 {
            report(export, 0)?;
        }
        let (mut rendering, mut spare) = (InOrder::new(), None::<FrameBuffers>);
        let (mut started, mut done, mut clock) = (0, 0, Time::ZERO);
        for (schedule, view) in self.schedules.iter().zip(views) {
            for index in 0..schedule.count {
                let mut frame = spare.take().unwrap_or_default();
                guarded(|| frame.record(view.engine, schedule, index, export))?;
                let mut drawn_with = frame.lists.iter().flat_map(DrawList::warnings);
                drawn_with.try_for_each(|warning| writers[0].context.warn(warning))?;
                let shared = Arc::clone(&steps);
                let render =
                    move |renderer: &mut _| frame.render(renderer, &shared).map(|()| frame);
                rendering.push(pool.spawn(render));
                started += 1;
                let depth = if started == frames { 0 } else { pool.depth() };
                while let Some(frame) = rendering.pop(depth)? {
                    let outputs = writers.iter_mut().zip(&*steps).zip(&frame.prepared);
                    for ((writer, (has_alpha, _)), prepared) in outputs {
                        let pixels = &frame.picture(*has_alpha).pixels;
                        writer.add(pixels, prepared, clock..clock + frame.duration)?;
                    }
                    (done, clock, spare) = (done + 1, clock + frame.duration, Some(frame));
                    report(export, done)?;
                }
            }
        }
        let staged = writers.into_iter().map(|writer| writer.finish(warnings));
        Ok(staged.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

impl FrameBuffers {
    /// Records the draw lists of a frame of the schedule: one, or several for motion blur.
    fn record(
        &mut self,
        engine: &mut Engine,
        schedule: &Schedule,
        index: u64,
        export: &Export<'_>,
    ) -> Result<()> {
        let (Shot { at, duration }, samples) = (schedule.shot(index), export.samples);
        self.duration = duration;
        self.lists.resize_with(samples as usize, DrawList::default);
        for (list, sample) in self.lists.iter_mut().zip(0..) {
            let time = at + duration.scaled(0.5 * f64::from(sample) / f64::from(samples));
            engine.seek(schedule.within_piece(time))?;
            engine.draw(list);
            list.commands.insert(0, Command::Fill(export.background));
        }
        Ok(())
    }

    fn picture(&self, has_alpha: bool) -> &RetainedImage {
        if has_alpha || self.is_shared { &self.clear } else { &self.on_white }
    }

    /// Makes each output's picture and prepares it, given whether that output has alpha.
    fn render(
        &mut self,
        renderer: &mut FrameRenderer,
        outputs: &[(bool, Prepare<Prepared>)],
    ) -> Result<()> {
        let [wants_clear, wants_white] =
            [true, false].map(|wanted| outputs.iter().any(|(has_alpha, _)| *has_alpha == wanted));
        if wants_clear {
            renderer.render(&self.lists, &mut self.clear)?;
        }
        let is_opaque = || self.clear.pixels.chunks(4).all(|pixel| pixel[3] == 255);
        let is_shared = wants_clear && wants_white && is_opaque();
        if wants_white && !is_shared {
            self.lists.iter_mut().for_each(|list| list.commands.insert(0, Command::Fill(WHITE)));
            renderer.render(&self.lists, &mut self.on_white)?;
        }
        if std::mem::replace(&mut self.is_shared, is_shared) != is_shared {
            // What was prepared is of the other picture.
            self.clear.forget();
            self.on_white.forget();
        }
        let mut prepared = std::mem::take(&mut self.prepared);
        prepared.resize_with(outputs.len(), Prepared::default);
        for ((has_alpha, prepare), prepared) in outputs.iter().zip(&mut prepared) {
            let picture = self.picture(*has_alpha);
            if picture.changes().next().is_some() {
                prepare(picture, prepared)?;
            }
        }
        self.prepared = prepared;
        Ok(())
    }
}
