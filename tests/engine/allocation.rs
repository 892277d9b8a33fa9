//! Steady playback allocates nothing.
#![allow(unsafe_code, reason = "a global allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use kinora::draw::DrawList;

use crate::*;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller keeps `alloc`'s contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Allocations over 1,000 uneven advances and draws, after a few to warm up.
fn steady_allocations(mut engine: Engine) -> u64 {
    let mut list = DrawList::default();
    let mut run = |count| {
        let before = ALLOCATIONS.get();
        for _ in 0..count {
            engine.advance(0.021).unwrap();
            engine.draw(&mut list);
        }
        ALLOCATIONS.get() - before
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
