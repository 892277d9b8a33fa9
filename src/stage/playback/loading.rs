//! Carrying out orders: binding animations, putting them in their layers, and taking them out.

use std::collections::HashMap;
use std::sync::Arc;

use super::score::Score;
use super::track::{AnchorState, Cut};
use super::{EventBuffer, Landmark, Playback, TrackId};
use crate::animation::score::{AnyMotion, BEFORE, Kind, Row, Way};
use crate::animation::{Animation, Control, Part};
use crate::error::Result;
use crate::event::{AnimationId, EventKind};
use crate::math::IndirectSort;
use crate::scene::{NodeId, Scene, Target};
use crate::stage::LayerId;
use crate::time::{FrameRate, Length, Time};

#[derive(Clone, Copy)]
pub(crate) enum Order {
    Control(AnimationId, Control),
    /// Layers have been paused or resumed.
    ReviewLayers,
    Proceed,
}

/// A bound animation, and where it goes.
struct Arrival {
    id: AnimationId,
    part: Part,
    start: Time,
    /// How long its layer lasts from then.
    cut: Option<Cut>,
}

impl Playback {
    /// A playback of one bound animation, for an object that holds and calls it.
    pub fn held(part: Part, scene: &mut Scene) -> (Self, AnimationId) {
        let mut playback = Self::default();
        playback.state.is_held = true;
        let id = playback.layers.reserve(None, 1, None);
        playback.load(
            vec![Arrival { id, part, start: Time::ZERO, cut: None }],
            scene,
            &mut EventBuffer::default(),
        );
        (playback, id)
    }

    /// Orders an animation to be played on a layer. It is bound when orders are next carried out.
    pub fn play(
        &mut self,
        layer: Option<LayerId>,
        animation: Animation,
        frame_count: Option<u64>,
        scene: &mut Scene,
    ) -> AnimationId {
        let id = self.layers.reserve(layer, scene.new_serial(), frame_count);
        self.lists.unbound.push((id, animation));
        id
    }

    pub fn order_control(&mut self, order: Order) {
        self.lists.orders.push(order);
    }

    /// Carries out the orders with which a stage has been built. It lasts at least `least`.
    pub fn open(&mut self, least: Time, scene: &mut Scene, out: &mut EventBuffer) {
        self.state.least = least;
        self.commit(scene, out);
        self.state.has_started = true;
        scene.log_removals();
    }

    /// Carries out the orders, and follows what has happened to the scene. A mistake is recorded
    /// in the scene.
    pub fn commit(&mut self, scene: &mut Scene, out: &mut EventBuffer) {
        if self.state.is_held {
            return;
        }
        if !(self.lists.unbound.is_empty() && self.lists.orders.is_empty()) {
            self.carry_out_orders(scene, out);
        }
        self.follow_scene(scene, out);
    }

    fn carry_out_orders(&mut self, scene: &mut Scene, out: &mut EventBuffer) {
        scene.settle();
        let mut arrivals = Vec::new();
        for (id, animation) in std::mem::take(&mut self.lists.unbound) {
            match self.bind(id, &animation, scene) {
                Ok(arrival) => arrivals.extend(arrival),
                Err(error) => {
                    self.layers.release(id.into());
                    scene.fail(error);
                }
            }
        }
        if self.layers.take_unreviewed() {
            self.review_layers(scene);
        }
        hold_entrances(&mut arrivals, scene);
        self.load(arrivals, scene, out);
        for order in std::mem::take(&mut self.lists.orders) {
            self.state.is_horizon_stale = true;
            match order {
                Order::Control(id, control) => self.control(id, control, scene, out),
                Order::ReviewLayers => self.review_layers(scene),
                Order::Proceed => self.proceed(None, scene, out),
            }
        }
    }

