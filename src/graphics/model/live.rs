//! What a live character has been told to do, and doing it.

use glam::{Quat, Vec2, Vec3};

use super::Model;
use super::data::ModelData;
use super::overlay::Overlay;
use super::playback::eased;
use super::track::{Ends, Track};
use super::travel::Travel;
use crate::error::Result;
use crate::event::Signal;
use crate::math::portable::PortableVec4;
use crate::math::{Angle, Transform, radians};
use crate::time::Time;

/// A clip to start.
#[derive(Clone, Debug)]
pub(crate) enum Order {
    Body {
        track: Track,
        fade: Time,
        /// Whether it takes the parameter of the track before it.
        keeps_parameter: bool,
        done: Option<Signal>,
    },
    Overlay(Overlay),
}

#[derive(Clone, Debug)]
pub(crate) struct Orders {
    pub time_scale: f32,
    /// Whether the character's own stepper has ever run.
    pub is_driven: bool,
    queue: Vec<Order>,
    /// What the whole-body clip sends when it has played to its end.
    done: Option<Signal>,
    /// The whole-body track that a motion has taken the place of.
    pub(super) interrupted: Option<Track>,
    /// Root motion that the game has yet to take, if it takes it itself.
    untaken: Option<Travel>,
}

impl Default for Orders {
    fn default() -> Self {
        Self::NONE
    }
}

impl Orders {
    pub(super) const NONE: Self = Self {
        time_scale: 1.0,
        is_driven: false,
        queue: Vec::new(),
        done: None,
        interrupted: None,
        untaken: None,
    };

    pub(super) fn forget_clips(&mut self) {
        self.queue.clear();
        (self.done, self.interrupted) = (None, None);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&self.queue[..])
    }
}

/// A clip that is playing on a [`Model`]. In a blend, it is the one with the greatest share.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActiveClip {
    /// Its index among the model's clips.
    pub clip: usize,
    /// The time in it.
    pub time: Time,
    /// How many passes it has played: up to 1 if it plays once, and on from there in a loop.
    pub progress: f32,
    /// How much it counts in the pose now, with its fade.
    pub weight: f32,
    /// Whether it plays once, and has reached its end.
    pub is_finished: bool,
    /// Whether it has been released or replaced, and is fading out.
    pub is_leaving: bool,
}

impl ActiveClip {
    fn new(data: &ModelData, track: &Track, weight: f32, is_leaving: bool) -> Self {
        let ((clip, time), progress) = (track.position(data), track.passes(data));
        let is_finished = !track.looping && progress >= 1.0;
        Self { clip, time, progress: progress as f32, weight, is_finished, is_leaving }
    }
}

/// The way that root motion would have moved a model's node.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RootStep {
    /// In the coordinates of the node's parent.
    pub shift: Vec3,
    /// About the node's own +Y.
    pub turn: Angle,
}

impl RootStep {
    /// Where the whole step takes something that is at `from`.
    pub fn applied_to(self, from: Transform) -> Transform {
        let rotation =
            (from.rotation * Quat::from_rotation_y(self.turn.as_radians())).portable_normalize();
        Transform { position: from.position + self.shift, rotation, ..from }
    }
}

impl Model {
    /// Leaves the root motion of its live clips to the game, which has walls to mind. The node
    /// stays where it is, and [`take_root_step`](crate::scene::Handle::take_root_step) gives the
    /// way that it would have gone.
    #[must_use]
    pub fn with_manual_root_motion(mut self) -> Self {
        self.adjust().1.orders.untaken.get_or_insert_default();
        self
    }

    /// The clip that plays on the whole body. In a cross-fade it is the one being faded to.
    pub fn body_clip(&self) -> Option<ActiveClip> {
        let (track, share) = self.playback.shares().last()?;
        Some(ActiveClip::new(&self.data, track, share, false))
    }

    /// The overlays that are playing, from the lowest up.
    pub fn overlays(&self) -> impl Iterator<Item = ActiveClip> {
        self.all_overlays().iter().map(|overlay| {
            let weight = overlay.weight * eased(overlay.level);
            ActiveClip::new(&self.data, &overlay.track, weight, overlay.leaving)
        })
    }

    /// How many clips are [queued](crate::animation::ClipMotion::queue) and have yet to start.
    pub fn queued(&self) -> usize {
        self.orders().queue.len()
    }

    pub(crate) fn all_overlays(&self) -> &[Overlay] {
        self.adjustments.as_ref().map_or(&[], |own| &own.overlays)
    }

    pub(crate) fn orders(&self) -> &Orders {
        static NONE: Orders = Orders::NONE;
        self.adjustments.as_ref().map_or(&NONE, |own| &own.orders)
    }

    /// The whole-body track that live orders concern, even while a motion shows another.
    pub(crate) fn live_track(&self) -> Option<&Track> {
        self.orders().interrupted.as_ref().or(self.playback.current.as_ref())
    }

