//! Putting animations together.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::AnimationObject;
use super::embedded::Embedded;
use super::erased::AnyAnimation;
use crate::event::{Cue, EventKind, Signal};
use crate::scene::Scene;
use crate::time::Time;

pub(super) type SceneEdit = Arc<dyn Fn(&mut Scene) + Send + Sync>;

/// Any animation object, or any composite of them. Every combinator returns one.
///
/// Nothing is checked until an engine takes it, and a mistake is an error from that call.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let balls = [-2.0, 0.0, 2.0].map(|x| stage.add(Solid::sphere(0.5).at(x, 0.0, 0.0)));
/// let hop = |ball: Handle<Solid>| ball.y().to(2.0).over(0.5).ping_pong();
/// stage.play(stagger(0.25, balls.map(hop)).then(marker("landed")).repeat(2));
/// assert_eq!(Engine::new(stage)?.length(), Length::Finite(Time::seconds(3.0)));
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "an animation does nothing until it is played"]
pub struct Animation {
    pub(super) tree: Tree,
    /// Set once it has been bound by another object that holds it.
    pub(super) embedded: Option<Box<Embedded>>,
}

#[derive(Clone)]
pub(super) enum Tree {
    Object(Box<dyn AnyAnimation>),
    Wait(Time),
    Instant(Instant),
    Key,
    Sequence(Vec<Tree>),
    Parallel(Vec<Tree>),
    Wrapped(Box<(Wrapper, Tree)>),
}

/// Something that takes no time.
#[derive(Clone)]
pub(super) enum Instant {
    Cue(Cue),
    Edit(SceneEdit),
}

#[derive(Clone)]
pub(super) enum Wrapper {
    Delay(Time),
    /// The child is the nth of a stagger with this gap.
    Stagger(Time, i64),
    /// With `true`, it overlaps less if what comes before is of unknown length.
    Early(Time, bool),
    Repeat(Option<u32>),
    Reverse,
    PingPong,
    Speed(f64),
    Lasting(Time),
    /// Like `Lasting`, but what is shorter stays shorter.
    AtMost(Time),
    Named(Signal),
    OnFrame(u64, Instant),
    AtTime(Time, Instant),
}

impl Tree {
    pub fn wrapped(self, wrapper: Wrapper) -> Self {
        Self::Wrapped(Box::new((wrapper, self)))
    }

    /// Puts `instant` on a frame of the content itself, inside any repeat, reverse or the like.
    fn on_frame(self, frame: u64, instant: Instant) -> Self {
        match self {
            Self::Wrapped(wrapped) => wrapped.1.on_frame(frame, instant).wrapped(wrapped.0),
            content => content.wrapped(Wrapper::OnFrame(frame, instant)),
        }
    }
}

impl Animation {
    /// Erases the type of an animation object, so that different ones fit in one list.
    pub fn new<A: AnimationObject>(object: A) -> Self {
        let mut held = Some(object);
        let already = (&mut held as &mut dyn Any).downcast_mut().and_then(Option::<Self>::take);
        let boxed = held.map_or(Tree::Wait(Time::ZERO), |object| Tree::Object(Box::new(object)));
        Self::of(already.map_or(boxed, |animation| animation.tree))
    }

    fn of(tree: Tree) -> Self {
        Self { tree, embedded: None }
    }

    /// Like [`Compose::then_early`], but `next` does not overlap what is of unknown length.
    pub(crate) fn then_as_early_as(self, overlap: Time, next: Self) -> Self {
        self.then(wrap(next, Wrapper::Early(overlap, true)))
    }

    /// Cuts it off at `length`, if it would last longer.
    pub(crate) fn at_most(self, length: Time) -> Self {
        wrap(self, Wrapper::AtMost(length))
    }
}

impl fmt::Debug for Animation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Animation").finish_non_exhaustive()
    }
}

fn tree(object: impl AnimationObject) -> Tree {
    Animation::new(object).tree
}

fn wrap(object: impl AnimationObject, wrapper: Wrapper) -> Animation {
    Animation::of(tree(object).wrapped(wrapper))
}

fn signal(signal: impl Into<Signal>) -> Instant {
    Instant::Cue(Cue::new(EventKind::Signal, signal.into()))
}

/// One after another.
pub fn sequence(parts: impl IntoIterator<Item = impl AnimationObject>) -> Animation {
    Animation::of(Tree::Sequence(parts.into_iter().map(tree).collect()))
}

/// All at once. It ends when the last does.
pub fn parallel(parts: impl IntoIterator<Item = impl AnimationObject>) -> Animation {
    Animation::of(Tree::Parallel(parts.into_iter().map(tree).collect()))
}

