//! Timing that the benchmarks share. Contestants take turns, and the best of each is kept, so a
//! machine that drifts slows them all alike.

use std::path::{Path, PathBuf};

/// One contestant: its name, and a run that returns its cost (less is better).
pub type Contestant<'a> = (&'a str, &'a mut dyn FnMut() -> f64);

/// Runs the contestants in turn, `rounds` times, and returns the least cost of each.
pub fn race(rounds: usize, contestants: &mut [Contestant<'_>]) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; contestants.len()];
    for _ in 0..rounds {
        for ((_, run), best) in contestants.iter_mut().zip(&mut best) {
            *best = best.min(run());
        }
    }
    best
}

/// Races the contestants and prints each one's cost, and its ratio to the first one's.
pub fn report(title: &str, unit: &str, rounds: usize, contestants: &mut [Contestant<'_>]) {
    let best = race(rounds, contestants);
    println!("{title}");
    for ((name, _), cost) in contestants.iter().zip(&best) {
        println!("  {name:<44} {cost:>10.2} {unit}  {:>7.2}x", cost / best[0]);
    }
}

/// The processor seconds that `work` takes, in this process and in children that it waits for.
pub fn cpu_seconds(work: impl FnOnce()) -> f64 {
    let before = used();
    work();
    used() - before
}

fn used() -> f64 {
    let of = |who| {
        // SAFETY: `rusage` is plain integers, and `getrusage` only writes to it.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(who, &mut usage);
            usage
        };
        [usage.ru_utime, usage.ru_stime].map(|t| t.tv_sec as f64 + t.tv_usec as f64 * 1e-6)
    };
    [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN].into_iter().flat_map(of).sum()
}

/// The bytes that the allocator has handed out.
pub fn heap_in_use() -> usize {
    // SAFETY: `mallinfo2` takes nothing, and returns plain integers.
    let heap = unsafe { libc::mallinfo2() };
    heap.uordblks + heap.hblkhd
}

/// Prints the heap that `build` leaves in use, for each item, at `count` items and ten times that.
pub fn report_memory<T>(item: &str, count: usize, build: impl Fn(usize) -> T) {
    for count in [count, 10 * count] {
        let (before, _held) = (heap_in_use(), build(count));
        println!(
            "  {:<44} {:>10} bytes {item}",
            format!("memory at {count}"),
            (heap_in_use() - before) / count
        );
    }
}

/// A file of the corpus: `$KINORA_CORPUS`, else `shared/corpus` beside the checkout.
pub fn corpus(name: &str) -> PathBuf {
    let default = || folder().join("../../../shared/corpus");
    std::env::var_os("KINORA_CORPUS").map_or_else(default, PathBuf::from).join(name)
}

/// The benchmarks' own folder, in or above that of each of their packages.
pub fn folder() -> &'static Path {
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    folders.find(|folder| folder.ends_with("tests/bench")).unwrap()
}
