//! A clip laid out for fast sampling, with nothing approximated.
//!
//! Cutting a line or an arc in two changes neither, so every linear and stepped channel can be cut
//! at the keys of all the others. One look-up then finds the row for a time, whatever time was
//! asked for last, and the row holds every joint's stretch, eight to an instruction.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec4;

use super::curve::{Curve, Interpolation, Spot};
use super::kernels::{Moment, Moving, Sample, Strip};
use super::lanes::{Block, Lanes, WIDTH, write};
use super::pose::Locals;
use super::vector::dispatch;
use crate::math::IndirectSort;
use crate::math::portable::PortableFloat;
use crate::time::Time;

/// A table may be this many times the size of its keys, and this many bytes at most. Beyond that,
/// channels share too few key times to gain by it.
const MOST_GROWTH: usize = 32;
const MOST_BYTES: usize = 64 << 20;
const ALWAYS_AFFORDABLE: usize = 256 << 10;

/// A stretch that turns less than this, in radians, is lost in rounding.
const LEAST_TURN: f64 = 3e-8;

pub(super) struct Baked {
    /// The rest pose, with the channels that never change.
    still: Locals,
    /// When each row starts: zero, and then every key.
    starts: Vec<Time>,
    /// The row at each multiple of `1 << guide_shift` ticks, which spares most searches.
    guide: Vec<u32>,
    guide_shift: u32,
    /// One over each row's length in ticks. The last row holds for ever.
    paces: Vec<f32>,
    strips: Vec<Strip>,
    row_size: usize,
    rows: Vec<Lanes>,
    /// The curves that the rows cannot hold.
    loose: Vec<Curve>,
}

impl Baked {
    pub fn new(curves: &[Curve], rest: &Locals) -> Self {
        let mut still = rest.clone();
        let mut groups = BTreeMap::<Strip, Vec<(usize, &Curve)>>::new();
        let mut loose = Vec::new();
        for curve in curves {
            match place(curve) {
                _ if curve.is_still() => curve.sample(Time::ZERO, |at, value| still.set(at, value)),
                Some((strip, lane)) => groups.entry(strip).or_default().push((lane, curve)),
                None => loose.push(curve.clone()),
            }
        }
        let tabled = || groups.values().flatten().map(|&(_, curve)| curve);
        let mut starts = key_times(tabled());
        let mut row_size: usize = groups.keys().map(|strip| strip.part.size()).sum();
        let given: usize = tabled().map(|curve| size_of_val(&*curve.values)).sum();
        let allowed = given.saturating_mul(MOST_GROWTH).clamp(ALWAYS_AFFORDABLE, MOST_BYTES);
        if starts.len().saturating_mul(row_size * size_of::<Lanes>()) > allowed {
            loose.extend(tabled().cloned());
            groups.clear();
            (starts, row_size) = (vec![Time::ZERO], 0);
        }

        let mut rows = Vec::with_capacity(starts.len() * row_size);
        let mut paces = Vec::with_capacity(starts.len());
        for (row, &start) in starts.iter().enumerate() {
            let end = starts.get(row + 1).copied().unwrap_or(start);
            paces.push(if end > start { 1.0 / (end - start).ticks() as f32 } else { 0.0 });
            for (strip, curves) in &groups {
                let (first, block) = (rows.len(), &still.blocks[strip.block]);
                rows.extend_from_slice(match strip.part {
                    Moving::Position => &block.position,
                    Moving::Rotation => &block.rotation,
                    Moving::Scale => &block.scale,
                });
                rows.resize(first + strip.part.size(), Lanes::default());
                for &(lane, curve) in curves {
                    let key = curve.key_at(start);
                    let (from, to) = (curve.vector(key, start), curve.vector(key, end));
                    write_stretch(&mut rows[first..], lane, strip.part, from, to);
                }
            }
        }
        let last = starts[starts.len() - 1].ticks();
        let guide_shift = (last / (2 * starts.len() as i64)).max(1).ilog2();
        let row_at = |ticks| starts.partition_point(|start| start.ticks() <= ticks) as u32 - 1;
        let guide = (0..=last >> guide_shift).map(|step| row_at(step << guide_shift)).collect();
        let strips = groups.into_keys().collect();
        Self { still, starts, guide, guide_shift, paces, strips, row_size, rows, loose }
    }

    #[inline(always)]
    fn moment(&self, time: Time) -> Moment<'_> {
        let guess =
            self.guide[((time.ticks() >> self.guide_shift) as usize).min(self.guide.len() - 1)];
        let passed = |row: usize| self.starts.get(row).is_some_and(|&start| start <= time);
        let mut row = guess as usize + usize::from(passed(guess as usize + 1));
        if passed(row + 1) {
            row = self.starts.partition_point(|&start| start <= time) - 1;
        }
        Moment {
            still: &self.still.blocks,
            strips: &self.strips,
            row: &self.rows[row * self.row_size..],
            t: (time - self.starts[row]).ticks() as f32 * self.paces[row],
        }
    }

    /// Overwrites all of `locals` with the pose at `time`, which is not negative.
    pub fn sample(&self, time: Time, locals: &mut Locals) {
        locals.blocks.resize(self.still.blocks.len(), Block::ZERO);
        dispatch(Sample(self.moment(time), &mut locals.blocks));
        self.sample_loose(time, locals);
    }

    /// If the table holds every placement, gives them at `time` and writes only the other values
    /// into `locals`.
    #[inline]
    pub fn sample_values(&self, time: Time, locals: &mut Locals) -> Option<Moment<'_>> {
        self.loose.iter().all(|curve| matches!(curve.spot, Spot::Value(_))).then(|| {
            self.sample_loose(time, locals);
            self.moment(time)
        })
    }

    /// The pose at `time`, if the table holds all of it.
    #[inline]
    pub fn whole_moment(&self, time: Time) -> Option<Moment<'_>> {
        (self.loose.is_empty() && self.still.values.is_empty()).then(|| self.moment(time))
    }

    #[inline]
    fn sample_loose(&self, time: Time, locals: &mut Locals) {
        locals.values.clear();
        if !self.still.values.is_empty() {
            locals.values.extend_from_slice(&self.still.values);
        }
        for curve in &self.loose {
            curve.sample(time, |spot, value| locals.set(spot, value));
        }
    }
}

