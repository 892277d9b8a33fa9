//! Root motion: how far a clip carries its character over the ground.

use std::f64::consts::{PI, TAU};

use glam::{Affine3A, DQuat, DVec3, Quat, Vec3};

use super::curve::{Curve, Spot};
use super::data::ModelData;
use super::pose::Locals;
use super::source::Stop;
use crate::math::Transform;
use crate::math::portable::{PortableFloat, PortableInverse, PortableMatrix, PortableVec4};
use crate::time::Time;

/// The joint whose travel moves the whole model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Root {
    pub node: u32,
    /// Whether its height counts too.
    pub climbs: bool,
}

/// A turn about +Y and then a shift, in double precision so that long walks stay true.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Travel {
    pub turn: f64,
    pub shift: DVec3,
}

impl Travel {
    fn turned(&self, vector: DVec3) -> DVec3 {
        if self.turn == 0.0 { vector } else { DQuat::from_rotation_y(self.turn) * vector }
    }

    /// This, and then `next` from where it ends.
    pub fn then(self, next: Self) -> Self {
        Self { turn: self.turn + next.turn, shift: self.shift + self.turned(next.shift) }
    }

    pub fn inverse(self) -> Self {
        let back = Self { turn: -self.turn, shift: DVec3::ZERO };
        Self { shift: -back.turned(self.shift), ..back }
    }

    /// This `count` times over, or undone as many times.
    pub fn repeated(self, count: i64) -> Self {
        let (mut total, mut power) =
            (Self::default(), if count < 0 { self.inverse() } else { self });
        let mut left = count.unsigned_abs();
        while left > 0 {
            if left & 1 == 1 {
                total = total.then(power);
            }
            (power, left) = (power.then(power), left >> 1);
        }
        total
    }

    /// One step of a weighted mean.
    pub fn add(&mut self, other: Self, weight: f32) {
        self.turn += other.turn * f64::from(weight);
        self.shift += other.shift * f64::from(weight);
    }

    /// The same travel, for a model that is resized by `scale` and then moved by `offset`.
    pub fn fitted(self, scale: f32, offset: Vec3) -> Self {
        let offset = offset.as_dvec3();
        Self { shift: self.shift * f64::from(scale) + offset - self.turned(offset), ..self }
    }

    /// Where something that was placed at `start` ends up.
    pub fn carry(&self, start: &Transform) -> Transform {
        let shift = start.rotation.as_dquat() * (self.shift * start.scale.as_dvec3());
        // A mirror reverses the sense of a turn.
        let turn = self.turn * f64::from((start.scale.x * start.scale.z).signum());
        let rotation = match turn {
            0.0 => start.rotation,
            _ => (start.rotation * DQuat::from_rotation_y(turn).as_quat()).portable_normalize(),
        };
        Transform { position: (start.position.as_dvec3() + shift).as_vec3(), rotation, ..*start }
    }
}

impl ModelData {
    fn curve(&self, clip: usize, spot: Spot) -> Option<&Curve> {
        self.clips[clip].curves.iter().find(|curve| curve.spot == spot)
    }

    /// How far `clip` turns `node` about the model's +Y from start to end, in radians.
    pub fn turn_of(&self, clip: usize, node: usize) -> f32 {
        let Some(curve) = self.curve(clip, Spot::Rotation(self.nodes[node].slot)) else {
            return 0.0;
        };
        let parent = self.rest_parent(node).matrix3;
        let up = (parent.portable_inverse() * Vec3::Y).normalize_or(Vec3::Y)
            * parent.portable_determinant().signum();
        let at = |time| DQuat::from_vec4(curve.vector(curve.key_at(time), time));
        let undo = at(Time::ZERO).inverse();
        // Going key by key counts whole turns, which the ends alone would hide.
        let turn = curve.times.iter().fold(0.0, |turn, &time| {
            let change = at(time) * undo;
            let twist = 2.0 * change.xyz().dot(up.as_dvec3()).portable_atan2(change.w);
            // Near upside down, as in a somersault, the least lean would count as a half turn.
            if change.w.portable_hypot(change.xyz().dot(up.as_dvec3())) < 0.5 {
                return turn;
            }
            turn + (twist - turn + PI).rem_euclid(TAU) - PI
        });
        // A cycle whose ends differ by rounding is meant to go straight.
        if turn.abs() < 1e-3 { 0.0 } else { turn as f32 }
    }

    /// How far a clip has carried `root` by `time`. Its turn is spread evenly over the clip, so
    /// that hips which sway do not shake the character's heading.
    pub(super) fn travel(&self, stop: &Stop, root: Root, time: Time) -> Travel {
        let (clip, node) = (stop.clip as usize, root.node as usize);
        let curve = self.curve(clip, Spot::Position(self.nodes[node].slot));
        let ground = |time| {
            let moved = |curve: &Curve| curve.vector(curve.key_at(time), time).truncate().as_vec3();
            let local = curve.map_or(self.nodes[node].rest.position, moved);
            let place = self.rest_parent(node).transform_point3(local);
            if root.climbs { place } else { place.with_y(0.0) }.as_dvec3()
        };
        let turn = f64::from(stop.turn) * f64::from(time.fraction_of(self.clips[clip].duration));
        let spin = Travel { turn, shift: DVec3::ZERO };
        Travel { turn, shift: ground(time) - spin.turned(ground(Time::ZERO)) }
    }

    /// Takes `travel` out of the placement of `node`, so that the clip plays on the spot.
    pub(super) fn subtract(&self, travel: Travel, node: usize, locals: &mut Locals) {
        let (parent, slot, back) =
            (self.rest_parent(node), self.nodes[node].slot, travel.inverse());
        let turn = Quat::from_rotation_y(back.turn as f32);
        let back = Affine3A::from_rotation_translation(turn, back.shift.as_vec3());
        let within_parent = parent.portable_inverse() * back * *parent;
        if within_parent.is_finite() {
            let mut local = locals.transform(slot);
            local.position = within_parent.transform_point3(local.position);
            local.rotation =
                (Quat::from_mat3a(&within_parent.matrix3) * local.rotation).portable_normalize();
            locals.set_transform(slot, &local);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn four_steps_with_a_right_turn_walk_a_square() {
        let side = Travel { turn: PI / 2.0, shift: DVec3::Z };
        let corners = [(1, [0., 0., 1.]), (2, [1., 0., 1.]), (4, [0.; 3]), (-1, [1., 0., 0.])];
        for (count, corner) in corners {
            assert!(side.repeated(count).shift.abs_diff_eq(corner.into(), 1e-12), "{count}");
        }
    }

    #[test]
    fn travel_follows_the_heading_and_size_of_what_it_carries() {
        let rotation = Quat::from_rotation_y(PI as f32 / 2.0);
        let start = Transform { position: Vec3::Y, rotation, scale: Vec3::splat(2.0) };
        let end = Travel { turn: 0.0, shift: DVec3::Z }.fitted(3.0, Vec3::ONE).carry(&start);
        assert!(end.position.abs_diff_eq(Vec3::new(6.0, 1.0, 0.0), 1e-5));
    }
}
