//! The generic controller beside a plain one that adds the step to each entry and keeps a heap.
//!
//! Entries last about 100 frames, and each that ends is replaced. On every frame, each entry's
//! position is eased and written to its own float.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::black_box;

use kinora::prelude::*;
use kinora_bench::{cpu_seconds, report, report_memory};

const STEP: f32 = 1.0 / 30.0;
const FRAMES: u32 = 300;

fn ease(t: f32) -> f32 {
    Ease::CubicInOut.apply(t)
}

fn life(random: &mut Random) -> f32 {
    random.between(50.0 * STEP..150.0 * STEP)
}

/// Runs `frame` to a steady churn, and then gives its nanoseconds for each entry.
fn measure(count: u32, mut frame: impl FnMut(&mut [f32])) -> impl FnMut() -> f64 {
    let mut values = vec![0.0; count as usize];
    let mut run = move || cpu_seconds(|| (0..FRAMES).for_each(|_| frame(black_box(&mut values))));
    run();
    move || run() * 1e9 / f64::from(count) / f64::from(FRAMES)
}

fn ours(count: u32, batched: bool) -> impl FnMut() -> f64 {
    let (mut controller, mut random) = (AnimationController::<f32, u32>::new(), Random::new(1));
    let mut free: Vec<u32> = (0..count).collect();
    measure(count, move |values| {
        for target in free.drain(..) {
            controller.add(life(&mut random), target).unwrap();
        }
        free.extend(controller.update(STEP).unwrap());
        if batched {
            controller
                .for_each_eased(Ease::CubicInOut, |target, value| values[*target as usize] = value);
        } else {
            controller
                .iter()
                .for_each(|entry| values[*entry.data() as usize] = ease(entry.position()));
        }
    })
}

fn plain(count: u32) -> impl FnMut() -> f64 {
    #[derive(Clone, Default)]
    struct Entry {
        elapsed: f32,
        duration: f32,
        target: u32,
    }
    let (mut entries, mut random) = (vec![Entry::default(); count as usize], Random::new(1));
    let (mut ends, mut now) = (BinaryHeap::new(), 0.0_f64);
    let mut free: Vec<u32> = (0..count).collect();
    measure(count, move |values| {
        for target in free.drain(..) {
            let duration = life(&mut random);
            entries[target as usize] = Entry { elapsed: 0.0, duration, target };
            ends.push(Reverse(((now + f64::from(duration)).to_bits(), target)));
        }
        now += f64::from(STEP);
        while ends.peek().is_some_and(|Reverse((end, _))| *end <= now.to_bits()) {
            free.extend(ends.pop().map(|Reverse((_, target))| target));
        }
        for entry in &mut entries {
            entry.elapsed += STEP;
            values[entry.target as usize] = ease((entry.elapsed / entry.duration).min(1.0));
        }
    })
}

fn main() {
    report(
        "100,000 entries with churn: advance and write",
        "ns an entry",
        7,
        &mut [
            ("AnimationController::for_each_eased", &mut ours(100_000, true)),
            ("AnimationController::iter", &mut ours(100_000, false)),
            ("plain", &mut plain(100_000)),
        ],
    );
    report(
        "Ten times the size",
        "ns an entry",
        3,
        &mut [
            ("100,000", &mut ours(100_000, true)),
            ("1,000,000", &mut ours(1_000_000, true)),
            ("plain, 1,000,000", &mut plain(1_000_000)),
        ],
    );
    report_memory("an entry", 100_000, |count| ours(count as u32, true));
}