/// The strip and lane of a curve that rows can hold.
fn place(curve: &Curve) -> Option<(Strip, usize)> {
    let (slot, part) = match curve.spot {
        Spot::Position(slot) => (slot, Moving::Position),
        Spot::Rotation(slot) => (slot, Moving::Rotation),
        Spot::Scale(slot) => (slot, Moving::Scale),
        Spot::Value(_) => return None,
    };
    let strip = Strip { block: slot / WIDTH, part };
    (curve.interpolation != Interpolation::Cubic).then_some((strip, slot % WIDTH))
}

fn key_times<'a>(curves: impl Iterator<Item = &'a Curve>) -> Vec<Time> {
    let mut axes: Vec<_> = curves.map(|curve| &curve.times).collect();
    axes.indirect_sort_by_key(|axis| axis.as_ptr());
    axes.dedup_by(|a, b| Arc::ptr_eq(a, b));
    let later = axes.iter().flat_map(|axis| axis.iter()).filter(|&&time| time > Time::ZERO);
    let mut times: Vec<_> = later.copied().chain([Time::ZERO]).collect();
    times.indirect_sort();
    times.dedup();
    times
}

fn write_stretch(row: &mut [Lanes], lane: usize, part: Moving, from: DVec4, to: DVec4) {
    write(row, lane, &from.as_vec4().to_array());
    if part == Moving::Rotation {
        let to = if from.dot(to) < 0.0 { -to } else { to };
        let across = to - from * from.dot(to);
        if across.length() > LEAST_TURN {
            write(&mut row[4..], lane, &across.normalize().as_vec4().to_array());
            row[8].0[lane] = across.length().portable_atan2(from.dot(to)) as f32;
        }
    } else {
        write(&mut row[3..], lane, &(to - from).as_vec4().to_array());
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec4};

    use super::super::curve::Target;
    use super::*;
    use crate::math::Random;

    /// Curves on `nodes` nodes, each with `keys` keys at times of its own, some of them twins.
    fn random_curves(nodes: usize, keys: usize) -> Vec<Curve> {
        let mut random = Random::new(3);
        let kinds = [Interpolation::Linear, Interpolation::Linear, Interpolation::Step];
        let mut curves = Vec::new();
        for node in 0..nodes {
            for (target, spot, width) in [
                (Target::Position(node), Spot::Position(node), 3),
                (Target::Rotation(node), Spot::Rotation(node), 4),
                (Target::Scale(node), Spot::Scale(node), 3),
            ] {
                let step =
                    |_| Time::millis(random.below(keys * 6) as i64 * 2000 / (keys as i64 * 6));
                let mut times: Vec<_> = (0..keys).map(step).collect();
                times.sort();
                let values = (0..keys * width).map(|_| random.between(-1.0..1.0)).collect();
                let curve = Curve::new(target, kinds[random.below(3)], times.into(), values, width);
                curves.push(Curve { spot, ..curve });
            }
        }
        curves
    }

    fn assert_matches_its_curves(curves: &[Curve], baked: &Baked) {
        let mut locals = Locals::default();
        for time in (0..2100).step_by(7).map(Time::millis) {
            baked.sample(time, &mut locals);
            for curve in curves {
                curve.sample(time, |spot, expected: Vec4| {
                    let found = locals.get(spot);
                    let flipped = matches!(spot, Spot::Rotation(_)) && found.dot(expected) < 0.0;
                    let found = if flipped { -found } else { found };
                    assert!(found.abs_diff_eq(expected, 2e-6), "{spot:?} at {time}");
                });
            }
        }
    }

    fn rest(nodes: usize) -> Locals {
        Locals { blocks: vec![Block::ZERO; nodes.div_ceil(WIDTH)], values: Vec::new() }
    }

    #[test]
    fn rows_give_what_the_curves_give() {
        let curves = random_curves(11, 6);
        let baked = Baked::new(&curves, &rest(11));
        assert!(baked.loose.is_empty());
        assert_matches_its_curves(&curves, &baked);
    }

    #[test]
    fn channels_that_share_few_times_stay_out_of_the_table() {
        let mut curves = random_curves(40, 4);
        curves.splice(..3, random_curves(1, 300));
        let baked = Baked::new(&curves, &rest(40));
        assert!(baked.rows.is_empty());
        assert_matches_its_curves(&curves, &baked);
    }

    #[test]
    fn a_wide_turn_keeps_a_constant_speed() {
        let values = [Quat::IDENTITY, Quat::from_rotation_x(3.0)].map(|key| key.to_array());
        let times = [Time::ZERO, Time::millis(1000)].into();
        let values = values.as_flattened().into();
        let curve = Curve::new(Target::Rotation(0), Interpolation::Linear, times, values, 4);
        let mut locals = Locals::default();
        Baked::new(&[Curve { spot: Spot::Rotation(0), ..curve }], &rest(1))
            .sample(Time::millis(250), &mut locals);
        assert!(locals.transform(0).rotation.abs_diff_eq(Quat::from_rotation_x(0.75), 1e-6));
    }
}
