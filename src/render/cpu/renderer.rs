use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::thread;

use fearless_simd::Level;

use super::batch::{Batch, Shared, cost};
use super::budget::Budget;
use super::damage::{Damage, RetainedImage};
use super::filters::{Band, Filterer, Source};
use super::ground::GroundGrid;
use super::painter::{Frame, Paint, Rows, painter};
use super::pictures::Pictures;
use super::plan::Plan;
use super::shader::Scenery;
use super::view::{TILE_HEIGHT, TILE_WIDTH};
use crate::draw::{Command, DrawList, Image};
use crate::error::{Error, Result};
use crate::render::passes::{Filter, Input, Output, Passes, Work};

/// The longest side of a picture, in pixels.
const MAX_SIDE: u32 = 65_000;
/// What a painter keeps for each open group: four samples of colour and depth for each pixel.
const GROUP_BYTES: usize = TILE_WIDTH * TILE_HEIGHT * 4 * 20;
/// The least work for which a thread is worth starting: in the units of `cost`, in tiles, and in
/// the texels of a filter.
const COST_PER_THREAD: usize = 10_000;
const TILES_PER_THREAD: usize = 32;
const TEXELS_PER_THREAD: usize = 1 << 15;

/// Draws a [`DrawList`] to pixels with no GPU, display or system library.
///
/// The bytes are the same for any number of threads, and on every processor of one architecture.
/// Keep one and render with it again: it reuses its memory, and [`render`](Self::render) paints
/// only what has changed. For that it holds on to the last frame's meshes and images.
///
/// ```
/// use kinora::draw::DrawList;
/// use kinora::render::CpuRenderer;
///
/// let list = DrawList::new(320, 180);
/// let mut renderer = CpuRenderer::new().threads(1);
/// assert_eq!(renderer.render(&list)?.len(), 320 * 180 * 4);
/// # Ok::<(), kinora::Error>(())
/// ```
pub struct CpuRenderer {
    passes: Passes,
    pictures: Pictures,
    workers: Workers,
    image: RetainedImage,
}

/// What carries out the steps of a plan, with the memory of each thread.
struct Workers {
    threads: usize,
    max_bytes: u64,
    level: Level,
    plan: Plan,
    batches: Vec<Batch>,
    ground: GroundGrid,
    painters: Vec<Box<dyn Paint>>,
    filterers: Vec<Filterer>,
}

/// How many threads the machine can run at once.
pub(crate) fn core_count() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

impl CpuRenderer {
    /// A renderer that uses every core.
    pub fn new() -> Self {
        Self::with_level(Level::new())
    }

    pub(super) fn with_level(level: Level) -> Self {
        let (passes, pictures, image, plan, batches, ground, painters, filterers) =
            Default::default();
        let workers = Workers {
            threads: core_count(),
            max_bytes: u64::MAX,
            level,
            plan,
            batches,
            ground,
            painters,
            filterers,
        };
        Self { passes, pictures, workers, image }
    }

