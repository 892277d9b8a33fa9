//! Which moments of a piece are written, and for how long each is shown.

use std::ops::Range;

use super::{Export, Format};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::time::{FrameRate, Length, Time};

/// The frames that an [`Export`] writes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Frames {
    /// One pass, as [`Engine::frame_count`] counts it; for a single PNG or JPEG, frame 0.
    #[default]
    All,
    /// The frames with these numbers. Beyond the end, an engine that loops goes round again, and
    /// any other holds its end.
    Range(Range<u64>),
    /// So many frames, evenly spaced over one pass without its end, and together as long as it.
    Count(u64),
    /// The picture at each of these times, and how long it is shown. Not for video.
    Cels(Vec<(Time, Time)>),
}

impl Frames {
    /// Only the first of these, for a format that holds one.
    pub(super) fn first(&self) -> Self {
        match self {
            Self::All | Self::Count(_) => Self::All,
            Self::Range(frames) => {
                Self::Range(frames.start..frames.end.min(frames.start.saturating_add(1)))
            }
            Self::Cels(cels) => Self::Cels(cels.iter().copied().take(1).collect()),
        }
    }
}

impl From<Range<u64>> for Frames {
    fn from(frames: Range<u64>) -> Self {
        Self::Range(frames)
    }
}

/// One frame of the output.
pub(super) struct Shot {
    pub at: Time,
    pub duration: Time,
}

#[derive(PartialEq)]
enum Moments {
    /// From this frame on.
    Frames(u64),
    /// Evenly over this length.
    Even(Time),
    Cels(Vec<(Time, Time)>),
}

#[derive(PartialEq)]
pub(super) struct Schedule {
    pub count: u64,
    moments: Moments,
    rate: FrameRate,
    /// The length of the loop, if the engine loops.
    period: Option<Time>,
    reverse: bool,
}

/// No output runs past this, so that no sum of times overflows: about a century.
const LATEST: Time = Time::from_ticks(i64::MAX / 4);

impl Schedule {
    /// For one of `views` engines that are written one after another.
    pub fn new(
        export: &Export<'_>,
        format: Format,
        frames: &Frames,
        engine: &mut Engine,
        views: u64,
    ) -> Result<Self> {
        let (own_rate, limit) = (engine.frame_rate(), export.max_frames);
        let rate = export.rate.unwrap_or(own_rate);
        let own_frame = |frame| own_rate.frames_in(rate.time_of(frame).min(LATEST));
        let length = |engine: &mut Engine| match engine.measure(own_frame(limit))? {
            Length::Finite(length) => Ok(length),
            Length::Endless => Err(Error::invalid(
                "the piece",
                "never ends; say which frames to write, with --frames A..B",
            )),
            _ => Err(Error::invalid(
                "the piece",
                format!(
                    "has not ended after {limit} frames; choose some with --frames A..B, or raise --max-output-frames"
                ),
            )),
        };
        let (count, moments) = match frames {
            Frames::All if format.is_still() => (1, Moments::Frames(0)),
            Frames::All => {
                let is_still = length(engine)? == Time::ZERO || export.is_still;
                let least =
                    if is_still && format.is_video() { rate.frames_in(export.hold) } else { 1 };
                (engine.frame_count_at(rate).unwrap_or(1).max(least), Moments::Frames(0))
            }
            Frames::Range(frames) => {
                (frames.end.saturating_sub(frames.start), Moments::Frames(frames.start))
            }
            &Frames::Count(count) => match length(engine)? {
                Time::ZERO => (count, Moments::Frames(0)),
                length => (count, Moments::Even(length)),
            },
            Frames::Cels(_) if format.is_video() || format.is_pictureless() => {
                return Err(Error::Usage(
                    "a video's frames are all as long, so it cannot be made of cels".into(),
                ));
            }
            Frames::Cels(cels) => (cels.len() as u64, Moments::Cels(cels.clone())),
        };
        Self::check_count(count, limit)?;
        let latest = Time::from_ticks(LATEST.ticks() / views as i64);
        let too_late = match &moments {
            Moments::Frames(first) => first.saturating_add(count) > rate.frame_at(latest),
            Moments::Even(length) => *length > latest,
            Moments::Cels(cels) => {
                let mut total = Time::ZERO;
                for (at, duration) in cels {
                    total = (total + duration.checked("a cel's duration")?.min(latest)).min(latest);
                    at.checked("a cel's time")?;
                }
                total == latest || cels.iter().any(|&(at, _)| at > latest)
            }
        };
        if too_late {
            return Err(Error::invalid(
                "the last frame",
                "is too late: an export covers a century at most",
            ));
        }
        let mut schedule = Self { count, moments, rate, period: None, reverse: export.reverse };
        if engine.transport().is_looping() {
            let end = match &schedule.moments {
                Moments::Frames(first) => first + count,
                _ => limit,
            };
            schedule.period = engine.measure(own_frame(end))?.finite();
        }
        Ok(schedule)
    }

