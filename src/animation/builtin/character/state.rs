//! A clip as a state of a state machine.

use super::ClipMotion;
use crate::animation::{Frame, MachineState, StateBehavior};
use crate::error::{Error, Result};
use crate::graphics::rig::{Order, Overlay, Track};
use crate::graphics::{Model, NameOrIndex};
use crate::scene::Scene;
use crate::time::Time;

impl From<ClipMotion> for MachineState {
    fn from(clip: ClipMotion) -> Self {
        Self::new(ClipState { clip, order: None, head_start: 0.0, frames: 0 })
    }
}

#[derive(Clone)]
struct ClipState {
    clip: ClipMotion,
    /// Set by `bind`.
    order: Option<Order>,
    /// The passes that a loop which went on from where it was had played already.
    head_start: f64,
    frames: u8,
}

impl ClipState {
    /// Its own track in the model, unless something else has taken that one's place.
    fn track<'a>(&self, model: &'a Model) -> Option<&'a Track> {
        match self.order.as_ref()? {
            Order::Body { track, .. } => {
                model.live_track().filter(|now| now.source == track.source)
            }
            Order::Overlay(own) => {
                model.all_overlays().iter().find(|one| one.is(own)).map(|one| &one.track)
            }
        }
    }

    fn passes(&self, scene: &Scene) -> Option<f64> {
        let model = scene.get(self.clip.model)?;
        Some(self.track(model)?.passes(model.data()))
    }
}

impl StateBehavior for ClipState {
    fn bind(&mut self, scene: &Scene, masks: &[NameOrIndex]) -> Result<()> {
        let clip = masks.iter().cloned().fold(self.clip.clone(), ClipMotion::masked);
        self.order = Some(clip.options.order(scene.require(clip.model)?)?);
        Ok(())
    }

    fn enter(&mut self, frame: &mut Frame<'_>, transition: Time) {
        let (Some(mut order), Some(model)) =
            (self.order.clone(), frame.scene().get_mut(self.clip.model))
        else {
            return;
        };
        let (Order::Body { fade, .. } | Order::Overlay(Overlay { fade, .. })) = &mut order;
        if transition > Time::ZERO {
            *fade = transition;
        }
        if let Order::Overlay(overlay) = &mut order {
            overlay.hold = true;
        }
        let looping = self.clip.options.looping;
        model.start(order, !looping);
        if looping {
            self.head_start = self.passes(frame.scene()).unwrap_or(0.0);
        }
    }

    fn next_frame(&mut self, frame: &mut Frame<'_>) {
        self.frames = self.frames.saturating_add(1);
        let is_undriven = |model: &Model| !model.orders().is_driven;
        if self.frames == 2 && frame.scene().get(self.clip.model).is_some_and(is_undriven) {
            let problem = "does not move; play the model's `live()` beside the state machine";
            frame.scene().fail(Error::invalid("the clip of a state", problem));
        }
    }

    fn leave(&mut self, scene: &mut Scene, fade: Time) {
        if let (Some(Order::Overlay(own)), Some(model)) =
            (&self.order, scene.get_mut(self.clip.model))
        {
            model.release(Some(if fade > Time::ZERO { fade } else { own.fade }), |one| one.is(own));
        }
    }

    /// A clip that has been displaced by an order from elsewhere has ended.
    fn progress(&self, scene: &Scene) -> f32 {
        self.passes(scene).map_or(1.0, |passes| (passes - self.head_start).abs() as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::puppet;
    use super::*;

    #[test]
    fn a_state_follows_its_own_clip_under_the_machines_mask() {
        let (mut scene, hero) = puppet();
        let mut state =
            ClipState { clip: hero.clip("breathe"), order: None, head_start: 0.0, frames: 0 };
        assert!(state.bind(&scene, &["tail".into()]).is_err());
        state.bind(&scene, &["arm".into()]).unwrap();
        hero.clip("breathe").starting_at(2.0).start(&mut scene);
        assert_eq!(state.progress(&scene), 1.0);
        hero.clip("breathe").masked("arm").starting_at(0.75).start(&mut scene);
        assert_eq!(state.progress(&scene), 0.25);
        state.leave(&mut scene, Time::millis(100));
        assert!(scene.get(hero).unwrap().overlays().all(|overlay| overlay.is_leaving));
    }
}
