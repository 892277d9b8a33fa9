use std::sync::Arc;

use super::AnimationList;
use crate::animation::{Animation, AnimationObject, Moment, ScoreBuilder};
use crate::error::{Error, Result};
use crate::time::Time;

/// One after another. Each part starts at the exact time at which the one before it ends, even
/// between frames, so lengths add up without drift.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let dot = stage.add(Circle::new(1.0));
/// stage.play(sequence([1.0, -1.0, 0.0].map(|x| dot.x().to(x).over(0.15))));
/// assert_eq!(Engine::new(stage)?.length(), Length::Finite(Time::millis(450)));
/// # Ok::<(), kinora::Error>(())
/// ```
pub fn sequence<Kind>(parts: impl AnimationList<Kind>) -> Animation {
    let parts = parts.into_animations();
    let depth = parts.iter().map(Animation::depth).max().unwrap_or(0);
    Animation::composite(Sequence { parts, overlaps: None }, depth)
}

#[derive(Clone)]
struct Sequence {
    parts: Vec<Animation>,
    /// The parts that start early, by rising index. Most sequences have none.
    overlaps: Option<Arc<Vec<(usize, Overlap)>>>,
}

/// How far a part reaches back over those before it.
#[derive(Clone, Copy)]
pub(super) enum Overlap {
    Exactly(Time),
    /// Less, if what comes before is of unknown length.
    UpTo(Time),
}

impl AnimationObject for Sequence {
    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        let overlaps = self.overlaps.iter().flat_map(|all| all.iter());
        let (mut end, mut overlaps) = (score.start(), overlaps.peekable());
        for (index, part) in self.parts.iter().enumerate() {
            let part = score.part(part)?;
            end = match overlaps.next_if(|early| early.0 == index) {
                None => score.play(end, part),
                Some((_, overlap)) => {
                    let own_end = score.play(overlap.start(end, score)?, part);
                    score.latest([end, own_end])
                }
            };
        }
        Ok(end)
    }
}

impl Overlap {
    fn start(self, end: Moment, score: &ScoreBuilder) -> Result<Moment> {
        let (Self::Exactly(wanted) | Self::UpTo(wanted)) = self;
        let (start, found) = score.before(end, wanted.checked("an overlap")?);
        let yields = matches!(self, Self::UpTo(_)) && start != score.start();
        let needs = "at least that much before it, of known length";
        (found == wanted || yields)
            .then_some(start)
            .ok_or(Error::Composition { composite: "an overlap or a transition", needs })
    }
}

pub(super) fn append(first: Animation, next: Animation, overlap: Option<Overlap>) -> Animation {
    let (mut sequence, depth) = first.reopen().unwrap_or_else(|first| {
        let depth = first.depth();
        (Sequence { parts: vec![first], overlaps: None }, depth)
    });
    let depth = depth.max(next.depth());
    if let Some(overlap) = overlap {
        let overlaps = Arc::make_mut(sequence.overlaps.get_or_insert_default());
        overlaps.push((sequence.parts.len(), overlap));
    }
    sequence.parts.push(next);
    Animation::composite(sequence, depth)
}

impl Animation {
    /// Like `then_early`, but `next` does not overlap what is of unknown length.
    pub(crate) fn then_as_early_as(self, overlap: Time, next: Self) -> Self {
        append(self, next, Some(Overlap::UpTo(overlap)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;
    use crate::animation::*;

    #[test]
    fn each_part_starts_where_the_last_ends() {
        let whole = sequence((wait(1.0), marker("a"), wait(0.5), marker("b")));
        assert_eq!(
            (signals(whole.clone()), seconds(whole)),
            (vec!["a@1".into(), "b@1.5".into()], Some(1.5))
        );
        assert_eq!(seconds(sequence(Vec::<Animation>::new())), Some(0.0));
    }

    #[test]
    fn what_follows_a_short_overlap_waits_for_both() {
        let whole = wait(3.0).then_early(2.0, marker("early").then(wait(1.0))).then(marker("next"));
        assert_eq!(signals(whole), ["early@1", "next@3"]);
    }

    #[test]
    fn an_overlap_reaches_over_steppers_of_known_length_only() {
        let stepper = || step(|_| FrameState::Next);
        let known = wait(1.0).then(stepper().over(1.0));
        // The second is the stepper's own end, which has no name.
        assert_eq!(signals(known.then_early(1.5, marker("a"))), ["a@0.5", "@2"]);
        assert!(bound(stepper().then(wait(1.0)).then_early(1.5, marker("a"))).is_err());
        assert!(bound(wait(1.0).then_early(1.5, marker("a"))).is_err());
    }
}
