use crate::animation::{Animation, AnimationObject, Moment, ScoreBuilder};
use crate::error::Result;
use crate::time::Time;

#[derive(Clone)]
pub(super) struct Lasting {
    pub child: Animation,
    pub length: Time,
}

impl AnimationObject for Lasting {
    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        let child = score.content(&self.child)?;
        Ok(score.adopt(child.lasting(self.length.checked("a length")?)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use crate::animation::*;

    #[test]
    fn what_falls_on_the_cut_happens_and_what_follows_does_not() {
        let ticking = wait(1.0).then(marker("tick")).forever();
        assert_eq!(signals(ticking.lasting(2.0)), ["tick@1", "@1", "tick@2", "@2"]);
        assert_eq!(seconds(wait(1.0).lasting(5.0)), Some(5.0));
        assert_eq!(seconds(step(|_| FrameState::Next).lasting(5.0)), Some(5.0));
    }
}
