//! Chooses the colours that best stand for many: greedy splitting by variance, then k-means.

use glam::{DVec3, IVec3};

use super::runs::{ColorMap, Rgb};
use crate::math::IndirectSort;

/// One index is kept for clear and unchanged pixels.
pub(super) const MOST_COLORS: usize = 255;
/// More colours than this are pooled into coarser cells before fitting.
const MOST_POINTS: usize = 40_000;
const ROUNDS: usize = 5;

pub(super) fn channels(color: Rgb) -> IVec3 {
    let [r, g, b, _] = color.to_le_bytes().map(i32::from);
    IVec3::new(r, g, b)
}

fn pack(color: IVec3) -> Rgb {
    u32::from_le_bytes([color.x as u8, color.y as u8, color.z as u8, 0])
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Palette {
    /// In rising order of the sum of their channels, which lets a search stop early.
    entries: Vec<IVec3>,
}

/// The weight and weighted sum of some colours.
#[derive(Clone, Copy, Default)]
struct Moments {
    weight: f64,
    sum: DVec3,
}

#[derive(Clone, Copy)]
struct Point {
    color: IVec3,
    weight: f64,
}

impl Moments {
    fn add(&mut self, point: Point) {
        self.weight += point.weight;
        self.sum += point.color.as_dvec3() * point.weight;
    }

    fn mean(&self) -> IVec3 {
        (self.sum / self.weight + 0.5).as_ivec3()
    }

    /// The squared error about the mean is a constant less this.
    fn merit(&self) -> f64 {
        self.sum.length_squared() / self.weight
    }
}

/// Some points, and the cut along one channel that most lowers their squared error.
struct Cluster<'a> {
    points: &'a mut [Point],
    whole: Moments,
    gain: f64,
    axis: usize,
    last_below: i32,
}

impl<'a> Cluster<'a> {
    fn new(points: &'a mut [Point]) -> Self {
        let (mut whole, mut bins) = (Moments::default(), [[Moments::default(); 256]; 3]);
        for &point in points.iter() {
            whole.add(point);
            (0..3).for_each(|axis| bins[axis][point.color[axis] as usize].add(point));
        }
        let mut best = Self { points, whole, gain: 0.0, axis: 0, last_below: 0 };
        for (axis, bins) in bins.iter().enumerate() {
            let mut below = Moments::default();
            for (value, bin) in bins.iter().enumerate().filter(|(_, bin)| bin.weight > 0.0) {
                below = Moments { weight: below.weight + bin.weight, sum: below.sum + bin.sum };
                let above =
                    Moments { weight: whole.weight - below.weight, sum: whole.sum - below.sum };
                let gain = below.merit() + above.merit() - whole.merit();
                if above.weight > 0.5 && gain > best.gain {
                    (best.gain, best.axis, best.last_below) = (gain, axis, value as i32);
                }
            }
        }
        best
    }

    fn split(self) -> [Self; 2] {
        let mut below = 0;
        for index in 0..self.points.len() {
            if self.points[index].color[self.axis] <= self.last_below {
                self.points.swap(below, index);
                below += 1;
            }
        }
        let (below, above) = self.points.split_at_mut(below);
        [Self::new(below), Self::new(above)]
    }
}

/// The colours as points, pooled until there are few enough.
fn points(colors: &[(Rgb, u64)]) -> Vec<Point> {
    let point =
        |&(color, count): &(Rgb, u64)| Point { color: channels(color), weight: count as f64 };
    let mut points: Vec<_> = colors.iter().map(point).collect();
    for shift in 1_u32.. {
        if points.len() <= MOST_POINTS {
            break;
        }
        let (mut cells, mut indices) = (Vec::<Moments>::new(), ColorMap::default());
        for point in colors.iter().map(point) {
            let index = *indices.entry(pack(point.color >> shift)).or_insert(cells.len());
            cells.resize(cells.len().max(index + 1), Moments::default());
            cells[index].add(point);
        }
        points =
            cells.iter().map(|cell| Point { color: cell.mean(), weight: cell.weight }).collect();
    }
    points
}

impl Palette {
    /// A palette of just these colours.
    pub fn exact(colors: impl IntoIterator<Item = Rgb>) -> Self {
        Self::sorted(colors.into_iter().map(channels).collect())
    }

