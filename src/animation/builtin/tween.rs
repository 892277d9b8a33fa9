//! Tweens on any property.

use std::fmt;
use std::sync::Arc;

use super::IntoValue;
use crate::animation::{Blend, Motion};
use crate::error::{Error, Result};
use crate::math::{Ease, Interpolate, NamedEase, Offset, Spring, blend};
use crate::scene::{Property, Ramp, Scene, Target};
use crate::time::Time;

/// Takes a [`Property`] from one value to another. It lasts a second and is linear, until
/// [`over`](Self::over) and [`ease`](Self::ease) say otherwise.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let ball = stage.add(Solid::sphere(0.5));
/// stage.play(ball.x().to(4.0).over(2.0).then(ball.x().by(-1.0).ease(Ease::BackOut)));
/// let mut engine = Engine::new(stage)?;
/// engine.seek(0.5)?;
/// assert_eq!(ball.x().read(engine.scene()), Some(1.0));
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "an animation does nothing until it is played"]
pub struct Tween<T> {
    property: Property<T>,
    /// Until it is ready, whichever of them it was given stands for both.
    ends: Option<[T; 2]>,
    rule: Rule,
    /// It has begun, or is an entrance and has been bound, or was given both ends.
    is_ready: bool,
    interrupts: bool,
    /// `None` if the ease has parameters, and is among the extras.
    ease: Option<NamedEase>,
    duration: Time,
    extras: Option<Arc<Extras<T>>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    To,
    From,
    Between,
    Enter,
    By,
    Along,
    Relative,
    Passing,
}

impl Rule {
    #[inline]
    fn is_curved(self) -> bool {
        matches!(self, Self::Along | Self::Relative | Self::Passing)
    }
}

type Curve<T> = Arc<dyn Fn(&T, f32) -> T + Send + Sync>;
type Ends<T> = Arc<dyn Fn(&T) -> [T; 2] + Send + Sync>;

/// What most tweens do without, and none changes.
struct Extras<T> {
    /// The value at a progress, from a start value.
    curve: Option<Curve<T>>,
    entrance: Option<Ends<T>>,
    ease: Ease,
    /// Its maker was given something that makes no sense.
    fault: Option<Error>,
}

impl<T> Clone for Extras<T> {
    fn clone(&self) -> Self {
        let Self { curve, entrance, ease, fault } = self;
        Self { curve: curve.clone(), entrance: entrance.clone(), ease: *ease, fault: fault.clone() }
    }
}

impl<T: Interpolate> Property<T> {
    fn tween(self, rule: Rule, ends: Option<[T; 2]>) -> Tween<T> {
        let (is_ready, ease, duration) =
            (rule == Rule::Between, Some(NamedEase::Linear), Time::millis(1000));
        Tween {
            property: self,
            ends,
            rule,
            is_ready,
            interrupts: false,
            ease,
            duration,
            extras: None,
        }
    }

    fn curved(self, rule: Rule, curve: impl Fn(&T, f32) -> T + Send + Sync + 'static) -> Tween<T> {
        self.tween(rule, None).with_extras(|extras| extras.curve = Some(Arc::new(curve)))
    }

    /// A tween from the value that it has when the tween starts, to `value`.
    pub fn to(self, value: impl IntoValue<T>) -> Tween<T> {
        let value = value.into_value();
        self.tween(Rule::To, Some([value.clone(), value]))
    }

    /// A tween from `value` to the value that it would otherwise have.
    ///
    /// This is an entrance: `value` holds from the start of the piece, unless something else
    /// animates the property first.
    pub fn from(self, value: impl IntoValue<T>) -> Tween<T> {
        let value = value.into_value();
        self.tween(Rule::From, Some([value.clone(), value]))
    }

    /// A tween between two given values.
    pub fn between(self, from: impl IntoValue<T>, to: impl IntoValue<T>) -> Tween<T> {
        self.tween(Rule::Between, Some([from.into_value(), to.into_value()]))
    }

    /// A [relative](Blend::Relative) tween, which adds `amount` to what the property would
    /// otherwise be.
    pub fn by(self, amount: impl IntoValue<T>) -> Tween<T>
    where
        T: Offset,
    {
        let amount = amount.into_value();
        self.curved(Rule::By, move |start, progress| blend(start, &start.offset(&amount), progress))
    }

    /// A tween along a curve of your own, which is given the start value and the eased progress.
    pub fn along(self, curve: impl Fn(&T, f32) -> T + Send + Sync + 'static) -> Tween<T> {
        self.curved(Rule::Along, curve)
    }

    /// A [relative](Blend::Relative) tween of your own. `change` is given the value that the
    /// property would otherwise have and the eased progress. A negative progress must undo it.
    pub fn relative(self, change: impl Fn(&T, f32) -> T + Send + Sync + 'static) -> Tween<T> {
        self.curved(Rule::Relative, change)
    }

