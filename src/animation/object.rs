use super::{Animation, Frame, FrameState, Moment, ScoreBuilder};
use crate::error::{Error, Result};
use crate::scene::Scene;
use crate::time::{Length, Time};

/// Something that changes a scene frame by frame, and says what should happen next.
///
/// An object that implements only [`next_frame`](Self::next_frame) is a *stepper*. It may keep any
/// state and move things relatively, and need not know how to go backward: the engine rewinds and
/// seeks it by restoring a clone and replaying. Its one duty is to depend on nothing but its own
/// state and the scene. For a function of time, implement [`Motion`](super::Motion) instead, and
/// for a composite, [`describe`](Self::describe).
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
    /// Shows a frame, having come from the one before. Only a composite, which
    /// [describes](Self::describe) its parts, may leave this out.
    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        let problem = "implements neither `next_frame` nor `describe`";
        frame.fail(Error::invalid(std::any::type_name::<Self>(), problem))
    }

    /// Shows a frame, having come from the one after.
    fn previous_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        self.next_frame(frame)
    }

    /// For a stepper: shows how things stand `since` after its last frame, for a display that is
    /// faster than the stage or for slow motion. By default nothing changes between frames.
    ///
    /// It may change the nodes that exist, and must add or remove none. Its changes are undone
    /// before the next frame, and nobody hears its signals.
    fn between_frames(&self, frame: &mut Frame<'_>, since: Time) {
        let _ = (frame, since);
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

    /// Whether what it shows depends on [`Frame::time`] alone, as for a motion. The engine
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
    ///
    /// # Errors
    ///
    /// Whatever is wrong with it. The call in which the engine takes it returns that.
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

    /// Tells the engine what it is made of, and returns the moment at which it ends. It is asked
    /// once, after [`bind`](Self::bind).
    ///
    /// By default it is one object, whose `next_frame` the engine calls. A composite places its
    /// parts instead, as [`ScoreBuilder`] shows. The engine then plays the parts, and makes no
    /// further call to the composite. A wrapper passes this call on, with `bind` and `repeated`.
    ///
    /// # Errors
    ///
    /// If a part cannot be bound, or is not of a kind that the composite accepts.
    fn describe(&self, score: &mut ScoreBuilder<'_>) -> Result<Moment> {
        score.object(self.clone())
    }

    /// Its own way to play `passes` times, or with `None` for ever, if it has one. A clip, for
    /// example, fades in only once. `repeat` and `forever` ask this first.
    fn repeated(&self, passes: Option<u32>) -> Option<Animation> {
        let _ = passes;
        None
    }
}
