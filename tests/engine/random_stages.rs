//! Random nested stages under random transport commands. Pictures are held to plain forward play of
//! the built-in composites alone, and events to a naive model that knows nothing of the engine.

use crate::extending::{InTurn, Wrapper};
use crate::*;

/// The model counts in 600ths of a second, of which a frame is 20.
const FRAME: i64 = 20;

fn time(units: i64) -> Time {
    Time::from_ticks(units * (Time::TICKS_PER_SECOND / 600))
}

fn frame_of(units: i64) -> i64 {
    (units + FRAME - 1) / FRAME
}

#[derive(Clone, Debug)]
enum Part {
    Tween {
        node: usize,
        kind: usize,
        value: f32,
        length: i64,
    },
    Marker(u64),
    /// Stops by itself after this many frames.
    Free {
        node: usize,
        count: i64,
    },
    /// Has a known length.
    Timed {
        node: usize,
        length: i64,
    },
    Edit {
        node: usize,
    },
    Sequence(Vec<Part>),
    Parallel(Vec<Part>),
    Delay(i64, Box<Part>),
    Repeat(i64, Box<Part>),
    Reverse(Box<Part>),
    PingPong(Box<Part>),
    HalfSpeed(Box<Part>),
    /// Inside a wrapper of a user's own, or for a sequence, as a user's own sequence.
    Foreign(Box<Part>),
}

fn invent(random: &mut Random, depth: u32, steppers: bool) -> Part {
    let (node, length) = (random.below(3), 1 + random.below(90) as i64);
    let child = |random: &mut Random, steppers| Box::new(invent(random, depth - 1, steppers));
    let several =
        |random: &mut Random| (0..2 + random.below(2)).map(|_| *child(random, steppers)).collect();
    match random.below(if depth == 0 { 7 } else { 24 }) {
        0 if steppers => Part::Free { node, count: 1 + length / FRAME },
        1 if steppers => Part::Timed { node, length },
        2 if steppers => Part::Edit { node },
        3 => Part::Marker(random.bits() % 1000),
        0..7 => {
            Part::Tween { node, kind: random.below(5), value: random.between(-9.0..9.0), length }
        }
        7..11 => Part::Sequence(several(random)),
        11..14 => Part::Parallel(several(random)),
        14 => Part::Delay(length, child(random, steppers)),
        15 | 16 => Part::Repeat(
            2 + length % 2,
            Box::new(Part::Sequence(vec![*child(random, steppers), pad(node, length)])),
        ),
        17 => Part::Reverse(child(random, false)),
        18 => Part::PingPong(child(random, false)),
        19 => Part::HalfSpeed(child(random, false)),
        _ => Part::Foreign(child(random, steppers)),
    }
}

fn pad(node: usize, length: i64) -> Part {
    Part::Tween { node, kind: 1, value: 1.0, length }
}

/// Without `is_foreign`, it uses only what is built in.
fn build(part: &Part, nodes: [Node; 3], is_foreign: bool) -> Animation {
    let build = |part: &Part, nodes| build(part, nodes, is_foreign);
    let all = |parts: &[Part]| parts.iter().map(|part| build(part, nodes)).collect::<Vec<_>>();
    // What it does depends on the scene and on its own state, so any slip in a replay shows.
    let stir = |node: usize, count: i64| {
        let mut memory = 1.0;
        step(move |frame| {
            memory = memory * 0.5 + frame.scene().position(nodes[(node + 1) % 3]).unwrap().x.sin();
            frame.scene().displace(nodes[node], [memory, 1.0, 0.0]);
            if frame.number() == 0 {
                frame.emit("stirred");
            }
            if frame.number() as i64 + 1 == count { FrameState::Stop } else { FrameState::Next }
        })
    };
    match *part {
        Part::Tween { node, kind, value, length } => Animation::new(
            match kind {
                0 => nodes[node].x().to(value),
                1 => nodes[node].x().by(value),
                2 => nodes[node].x().from(value),
                3 => nodes[node].y().to(value).ease(Ease::CubicInOut),
                _ => return nodes[node].x().set(value).then(wait(time(length))),
            }
            .over(time(length)),
        ),
        Part::Marker(name) => marker(name.to_string()),
        Part::Free { node, count } => Animation::new(stir(node, count)),
        Part::Timed { node, length } => Animation::new(stir(node, -1).over(time(length))),
        Part::Edit { node } => edit(move |scene| {
            scene.scale(nodes[node], 1.5);
            scene.add_to(nodes[node], Composite);
        }),
        Part::Sequence(ref parts) => sequence(all(parts)),
        Part::Parallel(ref parts) => parallel(all(parts)),
        Part::Delay(delay, ref child) => build(child, nodes).delay(time(delay)),
        Part::Repeat(passes, ref child) => build(child, nodes).repeat(passes as u32),
        Part::Reverse(ref child) => build(child, nodes).reverse(),
        Part::PingPong(ref child) => build(child, nodes).ping_pong(),
        Part::HalfSpeed(ref child) => build(child, nodes).speed(0.5),
        Part::Foreign(ref child) => match &**child {
            _ if !is_foreign => build(child, nodes),
            Part::Sequence(parts) => Animation::new(InTurn(all(parts))),
            _ => Animation::new(Wrapper(build(child, nodes))),
        },
    }
}

