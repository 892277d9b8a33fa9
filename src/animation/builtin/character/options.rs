//! What was asked of a clip, by name, and its checked form.

use glam::Vec2;

use crate::error::{Error, Result, ensure_finite, ensure_size};
use crate::event::Signal;
use crate::graphics::rig::{Curve, Order, Overlay, Root, Source, Spot, Stop, Track};
use crate::graphics::{Model, NameOrIndex};
use crate::time::Time;

#[derive(Clone, Debug)]
pub(super) enum Clips {
    One(NameOrIndex),
    Line(Vec<(Vec2, NameOrIndex)>),
    Plane(Vec<(Vec2, NameOrIndex)>),
}

#[derive(Clone, Debug)]
pub(super) struct ClipOptions {
    pub clips: Clips,
    pub unsynced: Vec<NameOrIndex>,
    /// Keys of two numbers each.
    pub parameter: Option<Curve>,
    pub rate: f32,
    pub start: Option<Time>,
    pub fade: Time,
    pub root: Option<NameOrIndex>,
    pub climbs: bool,
    pub done: Option<Signal>,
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

impl ClipOptions {
    pub fn new(clips: Clips) -> Self {
        let (parameter, start, root, layering) = (None, None, None, None);
        Self {
            clips,
            unsynced: Vec::new(),
            parameter,
            rate: 1.0,
            start,
            fade: Time::ZERO,
            root,
            climbs: false,
            done: None,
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
            && self.unsynced.is_empty()
            && self.keyed_until() == Time::ZERO
    }

    pub fn parameter_at(&self, time: Time) -> Vec2 {
        self.parameter.as_ref().map_or(Vec2::ZERO, |keys| point_at(keys, time))
    }

    fn source(&self, model: &Model, root: Option<usize>) -> Result<Source> {
        let stop = |(at, clip): &(Vec2, NameOrIndex)| {
            ensure_finite("a clip's place in a blend", &at.to_array())?;
            let clip = model.find_clip(clip.clone())?;
            model.data().prepare(clip);
            let turn = root.map_or(0.0, |root| model.data().turn_of(clip, root));
            Ok(Stop { at: *at, turn, ..Stop::new(clip) })
        };
        let mut stops: Vec<Stop> = match &self.clips {
            Clips::One(_) => Vec::new(),
            Clips::Line(clips) | Clips::Plane(clips) => {
                clips.iter().map(stop).collect::<Result<_>>()?
            }
        };
        for name in &self.unsynced {
            let clip = model.find_clip(name.clone())? as u32;
            if !stops.iter().any(|stop| stop.clip == clip) {
                let what = format!("the unsynced clip {:?}", name.to_string());
                return Err(Error::invalid(what, "is not one of the clips of a blend"));
            }
            stops.iter_mut().for_each(|stop| stop.unsynced |= stop.clip == clip);
        }
        let is_twin =
            |(index, stop): (usize, &Stop)| stops[..index].iter().any(|one| one.at == stop.at);
        match &self.clips {
            Clips::One(clip) => Ok(Source::Clip(stop(&(Vec2::ZERO, clip.clone()))?)),
            Clips::Line(_) if stops.is_empty() || !stops.is_sorted_by(|a, b| a.at.x < b.at.x) => {
                Err(Error::invalid("a blend", "needs clips at rising values of its parameter"))
            }
            Clips::Plane(_) if stops.is_empty() || stops.iter().enumerate().any(is_twin) => {
                Err(Error::invalid("a blend", "needs clips at different places"))
            }
            Clips::Line(_) => Ok(Source::Line(stops.into())),
            Clips::Plane(_) => Ok(Source::Plane(stops.into())),
        }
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
        if self.climbs && self.root.is_none() {
            return Err(Error::invalid(
                "a clip that is played `with_height`",
                "needs `root_motion`",
            ));
        }
        let root = self.root.clone().map(|joint| model.find_node(joint)).transpose()?;
        let (data, source) = (model.data(), self.source(model, root)?);
        let mut track = Track {
            rate: 1.0,
            parameter: self.parameter_at(Time::ZERO),
            looping: self.looping || self.keyed_until() > Time::ZERO,
            root: root.map(|root| Root { node: root as u32, climbs: self.climbs }),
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
            replaced: false,
            covered: None,
            done: self.done.clone(),
        }))
    }

    /// The order that starts it live.
    pub fn order(&self, model: &Model) -> Result<Order> {
        if self.keyed_until() > Time::ZERO {
            let problem = "cannot have keys; animate or set the model's `parameter` instead";
            return Err(Error::invalid("the parameter of a live blend", problem));
        }
        let track = self.track(model)?;
        let (fade, keeps_parameter, done) =
            (self.fade, self.parameter.is_none(), self.done.clone());
        let overlay = self.overlay(model, &track)?;
        Ok(overlay.map_or(Order::Body { track, fade, keeps_parameter, done }, Order::Overlay))
    }
}

/// The value of a parameter's `keys`.
pub(super) fn point_at(keys: &Curve, time: Time) -> Vec2 {
    Vec2::from_array([0, 1].map(|part| keys.value(Spot::Value(part), time).x))
}

#[cfg(test)]
mod tests {
    use super::super::ClipMotion;
    use super::super::testing::puppet;
    use super::*;

    #[test]
    fn each_mistake_is_named() {
        let (scene, hero) = puppet();
        let message = |clip: ClipMotion| {
            clip.options.order(scene.get(hero).unwrap()).unwrap_err().to_string()
        };
        let gaits = || hero.blend([(0.0, "low"), (1.0, "walk")]);
        assert_eq!(
            message(gaits().unsynced("lift")),
            "the unsynced clip \"lift\" is not one of the clips of a blend"
        );
        assert!(message(hero.clip("low").unsynced("low")).contains("not one of the clips"));
        assert!(message(hero.clip("climb").with_height()).contains("needs `root_motion`"));
        assert!(
            message(hero.blend_2d([([0.0, 1.0], 0), ([0.0, 1.0], 1)])).contains("different places")
        );
        assert!(message(hero.blend_2d([([0.0, f32::NAN], 0)])).contains("not finite"));
        let keys = crate::graphics::Channel::linear([(0.0, 0.0), (1.0, 1.0)]);
        assert!(message(gaits().parameter(keys)).contains("cannot have keys"));
    }

    #[test]
    fn a_track_starts_where_it_is_told_or_at_the_end_that_it_plays_from() {
        let (scene, hero) = puppet();
        let cursor =
            |clip: ClipMotion| clip.options.track(scene.get(hero).unwrap()).unwrap().cursor;
        assert_eq!(cursor(hero.clip("breathe").rate(-2.0)), Time::millis(3000));
        assert_eq!(cursor(hero.clip("breathe").rate(-2.0).starting_at(0.5)), Time::millis(500));
    }
}
