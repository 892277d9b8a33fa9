//! Three robots walk in, break into a run, pull up and wave.

use kinora::Result;
use kinora::explain::Side;
use kinora::prelude::*;

use super::look::*;
use super::{Chapter, pip};

/// Seconds, and the speed over the ground then.
const PACE: [(f32, f32); 6] = [
    (0.0, pip::WALK_SPEED),
    (0.8, pip::WALK_SPEED),
    (1.3, pip::RUN_SPEED),
    (2.5, pip::RUN_SPEED),
    (3.1, 0.0),
    (5.0, 0.0),
];
const STAGE_RADIUS: f32 = 1.75;

/// How far they have come: the area under `PACE`.
fn distance(seconds: f32) -> f32 {
    let leg = |pair: &[(f32, f32)]| {
        let [(start, from), (end, to)] = [pair[0], pair[1]];
        let time = seconds.clamp(start, end) - start;
        time * (from + (to - from) * time / (end - start) / 2.0)
    };
    PACE.windows(2).map(leg).sum()
}

pub fn build(chapter: &mut Chapter) -> Result<Animation> {
    chapter.add(Background::new(AMBER));
    let camera = chapter.look_from([-5.2, 2.2, 3.6], [0.0, 0.74, 0.0], 3.0);

    // They move on the spot, and the ground passes under them.
    let floor =
        chapter.add(Composite.turned(Vec3::X, degrees(-90.0)).clipped(Path::circle(STAGE_RADIUS)));
    chapter.stage.add_to(floor, Circle::new(STAGE_RADIUS + 0.1).fill(PAPER));
    let grid = (-4..=4).flat_map(|x| (-20..=4).map(move |y| vec3(x as f32, y as f32, 0.0) * 0.45));
    let dots = chapter.stage.add_to(floor, Points::new(grid, 0.035).fill(AMBER));
    let travel = motion(5.0, move |time, scene| dots.y().write(scene, distance(time.as_seconds())));

    let ground = Ground::new().color(INK.with_alpha(0.3));
    chapter.add(Studio::new().softness(degrees(10.0)).ground(ground));

    let mut robots = Vec::new();
    let cast = [(FLAME, 0.0, 0.0, 1.1), (IRIS, -1.05, -0.6, 0.85), (MINT, 1.05, 0.6, 0.85)];
    for (index, (color, x, z, size)) in cast.into_iter().enumerate() {
        let robot = chapter.add(pip::painted(color)?.scaled(size).at(x, 0.0, z));

        let gaits = [(0.0, "idle"), (pip::WALK_SPEED, "walk"), (pip::RUN_SPEED, "run")];
        let gait = robot.blend(gaits).parameter(Channel::linear(PACE)).rate(1.0 / size);
        let wave = robot.clip("wave").fade(0.25).delay(2.95 + 0.12 * index as f64);
        robots.push(gait.with(wave));
    }

    Ok(parallel(robots)
        .with(travel)
        .with(camera.orbit(degrees(44.0)).over(1.6).ease(Ease::SineInOut).delay(1.7))
        .with(chapter.caption("robot.clip(\"wave\")", Side::TOP_LEFT))
        .with(chapter.headline("Rigs\nthat\nrun.", Side::LEFT, INK, IRIS)))
}
