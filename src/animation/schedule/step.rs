//! The records in a schedule's tables.

use std::sync::Arc;

use crate::animation::compose::Instant;
use crate::animation::program::{OwnFrames, StepperPlan};
use crate::event::Signal;
use crate::scene::NodeId;
use crate::time::{Length, Time};

/// The index that stands for no step.
pub(super) const NONE: u32 = u32::MAX;

/// One node of a plan, and how far it has got.
#[derive(Clone)]
pub(super) struct Step {
    pub kind: Kind,
    pub status: Status,
    /// Its frames are its track's own.
    pub is_subject: bool,
    /// It is a child of a parallel, whose children each queue the next as they start.
    pub is_chained: bool,
    pub track: u32,
    pub parent: u32,
    pub first_child: u32,
    pub next: u32,
    /// Queue entries with another ticket have been withdrawn.
    pub ticket: u32,
    /// Breaks ties: by layer, then by order of adding.
    pub order: u64,
    /// Within a parallel, how long after its start this one starts.
    pub offset: Time,
    pub start: Time,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Idle,
    Queued,
    Running,
    /// A stepper that returned `Pause`.
    Resting,
}

impl Step {
    pub fn is_active(&self) -> bool {
        self.status == Status::Running
    }

    pub fn actor(&self) -> Option<u32> {
        match &self.kind {
            Kind::Motion(motion) => Some(motion.actor),
            Kind::Stepper(stepper) => Some(stepper.plan.actor),
            _ => None,
        }
    }

    pub fn heap_bytes(&self) -> usize {
        match &self.kind {
            Kind::Stepper(stepper) => {
                size_of::<StepperStep>() + size_of_val(&stepper.plan.actions[..])
            }
            _ => 0,
        }
    }
}

#[derive(Clone)]
pub(super) enum Kind {
    Motion(MotionStep),
    Stepper(Box<StepperStep>),
    Instant(Arc<Instant>),
    Key,
    Prime(Arc<[(u32, Time)]>),
    Sequence,
    /// Its children are in order of their offsets.
    Parallel {
        count: u32,
        remaining: u32,
        least: Time,
        end: Time,
    },
    Repeat {
        passes: Option<u32>,
        done: u32,
    },
    Limit {
        length: Time,
        holds: bool,
    },
    Named(Arc<Signal>),
}

#[derive(Clone, Copy)]
pub(super) struct MotionStep {
    pub actor: u32,
    /// The running motion on the same node that started before it.
    pub earlier_on_node: u32,
    pub length: Time,
    /// The first moment of its own time whose cues have not been reported.
    pub unheard: Time,
    pub backward: bool,
}

#[derive(Clone)]
pub(super) struct StepperStep {
    pub plan: StepperPlan,
    /// The frame of its own that it shows next, and the engine frame on which it does.
    pub number: u64,
    pub due: u64,
    /// Its own time on its frame 0.
    pub phase: Time,
    /// It asked for `Previous`.
    pub returning: bool,
    /// It asked for `Repeat`, and its next start is another pass.
    pub looping: bool,
}

/// One played animation.
#[derive(Clone)]
pub(super) struct Track {
    /// Zero in a free slot.
    pub serial: u64,
    pub root: u32,
    /// The step, if one is running, whose frames are the track's own.
    pub subject: u32,
    pub layer: Option<NodeId>,
    pub name: Signal,
    pub own: OwnFrames,
    pub length: Length,
    /// When it will end if every stepper keeps to its word.
    pub end: Length,
    /// It started on a frame that had already been completed.
    pub late_start: Option<Time>,
    /// The time and frame at which it was paused from outside.
    pub paused: Option<(Time, u64)>,
    pub held: bool,
    pub layer_held: bool,
    pub finished: bool,
    /// Its storage is reused once it has finished.
    pub is_transient: bool,
}

impl Track {
    pub fn new(serial: u64) -> Self {
        Self {
            serial,
            root: NONE,
            subject: NONE,
            layer: None,
            name: Signal::default(),
            own: OwnFrames::default(),
            length: Length::Unknown,
            end: Length::Finite(Time::ZERO),
            late_start: None,
            paused: None,
            held: false,
            layer_held: false,
            finished: false,
            is_transient: false,
        }
    }
}
