//! What a check of a piece asks about the motions that are running.

use super::running::Run;
use super::{Playback, TrackId};
use crate::animation::Blend;
use crate::scene::{NodeId, Scene};

/// One motion of one track.
pub(crate) type MotionId = (TrackId, u32);

impl Playback {
    /// How a message refers to a played animation.
    fn describe(&self, track: TrackId, scene: &Scene) -> String {
        let layer = self
            .layers
            .playlist(track)
            .layer
            .and_then(|layer| scene.name(layer))
            .unwrap_or_default();
        match self.layers[track]
            .score
            .as_ref()
            .map(|score| score.name())
            .filter(|name| !name.name().is_empty())
        {
            Some(name) => format!("animation {name:?}"),
            None => format!("animation {} of layer {layer:?}", track.slot + 1),
        }
    }

    fn describe_run(&self, run: &Run, scene: &Scene) -> String {
        let name = run.motion.map_or("motion", |own| self.mixer.tables.get(own.row).name());
        format!("the {name} at {} in {}", run.start, self.describe(run.track, scene))
    }

    /// Calls `found` with each running motion that names its target. If a later one overwrites all
    /// of that target, it is also given a way to say so.
    pub fn find_hidden(
        &self,
        scene: &Scene,
        mut found: impl FnMut(MotionId, Option<&dyn Fn() -> String>),
    ) {
        let (runs, tables) = (&self.mixer.runs, &self.mixer.tables);
        let facts = |run: &Run| run.motion.map(|own| tables.get(own.row).facts());
        for run in runs.iter().filter(|run| run.is(Blend::Absolute) || run.is(Blend::Relative)) {
            let Some(target) = facts(run).and_then(|own| own.target) else { continue };
            let hides = |other: &&Run| {
                let covers = facts(other).is_some_and(|own| {
                    own.overwrites_target && own.target.is_some_and(|own| own.covers(target))
                });
                other.key() > run.key() && other.is(Blend::Absolute) && covers
            };
            match runs.on_node(target.node().slot()).map(|id| &runs[id]).find(hides) {
                None => found((run.track, run.item), None),
                Some(other) => {
                    let [own, other] =
                        [run, other].map(|run| move || self.describe_run(run, scene));
                    let say = || {
                        format!(
                            "{} never shows, since {} overwrites {}",
                            own(),
                            other(),
                            target.describe(scene)
                        )
                    };
                    found((run.track, run.item), Some(&say));
                }
            }
        }
    }

    /// What may have made `node` differ, and the remedy.
    pub fn blame(&mut self, node: NodeId, scene: &mut Scene) -> Option<String> {
        let runs: Vec<_> =
            self.mixer.runs.iter().filter(|run| run.motion.is_some()).copied().collect();
        let mut writers = Vec::new();
        for (run, own) in runs.iter().filter_map(|run| Some((run, run.motion?))) {
            let motion = self.mixer.tables.get_mut(own.row);
            if scene
                .is_written_by(node, |scene| motion.show(run.own_time(self.state.now), scene, None))
            {
                writers.push((motion.facts().target.is_none(), run));
            }
        }
        // One that does not say what it writes is the likeliest to read what it should not.
        if let Some((_, run)) =
            writers.into_iter().max_by_key(|(is_untargeted, run)| (*is_untargeted, run.key()))
        {
            let remedy = "a motion must read nothing that is animated, so make a value that follows another with `derive`";
            return Some(format!("It is written by {}: {remedy}", self.describe_run(run, scene)));
        }
        let remedy = "must depend on nothing but its own state and the scene: no clock, file, shared cell or unseeded randomness";
        let mut steppers = self
            .lists
            .steppers
            .iter()
            .map(|turn| self.describe(turn.track, scene))
            .collect::<Vec<_>>();
        steppers.dedup();
        steppers.truncate(3);
        match &steppers[..] {
            _ if scene.has_derived(Some(node)) => {
                Some(format!("It is derived: the closure {remedy}"))
            }
            [] => None,
            running => {
                Some(format!("A stepper is running in {}: a stepper {remedy}", running.join(", ")))
            }
        }
    }
}
