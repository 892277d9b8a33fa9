//! What the core costs beside the first release's, taking turns in one run.

#[path = "../../../src/lib.rs"]
#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod timing;

#[path = "."]
mod old {
    use first as kinora;
    #[path = "../workloads.rs"]
    pub mod workloads;
}

#[path = "."]
#[expect(clippy::duplicate_mod, reason = "one program, built against each library")]
mod new {
    use today as kinora;
    #[path = "../workloads.rs"]
    pub mod workloads;
}

fn main() {
    let only = std::env::args().nth(1).unwrap_or_default();
    println!("{:<44} {:>12} {:>12}", "", "first", "today");
    for ((name, old), (_, new)) in old::workloads::ALL.into_iter().zip(new::workloads::ALL) {
        if name.contains(&only) {
            let best = timing::race(3, &mut [("first", &mut { old }), ("today", &mut { new })]);
            println!("{name:<44} {:>12.1} {:>12.1} {:>7.2}x", best[0], best[1], best[0] / best[1]);
        }
    }
}
