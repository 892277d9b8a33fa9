//! Animated GIF.
//!
//! Frames are held back as runs until they fill a fixed budget, which most animations never do.
//! Those held share one palette, and the next lot keeps it unless it has become a poor fit. A
//! colour in one place is therefore always drawn alike, and nothing flickers.

mod palette;
mod runs;
mod screen;
mod shade;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufWriter};
use std::sync::Arc;

use gif::{DisposalMethod, EncodingError, Repeat};
use palette::{MOST_COLORS, Palette};
use runs::{CLEAR, ColorMap, Rgb, Runs};
use screen::{EMPTY, Patch, Picture, Screen};
use shade::{Shade, leaves_bands};

use super::encoder::{Context, Encoder, Frame, InOrder, Prepare, rounded};
use super::staging::Staged;
use crate::error::{Error, Result, Warning};

/// The most bytes of runs that are held back.
const BUDGET: usize = 48 << 20;
/// Browsers show a frame of less than this many hundredths of a second for ten.
const SHORTEST: i64 = 2;
/// A palette is kept until its squared error is this many times that of a new one.
const TOLERATED: f64 = 1.5;

pub(super) struct Gif {
    /// The file, until the first palette is known and the writer can start.
    file: Option<File>,
    writer: Option<gif::Encoder<BufWriter<File>>>,
    staged: Staged,
    global: Option<Arc<Palette>>,
    /// The palette that frames share, and the shade for each of their colours.
    shared: Option<(Arc<Palette>, ColorMap<Shade>)>,
    /// Each with its start, in hundredths of a second.
    held: VecDeque<(Arc<Runs>, i64)>,
    held_bytes: usize,
    budget: usize,
    may_dither: bool,
    /// It is decided along with the palette, so that a pattern does not come and go.
    dithering: bool,
    end: i64,
    starts_empty: Option<bool>,
    screen: Screen,
    /// It waits for the next, which decides whether it is to be erased.
    waiting: Option<Picture>,
    spare: Vec<u16>,
    compressed: InOrder<gif::Frame<'static>>,
}

fn dropped_frames() -> Warning {
    Warning::new(
        "a GIF shows at most 50 frames a second, so some were dropped; its duration is kept",
    )
}

fn failure(error: EncodingError) -> io::Error {
    match error {
        EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}

/// A colour table, with room for the transparent index.
fn table(palette: &Palette) -> Vec<u8> {
    let colors = palette.colors().chain([0]).take(256);
    colors.flat_map(|color| color.to_le_bytes().into_iter().take(3)).collect()
}

impl Gif {
    pub fn open(context: &Context<'_>, dither: bool) -> Result<Self> {
        let (staged, file) = Staged::create(context.path, &context.inputs)?;
        Ok(Self {
            file: Some(file),
            writer: None,
            staged,
            global: None,
            shared: None,
            held: VecDeque::new(),
            held_bytes: 0,
            budget: BUDGET,
            may_dither: dither,
            dithering: false,
            end: 0,
            starts_empty: None,
            screen: Screen::new(context.size.map(|side| side as usize)),
            waiting: None,
            spare: Vec::new(),
            compressed: InOrder::new(),
        })
    }

    /// Settles on a palette for the held frames. There is none if each can have its own exact one
    /// and they cannot share it.
    fn choose_palette(&mut self) {
        let mut counts = ColorMap::<u64>::default();
        for &(color, count) in self.held.iter().flat_map(|(runs, _)| &runs.colors) {
            *counts.entry(color).or_default() += u64::from(count);
        }
        let mut colors: Vec<(Rgb, u64)> =
            counts.into_iter().filter(|&(color, _)| color != CLEAR).collect();
        colors.sort_unstable();
        if colors.len() > MOST_COLORS && self.held.iter().all(|(runs, _)| runs.colors.len() <= 256)
        {
            self.shared = None;
            return;
        }
        let fresh = Palette::fit(&colors);
        let kept = self.shared.take().map(|(old, _)| old);
        let kept = kept.filter(|old| old.error(&colors) <= TOLERATED * fresh.error(&colors));
        let palette = kept.unwrap_or_else(|| {
            self.dithering = self.may_dither && leaves_bands(&fresh, &colors);
            Arc::new(fresh)
        });
        let entries =
            colors.iter().map(|&(color, _)| (color, Shade::new(color, &palette, self.dithering)));
        let entries = entries.chain([(CLEAR, Shade::plain(EMPTY))]).collect();
        self.shared = Some((palette, entries));
    }

    /// Encodes all but the last `keep` of the held frames.
    fn release(&mut self, keep: usize, context: &Context<'_>) -> Result<()> {
        self.choose_palette();
        while self.held.len() > keep {
            context.check_cancel()?;
            let Some((runs, start)) = self.held.pop_front() else { break };
            self.held_bytes -= runs.bytes();
            let end = self.held.front().map_or(self.end, |&(_, next)| next);
            let colors = runs.colors.iter().map(|&(color, _)| color);
            let (palette, shades): (_, Vec<Shade>) = match &self.shared {
                Some((palette, entries)) => {
                    (Arc::clone(palette), colors.map(|color| entries[&color]).collect())
                }
                None => {
                    let own = Palette::exact(colors.clone().filter(|&color| color != CLEAR));
                    let shades = colors
                        .map(|c| if c == CLEAR { EMPTY } else { own.nearest(c).0 as u16 })
                        .map(Shade::plain)
                        .collect();
                    (Arc::new(own), shades)
                }
            };
            let mut pixels = std::mem::take(&mut self.spare);
            pixels.resize(context.size[0] as usize * context.size[1] as usize, 0);
            runs.expand(&shades, context.size[0] as usize, &mut pixels);
            let (has_empty, delay) = (runs.has_clear(), (end - start).max(SHORTEST) as u16);
            self.starts_empty.get_or_insert(has_empty);
            self.show_waiting(has_empty.then_some(&pixels), context)?;
            self.waiting = Some(Picture { pixels, palette, delay });
        }
        Ok(())
    }

    fn show_waiting(&mut self, next: Option<&[u16]>, context: &Context<'_>) -> Result<()> {
        let Some(picture) = self.waiting.take() else { return Ok(()) };
        let patch;
        (patch, self.spare) = self.screen.show(picture, next);
        let global = self.global.get_or_insert_with(|| Arc::clone(&patch.palette));
        if let Some(file) = self.file.take() {
            let [width, height] = context.size.map(|side| side as u16);
            let started = gif::Encoder::new(BufWriter::new(file), width, height, &table(global));
            let writer =
                self.writer.insert(started.map_err(|error| self.staged.failed(failure(error)))?);
            if context.looping {
                writer
                    .set_repeat(Repeat::Infinite)
                    .map_err(|error| self.staged.failed(failure(error)))?;
            }
        }
        let local = patch.palette != *global;
        self.compressed.push(context.pool.spawn(move |_| Ok(compress(patch, local))));
        self.write_compressed(context.pool.depth())
    }

    fn write_compressed(&mut self, depth: usize) -> Result<()> {
        while let (Some(frame), Some(writer)) = (self.compressed.pop(depth)?, &mut self.writer) {
            writer
                .write_lzw_pre_encoded_frame(&frame)
                .map_err(|error| self.staged.failed(failure(error)))?;
        }
        Ok(())
    }
}

fn compress(patch: Patch, local: bool) -> gif::Frame<'static> {
    let Patch { region, indices, palette, transparent, erase, delay } = patch;
    let mut frame = gif::Frame {
        delay,
        dispose: if erase { DisposalMethod::Background } else { DisposalMethod::Keep },
        transparent,
        left: region.columns.start as u16,
        top: region.rows.start as u16,
        width: region.columns.len() as u16,
        height: region.rows.len() as u16,
        palette: local.then(|| table(&palette)),
        buffer: indices.into(),
        ..gif::Frame::default()
    };
    frame.make_lzw_pre_encoded();
    frame
}

