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

/// Unlike the general combinators, these know that they loop a clip: it fades in once, its root
/// motion adds up, and it keeps cycling while the next clip fades over it.
impl ClipMotion {
    /// Loops it, `passes` times in all.
    pub fn repeat(self, passes: u32) -> Animation {
        self.looped(Extent::Passes(Some(passes)), |pass| Compose::repeat(pass, passes))
    }

    /// Loops it without end.
    pub fn forever(self) -> Animation {
        self.looped(Extent::Passes(None), Compose::forever)
    }

    /// Loops it for `duration`, after which an overlay has let go.
    pub fn loop_for(self, duration: impl Into<Time>) -> Animation {
        let duration = duration.into();
        // A marker at the very end belongs to a pass that is not played.
        let heard = (duration - self.recipe.keyed_until() - Time::TICK).max(Time::ZERO);
        self.looped(Extent::Span(duration), |pass| Compose::forever(pass).lasting(heard))
    }

    fn looped(self, extent: Extent, repeated: impl FnOnce(Self) -> Animation) -> Animation {
        let counted = matches!(extent, Extent::Passes(Some(_)));
        let whole = self.changed(|recipe| (recipe.looping, recipe.endless) = (true, !counted));
        let keyed = whole.recipe.keyed_until();
        match extent {
            Extent::Passes(_) if whole.recipe.is_memoryless() => repeated(whole),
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