/// Lists a part's events with their times. It returns when what follows starts, and the frame on
/// which the part is over.
fn model(part: &Part, start: i64, events: &mut Vec<(i64, String)>) -> (i64, i64) {
    let alone = |child: &Part| {
        let mut own = Vec::new();
        (model(child, 0, &mut own).0, own)
    };
    let end = match part {
        Part::Tween { length, .. } => start + length,
        Part::Edit { .. } => start,
        Part::Marker(name) => {
            events.push((start, name.to_string()));
            start
        }
        Part::Timed { length, .. } => {
            events.push((start, "stirred".into()));
            start + length
        }
        Part::Free { count, .. } => {
            events.push((start, "stirred".into()));
            let after = frame_of(start) + count;
            return (after * FRAME, after - 1);
        }
        Part::Sequence(parts) => {
            return parts.iter().fold((start, 0), |(at, _), part| model(part, at, events));
        }
        Part::Parallel(parts) => {
            let ends = parts.iter().map(|part| model(part, start, events));
            return ends.fold((0, 0), |a, b| (a.0.max(b.0), a.1.max(b.1)));
        }
        Part::Foreign(child) => return model(child, start, events),
        Part::Delay(delay, child) => return model(child, start + delay, events),
        Part::Repeat(passes, child) => (0..*passes).fold(start, |at, pass| {
            events.extend((pass > 0).then(|| (at, "Looped".into())));
            model(child, at, events).0
        }),
        Part::Reverse(child) => {
            let (length, own) = alone(child);
            events.extend(own.into_iter().map(|(at, name)| (start + length - at, name)));
            start + length
        }
        Part::PingPong(child) => {
            let (length, own) = alone(child);
            for (at, name) in own {
                events.extend((at < length).then(|| (start + 2 * length - at, name.clone())));
                events.push((start + at, name));
            }
            start + 2 * length
        }
        Part::HalfSpeed(child) => {
            let (length, own) = alone(child);
            events.extend(own.into_iter().map(|(at, name)| (start + 2 * at, name)));
            start + 2 * length
        }
    };
    (end, frame_of(end))
}

struct Piece {
    stage: Stage,
    /// The same piece, with no wrapper or sequence of a user's own.
    native: Stage,
    nodes: [Node; 3],
    ids: Vec<AnimationId>,
    /// The sorted events of each frame, by the model.
    events: Vec<Vec<String>>,
}

fn piece(random: &mut Random, steppers: bool) -> Piece {
    let mut stage = Stage::new();
    let nodes = [(); 3].map(|()| stage.add(Composite));
    let (mut native, mut timed, mut ids) = (stage.clone(), Vec::new(), Vec::new());
    for _ in 0..1 + random.below(3) {
        let part = invent(random, 4, steppers);
        ids.push(stage.play(build(&part, nodes, true)));
        native.play(build(&part, nodes, false));
        let (_, over) = model(&part, 0, &mut timed);
        timed.push((over * FRAME, "Finished".into()));
    }
    let mut events =
        vec![Vec::new(); 1 + frame_of(timed.iter().map(|one| one.0).max().unwrap()) as usize];
    timed.into_iter().for_each(|(at, name)| events[frame_of(at) as usize].push(name));
    Piece { stage, native, nodes, ids, events }
}

type Snapshot = Vec<(NodeId, Option<Affine3A>)>;

fn snapshot(engine: &Engine) -> Snapshot {
    engine.scene().nodes().map(|node| (node, engine.scene().world(node))).collect()
}

/// Gives a random command, and says whether it fires the events that it crosses.
fn command(engine: &mut Engine, random: &mut Random, last: usize) -> bool {
    let somewhere = time(random.below((last + 2) * FRAME as usize) as i64);
    let choice = random.below(12);
    match choice {
        0 => engine.seek(somewhere),
        1 => engine.seek_frame(random.below(last + 1) as u64),
        2 => engine.play_to(somewhere),
        3 => engine.step_forward(),
        4 => engine.step_back(),
        5 => engine.pause(),
        6 => engine.set_speed([-4.0, -1.0, -0.25, 0.5, 1.0, 8.0][random.below(6)]),
        _ => engine.advance(time(random.below(70) as i64)),
    }
    .unwrap();
    choice > 1
}

