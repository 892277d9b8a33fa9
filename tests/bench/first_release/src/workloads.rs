//! 100,000 nodes, each with three motions of 100 frames in sequence, so that 1% end and start on
//! each frame; and the other workloads that a change to the core could slow.

use std::hint::black_box;

use super::kinora::draw::DrawList;
use super::kinora::glam::Vec3A;
use super::kinora::prelude::*;
use crate::timing::{corpus, cpu_seconds, heap_in_use};

const NODES: u64 = 100_000;
const LIFE: u64 = 100;

type Workload = (&'static str, fn() -> f64);

pub const ALL: [Workload; 15] = [
    ("heap, bytes a node", heap),
    ("a position tween, ns", || per_node(position, false)),
    ("a user's own motion, ns", || per_node(own, false)),
    ("a rotation tween, ns", || per_node(rotation, false)),
    ("a position tween in forever(), ns", || per_node(|node| position(node).forever(), false)),
    ("advance and draw, ns", || per_node(position, true)),
    ("a frame back among 5,000 tweens, us", || frame_back(5000)),
    ("a frame back among 50,000 tweens, us", || frame_back(50_000)),
    ("a fox played, ns a joint", || skeletons(one_clip, play)),
    ("a fox sought, ns a joint", || {
        skeletons(one_clip, |engine, random| engine.seek_frame(random.below(900) as u64))
    }),
    ("a fox blended, ns a joint", || skeletons(scripted_blend, play)),
    ("a fox blended live, ns a joint", || skeletons(live_blend, play)),
    ("a stepper rewound, ns", steppers_rewound),
    ("a timeline of 300 scenes, us a scene", || timeline(300)),
    ("a timeline of 3,000 scenes, us a scene", || timeline(3000)),
];

fn frames(count: u64) -> Time {
    FrameRate::default().time_of(count)
}

fn position(node: NodeId) -> Animation {
    sequence([1.0, 2.0, 3.0].map(|to| node.x().to(to).over(frames(LIFE)).ease(Ease::CubicInOut)))
}

fn rotation(node: NodeId) -> Animation {
    let leg = |to| {
        node.rotation().to(Quat::from_rotation_z(to)).over(frames(LIFE)).ease(Ease::CubicInOut)
    };
    sequence([1.0, 2.0, 3.0].map(leg))
}

#[derive(Clone)]
struct Slide(NodeId, f32);

impl Motion for Slide {
    fn duration(&self) -> Time {
        Time::from_ticks(Time::TICKS_PER_SECOND / 30 * LIFE as i64)
    }

    fn apply(&self, time: Time, scene: &mut Scene) {
        let x = self.1 + Ease::CubicInOut.apply(time.fraction_of(self.duration()));
        self.0.x().write(scene, x);
    }

    fn target(&self) -> Option<Target> {
        Some(self.0.x().target())
    }
}

fn own(node: NodeId) -> Animation {
    sequence([0.0, 1.0, 2.0].map(|from| Slide(node, from)))
}

fn engine(animate: fn(NodeId) -> Animation) -> Engine {
    let mut stage = Stage::new();
    let nodes: Vec<_> = (0..NODES).map(|_| stage.add(Composite).id()).collect();
    for (index, node) in (0..).zip(nodes) {
        stage.play(animate(node).delay(frames(index % LIFE)));
    }
    Engine::new(stage).unwrap()
}

fn heap() -> f64 {
    let (before, mut engine) = (heap_in_use(), engine(position));
    (0..2 * LIFE).for_each(|_| engine.advance(frames(1)).unwrap());
    (heap_in_use() - before) as f64 / NODES as f64
}

fn per_node(animate: fn(NodeId) -> Animation, draws: bool) -> f64 {
    let (mut engine, mut list) = (engine(animate), DrawList::default());
    engine.advance(frames(LIFE)).unwrap();
    let seconds = cpu_seconds(|| {
        for _ in 0..LIFE {
            engine.advance(frames(1)).unwrap();
            if draws {
                engine.draw(&mut list);
            }
        }
    });
    seconds * 1e9 / (NODES * LIFE) as f64
}

fn frame_back(tweens: u32) -> f64 {
    let mut stage = Stage::new();
    let dot = stage.add(Composite);
    stage.play(sequence((0..tweens).map(|_| dot.x().by(0.1).over(0.03))));
    let mut engine = Engine::new(stage).unwrap();
    engine.seek(f64::from(tweens) * 0.027).unwrap();
    cpu_seconds(|| (0..100).for_each(|_| engine.step_back().unwrap())) * 1e6 / 100.0
}

fn one_clip(stage: &mut Stage, model: Handle<Model>, random: f32) {
    stage.play(model.clip("Run").starting_at(random).forever());
}

fn scripted_blend(stage: &mut Stage, model: Handle<Model>, random: f32) {
    stage.play(model.blend([(-0.5, "Walk"), (1.5, "Run")]).parameter(random).forever());
}

fn live_blend(stage: &mut Stage, model: Handle<Model>, random: f32) {
    model.blend([(-0.5, "Walk"), (1.5, "Run")]).start_looping(stage);
    model.parameter().write(stage, random);
    stage.play(model.live());
}

fn play(engine: &mut Engine, _: &mut Random) -> super::kinora::Result<()> {
    engine.advance(frames(1))
}

/// 1,000 foxes of 24 joints, all of whose matrices are read.
fn skeletons(
    animate: fn(&mut Stage, Handle<Model>, f32),
    go: fn(&mut Engine, &mut Random) -> super::kinora::Result<()>,
) -> f64 {
    let model = Model::open(corpus("gltf/Fox.glb")).unwrap();
    let (mut stage, mut random) = (Stage::new(), Random::new(1));
    let models: Vec<_> = (0..1000).map(|_| stage.add(model.clone())).collect();
    models.iter().for_each(|&model| animate(&mut stage, model, random.between(0.0..1.0)));
    let mut engine = Engine::new(stage).unwrap();
    let columns =
        |m: &Affine3A| (m.matrix3.x_axis + m.matrix3.y_axis) + (m.matrix3.z_axis + m.translation);
    let seconds = cpu_seconds(|| {
        for _ in 0..300 {
            go(&mut engine, &mut random).unwrap();
            for &model in &models {
                let matrices = engine.scene().get(model).unwrap().node_transforms();
                black_box(matrices.map(columns).fold(Vec3A::ZERO, |sum, one| sum + one));
            }
        }
    });
    seconds * 1e9 / (300.0 * 1000.0 * 24.0)
}

fn steppers_rewound() -> f64 {
    let mut stage = Stage::new();
    for _ in 0..1000 {
        let node = stage.add(Composite);
        stage.play(step(move |frame| {
            frame.scene().displace(node, Vec3::X);
            FrameState::Next
        }));
    }
    let mut engine = Engine::new(stage).unwrap();
    engine.advance(frames(300)).unwrap();
    engine.rewind();
    cpu_seconds(|| (0..200).for_each(|_| engine.advance(frames(1)).unwrap())) * 1e9 / 200_000.0
}

fn timeline(scenes: u32) -> f64 {
    let seconds = cpu_seconds(|| {
        let mut stage = Stage::new();
        for nth in 0..scenes {
            let layer = stage.add_layer(&format!("scene {nth}"));
            let dot = stage.add_to(layer, Composite);
            if nth > 0 {
                stage.timeline().transition(Transition::cross_fade(0.2));
            }
            stage.timeline().scene(layer, dot.fade_in().over(1.0));
        }
        black_box(Engine::new(stage).unwrap());
    });
    seconds * 1e6 / f64::from(scenes)
}
