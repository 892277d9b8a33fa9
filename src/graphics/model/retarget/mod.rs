//! Clips from another model: bound by name, or retargeted to a different skeleton.
//!
//! Either way they become the model's own, so they play at the cost of any other.

mod footing;
mod humanoid;
mod map;
mod skeleton;
mod transfer;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

pub use map::JointMap;

use super::curve::{Curve, Owner, Spot, Target};
use super::{Clip, Model};
use crate::error::{Error, Result, Warning};
use crate::math::IndirectSort;
use transfer::Transfer;

impl Model {
    /// With the clips of `library` as well, which was made for the same skeleton: each channel goes
    /// to the node of the same name. The keys are shared, and markers come along.
    ///
    /// A clip takes the place of one with its name. Channels that find no node are left out and
    /// named in a [warning](Self::warnings). For a different skeleton, use
    /// [`with_retargeted_clips`](Self::with_retargeted_clips).
    ///
    /// ```no_run
    /// # use kinora::prelude::*;
    /// # #[cfg(feature = "gltf")] {
    /// let moves = Model::open("moves.glb")?;
    /// let knight = Model::open("knight.glb")?.with_clips(&moves)?;
    /// # }
    /// # Ok::<(), kinora::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the library has no clips, or none of their channels finds a node.
    pub fn with_clips(self, library: &Model) -> Result<Self> {
        check_library(library)?;
        let twins = twins(library, &self);
        let (mut left_out, mut bound) = (BTreeSet::new(), false);
        let clips = library.clips().iter().map(|clip| {
            let curves = clip.curves.iter().filter_map(|curve| {
                let moved = self.rebound(curve, &twins);
                bound |= moved.is_some();
                left_out.extend(moved.is_none().then(|| subject(library, curve)));
                moved
            });
            with_curves(clip, curves.collect())
        });
        let clips: Vec<_> = clips.collect();
        if !bound {
            let problem = "animate no node that the model has by name; try `with_retargeted_clips`";
            return Err(Error::invalid("the library's clips", problem));
        }
        Ok(self.adopt(clips, "find nothing of the same name in the model", left_out))
    }

    /// With the clips of `library` as well, carried over to this model's skeleton by `map`.
    ///
    /// Each limb points as its source does, to within 5°, whatever the two rest poses and bone axes are. The way
    /// travelled is scaled to the length of the legs, and the feet meet the ground when the source's
    /// do. Both models must stand upright at rest, with +Y up. Joints with no partner stay at rest,
    /// and the source's scale and morph channels are not carried over.
    ///
    /// A clip takes the place of one with its name. The library's joints that move and have no
    /// partner are named in a [warning](Self::warnings).
    ///
    /// ```no_run
    /// # use kinora::prelude::*;
    /// # #[cfg(feature = "gltf")] {
    /// let (knight, robot) = (Model::open("knight.glb")?, Model::open("robot.glb")?);
    /// let map = JointMap::humanoid(&knight, &robot)?;
    /// let robot = robot.with_retargeted_clips(&knight, &map)?;
    /// # }
    /// # Ok::<(), kinora::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the library has no clips, or the map does not fit the two models.
    pub fn with_retargeted_clips(self, library: &Model, map: &JointMap) -> Result<Self> {
        check_library(library)?;
        let pairs = map.resolve(library, &self)?;
        let transfer = Transfer::new(library, &self, &pairs);
        let clips = (0..library.clips().len()).map(|index| {
            let curves = transfer.curves(index).into_iter();
            let curves = curves.filter_map(|curve| self.placed(curve));
            with_curves(&library.clips()[index], curves.collect())
        });
        let clips: Vec<_> = clips.collect();
        // A joint above a mapped one still has its say, through that one.
        let counts = |node: usize| {
            pairs.iter().any(|&(source, _)| source == node || library.descends(source, node))
        };
        let curves = library.clips().iter().flat_map(|clip| clip.curves.iter());
        let lost = curves.filter(|curve| match curve.target {
            Target::Position(node) | Target::Rotation(node) | Target::Scale(node) => !counts(node),
            Target::Values(..) => true,
        });
        let left_out = lost.filter(|curve| !curve.is_still()).map(|curve| subject(library, curve));
        Ok(self.adopt(clips, "have no partner in the model", left_out.collect()))
    }

    /// A curve of another model, for this one's twin of its node.
    fn rebound(&self, curve: &Curve, twins: &[Option<usize>]) -> Option<Curve> {
        let target = match curve.target {
            Target::Position(node) => Target::Position(twins[node]?),
            Target::Rotation(node) => Target::Rotation(twins[node]?),
            Target::Scale(node) => Target::Scale(twins[node]?),
            Target::Values(Owner::Morph(node), first) => {
                Target::Values(Owner::Morph(twins[node]?), first)
            }
            Target::Values(..) => return None,
        };
        self.placed(Curve { target, ..curve.clone() })
    }

