//! What the first release could not draw. Each workload prints its processor seconds a frame.
//!
//! - `blur FRAMES SIZE SIDE` blurs a moving square of that side, both in the scene's units.
//! - `lamps`, `reflections` and `studio` make a process's first picture of a golden ball: under three
//!   plain lights, reflecting the built-in studio, or in a `Studio` with its ground and shadows.

#[path = "../../src/lib.rs"]
#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod timing;

use kinora::draw::DrawList;
use kinora::prelude::*;
use kinora::render::CpuRenderer;
use timing::cpu_seconds;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let number = |index: usize| arguments[index].parse::<f32>().unwrap();
    let (mut stage, mut frames) = (Stage::new(), 1);
    let ball = Solid::sphere(3.0).material(Material::metal(GOLD, 0.2));
    match &*arguments[0] {
        "blur" => {
            let square = Rectangle::new(number(3), number(3)).fill(TEAL);
            let square = stage.add(square.with_effects(Effects::new().blur(number(2))));
            frames = number(1) as u64;
            stage.play(square.move_to([1.0, 0.0, 0.0]).over(frames as f64 / 30.0));
        }
        "reflections" => _ = stage.add(ball),
        "studio" => {
            stage.add(ball);
            stage.add(Studio::new().at(0.0, -3.0, 0.0));
        }
        "lamps" => {
            stage.add(ball);
            stage.add(Light::hemisphere(WHITE, GRAY, 0.4));
            for direction in [[1.0, -1.5, -1.5], [-1.0, 0.0, -0.5]] {
                stage.add(Light::directional(WHITE, 0.5).facing(direction, Vec3::Y));
            }
        }
        other => panic!("there is no workload {other}"),
    }
    let seconds = cpu_seconds(|| {
        let mut engine = Engine::new(stage).unwrap();
        let (mut list, mut renderer) = (DrawList::default(), CpuRenderer::new().threads(1));
        for frame in 0..frames {
            engine.seek_frame(frame).unwrap();
            engine.draw(&mut list);
            std::hint::black_box(renderer.render(&list).unwrap());
        }
    });
    println!("{}", seconds / frames as f64);
}
