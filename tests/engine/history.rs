//! What going back costs, counted in frames and bytes.

use kinora::Error;

use crate::*;

#[path = "../../examples/shared/fountain.rs"]
mod fountain;

const TEN_MINUTES: u64 = 18_000;

fn played_fountain(history: History) -> (Engine, Handle<fountain::Fountain>) {
    let mut stage = Stage::new();
    let water = stage.add(fountain::Fountain::new());
    stage.play(fountain::Flow::new(water));
    let mut engine = Engine::new(stage).unwrap();
    engine.set_history(history).unwrap();
    engine.advance(frames(TEN_MINUTES)).unwrap();
    (engine, water)
}

fn cost(engine: &mut Engine, work: impl FnOnce(&mut Engine)) -> u64 {
    let before = engine.frames_computed();
    work(engine);
    engine.frames_computed() - before
}

#[test]
fn after_ten_minutes_of_particles_seeking_and_rewinding_are_cheap_and_memory_is_bounded() {
    // The default budget holds a checkpoint every 32 frames; a small one trades memory for time.
    for (budget, most) in [(64 << 20, 32), (1 << 20, 900)] {
        let (mut engine, water) = played_fountain(History::ALL.budget(budget));
        let end = engine.scene().get(water).unwrap().clone();
        let mut random = Random::new(1);
        for _ in 0..40 {
            let frame = random.below(TEN_MINUTES as usize) as u64;
            let replayed = cost(&mut engine, |engine| engine.seek_frame(frame).unwrap());
            assert!(replayed < most, "{replayed} frames to reach {frame} within {budget} bytes");
            assert!((1..=budget).contains(&engine.history_bytes()));
        }
        engine.seek_frame(TEN_MINUTES).unwrap();
        assert!(*engine.scene().get(water).unwrap() == end);

        engine.rewind();
        let rewound =
            cost(&mut engine, |engine| (0..2000).for_each(|_| engine.advance(frames(1)).unwrap()));
        assert!(
            rewound <= if most == 32 { 2 * 2000 + 32 } else { 5 * 2000 },
            "{rewound} within {budget}"
        );
        assert!(engine.history_bytes() <= budget);
    }
}

#[test]
fn a_stage_of_motions_keeps_no_history() {
    let (mut engine, ..) = engine(|node| node.x().to(1.0).forever());
    engine.advance(100.0).unwrap();
    assert_eq!(
        (cost(&mut engine, |engine| engine.seek(3.0).unwrap()), engine.history_bytes()),
        (0, 0)
    );
}

#[test]
fn checkpoints_share_what_has_not_been_written() {
    let mut stage = Stage::new();
    let nodes: Vec<_> = (0..20_000).map(|_| stage.add(Composite)).collect();
    stage.play(creep(nodes[0]));
    let mut engine = Engine::new(stage).unwrap();
    engine.advance(frames(320)).unwrap();
    // Ten checkpoints together hold less than one copy of the nodes' placements.
    assert!(engine.history_bytes() < 20_000 * 64, "{}", engine.history_bytes());
}

#[test]
fn a_game_that_edits_on_every_frame_keeps_only_its_window() {
    let (mut engine, node, _) = engine(|_| wait(Time::MAX));
    engine.set_history(History::window(2.0)).unwrap();
    let play = |engine: &mut Engine| {
        for _ in 0..3200 {
            engine.edit(move |stage| stage.displace(node, Vec3::X)).unwrap();
            engine.start(node.y().by(1.0).over(0.1)).unwrap();
            engine.advance(frames(1)).unwrap();
        }
        engine.history_bytes()
    };
    let bytes = play(&mut engine);
    assert_eq!((play(&mut engine), engine.frames_computed() < 6410), (bytes, true));

    assert!(matches!(engine.seek_frame(100), Err(Error::Forgotten { .. })));
    engine.rewind();
    engine.advance(60.0).unwrap();
    assert!((6400 - 60 - 33..=6400 - 60).contains(&engine.frame()));
    assert_eq!(x(&engine, node), engine.frame() as f32);
    engine.seek(0.0).unwrap();
    assert_eq!(x(&engine, node), 0.0);
}

#[test]
fn with_history_off_the_playhead_only_goes_forward_or_to_the_start() {
    let (mut engine, node, _) = engine(creep);
    engine.set_history(History::OFF).unwrap();
    engine.advance(10.01).unwrap();
    assert!(matches!(engine.seek(5.0), Err(Error::Forgotten { .. })));
    engine.rewind();
    engine.advance(1.0).unwrap();
    engine.pause().unwrap();
    assert_eq!((engine.frame(), x(&engine, node), engine.history_bytes()), (301, 302.0, 0));
    engine.stop().unwrap();
    assert_eq!(x(&engine, node), 1.0);
}
