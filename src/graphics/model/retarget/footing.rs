//! Setting a retargeted body on the ground.
//!
//! Legs of other proportions that point as the source's do end at other heights. So the body is
//! raised for the feet that bear it, and each leg then makes up what is left: first by turning its
//! bones a little, and only then by a change of length.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::super::playback::eased;
use crate::math::portable::PortableQuat;

/// The most that a bone is turned from its source's direction, in radians.
const MOST_TURN: f32 = 0.07;
/// The most that a leg is lengthened or shortened.
const MOST_STRETCH: f32 = 0.15;
/// Over the height of the hips: how far a foot may be off, and the heights between which it ceases
/// to count as standing.
const SLACK: f32 = 0.015;
const STANDING: [f32; 2] = [0.02, 0.12];

/// Links, by index.
pub(super) struct Leg {
    /// The thigh and the shin, if both are mapped.
    pub bones: Option<[usize; 2]>,
    /// The ankle, and then what hangs from it.
    pub foot: Vec<usize>,
}

/// For one leg, how far its foot is above where it rests: as it should be, and as it is.
pub(super) struct Clearance {
    pub wanted: f32,
    pub found: f32,
}

/// Moves the `worlds` of a body whose hips rest at `height`.
pub(super) fn stand(legs: &[Leg], clearances: &[Clearance], height: f32, worlds: &mut [Affine3A]) {
    let [low, high] = STANDING.map(|share| share * height);
    let standing = |clearance: f32| 1.0 - eased(((clearance - low) / (high - low)).clamp(0.0, 1.0));
    let lowest = clearances.iter().fold(f32::INFINITY, |least, one| one.wanted.min(least));
    let bearing = |one: &Clearance| standing(one.wanted - lowest);
    let lift = clearances.iter().map(|one| (one.wanted - one.found) * bearing(one)).sum::<f32>()
        / clearances.iter().map(bearing).sum::<f32>();
    if !lift.is_finite() {
        return;
    }
    worlds.iter_mut().for_each(|world| world.translation.y += lift);
    for (leg, Clearance { wanted, found }) in legs.iter().zip(clearances) {
        let rise = (wanted - found - lift) * standing(*wanted);
        // A foot that swings must still stay out of the ground.
        let rise = rise.max(wanted.min(0.0) - found - lift);
        leg.raise(rise - rise.clamp(-SLACK * height, SLACK * height), worlds);
    }
}

impl Leg {
    fn raise(&self, rise: f32, worlds: &mut [Affine3A]) {
        let Some([thigh, shin]) = self.bones.filter(|_| rise != 0.0) else { return };
        let [hip, knee, ankle] =
            [thigh, shin, self.foot[0]].map(|at| Vec3::from(worlds[at].translation));
        let bones = [knee - hip, ankle - knee];
        let reach: f32 = bones.iter().map(|bone| bone.with_y(0.0).length()).sum();
        let angle = (rise / reach).clamp(-MOST_TURN, MOST_TURN);
        // An upright bone has no side to rise towards, so its turn dwindles.
        let turns = bones.map(|bone| {
            let axis = bone.normalize_or_zero().cross(Vec3::Y);
            Quat::from_scaled_axis(axis / axis.length().max(0.25) * angle)
        });
        let [upper, lower] = [0, 1].map(|bone| turns[bone].rotate(bones[bone]));
        let (drop, length) = (upper.y + lower.y, upper.length() + lower.length());
        let left = rise - (drop - (ankle.y - hip.y));
        let stretch = left * drop / (drop * drop).max(0.16 * length * length);
        let stretch = 1.0 + stretch.clamp(-MOST_STRETCH, MOST_STRETCH);
        let shift = hip + (upper + lower) * stretch - ankle;
        if shift.is_finite() {
            for (link, turn) in [thigh, shin].into_iter().zip(turns) {
                worlds[link].matrix3 = Mat3A::from_quat(turn) * worlds[link].matrix3;
            }
            worlds[shin].translation = (hip + upper * stretch).into();
            self.foot.iter().for_each(|&link| worlds[link].translation += glam::Vec3A::from(shift));
        }
    }
}
