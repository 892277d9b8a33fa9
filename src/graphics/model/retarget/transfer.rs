//! Carrying poses from one skeleton over to another.
//!
//! Everything is compared in the models' own coordinates, where bone axes play no part. A joint
//! turns from its rest pose as its source turns from that one's, after the two rest poses have been
//! made alike. Each limb is then aimed exactly as its source is, and the body is set on the ground.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::super::constraint::arc;
use super::super::curve::{Curve, Interpolation, Target};
use super::super::pose::Pose;
use super::footing::{self, Clearance, Leg};
use super::humanoid::Role;
use super::skeleton::Skeleton;
use crate::graphics::{Channel, Model};
use crate::math::portable::{
    PortableFloat, PortableInverse, PortableQuat, PortableVec3, PortableVec4,
};
use crate::math::{IndirectSort, Transform};
use crate::time::Time;

/// Between two keys, a joint may stray this many radians from the true pose.
const TOLERANCE: f32 = 0.01;
/// The gap between the source's keys is halved at most this many times to achieve that.
const MOST_HALVINGS: u32 = 4;

/// A joint of the library and the joint that it drives.
struct Link {
    source: usize,
    target: usize,
    /// The link that it hangs from in the body, which comes before it.
    parent: Option<usize>,
    /// Whether the model's own tree carries it along with that link, so that it needs no position.
    carried: bool,
    /// The link at its far end, if it is a limb.
    tip: Option<usize>,
    /// Turns the target's rest pose into the source's.
    alignment: Quat,
    /// Whether it stands on the ground.
    is_foot: bool,
}

pub(super) struct Transfer<'a> {
    source: Skeleton<'a>,
    target: Skeleton<'a>,
    links: Vec<Link>,
    legs: Vec<Leg>,
    /// Turns the source to face as the target does.
    facing: Quat,
    /// The target's size over the source's: for the way travelled, and for the height of a jump.
    stride: f32,
    stature: f32,
    /// The height of the target's ground.
    floor: f32,
}

/// Each link's placement within its parent, at one time.
#[derive(Clone)]
struct Key(Time, Vec<Transform>);

impl<'a> Transfer<'a> {
    pub fn new(library: &'a Model, model: &'a Model, pairs: &[(usize, usize)]) -> Self {
        let (source, target) = (Skeleton::new(library), Skeleton::new(model));
        let turn = source.left().zip(target.left()).map_or(0.0, |(from, to)| {
            let quarter = std::f32::consts::FRAC_PI_2;
            (from.cross(to).y.portable_atan2(from.dot(to)) / quarter).round() * quarter
        });
        let (facing, floor) = (Quat::from_rotation_y(turn), target.floor());
        let mut transfer = Self {
            source,
            target,
            links: Vec::new(),
            legs: Vec::new(),
            facing,
            stride: 1.0,
            stature: 1.0,
            floor,
        };
        transfer.link(pairs);
        transfer.align();
        transfer.find_legs();
        transfer.measure();
        transfer
    }

    fn role(&self, source: usize, target: usize) -> Option<Role> {
        self.target.body.role(target).or(self.source.body.role(source))
    }

    /// Arranges the pairs as a body. A control rig may hang a foot from the root, so the joints'
    /// roles count before the model's tree does.
    fn link(&mut self, pairs: &[(usize, usize)]) {
        let model = self.target.model;
        let parent_of = |&(source, target): &(usize, usize)| {
            let roles = self.role(source, target).and_then(Role::parent);
            let by_role = std::iter::successors(roles, |role| role.parent())
                .find_map(|role| pairs.iter().find(|pair| self.role(pair.0, pair.1) == Some(role)));
            let by_tree =
                model.ancestors(target).find_map(|up| pairs.iter().find(|one| one.1 == up));
            match by_role.zip(by_tree) {
                Some((role, tree)) if role == tree || model.descends(tree.1, role.1) => by_tree,
                _ => by_role.or(by_tree),
            }
            .map(|pair| pair.1)
        };
        let mut waiting: Vec<_> = pairs.iter().map(|pair| (*pair, parent_of(pair))).collect();
        waiting.indirect_sort_by_key(|&((_, target), _)| self.target.slot(target));
        while !waiting.is_empty() {
            let placed = |node| self.links.iter().position(|link| link.target == node);
            // If roles and tree contradict each other, the tree's order breaks the circle.
            let ready = waiting.iter().position(|(_, up)| up.is_none_or(|up| placed(up).is_some()));
            let ((source, target), above) = waiting.remove(ready.unwrap_or(0));
            let parent = above.and_then(placed);
            let carried = parent.is_some() && above.is_some_and(|up| model.descends(target, up));
            let (tip, alignment, is_foot) = (None, Quat::IDENTITY, false);
            self.links.push(Link { source, target, parent, carried, tip, alignment, is_foot });
        }
    }

