use std::f64::consts::TAU;

use crate::error::{Error, Result};
use crate::math::portable::PortableFloat;

/// A damped spring let go from rest, solved in closed form so that it can be sought.
///
/// As an [`Ease`](super::Ease) it is stretched to come to rest as the tween ends. To keep its own
/// pace, give the tween [`settling_seconds`](Self::settling_seconds), which `Tween::spring` does.
///
/// ```
/// use kinora::prelude::*;
///
/// let spring = Spring::bouncy(0.5, 0.4);
/// assert!(spring.position(0.3) > 1.0);
///
/// let mut stage = Stage::new();
/// let dot = stage.add(Circle::new(0.5));
/// stage.play(dot.x().to(4.0).spring(spring));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spring {
    /// The undamped angular frequency.
    frequency: f32,
    /// The damping ratio: below 1 it overshoots.
    ratio: f32,
    settling: f32,
}

impl Spring {
    /// How near its end a spring must stay to count as at rest.
    const AT_REST: f64 = 1e-3;

    /// A spring from its physical constants, each above zero.
    pub fn new(stiffness: f32, damping: f32, mass: f32) -> Self {
        Self::with((stiffness / mass).sqrt(), damping / (2.0 * (stiffness * mass).sqrt()))
    }

    /// A spring that swings once in about `seconds`. A `bounce` of 0 does not overshoot, and one
    /// near 1 rings for long.
    pub fn bouncy(seconds: f32, bounce: f32) -> Self {
        Self::with(TAU as f32 / seconds, 1.0 - bounce)
    }

    fn with(frequency: f32, ratio: f32) -> Self {
        let mut spring = Self { frequency, ratio, settling: f32::NAN };
        if frequency > 0.0 && ratio > 0.0 && (frequency * ratio).is_finite() {
            // The envelope only falls, so bracket its crossing and bisect.
            let mut late = 1.0 / f64::from(frequency);
            while spring.envelope(late) > Self::AT_REST {
                late *= 2.0;
            }
            let (_, late) = (0..32).fold((0.0, late), |(early, late), _| {
                let middle = (early + late) / 2.0;
                if spring.envelope(middle) > Self::AT_REST {
                    (middle, late)
                } else {
                    (early, middle)
                }
            });
            spring.settling = late as f32;
        }
        spring
    }

    /// How long it takes to stay within a thousandth of its end.
    pub fn settling_seconds(&self) -> f32 {
        self.settling
    }

    /// How far it has come after `seconds`: 0 at the start, and 1 at rest.
    pub fn position(&self, seconds: f32) -> f32 {
        (1.0 - self.distance(seconds.max(0.0).into())) as f32
    }

    fn distance(&self, seconds: f64) -> f64 {
        let (phase, ratio) = (f64::from(self.frequency) * seconds, f64::from(self.ratio));
        let root = (1.0 - ratio * ratio).abs().sqrt();
        if root < 1e-3 {
            (1.0 + phase) * (-phase).portable_exp()
        } else if ratio < 1.0 {
            let (sin, cos) = (root * phase).portable_sin_cos();
            (-ratio * phase).portable_exp() * (cos + ratio / root * sin)
        } else {
            let (slow, fast) = (1.0 / (ratio + root), ratio + root);
            (fast * (-slow * phase).portable_exp() - slow * (-fast * phase).portable_exp())
                / (2.0 * root)
        }
    }

    fn envelope(&self, seconds: f64) -> f64 {
        let (phase, ratio) = (f64::from(self.frequency) * seconds, f64::from(self.ratio));
        match ratio < 1.0 {
            true => {
                (-ratio * phase).portable_exp()
                    * (1.0 - ratio * ratio).sqrt().recip().min(1.0 + phase)
            }
            false => self.distance(seconds),
        }
    }

    /// The position at a fraction of the settling time, nudged so that it ends at exactly 1.
    pub(super) fn eased(&self, t: f32) -> f32 {
        self.position(t * self.settling) + t * (1.0 - self.position(self.settling))
    }

    pub(super) fn check(&self) -> Result<()> {
        match self.settling.is_finite() {
            true => Ok(()),
            false => Err(Error::invalid(
                "the spring",
                "never comes to rest: its constants must be above zero, and its bounce below 1",
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closed_form_follows_newtons_law_in_each_regime() {
        for damping in [4.0, 20.0, 45.0] {
            let spring = Spring::new(100.0, damping, 1.0);
            let (mut x, mut v, dt) = (0.0_f64, 0.0, 1e-5);
            for step in 1..=(f64::from(spring.settling_seconds()) * 1.5 / dt) as u32 {
                v += (100.0 * (1.0 - x) - f64::from(damping) * v) * dt;
                x += v * dt;
                let time = (f64::from(step) * dt) as f32;
                if step % 1000 == 0 {
                    assert!(
                        (f64::from(spring.position(time)) - x).abs() < 2e-4,
                        "{damping} {time}"
                    );
                    assert!(time < spring.settling_seconds() || (1.0 - x).abs() < 1.1e-3);
                }
            }
        }
    }

    #[test]
    fn a_spring_that_never_rests_is_refused() {
        for spring in
            [Spring::new(1.0, 0.0, 1.0), Spring::new(-1.0, 1.0, 1.0), Spring::bouncy(0.0, 0.2)]
        {
            assert!(spring.check().is_err());
        }
    }
}
