//! The generic controller, with no scene at all: a kitchen's timers, counted in milliseconds.

use kinora::animation::AnimationController;

fn main() -> kinora::Result<()> {
    let mut timers = AnimationController::<u32, &str>::new();
    timers.add(3000, "egg")?;
    timers.add(1500, "toast")?;
    let tea = timers.add(9000, "tea")?;

    while !timers.is_empty() {
        let done: Vec<_> = timers.update(500)?.collect();
        for timer in timers.iter() {
            let bar = "#".repeat((timer.position() * 10.0) as usize);
            print!("{} [{bar:<10}] {:>4} ms left   ", timer.data(), timer.remaining());
        }
        println!("{}", done.iter().map(|name| format!("{name} is done")).collect::<String>());
        if done.contains(&"egg") && timers.cancel(tea).is_some() {
            println!("tea is cancelled");
        }
    }
    Ok(())
}
