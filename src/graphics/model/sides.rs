//! Which way round each joint goes in a fade.
//!
//! The short way between two rotations changes sides as they pass 180° apart, and the joint would
//! snap. So a fade settles once which of its two quaternions stands for each joint of each track:
//! the one nearer a reference, which is that track's pose half-way through the fade.

use std::sync::Arc;

use super::data::ModelData;
use super::lanes::{Lanes, Rotations, signs};
use super::pose::Locals;
use super::track::Track;
use crate::time::Time;

/// One track's reference, block by block.
pub(super) type Sides = Arc<[Rotations]>;

/// A track, its share when the fade begins, and its sides so far.
type Entry<'a> = (&'a Track, f32, &'a mut Option<Sides>);

/// Gives every track of a new fade its sides. Those that show already keep to the way that they
/// have been going, and the `new` one takes the short way to their mixture.
pub(super) fn choose<'a>(
    data: &ModelData,
    old: impl Iterator<Item = Entry<'a>>,
    new: Entry<'a>,
    fade: Time,
) {
    let mut mixture = vec![Rotations::default(); data.rest.blocks.len()];
    let mut unclaimed = 1.0;
    let (resumed, fresh) = if new.2.is_some() { (Some(new), None) } else { (None, Some(new)) };
    for (track, share, sides) in old.chain(resumed) {
        let now = rotations(data, track, Time::ZERO, sides.as_deref());
        let halfway = rotations(data, track, fade.scaled(0.5), Some(&now));
        add(&mut mixture, halfway.iter(), share);
        unclaimed -= share;
        *sides = Some(halfway);
    }
    if let Some((track, _, sides)) = fresh {
        add(&mut mixture, data.rest.blocks.iter().map(|block| &block.rotation), unclaimed);
        *sides = Some(rotations(data, track, fade.scaled(0.5), Some(&mixture)));
    }
}

fn add<'a>(sum: &mut [Rotations], rotations: impl Iterator<Item = &'a Rotations>, share: f32) {
    let share = Lanes::splat(share);
    for (sum, rotations) in sum.iter_mut().zip(rotations) {
        *sum = std::array::from_fn(|part| sum[part] + rotations[part] * share);
    }
}

/// The rotations of `track` after it has played on for `ahead`, each on the side of `near`.
fn rotations(data: &ModelData, track: &Track, ahead: Time, near: Option<&[Rotations]>) -> Sides {
    let (mut track, mut sum, mut one) = (track.clone(), Locals::default(), Locals::default());
    track.advance(data, ahead);
    sum.clear_sum(data);
    track.samples(data, |sample| {
        sample.write(data, &mut one);
        sum.accumulate(&one, sample.weight, None);
    });
    let blocks = sum.blocks.iter().enumerate().map(|(index, block)| {
        let signs = signs(near.map_or(&block.rotation, |near| &near[index]), &block.rotation);
        block.rotation.map(|part| part * signs)
    });
    blocks.collect()
}
