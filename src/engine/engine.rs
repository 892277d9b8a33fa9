use std::collections::VecDeque;
use std::fmt;

use super::callbacks::Callbacks;
use super::heard::Heard;
use super::history::Past;
use super::marks::Marks;
use super::{History, Mark, Transport};
use crate::draw::DrawList;
use crate::error::Result;
use crate::event::Event;
use crate::scene::Scene;
use crate::stage::playback::EventBuffer;
use crate::stage::{Hit, Stage, View};
use crate::time::{FrameRate, Length, Time};

/// How many events that nobody has drained are kept from earlier calls.
pub(super) const EVENT_BACKLOG: usize = 1024;

/// Plays a [`Stage`]. Any frame is the same frame, whether it is played, rewound or sought.
///
/// It knows no window and no clock: a host loop calls [`advance`](Self::advance) and then
/// [`draw`](Self::draw). A new engine is on frame 0, and playing.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let ball = stage.add(Solid::sphere(0.5));
/// stage.play(ball.x().to(10.0).over(2.0).then(marker("arrived")));
///
/// let mut engine = Engine::new(stage)?;
/// engine.advance(2.0)?;
/// assert!(engine.events().any(|event| event.name() == "arrived"));
/// engine.rewind();
/// engine.advance(0.5)?;
/// assert_eq!(engine.scene().position(ball), Some(vec3(7.5, 0.0, 0.0)));
/// # Ok::<(), kinora::Error>(())
/// ```
pub struct Engine {
    /// The stage as it was given, unbound.
    pub(super) blueprint: Stage,
    pub(super) stage: Stage,
    pub(super) past: Past,
    pub(super) transport: Transport,
    pub(super) callbacks: Callbacks,
    pub(super) events: VecDeque<Event>,
    pub(super) heard: Heard,
    pub(super) marks: Marks,
    pub(super) out: EventBuffer,
    /// The whole frame at or before the playhead.
    pub(super) frame: u64,
    /// The stage is all motions and has not been edited, so it is sought in one jump, and its
    /// motions keep their start values when it goes back.
    pub(super) direct: bool,
    /// Play has not yet entered frame 0, whose events are still to fire.
    pub(super) unentered: bool,
    /// If everything had finished by this frame, when.
    pub(super) over: Option<Time>,
    /// Where the piece has been found to end.
    pub(super) end: Option<End>,
    pub(super) frames_run: u64,
}

#[derive(Clone, Copy)]
pub(super) struct End {
    pub last_frame: u64,
    pub length: Time,
}

impl Engine {
    /// Takes a stage and binds its animations, which is where a mistake in either becomes an error.
    ///
    /// # Errors
    ///
    /// The first mistake in the stage or its animations, or if the stage is a copy of one that is
    /// playing.
    pub fn new(mut blueprint: Stage) -> Result<Self> {
        if blueprint.playback.has_started() {
            let problem = "is a copy of one that is playing; to copy an engine, use Engine::fork";
            return Err(crate::error::Error::invalid("the stage", problem));
        }
        blueprint.take_error()?;
        let mut out = EventBuffer::with_room(EVENT_BACKLOG);
        let mut stage = blueprint.fork();
        stage.open(&mut out)?;
        let direct = stage.playback.is_seekable();
        let past = Past::new(stage.snapshot(!direct));
        if direct {
            stage.thaw();
        }
        let mut engine = Self {
            blueprint,
            marks: Marks::new(stage.frame_rate()),
            stage,
            past,
            transport: Transport::default(),
            callbacks: Callbacks::default(),
            events: VecDeque::with_capacity(2 * EVENT_BACKLOG),
            heard: Heard::default(),
            out,
            frame: 0,
            direct,
            unentered: true,
            over: None,
            end: None,
            frames_run: 0,
        };
        engine.run_silently(0);
        engine.finish_call()?;
        engine.marks.keep_as_original();
        Ok(engine)
    }

    /// Changes the piece itself, as if the stage had been built that way: its timeline's order,
    /// its frame rate, anything. The playhead keeps its time, and callbacks and the transport
    /// stay; edits made while playing are dropped. If it fails, nothing changes.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), or if playing up to the playhead fails.
    pub fn revise(&mut self, change: impl FnOnce(&mut Stage)) -> Result<()> {
        let mut blueprint = self.blueprint.fork();
        self.past.hand_out_serials(&mut blueprint);
        change(&mut blueprint);
        let mut revised = Self::new(blueprint)?;
        revised.past.take_over(&self.past);
        if self.time() > Time::ZERO {
            revised.seek(self.time())?;
        }
        revised.unentered &= self.unentered;
        revised.transport = self.transport.at_rate(self.frame_rate(), revised.frame_rate());
        std::mem::swap(&mut revised.callbacks, &mut self.callbacks);
        std::mem::swap(&mut revised.events, &mut self.events);
        std::mem::swap(&mut revised.out.watched, &mut self.out.watched);
        *self = revised;
        Ok(())
    }

    /// The scene at the playhead.
    pub fn scene(&self) -> &Scene {
        &self.stage
    }

    /// The stage at the playhead. To change it, use [`edit`](Self::edit).
    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// The stage as it was given or last revised, from which another engine can be made.
    pub fn blueprint(&self) -> &Stage {
        &self.blueprint
    }

    /// Whether an [`edit`](Self::edit) is in force or pending, so that the
    /// [`blueprint`](Self::blueprint) is not all of the piece.
    pub fn is_edited(&self) -> bool {
        self.past.is_edited()
    }

    /// The playhead, which may lie between frames.
    pub fn time(&self) -> Time {
        self.stage.playback.now()
    }

