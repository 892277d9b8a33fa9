//! One played animation: its score, which never changes, and its playhead.

use std::ops::Range;
use std::sync::Arc;

use super::clock::Clock;
use super::score::Score;
use crate::event::AnimationId;
use crate::time::{Length, Time};

/// A track's layer among the playlists, and its place in that list.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TrackId {
    pub list: u32,
    pub slot: u32,
}

impl From<AnimationId> for TrackId {
    fn from(AnimationId { list, slot, .. }: AnimationId) -> Self {
        Self { list, slot }
    }
}

pub(crate) struct Track {
    /// `None` until it is loaded.
    pub score: Option<Arc<Score>>,
    start: AnchorState,
    details: Option<Box<Details>>,
    pub is_finished: bool,
    /// Its storage is used again once it has finished.
    pub is_transient: bool,
    /// It started on a frame that had already been completed.
    pub started_late: bool,
}

/// How far the items on one anchor have got.
#[derive(Clone, Copy, Default)]
pub(crate) struct AnchorState {
    /// In the track's own time, once `arrived` is all that it needs.
    pub time: Time,
    pub arrived: u32,
    /// How many of its items have been started.
    pub started: u32,
    pub ticket: u32,
    /// For the anchor of a repeat, the passes that are over.
    pub passes: u32,
}

/// What a sequence of motions that is left alone does not have.
#[derive(Clone, Default)]
pub(crate) struct Details {
    pub anchors: Vec<AnchorState>,
    /// Their slots in the table of steppers.
    pub steppers: Range<u32>,
    /// If it is one stepper, the length that it has been given from outside.
    pub length: Option<Time>,
    pub clock: Clock,
    /// It has been paused by name, apart from its layer.
    pub is_held: bool,
    /// While it is paused, the items that were running, each with its start.
    pub suspended: Option<Vec<(u32, Time)>>,
    pub cut: Option<Cut>,
    pub cut_ticket: u32,
    /// In place of the score's: before that is loaded, or after a change of length.
    pub frame_count: Option<u64>,
}

/// An end that is set from outside.
#[derive(Clone, Copy)]
pub(crate) struct Cut {
    pub length: Time,
    /// The animation lasts that long even if it is over sooner.
    pub holds: bool,
}

impl Clone for Track {
    fn clone(&self) -> Self {
        Self { score: self.score.clone(), details: self.details.clone(), ..*self }
    }

    /// Leaves its score's count alone, since a seek restores every track.
    fn clone_from(&mut self, source: &Self) {
        let is_same =
            |own: &Arc<Score>| source.score.as_ref().is_some_and(|theirs| Arc::ptr_eq(own, theirs));
        *self = Self {
            score: self.score.take().filter(is_same).or_else(|| source.score.clone()),
            details: source.details.clone(),
            ..*source
        };
    }
}

impl Track {
    pub const UNLOADED: Self = Self {
        score: None,
        start: AnchorState { time: Time::ZERO, arrived: 0, started: 0, ticket: 0, passes: 0 },
        details: None,
        is_finished: false,
        is_transient: false,
        started_late: false,
    };

    /// Makes it an unloaded one, whose tickets go on from its own.
    pub fn clear(&mut self) {
        let start = AnchorState { ticket: self.fresh_ticket(), ..AnchorState::default() };
        *self = Self { start, ..Self::UNLOADED };
    }

    /// A ticket later than any that it has used, for the next track in its slot to count on from.
    fn fresh_ticket(&self) -> u32 {
        let anchors = self
            .details()
            .into_iter()
            .flat_map(|own| own.anchors.iter().map(|own| own.ticket).chain([own.cut_ticket]));
        anchors.fold(self.start.ticket, u32::max).wrapping_add(1)
    }

    pub fn details(&self) -> Option<&Details> {
        self.details.as_deref()
    }

    pub fn details_mut(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }

    #[inline]
    pub fn anchor(&self, anchor: u32) -> Option<&AnchorState> {
        match anchor.checked_sub(1) {
            None => Some(&self.start),
            Some(later) => self.details()?.anchors.get(later as usize),
        }
    }

    #[inline]
    pub fn anchor_mut(&mut self, anchor: u32) -> &mut AnchorState {
        match anchor.checked_sub(1) {
            None => &mut self.start,
            Some(later) => &mut self.details_mut().anchors[later as usize],
        }
    }

    /// When an anchor was reached, in this pass.
    pub fn reached(&self, anchor: u32) -> Option<Time> {
        let (state, score) = (self.anchor(anchor)?, self.score.as_ref()?);
        (state.arrived == score.needs(anchor)).then_some(state.time)
    }

    /// The next item on an anchor that has been reached, and its time.
    pub fn next_item(&self, anchor: u32) -> Option<(u32, Time)> {
        let (time, score) = (self.reached(anchor)?, self.score.as_ref()?);
        let index =
            score.items_on(anchor..anchor + 1).nth(self.anchor(anchor)?.started as usize)?;
        Some((index, time + score.items[index as usize].delay())).filter(|next| next.1 < Time::MAX)
    }

    /// The slots of its steppers.
    pub fn steppers(&self) -> Range<u32> {
        self.details().map_or(0..0, |details| details.steppers.clone())
    }

    #[inline]
    pub fn clock(&self) -> Clock {
        self.details().map(|details| details.clock).unwrap_or_default()
    }

    pub fn cut(&self) -> Option<Cut> {
        self.details()?.cut
    }

    pub fn is_paused(&self) -> bool {
        self.details().is_some_and(|details| details.suspended.is_some())
    }

    pub fn frame_count(&self) -> Option<u64> {
        self.details()
            .and_then(|details| details.frame_count)
            .or(self.score.as_ref()?.frame_count())
    }

    /// When it will end on the stage, if every stepper keeps to its word.
    pub fn end(&self, now: Time) -> Length {
        let Some(score) = self.score.as_ref().filter(|_| !self.is_finished) else {
            return Time::ZERO.into();
        };
        let changed = self.details().and_then(|details| details.length);
        let length = match (self.cut(), changed.map_or(score.length(), Length::from)) {
            (Some(Cut { length, holds: false }), Length::Finite(own)) => own.min(length).into(),
            (None, own) | (Some(Cut { holds: false, .. }), own @ Length::Unknown) => own,
            (Some(cut), _) => cut.length.into(),
        };
        let Length::Finite(length) = length else { return length };
        let end = self.clock().stage_time(self.start.time + length);
        match end {
            Time::MAX => Length::Unknown,
            _ if self.is_paused() => Length::Unknown,
            _ if changed.is_some() || self.cut().is_some() => end.max(now).into(),
            _ => end.into(),
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.details().map_or(0, |own| size_of::<Details>() + size_of_val(&own.anchors[..]))
    }
}
