//! Drawing what has not changed allocates nothing.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use kinora::prelude::*;

use crate::{drawn, gallery};

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn drawing_again_allocates_nothing() {
    for (name, stage) in gallery::stages() {
        let start = ALLOCATIONS.get();
        let mut engine = Engine::new(stage).unwrap();
        engine.seek(9.0).unwrap();
        let mut list = drawn(&mut engine);
        let before = ALLOCATIONS.get();
        engine.draw(&mut list);
        assert!(before > start, "the counter does not count");
        assert_eq!(ALLOCATIONS.get(), before, "{name}");
    }
}
