//! The ways from state to state.

use std::sync::Arc;

use crate::error::Result;
use crate::scene::Scene;
use crate::time::Time;

/// Which other transitions may be taken while a transition's fade lasts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interruption {
    /// Any. The new fade starts from the mixture that shows.
    #[default]
    Always,
    /// Only those of a higher priority.
    ByPriority,
    /// None.
    Never,
}

/// A test of a parameter. It fails if the parameter is gone.
pub(super) type Condition = Arc<dyn Fn(&Scene) -> Result<bool> + Send + Sync>;

/// States go by name until the machine is bound, and then by index.
#[derive(Clone)]
pub(super) struct Transition<S> {
    /// `None` stands for any state.
    pub from: Option<S>,
    pub to: S,
    pub rules: Rules,
}

#[derive(Clone, Default)]
pub(super) struct Rules {
    pub trigger: Option<String>,
    pub conditions: Vec<Condition>,
    /// How far through the state must be.
    pub after: Option<f32>,
    pub fade: Time,
    pub priority: i32,
    pub interruption: Interruption,
}

/// The transition by which the current state was entered.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrival {
    pub fade: Time,
    pub priority: i32,
    pub interruption: Interruption,
}

impl Rules {
    pub fn arrival(&self) -> Arrival {
        Arrival { fade: self.fade, priority: self.priority, interruption: self.interruption }
    }

    pub fn are_met(&self, scene: &Scene, triggers: &[String], progress: f32) -> bool {
        self.trigger.as_ref().is_none_or(|trigger| triggers.contains(trigger))
            && self.after.is_none_or(|after| progress >= after)
            && self.conditions.iter().all(|condition| condition(scene).unwrap_or(false))
    }
}

impl Arrival {
    /// Whether a transition of this `priority` may be taken, this long after it.
    pub fn yields_to(&self, priority: i32, elapsed: Time) -> bool {
        elapsed >= self.fade
            || match self.interruption {
                Interruption::Always => true,
                Interruption::ByPriority => priority > self.priority,
                Interruption::Never => false,
            }
    }
}

impl Transition<usize> {
    /// One from any state leads back into the current state only by a trigger: a condition that
    /// stays true would start the state again on every frame.
    pub fn leaves(&self, state: usize) -> bool {
        self.from.map_or(self.to != state || self.rules.trigger.is_some(), |from| from == state)
    }
}
