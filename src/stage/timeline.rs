use std::collections::{HashMap, HashSet};

use super::{LayerId, Transition};
use crate::animation::{Animation, AnimationObject, Compose, NodeVerbs, chapter, wait};
use crate::error::{Error, Result};
use crate::math::{IndirectSort, Random};
use crate::scene::Scene;
use crate::time::Time;

/// Scenes in a running order, joined by transitions. Each is a chapter.
///
/// A scene is a layer or folder, which shows only while its animation lasts, and that animation,
/// which counts from the scene's start. Give it a length with
/// [`lasting`](crate::animation::Compose::lasting). To change the order while it plays, use
/// `Engine::revise`.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let [day, night] = ["Day", "Night"].map(|name| stage.add_layer(name));
/// let sun = stage.add_to(day, Solid::sphere(1.0).material(GOLD));
/// stage.add_to(night, Background::new(NAVY));
/// stage
///     .timeline()
///     .scene(day, sun.move_by(Vec3::X * 5.0).lasting(3.0))
///     .transition(Transition::wipe(1.0, Vec2::X))
///     .scene(night, wait(2.0));
///
/// let engine = Engine::new(stage)?;
/// assert_eq!(engine.chapters()[1].time(), Time::seconds(2.0));
/// assert_eq!(engine.length(), Length::Finite(Time::seconds(4.0)));
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    scenes: Vec<(LayerId, Animation)>,
    /// The transition into the scene at each place in the order.
    transitions: Vec<Option<Transition>>,
    pinned: Vec<(Time, LayerId, Animation)>,
    error: Option<Box<Error>>,
}

impl Timeline {
    /// Adds a scene after the others. Its chapter has the layer's name.
    pub fn scene(
        &mut self,
        layer: impl Into<LayerId>,
        animation: impl AnimationObject,
    ) -> &mut Self {
        self.scenes.push((layer.into(), Animation::new(animation)));
        self
    }

    /// Adds a scene that starts at a fixed time, over whatever else is showing. It has no place
    /// in the running order.
    pub fn scene_at(
        &mut self,
        start: impl Into<Time>,
        layer: impl Into<LayerId>,
        animation: impl AnimationObject,
    ) -> &mut Self {
        self.pinned.push((start.into(), layer.into(), Animation::new(animation)));
        self
    }

    /// Joins the last scene to the next, which overlap for as long as the transition lasts;
    /// after a scene of unknown length, it starts when that ends. It stays at this place when the
    /// scenes are reordered.
    pub fn transition(&mut self, transition: Transition) -> &mut Self {
        self.transitions.resize(self.scenes.len(), None);
        self.transitions.push(Some(transition));
        self
    }

    /// Puts the scenes in a new order, given as their present places, each exactly once.
    pub fn reorder(&mut self, order: &[usize]) -> &mut Self {
        let mut sorted = order.to_vec();
        sorted.indirect_sort();
        if sorted.into_iter().eq(0..self.scenes.len()) {
            self.scenes = order.iter().map(|&place| self.scenes[place].clone()).collect();
        } else {
            let problem = format!("does not name each of the {} scenes once", self.scenes.len());
            self.error
                .get_or_insert(Error::invalid(format!("the order {order:?}"), problem).into());
        }
        self
    }

    /// Puts the scenes in an order that depends on their present one and on `seed`.
    pub fn shuffle(&mut self, seed: u64) -> &mut Self {
        Random::new(seed).shuffle(&mut self.scenes);
        self
    }

    /// Hides and stacks the scenes' layers, and returns the animation that runs them.
    pub(super) fn arrange(self, scene: &mut Scene) -> Result<Option<Animation>> {
        self.error.map_or(Ok(()), |error| Err(*error))?;
        let count = self.scenes.len();
        if count + self.pinned.len() == 0 && self.transitions.is_empty() {
            return Ok(None);
        }
        if self.transitions.len() > count || matches!(self.transitions.first(), Some(Some(_))) {
            return Err(Error::Composition {
                composite: "a transition",
                needs: "a scene on each side",
            });
        }
        stack(scene, &self.scenes.iter().map(|one| one.0).collect::<Vec<_>>());
        let mut open = |layer: LayerId| {
            scene.set_visible(layer, false);
            chapter(scene.name(layer).unwrap_or_default()).then(layer.show())
        };

        let (mut whole, mut previous) = (wait(Time::ZERO), None);
        let transitions = self.transitions.into_iter().chain(std::iter::repeat(None));
        for ((layer, animation), transition) in self.scenes.into_iter().zip(transitions) {
            whole = match previous.replace(layer) {
                None => whole.then(open(layer)).then(animation),
                Some(leaving) => {
                    let transition = transition.unwrap_or_else(Transition::cut);
                    let joined = transition.between(leaving, layer).with(animation);
                    whole.then_as_early_as(transition.duration(), open(layer).then(joined))
                }
            };
        }
        for (start, layer, animation) in self.pinned {
            whole = whole.with(open(layer).then(animation).then(layer.hide()).delay(start));
        }
        Ok(Some(whole))
    }
}

/// Puts later scenes in front of earlier ones, among layers that share a folder.
fn stack(scene: &mut Scene, layers: &[LayerId]) {
    let mut places = HashMap::new();
    for parent in layers.iter().map(|&layer| scene.parent(layer)).collect::<HashSet<_>>() {
        match parent {
            Some(parent) => places.extend(scene.children(parent).zip(0..)),
            None => places.extend(scene.roots().zip(0..)),
        }
    }
    for pair in layers.windows(2).rev() {
        let [behind, front] =
            [pair[0], pair[1]].map(|layer| places.get(&layer.0).copied().unwrap_or(0));
        if scene.parent(pair[0]) == scene.parent(pair[1]) && behind > front {
            scene.move_behind(pair[0], pair[1]);
            // It now lies just behind that place, and so in front of whatever did before.
            places.insert(pair[0].0, front);
        }
    }
}
