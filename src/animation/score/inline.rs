//! A loop that keeps the motion which is running at hand, so that it costs what that motion does.

use std::any::Any;
use std::ops::Range;

use super::batch::Stretch;
use super::leaf::BoundMotion;
use super::retimed::Retimed;
use super::{AnyMotion, Facts, Signals};
use crate::animation::Motion;
use crate::scene::{Ramp, Scene, Target};
use crate::time::Time;

/// Times over which all there is to do is to show one motion.
#[derive(Clone, Default)]
pub(super) struct Steady {
    pub times: Range<Time>,
    /// The motion's own time is the time since this, or going backward the time until it.
    pub origin: Time,
    /// If not zero, the same stretch comes this much later, for ever.
    pub period: Time,
    pub index: u32,
    pub is_backward: bool,
}

impl Steady {
    /// The same stretch in the pass that has `time`, if that lies within it.
    fn shifted_to(&self, time: Time) -> Option<Self> {
        let passes = (time - self.times.start).ticks().checked_div_euclid(self.period.ticks())?;
        let shift = self.period * passes;
        let times = self.times.start + shift..self.times.end + shift;
        let is_within = time >= Time::ZERO && times.contains(&time);
        is_within.then(|| Self { times, origin: self.origin + shift, ..*self })
    }

    /// The motion's own time, if `time` is among these.
    #[inline(always)]
    fn own_time(&self, time: Time) -> Option<Time> {
        let since = Time::from_ticks(time.ticks().wrapping_sub(self.origin.ticks()));
        self.times.contains(&time).then(|| if self.is_backward { -since } else { since })
    }
}

/// A [`Retimed`] of one channel. During a steady stretch, the running motion has changed places
/// with `current`, and so lies in the table's own row and is called by its own type.
#[derive(Clone)]
pub(super) struct Inline<M> {
    steady: Steady,
    current: BoundMotion<M>,
    whole: Box<Retimed>,
}

impl<M: Motion> Inline<M> {
    /// `stand_in` is a copy of one of the motions, which holds the place of the one taken out.
    pub fn new(whole: Retimed, stand_in: BoundMotion<M>) -> Self {
        Self { steady: Steady::default(), current: stand_in, whole: Box::new(whole) }
    }

    fn swap(&mut self, index: u32) -> bool {
        let own = (self.whole.motion_mut(index) as &mut dyn Any).downcast_mut();
        own.map(|own| std::mem::swap(own, &mut self.current)).is_some()
    }

    /// The loop with every motion in its own place.
    fn whole(&mut self) -> &mut Retimed {
        let Steady { times, index, .. } = std::mem::take(&mut self.steady);
        if !times.is_empty() {
            self.swap(index);
        }
        &mut self.whole
    }

    /// Finds the steady stretch around `time`, or if there is none shows the whole loop.
    #[inline(never)]
    fn move_or_show(&mut self, time: Time, scene: &mut Scene) {
        if let Some(steady) = self.steady.shifted_to(time) {
            self.steady = steady;
            return;
        }
        let steady = self.whole.steady_around(time).filter(|steady| steady.times.contains(&time));
        let is_at_hand = |own: &Steady, index| !own.times.is_empty() && own.index == index;
        let found = steady.filter(|steady| {
            is_at_hand(&self.steady, steady.index) || {
                self.whole();
                self.swap(steady.index)
            }
        });
        match found {
            Some(steady) => self.steady = steady,
            None => self.whole().show(time, scene, None),
        }
    }
}

impl<M: Motion> AnyMotion for Inline<M> {
    #[inline(always)]
    fn show(&mut self, time: Time, scene: &mut Scene, _: Signals) {
        if !self.steady.times.contains(&time) {
            self.move_or_show(time, scene);
        }
        if let Some(time) = self.steady.own_time(time) {
            self.current.0.apply(time, scene);
        }
    }

    #[inline(always)]
    fn show_or_delegate(&mut self, time: Time, scene: &mut Scene) -> Option<Stretch> {
        self.show(time, scene, None);
        let (ramp, length) = self.current.ramp().filter(|_| self.steady.times.contains(&time))?;
        let Steady { times, origin, is_backward, .. } = self.steady.clone();
        Some(Stretch { times, ramp, origin, length: if is_backward { -length } else { length } })
    }

    fn inner_ramp(&self) -> Option<Ramp> {
        self.current.0.ramp()
    }

    fn facts(&self) -> Facts {
        self.whole.facts()
    }

    fn begin(&mut self, scene: &mut Scene) {
        self.whole().begin(scene);
    }

    fn add_change(&mut self, time: Time, sign: f32, scene: &mut Scene) {
        self.whole().add_change(time, sign, scene);
    }

    fn show_base(&mut self, scene: &mut Scene) {
        self.whole().show_base(scene);
    }

    fn any_target(&self, test: &dyn Fn(Target) -> bool) -> bool {
        self.whole.any_target(test)
    }

    fn children(&mut self) -> Vec<(Time, bool, &mut dyn AnyMotion)> {
        self.whole().children()
    }

    fn name(&self) -> &'static str {
        self.whole.name()
    }

    fn heap_bytes(&self) -> usize {
        size_of::<Retimed>() + self.whole.heap_bytes()
    }
}
