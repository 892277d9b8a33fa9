//! Hanging signals, edits and a name on an animation.

use std::sync::Arc;

use crate::animation::{Animation, AnimationObject, Moment, ScoreBuilder};
use crate::error::Result;
use crate::event::Signal;
use crate::scene::Scene;
use crate::time::Time;

#[derive(Clone)]
pub(super) enum Action {
    Signal(u64, Signal),
    Edit(u64, Arc<dyn Fn(&mut Scene) + Send + Sync>),
    Mark(Time, Signal),
}

#[derive(Clone)]
struct Actions {
    child: Animation,
    actions: Vec<Action>,
}

impl AnimationObject for Actions {
    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        for action in self.actions.iter().rev().cloned() {
            match action {
                Action::Signal(frame, signal) => score.signal_on_frame(frame, signal),
                Action::Edit(frame, edit) => {
                    score.edit_on_frame(frame, move |frame| edit(frame.scene()))
                }
                Action::Mark(..) => {}
            }
        }
        let mut child = score.content(&self.child)?;
        for action in &self.actions {
            if let Action::Mark(time, signal) = action {
                child = child.marked(*time, signal.clone())?;
            }
        }
        Ok(score.adopt(child))
    }
}

pub(super) fn append(child: Animation, action: Action) -> Animation {
    let (mut whole, depth) = child.reopen().unwrap_or_else(|child| {
        let depth = child.depth();
        (Actions { child, actions: Vec::new() }, depth)
    });
    whole.actions.push(action);
    Animation::composite(whole, depth)
}

#[derive(Clone)]
pub(super) struct Label {
    pub child: Animation,
    pub name: Signal,
}

impl AnimationObject for Label {
    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        let child = score.content(&self.child)?;
        Ok(score.adopt(child.labeled(self.name.clone())))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use crate::animation::*;

    #[test]
    fn an_action_goes_inside_a_repeat_and_a_mark_does_not() {
        let twice = wait(1.0).repeat(2).mark(0.25, "mark").action(15, "action");
        assert_eq!(signals(twice), ["mark@0.25", "action@0.5", "@1", "action@1.5"]);
    }

    #[test]
    fn any_number_of_them_do_not_nest() {
        let line = (0..1000)
            .fold(wait(100.0), |line, nth| line.action(nth, "a").mark(nth as f64 / 10.0, "m"));
        assert_eq!(signals(line).len(), 2000);
    }

    #[test]
    fn a_labeled_part_reports_its_end() {
        assert_eq!(signals(wait(1.0).labeled("first").then(wait(1.0))), ["first@1"]);
    }
}