    /// `curve` with its spot in this model's poses, if there is one.
    fn placed(&self, curve: Curve) -> Option<Curve> {
        let spot = match curve.target {
            Target::Position(node) => Spot::Position(self.nodes()[node].slot),
            Target::Rotation(node) => Spot::Rotation(self.nodes()[node].slot),
            Target::Scale(node) => Spot::Scale(self.nodes()[node].slot),
            Target::Values(owner, first) => {
                let range = self.data.values.get(&owner)?;
                (first + curve.width <= range.len()).then_some(Spot::Value(range.start + first))?
            }
        };
        Some(Curve { spot, ..curve })
    }

    fn adopt(mut self, clips: Vec<Clip>, reason: &str, left_out: BTreeSet<String>) -> Self {
        let data = self.data_mut();
        let own = data.clips.len();
        for clip in clips {
            let mut old = data.clips[..own].iter_mut();
            match old.find(|old| old.name.is_some() && old.name == clip.name) {
                Some(old) => *old = clip,
                None => data.clips.push(clip),
            }
        }
        if !left_out.is_empty() {
            let names = Vec::from_iter(left_out).join(", ");
            let message = format!("these parts of the borrowed clips {reason}, and are left out");
            data.warnings.push(Warning::new(format!("{message}: {names}")));
        }
        self
    }
}

fn check_library(library: &Model) -> Result<()> {
    match library.clips() {
        [] => Err(Error::invalid("the library", "has no clips")),
        _ => Ok(()),
    }
}

/// For each node of `library`, the node of `model` with its name. Of several with one name, the
/// nth goes with the nth, and joints come before other nodes.
fn twins(library: &Model, model: &Model) -> Vec<Option<usize>> {
    fn by_name(model: &Model) -> HashMap<&str, Vec<usize>> {
        let mut order = Vec::from_iter(model.nodes().iter().enumerate());
        order.indirect_sort_by_key(|(_, node)| !node.is_joint());
        let mut groups = HashMap::<_, Vec<_>>::new();
        for (index, name) in order.into_iter().filter_map(|(at, node)| Some((at, node.name()?))) {
            groups.entry(name).or_default().push(index);
        }
        groups
    }
    let (mut twins, own) = (vec![None; library.nodes().len()], by_name(model));
    for (name, nodes) in by_name(library) {
        for (node, &twin) in nodes.into_iter().zip(own.get(name).into_iter().flatten()) {
            twins[node] = Some(twin);
        }
    }
    twins
}

fn with_curves(clip: &Clip, curves: Vec<Curve>) -> Clip {
    Clip { curves: Arc::new(curves), baked: Arc::default(), ..clip.clone() }
}

/// How a message refers to a node.
fn label(model: &Model, node: usize) -> String {
    model.nodes()[node].name().map_or_else(|| format!("node {node}"), str::to_owned)
}

/// How a message refers to what a curve animates.
fn subject(model: &Model, curve: &Curve) -> String {
    match curve.target {
        Target::Position(node) | Target::Rotation(node) | Target::Scale(node) => label(model, node),
        Target::Values(Owner::Morph(node), _) => format!("the morphs of {}", label(model, node)),
        Target::Values(Owner::Visibility(node), _) => {
            format!("the visibility of {}", label(model, node))
        }
        Target::Values(..) => "materials, cameras or lights".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::super::{Channel, ModelBuilder};
    use super::*;
    use crate::math::Transform;

    /// Unrelated nodes, and for each name a clip that lifts the nth node to n + 1.
    fn model(nodes: &[&str], clips: &[&str]) -> Model {
        let mut builder = ModelBuilder::new();
        nodes.iter().for_each(|name| _ = builder.node(name, None, Transform::IDENTITY));
        let lift = |node| Channel::linear([(0.0, Vec3::ZERO), (1.0, Vec3::Y * (node + 1) as f32)]);
        for name in clips {
            let nodes = 0..nodes.len();
            builder.clip(nodes.fold(Clip::new(name), |clip, node| clip.position(node, lift(node))));
        }
        builder.build().unwrap()
    }

    #[test]
    fn clips_bind_by_name_replace_their_namesakes_and_say_what_they_leave_out() {
        let library = model(&["tail", "arm", "leg"], &["hop", "idle"]);
        let library = library.with_marker("hop", 0.5, "top").unwrap();
        let mut hero = model(&["leg", "arm"], &["idle", "own"]).with_clips(&library).unwrap();
        let names: Vec<_> = hero.clips().iter().filter_map(Clip::name).collect();
        assert_eq!((names, hero.clips()[2].markers().len()), (vec!["idle", "own", "hop"], 1));
        hero.set_clip("idle", 1.0).unwrap();
        let heights: Vec<_> = hero.node_transforms().map(|node| node.translation.y).collect();
        assert_eq!(heights, [3.0, 2.0]);
        assert!(hero.warnings()[0].to_string().ends_with("are left out: tail"));
        let (own, theirs) = (&hero.clips()[2].curves[0], &library.clips()[0].curves[1]);
        assert!(Arc::ptr_eq(&own.values, &theirs.values));
    }

    #[test]
    fn a_library_that_gives_nothing_is_an_error() {
        let message = |library| model(&["a"], &[]).with_clips(&library).unwrap_err().to_string();
        assert!(message(model(&["b"], &["hop"])).contains("try `with_retargeted_clips`"));
        assert_eq!(message(model(&["a"], &[])), "the library has no clips");
    }
}