    /// Finds the limbs and the feet, and how the two rest poses differ.
    fn align(&mut self) {
        let hips = self.target.place(self.links[0].target).y - self.floor;
        for index in 0..self.links.len() {
            let Link { source, target, parent, .. } = self.links[index];
            let role = self.role(source, target);
            let children =
                || (index..self.links.len()).filter(|&at| self.links[at].parent == Some(index));
            let is_foot = match role {
                Some(role) => matches!(role, Role::Foot(_) | Role::Toes(_)),
                None => parent.is_some() && self.target.place(target).y - self.floor < 0.25 * hips,
            };
            let tip = match role {
                Some(role) => role.tip().and_then(|tip| {
                    children().find(|&at| {
                        self.role(self.links[at].source, self.links[at].target) == Some(tip)
                    })
                }),
                None => children()
                    .next()
                    .filter(|_| children().count() == 1 && parent.is_some() && !is_foot),
            };
            let directions = match tip.map(|tip| &self.links[tip]) {
                Some(tip) => Some((
                    self.source.place(tip.source) - self.source.place(source),
                    self.target.place(tip.target) - self.target.place(target),
                )),
                None if role.and_then(Role::tip).is_some() => {
                    self.source.direction(source).zip(self.target.direction(target))
                }
                None => None,
            };
            // Both feet lie flat at rest, however the legs above them slant.
            let inherited =
                parent.filter(|_| !is_foot).map_or(Quat::IDENTITY, |up| self.links[up].alignment);
            let own = directions
                .and_then(|(to, from)| arc(inherited.rotate(from), self.facing.rotate(to)));
            let link = &mut self.links[index];
            (link.tip, link.is_foot, link.alignment) =
                (tip, is_foot, own.unwrap_or_default() * inherited);
        }
    }

    fn find_legs(&mut self) {
        let links = &self.links;
        let above = |at: usize| links[at].parent.filter(|&up| links[up].tip == Some(at));
        let is_ankle =
            |&at: &usize| links[at].is_foot && links[at].parent.is_none_or(|up| !links[up].is_foot);
        let leg = |ankle: usize| {
            let lineage = |at| std::iter::successors(Some(at), |&at: &usize| links[at].parent);
            let foot = (ankle..links.len()).filter(|&at| lineage(at).any(|up| up == ankle));
            Leg {
                bones: above(ankle).and_then(|shin| Some([above(shin)?, shin])),
                foot: foot.collect(),
            }
        };
        self.legs = (0..links.len()).filter(is_ankle).map(leg).collect();
        for leg in &self.legs {
            if let Some([_, shin]) = leg.bones {
                (self.links[shin].carried, self.links[leg.foot[0]].carried) = (false, false);
            }
        }
    }

    fn measure(&mut self) {
        let source_floor = self.source.floor();
        let ratio = |link: &Link| {
            let target = self.target.place(link.target).y - self.floor;
            let ratio = target / (self.source.place(link.source).y - source_floor);
            (ratio.is_finite() && ratio > 1e-6).then_some(ratio)
        };
        let is_thigh =
            |link: &&Link| matches!(self.role(link.source, link.target), Some(Role::Thigh(_)));
        let height = |link: &&Link| self.target.place(link.target).y;
        let highest = self.links.iter().max_by(|a, b| height(a).total_cmp(&height(b)));
        let stature = highest.and_then(ratio).unwrap_or(1.0);
        let hips = self.links.iter().find(is_thigh).unwrap_or(&self.links[0]);
        (self.stride, self.stature) = (ratio(hips).unwrap_or(stature), stature);
    }

    /// The curves that play one of the library's clips on the model.
    pub fn curves(&self, clip: usize) -> Vec<Curve> {
        let curves = &self.source.model.clips()[clip].curves;
        let moving = || curves.iter().filter(|curve| !curve.is_still());
        let mut times: Vec<_> = moving().flat_map(|curve| curve.times.iter().copied()).collect();
        // A step is a jump, so it needs a key on either side.
        let steps = moving().filter(|curve| curve.interpolation == Interpolation::Step);
        times.extend(steps.flat_map(|curve| curve.times.iter().map(|&time| time - Time::TICK)));
        times.push(Time::ZERO);
        times.retain(|&time| time >= Time::ZERO);
        times.indirect_sort();
        times.dedup();

        let mut poses = [Pose::default(), Pose::default()];
        let mut sample = |time| Key(time, self.pose(clip, time, &mut poses));
        let mut keys = vec![sample(Time::ZERO)];
        for &time in &times[1..] {
            let next = sample(time);
            subdivide(&mut keys, next, MOST_HALVINGS, &mut sample);
        }
        let mut curves = Vec::new();
        for (index, link) in self.links.iter().enumerate() {
            let rotations = Channel::linear(keys.iter().map(|key| (key.0, key.1[index].rotation)));
            curves.push(rotations.into_curve(Target::Rotation(link.target), |key| key.to_array()));
            if !link.carried {
                let places = Channel::linear(keys.iter().map(|key| (key.0, key.1[index].position)));
                curves.push(places.into_curve(Target::Position(link.target), |key| key.to_array()));
            }
        }
        let shared = curves[0].times.clone();
        curves.iter_mut().for_each(|curve| curve.times = shared.clone());
        curves
    }

