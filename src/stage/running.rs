//! What the engine does with a stage.

use super::stage::Order;
use super::{LayerId, Stage};
use crate::animation::{Animation, Arrival, Control, Outbox, Program, Schedule};
use crate::error::Result;
use crate::event::AnimationId;
use crate::time::Time;

impl Stage {
    pub(crate) fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// Binds everything that has been played, leaving the stage just short of its frame 0.
    pub(crate) fn open(&mut self, out: &mut Outbox) -> Result<()> {
        if let Some(animation) = std::mem::take(&mut self.timeline).arrange(&mut self.scene)? {
            self.play(animation);
        }
        self.scene.take_error()?;
        let spans = self.layers().into_iter().map(|(layer, _)| layer.span(&self.scene));
        let last = spans.map(|[start, end]| if end == Time::MAX { start } else { end }).max();
        self.schedule.set_least_length(last.unwrap_or_default());
        self.commit(out);
        self.schedule.lay_out();
        self.setup.started = true;
        self.scene.settle();
        self.scene.take_error()
    }

    /// Binds a copy of `animation`, to find its mistakes and how many frames it has.
    pub(crate) fn try_out(&self, animation: &Animation) -> Result<Option<u64>> {
        Ok(Program::bind(animation.clone(), &self.scene, self.setup.skips_waits)?.frame_count())
    }

    /// Carries out the orders, at the schedule's time. A mistake is recorded in the scene.
    pub(crate) fn commit(&mut self, out: &mut Outbox) {
        if self.orders.is_empty() {
            return;
        }
        self.scene.settle();
        let layers = self.layers();
        let (mut arrivals, mut controls) = (Vec::new(), Vec::new());
        for order in std::mem::take(&mut self.orders) {
            match order {
                Order::Play(id, layer, animation) => {
                    let rank = layers.iter().position(|other| other.0 == layer).unwrap_or(0);
                    match self.arrival(id, layer, rank as u32, animation) {
                        Ok(arrival) => arrivals.push(arrival),
                        Err(error) => {
                            self.schedule.release(id);
                            self.scene.fail(error);
                        }
                    }
                    if self.is_paused(layer) {
                        controls.push(Order::Control(id, Control::LayerPaused(true)));
                    }
                }
                control => controls.push(control),
            }
        }
        self.schedule.load(arrivals, self.setup.started, &mut self.scene, out);
        let any = !controls.is_empty();
        controls.into_iter().for_each(|control| self.carry_out(control, out));
        if any {
            self.schedule.review_horizon();
        }
    }

    fn arrival(
        &self,
        id: AnimationId,
        layer: LayerId,
        rank: u32,
        mut animation: Animation,
    ) -> Result<Arrival> {
        let [start, end] = layer.span(&self.scene);
        let start = start.max(self.schedule.clock());
        if end < Time::MAX {
            animation = animation.at_most((end - start).max(Time::ZERO));
        }
        let program = Program::bind(animation, &self.scene, self.setup.skips_waits)?;
        Ok(Arrival { id, program, start, layer: Some(layer.0), rank })
    }

    fn is_paused(&self, layer: LayerId) -> bool {
        layer.chain(&self.scene).any(|settings| settings.paused)
    }

    fn carry_out(&mut self, order: Order, out: &mut Outbox) {
        match order {
            Order::Control(id, control) => self.schedule.control(id, control, &mut self.scene, out),
            Order::Proceed => self.schedule.proceed(&self.scene, out),
            Order::ReviewLayers => {
                for (id, layer) in self.schedule.animations().collect::<Vec<_>>() {
                    let paused = layer.is_some_and(|layer| self.is_paused(LayerId(layer)));
                    self.schedule.control(id, Control::LayerPaused(paused), &mut self.scene, out);
                }
            }
            Order::Play(..) => {}
        }
    }

    /// Takes the motions to a whole frame. The frame's edits and [`act`](Self::act) come next.
    pub(crate) fn open_frame(&mut self, frame: u64, out: &mut Outbox) {
        self.schedule.open_frame(frame, &self.scene);
        self.glide(self.scene.frame_rate().time_of(frame), out);
        if self.schedule.must_present() {
            self.schedule.present(true, &mut self.scene, out);
            self.setup.presented = true;
        }
    }

    /// Takes the motions to `time`, which lies short of the next frame.
    pub(crate) fn glide(&mut self, time: Time, out: &mut Outbox) {
        self.scene.withdraw();
        self.schedule.advance(time, &mut self.scene, out);
        self.setup.presented = false;
    }

    /// Goes back to a whole frame without a checkpoint, if nothing has started or ended since.
    pub(crate) fn retreat(&mut self, frame: u64) -> bool {
        self.setup.presented = false;
        self.schedule.retreat(frame, self.scene.frame_rate().time_of(frame))
    }

    /// Brings the scene up to date, for someone who is about to look at it.
    pub(crate) fn present(&mut self, out: &mut Outbox) {
        if !std::mem::replace(&mut self.setup.presented, true) {
            self.schedule.present(false, &mut self.scene, out);
        }
        self.derive_now();
    }

    pub(super) fn derive_now(&mut self) {
        self.scene.withdraw();
        self.scene.derive_all(std::iter::empty(), &mut |_, _| {});
    }

    pub(crate) fn act(&mut self, out: &mut Outbox) {
        if self.schedule.must_present() {
            self.derive_now();
        }
        self.schedule.act(&mut self.scene, out);
    }

    pub(crate) fn close_frame(&mut self, out: &mut Outbox) {
        self.schedule.close_frame(&self.scene, out);
    }

    /// A copy that shares everything with this stage until one of them writes.
    pub(crate) fn snapshot(&mut self) -> Self {
        let (scene, schedule) = (self.scene.snapshot(), self.schedule.snapshot());
        Self {
            scene,
            schedule,
            orders: self.orders.clone(),
            timeline: self.timeline.clone(),
            setup: self.setup,
        }
    }

    pub(crate) fn thaw(&mut self) {
        self.scene.thaw();
        self.schedule.thaw();
    }

    /// Becomes equal to `source`. With `keep_motions`, start values are not captured again.
    pub(crate) fn restore(&mut self, source: &Self, keep_motions: bool) {
        self.scene.restore(&source.scene);
        match keep_motions {
            true => self.schedule.restore_timing(&source.schedule),
            false => self.schedule.restore(&source.schedule),
        }
        self.orders.clone_from(&source.orders);
        self.setup = source.setup;
    }

    /// The bytes that this stage holds and `other` does not.
    pub(crate) fn bytes_beyond(&self, other: &Self) -> usize {
        size_of::<Self>()
            + self.scene.bytes_beyond(&other.scene)
            + self.schedule.bytes_beyond(&other.schedule)
    }
}
