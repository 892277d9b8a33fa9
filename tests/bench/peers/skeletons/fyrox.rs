//! The same foxes in fyrox-animation, which samples, with glam making the matrices. Its tracks
//! are shared between foxes, and hold the file's own keys.

use fyrox_animation::Animation;
use fyrox_animation::container::{TrackDataContainer, TrackValueKind};
use fyrox_animation::core::math::curve::{Curve, CurveKey, CurveKeyKind};
use fyrox_animation::core::pool::ErasedHandle;
use fyrox_animation::track::{Track, TrackBinding};
use fyrox_animation::value::{TrackValue, ValueBinding};
use serde_json::Value;

use super::*;

pub struct Peer {
    foxes: Vec<Fox>,
    rest: Vec<Transform>,
    /// Each node with its parent, parents first.
    tree: Vec<(usize, Option<usize>)>,
    locals: Vec<Transform>,
}

struct Fox {
    animation: Animation<ErasedHandle>,
    phase: f32,
    matrices: Vec<Affine3A>,
}

fn load_clip() -> Animation<ErasedHandle> {
    let file = std::fs::read(corpus(FOX)).unwrap();
    let length = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let json: Value = serde_json::from_slice(&file[20..][..length]).unwrap();
    let whole = |value: &Value| value.as_u64().unwrap_or(0) as usize;
    let floats = |index: &Value, width: usize| -> Vec<f32> {
        let accessor = &json["accessors"][whole(index)];
        let view = &json["bufferViews"][whole(&accessor["bufferView"])];
        let start = 28 + length + whole(&view["byteOffset"]) + whole(&accessor["byteOffset"]);
        let bytes = &file[start..][..whole(&accessor["count"]) * width * 4];
        bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
    };
    let clip =
        json["animations"].as_array().unwrap().iter().find(|clip| clip["name"] == CLIP).unwrap();
    let mut animation = Animation::default();
    for channel in clip["channels"].as_array().unwrap() {
        let (kind, binding) = match channel["target"]["path"].as_str().unwrap() {
            "translation" => (TrackValueKind::Vector3, ValueBinding::Position),
            "rotation" => (TrackValueKind::UnitQuaternion, ValueBinding::Rotation),
            _ => (TrackValueKind::Vector3, ValueBinding::Scale),
        };
        let (sampler, width) =
            (&clip["samplers"][whole(&channel["sampler"])], kind.components_count());
        let (times, values) = (floats(&sampler["input"], 1), floats(&sampler["output"], width));
        let mut container = TrackDataContainer::new(kind);
        for (part, curve) in container.curves_mut().iter_mut().enumerate() {
            let key = |(&time, value): (&f32, &[f32])| {
                CurveKey::new(time, value[part], CurveKeyKind::Linear)
            };
            *curve =
                Curve::from(times.iter().zip(values.chunks(width)).map(key).collect::<Vec<_>>());
        }
        let node = ErasedHandle::new(whole(&channel["target"]["node"]) as u32, 1);
        animation.add_track_with_binding(TrackBinding::new(node), Track::new(container, binding));
    }
    animation.fit_length_to_content();
    animation.set_loop(true);
    animation
}

impl Peer {
    pub fn new(model: &Model, phases: &[f32]) -> Self {
        let (clip, nodes) = (load_clip(), model.nodes());
        let depth =
            |node| std::iter::successors(Some(node), |&node: &usize| nodes[node].parent()).count();
        let mut tree: Vec<_> = nodes.iter().map(ModelNode::parent).enumerate().collect();
        tree.sort_by_key(|&(node, _)| depth(node));
        let fox = |&phase| Fox {
            animation: clip.clone(),
            phase,
            matrices: vec![Affine3A::IDENTITY; nodes.len()],
        };
        let rest: Vec<_> = nodes.iter().map(ModelNode::rest).collect();
        Self { foxes: phases.iter().map(fox).collect(), locals: rest.clone(), rest, tree }
    }
}

impl Herd for Peer {
    fn go(&mut self, way: Way, frame: u64) {
        for Fox { animation, phase, matrices } in &mut self.foxes {
            match way {
                Way::Forward => animation.tick(1.0 / RATE as f32),
                Way::Backward => animation.tick(-1.0 / RATE as f32),
                Way::Random => {
                    animation.set_time_position(*phase + frame as f32 / RATE as f32).tick(0.0)
                }
            }
            self.locals.copy_from_slice(&self.rest);
            for (node, pose) in animation.pose().poses() {
                let local = &mut self.locals[node.index() as usize];
                for bound in &pose.values.values {
                    match (&bound.binding, &bound.value) {
                        (ValueBinding::Position, TrackValue::Vector3(v)) => {
                            local.position = vec3(v.x, v.y, v.z)
                        }
                        (_, TrackValue::Vector3(v)) => local.scale = vec3(v.x, v.y, v.z),
                        (_, TrackValue::UnitQuaternion(q)) => {
                            local.rotation = Quat::from_xyzw(q.i, q.j, q.k, q.w)
                        }
                        _ => {}
                    }
                }
            }
            for &(node, parent) in &self.tree {
                let local = self.locals[node].to_affine();
                matrices[node] = parent.map_or(local, |parent| matrices[parent] * local);
            }
        }
    }

    fn read(&self) -> Vec3A {
        self.foxes.iter().map(|fox| sum(fox.matrices.iter().copied())).sum()
    }
}
