//! Posing allocates nothing once its buffers exist.

#[path = "../support/allocations.rs"]
mod allocations;

use kinora::prelude::*;

use crate::pip;
use crate::puppet::Show;

/// The allocations in 100 calls of `frame`, after 100 to warm up.
fn allocations(mut show: Show, mut frame: impl FnMut(&mut Engine)) -> u64 {
    let mut run = || {
        for _ in 0..100 {
            frame(&mut show.engine);
            show.engine.events().for_each(drop);
            assert!(show.model().bounds().is_some());
        }
        allocations::count()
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
