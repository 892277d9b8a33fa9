//! Workloads that both releases can draw. Each prints its processor seconds a frame.
//!
//! - `shapes FRAMES TITLE` seeks, records and renders on the CPU. Each line of its input is a shape:
//!   1 for a disc or 0 for a rounded square, where it starts and ends and its size in pixels, and
//!   its colour with alpha.
//! - `foxes FRAMES MODEL` and `rings FRAMES` advance, record and call `GpuRenderer::draw`. They
//!   also print the seconds of the last alone.

mod context;
#[path = "../../src/lib.rs"]
#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod timing;

use kinora::draw::DrawList;
use kinora::prelude::*;
use kinora::render::{CpuRenderer, GpuRenderer};
use timing::cpu_seconds;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let frames = arguments[1].parse().unwrap();
    let seconds = match &*arguments[0] {
        "shapes" => vec![on_cpu(shapes(frames, &arguments[2]), frames)],
        "foxes" => on_gpu(foxes(&arguments[2]), frames),
        "rings" => on_gpu(rings(frames), frames),
        other => panic!("there is no workload {other}"),
    };
    seconds.into_iter().for_each(|seconds| println!("{}", seconds / frames as f64));
}

fn on_cpu(stage: Stage, frames: u64) -> f64 {
    let mut engine = Engine::new(stage).unwrap();
    let (mut list, mut renderer) = (DrawList::default(), CpuRenderer::new().threads(1));
    cpu_seconds(|| {
        for frame in 0..frames {
            engine.seek_frame(frame).unwrap();
            engine.draw(&mut list);
            std::hint::black_box(renderer.render(&list).unwrap());
        }
    })
}

fn on_gpu(stage: Stage, frames: u64) -> Vec<f64> {
    /// The first frames compile shaders and grow buffers.
    const UNTIMED: u64 = 5;
    let (mut engine, mut list) = (Engine::new(stage).unwrap(), DrawList::new(1920, 1080));
    let mut context = context::without_drawing(list.size());
    let mut renderer = GpuRenderer::new(&mut context).unwrap();
    let draw = |_| {
        let recording = cpu_seconds(|| {
            engine.advance(1.0 / 30.0).unwrap();
            engine.draw(&mut list);
        });
        let rendering = cpu_seconds(|| renderer.draw(&mut context, &list).unwrap());
        [recording + rendering, rendering]
    };
    let times: Vec<_> = (0..UNTIMED + frames).map(draw).collect();
    (0..2).map(|part| times[UNTIMED as usize..].iter().map(|both| both[part]).sum()).collect()
}

fn shapes(frames: u64, title: &str) -> Stage {
    // The default camera shows 16 units by 9.
    const PIXELS: f32 = 80.0;
    let place = |x: f32, y: f32| vec3(x / PIXELS - 8.0, 4.5 - y / PIXELS, 0.0);
    let mut stage = Stage::new();
    stage.add(Background::new(NAVY));
    for line in std::io::stdin().lines() {
        let numbers: Vec<f32> = line.unwrap().split(' ').map(|n| n.parse().unwrap()).collect();
        let [round, x0, y0, x1, y1, size, r, g, b, a] = numbers.try_into().unwrap();
        let side = size / PIXELS;
        let path = match round == 1.0 {
            true => Path::circle(side / 2.0),
            false => Path::rounded_rectangle(Rect::centered([side, side]), side / 5.0),
        };
        let shape = Shape::new(path).fill(Color::rgb(r, g, b).with_alpha(a));
        let shape = stage.add(shape.at_point(place(x0, y0)));
        stage.play(shape.move_to(place(x1, y1)).over(frames as f64 / 30.0).ease(Ease::Linear));
    }
    stage.add(Text::new(title).size(64.0 / PIXELS).fill(WHITE).at_point(place(640.0, 80.0)));
    stage
}

/// 10,000 foxes, all in view, each at its own point in its run.
fn foxes(path: &str) -> Stage {
    let (mut stage, mut random, model) = (Stage::new(), Random::new(1), Model::open(path).unwrap());
    for number in 0..10_000 {
        let [x, y] = [number % 125, number / 125].map(|step| step as f32);
        let fox = stage.add(model.clone().scaled(0.001).at(x * 0.12 - 7.5, y * 0.1 - 4.0, 0.0));
        stage.play(fox.clip("Run").starting_at(random.between(0.0..1.0)).forever());
    }
    stage
}

/// 2,000 stroked circles, whose radii change on every frame.
fn rings(frames: u64) -> Stage {
    let (mut stage, mut random) = (Stage::new(), Random::new(1));
    for _ in 0..2000 {
        let [x, y] = [7.0, 3.5].map(|reach| random.between(-reach..reach));
        let [from, to] = [(); 2].map(|()| random.between(0.1..1.0));
        let ring = Circle::new(from).fill(TRANSPARENT).stroke(TEAL, 0.03);
        let ring = stage.add(ring.at(x, y, 0.0));
        stage.play(ring.radius().to(to).over(frames as f64 / 15.0).ease(Ease::Linear));
    }
    stage
}
