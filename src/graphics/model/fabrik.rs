//! Places for the joints of a long chain, by FABRIK: forward and backward reaching IK.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::constraint::arc;
use crate::math::portable::{PortableFloat, PortableQuat};

const MOST_ROUNDS: usize = 256;

/// Moves the `joints` after the first so that the last lands on `target`, or points at it, and
/// the distances between them stay. The chain bows towards `pole`, or else as it does already.
///
/// Each joint comes with room for the length of the bone that leads to it.
pub(super) fn fabrik(joints: &mut [(Vec3, f32)], target: Vec3, pole: Option<Vec3>) {
    let (top, last) = (joints[0].0, joints.len() - 1);
    for index in 1..=last {
        joints[index].1 = joints[index].0.distance(joints[index - 1].0);
    }
    let length: f32 = joints[1..].iter().map(|joint| joint.1).sum();
    let (span, distance) = (joints[last].0 - top, top.distance(target));
    let aim = (target - top).normalize_or(span.normalize_or(Vec3::Y));
    if distance >= length || last == 1 {
        (1..=last).for_each(|at| joints[at].0 = joints[at - 1].0 + aim * joints[at].1);
        return;
    }

    // Swinging the whole chain first keeps its shape. A straight chain cannot shorten along its own
    // line, so it starts with a bow as deep as it needs to shorten.
    let swing = arc(span, aim).unwrap_or(Quat::IDENTITY);
    joints.iter_mut().for_each(|joint| joint.0 = top + swing.rotate(joint.0 - top));
    let own: Vec3 = joints.iter().map(|joint| (joint.0 - top).reject_from_normalized(aim)).sum();
    let side = pole.unwrap_or(own + swing.rotate(Vec3::Z) * length * 1e-3);
    let side = side.reject_from_normalized(aim).normalize_or(aim.any_orthonormal_vector());
    let depth = (span.length_squared() - distance * distance).max(0.0).sqrt() * 0.4;
    let shrink = (distance / span.length()).min(1.0);
    let mut along = 0.0;
    for (place, bone) in &mut joints[1..] {
        along += *bone;
        *place += side * depth * (PI * along / length).portable_sin();
        *place -= aim * (*place - top).dot(aim) * (1.0 - shrink);
    }

    let towards = |from: Vec3, to: Vec3, bone: f32| from + (to - from).normalize_or(side) * bone;
    for _ in 0..MOST_ROUNDS {
        joints[last].0 = target;
        for at in (1..last).rev() {
            joints[at].0 = towards(joints[at + 1].0, joints[at].0, joints[at + 1].1);
        }
        for at in 1..=last {
            joints[at].0 = towards(joints[at - 1].0, joints[at].0, joints[at].1);
        }
        if joints[last].0.distance(target) <= length * 2e-6 {
            break;
        }
    }
}
