//! What a frame of a shooter costs at the start, and after an hour.

use kinora::draw::DrawList;
use kinora::prelude::*;
use kinora_bench::cpu_seconds;

const BULLETS_A_SECOND: u64 = 200;
const FRAMES_A_MINUTE: u64 = 3600;

/// Each bullet is a sprite with a looping flipbook, which flies for a second and is removed.
fn shooter() -> kinora::Result<Engine> {
    let mut stage = Stage::new();
    stage.set_frame_rate(FrameRate::new(60.0)?);
    let sprite = Sprite::grid(Image::new(16, 4, vec![255; 256])?, 4, 4, FrameRate::new(20.0)?)?;
    let mut fired = 0;
    let gun = step(move |frame| {
        while fired < frame.number() * BULLETS_A_SECOND / 60 {
            let bullet = frame.scene().add(sprite.clone());
            let way = Vec2::from_angle((fired % 628) as f32).extend(0.0) * 4.0;
            frame.play(bullet.flipbook().forever());
            frame.play(bullet.move_by(way).then(bullet.remove()));
            fired += 1;
        }
        FrameState::Next
    });
    stage.play(gun);
    let mut engine = Engine::new(stage)?;
    engine.set_history(History::window(10.0))?;
    Ok(engine)
}

/// Plays and records this many frames, and gives the microseconds for each.
fn play(engine: &mut Engine, frames: u64) -> f64 {
    let mut list = DrawList::new(1280, 720);
    let seconds = cpu_seconds(|| {
        for _ in 0..frames {
            engine.step_forward().unwrap();
            engine.events().for_each(drop);
            engine.draw(&mut list);
        }
    });
    seconds * 1e6 / frames as f64
}

fn main() -> kinora::Result<()> {
    let mut games = [shooter()?, shooter()?];
    play(&mut games[0], FRAMES_A_MINUTE / 4);
    play(&mut games[1], FRAMES_A_MINUTE * 60);
    // The two take turns, so that whatever else the machine does weighs on both alike.
    let mut costs = [0.0; 2];
    for _ in 0..30 {
        for (game, cost) in games.iter_mut().zip(&mut costs) {
            *cost += play(game, FRAMES_A_MINUTE / 30) / 30.0;
        }
    }
    println!("{BULLETS_A_SECOND} bullets a second, played and recorded at 60 fps");
    for ((name, game), cost) in ["at the start", "after an hour"].iter().zip(&games).zip(costs) {
        println!("  {name}: {cost:.0} µs a frame, {} kB of history", game.history_bytes() / 1000);
    }
    println!("  ratio: {:.2}", costs[1] / costs[0]);
    Ok(())
}
