//! 1,000 foxes, each at its own phase of Run: sample the clip, make a model matrix for each joint,
//! and read them all. Forward, backward, and with a random seek on every frame.
//!
//!     cargo run --release --features fyrox --bin skeletons [FOXES]

use std::hint::black_box;

use kinora::glam::Vec3A;
use kinora::prelude::*;
use kinora_bench::{Contestant, corpus, cpu_seconds, report, report_memory};

const FOX: &str = "gltf/Fox.glb";
const CLIP: &str = "Run";
const RATE: u64 = 60;
/// Random seeks land within this many frames, and rewinding starts there.
const SPAN: u64 = 36_000;

#[derive(Clone, Copy)]
enum Way {
    Forward,
    Backward,
    Random,
}

trait Herd {
    /// Shows the next frame, or seeks to `frame`.
    fn go(&mut self, way: Way, frame: u64);
    /// The sum of every matrix, which no contestant can skip making.
    fn read(&self) -> Vec3A;
}

fn sum(matrices: impl Iterator<Item = Affine3A>) -> Vec3A {
    let columns =
        |m: Affine3A| (m.matrix3.x_axis + m.matrix3.y_axis) + (m.matrix3.z_axis + m.translation);
    matrices.map(columns).fold(Vec3A::ZERO, |sum, one| sum + one)
}

struct Ours {
    engine: Engine,
    foxes: Vec<Handle<Model>>,
}

impl Ours {
    fn new(model: &Model, phases: &[f32], way: Way) -> Self {
        let mut stage = Stage::new();
        stage.set_frame_rate(FrameRate::ratio(RATE as u32, 1).unwrap());
        let foxes: Vec<_> = phases.iter().map(|_| stage.add(model.clone())).collect();
        for (fox, &phase) in foxes.iter().zip(phases) {
            stage.play(fox.clip(CLIP).starting_at(phase).forever());
        }
        let mut engine = Engine::new(stage).unwrap();
        engine.play();
        if let Way::Backward = way {
            engine.seek_frame(SPAN).unwrap();
            engine.rewind();
        }
        Self { engine, foxes }
    }
}

impl Herd for Ours {
    fn go(&mut self, way: Way, frame: u64) {
        match way {
            Way::Random => self.engine.seek_frame(frame).unwrap(),
            _ => self.engine.advance(1.0 / RATE as f64).unwrap(),
        }
    }

    fn read(&self) -> Vec3A {
        let scene = self.engine.scene();
        self.foxes.iter().map(|&fox| sum(scene.get(fox).unwrap().node_transforms().copied())).sum()
    }
}

#[cfg(feature = "fyrox")]
#[path = "../../peers/skeletons/fyrox.rs"]
mod fyrox;

fn main() {
    let count =
        std::env::args().nth(1).map_or(1000, |text| text.parse().expect("a number of foxes"));
    let model = Model::open(corpus(FOX)).unwrap();
    let joints = model.nodes().iter().filter(|node| node.is_joint()).count();
    let duration = model.clips()[model.find_clip(CLIP).unwrap()].duration().as_seconds();
    let mut random = Random::new(1);
    let phases: Vec<_> = (0..count).map(|_| random.between(0.0..duration)).collect();
    let frames = (60_000 / count).max(2);

    let mut herds: Vec<(String, Way, Box<dyn Herd>)> = Vec::new();
    let ways =
        [(Way::Forward, "forward"), (Way::Backward, "backward"), (Way::Random, "random seek")];
    for (way, name) in ways {
        herds.push((format!("Kinora, {name}"), way, Box::new(Ours::new(&model, &phases, way))));
    }
    #[cfg(feature = "fyrox")]
    for (way, name) in ways {
        let mut peer = fyrox::Peer::new(&model, &phases);
        peer.go(Way::Random, 77);
        herds[2].2.go(Way::Random, 77);
        let (theirs, ours) = (peer.read(), herds[2].2.read());
        assert!(theirs.distance(ours) < 1e-3 * ours.length(), "poses differ: {theirs} and {ours}");
        herds.push((format!("fyrox-animation, {name}"), way, Box::new(peer)));
    }

    let mut runs: Vec<_> = (herds.iter_mut())
        .map(|(name, way, herd)| {
            let mut random = Random::new(2);
            let run = move || {
                let seconds = cpu_seconds(|| {
                    for _ in 0..frames {
                        herd.go(*way, random.below(SPAN as usize) as u64);
                        black_box(herd.read());
                    }
                });
                seconds * 1e9 / (frames * count * joints) as f64
            };
            (name.as_str(), run)
        })
        .collect();
    let mut contestants: Vec<Contestant> =
        runs.iter_mut().map(|(name, run)| (*name, run as _)).collect();
    report(&format!("{count} foxes of {joints} joints"), "ns a joint", 15, &mut contestants);
    report_memory("a fox", count, |count| {
        let mut herd = Ours::new(&model, &vec![0.0; count], Way::Forward);
        herd.go(Way::Forward, 1);
        black_box(herd.read());
        herd
    });
}
