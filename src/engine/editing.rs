//! Changing a stage while it plays.

use super::history::{Edit, Phase};
use super::{Engine, PlayState};
use crate::animation::{Animation, AnimationObject, Outbox};
use crate::error::Result;
use crate::event::AnimationId;
use crate::scene::{Handle, NodeId, Spawn};
use crate::stage::Stage;

/// Runs an edit, the first time and in every replay.
pub(super) fn apply<R>(
    stage: &mut Stage,
    phase: Phase,
    epoch: u64,
    out: &mut Outbox,
    change: impl Fn(&mut Stage) -> R,
) -> R {
    if phase != Phase::Prelude {
        stage.present(out);
    }
    stage.enter_epoch(epoch);
    let result = change(stage);
    if phase != Phase::Prelude {
        stage.commit(out);
    }
    if phase == Phase::After {
        stage.act(out);
    }
    result
}

impl Engine {
    /// Changes the stage: on the next whole frame, or at once if the transport is paused on one.
    /// A mistake is an error from the call in which the change takes effect.
    ///
    /// Rewinding shows the frames as they were, and rewinding past the edit undoes it. The closure
    /// runs again whenever its frame is replayed, so it must depend only on what it has captured.
    ///
    /// ```
    /// use kinora::prelude::*;
    ///
    /// let mut stage = Stage::new();
    /// let ball = stage.add(Solid::sphere(0.5));
    /// let mut engine = Engine::new(stage)?;
    /// engine.edit(move |stage| stage.displace(ball, Vec3::X))?;
    /// engine.advance(0.1)?;
    /// assert_eq!(engine.scene().position(ball), Some(Vec3::X));
    /// engine.seek(0.0)?;
    /// assert_eq!(engine.scene().position(ball), Some(Vec3::ZERO));
    /// # Ok::<(), kinora::Error>(())
    /// ```
    pub fn edit(&mut self, change: impl Fn(&mut Stage) + Send + 'static) -> Result<()> {
        if self.open_for_edit() {
            self.apply_now(Phase::After, change);
        } else {
            self.defer(change);
        }
        self.conclude()
    }

    /// An [`edit`](Self::edit) that plays an animation on the default layer. Its id, or any
    /// mistake in it, comes back at once.
    pub fn start(&mut self, animation: impl AnimationObject) -> Result<AnimationId> {
        let animation = Animation::new(animation);
        let frames = self.stage.try_out(&animation)?;
        let play = move |stage: &mut Stage| {
            stage.enlist(stage.default_layer().into(), animation.clone(), frames)
        };
        let id = if self.open_for_edit() {
            self.apply_now(Phase::After, play)
        } else {
            self.defer(|_| {});
            self.apply_now(Phase::Prelude, play)
        };
        self.conclude().map(|()| id)
    }

    /// An [`edit`](Self::edit) that adds to the default layer. Its handle comes back at once, and
    /// the node stays hidden until the edit takes effect.
    pub fn add<S: Spawn + Clone + Send + 'static>(
        &mut self,
        spawn: S,
    ) -> Result<Handle<S::Object>> {
        self.add_to(self.stage.default_layer(), spawn)
    }

    /// Like [`add`](Self::add), under `parent`.
    pub fn add_to<S>(&mut self, parent: impl Into<NodeId>, spawn: S) -> Result<Handle<S::Object>>
    where
        S: Spawn + Clone + Send + 'static,
    {
        let parent = parent.into();
        let add = move |stage: &mut Stage| stage.add_to(parent, spawn.clone());
        if self.open_for_edit() {
            let handle = self.apply_now(Phase::After, add);
            return self.conclude().map(|()| handle);
        }
        let (handle, visible) = self.apply_now(Phase::Prelude, move |stage| {
            let handle = add(stage);
            let visible = stage.is_visible(handle);
            stage.set_visible(handle, false);
            (handle, visible)
        });
        self.defer(move |stage| {
            if stage.contains(handle) {
                stage.set_visible(handle, visible);
            }
        });
        self.conclude().map(|()| handle)
    }

    /// Makes the stage ready for an edit, and says whether it takes effect at once.
    fn open_for_edit(&mut self) -> bool {
        if self.direct {
            // Motions ahead of the playhead may have captured start values that will now be wrong.
            let (frame, time) = (self.frame, self.time());
            self.record.restore(&mut self.stage, None, false);
            self.run_silently(frame);
            self.direct = false;
            self.record.keep(&mut self.stage, frame, false, frame);
            self.glide_to(time);
        }
        self.end = None;
        self.transport.state() != PlayState::Playing
            && !self.is_between_frames()
            && !self.record.has_edits_ahead()
    }

    fn defer(&mut self, change: impl Fn(&mut Stage) + Send + 'static) {
        let (at, epoch) = ((self.frame + 1, Phase::Within), self.record.new_epoch());
        self.record.log(Edit { at, epoch, change: Box::new(change), has_run: false }, self.frame);
    }

    fn apply_now<R>(
        &mut self,
        phase: Phase,
        change: impl Fn(&mut Stage) -> R + Send + 'static,
    ) -> R {
        let (at, epoch) =
            ((self.frame + u64::from(phase == Phase::Prelude), phase), self.record.new_epoch());
        let result = apply(&mut self.stage, phase, epoch, &mut self.out, &change);
        let change = Box::new(move |stage: &mut Stage| drop(change(stage)));
        self.record.log(Edit { at, epoch, change, has_run: true }, self.frame);
        if phase == Phase::After {
            self.settle_on_frame();
        }
        result
    }
}