impl Encoder for Gif {
    type Prepared = Arc<Runs>;

    fn preparer(&self) -> Prepare<Arc<Runs>> {
        Box::new(|image, runs| {
            *runs = Arc::new(Runs::new(image.pixels.as_chunks().0));
            Ok(())
        })
    }

    fn add(&mut self, frame: Frame<'_, Arc<Runs>>, context: &mut Context<'_>) -> Result<()> {
        let earliest = self.held.back().map_or(0, |&(_, start)| start + SHORTEST);
        let start = rounded(frame.start, 100).max(earliest);
        self.end = rounded(frame.end, 100);
        if start >= self.end && !self.held.is_empty() {
            return context.warn(&dropped_frames());
        }
        // A frame that is too long for a delay's 16 bits is shown several times.
        let runs = frame.prepared;
        for start in (start..self.end.max(start + 1)).step_by(60_000) {
            self.held_bytes += runs.bytes();
            self.held.push_back((Arc::clone(runs), start));
        }
        // The last two stay, because the end may yet come too soon after one of them.
        if self.held_bytes > self.budget && self.held.len() > 3 {
            self.release(2, context)
        } else {
            Ok(())
        }
    }

    fn finish(mut self, context: &mut Context<'_>) -> Result<Vec<Staged>> {
        if let [.., (before, _), (last, start)] = self.held.make_contiguous()
            && self.end - *start < SHORTEST
        {
            context.warn(&dropped_frames())?;
            std::mem::swap(before, last);
            self.held.pop_back();
        }
        self.release(0, context)?;
        // Not every decoder clears the screen before it starts again.
        let wipe = context.looping && self.starts_empty == Some(true) && context.frames > 1;
        let blank = wipe.then(|| vec![EMPTY; context.size[0] as usize * context.size[1] as usize]);
        self.show_waiting(blank.as_deref(), context)?;
        self.write_compressed(0)?;
        let writer =
            self.writer.take().ok_or_else(|| Error::Encoder("a GIF needs a frame".into()))?;
        let flushed = writer.into_inner().map_err(failure).and_then(|file| Ok(file.into_inner()?));
        flushed.map_err(|error| self.staged.failed(error))?;
        Ok(vec![self.staged])
    }
}
