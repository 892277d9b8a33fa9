//! Usage: oxframe-shapes FRAMES TITLE [LAST.rgba], with a shape on each line of the input:
//! round x0 y0 x1 y1 size red green blue alpha. Prints the processor seconds of the frames.

#[path = "../../../src/lib.rs"]
#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod timing;

use std::sync::LazyLock;

use oxframe::prelude::*;
use oxframe::render::CpuRenderer;

static ARGUMENTS: LazyLock<Vec<String>> = LazyLock::new(|| std::env::args().skip(1).collect());
static SHAPES: LazyLock<Vec<[f64; 10]>> = LazyLock::new(|| {
    let numbers = |line: String| line.split(' ').map(|n| n.parse().unwrap()).collect::<Vec<_>>();
    std::io::stdin().lines().map(|line| numbers(line.unwrap()).try_into().unwrap()).collect()
});

fn frames() -> u32 {
    ARGUMENTS[0].parse().unwrap()
}

#[oxframe::scene]
async fn shapes(view: View) {
    let (seconds, mut moves) = (f64::from(frames()) / 30.0, Vec::new());
    for &[round, x0, y0, x1, y1, size, r, g, b, a] in &*SHAPES {
        let (x, y, fill) =
            (x0 - 640.0, y0 - 360.0, Color::rgba(r as f32, g as f32, b as f32, a as f32));
        let [x, y] = if round == 1.0 {
            let disc = view.add(Circle::new().size(size).x(x).y(y).fill(fill));
            [disc.x(), disc.y()]
        } else {
            let square = view.add(Rect::new().size(size).radius(size / 5.0).x(x).y(y).fill(fill));
            [square.x(), square.y()]
        };
        moves.push(x.to(x1 - 640.0, seconds).ease(presets::LINEAR));
        moves.push(y.to(y1 - 360.0, seconds).ease(presets::LINEAR));
    }
    view.add(Txt::new().text(ARGUMENTS[1].as_str()).font_size(64.0).fill(Color::WHITE).y(-280.0));
    all(moves).await;
}

fn main() {
    let project = Project::new("shapes").size(1280, 720).fps(30).write_meta(false);
    let project = project.background(Color::rgb(0.0, 0.0, 0.5)).scene(shapes());
    let (mut engine, mut renderer) = (oxframe::Engine::new(project).unwrap(), CpuRenderer::new());
    let mut last = engine.render(0, &mut renderer, (1280, 720));
    let seconds = timing::cpu_seconds(|| {
        (0..frames()).for_each(|frame| last = engine.render(frame, &mut renderer, (1280, 720)));
    });
    println!("{seconds}");
    if let Some(path) = ARGUMENTS.get(2) {
        std::fs::write(path, last.data).unwrap();
    }
}
