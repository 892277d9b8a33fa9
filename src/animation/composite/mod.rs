//! Putting animations together. Each composite is an [`AnimationObject`] that describes its parts.

mod action;
mod delay;
mod instant;
mod lasting;
mod list;
mod parallel;
mod repeat;
mod reverse;
mod sequence;
mod smoothing;
mod speed;

pub use instant::{chapter, edit, edit_frame, marker, wait, wait_for_key};
pub use list::AnimationList;
pub use parallel::{parallel, stagger};
pub use sequence::sequence;

use self::action::{Action, Label};
use self::delay::Delay;
use self::lasting::Lasting;
use self::reverse::Reverse;
use self::sequence::Overlap;
use self::speed::Speed;
use super::{Animation, AnimationObject};
use crate::event::Signal;
use crate::scene::Scene;
use crate::time::Time;

/// The combinators, for every [`AnimationObject`].
pub trait Compose: AnimationObject {
    /// This, and then `next`.
    fn then(self, next: impl AnimationObject) -> Animation {
        sequence::append(Animation::new(self), Animation::new(next), None)
    }

    /// All of this, and `other` from the same start.
    fn with(self, other: impl AnimationObject) -> Animation {
        parallel::append(Animation::new(self), Animation::new(other))
    }

    /// This, and `next` starting `overlap` before this ends. That much of this must have a known
    /// length.
    fn then_early(self, overlap: impl Into<Time>, next: impl AnimationObject) -> Animation {
        let overlap = Overlap::Exactly(overlap.into());
        sequence::append(Animation::new(self), Animation::new(next), Some(overlap))
    }

    /// This stepper, with `nodes` moving evenly from each of its frames to the next, so that a fast
    /// display and slow motion are smooth. It changes no whole frame.
    ///
    /// Each picture between frames costs one more call to a copy of the stepper.
    fn smoothing(self, nodes: impl IntoIterator<Item = crate::scene::NodeId>) -> Animation {
        Animation::new(smoothing::Smoothing { stepper: self, nodes: nodes.into_iter().collect() })
    }

    /// This, after a wait.
    fn delay(self, duration: impl Into<Time>) -> Animation {
        Animation::new(self).inside(|child| Delay { child, delay: duration.into() })
    }

    /// This, `passes` times in all. Every pass starts from the values that the first captured,
    /// unless the repeat is made to [`accumulate`](Animation::accumulate).
    fn repeat(self, passes: u32) -> Animation {
        repeat::of(self, Some(passes))
    }

    /// This, again and again.
    fn forever(self) -> Animation {
        repeat::of(self, None)
    }

    /// This, from its end to its start. It must be finite, and seekable or reversible.
    fn reverse(self) -> Animation {
        Animation::new(self).inside(|child| Reverse { child, is_round_trip: false })
    }

    /// This, there and back once. It must be finite, and seekable or reversible. A flipbook of n
    /// cels shows 2n − 2, so that no cel is doubled when it repeats.
    fn ping_pong(self) -> Animation {
        Animation::new(self).inside(|child| Reverse { child, is_round_trip: true })
    }

    /// This, `factor` times as fast. It must be seekable.
    fn speed(self, factor: f64) -> Animation {
        Animation::new(self).inside(|child| Speed::Factor(child, factor))
    }

    /// This, cut off or held at its end so that it lasts exactly `duration`.
    fn lasting(self, duration: impl Into<Time>) -> Animation {
        Animation::new(self).inside(|child| Lasting { child, length: duration.into() })
    }

    /// Names the `Finished` event that fires when this ends. A part has one only if it is named,
    /// or is a stepper.
    fn labeled(self, name: impl Into<Signal>) -> Animation {
        Animation::new(self).inside(|child| Label { child, name: name.into() })
    }

    /// Sends a signal on one of this animation's own frames or cels, on every pass. A frame out
    /// of range is an error.
    fn action(self, frame: u64, name: impl Into<Signal>) -> Animation {
        action::append(Animation::new(self), Action::Signal(frame, name.into()))
    }

    /// Runs an [`edit`] on one of this animation's own frames or cels, on every pass.
    fn edit_on(self, frame: u64, change: impl Fn(&mut Scene) + Send + Sync + 'static) -> Animation {
        action::append(Animation::new(self), Action::Edit(frame, std::sync::Arc::new(change)))
    }

    /// Sends a signal at a time within this animation. A time beyond its end is an error.
    fn mark(self, time: impl Into<Time>, name: impl Into<Signal>) -> Animation {
        action::append(Animation::new(self), Action::Mark(time.into(), name.into()))
    }
}

impl<A: AnimationObject> Compose for A {}

#[cfg(test)]
pub(super) mod testing {
    use super::super::score::Kind;
    use super::super::{Animation, Part};
    use super::*;
    use crate::error::Result;
    use crate::graphics::Composite;
    use crate::scene::{NodeProperties, Property};

    pub fn bound(animation: Animation) -> Result<Part> {
        Part::bind(&animation, &Scene::new())
    }

    pub fn seconds(animation: Animation) -> Option<f32> {
        bound(animation).unwrap().length().finite().map(Time::as_seconds)
    }

    /// The signals of a seekable animation, in order, as `name@seconds`.
    pub fn signals(animation: Animation) -> Vec<String> {
        let mut found = Vec::new();
        bound(animation).unwrap().foresee(&mut |time, cue| {
            found.push((time, format!("{}@{}", cue.signal.name(), time.as_seconds())));
        });
        found.sort_by_key(|one| one.0);
        found.into_iter().map(|one| one.1).collect()
    }

    /// The value that one retimed animation of a number gives at each time.
    pub fn values<const N: usize>(
        make: impl FnOnce(Property<f32>) -> Animation,
        times: [f64; N],
    ) -> [f32; N] {
        let mut scene = Scene::new();
        let x = scene.add(Composite).x();
        let mut part = Part::bind(&make(x.clone()), &scene).unwrap();
        assert_eq!(
            part.items.iter().filter(|item| matches!(item.kind, Kind::Motion { .. })).count(),
            1
        );
        part.motions[0].begin(&mut scene);
        times.map(|time| {
            part.motions[0].show(time.into(), &mut scene, None);
            (x.get(&scene) * 1e4).round() / 1e4
        })
    }
}
