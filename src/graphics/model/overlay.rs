//! A track that plays over the whole-body playback.

use std::cmp::Reverse;
use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use super::curve::{Curve, Owner, Spot, Target};
use super::data::ModelData;
use super::playback::eased;
use super::pose::Locals;
use super::track::Track;
use crate::event::Signal;
use crate::math::portable::{PortableFloat, PortableQuat, PortableVec4};
use crate::time::Time;

#[derive(Clone, Debug)]
pub(crate) struct Overlay {
    pub track: Track,
    /// For each slot, whether the overlay reaches it. Without one it reaches all.
    pub mask: Option<Arc<[bool]>>,
    /// Whether it adds its change from its first frame, rather than replacing the pose.
    pub additive: bool,
    pub weight: f32,
    /// How far it has faded in, in 0..=1.
    pub level: f32,
    pub fade: Time,
    /// Whether it stays when its clip ends.
    pub hold: bool,
    /// Whether the character's own stepper moves it on. Otherwise a motion does.
    pub live: bool,
    /// Whether it has yet to take its first step.
    pub starting: bool,
    /// Whether it has been told to fade out.
    pub leaving: bool,
    /// Whether a later play has taken its place, so that it only runs out beneath that one.
    pub replaced: bool,
    /// How much longer it stays, if another is fading in over it.
    pub covered: Option<Time>,
    /// What it sends when it has played to its end.
    pub done: Option<Signal>,
}

impl Overlay {
    /// Overlays apply in this order, which does not depend on how the frame was reached: the
    /// additive ones last, and a narrower mask over a wider one.
    pub fn rank(&self) -> impl Ord + use<> {
        let reach = self.mask.as_ref().map(|mask| mask.iter().filter(|&&inside| inside).count());
        let clip = self.track.source.stops()[0].clip;
        (self.additive, Reverse(reach.unwrap_or(usize::MAX)), clip, self.mask.clone())
    }

    /// Whether `other` is this one played again.
    pub fn is(&self, other: &Self) -> bool {
        !self.replaced && self.track.source == other.track.source && self.shares_place(other)
    }

    /// Whether both change the same joints in the same way.
    pub fn shares_place(&self, other: &Self) -> bool {
        (self.additive, &self.mask) == (other.additive, &other.mask)
    }

    /// Plays on for `step`, and says whether it is still there.
    pub fn advance(&mut self, data: &ModelData, step: Time) -> bool {
        self.track.advance(data, step);
        if let Some(left) = &mut self.covered {
            *left -= step;
            return *left > Time::ZERO;
        }
        let change = step.fraction_of(self.fade);
        self.level = (self.level + if self.leaving { -change } else { change }).clamp(0.0, 1.0);
        if let Some(remaining) = self.track.remaining(data).filter(|_| !self.hold) {
            self.level = self.level.min(remaining.fraction_of(self.fade));
            self.leaving |= remaining == Time::ZERO;
            return remaining > Time::ZERO && (self.level > 0.0 || !self.leaving);
        }
        self.level > 0.0 || !self.leaving
    }

    fn reaches(&self, data: &ModelData, curve: &Curve) -> bool {
        let Some(mask) = &self.mask else { return true };
        match curve.target {
            Target::Position(node)
            | Target::Rotation(node)
            | Target::Scale(node)
            | Target::Values(Owner::Morph(node) | Owner::Visibility(node), _) => {
                mask[data.nodes[node].slot]
            }
            Target::Values(..) => false,
        }
    }