    pub(crate) fn live_track_mut(&mut self) -> Option<&mut Track> {
        self.invalidate();
        let interrupted = self.adjustments.as_mut().and_then(|own| own.orders.interrupted.as_mut());
        interrupted.or(self.playback.current.as_mut())
    }

    /// Sets the live track aside, since a motion is about to pose the whole body.
    #[inline]
    pub(crate) fn interrupt(&mut self) {
        if self.playback.live {
            let track = self.playback.current.clone();
            self.adjust().1.orders.interrupted = track;
        }
    }

    /// The root motion since the last call, for a node that is placed at `from`. It is `None` unless
    /// the game takes root motion itself.
    pub(crate) fn take_root_step(&mut self, from: &Transform) -> Option<RootStep> {
        let travel = std::mem::take(self.adjustments.as_mut()?.orders.untaken.as_mut()?);
        let shift = travel.carry(&Transform { position: Vec3::ZERO, ..*from }).position;
        let mirror = (from.scale.x * from.scale.z).signum();
        Some(RootStep { shift, turn: radians(travel.turn as f32 * mirror) })
    }

    /// Starts a clip now, and forgets those that were queued for its place. Without `restart`, one
    /// that is playing already may go on from where it is.
    pub(crate) fn start(&mut self, order: Order, restart: bool) {
        let goes_on = |now: &Track, next: &Track| {
            !restart && now.looping && next.looping && now.source == next.source
        };
        let repeated = match &order {
            Order::Body { track, .. } => self.live_track().is_some_and(|now| goes_on(now, track)),
            Order::Overlay(new) => (self.all_overlays().iter())
                .any(|old| old.is(new) && goes_on(&old.track, &new.track)),
        };
        if let Some(own) = self.adjustments.as_mut().filter(|_| !repeated) {
            own.orders.queue.retain(|queued| !queued.shares_place(&order));
        }
        self.obey(order, restart);
    }

    /// Starts a clip when those before it in its place have played.
    pub(crate) fn queue(&mut self, order: Order) {
        let vacant = matches!(order, Order::Body { .. }) && self.live_track().is_none();
        if vacant { self.obey(order, true) } else { self.adjust().1.orders.queue.push(order) }
    }

    /// Fades out the overlays that are `chosen`, over `fade` or else their own.
    pub(crate) fn release(&mut self, fade: Option<Time>, chosen: impl Fn(&Overlay) -> bool) {
        let own = self.adjust().1;
        for overlay in own.overlays.iter_mut().filter(|overlay| chosen(overlay)) {
            (overlay.leaving, overlay.covered) = (true, None);
            overlay.fade = fade.unwrap_or(overlay.fade);
        }
        own.orders.queue.retain(|order| !matches!(order, Order::Overlay(one) if chosen(one)));
    }

    fn obey(&mut self, order: Order, restart: bool) {
        match order {
            Order::Overlay(overlay) => self.start_overlay(overlay, restart),
            Order::Body { mut track, fade, keeps_parameter, done } => {
                if keeps_parameter {
                    track.parameter = self.live_track().map_or(Vec2::ZERO, |now| now.parameter);
                }
                self.yield_to(&track.source);
                if done.is_some() || self.adjustments.is_some() {
                    let orders = &mut self.adjust().1.orders;
                    (orders.done, orders.interrupted) = (done, None);
                }
                let (data, playback) = self.playback_mut();
                playback.fade_to(data, track, fade, !restart);
                playback.live = true;
            }
        }
    }

    fn start_overlay(&mut self, mut overlay: Overlay, restart: bool) {
        let (_, adjustments) = self.adjust();
        let (fade, fades) = (overlay.fade, overlay.fade > Time::ZERO);
        (overlay.live, overlay.level) = (true, if fades { 0.0 } else { 1.0 });
        for other in adjustments.overlays.iter_mut().filter(|other| other.live && !other.replaced) {
            if other.is(&overlay) && restart && fades {
                // The old play stays beneath the new one, so that the body never shows through.
                (other.replaced, other.leaving, other.fade) = (true, true, fade);
                other.covered = (!other.additive && other.weight >= 1.0).then_some(fade);
            } else if other.is(&overlay) {
                // Going back to its start would jump, unless it is meant to.
                if !restart && (overlay.track.looping || fades) {
                    overlay.track.cursor = other.track.cursor;
                    overlay.track.unsynced_cursor = other.track.unsynced_cursor;
                    overlay.starting = other.starting;
                }
                overlay.level = overlay.level.max(other.level);
            } else if !other.additive && other.mask.is_some() && other.shares_place(&overlay) {
                (other.leaving, other.fade) = (true, fade);
            }
        }
        adjustments.put_overlay(overlay);
    }

