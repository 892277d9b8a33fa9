//! What is known of an animation in advance.
//!
//! A score is a list of items, each at an offset from an *anchor*. The first anchor is the start.
//! The others are the moments that are found only by playing, such as the end of a stepper. So a
//! sequence or a parallel leaves no trace but offsets, and a score with one anchor is seekable.

mod backward;
mod batch;
mod builder;
mod cues;
mod inline;
mod leaf;
mod part;
mod retimed;
mod rows;
mod table;
mod time_map;

use std::ops::Range;
use std::sync::Arc;

pub use builder::ScoreBuilder;
pub(crate) use cues::{CueSheet, Marker, OwnFrames, Subject};
pub(crate) use leaf::{AnyMotion, AnyStepper, BEFORE, Facts, Signals};
pub use part::Part;
pub(crate) use table::{Capture, MotionTables, Row};
pub use time_map::{Crossing, TimeMap, TimeSpan};

use super::Frame;
use crate::scene::NodeId;
use crate::time::{Length, Time};

/// A point in an animation that is being described. It may follow something of unknown length, so
/// it is not a number; a [`ScoreBuilder`] gives and takes them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    pub(crate) anchor: u32,
    /// `Time::MAX` is never.
    pub(crate) offset: Time,
    /// It is the very end of a stepper, an edit or a wait for a key. What reports that end does so
    /// on the frame on which it happens, though what follows may start on the next.
    pub(crate) is_prompt: bool,
}

impl Moment {
    /// The moment that comes `duration` later. A negative duration counts as none.
    #[must_use]
    pub fn after(self, duration: impl Into<Time>) -> Self {
        Self { offset: self.offset + duration.into().max(Time::ZERO), is_prompt: false, ..self }
    }

    fn at(anchor: u32) -> Self {
        Self { anchor, ..Self::default() }
    }
}

/// A moment that is found by playing.
#[derive(Clone, Copy)]
pub(crate) struct Anchor {
    /// How many items must arrive at it. Its time is the latest of theirs.
    pub needs: u32,
    /// When it is first reached, if every stepper keeps to its word.
    pub due: Length,
    /// The same, with all that is of unknown length taking no time.
    pub earliest: Time,
    /// An earlier anchor and an offset that come to the same time, on that condition.
    basis: Option<Moment>,
}

#[derive(Clone)]
pub(crate) struct Item {
    pub offset: Time,
    /// Of a motion or a cue sheet. For a cue on a cel, the cel's.
    pub length: Time,
    pub kind: Kind,
    pub anchor: u32,
    /// Its place in the order of adding, which breaks ties.
    pub order: u32,
}

pub(crate) type Edit = Arc<dyn Fn(&mut Frame<'_>) + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Kind {
    /// Until the score is loaded, the row is an index among its part's motions.
    Motion {
        row: Row,
        way: Way,
    },
    Cue(Arc<Marker>),
    /// The cues inside a repeat, a reverse or the like.
    Cues {
        sheet: Arc<CueSheet>,
        is_backward: bool,
    },
    /// Arrives at an anchor.
    Arrive(u32),
    /// The end of the whole.
    End,
    Live(Box<Live>),
}

/// How a motion is run.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Way {
    Forward,
    Backward,
    /// It captures its start values and shows its end at once, ahead of a reverse.
    Skipped,
}

/// The items that make a score unseekable. Each arrives at the anchor `end` when it is over.
#[derive(Clone)]
pub(crate) enum Live {
    Stepper(StepperItem),
    Edit {
        edit: Edit,
        end: u32,
    },
    Key {
        end: u32,
    },
    /// Starts a pass of the anchors in `body`. It is alone on its anchor, which counts the passes.
    Pass {
        body: Range<u32>,
        accumulates: bool,
    },
    /// Ends a pass of the repeat whose `Pass` hangs on the anchor `gate`.
    Again {
        gate: u32,
        passes: Option<u32>,
        end: u32,
        nodes: Arc<[NodeId]>,
    },
    /// Halts all that hangs on the anchors in `body`.
    Cut {
        body: Range<u32>,
        end: u32,
    },
}

/// It is alone on its anchor, so that it can start again when it asks to.
#[derive(Clone)]
pub(crate) struct StepperItem {
    /// Among its part's steppers. The two legs of a ping-pong share one.
    pub index: u32,
    pub end: u32,
    pub length: Length,
    /// It is counted in frames, and has no frame at its very end.
    pub is_counted: bool,
    pub is_reversible: bool,
    /// A composite drives it from its last frame to its first.
    pub is_backward: bool,
    /// It starts a further pass of a repeat that has been written out.
    pub is_further_pass: bool,
    /// Its frames are those of the whole.
    pub is_subject: bool,
    pub actions: Vec<(u64, Action)>,
    /// The nodes that it acts on, if it has said.
    pub nodes: Vec<NodeId>,
}

/// What happens on one of an animation's own frames.
#[derive(Clone)]
pub(crate) enum Action {
    Signal(crate::event::Signal),
    Edit(Edit),
}

impl Item {
    /// The offset of an item that runs as soon as its anchor's time is known.
    pub const PROMPT: Time = Time::from_ticks(-1);

    /// How long after its anchor it comes.
    pub fn delay(&self) -> Time {
        self.offset.max(Time::ZERO)
    }

    pub fn live(&self) -> Option<&Live> {
        match &self.kind {
            Kind::Live(live) => Some(live),
            _ => None,
        }
    }

    fn live_mut(&mut self) -> Option<&mut Live> {
        match &mut self.kind {
            Kind::Live(live) => Some(live),
            _ => None,
        }
    }

    pub fn stepper(&self) -> Option<&StepperItem> {
        match self.live()? {
            Live::Stepper(stepper) => Some(stepper),
            _ => None,
        }
    }

    fn stepper_mut(&mut self) -> Option<&mut StepperItem> {
        match self.live_mut()? {
            Live::Stepper(stepper) => Some(stepper),
            _ => None,
        }
    }

    /// Gives it the numbers that its anchors, motion and stepper have within a larger part.
    fn renumber(&mut self, anchors: u32, motions: u32, steppers: u32) {
        let shift = |body: &mut Range<u32>| *body = body.start + anchors..body.end + anchors;
        match &mut self.kind {
            Kind::Motion { row, .. } => row.index += motions,
            Kind::Arrive(anchor) => *anchor += anchors,
            Kind::Cue(_) | Kind::Cues { .. } | Kind::End => {}
            Kind::Live(live) => match &mut **live {
                Live::Stepper(own) => {
                    (own.index, own.end) = (own.index + steppers, own.end + anchors)
                }
                Live::Edit { end, .. } | Live::Key { end } => *end += anchors,
                Live::Pass { body, .. } => shift(body),
                Live::Again { gate, end, .. } => (*gate, *end) = (*gate + anchors, *end + anchors),
                Live::Cut { body, end } => {
                    shift(body);
                    *end += anchors;
                }
            },
        }
    }
}
