//! Seeded random stages under random commands, on today's library and on the first release's.
//! Their values and events must agree. The argument is how many seeds to try.

#[path = "."]
mod old {
    use first as kinora;
    #[path = "../stages.rs"]
    pub mod stages;
}

#[path = "."]
#[expect(clippy::duplicate_mod, reason = "one program, built against each library")]
mod new {
    use today as kinora;
    #[path = "../stages.rs"]
    pub mod stages;
}

fn main() {
    let seeds = std::env::args().nth(1).map_or(5000, |count| count.parse().expect("a count"));
    let mut failures = 0;
    for seed in 0..seeds {
        let (old, new) = (old::stages::transcript(seed), new::stages::transcript(seed));
        if let Some(line) = (0..old.len().max(new.len())).find(|&at| old.get(at) != new.get(at)) {
            failures += 1;
            if failures <= 12 {
                let commands = old[2.min(line)..line]
                    .iter()
                    .map(|line| line.split(" | ").next().unwrap_or_default());
                println!(
                    "seed {seed}: {}\n  after {:?}",
                    old[0],
                    commands.rev().take(6).collect::<Vec<_>>()
                );
                let [old, new] =
                    [&old, &new].map(|all| all.get(line).map_or("", String::as_str).split(" | "));
                for (nth, (old, new)) in
                    old.zip(new).enumerate().filter(|(nth, (old, new))| *nth == 0 || old != new)
                {
                    println!("  field {nth}\n    first: {old}\n    today: {new}");
                }
            }
        }
    }
    println!("{failures} of {seeds} stages differ");
    std::process::exit((failures > 0).into());
}
