//! Posing allocates nothing once its buffers exist.
#![allow(unsafe_code, reason = "a counting allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use kinora::prelude::*;

use crate::pip;
use crate::puppet::Show;

struct Counting;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `pointer` came from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The allocations in 100 calls of `frame`, after 100 to warm up.
fn allocations(mut show: Show, mut frame: impl FnMut(&mut Engine)) -> u64 {
    let mut run = || {
        for _ in 0..100 {
            frame(&mut show.engine);
            show.engine.events().for_each(drop);
            assert!(show.model().bounds().is_some());
        }
        ALLOCATIONS.get()
    };
    let before = run();
    assert!(before > 0);
    run() - before
}

#[test]
fn playing_and_seeking_a_layered_character_allocate_nothing() {
    let show = || {
        Show::try_new(pip::travelling().unwrap(), |stage, hero| {
            stage.get_mut(hero).unwrap().constrain("head", Constraint::look_at(Vec3::ONE)).unwrap();
            let gaits =
                hero.blend([(0.0, "walk"), (1.0, "run")]).parameter(0.3).root_motion("hips");
            let wave = hero.clip("wave").masked("spine").fade(0.2).then(wait(0.5));
            let body = hero.clip("idle").then(gaits.fade(1.0).repeat(2));
            body.forever().with(wave.forever())
        })
        .unwrap()
    };
    assert_eq!(allocations(show(), |engine| engine.advance(0.05).unwrap()), 0);
    let mut random = Random::new(2);
    assert_eq!(
        allocations(show(), |engine| engine.seek_frame(random.below(400) as u64).unwrap()),
        0
    );
}

#[test]
fn a_live_character_with_history_off_allocates_nothing() {
    let mut show = Show::try_new(pip::travelling().unwrap(), |stage, hero| {
        hero.clip("run").root_motion("hips").start_looping(stage);
        hero.clip("wave").masked("spine").start_looping(stage);
        hero.live()
    })
    .unwrap();
    show.engine.set_history(History::OFF).unwrap();
    assert_eq!(allocations(show, |engine| engine.advance(0.05).unwrap()), 0);
}