    /// Begins a frame of the character's own stepper. It goes back to the live track, once the
    /// motion that interrupted that has stopped.
    pub(crate) fn begin_frame(&mut self) {
        if !self.orders().is_driven {
            self.adjust().1.orders.is_driven = true;
        }
        if self.playback.live || std::mem::take(&mut self.playback.written) {
            return;
        }
        if let Some(track) = self.adjustments.as_mut().and_then(|own| own.orders.interrupted.take())
        {
            self.yield_to(&track.source);
            let (data, playback) = self.playback_mut();
            playback.fade_to(data, track, playback.fade(), true);
            (playback.live, playback.starting) = (true, false);
        }
    }

    /// Plays its live clips on for `step`, and gives the way that its node is to go.
    pub(crate) fn advance(&mut self, step: Time, signals: &mut Vec<Signal>) -> Result<Travel> {
        let scale = self.orders().time_scale;
        let step = if scale == 1.0 { step } else { step.scaled(scale.into()) };
        let mut travel = self.advance_body(step, signals)?;
        self.advance_overlays(step, signals)?;
        if travel != Travel::default() {
            let (scale, offset) = self.fitted();
            travel = travel.fitted(scale, offset);
        }
        if let Some(untaken) = self.adjustments.as_mut().and_then(|own| own.orders.untaken.as_mut())
        {
            *untaken = untaken.then(std::mem::take(&mut travel));
        }
        Ok(travel)
    }

    fn advance_body(&mut self, mut left: Time, signals: &mut Vec<Signal>) -> Result<Travel> {
        let mut travel = Travel::default();
        while let Some(before) = self.playback.current.clone().filter(|_| self.playback.live) {
            let is_body = |order: &Order| matches!(order, Order::Body { .. });
            let next = self.orders().queue.iter().position(is_body);
            let wait = next.and_then(|_| before.remaining_in_pass(&self.data));
            let wait = wait.filter(|&wait| wait <= left);
            let (data, playback) = self.playback_mut();
            travel = travel.then(playback.advance(data, wait.unwrap_or(left)));
            let ends =
                Ends { starts: std::mem::take(&mut playback.starting), stops: wait.is_some() };
            let Some(track) = &playback.current else { break };
            track.markers_since(data, &before, ends, |_, signal| signals.push(signal.clone()))?;
            let finished = !track.looping && (wait.is_some() || track.passes(data) >= 1.0);
            if let Some(own) = self.adjustments.as_mut().filter(|_| finished) {
                signals.extend(own.orders.done.take());
            }
            let Some((next, wait)) = next.zip(wait) else { break };
            let order = self.adjust().1.orders.queue.remove(next);
            self.obey(order, false);
            left -= wait;
        }
        Ok(travel)
    }

    fn advance_overlays(&mut self, step: Time, signals: &mut Vec<Signal>) -> Result<()> {
        self.start_queued_overlays(step);
        if !self.all_overlays().iter().any(|overlay| overlay.live) {
            return Ok(());
        }
        let (data, adjustments) = self.adjust();
        let mut result = Ok(());
        adjustments.overlays.retain_mut(|overlay| {
            if !overlay.live {
                return true;
            }
            let (before, heard) = (overlay.track.clone(), !overlay.leaving);
            let stays = overlay.advance(data, step);
            if heard && result.is_ok() {
                let ends = Ends { starts: std::mem::take(&mut overlay.starting), stops: false };
                let hear = |_, signal: &Signal| signals.push(signal.clone());
                result = overlay.track.markers_since(data, &before, ends, hear);
                if overlay.track.remaining(data) == Some(Time::ZERO) {
                    signals.extend(overlay.done.take());
                }
            }
            stays
        });
        result
    }

    /// Starts each queued overlay whose place is free, or will be by the end of its fade or of
    /// this `step`.
    fn start_queued_overlays(&mut self, step: Time) {
        let mut index = 0;
        while let Some((earlier, [order, ..])) = self.orders().queue.split_at_checked(index) {
            index += 1;
            let Order::Overlay(next) = order else { continue };
            let in_the_way = |old: &Overlay| {
                let left = old.track.remaining_in_pass(&self.data);
                let ends_soon = left.is_some_and(|left| left <= next.fade || left < step)
                    || old.track.looping && left == Some(step);
                old.live && !old.leaving && !old.replaced && old.shares_place(next) && !ends_soon
            };
            if earlier.iter().any(|one| one.shares_place(order))
                || self.all_overlays().iter().any(in_the_way)
            {
                continue;
            }
            let (next, (_, own)) = (next.clone(), self.adjust());
            for old in own.overlays.iter_mut().filter(|old| old.live && old.shares_place(&next)) {
                old.replaced = true;
                if old.track.looping || old.hold {
                    (old.leaving, old.fade) = (true, next.fade);
                }
            }
            index -= 1;
            own.orders.queue.remove(index);
            self.start_overlay(next, true);
        }
    }
}

impl Order {
    /// Whether both are for the whole body, or both for the same overlaid joints.
    fn shares_place(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Body { .. }, Self::Body { .. }) => true,
            (Self::Overlay(one), Self::Overlay(other)) => one.shares_place(other),
            _ => false,
        }
    }
}