#[test]
fn every_frame_equals_forward_play_and_every_event_the_models() {
    for seed in 0..600 {
        let mut random = Random::new(seed);
        let Piece { stage, native, events, .. } = piece(&mut random, seed % 3 > 0);
        let mut plain = Engine::new(native).unwrap();
        let marks = |engine: &Engine| {
            engine
                .markers()
                .iter()
                .map(|mark| (mark.time(), mark.name().to_owned()))
                .collect::<Vec<_>>()
        };
        let (marked, length) = (marks(&plain), plain.length());
        let mut reference = vec![snapshot(&plain)];
        while !plain.is_finished() {
            plain.advance(frames(1)).unwrap();
            reference.push(snapshot(&plain));
        }
        assert_eq!(reference.len(), events.len(), "seed {seed}");

        let mut engine = Engine::new(stage).unwrap();
        assert_eq!((marks(&engine), engine.length()), (marked, length), "seed {seed}");
        engine.set_history(History::ALL.budget([0, 30_000, 1 << 20][random.below(3)])).unwrap();
        engine.advance(0.0).unwrap();
        let mut entered = vec![(0, "")];
        for turn in 0..60 {
            let mut expected: Vec<_> = (entered.drain(..))
                .flat_map(|(frame, way): (u64, _)| {
                    events[frame as usize].iter().map(move |name| format!("{way}{name}@{frame}"))
                })
                .collect();
            let mut fired: Vec<_> =
                heard(&mut engine).into_iter().filter(|one| !one.contains("Part")).collect();
            let frames_of = |list: &[String]| {
                list.iter()
                    .map(|one| one.rsplit('@').next().unwrap().to_owned())
                    .collect::<Vec<_>>()
            };
            assert_eq!(frames_of(&fired), frames_of(&expected), "seed {seed}, turn {turn}");
            fired.sort();
            expected.sort();
            assert_eq!(fired, expected, "seed {seed}, turn {turn}");

            let from = engine.frame();
            if command(&mut engine, &mut random, events.len()) {
                entered.extend((from + 1..=engine.frame()).map(|frame| (frame, "")));
                entered.extend((engine.frame()..from).rev().map(|frame| (frame, "<")));
            }
            if engine.time() == frames(engine.frame()) {
                assert_eq!(
                    snapshot(&engine),
                    reference[engine.frame() as usize],
                    "seed {seed}, turn {turn}"
                );
            }
        }
    }
}

/// An edit from outside, the frame on which it takes effect, and whether it was made while paused.
#[derive(Clone)]
struct Made {
    frame: u64,
    paused: bool,
    choice: usize,
    part: Part,
    id: AnimationId,
}

fn make(engine: &mut Engine, made: &Made, nodes: [Node; 3]) {
    let Made { choice, id, ref part, .. } = *made;
    let animation = build(part, nodes, true);
    let change = move |stage: &mut Stage| match choice {
        0 => stage.pause(id),
        1 => stage.resume(id),
        2 => stage.rewind(id),
        3 => stage.cancel(id),
        4 => stage.set_length(id, 0.4),
        5 => stage.displace(nodes[0], Vec3::ONE),
        _ => _ = stage.play(animation.clone()),
    };
    engine.edit(change).unwrap();
}

#[test]
fn with_edits_every_frame_equals_forward_play_with_the_edits_that_survive() {
    let places =
        |engine: &Engine| snapshot(engine).into_iter().map(|one| one.1).collect::<Vec<_>>();
    for seed in 0..250 {
        let mut random = Random::new(seed);
        let Piece { stage, nodes, ids, events, .. } = piece(&mut random, seed % 2 > 0);
        let (mut engine, mut history) = (Engine::new(stage.clone()).unwrap(), Vec::<Made>::new());
        for turn in 0..50 {
            if random.below(3) == 0 {
                let on_frame = engine.time() == frames(engine.frame());
                let waiting = history.last().is_some_and(|made| made.frame > engine.frame());
                let paused =
                    engine.transport().state() != PlayState::Playing && on_frame && !waiting;
                let (frame, id) =
                    (engine.frame() + u64::from(!paused), ids[random.below(ids.len())]);
                history.push(Made {
                    frame,
                    paused,
                    choice: random.below(8),
                    part: invent(&mut random, 2, true),
                    id,
                });
                make(&mut engine, &history[history.len() - 1], nodes);
            }
            let from = engine.frame();
            command(&mut engine, &mut random, events.len());
            history.retain(|made| engine.frame() >= from || made.frame <= engine.frame());
            if turn % 5 > 0 || engine.time() != frames(engine.frame()) {
                continue;
            }

            let mut plain = Engine::new(stage.clone()).unwrap();
            for made in history.iter().filter(|made| made.frame <= engine.frame()) {
                plain.play_to(frames(made.frame - u64::from(!made.paused))).unwrap();
                if made.paused {
                    plain.pause().unwrap()
                } else {
                    plain.play()
                }
                make(&mut plain, made, nodes);
            }
            plain.play_to(engine.time()).unwrap();
            assert_eq!(
                (engine.frame(), places(&engine)),
                (plain.frame(), places(&plain)),
                "seed {seed}, turn {turn}"
            );
        }
    }
}