    /// Changes the properties that its clips animate within its mask.
    pub(super) fn apply(&self, data: &ModelData, locals: &mut Locals) {
        let strength = self.weight * eased(self.level);
        let mut later = strength;
        self.track.samples(data, |sample| {
            let share = strength * sample.weight;
            later -= share;
            // A clip that is mixed in later thins out this one, which makes up for that.
            let thinned = share / (1.0 - later).max(f32::MIN_POSITIVE);
            let clip = &data.clips[sample.stop.clip as usize];
            for curve in clip.curves.iter().filter(|curve| self.reaches(data, curve)) {
                curve.sample(sample.time, |spot, value| {
                    let under = locals.get(spot);
                    let result = match self.additive {
                        // A pose has no first frame to differ from.
                        true if clip.duration == Time::ZERO => {
                            add(spot, under, data.rest.get(spot), value, share)
                        }
                        true => add(spot, under, curve.value(spot, Time::ZERO), value, share),
                        false => mix(spot, under, value, thinned, data.rest.get(spot)),
                    };
                    locals.set(spot, result);
                });
            }
        });
    }
}

/// The short way between two rotations changes sides as they pass 180° apart. A joint's way past
/// its rest pose does not, so that is taken unless the joint is turned nearly right round.
fn mix(spot: Spot, from: Vec4, to: Vec4, t: f32, rest: Vec4) -> Vec4 {
    /// The cosine of half of 150°.
    const TURNED_ROUND: f32 = 0.2588;
    if !matches!(spot, Spot::Rotation(_)) {
        return from.lerp(to, t);
    }
    let (from_rest, to_rest) = (from.portable_dot(rest), to.portable_dot(rest));
    let to = to * (from_rest * to_rest).signum();
    if from.portable_dot(to) >= 0.0 || from_rest.abs().min(to_rest.abs()) < TURNED_ROUND {
        return Quat::from_vec4(from)
            .portable_slerp(Quat::from_vec4(to), t)
            .portable_normalize()
            .into();
    }
    let angle = from.portable_dot(to).portable_acos();
    (from * (angle * (1.0 - t)).portable_sin() + to * (angle * t).portable_sin())
        .portable_normalize()
}

/// `under`, changed by `t` times the change from `reference` to `value`.
fn add(spot: Spot, under: Vec4, reference: Vec4, value: Vec4, t: f32) -> Vec4 {
    match spot {
        Spot::Rotation(_) => {
            let change = Quat::from_vec4(reference).inverse() * Quat::from_vec4(value);
            let change = if change.w < 0.0 { -change } else { change };
            let change = Quat::from_scaled_axis(change.to_scaled_axis() * t);
            (Quat::from_vec4(under) * change).portable_normalize().into()
        }
        Spot::Scale(_) => {
            let ratio =
                (value / reference).truncate().map(|one| if one.is_finite() { one } else { 1.0 });
            under * Vec3::ONE.lerp(ratio, t).extend(0.0)
        }
        Spot::Position(_) | Spot::Value(_) => under + (value - reference) * t,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mix_keeps_its_way_as_two_rotations_pass_half_a_turn_apart() {
        let turn = |degrees: f32| Vec4::from(Quat::from_rotation_z(degrees.to_radians()));
        let halfway = |from, to| mix(Spot::Rotation(0), turn(from), -turn(to), 0.5, Vec4::W);
        for (from, to, expected) in [(-90.0, 80.0, -5.0), (-90.0, 100.0, 5.0), (170., -170., 180.)]
        {
            assert!(halfway(from, to).dot(turn(expected)).abs() > 0.999_999, "{from} to {to}");
        }
    }

    #[test]
    fn changes_add_by_sum_product_and_composition() {
        let [one, two, six] = [1.0, 2.0, 6.0].map(Vec4::splat);
        assert_eq!(add(Spot::Position(0), one, two, six, 0.5).x, 3.0);
        assert_eq!(add(Spot::Scale(0), two, two, six, 0.5).x, 4.0);
        assert_eq!(add(Spot::Scale(0), two, Vec4::ZERO, six, 1.0).x, 2.0);
        let turn = |angle| Vec4::from(Quat::from_rotation_x(angle));
        let sum = add(Spot::Rotation(0), turn(0.5), turn(1.0), -turn(2.0), 0.5);
        assert!(sum.abs_diff_eq(turn(1.0), 1e-6));
    }
}
