use std::ops::Range;
use std::sync::Arc;

use super::Sound;
use crate::animation::Motion;
use crate::error::{Error, Result, ensure_size};
use crate::event::Signal;
use crate::scene::{Handle, Scene, Target};
use crate::time::Time;

/// The name of the signals at the two ends of a playback.
pub(crate) const EDGE_SIGNAL: &str = "kinora::sound";

/// One playing of a [`Sound`]: a motion of known length, which composites can repeat, reverse and
/// retime like any other.
///
/// It is also a [`Signal`], so a frame action, a clip's marker or a stepper can start it. It then
/// plays to its end from the exact time of that event, and adds nothing to the piece's length.
///
/// ```
/// use kinora::prelude::*;
///
/// let mut stage = Stage::new();
/// let thud = stage.add(Sound::from_fn(0.2, |seconds| [(seconds * 500.0).sin() as f32; 2])?);
/// let ball = stage.add(Circle::new(0.5).at(0.0, 3.0, 0.0));
/// let drop = ball.y().to(0.0).over(0.5).action(15, thud.play().fade_out(0.2));
/// stage.play(drop.ping_pong().repeat(3).then(thud.play().trim(0.0, 0.1).speed(0.5)));
/// assert_eq!(Engine::new(stage)?.length(), Length::Finite(Time::seconds(3.2)));
/// # Ok::<(), kinora::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a sound is not heard until it is played"]
pub struct Playback(Arc<Settings>);

#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub sound: Handle<Sound>,
    trim: [Time; 2],
    fades: [Time; 2],
    pub speed: f64,
    volume: f32,
    /// The rest is set by `bind`. This tells it from the sound's other playbacks.
    pub serial: u64,
    /// The samples that the trim leaves.
    pub kept: Range<u64>,
    pub duration: Time,
}

/// The payload of the markers from which a recorder learns exactly when a playback starts and
/// ends, and so hears one that falls between two frames.
pub(super) struct Edge {
    pub playback: Playback,
    pub position: Time,
}

impl Playback {
    pub(super) fn new(sound: Handle<Sound>) -> Self {
        Self(Arc::new(Settings {
            sound,
            trim: [Time::ZERO, Time::MAX],
            fades: [Time::ZERO; 2],
            speed: 1.0,
            volume: 1.0,
            serial: 0,
            kept: 0..0,
            duration: Time::ZERO,
        }))
    }

