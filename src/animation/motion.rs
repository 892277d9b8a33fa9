use super::frame::Position;
use super::{Animation, AnimationObject, Frame, FrameState, Moment, ScoreBuilder};
use crate::error::Result;
use crate::event::Signal;
use crate::scene::{Ramp, Scene, Target};
use crate::time::{Length, Time};

/// How a [`Motion`] combines with others on the same property.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Blend {
    /// It overwrites what the motions before it give.
    #[default]
    Absolute,
    /// It [adds](Motion::add_change) its change to what the motions before it give, and the change
    /// stays when it ends. It needs a [`target`](Motion::target). Its `begin` captures the value
    /// beneath it, `apply_before` writes that value, and `apply` writes it with the change added.
    Relative,
    /// It is [added](Motion::add_change) after everything else. No start value captures it, and it
    /// leaves nothing behind.
    Passing,
    /// Its [`add_change`](Motion::add_change) calls [`Scene::derive`], which then holds for that
    /// frame alone.
    Derived,
}

impl Blend {
    /// Whether what it writes is withdrawn before the next frame.
    pub(crate) fn is_provisional(self) -> bool {
        matches!(self, Self::Passing | Self::Derived)
    }
}

/// An animation that is a function of time. Every motion is a seekable [`AnimationObject`].
///
/// ```
/// use kinora::prelude::*;
///
/// #[derive(Clone)]
/// struct Bob(NodeId);
///
/// impl Motion for Bob {
///     fn duration(&self) -> Time {
///         Time::seconds(2.0)
///     }
///
///     fn apply(&self, time: Time, scene: &mut Scene) {
///         self.0.y().write(scene, (time.as_seconds() * std::f32::consts::PI).sin());
///     }
/// }
///
/// let mut stage = Stage::new();
/// let buoy = stage.add(Solid::sphere(0.5));
/// stage.play(Bob(buoy.id()).forever());
/// ```
pub trait Motion: Clone + Send + Sync + 'static {
    /// How long it lasts, or [`Time::MAX`] if it never ends. It is asked once, after `bind`.
    fn duration(&self) -> Time;

    /// Shows `time`, from 0 to the duration. It must overwrite the same properties at every time,
    /// and what it writes must not depend on anything that is animated.
    fn apply(&self, time: Time, scene: &mut Scene);

    /// Shows what it holds before it starts: inside a repeat or a reverse, or as an entrance.
    /// This differs from time 0 only if it jumps at its start.
    fn apply_before(&self, scene: &mut Scene) {
        self.apply(Time::ZERO, scene);
    }

    /// Resolves names and lengths when the engine takes it. A mistake becomes an error here.
    ///
    /// # Errors
    ///
    /// Whatever is wrong with it. The call in which the engine takes it returns that.
    fn bind(&mut self, scene: &Scene) -> Result<()> {
        let _ = scene;
        Ok(())
    }

    /// Captures start values from the scene as it is at its exact start, once. A
    /// [relative](Blend::Relative) motion is called again whenever the value beneath it changes.
    fn begin(&mut self, scene: &Scene) {
        let _ = scene;
    }

    /// The property that it writes, if it reads and writes just one node. This spares the engine
    /// from bringing every other motion up to this one's exact start.
    fn target(&self) -> Option<Target> {
        None
    }

    /// Whether it brings something in, and so holds its first value from the start of the piece,
    /// unless an earlier motion has the same target. That value must be known after `bind`.
    fn is_entrance(&self) -> bool {
        false
    }

    /// Signals at times within it, which fire on every pass.
    fn markers(&self) -> Vec<(Time, Signal)> {
        Vec::new()
    }

    /// If it is a flipbook, the time at which each cel starts, rising from 0. Its cels are then
    /// its frames: actions land on them, and reverse and ping-pong reorder them.
    fn cels(&self) -> Option<Vec<Time>> {
        None
    }

    /// How it combines with other motions on its target.
    fn blend(&self) -> Blend {
        Blend::Absolute
    }

    /// For a relative or passing motion: adds its change at `time` to the value in the scene, or
    /// with a `sign` of −1 takes that change away again.
    fn add_change(&self, time: Time, sign: f32, scene: &mut Scene) {
        let _ = sign;
        self.apply(time, scene);
    }

    /// Whether its start ends every other motion on its target.
    fn interrupts(&self) -> bool {
        false
    }

    /// Whether it replaces all that its target names, and writes nothing else. Of a run of such
    /// motions inside a repeat or a reverse, only the current one is then applied.
    fn overwrites_target(&self) -> bool {
        false
    }

    /// What it does, if that is only to ease one property between two values over its duration. The
    /// engine may then show this in place of calling [`apply`](Self::apply), which is several times
    /// faster. It is asked after each `begin`, and after `bind` only to make room.
    fn ramp(&self) -> Option<Ramp> {
        None
    }

    /// Whether [`begin`](Self::begin) reads the scene. If not, it starts at no cost.
    fn captures(&self) -> bool {
        true
    }

    /// See [`AnimationObject::repeated`].
    fn repeated(&self, passes: Option<u32>) -> Option<Animation> {
        let _ = passes;
        None
    }
}

impl<M: Motion> AnimationObject for M {
    #[inline]
    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        match frame.position {
            Position::Before => self.apply_before(frame.scene),
            _ => self.apply(frame.time, frame.scene),
        }
        if frame.is_last() { FrameState::Stop } else { FrameState::Next }
    }

    fn length(&self) -> Length {
        self.duration().into()
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        Motion::bind(self, scene)
    }

    fn begin(&mut self, scene: &Scene) {
        Motion::begin(self, scene);
    }

    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        score.motion(self.clone())
    }

    fn repeated(&self, passes: Option<u32>) -> Option<Animation> {
        Motion::repeated(self, passes)
    }
}