    /// Gives `None` if its layer has gone meanwhile.
    fn bind(
        &mut self,
        id: AnimationId,
        animation: &Animation,
        scene: &Scene,
    ) -> Result<Option<Arrival>> {
        let Some(layer) =
            self.layers.playlist(id.into()).layer.filter(|&layer| scene.contains(layer))
        else {
            self.layers.release(id.into());
            return Ok(None);
        };
        let ([start, end], mut part) = (layer.span(scene), Part::bind(animation, scene)?);
        let start = start.max(self.state.now);
        let mut cut =
            (end < Time::MAX).then(|| Cut { length: (end - start).max(Time::ZERO), holds: false });
        if let Some(Cut { length, .. }) = cut.take_if(|_| part.is_seekable())
            && part.length().finite().is_none_or(|own| own > length)
        {
            part = part.lasting(length);
        }
        Ok(Some(Arrival { id, part, start, cut }))
    }

    fn load(&mut self, mut arrivals: Vec<Arrival>, scene: &mut Scene, out: &mut EventBuffer) {
        for Arrival { id, part, .. } in &arrivals {
            let nodes = part.motions.iter().filter_map(|motion| motion.facts().node());
            self.mixer.runs.cover((*id).into(), nodes.map(NodeId::slot));
        }
        let rows = self.store_motions(&mut arrivals, scene.frame_rate());
        for (mut arrival, rows) in arrivals.into_iter().zip(rows) {
            for item in &mut arrival.part.items {
                if let Kind::Motion { row, .. } = &mut item.kind {
                    *row = rows[row.index as usize];
                }
            }
            self.foresee(&arrival, out);
            self.load_one(arrival, scene, out);
        }
    }

    /// Moves the motions into the tables, and returns each arrival's rows. A ramp's row is read only
    /// at its start and end, so those that start on one frame lie together. Any other is read on
    /// each frame, so they keep the order of their nodes: every animation's first, then every second.
    fn store_motions(&mut self, arrivals: &mut [Arrival], rate: FrameRate) -> Vec<Vec<Row>> {
        let (mut rows, mut motions) = (Vec::new(), Vec::new());
        for (nth, Arrival { part, start, .. }) in arrivals.iter_mut().enumerate() {
            let starts = first_starts(part);
            rows.push(vec![Row::default(); starts.len()]);
            for (index, motion) in part.motions.drain(..).enumerate() {
                let time = starts[index].filter(|_| motion.ramp().is_some());
                let place = time.map_or(index as u64, |(time, _)| rate.frames_in(*start + time));
                motions.push((place, nth, index, motion));
            }
        }
        motions.indirect_sort_by_key(|one| one.0);
        for (_, nth, index, motion) in motions {
            rows[nth][index] = motion.store(&mut self.mixer.tables);
        }
        rows
    }

    /// Lists the chapters, and for the piece as it was built the markers, whose times are known.
    fn foresee(&self, Arrival { id, part, start, cut }: &Arrival, out: &mut EventBuffer) {
        let is_forecast = !part.is_seekable() || !self.lists.scales.is_empty();
        part.foresee(&mut |time, cue| {
            let is_mark = cue.kind == EventKind::Chapter
                || (cue.kind == EventKind::Signal && !self.state.has_started);
            if is_mark && cut.is_none_or(|cut| time <= cut.length) {
                out.landmarks.push(Landmark {
                    time: *start + time,
                    animation: *id,
                    cue: cue.clone(),
                    is_forecast,
                });
            }
        });
    }

    fn load_one(
        &mut self,
        Arrival { id, mut part, start, cut }: Arrival,
        scene: &mut Scene,
        out: &mut EventBuffer,
    ) {
        let (track, is_flipbook, state) =
            (TrackId::from(id), part.end_cels().is_some(), &mut self.state);
        let steppers = self.layers.steppers.insert(std::mem::take(&mut part.steppers));
        let own = &mut self.layers[track];
        (own.is_transient, own.started_late) = (state.has_started, start <= state.since);
        if !part.is_seekable() || cut.is_some() {
            let (ticket, details) = (own.anchor_mut(0).ticket, own.details_mut());
            details.anchors =
                vec![AnchorState { ticket, ..AnchorState::default() }; part.anchors.len()];
            details.steppers = steppers;
            (details.cut, details.cut_ticket, state.is_seekable) = (cut, ticket, false);
        }
        let count = part.items.len() as u64 + 1;
        let score = Arc::new(Score::new(part, state.next_order));
        own.score = Some(Arc::clone(&score));
        (state.next_order, state.unfinished) = (state.next_order + count, state.unfinished + 1);
        self.arrive(track, 0, start, scene, out);
        self.queue_cut(track, &score);

        let (end, state) = (self.layers[track].end(self.state.now), &mut self.state);
        if state.horizon.with(end) != state.horizon {
            state.ends_on_cel = is_flipbook;
        } else if end == state.horizon {
            state.ends_on_cel &= is_flipbook;
        }
        state.horizon = if state.unfinished == 1 { end } else { state.horizon.with(end) };
        self.follow_layer(track, scene);
    }

