//! Which clip suits a preview: one that shows the asset as it usually is.

use std::collections::HashMap;

use glam::Vec3;

use super::asset::Asset;
use super::clips::words;
use crate::graphics::Model;
use crate::graphics::rig::{Curve, Target};

/// How the words of calm clips' names begin, the calmest first.
const CALM: [&[&str]; 4] = [
    &["idle", "breath", "survey"],
    &["stand", "wait", "hover", "float", "look"],
    &["walk", "swim", "fly", "trot", "loop", "spin", "rotat"],
    &["wave", "run", "move", "danc", "gallop", "sprint"],
];
/// The same for clips that make a poor first impression, the worst last.
const VIOLENT: [&[&str]; 2] = [
    &[
        "attack", "bite", "block", "cast", "chop", "damage", "dodge", "fall", "headbutt", "hit",
        "hurt", "jump", "kick", "melee", "punch", "roll", "shoot", "slash", "spawn", "spell",
        "stab", "sword", "throw",
    ],
    &["dead", "death", "defeat", "die", "dying", "knock"],
];

fn groups_in<'a>(
    name: &str,
    table: &'a [&[&str]],
) -> impl DoubleEndedIterator<Item = usize> + use<'a> {
    // What comes before a bar is the rig's name.
    let words = words(name.rsplit('|').next().unwrap_or(name));
    (0..table.len()).filter(move |&group| {
        words.iter().any(|word| table[group].iter().any(|start| word.starts_with(start)))
    })
}

pub(super) fn is_violent(name: &str) -> bool {
    groups_in(name, &VIOLENT).next().is_some()
}

/// What a clip's name, and whether it moves, say of it. The best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mood {
    /// Its group in [`CALM`], and how many words its name has.
    Calm(usize, usize),
    Unknown,
    Still,
    Violent(usize),
}

impl Mood {
    fn of(name: &str, is_still: bool) -> Self {
        match (groups_in(name, &VIOLENT).next_back(), groups_in(name, &CALM).next()) {
            (Some(group), _) => Self::Violent(group),
            _ if is_still => Self::Still,
            (_, Some(group)) => Self::Calm(group, words(name).len()),
            _ => Self::Unknown,
        }
    }
}

/// The calmest clip, or all the moving ones of a model that has a clip for each of its objects.
pub(super) fn choose(asset: &Asset) -> Vec<usize> {
    let is_still = |clip: usize| asset.model().is_some_and(|model| model.clips()[clip].is_still());
    let names = asset.clip_names().into_iter().enumerate();
    let moods: Vec<_> =
        names.map(|(clip, name)| Mood::of(name.unwrap_or(""), is_still(clip))).collect();
    let Some(&best) = moods.iter().min() else { return Vec::new() };
    let mut tied: Vec<_> = (0..moods.len()).filter(|&clip| moods[clip] == best).collect();
    if let Some(model) = asset.model().filter(|_| best < Mood::Still) {
        let moving: Vec<_> = (0..moods.len()).filter(|&clip| moods[clip] < Mood::Still).collect();
        if are_apart(model, &moving) {
            return moving;
        }
        if best == Mood::Unknown {
            let mut posed = model.clone();
            let scores = tied.iter().map(|&clip| (unrest(&mut posed, clip), clip));
            tied = Vec::from_iter(scores.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, clip)| clip));
        }
    }
    tied.truncate(1);
    tied
}

/// Whether no two of the clips animate the same node, material, camera or light.
fn are_apart(model: &Model, clips: &[usize]) -> bool {
    let object = |curve: &Curve| match curve.target {
        Target::Position(node) | Target::Rotation(node) | Target::Scale(node) => {
            Target::Position(node)
        }
        Target::Values(owner, _) => Target::Values(owner, 0),
    };
    let mut owners = HashMap::new();
    clips.iter().all(|&clip| {
        model.clips()[clip]
            .curves
            .iter()
            .all(|curve| *owners.entry(object(curve)).or_insert(clip) == clip)
    })
}

/// How far the nodes stray from where they start, with the jump at the end of a loop counted most.
fn unrest(model: &mut Model, clip: usize) -> f32 {
    const STEPS: u32 = 8;
    let duration = model.clips()[clip].duration();
    let mut places = |step: u32| -> Vec<Vec3> {
        // Neither the clip nor the time can be wrong.
        _ = model.set_clip(clip, duration.scaled(f64::from(step) / f64::from(STEPS)));
        model.node_transforms().map(|transform| transform.translation.into()).collect()
    };
    let start = places(0);
    let strayed = |step| {
        let way: f32 = places(step).iter().zip(&start).map(|(now, then)| now.distance(*then)).sum();
        if step == STEPS { way * STEPS as f32 } else { way }
    };
    (1..=STEPS).map(strayed).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_ranked_from_idle_to_death() {
        let names = [
            "Swordsman|Idle",
            "Swordsman|Idle_Gun",
            "Walking",
            "Run",
            "Take 001",
            "Idle_HitReact",
            "Death",
        ];
        assert!(names.map(|name| Mood::of(name, false)).is_sorted_by(|a, b| a < b));
        assert!(Mood::of("Idle", true) > Mood::of("Take 001", false));
    }
}
