//! Ranks blended things from far to near.
//!
//! Things in one plane become one stratum. Strata are sorted by the distance to their centres, then
//! parallel ones change places until they go by the distance to their planes. Last, as in Newell's
//! algorithm, any that lies behind the plane of one that it overlaps is brought before it.

use std::ops::Range;

use glam::{Mat4, Vec2, Vec3, Vec4Swizzles};

use super::extent::{Extent, PARALLEL, Panel};
use super::{Class, Unit};
use crate::draw::Pass;
use crate::math::portable::PortableInverse;
use crate::math::sort_indices;

/// The last step compares every pair, so with more strata than this it is left out.
const MOST_COMPARED: usize = 256;
/// The share of a panel that may stick through a plane, as an outline does at a corner.
const OVERHANG: f32 = 0.1;

pub(super) struct Eye {
    pub position: Vec3,
    /// Without perspective, the direction towards the camera.
    backward: Option<Vec3>,
    matrix: Mat4,
}

impl Eye {
    pub fn new(pass: &Pass) -> Self {
        let camera = pass.view.portable_inverse();
        let backward = (!pass.is_perspective()).then(|| camera.z_axis.into());
        Self { position: camera.translation.into(), backward, matrix: pass.projection * pass.view }
    }

    /// The direction of the eye from a point.
    pub fn seen_from(&self, point: Vec3) -> Vec3 {
        self.backward.unwrap_or(self.position - point)
    }

    /// Greater for a point that is further away.
    fn remoteness(&self, point: Vec3) -> f32 {
        self.seen_from(point).dot(self.position - point)
    }

    /// The corners of a rectangle of the picture that holds an extent.
    fn cover(&self, extent: &Extent) -> [Vec2; 2] {
        let points = extent.corners().map(|corner| self.matrix * corner.extend(1.0));
        if points.iter().any(|point| point.w <= 0.0) {
            return [Vec2::NEG_INFINITY, Vec2::INFINITY];
        }
        let points = points.iter().map(|point| point.xy() / point.w);
        points
            .fold([Vec2::INFINITY, Vec2::NEG_INFINITY], |[min, max], at| [min.min(at), max.max(at)])
    }
}

/// Coplanar flat units, or one that is not flat.
#[derive(Clone, Debug)]
struct Stratum {
    /// Within `DepthOrder::members`.
    members: Range<usize>,
    extent: Extent,
    /// The first of the strata that are parallel to it, which are listed from far to near.
    family: usize,
    /// In the first of a family, how many of the family have been given a place.
    placed: usize,
    remoteness: f32,
    /// Settles ties: the order of recording.
    first: usize,
    cover: [Vec2; 2],
    visited: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct DepthOrder {
    /// Indices of units.
    members: Vec<usize>,
    strata: Vec<Stratum>,
    /// Indices of strata, from far to near.
    sequence: Vec<usize>,
    stack: Vec<(usize, usize)>,
}

fn panel(unit: &Unit) -> &Panel {
    match &unit.extent {
        Extent::Flat(panel) => panel,
        _ => unreachable!("only flat units are sorted into planes"),
    }
}

/// Sorts `members` by one part of their normals, and splits them where that part jumps.
fn by_normal<'a>(
    members: &'a mut [usize],
    units: &'a [Unit],
    axis: usize,
) -> impl Iterator<Item = &'a mut [usize]> {
    let part = move |member: &usize| panel(&units[*member]).normal[axis] + 0.0;
    sort_indices(members, &|a, b| part(&a).total_cmp(&part(&b)));
    members.chunk_by_mut(move |a, b| part(b) - part(a) <= PARALLEL)
}

impl Stratum {
    fn new(members: Range<usize>, extent: Extent, family: usize, first: usize, eye: &Eye) -> Self {
        let (remoteness, cover) = (eye.remoteness(extent.center()), [Vec2::ZERO; 2]);
        Self { members, extent, family, placed: 0, remoteness, first, cover, visited: false }
    }

