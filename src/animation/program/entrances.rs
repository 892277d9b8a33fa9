//! Keeping things out of sight until their entrances.

use std::collections::HashMap;

use super::actor::Role;
use super::{Actor, Plan, Program};
use crate::scene::{NodeId, Scene, Target};
use crate::time::Time;

/// Writes each entrance's first value, unless an earlier motion has the same target: what fades
/// out and later in again is visible to begin with. Each program comes with its start.
pub(in crate::animation) fn hold_entrances<'a>(
    programs: impl Iterator<Item = (Time, &'a mut Program)>,
    scene: &mut Scene,
) {
    let mut leaves = Vec::new();
    for (start, program) in programs {
        let mut starts = vec![None; program.actors.len()];
        program.plan.leaves(start, true, &mut |leaf, start, _| {
            if let Plan::Motion { actor, backward, .. } = leaf {
                starts[*actor as usize].get_or_insert((start, !backward));
            }
        });
        for (actor, placed) in program.actors.iter_mut().zip(starts) {
            if let Some((start, forward)) = placed {
                gather(actor, start, forward, &mut leaves);
            }
        }
    }
    if !leaves.iter().any(|leaf| leaf.2.is_entrance) {
        return;
    }
    leaves.sort_by_key(|leaf| leaf.0);
    let mut earlier: HashMap<NodeId, Vec<Target>> = HashMap::new();
    for (_, forward, actor) in leaves {
        let is_first = actor.target.is_none_or(|target| {
            let written = earlier.entry(target.node()).or_default();
            let is_first = !written.iter().any(|other| other.overlaps(target));
            if !written.contains(&target) {
                written.push(target);
            }
            is_first
        });
        if is_first && forward && actor.is_entrance {
            actor.show(Actor::BEFORE, scene, None);
        }
    }
}

fn gather<'a>(
    actor: &'a mut Actor,
    start: Time,
    forward: bool,
    leaves: &mut Vec<(Time, bool, &'a mut Actor)>,
) {
    if actor.warp().is_none() {
        leaves.push((start, forward, actor));
    } else if let Role::Warp(warp) = &mut actor.role {
        for (offset, onward, child) in warp.children_mut() {
            gather(child, start + offset, forward && onward, leaves);
        }
    }
}
