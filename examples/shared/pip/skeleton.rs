//! Pip's joints, and a pose of them.

use kinora::prelude::*;

pub const HIPS: usize = 0;
pub const SPINE: usize = 1;
pub const HEAD: usize = 2;
pub const ANTENNA: usize = 3;
pub const EYES: usize = 4;
/// The left limb's first joint, and the right one's. Its other two follow each.
pub const ARMS: [usize; 2] = [5, 8];
pub const LEGS: [usize; 2] = [11, 14];
/// Which way is out along X, on the left and on the right.
pub const SIDES: [f32; 2] = [1.0, -1.0];

/// Each joint's name, its parent and where it is in the model at rest.
pub const JOINTS: [(&str, Option<usize>, [f32; 3]); 17] = [
    ("hips", None, [0.0, 0.56, 0.0]),
    ("spine", Some(HIPS), [0.0, 0.68, 0.0]),
    ("head", Some(SPINE), [0.0, 0.99, 0.0]),
    ("antenna", Some(HEAD), [0.0, 1.53, 0.0]),
    ("eyes", Some(HEAD), [0.0, 1.28, 0.3]),
    ("shoulder.L", Some(SPINE), [0.22, 0.88, 0.0]),
    ("elbow.L", Some(5), [0.29, 0.71, -0.01]),
    ("hand.L", Some(6), [0.34, 0.54, 0.0]),
    ("shoulder.R", Some(SPINE), [-0.22, 0.88, 0.0]),
    ("elbow.R", Some(8), [-0.29, 0.71, -0.01]),
    ("hand.R", Some(9), [-0.34, 0.54, 0.0]),
    ("thigh.L", Some(HIPS), [0.12, 0.54, 0.0]),
    ("knee.L", Some(11), [0.12, 0.33, 0.0]),
    ("foot.L", Some(12), [0.12, 0.12, 0.0]),
    ("thigh.R", Some(HIPS), [-0.12, 0.54, 0.0]),
    ("knee.R", Some(14), [-0.12, 0.33, 0.0]),
    ("foot.R", Some(15), [-0.12, 0.12, 0.0]),
];

/// Where a joint is in the model at rest.
pub fn place(joint: usize) -> Vec3 {
    JOINTS[joint].2.into()
}

/// A joint's placement within its parent at rest.
pub fn rest(joint: usize) -> Transform {
    let position = place(joint) - JOINTS[joint].1.map_or(Vec3::ZERO, place);
    Transform { position, ..Transform::IDENTITY }
}

/// A rotation in degrees. Pitch tips the top forward, yaw turns to the left and roll leans right.
pub fn angles(pitch: f32, yaw: f32, roll: f32) -> Quat {
    Quat::from_rotation_y(yaw.to_radians())
        * Quat::from_rotation_z(roll.to_radians())
        * Quat::from_rotation_x(pitch.to_radians())
}

/// Each joint's placement within its parent.
pub struct Pose(pub [Transform; JOINTS.len()]);

impl Pose {
    pub fn rest() -> Self {
        Self(std::array::from_fn(rest))
    }

    pub fn turn(&mut self, joint: usize, pitch: f32, yaw: f32, roll: f32) {
        self.0[joint].rotation = angles(pitch, yaw, roll);
    }

    /// Swings an arm forward, lifts it outward and bends its elbow, in degrees.
    pub fn arm(&mut self, side: usize, swing: f32, lift: f32, bend: f32) {
        self.turn(ARMS[side], -swing, 0.0, lift * SIDES[side]);
        self.turn(ARMS[side] + 1, -bend, 0.0, 0.0);
    }

    /// Bends a leg to put its ankle `offset` from where it rests, with the toe down by `pitch`
    /// degrees. The hips must be placed first.
    pub fn plant(&mut self, side: usize, offset: Vec3, pitch: f32) {
        let [thigh, knee, foot] = [0, 1, 2].map(|joint| LEGS[side] + joint);
        let hips = self.0[HIPS];
        let ankle = hips.to_affine().inverse().transform_point3(place(foot) + offset);
        let line = ankle - self.0[thigh].position;
        // The two bones are as long as each other, so they make equal angles with that line.
        let splay = (line.length() / place(thigh).distance(place(foot))).min(1.0).acos();
        let upper =
            Quat::from_rotation_arc(Vec3::NEG_Y, line.normalize()) * Quat::from_rotation_x(-splay);
        let lower = Quat::from_rotation_x(2.0 * splay);
        self.0[thigh].rotation = upper;
        self.0[knee].rotation = lower;
        self.0[foot].rotation =
            (hips.rotation * upper * lower).inverse() * angles(pitch, 7.0 * SIDES[side], 0.0);
    }

    /// Closes the eyes by `amount`, in 0..=1.
    pub fn squint(&mut self, amount: f32) {
        self.0[EYES].scale = vec3(1.0 + 0.08 * amount, 1.0 - 0.85 * amount, 1.0);
    }
}