    /// Each link's placement within its parent, when the source is at `time` in `clip`.
    fn pose(&self, clip: usize, time: Time, [given, made]: &mut [Pose; 2]) -> Vec<Transform> {
        let (library, model) = (&*self.source.model.data, &*self.target.model.data);
        library.baked(clip).sample(time, &mut given.locals);
        given.compose(library, Affine3A::IDENTITY);
        let source_place = |link: &Link| given.place(self.source.slot(link.source));

        // First where each joint is in the model, as if the model's tree were that of the body.
        let mut worlds = Vec::<Affine3A>::with_capacity(self.links.len());
        for link in &self.links {
            let (rest, source_rest) =
                (self.target.rest(link.target), self.source.rest(link.source));
            let turned = unscaled(given.matrix(self.source.slot(link.source)).matrix3)
                * unscaled(source_rest.matrix3).portable_inverse();
            let mut turn =
                self.facing * rotation_of(turned) * self.facing.inverse() * link.alignment;
            if let Some(tip) = link.tip.map(|tip| &self.links[tip]) {
                let bone = self.target.place(tip.target) - self.target.place(link.target);
                let wanted = self.facing.rotate(source_place(tip) - source_place(link));
                turn = arc(turn.rotate(bone), wanted).unwrap_or_default() * turn;
            }
            let place = match link.parent {
                Some(up) => (worlds[up]
                    * self.target.rest(self.links[up].target).portable_inverse())
                .transform_point3(rest.translation.into()),
                None => {
                    let moved = source_place(link) - Vec3::from(source_rest.translation);
                    Vec3::from(rest.translation) + self.facing.rotate(moved) * self.stride
                }
            };
            let matrix3 = Mat3A::from_quat(turn) * rest.matrix3;
            worlds.push(Affine3A { matrix3, translation: place.into() });
        }
        let clearances: Vec<_> =
            self.legs.iter().map(|leg| self.clearance(leg, given, &worlds)).collect();
        let hips = self.target.place(self.links[0].target).y - self.floor;
        footing::stand(&self.legs, &clearances, hips, &mut worlds);

        // Then, parents first, what that is within the model's real tree.
        made.matrices.clone_from(&model.rest_matrices);
        let mut locals = vec![Transform::IDENTITY; self.links.len()];
        for (slot, &node) in model.order.iter().enumerate() {
            let (parent, mut local) =
                (made.matrices[model.parents[slot] as usize], model.nodes[node].rest);
            if let Some(index) = self.links.iter().position(|link| link.target == node) {
                let within = parent.portable_inverse() * worlds[index];
                if within.is_finite() {
                    let mirror = Mat3A::from_diagonal(local.scale.signum());
                    local.rotation = rotation_of(unscaled(within.matrix3) * mirror);
                    if !self.links[index].carried {
                        local.position = within.translation.into();
                    }
                }
                locals[index] = local;
            }
            made.matrices[slot + 1] = parent * local.to_affine();
        }
        locals
    }

    /// A foot is as far off the ground as the joint of it that has risen least.
    fn clearance(&self, leg: &Leg, given: &Pose, worlds: &[Affine3A]) -> Clearance {
        let (mut source, mut found) = (f32::INFINITY, f32::INFINITY);
        for (link, world) in leg.foot.iter().map(|&at| (&self.links[at], worlds[at])) {
            let height = given.place(self.source.slot(link.source)).y;
            source = source.min(height - self.source.place(link.source).y);
            found = found.min(world.translation.y - self.target.place(link.target).y);
        }
        Clearance { wanted: source * self.stature, found }
    }
}

/// Adds `next` to `keys`, after as many keys in between as a straight way to it needs.
fn subdivide(keys: &mut Vec<Key>, next: Key, halvings: u32, sample: &mut impl FnMut(Time) -> Key) {
    let last = &keys[keys.len() - 1];
    if halvings > 0 && next.0 - last.0 > Time::millis(1) {
        let middle = sample(last.0 + (next.0 - last.0).scaled(0.5));
        let strays = last.1.iter().zip(&next.1).zip(&middle.1).any(|((from, to), middle)| {
            from.rotation.portable_slerp(to.rotation, 0.5).portable_angle_between(middle.rotation)
                > TOLERANCE
                || from.position.midpoint(to.position).distance(middle.position)
                    > 0.3 * TOLERANCE * middle.position.length()
        });
        if strays {
            subdivide(keys, middle, halvings - 1, sample);
            return subdivide(keys, next, halvings - 1, sample);
        }
    }
    keys.push(next);
}

fn unscaled(matrix: Mat3A) -> Mat3A {
    let Mat3A { x_axis, y_axis, z_axis } = matrix;
    Mat3A::from_cols(
        x_axis.portable_normalize(),
        y_axis.portable_normalize(),
        z_axis.portable_normalize(),
    )
}

/// No turn, if `matrix` has been squashed flat.
fn rotation_of(matrix: Mat3A) -> Quat {
    Some(Quat::from_mat3a(&matrix).portable_normalize())
        .filter(|turn| turn.is_finite())
        .unwrap_or_default()
}
