//! Copies of an engine, for a kill cam, a quicksave or a look ahead.

use super::Engine;
use super::callbacks::Callbacks;
use super::engine::EVENT_BACKLOG;
use crate::stage::playback::EventBuffer;

impl Engine {
    /// A second engine at the same moment, with the same history, the same edits still to come and
    /// the same future. Each then goes its own way, and handles from before work in both.
    ///
    /// They share every node, motion and checkpoint until one of them changes it. Callbacks and
    /// undrained events stay with this one, and the copy has [heard](crate::Event::is_new) nothing.
    ///
    /// ```
    /// use kinora::prelude::*;
    ///
    /// let mut stage = Stage::new();
    /// let ball = stage.add(Solid::sphere(0.5));
    /// let mut game = Engine::new(stage)?;
    /// game.start(ball.x().to(10.0).over(10.0))?;
    /// game.advance(6.0)?;
    ///
    /// let mut kill_cam = game.fork();
    /// kill_cam.seek(3.0)?;
    /// assert!(ball.x().get(kill_cam.scene()) < ball.x().get(game.scene()));
    /// # Ok::<(), kinora::Error>(())
    /// ```
    #[must_use]
    pub fn fork(&mut self) -> Self {
        let mut fork = Self {
            blueprint: self.blueprint.fork(),
            stage: self.stage.fork(),
            past: self.past.clone(),
            transport: self.transport.clone(),
            callbacks: Callbacks::default(),
            events: Default::default(),
            heard: Default::default(),
            marks: self.marks.clone(),
            out: EventBuffer::with_room(EVENT_BACKLOG),
            ..*self
        };
        fork.stage.show();
        fork
    }
}