    fn changed(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// Plays only from `start` to `end`, in the sound's own time. An `end` beyond the sound's,
    /// such as [`Time::MAX`], is the sound's.
    pub fn trim(self, start: impl Into<Time>, end: impl Into<Time>) -> Self {
        self.changed(|own| own.trim = [start.into(), end.into()])
    }

    /// Rises from silence over this long.
    pub fn fade_in(self, duration: impl Into<Time>) -> Self {
        self.changed(|own| own.fades[0] = duration.into())
    }

    /// Falls to silence over this long, up to its end.
    pub fn fade_out(self, duration: impl Into<Time>) -> Self {
        self.changed(|own| own.fades[1] = duration.into())
    }

    /// Plays `factor` times as fast, and that much higher. Fades keep their lengths.
    pub fn speed(self, factor: f64) -> Self {
        self.changed(|own| own.speed *= factor)
    }

    /// Multiplies this playback alone, on top of the sound's own volume.
    pub fn volume(self, volume: f32) -> Self {
        self.changed(|own| own.volume = volume)
    }

    pub(super) fn settings(&self) -> &Settings {
        &self.0
    }

    /// Checks it, and fits it to its sound.
    pub(super) fn fitted(self, sound: &Sound) -> Result<Self> {
        let Settings { trim: [start, end], fades, speed, volume, .. } = *self.0;
        start.checked("the start of a sound's trim")?;
        end.checked("the end of a sound's trim")?;
        fades.iter().try_for_each(|fade| fade.checked("a sound's fade").map(drop))?;
        ensure_size("a playback's volume", volume)?;
        if !(speed.is_finite() && speed > 0.0) {
            return Err(Error::invalid("a sound's speed", format!("is {speed}, not above zero")));
        }
        let (samples, end) = (sound.samples(), end.min(sound.duration()));
        if start > end {
            let problem = format!("starts at {start}, after its end at {end}");
            return Err(Error::invalid("a sound's trim", problem));
        }
        let kept = samples.nearest(start)..samples.nearest(end);
        let trim = [kept.start, kept.end].map(|sample| samples.time_of(sample));
        let duration = (trim[1] - trim[0]).scaled(1.0 / speed);
        let serial = sound.new_serial();
        Ok(self.changed(|own| *own = Settings { trim, kept, duration, serial, ..*own }))
    }

    /// The time in the sound for a time of this playback.
    pub(super) fn time_in_sound(&self, time: Time) -> Time {
        self.0.trim[0] + time.scaled(self.0.speed)
    }

    /// Its own volume and fades, at a time of its own.
    pub(super) fn gain(&self, time: Time) -> f32 {
        let fade = |elapsed: Time, length| elapsed.max(Time::ZERO).fraction_of(length);
        let Settings { fades: [rise, fall], volume, duration, .. } = *self.0;
        volume * fade(time, rise) * fade(duration - time, fall)
    }

    /// Writes its playhead, which is gone before its start and at its end.
    fn show(&self, time: Option<Time>, scene: &mut Scene) {
        let Some(sound) = scene.get_mut(self.0.sound) else { return };
        sound.reached = time.map(|time| self.time_in_sound(time));
        let playheads = &mut sound.playheads;
        let place = playheads.binary_search_by_key(&self.0.serial, |(other, _)| other.0.serial);
        match (place, time.filter(|&time| time < self.0.duration)) {
            (Ok(index), Some(time)) => playheads[index].1 = time,
            (Ok(index), None) => drop(playheads.remove(index)),
            (Err(index), Some(time)) => playheads.insert(index, (self.clone(), time)),
            (Err(_), None) => {}
        }
    }
}

impl Motion for Playback {
    fn bind(&mut self, scene: &Scene) -> Result<()> {
        *self = self.clone().fitted(scene.require(self.0.sound)?)?;
        Ok(())
    }

    fn duration(&self) -> Time {
        self.0.duration
    }

    fn apply(&self, time: Time, scene: &mut Scene) {
        self.show(Some(time), scene);
    }

    fn apply_before(&self, scene: &mut Scene) {
        self.show(None, scene);
    }

    fn captures(&self) -> bool {
        false
    }

    fn target(&self) -> Option<Target> {
        Some(Target::new(self.0.sound, "playhead"))
    }

    fn markers(&self) -> Vec<(Time, Signal)> {
        let edge = |position| Edge { playback: self.clone(), position };
        let marker = |time| (time, Signal::from(EDGE_SIGNAL).carrying(edge(time)));
        [Time::ZERO, self.0.duration].map(marker).into()
    }
}

impl From<Playback> for Signal {
    fn from(playback: Playback) -> Self {
        Self::of(playback)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bound(change: impl FnOnce(Playback) -> Playback) -> Result<Playback> {
        let mut scene = Scene::new();
        let mut playback = change(scene.add(Sound::from_fn(4.0, |_| [1.0; 2])?).play());
        playback.bind(&scene).map(|()| playback)
    }

    #[test]
    fn a_trim_is_in_the_sounds_time_and_fades_are_in_the_playbacks() {
        let playback = bound(|all| all.trim(1.0, 9.0).speed(2.0).fade_out(1.0)).unwrap();
        assert_eq!(playback.duration(), Time::seconds(1.5));
        assert_eq!(playback.time_in_sound(Time::seconds(1.0)), Time::seconds(3.0));
        assert_eq!([0.0, 1.0, 1.5].map(|time| playback.gain(time.into())), [1.0, 0.5, 0.0]);
    }

    #[test]
    fn nonsense_is_refused() {
        assert!(bound(|all| all.trim(5.0, 6.0)).is_err());
        assert!(bound(|all| all.trim(2.0, 1.0)).is_err());
        assert!(bound(|all| all.speed(0.0)).is_err());
        assert!(bound(|all| all.fade_in(f64::NAN)).is_err());
        assert!(bound(|all| all.volume(-1.0)).is_err());
    }
}
