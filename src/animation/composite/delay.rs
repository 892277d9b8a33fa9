use crate::animation::{Animation, AnimationObject, Moment, ScoreBuilder};
use crate::error::Result;
use crate::time::Time;

#[derive(Clone)]
pub(super) struct Delay {
    pub child: Animation,
    pub delay: Time,
}

impl AnimationObject for Delay {
    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        let child = score.content(&self.child)?;
        Ok(score.play(score.start().after(self.delay.checked("a delay")?), child))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use crate::animation::*;

    #[test]
    fn an_action_counts_from_the_end_of_the_delay() {
        let late = wait(1.0).delay(2.0).action(15, "half");
        assert_eq!((signals(late.clone()), seconds(late)), (vec!["half@2.5".into()], Some(3.0)));
        assert!(bound(wait(1.0).delay(-1.0)).is_err());
    }
}
