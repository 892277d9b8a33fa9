use super::frame::Moment;
use super::{Frame, FrameState};
use crate::error::Result;
use crate::event::Signal;
use crate::scene::{Scene, Target};
use crate::time::{Length, Time};

/// Something that changes a scene frame by frame, and says what should happen next.
///
/// An object that implements only [`next_frame`](Self::next_frame) is a *stepper*. It may keep any
/// state and move things relatively, and need not know how to go backward: the engine rewinds and
/// seeks it by restoring a clone and replaying. Its one duty is to depend on nothing but its own
/// state and the scene. For a function of time, implement [`Motion`] instead.
///
/// ```
/// use kinora::prelude::*;
///
/// #[derive(Clone)]
/// struct Fall { ball: NodeId, speed: f32 }
///
/// impl AnimationObject for Fall {
///     fn next_frame(&mut self, frame: &mut Frame) -> FrameState {
///         let step = frame.step().as_seconds();
///         self.speed += 9.8 * step;
///         frame.scene().displace(self.ball, Vec3::NEG_Y * self.speed * step);
///         if self.speed < 20.0 { FrameState::Next } else { FrameState::Stop }
///     }
/// }
///
/// let mut stage = Stage::new();
/// let ball = stage.add(Solid::sphere(0.5)).id();
/// stage.play(Fall { ball, speed: 0.0 });
/// let mut engine = Engine::new(stage)?;
/// engine.advance(0.5)?;
/// let played = engine.scene().position(ball);
/// engine.advance(1.0)?;
/// engine.seek(0.5)?;
/// assert_eq!(engine.scene().position(ball), played);
/// # Ok::<(), kinora::Error>(())
/// ```
pub trait AnimationObject: Clone + Send + Sync + 'static {
    /// Shows a frame, having come from the one before.
    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState;

    /// Shows a frame, having come from the one after.
    fn previous_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        self.next_frame(frame)
    }

    /// How long it lasts. It is asked once, after [`bind`](Self::bind).
    ///
    /// Its last frame is the first at or beyond a finite length, and what follows starts at
    /// exactly that length, within the same frame.
    fn length(&self) -> Length {
        Length::Unknown
    }

    /// For a stepper that is counted in frames, how many it shows. It replaces
    /// [`length`](Self::length), and what follows starts on the frame after its last.
    fn frame_count(&self) -> Option<u64> {
        None
    }

    /// Whether what it shows depends on [`Frame::time`] alone, as for a [`Motion`]. The engine
    /// then calls it for any time in any order. Its length must be finite or endless, and it
    /// must return `Next` until its last frame.
    fn is_seekable(&self) -> bool {
        false
    }

    /// Whether [`previous_frame`](Self::previous_frame) undoes `next_frame`, which lets the
    /// reverse and ping-pong composites hold it. The transport does not need this.
    fn is_reversible(&self) -> bool {
        false
    }

    /// Resolves names and lengths when the engine takes it. A mistake becomes an error here.
    fn bind(&mut self, scene: &Scene) -> Result<()> {
        let _ = scene;
        Ok(())
    }

    /// Captures start values from the scene as it is at its exact start. Repeats and reversals
    /// reuse them.
    fn begin(&mut self, scene: &Scene) {
        let _ = scene;
    }

    /// Returns to the state that it had before frame 0, ahead of another pass.
    fn rewind(&mut self, scene: &mut Scene) {
        let _ = scene;
    }

    /// It has been paused, by returning `Pause` or from outside.
    fn pause(&mut self, scene: &mut Scene) {
        let _ = scene;
    }

    /// It has been resumed.
    fn resume(&mut self, scene: &mut Scene) {
        let _ = scene;
    }

    /// The bytes on the heap that a clone copies. The budget for history counts them.
    fn heap_bytes(&self) -> usize {
        0
    }

    /// What the blanket implementation for motions passes on.
    #[doc(hidden)]
    fn motion_facts(&self) -> Option<MotionFacts> {
        None
    }
}

/// The answers to a [`Motion`]'s optional questions.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct MotionFacts {
    pub(super) target: Option<Target>,
    pub(super) is_entrance: bool,
    pub(super) markers: Vec<(Time, Signal)>,
    pub(super) cels: Option<Vec<Time>>,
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
    fn bind(&mut self, scene: &Scene) -> Result<()> {
        let _ = scene;
        Ok(())
    }

    /// Captures start values from the scene as it is at its exact start, once.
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
}

impl<M: Motion> AnimationObject for M {
    #[inline]
    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        match frame.moment {
            Moment::Before => self.apply_before(frame.scene),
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

    fn motion_facts(&self) -> Option<MotionFacts> {
        Some(MotionFacts {
            target: self.target(),
            is_entrance: self.is_entrance(),
            markers: self.markers(),
            cels: self.cels(),
        })
    }
}
