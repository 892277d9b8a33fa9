//! Delivering events to the world outside.

use std::collections::HashMap;

use super::Engine;
use crate::error::{Error, Result};
use crate::event::{AnimationId, Direction, Event, EventKind};
use crate::stage::playback::Occurrence;
use crate::time::Time;

/// A callback on an engine, by which it can be removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallbackId(u64);

/// A callback's hold on the transport. Its commands are carried out once the frame's events have
/// all been delivered, and end a long `advance` on that very frame.
#[derive(Debug, Default)]
pub struct Remote {
    pub(super) commands: Vec<Command>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Command {
    Play,
    Pause,
    Stop,
    Seek(Time),
    Speed(f64),
}

impl Remote {
    /// See [`Engine::play`].
    pub fn play(&mut self) {
        self.commands.push(Command::Play);
    }

    /// See [`Engine::pause`].
    pub fn pause(&mut self) {
        self.commands.push(Command::Pause);
    }

    /// See [`Engine::stop`].
    pub fn stop(&mut self) {
        self.commands.push(Command::Stop);
    }

    /// See [`Engine::seek`].
    pub fn seek(&mut self, time: impl Into<Time>) {
        self.commands.push(Command::Seek(time.into()));
    }

    /// See [`Engine::set_speed`].
    pub fn set_speed(&mut self, speed: f64) {
        self.commands.push(Command::Speed(speed));
    }
}

type Callback = (CallbackId, Box<dyn FnMut(&Event, &mut Remote) + Send>);

#[derive(Default)]
pub(super) struct Callbacks {
    on_event: Vec<Callback>,
    on_frame: HashMap<(AnimationId, u64), Vec<Callback>>,
    /// A bit for each frame that has a callback, in words of 64 frames. Empty words are left out.
    bits: HashMap<(AnimationId, u64), u64>,
    pub remote: Remote,
    count: u64,
}

impl Callbacks {
    fn new_id(&mut self) -> CallbackId {
        self.count += 1;
        CallbackId(self.count)
    }

    fn has_actions(&self, animation: AnimationId, frame: u64) -> bool {
        self.bits.get(&(animation, frame / 64)).is_some_and(|word| word >> (frame % 64) & 1 == 1)
    }
}

impl Engine {
    /// Calls `callback` with every event, as it fires. It belongs to the engine, and is never
    /// cloned or replayed.
    pub fn on_event(
        &mut self,
        callback: impl FnMut(&Event, &mut Remote) + Send + 'static,
    ) -> CallbackId {
        let id = self.callbacks.new_id();
        self.callbacks.on_event.push((id, Box::new(callback)));
        id
    }

    /// Calls `callback` whenever the playhead enters the frame on which an animation shows its own
    /// frame or cel `frame`, on every pass.
    ///
    /// ```
    /// use kinora::prelude::*;
    ///
    /// let mut stage = Stage::new();
    /// let ball = stage.add(Solid::sphere(0.5));
    /// let roll = stage.play(ball.x().to(10.0));
    /// let mut engine = Engine::new(stage)?;
    /// engine.on_frame(roll, 12, |_, remote| remote.pause())?;
    /// engine.advance(60.0)?;
    /// assert_eq!(engine.frame(), 12);
    /// # Ok::<(), kinora::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the animation is gone, or has no such frame.
    pub fn on_frame(
        &mut self,
        animation: AnimationId,
        frame: u64,
        callback: impl FnMut(&Event, &mut Remote) + Send + 'static,
    ) -> Result<CallbackId> {
        let Some(track) = self.stage.playback.layers.get(animation) else {
            return Err(Error::Stale { what: "the animation of an action".into() });
        };
        if let Some(count) = track.frame_count().filter(|&count| frame >= count) {
            return Err(Error::out_of_range("the frame of an action", frame, count));
        }
        let id = self.callbacks.new_id();
        self.callbacks
            .on_frame
            .entry((animation, frame))
            .or_default()
            .push((id, Box::new(callback)));
        *self.callbacks.bits.entry((animation, frame / 64)).or_default() |= 1 << (frame % 64);
        if let Err(place) = self.out.watched.binary_search(&animation) {
            self.out.watched.insert(place, animation);
        }
        Ok(id)
    }

    /// Whether a frame of an animation has any callback. It is one test of a bit.
    pub fn has_actions(&self, animation: AnimationId, frame: u64) -> bool {
        self.callbacks.has_actions(animation, frame)
    }

    /// Removes a callback, and says whether it was there.
    pub fn remove_callback(&mut self, id: CallbackId) -> bool {
        let Callbacks { on_event, on_frame, bits, .. } = &mut self.callbacks;
        let take = |list: &mut Vec<Callback>| list.extract_if(.., |one| one.0 == id).count() > 0;
        let found = on_frame
            .iter_mut()
            .find_map(|(&key, list)| take(list).then_some((key, list.is_empty())));
        if let Some(((animation, frame), true)) = found {
            on_frame.remove(&(animation, frame));
            bits.entry((animation, frame / 64)).and_modify(|word| *word &= !(1 << (frame % 64)));
            bits.retain(|_, word| *word != 0);
            self.out.watched.retain(|watched| bits.keys().any(|key| key.0 == *watched));
        }
        found.is_some() || take(on_event)
    }

    /// Delivers the events of the frame that has just been made; going backward, the last first.
    pub(super) fn fire(&mut self, direction: Direction) {
        self.heard.begin_frame();
        let mut occurred = self.out.drain();
        while let Some(Occurrence { animation, cue, time, .. }) = match direction {
            Direction::Forward => occurred.next(),
            Direction::Backward => occurred.next_back(),
        } {
            let is_new = direction == Direction::Forward && self.heard.hear(self.frame, &cue);
            let event = Event { cue, animation, frame: self.frame, time, direction, is_new };
            let listeners = match event.kind() {
                EventKind::Frame(own) if !self.callbacks.has_actions(animation, own) => None,
                EventKind::Frame(own) => self.callbacks.on_frame.get_mut(&(animation, own)),
                _ => Some(&mut self.callbacks.on_event),
            };
            for (_, callback) in listeners.into_iter().flatten() {
                callback(&event, &mut self.callbacks.remote);
            }
            if !matches!(event.kind(), EventKind::Frame(_)) {
                self.events.push_back(event);
            }
        }
    }
}