    /// Fails unless an output may have this many frames.
    pub fn check_count(found: u64, limit: u64) -> Result<()> {
        match found {
            0 => Err(Error::Usage("there are no frames to write".into())),
            _ if found > limit.min(u32::MAX.into()) => {
                let what = "the number of frames".into();
                Err(Error::Limit { what, found, limit, flag: "--max-output-frames" })
            }
            _ => Ok(()),
        }
    }

    /// The shot at an index of the output, below `count`.
    pub fn shot(&self, index: u64) -> Shot {
        let index = if self.reverse { self.count - 1 - index } else { index };
        let start = |index: u64| match self.moments {
            Moments::Frames(first) => self.rate.time_of(first + index),
            Moments::Even(length) => {
                let ticks = i128::from(length.ticks()) * i128::from(index) / i128::from(self.count);
                Time::from_ticks(ticks as i64)
            }
            Moments::Cels(ref cels) => cels[index as usize].0,
        };
        let duration = match &self.moments {
            Moments::Cels(cels) => cels[index as usize].1,
            _ => start(index + 1) - start(index),
        };
        Shot { at: start(index), duration }
    }

    /// The time to seek for a time of the output, which may lie in a later pass of a loop.
    pub fn within_piece(&self, time: Time) -> Time {
        let Some(period) = self.period.filter(|&period| time >= period) else { return time };
        let (frames, frame) = (self.rate.frames_in(period), self.rate.frame_at(time));
        if frames == 0 {
            Time::ZERO
        } else if self.rate.time_of(frames) == period {
            // Counted in frames, because their times are rounded and would drift against the period.
            self.rate.time_of(frame % frames) + (time - self.rate.time_of(frame))
        } else {
            time.wrapped(period)
        }
    }

    /// The number in the name of the first file of a sequence.
    pub fn first_number(&self) -> u64 {
        match self.moments {
            Moments::Frames(first) if !self.reverse => first,
            _ => 0,
        }
    }

    /// So many frames in so many seconds.
    pub fn video_rate(&self) -> (u64, u64) {
        match (&self.moments, self.rate.as_ratio()) {
            (Moments::Even(length), _) => {
                (self.count * Time::TICKS_PER_SECOND as u64, length.ticks() as u64)
            }
            (_, (frames, seconds)) => (frames.into(), seconds.into()),
        }
    }

    /// The time that the frames cover, before any looping or reversing. Cels cover none.
    pub fn span(&self) -> Range<Time> {
        match self.moments {
            Moments::Frames(first) => {
                self.rate.time_of(first)..self.rate.time_of(first + self.count)
            }
            Moments::Even(length) => Time::ZERO..length,
            Moments::Cels(_) => Time::ZERO..Time::ZERO,
        }
    }

    /// The latest time of the piece itself that the frames cover.
    pub fn furthest(&self) -> Time {
        self.span().end.min(self.period.unwrap_or(Time::MAX))
    }

    /// Each pass of the piece that the [span](Self::span) touches.
    pub fn passes(&self) -> impl Iterator<Item = Range<Time>> + use<> {
        let period = self.period.filter(|&period| period > Time::ZERO).unwrap_or(Time::MAX);
        let pass_at = |time: Time| time.ticks() / period.ticks();
        let passes = pass_at(self.span().start)..=pass_at(self.span().end);
        passes.map(move |pass| period * pass..period * (pass + 1))
    }

    /// The rate at which its frames are counted.
    pub fn rate(&self) -> FrameRate {
        self.rate
    }

    pub fn is_reversed(&self) -> bool {
        self.reverse
    }

    /// Where in the piece the output starts, going forward.
    pub fn start(&self) -> Time {
        self.rate.time_of(self.first_number())
    }
}
