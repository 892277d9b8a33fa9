//! Loops of a clip, and playing backward from where a model is.

use std::sync::Arc;

use super::ClipMotion;
use super::motion::Extent;
use super::script::Script;
use crate::animation::{Animation, Compose, Motion};
use crate::error::Result;
use crate::graphics::Model;
use crate::math::Transform;
use crate::scene::{Handle, Scene, Target};
use crate::time::Time;

/// A clip loops in its own way, which the general combinators use too: it fades in once, its root
/// motion adds up, and it keeps cycling while the next clip fades over it.
impl ClipMotion {
    /// Loops it, `passes` times in all.
    pub fn repeat(self, passes: u32) -> Animation {
        self.looped(Extent::Passes(Some(passes)))
    }

    /// Loops it without end.
    pub fn forever(self) -> Animation {
        self.looped(Extent::Passes(None))
    }

    /// Loops it for `duration`, after which an overlay has let go.
    pub fn loop_for(self, duration: impl Into<Time>) -> Animation {
        self.looped(Extent::Span(duration.into()))
    }

    pub(super) fn looped(self, extent: Extent) -> Animation {
        let counted = matches!(extent, Extent::Passes(Some(_)));
        let whole = self.changed(|options| (options.looping, options.endless) = (true, !counted));
        let keyed = whole.options.keyed_until();
        let repeated = |mut pass: Self| {
            pass.is_pass_of_loop = true;
            match extent {
                Extent::Passes(Some(passes)) => Compose::repeat(pass, passes),
                // A marker at the very end belongs to a pass that is not played.
                Extent::Span(duration) => {
                    Compose::forever(pass).lasting((duration - keyed - Time::TICK).max(Time::ZERO))
                }
                _ => Compose::forever(pass),
            }
        };
        match extent {
            Extent::Passes(_) if whole.options.is_memoryless() => repeated(whole),
            Extent::Span(duration) if duration <= keyed => Animation::new(whole.covering(extent)),
            _ => {
                let beat = repeated(whole.clone().covering(Extent::Beat)).delay(keyed);
                whole.covering(extent).with(beat)
            }
        }
    }

    fn covering(mut self, extent: Extent) -> Self {
        self.extent = extent;
        self
    }
}

impl Handle<Model> {
    /// Plays whatever is playing on the whole body the other way from where it is, for `duration`.
    /// A clip that does not loop stops at its start. Root motion is retraced; markers are silent.
    pub fn backward(self, duration: impl Into<Time>) -> Animation {
        Animation::new(Backward { model: self, duration: duration.into(), start: None })
    }
}

#[derive(Clone)]
struct Backward {
    model: Handle<Model>,
    duration: Time,
    start: Option<(Arc<Script>, Transform)>,
}

impl Motion for Backward {
    fn duration(&self) -> Time {
        self.duration
    }

    fn apply(&self, time: Time, scene: &mut Scene) {
        if let Some((script, origin)) = &self.start {
            script.perform(time, self.model, origin, scene);
        }
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        self.duration.checked("the time to play backward for")?;
        scene.require(self.model).map(drop)
    }

    fn begin(&mut self, scene: &Scene) {
        let script = scene.get(self.model).map(|model| {
            let mut playback = model.playback().clone();
            playback.turn_round();
            Arc::new(Script::new(model.data(), None, playback))
        });
        self.start = script.zip(scene.transform(self.model));
    }

    fn target(&self) -> Option<Target> {
        Some(Target::new(self.model, ""))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{arm, puppet, show};
    use super::*;

    #[test]
    fn a_loop_covers_its_passes_and_adds_up_their_travel() {
        let (mut scene, hero) = puppet();
        let walk = hero.clip("walk").root_motion("hips").rate(2.0).looping();
        let thrice = show(walk.covering(Extent::Passes(Some(3))), 1.25, &mut scene);
        assert_eq!((thrice.duration(), scene.position(hero).unwrap().z), (Time::millis(1500), 2.5));
    }

    #[test]
    fn playing_backward_starts_where_the_clip_is_and_stops_at_its_start() {
        let (mut scene, hero) = puppet();
        _ = show(hero.clip("lift"), 0.75, &mut scene);
        let backward = Backward { model: hero, duration: Time::millis(2000), start: None };
        let backward = show(backward, 0.25, &mut scene);
        assert_eq!(arm(&scene, hero), 3.0);
        backward.apply(Time::millis(2000), &mut scene);
        assert_eq!(arm(&scene, hero), 1.0);
    }
}
