//! From what a person asks for to the clips that play.

use std::collections::HashSet;

use super::asset::Asset;
use super::calm;
use crate::error::{Result, Warning};
use crate::graphics::{Clip, Model, NameOrIndex};
use crate::time::Time;

/// The indices of the clips that `wanted` stands for, as [`Preview::clip`](super::Preview::clip)
/// describes. None means a model at rest, or every cel of a sprite.
pub(super) fn choose(asset: &Asset, wanted: &NameOrIndex) -> Result<Vec<usize>> {
    let names = asset.clip_names();
    let exact = |name: &NameOrIndex| name.find("clip", names.iter().copied());
    let one = |name: &str| exact(&name.into()).ok().or_else(|| closest(name, &names));
    let alternative = |text: &str| match (exact(&text.into()), text) {
        (Ok(index), _) => Some(vec![index]),
        (_, "auto") => Some(calm::choose(asset)),
        (_, "all") if asset.model().is_some() => Some((0..names.len()).collect()),
        (_, "all" | "none") => Some(Vec::new()),
        _ => text.split('+').map(|name| one(name.trim())).collect(),
    };
    exact(wanted).map(|index| vec![index]).or_else(|error| {
        wanted.to_string().split(',').find_map(|text| alternative(text.trim())).ok_or(error)
    })
}

/// A name's words in lower case: `Armature|TRex_Idle2` has armature, t, rex, idle and 2.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    for run in name.split(|c: char| !c.is_alphanumeric()) {
        let letters: Vec<char> = run.chars().collect();
        for (at, letter) in letters.iter().enumerate() {
            let starts_word = at.checked_sub(1).map(|at| letters[at]).is_none_or(|before| {
                let ends_capitals = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
                before.is_numeric() != letter.is_numeric()
                    || letter.is_uppercase() && (before.is_lowercase() || ends_capitals)
            });
            match words.last_mut() {
                Some(word) if !starts_word => word.extend(letter.to_lowercase()),
                _ => words.push(letter.to_lowercase().collect()),
            }
        }
    }
    words
}

/// The name that holds `wanted` with the least besides, ignoring case and punctuation.
fn closest(wanted: &str, names: &[Option<&str>]) -> Option<usize> {
    let wanted = words(wanted).concat();
    // A number that is no index is a mistake, and not a part of "Take 001".
    if !wanted.chars().any(char::is_alphabetic) {
        return None;
    }
    let distance = |name: &str| {
        let all = words(name);
        let run_from =
            |start: usize| (start..all.len()).find(|&end| all[start..=end].concat() == wanted);
        let begins_word = |start: usize| all[start..].concat().starts_with(&wanted);
        let rank = match (0..all.len()).filter_map(run_from).max() {
            Some(_) => 0,
            // "walk" finds "Walking", and "hit" does not find "White".
            None if wanted.len() >= 3 && (0..all.len()).any(begins_word) => 1,
            None => return None,
        };
        let own = words(name.rsplit('|').next().unwrap_or(name));
        Some((rank, calm::is_violent(name), own.len(), own.concat().len(), all.concat().len()))
    };
    let short = |name: &&str| name.len() <= 256;
    let ranked =
        names.iter().zip(0..).filter_map(|(name, at)| Some((distance(name.filter(short)?)?, at)));
    ranked.min().map(|(_, index)| index)
}

/// Gives a clip of `model` that plays all of `clips` at once for no longer than `cap`, which is a
/// new one if it must be.
pub(crate) fn combine(
    model: &mut Model,
    clips: &[usize],
    cap: Time,
    warnings: &mut Vec<Warning>,
) -> Option<usize> {
    let duration = clips.iter().map(|&clip| model.clips()[clip].duration()).max()?;
    if clips.len() == 1 && duration <= cap {
        return Some(clips[0]);
    }
    let (mut combined, mut taken, mut overlaps) = (Clip::new(""), HashSet::new(), false);
    for &clip in clips.iter().rev() {
        let curves = model.clips()[clip].curves.iter();
        let (own, lost): (Vec<_>, Vec<_>) =
            curves.partition(|curve| !taken.contains(&curve.target));
        taken.extend(own.iter().map(|curve| curve.target));
        combined = own.into_iter().cloned().fold(combined, Clip::curve);
        overlaps |= lost.iter().any(|curve| !curve.is_still());
    }
    if overlaps {
        warnings
            .push(Warning::new("clips that play together move the same node, so the last wins"));
    }
    combined.duration = duration.min(cap);
    model.data_mut().clips.push(combined);
    Some(model.clips().len() - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_at_punctuation_capitals_and_digits() {
        assert_eq!(words("Armature|TRex_Idle2"), ["armature", "t", "rex", "idle", "2"]);
        assert_eq!(words("jumpHIGH été"), ["jump", "high", "été"]);
    }

    #[test]
    fn the_closest_name_has_the_wanted_words_and_the_least_else() {
        let names = [
            "Idle_HitReact",
            "Rig|Idle_Gun_Low",
            "Armature|TRex_Idle",
            "Walking",
            "White",
            "Take 7",
        ]
        .map(Some);
        let found = ["idle", "trex idle", "WALK", "hit", "take7", "7", "wa", "run"]
            .map(|wanted| closest(wanted, &names));
        assert_eq!(found, [Some(2), Some(2), Some(3), Some(0), Some(5), None, None, None]);
    }
}
