//! Pip's clips, each a function from time to a pose that is sampled into keys.

use std::f32::consts::{PI, TAU};

use kinora::prelude::*;

use super::skeleton::*;

const KEYS_A_SECOND: f32 = 60.0;

/// One way of going. The left foot lands at the start of its cycle and the right one half-way, so
/// that any two blend in step.
#[derive(Clone, Copy)]
pub struct Gait {
    pub seconds: f32,
    pub speed: f32,
    /// The part of the cycle that each foot spends on the ground.
    stance: f32,
    /// 0 for a stroll, 1 for a sprint.
    effort: f32,
}

pub const WALK: Gait = Gait { seconds: 0.8, speed: 0.8, stance: 0.56, effort: 0.0 };
pub const RUN: Gait = Gait { seconds: 0.5, speed: 2.4, stance: 0.32, effort: 1.0 };

pub fn clips(travels: bool) -> [Clip; 5] {
    let going = |name, gait: Gait| {
        record(name, gait.seconds, |time| {
            let mut pose = stride(gait, time / gait.seconds);
            pose.0[HIPS].position.z += if travels { gait.speed * time } else { 0.0 };
            pose
        })
    };
    [
        record("idle", 2.4, idle),
        going("walk", WALK),
        going("run", RUN),
        record("wave", 2.0, wave),
        record("fall", 1.5, fall),
    ]
}

fn record(name: &str, seconds: f32, pose: impl Fn(f32) -> Pose) -> Clip {
    let times =
        (0..=(seconds * KEYS_A_SECOND).round() as u32).map(|key| key as f32 / KEYS_A_SECOND);
    let poses: Vec<_> = times.map(|time| (time, pose(time))).collect();
    let keys = |joint: usize| poses.iter().map(move |(time, pose)| (*time, pose.0[joint]));
    let clip = Clip::new(name)
        .position(HIPS, Channel::linear(keys(HIPS).map(|(time, at)| (time, at.position))))
        .scale(EYES, Channel::linear(keys(EYES).map(|(time, at)| (time, at.scale))));
    (0..JOINTS.len()).fold(clip, |clip, joint| {
        clip.rotation(joint, Channel::linear(keys(joint).map(|(time, at)| (time, at.rotation))))
    })
}

/// A sine wave with a period of 1.
fn swing(phase: f32) -> f32 {
    (phase * TAU).sin()
}

