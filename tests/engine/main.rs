//! The engine, as a program outside the crate sees it.

mod actions;
mod allocation;
mod backward;
mod combining;
mod composites;
mod control;
mod edits;
mod events;
mod extending;
mod history;
mod layers;
mod ramps;
mod random_stages;
mod random_worlds;
mod states;
mod timeline;
mod timing;
mod transport;

use kinora::prelude::*;

type Node = Handle<Composite>;

/// An engine for one animation of one node.
fn engine<A: AnimationObject>(make: impl FnOnce(Node) -> A) -> (Engine, Node, AnimationId) {
    let mut stage = Stage::new();
    let node = stage.add(Composite);
    let id = stage.play(make(node));
    (Engine::new(stage).unwrap(), node, id)
}

/// The error that taking such an animation gives.
fn refusal<A: AnimationObject>(make: impl FnOnce(Node) -> A) -> kinora::Error {
    let mut stage = Stage::new();
    let node = stage.add(Composite);
    stage.play(make(node));
    Engine::new(stage).expect_err("it should be refused")
}

fn frames(count: u64) -> Time {
    FrameRate::default().time_of(count)
}

/// A node's x, to four places.
fn x(engine: &Engine, node: Node) -> f32 {
    (engine.scene().position(node).unwrap().x * 1e4).round() / 1e4
}

/// A node's x on the present frame and on each of the next `count`.
fn trace(engine: &mut Engine, node: Node, count: usize) -> Vec<f32> {
    let mut seen = vec![x(engine, node)];
    for _ in 0..count {
        engine.advance(frames(1)).unwrap();
        seen.push(x(engine, node));
    }
    seen
}

/// Drains the events, each as `name@frame`, with `<` in front if it was met going backward.
fn heard(engine: &mut Engine) -> Vec<String> {
    let describe = |event: Event| {
        let way = if event.direction() == Direction::Backward { "<" } else { "" };
        let what = match event.kind() {
            EventKind::Finished if event.is_part() => format!("Part{}", event.name()),
            EventKind::Finished | EventKind::Looped => format!("{:?}", event.kind()),
            _ => event.name().to_owned(),
        };
        format!("{way}{what}@{}", event.frame())
    };
    engine.events().map(describe).collect()
}

/// A stepper that adds 1 to a node's x on each frame.
fn creep(node: Node) -> Stepper<impl FnMut(&mut Frame) -> FrameState + Clone + Send + Sync> {
    step(move |frame| {
        frame.scene().displace(node, Vec3::X);
        FrameState::Next
    })
}

/// A flipbook whose cels each last two frames, and which shows its cel as a node's x.
#[derive(Clone)]
struct Cels(Node, u64);

impl Motion for Cels {
    fn duration(&self) -> Time {
        frames(2 * self.1)
    }

    fn apply(&self, time: Time, scene: &mut Scene) {
        let cel = (FrameRate::default().frame_at(time) / 2).min(self.1 - 1);
        self.0.x().write(scene, cel as f32);
    }

    fn cels(&self) -> Option<Vec<Time>> {
        Some((0..self.1).map(|cel| frames(2 * cel)).collect())
    }
}
