//! Chapters and markers, as they become known.

use crate::event::{AnimationId, EventKind, Signal};
use crate::math::IndirectSort;
use crate::stage::playback::Landmark;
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

#[derive(Clone)]
pub(super) struct Marks {
    pub chapters: Vec<Mark>,
    pub markers: Vec<Mark>,
    original: Vec<Mark>,
    rate: FrameRate,
    has_forecasts: bool,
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
        Self {
            chapters: vec![start],
            markers: Vec::new(),
            original: Vec::new(),
            rate,
            has_forecasts: false,
        }
    }

    /// Takes in what playing has foreseen or reached. A replay reports the same things again.
    pub fn absorb(&mut self, landmarks: &mut Vec<Landmark>) {
        let known_markers = self.markers.len();
        for Landmark { time, animation, cue, is_forecast: foreseen } in landmarks.drain(..) {
            let (frame, animation) = (self.rate.frames_in(time), Some(animation));
            let mark = Mark { signal: cue.signal, time, frame, animation, foreseen };
            self.has_forecasts |= foreseen;
            match cue.kind {
                EventKind::Chapter => self.add_chapter(mark),
                _ => self.markers.push(mark),
            }
        }
        if self.markers.len() > known_markers {
            self.markers.indirect_sort_by_key(|mark| mark.time);
        }
    }

    fn add_chapter(&mut self, mark: Mark) {
        let same = |other: &Mark| other.animation == mark.animation && other.name() == mark.name();
        let mut place = self.chapters.partition_point(|other| other.time <= mark.time);
        let mut then =
            self.chapters[..place].iter_mut().rev().take_while(|other| other.time == mark.time);
        if let Some(known) = then.find(|other| same(other)) {
            known.foreseen &= mark.foreseen;
            return;
        }
        // A chapter at 0 takes the place of the unnamed one, and one that is reached of its forecast.
        let is_forecast = |other: &Mark| other.foreseen && other.time > Time::ZERO && same(other);
        let replaced = match self.chapters.first() {
            Some(first) if first.animation.is_none() && mark.time == Time::ZERO => Some(0),
            _ if mark.foreseen || !self.has_forecasts => None,
            _ => self.chapters.iter().position(is_forecast),
        };
        if let Some(old) = replaced {
            self.chapters.remove(old);
            place -= usize::from(old < place);
        }
        self.chapters.insert(place, mark);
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
