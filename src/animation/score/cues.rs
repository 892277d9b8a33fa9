//! Finding the signals and the frames that lie within a stretch of time.

use std::ops::Range;
use std::sync::Arc;

use super::{Moment, TimeMap, TimeSpan};
use crate::event::{Cue, EventKind};
use crate::math::IndirectSort;
use crate::scene::NodeId;
use crate::time::{FrameRate, Time};

/// Takes a stretch of a part's time, and the way from that time to the time outside.
type Visit<'a> = dyn FnMut(Option<TimeSpan>, &dyn Fn(Time) -> Time) + 'a;

/// A cue, and the node whose removal silences it.
pub(crate) struct Marker {
    pub cue: Cue,
    pub node: Option<NodeId>,
}

impl Marker {
    pub fn new(cue: Cue) -> Arc<Self> {
        Arc::new(Self { cue, node: None })
    }
}

/// The frames of an animation's own, on which actions land.
#[derive(Clone, Default)]
pub(crate) struct OwnFrames {
    /// How many there are, if that is known.
    pub count: Option<u64>,
    /// When each starts, if they are a flipbook's cels.
    pub cels: Option<Arc<[Time]>>,
}

/// The stretch of an animation whose frames are the animation's own.
#[derive(Clone)]
pub(crate) struct Subject {
    pub start: Moment,
    pub end: Moment,
    /// The repeat, reverse or the like within which they lie.
    pub sheet: Option<Arc<CueSheet>>,
    pub is_backward: bool,
}

/// Things that each start at some time and last for some time.
pub(super) struct Timed<T> {
    /// In order of their starts.
    entries: Vec<(Time, Time, T)>,
    longest: Time,
}

impl<T> Timed<T> {
    pub fn new(mut entries: Vec<(Time, Time, T)>) -> Self {
        entries.indirect_sort_by_key(|entry| entry.0);
        Self { longest: entries.iter().map(|entry| entry.1).max().unwrap_or_default(), entries }
    }

    /// Those that may reach into `span`.
    fn near(&self, span: TimeSpan) -> impl Iterator<Item = &(Time, Time, T)> {
        let first = self.entries.partition_point(|entry| entry.0 + self.longest < span.first);
        self.entries[first..].iter().take_while(move |entry| entry.0 <= span.last)
    }
}

/// The cues of a seekable part, as seen through a [`TimeMap`].
pub(crate) struct CueSheet {
    pub(super) map: Arc<dyn TimeMap>,
    pub(super) markers: Timed<Arc<Marker>>,
    pub(super) nested: Timed<Arc<CueSheet>>,
    pub(super) subject: Subject,
    /// The nodes that its motions act on. It is empty if they may act on any.
    pub nodes: Box<[NodeId]>,
}

impl CueSheet {
    fn holds_cues(&self) -> bool {
        !self.markers.entries.is_empty() || !self.nested.entries.is_empty()
    }

    pub(super) fn has_cues(&self) -> bool {
        self.holds_cues() || self.map.period().is_some()
    }

    /// A stretch around `time` that has no cue strictly inside it.
    pub fn quiet_around(&self, time: Time) -> Range<Time> {
        if self.holds_cues() { time..time } else { self.map.steady_around(time) }
    }

    /// Calls `visit` with each stretch of the part's time that is crossed within `span`, and with
    /// `None` where a further pass starts.
    fn cross(&self, span: TimeSpan, visit: &mut Visit) {
        let is_joined = self.subject.sheet.as_ref().is_some_and(|sheet| sheet.map.ends_at_start());
        self.map.cross(span, &mut |mut crossing| {
            if crossing.is_restart {
                visit(None, crossing.outer_time);
                crossing.inner.first += Time::from_ticks(is_joined.into());
            }
            if crossing.inner.first <= crossing.inner.last {
                visit(Some(crossing.inner), crossing.outer_time);
            }
        });
    }

    /// Reports the markers, the chapters and the starts of further passes within `span`.
    pub fn cues(&self, span: TimeSpan, found: &mut dyn FnMut(Time, &Marker)) {
        self.cross(span, &mut |inner, outer_time| {
            let Some(inner) = inner else {
                return found(
                    outer_time(Time::ZERO),
                    &Marker { cue: Cue::bare(EventKind::Looped), node: None },
                );
            };
            for (start, length, sheet) in self.nested.near(inner) {
                if let Some(span) = inner.within(*start, *length) {
                    sheet.cues(span, &mut |time, marker| found(outer_time(*start + time), marker));
                }
            }
            for (start, length, marker) in self.markers.near(inner) {
                if let Some(time) = inner.entry(*start, *length) {
                    found(outer_time(time), marker);
                }
            }
        });
    }
}

impl Subject {
    /// Reports the own frames that are entered within `span`, given when it starts and how long it
    /// lasts in the span's time.
    pub fn frames(
        &self,
        span: TimeSpan,
        [start, length]: [Time; 2],
        (own, rate): (&OwnFrames, FrameRate),
        found: &mut dyn FnMut(Time, u64),
    ) {
        let Some(span) = span.within(start, length) else { return };
        let span = if self.is_backward { span.mirrored(length) } else { span };
        let mut found =
            |time, frame| found(start + if self.is_backward { length - time } else { time }, frame);
        let Some(sheet) = &self.sheet else { return own.entered(span, length, rate, &mut found) };
        let Self { start, end, .. } = sheet.subject;
        sheet.cross(span, &mut |inner, outer_time| {
            if let Some(inner) = inner {
                let (place, found) =
                    ([start.offset, end.offset - start.offset], &mut |time, frame| {
                        found(outer_time(time), frame)
                    });
                sheet.subject.frames(inner, place, (own, rate), found);
            }
        });
    }
}

impl OwnFrames {
    fn entered(
        &self,
        span: TimeSpan,
        length: Time,
        rate: FrameRate,
        found: &mut dyn FnMut(Time, u64),
    ) {
        let Some(cels) = &self.cels else {
            let last =
                if span.last >= length { rate.frames_in(length) } else { rate.frame_at(span.last) };
            return (rate.frames_in(span.first)..=last)
                .for_each(|frame| found(rate.time_of(frame).min(length), frame));
        };
        let first = cels.partition_point(|&start| start < span.first).saturating_sub(1);
        for cel in (first..cels.len()).take_while(|&cel| cels[cel] <= span.last) {
            let end = cels.get(cel + 1).copied().unwrap_or(length);
            if let Some(time) = span.entry(cels[cel], end - cels[cel]) {
                found(time, cel as u64);
            }
        }
    }
}
