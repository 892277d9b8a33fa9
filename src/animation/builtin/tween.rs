//! Tweens on any property.

use std::fmt;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::animation::Motion;
use crate::draw::{Gradient, Paint};
use crate::error::{Error, Result};
use crate::math::{Color, Ease, Interpolate, Offset, Spring};
use crate::scene::{Property, Scene, Target};
use crate::time::Time;

/// What can stand for a `T`: a `T` itself, an array for a vector, a colour or gradient for a paint.
///
/// Unlike `Into`, it lets a float literal take its type from the property.
pub trait IntoValue<T> {
    /// The value.
    fn into_value(self) -> T;
}

impl<T> IntoValue<T> for T {
    fn into_value(self) -> T {
        self
    }
}

macro_rules! stands_for {
    ($($from:ty => $to:ty),*) => {$(
        impl IntoValue<$to> for $from {
            fn into_value(self) -> $to {
                self.into()
            }
        }
    )*};
}

stands_for!([f32; 2] => Vec2, [f32; 3] => Vec3, Color => Paint, Gradient => Paint);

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
    /// Known once it has begun, or for an entrance once it is bound.
    ends: Option<[T; 2]>,
    rule: Rule<T>,
    duration: Time,
    ease: Ease,
}

type Curve<T> = Arc<dyn Fn(&T, f32) -> T + Send + Sync>;
type Ends<T> = Arc<dyn Fn(&T) -> [T; 2] + Send + Sync>;

#[derive(Clone)]
enum Rule<T> {
    To(T),
    From(T),
    Between,
    By(T, fn(&T, &T) -> T),
    Along(Curve<T>),
    Enter(Ends<T>),
    /// Its maker was given something that makes no sense.
    Faulty(Arc<Error>),
}

impl<T: Interpolate> Property<T> {
    fn tween(self, rule: Rule<T>) -> Tween<T> {
        Tween { property: self, ends: None, rule, duration: Time::millis(1000), ease: Ease::Linear }
    }

    /// A tween from the value that it has when the tween starts, to `value`.
    pub fn to(self, value: impl IntoValue<T>) -> Tween<T> {
        self.tween(Rule::To(value.into_value()))
    }

    /// A tween from `value` to the value that it would otherwise have.
    ///
    /// This is an entrance: `value` holds from the start of the piece, unless something else
    /// animates the property first.
    pub fn from(self, value: impl IntoValue<T>) -> Tween<T> {
        self.tween(Rule::From(value.into_value()))
    }

    /// A tween between two given values.
    pub fn between(self, from: impl IntoValue<T>, to: impl IntoValue<T>) -> Tween<T> {
        Tween { ends: Some([from.into_value(), to.into_value()]), ..self.tween(Rule::Between) }
    }

    /// A tween that adds `amount` to the value that it has when the tween starts.
    pub fn by(self, amount: impl IntoValue<T>) -> Tween<T>
    where
        T: Offset,
    {
        self.tween(Rule::By(amount.into_value(), T::offset))
    }

    /// A tween along a curve of your own, which is given the start value and the eased progress.
    pub fn along(self, curve: impl Fn(&T, f32) -> T + Send + Sync + 'static) -> Tween<T> {
        self.tween(Rule::Along(Arc::new(curve)))
    }

    /// An entrance of your own. `ends` is given the value that the property has before anything
    /// is animated, and returns the tween's first and last values.
    pub fn enter(self, ends: impl Fn(&T) -> [T; 2] + Send + Sync + 'static) -> Tween<T> {
        self.tween(Rule::Enter(Arc::new(ends)))
    }
}

impl<T> Tween<T> {
    /// Sets how long it lasts.
    pub fn over(self, duration: impl Into<Time>) -> Self {
        Self { duration: duration.into(), ..self }
    }

    /// Sets how its progress follows its time.
    pub fn ease(self, ease: impl Into<Ease>) -> Self {
        Self { ease: ease.into(), ..self }
    }

    /// Moves it by a spring, for as long as the spring takes to come to rest.
    pub fn spring(self, spring: Spring) -> Self {
        self.ease(spring).over(spring.settling_seconds())
    }

    /// Makes binding fail with the error in `check`, if there is one.
    pub(crate) fn provided(self, check: Result<()>) -> Self {
        match check {
            Ok(()) => self,
            Err(error) => Self { rule: Rule::Faulty(Arc::new(error)), ..self },
        }
    }
}

