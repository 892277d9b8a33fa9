use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::score::AnyStepper;
use super::{AnimationObject, Moment, Part, ScoreBuilder};
use crate::error::{Error, Result};

const MAX_DEPTH: u16 = 200;

/// Any animation object, or any composite of them. Every combinator returns one.
///
/// It never changes, and a clone shares it. Nothing is checked until an engine takes it, and a
/// mistake is an error from that call.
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
    pub(crate) object: Arc<dyn AnyAnimation>,
    /// Set once another object that holds it has bound it.
    pub(crate) held: Option<Box<Held>>,
}

#[derive(Clone)]
pub(crate) struct Held {
    pub part: Part,
    /// What plays `part`, once the holder has begun to call it.
    pub player: Option<Box<dyn AnyStepper>>,
}

/// An unbound [`AnimationObject`] of any type.
pub(crate) trait AnyAnimation: Any + Send + Sync {
    fn bind_and_describe(&self, score: &mut ScoreBuilder) -> Result<Moment>;
    fn own_repeat(&self, passes: Option<u32>) -> Option<Animation>;

    /// How many composites lie between it and its deepest leaf.
    fn depth(&self) -> u16 {
        0
    }
}

/// A composite, and its depth.
#[derive(Clone)]
struct Nested<C>(C, u16);

impl<C: AnimationObject> AnyAnimation for Nested<C> {
    fn bind_and_describe(&self, score: &mut ScoreBuilder) -> Result<Moment> {
        self.0.bind_and_describe(score)
    }

    fn own_repeat(&self, passes: Option<u32>) -> Option<Animation> {
        self.0.repeated(passes)
    }

    fn depth(&self) -> u16 {
        self.1
    }
}

impl<T: AnimationObject> AnyAnimation for T {
    fn bind_and_describe(&self, score: &mut ScoreBuilder) -> Result<Moment> {
        // An animation that is nobody's to call needs none of the state that `bind` gives it.
        if let Some(animation) = (self as &dyn Any).downcast_ref::<Animation>() {
            return animation.object.bind_and_describe(score);
        }
        let mut bound = self.clone();
        bound.bind(score.scene())?;
        bound.describe(score)
    }

    fn own_repeat(&self, passes: Option<u32>) -> Option<Animation> {
        self.repeated(passes)
    }
}

impl Animation {
    /// Erases the type of an animation object, so that different ones fit in one list.
    pub fn new<A: AnimationObject>(object: A) -> Self {
        match (&object as &dyn Any).downcast_ref::<Self>() {
            Some(erased) => Self { object: Arc::clone(&erased.object), held: None },
            None => Self { object: Arc::new(object), held: None },
        }
    }

    /// A composite whose deepest child has this depth. One that is too deep to be bound or
    /// dropped without overflowing the stack gives way to an error.
    pub(super) fn composite(composite: impl AnimationObject, child_depth: u16) -> Self {
        let problem = || format!("is nested over {MAX_DEPTH} deep; put its parts in one sequence");
        let object: Arc<dyn AnyAnimation> = match child_depth < MAX_DEPTH {
            true => Arc::new(Nested(composite, child_depth + 1)),
            false => {
                Arc::new(Nested(Faulty(Error::invalid("the animation", problem())), MAX_DEPTH))
            }
        };
        Self { object, held: None }
    }

    /// A composite around this animation alone.
    pub(super) fn inside<C: AnimationObject>(self, composite: impl FnOnce(Self) -> C) -> Self {
        let depth = self.depth();
        Self::composite(composite(self), depth)
    }

    /// An animation that fails with `error` when an engine takes it.
    pub(super) fn faulty(error: Error) -> Self {
        Self::new(Faulty(error))
    }

    pub(super) fn depth(&self) -> u16 {
        self.object.depth()
    }

    /// Lets a combinator go on building its own composite, so that a long chain of calls does not
    /// nest. It gives the composite and the depth of its deepest child.
    pub(super) fn reopen<C: AnimationObject>(self) -> Result<(C, u16), Self> {
        let object: Arc<dyn Any + Send + Sync> = self.object.clone();
        let Ok(composite) = object.downcast() else { return Err(self) };
        drop(self.object);
        let Nested(composite, depth) = Arc::unwrap_or_clone(composite);
        Ok((composite, depth - 1))
    }
}

impl fmt::Debug for Animation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Animation").finish_non_exhaustive()
    }
}

#[derive(Clone)]
struct Faulty(Error);

impl AnimationObject for Faulty {
    fn bind(&mut self, _: &crate::scene::Scene) -> Result<()> {
        Err(self.0.clone())
    }
}
