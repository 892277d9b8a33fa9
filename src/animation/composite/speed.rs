//! Playing a seekable animation faster, slower or along an ease.

use crate::animation::{
    Animation, AnimationObject, Crossing, Moment, ScoreBuilder, TimeMap, TimeSpan,
};
use crate::error::{Error, Result};
use crate::math::Ease;
use crate::time::Time;

#[derive(Clone)]
pub(super) enum Speed {
    Factor(Animation, f64),
    Over(Animation, Time),
    Eased(Animation, Ease),
}

impl Animation {
    /// This, sped up or slowed down so that it lasts exactly `duration`. It must be finite and
    /// seekable.
    ///
    /// ```
    /// use kinora::prelude::*;
    ///
    /// let mut stage = Stage::new();
    /// let dot = stage.add(Circle::new(1.0));
    /// stage.play(dot.fade_in().then(dot.move_by(Vec3::X)).over(3.0).ease(Ease::SineInOut));
    /// assert_eq!(Engine::new(stage)?.length(), Length::Finite(Time::seconds(3.0)));
    /// # Ok::<(), kinora::Error>(())
    /// ```
    pub fn over(self, duration: impl Into<Time>) -> Self {
        self.inside(|child| Speed::Over(child, duration.into()))
    }

    /// This, with its own time following `ease`. It must be finite and seekable. Where the ease
    /// overshoots, it holds its end; a signal fires when it is first reached.
    pub fn ease(self, ease: impl Into<Ease>) -> Self {
        self.inside(|child| Speed::Eased(child, ease.into()))
    }
}

impl AnimationObject for Speed {
    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        let (Self::Factor(child, _) | Self::Over(child, _) | Self::Eased(child, _)) = self;
        let child = score.content(child)?;
        let inner = child.length().finite();
        let finite = || {
            inner
                .ok_or(Error::Composition { composite: "over or ease", needs: "a child that ends" })
        };
        let whole = match *self {
            Self::Factor(_, factor) if !(1e-6..=1e6).contains(&factor) => {
                let problem = format!(
                    "is {factor}, outside 0.000001 to 1000000; to go backward, use reverse"
                );
                return Err(Error::invalid("a speed", problem));
            }
            Self::Factor(_, factor) => {
                let length = inner.map_or(Time::MAX, |inner| inner.scaled(1.0 / factor));
                child.retimed(Scaled { factor, inner: inner.unwrap_or(Time::MAX), length })
            }
            Self::Over(_, length) => {
                let (inner, length) = (finite()?, length.checked("the duration of a composite")?);
                let factor = inner.ticks().max(1) as f64 / length.ticks().max(1) as f64;
                child.retimed(Scaled { factor, inner, length })
            }
            Self::Eased(_, ease) => child.retimed(Eased::new(ease, finite()?)?),
        };
        Ok(score.adopt(whole?))
    }
}

struct Scaled {
    factor: f64,
    inner: Time,
    length: Time,
}

impl TimeMap for Scaled {
    fn length(&self) -> Time {
        self.length
    }

    fn inner_time(&self, time: Time) -> Time {
        // Rounded down, but not so that a product a hair short of a whole tick loses one.
        let ticks = time.ticks() as f64 * self.factor * (1.0 + 1e-15);
        match time {
            _ if time < Time::ZERO => time,
            _ if time >= self.length => self.inner,
            _ => Time::from_ticks(ticks as i64).min(self.inner - Time::TICK),
        }
    }

    fn end_cels(&self, inner: [Time; 2]) -> Option<[Time; 2]> {
        (self.length < Time::MAX).then(|| inner.map(|cel| cel.scaled(1.0 / self.factor)))
    }
}

struct Eased {
    ease: Ease,
    length: Time,
    /// Each time at which the ease turns back from further than it has been before.
    peaks: Vec<Time>,
}

impl Eased {
    fn new(ease: Ease, length: Time) -> Result<Self> {
        const SAMPLES: u32 = 1024;
        ease.check()?;
        let mut map = Self { ease, length, peaks: Vec::new() };
        let sample = |nth: u32| length.scaled(f64::from(nth) / f64::from(SAMPLES));
        for [time, next] in (0..SAMPLES).map(|nth| [sample(nth), sample(nth + 1)]) {
            let here = map.inner_time(time);
            if here > map.inner_time(next) && here >= map.furthest(time) {
                map.peaks.push(time);
            }
        }
        Ok(map)
    }

    /// How far the child's time has ever got by `time`.
    fn furthest(&self, time: Time) -> Time {
        let peak = self.peaks.iter().rfind(|&&peak| peak <= time);
        self.inner_time(time).max(self.inner_time(peak.copied().unwrap_or(time)))
    }
}

impl TimeMap for Eased {
    fn length(&self) -> Time {
        self.length
    }

    fn inner_time(&self, time: Time) -> Time {
        let progress = self.ease.apply(time.fraction_of(self.length)).clamp(0.0, 1.0);
        if time < Time::ZERO { time } else { self.length.scaled(progress.into()) }
    }

    fn cross(&self, span: TimeSpan, found: &mut dyn FnMut(Crossing<'_>)) {
        span.cross_rising(&|time| self.furthest(time), found);
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use crate::animation::*;
    use crate::math::Ease;
    use crate::scene::Property;

    fn two_legs(x: Property<f32>) -> Animation {
        x.clone().to(4.0).then(marker("half")).then(x.to(8.0))
    }

    #[test]
    fn speed_and_over_scale_values_and_signals_alike() {
        assert_eq!(values(|x| two_legs(x).speed(4.0), [0.125, 0.5]), [2.0, 8.0]);
        assert_eq!(values(|x| two_legs(x).over(8.0), [1.0, 6.0, 8.0]), [1.0, 6.0, 8.0]);
        assert_eq!(signals(wait(2.0).mark(0.5, "m").over(8.0)), ["m@2"]);
        assert_eq!(seconds(wait(0.7).over(1.3)), Some(1.3));
    }

    #[test]
    fn an_ease_bends_time_and_a_signal_fires_once_however_it_bounces() {
        assert_eq!(values(|x| two_legs(x).ease(Ease::QuadIn), [1.0, 2.0]), [2.0, 8.0]);
        let bouncing = signals(wait(1.0).mark(0.9, "m").ease(Ease::BounceOut));
        // The first fall is 7.5625 t².
        assert!(matches!(&bouncing[..], [only] if only.starts_with("m@0.3449")), "{bouncing:?}");
    }

    #[test]
    fn they_need_a_seekable_child_and_a_sensible_number() {
        assert!(
            bound(edit(|_| {}).over(1.0)).is_err() && bound(wait(1.0).forever().over(1.0)).is_err()
        );
        assert!(bound(wait(1.0).speed(f64::NAN)).is_err() && bound(wait(1.0).over(-1.0)).is_err());
    }
}
