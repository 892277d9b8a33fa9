//! What a played animation is, which never changes.

use std::ops::Range;

use crate::animation::Part;
use crate::animation::score::{Item, Kind, Live, OwnFrames, Subject};
use crate::event::Signal;
use crate::math::IndirectSort;
use crate::time::{Length, Time};

/// A part whose motions lie in the tables, and whose items are in the order in which they come.
pub(crate) struct Score {
    pub items: Box<[Item]>,
    /// What its items' orders count from.
    pub first_order: u64,
    /// `u64::MAX` if it is not known.
    frame_count: u64,
    details: Option<Box<ScoreDetails>>,
}

/// What a plain sequence of motions does not have.
struct ScoreDetails {
    name: Signal,
    length: Length,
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
        items.indirect_sort_by_key(|item| {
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
                length,
                frames: part.frames,
                subjects,
                anchors,
                is_stepper: part.is_stepper,
            })
        });
        let frame_count = frame_count.unwrap_or(u64::MAX);
        Self { items: items.into(), first_order, frame_count, details }
    }

    /// How long it lasts, if every stepper in it keeps to its word.
    pub fn length(&self) -> Length {
        match (&self.details, self.items.last()) {
            (Some(details), _) => details.length,
            (None, Some(Item { kind: Kind::End, offset, .. })) => Length::Finite(*offset),
            (None, _) => Length::Endless,
        }
    }

    pub fn frame_count(&self) -> Option<u64> {
        Some(self.frame_count).filter(|&count| count < u64::MAX)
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

    /// Whether it is nothing but the anchors in `body`, cut off at the anchor `end`.
    pub fn is_only_cut_of(&self, body: &Range<u32>, end: u32) -> bool {
        let is_whole = *body == (1..end) && self.anchors().end == end + 1;
        let [first, last] = [0, end].map(|anchor| self.items_on(anchor..anchor + 1));
        let is_bare = |item: u32| self.items[item as usize].delay() == Time::ZERO;
        is_whole
            && (first.len(), last.len()) == (2, 1)
            && is_bare(first.start)
            && is_bare(last.start)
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
                crate::animation::Moment::after(start, self.length().finite().unwrap_or(Time::MAX));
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
