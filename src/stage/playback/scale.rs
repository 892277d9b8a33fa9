//! Time scales, and the other settings that layers pass on to what plays on them.

use super::Playback;
use crate::error::Error;
use crate::event::AnimationId;
use crate::scene::{Scene, Value};
use crate::stage::LayerId;

const MOST: f32 = 1000.0;

/// What a time scale acts on.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::stage) enum Scaled {
    Layer(LayerId),
    Animation(AnimationId),
}

#[derive(Clone, Copy)]
pub(super) struct TimeScale {
    subject: Scaled,
    value: Value<f32>,
    /// The value as it was last read, which is the one in force.
    rate: f32,
}

impl Playback {
    /// The time scale of a layer or an animation, which is made when it is first asked for.
    pub(in crate::stage) fn time_scale(
        &mut self,
        subject: Scaled,
        scene: &mut Scene,
    ) -> Value<f32> {
        if let Some(known) = self.lists.scales.iter().find(|scale| scale.subject == subject) {
            return known.value;
        }
        let value = match subject {
            Scaled::Layer(layer) => scene.value_in(layer, 1.0),
            Scaled::Animation(_) => scene.value(1.0),
        };
        scene.set_name(value.id(), "time scale");
        self.lists.scales.push(TimeScale { subject, value, rate: 1.0 });
        value
    }

    fn rate_of(&self, subject: Scaled) -> f32 {
        self.lists
            .scales
            .iter()
            .find(|scale| scale.subject == subject)
            .map_or(1.0, |scale| scale.rate)
    }

    pub(super) fn scale_of(&self, animation: AnimationId) -> f32 {
        self.rate_of(Scaled::Animation(animation))
    }

    /// Puts the time scales in force as they stand now, until the next frame.
    pub(super) fn read_scales(&mut self, scene: &mut Scene) {
        if self.lists.scales.is_empty() {
            return;
        }
        self.show(false, scene);
        let wanted: Vec<_> = self
            .lists
            .scales
            .iter()
            .enumerate()
            .filter_map(|(at, scale)| {
                Some((at, scale.value.read(scene).unwrap_or(1.0)))
                    .filter(|&(_, rate)| rate != scale.rate)
            })
            .collect();
        scene.withdraw();
        let mut have_layers_changed = false;
        for (at, rate) in wanted {
            if rate.is_nan() || rate > MOST {
                scene.fail(Error::invalid(
                    "a time scale",
                    format!("is {rate}, and must be at most {MOST}"),
                ));
                continue;
            }
            // An ease that overshoots may take it below zero, where it rests.
            self.lists.scales[at].rate = rate.max(0.0);
            match self.lists.scales[at].subject {
                Scaled::Layer(_) => have_layers_changed = true,
                Scaled::Animation(id)
                    if self.layers.get(id).is_some_and(|own| own.score.is_some()) =>
                {
                    self.follow_layer(id.into(), scene);
                }
                Scaled::Animation(_) => {}
            }
        }
        if have_layers_changed {
            self.review_layers(scene);
        }
        self.lists.scales.retain(|scale| match scale.subject {
            _ if !scene.contains(scale.value.id()) => false,
            Scaled::Animation(id) if self.layers.get(id).is_none() => {
                scene.remove(scale.value.id());
                false
            }
            _ => true,
        });
    }

    /// Passes each layer's place in the order, its pause and its time scale on to its tracks.
    pub(super) fn review_layers(&mut self, scene: &mut Scene) {
        for ((layer, _), rank) in LayerId::all(scene).into_iter().zip(0..) {
            let is_paused = layer.chain(scene).any(|settings| settings.paused);
            let around =
                std::iter::successors(Some(layer), |inner| scene.parent(*inner).map(LayerId));
            let rate =
                around.map(|outer| self.rate_of(Scaled::Layer(outer))).product::<f32>().min(MOST);
            let Some(list) = self.layers.of_layer_mut(layer) else { continue };
            let has_moved = std::mem::replace(&mut list.rank, rank) != rank;
            if (list.is_paused, list.rate, has_moved) == (is_paused, rate, false) {
                continue;
            }
            (list.is_paused, list.rate) = (is_paused, rate);
            for id in self.layers.playing_on(layer).collect::<Vec<_>>() {
                let own = &self.layers[id.into()];
                if own.score.is_some() && has_moved {
                    let clock = own.clock();
                    self.set_clock(id.into(), clock.own_time(self.state.now), clock.rate());
                }
                if self.layers[id.into()].score.is_some() {
                    self.follow_layer(id.into(), scene);
                }
            }
        }
    }
}
