//! One pass over an export's frames: this thread records draw lists and hands frames to the
//! encoders in order, while the pool renders them.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::encoder::{Context, InOrder, check_cancel};
use super::exposure::FrameRenderer;
use super::pool::Pool;
use super::run::{View, guarded};
use super::schedule::{Schedule, Shot};
use super::sound::Accompaniment;
use super::staging::{Inputs, Staged};
use super::writer::{Prepare, Prepared, Writer};
use super::{Export, Format, memory, pictureless};
use crate::draw::{Command, DrawList};
use crate::engine::Engine;
use crate::error::{Result, Warning};
use crate::math::color::WHITE;
use crate::render::core_count;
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

/// The memory of one frame in flight, which is used again for a later one.
#[derive(Default)]
struct FrameBuffers {
    lists: Vec<DrawList>,
    /// A picture for each output.
    pictures: Vec<Vec<u8>>,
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
            steps.map(|((_, format), writer)| (format.has_alpha(), writer.prepare)).collect();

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
                let steps = Arc::clone(&steps);
                let render = move |renderer: &mut _| Ok((frame.render(renderer, &steps)?, frame));
                rendering.push(pool.spawn(render));
                started += 1;
                let depth = if started == frames { 0 } else { pool.depth() };
                while let Some((prepared, mut frame)) = rendering.pop(depth)? {
                    let pictures = frame.pictures.iter_mut().zip(prepared);
                    for (writer, (pixels, prepared)) in writers.iter_mut().zip(pictures) {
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

    /// Makes each output's picture and prepares it, given whether that output has alpha.
    fn render(
        &mut self,
        renderer: &mut FrameRenderer,
        outputs: &[(bool, Prepare)],
    ) -> Result<Vec<Prepared>> {
        self.pictures.resize_with(outputs.len(), Vec::new);
        let mut drawn = None;
        for has_alpha in [true, false] {
            let mut alike = (0..outputs.len()).filter(|&at| outputs[at].0 == has_alpha).peekable();
            let Some(&first) = alike.peek() else { continue };
            // White behind a picture that is opaque already would change nothing.
            let is_opaque = |&at: &usize| self.pictures[at].chunks(4).all(|pixel| pixel[3] == 255);
            let source = match drawn.filter(is_opaque) {
                Some(source) => source,
                None => {
                    for list in self.lists.iter_mut().filter(|_| !has_alpha) {
                        list.commands.insert(0, Command::Fill(WHITE));
                    }
                    renderer.render(&self.lists, &mut self.pictures[first])?;
                    first
                }
            };
            for at in alike {
                if let Ok([from, to]) = self.pictures.get_disjoint_mut([source, at]) {
                    to.clone_from(from);
                }
            }
            drawn = Some(source);
        }
        let (size, pictures) = (self.lists[0].size(), self.pictures.iter_mut());
        pictures.zip(outputs).map(|(pixels, (_, prepare))| prepare(pixels, size)).collect()
    }
}