    fn sorted(mut entries: Vec<IVec3>) -> Self {
        entries.indirect_sort_by_key(|entry| (entry.element_sum(), entry.to_array()));
        entries.dedup();
        Self { entries }
    }

    /// A palette for distinct colours, each with its number of pixels.
    pub fn fit(colors: &[(Rgb, u64)]) -> Self {
        if colors.len() <= MOST_COLORS {
            return Self::exact(colors.iter().map(|&(color, _)| color));
        }
        let mut points = points(colors);
        let mut clusters = vec![Cluster::new(&mut points)];
        while clusters.len() < MOST_COLORS {
            let best =
                (0..clusters.len()).max_by(|&a, &b| clusters[a].gain.total_cmp(&clusters[b].gain));
            let Some(best) = best.filter(|&best| clusters[best].gain > 0.0) else { break };
            let halves = clusters.swap_remove(best).split();
            clusters.extend(halves);
        }
        let mut palette =
            Self::sorted(clusters.iter().map(|cluster| cluster.whole.mean()).collect());
        for _ in 0..ROUNDS {
            palette = palette.refined(&points);
        }
        palette
    }

    /// Moves each entry to the mean of the points nearest to it, or onto one that outweighs all
    /// the others, so that a flat area keeps its exact colour.
    fn refined(&self, points: &[Point]) -> Self {
        let start = |&color| (Moments::default(), Point { color, weight: 0.0 });
        let mut cells: Vec<_> = self.entries.iter().map(start).collect();
        for &point in points {
            let (all, heaviest) = &mut cells[self.search(point.color).0];
            all.add(point);
            if point.weight > heaviest.weight {
                *heaviest = point;
            }
        }
        let center = |(all, heaviest): &(Moments, Point)| {
            if heaviest.weight >= 0.6 * all.weight { heaviest.color } else { all.mean() }
        };
        Self::sorted(cells.iter().map(center).collect())
    }

    /// The index of the nearest entry, and the square of the distance to it.
    pub fn nearest(&self, color: Rgb) -> (usize, i32) {
        self.search(channels(color))
    }

    pub fn entry(&self, index: usize) -> IVec3 {
        self.entries[index]
    }

    /// Like `nearest`, for a point that may lie outside the cube of colours.
    pub fn search(&self, color: IVec3) -> (usize, i32) {
        let sum = color.element_sum();
        let middle = self.entries.partition_point(|entry| entry.element_sum() < sum);
        let mut best = (0, 1 << 28);
        // A colour whose sum differs by d is at least d/√3 away.
        let mut visit = |index: &usize| {
            let offset = self.entries[*index] - color;
            if offset.length_squared() < best.1 {
                best = (*index, offset.length_squared());
            }
            offset.element_sum().pow(2) >= 3 * best.1
        };
        (middle..self.entries.len()).find(&mut visit);
        (0..middle).rev().find(&mut visit);
        best
    }

    /// The total squared error of drawing these pixels with it.
    pub fn error(&self, colors: &[(Rgb, u64)]) -> f64 {
        colors.iter().map(|&(color, count)| f64::from(self.nearest(color).1) * count as f64).sum()
    }

    pub fn colors(&self) -> impl ExactSizeIterator<Item = Rgb> {
        self.entries.iter().map(|&entry| pack(entry))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn the_search_finds_the_nearest_entry() {
        let mut random = Random::new(3);
        let mut color = || random.bits() as u32 >> 8;
        let palette = Palette::exact((0..200).map(|_| color()));
        for color in (0..2000).map(|_| color()) {
            let distances =
                palette.colors().map(|entry| channels(entry).distance_squared(channels(color)));
            assert_eq!(Some(palette.nearest(color).1), distances.min());
        }
    }

    #[test]
    fn an_even_cube_is_covered_as_well_as_by_a_lattice() {
        let cube = (0..1 << 18).map(|n| pack(IVec3::new(n & 63, n >> 6 & 63, n >> 12) * 4));
        let mut colors: Vec<_> = cube.map(|color| (color, 1)).collect();
        colors.push((0x123457, 100_000));
        let palette = Palette::fit(&colors);
        // A lattice of 6×6×7 has a mean squared error of 414, and one of 4×8×8 has 512.
        assert!(palette.error(&colors) / f64::from(1 << 18) < 480.0);
        assert_eq!((palette.colors().len(), palette.nearest(0x123457).1), (255, 0));
    }
}