impl<T: Interpolate> Tween<T> {
    #[inline]
    fn write(&self, progress: f32, scene: &mut Scene) {
        let Some([start, end]) = &self.ends else { return };
        let value = match &self.rule {
            Rule::Along(curve) => curve(start, progress),
            _ => blend(start, end, progress),
        };
        self.property.write(scene, value);
    }
}

/// The value at `progress`, which at 0 and 1 is exactly an end.
#[inline]
fn blend<T: Interpolate>(start: &T, end: &T, progress: f32) -> T {
    match progress {
        0.0 => start.clone(),
        1.0 => end.clone(),
        _ => start.interpolate(end, progress),
    }
}

impl<T: Interpolate> Motion for Tween<T> {
    #[inline]
    fn duration(&self) -> Time {
        self.duration
    }

    #[inline]
    fn apply(&self, time: Time, scene: &mut Scene) {
        self.write(self.ease.apply(time.fraction_of(self.duration)), scene);
    }

    fn apply_before(&self, scene: &mut Scene) {
        self.write(0.0, scene);
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        let rest = self.property.require(scene)?;
        let what = |part| format!("the {part} of the tween on {}", self.property.describe(scene));
        self.ease.check()?;
        if self.duration < Time::ZERO {
            self.duration.checked(&what("duration"))?;
        }
        let valid = match &self.rule {
            Rule::Faulty(error) => return Err((**error).clone()),
            Rule::To(value) | Rule::By(value, _) => value.is_valid(),
            Rule::Along(curve) => curve(&rest, 0.5).is_valid(),
            Rule::Between => true,
            Rule::From(first) => {
                self.ends = Some([first.clone(), rest]);
                true
            }
            Rule::Enter(ends) => {
                self.ends = Some(ends(&rest));
                true
            }
        };
        match valid && self.ends.iter().flatten().all(T::is_valid) {
            true => Ok(()),
            false => Err(Error::invalid(what("value"), "is not finite, or makes no sense")),
        }
    }

    fn begin(&mut self, scene: &Scene) {
        let Some(now) = self.property.read(scene) else { return };
        self.ends = Some(match &self.rule {
            Rule::To(end) => [now, end.clone()],
            Rule::By(amount, offset) => [now.clone(), offset(&now, amount)],
            Rule::Along(_) => [now.clone(), now],
            // If it finds its own first value, that is its hold, and it ends at the rest value.
            Rule::From(first) if *first != now => [first.clone(), now],
            _ => return,
        });
    }

    fn target(&self) -> Option<Target> {
        Some(self.property.target())
    }

    fn is_entrance(&self) -> bool {
        matches!(self.rule, Rule::From(_) | Rule::Enter(_))
    }
}

impl<T> fmt::Debug for Tween<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tween({:?}, {})", self.property, self.duration)
    }
}

/// What [`Property::set`] makes: a change that takes no time.
#[derive(Clone, Debug)]
#[must_use = "an animation does nothing until it is played"]
pub struct Set<T> {
    property: Property<T>,
    value: T,
    before: Option<T>,
}

impl<T: Clone + Send + Sync + 'static> Property<T> {
    /// An animation that gives it `value`, in no time.
    pub fn set(self, value: impl IntoValue<T>) -> Set<T> {
        Set { property: self, value: value.into_value(), before: None }
    }
}

impl<T: Clone + Send + Sync + 'static> Motion for Set<T> {
    fn duration(&self) -> Time {
        Time::ZERO
    }

    fn apply(&self, _: Time, scene: &mut Scene) {
        self.property.write(scene, self.value.clone());
    }

    fn apply_before(&self, scene: &mut Scene) {
        if let Some(before) = &self.before {
            self.property.write(scene, before.clone());
        }
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        self.property.require(scene).map(drop)
    }

    fn begin(&mut self, scene: &Scene) {
        self.before = self.property.read(scene);
    }

    fn target(&self) -> Option<Target> {
        Some(self.property.target())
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
    fn mistakes_name_the_property_and_the_node() {
        assert_eq!(
            run(|x| x.to(1.0).over(-1.0)).unwrap_err().to_string(),
            "the duration of the tween on the position.x of node \"ball\" is negative (-1 s)"
        );
        assert!(run(|x| x.to(f32::NAN)).is_err() && run(|x| x.from(f32::NAN)).is_err());
        assert!(run(|x| x.to(1.0).over(f32::NAN)).is_err());
    }
}