/// Rises smoothly from 0 at `start` to 1 at `end`.
fn rise(time: f32, start: f32, end: f32) -> f32 {
    let t = ((time - start) / (end - start)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Rises from 0 at `start` to 1, and is back to 0 at `end`.
fn bump(time: f32, start: f32, end: f32) -> f32 {
    let middle = (start + end) / 2.0;
    rise(time, start, middle) - rise(time, middle, end)
}

/// Standing with soft knees, `sway` to the left and `dip` lower than usual.
fn stand(sway: f32, dip: f32) -> Pose {
    let mut pose = Pose::rest();
    pose.0[HIPS].position += vec3(sway, -0.012 - dip, 0.0);
    pose.turn(HIPS, 0.0, 0.0, sway * 60.0);
    for (side, out) in SIDES.into_iter().enumerate() {
        pose.plant(side, Vec3::X * 0.015 * out, 0.0);
        pose.arm(side, 0.0, 2.0, 14.0);
    }
    pose
}

fn idle(time: f32) -> Pose {
    let phase = time / 2.4;
    let breath = |lag: f32| swing(2.0 * phase - lag);
    let mut pose = stand(0.012 * swing(phase), 0.008 * (1.0 - breath(0.0)));
    pose.turn(SPINE, -1.5 * breath(0.1), 0.0, -1.5 * swing(phase));
    pose.turn(HEAD, 1.5 * breath(0.25), 7.0 * swing(phase), 2.5 * swing(phase - 0.1));
    pose.turn(ANTENNA, 5.0 * breath(0.45), 0.0, 7.0 * swing(phase - 0.3));
    (0..2).for_each(|side| pose.arm(side, 0.0, 3.0 + 2.5 * breath(0.2), 14.0 + 3.0 * breath(0.3)));
    pose.squint(bump(time, 1.5, 1.7));
    pose
}

fn stride(gait: Gait, phase: f32) -> Pose {
    let by_effort =
        |strolling: f32, sprinting: f32| strolling + (sprinting - strolling) * gait.effort;
    // A walker is highest over the planted foot, and a runner lowest.
    let bounce = |lag: f32| swing(2.0 * phase + 0.25 - gait.stance - lag) * by_effort(1.0, -1.0);
    let left_back = |lag: f32| -swing(phase + 0.25 + by_effort(0.0, 0.08) - lag);
    let lean = swing(phase + 0.25 - gait.stance / 2.0);

    let mut pose = Pose::rest();
    let height = by_effort(-0.032, -0.056) + by_effort(0.02, 0.035) * bounce(0.0);
    pose.0[HIPS].position += vec3(by_effort(0.018, 0.008) * lean, height, 0.0);
    pose.turn(HIPS, by_effort(2.0, 9.0), 8.0 * left_back(0.0), 3.0 * lean);
    pose.turn(SPINE, by_effort(1.0, 8.0), by_effort(-14.0, -20.0) * left_back(0.0), -4.0 * lean);
    pose.turn(
        HEAD,
        by_effort(-3.0, -11.0) - 2.0 * bounce(0.2),
        by_effort(5.0, 10.0) * left_back(0.0),
        2.0 * lean,
    );
    pose.turn(
        ANTENNA,
        by_effort(-5.0, -24.0) + by_effort(8.0, 14.0) * bounce(0.4),
        0.0,
        6.0 * left_back(0.2),
    );

    let reach = gait.speed * gait.seconds * gait.stance / 2.0;
    for (side, out) in SIDES.into_iter().enumerate() {
        let own = (phase + side as f32 / 2.0).fract();
        let (mut ahead, mut lift, mut pitch) = (reach * (1.0 - 2.0 * own / gait.stance), 0.0, 0.0);
        if own > gait.stance {
            // The foot leaves and meets the ground at the ground's own speed.
            let t = (own - gait.stance) / (1.0 - gait.stance);
            let slip = 2.0 * reach * (1.0 - gait.stance) / gait.stance;
            ahead =
                reach * (2.0 * rise(t, 0.0, 1.0) - 1.0) - slip * t * (1.0 - t) * (1.0 - 2.0 * t);
            lift = by_effort(0.09, 0.22) * (PI * t.powf(0.8)).sin().max(0.0);
            pitch = by_effort(30.0, 75.0) * bump(t, 0.0, 0.65) - 18.0 * bump(t, 0.55, 1.0);
        }
        pose.plant(side, vec3(0.0, lift, ahead), pitch);
        let forward = |lag| left_back(lag) * out;
        let bend = by_effort(22.0, 80.0) + 14.0 * forward(0.08);
        pose.arm(side, by_effort(30.0, 55.0) * forward(0.02) - by_effort(0.0, 12.0), 6.0, bend);
    }
    pose
}

fn wave(time: f32) -> Pose {
    let up = rise(time, 0.0, 0.4) - rise(time, 1.55, 2.0);
    let flap = |lag: f32| up * swing((time - 0.3) * 2.4 - lag);
    let mut pose = stand(0.025 * up, 0.008 + 0.006 * flap(0.2));
    pose.turn(SPINE, -2.0 * up, 6.0 * up, -9.0 * up);
    pose.turn(HEAD, -4.0 * up, -4.0 * up, -7.0 * up + 1.5 * flap(0.2));
    pose.turn(ANTENNA, 0.0, 0.0, 14.0 * flap(0.45));
    let arm = ARMS[1];
    pose.turn(arm, -22.0 * up, 0.0, -2.0 - 70.0 * up + 5.0 * flap(-0.1));
    pose.turn(arm + 1, -14.0, 0.0, -42.0 * up + 24.0 * flap(0.0));
    pose.turn(arm + 2, 0.0, 0.0, 20.0 * flap(0.12));
    pose.squint(0.55 * up);
    pose
}

/// Crouches, leaps with its knees tucked, and lands.
pub fn jump() -> Clip {
    record("jump", 1.0, |time| {
        let flight = ((time - 0.15) / 0.6).clamp(0.0, 1.0);
        let height = 2.6 * flight * (1.0 - flight);
        let (crouch, tuck) = (bump(time, 0.0, 0.2) + bump(time, 0.7, 1.0), bump(time, 0.2, 0.75));
        let mut pose = stand(0.0, 0.008 + 0.11 * crouch - height);
        pose.turn(SPINE, 16.0 * crouch - 6.0 * tuck, 0.0, 0.0);
        for (side, out) in SIDES.into_iter().enumerate() {
            pose.plant(
                side,
                vec3(0.015 * out, height + 0.14 * tuck, 0.07 * out * tuck),
                25.0 * tuck,
            );
            pose.arm(side, 20.0 * tuck - 35.0 * crouch, 2.0 + 65.0 * tuck, 14.0 + 30.0 * tuck);
        }
        pose
    })
}

/// Slips, lands on its back and lies still. Played backward, it gets up.
fn fall(time: f32) -> Pose {
    const LANDS: f32 = 0.7;
    let tipped = ((time - 0.2) / (LANDS - 0.2)).clamp(0.0, 1.0);
    let since = (time - LANDS).max(0.0);
    let settling = 1.0 - rise(time, 1.2, 1.5);
    let wobble = |hertz: f32| swing(since * hertz) * (-5.0 * since).exp() * settling;
    let (startled, flying) =
        (rise(time, 0.0, 0.25), rise(time, 0.15, 0.5) - rise(time, 0.72, 1.05));
    let down = rise(time, 0.25, LANDS);

    let mut pose = stand(0.0, 0.008 + 0.05 * bump(time, 0.0, 0.4));
    let height = 0.85 * tipped * (1.0 - tipped) - 0.37 * tipped * tipped + 0.09 * wobble(2.0).abs();
    pose.0[HIPS].position += vec3(0.0, height, -0.1 * tipped);
    pose.turn(HIPS, -80.0 * down, 0.0, 0.0);
    pose.turn(SPINE, -10.0 * bump(time, 0.0, 0.6) + 8.0 * wobble(2.0), 0.0, 0.0);
    pose.turn(HEAD, 14.0 * flying, 20.0 * rise(time, 0.9, 1.4), 0.0);
    pose.turn(ANTENNA, 35.0 * bump(time, 0.2, 0.8) - 55.0 * wobble(4.0), 0.0, 0.0);
    for (side, out) in SIDES.into_iter().enumerate() {
        let flail = bump(time, 0.0, 0.9) * swing(time * 4.0 + side as f32 / 2.0);
        pose.arm(
            side,
            55.0 * flying + 35.0 * flail - 25.0 * down,
            2.0 + 55.0 * startled,
            14.0 + 20.0 * flying,
        );
        let kicked = [
            angles(-(42.0 + 16.0 * out) * flying - 2.0, 0.0, 12.0 * out),
            angles(6.0 + 25.0 * flying, 0.0, 0.0),
            angles(0.0, 22.0 * out, 0.0),
        ];
        for (joint, kicked) in pose.0[LEGS[side]..].iter_mut().zip(kicked) {
            joint.rotation = joint.rotation.slerp(kicked, rise(time, 0.18, 0.4));
        }
    }
    pose.squint(rise(time, LANDS - 0.05, LANDS + 0.05) - 0.3 * bump(time, 0.0, 0.7));
    pose
}
