//! What an animation tells the world outside it.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use crate::time::Time;

/// The marker that a wait for a key leaves, in an export that shows each wait.
pub(crate) const WAIT: &str = "wait for a key";

/// An animation that was played on a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AnimationId {
    pub(crate) serial: u64,
    /// Its layer's place among the stage's playlists, and its own in that list.
    pub(crate) list: u32,
    pub(crate) slot: u32,
}

impl AnimationId {
    /// Stands for an animation that could not be played.
    pub(crate) const NONE: Self = Self { serial: u64::MAX, list: u32::MAX, slot: u32::MAX };
}

/// A name, a typed payload or both, carried by a marker or sent by a stepper.
///
/// ```
/// use kinora::prelude::*;
///
/// struct Damage(u32);
/// let signal = Signal::from("hit").carrying(Damage(12));
/// assert_eq!(signal.payload::<Damage>().map(|damage| damage.0), Some(12));
/// ```
#[derive(Clone, Default)]
pub struct Signal {
    name: Name,
    payload: Option<Arc<dyn Any + Send + Sync>>,
}

/// A string that is cloned without allocating.
#[derive(Clone)]
enum Name {
    Literal(&'static str),
    Shared(Arc<str>),
}

impl Default for Name {
    fn default() -> Self {
        Self::Literal("")
    }
}

impl Signal {
    /// A signal with a payload and no name.
    pub fn of(payload: impl Any + Send + Sync) -> Self {
        Self::default().carrying(payload)
    }

    /// Gives it a payload.
    #[must_use]
    pub fn carrying(self, payload: impl Any + Send + Sync) -> Self {
        Self { payload: Some(Arc::new(payload)), ..self }
    }

    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        match &self.name {
            Name::Literal(name) => name,
            Name::Shared(name) => name,
        }
    }

    /// Its payload, if it has one of this type.
    pub fn payload<T: Any>(&self) -> Option<&T> {
        self.payload.as_ref()?.downcast_ref()
    }
}

impl From<&'static str> for Signal {
    fn from(name: &'static str) -> Self {
        Self { name: Name::Literal(name), payload: None }
    }
}

impl From<String> for Signal {
    fn from(name: String) -> Self {
        Self { name: Name::Shared(name.into()), payload: None }
    }
}

impl fmt::Debug for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}

/// What kind of thing happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// A marker or an action was reached, or an object emitted a signal.
    Signal,
    /// A chapter began.
    Chapter,
    /// An animation, or a part of one, began another pass.
    Looped,
    /// An animation, or a [part](Event::is_part) of one, ended.
    Finished,
    /// An animation showed this frame or cel of its own. Only frame callbacks receive it.
    Frame(u64),
}

/// The side from which the playhead entered a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// From the frame before.
    Forward,
    /// From the frame after.
    Backward,
}

/// One occurrence. It belongs to one engine frame, and fires each time the playhead enters it.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// stage.play(wait(1.0).then(marker("bell")).then(wait(1.0)));
/// let mut engine = Engine::new(stage)?;
/// engine.advance(1.5)?;
/// let bell = engine.events().find(|event| event.name() == "bell");
/// assert_eq!(bell.map(|event| (event.frame(), event.direction())), Some((30, Direction::Forward)));
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Event {
    pub(crate) cue: Cue,
    pub(crate) animation: AnimationId,
    pub(crate) frame: u64,
    pub(crate) time: Time,
    pub(crate) direction: Direction,
    pub(crate) is_new: bool,
}

/// An event before it has happened.
#[derive(Clone, Debug)]
pub(crate) struct Cue {
    pub kind: EventKind,
    pub signal: Signal,
    pub part: bool,
}

impl Cue {
    pub fn new(kind: EventKind, signal: Signal) -> Self {
        Self { kind, signal, part: false }
    }

    pub fn bare(kind: EventKind) -> Self {
        Self::new(kind, Signal::default())
    }

    /// Whether it is the end of a part that has no name, such as a stepper in a sequence.
    pub fn is_unnamed_end(&self) -> bool {
        self.kind == EventKind::Finished
            && self.signal.name().is_empty()
            && self.signal.payload.is_none()
    }

    pub fn part_finished(signal: Signal) -> Self {
        Self { kind: EventKind::Finished, signal, part: true }
    }
}

impl Event {
    /// What kind of thing happened.
    pub fn kind(&self) -> EventKind {
        self.cue.kind
    }

    /// The name of the signal, the chapter or the animation that finished. It may be empty.
    pub fn name(&self) -> &str {
        self.cue.signal.name()
    }

    /// The signal's payload, if it has one of this type.
    pub fn payload<T: Any>(&self) -> Option<&T> {
        self.cue.signal.payload()
    }

    /// The played animation within which it happened.
    pub fn animation(&self) -> AnimationId {
        self.animation
    }

    /// Whether what finished is only a part of that animation: a named part, or a stepper in a
    /// sequence or beside others.
    pub fn is_part(&self) -> bool {
        self.cue.part
    }

    /// The engine frame to which it belongs.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Its exact time on the stage, which is that of its frame or less than a frame before it.
    pub fn time(&self) -> Time {
        self.time
    }

    /// Whether this engine fires it for the first time, going forward. After a rollback, the events
    /// that happen again on the same frames are not new, and any others are.
    ///
    /// Events are told apart by their frame, kind and name. The latest 4,096 are remembered, and
    /// any from before those count as heard.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// The side from which the playhead entered that frame.
    pub fn direction(&self) -> Direction {
        self.direction
    }
}
