//! Chapters and markers, as they become known.

use crate::animation::Landmark;
use crate::event::{AnimationId, EventKind, Signal};
use crate::time::{FrameRate, Time};

/// A named time: a chapter or a marker.
#[derive(Clone, Debug)]
pub struct Mark {
    signal: Signal,
    time: Time,
    frame: u64,
    /// `None` for the chapter at 0 of a piece that names none there.
    animation: Option<AnimationId>,
    foreseen: bool,
}

impl Mark {
    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        self.signal.name()
    }

    /// Its exact time.
    pub fn time(&self) -> Time {
        self.time
    }

    /// The first frame that has reached it.
    pub fn frame(&self) -> u64 {
        self.frame
    }
}

pub(super) struct Marks {
    pub chapters: Vec<Mark>,
    pub markers: Vec<Mark>,
    original: Vec<Mark>,
    rate: FrameRate,
}

impl Marks {
    pub fn new(rate: FrameRate) -> Self {
        let start = Mark {
            signal: Signal::default(),
            time: Time::ZERO,
            frame: 0,
            animation: None,
            foreseen: false,
        };
        Self { chapters: vec![start], markers: Vec::new(), original: Vec::new(), rate }
    }

    /// Takes in what the schedule has foreseen or reached. A replay reports the same things again.
    pub fn absorb(&mut self, landmarks: &mut Vec<Landmark>) {
        let known_markers = self.markers.len();
        for Landmark { time, animation, cue, foreseen } in landmarks.drain(..) {
            let (frame, animation) = (self.rate.frames_in(time), Some(animation));
            let mark = Mark { signal: cue.signal, time, frame, animation, foreseen };
            match cue.kind {
                EventKind::Chapter => self.add_chapter(mark),
                _ => self.markers.push(mark),
            }
        }
        if self.markers.len() > known_markers {
            self.markers.sort_by_key(|mark| mark.time);
        }
    }

    fn add_chapter(&mut self, mark: Mark) {
        let same = |other: &Mark| other.animation == mark.animation && other.name() == mark.name();
        if let Some(known) =
            self.chapters.iter_mut().find(|other| same(other) && other.time == mark.time)
        {
            known.foreseen &= mark.foreseen;
            return;
        }
        let replaces = |other: &Mark| match other.animation {
            None => mark.time == Time::ZERO,
            Some(_) => other.foreseen && !mark.foreseen && other.time > Time::ZERO && same(other),
        };
        if let Some(old) = self.chapters.iter().position(replaces) {
            self.chapters.remove(old);
        }
        self.chapters.insert(self.chapters.partition_point(|other| other.time <= mark.time), mark);
    }

    /// Keeps the chapters known so far as those of the piece itself, before any edit.
    pub fn keep_as_original(&mut self) {
        self.original.clone_from(&self.chapters);
    }

    /// Forgets what was learnt of the future after `frame`, which has been undone.
    pub fn forget_after(&mut self, frame: u64) {
        self.chapters.retain(|mark| mark.frame <= frame);
        self.chapters.extend(self.original.iter().filter(|mark| mark.frame > frame).cloned());
    }
}