    /// 1 if `other` is on the eye's side of this one's plane, −1 if it is behind, and otherwise 0.
    fn side_of(&self, other: &Self) -> i8 {
        let Extent::Flat(plane) = &self.extent else { return 0 };
        let height = |point: Vec3| plane.normal.dot(point - plane.origin);
        let heights = match &other.extent {
            Extent::Flat(panel) => glam::Vec4::from(panel.corners().map(height)),
            solid => glam::Vec4::splat(height(solid.center())),
        };
        let (low, high) = (heights.min_element(), heights.max_element());
        i8::from(high > plane.slack && low >= -OVERHANG * high)
            - i8::from(low < -plane.slack && high <= -OVERHANG * low)
    }

    fn hides(&self, other: &Self) -> bool {
        let overlap = self.cover[0].cmplt(other.cover[1]) & other.cover[0].cmplt(self.cover[1]);
        overlap.all() && other.side_of(self) > self.side_of(other)
    }
}

impl DepthOrder {
    /// Sets the rank of each blended unit.
    pub fn rank(&mut self, units: &mut [Unit], eye: &Eye) {
        self.stratify(units, eye);
        let strata = &mut self.strata;
        self.sequence.clear();
        self.sequence.extend(0..strata.len());
        sort_indices(&mut self.sequence, &|a, b| {
            let (a, b) = (&strata[a], &strata[b]);
            b.remoteness.total_cmp(&a.remoteness).then(a.first.cmp(&b.first))
        });
        for place in &mut self.sequence {
            let family = strata[*place].family;
            *place = family + strata[family].placed;
            strata[family].placed += 1;
        }

        let is_flat = |stratum: &Stratum| matches!(stratum.extent, Extent::Flat(_));
        let compare = strata.len() <= MOST_COMPARED
            && strata.first().is_some_and(is_flat)
            && strata.last().is_some_and(|last| last.family != 0);
        if compare {
            strata.iter_mut().for_each(|stratum| stratum.cover = eye.cover(&stratum.extent));
        }
        // Depth first: a stratum is ranked after all that it hides. A cycle breaks where it closes.
        let mut rank = 0;
        for &root in &self.sequence {
            if !std::mem::replace(&mut strata[root].visited, true) {
                self.stack.push((root, if compare { 0 } else { strata.len() }));
            }
            while let Some((top, searched)) = self.stack.pop() {
                let hidden =
                    |&other: &usize| !strata[other].visited && strata[top].hides(&strata[other]);
                if let Some(found) = self.sequence[searched..].iter().position(hidden) {
                    let behind = self.sequence[searched + found];
                    strata[behind].visited = true;
                    self.stack.extend([(top, searched + found + 1), (behind, 0)]);
                } else {
                    self.members[strata[top].members.clone()]
                        .iter()
                        .for_each(|&unit| units[unit].rank = rank);
                    rank += 1;
                }
            }
        }
    }

    /// Lists the strata: the flat ones a family at a time, then the rest.
    fn stratify(&mut self, units: &[Unit], eye: &Eye) {
        let Self { members, strata, .. } = self;
        let blended = |flat: bool| {
            (0..units.len()).filter(move |&index| {
                let unit = &units[index];
                unit.class == Class::Blended && matches!(unit.extent, Extent::Flat(_)) == flat
            })
        };
        members.clear();
        strata.clear();
        members.extend(blended(true));
        let mut start = 0;
        let families = by_normal(members, units, 0)
            .flat_map(|run| by_normal(run, units, 1))
            .flat_map(|run| by_normal(run, units, 2));
        for parallel in families {
            let (family, panel) = (strata.len(), |member: &usize| panel(&units[*member]));
            sort_indices(parallel, &|a, b| panel(&b).distance.total_cmp(&panel(&a).distance));
            for coplanar in parallel.chunk_by(|a, b| panel(a).same_distance(panel(b))) {
                let first = coplanar.iter().copied().min().unwrap_or(0);
                let mut whole = *panel(&first);
                coplanar.iter().for_each(|member| whole.include(panel(member)));
                let run = start..start + coplanar.len();
                start = run.end;
                strata.push(Stratum::new(run, Extent::Flat(whole), family, first, eye));
            }
        }
        for index in blended(false) {
            let run = members.len()..members.len() + 1;
            members.push(index);
            strata.push(Stratum::new(run, units[index].extent, strata.len(), index, eye));
        }
    }
}
