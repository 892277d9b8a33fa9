//! Changing a stage while it plays.

use super::frame_loop::FrameLoop;
use super::history::{Change, Edit, Phase};
use super::{Engine, PlayState};
use crate::animation::{Animation, AnimationObject, Part};
use crate::error::{Error, Result};
use crate::event::AnimationId;
use crate::scene::{Handle, NodeId, NodeProperties, Spawn};
use crate::stage::playback::EventBuffer;
use crate::stage::{LayerId, Stage};

/// Runs an edit, the first time and in every replay.
pub(super) fn apply<R>(
    stage: &mut Stage,
    phase: Phase,
    epoch: u64,
    out: &mut EventBuffer,
    change: impl Fn(&mut Stage) -> R,
) -> R {
    if phase != Phase::Prelude {
        stage.playback.show(false, &mut stage.scene);
    }
    stage.enter_epoch(epoch);
    let result = change(stage);
    let Stage { playback, scene, .. } = stage;
    if phase != Phase::Prelude {
        playback.commit(scene, out);
    }
    if phase == Phase::After {
        FrameLoop { playback, scene, out, outer: None }.call_objects();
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
    ///
    /// # Errors
    ///
    /// If the change takes effect at once and holds a mistake.
    pub fn edit(&mut self, change: impl Fn(&mut Stage) + Send + 'static) -> Result<()> {
        if self.open_for_edit() {
            self.apply_now(Phase::After, change);
        } else {
            self.defer(change);
        }
        self.finish_call()
    }

    /// An [`edit`](Self::edit) that plays an animation on the default layer. Its id, or any
    /// mistake in it, comes back at once.
    ///
    /// # Errors
    ///
    /// If the animation cannot be bound.
    pub fn start(&mut self, animation: impl AnimationObject) -> Result<AnimationId> {
        self.start_on(self.stage.default_layer(), animation)
    }

    /// Like [`start`](Self::start), on a layer or folder.
    ///
    /// # Errors
    ///
    /// If the layer is gone, or the animation cannot be bound.
    pub fn start_on(
        &mut self,
        layer: impl Into<LayerId>,
        animation: impl AnimationObject,
    ) -> Result<AnimationId> {
        let (layer, animation) = (layer.into(), Animation::new(animation));
        layer
            .opacity()
            .require(&self.stage)
            .map_err(|_| Error::Stale { what: "the layer to play on".into() })?;
        let frames = Part::bind(&animation, &self.stage)?.frames.count;
        let play = move |stage: &mut Stage| stage.enlist(layer, animation.clone(), frames);
        let id = if self.open_for_edit() {
            self.apply_now(Phase::After, play)
        } else {
            self.defer(|_| {});
            self.apply_now(Phase::Prelude, play)
        };
        self.finish_call().map(|()| id)
    }

    /// An [`edit`](Self::edit) that adds to the default layer. Its handle comes back at once, and
    /// the node stays hidden until the edit takes effect.
    ///
    /// # Errors
    ///
    /// If the object fails its check.
    pub fn add<S: Spawn + Clone + Send + 'static>(
        &mut self,
        spawn: S,
    ) -> Result<Handle<S::Object>> {
        self.add_to(self.stage.default_layer(), spawn)
    }

    /// Like [`add`](Self::add), under `parent`.
    ///
    /// # Errors
    ///
    /// If the parent is gone, or the object fails its check.
    pub fn add_to<S>(&mut self, parent: impl Into<NodeId>, spawn: S) -> Result<Handle<S::Object>>
    where
        S: Spawn + Clone + Send + 'static,
    {
        let parent = parent.into();
        let add = move |stage: &mut Stage| stage.add_to(parent, spawn.clone());
        if self.open_for_edit() {
            let handle = self.apply_now(Phase::After, add);
            return self.finish_call().map(|()| handle);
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
        self.finish_call().map(|()| handle)
    }

    /// Makes the stage ready for an edit, and says whether it takes effect at once.
    fn open_for_edit(&mut self) -> bool {
        if self.direct {
            // Motions ahead of the playhead may have captured start values that will now be wrong,
            // so they are bound afresh, which has succeeded once and so succeeds again.
            let (frame, time) = (self.frame, self.time());
            self.stage = self.blueprint.fork();
            _ = self.stage.open(&mut EventBuffer::default());
            self.past.start_over(self.stage.snapshot(true));
            self.direct = false;
            self.run_silently(frame);
            self.advance_subframe(time);
        }
        self.end = None;
        self.transport.state() != PlayState::Playing
            && !self.is_between_frames()
            && !self.past.has_edits_ahead()
    }

    fn defer(&mut self, change: impl Fn(&mut Stage) + Send + 'static) {
        let (at, epoch) = ((self.frame + 1, Phase::Within), self.past.new_epoch());
        self.past.log(Edit { at, epoch, change: Change::new(change), has_run: false }, self.frame);
    }

    fn apply_now<R>(
        &mut self,
        phase: Phase,
        change: impl Fn(&mut Stage) -> R + Send + 'static,
    ) -> R {
        let (at, epoch) =
            ((self.frame + u64::from(phase == Phase::Prelude), phase), self.past.new_epoch());
        let result = apply(&mut self.stage, phase, epoch, &mut self.out, &change);
        let change = Change::new(move |stage: &mut Stage| drop(change(stage)));
        self.past.log(Edit { at, epoch, change, has_run: true }, self.frame);
        if phase == Phase::After {
            self.settle_on_frame();
        }
        result
    }
}
