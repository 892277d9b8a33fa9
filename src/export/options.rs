use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::run::{View, guarded};
use super::{Format, Frames};
use crate::engine::Engine;
use crate::error::{Error, Result, Warning};
use crate::math::Color;
use crate::math::color::TRANSPARENT;
use crate::time::{FrameRate, Time};

/// Renders an engine's frames to a file, at its stage's size and frame rate.
///
/// Frames are streamed, so memory does not grow with their number. The output appears whole or not
/// at all: after any error, a file of that name is as it was.
///
/// ```
/// use kinora::export::Export;
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let dot = stage.add(Circle::new(1.0).fill(GOLD));
/// stage.play(dot.fade_in().over(0.1));
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("dot.gif");
/// let report = Export::new(path)?.background(NAVY).run(&mut Engine::new(stage)?)?;
/// assert_eq!(report.frames(), 4);
/// # Ok::<(), kinora::Error>(())
/// ```
#[must_use = "nothing is written until `run`"]
pub struct Export<'a> {
    /// At least one.
    pub(super) outputs: Vec<(PathBuf, Format)>,
    pub(super) frames: Frames,
    pub(super) rate: Option<FrameRate>,
    pub(super) reverse: bool,
    pub(super) looping: bool,
    pub(super) dither: bool,
    pub(super) background: Color,
    pub(super) threads: usize,
    pub(super) audio: Vec<PathBuf>,
    pub(super) samples: u32,
    pub(super) strict: bool,
    pub(super) inputs: Vec<PathBuf>,
    pub(super) max_frames: u64,
    pub(super) max_side: u32,
    pub(super) max_bytes: u64,
    pub(super) quality: u8,
    pub(super) hold: Time,
    /// Whether the piece is known to show one picture, however long it lasts.
    pub(crate) is_still: bool,
    pub(super) pivot: Option<[f32; 2]>,
    /// A sheet's scale, for its JSON.
    pub(crate) pixels_per_unit: Option<f32>,
    pub(super) tags: Vec<(String, Range<u64>)>,
    pub(super) progress: Option<Box<dyn FnMut(u64, u64) + 'a>>,
    pub(super) cancel: Option<Arc<AtomicBool>>,
}

