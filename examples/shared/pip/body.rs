//! Pip's shape: rounded blocks that follow one joint each, and hoses that bend between two.

use std::f32::consts::{PI, TAU};

use kinora::draw::Influences;
use kinora::prelude::*;

use super::skeleton::*;

const SHELL: Color = Color::hex(0xfff4e2);
const RUBBER: Color = Color::hex(0x39435f);
const SCREEN: Color = Color::hex(0x161d33);
const GLOW: Color = Color::hex(0x7df3ff);
const BULB: Color = Color::hex(0xffc83d);

/// A mesh under construction, and a factor on the number of steps that its curves take.
struct Clay(MeshData, f32);

impl Clay {
    fn new(detail: f32) -> Self {
        let mut data = MeshData::default();
        data.influences.push(Vec::new());
        Self(data, detail)
    }

    /// Adds a surface from `vertex(along in 0..=1, angle around)`, which gives a position, a
    /// normal and the joints that move it. It must go around anticlockwise, seen from its far end.
    fn sweep(
        &mut self,
        rings: u32,
        sides: u32,
        color: Color,
        vertex: impl Fn(f32, f32) -> (Vec3, Vec3, Influences),
    ) {
        let [rings, sides] = [rings, sides].map(|steps| ((steps as f32 * self.1) as u32).max(4));
        let data = &mut self.0;
        let first = data.positions.len() as u32;
        for (ring, side) in (0..=rings).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            let (position, normal, influences) =
                vertex(ring as f32 / rings as f32, side as f32 / sides as f32 * TAU);
            data.positions.push(position);
            data.normals.push(normal.normalize());
            data.colors.push(color.to_linear().into());
            data.influences[0].push(influences);
            if ring < rings {
                let [a, b] = [side, (side + 1) % sides].map(|side| first + ring * sides + side);
                data.indices.extend([a, b, b + sides, a, b + sides, a + sides]);
            }
        }
    }

    /// A superellipsoid: `power` is 2 for a ball, and more for a box with round edges.
    fn block(&mut self, joint: usize, center: [f32; 3], radii: [f32; 3], power: f32, color: Color) {
        let radii = Vec3::from(radii);
        let rings = if radii.max_element() > 0.2 {
            16
        } else if radii.max_element() > 0.1 {
            10
        } else {
            6
        };
        self.sweep(rings, rings * 2, color, |along, around| {
            let (ring, depth) = (along * PI).sin_cos();
            let ray = vec3(ring * around.cos(), ring * around.sin(), -depth);
            let point = ray / ray.abs().powf(power).element_sum().powf(1.0 / power);
            let normal = point.abs().powf(power - 1.0).copysign(point) / radii;
            (Vec3::from(center) + point * radii, normal, between(joint, joint, 0.0))
        });
    }

    /// A tube along `path`, which bends from `joints[0]` to `joints[1]` around its middle.
    fn hose(&mut self, joints: [usize; 2], radius: f32, color: Color, path: impl Fn(f32) -> Vec3) {
        self.sweep(8, 10, color, |along, around| {
            let ahead = (path(along + 0.01) - path(along - 0.01)).normalize();
            let across = ahead.cross(Vec3::Z).normalize();
            let normal = across * around.cos() + ahead.cross(across) * around.sin();
            let share = ((along - 0.25) * 2.0).clamp(0.0, 1.0);
            (path(along) + normal * radius, normal, between(joints[0], joints[1], share))
        });
    }

    fn limb(&mut self, top: usize, radius: f32) {
        let [a, b, c] = [0, 1, 2].map(|joint| place(top + joint));
        self.hose([top, top + 1], radius, RUBBER, |t| a.lerp(b, t).lerp(b.lerp(c, t), t));
    }
}

fn between(from: usize, to: usize, share: f32) -> Influences {
    Influences { joints: [from as u16, to as u16, 0, 0], weights: [1.0 - share, share, 0.0, 0.0] }
}

/// The plastic body, and the parts that glow.
pub fn meshes(paint: Color, detail: f32) -> [(MeshData, Material); 2] {
    let (mut plastic, mut lit) = (Clay::new(detail), Clay::new(detail));
    plastic.block(HEAD, [0.0, 1.265, 0.0], [0.37, 0.28, 0.29], 3.2, SHELL);
    plastic.block(HEAD, [0.0, 1.255, 0.2], [0.29, 0.19, 0.11], 3.6, SCREEN);
    plastic.hose([HEAD, ANTENNA], 0.014, RUBBER, |t| vec3(0.0, 1.44 + 0.22 * t, 0.0));
    plastic.block(ANTENNA, [0.0, 1.695, 0.0], [0.055; 3], 2.0, BULB);
    plastic.block(SPINE, [0.0, 0.96, 0.0], [0.095, 0.06, 0.095], 2.5, RUBBER);
    plastic.block(SPINE, [0.0, 0.755, 0.0], [0.225, 0.205, 0.18], 2.7, paint);
    plastic.block(SPINE, [0.0, 0.75, 0.135], [0.115, 0.1, 0.055], 2.8, SHELL);
    plastic.block(SPINE, [0.0, 0.77, -0.18], [0.14, 0.13, 0.07], 3.5, SHELL);
    plastic.block(HIPS, [0.0, 0.58, 0.0], [0.185, 0.1, 0.14], 2.5, RUBBER);
    lit.block(SPINE, [0.0, 0.76, 0.185], [0.036, 0.036, 0.012], 2.0, BULB);

    let smile = |t: f32| vec3(0.1 * t - 0.05, 1.18 - 0.09 * t * (1.0 - t), 0.306);
    lit.hose([HEAD; 2], 0.011, GLOW, smile);
    for (side, out) in SIDES.into_iter().enumerate() {
        lit.block(HEAD, smile(side as f32).into(), [0.011; 3], 2.0, GLOW);
        lit.block(EYES, [0.125 * out, 1.28, 0.305], [0.042, 0.064, 0.012], 2.3, GLOW);
        plastic.block(HEAD, [0.365 * out, 1.26, 0.0], [0.05, 0.105, 0.105], 2.4, paint);

        let (arm, leg) = (ARMS[side], LEGS[side]);
        plastic.block(arm, place(arm).into(), [0.062; 3], 2.0, SHELL);
        plastic.limb(arm, 0.038);
        plastic.block(arm + 2, [0.35 * out, 0.5, 0.0], [0.066, 0.078, 0.072], 2.2, SHELL);
        plastic.block(arm + 2, [0.325 * out, 0.52, 0.062], [0.028, 0.032, 0.036], 2.0, SHELL);
        plastic.limb(leg, 0.048);
        plastic.block(leg + 2, [0.12 * out, 0.088, 0.035], [0.088, 0.072, 0.135], 2.6, paint);
        plastic.block(leg + 2, [0.12 * out, 0.028, 0.035], [0.092, 0.028, 0.14], 3.2, SHELL);
    }
    let mut satin = Material::new(WHITE);
    satin.roughness = 0.42;
    [(plastic.0, satin), (lit.0, Material::unlit(WHITE))]
}
