//! One played animation: its score, which never changes, and its playhead.

use std::ops::Range;
use std::sync::Arc;

use super::clock::Clock;
use crate::animation::Part;
use crate::animation::score::{AnyStepper, Item, Kind, Live, OwnFrames, StepperItem, Subject};
use crate::event::{AnimationId, Signal};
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

/// A part whose motions lie in the tables, and whose items are in the order in which they come.
pub(crate) struct Score {
    pub items: Box<[Item]>,
    pub length: Length,
    /// What its items' orders count from.
    pub first_order: u64,
    pub frame_count: Option<u64>,
    details: Option<Box<ScoreDetails>>,
}

/// What a plain sequence of motions does not have.
struct ScoreDetails {
    name: Signal,
    frames: OwnFrames,
    subjects: Vec<Subject>,
    /// For each anchor after the start, its first item and how many arrivals it needs.
    anchors: Vec<(u32, u32)>,
    is_stepper: bool,
}

impl Score {
    pub fn new(mut part: Part, first_order: u64) -> Self {
        part.add(part.end, Kind::End);
        let (length, whole, frame_count) = (part.length(), part.whole_subject(), part.frames.count);
        let mut items = part.items;
        items.iter_mut().zip(0..).for_each(|(item, order)| item.order = order);
        items.retain(|item| item.offset < Time::MAX || matches!(item.kind, Kind::Motion { .. }));
        items.sort_by_key(|item| {
            (item.anchor, item.offset, matches!(item.live(), Some(Live::Cut { .. })))
        });

        let first_item = |anchor| items.partition_point(|item| item.anchor < anchor) as u32;
        let anchors: Vec<_> =
            part.anchors.iter().zip(1..).map(|(own, at)| (first_item(at), own.needs)).collect();
        let is_whole =
            |own: &Subject| (own.start, own.end) == (whole.start, whole.end) && own.sheet.is_none();
        let is_plain = anchors.is_empty()
            && part.label.is_none()
            && part.frames.cels.is_none()
            && part.subjects.iter().flatten().all(is_whole);
        let details = (!is_plain).then(|| {
            let (name, subjects) =
                (part.label.unwrap_or_default(), part.subjects.unwrap_or_else(|| vec![whole]));
            Box::new(ScoreDetails {
                name,
                frames: part.frames,
                subjects,
                anchors,
                is_stepper: part.is_stepper,
            })
        });
        Self { items: items.into(), length, first_order, frame_count, details }
    }

    fn later_anchors(&self) -> &[(u32, u32)] {
        self.details.as_ref().map_or(&[], |details| &details.anchors)
    }

    pub fn anchors(&self) -> Range<u32> {
        0..self.later_anchors().len() as u32 + 1
    }

    pub fn needs(&self, anchor: u32) -> u32 {
        anchor.checked_sub(1).map_or(1, |later| self.later_anchors()[later as usize].1)
    }

    /// The indices of the items that hang on these anchors.
    pub fn items_on(&self, anchors: Range<u32>) -> Range<u32> {
        let first = |anchor: u32| match anchor.checked_sub(1) {
            None => 0,
            Some(later) => self
                .later_anchors()
                .get(later as usize)
                .map_or(self.items.len() as u32, |own| own.0),
        };
        first(anchors.start)..first(anchors.end)
    }

    pub fn name(&self) -> Signal {
        self.details.as_ref().map(|details| details.name.clone()).unwrap_or_default()
    }

    pub fn is_stepper(&self) -> bool {
        self.details.as_ref().is_some_and(|details| details.is_stepper)
    }

    /// Whether it is one motion and nothing else.
    pub fn is_lone_motion(&self) -> bool {
        matches!(&*self.items, [_, Item { kind: Kind::End, .. }] | [_])
    }

    /// Calls `visit` with each stretch whose frames are the animation's own.
    pub fn for_each_subject(&self, mut visit: impl FnMut(&Subject, &OwnFrames)) {
        let Some(details) = &self.details else {
            let start = Default::default();
            let end =
                crate::animation::Moment::after(start, self.length.finite().unwrap_or(Time::MAX));
            return visit(
                &Subject { start, end, sheet: None, is_backward: false },
                &OwnFrames::default(),
            );
        };
        details.subjects.iter().for_each(|subject| visit(subject, &details.frames));
    }

    /// No more of its motions and cue sheets than this ever run at once.
    pub fn most_running(&self) -> usize {
        let running = || {
            self.items
                .iter()
                .filter(|item| matches!(item.kind, Kind::Motion { .. } | Kind::Cues { .. }))
        };
        let are_in_turn = running()
            .zip(running().skip(1))
            .all(|(own, next)| own.offset + own.length <= next.offset);
        if are_in_turn && self.later_anchors().is_empty() { 1 } else { running().count() }
    }
}