/// Each starting `gap` after the one before it started.
pub fn stagger(
    gap: impl Into<Time>,
    parts: impl IntoIterator<Item = impl AnimationObject>,
) -> Animation {
    let gap = gap.into();
    parallel(parts.into_iter().zip(0..).map(|(part, nth)| wrap(part, Wrapper::Stagger(gap, nth))))
}

/// Nothing, for a while.
pub fn wait(duration: impl Into<Time>) -> Animation {
    Animation::of(Tree::Wait(duration.into()))
}

/// Halts its sequence until `Stage::proceed` is called, which the player does on a key press.
/// Everything else keeps moving, and export passes over it.
pub fn wait_for_key() -> Animation {
    Animation::of(Tree::Key)
}

/// Sends a signal to the world outside, in no time.
pub fn marker(name: impl Into<Signal>) -> Animation {
    Animation::of(Tree::Instant(signal(name)))
}

/// Starts a chapter, to which the transport can jump.
pub fn chapter(name: impl Into<String>) -> Animation {
    Animation::of(Tree::Instant(Instant::Cue(Cue::new(EventKind::Chapter, name.into().into()))))
}

/// Changes the scene in any way, on the first frame that reaches it. Rewinding undoes the change,
/// and the closure runs again whenever the engine replays that frame.
pub fn edit(change: impl Fn(&mut Scene) + Send + Sync + 'static) -> Animation {
    Animation::of(Tree::Instant(Instant::Edit(Arc::new(change))))
}

/// The combinators, for every [`AnimationObject`].
pub trait Compose: AnimationObject {
    /// This, and then `next`.
    fn then(self, next: impl AnimationObject) -> Animation {
        let mut parts = match tree(self) {
            Tree::Sequence(parts) => parts,
            first => vec![first],
        };
        parts.push(tree(next));
        Animation::of(Tree::Sequence(parts))
    }

    /// All of this, and `other` from the same start.
    fn with(self, other: impl AnimationObject) -> Animation {
        let mut parts = match tree(self) {
            Tree::Parallel(parts) => parts,
            first => vec![first],
        };
        parts.push(tree(other));
        Animation::of(Tree::Parallel(parts))
    }

    /// This, and `next` starting `overlap` before this ends. That much of this must have a known
    /// length.
    fn then_early(self, overlap: impl Into<Time>, next: impl AnimationObject) -> Animation {
        self.then(wrap(next, Wrapper::Early(overlap.into(), false)))
    }

    /// This, after a wait.
    fn delay(self, duration: impl Into<Time>) -> Animation {
        wrap(self, Wrapper::Delay(duration.into()))
    }

    /// This, `passes` times in all. Every pass starts from the values that the first captured.
    fn repeat(self, passes: u32) -> Animation {
        wrap(self, Wrapper::Repeat(Some(passes)))
    }

    /// This, again and again.
    fn forever(self) -> Animation {
        wrap(self, Wrapper::Repeat(None))
    }

    /// This, from its end to its start. It must be finite, and seekable or reversible.
    fn reverse(self) -> Animation {
        wrap(self, Wrapper::Reverse)
    }

    /// This, there and back once. It must be finite, and seekable or reversible. A flipbook of n
    /// cels shows 2n − 2, so that no cel is doubled when it repeats.
    fn ping_pong(self) -> Animation {
        wrap(self, Wrapper::PingPong)
    }

    /// This, `factor` times as fast. It must be seekable.
    fn speed(self, factor: f64) -> Animation {
        wrap(self, Wrapper::Speed(factor))
    }

    /// This, cut off or held at its end so that it lasts exactly `duration`.
    fn lasting(self, duration: impl Into<Time>) -> Animation {
        wrap(self, Wrapper::Lasting(duration.into()))
    }

    /// Names the `Finished` event that fires when this ends. A part has one only if it is named,
    /// or is a stepper.
    fn labeled(self, name: impl Into<Signal>) -> Animation {
        wrap(self, Wrapper::Named(name.into()))
    }

    /// Sends a signal on one of this animation's own frames or cels, on every pass. A frame out
    /// of range is an error.
    fn action(self, frame: u64, name: impl Into<Signal>) -> Animation {
        Animation::of(tree(self).on_frame(frame, signal(name)))
    }

    /// Runs an [`edit`] on one of this animation's own frames or cels, on every pass.
    fn edit_on(self, frame: u64, change: impl Fn(&mut Scene) + Send + Sync + 'static) -> Animation {
        Animation::of(tree(self).on_frame(frame, Instant::Edit(Arc::new(change))))
    }

    /// Sends a signal at a time within this animation. A time beyond its end is an error.
    fn mark(self, time: impl Into<Time>, name: impl Into<Signal>) -> Animation {
        wrap(self, Wrapper::AtTime(time.into(), signal(name)))
    }
}

impl<A: AnimationObject> Compose for A {}
