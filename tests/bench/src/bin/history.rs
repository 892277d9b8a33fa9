//! What rewinding and seeking cost beside playing, after ten minutes of the particles example.

use std::cell::RefCell;

use kinora::prelude::*;
use kinora_bench::{cpu_seconds, report};

#[path = "../../../../examples/shared/fountain.rs"]
mod fountain;

const FRAMES: u64 = 18_000;

fn fountain(history: History) -> Engine {
    let mut stage = Stage::new();
    let water = stage.add(fountain::Fountain::new());
    stage.play(fountain::Flow::new(water));
    let mut engine = Engine::new(stage).unwrap();
    engine.set_history(history).unwrap();
    engine
}

/// Microseconds for each of `FRAMES` moves.
fn each(engine: &mut Engine, mut action: impl FnMut(&mut Engine) -> kinora::Result<()>) -> f64 {
    cpu_seconds(|| (0..FRAMES).for_each(|_| action(engine).unwrap())) * 1e6 / FRAMES as f64
}

fn main() {
    let (engine, mut random) = (RefCell::new(fountain(History::ALL)), Random::new(1));
    report(
        "Ten minutes of 540 particles",
        "µs a move",
        3,
        &mut [
            ("playing, history off", &mut || {
                each(&mut fountain(History::OFF), Engine::step_forward)
            }),
            ("playing", &mut || {
                engine.replace(fountain(History::ALL));
                each(&mut engine.borrow_mut(), Engine::step_forward)
            }),
            ("rewinding", &mut || each(&mut engine.borrow_mut(), Engine::step_back)),
            ("seeking at random", &mut || {
                each(&mut engine.borrow_mut(), |engine| engine.seek_frame(random.bits() % FRAMES))
            }),
        ],
    );
    println!(
        "  checkpoints hold {:.1} MiB",
        engine.borrow().history_bytes() as f64 / f64::from(1 << 20)
    );
}