    /// The whole frame at or before the playhead.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// The stage's frame rate.
    pub fn frame_rate(&self) -> FrameRate {
        self.stage.frame_rate()
    }

    /// How long the piece lasts. Until it has been played through or [measured](Self::measure),
    /// this takes each stepper at its word.
    pub fn length(&self) -> Length {
        match (self.end, self.stage.playback.horizon()) {
            (Some(end), _) => Length::Finite(end.length),
            (None, Length::Finite(length))
                if !self.direct && self.frame > self.frame_rate().frames_in(length) =>
            {
                Length::Unknown
            }
            (None, length) => length,
        }
    }

    /// How many frames one pass has, if its length is known. With N = ⌈length × rate⌉, that is
    /// N + 1 played once, the last being exactly the end; and N, but at least 1, when the
    /// transport loops or the piece ends on a flipbook's cel.
    pub fn frame_count(&self) -> Option<u64> {
        self.frame_count_at(self.frame_rate())
    }

    /// How many frames one pass has when it is shown at `rate`.
    pub(crate) fn frame_count_at(&self, rate: FrameRate) -> Option<u64> {
        let frames = rate.frames_in(self.length().finite()?);
        let last = self.end.map(|end| end.last_frame);
        Some(match self.transport.is_looping() || self.stage.playback.ends_on_cel() {
            true => frames.max(1),
            false => last.filter(|_| rate == self.frame_rate()).unwrap_or(frames) + 1,
        })
    }

    /// Runs a copy of the stage ahead, silently and no further than frame `limit`, to find the
    /// true length and chapters of a piece with steppers. The playhead stays where it is.
    ///
    /// # Errors
    ///
    /// If an animation fails on the way.
    pub fn measure(&mut self, limit: u64) -> Result<Length> {
        if !self.direct && self.end.is_none() && self.length() != Length::Endless {
            self.end = self.find_end(limit)?;
            self.marks.absorb(&mut self.out.landmarks);
            if self.end.is_none() {
                return Ok(Length::Unknown);
            }
        }
        Ok(self.length())
    }

    /// Whether everything has finished, so that the playhead holds until an edit starts more.
    pub fn is_finished(&self) -> bool {
        self.over.is_some() && !self.past.has_edits_ahead()
    }

    /// The chapters, in order. The first is at 0. One that follows something of unknown length
    /// appears once it has been reached or [measured](Self::measure).
    pub fn chapters(&self) -> &[Mark] {
        &self.marks.chapters
    }

    /// The markers and actions whose times are known in advance, in order, as for a scrub bar.
    pub fn markers(&self) -> &[Mark] {
        &self.marks.markers
    }

    /// Drains the events that have fired, oldest first. Of those left undrained when the playhead
    /// next moves, the newest 1,024 are kept.
    pub fn events(&mut self) -> impl Iterator<Item = Event> {
        self.events.drain(..)
    }

    /// Makes every event [new](Event::is_new) again, as for another playing of the piece.
    pub fn forget_heard(&mut self) {
        self.heard.clear();
    }

    /// Sets how far back the engine can go, and how much memory that may take.
    ///
    /// # Errors
    ///
    /// If the window is negative or not finite.
    pub fn set_history(&mut self, history: History) -> Result<()> {
        if self.direct {
            self.past.drop_checkpoints();
        }
        self.past.set_policy(
            history,
            if self.direct { 0 } else { self.frame },
            self.stage.frame_rate(),
        )?;
        if self.past.is_off() {
            self.stage.thaw();
        }
        Ok(())
    }

    /// The bytes that checkpoints hold now, beyond the stage's first state. They count what
    /// objects report as their `heap_bytes`.
    pub fn history_bytes(&self) -> usize {
        self.past.bytes()
    }

    /// How many frames it has computed, played and replayed alike: the cost of what was asked.
    pub fn frames_computed(&self) -> u64 {
        self.frames_run
    }

    /// Replaces what is in `list` with the picture at the playhead. A list with no size takes the
    /// stage's.
    pub fn draw(&mut self, list: &mut DrawList) {
        self.draw_with(list, &View::default());
    }

    /// Like [`draw`](Self::draw), through another camera or with layers left out.
    pub fn draw_with(&mut self, list: &mut DrawList, view: &View) {
        let [width, height] =
            if list.size().contains(&0) { self.stage.size() } else { list.size() };
        list.resize(width, height);
        self.stage.draw(list, view);
    }

    /// What is seen at `pixel`, which counts from the top left corner of a picture of the stage's
    /// size. See [`Stage::pick`].
    pub fn pick(&mut self, pixel: impl Into<glam::Vec2>) -> Option<Hit> {
        self.pick_with(pixel, self.stage.size(), &View::default())
    }

    /// Like [`pick`](Self::pick), in a picture of `size` that was drawn with `view`.
    pub fn pick_with(
        &mut self,
        pixel: impl Into<glam::Vec2>,
        size: [u32; 2],
        view: &View,
    ) -> Option<Hit> {
        self.stage.pick(pixel, size, view)
    }

    /// Starts a call that may fire events.
    pub(super) fn prepare(&mut self) {
        self.events.drain(..self.events.len().saturating_sub(EVENT_BACKLOG));
    }

    /// Ends a call that moved or changed the stage: the scene is brought up to date, and any
    /// error that was recorded on the way is returned.
    pub(super) fn finish_call(&mut self) -> Result<()> {
        self.stage.show();
        self.marks.absorb(&mut self.out.landmarks);
        self.stage.take_error()
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine")
            .field("frame", &self.frame)
            .field("transport", &self.transport)
            .finish_non_exhaustive()
    }
}
