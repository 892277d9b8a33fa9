use std::sync::Arc;

use super::Actor;
use crate::event::{Cue, EventKind};
use crate::time::{FrameRate, Time};

/// Motions and cues at known offsets, in the order in which they were added.
#[derive(Clone, Default)]
pub(in crate::animation) struct Block {
    pub items: Vec<Item>,
    /// `Time::MAX` if it is endless.
    pub length: Time,
    /// Its frames are those of its first item, and the others only accompany it.
    pub led: bool,
    /// If it is a flipbook, how long its first and last cels last.
    pub end_cels: Option<[Time; 2]>,
}

#[derive(Clone)]
pub(in crate::animation) struct Item {
    pub start: Time,
    /// For a cue on a cel, the cel's length: going backward, it fires where the cel is entered.
    pub length: Time,
    pub what: What,
}

#[derive(Clone)]
pub(in crate::animation) enum What {
    Motion(Actor),
    Cue(Cue),
}

impl Item {
    pub fn end(&self) -> Time {
        self.start + self.length
    }
}

impl Block {
    pub fn empty(length: Time) -> Self {
        Self { length, ..Self::default() }
    }

    pub fn motion(actor: Actor, length: Time) -> Self {
        let items = vec![Item { start: Time::ZERO, length, what: What::Motion(actor) }];
        Self { items, length, led: true, end_cels: None }
    }

    pub fn add_cue(&mut self, start: Time, length: Time, cue: Cue) {
        self.items.push(Item { start, length, what: What::Cue(cue) });
    }

    /// Adds all of `other`, starting at `offset`.
    pub fn merge(&mut self, offset: Time, other: Self) {
        let moved = other.items.into_iter().map(|item| Item { start: item.start + offset, ..item });
        self.items.extend(moved.filter(|item| item.start < Time::MAX));
        self.length = self.length.max(offset + other.length);
        (self.led, self.end_cels) = (false, None);
    }

    pub fn delayed(self, delay: Time) -> Self {
        let (mut block, led) = (Self::empty(delay), self.led);
        let end_cels = self.end_cels.filter(|_| delay == Time::ZERO);
        block.merge(delay, self);
        Self { led, end_cels, ..block }
    }

    /// Cuts it off, or holds its end, at `length`.
    pub fn lasting(mut self, length: Time) -> Self {
        self.led &= self.items.first().is_some_and(|lead| lead.start <= length);
        self.items.retain(|item| item.start <= length);
        for item in self.items.iter_mut().filter(|item| item.end() > length) {
            item.length = length - item.start;
        }
        Self { end_cels: self.end_cels.filter(|_| length == self.length), length, ..self }
    }
}

/// An inclusive range of local time that the playhead has crossed, and in which direction.
#[derive(Clone, Copy)]
pub(in crate::animation) struct Span {
    pub first: Time,
    pub last: Time,
    pub backward: bool,
}

impl Span {
    pub fn forward(first: Time, last: Time) -> Self {
        Self { first, last, backward: false }
    }

    /// The part of it within something that starts at `start` and lasts `length`, in that
    /// thing's own time.
    pub fn within(self, start: Time, length: Time) -> Option<Self> {
        let (first, last) = ((self.first - start).max(Time::ZERO), (self.last - start).min(length));
        (first <= last).then_some(Self { first, last, ..self })
    }

    /// The same span in a time that runs the other way, and in which `pivot` is zero.
    pub fn mirrored(self, pivot: Time) -> Self {
        Self { first: pivot - self.last, last: pivot - self.first, backward: !self.backward }
    }

    /// When it enters something that starts at `start` and lasts `length`, if it does.
    pub fn entry(self, start: Time, length: Time) -> Option<Time> {
        let time =
            if self.backward { start + (length - Time::TICK).max(Time::ZERO) } else { start };
        (self.first..=self.last).contains(&time).then_some(time)
    }
}

/// What to look for in a span.
#[derive(Clone, Copy)]
pub(in crate::animation) enum Probe<'a> {
    /// Markers, chapters and the starts of further passes.
    Cues,
    /// The content's own frames, or its cels if it has any.
    Frames(FrameRate, Option<&'a Arc<[Time]>>),
}

impl Probe<'_> {
    /// Reports the frames entered within `span`, of content that lasts `length`.
    pub fn frames(self, span: Span, length: Time, found: &mut dyn FnMut(Time, &Cue)) {
        let mut report = |time, number| found(time, &Cue::bare(EventKind::Frame(number)));
        match self {
            Self::Cues => {}
            Self::Frames(_, Some(cels)) => {
                let first = cels.partition_point(|&start| start < span.first).saturating_sub(1);
                for cel in (first..cels.len()).take_while(|&cel| cels[cel] <= span.last) {
                    let end = cels.get(cel + 1).copied().unwrap_or(length);
                    if let Some(time) = span.entry(cels[cel], end - cels[cel]) {
                        report(time, cel as u64);
                    }
                }
            }
            Self::Frames(rate, None) => {
                let last = if span.last >= length {
                    rate.frames_in(length)
                } else {
                    rate.frame_at(span.last)
                };
                for frame in rate.frames_in(span.first)..=last {
                    report(rate.time_of(frame).min(length), frame);
                }
            }
        }
    }
}
