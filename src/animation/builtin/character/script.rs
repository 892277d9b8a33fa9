//! A playback as a function of time.
//!
//! Once shares and pace are constant, any time is one step from the start. While they change, the
//! way travelled and a blend's phase are integrals, so those stretches are stepped through once,
//! in advance, and any time is one short step from a stored state.

use crate::event::Signal;
use crate::graphics::Model;
use crate::graphics::rig::{Curve, Ends, ModelData, Playback, Spot, Travel};
use crate::math::Transform;
use crate::scene::{Handle, Scene};
use crate::time::Time;

const FINEST_STEP: Time = Time::from_ticks(Time::TICKS_PER_SECOND / 120);
const MOST_STEPS: i64 = 4096;

#[derive(Debug)]
pub(super) struct Script {
    step: Time,
    /// At each multiple of `step`, up to the first at which nothing changes any more.
    states: Vec<(Playback, Travel)>,
    /// Whether root motion moves the model, and whether it turns it.
    travels: bool,
    turns: bool,
    /// The parameter of the current track.
    keys: Option<Curve>,
}

impl Script {
    pub fn new(data: &ModelData, keys: Option<Curve>, mut playback: Playback) -> Self {
        playback.live = false;
        let rooted =
            || playback.shares().map(|(track, _)| track).filter(|track| track.root.is_some());
        let travels = rooted().next().is_some();
        let turns = rooted().flat_map(|track| track.source.stops()).any(|stop| stop.turn != 0.0);
        let keyed = keys.as_ref().and_then(|keys| keys.times.last().copied()).unwrap_or_default();
        let changing = keyed.max(if travels { playback.fade_left() } else { Time::ZERO });
        let step = FINEST_STEP.max(Time::from_ticks(changing.ticks() / MOST_STEPS));

        let (mut states, mut travel, mut time) = (Vec::new(), Travel::default(), Time::ZERO);
        loop {
            set_parameter(&mut playback, keys.as_ref(), time + step.scaled(0.5));
            states.push((playback.clone(), travel));
            if time >= changing {
                return Self { step, states, travels, turns, keys };
            }
            travel = travel.then(playback.advance(data, step));
            time += step;
        }
    }

    /// Overwrites `playback` with the state at `time`, and gives the way travelled by then.
    pub fn show(&self, data: &ModelData, time: Time, playback: &mut Playback) -> Travel {
        let index = (time.ticks() / self.step.ticks()).min(self.states.len() as i64 - 1);
        let (state, travel) = &self.states[index as usize];
        playback.clone_from(state);
        let further = playback.advance(data, time - self.step * index);
        set_parameter(playback, self.keys.as_ref(), time);
        travel.then(further)
    }

    /// Poses the whole body of a model that was at `origin` at time 0, and moves it if it travels.
    pub fn perform(
        &self,
        time: Time,
        handle: Handle<Model>,
        origin: &Transform,
        scene: &mut Scene,
    ) {
        let Some(model) = scene.get_mut(handle) else { return };
        if let Some(track) = &self.states[0].0.current {
            model.yield_to(&track.source);
        }
        let (scale, offset) = model.fitted();
        let (data, playback) = model.playback_mut();
        let travel = self.show(data, time, playback);
        if let Some(now) = self.travels.then(|| scene.transform(handle)).flatten() {
            let to = travel.fitted(scale, offset).carry(origin);
            let rotation = if self.turns { to.rotation } else { now.rotation };
            scene.set_transform(handle, Transform { position: to.position, rotation, ..now });
        }
    }

    /// The markers that the current track reaches from `from` to `to`, with their times since
    /// `from`.
    pub fn markers(&self, data: &ModelData, from: Time, to: Time) -> Vec<(Time, Signal)> {
        let mut markers = Vec::new();
        for (index, (state, _)) in self.states.iter().enumerate() {
            let base = self.step * index as i64;
            let next = if index + 1 < self.states.len() { base + self.step } else { Time::MAX };
            let (start, end) = (base.max(from), next.min(to));
            let Some(mut track) =
                state.current.clone().filter(|_| start < end || base == to && base == from)
            else {
                continue;
            };
            track.advance(data, start - base);
            let (before, pace) = (track.cursor, track.pace(data));
            track.advance(data, end - start);
            track.markers_since(
                data,
                before,
                Ends { starts: start == from, stops: end == to },
                |place, signal| {
                    let since = if place == before {
                        Time::ZERO
                    } else {
                        (place - before).scaled(1.0 / pace)
                    };
                    markers.push(((start + since).min(end) - from, signal.clone()));
                },
            );
        }
        markers
    }
}

fn set_parameter(playback: &mut Playback, keys: Option<&Curve>, time: Time) {
    if let Some((track, keys)) = playback.current.as_mut().zip(keys) {
        track.parameter = keys.value(Spot::Value(0), time).x;
    }
}
