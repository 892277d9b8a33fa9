//! Bound motions and steppers of any type.

use std::any::Any;

use super::batch::Stretch;
use super::inline::Inline;
use super::retimed::Retimed;
use super::{MotionTables, Row};
use crate::animation::{AnimationObject, Blend, Frame, FrameState, Motion, Position};
use crate::error::{Error, short_type_name};
use crate::event::Cue;
use crate::scene::{NodeId, Ramp, Scene, Target};
use crate::time::Time;

/// The time at which a motion holds its first value.
pub(crate) const BEFORE: Time = Time::from_ticks(-1);

/// Where an object's signals go, if anyone hears them.
pub(crate) type Signals<'a> = Option<&'a mut Vec<Cue>>;

/// The answers to a [`Motion`]'s optional questions.
#[derive(Clone, Copy, Default)]
pub(crate) struct Facts {
    pub target: Option<Target>,
    pub blend: Blend,
    pub is_entrance: bool,
    pub interrupts: bool,
    pub overwrites_target: bool,
    pub captures: bool,
    /// It may send signals, and so must be shown on every frame.
    pub emits: bool,
}

impl Facts {
    pub fn node(&self) -> Option<NodeId> {
        self.target.map(Target::node)
    }
}

/// Anything that is shown as a function of time.
pub(crate) trait AnyMotion: Stored + Any + Send + Sync {
    fn facts(&self) -> Facts;
    /// Captures start values. What it leaves in the scene is overwritten when it is next shown.
    fn begin(&mut self, scene: &mut Scene);
    /// A negative time is before its start.
    fn show(&mut self, time: Time, scene: &mut Scene, signals: Signals);
    fn heap_bytes(&self) -> usize;
    /// The name of its type, or of the first motion inside it.
    fn name(&self) -> &'static str;

    /// The ramp that it is, and how long that takes.
    fn ramp(&self) -> Option<(Ramp, Time)> {
        None
    }

    /// If it is a loop of ramps, one of them.
    fn inner_ramp(&self) -> Option<Ramp> {
        None
    }

    /// Shows `time`, and gives the ramp that can take its place for a while, if there is one.
    #[inline(always)]
    fn show_or_delegate(&mut self, time: Time, scene: &mut Scene) -> Option<Stretch> {
        self.show(time, scene, None);
        None
    }

    /// See [`Motion::add_change`]. [`BEFORE`] has no change, but for a reverse, which holds its end.
    fn add_change(&mut self, time: Time, _sign: f32, scene: &mut Scene) {
        self.show(time, scene, None);
    }

    /// For a relative motion, writes the value beneath it.
    fn show_base(&mut self, scene: &mut Scene) {
        self.show(BEFORE, scene, None);
    }

    /// Whether any target that it, or a motion inside it, writes passes `test`.
    fn any_target(&self, test: &dyn Fn(Target) -> bool) -> bool {
        self.facts().target.is_some_and(test)
    }

    /// The motions inside it, each with its start and whether it first runs forward.
    fn children(&mut self) -> Vec<(Time, bool, &mut dyn AnyMotion)> {
        Vec::new()
    }

    /// A retimed run of motions of which this is the first, in the form that suits its type.
    fn lead(&self, retimed: Retimed) -> Box<dyn AnyMotion> {
        Box::new(retimed)
    }
}

/// What needs a motion's own type.
pub(crate) trait Stored {
    fn boxed(&self) -> Box<dyn AnyMotion>;
    fn store(self: Box<Self>, tables: &mut MotionTables) -> Row;
    fn store_at(&self, row: Row, tables: &mut MotionTables);
}

impl<M: AnyMotion + Clone> Stored for M {
    fn boxed(&self) -> Box<dyn AnyMotion> {
        Box::new(self.clone())
    }

    fn store(self: Box<Self>, tables: &mut MotionTables) -> Row {
        tables.insert(*self)
    }

    fn store_at(&self, row: Row, tables: &mut MotionTables) {
        if let Some(own) = (tables.get_mut(row) as &mut dyn Any).downcast_mut::<Self>() {
            own.clone_from(self);
        }
    }
}

impl Clone for Box<dyn AnyMotion> {
    fn clone(&self) -> Self {
        (**self).boxed()
    }
}

#[derive(Clone)]
pub(super) struct BoundMotion<M>(pub M);

