//! Steady playback allocates nothing.

#[path = "../support/allocations.rs"]
mod allocations;

use kinora::draw::DrawList;

use crate::*;

/// Allocations over 1,000 uneven advances and draws, after a few to warm up.
fn steady_allocations(mut engine: Engine) -> u64 {
    let mut list = DrawList::default();
    let mut run = |count| {
        let before = allocations::count();
        for _ in 0..count {
            engine.advance(0.021).unwrap();
            engine.draw(&mut list);
        }
        allocations::count() - before
    };
    run(10);
    run(1000)
}

fn busy_stage() -> Stage {
    let (mut stage, ball) = (Stage::new(), Solid::sphere(0.1));
    for nth in 0..100 {
        let node = stage.add(ball.clone());
        let there = node.move_by(Vec3::X).then(marker("there")).then(node.color().to(RED));
        stage.play(
            there
                .then(node.turn(Vec3::Y, degrees(90.0)).ping_pong().repeat(2))
                .delay(0.03 * f64::from(nth)),
        );
    }
    stage
}

#[test]
fn motions_that_start_end_and_loop_allocate_nothing_forward_or_backward() {
    for speed in [1.0, -1.0] {
        let mut engine = Engine::new(busy_stage()).unwrap();
        engine.set_looping(true);
        engine.set_speed(speed).unwrap();
        assert_eq!(steady_allocations(engine), 0, "at {speed}");
    }
}

#[test]
fn steppers_allocate_nothing_with_history_off_and_something_with_it_on() {
    let allocations = |history| {
        let mut stage = busy_stage();
        let node = stage.add(Composite);
        stage.play(creep(node).frames(5).then(node.y().to(1.0)).forever());
        let mut engine = Engine::new(stage).unwrap();
        engine.set_history(history).unwrap();
        steady_allocations(engine)
    };
    assert_eq!(allocations(History::OFF), 0);
    assert!(allocations(History::ALL) > 0);
}