    /// Finishes what a frame's steppers and edits, or an edit from outside, have set going.
    pub fn tidy(&mut self, scene: &mut Scene, out: &mut EventBuffer) {
        self.end_orphans(scene, out);
        self.reclaim();
        self.read_scales(scene);
        if std::mem::take(&mut self.state.is_horizon_stale) {
            self.tidy_queue();
            let ends = self.layers.tracks().map(|(_, track)| track.end(self.state.now));
            self.state.horizon = ends.fold(self.state.finished_at.into(), Length::with);
            self.state.ends_on_cel = false;
        }
        self.sort_steppers();
    }

    pub(super) fn tidy_queue(&mut self) {
        let mut queue = std::mem::take(&mut self.queue);
        queue.tidy(|wakeup| self.is_valid(wakeup));
        self.queue = queue;
    }

    /// Frees the storage of finished tracks that an edit had played.
    fn reclaim(&mut self) {
        let Self { layers, mixer, lists, .. } = self;
        lists.spent.retain(|&id| {
            let Some(score) =
                layers.get(id).filter(|own| own.is_finished).and_then(|own| own.score.clone())
            else {
                return false;
            };
            // A relative motion may linger after its track has finished.
            if mixer.runs.of_track(id.into()).next().is_some() {
                return true;
            }
            for item in &score.items {
                if let Kind::Motion { row, .. } = item.kind {
                    mixer.tables.remove(row);
                }
            }
            layers.release(id.into());
            false
        });
    }
}

/// When each motion of a part is first expected to run, and whether that is forward.
fn first_starts(part: &Part) -> Vec<Option<(Time, bool)>> {
    let mut starts = vec![None; part.motions.len()];
    for (item, time, _) in part.forecast() {
        if let Kind::Motion { row, way: way @ (Way::Forward | Way::Backward) } = item.kind {
            starts[row.index as usize].get_or_insert((time, way == Way::Forward));
        }
    }
    starts
}

/// Writes each entrance's first value, unless an earlier motion has the same target: what fades
/// out and later in again is visible to begin with.
fn hold_entrances(arrivals: &mut [Arrival], scene: &mut Scene) {
    let mut leaves = Vec::new();
    for Arrival { part, start, .. } in arrivals {
        let places = first_starts(part);
        for (motion, (time, is_forward)) in
            part.motions.iter_mut().zip(places).filter_map(|(own, place)| Some((own, place?)))
        {
            gather(&mut **motion, *start + time, is_forward, &mut leaves);
        }
    }
    if !leaves.iter().any(|leaf| leaf.2.facts().is_entrance) {
        return;
    }
    leaves.indirect_sort_by_key(|leaf| leaf.0);
    let mut earlier: HashMap<NodeId, Vec<Target>> = HashMap::new();
    for (_, is_forward, motion) in leaves {
        let facts = motion.facts();
        let is_first =
            facts.target.filter(|_| !facts.blend.is_provisional()).is_none_or(|target| {
                let written = earlier.entry(target.node()).or_default();
                let is_first = !written.iter().any(|other| other.overlaps(target));
                if !written.contains(&target) {
                    written.push(target);
                }
                is_first
            });
        if is_first && is_forward && facts.is_entrance {
            motion.show(BEFORE, scene, None);
        }
    }
}

fn gather<'a>(
    motion: &'a mut dyn AnyMotion,
    start: Time,
    is_forward: bool,
    leaves: &mut Vec<(Time, bool, &'a mut dyn AnyMotion)>,
) {
    if motion.children().is_empty() {
        return leaves.push((start, is_forward, motion));
    }
    for (offset, is_onward, child) in motion.children() {
        gather(child, start + offset, is_forward && is_onward, leaves);
    }
}
