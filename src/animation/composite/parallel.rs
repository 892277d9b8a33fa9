use super::{AnimationList, Compose};
use crate::animation::{Animation, AnimationObject, Moment, ScoreBuilder};
use crate::error::Result;
use crate::time::Time;

/// All at once. It ends when the last does.
pub fn parallel<Kind>(parts: impl AnimationList<Kind>) -> Animation {
    let parts = parts.into_animations();
    let depth = parts.iter().map(Animation::depth).max().unwrap_or(0);
    Animation::composite(Parallel(parts), depth)
}

/// Each starting `gap` after the one before it started.
pub fn stagger<Kind>(gap: impl Into<Time>, parts: impl AnimationList<Kind>) -> Animation {
    let parts = parts.into_animations().into_iter().zip(0..);
    match gap.into().checked("a stagger's gap") {
        Ok(gap) => parallel(parts.map(|(part, nth)| part.delay(gap * nth))),
        Err(error) => Animation::faulty(error),
    }
}

#[derive(Clone)]
struct Parallel(Vec<Animation>);

impl AnimationObject for Parallel {
    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        let mut ends = Vec::with_capacity(self.0.len());
        for part in &self.0 {
            ends.push(score.play(score.start(), score.part(part)?));
        }
        Ok(score.latest(ends))
    }
}

pub(super) fn append(first: Animation, other: Animation) -> Animation {
    let (mut parallel, depth) = first.reopen().unwrap_or_else(|first| {
        let depth = first.depth();
        (Parallel(vec![first]), depth)
    });
    let depth = depth.max(other.depth());
    parallel.0.push(other);
    Animation::composite(parallel, depth)
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use crate::animation::*;
    use crate::time::Length;

    #[test]
    fn it_lasts_as_long_as_its_longest_part() {
        assert_eq!(seconds(parallel((wait(1.0), wait(3.0), wait(2.0)))), Some(3.0));
        let length =
            |other: Animation| bound(step(|_| FrameState::Next).with(other)).unwrap().length();
        assert_eq!(
            [length(wait(1.0)), length(wait(1.0).forever())],
            [Length::Unknown, Length::Endless]
        );
    }

    #[test]
    fn a_stagger_spaces_the_starts() {
        let whole = stagger(0.25, ["a", "b", "c"].map(|name| marker(name).then(wait(1.0))));
        assert_eq!(signals(whole.clone()), ["a@0", "b@0.25", "c@0.5"]);
        assert_eq!(seconds(whole), Some(1.5));
    }
}
