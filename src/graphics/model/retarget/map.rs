//! Which joint of one model drives which of another.

use super::humanoid::Humanoid;
use super::label;
use crate::error::{Error, Result};
use crate::graphics::{Model, NameOrIndex};

/// Pairs of joints for [`Model::with_retargeted_clips`]: one of the library, and the one of the
/// model that it drives.
///
/// ```
/// use kinora::prelude::*;
///
/// let map = JointMap::new([("Hips", "pelvis"), ("Tail1", "tail_01")]).without("tail_01");
/// assert_eq!(map.pairs().count(), 1);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct JointMap(Vec<(NameOrIndex, NameOrIndex)>);

impl JointMap {
    /// These pairs, each of a joint of the library and a joint of the model.
    pub fn new(
        pairs: impl IntoIterator<Item = (impl Into<NameOrIndex>, impl Into<NameOrIndex>)>,
    ) -> Self {
        pairs.into_iter().fold(Self::default(), |map, (source, target)| map.with(source, target))
    }

    /// Pairs the trunk, limbs and fingers of two humanoids by their names, as Mixamo, Rigify,
    /// Unreal, VRM and others give them.
    ///
    /// # Errors
    ///
    /// If the names of either show no hips or no limb.
    pub fn humanoid(library: &Model, model: &Model) -> Result<Self> {
        let find = |model: &Model, what: &str| {
            Some(Humanoid::of(model)).filter(Humanoid::is_plausible).ok_or_else(|| {
                let problem = "has no hips and limbs under any usual names; pair its joints in a \
                               `JointMap`";
                Error::invalid(what, problem)
            })
        };
        let (sources, targets) = (find(library, "the library")?, find(model, "the model")?);
        // A name is clearer, where it finds the right node.
        let name = |model: &Model, node: usize| match model.nodes()[node].name() {
            Some(name) if model.find_node(name).is_ok_and(|found| found == node) => name.into(),
            _ => NameOrIndex::from(node),
        };
        let pairs = sources.joints().filter_map(|(role, source)| {
            Some((name(library, source), name(model, targets.joint(role)?)))
        });
        Ok(Self(pairs.collect()))
    }

    /// With `source` driving `target`, in place of whatever drove it.
    pub fn with(self, source: impl Into<NameOrIndex>, target: impl Into<NameOrIndex>) -> Self {
        let target = target.into();
        let mut map = self.without(target.clone());
        map.0.push((source.into(), target));
        map
    }

    /// With nothing driving `target`, which is written as [`pairs`](Self::pairs) has it.
    pub fn without(mut self, target: impl Into<NameOrIndex>) -> Self {
        let target = target.into();
        self.0.retain(|(_, own)| *own != target);
        self
    }

    /// Each joint of the library, and the joint of the model that it drives.
    pub fn pairs(&self) -> impl ExactSizeIterator<Item = (&NameOrIndex, &NameOrIndex)> {
        self.0.iter().map(|(source, target)| (source, target))
    }

    /// The names of the joints that it leaves out: those of `library`, and those of `model`.
    ///
    /// # Errors
    ///
    /// If it names a joint that does not exist.
    pub fn left_out(&self, library: &Model, model: &Model) -> Result<[Vec<String>; 2]> {
        let (sources, targets): (Vec<_>, Vec<_>) =
            self.resolve(library, model)?.into_iter().unzip();
        Ok([(library, sources), (model, targets)].map(|(model, mapped)| {
            let joints = super::skeleton::joints(model).filter(|joint| !mapped.contains(joint));
            joints.map(|joint| label(model, joint)).collect()
        }))
    }

    /// The pairs as indices, of which there is at least one, with no target twice.
    pub(super) fn resolve(&self, library: &Model, model: &Model) -> Result<Vec<(usize, usize)>> {
        let mut pairs = Vec::<(usize, usize)>::new();
        for (source, target) in self.0.iter().cloned() {
            let (source, target) = (library.find_node(source)?, model.find_node(target)?);
            pairs.retain(|&(_, own)| own != target);
            pairs.push((source, target));
        }
        if pairs.is_empty() {
            Err(Error::invalid("the map of joints", "is empty"))
        } else {
            Ok(pairs)
        }
    }
}
