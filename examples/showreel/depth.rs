//! A ball bounces on a field of pillars, which ripples, while the camera circles it.

use std::f32::consts::TAU;

use kinora::Result;
use kinora::explain::Side;
use kinora::prelude::*;

use super::Chapter;
use super::look::*;

const RINGS: u32 = 8;
const PITCH: f32 = 0.46;
/// Seconds from one bounce to the next.
const PERIOD: f32 = 1.2;

pub fn build(chapter: &mut Chapter) -> Result<Animation> {
    chapter.add(Background::new(INK));
    let camera = chapter.look_from([0.0, 9.2, 16.6], [0.0, 0.1, 0.0], 0.0);
    chapter.add(Studio::new().softness(degrees(8.0)).without_ground());

    let mut rings = Vec::new();
    let pillar = Solid::cylinder(PITCH * 0.43, 1.0);
    for ring in 0..=RINGS {
        let out = ring as f32 / RINGS as f32;
        let color = match out < 0.45 {
            true => AMBER.mix(FLAME, out / 0.45),
            false => FLAME.mix(IRIS, (out - 0.45) / 0.55),
        };
        let count = (6 * ring).max(1);
        let pillars = (0..count).map(|index| {
            let turn = Quat::from_rotation_y(TAU * index as f32 / count as f32);
            let place = turn * vec3(PITCH * ring as f32, 0.5, 0.0);
            pillar.clone().material(color).at_point(place)
        });
        rings.push((chapter.add(Composite::of(pillars).at(0.0, -0.6, 0.0)), out));
    }
    let ball = chapter.add(Solid::sphere(0.62).material(PAPER));
    let ripple = motion(4.2, move |time, scene| {
        let beats = time.as_seconds() / PERIOD + 0.35;
        for &(ring, out) in &rings {
            let swell = -(TAU * (beats - out * 1.1)).cos();
            ring.scale_y().write(scene, 1.25 - out * 0.7 + swell * (0.75 - 0.42 * out));
        }
        ball.y().write(scene, 0.52 + 3.3 * 4.0 * beats.fract() * (1.0 - beats.fract()));
    });

    Ok(ripple
        .with(camera.orbit(degrees(70.0)).over(4.2).ease(Ease::Linear))
        .with(chapter.caption("camera.orbit(degrees(70.0))", Side::BOTTOM))
        .with(chapter.headline("Real depth,", Side::TOP_LEFT, PAPER, PAPER))
        .with(chapter.headline("and no GPU.", Side::TOP_RIGHT, PAPER, MINT).delay(0.5)))
}