#[derive(Default)]
pub(crate) struct Track {
    /// Zero in a free slot.
    pub serial: u64,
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
    pub steppers: Vec<StepperState>,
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

#[derive(Clone)]
pub(crate) struct StepperState {
    /// It is taken out while it is being called.
    pub object: Option<Box<dyn AnyStepper>>,
    pub status: Status,
    /// The item that has started it.
    pub item: u32,
    /// In place of the item's, after a change of length.
    pub length: Option<Time>,
    pub has_begun: bool,
    /// The frame that it showed last, in this pass.
    pub shown: Option<u64>,
    /// The frame of its own that it shows next, and the frame of its track on which it does.
    pub number: u64,
    pub due: u64,
    /// Its own time on its frame 0.
    pub phase: Time,
    /// It asked for `Previous`.
    pub is_returning: bool,
    /// It asked for `Repeat`, and its next start is another pass.
    pub is_looping: bool,
    pub key: KeyWait,
    pub ticket: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Status {
    Idle,
    Running,
    /// It returned `Pause`.
    Resting,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum KeyWait {
    None,
    Waiting,
    Pressed,
}

impl StepperState {
    pub fn new(object: Box<dyn AnyStepper>, ticket: u32) -> Self {
        Self {
            object: Some(object),
            status: Status::Idle,
            item: 0,
            length: None,
            has_begun: false,
            shown: None,
            number: 0,
            due: 0,
            phase: Time::ZERO,
            is_returning: false,
            is_looping: false,
            key: KeyWait::None,
            ticket,
        }
    }

    pub fn length(&self, item: &StepperItem) -> Length {
        self.length.map_or(item.length, Length::from)
    }
}

impl Clone for Track {
    fn clone(&self) -> Self {
        Self { score: self.score.clone(), details: self.details.clone(), ..*self }
    }

    /// Keeps its memory, since a rewind restores every track on every frame.
    fn clone_from(&mut self, source: &Self) {
        let details = match (self.details.take(), &source.details) {
            (Some(mut own), Some(theirs)) => {
                let (mut anchors, mut steppers) =
                    (std::mem::take(&mut own.anchors), std::mem::take(&mut own.steppers));
                anchors.clone_from(&theirs.anchors);
                steppers.clone_from(&theirs.steppers);
                *own =
                    Details { anchors, steppers, suspended: theirs.suspended.clone(), ..**theirs };
                Some(own)
            }
            (_, theirs) => theirs.clone(),
        };
        let is_same =
            |own: &Arc<Score>| source.score.as_ref().is_some_and(|theirs| Arc::ptr_eq(own, theirs));
        *self = Self {
            score: self.score.take().filter(is_same).or_else(|| source.score.clone()),
            details,
            ..*source
        };
    }
}

impl Track {
    pub fn reserved(serial: u64, frame_count: Option<u64>, ticket: u32) -> Self {
        let details = frame_count.map(|_| Box::new(Details { frame_count, ..Details::default() }));
        Self {
            serial,
            details,
            start: AnchorState { ticket, ..AnchorState::default() },
            ..Self::default()
        }
    }

    /// A ticket later than any that it has used, for the next track in its slot to count on from.
    pub fn fresh_ticket(&self) -> u32 {
        let anchors = self
            .details()
            .into_iter()
            .flat_map(|own| own.anchors.iter().map(|own| own.ticket).chain([own.cut_ticket]));
        let tickets = anchors.chain(self.steppers().iter().map(|own| own.ticket));
        tickets.fold(self.start.ticket, u32::max).wrapping_add(1)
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

    pub fn steppers(&self) -> &[StepperState] {
        self.details().map_or(&[], |details| &details.steppers)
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
        self.details().and_then(|details| details.frame_count).or(self.score.as_ref()?.frame_count)
    }

    /// When it will end on the stage, if every stepper keeps to its word.
    pub fn end(&self, now: Time) -> Length {
        let Some(score) = self.score.as_ref().filter(|_| !self.is_finished) else {
            return Time::ZERO.into();
        };
        let changed = self.steppers().first().and_then(|stepper| stepper.length);
        let length = match (self.cut(), changed.map_or(score.length, Length::from)) {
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
        self.details().map_or(0, |details| {
            let objects = details.steppers.iter().filter_map(|own| own.object.as_ref());
            size_of::<Details>()
                + size_of_val(&details.anchors[..])
                + size_of_val(&details.steppers[..])
                + objects.map(|object| object.bytes()).sum::<usize>()
        })
    }
}