    /// A [passing](Blend::Passing) tween of your own, such as a wobble. `change` is given the value
    /// that the property would otherwise have and the eased progress.
    pub fn passing(self, change: impl Fn(&T, f32) -> T + Send + Sync + 'static) -> Tween<T> {
        self.curved(Rule::Passing, change)
    }

    /// An entrance of your own. `ends` is given the value that the property has before anything
    /// is animated, and returns the tween's first and last values.
    pub fn enter(self, ends: impl Fn(&T) -> [T; 2] + Send + Sync + 'static) -> Tween<T> {
        self.tween(Rule::Enter, None).with_extras(|extras| extras.entrance = Some(Arc::new(ends)))
    }
}

impl<T> Tween<T> {
    /// Sets how long it lasts.
    pub fn over(self, duration: impl Into<Time>) -> Self {
        Self { duration: duration.into(), ..self }
    }

    /// Sets how its progress follows its time.
    pub fn ease(self, ease: impl Into<Ease>) -> Self {
        let ease = ease.into();
        let tween = Self { ease: ease.named(), ..self };
        if tween.ease.is_some() { tween } else { tween.with_extras(|extras| extras.ease = ease) }
    }

    /// Moves it by a spring, for as long as the spring takes to come to rest.
    pub fn spring(self, spring: Spring) -> Self {
        self.ease(spring).over(spring.settling_seconds())
    }

    /// Makes its start end whatever else is animating its property, so that the latest order holds.
    /// A sequence that loses a part in this way goes on at its usual time, and a repeat lets go of
    /// the whole node.
    ///
    /// ```
    /// use kinora::prelude::*;
    ///
    /// let mut stage = Stage::new();
    /// let health = stage.value(100.0);
    /// stage.play(health.to(50.0).over(2.0));
    /// stage.play(health.to(20.0).over(0.5).interrupt().delay(0.5));
    /// let mut engine = Engine::new(stage)?;
    /// engine.seek(3.0)?;
    /// assert_eq!(health.get(engine.scene()), 20.0);
    /// # Ok::<(), kinora::Error>(())
    /// ```
    pub fn interrupt(self) -> Self {
        Self { interrupts: true, ..self }
    }

    /// Makes binding fail with the error in `check`, if there is one.
    pub(crate) fn provided(self, check: Result<()>) -> Self {
        match check {
            Ok(()) => self,
            Err(error) => self.with_extras(|extras| extras.fault = Some(error)),
        }
    }

    fn with_extras(mut self, change: impl FnOnce(&mut Extras<T>)) -> Self {
        change(self.extras_mut());
        self
    }

    fn extras_mut(&mut self) -> &mut Extras<T> {
        let none = || Extras { curve: None, entrance: None, ease: Ease::Linear, fault: None };
        Arc::make_mut(self.extras.get_or_insert_with(|| Arc::new(none())))
    }

    #[inline(always)]
    fn progress(&self, time: Time) -> f32 {
        let fraction = time.fraction_of(self.duration);
        match self.ease {
            Some(named) => named.apply(fraction),
            None => self.extras.as_ref().map_or(fraction, |extras| extras.ease.apply(fraction)),
        }
    }

    fn curve(&self) -> Option<&Curve<T>> {
        self.extras.as_ref()?.curve.as_ref()
    }
}

impl<T: Interpolate> Tween<T> {
    #[inline(always)]
    fn value(&self, progress: f32) -> Option<T> {
        let [start, end] = self.ends.as_ref().filter(|_| self.is_ready)?;
        Some(match self.rule.is_curved() {
            true => self.curve()?(start, progress),
            false => blend(start, end, progress),
        })
    }
}

impl<T: Interpolate> Motion for Tween<T> {
    #[inline]
    fn duration(&self) -> Time {
        self.duration
    }

    #[inline(always)]
    fn apply(&self, time: Time, scene: &mut Scene) {
        if let Some(value) = self.value(self.progress(time)) {
            self.property.write(scene, value);
        }
    }

    fn apply_before(&self, scene: &mut Scene) {
        let base = self
            .ends
            .as_ref()
            .filter(|_| self.rule == Rule::Relative)
            .map(|[start, _]| start.clone());
        if let Some(value) = base.or_else(|| self.value(0.0)) {
            self.property.write(scene, value);
        }
    }