impl<M: Motion> AnyMotion for BoundMotion<M> {
    fn facts(&self) -> Facts {
        Facts {
            target: self.0.target(),
            blend: self.0.blend(),
            is_entrance: self.0.is_entrance(),
            interrupts: self.0.interrupts(),
            overwrites_target: self.0.overwrites_target(),
            captures: self.0.captures(),
            emits: false,
        }
    }

    fn begin(&mut self, scene: &mut Scene) {
        scene.settle();
        Motion::begin(&mut self.0, scene);
    }

    #[inline(always)]
    fn show(&mut self, time: Time, scene: &mut Scene, _: Signals) {
        if time < Time::ZERO { self.0.apply_before(scene) } else { self.0.apply(time, scene) }
    }

    fn ramp(&self) -> Option<(Ramp, Time)> {
        Some((self.0.ramp()?, self.0.duration()))
    }

    fn add_change(&mut self, time: Time, sign: f32, scene: &mut Scene) {
        if time >= Time::ZERO {
            self.0.add_change(time, sign, scene);
        }
    }

    fn heap_bytes(&self) -> usize {
        0
    }

    fn name(&self) -> &'static str {
        short_type_name::<M>()
    }

    fn lead(&self, retimed: Retimed) -> Box<dyn AnyMotion> {
        Box::new(Inline::new(retimed, self.clone()))
    }
}

/// An object that is seekable, and is not a [`Motion`].
#[derive(Clone)]
pub(super) struct BoundSeekable<T>(pub T);

impl<T: AnimationObject> AnyMotion for BoundSeekable<T> {
    fn facts(&self) -> Facts {
        Facts { captures: true, emits: true, ..Facts::default() }
    }

    fn begin(&mut self, scene: &mut Scene) {
        scene.settle();
        // If it holds an `Animation`, that finds its start values by playing in a clone.
        scene.freeze();
        self.0.begin(scene);
    }

    fn show(&mut self, time: Time, scene: &mut Scene, signals: Signals) {
        let position = if time < Time::ZERO { Position::Before } else { Position::Exact };
        let (time, length) = (time.max(Time::ZERO), self.0.length());
        let state =
            self.0.next_frame(&mut Frame { scene, time, length, position, signals, host: None });
        if !matches!(state, FrameState::Next | FrameState::Stop) {
            let problem = format!("says that it is seekable, and so cannot return {state:?}");
            scene.fail(Error::invalid(std::any::type_name::<T>(), problem));
        }
    }

    fn heap_bytes(&self) -> usize {
        self.0.heap_bytes()
    }

    fn name(&self) -> &'static str {
        short_type_name::<T>()
    }
}

/// A bound [`AnimationObject`] of any type that is called frame by frame.
pub(crate) trait AnyStepper: Send + Sync {
    fn next_frame(&mut self, frame: &mut Frame) -> FrameState;
    fn previous_frame(&mut self, frame: &mut Frame) -> FrameState;
    fn between_frames(&self, frame: &mut Frame, since: Time);
    fn begin(&mut self, scene: &Scene);
    fn rewind(&mut self, scene: &mut Scene);
    fn pause(&mut self, scene: &mut Scene);
    fn resume(&mut self, scene: &mut Scene);
    fn bytes(&self) -> usize;
    fn boxed(&self) -> Box<dyn AnyStepper>;
}

impl dyn AnyStepper {
    pub fn of(object: impl AnimationObject) -> Box<Self> {
        Box::new(BoundStepper(object))
    }
}

impl Clone for Box<dyn AnyStepper> {
    fn clone(&self) -> Self {
        self.boxed()
    }
}

struct BoundStepper<T>(T);

impl<T: AnimationObject> AnyStepper for BoundStepper<T> {
    fn next_frame(&mut self, frame: &mut Frame) -> FrameState {
        self.0.next_frame(frame)
    }

    fn previous_frame(&mut self, frame: &mut Frame) -> FrameState {
        self.0.previous_frame(frame)
    }

    fn between_frames(&self, frame: &mut Frame, since: Time) {
        self.0.between_frames(frame, since);
    }

    fn begin(&mut self, scene: &Scene) {
        self.0.begin(scene);
    }

    fn rewind(&mut self, scene: &mut Scene) {
        self.0.rewind(scene);
    }

    fn pause(&mut self, scene: &mut Scene) {
        self.0.pause(scene);
    }

    fn resume(&mut self, scene: &mut Scene) {
        self.0.resume(scene);
    }

    fn bytes(&self) -> usize {
        size_of::<T>() + self.0.heap_bytes()
    }

    fn boxed(&self) -> Box<dyn AnyStepper> {
        Box::new(Self(self.0.clone()))
    }
}
