//! Animating the fills of a whole group.

use super::{IntoValue, Tween};
use crate::animation::{AnimationObject, Moment, ScoreBuilder};
use crate::draw::Paint;
use crate::error::{Error, Result};
use crate::graphics::Composite;
use crate::math::Ease;
use crate::scene::{Handle, Property};
use crate::time::Time;

impl Handle<Composite> {
    /// The fills of all the shapes and texts in it, at any depth.
    ///
    /// ```
    /// use kinora::prelude::*;
    ///
    /// let mut stage = Stage::new();
    /// let pair = stage.add(Composite.with(Circle::new(1.0)).with(Rectangle::new(1.0, 3.0)).fill(GOLD));
    /// stage.play(pair.fill().to(CORAL).over(0.5));
    /// let mut engine = Engine::new(stage)?;
    /// engine.seek(0.5)?;
    /// let fills = engine.scene().fills(pair).into_iter().map(|fill| fill.read(engine.scene()));
    /// assert_eq!(fills.collect::<Vec<_>>(), [Some(CORAL.into()), Some(CORAL.into())]);
    /// # Ok::<(), kinora::Error>(())
    /// ```
    pub fn fill(self) -> GroupFill {
        GroupFill(self)
    }
}

/// The fills within a group, which are tweened together, each from its own.
#[derive(Clone, Copy, Debug)]
pub struct GroupFill(Handle<Composite>);

impl GroupFill {
    /// See [`Property::to`].
    pub fn to(self, paint: impl IntoValue<Paint>) -> GroupTween {
        self.tween(paint.into_value(), |fill, paint| fill.to(paint))
    }

    /// See [`Property::from`].
    pub fn from(self, paint: impl IntoValue<Paint>) -> GroupTween {
        self.tween(paint.into_value(), |fill, paint| fill.from(paint))
    }

    /// See [`Property::set`].
    pub fn set(self, paint: impl IntoValue<Paint>) -> GroupTween {
        self.to(paint).over(Time::ZERO)
    }

    fn tween(self, paint: Paint, make: fn(Property<Paint>, Paint) -> Tween<Paint>) -> GroupTween {
        GroupTween { group: self.0, paint, make, duration: Time::millis(1000), ease: Ease::Linear }
    }
}

/// A tween of each fill that a group has when the engine takes it. It lasts a second and is linear,
/// until [`over`](Self::over) and [`ease`](Self::ease) say otherwise.
#[derive(Clone, Debug)]
#[must_use = "an animation does nothing until it is played"]
pub struct GroupTween {
    group: Handle<Composite>,
    paint: Paint,
    make: fn(Property<Paint>, Paint) -> Tween<Paint>,
    duration: Time,
    ease: Ease,
}

impl GroupTween {
    /// Sets how long it lasts.
    pub fn over(self, duration: impl Into<Time>) -> Self {
        Self { duration: duration.into(), ..self }
    }

    /// Sets how its progress follows its time.
    pub fn ease(self, ease: impl Into<Ease>) -> Self {
        Self { ease: ease.into(), ..self }
    }
}

impl AnimationObject for GroupTween {
    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        score.scene().require(self.group)?;
        let mut end = None;
        for fill in score.scene().fills(self.group) {
            let tween = (self.make)(fill, self.paint.clone()).over(self.duration).ease(self.ease);
            end = Some(score.play(score.start(), score.part(&tween)?));
        }
        end.ok_or_else(|| {
            Error::invalid(
                score.scene().describe_object(self.group.id()),
                "holds nothing that has a fill",
            )
        })
    }
}
