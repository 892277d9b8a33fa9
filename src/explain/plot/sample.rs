//! Turns a curve into runs of points: more where it bends, and broken at poles, jumps and gaps.

use glam::Vec2;

use crate::draw::Path;
use crate::math::Rect;

/// How many equal steps are tried first. A feature that lies wholly between two can be missed.
const STEPS: u32 = 256;
/// How often a step is halved before a jump within it counts as a break.
const DEPTH: u32 = 18;
/// The most points that one step may ask for, which bounds the work on a curve like sin(1/x).
const BUDGET: u32 = 300;
/// In units: how far a line may stray from the curve, how long it may be, and the least jump.
const TOLERANCE: f32 = 0.002;
const LONGEST: f32 = 0.2;
const JUMP: f32 = 0.04;

type Sample = (f64, Vec2);

struct Sampler<F> {
    curve: F,
    area: Rect,
    runs: Vec<Vec<Vec2>>,
    budget: u32,
}

/// The unbroken runs of `curve` over 0..=1. They are accurate within `area`.
pub(super) fn sample(curve: impl Fn(f64) -> Vec2, area: Rect) -> Vec<Vec<Vec2>> {
    let mut sampler = Sampler { curve, area, runs: vec![Vec::new()], budget: 0 };
    let mut last = sampler.at(0.0);
    sampler.push(last.1);
    for step in 1..=STEPS {
        let next = sampler.at(f64::from(step) / f64::from(STEPS));
        sampler.budget = BUDGET;
        sampler.refine(last, next, DEPTH);
        last = next;
    }
    sampler.runs.retain(|run| run.len() > 1);
    sampler.runs
}

impl<F: Fn(f64) -> Vec2> Sampler<F> {
    fn at(&self, t: f64) -> Sample {
        let point = (self.curve)(t);
        (
            t,
            if point.is_nan() {
                Vec2::NAN
            } else {
                point.clamp(Vec2::splat(-1e5), Vec2::splat(1e5))
            },
        )
    }

    /// Extends the last run, or with NaN ends it.
    fn push(&mut self, point: Vec2) {
        match self.runs.last_mut() {
            Some(run) if point.is_finite() => run.push(point),
            Some(run) if run.is_empty() => {}
            _ => self.runs.push(Vec::new()),
        }
    }

    /// Adds what comes after `a`, up to and including `b`.
    fn refine(&mut self, a: Sample, b: Sample, depth: u32) {
        if depth == 0 || self.budget == 0 {
            if depth == 0 && a.1.distance(b.1) > JUMP {
                self.push(Vec2::NAN);
            }
            return self.push(b.1);
        }
        self.budget -= 1;
        let middle = self.at((a.0 + b.0) * 0.5);
        let points = [a.1, middle.1, b.1];
        let beyond = |point: Vec2| {
            point.cmplt(self.area.min).bitmask() | point.cmpgt(self.area.max).bitmask() << 2
        };
        let is_unseen = points.iter().all(|point| point.is_nan())
            || points.iter().fold(!0, |all, &p| all & beyond(p)) != 0;
        let is_straight =
            middle.1.distance(a.1.midpoint(b.1)) < TOLERANCE && a.1.distance(b.1) < LONGEST;
        if is_unseen || is_straight {
            return self.push(b.1);
        }
        self.refine(a, middle, depth - 1);
        self.refine(middle, b, depth - 1);
    }
}

/// The parts of `runs` that lie within `area`, by the Liang–Barsky method.
pub(super) fn clipped(runs: &[Vec<Vec2>], area: Rect) -> Path {
    let (min, max) = ((area.min - 1e-4).as_dvec2(), (area.max + 1e-4).as_dvec2());
    let mut path = Path::builder();
    for run in runs {
        let mut is_down = false;
        for pair in run.windows(2) {
            let (from, way) = (pair[0].as_dvec2(), pair[1].as_dvec2() - pair[0].as_dvec2());
            let (near, far) = ((min - from) / way, (max - from) / way);
            let (enter, leave) =
                (near.min(far).max_element().max(0.0), near.max(far).min_element().min(1.0));
            if enter >= leave || !way.is_finite() {
                is_down = false;
                continue;
            }
            if !is_down || enter > 0.0 {
                path = path.move_to((from + way * enter).as_vec2());
            }
            path = path.line_to((from + way * leave).as_vec2());
            is_down = leave >= 1.0;
        }
    }
    path.build()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The graph over −4..4, within a square of that size.
    fn graph(function: fn(f32) -> f32) -> Path {
        let area = Rect::centered([8.0; 2]);
        let point = |t: f64| Vec2::new(t as f32 * 8.0 - 4.0, function(t as f32 * 8.0 - 4.0));
        clipped(&sample(point, area), area)
    }

    fn pieces(function: fn(f32) -> f32) -> usize {
        format!("{:?}", graph(function)).matches('M').count()
    }

    #[test]
    fn a_graph_breaks_at_poles_jumps_and_gaps_and_nowhere_else() {
        assert_eq!(
            [pieces(f32::tan), pieces(f32::recip), pieces(|x| 0.001 / (x - 0.3))],
            [3, 2, 2]
        );
        assert_eq!([pieces(|x| (x + 0.5).floor()), pieces(|x| x.signum() * 0.05)], [9, 2]);
        assert_eq!(
            [pieces(|x| (x * x - 1.0).sqrt()), pieces(|_| f32::NAN), pieces(|_| 9.0)],
            [2, 0, 0]
        );
        assert_eq!(
            [pieces(f32::cbrt), pieces(f32::abs), pieces(|x| (x * 500.0).tanh()), pieces(|_| 4.0)],
            [1; 4]
        );
    }

    #[test]
    fn a_half_circle_reaches_its_ends_and_has_its_length() {
        let path = graph(|x| (9.61 - x * x).sqrt());
        assert!((path.length() - 3.1 * std::f32::consts::PI).abs() < 0.01);
        assert!(graph(f32::tan).bounds().size().abs_diff_eq(Vec2::splat(8.0), 1e-3));
    }

    #[test]
    fn the_work_on_a_wild_curve_is_bounded() {
        let calls = std::cell::Cell::new(0);
        let wild = |t: f64| {
            calls.set(calls.get() + 1);
            Vec2::new(t as f32, (1e9 * t).sin() as f32)
        };
        assert!(!sample(wild, Rect::centered([8.0; 2])).is_empty() && calls.get() < 80_000);
    }
}
