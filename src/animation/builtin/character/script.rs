//! A playback as a function of time.
//!
//! Once shares and pace are constant, any time is one step from the start. While they change, the
//! way travelled and a blend's phase are integrals, so those stretches are stepped through once,
//! in advance, and any time is one short step from a stored state.

use super::options::point_at;
use crate::error::Result;
use crate::event::Signal;
use crate::graphics::Model;
use crate::graphics::rig::{Curve, Ends, ModelData, Playback, Travel};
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
        (playback.live, playback.written) = (false, true);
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
        model.interrupt();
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
    pub fn markers(&self, data: &ModelData, from: Time, to: Time) -> Result<Vec<(Time, Signal)>> {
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
            let before = track.clone();
            track.advance(data, end - start);
            let ends = Ends { starts: start == from, stops: end == to };
            track.markers_since(data, &before, ends, |since, signal| {
                markers.push(((start + since).min(end) - from, signal.clone()));
            })?;
        }
        Ok(markers)
    }
}

fn set_parameter(playback: &mut Playback, keys: Option<&Curve>, time: Time) {
    if let Some((track, keys)) = playback.current.as_mut().zip(keys) {
        track.parameter = point_at(keys, time);
    }
}

#[cfg(test)]
mod tests {
    use super::super::ClipMotion;
    use super::super::testing::puppet;
    use super::*;
    use crate::graphics::Channel;

    fn script(clip: &ClipMotion, model: &Model) -> Script {
        let mut playback = Playback::default();
        playback.cut_to(clip.options.track(model).unwrap());
        Script::new(model.data(), clip.options.parameter.clone(), playback)
    }

    #[test]
    fn the_way_travelled_is_the_integral_of_a_changing_speed() {
        let (scene, hero) = puppet();
        let model = scene.get(hero).unwrap();
        let speeding = Channel::linear([(0.0, 0.0), (2.0, 1.0)]);
        let gaits = hero.blend([(0.0, "low"), (1.0, "walk")]).parameter(speeding);
        let script = script(&gaits.root_motion("hips"), model);
        for (seconds, way) in [(1.0, 0.25), (2.0, 1.0), (1000.0, 999.0)] {
            let travel = script.show(model.data(), seconds.into(), &mut Playback::default());
            assert!((travel.shift.z - way).abs() < 1e-4, "{travel:?}");
        }
    }

    #[test]
    fn markers_lie_where_the_leading_clip_reaches_them() {
        let (scene, hero) = puppet();
        let model = scene.get(hero).unwrap();
        let times = |clip: ClipMotion| {
            let markers =
                script(&clip.looping(), model).markers(model.data(), Time::ZERO, 5.0.into());
            markers.map(|all| all.iter().map(|(time, _)| time.as_seconds()).collect::<Vec<_>>())
        };
        assert_eq!(times(hero.clip("walk").rate(0.25)).unwrap(), [0.0, 2.0, 4.0]);
        let gaits = hero.blend([(0.0, "breathe"), (1.0, "walk")]).parameter(0.25);
        assert_eq!(times(gaits.unsynced("breathe")).unwrap(), [1.5, 4.5]);
        assert!(times(hero.clip("walk").rate(1e9)).is_err());
    }
}
