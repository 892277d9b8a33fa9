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

/// These stand in for the combinators of the same names, and know that they hold a clip: it fades
/// in once, its root motion adds up, and it keeps cycling while the next clip fades over it.
impl ClipMotion {
    /// Loops it, `passes` times in all.
    pub fn repeat(self, passes: u32) -> Animation {
        self.looped(Some(passes))
    }

    /// Loops it without end. Add [`lasting`](Compose::lasting) to loop it for a time.
    pub fn forever(self) -> Animation {
        self.looped(None)
    }

    fn looped(self, passes: Option<u32>) -> Animation {
        let repeated = |pass: Self| match passes {
            Some(passes) => Compose::repeat(pass, passes),
            None => Compose::forever(pass),
        };
        let mut whole = self.changed(|recipe| recipe.looping = true);
        if whole.recipe.is_memoryless() {
            return repeated(whole);
        }
        let (mut beat, keyed) = (whole.clone(), whole.recipe.keyed_until());
        (whole.extent, beat.extent) = (Extent::Passes(passes), Extent::Beat);
        whole.with(repeated(beat).delay(keyed))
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
