//! Blends one path into another.
//!
//! Outlines are paired, and then the holes within each pair. Each pair is started at the points
//! that travel least, and cut into the same number of cubics. Then it is only a lerp.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use kurbo::{BezPath, CubicBez, ParamCurve, PathEl, PathSeg, Point, Rect, Shape};

use super::measure::Measure;
use super::nesting::{Island, Ring, islands};
use super::{Path, PathData};
use crate::draw::FillRule;
use crate::error::ensure_finite;
use crate::math::{IndirectSort, Interpolate};

/// How many points stand for a contour while its best start is sought.
const SAMPLES: usize = 96;

/// The pairing with the path that this one was last blended towards.
#[derive(Default)]
pub(super) struct Cache(Mutex<Option<Pairing>>);

type Pairing = (Weak<PathData>, Arc<[Pair]>);

/// Two contours with the same number of cubics.
struct Pair {
    cubics: Vec<[CubicBez; 2]>,
    closed: bool,
}

/// One unbroken run of segments, at least one. If it is closed, the last ends where the first starts.
#[derive(Clone)]
pub(super) struct Contour {
    pub segments: Vec<PathSeg>,
    pub closed: bool,
}

pub(super) fn contours(curve: &BezPath) -> Vec<Contour> {
    let runs = curve.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
    let contour = |run: &[PathEl]| Contour {
        segments: kurbo::segments(run.iter().copied()).collect(),
        closed: run.last() == Some(&PathEl::ClosePath),
    };
    runs.map(contour).filter(|contour| !contour.segments.is_empty()).collect()
}

/// Adds `segments`, if there are any, as one contour.
pub(super) fn append(curve: &mut BezPath, segments: impl Iterator<Item = PathSeg>, closed: bool) {
    let mut segments = segments.peekable();
    let Some(first) = segments.peek() else { return };
    curve.move_to(first.start());
    curve.extend(segments.map(|segment| segment.as_path_el()));
    if closed {
        curve.close_path();
    }
}

pub(super) fn join(contours: impl Iterator<Item = Contour>) -> BezPath {
    let mut curve = BezPath::new();
    contours.for_each(|contour| append(&mut curve, contour.segments.into_iter(), contour.closed));
    curve
}

impl Contour {
    pub(super) fn reversed(&self) -> Self {
        Self { segments: self.segments.iter().rev().map(PathSeg::reverse).collect(), ..*self }
    }

    /// The contour as a fill sees it: closed.
    pub(super) fn filled(&self) -> BezPath {
        let mut curve = BezPath::new();
        append(&mut curve, self.segments.iter().copied(), true);
        curve
    }
}

/// The point of the box `into` that answers to a point of the box `within`.
fn carry(point: Point, within: Rect, into: Rect) -> Point {
    let (offset, from, to) = (point - within.center(), within.size(), into.size());
    let stretch = |offset: f64, from: f64, to: f64| offset * to / from.max(1e-9);
    let x = stretch(offset.x, from.width, to.width);
    into.center() + (x, stretch(offset.y, from.height, to.height))
}

/// Gives each source in turn the nearest target that is left, by place and size within `boxes`.
fn partners<T>(
    [sources, mut targets]: [Vec<T>; 2],
    boxes: [Rect; 2],
    bounds: impl Fn(&T) -> Rect,
) -> Vec<[Option<T>; 2]> {
    let corners = |rect: Rect| [rect.origin(), Point::new(rect.x1, rect.y1)];
    let mut couples = Vec::new();
    for source in sources {
        let [near, far] = corners(bounds(&source)).map(|at| carry(at, boxes[0], boxes[1]));
        let cost = |index: &usize| {
            let [a, b] = corners(bounds(&targets[*index]));
            near.distance(a) + far.distance(b)
        };
        let best = (0..targets.len()).min_by(|a, b| cost(a).total_cmp(&cost(b)));
        couples.push([Some(source), best.map(|index| targets.remove(index))]);
    }
    couples.extend(targets.into_iter().map(|target| [None, Some(target)]));
    couples
}

/// Pairs a contour on one `side` with a point on the other.
fn pair_with_point(ring: &Ring, side: usize, point: Point) -> Pair {
    let cubics = ring.contour.segments.iter().map(|segment| {
        let mut ends = [CubicBez::new(point, point, point, point); 2];
        ends[side] = cubic(*segment);
        ends
    });
    Pair { cubics: cubics.collect(), closed: ring.contour.closed }
}

fn pair_paths(from: &Path, to: &Path) -> Vec<Pair> {
    let rule = from.0.fill_rule.or(to.0.fill_rule).unwrap_or(FillRule::EvenOdd);
    let sides = [from, to].map(|path| islands(path, rule));
    let is_clockwise = sides.iter().flatten().next().is_some_and(|i| i.outline.is_clockwise);
    let boxes = [[from, to], [to, from]]
        .map(|[own, other]| if own.is_empty() { other } else { own }.0.curve.bounding_box());
    let mut pairs = Vec::new();
    for couple in partners(sides, boxes, |island| island.outline.bounds) {
        let (side, mut lone) = match couple {
            [Some(source), Some(target)] => {
                pair_islands(source, target, &mut pairs);
                continue;
            }
            [Some(source), None] => (0, source),
            [None, Some(target)] => (1, target),
            [None, None] => continue,
        };
        // It grows among the others, and must not cancel them where they overlap.
        if side == 1 && lone.outline.is_clockwise != is_clockwise {
            lone.reverse();
        }
        let point = carry(lone.outline.bounds.center(), boxes[side], boxes[1 - side]);
        let rings = [&lone.outline].into_iter().chain(&lone.holes);
        pairs.extend(rings.map(|ring| pair_with_point(ring, side, point)));
    }
    pairs
}

