//! A derived value that holds for a span of time.

use std::fmt;
use std::sync::Arc;

use crate::animation::{AnimationObject, Blend, Moment, Motion, ScoreBuilder};
use crate::error::Result;
use crate::scene::{Derivation, Property, Scene, Target, Value};
use crate::time::Time;

type Rule<T> = Arc<dyn Fn(&Scene) -> T + Send + Sync>;

/// What [`Property::derive`] makes. It goes on for ever, unless it is given a length.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let [hare, hound] = [(); 2].map(|()| stage.add(Circle::new(0.3)));
/// stage.play(hare.x().to(8.0).over(4.0));
/// stage.play(hound.x().derive(move |scene| hare.x().get(scene) - 1.0).over(2.0));
///
/// let mut engine = Engine::new(stage)?;
/// engine.seek(4.0)?;
/// assert_eq!(hound.x().get(engine.scene()), 3.0);
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "an animation does nothing until it is played"]
pub struct Derive<T> {
    property: Property<T>,
    rule: Rule<T>,
    duration: Time,
}

impl<T: Clone + Send + Sync + 'static> Property<T> {
    /// An animation that does what [`Scene::derive`] does, for as long as it plays.
    pub fn derive(self, value: impl Fn(&Scene) -> T + Send + Sync + 'static) -> Derive<T> {
        Derive { property: self, rule: Arc::new(value), duration: Time::MAX }
    }
}

impl<T: Clone + Send + Sync + 'static> Value<T> {
    /// See [`Property::derive`].
    pub fn derive(self, value: impl Fn(&Scene) -> T + Send + Sync + 'static) -> Derive<T> {
        self.property().derive(value)
    }
}

impl<T> Derive<T> {
    /// Ends it after `duration`. The property keeps the value that it has then.
    pub fn over(self, duration: impl Into<Time>) -> Self {
        Self { duration: duration.into(), ..self }
    }
}

impl<T: Clone + Send + Sync + 'static> AnimationObject for Derive<T> {
    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        let rule = Arc::clone(&self.rule);
        let derivation = Derivation::new(self.property.clone(), move |scene| rule(scene));
        let end = score.play(score.start(), score.part(&Following(self.clone(), derivation))?);
        if self.duration == Time::MAX {
            return Ok(end);
        }
        Ok(score.play(end, score.part(&Release { derive: self.clone(), values: None })?))
    }
}

impl<T> fmt::Debug for Derive<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Derive({:?})", self.property)
    }
}

#[derive(Clone)]
struct Following<T>(Derive<T>, Derivation);

impl<T: Clone + Send + Sync + 'static> Motion for Following<T> {
    fn duration(&self) -> Time {
        self.0.duration
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        self.0.property.require(scene).map(drop)
    }

    fn apply(&self, _: Time, scene: &mut Scene) {
        self.0.property.write(scene, (self.0.rule)(scene));
    }

    fn add_change(&self, _: Time, _: f32, scene: &mut Scene) {
        scene.add_derivation(self.1.clone());
    }

    fn target(&self) -> Option<Target> {
        Some(self.0.property.target())
    }

    fn blend(&self) -> Blend {
        Blend::Derived
    }

    fn captures(&self) -> bool {
        false
    }
}

/// Writes the last value for good. It has no target, since its rule may read any node.
#[derive(Clone)]
struct Release<T> {
    derive: Derive<T>,
    /// Before it and after it.
    values: Option<[T; 2]>,
}

impl<T: Clone + Send + Sync + 'static> Motion for Release<T> {
    fn duration(&self) -> Time {
        Time::ZERO
    }

    fn begin(&mut self, scene: &Scene) {
        self.values =
            self.derive.property.read(scene).map(|before| [before, (self.derive.rule)(scene)]);
    }

    fn apply(&self, _: Time, scene: &mut Scene) {
        self.values.iter().for_each(|[_, after]| self.derive.property.write(scene, after.clone()));
    }

    fn apply_before(&self, scene: &mut Scene) {
        self.values
            .iter()
            .for_each(|[before, _]| self.derive.property.write(scene, before.clone()));
    }
}
