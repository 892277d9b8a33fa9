//! Telling whether a node looks the same in two scenes.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Canvas, NodeId, Scene};
use crate::draw::{Command, DrawList};

/// All that can be seen of one node. What its object draws is kept as a hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fingerprint {
    numbers: [u32; 11],
    is_visible: bool,
    world: [u32; 12],
    drawing: u64,
}

struct Digest(DefaultHasher);

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.write(text.as_bytes());
        Ok(())
    }
}

/// The bits of each number, with the two zeros as one.
fn bits<const N: usize>(numbers: [f32; N]) -> [u32; N] {
    numbers.map(|number| (number + 0.0).to_bits())
}

impl Scene {
    /// `list` is only for its memory.
    pub(crate) fn fingerprint(&self, node: NodeId, list: &mut DrawList) -> Option<Fingerprint> {
        let slot = self.slot(node)?;
        let (own, opacity) = (self.transform_of(slot), self.appearances[slot].opacity);
        let ([x, y, z], [i, j, k, w], [a, b, c]) =
            (own.position.into(), own.rotation.into(), own.scale.into());
        let is_shown = |slot| self.placements[slot].visible && self.appearances[slot].opacity > 0.0;

        let mut digest = Digest(DefaultHasher::new());
        if self.lineage(slot).all(is_shown) {
            list.resize(self.size[0], self.size[1]);
            let mut canvas = Canvas::new(list);
            canvas.focusing = true;
            self.objects[slot].get()?.draw(&mut canvas);
            _ = write!(digest, "{:?} {:?}", canvas.view, canvas.projection);
            list.commands.iter().for_each(|command| digest.add(command));
            list.joints.iter().for_each(|joint| bits(joint.to_cols_array()).hash(&mut digest.0));
            _ = write!(digest, "{:?} {:?}", list.weights, list.lights);
        }
        Some(Fingerprint {
            numbers: bits([x, y, z, i, j, k, w, a, b, c, opacity]),
            is_visible: self.placements[slot].visible,
            world: bits(self.world_of(slot).to_cols_array()),
            drawing: digest.0.finish(),
        })
    }
}

impl Digest {
    fn add(&mut self, command: &Command) {
        match command {
            Command::Path(draw) => {
                draw.path.hash_shape(&mut self.0);
                bits(draw.transform.to_cols_array()).hash(&mut self.0);
                _ = write!(self, "{:?} {:?} {}", draw.paint, draw.rule, draw.opacity);
            }
            // A mesh that is made anew on each frame shows in a sample of its vertices.
            Command::Mesh(draw) => {
                let positions = &draw.mesh.data().positions;
                let sample = positions.iter().step_by(positions.len() / 64 + 1);
                sample.for_each(|position| bits(position.to_array()).hash(&mut self.0));
                bits(draw.transform.to_cols_array()).hash(&mut self.0);
                _ = write!(self, "{:?} {:?}", draw.material, draw.part);
            }
            other => _ = write!(self, "{other:?}"),
        }
    }
}

impl Fingerprint {
    /// The first thing that differs, with its value here and in `other` where that can be said.
    pub fn difference(&self, other: &Self) -> Option<(&'static str, Option<[String; 2]>)> {
        let show = |bits: &[u32]| {
            format!("{:?}", bits.iter().map(|&bits| f32::from_bits(bits)).collect::<Vec<_>>())
        };
        for (name, range) in
            [("position", 0..3), ("rotation", 3..7), ("scale", 7..10), ("opacity", 10..11)]
        {
            let [own, other] = [self, other].map(|print| &print.numbers[range.clone()]);
            if own != other {
                return Some((name, Some([show(own), show(other)])));
            }
        }
        match () {
            () if self.is_visible != other.is_visible => {
                Some(("visibility", Some([self, other].map(|own| own.is_visible.to_string()))))
            }
            () if self.world != other.world => Some(("place in the world", None)),
            () => (self.drawing != other.drawing).then_some(("drawing", None)),
        }
    }
}