fn pair_islands(source: Island, mut target: Island, pairs: &mut Vec<Pair>) {
    let is_clockwise = source.outline.is_clockwise;
    if target.outline.is_clockwise != is_clockwise {
        target.reverse();
    }
    let boxes = [source.outline.bounds, target.outline.bounds];
    pairs.push(pair_contours(source.outline.contour, target.outline.contour));
    for couple in partners([source.holes, target.holes], boxes, |hole| hole.bounds) {
        pairs.push(match couple {
            [Some(mut a), Some(mut b)] => {
                // The one that runs against its outline is a hole under either rule.
                if a.is_clockwise != b.is_clockwise {
                    if a.is_clockwise == is_clockwise { &mut a } else { &mut b }.reverse();
                }
                pair_contours(a.contour, b.contour)
            }
            [Some(hole), None] => pair_with_point(&hole, 0, boxes[1].center()),
            [None, Some(hole)] => pair_with_point(&hole, 1, boxes[0].center()),
            [None, None] => continue,
        });
    }
}

/// A segment as a cubic that runs at the segment's own pace.
fn cubic(segment: PathSeg) -> CubicBez {
    match segment {
        PathSeg::Line(kurbo::Line { p0, p1 }) => {
            CubicBez::new(p0, p0.lerp(p1, 1.0 / 3.0), p0.lerp(p1, 2.0 / 3.0), p1)
        }
        curve => curve.to_cubic(),
    }
}

/// The turn of `b` that brings its points closest to those of `a`, wherever the two lie.
fn best_turn(a: &[Point], b: &[Point]) -> usize {
    let cost = |turn: usize| -> f64 {
        a.iter().zip(b.iter().cycle().skip(turn)).map(|(a, b)| a.distance_squared(*b)).sum()
    };
    let costs = (0..b.len()).map(|turn| (cost(turn), turn));
    costs.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, turn)| turn)
}

fn pair_contours(a: Contour, mut b: Contour) -> Pair {
    let closed = a.closed && b.closed;
    // Contours that are built alike keep their corners: a square widens into a rectangle.
    let count = a.segments.len();
    let same_kind = |(a, b)| std::mem::discriminant(a) == std::mem::discriminant(b);
    if count == b.segments.len() && a.segments.iter().zip(&b.segments).all(same_kind) {
        if closed && count <= SAMPLES {
            let [starts, others] =
                [&a, &b].map(|c| c.segments.iter().map(PathSeg::start).collect::<Vec<_>>());
            b.segments.rotate_left(best_turn(&starts, &others));
        }
        let cubics = a.segments.iter().zip(&b.segments).map(|(a, b)| [cubic(*a), cubic(*b)]);
        return Pair { cubics: cubics.collect(), closed };
    }

    let starts = [&a, &b].map(|contour| contour.segments[0].start());
    let measures = [a, b].map(|contour| {
        let size = contour.filled().bounding_box().size().max_side();
        Measure::new(&[contour], size)
    });
    let mut shifts = [0.0; 2];
    if closed {
        let [points, others] = measures.each_ref().map(|measure| {
            let place = |i: usize| measure.locate(measure.length() * i as f64 / SAMPLES as f64);
            (0..SAMPLES).filter_map(place).map(|(segment, t)| segment.eval(t)).collect::<Vec<_>>()
        });
        shifts[1] = best_turn(&points, &others) as f64 / SAMPLES as f64;
    }
    let mut cuts = vec![0.0, 1.0];
    for (measure, shift) in measures.iter().zip(shifts) {
        cuts.extend(measure.joints().map(|at| (at / measure.length() - shift).rem_euclid(1.0)));
    }
    cuts.indirect_sort_by(f64::total_cmp);
    cuts.dedup_by(|a, b| *a - *b < 1e-6);
    let cubics = cuts.windows(2).map(|cut| {
        std::array::from_fn(|side| {
            let (measure, start) = (&measures[side], starts[side]);
            let shift = shifts[side] - ((cut[0] + cut[1]) * 0.5 + shifts[side]).floor();
            let [from, to] = [cut[0], cut[1]].map(|at| (at + shift) * measure.length());
            measure.stretch(from, to).map_or(CubicBez::new(start, start, start, start), cubic)
        })
    });
    Pair { cubics: cubics.collect(), closed }
}

/// Morphs, whatever contours and segments each path has. Beyond 0..=1 the points travel on.
impl Interpolate for Path {
    fn is_valid(&self) -> bool {
        self.check().is_ok()
    }

