//! The sound, chapters and subtitles that go with an export's frames.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use tempfile::TempPath;

use super::Export;
use super::encoder::Context;
use super::ffmpeg::Ffmpeg;
use super::run::{View, guarded};
use super::schedule::Schedule;
use crate::error::{Error, Result, Warning};
use crate::math::IndirectSort;
use crate::sound::{Cue, Cues, Mixer, Sound, Stereo, sounds_of, to_pcm16};
use crate::stage::Stage;
use crate::time::Time;

pub(super) const SAMPLE_RATE: u32 = 48_000;
const STEP: Time = Time::from_ticks(Time::TICKS_PER_SECOND / SAMPLE_RATE as i64);
/// How many samples are mixed at a time.
const CHUNK: u64 = 1 << 14;

/// The first sample at or after `time`. Ranges of frames that meet have samples that meet.
fn sample_at(time: Time) -> u64 {
    (time.ticks() as u64).div_ceil(STEP.ticks() as u64)
}

/// One view's part of the output.
struct Part<'a> {
    mixer: Mixer,
    schedule: &'a Schedule,
    /// When it starts in the output.
    offset: Time,
}

impl Part<'_> {
    fn samples(&self) -> Range<u64> {
        let span = self.schedule.span();
        sample_at(span.start)..sample_at(span.end)
    }

    /// The mix from sample `first` on, which goes round if the piece loops.
    fn read(&mut self, first: u64, out: &mut [Stereo]) -> Result<()> {
        let time = |sample: u64| self.schedule.within_piece(STEP * sample as i64);
        let last = out.len() as u64 - 1;
        if time(first + last) - time(first) == STEP * last as i64 {
            return self.mixer.read_at(time(first), out);
        }
        let (early, late) = out.split_at_mut(out.len() / 2);
        self.read(first, early)?;
        self.read(first + early.len() as u64, late)
    }

    /// The stretches of the output in which a stretch of the piece shows.
    fn place(&self, stretch: Range<Time>) -> impl Iterator<Item = Range<Time>> {
        let span = self.schedule.span();
        self.schedule.passes().filter_map(move |pass| {
            let start = (pass.start + stretch.start).max(span.start);
            let end = (pass.start + stretch.end).min(pass.end).min(span.end);
            let [from, to] = match self.schedule.is_reversed() {
                true => [span.end - end, span.end - start],
                false => [start - span.start, end - span.start],
            };
            (from < to).then(|| self.offset + from..self.offset + to)
        })
    }
}

/// Everything but the pictures of one output.
pub(super) struct Accompaniment<'a> {
    parts: Vec<Part<'a>>,
    /// The mixer of the sound files that were given, and its first sample.
    added: Option<(Mixer, u64)>,
    /// Files that ffmpeg made of sounds that only it can read.
    converted: Vec<TempPath>,
    /// Whether there is more in the mix than one file, which is as loud as it was.
    is_mixed: bool,
}

