//! A character that is told what to do as it goes. All its state is in its model, so it rewinds
//! with the scene.

use super::ClipMotion;
use crate::animation::{Animation, AnimationObject, Frame, FrameState};
use crate::error::{Error, Result};
use crate::event::Signal;
use crate::graphics::rig::{Ends, ModelData, Overlay, Track, Travel};
use crate::graphics::{Model, NameOrIndex};
use crate::scene::{Handle, Property, Scene};
use crate::time::{Length, Time};

impl Handle<Model> {
    /// The endless stepper that moves on the clips which are [started](ClipMotion::start) on this
    /// model, sends their markers and applies their root motion. Play it once.
    pub fn live(self) -> Animation {
        Animation::new(Live { model: self, signals: Vec::new() })
    }

    /// How fast the live whole-body clip plays. Below zero, it plays backward from where it is.
    pub fn rate(self) -> Property<f32> {
        self.track_property("pose.rate", |track| &mut track.rate, |track| track.rate)
    }

    /// The parameter of the live whole-body blend.
    pub fn parameter(self) -> Property<f32> {
        self.track_property("pose.parameter", |track| &mut track.parameter, |track| track.parameter)
    }

    /// Fades out every live overlay of `clip`.
    pub fn release(self, scene: &mut Scene, clip: impl Into<NameOrIndex>) {
        change(self, scene, |model| {
            let clip = model.find_clip(clip)? as u32;
            for overlay in &mut model.adjust().1.overlays {
                overlay.leaving |=
                    overlay.track.source.stops().iter().any(|stop| stop.clip == clip);
            }
            Ok(())
        });
    }

    fn track_property(
        self,
        name: &'static str,
        field: fn(&mut Track) -> &mut f32,
        value: fn(&Track) -> f32,
    ) -> Property<f32> {
        let get = move |scene: &Scene| {
            Some(scene.get(self)?.playback().current.as_ref().map_or(0.0, value))
        };
        Property::new(self, name, get, move |scene, value| {
            if !value.is_finite() {
                scene.fail_not_finite(self.id(), name);
            } else if let Some(track) =
                scene.get_mut(self).and_then(|model| model.playback_mut().1.current.as_mut())
            {
                *field(track) = value;
            }
        })
    }
}

/// Runs `change` on a model, and records any error in the scene.
fn change(model: Handle<Model>, scene: &mut Scene, change: impl FnOnce(&mut Model) -> Result<()>) {
    let result =
        scene.require(model).map(drop).and_then(|()| scene.get_mut(model).map_or(Ok(()), change));
    if let Err(error) = result {
        scene.fail(error);
    }
}

/// For use in an edit or a stepper, on a model whose [`live`](Handle::live) stepper is playing.
/// A mistake is recorded in the scene, and comes back from the engine.
impl ClipMotion {
    /// Starts it now, to play once.
    ///
    /// An overlay fades out any other that has the same mask, unless one of them is additive. One
    /// with a fade that is still playing goes on from where it is, rather than jump.
    pub fn start(self, scene: &mut Scene) {
        change(self.model, scene, |model| self.start_on(model));
    }

    /// Starts it now, to loop. If it is looping already or is still fading out, it goes on from
    /// where it is, so this can be called on every frame and a fade can be turned back.
    pub fn start_looping(self, scene: &mut Scene) {
        self.changed(|recipe| recipe.looping = true).start(scene);
    }

    fn start_on(&self, model: &mut Model) -> Result<()> {
        if self.recipe.keyed_until() > Time::ZERO {
            let problem = "cannot have keys; animate or set the model's `parameter` instead";
            return Err(Error::invalid("the parameter of a live blend", problem));
        }
        let mut track = self.recipe.track(model)?;
        if let Some(overlay) = self.recipe.overlay(model, &track)? {
            start_overlay(model, overlay);
            return Ok(());
        }
        model.yield_to(&track.source);
        let (_, playback) = model.playback_mut();
        if let (None, Some(current)) = (&self.recipe.parameter, &playback.current) {
            track.parameter = current.parameter;
        }
        playback.fade_to(track, self.recipe.fade, true);
        playback.live = true;
        Ok(())
    }
}

fn start_overlay(model: &mut Model, mut overlay: Overlay) {
    let (_, adjustments) = model.adjust();
    overlay.live = true;
    overlay.level = if overlay.fade > Time::ZERO { 0.0 } else { 1.0 };
    for other in adjustments.overlays.iter_mut().filter(|other| other.live) {
        if other.is(&overlay) {
            // Going back to its start would jump, unless it is meant to.
            if overlay.track.looping || overlay.fade > Time::ZERO {
                (overlay.track.cursor, overlay.starting) = (other.track.cursor, other.starting);
            }
            overlay.level = overlay.level.max(other.level);
        } else if !other.additive
            && !overlay.additive
            && other.mask.is_some()
            && other.mask == overlay.mask
        {
            (other.leaving, other.fade) = (true, overlay.fade);
        }
    }
    adjustments.put_overlay(overlay);
}

#[derive(Clone)]
struct Live {
    model: Handle<Model>,
    /// Empty between frames.
    signals: Vec<Signal>,
}

impl Live {
    fn listen(&mut self, data: &ModelData, track: &Track, before: Time, starting: &mut bool) {
        let ends = Ends { starts: std::mem::take(starting), stops: false };
        track.markers_since(data, before, ends, |_, signal| self.signals.push(signal.clone()));
    }

    fn advance(&mut self, model: &mut Model, step: Time) -> Travel {
        let mut travel = Travel::default();
        if model.playback().live {
            let (data, playback) = model.playback_mut();
            let before = playback.current.as_ref().map(|track| track.cursor);
            travel = playback.advance(data, step);
            if let Some((track, before)) = playback.current.as_ref().zip(before) {
                self.listen(data, track, before, &mut playback.starting);
            }
        }
        if model.has_overlays() {
            let (data, adjustments) = model.adjust();
            adjustments.overlays.retain_mut(|overlay| {
                if !overlay.live {
                    return true;
                }
                let (before, heard) = (overlay.track.cursor, !overlay.leaving);
                let stays = overlay.advance(data, step);
                if heard {
                    self.listen(data, &overlay.track, before, &mut overlay.starting);
                }
                stays
            });
        }
        let (scale, offset) = model.fitted();
        if travel == Travel::default() { travel } else { travel.fitted(scale, offset) }
    }
}

impl AnimationObject for Live {
    fn next_frame(&mut self, frame: &mut Frame<'_>) -> FrameState {
        let step = if frame.number() == 0 { Time::ZERO } else { frame.step() };
        let scene = frame.scene();
        let travel = scene.get_mut(self.model).map(|model| self.advance(model, step));
        let travel = travel.filter(|travel| *travel != Travel::default());
        if let Some((travel, from)) = travel.zip(scene.transform(self.model)) {
            scene.set_transform(self.model, travel.carry(&from));
        }
        self.signals.drain(..).for_each(|signal| frame.emit(signal));
        FrameState::Next
    }

    fn length(&self) -> Length {
        Length::Endless
    }

    fn bind(&mut self, scene: &Scene) -> Result<()> {
        scene.require(self.model).map(drop)
    }
}
