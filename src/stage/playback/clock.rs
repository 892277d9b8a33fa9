use crate::time::Time;

/// An animation's own time. It is the stage's until the animation is paused, scaled or skipped.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Clock {
    /// A time on the stage, and the animation's own time then.
    stage: Time,
    own: Time,
    rate: f32,
}

impl Default for Clock {
    fn default() -> Self {
        Self::new(Time::ZERO, Time::ZERO, 1.0)
    }
}

impl Clock {
    pub fn new(stage: Time, own: Time, rate: f32) -> Self {
        Self { stage, own, rate }
    }

    pub fn rate(self) -> f32 {
        self.rate
    }

    #[inline]
    pub fn own_time(self, stage: Time) -> Time {
        let since = stage - self.stage;
        self.own + if self.rate == 1.0 { since } else { since.scaled(self.rate.into()) }
    }

    /// The time on the stage at which it reaches `own`, or `Time::MAX` if it never does.
    #[inline]
    pub fn stage_time(self, own: Time) -> Time {
        let ahead = own - self.own;
        let time = match self.rate {
            _ if own == Time::MAX => own,
            1.0 => self.stage + ahead,
            _ if ahead <= Time::ZERO => self.stage,
            0.0 => Time::MAX,
            rate => self.stage + ahead.scaled(f64::from(rate).recip()),
        };
        time.max(Time::ZERO)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_converts_both_ways_and_a_stopped_one_never_arrives() {
        let at = Time::seconds;
        let slow = Clock::new(at(10.0), at(4.0), 0.25);
        assert_eq!((slow.own_time(at(14.0)), slow.stage_time(at(5.0))), (at(5.0), at(14.0)));
        assert_eq!(Clock::new(at(10.0), at(4.0), 0.0).stage_time(at(5.0)), Time::MAX);
    }
}