impl<'a> Export<'a> {
    /// An export to `path`, whose name decides the [`Format`]. Its folder must exist.
    ///
    /// # Errors
    ///
    /// If the name stands for no format.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self {
            outputs: vec![(path.as_ref().to_owned(), Format::of(&path)?)],
            frames: Frames::All,
            rate: None,
            reverse: false,
            looping: true,
            dither: true,
            background: TRANSPARENT,
            threads: 0,
            audio: Vec::new(),
            samples: 1,
            strict: false,
            inputs: Vec::new(),
            max_frames: 1_000_000,
            max_side: 16_384,
            max_bytes: 4 << 30,
            quality: 90,
            hold: Time::millis(2000),
            is_still: false,
            pivot: None,
            pixels_per_unit: None,
            tags: Vec::new(),
            progress: None,
            cancel: None,
        })
    }

    /// Writes to `path` as well. Outputs that have the same frames share the work of drawing them,
    /// and all appear together or not at all.
    ///
    /// A PNG or a JPEG beside an animation shows the first of the chosen frames.
    ///
    /// # Errors
    ///
    /// If the name stands for no format.
    pub fn also(mut self, path: impl AsRef<Path>) -> Result<Self> {
        self.outputs.push((path.as_ref().to_owned(), Format::of(&path)?));
        Ok(self)
    }

    /// What will be written to the first output.
    pub fn format(&self) -> Format {
        self.outputs[0].1
    }

    /// Which frames are written. The default is one pass.
    pub fn frames(mut self, frames: impl Into<Frames>) -> Self {
        self.frames = frames.into();
        self
    }

    /// Writes this many pictures a second, and counts frames at that rate. The stage still steps at
    /// its own, so a simulation comes out the same.
    pub fn frame_rate(mut self, rate: FrameRate) -> Self {
        self.rate = Some(rate);
        self
    }

    /// Writes the frames last first, by rewinding. A PNG sequence is then numbered from 0.
    pub fn reverse(mut self, reverse: bool) -> Self {
        self.reverse = reverse;
        self
    }

    /// Whether a GIF, an APNG or a WebP starts again at its end, as it does by default.
    pub fn looping(mut self, looping: bool) -> Self {
        self.looping = looping;
        self
    }

    /// Whether a GIF hides bands by mixing two colours where its palette has none that is close, as
    /// it does by default. Without, smooth shading takes less space.
    pub fn dither(mut self, dither: bool) -> Self {
        self.dither = dither;
        self
    }

    /// A JPEG's quality, in 1..=100; by default 90. Below 90, colour is kept at half size.
    pub fn quality(mut self, quality: u8) -> Self {
        self.quality = quality;
        self
    }

    /// How long a video lasts if the piece takes no time; by default two seconds.
    pub fn hold(mut self, duration: impl Into<Time>) -> Self {
        self.hold = duration.into();
        self
    }

    /// A colour behind the picture. By default there is none, or white if the format has no alpha.
    pub fn background(mut self, color: Color) -> Self {
        self.background = color;
        self
    }

    /// How many threads render and compress. The default, zero, is one for each core. Only a
    /// video's bytes depend on it.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Mixes a sound file in with the piece's own sound; call it again for another. It starts at
    /// the piece's time zero, and is cut or filled out with silence to fit the frames. A format
    /// that [`Sound::open`](crate::sound::Sound::open) does not read goes through ffmpeg.
    pub fn audio(mut self, path: impl AsRef<Path>) -> Self {
        self.audio.push(path.as_ref().to_owned());
        self
    }

    /// Makes each frame the average of this many pictures, in 1..=256, spread over the first half
    /// of its time, like a 180° shutter. The default, 1, is no blur.
    pub fn motion_blur(mut self, samples: u32) -> Self {
        self.samples = samples;
        self
    }

    /// Whether a warning fails the export, as [`Error::Strict`].
    pub fn strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }

    /// Adds files that it is an error to overwrite, under any name. Sounds and cues always are.
    pub fn protect(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.inputs.extend(paths.into_iter().map(|path| path.as_ref().to_owned()));
        self
    }

    /// The most frames that may be written; by default 1,000,000.
    pub fn max_frames(mut self, frames: u64) -> Self {
        self.max_frames = frames;
        self
    }

    /// The most pixels along a side of a frame or of a sheet; by default 16,384.
    pub fn max_side(mut self, pixels: u32) -> Self {
        self.max_side = pixels;
        self
    }

    /// The most memory for the pictures and the encoders, and again for drawing any one frame; by
    /// default 4 GiB. An export that needs more fails with [`Error::Limit`].
    pub fn max_bytes(mut self, bytes: u64) -> Self {
        self.max_bytes = bytes;
        self
    }

    /// The point by which an engine places every cel of a sprite sheet, as shares of the cel's
    /// width and height from its top left: (0.5, 1.0) is the middle of the bottom edge.
    pub fn pivot(mut self, x: f32, y: f32) -> Self {
        self.pivot = Some([x, y]);
        self
    }

    /// Names some cels of a sprite sheet, counted in the order of writing. A sheet with no other
    /// tag has one named `all`. Other formats have no tags.
    pub fn tag(mut self, name: impl Into<String>, cels: Range<u64>) -> Self {
        self.tags.push((name.into(), cels));
        self
    }

    /// Calls `progress` on this thread, with how many frames are done and how many there are: once
    /// at the start, and after each frame.
    pub fn on_progress(mut self, progress: impl FnMut(u64, u64) + 'a) -> Self {
        self.progress = Some(Box::new(progress));
        self
    }

    /// A flag that any thread can set, to end the export with [`Error::Interrupted`].
    pub fn cancel(mut self, flag: Arc<AtomicBool>) -> Self {
        self.cancel = Some(flag);
        self
    }

    /// Writes the piece as its stage was built, but with no waits for a key: the engine is
    /// [revised](Engine::revise), which drops its edits. It moves by seeking, so no callback fires.
    ///
    /// # Errors
    ///
    /// If the settings do not suit the piece or are over a limit, if writing or ffmpeg fails, if it
    /// is cancelled, or on a warning when it is strict. No file is then left. An object that panics
    /// gives [`Error::Panicked`], after which the engine is best dropped.
    pub fn run(self, engine: &mut Engine) -> Result<Report> {
        self.run_all(&mut [View { name: None, engine, frames: None }])
    }

    /// Writes several engines one after another, such as a character's clips or its sides. In a
    /// sprite sheet each has a tag of its name and, if they are equally long and fit, a row.
    ///
    /// `engine` makes the one for each index into `names`.
    ///
    /// # Errors
    ///
    /// Whatever `engine` returns; if the engines differ in size or rate; or as for
    /// [`run`](Self::run).
    pub fn run_views(
        self,
        names: &[impl AsRef<str>],
        mut engine: impl FnMut(usize) -> Result<Engine>,
    ) -> Result<Report> {
        if names.is_empty() {
            return Err(Error::invalid("the list of views", "is empty"));
        }
        let mut engines: Vec<_> = guarded(|| (0..names.len()).map(&mut engine).collect())?;
        let views = names.iter().zip(&mut engines);
        let views = views.map(|(name, engine)| View {
            name: Some(name.as_ref().into()),
            engine,
            frames: None,
        });
        self.run_all(&mut views.collect::<Vec<_>>())
    }
}

impl fmt::Debug for Export<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Export")
            .field("outputs", &self.outputs)
            .field("frames", &self.frames)
            .finish_non_exhaustive()
    }
}

/// What an [`Export`] did.
#[derive(Clone, Debug)]
pub struct Report {
    pub(super) frames: u64,
    pub(super) files: Vec<PathBuf>,
    pub(super) warnings: Vec<Warning>,
}

impl Report {
    /// How many frames were rendered.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// The files that were written.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// What the objects and the encoder warned of, each once.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
