//! Where the viewer is in a piece, in a form that outlasts its engine and even its process.

use std::ops::Range;

use serde_json::{Value, json};

use super::remote::{self, Remote};
use super::slides::Steps;
use crate::engine::Engine;
use crate::error::Result;
use crate::time::Time;

/// It holds times and not frames, since the new piece may have another frame rate.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Bookmark {
    playhead: Time,
    speed: f64,
    is_playing: bool,
    is_looping: bool,
    repeat: Option<Range<Time>>,
    point_a: Option<Time>,
    steps: Vec<Time>,
}

impl Bookmark {
    pub fn new(remote: &Remote, engine: &Engine) -> Self {
        let (transport, time) = (engine.transport(), |frame| engine.frame_rate().time_of(frame));
        let taken = remote.steps.frames().iter().filter(|&&frame| frame < engine.frame());
        Self {
            playhead: time(engine.frame()),
            speed: transport.speed(),
            is_playing: remote::is_playing(engine),
            is_looping: transport.is_looping(),
            repeat: transport.repeat().map(|frames| time(frames.start)..time(frames.end)),
            point_a: remote.point_a.map(time),
            steps: taken.copied().map(time).collect(),
        }
    }

    /// Takes a new engine to the same place, as nearly as its piece allows.
    pub fn restore(&self, engine: &mut Engine) -> Result<Remote> {
        let rate = engine.frame_rate();
        engine.set_looping(self.is_looping);
        let steps = Steps::retrace(engine, &self.steps)?;
        remote::go_to(engine, rate.frames_in(self.playhead))?;
        let repeat =
            self.repeat.as_ref().map(|at| rate.frames_in(at.start)..rate.frames_in(at.end));
        let last = remote::last_frame(engine).unwrap_or(u64::MAX);
        engine.set_repeat(repeat.filter(|frames| !frames.is_empty() && frames.start <= last))?;
        engine.set_speed(self.speed)?;
        if !self.is_playing {
            engine.pause()?;
        }
        Ok(Remote { point_a: self.point_a.map(|time| rate.frames_in(time)), steps })
    }

    pub fn paused(self) -> Self {
        Self { is_playing: false, ..self }
    }

    pub fn to_json(&self) -> Value {
        json!({
            "playhead": self.playhead.ticks(),
            "speed": self.speed,
            "playing": self.is_playing,
            "looping": self.is_looping,
            "repeat": self.repeat.as_ref().map(|span| [span.start.ticks(), span.end.ticks()]),
            "a": self.point_a.map(Time::ticks),
            "steps": self.steps.iter().map(|step| step.ticks()).collect::<Vec<_>>(),
        })
    }

    pub fn from_json(json: &Value) -> Option<Self> {
        let time = |value: &Value| value.as_i64().map(Time::from_ticks);
        Some(Self {
            playhead: time(&json["playhead"])?,
            speed: json["speed"].as_f64()?,
            is_playing: json["playing"].as_bool()?,
            is_looping: json["looping"].as_bool()?,
            repeat: time(&json["repeat"][0]).zip(time(&json["repeat"][1])).map(|(a, b)| a..b),
            point_a: time(&json["a"]),
            steps: json["steps"].as_array()?.iter().filter_map(time).collect(),
        })
    }
}