    fn interpolate(&self, other: &Self, t: f32) -> Self {
        if t == 0.0 || Arc::ptr_eq(&self.0, &other.0) {
            return self.clone();
        }
        if t == 1.0 {
            return other.clone();
        }
        Self::checked(|| {
            self.check().and(other.check()).and(ensure_finite("the blend of two paths", &[t]))?;
            let pairs = {
                let mut cache = self.0.pairing.0.lock().unwrap_or_else(PoisonError::into_inner);
                cache.take_if(|(target, _)| target.as_ptr() != Arc::as_ptr(&other.0));
                let pair = || (Arc::downgrade(&other.0), pair_paths(self, other).into());
                Arc::clone(&cache.get_or_insert_with(pair).1)
            };
            let (mut curve, t) = (BezPath::new(), f64::from(t));
            for Pair { cubics, closed } in pairs.iter() {
                let start = cubics.first().map(|[a, b]| a.p0.lerp(b.p0, t));
                let blended = cubics.iter().enumerate().map(|(index, [a, b])| {
                    let closing = start.filter(|_| *closed && index + 1 == cubics.len());
                    let end = closing.unwrap_or(a.p3.lerp(b.p3, t));
                    let [p0, p1, p2] = [(a.p0, b.p0), (a.p1, b.p1), (a.p2, b.p2)];
                    let [p0, p1, p2] = [p0, p1, p2].map(|(a, b)| a.lerp(b, t));
                    PathSeg::Cubic(CubicBez::new(p0, p1, p2, end))
                });
                append(&mut curve, blended, *closed);
            }
            Ok(Self::from_curve(curve))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::FillRule::NonZero;
    use crate::math::Rect;

    fn area(path: &Path) -> f64 {
        path.0.curve.area().abs()
    }

    #[test]
    fn a_square_widens_without_twisting_whichever_way_the_target_runs() {
        let square = Path::rectangle(Rect::centered([2.0, 2.0]));
        let wide = Path::polygon([[3.0, 1.0], [3.0, -1.0], [-3.0, -1.0], [-3.0, 1.0]]);
        let half = square.interpolate(&wide, 0.5);
        assert_eq!(half.bounds(), Rect::centered([4.0, 2.0]));
        assert!((area(&half) - 8.0).abs() < 1e-9);
    }

    #[test]
    fn a_morph_leaves_and_arrives_without_a_jump() {
        let (circle, square) = (Path::circle(1.0), Path::rectangle(Rect::centered([2.0, 2.0])));
        assert!((area(&circle.interpolate(&square, 1e-4)) - std::f64::consts::PI).abs() < 1e-3);
        assert!((area(&circle.interpolate(&square, 1.0 - 1e-4)) - 4.0).abs() < 1e-3);
        assert!((3.4..3.7).contains(&area(&circle.interpolate(&square, 0.5))));
    }

    #[test]
    fn a_hole_with_no_partner_closes() {
        let ring: Path = [Path::circle(2.0), Path::circle(1.0).reversed()].into_iter().collect();
        let half = ring.interpolate(&Path::circle(2.0), 0.5);
        assert!(!half.contains([0.45, 0.01], NonZero) && half.contains([0.55, 0.01], NonZero));
    }

    #[test]
    fn a_contour_that_runs_with_its_outline_morphs_as_the_fill_rule_shows_it() {
        let frame: Path = [Path::circle(2.0), Path::circle(1.0)].into_iter().collect();
        let ring: Path = [Path::circle(2.0), Path::circle(1.0).reversed()].into_iter().collect();
        for rule in [FillRule::EvenOdd, NonZero] {
            for (from, to, t) in [(&frame, &ring, 0.1), (&ring, &frame, 0.9)] {
                let nearly_the_frame = from.filled_by(rule).interpolate(to, t);
                assert_eq!(nearly_the_frame.contains([0.5, 0.01], rule), rule == NonZero);
            }
        }
    }

    #[test]
    fn a_hole_stays_in_its_own_outline() {
        let at =
            |x: f32, path: Path| path.transformed(glam::Affine2::from_translation([x, 0.0].into()));
        let ring = || [Path::circle(1.0), Path::circle(0.5).reversed()].into_iter().collect();
        let from: Path = [at(-3.0, ring()), at(3.0, Path::circle(1.0))].into_iter().collect();
        let to: Path = [at(-3.0, Path::circle(1.0)), at(3.0, ring())].into_iter().collect();
        let half = from.interpolate(&to, 0.5);
        assert!([-3.0, 0.0, 3.0].iter().all(|&x| !half.contains([x, 0.01], NonZero)));
    }

    #[test]
    fn one_path_blends_towards_two_in_turn() {
        let circle = Path::circle(1.0);
        for (radius, half) in [(3.0, 2.0), (5.0, 3.0), (3.0, 2.0)] {
            assert!(
                (circle.interpolate(&Path::circle(radius), 0.5).bounds().max.x - half).abs() < 1e-5
            );
        }
        assert!((circle.interpolate(&Path::default(), 0.5).bounds().max.x - 0.5).abs() < 1e-5);
    }
}