    /// Uses at most this many threads, the caller's included. Zero means one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.workers.threads = if threads == 0 { core_count() } else { threads };
        self
    }

    /// Refuses a frame whose triangles, spans and groups need more memory than this. Whatever the
    /// limit, one that needs more than the system gives is an error too.
    #[must_use]
    pub fn max_bytes(mut self, bytes: u64) -> Self {
        self.workers.max_bytes = bytes;
        self
    }

    /// Draws the list, and lends its pixels: sRGB with straight alpha, four bytes each, top row
    /// first. A pixel with no alpha has no colour either.
    ///
    /// # Errors
    ///
    /// If a side has no pixels or more than 65,000, or effects would need gigabytes at once.
    pub fn render(&mut self, list: &DrawList) -> Result<&[u8]> {
        let mut image = std::mem::take(&mut self.image);
        let result = self.render_into(list, &mut image);
        self.image = image;
        result.map(|()| &self.image.pixels[..])
    }

    /// Draws the list to a new image.
    ///
    /// # Errors
    ///
    /// As for [`render`](Self::render).
    pub fn image(&mut self, list: &DrawList) -> Result<Image> {
        let mut pixels = Vec::new();
        self.paint(list, &mut pixels, None)?;
        Image::new(list.size[0], list.size[1], pixels)
    }

    /// Makes `image` show the list, and resizes it to fit.
    pub(crate) fn render_into(&mut self, list: &DrawList, image: &mut RetainedImage) -> Result<()> {
        let painted = self.paint(list, &mut image.pixels, Some(&mut image.damage));
        painted.inspect_err(|_| image.forget())
    }

    fn paint(
        &mut self,
        list: &DrawList,
        pixels: &mut Vec<u8>,
        damage: Option<&mut Damage>,
    ) -> Result<()> {
        make_room(list.size, pixels)?;
        let Self { passes, pictures, workers, .. } = self;
        passes.plan(list)?;
        pictures.prepare(passes);
        for step in passes.offscreen() {
            let bytes = passes.steps[step].size.as_u64vec2().element_product() * 16;
            Budget::new(workers.max_bytes).charge(bytes, bytes)?;
            let mut picture = pictures.take(passes.steps[step].size);
            let (width, height) = (picture.size.x as usize, picture.size.y as usize);
            let texels = &mut picture.texels[..width * height];
            match &passes.steps[step].work {
                Work::Draw { output, .. } => {
                    let (mut drawing, mut rows) = (passes.drawing(step, list), TILE_HEIGHT);
                    if matches!(output, Output::Moments(range) if range.is_fine) {
                        // Each texel is drawn as a block of 4×2 pixels.
                        (drawing.size, rows) =
                            ([4 * drawing.size[0], 2 * drawing.size[1]], rows / 2);
                    }
                    let scenery = Scenery { drawing, pictures: &pictures.made };
                    workers.draw(
                        &scenery,
                        texels.chunks_mut(width * rows).map(Rows::Floats),
                        None,
                    )?;
                }
                Work::Filter(filter, inputs) => {
                    let source =
                        |input: Input| Source { image: &pictures.made[input.picture], input };
                    let bands =
                        (0..).step_by(TILE_HEIGHT).zip(texels.chunks_mut(width * TILE_HEIGHT));
                    let bands = bands.map(|(top, texels)| Band { top, width, texels });
                    workers.filter(
                        filter,
                        inputs.map(|input| input.map(source)),
                        bands,
                        width * height,
                    );
                }
            }
            pictures.made[step] = picture;
            pictures.release(passes, step);
        }
        let scenery =
            Scenery { drawing: passes.drawing(passes.last(), list), pictures: &pictures.made };
        let rows = pixels.as_chunks_mut().0.chunks_mut(list.size[0] as usize * TILE_HEIGHT);
        workers.draw(&scenery, rows.map(Rows::Bytes), damage)?;
        pictures.release(passes, passes.last());
        passes.clear();
        Ok(())
    }
}

