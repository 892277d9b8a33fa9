//! What was asked of a clip, by name, and its checked form.

use std::sync::Arc;

use crate::error::{Error, Result, ensure_finite, ensure_size};
use crate::graphics::rig::{Curve, Overlay, Source, Spot, Stop, Track};
use crate::graphics::{Model, NameOrIndex};
use crate::time::Time;

#[derive(Clone, Debug)]
pub(super) enum Clips {
    One(NameOrIndex),
    Blend(Vec<(f32, NameOrIndex)>),
}

#[derive(Clone, Debug)]
pub(super) struct Recipe {
    pub clips: Clips,
    pub parameter: Option<Curve>,
    pub rate: f32,
    pub start: Option<Time>,
    pub fade: Time,
    pub root: Option<NameOrIndex>,
    pub layering: Option<Layering>,
    pub looping: bool,
    pub endless: bool,
}

/// How an overlay lies on the pose beneath it.
#[derive(Clone, Debug)]
pub(super) struct Layering {
    pub masks: Vec<NameOrIndex>,
    pub additive: bool,
    pub weight: f32,
    pub hold: bool,
}

impl Recipe {
    pub fn new(clips: Clips) -> Self {
        let (parameter, start, root, layering) = (None, None, None, None);
        Self {
            clips,
            parameter,
            rate: 1.0,
            start,
            fade: Time::ZERO,
            root,
            layering,
            looping: false,
            endless: false,
        }
    }

    pub fn layering(&mut self) -> &mut Layering {
        let plain = Layering { masks: Vec::new(), additive: false, weight: 1.0, hold: false };
        self.layering.get_or_insert(plain)
    }

    /// Until when the parameter changes.
    pub fn keyed_until(&self) -> Time {
        self.parameter.as_ref().and_then(|keys| keys.times.last().copied()).unwrap_or_default()
    }

    /// Whether every pass of it is like every other.
    pub fn is_memoryless(&self) -> bool {
        self.fade == Time::ZERO
            && self.root.is_none()
            && self.layering.is_none()
            && self.keyed_until() == Time::ZERO
    }

    pub fn parameter_at(&self, time: Time) -> Option<f32> {
        self.parameter.as_ref().map(|keys| keys.value(Spot::Value(0), time).x)
    }

    /// The track at its start.
    pub fn track(&self, model: &Model) -> Result<Track> {
        ensure_finite("a clip's rate", &[self.rate])?;
        self.fade.checked("a clip's fade")?;
        if let Some(keys) = &self.parameter {
            keys.check("a blend's parameter")?;
        }
        if self.root.is_some() && self.layering.is_some() {
            return Err(Error::invalid("an overlay", "cannot have root motion"));
        }
        let root = self.root.clone().map(|joint| model.find_node(joint)).transpose()?;
        let data = model.data();
        let stop = |at: f32, clip: &NameOrIndex| {
            ensure_finite("a clip's place in a blend", &[at])?;
            let clip = model.find_clip(clip.clone())?;
            data.prepare(clip);
            Ok(Stop {
                clip: clip as u32,
                at,
                turn: root.map_or(0.0, |root| data.turn_of(clip, root)),
            })
        };
        let source = match &self.clips {
            Clips::One(clip) => Source::Clip(stop(0.0, clip)?),
            Clips::Blend(clips) => {
                let stops: Arc<[_]> =
                    clips.iter().map(|(at, clip)| stop(*at, clip)).collect::<Result<_>>()?;
                if stops.is_empty() || !stops.is_sorted_by(|a, b| a.at < b.at) {
                    return Err(Error::invalid(
                        "a blend",
                        "needs clips at rising values of its parameter",
                    ));
                }
                Source::Blend(stops)
            }
        };
        let mut track = Track {
            rate: 1.0,
            parameter: self.parameter_at(Time::ZERO).unwrap_or(0.0),
            looping: self.looping || self.keyed_until() > Time::ZERO,
            root: root.map(|root| root as u32),
            ..Track::new(source)
        };
        match self.start {
            Some(start) => _ = track.advance(data, start.checked("a clip's starting time")?),
            None if self.rate < 0.0 => track.cursor = track.period(data),
            None => {}
        }
        Ok(Track { rate: self.rate, ..track })
    }

    /// The overlay that plays `track`, before it has faded in, if it is to be one.
    pub fn overlay(&self, model: &Model, track: &Track) -> Result<Option<Overlay>> {
        let Some(Layering { masks, additive, weight, hold }) = self.layering.as_ref() else {
            return Ok(None);
        };
        ensure_size("an overlay's weight", *weight)?;
        if *weight > 1.0 && !additive {
            return Err(Error::invalid(
                "an overlay's weight",
                "is above 1, and it is not additive",
            ));
        }
        let roots: Vec<_> =
            masks.iter().map(|joint| model.find_node(joint.clone())).collect::<Result<_>>()?;
        Ok(Some(Overlay {
            track: track.clone(),
            mask: (!roots.is_empty()).then(|| model.data().subtrees(&roots).into()),
            additive: *additive,
            weight: *weight,
            level: 0.0,
            fade: self.fade,
            hold: *hold,
            live: false,
            starting: true,
            leaving: false,
        }))
    }
}
