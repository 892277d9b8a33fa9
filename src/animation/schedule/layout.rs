//! Keeping what is read next close at hand.

use super::Schedule;
use super::step::{Kind, NONE};
use crate::math::processor::prefetch;
use crate::scene::chunked::Chunked;
use crate::time::Time;

impl Schedule {
    /// Fetches what the coming starts and ends will touch, each link of the chain a few turns
    /// before the next. On a large stage they would otherwise spend most of their time waiting.
    #[inline]
    pub(super) fn read_ahead(&self) {
        let coming = |turns: usize| self.steps.get(self.lists.queue.step_after(turns)?);
        if let Some(step) = coming(8) {
            self.steps.get(step.parent).map(prefetch);
            self.steps.get(step.next).map(prefetch);
            step.actor().and_then(|actor| self.actors.get(actor)).map(prefetch);
        }
        if let Some(Some(actor)) = coming(4).and_then(|step| self.actors.get(step.actor()?)) {
            actor.prefetch();
        }
    }

    /// Sorts steps and actors by when they are expected to start, so that a frame's starts, ends
    /// and running motions lie together in memory. Nothing may have started or been freed yet.
    pub fn lay_out(&mut self) {
        // A parent comes before its children, except a limit that was put around a root later.
        let count = self.steps.len() as u32;
        let mut starts: Vec<Time> = Vec::with_capacity(count as usize);
        for step in (0..count).map(|step| &self.steps[step]) {
            starts.push(
                starts.get(step.parent as usize).map_or(step.start, |&start| start + step.offset),
            );
        }
        let mut order: Vec<u32> = (0..count).collect();
        order.sort_by_key(|&step| starts[step as usize]);
        let mut places = vec![NONE; order.len()];
        order.iter().zip(0..).for_each(|(&step, place)| places[step as usize] = place);
        let place = |step: u32| places.get(step as usize).copied().unwrap_or(NONE);

        let (mut steps, mut actors) = (Chunked::default(), Chunked::default());
        let mut actor_places = vec![NONE; self.actors.len()];
        let mut move_actor = |actor: u32| {
            let place = &mut actor_places[actor as usize];
            if *place == NONE {
                *place = actors.push(self.actors[actor].take());
            }
            *place
        };
        for old in order {
            let mut step = self.steps[old].clone();
            (step.parent, step.first_child, step.next) =
                (place(step.parent), place(step.first_child), place(step.next));
            match &mut step.kind {
                Kind::Motion(motion) => motion.actor = move_actor(motion.actor),
                Kind::Stepper(stepper) => stepper.plan.actor = move_actor(stepper.plan.actor),
                Kind::Prime(motions) => {
                    *motions =
                        motions.iter().map(|&(actor, end)| (move_actor(actor), end)).collect();
                }
                _ => {}
            }
            steps.push(step);
        }
        (self.steps, self.actors) = (steps, actors);
        self.lists.queue.renumber(place);
        for slot in 0..self.tracks.len() as u32 {
            self.tracks[slot].root = place(self.tracks[slot].root);
        }
    }
}
