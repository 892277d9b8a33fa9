//! A thousand characters that share five models, each at its own point in its own clip.
//!
//!     cargo run --release --example crowd
//!     cargo run --release --example crowd -- -o crowd.mp4

#[path = "shared/pip.rs"]
mod pip;

use kinora::prelude::*;

const RINGS: u32 = 18;
const LENGTH: f32 = 12.0;
const PAINTS: [u32; 5] = [0xff6f4f, 0xffb834, 0x2ec4a6, 0x4f8dff, 0xb278f0];

fn main() -> kinora::Result<()> {
    let mut stage = Stage::new();
    stage.add(Background::new(Color::hex(0x1b2340)));
    stage.add(Solid::cylinder(23.0, 0.4).material(Color::hex(0x2c3763)).at(0.0, -0.2, 0.0));

    let host = stage.add(pip::model()?.scaled(1.5));
    stage.play(host.clip("wave").forever().lasting(LENGTH));

    // Rings of walkers and of runners go round in turn, as fast as their feet carry them.
    let models = PAINTS.into_iter().map(|paint| pip::distant(Color::hex(paint)));
    let models = models.collect::<kinora::Result<Vec<_>>>()?;
    let mut random = Random::new(1);
    for index in 0..RINGS {
        let (clip, speed) =
            [("walk", pip::WALK_SPEED), ("run", -pip::RUN_SPEED)][index as usize % 2];
        let (radius, count) = (3.0 + 1.1 * index as f32, 13 + 5 * index);
        let ring = stage.add(Composite);
        let turn = ring.turn(Vec3::Y, radians(speed * LENGTH / radius));
        stage.play(turn.over(LENGTH).ease(Ease::Linear));

        for place in 0..count {
            let angle = turns(place as f32 / count as f32);
            let member = models[index as usize % models.len()]
                .clone()
                .turned(Vec3::Y, angle + degrees(90.0 * speed.signum()))
                .at_point(Quat::from_rotation_y(angle.as_radians()) * Vec3::Z * radius);
            let member = stage.add_to(ring, member);
            let going = member.clip(clip).starting_at(random.between(0.0..1.0));
            stage.play(going.forever().lasting(LENGTH));
        }
    }

    let (camera, near, far) = (stage.camera(), vec3(0.0, 3.6, 8.5), vec3(14.0, 22.0, 36.0));
    let rotation = Transform::facing(Vec3::Y * 1.3 - near, Vec3::Y);
    stage.set_transform(camera, Transform { position: near, rotation, ..Transform::IDENTITY });
    stage.play(camera.fly_to(far, Vec3::Y * -3.0 - far, Vec3::Y).over(LENGTH));
    kinora::run(stage)
}
