#![allow(unsafe_code, reason = "a global allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use super::*;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the ones that this needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn recording_ordering_and_rendering_a_loop_again_allocates_nothing() {
    let mut stage = Stage::new();
    stage.set_size(320, 180);
    let ball = stage.add(Solid::sphere(2.0).material(GOLD));
    stage.add(Solid::torus(3.0, 0.5).faded(0.5).clipped(Path::circle(3.0)));
    for step in 0..20 {
        stage.add(Circle::new(1.0).fill(TEAL).turned(Vec3::Y, degrees(step as f32 * 9.0)).at(
            step as f32 - 10.0,
            0.0,
            0.0,
        ));
    }
    stage.play(ball.move_to([5.0, 0.0, 0.0]).over(1.0));
    let mut engine = Engine::new(stage).unwrap();
    let (mut list, mut renderer) = (DrawList::default(), CpuRenderer::new().threads(1));
    let mut pass = || {
        let mut count = 0;
        for frame in 0..30 {
            engine.seek_frame(frame).unwrap();
            let before = ALLOCATIONS.get();
            engine.draw(&mut list);
            renderer.render(&list).unwrap();
            count += ALLOCATIONS.get() - before;
        }
        count
    };
    assert!(pass() > 0);
    pass();
    assert_eq!(pass(), 0);
}