impl<'a> Accompaniment<'a> {
    /// Plays through the views, with no picture, as far as their frames go.
    pub fn new(
        export: &Export<'_>,
        schedules: &'a [Schedule],
        views: &[View<'_>],
        context: &mut Context<'_>,
    ) -> Result<Self> {
        let (mut parts, mut length) = (Vec::new(), Time::ZERO);
        for (schedule, view) in schedules.iter().zip(views) {
            let mut mixer = guarded(|| Mixer::new(view.engine.blueprint(), SAMPLE_RATE))?;
            let (span, mut reached) = (schedule.span(), Time::ZERO);
            while reached < schedule.furthest() && !mixer.has_ended() {
                reached = schedule.furthest().min(reached + Time::millis(1000));
                guarded(|| mixer.record_to(reached))?;
                context.check_cancel()?;
            }
            parts.push(Part { mixer, schedule, offset: length });
            length += span.end - span.start;
        }
        let is_mixed = export.audio.len() > 1 || parts.iter().any(|part| part.mixer.has_sound());
        let mut own = Self { parts, added: None, converted: Vec::new(), is_mixed };
        if !export.audio.is_empty() {
            let (mut stage, start) = (Stage::new(), schedules[0].start());
            for path in &export.audio {
                let sound = stage.add(own.open(path, start + length, context)?);
                stage.play(sound.play());
            }
            own.added = Some((Mixer::new(&stage, SAMPLE_RATE)?, sample_at(start)));
        }
        Ok(own)
    }

    /// Opens a sound, or has ffmpeg convert the first `length` of one that we cannot read.
    fn open(&mut self, path: &Path, length: Time, context: &mut Context<'_>) -> Result<Sound> {
        let error = match Sound::open(path) {
            Err(error) if !matches!(error, Error::Io { .. }) => error,
            opened => return opened,
        };
        let copy = temporary_file(&[])?;
        let mut ffmpeg = Ffmpeg::new();
        ffmpeg.words("-protocol_whitelist file -i").file(path);
        ffmpeg
            .words(&format!("-map 0:a:0 -t {} -f flac", length.as_seconds_f64() + 1.0))
            .file(&copy);
        let converted = ffmpeg.start().and_then(|mut run| run.finish(&copy, 0, context.cancel));
        let sound = converted.and_then(|()| Sound::open(&copy)).map_err(|_| error.clone())?;
        if matches!(error.cause(), Error::Damaged { .. }) {
            context.warn(&Warning::new(format!("{error}; ffmpeg has read what it could")))?;
        }
        self.converted.push(copy);
        Ok(sound)
    }

    /// Whether there is any sound to go with the frames, even if these few are silent.
    pub fn has_sound(&self) -> bool {
        self.is_mixed || self.added.is_some()
    }

    pub fn sample_count(&self) -> u64 {
        self.parts.iter().map(|part| part.samples().end - part.samples().start).sum()
    }

    /// Gives `write` the mix, a piece at a time, as 16-bit stereo with the low byte first.
    pub fn write_pcm(
        &mut self,
        context: &mut Context<'_>,
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut peak = 0.0_f32;
        for part in &mut self.parts {
            let mut left = part.samples();
            while !left.is_empty() {
                context.check_cancel()?;
                let count = CHUNK.min(left.end - left.start);
                let mut mix = vec![[0.0; 2]; count as usize];
                if part.schedule.is_reversed() {
                    left.end -= count;
                    guarded(|| part.read(left.end, &mut mix))?;
                    mix.reverse();
                } else {
                    guarded(|| part.read(left.start, &mut mix))?;
                    left.start += count;
                }
                let mut added = vec![[0.0; 2]; count as usize];
                if let Some((mixer, next)) = &mut self.added {
                    mixer.read(std::mem::replace(next, *next + count), &mut added)?;
                }
                let sums = mix.as_flattened().iter().zip(added.as_flattened()).map(|(a, b)| a + b);
                let sums = sums.inspect(|sum| peak = peak.max(sum.abs()));
                write(&sums.flat_map(|sum| to_pcm16(sum).to_le_bytes()).collect::<Vec<_>>())?;
            }
        }
        if self.is_mixed && peak > 1.01 {
            let problem = format!("the mix reaches {peak:.2} times full scale, and is clipped");
            context.warn(&Warning::new(format!("{problem}; lower a volume")))?;
        }
        Ok(())
    }

    /// The cues of the piece's sounds, in the output's time.
    pub fn cues(&mut self) -> Result<Cues> {
        let mut placed = Vec::new();
        for part in &mut self.parts {
            for cue in part.mixer.cues(Time::ZERO..part.schedule.furthest())?.all() {
                let stretches = part.place(cue.start()..cue.end());
                placed.extend(stretches.map(|at| Cue::new(at.start, at.end, cue.text())));
            }
        }
        Cues::new(placed)
    }

    /// When each wait for a key begins in the output, in order, if waits are shown.
    pub fn waits(&self) -> Vec<Time> {
        let mut placed = Vec::new();
        for part in &self.parts {
            let rate = part.schedule.rate();
            for frame in super::slides::waits(part.mixer.engine(), rate) {
                placed.extend(
                    part.place(rate.time_of(frame)..rate.time_of(frame + 1)).map(|at| at.start),
                );
            }
        }
        placed.indirect_sort();
        placed
    }

    /// The chapters in the output's time, in order, if the piece names any.
    pub fn chapters(&self) -> Vec<(Range<Time>, &str)> {
        let mut placed = Vec::new();
        for part in &self.parts {
            let chapters = part.mixer.engine().chapters();
            let ends = chapters.iter().skip(1).map(|next| next.time()).chain([Time::MAX]);
            for (chapter, end) in chapters.iter().zip(ends) {
                if chapters.len() > 1 || !chapter.name().is_empty() {
                    placed.extend(part.place(chapter.time()..end).map(|at| (at, chapter.name())));
                }
            }
        }
        placed.indirect_sort_by_key(|(stretch, _)| stretch.start);
        placed
    }
}

/// Whether a stage shows its cues in the picture.
#[cfg_attr(not(feature = "text"), allow(unused_variables))]
pub(super) fn draws_subtitles(stage: &Stage) -> bool {
    #[cfg(feature = "text")]
    return stage.nodes().any(|node| stage.downcast::<crate::sound::Caption>(node).is_some());
    #[cfg(not(feature = "text"))]
    false
}

/// The files that a stage's sounds and their cues were opened from.
pub(super) fn files_of(stage: &Stage) -> impl Iterator<Item = &Path> {
    sounds_of(stage).filter_map(|sound| stage.get(sound)).flat_map(Sound::files)
}

/// A file among the system's temporary ones, which is removed when it is dropped.
pub(super) fn temporary_file(content: &[u8]) -> Result<TempPath> {
    let file = tempfile::Builder::new().prefix("kinora-").tempfile();
    let written = file.and_then(|mut file| file.write_all(content).map(|()| file.into_temp_path()));
    written.map_err(|error| Error::io("write in", std::env::temp_dir(), error))
}