    fn add_change(&self, time: Time, sign: f32, scene: &mut Scene) {
        let (Some(curve), Some(now)) = (self.curve(), self.property.read(scene)) else { return };
        let progress = self.progress(time);
        let value = match &self.ends {
            // Where nothing else has had a part in the value, no rounding is left behind.
            Some([start, _]) if sign < 0.0 && curve(start, progress) == now => start.clone(),
            _ => curve(&now, sign * progress),
        };
        self.property.write(scene, value);
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        let rest = self.property.require(scene)?;
        let property = &self.property;
        let what = |part| format!("the {part} of the tween on {}", property.describe(scene));
        if let Some(extras) = &self.extras {
            extras.fault.clone().map_or(Ok(()), Err)?;
            self.ease.map_or_else(|| extras.ease.check(), |_| Ok(()))?;
        }
        if self.duration < Time::ZERO {
            self.duration.checked(&what("duration"))?;
        }
        let is_curve_valid = self.curve().is_none_or(|curve| curve(&rest, 0.5).is_valid());
        match (self.extras.as_ref().and_then(|extras| extras.entrance.as_ref()), &mut self.ends) {
            (Some(entrance), ends) => *ends = Some(entrance(&rest)),
            (None, Some([_, end])) if self.rule == Rule::From => *end = rest,
            (None, ends) if self.rule == Rule::By => *ends = Some([rest.clone(), rest]),
            _ => {}
        }
        self.is_ready |= self.is_entrance();
        match is_curve_valid && self.ends.as_ref().is_none_or(|[a, b]| a.is_valid() && b.is_valid())
        {
            true => Ok(()),
            false => Err(Error::invalid(what("value"), "is not finite, or makes no sense")),
        }
    }

    fn begin(&mut self, scene: &Scene) {
        let Some(now) = self.property.read(scene) else { return };
        self.is_ready = true;
        let end = self.curve().filter(|_| self.rule == Rule::By).map(|curve| curve(&now, 1.0));
        match (self.rule, &mut self.ends) {
            (Rule::To, Some([start, _])) => *start = now,
            // If it finds its own first value, that is its hold, and it ends at the rest value.
            (Rule::From, Some([first, end])) if *first != now => *end = now,
            (Rule::From | Rule::Between | Rule::Enter, _) => {}
            (_, ends) => *ends = Some([now.clone(), end.unwrap_or(now)]),
        }
    }

    fn target(&self) -> Option<Target> {
        Some(self.property.target())
    }

    fn is_entrance(&self) -> bool {
        matches!(self.rule, Rule::From | Rule::Enter)
    }

    fn blend(&self) -> Blend {
        match self.rule {
            Rule::By | Rule::Relative => Blend::Relative,
            Rule::Passing => Blend::Passing,
            _ => Blend::Absolute,
        }
    }

    fn interrupts(&self) -> bool {
        self.interrupts
    }

    fn ramp(&self) -> Option<Ramp> {
        let [start, end] = self.ends.as_ref().filter(|_| !self.rule.is_curved())?;
        self.property.ramp(start, end, self.ease?.into())
    }

    fn overwrites_target(&self) -> bool {
        self.property.is_whole_target()
    }
}

impl<T> fmt::Debug for Tween<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tween({:?}, {})", self.property, self.duration)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graphics::Composite;
    use crate::scene::{NodeProperties, Place};

    /// The values at 0, half and all of the way, on a property that starts at 10.
    fn run(make: impl FnOnce(Property<f32>) -> Tween<f32>) -> Result<[f32; 3]> {
        let mut scene = Scene::new();
        let x = scene.add(Composite.at(10.0, 0.0, 0.0).named("ball")).x();
        let mut tween = make(x.clone());
        tween.bind(&scene)?;
        tween.begin(&scene);
        Ok([0.0, 0.5, 1.0].map(|time| {
            tween.apply(time.into(), &mut scene);
            x.read(&scene).unwrap()
        }))
    }

    #[test]
    fn each_rule_has_its_ends() {
        assert_eq!(run(|x| x.to(20.0)).unwrap(), [10.0, 15.0, 20.0]);
        assert_eq!(run(|x| x.from(20.0)).unwrap(), [20.0, 15.0, 10.0]);
        assert_eq!(run(|x| x.by(20.0)).unwrap(), [10.0, 20.0, 30.0]);
        assert_eq!(run(|x| x.between(1.0, 5.0).ease(Ease::QuadIn)).unwrap(), [1.0, 2.0, 5.0]);
        assert_eq!(run(|x| x.along(|start, t| start * (1.0 + t))).unwrap(), [10.0, 15.0, 20.0]);
        assert_eq!(run(|x| x.to(20.0).over(0.0)).unwrap(), [20.0; 3]);
    }

    #[test]
    fn a_relative_tween_takes_back_exactly_what_it_added() {
        let mut scene = Scene::new();
        let x = scene.add(Composite.at(0.1, 0.0, 0.0)).x();
        let mut tween = x.clone().by(1e6);
        tween.begin(&scene);
        tween.add_change(0.3.into(), 1.0, &mut scene);
        assert_eq!(x.get(&scene).round(), 300_000.0);
        tween.add_change(0.3.into(), -1.0, &mut scene);
        assert_eq!(x.get(&scene), 0.1);
    }

    #[test]
    fn mistakes_name_the_property_and_the_node() {
        assert_eq!(
            run(|x| x.to(1.0).over(-1.0)).unwrap_err().to_string(),
            "the duration of the tween on the position.x of node \"ball\" is negative (-1 s)"
        );
        assert!(run(|x| x.to(f32::NAN)).is_err() && run(|x| x.from(f32::NAN)).is_err());
        assert!(run(|x| x.to(1.0).over(f32::NAN)).is_err());
    }
}