impl Workers {
    fn draw<'a>(
        &mut self,
        scenery: &Scenery<'_>,
        rows: impl Iterator<Item = Rows<'a>> + Send,
        mut damage: Option<&mut Damage>,
    ) -> Result<()> {
        let (drawing, budget) = (&scenery.drawing, Budget::new(self.max_bytes));
        self.plan.make(drawing);
        let count = self.divide(drawing.commands);
        let (plan, batches) = (&self.plan, &mut self.batches[..count]);
        let (shared, grid) = (Shared { drawing, plan, budget: &budget }, &plan.grid);
        batches.iter_mut().for_each(|batch| batch.clear(&budget));
        if let Some(damage) = damage.as_deref_mut() {
            damage.begin(drawing, grid);
            each_batch(batches, |batch| batch.add_changed(shared, damage));
            budget.check()?;
            damage.mark(batches.iter().flat_map(|batch| batch.footprints.iter()));
        }
        let is_wanted = |command| damage.as_ref().is_none_or(|damage| damage.exposes(command));
        each_batch(batches, |batch| batch.finish(shared, is_wanted));

        let damaged = damage.as_ref().map(|damage| &damage.tiles[..]);
        let tiles = damaged.map_or(grid.columns * grid.rows, |tiles| {
            tiles.iter().filter(|&&is_damaged| is_damaged).count()
        });
        let count = (tiles / TILES_PER_THREAD).clamp(1, self.threads.min(grid.rows));
        let groups = (count * plan.depth * GROUP_BYTES) as u64;
        budget.charge(groups, groups)?;
        while self.painters.len() < count {
            self.painters.push(painter(self.level));
        }
        self.painters[0].shade_ground(scenery, plan, &mut self.ground);
        let frame = Frame { scenery, plan, batches, ground: &self.ground, damaged };
        let rows = Mutex::new(rows.enumerate());
        on_threads(self.painters[..count].iter_mut(), |painter| {
            while let Some((row, pixels)) = take(&rows) {
                painter.paint_row(frame, row, pixels);
            }
        });
        damage.into_iter().for_each(|damage| damage.finish(drawing));
        Ok(())
    }

    fn filter<'a>(
        &mut self,
        filter: &Filter,
        sources: [Option<Source<'_>>; 3],
        bands: impl Iterator<Item = Band<'a>> + Send,
        texels: usize,
    ) {
        let (count, level) = ((texels / TEXELS_PER_THREAD).clamp(1, self.threads), self.level);
        if self.filterers.len() < count {
            self.filterers.resize_with(count, Filterer::default);
        }
        let bands = Mutex::new(bands);
        on_threads(self.filterers[..count].iter_mut(), |filterer| {
            while let Some(band) = take(&bands) {
                filterer.run(level, filter, sources, band);
            }
        });
    }

    /// Gives runs of commands of about equal cost to the first few batches, and says how many.
    fn divide(&mut self, commands: &[Command]) -> usize {
        let total: usize = commands.iter().map(cost).sum();
        let count = (total / COST_PER_THREAD).clamp(1, self.threads);
        if self.batches.len() < count {
            self.batches.resize_with(count, Batch::default);
        }
        let (mut end, mut spent) = (0, 0);
        for (number, batch) in self.batches[..count].iter_mut().enumerate() {
            let start = end;
            while spent < total * (number + 1) / count {
                spent += cost(&commands[end]);
                end += 1;
            }
            batch.commands = start..end;
        }
        count
    }
}

fn fault([width, height]: [u32; 2], problem: &str) -> Error {
    Error::invalid(format!("a picture of {width}x{height}"), problem)
}

/// Fails unless a picture of this size can be drawn.
pub(crate) fn check_size(size: [u32; 2]) -> Result<()> {
    if size.contains(&0) {
        return Err(fault(size, "has no pixels"));
    }
    if size[0].max(size[1]) > MAX_SIDE {
        return Err(fault(size, &format!("has a side of more than {MAX_SIDE} pixels")));
    }
    Ok(())
}

fn make_room(size @ [width, height]: [u32; 2], pixels: &mut Vec<u8>) -> Result<()> {
    check_size(size)?;
    let length = usize::try_from(u64::from(width) * u64::from(height) * 4).unwrap_or(usize::MAX);
    let reserved = pixels.try_reserve_exact(length.saturating_sub(pixels.len()));
    reserved.map_err(|_| fault(size, "does not fit in memory"))?;
    pixels.resize(length, 0);
    Ok(())
}

/// Runs `work` on each batch, with a thread for each.
fn each_batch(batches: &mut [Batch], work: impl Fn(&mut Batch) + Sync) {
    let (count, jobs) = (batches.len(), Mutex::new(batches.iter_mut()));
    on_threads(0..count, |_| {
        while let Some(batch) = take(&jobs) {
            work(batch);
        }
    });
}

fn take<T>(jobs: &Mutex<impl Iterator<Item = T>>) -> Option<T> {
    jobs.lock().unwrap_or_else(PoisonError::into_inner).next()
}

/// Runs `work` on each state at once, one of them on this thread. Each draws on a common queue, so
/// nothing is lost if the system refuses a thread.
fn on_threads<T>(states: impl ExactSizeIterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    fn spread(count: usize, turn: &(dyn Fn() + Sync)) {
        thread::scope(|scope| {
            for _ in 1..count {
                let _ = thread::Builder::new().spawn_scoped(scope, turn);
            }
            turn();
        });
    }
    let (count, states) = (states.len(), Mutex::new(states));
    let turn = || take(&states).into_iter().for_each(&work);
    if count > 1 { spread(count, &turn) } else { turn() }
}

impl Default for CpuRenderer {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for CpuRenderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CpuRenderer")
            .field("threads", &self.workers.threads)
            .finish_non_exhaustive()
    }
}
