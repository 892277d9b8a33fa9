//! Drawing what has not changed allocates nothing.

#[path = "../support/allocations.rs"]
mod allocations;

use kinora::prelude::*;

use crate::{drawn, gallery};

#[test]
fn drawing_again_allocates_nothing() {
    for (name, stage) in gallery::stages() {
        let start = allocations::count();
        let mut engine = Engine::new(stage).unwrap();
        engine.seek(9.0).unwrap();
        let mut list = drawn(&mut engine);
        let before = allocations::count();
        engine.draw(&mut list);
        assert!(before > start, "the counter does not count");
        assert_eq!(allocations::count(), before, "{name}");
    }
}
